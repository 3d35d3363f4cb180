"""A status is true: `no_minimiser` only where there is none, and `ok` only at the minimiser."""

import numpy as np
import pytest

from exactgam import Options, Problem, engines, reference
from exactgam.engines.fitting import fit
from exactgam.engines.solvers.separation import Separated
from tests.engines.awkward import (
    FACTOR,
    LINE,
    X,
    assert_matches_reference,
    natural,
    problem,
    pspline,
)
from tests.engines.solvers.basins import rows_of

SLOPE = {"basis": "linear", "x": "x"}


def line(x, y, family="binomial", **more):
    data = {"x": x, "y": y} | ({"w": more["weights"]} if "weights" in more else {})
    more |= {"weights": "w"} if "weights" in more else {}
    return Problem.parse({"data": data, "response": "y", "family": family, "terms": [SLOPE]} | more)


@pytest.mark.parametrize("far", [1e7, 1e14, 9.97e36, 1e100])
@pytest.mark.parametrize(
    ("family", "link", "y", "side"),
    [
        ("binomial", "logit", [0, 1, 0, 1, 0, 1, 1], 1),
        ("binomial", "probit", [0, 1, 0, 1, 0, 1, 0], -1),
        ("binomial", "cloglog", [0, 1, 0, 1, 0, 1, 1], 1),
        ("poisson", "log", [1, 0, 2, 1, 4, 3, 0], -1),
    ],
)
def test_a_row_far_out_in_x_is_no_separation(far, family, link, y, side):
    """The row is fitted perfectly, and so leaves the fit of the others as it is."""
    result = engines.solve(line([0, 1, 2, 3, 4, 5, side * far], y, family, link=link))
    exact = reference.solve(line([0, 1, 2, 3, 4, 5], y[:6], family, link=link))
    assert result.status == "ok"
    assert result.coefficients[0][0] == pytest.approx(float(exact.coefficients[0][0]), rel=1e-12)
    assert result.fitted[:6] == pytest.approx([*map(float, exact.fitted)], rel=1e-12)
    assert (result.rss, result.edf) == pytest.approx((float(exact.rss), 2), rel=1e-12)


def test_a_row_far_out_on_the_wrong_side_flattens_the_line():
    given = line([0, 1, 2, 3, 4, 5, 1e14], [0, 1, 0, 1, 0, 1, 0])
    assert_matches_reference(given, engines.solve(given), ["fitted", "rss", "edf"])


@pytest.mark.parametrize("far", [6, 1e14, 9.97e36])
@pytest.mark.parametrize("x", [[0, 1, 2, 3, 4, 5], [0, 1, 2, 2, 4, 5]])
def test_separation_is_still_found_beside_such_a_row(x, far):
    assert engines.solve(line([*x, far], [0, 0, 0, 1, 1, 1, 1])).status == "no_minimiser"


@pytest.mark.parametrize("heavy", [1e6, 1e15, 1e22])
@pytest.mark.parametrize(
    ("family", "parameter"),
    [("binomial", None), ("poisson", None), ("gamma", None), ("nb", 1e6), ("beta", 5)],
)
def test_a_heavy_row_costs_the_deviance_no_digits(heavy, family, parameter):
    more = {"weights": [heavy, 1, 1, 1], "family_parameter": parameter}
    given = line([0, 1, 2, 3], [0.25, 0.5, 0.25, 0.75], family, **more)
    assert_matches_reference(given, engines.solve(given), ["fitted", "rss"])


def test_separation_names_its_terms():
    counts = np.tile([3.0, 0.0, 1.0], 8) * (1 + np.arange(24) % 2)
    given = problem(natural(), FACTOR, LINE, data={"y": counts}, family="poisson")
    with pytest.raises(Separated, match=r"separated by factor\(g\)") as caught:
        fit(given.model, rows_of(given))
    assert caught.value.terms == (1,)


def test_sums_that_cancel_are_not_taken_for_drift():
    data = {
        "a": [10000, 0.43001251214105485, 0.24471620089042367],
        "b": [9999.999999999973, 0.43001251220495706, 0.2447162008356863],
        "y": [-2.1029178908587747e-9, 8.969063619464368e-10, 4.160887445884084e-9],
    }
    penalty = {"matrix": [[1, -1], [-1, "1.00000000000000000001"]]}
    term = {"basis": "matrix", "columns": ["a", "b"], "penalty": penalty, "lambda": 1e-21}
    for intercept in (True, False):
        given = Problem.parse(
            {"data": data, "response": "y", "terms": [term], "intercept": intercept}
        )
        if (result := engines.solve(given)).status != "rank_failed":
            assert_matches_reference(given, result, ["edf"])


def test_no_mean_is_outside_the_range_of_the_family():
    given = line([1, 2, 3, 4], [1, 1.5, 2, 5], "gamma", predict={"x": [2.5, 30]})
    inside, beyond = engines.solve(given).predicted
    assert inside > 0
    assert beyond is None


