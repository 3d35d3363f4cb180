"""The certificate of a smoothing spline in O(n) time."""

import numpy as np
import pytest

from exactgam import Problem, engines, reference
from exactgam.engines.arithmetic.double_double import to_double_double
from exactgam.engines.certificate.spline import certify
from exactgam.engines.smoothing_spline.smoother import Knots
from tests.engines.awkward import LINE, X, Y, assert_certificate_holds, problem
from tests.engines.smoothing_spline.test_solve import DATA, forced, spline


@pytest.mark.parametrize("lam", [1e-6, "1/3", 1e20])
@pytest.mark.parametrize("name", DATA)
def test_the_bounds_hold(name, lam):
    given = problem(spline(lam=lam), **DATA[name])
    assert_certificate_holds(forced(given), reference.solve(given))


@pytest.mark.parametrize("lam", [1e-7, 1e-2])
def test_the_bounds_are_tight_on_ordinary_data(lam):
    random = np.random.default_rng(0)
    x = random.random(1000)
    data = {"x": x, "y": np.sin(6 * x) + random.normal(0, 0.3, 1000)}
    given = Problem.parse({"data": data, "response": "y", "terms": [spline(lam=lam)]})
    result = engines.solve(given)
    assert "O(n)" in result.message
    assert_certificate_holds(result, reference.solve(given))
    assert max(result.certificate.fitted_error, result.certificate.objective_gap) < 1e-9


def test_a_wrong_answer_gets_bounds_as_large_as_its_errors():
    right = forced(problem(spline()))
    fitted = np.array(right.fitted) + 1e-3 * (np.arange(24) == 5)
    y, offset = to_double_double(Y), to_double_double(0 * Y)
    bounds = certify(Knots.of(X), y, offset, np.ones(24), 1.0, fitted, right.objective + 0.5)
    assert (bounds.fitted_error, bounds.objective_gap) == pytest.approx((1.001e-3, 0.5005))


def test_other_terms_get_the_reason():
    result = forced(problem(spline(), LINE))
    assert result.certificate is None and "only a lone" in result.message
