import numpy as np
import pytest

from exactgam.engines.arithmetic.double_double import to_double_double
from exactgam.engines.design import multipole, radial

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
    cells = multipole.cells_of(knots, weights, expanded)
    values = radial.precise_values(to_double_double(x), to_double_double(knots), power)
    squares = ((x[:, :, None] - knots[:, None]) ** 2).sum(axis=0)
    sizes = (abs(values.hi) + squares ** (power / 2)) @ abs(weights) + 1e-140
    found = multipole.weighted_sums(x, knots, power, weights, cells)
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
