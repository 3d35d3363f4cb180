"""What only a real GPU can show. Elsewhere these tests skip."""

import numpy as np
import pytest

from exactgam import GAM
from exactgam.engines import devices
from exactgam.errors import InputError

pytestmark = [pytest.mark.gpu, pytest.mark.parametrize("device", ["cuda"], indirect=True)]

_random = np.random.default_rng(0)
X = _random.random((30_000, 3))
Y = np.sin(4 * X[:, 0]) + X[:, 1] + _random.normal(size=len(X))


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("wrap", [lambda array: array, OnlyDLPack])
def test_arrays_on_the_card_stay_there(device, wrap, monkeypatch):
    gpu, copied = devices.get(device), []
    to_host = gpu.host
    monkeypatch.setattr(gpu, "host", lambda array: copied.append(array.size) or to_host(array))
    x, y = gpu.xp.asarray(X), gpu.xp.asarray(Y)
    predicted = GAM(lam=1).fit(wrap(x), wrap(y)).predict(wrap(x))
    assert 0 < max(copied) < len(X)
    assert isinstance(predicted, gpu.xp.ndarray)
    expected = GAM(lam=1, device="cpu").fit(X, Y).predict(X)
    np.testing.assert_allclose(predicted.get(), expected, 0, 1e-12)


def test_host_arrays_pass_through_the_card_in_chunks(device, monkeypatch):
    gpu = devices.get(device)
    monkeypatch.setattr(gpu, "memory", 1 << 22)
    x, y = np.tile(X, (100, 1)), np.tile(Y, 100)
    pool = gpu.xp.get_default_memory_pool()
    pool.free_all_blocks()
    before = pool.total_bytes()
    model = GAM(lam=100, device=device).fit(x, y)
    assert pool.total_bytes() - before < x.nbytes / 4
    assert model.edf_ == pytest.approx(GAM(lam=1, device="cpu").fit(X, Y).edf_, rel=0, abs=1e-11)


def test_long_columns_have_their_extents_found_and_a_nan_refused(device):
    x = devices.get(device).xp.tile(devices.get(device).xp.asarray(X), (50, 1))
    model, expected = (GAM(lam=1).fit(own, own[:, 0]) for own in (x, X))
    np.testing.assert_array_equal(model.knots_, expected.knots_)
    x[1_234_567, 1] = np.nan
    with pytest.raises(InputError, match="'x1', row 1234568"):
        GAM(lam=1).fit(x, x[:, 0])
