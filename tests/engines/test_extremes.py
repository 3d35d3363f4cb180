"""Inputs at the edge of what doubles and double-doubles can tell apart."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.interpolate import BSpline

from exactgam import Options, engines, reference
from exactgam.engines.answer import result_of
from exactgam.engines.certificate import certify
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import fit
from exactgam.errors import LimitError
from tests.engines.awkward import (
    CYCLIC,
    FACTOR,
    LINE,
    V,
    X,
    Y,
    assert_certificate_holds,
    assert_matches_reference,
    flat,
    natural,
    problem,
    pspline,
)

TENTH = Fraction(1, 10)


def steps(jump):
    return pspline(degree=0, knots=[0, jump, 5, 8], penalty={"difference": 1})


def columns(*names, **more):
    return {"basis": "matrix", "columns": names} | more


def with_row(x):
    return {"x": [x, *X[1:].tolist()]}


STEP = {"basis": "functions", "x": "x", "functions": ["(t-2.1)_+^0"], "domain": [0, 8], "lambda": 0}

CERTIFIED = {
    "on-a-jump": problem(steps("2.1"), data=with_row(21 * TENTH)),
    "just-below-a-jump": problem(steps("2.1"), data=with_row(21 * TENTH - TENTH**40)),
    "just-below-a-function's-jump": problem(STEP, data=with_row(21 * TENTH - TENTH**40)),
    "below-a-jump-by-an-underflow": problem(steps(2), data=with_row(2 - TENTH**400)),
    "jump-above-by-an-underflow": problem(steps(2 + TENTH**400), data=with_row(2)),
    "line-in-tiny-units": problem(natural(), LINE, data={"v": V * 1e-20}),
    "decimal-line-in-tiny-units": problem(LINE, data={"v": [f"{v:.1f}e-20" for v in V]}),
}


@pytest.mark.parametrize("name", CERTIFIED)
def test_the_fit_is_right_and_its_certificate_true_and_tight(name, device):
    result = engines.solve(CERTIFIED[name], device=device)
    assert_certificate_holds(result, assert_matches_reference(CERTIFIED[name], result))
    assert result.certificate.fitted_error < 1e-11


def test_a_shift_of_both_response_and_offset_costs_no_digits_without_an_intercept():
    data = {"v": V + 1e9, "y": np.round(Y * 64) / 64 + 1e9}
    given = problem(natural(), offset="v", intercept=False, data=data, predict=None)
    result = engines.solve(given)
    assert_certificate_holds(result, assert_matches_reference(given, result))


def test_a_cyclic_term_wraps_a_remote_x_or_refuses_it(device):
    term = CYCLIC | {"knots": [0, "1/3", "0.9", "1.1"]}
    seams = [
        Fraction(11, 10) * (9 * 10**14 + i) + side * TENTH**2 for i in range(9) for side in (-1, 1)
    ]
    given = problem(term, predict={"z": seams})
    assert_matches_reference(given, engines.solve(given, device=device), ["predicted"])
    with pytest.raises(LimitError, match="periods"):
        engines.solve(problem(term, predict={"z": [1e17]}), device=device)


def penalised(lam, **penalty):
    return problem(natural(), columns("z", "v", penalty=penalty, **{"lambda": lam}))


BEYOND_DOUBLES = {
    "tiny-penalty": penalised("inf", matrix=[["1e-400", 0], [0, 1]]),
    "tiny-root": penalised("inf", root=[["1e-170", 0]]),
    "huge-penalty": penalised(1, matrix=[["1e400", 0], [0, 1]]),
    "tiny-product": penalised("1e-190", matrix=[["1e-190", 0], [0, 1]]),
    "huge-lambda": problem(natural(lam="1e350", knots=[0, "4e60", "8e60"])),
    "huge-knot": problem(pspline(degree=1, knots=[0, 0, 4, "1e400", "1e400"])),
    "tiny-weight": problem(FACTOR, weights="w", data={"w": [1, 1, TENTH**400] * 8}),
}


@pytest.mark.parametrize("name", BEYOND_DOUBLES)
def test_what_doubles_would_turn_into_zero_or_infinity_is_refused(name):
    with pytest.raises(LimitError, match="double"):
        engines.solve(BEYOND_DOUBLES[name])


@pytest.mark.parametrize("term", [LINE, natural("z", by="v")])
def test_a_column_whose_squares_underflow_is_not_called_singular(term):
    assert engines.solve(problem(natural(), term, data={"v": V * 1e-170})).status == "rank_failed"


def test_backfitting_from_a_far_start_is_not_mistaken_for_drift():
    given = problem(natural(), pspline("z"), LINE)
    start = [(1e12 * np.cos(np.arange(term.size))).tolist() for term in given.terms]
    result = engines.solve(given, Options(method="backfit", start=start, max_sweeps=1))
    assert result.status == "budget_exhausted"
    assert_certificate_holds(result, reference.solve(given))


def test_backfitting_takes_any_tolerance_and_refuses_a_start_beyond_doubles():
    assert engines.solve(problem(LINE), Options(method="backfit", tolerance="1e400")).status == "ok"
    with pytest.raises(LimitError, match="double"):
        engines.solve(problem(LINE), Options(method="backfit", start=[["1e400"]]))


TINY_COPY = {"v": X * 2.0**-100}

SINGULAR = {
    "copy-in-other-units": problem({"basis": "linear", "x": "x"}, LINE, data=TINY_COPY),
    "two-of-three-columns": problem(columns("x", "z", "v"), data=TINY_COPY),
    "empty-spans": problem(pspline(lam=0, degree=1, knots=[0, 0, 4, 8, 9, 9]), intercept=False),
    "unseen-level": problem(FACTOR, data={"w": [1, 1, 0] * 8}, weights="w", intercept=False),
}


@pytest.mark.parametrize("name", SINGULAR)
def test_only_the_undetermined_coefficients_are_none(name):
    result, exact = engines.solve(SINGULAR[name]), reference.solve(SINGULAR[name])
    assert result.unique is False
    for key in ("coefficients", "term_edf"):
        np.testing.assert_allclose(flat(getattr(result, key)), flat(getattr(exact, key)), 1e-11)


@pytest.mark.parametrize("far", [1e6, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e16, 1e20])
@pytest.mark.parametrize("family", ["gaussian", "gamma"])
def test_a_row_far_outside_the_knots_costs_no_digits_or_the_fit_is_not_ok(far, family):
    data = {"x": [0, 0.2, 0.4, 0.5, 0.7, 0.9, far], "y": [1, 2, 5, 3, 4, 1, 2]}
    term = natural(lam=0.001, knots=[0, 0.3, 0.6, 1])
    given = problem(term, data=data, rows=7, predict=None, family=family)
    result = engines.solve(given)
    if result.status == "ok" or far <= 1e12:
        assert_matches_reference(given, result, ["fitted", "edf", "standard_errors", "rss"])


def test_integers_that_are_no_doubles_enter_exactly(device):
    x = 1_700_000_000 * 10**9 + np.random.default_rng(0).integers(0, 3600 * 10**9, 24)
    knots = [int(x.min()), int(np.sort(x)[12]), int(x.max())]
    given = problem(natural(lam=1e30, knots=knots), data={"x": x}, predict=None)
    for column in (x, x.astype(np.uint64), x.astype(object)):
        rows = TableRows(encode(given, dict(given.data, x=column), given.inputs), device)
        result = result_of(given, fitted := fit(given.model, rows), rows, device)
        result = replace(result, certificate=certify(fitted))
        assert_certificate_holds(result, assert_matches_reference(given, result))


def test_sizes_at_which_low_parts_underflow_get_no_false_certificate():
    s = 3 * 2.0**1020
    data = {"x": [s * (1 - 2.0**-30), s * (1 - 2.0**-31), s, 2 * s], "y": [1, 3, 2, 4]}
    term = pspline(lam=0, degree=1, knots=[0, 0, s, 2 * s, 2 * s])
    with pytest.raises(LimitError, match="double"):
        engines.solve(problem(term, data=data, rows=4, predict=None))
    tiny = {"v": [f"{v:.2f}e-320" for v in V], "z": [1e300] * 24}
    with pytest.raises(LimitError, match="double"):
        engines.solve(problem(LINE | {"by": "z"}, data=tiny, predict=None))
    given = problem(LINE | {"by": "z"}, data={"v": V * 1e-270, "z": [1e270] * 24}, predict=None)
    assert_matches_reference(given, result := engines.solve(given))
    assert result.certificate is None
    assert "too small" in result.message


def test_rounding_the_root_of_a_penalty_changes_no_fit_by_more_than_rounding():
    """Two Gauss–Legendre points on each span integrate the square of a straight f″ exactly."""
    breaks = np.linspace(0, 8, 8)
    knots = np.concatenate([[0] * 3, breaks, [8] * 3])
    points = (breaks[:-1, None] + (1 + np.array([-1, 1]) / 3**0.5) * 4 / 7).ravel()
    root = BSpline(knots, np.eye(10), 3)(points, 2) * (4 / 7) ** 0.5
    plain, rounded = (
        engines.solve(problem(pspline(lam=30, knots=knots, penalty=penalty)))
        for penalty in ({"derivative": 2}, {"root": root})
    )
    assert rounded.edf == pytest.approx(plain.edf, abs=1e-12)
    assert rounded.fitted == pytest.approx(plain.fitted, abs=1e-12)


@pytest.mark.parametrize("far", [1e9, -1e12, 1e14, 1e20, 9.97e36])
def test_a_knot_far_from_the_rest_costs_no_digits_or_is_refused(far):
    x = np.append(X[:-1], far)
    given = problem(natural(knots=sorted([0, 2, 4, 6, far])), data={"x": x}, predict=None)
    try:
        result = engines.solve(given)
    except LimitError:
        assert far > 1e12
    else:
        if result.status == "ok" or far < 1e12:
            assert_matches_reference(given, result, ["fitted", "edf", "standard_errors"])


@pytest.mark.parametrize("size", [1e-160, 1e160])
def test_weights_whose_squares_are_beyond_doubles_are_not_taken_for_drift(size):
    data = {"v": [0, 1, 2, 4], "y": [1, 3, 2, 4], "w": [size, 3 * size, size, size]}
    given = problem(LINE, data=data, rows=4, weights="w", predict=None)
    assert_matches_reference(given, engines.solve(given), ["fitted", "edf", "rss"])


def test_a_smoothing_spline_with_a_far_row_has_its_rss():
    data = {"x": [0, 0.2, 0.4, 0.5, 0.7, 0.9, 1e12], "y": [1, 2, 5, 3, 4, 1, 2]}
    given = problem(natural(lam=0.001, knots=None), data=data, rows=7, predict=None)
    assert_matches_reference(given, engines.solve(given), ["fitted", "edf", "rss", "gcv"])
