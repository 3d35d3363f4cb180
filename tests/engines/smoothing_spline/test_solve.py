"""The O(n) path, forced on small problems and compared with the reference."""

import numpy as np
import pytest

from exactgam import LimitError, Options, Problem, engines, reference
from exactgam.engines.smoothing_spline import answer, routing
from tests.engines.awkward import (
    CYCLIC,
    FACTOR,
    FAMILIES,
    KEYS,
    LINE,
    X,
    Y,
    assert_matches_reference,
    natural,
    problem,
    pspline,
)

JOINT = [*(key for key in KEYS if key != "variance_trace"), "ubre"]
NEEDS_TRACE = ["edf", "gcv", "standard_errors", "aic", "ubre", "term_edf"]
COUNT = np.round(3 * np.exp(Y))
TIED = np.round(X)
NEAR = np.append(X[3:], [X.min() + 2.0**-45, X[5] + 2.0**-40, X.max() - 2.0**-30])


def spline(x="x", lam=1):
    return natural(x, lam, knots=None)


def forced(given, **options):
    options = Options(**options)
    splines = routing.splines_of(given, cross_over=2)
    assert splines
    return answer.solve(given, options, splines)


DATA = {
    "plain": {},
    "weights": {"weights": "w", "offset": "v"},
    "ties": {"data": {"x": TIED}, "weights": "w"},
    "near-ties": {"data": {"x": NEAR}},
    "shifted": {"data": {"x": X + 1e9, "y": np.round(Y * 64) / 64 + 1e9}, "predict": None},
    "stretched": {"data": {"x": X * 2.0**30}},
    "shrunk": {"data": {"x": X / 2.0**30}},
    "decimals": {"data": {"x": [f"1000000000.{int(x * 12):02}" for x in X]}},
    "no-intercept": {"intercept": False},
}
BESIDE = {
    "line": [LINE],
    "mixture": [pspline("z"), FACTOR, LINE],
    "extreme": [
        pspline("z", 1e-12),
        natural("v", 1e30),
        {"basis": "random", "x": "g", "lambda": 2},
    ],
    "own-line": [{"basis": "linear", "x": "x"}, CYCLIC],
    "own-column": [pspline("x", 1e-9)],
}


@pytest.mark.parametrize("lam", [1e-12, 1e-3, 10, 1e30, "inf"])
@pytest.mark.parametrize("name", DATA)
def test_a_lone_spline_has_twelve_digits(name, lam):
    given = problem(spline(lam=lam), **DATA[name])
    assert_matches_reference(given, forced(given), [*JOINT, "term_edf"])


@pytest.mark.parametrize("x", [np.arange(24.0), TIED, NEAR])
def test_a_lambda_of_zero_interpolates(x):
    given = problem(spline(lam=0), data={"x": x})
    assert_matches_reference(given, forced(given), JOINT)


@pytest.mark.parametrize("lam", [1e-12, 0.1, 1e30])
@pytest.mark.parametrize("data", ["plain", "ties", "no-intercept"])
@pytest.mark.parametrize("name", BESIDE)
def test_a_spline_beside_dense_terms_has_the_joint_fit_and_edf(name, data, lam):
    given = problem(spline(lam=lam), *BESIDE[name], **DATA[data])
    result = forced(given)
    assert_matches_reference(given, result, JOINT + ["term_edf"] * bool(result.unique))


SEVERAL = {
    "two": problem(spline(), spline("z", 0.1)),
    "three": problem(spline(lam=1e30), FACTOR, spline("z", 3), spline("v", 0.2), weights="w"),
    "same-column": problem(spline(), spline("z", 2), data={"z": X}),
    "no-intercept": problem(spline(), CYCLIC, spline("v"), intercept=False),
    "poisson": problem(spline(), spline("z"), family="poisson", response="count", offset="v"),
}


@pytest.mark.parametrize("name", SEVERAL)
def test_several_splines_reach_the_joint_fit_and_claim_no_edf(name):
    result = forced(SEVERAL[name])
    keys = [key for key in JOINT if key not in [*NEEDS_TRACE, "scale"]]
    assert_matches_reference(SEVERAL[name], result, keys)
    assert all(getattr(result, key) is None for key in NEEDS_TRACE)
    assert "no EDF" in result.message


@pytest.mark.parametrize("name", FAMILIES)
def test_other_families_have_twelve_digits(name):
    given = FAMILIES[name]
    more = {key: getattr(given, key) for key in ("response", "family", "link", "weights")}
    given = problem(spline(lam=0.5), CYCLIC, **more)
    assert_matches_reference(given, forced(given), JOINT)


