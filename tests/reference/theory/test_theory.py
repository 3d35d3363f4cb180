"""The theory against textbook formulas in SymPy and mpmath, which share no code with it."""

import random
from fractions import Fraction
from itertools import pairwise

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from flint import fmpq_poly

import exactgam
from exactgam import InputError, LimitError, load
from exactgam.reference import convergence_rate, theory
from exactgam.reference.theory.iteration import is_stable
from exactgam.result import Enclosure
from tests.reference.problems import WORKED, assert_agrees, generate

t, lam = sp.symbols("t lambda")
R = sp.Rational


def some_knots(rng, count):
    return [R(k, 3) for k in sorted(rng.sample(range(-8, 12), count))]


def near(value, truth, digits=25):
    number = mp.mpf(str(value.mid if isinstance(value, Enclosure) else sp.N(value, 50)))
    return abs(number - truth) <= mp.mpf(10) ** -digits * max(1, abs(truth))


@pytest.fixture(autouse=True)
def _sixty_digits():
    with mp.workdps(60):
        yield


@pytest.mark.parametrize("seed", range(8))
def test_truncated_powers_convert_to_sympys_b_splines_and_back(seed):
    rng = random.Random(seed)
    degree, (low, *inner, high) = seed % 4, some_knots(rng, 4)
    full = [low] * (degree + 1) + inner + [high] * (degree + 1)
    texts = theory.truncated_powers(inner, degree)
    powers = {"basis": "functions", "functions": texts, "domain": [low, high]}
    splines = {"basis": "bspline", "degree": degree, "knots": full}
    forth = theory.conversion(powers, splines)
    assert forth * theory.conversion(splines, powers) == sp.eye(degree + 3)
    theirs = sp.Matrix([sp.bspline_basis_set(degree, full, t)])
    for k in range(12):
        x = low + (high - low) * R(2 * k + 1, 25) + R(1, 1000)
        row = [x**d for d in range(degree + 1)] + [
            (x - a) ** degree * int(bool(x > a)) for a in inner
        ]
        assert list(theirs.subs(t, x) * forth) == row
        assert [f.subs(t, x) for f in theory.basis_functions(splines)] == list(theirs.subs(t, x))


@pytest.mark.parametrize("seed", range(6))
def test_the_natural_basis_is_straight_outside_and_converts_to_knot_values(seed):
    knots = some_knots(random.Random(seed), 2 + seed)

    def d(k, x):
        return (max(x - knots[k], 0) ** 3 - max(x - knots[-1], 0) ** 3) / (knots[-1] - knots[k])

    powers = {"basis": "functions", "functions": theory.natural_powers(knots), "domain": [-9, 9]}
    natural = {"basis": "natural", "knots": knots}
    values = sp.Matrix([[1, x] + [d(k, x) - d(-2, x) for k in range(seed)] for x in knots])
    assert theory.conversion(powers, natural) == values
    omega = theory.derivative_penalty(natural)
    assert theory.derivative_penalty(powers) == values.T * omega * values


def test_what_cannot_be_converted_or_integrated_is_refused():
    cubic = {"basis": "functions", "functions": theory.truncated_powers([1]), "domain": [0, 2]}
    with pytest.raises(InputError, match="does not span function 2"):
        theory.conversion(cubic, {"basis": "natural", "knots": [0, 1, 2]})
    with pytest.raises(InputError, match="not smooth enough at 1"):
        theory.derivative_penalty({"basis": "bspline", "degree": 1, "knots": [0, 0, 1, 2, 2]})


def band_form(knots):
    """K = QR⁻¹Qᵀ, from the second divided differences Q and the tridiagonal R."""
    h = [b - a for a, b in pairwise(knots)]
    size = len(knots) - 2
    Q, T = sp.zeros(size + 2, size), sp.zeros(size)
    for j in range(size):
        Q[j, j], Q[j + 1, j], Q[j + 2, j] = 1 / h[j], -1 / h[j] - 1 / h[j + 1], 1 / h[j + 1]
        T[j, j] = (h[j] + h[j + 1]) / 3
        if j:
            T[j, j - 1] = T[j - 1, j] = h[j] / 6
    return Q * T.inv() * Q.T


