"""Matrices with proven errors, against rationals at the corners of their boxes."""

from fractions import Fraction

import numpy as np
import pytest

from exactgam.engines.arithmetic import rational
from exactgam.engines.certificate import boxes
from exactgam.engines.certificate.boxes import Box, Unproven
from exactgam.engines.certificate.hessians import Whitened

RANDOM = np.random.default_rng(0)


def exact(values):
    return rational.from_fractions([map(Fraction, row) for row in values.tolist()])


def corner(radius):
    """A box, and a matrix at one of its corners."""
    mid = RANDOM.normal(size=(4, 4))
    return Box.of(mid, radius), exact(mid) + exact(radius * RANDOM.choice([-1, 1], mid.shape))


@pytest.mark.parametrize("radius", [0.0, 1e-20, 1e-4])
def test_each_operation_holds_its_exact_result(radius):
    (a, x), (b, y) = corner(radius), corner(radius)
    for box, right in [
        (a - b, x - y),
        (a * b, x * y),
        (a @ b, x @ y),
        (a.inverse(), rational.inverse(x)),
        (boxes.kron(a, b), np.kron(x, y)),
    ]:
        errors = abs(exact(box.mid.hi) + exact(box.mid.lo) - right).astype(float)
        assert (errors <= box.rad * (1 + 1e-12)).all() and box.rad.max() < 1e4 * radius + 1e-27


def test_a_box_that_holds_a_singular_matrix_has_no_inverse_and_no_whitener():
    box = Box.of(np.array([[1.0, 1.0], [1.0, 1.001]]), 0.001)
    for operation in (Box.inverse, boxes.whitener):
        with pytest.raises(Unproven):
            operation(box)


@pytest.mark.parametrize(("coupling", "least"), [(0.1, 0.75), (0.35, 0.05), (0.5, np.nan)])
def test_the_least_eigenvalue_counts_what_joins_the_levels_to_the_border(coupling, least):
    matrix = Whitened(np.eye(1), np.full((3, 2, 1), coupling), np.tile(np.eye(2), (3, 1, 1)))
    assert matrix.least_eigenvalue() == pytest.approx(least, nan_ok=True)
    assert not matrix.least_eigenvalue() > 1 - coupling * 6**0.5
