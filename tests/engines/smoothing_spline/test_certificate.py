"""The certificate of a smoothing spline in O(n) time."""

from fractions import Fraction

import numpy as np
import pytest

from exactgam import LimitError, Problem, SmoothingSpline, engines, fit, reference
from exactgam.engines.estimator.formula import bases
from exactgam.engines.smoothing_spline.certificate.proof import Reported, certify
from exactgam.engines.smoothing_spline.smoother import Knots
from tests.engines.awkward import LINE, X, Y, assert_certificate_holds, problem
from tests.engines.smoothing_spline.test_solve import DATA, forced, spline


@pytest.mark.parametrize("lam", [1e-6, "1/3", 1e20, "inf"])
@pytest.mark.parametrize("name", DATA)
def test_the_bounds_hold(name, lam):
    given = problem(spline(lam=lam), **DATA[name])
    assert_certificate_holds(result := forced(given), reference.solve(given))
    assert result.certificate.edf_error


@pytest.mark.parametrize("lam", [1e-7, 1e-2])
def test_the_bounds_are_tight_on_ordinary_data(lam):
    random = np.random.default_rng(0)
    x = random.random(1000)
    data = {"x": x, "y": np.sin(6 * x) + random.normal(0, 0.3, 1000)}
    given = Problem.parse({"data": data, "response": "y", "terms": [spline(lam=lam)]})
    given = given.replace(predict={"x": [-0.1, 0.37, 1.1]})
    result = engines.solve(given)
    assert "O(n)" in result.message
    assert_certificate_holds(result, reference.solve(given))
    assert max(vars(result.certificate).values()) < 1e-9


def test_a_wrong_answer_gets_bounds_as_large_as_its_errors():
    right = forced(problem(spline()))
    fitted = np.array(right.fitted) + 1e-3 * (np.arange(24) == 5)
    errors = np.array(right.standard_errors) - 1e-5 * (np.arange(24) == 7)
    new = X[:2], np.zeros(2), fitted[:2] + 1e-4
    reported = Reported(fitted, right.objective + 0.5, right.edf - 0.01, errors, new)
    bounds = certify(Knots.of(X), Y, 0 * Y, np.ones(24), 1.0, reported)
    assert list(vars(bounds).values()) == pytest.approx(
        1.001 * np.array([1e-3, 0.5, 0.01, 1e-5, 1e-4])
    )


def worst(found, exact):
    """The greatest error, at the least that the reference's enclosures allow."""
    ends = (
        (Fraction(a), getattr(b, "low", b), getattr(b, "high", b))
        for a, b in zip(found, exact, strict=True)
    )
    return max(max(low - a, a - high) for a, low, high in ends)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("formula", [False, True])
def test_an_estimator_s_bounds_hold_at_any_x_in_range(formula, seed, monkeypatch):
    monkeypatch.setattr(bases, "CROSS_OVER", 3)
    random = np.random.default_rng(seed)
    x = np.exp(random.normal(size=30)).round([1, 15][seed % 2]) + 1e6 * (seed == 3)
    data = {"x": x, "y": np.sin(x) + random.normal(1e4 * (seed == 5), 0.3, 30)}
    data["w"], lam = random.uniform(0.1, 3, 30), [None, 1e-4, 3.0, np.inf][seed // 2]
    new = random.uniform(x.min(), x.max(), 20)
    if formula:
        model = fit(data, 'y ~ s(x, bs="ss")', weights="w", lam=lam, certify=True)
    else:
        model = SmoothingSpline(lam, certify=True).fit(x, data["y"], data["w"])
    posed = {"data": data, "response": "y", "weights": "w", "predict": {"x": new}}
    exact = reference.solve(Problem.parse(posed | {"terms": [spline(lam=np.ravel(model.lam_)[0])]}))
    bounds, band = model.certificate_, model.band({"x": x})
    assert worst(band.estimate, exact.fitted) <= bounds.fitted_error < 1e-9
    assert worst([model.edf_], [exact.edf]) <= bounds.edf_error < 1e-9
    assert worst(band.standard_error, exact.standard_errors) <= bounds.se_error < 1e-9
    assert worst(model.predict({"x": new}), exact.predicted) <= bounds.predicted_error < 1e-9


def test_a_spline_keeps_its_certificate_and_claims_none_for_rounded_data(tmp_path):
    model = SmoothingSpline(certify=True).fit(X, Y)
    model.save(tmp_path / "spline.json")
    assert SmoothingSpline.load(tmp_path / "spline.json").certificate_ == model.certificate_
    for x in ([Fraction(k, 3) for k in range(24)], 2**60 + 999 * np.arange(24)):
        assert "rounded" in SmoothingSpline(certify=True).fit(x, Y).certificate_


@pytest.mark.parametrize("formula", [False, True])
@pytest.mark.parametrize(
    ("first", "gap", "new"), [(1e9, 1.0, 10**9 + Fraction(1, 3)), (2.0**60, 1024.0, 2**60 + 1100)]
)
def test_the_bound_holds_at_a_new_x_that_is_no_double(formula, first, gap, new, monkeypatch):
    monkeypatch.setattr(bases, "CROSS_OVER", 3)
    data, lam = {"x": first + gap * np.arange(24), "y": Y}, gap**3
    if formula:
        model = fit(data, 'y ~ s(x, bs="ss")', lam=lam, certify=True)
    else:
        model = SmoothingSpline(lam, certify=True).fit(data["x"], Y)
    posed = {"data": data, "response": "y", "predict": {"x": [new]}, "terms": [spline(lam=lam)]}
    exact = reference.solve(Problem.parse(posed))
    error = worst(model.predict({"x": [new]}), exact.predicted)
    assert error <= model.certificate_.predicted_error < 1e-12


def test_the_standard_errors_are_those_of_a_band_with_the_rows_of_zero_weight():
    y, w = np.append(Y, 0), np.append(np.ones(24), 0)
    model = SmoothingSpline(1, certify=True).fit(x := np.append(X, 0.3), y, w)
    exact = reference.solve(problem(spline()))
    error = worst(model.band(x).standard_error[:24], exact.standard_errors)
    assert error <= model.certificate_.se_error < 1e-12
    # Beside so far a row, `band` gives no standard errors.
    bounds = model.fit(np.append(X, 1e200), y, w).certificate_
    assert bounds.se_error is None and bounds.fitted_error < 1e-12


def test_a_weight_below_the_range_of_doubles_is_not_taken_for_zero():
    given = problem(spline(), data={"w": [Fraction(1, 10**400), *[1] * 23]}, weights="w")
    with pytest.raises(LimitError, match="too small"):
        forced(given)


def test_other_terms_get_the_reason():
    result = forced(problem(spline(), LINE))
    assert result.certificate is None and "only a lone" in result.message