@pytest.mark.parametrize("seed", range(6))
def test_the_reinsch_form_with_ties_and_weights(seed):
    rng = random.Random(seed)
    knots = some_knots(rng, 3 + seed % 3)
    x, size = [*knots, *rng.choices(knots, k=3), R(99)], len(knots)
    w, y = [*rng.choices([1, 2, R(1, 2)], k=size + 3), 0], rng.choices(range(9), k=size + 4)
    ties = sp.Matrix(len(x), size, lambda i, k: int(x[i] == knots[k]))
    W, K, value = ties.T * sp.diag(*w) * ties, band_form(knots), R(seed + 1, 4)
    form, S = theory.reinsch(x, value, w), (sp.eye(size) + value * W.inv() * K).inv()
    assert (form.knots, form.K, form.smoother, form.edf) == (knots, K, S, S.trace())
    roots = sp.Poly((W.inv() * K).charpoly().as_expr()).real_roots()
    for root, d, factor in zip(roots, form.eigenvalues, form.shrinkage, strict=True):
        root = mp.mpf(str(sp.N(root, 50)))
        assert near(d, root)
        assert near(factor, 1 / (1 + root * (seed + 1) / 4))
    term = {"basis": "natural", "x": "x", "lambda": value}
    data = {"x": x, "y": y, "w": w}
    problem = load({"data": data, "response": "y", "weights": "w", "terms": [term]})
    full = ties * S * W.inv() * ties.T * sp.diag(*w)
    assert theory.smoother_matrix(problem)[:-1, :] == full[:-1, :]
    line = sp.Matrix([[1, knot] for knot in knots])
    assert theory.reinsch(x, 0, w).smoother == sp.eye(size)
    assert theory.reinsch(x, "inf", w).smoother == line * (line.T * W * line).inv() * line.T * W


def test_a_long_reinsch_form_is_enclosed():
    # On even knots the factors sum to the EDF, which comes from a solve and not from eigenvalues.
    form = theory.reinsch(range(34), 2)
    assert form.shrinkage[:2] == [1, 1]
    rest = form.shrinkage[2:]
    assert sum(s.low for s in rest) <= form.edf - 2 <= sum(s.high for s in rest)
    assert all(s.rad < s.mid / 10**30 for s in rest)


def spline_problem(x):
    term = {"basis": "natural", "x": "x", "lambda": 1}
    return load({"data": {"x": x}, "response": "x", "terms": [term]})


@pytest.mark.parametrize(
    ("size", "df"), [(3, "5/2"), (5, 3), (6, "5.999"), (36, 4), (36, "2.0001")]
)
def test_lambda_from_a_target_df(size, df):
    knots = [R(k * k + k, 7) for k in range(size)]
    found = theory.lambda_for_df(spline_problem(knots), df)
    assert isinstance(found, Enclosure) == (size > 10)
    K = mp.matrix([[mp.mpf(v.p) / v.q for v in row] for row in band_form(knots).tolist()])
    roughness, target = sorted(mp.eigsy(K, eigvals_only=True))[2:], Fraction(df)

    def excess(log):
        edf = 2 + sum(1 / (1 + mp.exp(log) * d) for d in roughness)
        return edf - mp.mpf(target.numerator) / target.denominator

    truth = mp.exp(mp.findroot(excess, mp.log(float(found))))
    assert near(found, truth, 29)
    if isinstance(found, Enclosure):
        assert_agrees(found, R(str(truth)))


def test_the_ends_of_the_range_of_df():
    problem = spline_problem([0, 1, 1, 3, 4])
    assert (theory.lambda_for_df(problem, 4), theory.lambda_for_df(problem, 2)) == (0, sp.oo)
    with pytest.raises(InputError, match="runs from 2 to 4"):
        theory.lambda_for_df(problem, 5)


def test_12_df_on_the_bone_data_is_near_the_published_lambda(shared):
    rows = [line.split() for line in shared("data/bone.txt").read_text().splitlines()[1:]]
    ages = [Fraction(row[1]) for row in rows if row[2] == "male"]
    scaled = [(age - min(ages)) / (max(ages) - min(ages)) for age in ages]
    found = theory.lambda_for_df(spline_problem(scaled), 12, digits=8)
    assert 0.00015 < float(found) < 0.0003


def test_the_worked_example_in_two_symbols():
    a, b = sp.symbols("a b")
    H, G = sp.Matrix([[6 + 72 * a, 3], [3, 6 + 72 * b]]), sp.Matrix([[6, 3], [3, 6]])
    theta, edf = H.inv() * sp.Matrix([12, 15]), 1 + (H.inv() * G).trace()
    residual = sp.Matrix([-1, -4, 5]) - sp.Matrix([[1, -1], [-2, -1], [1, 2]]) * theta
    fit = theory.symbolic_fit(load(WORKED), ["a", "b"])
    assert sp.cancel(fit.coefficients[1][0] - theta[1]) == sp.cancel(fit.edf - edf) == 0
    assert sp.cancel(fit.gcv - 3 * residual.dot(residual) / (3 - edf) ** 2) == 0
    kept = theory.symbolic_fit(load(WORKED), [None, "lambda"])
    assert sp.cancel(kept.edf - edf.subs({a: R(1, 12), b: lam})) == 0


