"""det(B + Σ tₖΩₖ) as a polynomial in several t, for semi-definite matrices with a definite sum.

No coefficient is negative, since each is a mixed discriminant. That of t^α is zero unless, for
every set K of the Ω, Σ αₖ over K is at most the rank of their sum, and at least the nullity of the
sum of all the other matrices. Ranks find those zeros exactly, and interpolation encloses the rest.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, product

import numpy as np
from flint import arb, arb_mat, fmpq_mat
from numpy.typing import NDArray

from exactgam.reference.arithmetic.balls import Imprecise
from exactgam.reference.arithmetic.linalg import Matrix, nullity_bound

Coefficients = NDArray[np.longdouble]
"""A polynomial: entry α belongs to t^α. The widest floats are used for their range."""

RELATIVE_ERROR = 2.0**-51
"""How far a coefficient from `coefficients` may be from the true one."""


def rank(matrix: fmpq_mat) -> int:
    """The exact rank of a square matrix, quickly where it is full."""
    return int(matrix.rank() if nullity_bound(matrix) else matrix.nrows())


def support(base: fmpq_mat, omegas: Sequence[fmpq_mat], shape: Sequence[int]) -> NDArray[np.bool_]:
    """Which coefficients the ranks allow to be positive."""
    powers, size, every = np.indices(shape), base.nrows(), range(len(omegas))
    allowed = np.ones(shape, bool)
    for chosen in (c for count in every for c in combinations(every, count + 1)):
        most = rank(sum((omegas[k] for k in chosen), fmpq_mat(size, size)))
        least = size - rank(sum((omegas[k] for k in every if k not in chosen), base))
        degree = powers[list(chosen)].sum(axis=0)
        allowed &= (least <= degree) & (degree <= most)
    return allowed


def to_float(ball: arb) -> np.longdouble:
    """A positive ball as a float, within `RELATIVE_ERROR` of all of it."""
    if not (ball > 0 and ball.rel_accuracy_bits() >= 60):
        raise Imprecise
    mantissa, exponent = ball.mid().man_exp()
    spare = max(mantissa.bit_length() - 53, 0)
    value: np.longdouble = np.ldexp(np.longdouble(int(mantissa) >> spare), int(exponent) + spare)
    return value


def coefficients(
    base: Matrix, omegas: Sequence[Matrix], allowed: NDArray[np.bool_]
) -> Coefficients:
    """The polynomial divided by its value at t = 1, from its values on a grid of whole numbers."""
    found = np.zeros(allowed.shape, np.longdouble)
    if allowed.sum() == 1:
        return found + allowed
    base, omegas = arb_mat(base), list(map(arb_mat, omegas))
    nodes = [range(1, count + 1) for count in allowed.shape]
    multiples = [[omega * t for t in own] for omega, own in zip(omegas, nodes, strict=True)]
    determinants = [sum(parts, base).det() for parts in product(*multiples)]
    values = [value / determinants[0] for value in determinants]
    for own in nodes:
        # Each pass interpolates along the first axis, and moves that axis to the end.
        inverse = arb_mat(fmpq_mat([[t**k for k in range(len(own))] for t in own]).inv())
        values = (
            (inverse * arb_mat(len(own), len(values) // len(own), values)).transpose().entries()
        )
    for place in np.flatnonzero(allowed).tolist():
        found.flat[place] = to_float(values[place])
    return found


def times(a: Coefficients, b: Coefficients) -> Coefficients:
    """The product of two polynomials."""
    total = np.zeros([m + n - 1 for m, n in zip(a.shape, b.shape, strict=True)], np.longdouble)
    for place in zip(*np.nonzero(a), strict=True):
        total[tuple(slice(i, i + n) for i, n in zip(place, b.shape, strict=True))] += a[place] * b
    return total


@cache
def shift(count: int) -> Coefficients:
    """The matrix that turns p(x) into p(1 + x)."""
    matrix = np.zeros((count, count), np.longdouble)
    matrix[0] = 1
    for i in range(1, count):
        matrix[1:, i] = matrix[1:, i - 1] + matrix[:-1, i - 1]
    return matrix
