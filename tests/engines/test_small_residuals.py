"""Least squares keeps its digits where the residuals are tiny, beside y or beside 1."""

import math
import pickle

import numpy as np
import pytest

from exactgam import GAM, Options, engines
from exactgam.errors import LimitError
from tests.engines.awkward import (
    FACTOR,
    LINE,
    V,
    X,
    Y,
    assert_matches_reference,
    flat,
    natural,
    problem,
    pspline,
)

NOISY = np.round(Y * 64) / 64
CLOSE = {
    "no-intercept": problem(pspline(constraint="none"), data={"y": Y + 1e6}, intercept=False),
    "factor-for-intercept": problem(FACTOR, natural(), data={"y": Y + 1e9}, intercept=False),
    "steep-line": problem(natural(), LINE, data={"y": Y + 1e8 * V}, weights="w"),
    "steep-offset": problem(natural(), data={"y": Y + 1e7 * V, "v": 1e7 * V + 3}, offset="v"),
    "decimals": problem(natural(), data={"y": [f"{y:.2f}" for y in Y + 1e7 * X]}),
    "ill-conditioned": problem(
        natural(), natural("z"), data={"y": Y + 1e7 * X, "z": X + V * 2.0**-30}, predict=None
    ),
}


@pytest.mark.parametrize("name", CLOSE)
def test_a_fit_that_leaves_almost_nothing_of_y_has_its_scale(name, device):
    result = engines.solve(CLOSE[name], device=device)
    assert_matches_reference(CLOSE[name], result, ["fitted", "rss", "standard_errors"])


@pytest.mark.parametrize("bits", [-530, -700])
@pytest.mark.parametrize("select", [None, "gcv", "reml"])
def test_a_response_whose_squares_underflow_only_changes_the_units(bits, select):
    report = ("reml", "ml", "term_p_values", "corrected_errors", "corrected_aic")
    plain, tiny = (
        engines.solve(
            problem(
                natural(),
                data={"y": NOISY * 2.0**k, "v": V * 2.0 ** (k - 3)},
                offset="v",
                predict=None,
            ),
            Options(select=select, report=report),
        )
        for k in (0, bits)
    )
    log = bits * math.log(2)
    changes = {"fitted": 2.0**bits, "standard_errors": 2.0**bits, "corrected_errors": 2.0**bits}
    for key, factor in (changes | {"edf": 1, "term_p_values": 1}).items():
        right = np.array(flat(getattr(plain, key))) * factor
        np.testing.assert_allclose(flat(getattr(tiny, key)), right, 1e-11, err_msg=key)
    assert tiny.log_likelihood == pytest.approx(plain.log_likelihood - 24 * log, rel=1e-13)
    assert tiny.reml == pytest.approx(plain.reml + 22 * log, rel=1e-13)
    assert tiny.ml == pytest.approx(plain.ml + 24 * log, rel=1e-13)


def test_the_estimator_fits_a_tiny_response_and_refuses_its_standard_errors():
    plain, tiny = (GAM(6).fit(X[:, None], Y * size) for size in (1, 2.0**-600))
    tiny = pickle.loads(pickle.dumps(tiny))
    assert tiny.predict(X[:, None]) * 2.0**600 == pytest.approx(plain.predict(X[:, None]))
    with pytest.raises(LimitError, match="too small"):
        tiny.band(X[:, None])
