import json
import math
import random
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from flint import arb_poly, ctx, fmpq, fmpq_mat, fmpq_poly
from typer.testing import CliRunner

from exactgam.cli import app
from exactgam.errors import InputError
from exactgam.io import problem_files
from exactgam.problem import Options, Problem
from exactgam.reference import criteria, evaluate, gap, optimum, solve
from exactgam.reference.arithmetic.balls import Imprecise
from exactgam.reference.arithmetic.pencils import enclosed_pencil, exact_pencil
from exactgam.reference.arithmetic.roots import positive_roots
from exactgam.reference.fits.deviance import NoMinimiser
from exactgam.reference.selection import choosing, global_optimum
from tests.reference import naive_families
from tests.reference.naive_families import PAIRS, assert_encloses, generate_family
from tests.reference.problems import generate

GAUSSIAN = ("gaussian", "identity")
NAMES = ("gcv", "ubre", "reml")
DATA = {
    "x": list(range(12)),
    "z": [3, 0, 6, 1, 7, 2, 5, 4, 9, 11, 8, 10],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6, 3, 4, 1],
    "w": [2, 1, 3, 1, 2, 1, 1, 4, 1, 2, 1, 3],
    "b": [0.5, 0, 1, 0, 0.5, 1, 0, 0.75, 1, 0, 1, 0],
}


def mapping(pair, lambdas):
    knots = {"x": [0, 3, 7, 11], "z": [0, 4, 8, 11]}
    terms = [
        {"basis": "natural", "x": x, "knots": knots[x], "lambda": lam}
        for x, lam in zip(knots, lambdas, strict=False)
    ]
    model = {"family": pair[0], "link": pair[1], "terms": terms, "weights": "w"}
    return model | {"data": DATA, "response": "b" if pair[0] == "binomial" else "y"}


def pose(pair, lambdas):
    return Problem.parse(mapping(pair, lambdas))


def smoothing_spline(y, lam=1):
    term = {"basis": "natural", "x": "x", "lambda": lam}
    data = {"x": list(range(len(y))), "y": y}
    return Problem.parse({"data": data, "response": "y", "terms": [term]})


def mid(value):
    return Fraction(value.mid)


MGCV = [15.1168070165, 8.9362106126, 11.2876370799, 44.1013082481, 20.6128476935, 32.7979493398]


@pytest.mark.parametrize(("pair", "value"), list(zip([GAUSSIAN, *PAIRS], MGCV, strict=True)))
def test_reml_is_the_score_that_mgcv_reports(pair, value):
    """From gam(method="REML", sp=c(0.5, 2)) with cr terms on these knots and scalePenalty=FALSE."""
    assert float(criteria(pose(pair, ["1/2", 2])).reml.value) == pytest.approx(value, abs=1e-10)


@pytest.mark.parametrize("pair", [GAUSSIAN, *PAIRS])
def test_the_criteria_enclose_the_naive_ones(pair):
    both = [("1/2", 2), ("1e-6", "1e9")]
    found = [criteria(pose(pair, lambdas)) for lambdas in both]
    truths = [naive_families.Fit(mapping(pair, lambdas)).solve() for lambdas in both]
    for scores, truth in zip(found, truths, strict=True):
        assert_encloses([scores.gcv.value, scores.ubre.value], [truth.gcv, truth.ubre])
    with mp.workdps(80):
        rise = mp.mpf(str(found[1].reml.value.mid)) - mp.mpf(str(found[0].reml.value.mid))
        assert abs(rise - (truths[1].reml - truths[0].reml)) < 1e-28


@pytest.mark.parametrize("make", [generate, generate_family])
def test_gradients_are_the_limits_of_differences(make):
    h, checked = Fraction(1, 10**15), 0
    for seed in range(60):
        problem = Problem.parse(make(seed))
        try:
            scores = criteria(problem)
        except NoMinimiser:
            continue
        for k, lam in enumerate(problem.lambdas):
            moved = (
                [*problem.lambdas[:k], lam * f, *problem.lambdas[k + 1 :]]
                for f in (1 + h, 1 / (1 + h))
            )
            up, down = (criteria(problem.with_lambdas(lambdas), digits=60) for lambdas in moved)
            for name in NAMES:
                if (gradient := getattr(scores, name).gradient) is not None:
                    rise = mid(getattr(up, name).value) - mid(getattr(down, name).value)
                    slope = mid(gradient[k])
                    assert abs(rise / (2 * h - h * h) - slope) <= abs(slope) / 10**24 + 1e-35
                    checked += abs(slope) > 1e-6
    assert checked > 50


