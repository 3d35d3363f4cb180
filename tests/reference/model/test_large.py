"""Ball arithmetic, sums over many rows, and the limits on both."""

import csv
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx, fmpq
from scipy.interpolate import make_smoothing_spline

from exactgam import Options, Problem
from exactgam.errors import LimitError
from exactgam.reference import convergence_rate, evaluate, solve
from exactgam.reference.arithmetic import balls, limbs
from exactgam.reference.arithmetic.balls import Undecided, certified
from exactgam.reference.fits import backfitting
from exactgam.reference.model import row_sums
from exactgam.reference.model.design import Design, LongDesign
from exactgam.reference.model.normal_equations import Data
from exactgam.result import Enclosure
from tests.reference.problems import WORKED, assert_agrees

KEYS = ["fitted", "components", "coefficients", "edf", "variance_trace", "rss", "penalty", "gcv"]


def smoothing_spline(x, y, lam, copies=1):
    terms = [{"basis": "natural", "x": "x", "lambda": lam}] * copies
    return Problem.parse({"data": {"x": x, "y": y}, "response": "y", "terms": terms})


def noisy(rows):
    rng = np.random.default_rng(rows)
    x = np.sort(rng.random(rows))
    return x, np.sin(6 * x) + rng.normal(size=rows)


def test_sums_by_cells_equal_dense_sums_on_doubles_of_every_size(monkeypatch):
    monkeypatch.setattr(limbs, "MOST_ROWS", 7)
    monkeypatch.setattr(row_sums, "_BATCH_ENTRIES", 10**5)
    rng = np.random.default_rng(0)
    data = {name: rng.normal(size=60) for name in "abyo"} | {"w": rng.random(60)}
    data["a"][:6] = [0.0, -0.0, 0.1, -1.0, 2.0**-90, -3e25]
    data["y"][:3] = [5e-324, -1.7e308, -(2.0**15)]
    cubic = {"basis": "bspline", "x": "a", "degree": 3, "knots": [-1] * 4 + [0.1] + [2] * 4}
    wheel = {"basis": "cyclic", "x": "b", "knots": ["-1/3", 0.2, "5/7"], "lambda": 1}
    terms = [cubic | {"by": "b"}, wheel, {"basis": "tensor", "margins": [cubic, wheel]}]
    spaces = Data(Problem.parse({"data": data, "response": "y", "terms": terms})).spaces
    dense, long = Design(spaces, True, data), LongDesign(spaces, True, data)
    assert long.moments("w", "y", "o") == dense.moments("w", "y", "o")
    assert long.means == dense.means


def test_limb_sums_stay_exact_when_every_limb_is_full():
    rows, value = 3 * 2**14, 2**64 - 1
    cells = row_sums.Cells.given([(Fraction(value),) * rows])
    assert cells.cross(cells) == [(0, 0, rows * value**2)]


@pytest.mark.parametrize("lam", [1e-300, 1e-3, 1e300])
@pytest.mark.parametrize("digits", [5, 100])
def test_precision_rises_until_the_digits_are_certain(lam, digits):
    problem = smoothing_spline(*noisy(7), lam)
    exact, enclosed = solve(problem), solve(problem, arithmetic="balls", digits=digits)
    for key in KEYS[:5]:
        assert_agrees(getattr(enclosed, key), getattr(exact, key), digits)
    assert_agrees([enclosed.rss, enclosed.gcv], [exact.rss, exact.gcv], digits)


def test_hundreds_of_knots_move_to_balls_and_agree_with_scipy():
    x, y = noisy(200)
    result = solve(smoothing_spline(x, y, 0.01))
    assert all(value.rad <= abs(value.mid) / 10**30 for value in result.fitted)
    spline = make_smoothing_spline(x, y, lam=0.01)
    assert list(map(float, result.fitted)) == pytest.approx(spline(x), abs=1e-4)


def test_a_large_singular_problem_is_decided_exactly():
    x, y = noisy(60)
    twice, once = solve(smoothing_spline(x, y, 1, copies=2)), solve(smoothing_spline(x, y, "1/2"))
    assert not twice.unique and isinstance(twice.edf, Enclosure)
    assert set(twice.components[0]) == {None}
    assert twice.witness[0] == [-value for value in twice.witness[1]]
    assert list(map(float, twice.fitted)) == list(map(float, once.fitted))


