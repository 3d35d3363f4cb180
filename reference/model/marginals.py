"""The functions of one basis. A term's functions are products of such marginals."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, singledispatch
from typing import TYPE_CHECKING

from flint import arb_mat, ctx, fmpq, fmpq_mat

from exactgam.errors import InputError
from exactgam.penalties import Penalty
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    Scalar,
    column,
    identity,
    nonzeros,
    sparse,
)
from exactgam.reference.bases import Basis, basis_of, differences
from exactgam.reference.model.precision import LEAST_BITS, midpoint, midpoints
from exactgam.terms import BaseTerm, Columns, Curve, Indicators, Linear
from exactgam.values.columns import Column, is_array
from exactgam.values.levels import Level

if TYPE_CHECKING:
    from exactgam.reference.model.row_sums import Cells

TableColumns = Mapping[str, Column]
Row = list[tuple[int, Scalar]]
"""The entries of a design row that may be non-zero, each with its column."""

Entry = tuple[int, int, Scalar]


def exact_column(values: Column) -> list[fmpq]:
    """A numeric column as FLINT's rationals."""
    return [fmpq(*v.as_integer_ratio()) for v in (values.tolist() if is_array(values) else values)]


class Marginal:
    """`size` functions of some columns. A new basis needs `size`, `rows` and its penalty, `omega`.

    The functions listed in `irrational` have balls for values, at the current precision; all others
    have rationals. The null space of a penalty in balls must show in entries that are exactly zero.
    """

    size: int
    irrational: Sequence[int] = ()
    orthogonal_to = 0
    """How many monomials the irrational functions are orthogonal to, over the training rows."""
    declares_coefficients = True

    @property
    def exact(self) -> bool:
        """Whether every value is rational."""
        return not self.irrational

    def rows(self, table: TableColumns) -> list[Row]:
        """The functions' values at each row of a table."""
        raise NotImplementedError

    def slopes(self, table: TableColumns) -> list[Row] | None:
        """The derivatives of functions of one numeric column at each row, or else None."""
        return None

    def cells(self, table: TableColumns) -> "Cells":
        """The values by cell, for sums over many rows. The import is late, as it loads NumPy."""
        from exactgam.reference.model.row_sums import Cells

        return Cells.from_rows(self.size, self.rows(table))

    @property
    def to_declared(self) -> fmpq_mat | None:
        """C, which turns working coefficients into declared ones; None for C = I."""
        return None

    @property
    def zero_functions(self) -> fmpq_mat:
        """A basis of the combinations that are the zero function."""
        return fmpq_mat(self.size, 0)

    @property
    def constant(self) -> fmpq_mat | None:
        """A combination that is the function 1, if there is one."""
        return None

    def metric(self) -> Iterable[Entry]:
        """The entries of M, where θᵀMθ is the squared norm of the declared coefficients."""
        convert = self.to_declared
        return nonzeros(identity(self.size) if convert is None else convert.transpose() * convert)

    def differences(self, order: int) -> fmpq_mat:
        """The differences of the declared coefficients, as rows."""
        return differences(self.size, order)

    def omega(self, form: Penalty) -> Matrix:
        """Ω on the working coefficients. A basis adds the `derivative` penalties that it has."""
        if form.derivative is not None:
            raise InputError("the reference has no derivative penalty for this basis")
        if form.difference is None:
            declared = form.exact_matrix()
        else:
            root = self.differences(form.difference)
            declared = root.transpose() * root
        convert = self.to_declared
        return declared if convert is None else convert.transpose() * declared * convert

    @cached_property
    def rounded(self) -> "Marginal":
        """The same functions with every ball replaced by its midpoint."""
        return self if self.exact else _Rounded(self)


class _Rounded(Marginal):
    def __init__(self, balls: Marginal) -> None:
        self.balls, self.size, self.orthogonal_to = balls, balls.size, balls.orthogonal_to
        self.declares_coefficients = balls.declares_coefficients

    @staticmethod
    def _round(rows: list[Row]) -> list[Row]:
        return [[(j, midpoint(value)) for j, value in row] for row in rows]

    def rows(self, table: TableColumns) -> list[Row]:
        with ctx.workprec(LEAST_BITS):
            return self._round(self.balls.rows(table))

    def slopes(self, table: TableColumns) -> list[Row] | None:
        with ctx.workprec(LEAST_BITS):
            slopes = self.balls.slopes(table)
        return slopes and self._round(slopes)

    @property
    def to_declared(self) -> fmpq_mat | None:
        return self.balls.to_declared

    @property
    def zero_functions(self) -> fmpq_mat:
        return self.balls.zero_functions

    @property
    def constant(self) -> fmpq_mat | None:
        return self.balls.constant

    def metric(self) -> Iterable[Entry]:
        with ctx.workprec(LEAST_BITS):
            return [(i, j, midpoint(value)) for i, j, value in self.balls.metric()]

    def omega(self, form: Penalty) -> fmpq_mat:
        with ctx.workprec(LEAST_BITS):
            omega = midpoints(self.balls.omega(form))
        return (omega + omega.transpose()) / 2


