import mpmath
import numpy as np
import pytest

from exactgam import engines, reference
from exactgam.engines import devices
from exactgam.engines.families.parametric import Tweedie
from exactgam.families import FAMILIES
from tests.engines.awkward import assert_matches_reference
from tests.engines.families.pairs import ESTIMATED, EVERY_PAIR


@pytest.mark.parametrize("name", EVERY_PAIR)
def test_every_family_and_link_has_twelve_digits(name, device):
    assert_matches_reference(EVERY_PAIR[name], engines.solve(EVERY_PAIR[name], device=device))


@pytest.mark.parametrize("name", ESTIMATED)
def test_an_estimated_parameter_is_the_reference_s(name, device):
    result, exact = engines.solve(ESTIMATED[name], device=device), reference.solve(ESTIMATED[name])
    assert result.family_parameter == pytest.approx(float(exact.family_parameter), rel=1e-12)
    assert result.fitted == pytest.approx(np.array(exact.fitted, dtype=float), rel=1e-12)
    assert result.aic == pytest.approx(float(exact.aic), rel=1e-12)


@pytest.mark.parametrize("power", [1.01, 1.1, 1.5, 1.9, 1.99])
@mpmath.workdps(40)
def test_the_tweedie_series_is_summed_right_however_many_terms_matter(power):
    shape = (2 - mpmath.mpf(power)) / (mpmath.mpf(power) - 1)
    tweedie = Tweedie(FAMILIES["tweedie"], "log", power, devices.get("cpu"))
    events = np.array([1e-9, 0.03, 0.55, 1.45, 5.9, 6.1, 14, 29, 31, 53, 59, 61, 150, 1e3, 2e4])
    found = tweedie.saturated(np.ones(len(events)), events * (2 - power), 1.0)
    for mean, value in zip(map(mpmath.mpf, events), found, strict=True):
        reach = int(12 * mean**0.5 + 60)
        terms = (
            mpmath.exp(
                j * (mpmath.log(mean) + shape * mpmath.log(mean * shape))
                - mean * (1 + shape)
                - mpmath.loggamma(j + 1)
                - mpmath.loggamma(j * shape)
            )
            for j in range(max(1, int(mean) - reach), int(mean) + reach)
        )
        assert value == pytest.approx(float(mpmath.log(mpmath.fsum(terms))), rel=1e-13, abs=1e-13)
