import numpy as np
import pytest

from exactgam import Options, engines
from exactgam.engines import devices
from exactgam.engines.certificate import certify
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.rows import TableRows
from exactgam.engines.devices.cuda.dense import KERNELS, SOURCE
from exactgam.engines.devices.cuda.gpu import OPTIONS
from exactgam.engines.fitting import fit
from exactgam.errors import SetupError
from exactgam.problem import Model
from tests.engines.awkward import natural, pspline


def large(family, skewed, rows=40_000):
    random = np.random.default_rng(3)
    x, z, w = random.uniform(0, 8, (3, rows))
    eta = np.sin(x) + z / 8
    y = eta + random.normal(size=rows) if family == "gaussian" else random.poisson(np.exp(eta))
    table = {"x": x, "z": x + z * 2.0**-20 if skewed else z, "w": w, "y": y}
    terms = [pspline(size=11), natural("z")]
    return Model.parse({"response": "y", "weights": "w", "family": family, "terms": terms}), table


def fitted(model, table, device, threads=None, options=None):
    rows = TableRows(encode(model, table, model.inputs), device, threads)
    result = fit(model, rows, options)
    return result, rows.collect(result.predictor.mean)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
@pytest.mark.parametrize("skewed", [False, True])
def test_chunks_threads_and_devices_change_only_the_rounding(family, skewed, device, monkeypatch):
    model, table = large(family, skewed)
    plain, values = fitted(model, table, "cpu", threads=1)
    assert plain.objective.precise == skewed
    monkeypatch.setattr(devices.get(device), "memory", 1 << 21, raising=False)
    other, other_values = fitted(model, table, device, threads=3 if device == "cpu" else None)
    assert other.edf == pytest.approx(plain.edf, rel=0, abs=1e-12)
    assert other_values == pytest.approx(values, rel=0, abs=1e-12)
    if family == "gaussian":
        assert certify(other).fitted_error < 1e-9


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_a_repeated_run_is_identical_and_chooses_the_lambda_of_the_cpu(family, device):
    model, table = large(family, False, rows=20_000)
    runs = [
        fitted(model, table, name, options=Options(select="reml"))
        for name in (device, device, "cpu")
    ]
    assert np.array_equal(runs[0][1], runs[1][1])
    assert runs[0][1] == pytest.approx(runs[2][1], rel=0, abs=1e-6)


@pytest.mark.parametrize("architecture", ["80", "90"])
def test_the_kernels_compile_with_nvrtc(architecture):
    nvrtc = pytest.importorskip("cupy_backends.cuda.libs.nvrtc")
    program = nvrtc.createProgram(SOURCE, "basis.cu", [], [])
    nvrtc.compileProgram(program, [*OPTIONS, f"-arch=sm_{architecture}"])
    cubin = nvrtc.getCUBIN(program)
    assert all(name.encode() in cubin for name in KERNELS)


def test_only_auto_settles_for_the_cpu():
    assert devices.choose("auto", 1000, 60) == "cpu"
    try:
        engines.require("cuda")
    except SetupError:
        assert devices.choose("auto", 10**9, 200) == "cpu"
        with pytest.raises(SetupError, match="CUDA"):
            devices.choose("cuda", 1000, 60)
    else:
        assert devices.choose("auto", 10**9, 200) == "cuda"
