import csv
import itertools
import random
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from exactgam import load
from exactgam.errors import InputError
from exactgam.problem import Options, Problem
from exactgam.reference import inference, local_scoring, solve
from exactgam.reference.arithmetic import inequalities
from exactgam.reference.arithmetic.balls import Imprecise
from exactgam.reference.families import formulas
from exactgam.reference.fits import rows
from exactgam.reference.fits.deviance import Deviance, NoMinimiser
from exactgam.reference.fits.interval_newton import Objective
from exactgam.reference.model.normal_equations import System
from tests.reference.naive_families import PAIRS, assert_encloses, fitted, generate_family

KEYS = """unique intercept coefficients components fitted rss penalty objective edf variance_trace
gcv ubre scale standard_errors log_likelihood aic""".split()  # noqa: SIM905
LINE = {"basis": "linear", "x": "x"}
X, Z = list(range(8)), [3, 0, 6, 1, 7, 2, 5, 4]
COUNTS, FLAGS = [1, 3, 2, 5, 4, 7, 9, 8], [0, 1, 0, 0, 1, 1, 0, 1]


def spline(lam, x="x"):
    return {"basis": "natural", "x": x, "knots": [0, 2, 5, 7], "lambda": lam}


def pose(pair, y, terms, columns=None, **more):
    data = {"x": X[: len(y)], "z": Z[: len(y)], "y": y} | (columns or {})
    given = {"data": data, "response": "y", "family": pair[0], "link": pair[1], "terms": terms}
    return Problem.parse(given | more)


def typical(pair, terms, **more):
    return pose(pair, FLAGS if pair[0] == "binomial" else COUNTS, terms, **more)


@pytest.mark.parametrize("seed", range(45))
def test_every_value_encloses_the_naive_one(seed):
    result, truth = solve(Problem.parse(generate_family(seed))), fitted(seed)
    assert result.status == ("ok" if truth else "no_minimiser")
    for key in KEYS if truth else ():
        assert_encloses(getattr(result, key), getattr(truth, key), noise=1e-48)


def test_the_vectors_hold_to_every_digit(vectors):
    problems = [p for p in map(load, vectors.glob("*.json")) if p.family != "gaussian"]
    assert len(problems) == 3
    for problem in problems:
        result, claims = solve(problem, digits=50), problem.claims
        pairs = zip([result.edf, *result.fitted], [claims["edf"], *claims["fitted"]], strict=True)
        for value, claim in pairs:
            half = Fraction(1, 2 * 10 ** len(claim.split(".")[1]))
            assert Fraction(claim) - half < value.low <= value.high < Fraction(claim) + half


@pytest.mark.parametrize(
    ("dropped", "deviance"),
    [
        (None, "458.09"),
        ("sbp", "467.16"),
        ("tobacco", "470.48"),
        ("ldl", "472.39"),
        ("famhist", "479.44"),
        ("obesity", "466.24"),
        ("age", "481.86"),
    ],
)
def test_the_heart_disease_deviances_are_the_published_ones(shared, dropped, deviance):
    rows = list(csv.DictReader(shared("data/SAheart.csv").read_text().splitlines()))
    data = {name: [row[name] for row in rows] for name in rows[0]}
    terms = [{"basis": "factor", "x": "famhist"}]
    for x in ("sbp", "tobacco", "ldl", "obesity", "age"):
        quartiles = np.quantile(np.array(data[x], float), np.arange(5) / 4)
        terms.append(
            {"basis": "natural", "x": x, "knots": [f"{q:.4f}" for q in quartiles], "lambda": 0}
        )
    kept = [term for term in terms if term["x"] != dropped]
    problem = Problem.parse({"data": data, "response": "chd", "family": "binomial", "terms": kept})
    result = solve(problem, keys=["rss", "aic"])
    assert f"{result.rss.mid:.2f}" == deviance
    assert dropped or f"{result.aic.mid:.2f}" == "502.09"


@pytest.mark.parametrize("pair", PAIRS)
def test_a_huge_lambda_is_within_its_reciprocal_of_the_line(pair):
    line, stiff = solve(typical(pair, [LINE]), digits=40), solve(typical(pair, [spline("1e30")]))
    gaps = [abs(a.low - b.low) for a, b in zip(line.fitted, stiff.fitted, strict=True)]
    assert 1e-35 < max(gaps) < 1e-25
    assert 0 < stiff.penalty.low < 1e-25


