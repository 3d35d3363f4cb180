"""A term's space of functions: its rows, its penalties and its redundant directions.

Every term is a product of factors: the levels of a factor `by`, then its own basis or margins,
then a numeric `by`. A design row is the Kronecker product of the factors' rows.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any

from flint import fmpq, fmpq_mat

from exactgam.penalties import Penalty
from exactgam.reference.arithmetic.linalg import column, hstack, identity, kron
from exactgam.reference.bases import Basis, basis_of, differences
from exactgam.terms import BaseTerm
from exactgam.values.columns import Column, is_array
from exactgam.values.levels import Level
from exactgam.values.numbers import to_fmpq

if TYPE_CHECKING:
    from exactgam.reference.model.row_sums import Cells

Table = Mapping[str, Column]
Row = list[tuple[int, fmpq]]
"""The entries of a design row that may be non-zero, each with its column."""


def exact_column(values: Column) -> list[fmpq]:
    """A numeric column as FLINT's rationals."""
    return [fmpq(*v.as_integer_ratio()) for v in (values.tolist() if is_array(values) else values)]


class Factor:
    """`size` functions of some columns.

    `relations` are the combinations that are the zero function, and one that is the constant 1.
    """

    size: int

    def rows(self, table: Table) -> list[Row]:
        """The functions' values at each row of a table."""
        raise NotImplementedError

    def cells(self, table: Table) -> "Cells":
        """The same values in the form that suits many rows. It needs NumPy, so it loads late."""
        raise NotImplementedError

    @property
    def to_declared(self) -> fmpq_mat | None:
        """C, which turns working coefficients into declared ones; None for C = I."""
        return None

    @property
    def relations(self) -> tuple[fmpq_mat, fmpq_mat | None]:
        return fmpq_mat(self.size, 0), None

    def omega(self, penalty: Penalty) -> fmpq_mat:
        """Ω in working coordinates."""
        if penalty.difference is not None:
            root = differences(self.size, penalty.difference)
            return root.transpose() * root
        given = fmpq_mat([list(map(to_fmpq, row)) for row in penalty.matrix or penalty.root or ()])
        return given if penalty.matrix else given.transpose() * given


class Polynomials(Factor):
    """A basis of piecewise polynomials in the column `x`."""

    def __init__(self, term: Any) -> None:
        self.x: str = term.x
        self.basis: Basis = basis_of(term)
        self.size = self.basis.size

    def rows(self, table: Table) -> list[Row]:
        return list(map(self.basis.at, exact_column(table[self.x])))

    def cells(self, table: Table) -> "Cells":
        from exactgam.reference.model.row_sums import Cells

        return Cells.polynomials(self.basis, table[self.x])

    @property
    def to_declared(self) -> fmpq_mat | None:
        return self.basis.to_declared

    @property
    def relations(self) -> tuple[fmpq_mat, fmpq_mat | None]:
        return self.basis.relations

    def omega(self, penalty: Penalty) -> fmpq_mat:
        if penalty.derivative is None:
            return super().omega(penalty)
        return self.basis.integrals(penalty.derivative)


class Levels(Factor):
    """One indicator for each level of the column `x`."""

    def __init__(self, x: str, levels: Sequence[Level]) -> None:
        self.x, self.size = x, len(levels)
        self.index = {level: i for i, level in enumerate(levels)}

    def rows(self, table: Table) -> list[Row]:
        one = fmpq(1)
        return [[(self.index[level], one)] for level in table[self.x]]

    def cells(self, table: Table) -> "Cells":
        from exactgam.reference.model.row_sums import Cells

        return Cells.levels(self.size, [self.index[level] for level in table[self.x]])

    @property
    def relations(self) -> tuple[fmpq_mat, fmpq_mat | None]:
        return fmpq_mat(self.size, 0), column([1] * self.size)


class Given(Factor):
    """Numeric columns as they stand."""

    def __init__(self, *names: str) -> None:
        self.names, self.size = names, len(names)

    def rows(self, table: Table) -> list[Row]:
        columns = [exact_column(table[name]) for name in self.names]
        return [list(enumerate(row)) for row in zip(*columns, strict=True)]

    def cells(self, table: Table) -> "Cells":
        from exactgam.reference.model.row_sums import Cells

        return Cells.given([table[name] for name in self.names])


_FACTORS: dict[str, Callable[[Any], Factor]] = {
    "linear": lambda term: Given(term.x),
    "matrix": lambda term: Given(*term.columns),
    "factor": lambda term: Levels(term.x, term.levels),
    "random": lambda term: Levels(term.x, term.levels),
}
"""Any other basis is made of piecewise polynomials, and is registered in `bases`."""


@dataclass(frozen=True)
class Omega:
    """One penalty: the square matrix, and the coefficient at which its block starts."""

    start: int
    matrix: fmpq_mat


class Space:
    """The functions of one term with explicit knots, in working coordinates."""

    def __init__(self, term: BaseTerm) -> None:
        self.term = term
        self.parts: Sequence[Any] = getattr(term, "margins", (term,))
        self.margins = [_FACTORS.get(dict(p)["basis"], Polynomials)(p) for p in self.parts]
        self.factors = list(self.margins)
        if term.by and term.by_levels:
            self.factors.insert(0, Levels(term.by, term.by_levels))
        elif term.by:
            self.factors.append(Given(term.by))
        self.size = math.prod(factor.size for factor in self.factors)

    def rows(self, table: Table) -> list[Row]:
        """The uncentred design at the rows of a table."""
        rows = self.factors[0].rows(table)
        for factor in self.factors[1:]:
            pairs = zip(rows, factor.rows(table), strict=True)
            rows = [[(i * factor.size + j, u * v) for i, u in a for j, v in b] for a, b in pairs]
        return rows

    @cached_property
    def to_declared(self) -> fmpq_mat | None:
        """C, which turns working coefficients into declared ones; None for C = I."""
        if all(factor.to_declared is None for factor in self.factors):
            return None
        return reduce(kron, map(_conversion, self.factors))

    @cached_property
    def omegas(self) -> list[Omega]:
        """The penalties, in the order of the term's `lambdas`."""
        matrices = []
        for part, margin in zip(self.parts, self.margins, strict=True):
            if part.penalised:
                # The identity on another margin's declared coefficients is CᵀC on working ones.
                forms = [
                    margin.omega(part.roughness)
                    if other is margin
                    else _conversion(other).transpose() * _conversion(other)
                    for other in self.margins
                ]
                matrices.append(reduce(kron, forms))
        starts = range(0, self.size, self.size // self.term.copies)
        return [Omega(start, matrix) for start in starts for matrix in matrices]

    def redundant(self, centred: bool) -> fmpq_mat:
        """A basis of the combinations that are the zero function, after centring if `centred`."""
        # Only a lone basis can have dependent functions: validation keeps them out of a margin.
        zero = fmpq_mat(self.size, 0)
        if len(self.margins) == 1 and self.margins[0].relations[0].ncols():
            zero = kron(identity(self.term.copies), self.margins[0].relations[0])
        ones = [factor.relations[1] for factor in self.factors]
        if not centred or any(one is None for one in ones):
            return zero
        return hstack([zero, reduce(kron, ones)])


def _conversion(factor: Factor) -> fmpq_mat:
    return identity(factor.size) if factor.to_declared is None else factor.to_declared
