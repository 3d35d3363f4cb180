"""The keys that are worked out on request, against the reference."""

import numpy as np
import pytest

from exactgam import Options, engines, reference
from exactgam.result import ON_REQUEST
from tests.engines.awkward import GAUSSIAN, flat
from tests.engines.families.pairs import ESTIMATED, EVERY_PAIR

CORRECTED = ("corrected_errors", "corrected_edf", "corrected_aic")
PLAIN = tuple(key for key in ON_REQUEST if key not in CORRECTED)
NAMES = ["additive", "no-intercept", "infinite-lambda", "random-effect", "tensor"]
PAIRS = ["binomial-cloglog", "gamma-log", "gaussian-log", "quasipoisson-sqrt", "beta-logit"]
GIVEN = {name: GAUSSIAN[name] for name in NAMES} | {name: EVERY_PAIR[name] for name in PAIRS}


def assert_keys(given, options, device, tolerance):
    result, exact = engines.solve(given, options, device=device), reference.solve(given, options)
    for key in options.report:
        right, found = flat(getattr(exact, key)), flat(getattr(result, key))
        size = np.nanmax(np.abs([1e-2, *right]))
        np.testing.assert_allclose(found, right, 0, tolerance * size, err_msg=key)
    return result


@pytest.mark.parametrize("name", GIVEN)
def test_each_key_has_twelve_digits(name, device):
    assert_keys(GIVEN[name], Options(report=PLAIN), device, 1e-12)


CHOSEN = GIVEN | {name: ESTIMATED[name] for name in ESTIMATED if name.endswith(("log", "logit"))}


@pytest.mark.parametrize("name", CHOSEN)
def test_the_correction_for_the_choice_of_lambda(name, device):
    lambdas = engines.solve(CHOSEN[name], Options(select="reml")).lambdas
    given = CHOSEN[name].with_lambdas(lambdas)
    assert assert_keys(given, Options(report=CORRECTED), device, 1e-12).corrected_edf
