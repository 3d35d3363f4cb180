"""The CPU's products against a dense design, on enough rows to fill tiles, panels and blocks."""

import numpy as np
import pytest

from exactgam import engines
from exactgam.engines import devices
from exactgam.engines.arithmetic.double_double import to_double_double
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.layout import Layout
from exactgam.engines.solvers.error_bound import _TILE_ERROR
from exactgam.problem import Model
from tests.engines.awkward import CYCLIC, LINE, assert_matches_reference, natural, problem, pspline

FACTOR = {"basis": "factor", "x": "g", "levels": list(range(60))}
MANY_KNOTS = (np.linspace(0, 2, 60) ** 3).tolist()
QUINTIC = pspline("z", degree=5, knots=list(range(-10, 20, 2)))
DESIGNS = {
    "additive": [pspline(size=19), natural("z"), pspline("v", size=11), LINE, CYCLIC],
    "many-spans": [pspline(size=67), natural("z", knots=MANY_KNOTS), FACTOR],
    "products": [
        {"basis": "tensor", "margins": [natural(), QUINTIC]},
        {"basis": "tensor", "margins": [natural(c, knots=[0, 4, 8]) for c in "xzv"]},
        natural("v", by="z"),
    ],
    "dense": [
        {"basis": "thin_plate", "x": ["x"], "knots": [[t] for t in range(9)], "k": 7, "lambda": 1},
        {"basis": "matrix", "columns": ["z", "v"]},
        QUINTIC,
    ],
}


@pytest.mark.parametrize(("rows", "crowded"), [(5, False), (2500, False), (2500, True)])
@pytest.mark.parametrize("name", DESIGNS)
def test_products_are_those_of_the_dense_design(name, rows, crowded):
    random = np.random.default_rng(rows)
    x = random.lognormal(-2, 0.7, (3, rows)) if crowded else random.uniform(-0.1, 8.1, (3, rows))
    x[1] = x[1].round(1)  # These rows tie, and some lie on knots.
    table = dict(zip("xzv", x, strict=True)) | {"g": random.integers(0, 60, rows)}
    model = Model.parse({"response": "y", "terms": DESIGNS[name]})
    reader, columns = Layout(model).reader, encode(model, table, model.predictors)
    chunk, other = (Chunk(devices.get(d), columns, 0, rows) for d in ("cpu", "cuda-emulated"))
    size, u = reader.plan.size, random.normal(size=rows)
    alone = (Chunk(chunk.device, columns, r, r + 1) for r in range(rows))
    dense = np.vstack([row.products(reader, np.ones(1), None, False).hi for row in alone])
    assert abs(chunk.dot(reader, np.eye(size)).T - dense).max() <= 1e-15 * abs(dense).max()
    c = random.normal(size=(size, 2))
    for given in (c, to_double_double(c)):
        assert chunk.dot(reader, given) == pytest.approx(other.dot(reader, given), abs=1e-11)
    leverages = ((dense @ c) ** 2).sum(axis=1)
    assert chunk.quadratic(reader, c @ c.T) == pytest.approx(leverages, rel=1e-9, abs=1e-11)

    roots = 2.0 ** random.integers(-3, 3, rows) * (random.random(rows) < 0.9)
    weighted = dense * roots[:, None]
    gram, score = to_double_double(weighted.T) @ weighted, to_double_double(u) @ dense
    norms = np.ones(size) * np.linalg.norm(roots)
    for own in Layout(model).columns:
        norms[own] = np.linalg.norm(weighted[:, own])
    for precise, rough, error in (
        (False, False, _TILE_ERROR),
        (False, True, 1e-13),
        (True, False, 1e-14),
    ):
        sums = chunk.products(reader, u, roots**2, precise, rough)
        assert (abs((sums[1:] + sums[1:].T - gram).hi) <= error * np.outer(norms, norms)).all()
        assert abs((sums[0] - score).hi).max() <= (1e-11 if precise else 1e-18)


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_a_row_within_a_rounding_of_the_end_of_a_period_stays_on_its_side(degree, device):
    knots, x = [0, 2.0**-20, 0.5, 1], [-(2.0**-55), 0, 2.0**-20, 0.25, 0.5, 0.75, 1, -(2.0**-200)]
    term = {"basis": "cyclic_bspline", "x": "x", "degree": degree, "knots": knots}
    data = {"x": x, "y": [0, 1, 9, 4, 2, 1, 3, 5]}
    given = problem(term, data=data, rows=8, predict={"x": x})
    assert_matches_reference(given, engines.solve(given, device=device))


def test_columns_of_any_layout_are_stacked():
    matrix = np.random.default_rng(0).normal(size=(5001, 4))
    packed = np.rec.fromarrays([np.ones(5001, "i1"), matrix[:, 0]])
    columns = [matrix[:, 1], matrix[::-1, 3], np.broadcast_to(2.0, 5001), packed.f1, packed.f0]
    columns += [matrix.astype(kind)[:, 2] for kind in ("f4", ">f8", "i8")]
    assert np.array_equal(devices.get("cpu").stacked(columns, 5001), np.array(columns, float))