@pytest.mark.parametrize("pair", [GAUSSIAN, *PAIRS])
def test_the_criteria_at_infinity_are_their_limits(pair):
    limit, near = (criteria(pose(pair, [1, lam])) for lam in ("inf", "1e30"))
    for name in NAMES:
        assert abs(mid(getattr(limit, name).value) - mid(getattr(near, name).value)) < 1e-24


def _spectral(y, name, lambdas):
    """A smoothing spline's criterion on unit spacing, from the Reinsch form, in doubles."""
    n = len(y)
    second = np.diff(np.eye(n), 2, axis=0)
    band = (4 * np.eye(n - 2) + np.eye(n - 2, k=1) + np.eye(n - 2, k=-1)) / 6
    values, vectors = np.linalg.eigh(second.T @ np.linalg.solve(band, second))
    squares, scaled = (vectors.T @ y)[2:] ** 2, np.outer(lambdas, values[2:])
    shrunk = scaled / (1 + scaled)
    rss, df = shrunk**2 @ squares, shrunk.sum(axis=1)
    if name == "reml":
        return ((n - 2) * np.log(shrunk @ squares) - np.log(shrunk).sum(axis=1)) / 2
    return n * rss / df**2 if name == "gcv" else (rss - 2 * df) / n + 1


@pytest.mark.parametrize("name", NAMES)
def test_no_lambda_on_a_fine_grid_beats_the_global_optimum(name):
    rng, grid, kinds = random.Random(1), np.logspace(-9, 11, 4001), set()
    for _ in range(40):
        wave = rng.choice([0, 3, 30])
        y = [round(wave * math.sin(x)) + rng.randint(-2, 2) for x in range(rng.randint(5, 12))]
        best, values = optimum(smoothing_spline(y), name), _spectral(y, name, grid)
        (lam,) = best.lambdas
        (there,) = _spectral(y, name, [np.clip(float(lam), 1e-13, 1e15)])
        assert best.scope == "global"
        assert there <= values.min() + 1e-9
        assert name == "reml" or float(best.value) == pytest.approx(there, abs=1e-8)
        kinds.add(lam if lam in (0, math.inf) else "inside")
        if lam not in (0, math.inf):
            assert Fraction(lam.rad) < lam.low / 10**30
            ends = (criteria(smoothing_spline(y, end)) for end in (lam.low, lam.high))
            falling, rising = (getattr(scores, name).gradient[0] for scores in ends)
            assert falling.high < 0 < rising.low
    assert kinds == {0, math.inf, "inside"} - ({0} if name == "ubre" else set())


def test_an_optimum_that_is_known_in_closed_form():
    """One mean, shrunk by s = λ/(4 + λ): n·UBRE = 16s² + 2(1 − s) + const is least at s = 1/16."""
    term = {"basis": "matrix", "columns": ["one"], "penalty": {"matrix": [[1]]}, "lambda": 1}
    data = {"one": [1] * 4, "y": [1, 3, 2, 2]}
    problem = Problem.parse({"data": data, "response": "y", "intercept": False, "terms": [term]})
    result = solve(problem, Options(select="ubre"))
    assert result.lambdas[0].low <= Fraction(4, 15) <= result.lambdas[0].high
    assert result.edf.low <= Fraction(15, 16) <= result.edf.high
    assert "proven global" in result.message
    found = gap(problem, "ubre").gap
    assert (
        found.low
        <= 4 * (Fraction(1, 5) - Fraction(1, 16)) ** 2
        <= found.high
        < found.low + Fraction(1, 10**29)
    )


@pytest.mark.parametrize("name", ["gcv", "reml"])
def test_a_constant_criterion_takes_the_smoothest_fit(name):
    best = optimum(smoothing_spline([0, 5, 1]), name)
    assert (best.lambdas, best.scope) == ([math.inf], "global")