@pytest.mark.parametrize("pair", PAIRS)
@pytest.mark.parametrize("size", [30, 700])
def test_offsets_far_from_the_response_still_give_a_stationary_point(pair, size):
    offset = [size * sign for sign in (1, -1, 1, 0, -1, 1, -1, 0)]
    result = solve(typical(pair, [spline(1)], columns={"o": offset}, offset="o"), keys=["fitted"])
    assert result.status == "ok"
    if pair[1] in ("logit", "inverse") or pair[0] == "poisson":
        total = sum(FLAGS if pair[0] == "binomial" else COUNTS)
        assert abs(sum(Fraction(mu.mid) for mu in result.fitted) - total) < 1e-28


@pytest.mark.parametrize("pair", PAIRS[:2])
def test_separation_is_decided_by_the_exact_order_of_the_points(pair):
    def status(x):
        return solve(pose(pair, [0, 0, 1, 1], [LINE], {"x": [0, x, 1, 2]})).status

    tiny = Fraction(1, 10**40)
    assert [status(1 - tiny), status(1), status(1 + tiny)] == ["no_minimiser"] * 2 + ["ok"]


def test_only_unpenalised_directions_separate():
    bump = [0, 0, 0, 1, 1, 0, 0, 0]
    statuses = [solve(pose(PAIRS[0], bump, [spline(lam)])).status for lam in (0, "1e-30", "inf")]
    assert statuses == ["no_minimiser", "ok", "ok"]


def test_a_level_of_zero_counts_has_no_minimiser_unless_it_is_shrunk_or_unweighted():
    columns = {"g": list("aabb"), "w": [1, 1, 0, 0]}

    def result(term, **more):
        return solve(pose(PAIRS[2], [2, 3, 0, 0], [term | {"x": "g"}], columns, **more))

    assert result({"basis": "factor"}).status == "no_minimiser"
    assert result({"basis": "random", "lambda": 1}).status == "ok"
    unweighted = result({"basis": "factor"}, weights="w")
    assert (unweighted.unique, unweighted.fitted[2:]) == (False, [None, None])


def test_a_recession_direction_moves_each_row_only_towards_its_response():
    problem = pose(PAIRS[0], [0, 0, "1/2", 1, 1], [spline(1)])
    system = System(problem)
    direction = Deviance(system).recession
    assert not any((system.penalty * direction).entries())
    moves = (system.design.matrix * direction).entries()
    assert [(m > 0) - (m < 0) for m in moves] == [-1, -1, 0, 1, 1]
    with pytest.raises(NoMinimiser, match="separated"):
        inference(problem)


def test_a_huge_lambda_may_press_the_predictor_against_the_pole():
    term = {"basis": "random", "x": "g", "lambda": 2**100}
    columns = {"g": list("aabb"), "o": [-1, 0, "-1/2", 1]}
    problem = pose(PAIRS[4], [1, 2, 3, 4], [term], columns, offset="o", intercept=False)
    assert float(solve(problem, digits=10).fitted[0]) == pytest.approx(2**100, rel=1e-9)


def test_the_inverse_link_needs_a_positive_predictor():
    def status(x):
        return solve(pose(PAIRS[4], [1, 2, 3], [LINE], {"x": x}, intercept=False)).status

    assert [status([-1, -2, -4]), status([-1, 2, 4]), status([0, 2, 4])] == [
        "ok",
        "no_minimiser",
        "no_minimiser",
    ]


@pytest.mark.parametrize(
    ("link", "y"), [("log", [18, 12, 8, "16/3"]), ("inverse", [6, 3, 2, "3/2"])]
)
def test_a_perfect_gamma_fit_is_known_exactly(link, y):
    perfect = solve(pose(("gamma", link), y, [spline(1)]))
    assert (perfect.rss, perfect.scale, perfect.log_likelihood, perfect.aic) == (0, 0, None, None)
    near = solve(pose(("gamma", link), [y[0] + Fraction(1, 10**60), *y[1:]], [spline(1)]))
    assert 0 < near.rss.low < 1e-115


@pytest.mark.parametrize("size", [3, 20])
def test_each_answer_on_inequalities_can_be_checked(size):
    rng, answers = random.Random(size), set()
    for count in [size + 1, 2 * size, 4 * size] * 3:
        rows = fmpq_mat(count, size, [rng.randint(-3, 3) for _ in range(count * size)])
        weak, strict = inequalities.semipositive(rows), inequalities.positive(rows)
        assert weak is None or (min(m := (rows * weak).entries()) >= 0 < max(m))
        assert strict is None or min((rows * strict).entries()) > 0
        closed = fmpq_mat([*rows.tolist(), *(-fmpq_mat([[1] * count]) * rows).tolist()])
        assert inequalities.semipositive(closed) is None
        assert inequalities.positive(closed) is None
        answers.add(weak is None)
    assert answers == {True, False}


