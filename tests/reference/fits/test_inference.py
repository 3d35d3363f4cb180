import re
from decimal import Context, Decimal
from fractions import Fraction
from itertools import chain

import mpmath
import pytest
import sympy as sp
from sympy import Rational as R

from exactgam import InputError, Problem
from exactgam.reference import api, f_test, inference, risk, smoother_eigenvalues, solve
from exactgam.reference.model import design
from exactgam.result import Enclosure
from tests.reference import naive
from tests.reference.problems import WORKED, assert_agrees, generate, solved

SEEDS = range(27)


def assert_band(band, fit, rows, covariance, estimates):
    scale, variances = fit.result["scale"], fit.variances(rows, covariance)
    errors = [None if None in (v, scale) else sp.sqrt(scale * v) for v in variances]
    assert_agrees([band.estimate, band.standard_error], [estimates, errors])
    with mpmath.workdps(80):
        z = R(str(mpmath.sqrt(2) * mpmath.erfinv(mpmath.mpf(9) / 10)))
    for ends, sign in (band.low, -1), (band.high, 1):
        pairs = zip(estimates, errors, strict=True)
        assert_agrees(ends, [None if e is None else v + sign * z * e for v, e in pairs])


@pytest.mark.parametrize("seed", SEEDS)
def test_covariances_bands_and_leverages_equal_the_naive_ones(seed, monkeypatch):
    view, arithmetic = ["bayesian", "frequentist"][seed % 2], ["rational", "balls"][seed // 2 % 2]
    monkeypatch.setattr(design, "_FEW_ENTRIES", 10**6 * (seed // 4 % 2))
    fit, problem = solved(seed), generate(seed)
    found = inference(Problem.parse(problem), view=view, level="0.9", arithmetic=arithmetic)
    covariance, scale = fit.V if view == "bayesian" else fit.F * fit.V, fit.result["scale"]
    known = [scale is not None and not any(row) for row in fit.kernel.tolist()]
    expected = [
        [scale * v if known[i] and known[j] else None for j, v in enumerate(row)]
        for i, row in enumerate(covariance.tolist())
    ]
    assert_agrees(found.covariance, expected)
    assert_agrees(found.leverages, list((fit.X * fit.V * fit.X.T * fit.W).diagonal()))
    assert_band(found.fitted, fit, fit.X, covariance, fit.result["fitted"])
    for band, block, values in zip(
        found.components, fit.blocks, fit.result["components"], strict=True
    ):
        assert_band(band, fit, fit.part(block), covariance, values)
    if "predict" in problem:
        rows = fit.design(problem["predict"])
        assert_band(found.predicted, fit, rows, covariance, fit.result["predicted"])


@pytest.mark.parametrize("seed", SEEDS)
def test_leave_one_out_equals_refitting_without_each_row(seed):
    problem, fit = generate(seed), solved(seed)
    errors = []
    for row in (row for row, weight in enumerate(fit.w) if weight):
        data = problem["data"] | {"w": [0 if i == row else w for i, w in enumerate(fit.w)]}
        guess = None
        if any(data["w"]):
            refit = Problem.parse(problem | {"data": data, "weights": "w"})
            guess = solve(refit, keys=["fitted"]).fitted[row]
        errors.append(None if guess is None else fit.w[row] * (data["y"][row] - guess) ** 2)
    found = inference(Problem.parse(problem), arithmetic=["rational", "balls"][seed % 2]).loocv
    assert_agrees(found, None if None in errors else sum(errors) / fit.n)


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_risk_follows_from_the_smoother_matrix(seed):
    problem, fit = generate(seed), solved(seed)
    mean = sp.Matrix([R(i * i, 3) for i in range(fit.X.rows)])
    found = risk(Problem.parse(problem), list(mean), "1/2")
    smoother, noise = fit.X * fit.V * fit.X.T * fit.W, naive.pseudo_inverse(fit.W) / 2
    rest = sp.eye(fit.X.rows) - smoother
    bias, spread = (
        -rest * (mean - fit.column(problem["data"], "offset", 0)),
        smoother * noise * smoother.T,
    )
    assert found.bias == fit.masked(fit.X, bias)
    assert found.variance == fit.masked(fit.X, spread.diagonal())
    squares = bias * bias.T
    assert found.prediction_risk == (fit.W * (noise + squares + spread)).trace() / fit.n
    assert found.training_error == (fit.W * (squares + rest * noise * rest.T)).trace() / fit.n


def test_the_worked_smoother_shrinks_by_three_known_factors():
    assert smoother_eigenvalues(Problem.parse(WORKED)) == [1, R(3, 5), R(1, 3)]


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("seed", SEEDS[:14])
def test_eigenvalues_are_those_of_the_symmetric_smoother(seed, exact, monkeypatch):
    monkeypatch.setattr(api, "affords_spectrum", lambda _: exact)
    fit, found = solved(seed), smoother_eigenvalues(Problem.parse(generate(seed)))
    rows = fit.W.applyfunc(sp.sqrt) * fit.X
    with mpmath.workdps(70):
        values = mpmath.eigsy(mpmath.matrix((rows * fit.V * rows.T).evalf(70)), eigvals_only=True)
        expected = sorted(values, reverse=True)[: fit.n]
    assert [float(value) for value in found] == pytest.approx(expected, rel=1e-14, abs=1e-60)


def spline_problem(terms):
    data = {"x": range(9), "y": [1, 4, 6, 9, 8, 9, 5, 4, 0], "w": [1, 2, 0, 1, 3, 1, 1, 2, 1]}
    return {"data": data, "response": "y", "weights": "w", "terms": terms}


LINE = spline_problem([{"basis": "linear", "x": "x"}])
CURVE = spline_problem([{"basis": "natural", "x": "x", "lambda": 2}])


def test_the_f_test_integrates_the_f_density_at_fractional_degrees_of_freedom():
    small, large = naive.Fit(LINE).result, naive.Fit(CURVE).result
    test = f_test(Problem.parse(LINE), Problem.parse(CURVE))
    df, rest = large["edf"] - 2, 8 - large["edf"]
    assert (test.df, test.residual_df) == (df, rest)
    assert test.statistic == (small["rss"] - large["rss"]) / df / (large["rss"] / rest)
    with mpmath.workdps(50):
        a, b, start = (
            mpmath.mpf(v.p) / v.q for v in (df / 2, rest / 2, test.statistic * df / rest)
        )
        area = mpmath.quad(lambda u: (1 + u) ** (-a - b) * u ** (a - 1), [start, 1e3, mpmath.inf])
        assert abs(mpmath.mpf(str(test.p_value.mid)) * mpmath.beta(a, b) / area - 1) < 1e-29
    with pytest.raises(InputError, match="greater EDF"):
        f_test(Problem.parse(CURVE), Problem.parse(LINE))
    with pytest.raises(InputError, match="must share"):
        f_test(Problem.parse(LINE).replace(weights=None), Problem.parse(CURVE))


def test_the_likelihood_is_a_sum_of_normal_log_densities():
    fit, result = naive.Fit(CURVE), solve(Problem.parse(CURVE))
    variance, residuals = fit.result["rss"] / 8, fit.z - fit.X * fit.theta
    logs = sum(
        -sp.log(2 * sp.pi * variance / w) / 2 - w * r**2 / (2 * variance)
        for w, r in zip(fit.w, residuals, strict=True)
        if w
    )
    assert_agrees([result.log_likelihood, result.aic], [logs, 2 * (fit.result["edf"] + 1 - logs)])


@pytest.mark.parametrize(
    "ask",
    [
        lambda problem: inference(problem, level=1),
        lambda problem: inference(problem, view="classical"),
        lambda problem: risk(problem, [0, 0], 1),
        lambda problem: risk(problem, [0, 0, 0], -1),
        lambda problem: solve(problem, digits=0),
        lambda problem: solve(problem, arithmetic="floats"),
    ],
)
def test_a_bad_request_is_an_input_error(ask):
    with pytest.raises(InputError):
        ask(Problem.parse(WORKED))


def fifteen_digits(value):
    ends = (value.low, value.high) if isinstance(value, Enclosure) else (Fraction(value),)
    (rounded,) = {Context(prec=15).divide(end.numerator, end.denominator) for end in ends}
    return rounded


NIST = "Filip Longley NoInt1 NoInt2 Norris Pontius Wampler1 Wampler2 Wampler3 Wampler4 Wampler5"


@pytest.mark.parametrize("arithmetic", ["rational", "balls"])
@pytest.mark.parametrize("name", NIST.split())
def test_every_certified_digit_of_nist(name, arithmetic, shared):
    lines = shared(f"data/strd/{name}.dat").read_text().splitlines()
    stated = [line.split() for line in lines[:60] if re.match(r"\s*B\d+\s", line)]
    y, *xs = zip(*(line.split() for line in lines[60:] if line.strip()), strict=True)
    data = {"y": y} | {f"x{j}": x for j, x in enumerate(xs)}
    intercept = stated[0][0] == "B0"
    if len(xs) == 1:
        powers = [f"t^{k}" for k in range(1, len(stated) - intercept + 1)]
        term = {"basis": "functions", "x": "x0", "functions": powers, "domain": [-1e7, 1e7]}
        terms = [term | {"lambda": 0}]
    else:
        terms = [{"basis": "linear", "x": name} for name in list(data)[1:]]
    # NIST's intercept goes with uncentred columns, so it is posed as a column of ones.
    terms = [{"basis": "matrix", "columns": ["one"]}] * intercept + terms
    model = {"data": data | {"one": [1] * len(y)}, "response": "y", "intercept": False}
    problem = Problem.parse(model | {"terms": terms})
    estimates = chain(*solve(problem, arithmetic=arithmetic).coefficients)
    errors = inference(problem, arithmetic=arithmetic).coefficient_errors
    assert list(map(fifteen_digits, estimates)) == [Decimal(row[1]) for row in stated]
    assert list(map(fifteen_digits, errors)) == [Decimal(row[2]) for row in stated]


def test_a_poisson_factor_has_the_errors_and_the_test_of_the_textbook():
    counts = {"data": {"g": list("aaabb"), "y": [2, 3, 4, 9, 7]}, "response": "y"}
    flat = Problem.parse(counts | {"family": "poisson", "terms": []})
    groups = flat.replace(data=counts["data"], terms=[{"basis": "factor", "x": "g"}])
    found, test = inference(groups), f_test(flat, groups)
    assert_agrees(found.fitted.standard_error, [R(1, 3)] * 3 + [R(1, 4)] * 2)
    assert_agrees(found.leverages, [R(1, 3)] * 3 + [R(1, 2)] * 2)
    assert_agrees(found.loocv, (R(2, 3) / R(2, 3) ** 2 + R(2, 8) / R(1, 2) ** 2) / 5)
    fall = 2 * (9 * sp.log(R(3, 5)) + 16 * sp.log(R(8, 5)))
    assert_agrees([test.statistic, test.p_value], [fall, sp.erfc(sp.sqrt(fall / 2))])
    assert test.residual_df is None
