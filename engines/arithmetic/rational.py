"""Small exact matrices, as NumPy arrays of FLINT rationals.

The engines use them only to set a basis up, where they decide null spaces without a threshold.
"""

from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from exactgam.values.numbers import to_fmpq

Exact = NDArray[np.object_]

_ZERO = fmpq(0)


def zeros(*shape: int) -> Exact:
    """An array of rational zeros."""
    return np.full(shape, _ZERO, dtype=object)


def identity(size: int) -> Exact:
    """The identity matrix."""
    matrix = zeros(size, size)
    np.fill_diagonal(matrix, fmpq(1))
    return matrix


def from_fractions(rows: Any) -> Exact:
    """The matrix with these rows of `Fraction`."""
    return np.array([[to_fmpq(x) if x else _ZERO for x in row] for row in rows], dtype=object)


def product(a: Exact, b: Exact) -> Exact:
    """A·B, at a cost that follows the non-zero entries."""
    result, (rows, inner) = zeros(len(a), b.shape[1]), a.nonzero()
    filled = [[(j, value) for j, value in enumerate(row) if value] for row in b.tolist()]
    for i, k, factor in zip(rows.tolist(), inner.tolist(), a[rows, inner].tolist(), strict=True):
        row = result[i]
        for j, value in filled[k]:
            row[j] += factor * value
    return result


def _to_flint(a: Exact) -> fmpq_mat:
    return fmpq_mat(*a.shape, a.ravel().tolist())


def _from_flint(a: fmpq_mat) -> Exact:
    return np.fromiter(a.entries(), object, a.nrows() * a.ncols()).reshape(a.nrows(), a.ncols())


def inverse(a: Exact) -> Exact:
    """A⁻¹."""
    return _from_flint(_to_flint(a).inv())


def null_space(a: Exact) -> Exact:
    """Rows that span {x : Ax = 0}."""
    reduced, rank = _to_flint(a).rref()
    rows = _from_flint(reduced)[:rank]
    pivots = [next(j for j, entry in enumerate(row) if entry) for row in rows.tolist()]
    free = np.delete(np.arange(a.shape[1]), pivots)
    basis = zeros(len(free), a.shape[1])
    basis[np.arange(len(free)), free], basis[:, pivots] = fmpq(1), -rows[:, free].T
    return basis


def orthogonal(rows: Exact) -> Exact:
    """Gram–Schmidt. Dependent rows are left out, and each row's largest entry has size 1."""
    found: list[tuple[Exact, fmpq]] = []
    for row in rows:
        for earlier, square in found:
            row = row - earlier * (row @ earlier / square)
        if row.astype(bool).any():
            row = row / max(abs(row))
            found.append((row, row @ row))
    return np.array([row for row, _ in found], dtype=object).reshape(len(found), rows.shape[1])


def squares(omega: Exact) -> tuple[Exact, Exact]:
    """F and positive ω with Ω = Fᵀ diag(ω) F, for a positive semi-definite Ω."""
    rest, rows, weights = omega.copy(), [], []
    for i in range(len(omega)):
        if (pivot := rest[i, i]) != 0:
            rows.append(rest[i] / pivot)
            weights.append(pivot)
            rest -= product(rest[i][:, None], rows[-1][None])
    root = np.array(rows, dtype=object).reshape(len(rows), len(omega))
    return root, np.array(weights, dtype=object)
