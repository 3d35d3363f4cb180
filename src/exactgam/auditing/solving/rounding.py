"""Products and sums of doubles, each with a proven bound on its error.

The bounds assume IEEE 754 arithmetic, and a BLAS that adds its products in some order.
"""

import math
from typing import NamedTuple

import numpy as np

from exactgam.auditing.arrays import Floats

UNIT = 2.0**-53
"""The greatest relative error of one rounding."""

SLACK = 1 + 2.0**-16
"""Covers the rounding of a bound itself, which is a sum of under 2³⁵ non-negative numbers."""

TINY = 2.0**-500
"""Covers underflow in one row. Its square is still a normal double."""


def norms(rows: Floats) -> Floats:
    """An upper bound on the length of each row."""
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows)) * SLACK + TINY
    return lengths


def _exponents(matrix: Floats) -> Floats:
    """For each column, the least power of two above all its entries."""
    largest = np.maximum(matrix.max(0, initial=TINY), -matrix.min(0, initial=0))
    powers: Floats = np.ldexp(1.0, np.frexp(largest)[1])
    return powers


def _leading(matrix: Floats, tops: Floats | float, bits: int) -> Floats:
    """Each entry rounded to `bits` bits below the power of two that tops its column."""
    shift = tops * (0.75 * 2.0 ** (53 - bits))
    leading = matrix + shift
    leading -= shift
    return leading


class Product(NamedTuple):
    """A matrix product as `high` + `low`. Each row is within `error` of the exact one in length."""

    high: Floats
    low: Floats
    error: Floats

    def rounded(self) -> tuple[Floats, Floats]:
        """The product in plain doubles, and the error of each of its rows."""
        value = self.high + self.low
        return value, self.error + UNIT * norms(value)


class Split:
    """A matrix A, split so that A·B comes out about 20 bits more accurate than BLAS alone gives.

    The leading bits of A and B are so few that their product is exact in any order of summation.
    Only the products with the small remainders are rounded. This is the error-free splitting of
    Ozaki, Ogita, Oishi and Rump (2012).
    """

    def __init__(self, a: Floats) -> None:
        self._bits = (53 - math.ceil(math.log2(a.shape[1] + 1))) // 2
        self._units = _exponents(a)
        self._rest = a / self._units
        # All of A's columns must share one grid, even a column that lies below TINY.
        self._leading = _leading(self._rest, 1.0, self._bits)
        self._rest -= self._leading

    def _parts(self, b: Floats) -> tuple[Floats, Floats, Floats]:
        scaled = b * self._units[:, None]
        leading = _leading(scaled, _exponents(scaled), self._bits)
        return scaled, leading, scaled - leading

    def _halves(self, b: Floats) -> tuple[Floats, Floats]:
        scaled, leading, rest = self._parts(b)
        low = self._leading @ rest
        low += self._rest @ scaled
        return self._leading @ leading, low

    def accurate(self, b: Floats) -> Floats:
        """A·B in plain doubles, with no bound."""
        high, low = self._halves(b)
        return high + low

    def dot(self, vector: Floats) -> Floats:
        """The same for a vector."""
        return self.accurate(vector[:, None]).ravel()

    def times(self, b: Floats) -> Product:
        """A·B, with a bound."""
        scaled, _, rest = self._parts(b)
        whole = norms(scaled)
        rounded = abs(self._leading) @ norms(rest) + abs(self._rest) @ whole
        error = (len(b) + 1) * UNIT * rounded * SLACK + TINY * (1 + whole.sum())
        return Product(*self._halves(b), error)


def tree_sum(terms: Floats) -> Floats:
    """The sum along the first axis, taken in pairs. It overwrites the terms.

    Each of k terms is rounded at most `tree_depth(k)` times.
    """
    while (count := len(terms)) > 1:
        half = count // 2
        terms[:half] += terms[count - half :]
        terms = terms[: count - half]
    total: Floats = terms[0].copy()
    return total


def tree_depth(count: int) -> int:
    return (count - 1).bit_length()
