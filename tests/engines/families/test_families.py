import numpy as np
import pytest

from exactgam import engines, reference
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