def test_a_response_on_a_line_needs_no_lambda():
    result = solve(smoothing_spline([1, 3, 5, 7]), Options(select="reml"))
    assert (result.lambdas, result.rss) == ([math.inf], 0)
    assert gap(smoothing_spline([1, 3, 5, 7]), "reml").gap is None


def test_remls_limit_at_zero_may_be_infinite():
    assert gap(pose(GAUSSIAN, [0]), "reml").gap == math.inf
    term = {"basis": "natural", "x": "x", "lambda": 1}
    data = {"x": [0, 0, 1, 1, 2, 2], "y": [0, 0, 5, 5, 1, 1]}
    best = optimum(Problem.parse({"data": data, "response": "y", "terms": [term]}), "reml")
    assert (best.lambdas, best.value) == ([0], -math.inf)


def test_a_local_minimum_has_a_gap_but_none_nearby():
    y = [0, 3, 5, 2, 2, 7, 9, 5, 4, 7, 8, 3, 0, 3, 4, 0]
    grid = np.logspace(-6, 6, 1201)
    values = _spectral(y, "gcv", grid)
    dips = np.flatnonzero((values[1:-1] < values[:-2]) & (values[1:-1] < values[2:])) + 1
    worst = dips[values[dips].argmax()]
    problem = smoothing_spline(y, grid[worst])
    wide, near = gap(problem, "gcv"), gap(problem, "gcv", nearby=True)
    assert float(wide.gap) == pytest.approx(values[worst] - values.min(), rel=1e-3)
    assert 0 <= near.gap.high < wide.gap.low / 1000
    assert (wide.optimum.scope, near.optimum.scope) == ("global", "local")


@pytest.mark.parametrize("pair", PAIRS)
@pytest.mark.parametrize("criterion", ["gcv_per_term", "reml"])
def test_a_local_optimum_says_so_and_proves_its_gap(pair, criterion):
    problem, name = pose(pair, ["1/2", 2]), criterion.removesuffix("_per_term")
    found = gap(problem, criterion)
    assert found.optimum.scope == "local"
    assert "not proven" in found.optimum.message
    there = getattr(criteria(problem.with_lambdas(found.optimum.lambdas)), name)
    assert 0 < found.gap.low <= found.value.high - there.value.low
    assert all(abs(float(slope)) < 1e-12 for slope in there.gradient)


def test_the_local_search_reaches_mgcvs_optimum():
    result = solve(pose(PAIRS[2], [1, 1]), Options(select="reml"))
    assert [float(lam) for lam in result.lambdas] == [pytest.approx(15.667833, rel=1e-6), math.inf]


def test_gcv_shares_one_lambda_and_other_methods_get_it_rounded():
    problem = pose(GAUSSIAN, [1, 2])
    direct = evaluate(problem, Options(select="gcv"))
    swept = evaluate(problem, Options(select="gcv", method="backfit"))
    assert direct.lambdas[0] == direct.lambdas[1]
    assert float(swept.lambdas[0]) == pytest.approx(float(direct.lambdas[0]), rel=1e-15)
    assert "rounded" in swept.message
    with pytest.raises(InputError, match="gcv_per_term"):
        gap(problem, "gcv")
    with pytest.raises(InputError, match="reml"):
        optimum(problem, "remll")


def test_past_the_limit_on_its_proof_the_optimum_is_local(monkeypatch):
    proven = optimum(pose(GAUSSIAN, [1]), "reml")
    monkeypatch.setattr(global_optimum, "MAX_PENCIL_WORK", 0)
    monkeypatch.setattr(choosing, "MAX_SURFACE_WORK", 0)
    searched = optimum(pose(GAUSSIAN, [1]), "reml")
    assert (proven.scope, searched.scope) == ("global", "local")
    assert float(searched.lambdas[0]) == pytest.approx(float(proven.lambdas[0]), rel=1e-12)


def test_separated_data_has_no_lambda():
    problem = Problem.parse(mapping(PAIRS[0], [1]) | {"data": DATA | {"b": [0] * 6 + [1] * 6}})
    assert solve(problem, Options(select="reml")).status == "no_minimiser"


