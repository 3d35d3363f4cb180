"""Matrix operations that FLINT lacks. A `Matrix` holds rationals or balls, and keeps its kind."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_mat, nmod_mat

Matrix: TypeAlias = fmpq_mat | arb_mat
"""Rationals or balls. A vector is a matrix of one column."""

Scalar: TypeAlias = fmpq | arb
"""A rational or a ball."""

Kind: TypeAlias = type[fmpq_mat] | type[arb_mat]
"""The type of a `Matrix`, which says in which numbers to work."""

_PRIME = 4052555153018976349


def column(values: Sequence[Scalar], kind: Kind = fmpq_mat) -> Matrix:
    """The vector with these entries."""
    return kind(len(values), 1, list(values))


def kind_of(*matrices: Matrix) -> Kind:
    """`arb_mat` if any of the matrices holds balls, and else `fmpq_mat`."""
    kind: Kind = arb_mat if any(isinstance(matrix, arb_mat) for matrix in matrices) else fmpq_mat
    return kind


def sparse(
    rows: int, columns: int, entries: Iterable[tuple[int, int, Scalar]], kind: Kind = fmpq_mat
) -> Matrix:
    """The matrix that is the sum of the entries (row, column, value)."""
    matrix = kind(rows, columns)
    for i, j, value in entries:
        matrix[i, j] += value
    return matrix


def nonzeros(matrix: Matrix, row: int = 0, col: int = 0) -> list[tuple[int, int, Scalar]]:
    """The entries that may not be zero, with the top left corner moved to (row, col)."""
    balls = isinstance(matrix, arb_mat)
    return [
        (i, j, value)
        for i, line in enumerate(matrix.tolist(), row)
        for j, value in enumerate(line, col)
        if (not value.is_zero() if balls else value)
    ]


def identity(size: int) -> fmpq_mat:
    """The identity matrix."""
    return sparse(size, size, ((i, i, 1) for i in range(size)))


def take(
    matrix: Matrix, rows: Sequence[int] | None = None, columns: Sequence[int] | None = None
) -> Matrix:
    """The given rows and columns; None stands for all of them."""
    rows = range(matrix.nrows()) if rows is None else rows
    columns = range(matrix.ncols()) if columns is None else columns
    return type(matrix)(len(rows), len(columns), [matrix[i, j] for i in rows for j in columns])


def vstack(parts: Sequence[Matrix]) -> Matrix:
    """The matrices one above another."""
    entries = [entry for part in parts for entry in part.entries()]
    return kind_of(*parts)(sum(part.nrows() for part in parts), parts[0].ncols(), entries)


def hstack(parts: Sequence[Matrix]) -> Matrix:
    """The matrices side by side."""
    return vstack([part.transpose() for part in parts]).transpose()


def block_diagonal(parts: Sequence[Matrix]) -> Matrix:
    """The matrices, square or not, along a diagonal."""
    entries, row, col = [], 0, 0
    for part in parts:
        entries += nonzeros(part, row, col)
        row, col = row + part.nrows(), col + part.ncols()
    return sparse(row, col, entries, kind_of(*parts))


def kron(a: Matrix, b: Matrix) -> Matrix:
    """The Kronecker product, b's index varying fastest."""
    m, n, inner = b.nrows(), b.ncols(), nonzeros(b)
    entries = ((i * m + k, j * n + l, u * v) for i, j, u in nonzeros(a) for k, l, v in inner)
    return sparse(a.nrows() * m, a.ncols() * n, entries, kind_of(a, b))


def scale_rows(factors: Sequence[Scalar], matrix: Matrix) -> Matrix:
    """diag(factors)·matrix."""
    entries = [f * entry for f, row in zip(factors, matrix.tolist(), strict=True) for entry in row]
    return type(matrix)(matrix.nrows(), matrix.ncols(), entries)


def total(values: Sequence[Scalar], kind: Kind = fmpq_mat) -> Scalar:
    """The sum. As a matrix product it reduces one fraction, not one for each term."""
    return (kind(1, len(values), [1] * len(values)) * column(values, kind))[0, 0]


def trace(matrix: Matrix, indices: Iterable[int] | None = None) -> Scalar:
    """The sum of the diagonal, or of the given part of it."""
    indices = range(matrix.nrows()) if indices is None else indices
    return total([matrix[i, i] for i in indices], type(matrix))


def inner(a: Matrix, b: Matrix) -> Scalar:
    """tr(AᵀB): the dot product of two vectors, or of two matrices entry by entry."""
    entries = a.entries()
    return (type(a)(1, len(entries), entries) * column(b.entries(), type(b)))[0, 0]