class Polynomials(Marginal):
    """A basis of piecewise polynomials in the column `x`."""

    def __init__(self, x: str, basis: Basis) -> None:
        self.x, self.basis, self.size = x, basis, basis.size

    def rows(self, table: TableColumns) -> list[Row]:
        return list(map(self.basis.at, exact_column(table[self.x])))

    def slopes(self, table: TableColumns) -> list[Row]:
        return list(map(self.basis.slope_at, exact_column(table[self.x])))

    def cells(self, table: TableColumns) -> "Cells":
        from exactgam.reference.model.row_sums import Cells

        return Cells.polynomials(self.basis, table[self.x])

    @property
    def to_declared(self) -> fmpq_mat | None:
        return self.basis.to_declared

    @property
    def zero_functions(self) -> fmpq_mat:
        return self.basis.relations[0]

    @property
    def constant(self) -> fmpq_mat | None:
        return self.basis.relations[1]

    def differences(self, order: int) -> fmpq_mat:
        return differences(self.size, order, wrap=self.basis.periodic)

    def omega(self, form: Penalty) -> fmpq_mat:
        if form.derivative is None:
            return super().omega(form)
        return self.basis.integrals(form.derivative)


class LevelIndicators(Marginal):
    """One indicator for each listed level of the column `x`. They are all 0 at any other level.

    `complete` says that the training rows can have no other, so that the indicators sum to 1.
    """

    def __init__(self, x: str, levels: Sequence[Level], complete: bool) -> None:
        self.x, self.size, self.complete = x, len(levels), complete
        self.index = {level: i for i, level in enumerate(levels)}

    def rows(self, table: TableColumns) -> list[Row]:
        one, index = fmpq(1), self.index
        return [[(index[level], one)] if level in index else [] for level in table[self.x]]

    def cells(self, table: TableColumns) -> "Cells":
        from exactgam.reference.model.row_sums import Cells

        codes = [self.index.get(level, self.size) for level in table[self.x]]
        return Cells.levels(self.size, codes)

    @property
    def constant(self) -> fmpq_mat | None:
        return column([1] * self.size) if self.complete else None


class GivenColumns(Marginal):
    """Numeric columns as they stand."""

    def __init__(self, *names: str) -> None:
        self.names, self.size = names, len(names)

    def rows(self, table: TableColumns) -> list[Row]:
        columns = [exact_column(table[name]) for name in self.names]
        return [list(enumerate(row)) for row in zip(*columns, strict=True)]

    def slopes(self, table: TableColumns) -> list[Row] | None:
        return [[(0, fmpq(1))] for _ in table[self.names[0]]] if self.size == 1 else None

    def cells(self, table: TableColumns) -> "Cells":
        from exactgam.reference.model.row_sums import Cells

        return Cells.given([table[name] for name in self.names])


@singledispatch
def marginal_of(term: BaseTerm, training: TableColumns) -> Marginal:
    """The functions of a term or margin with explicit knots. A new basis registers here.

    A basis of piecewise polynomials can register with `reference.bases.basis_of` instead.
    """
    if not isinstance(term, Curve):
        raise InputError(f"the reference has no basis {term.basis!r}")
    return Polynomials(term.x, basis_of(term))


@marginal_of.register
def _(term: Linear, training: TableColumns) -> Marginal:
    return GivenColumns(term.x)


@marginal_of.register
def _(term: Columns, training: TableColumns) -> Marginal:
    return GivenColumns(*term.columns)


@marginal_of.register
def _(term: Indicators, training: TableColumns) -> Marginal:
    return LevelIndicators(term.x, term.levels or (), complete=term.reference is None)


def kronecker_rows(sizes: Sequence[int], parts: Sequence[list[Row]]) -> list[Row]:
    """Row by row, the Kronecker product of designs of these sizes. The last varies fastest."""
    first = parts[0]
    for size, others in zip(sizes[1:], parts[1:], strict=True):
        pairs = zip(first, others, strict=True)
        first = [[(i * size + j, u * v) for i, u in a for j, v in b] for a, b in pairs]
    return first


def dense(rows: Sequence[Row], size: int, exact: bool = True) -> Matrix:
    """The matrix with these rows, in rationals or else in balls."""
    entries = ((i, j, value) for i, row in enumerate(rows) for j, value in row)
    return sparse(len(rows), size, entries, fmpq_mat if exact else arb_mat)


def monomials(points: Sequence[Sequence[fmpq]], exponents: Sequence[Sequence[int]]) -> fmpq_mat:
    """The monomials with these exponents, one row for each point."""
    matrix = fmpq_mat(len(points), len(exponents))
    for i, point in enumerate(points):
        for j, powers in enumerate(exponents):
            value = fmpq(1)
            for coordinate, power in zip(point, powers, strict=True):
                value *= coordinate**power
            matrix[i, j] = value
    return matrix


def points_of(table: TableColumns, names: Sequence[str]) -> list[tuple[fmpq, ...]]:
    """The rows of some numeric columns."""
    return list(zip(*(exact_column(table[name]) for name in names), strict=True))


def zeroed(row: fmpq_mat, columns: Sequence[int]) -> fmpq_mat:
    """A row with zeros in the columns of irrational functions, where the true value is zero."""
    for j in columns:
        row[0, j] = 0
    return row