def test_shifts_cost_no_digits_beside_dense_terms():
    given = problem(spline(), *BESIDE["mixture"], **DATA["shifted"])
    assert_matches_reference(given, forced(given), JOINT)


@pytest.mark.parametrize(
    ("select", "others", "more"),
    [
        ("reml", [], {"offset": "w", "predict": None, "data": {"y": 9 * Y}}),
        ("gcv", [pspline("z")], {}),
        ("gcv_per_term", [LINE], {"weights": "w"}),
        ("reml", [LINE, FACTOR], {}),
        ("reml", [LINE], {"family": "poisson", "response": "count", "data": {"count": COUNT}}),
        ("ubre", [], {"family": "poisson", "response": "count", "data": {"count": COUNT}}),
    ],
)
def test_one_lambda_is_chosen_as_the_dense_path_chooses_it(select, others, more):
    given = problem(spline(), *others, **more)
    dense, result = engines.solve(given, Options(select=select)), forced(given, select=select)
    assert result.lambdas == pytest.approx(dense.lambdas, rel=1e-5)
    assert result.fitted == pytest.approx(dense.fitted, abs=1e-5)


@pytest.mark.parametrize("budget", [0, 2, 9])
def test_too_few_sweeps_are_not_ok(budget):
    assert forced(SEVERAL["two"], max_sweeps=budget).status == "budget_exhausted"


def test_sweeps_that_barely_move_are_not_taken_for_converged():
    given = problem(spline(lam=1e-20), spline("z", 1e-20))
    assert forced(given, max_sweeps=200).status == "budget_exhausted"


def test_separated_data_have_no_minimiser():
    given = problem(spline(), data={"y": 1.0 * (X > 4)}, family="binomial")
    assert forced(given).status == "no_minimiser"


@pytest.mark.parametrize("seen", [1, 2])
def test_two_weighted_knots_or_fewer_give_a_line(seen):
    given = problem(spline(), data={"w": 1.0 * (np.arange(24) < seen)}, weights="w")
    assert_matches_reference(given, forced(given), ["fitted", "predicted", "edf"])


@pytest.mark.parametrize("lam", [1e-30, 1e-12, 1e-8])
@pytest.mark.parametrize("family", ["poisson", "gamma"])
def test_gcv_keeps_its_digits_as_other_families_near_interpolation(family, lam):
    data = {"x": np.arange(24.0), "y": COUNT + 1}
    given = problem(spline(lam=lam), LINE, data=data, family=family)
    assert forced(given).gcv == pytest.approx(float(reference.solve(given).gcv), rel=1e-11)


def test_a_near_tie_that_another_term_explains_leaves_no_false_slope():
    given = problem(spline(lam=1e-33), LINE, data={"x": np.append(np.arange(23.0), 3 + 2.0**-48)})
    assert_matches_reference(given, forced(given), ["fitted", "predicted", "components"])


def test_residual_degrees_of_freedom_that_cancel_give_no_gcv():
    given = problem(spline(lam=1e-20), LINE, data={"x": np.append(np.arange(23.0), 3)})
    result = forced(given)
    assert_matches_reference(given, result, ["fitted", "edf"])
    assert result.gcv is result.scale is result.standard_errors is None


def large(rows, *terms):
    x, z, noise = np.random.default_rng(0).random((3, rows))
    data = {"x": x, "z": z, "y": np.sin(6 * x) + z * z + noise}
    return Problem.parse({"data": data, "response": "y", "terms": terms})


@pytest.mark.parametrize("explicit", [False, True])
def test_a_large_spline_takes_the_linear_path_and_agrees_with_the_dense_one(explicit):
    given = large(routing.CROSS_OVER + 1, spline(lam=1e-3), natural("z", knots=[0, 0.5, 1]))
    result = engines.solve(given.explicit() if explicit else given)
    expected = routing.dense.solve(given)
    assert "O(n)" in result.message
    assert result.fitted == pytest.approx(expected.fitted, abs=1e-12)
    assert result.term_edf == pytest.approx(expected.term_edf, rel=1e-12)


def test_other_knots_stay_on_the_dense_path():
    assert not routing.splines_of(large(400, natural(knots=np.linspace(0, 1, 400).tolist())))


def test_what_neither_path_can_do_is_refused():
    with pytest.raises(LimitError, match="several penalties"):
        engines.solve(large(1500, spline(), spline("z")), Options(select="reml"))


@pytest.mark.parametrize("lam", [1e-12, 1e-20])
def test_a_term_that_mimics_the_spline_at_a_tiny_lambda_is_refused_or_right(lam):
    given = problem(spline(lam=lam), pspline("x", lam))
    if (result := forced(given)).status != "rank_failed":
        assert_matches_reference(given, result, JOINT)
