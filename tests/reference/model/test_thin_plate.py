"""Thin plate splines, against a derivation in mpmath from a whole eigendecomposition."""

import random
from fractions import Fraction
from itertools import product

import mpmath as mp
import pytest
import sympy as sp

from exactgam import InputError, Problem
from exactgam.reference import certify, solve
from tests.reference.problems import assert_agrees

DIGITS = 30


@pytest.fixture(autouse=True)
def precision():
    with mp.workdps(130):
        yield


def number(value):
    return mp.mpf(Fraction(value).numerator) / Fraction(value).denominator


def eta(r, m, d):
    if d % 2:
        return mp.gamma(d / 2 - m) / (4**m * mp.pi ** (d / 2) * mp.fac(m - 1)) * r ** (2 * m - d)
    scale = 2 ** (2 * m - 1) * mp.pi ** (d // 2) * mp.fac(m - 1) * mp.fac(m - d // 2)
    return r and (-1) ** (m + 1 + d // 2) * r ** (2 * m - d) * mp.log(r) / scale


def orthogonal_complement(columns):
    return mp.qr(columns, mode="full")[0][:, columns.cols :]


def naive(problem):
    """The fit of one spline that sums to zero, beside an intercept: fitted, predicted, EDF, rss."""
    term, data = problem["terms"][0], problem["data"]
    names, m = term["x"], term["m"]

    def points(table):
        return [
            mp.matrix(list(map(number, row))) for row in zip(*map(table.get, names), strict=True)
        ]

    knots = [mp.matrix(list(map(number, knot))) for knot in term.get("knots", ())] or points(data)
    powers = [p for p in product(range(m), repeat=len(names)) if sum(p) < m]

    def parts(rows):
        radial = [[eta(mp.norm(x - knot), m, len(names)) for knot in knots] for x in rows]
        polynomial = [[mp.fprod(map(mp.power, x, p)) for p in powers] for x in rows]
        return mp.matrix(radial), mp.matrix(polynomial)

    energy, at_knots = parts(knots)
    values, vectors = mp.eigsy(energy)
    top = sorted(range(len(knots)), key=lambda i: -abs(values[i]))[: term["k"]]
    u = mp.matrix([[vectors[i, j] for j in top] for i in range(len(knots))])
    weights = u * orthogonal_complement(u.T * at_knots)

    def design(rows):
        radial, polynomial = parts(rows)
        return mp.matrix(
            [a + b for a, b in zip((radial * weights).tolist(), polynomial.tolist(), strict=True)]
        )

    x, y = design(points(data)), mp.matrix(data["y"])
    penalty = mp.zeros(x.cols)
    penalty[: weights.cols, : weights.cols] = number(term["lambda"]) * weights.T * energy * weights
    inverse = mp.inverse(x.T * x + penalty)
    theta, new = inverse * x.T * y, points(problem["predict"])
    truth = {
        "fitted": list(x * theta),
        "predicted": list(design(new) * theta),
        "edf": sum((inverse * x.T * x)[i, i] for i in range(x.cols)),
        "penalty": (theta.T * penalty * theta)[0],
    }
    if len(names) == 1:
        step = mp.mpf(10) ** -45
        above, below = (design([point + sign * step for point in new]) for sign in (1, -1))
        truth["derivatives"] = [list((above - below) * theta / (2 * step))]
    return truth


def exactly(value):
    return list(map(exactly, value)) if isinstance(value, list) else sp.Float(value, 100)


def table(rng, rows):
    columns = {name: [Fraction(v, 16) for v in rng.sample(range(90), rows)] for name in "abc"}
    return columns | {"y": [rng.randint(-9, 9) for _ in range(rows)]}


def pose(data, *terms, **more):
    return {"data": data, "response": "y", "terms": list(terms)} | more


def plate(x, **keys):
    return {"basis": "thin_plate", "x": list(x), "lambda": "1/10"} | keys


def assert_encloses(problem):
    truth = naive(problem)
    result = solve(Problem.parse(problem), keys=truth, digits=DIGITS)
    for key, value in truth.items():
        assert_agrees(getattr(result, key), exactly(value), DIGITS)


@pytest.mark.parametrize(
    ("x", "m", "k"),
    [
        ("a", 1, 4),
        ("a", 2, 6),
        ("a", 3, 7),
        ("a", 2, None),
        ("ab", 2, 7),
        ("ab", 3, 9),
        ("ab", 2, None),
        ("abc", 2, 8),
        ("abc", 3, 12),
    ],
)
def test_enclosures_hold_the_naive_derivation_tightly(x, m, k):
    rng = random.Random(f"{x} {m} {k}")
    data, new = table(rng, 14), {n: ["-1/3", "17/7", 9] if m > 1 else ["17/7"] for n in "abc"}
    assert_encloses(pose(data, plate(x, m=m, k=k), predict=new))


def test_given_knots_replace_the_rows():
    rng = random.Random(1)
    knots = list(zip(*map(table(rng, 9).get, "ab"), strict=True))
    assert_encloses(pose(table(rng, 15), plate("ab", m=2, k=6, knots=knots), predict=table(rng, 2)))


def test_eigenvalues_far_below_the_reach_of_doubles():
    rng = random.Random(2)
    data = table(rng, 12)
    data["a"][:2] = [10**7, -(10**7) // 3]
    assert_encloses(pose(data, plate("a", m=2, k=9), predict={"a": ["1/3"]}))


GRID = dict(zip("ab", zip(*product(range(4), repeat=2), strict=True), strict=True))
GRID["y"] = [(i * i) % 7 for i in range(16)]


def test_a_tie_is_refused_only_at_the_edge_of_the_span():
    with pytest.raises(InputError, match=r"7 and 8 are tied.*take k = 6 or k = 8"):
        solve(Problem.parse(pose(GRID, plate("ab", k=7))))
    assert_encloses(pose(GRID, plate("ab", m=2, k=8), predict={"a": ["1/3"], "b": [1]}))


def test_knots_on_a_line_are_refused():
    with pytest.raises(InputError, match="lie on one line"):
        solve(Problem.parse(pose({"a": range(6), "b": range(6), "y": range(6)}, plate("ab"))))


def test_the_full_spline_in_one_variable_is_the_cubic_smoothing_spline():
    data = table(random.Random(3), 9)
    exact = solve(Problem.parse(pose(data, {"basis": "natural", "x": "a", "lambda": "1/10"})))
    result = solve(Problem.parse(pose(data, plate("a"))), digits=200)
    for key in ("fitted", "components", "edf", "penalty", "intercept"):
        assert_agrees(getattr(result, key), getattr(exact, key), 200)
    assert result.coefficients == [[None] * 9]


@pytest.mark.parametrize("lambdas", [(1, 2, 3), (1, "inf", 0), (0, 2, "inf"), ("inf", 1, 1)])
@pytest.mark.parametrize("kind", ["trends", "by", "tensor", "interaction"])
def test_it_combines_as_the_natural_spline_that_it_spans(kind, lambdas):
    rng = random.Random(kind)
    knots, data = [0, 1, 3, 6], table(rng, 34) | {"g": ["p", "q"] * 17}
    other = {"basis": "natural", "x": "b", "knots": [0, 2, 5], "lambda": lambdas[1]}
    trends = [{"derivative": 2}, {"trend": 0}, {"trend": 1}]
    trends = [form | {"lambda": lam} for form, lam in zip(trends, lambdas, strict=True)]

    def fit(basis):
        curve = {"basis": basis, "x": "a", "knots": knots}
        margin = curve | {"lambda": lambdas[0], "nodes": [0, 2, 4, 5]}
        term = {
            "trends": curve | {"by": "g", "by_random": True, "penalties": trends},
            "by": curve | {"by": "g", "lambda": lambdas[:2]},
            "tensor": {"basis": "tensor", "margins": [margin, other], "by": "g"},
            "interaction": {
                "basis": "tensor",
                "margins": [margin | {"constraint": "sum_to_zero"}, other],
            },
        }[kind]
        return solve(Problem.parse(pose(data, term)), arithmetic="auto", keys=keys)

    # Outside the knots both follow their tangents.
    keys = ["fitted", "components", "edf", "unique"]
    exact, result = fit("natural"), fit("thin_plate")
    assert result.status == "ok"
    for key in keys:
        assert_agrees(getattr(result, key), getattr(exact, key))


def test_uniqueness_is_decided_on_the_polynomials_and_never_on_rounded_values():
    data = table(random.Random(4), 12)
    repeated = solve(Problem.parse(pose(data, plate("a", k=5), {"basis": "linear", "x": "a"})))
    assert repeated.unique is False and None not in repeated.fitted
    assert repeated.components[1] == [None] * 12
    free = [plate("a", k=k) | {"lambda": 0} for k in (4, 6)]
    assert solve(Problem.parse(pose(data, free[1]))).unique
    nested = solve(Problem.parse(pose(data, *free)))
    assert (nested.status, nested.unique) == ("undecided", None)


def test_jobs_that_need_rationals_say_so():
    problem = Problem.parse(pose(table(random.Random(5), 8), plate("a", k=4)))
    with pytest.raises(InputError, match="irrational values"):
        solve(problem, arithmetic="rational")
    with pytest.raises(InputError, match="irrational values"):
        certify(problem, [[0] * 4])
