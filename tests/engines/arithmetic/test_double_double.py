"""The operators on double-double arrays, against rationals."""

import operator
from fractions import Fraction

import numpy as np
import pytest

from exactgam.engines.arithmetic.arrays import DD_EPSILON
from exactgam.engines.arithmetic.double_double import DoubleDouble, rounded


def exactly(numbers):
    each = np.vectorize(Fraction, otypes=[object])
    return each(numbers.hi) + each(numbers.lo)


@pytest.mark.parametrize("op", [operator.add, operator.sub, operator.mul, operator.truediv])
@pytest.mark.parametrize("shapes", [((5, 3), (5, 3)), ((3,), (4, 1)), ((), (2, 2)), ((), ())])
def test_each_operator_broadcasts_and_rounds_once(op, shapes):
    random = np.random.default_rng(0)
    highs = [random.standard_normal(s) * 10.0 ** random.uniform(-9, 9, s) for s in shapes]
    a, b = (rounded(np.vectorize(Fraction, otypes=[object])(hi) / 3).T for hi in highs)
    b = b.T if shapes[0] != shapes[1] else b  # The others are strided.
    before, found = a.map(np.copy), op(a, b)
    wanted = op(exactly(a), exactly(b))
    size = abs(a.hi) + abs(b.hi) if op in (operator.add, operator.sub) else abs(found.hi)
    assert isinstance(found, DoubleDouble) and found.shape == np.shape(wanted)
    assert np.all(abs(exactly(found) - wanted) <= DD_EPSILON * size)
    assert np.all(found.hi + found.lo == found.hi)
    assert np.all(a.hi == before.hi) and np.all(a.lo == before.lo)