@pytest.mark.parametrize("bits", [30, 60, 200])
def test_an_enclosed_pencil_holds_the_exact_one(bits):
    rng = random.Random(bits)
    for _ in range(20):
        u, v = (fmpq_mat(4, 6, [fmpq(rng.randint(-9, 9), 7) for _ in range(24)]) for _ in "uv")
        a, b = u.transpose() * u, v.transpose() * v
        with ctx.workprec(bits):
            balls = enclosed_pencil(a, b, range(2, 5)).coeffs()
        truth = exact_pencil(a, b)
        assert truth(3) == (a + 3 * b).det() / (a + b).det()
        for ball, value in zip(balls, truth.coeffs(), strict=True):
            assert abs(ball.mid().fmpq() - value) <= ball.rad().fmpq() < fmpq(2) ** (24 - bits)


def test_roots_are_found_however_close_or_far_apart():
    roots = [fmpq(1, 10**40), fmpq(1), 1 + fmpq(1, 10**20), fmpq(10**30)]
    polynomial = math.prod(
        (fmpq_poly([-r, 1]) for r in [*roots, 0, -2]), start=fmpq_poly([1, 0, 1])
    )
    with ctx.workprec(400):
        found = positive_roots(arb_poly(polynomial))
        for ball, root in zip(found, roots, strict=True):
            assert abs(ball.mid().fmpq() - root) <= ball.rad().fmpq() < root / 10**80
        with pytest.raises(Imprecise):
            positive_roots(arb_poly(polynomial * fmpq_poly([-1, 1])))


def test_the_command_prints_the_gap_and_its_scope(tmp_path):
    problem = pose(GAUSSIAN, [1])
    problem_files.save(problem, path := tmp_path / "problem.json")
    command = ["referee", str(path), "--criterion", "reml"]
    text, data = (CliRunner().invoke(app, command + more).stdout for more in ([], ["--json"]))
    found = gap(problem, "reml")
    assert f"{found.value.mid:.12g}" in text
    assert "proven global" in text
    assert float(json.loads(data)["gap"]["gap"]["mid"]) == pytest.approx(float(found.gap))


@pytest.mark.parametrize("name", NAMES)
def test_the_global_optimum_holds_on_degenerate_problems(name):
    """Singular systems, zero weights and more coefficients than rows are all among these."""
    checked = 0
    for seed in range(60):
        problem = Problem.parse(generate(seed))
        count = len(problem.lambdas)
        if not count or (count > 1 and name != "gcv"):
            continue
        if (best := optimum(problem, name)).value in (None, -math.inf):
            continue
        lam = best.lambdas[0]
        near = mid(lam) if hasattr(lam, "mid") else lam or Fraction(1, 10**40)
        values = [
            mid(getattr(criteria(problem.with_lambdas([other] * count)), name).value)
            for other in [near, *(Fraction(10) ** k for k in range(-6, 7))]
        ]
        assert abs(values[0] - mid(best.value)) < 1e-25
        assert min(values) > best.value.low - Fraction(1, 10**28)
        checked += 1
    assert checked > 15


def test_a_criterion_that_falls_for_ever_is_not_called_a_minimum():
    problem = Problem.parse(
        mapping(PAIRS[0], [1]) | {"data": DATA | {"b": [0] * 4 + [1] * 4 + [0] * 4}}
    )
    best = optimum(problem, "reml")
    assert "no minimum" in best.message
    assert criteria(problem.with_lambdas(best.lambdas)).reml.gradient[0].low > 0.1


def test_going_downhill_never_crosses_a_hill_to_a_limit():
    rng, grid, checked = random.Random(2), np.logspace(-6, 6, 2401), 0
    for _ in range(150):
        y = [rng.randint(-5, 5) for _ in range(9)]
        values = _spectral(y, "gcv", grid)
        dips = np.flatnonzero((values[1:-1] < values[:-2]) & (values[1:-1] < values[2:])) + 1
        for dip in dips[values[dips] > 1.05 * min(values[0], values[-1])]:
            found = gap(smoothing_spline(y, grid[dip]), "gcv", nearby=True)
            checked += 1
            assert float(found.gap) < 1e-4 * values[dip]
    assert checked >= 3