def at(value, point):
    if isinstance(value, list):
        return [at(entry, point) for entry in value]
    return None if value is None else value.subs(lam, point)


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 5, 8, 9, 10, 11, 12, 14, 17, 18, 19, 20, 21])
def test_a_symbolic_fit_is_the_solve_at_each_lambda(seed):
    problem, point = load(generate(seed)), R(seed + 2, 7)
    fit = theory.symbolic_fit(problem)
    result = exactgam.solve(problem.with_lambdas([point] * len(problem.lambdas)))
    for key, value in vars(fit).items():
        assert at(value, point) == getattr(result, key), key


def test_a_large_symbolic_fit_is_refused():
    with pytest.raises(LimitError):
        theory.symbolic_fit(spline_problem(range(80)))


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_local_regression_is_weighted_least_squares_at_each_point(degree):
    x, y = [0, 1, 3, 4, 5, 8], sp.Matrix([2, -1, 4, 0, 3, 7])
    smoothed = theory.local_smoother(x, neighbours=5, degree=degree, kernel="tricube") * y
    for centre, value in zip(x, smoothed, strict=True):
        reach, c = sorted(abs(a - centre) for a in x)[4], sp.symbols(f"c:{degree + 1}")
        curve = sum(coefficient * t**k for k, coefficient in enumerate(c))
        weights = [max(1 - R(abs(a - centre), reach) ** 3, 0) ** 3 for a in x]
        loss = sum(w * (b - curve.subs(t, a)) ** 2 for w, a, b in zip(weights, x, y, strict=True))
        assert curve.subs(sp.solve([loss.diff(k) for k in c], c)).subs(t, centre) == value


@pytest.mark.parametrize("seed", range(16))
def test_backfitting_with_any_matrices(seed):
    rng, count, centre = random.Random(seed), 2 + seed % 2, seed % 4 < 2
    smoothers = [sp.randMatrix(3, 3, -3, 4, prng=rng) / rng.choice([3, 6]) for _ in range(count)]
    y, order = sp.randMatrix(3, 1, -9, 9, prng=rng), rng.sample(range(count), count)
    C = sp.eye(3) - sp.ones(3) * R(centre, 3)

    def sweep(parts):
        parts = list(parts)
        for j in order:
            parts[j] = C * smoothers[j] * (C * y - sum(parts, -parts[j]))
        return parts

    run = theory.backfit_smoothers(smoothers, list(y), centre=centre, order=order, sweeps=2)
    assert run.iterates[1] == [list(f) for f in sweep(sweep([sp.zeros(3, 1)] * count))]
    unknowns = sp.Matrix(3, count, sp.symbols(f"f:{3 * count}"))
    old = [unknowns[:, j] for j in range(count)]
    M = sp.Matrix(sweep(old)).jacobian(sp.Matrix(old))
    radius = max(map(abs, sp.Poly(M.charpoly().as_expr()).sqf_part().nroots(40, maxsteps=500)))
    assert near(run.spectral_radius, mp.mpf(str(radius)))
    assert run.always_converges == run.converges == run.unique == bool(radius < 1)
    if run.converges:
        assert [list(f) for f in sweep(map(sp.Matrix, run.limit))] == run.limit
    else:
        assert run.limit is None


def test_the_verdict_at_a_spectral_radius_of_exactly_one():
    def verdict(first, second, y):
        run = theory.backfit_smoothers([first, second], y, centre=False)
        assert run.spectral_radius == 1
        return run.always_converges, run.converges

    assert verdict([[1]], [[1]], [3]) == (True, True)
    assert verdict([[2]], [["1/2"]], [3]) == (False, False)  # It drifts.
    assert verdict([[2]], [["1/2"]], [0]) == (False, True)
    assert verdict([["1/2"]], [[-2]], [3]) == (False, False)  # It alternates.
    assert verdict([[0, -2], [2, 0]], [["1/2", 0], [0, "1/2"]], [1, 0]) == (False, False)


def test_the_schur_cohn_test_is_exact_at_the_circle():
    for modulus in (Fraction(10**60 - 1, 10**60), Fraction(1), Fraction(10**60 + 1, 10**60)):
        pair = fmpq_poly([modulus.numerator, -modulus.denominator, modulus.denominator])
        assert is_stable(pair * fmpq_poly([1, 3])) == (modulus < 1)


