"""The O(n) path, forced on small problems and compared with the reference."""

import numpy as np
import pytest

from exactgam import Options
from exactgam.engines.smoothing import answer, routing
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
    "own-column": [pspline("x", 1e-12)],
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
@pytest.mark.parametrize("data", ["plain", "ties", "shifted", "no-intercept"])
@pytest.mark.parametrize("name", BESIDE)
def test_a_spline_beside_dense_terms_has_the_joint_fit_and_edf(name, data, lam):
    given = problem(spline(lam=lam), *BESIDE[name], **DATA[data] | {"predict": None})
    if name == "own-column" and data == "shifted":
        return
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