def test_columns_that_differ_in_one_last_bit_are_independent():
    x = np.arange(1.0, 9.0)
    data = {"a": x, "b": np.append(x[:-1], np.nextafter(8, 9)), "y": x**2}
    terms = [{"basis": "linear", "x": name} for name in "ab"]
    problem = Problem.parse({"data": data, "response": "y", "terms": terms})
    result = solve(problem, arithmetic="balls", digits=3)
    assert result.unique
    assert_agrees(result.coefficients, solve(problem).coefficients, 3)


def test_exact_zeros_in_balls():
    x = [Fraction(k, 3) for k in range(-4, 5)]
    odd = solve(smoothing_spline(x, [v**3 for v in x], 1), arithmetic="balls")
    assert_agrees([odd.fitted[4], odd.intercept], [0, 0])
    line = solve(smoothing_spline(x, [2 * v + 1 for v in x], 1), arithmetic="balls")
    assert (line.rss, line.penalty, line.log_likelihood) == (0, 0, None)


def test_at_the_cap_the_answer_is_undecided(monkeypatch):
    with pytest.raises(Undecided):
        certified(lambda: 1 / (arb(fmpq(1, 3)) * 3 - 1))
    monkeypatch.setattr(balls, "_MOST_EXTRA_BITS", 100)
    result = solve(smoothing_spline(*noisy(7), 1e300), arithmetic="balls")
    assert (result.status, result.unique, result.fitted) == ("undecided", True, None)


def test_the_working_precision_is_left_as_it_was():
    before = ctx.prec
    solve(Problem.parse(WORKED), arithmetic="balls")
    assert ctx.prec == before


def test_work_past_a_limit_is_refused_before_it_starts():
    problem = smoothing_spline(*noisy(200), 1)
    with pytest.raises(LimitError, match="work in rationals"):
        solve(problem, arithmetic="rational")
    with pytest.raises(LimitError, match="work in rationals"):
        convergence_rate(problem)
    with pytest.raises(LimitError, match="coefficients"):
        solve(smoothing_spline(*noisy(5000), 0))
    with pytest.raises(LimitError, match="bandwidth"):
        solve(smoothing_spline(*noisy(230_000), 1))
    with pytest.raises(LimitError, match="digits"):
        solve(problem, digits=10**6)


def test_wage_in_balls_encloses_wage_in_rationals(shared):
    rows = list(csv.DictReader(shared("data/Wage.csv").read_text().splitlines()))
    terms = [
        {"basis": "natural", "x": "age", "knots": [18, 34, 42, 51, 80], "lambda": 100},
        {"basis": "natural", "x": "year", "lambda": 10},
        {"basis": "factor", "x": "education"},
    ]
    data = {name: [row[name] for row in rows] for name in ("age", "year", "education", "wage")}
    problem = Problem.parse({"data": data, "response": "wage", "terms": terms})
    exact = solve(problem, keys=KEYS)
    assert sum(exact.fitted) == sum(problem.data["wage"])
    enclosed = evaluate(problem, keys=KEYS, arithmetic="balls")
    for key in KEYS[2:]:
        assert_agrees(getattr(enclosed, key), getattr(exact, key))


@pytest.mark.parametrize("bits", [0, 1, 7, 8, 15, 16, 17, 31, 32, 53, 200])
def test_limb_products_hold_at_every_sign_and_boundary(bits):
    edge = 2**bits - 1
    values = [edge, -edge, edge // 2, -(edge // 3), 0]
    x = row_sums.Cells.given([tuple(map(Fraction, values))])
    rows = row_sums.Cells.levels(len(values), range(len(values)))
    assert [entry for _, _, entry in rows.cross(x * x * x)] == [value**3 for value in values]


def test_a_null_space_or_a_run_too_long_to_hold_is_refused(monkeypatch):
    rng = np.random.default_rng(0)
    data = {name: rng.random(160) for name in "aby"}
    terms = [{"basis": "natural", "x": x, "lambda": 0} for x in "ab"]
    with pytest.raises(LimitError, match="159 directions"):
        solve(Problem.parse({"data": data, "response": "y", "terms": terms}))
    monkeypatch.setattr(backfitting, "MAX_ITERATE_ENTRIES", 10)
    with pytest.raises(LimitError, match="stored coefficients"):
        solve(Problem.parse(WORKED), Options(method="backfit"))