def column_problem(seed, count):
    rng = random.Random(seed)
    blocks = [sp.randMatrix(7, 2, -3, 3, prng=rng) for _ in range(count)]
    if seed % 2:
        blocks[1][:, 0] = blocks[0] * sp.Matrix([1, 2])
    data = {f"c{j}{k}": list(b[:, k]) for j, b in enumerate(blocks) for k in range(2)}
    terms = [{"basis": "matrix", "columns": [f"c{j}0", f"c{j}1"]} for j in range(count)]
    data["y"] = rng.choices(range(9), k=7)
    return blocks, load({"data": data, "response": "y", "terms": terms, "intercept": False})


@pytest.mark.parametrize("seed", range(6))
def test_projections_converge_at_the_square_of_the_least_angles_cosine(seed):
    blocks, problem = column_problem(seed, 2)
    first, second = (mp.qr(mp.matrix(b.tolist()), mode="skinny")[0] for b in blocks)
    cosines, angles = list(mp.svd_r(first.T * second, compute_uv=False)), theory.angles(problem)
    assert all(map(near, angles.cosines, cosines))
    assert near(angles.radians[1], mp.acos(cosines[1]))
    assert angles.shared == seed % 2
    assert near(angles.rate, cosines[seed % 2] ** 2)
    run = theory.backfit_smoothers([b * b.pinv() for b in blocks], problem.data["y"], centre=False)
    assert angles.rate == convergence_rate(problem) == run.rate
    assert run.converges


@pytest.mark.parametrize("seed", range(4))
def test_concurvity_is_an_r_squared_on_the_other_terms(seed):
    blocks, problem = column_problem(seed, 3)
    indices, theta = theory.concurvity(problem), exactgam.solve(problem).coefficients
    for j, B in enumerate(blocks):
        rest = sp.Matrix.hstack(*sp.Matrix.hstack(*blocks[:j], *blocks[j + 1 :]).columnspace())
        U, V, b = B.T * rest * rest.pinv() * B, B.T * B, theta[j]
        assert near(
            indices.worst[j], mp.mpf(str(max(sp.N(v, 50) for v in (V.inv() * U).eigenvals())))
        )
        assert indices.estimate[j] == U.trace() / V.trace()
        b = None if None in b else sp.Matrix(b)
        assert indices.observed[j] == (b and b.dot(U * b) / b.dot(V * b))


def test_concurvity_matches_mgcv():
    # mgcv's concurvity() of gam(y ~ s(x, bs="cr", k=4) + s(z, bs="cr", k=4), sp=c(1, 1)), with
    # both knot vectors 0, 2, 5, 7 and scalePenalty=FALSE.
    data = {"x": range(8), "z": [3, 0, 6, 1, 7, 2, 5, 4], "y": [1, 3, 2, 5, 4, 7, 9, 8]}
    terms = [{"basis": "natural", "x": x, "knots": [0, 2, 5, 7], "lambda": 1} for x in "xz"]
    indices = theory.concurvity(load({"data": data, "response": "y", "terms": terms}))
    ours = [float(value) for values in vars(indices).values() for value in values]
    theirs = [
        0.6769064452220,
        0.6769064452220,
        0.2059164761580,
        0.1704687194264,
        0.3823081476529,
        0.3688789246833,
    ]
    assert ours == pytest.approx(theirs, abs=1e-12)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_concurvity_of_a_larger_problem_is_enclosed(family):
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(120, 40)) + rng.normal(size=(120, 1))
    data = {f"c{k}": column for k, column in enumerate(columns.T)} | {"y": rng.poisson(5, 120)}
    names, cut = list(data), 4
    terms = [{"basis": "matrix", "columns": part} for part in (names[:cut], names[cut:-1])]
    problem = load({"data": data, "response": "y", "terms": terms, "family": family})
    indices = theory.concurvity(problem, digits=12)
    B, rest = columns[:, :cut], np.linalg.qr(np.c_[np.ones(120), columns[:, cut:]])[0]
    U, V = B.T @ rest @ rest.T @ B, B.T @ B
    b = np.array([float(c) for c in exactgam.solve(problem, digits=15).coefficients[0]])
    truths = [max(np.linalg.eigvals(np.linalg.solve(V, U))), b @ U @ b / (b @ V @ b)]
    for values, truth in zip(vars(indices).values(), [*truths, U.trace() / V.trace()], strict=True):
        assert float(values[0]) == pytest.approx(truth, abs=1e-11)
        assert values[0].rad < 1e-12
