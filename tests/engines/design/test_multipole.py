import numpy as np
import pytest

from exactgam import GAM
from exactgam.engines.arithmetic.double_double import to_double_double
from exactgam.engines.design import multipole, radial
from exactgam.engines.design.layout import Layout

_random = np.random.default_rng(0)
KNOTS = {
    "even": _random.uniform(-1, 1, (2, 700)),
    "clustered": _random.normal(0, 0.2, (2, 700)) * 10.0 ** _random.choice([0, -3, -14], 700),
    "on-a-grid": np.mgrid[-13:13, -13:13].reshape(2, -1) / 16,
}


def assert_sums_are_right(x, knots, power, expanded):
    """To a few roundings of the terms that are summed."""
    weights = np.random.default_rng(1).normal(size=(knots.shape[1], 3))
    weights[:, 0] = np.arange(len(weights)) == 5  # One knot alone shows where the series is cut.
    cells = multipole.one_cell(knots, 3)
    if expanded:
        cells = multipole.cells_of(*map(to_double_double, (knots, weights, np.zeros((3, 3)))))
    values = radial.precise_values(to_double_double(x), to_double_double(knots), power)
    squares = ((x[:, :, None] - knots[:, None]) ** 2).sum(axis=0)
    multipole._leaves_of(x.T.copy(), cells, leaves := np.empty(x.shape[1], np.int64))
    moved = expanded * cells.halves[leaves, None] * np.sqrt(squares)  # Offsets in a cell round.
    sizes = (abs(values.hi) + squares ** (power / 2) + moved) @ abs(weights) + 1e-140
    found = multipole.weighted_sums(x, power, weights, cells)
    assert (abs((values @ weights - found).hi) <= 1e-14 * sizes).all()
    return cells


@pytest.mark.parametrize("name", KNOTS)
def test_the_series_gives_the_direct_sum(name):
    knots, random = KNOTS[name], np.random.default_rng(2)
    corners = np.mgrid[-4:5, -4:5].reshape(2, -1) / 2
    x = np.hstack([knots[:, :99], knots[:, :200] * 1.01, random.uniform(-2, 2, (2, 200)), corners])
    cells = assert_sums_are_right(x, knots, 2, expanded=True)
    assert len(cells.series) > 20


@pytest.mark.parametrize(("variables", "power"), [(2, 2), (2, 4), (2, 8), (3, 1), (3, 3), (3, 5)])
def test_one_cell_takes_any_radial_function(variables, power):
    x, knots = np.random.default_rng(3).uniform(-1, 1, (2, variables, 200))
    assert_sums_are_right(np.hstack([x, knots[:, :3]]), knots, power, expanded=False)


def test_a_surface_on_skewed_data_is_fitted_in_one_pass_in_doubles():
    random, passes = np.random.default_rng(4), []
    x = random.lognormal(size=(2500, 2))
    y = np.sin(np.log(x)).prod(axis=1) + random.normal(0, 0.1, len(x))
    gam = GAM(formula="y ~ s(x0, x1, k=12)", progress=passes.append).fit(x, y)
    assert sum(message.startswith("pass") for message in passes) == 1
    surface = Layout(gam.model_).terms[0][0].basis.functions
    points = to_double_double(np.hstack([x[:200].T, [[1e3], [0]]]))
    rough, right = surface.evaluate(points, False), surface.evaluate(points, True).hi
    assert (np.linalg.norm(rough - right, axis=0) < 5e-15 * np.linalg.norm(right, axis=0)).all()