@pytest.mark.parametrize("pair", PAIRS)
def test_a_familys_derivatives_are_those_of_its_loss(pair):
    family, y, h = formulas(*pair), fmpq(1, 3), fmpq(1, 10**20)

    def slope(f, eta):
        return (f(eta + h) - f(eta - h)) / (2 * h)

    with ctx.workprec(300):
        for eta in map(arb, [0.25, 3] if family.edges else [-4, 0, 2.5]):
            score, weight = family.newton(y, eta)
            errors = [
                score + slope(lambda e: family.loss(y, e), eta),
                weight + slope(lambda e: family.newton(y, e)[0], eta),
                family.slope(y, eta) - slope(lambda e: family.newton(y, e)[1], eta),
                family.fisher(eta) - slope(family.mean, eta) ** 2 / family.variance(eta),
                family.fisher_slope(eta) - slope(family.fisher, eta),
            ]
            assert all(abs(error) < 1e-35 for error in errors)


def test_the_proof_does_not_trust_the_search(monkeypatch):
    """Stopped early, the search gives a wide enclosure that still holds, or none at all."""
    system = System(typical(PAIRS[2], [spline(1)]))
    approach, outcomes = Objective.approach, set()

    def enclose():
        deviance = Deviance(system)
        penalty = arb_mat(system.solvable.restrict(system.penalty))
        return Objective(deviance, deviance.family(), penalty).enclose()

    with ctx.workprec(200):
        truth = enclose()
        for bits in (-10, 4, 12, 30):
            monkeypatch.setattr(Objective, "approach", lambda self, _, b=bits: approach(self, b))
            try:
                outcomes.add(enclose().contains(truth))
            except (Imprecise, ZeroDivisionError):
                outcomes.add(None)
    assert outcomes == {True, None}


def test_the_iterates_of_local_scoring_are_those_of_the_textbook():
    run = local_scoring(typical(PAIRS[3], [LINE]))
    with mp.workdps(80):
        design = mp.matrix([[1, x] for x in X])
        eta = [mp.log(y) for y in COUNTS]
        for iteration in run.iterations:
            z = [e + y / mp.exp(e) - 1 for e, y in zip(eta, COUNTS, strict=True)]
            beta = mp.lu_solve(design, z)
            eta = design * beta
            assert_encloses(iteration.response, z)
            assert_encloses(iteration.coefficients, [[beta[1]]])
    assert run.status == "ok"
    assert len(run.iterations) > 3


@pytest.mark.parametrize("pair", PAIRS)
def test_backfitting_descends_to_the_minimiser_and_knows_its_error(pair):
    problem = typical(pair, [spline("1/2"), spline(2, "z")])
    truth = solve(problem, digits=60)
    for budget, status in [(2, "budget_exhausted"), (None, "ok")]:
        result = solve(problem, Options(method="backfit", max_sweeps=budget, order=(1, 0)))
        assert result.status == status
        assert all(a.low > b.high for a, b in itertools.pairwise(result.objectives[:5]))
        errors = [abs(a.low - b.low) for a, b in zip(result.fitted, truth.fitted, strict=True)]
        assert float(result.certificate.fitted_error) == pytest.approx(max(errors), rel=1e-9, abs=0)
        assert (max(errors) < 1e-9) == (status == "ok")


def test_backfitting_keeps_its_start_along_a_singular_direction():
    problem = typical(PAIRS[2], [LINE, LINE])
    options = Options.parse({"method": "backfit", "start": [[0], [5]], "max_sweeps": 0})
    assert solve(problem, options).status == "budget_exhausted"
    result = solve(problem, options.model_copy(update={"max_sweeps": 50}))
    assert (result.status, result.unique, result.coefficients) == ("ok", False, [[None], [None]])
    assert float(result.rss) == pytest.approx(float(solve(typical(PAIRS[2], [LINE])).rss))


def test_bad_requests_are_refused():
    with pytest.raises(InputError, match="not rational"):
        solve(typical(PAIRS[2], [LINE]), arithmetic="rational")
    with pytest.raises(InputError, match="other than gaussian"):
        local_scoring(typical(("gaussian", "identity"), [LINE]))


def test_summing_the_rows_in_chunks_changes_nothing(monkeypatch):
    weights = {"w": [1, 2, 0, 1, 3, 1, 2, 1]}
    problem = typical(PAIRS[2], [spline(1)], columns=weights, weights="w")
    options = Options(report=("loocv", "reml"))
    whole = solve(problem, options)
    monkeypatch.setattr(rows, "_CHUNK_ENTRIES", 15)
    monkeypatch.setattr(rows, "MAX_BALL_ENTRIES", 0)
    chunked = solve(problem, options)
    for key in ("rss", "edf", "loocv", "reml"):
        assert abs(getattr(whole, key).low - getattr(chunked, key).low) < 1e-28
