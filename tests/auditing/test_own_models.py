import numpy as np
import pytest

import exactgam
from exactgam import GAM, InputError, audit

_random = np.random.default_rng(5)
ROWS = {
    "x": _random.lognormal(0, 0.6, 300),
    "z": _random.normal(2000, 10, 300),
    "g": _random.choice(["a", "b", "c"], 300),
    "w": _random.uniform(0.5, 2, 300),
}
ROWS["y"] = _random.poisson(np.exp(1 + np.sin(2 * ROWS["x"]) + (ROWS["g"] == "b") * ROWS["w"]))


@pytest.mark.parametrize(
    ("formula", "settings"),
    [
        ("y ~ s(x) + z + g", {}),
        ("y ~ g + s(x, by=g, k=6) + offset(log(w))", {"family": "poisson"}),
        ('y ~ s(x, bs="tp") + s(g, bs="re") + s(z, sp=3)', {"family": "nb"}),
        ("y ~ te(x, z, k=4) + s(x)", {"family": "quasipoisson", "select": "ml"}),
        ('y ~ 0 + g + s(x, bs="ps", sp=Inf)', {}),
    ],
)
def test_our_own_fits_are_right_to_ten_digits(formula, settings):
    found = audit(exactgam.fit(ROWS, formula, **settings), ROWS)
    assert found.passed, found
    assert min(found.grades[key].digits for key in ("fitted", "standard_errors", "edf")) > 9, found
    assert all(digits > 10 for digits in found.bases.values())
    assert not found.choice or found.choice.gap < 0.01


def test_arrays_with_weights():
    X, y, w = np.column_stack([ROWS["x"], ROWS["z"]]), ROWS["y"], ROWS["w"]
    gam = GAM(n_splines=10).fit(X, y, sample_weight=w)
    found = audit(gam, X, y, sample_weight=w)
    assert found.passed, found
    assert len(found.bases) == len(found.curves) == 2
    assert audit(gam, X, y + 0.01, sample_weight=w).verdict == "wrong"
    with pytest.raises(InputError, match="same arguments"):
        audit(gam, X, y)
