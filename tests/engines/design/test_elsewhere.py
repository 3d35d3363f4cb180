"""Terms that learn from the rows, through Dask, a saved model and their derivatives."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from exactgam import GAM
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.rows import TableRows
from exactgam.engines.design import thin_plate
from exactgam.engines.fitting import fit
from tests.engines.awkward import NEW, problem

_random = np.random.default_rng(5)
FRAME = pd.DataFrame(dict(zip("xzv", _random.normal(size=(3, 240)), strict=True)))
FRAME["g"] = _random.choice(list("abc"), 240)
FRAME["y"] = np.sin(FRAME.x * FRAME.z) + FRAME.v * (FRAME.g == "a") + _random.normal(size=240) / 3

FORMULAS = [
    'y ~ s(x, z, k=15, sp=1) + g + s(v, by=g, bs="tp", k=5, sp=1)',
    'y ~ ti(x, z, bs="tp", k=4, sp=c(1, 2)) + s(v, g, bs="fs", k=5, sp=c(1, 2, 3))',
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_partitions_change_only_the_rounding(formula):
    whole = GAM(formula=formula).fit(FRAME)
    parts = GAM(formula=formula).fit(dd.from_pandas(FRAME, npartitions=3))
    assert parts.edf_ == pytest.approx(whole.edf_, rel=1e-12)
    assert parts.predict(FRAME) == pytest.approx(whole.predict(FRAME), rel=0, abs=1e-12)


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_saved_model_keeps_its_eigenvectors(formula, tmp_path, monkeypatch):
    model = GAM(formula=formula).fit(FRAME)
    model.save(tmp_path / "model.json")
    monkeypatch.delattr(thin_plate, "_built")
    again = GAM.load(tmp_path / "model.json")
    assert np.array_equal(again.band(FRAME), model.band(FRAME))


@pytest.mark.parametrize(("names", "m"), [("xz", 2), ("xz", 3), ("xzv", 2), ("xzv", 3)])
def test_the_derivatives_of_a_surface_are_the_limits_of_its_differences(names, m):
    given = problem(
        {"basis": "thin_plate", "x": list(names), "m": m, "k": 14, "lambda": 0.01}
    ).explicit()
    predictor = fit(given.model, TableRows(encode(given, given.data, given.inputs))).predictor
    c, step = predictor.coefficients[1:], 2.0**-12

    def at(shift, order):
        reader = predictor.layout.term_reader(0, ("z", order))
        rows = predictor.rows(NEW | {"z": np.add(NEW["z"], shift)})
        return rows.collect(lambda chunk: chunk.dot(reader, c))

    for order in (0, 1):
        slope = (at(step, order) - at(-step, order)) / (2 * step)
        assert at(0.0, order + 1) == pytest.approx(slope, rel=1e-6, abs=1e-8)