def row_products(a: Matrix, b: Matrix) -> list[Scalar]:
    """The diagonal of ABᵀ."""
    kind, size = type(a), a.ncols()
    pairs = zip(a.tolist(), b.tolist(), strict=True)
    return [(kind(1, size, u) * kind(size, 1, v))[0, 0] for u, v in pairs]


def is_zero(matrix: fmpq_mat) -> bool:
    """Whether every entry is zero."""
    return not any(matrix.entries())


def _echelon(matrix: fmpq_mat) -> tuple[fmpq_mat, list[int]]:
    reduced, rank = matrix.rref()
    width = range(matrix.ncols())
    return reduced, [next(j for j in width if reduced[i, j]) for i in range(rank)]


def pivots(matrix: fmpq_mat) -> list[int]:
    """The columns that do not depend on the columns before them."""
    return _echelon(matrix)[1]


def null_space(matrix: fmpq_mat) -> fmpq_mat:
    """A matrix whose columns are a basis of {v : Mv = 0}, found exactly.

    The basis is in echelon form: each column's last entry that is not zero is in a later row than
    that of the column before.
    """
    reduced, leading = _echelon(matrix)
    free = sorted(set(range(matrix.ncols())) - set(leading))
    entries = [(j, k, 1) for k, j in enumerate(free)]
    entries += [(p, k, -reduced[i, j]) for k, j in enumerate(free) for i, p in enumerate(leading)]
    return sparse(matrix.ncols(), len(free), entries)


def nullity_bound(matrix: fmpq_mat) -> int:
    """A quick upper bound on dim ker M, almost always equal to it: the nullity modulo a prime."""
    try:
        residues = nmod_mat(matrix.nrows(), matrix.ncols(), matrix.entries(), _PRIME)
    except ZeroDivisionError:
        return int(matrix.ncols())
    return int(matrix.ncols() - residues.rank())


def determinant_bits(matrix: fmpq_mat) -> int:
    """About the bits in the determinant, and so in each entry of the inverse."""
    return sum(max(entry.height_bits() for entry in row) for row in matrix.tolist())


def projector(basis: fmpq_mat) -> fmpq_mat:
    """The orthogonal projection onto the span of independent columns."""
    return basis * (basis.transpose() * basis).solve(basis.transpose())


def generalised_inverse(matrix: fmpq_mat) -> fmpq_mat:
    """The Moore–Penrose inverse of a symmetric matrix."""
    null = projector(null_space(matrix))
    return (matrix + null).inv() - null


@dataclass(frozen=True)
class Subspace:
    """The span of T: the columns `kept` of `frame`, or of the identity where there is no frame.

    Most subspaces here only leave coordinates out, which then costs no arithmetic.
    """

    ambient: int
    kept: tuple[int, ...]
    frame: fmpq_mat | None = None

    @cached_property
    def basis(self) -> fmpq_mat:
        """T itself."""
        if self.frame is not None:
            return take(self.frame, None, self.kept)
        return sparse(self.ambient, len(self.kept), ((i, k, 1) for k, i in enumerate(self.kept)))

    def without(self, directions: fmpq_mat) -> "Subspace":
        """A complement of `directions`, given in this subspace's coordinates.

        They must be in the echelon form of `null_space`. Each then removes its last coordinate.
        """
        columns = directions.transpose().tolist()
        dropped = {max(k for k, entry in enumerate(entries) if entry) for entries in columns}
        kept = tuple(i for k, i in enumerate(self.kept) if k not in dropped)
        return Subspace(self.ambient, kept, self.frame)

    def reduce(self, matrix: Matrix) -> Matrix:
        """TᵀM."""
        if self.frame is None:
            return take(matrix, self.kept)
        return type(matrix)(self.basis).transpose() * matrix

    def restrict(self, form: Matrix) -> Matrix:
        """TᵀMT for a symmetric M."""
        if self.frame is None:
            return take(form, self.kept, self.kept)
        return self.reduce(self.reduce(form).transpose())

    def expand(self, form: Matrix) -> Matrix:
        """TMTᵀ for a symmetric M."""
        return self.lift(self.lift(form).transpose())

    def lift(self, matrix: Matrix) -> Matrix:
        """TM."""
        if self.frame is not None:
            return type(matrix)(self.basis) * matrix
        rows, zeros = dict(zip(self.kept, matrix.tolist(), strict=True)), [0] * matrix.ncols()
        entries = [entry for i in range(self.ambient) for entry in rows.get(i, zeros)]
        return type(matrix)(self.ambient, matrix.ncols(), entries)
