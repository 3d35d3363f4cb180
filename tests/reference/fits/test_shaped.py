"""Shape constraints, against a search of every face that shares no code with the reference."""

import random
from fractions import Fraction
from itertools import combinations, pairwise

import mpmath as mp
import pytest
import sympy as sp

from exactgam import InputError, Problem
from exactgam.reference import backfit, solve
from tests.reference import naive
from tests.reference.problems import assert_agrees

SHAPES = ["increasing", "decreasing", "convex", "concave", ["increasing", "concave"]]
SHAPES += [["decreasing", "concave"], ["increasing", "convex"]]


def generate(seed, **more):
    rng = random.Random(seed)
    x = [0, 6, *(Fraction(rng.randint(0, 24), 4) for _ in range(9))]
    y = [rng.randint(0, 4) + int(abs(v - rng.choice([0, 3, 6]))) for v in x]
    term = {"x": "x", "shape": SHAPES[seed % len(SHAPES)], "lambda": rng.choice(["1/50", 1])}
    if degree := seed % 4:
        knots = [0] * degree + [0, *[1, 4][: 4 - degree], 6] + [6] * degree
        term |= {"basis": "bspline", "degree": degree, "knots": knots, "penalty": {"difference": 2}}
    else:
        term |= {"basis": "natural", "knots": [0, 1, 4, 6]}
    return {"data": {"x": x, "y": y}, "response": "y", "terms": [term]} | more


def inequalities(problem):
    """Rows that give the derivative's B-spline coefficients, and their steps."""
    term = problem["terms"][0]
    curve = naive.Margin(term, problem["data"]).curve
    degree, knots = term.get("degree", 3), term["knots"]
    knots = knots[1:-1] if "degree" in term else [0, 0, *knots, 6, 6]
    lower = naive.bspline({"degree": degree - 1, "knots": knots}, None)
    basis = sp.Matrix([lower.row(x) for x in curve.grid])
    spans = [next(f for a, b, f in curve.spans if a <= x < b) for x in curve.grid]
    values = sp.Matrix(
        [[f.diff().eval(x) for f in fs] for x, fs in zip(curve.grid, spans, strict=True)]
    )
    slopes = naive.inverse(basis.T * basis) * basis.T * values
    steps = slopes[1:, :] - slopes[:-1, :]
    rows = {"increasing": slopes, "decreasing": -slopes, "convex": steps, "concave": -steps}
    shapes = [term["shape"]] if isinstance(term["shape"], str) else term["shape"]
    every = sp.Matrix.vstack(*(rows[shape] for shape in shapes))
    every = sp.Matrix(sorted({tuple(every[i, :]) for i in range(every.rows) if any(every[i, :])}))
    return sp.zeros(every.rows, 1).row_join(every)


def faces(fit, rows):
    """A basis of each face, without the idle constant."""
    for count in range(rows.rank() + 1):
        for held in combinations(range(rows.rows), count):
            yield naive.null(rows[list(held), :].col_join(fit.idle))


@pytest.mark.parametrize("seed", range(14))
def test_least_squares_equals_the_best_feasible_face(seed):
    problem = generate(seed)
    fit, rows, candidates = naive.Fit(problem), inequalities(problem), []
    for face in faces(fit, rows):
        inverse = face * naive.inverse(face.T * fit.H * face) * face.T
        if min(rows * (theta := inverse * fit.b)) >= 0:
            candidates.append((-theta.dot(fit.b), (inverse * fit.G).trace(), list(fit.X * theta)))
    _, edf, fitted = min(candidates)
    for arithmetic in ("rational", "balls"):
        result = solve(Problem.parse(problem), arithmetic=arithmetic)
        assert_agrees([result.edf, result.fitted], [edf, fitted])


@pytest.mark.parametrize("seed", [0, 1, 2, 3])
def test_a_poisson_fit_encloses_the_best_feasible_face(seed):
    problem = generate(seed, family="poisson")
    fit, rows, candidates = naive.Fit(problem), inequalities(problem), []
    with mp.workdps(80):
        y = mp.matrix(problem["data"]["y"])
        for face in faces(fit, rows):
            x, p, a = (mp.matrix(m) for m in (fit.X * face, face.T * fit.P * face, rows * face))
            theta = mp.lu_solve(x.T * x + p, x.T * y.apply(lambda v: mp.log(v + 1)))
            for _ in range(11):
                mu = (x * theta).apply(mp.exp)
                theta += mp.lu_solve(x.T * mp.diag(mu) * x + p, x.T * (y - mu) - p * theta)
            if min(a * theta) > -1e-60:
                value = 2 * (sum(mu) - (y.T * x * theta)[0]) + (theta.T * p * theta)[0]
                candidates.append((value, [sp.Float(v, 80) for v in mu]))
    assert_agrees(solve(Problem.parse(problem)).fitted, min(candidates)[1])


