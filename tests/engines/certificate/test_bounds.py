"""Certificates against the reference's exact errors."""

from collections import Counter
from dataclasses import astuple, replace

import numpy as np
import pytest

from benchmarks import certificate_fuzz
from exactgam import engines, reference
from exactgam.engines.answer import result_of
from exactgam.engines.certificate import certify
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import fit
from exactgam.errors import LimitError
from exactgam.families import FAMILIES
from tests.engines.awkward import DATA, LINE, NEW, assert_certificate_holds, natural, problem


def posed(family, link, **more):
    own = FAMILIES[family]
    y = DATA["share"] / 2 + 0.25 if own.trials or family == "beta" else DATA["positive"]
    more |= {"family_parameter": "1.3"} if own.parameter else {}
    return problem(natural(), data={"y": y}, family=family, link=link, weights="w", **more)


def fitted(given):
    rows = TableRows(encode(given, given.data, given.inputs))
    return fit(given.model, rows), rows


@pytest.mark.parametrize(("family", "link"), certificate_fuzz.LINKS)
def test_every_family_and_link_has_true_and_tight_bounds(family, link):
    result = engines.solve(given := posed(family, link))
    assert_certificate_holds(result, reference.solve(given))
    assert max(astuple(result.certificate)) < 1e-9


@pytest.mark.parametrize(
    ("family", "link"), [("gaussian", "identity"), ("poisson", "log"), ("gamma", "log")]
)
def test_the_bounds_follow_a_fit_that_is_moved_off_the_minimiser(family, link):
    right, rows = fitted(given := posed(family, link))
    exact = reference.solve(given)

    def moved(step):
        solution = replace(right.solution, theta=right.solution.theta + step)
        return replace(right, solution=solution)

    near = moved(1e-6)
    bounds = certify(near, near.predictor.rows(NEW))
    assert_certificate_holds(
        replace(result_of(given, near, rows, "cpu"), certificate=bounds), exact
    )
    assert 1e-7 < bounds.fitted_error < 1e-3
    assert (
        given.least_squares or certify(moved(0.1)) == "no minimiser is proven to lie near the fit"
    )


def test_the_reason_stands_beside_another_message():
    given = problem(
        LINE,
        LINE | {"x": "u"},
        data={"u": DATA["v"]},
        predict=None,
        response="positive",
        link="log",
    )
    result = engines.solve(given)
    assert (
        "only local" in result.message
        and "no certificate: the problem is singular" in result.message
    )


@pytest.mark.parametrize("degree", [1, 2])
def test_the_bounds_hold_at_a_row_that_wraps_to_just_beyond_an_end(degree):
    knots, x = [0, 2.0**-20, 0.5, 1], [-(2.0**-55), 0, 2.0**-20, 0.25, 0.5, 0.75]
    term = {"basis": "cyclic_bspline", "x": "x", "degree": degree, "knots": knots}
    given = problem(term, data={"x": x, "y": [0, 1, 9, 4, 2, 1]}, rows=6, predict={"x": x})
    assert_certificate_holds(engines.solve(given), reference.solve(given))


def test_a_long_double_below_the_range_of_doubles_is_not_taken_for_zero():
    given = problem(LINE, weights="w")
    weights = np.ones(24, np.longdouble)
    weights[0] = np.ldexp(weights[0], -1300)
    if weights[0]:
        with pytest.raises(LimitError, match="too small"):
            encode(given, dict(given.data, w=weights), given.inputs)


def test_a_slice_of_the_fuzz_finds_no_false_bound(device):
    found = Counter(certificate_fuzz.outcome(seed, device)[0] for seed in range(100, 160))
    assert not found["false"] and found["certified"] > 20


def test_a_model_with_no_coefficient_left_prints_nothing(capfd):
    nothing = {"basis": "random", "x": "g", "lambda": "inf"}
    given = problem(nothing, response="positive", link="log", intercept=False)
    assert engines.solve(given).status == "ok" and capfd.readouterr() == ("", "")