@pytest.mark.parametrize(
    ("family", "link"), [("poisson", "identity"), ("poisson", "sqrt"), ("binomial", "log")]
)
def test_a_bounded_link_finds_a_minimiser_just_if_one_lies_inside(family, link):
    """An independent solver minimises over the closed range, and says where the infimum is."""
    from scipy.optimize import minimize

    found, x = [], np.arange(8.0)
    for seed in range(10):
        random = np.random.default_rng(seed)
        counts = random.poisson(0.4 + x * x / 8), random.binomial(1, 0.1 + x / 14)
        y = 1.0 * counts[family == "binomial"]

        def loss(ends, y=y):
            eta = np.maximum(ends[0] + (ends[1] - ends[0]) * x / 7, 1e-12)
            if link == "log":
                return (y * eta - (1 - y) * np.log(-np.expm1(-eta))).sum()
            mean = eta if link == "identity" else eta**2
            return (mean - y * np.log(mean)).sum()

        best = minimize(loss, [1, 1], bounds=[(0, 30)] * 2, method="Powell", tol=1e-12).x
        result = engines.solve(line(x, y, family, link=link))
        if y.sum() > 1 and not 1e-7 < best.min() < 1e-3:
            found.append(result.status)
            assert result.status == ("ok" if best.min() > 1e-4 else "no_minimiser"), seed
    assert {"ok", "no_minimiser"} <= set(found)


@pytest.mark.parametrize("select", ["reml", "ubre", "gcv"])
def test_a_search_that_runs_to_separation_has_not_converged(select):
    given = problem(pspline(), data={"y": 1.0 * (abs(X - 4) < 2)}, family="binomial")
    fitted = fit(given.model, rows_of(given), Options(select=select))
    assert not fitted.converged
    assert "separation" in fitted.message


@pytest.mark.parametrize("outlier", [1e3, 1e17, 1e60])
def test_a_direction_that_only_rounding_settles_is_not_ok(outlier):
    given = line([0, 1, 2, 3, 4], [1, 2, outlier, 3, 2], "gamma", link="log")
    if (result := engines.solve(given)).status != "rank_failed" or outlier < 1e4:
        assert_matches_reference(given, result, ["fitted"])


def test_a_random_effect_with_a_level_of_zeros_has_a_true_minimum():
    counts = np.random.default_rng(0).poisson(5, 24) * np.tile([1.0, 0.0, 1.0], 8)
    given = problem(
        {"basis": "random", "x": "g", "lambda": 1}, data={"y": counts}, family="poisson"
    )
    fitted = fit(given.model, rows_of(given), Options(select="reml"))
    assert fitted.converged
    assert 1e-3 < fitted.model.lambdas[0] < 1


@pytest.mark.parametrize("seed", range(2, 6))
def test_on_forty_binary_rows_a_fit_interpolates_just_if_it_says_so(seed):
    random = np.random.default_rng(seed)
    x, z = random.random((40, 2)).T
    data = {"x": x, "z": z, "y": 1.0 * (random.random(40) < 1 / (1 + np.exp(2 - 4 * x)))}
    terms = [natural(name, knots=np.quantile(data[name], np.arange(10) / 9)) for name in "xz"]
    given = Problem.parse({"data": data, "response": "y", "family": "binomial", "terms": terms})
    fitted = fit(given.model, rows_of(given), Options(select="ubre"))
    assert fitted.converged == (fitted.deviance > 1)


@pytest.mark.parametrize("select", [None, "reml"])
def test_a_start_near_zero_counts_does_not_hold_the_fit_in_a_poor_basin(select):
    x = np.array([96, 96, 40, 57, 46, 15, 20, 52, 19, 33, 66, 75]) / 100
    data = {"x": x, "y": 1e17 * np.array([5, 2, 0, 0, 5, 5, 6, 2, 6, 5, 9, 3])}
    terms = [natural(lam=1e-13, knots=[0, "0.3", "0.7", 1])]
    model = {"response": "y", "family": "nb", "link": "sqrt", "family_parameter": 1, "terms": terms}
    result = engines.solve(Problem.parse(model | {"data": data}), Options(select=select))
    constant = engines.solve(Problem.parse(model | {"data": data, "terms": []}))
    assert min(result.fitted) > 1e17
    assert result.objective < constant.objective


def test_of_two_local_minimisers_the_lower_is_found():
    data = {
        "x": [655, 555, 705, 424, 881, 799, 904, 750],
        "y": [8, 1, 9, 9, 1, 1, 8, 3],
        "g": list("bcababca"),
    }
    terms = [SLOPE, {"basis": "factor", "x": "g"}]
    model = {"response": "y", "family": "gamma", "link": "identity", "terms": terms}
    # The other minimiser, which a start near y leads to, has 6.12.
    assert engines.solve(Problem.parse(model | {"data": data})).objective == pytest.approx(
        4.388, 1e-3
    )