def steps(y, **more):
    """One level for each x, so that an increasing fit is isotonic regression."""
    x = list(range(len(y)))
    term = {"basis": "bspline", "x": "x", "degree": 0, "knots": [*x, len(y)], "shape": "increasing"}
    return Problem.parse({"data": {"x": x, "y": y}, "response": "y", "terms": [term]} | more)


def test_isotonic_regression_pools_adjacent_violators():
    result = solve(steps([1, 3, 2, 4, 4, 0, 9]))
    assert result.fitted == [1, *[sp.Rational(5, 2)] * 2, *[sp.Rational(8, 3)] * 3, 9]
    assert result.edf == 4


def test_a_tie_that_balls_cannot_decide_is_left_to_rationals():
    result = solve(steps([Fraction(1, 3), Fraction(1, 3), 1]), arithmetic="balls")
    assert (result.status, result.edf) == ("ok", 2)


def test_a_shape_can_forbid_the_direction_that_separates_the_data():
    def status(y):
        term = {
            "basis": "natural",
            "x": "x",
            "knots": [0, 1, 3],
            "lambda": 1,
            "shape": "increasing",
        }
        data = {"x": [0, 1, 2, 3], "y": y}
        return solve(
            Problem.parse({"data": data, "response": "y", "family": "binomial", "terms": [term]})
        )

    assert status([0, 0, 1, 1]).status == "no_minimiser"
    assert_agrees(status([1, 1, 0, 0]).fitted, [sp.Rational(1, 2)] * 4)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
@pytest.mark.parametrize(("y", "unique"), [([5, 5, 1, 1], True), ([1, 1, 5, 5], False)])
def test_a_gap_in_the_data_is_determined_only_where_the_shape_closes_it(family, y, unique):
    term = {"basis": "bspline", "x": "x", "degree": 0, "knots": [0, 1, 2, 3], "shape": "increasing"}
    data, new = {"x": [0, 0, 2, 2], "y": y}, {"x": [1]}
    keys = {"data": data, "response": "y", "family": family, "terms": [term], "predict": new}
    result = solve(Problem.parse(keys))
    assert result.unique == unique
    assert_agrees(result.predicted, [3 if unique else None])


def test_an_infinite_lambda_leaves_the_best_monotone_parabola():
    knots = [Fraction(k) for k in range(-2, 7)]
    term = {"basis": "bspline", "x": "x", "degree": 2, "knots": knots, "shape": "increasing"}
    term |= {"penalty": {"difference": 3}, "lambda": "inf"}
    data = {"x": [0, 1, 2, 3, 4], "y": [4, 1, 1, 4, 9]}
    fitted = solve(Problem.parse({"data": data, "response": "y", "terms": [term]})).fitted
    squares = sp.Matrix([[1, x * x] for x in data["x"]])
    assert fitted == list(squares * squares.solve_least_squares(sp.Matrix(data["y"])))


def test_each_level_has_the_shape_at_the_lambda_that_is_chosen_without_it():
    rng = random.Random(0)
    x = [Fraction(i, 4) for i in range(20)] * 2
    y = [round(float(sp.sin(v)) * 10 + rng.gauss(0, 2)) for v in x]
    data = {"x": x, "y": y, "g": ["a"] * 20 + ["b"] * 20}
    curve = {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4, 5], "lambda": 1, "by": "g"}
    free, shaped = (
        solve(
            Problem.parse(
                {"data": data, "response": "y", "terms": [term], "options": {"select": "reml"}}
            )
        )
        for term in (curve, curve | {"shape": "decreasing"})
    )
    assert list(map(float, free.lambdas)) == pytest.approx(list(map(float, shaped.lambdas)))
    for level in (slice(20), slice(20, 40)):
        assert all(float(a) >= float(b) for a, b in pairwise(shaped.fitted[level]))
        assert any(float(a) < float(b) for a, b in pairwise(free.fitted[level]))


def test_backfitting_refuses_a_shape():
    with pytest.raises(InputError, match="shape"):
        backfit(steps([1, 2]))
    with pytest.raises(InputError, match="shape"):
        solve(steps([1, 2], options={"method": "backfit"}))
