"""A term's space of functions: its rows and its constraint, in working coordinates.

One *copy* of a term is the products of its marginals. A factor `by` repeats the copy for each
level, and a numeric `by` multiplies it.
"""

import math
import operator
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import product

from flint import arb_mat, fmpq_mat

from exactgam.reference.arithmetic.balls import Undecided
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    hstack,
    identity,
    is_zero,
    kron,
    nonzeros,
    null_space,
    sparse,
    take,
)
from exactgam.reference.model.marginals import (
    GivenColumns,
    LevelIndicators,
    Marginal,
    Row,
    TableColumns,
    kronecker_rows,
    marginal_of,
    zeroed,
)
from exactgam.reference.model.precision import refined
from exactgam.reference.model.term_penalties import Penalties
from exactgam.reference.model.thin_plate import functions as _registers_thin_plate  # noqa: F401
from exactgam.terms import BaseTerm

_FEW_ROWS = 500


class Space:
    """The functions of one term with explicit knots, given the training rows.

    `balls` is the space of which this one is the `rounded` twin, if it is one.
    """

    def __init__(
        self, term: BaseTerm, training: TableColumns, balls: "Space | None" = None
    ) -> None:
        self.term, self.training, self.balls = term, training, balls or self
        self.marginals: list[Marginal] = (
            [marginal.rounded for marginal in balls.marginals]
            if balls
            else [marginal_of(part, training) for part in term.marginals]
        )
        self.exact = all(marginal.exact for marginal in self.marginals)
        self.copy_size = math.prod(marginal.size for marginal in self.marginals)
        self.size = term.copies * self.copy_size
        self.levels = self.multiplier = None
        if term.by and term.by_levels:
            self.levels = LevelIndicators(term.by, term.by_levels, complete=not term.by_reference)
        elif term.by:
            self.multiplier = GivenColumns(term.by)

    @cached_property
    def rounded(self) -> "Space":
        """The same space in rationals: see `precision`."""
        return self if self.exact else Space(self.term, self.training, self)

    @cached_property
    def penalties(self) -> Penalties:
        """The term's penalties on one copy."""
        return Penalties(self)

    @cached_property
    def irrational(self) -> list[int]:
        """The functions of one copy whose true values are irrational."""
        flags = ([j in m.irrational for j in range(m.size)] for m in self.balls.marginals)
        return [] if self.balls.exact else [k for k, own in enumerate(product(*flags)) if any(own)]

    def repeated(self, matrix: Matrix) -> Matrix:
        """A matrix on one copy, repeated along the diagonal for all of them."""
        return kron(identity(self.term.copies), matrix) if self.levels else matrix

    # The functions.

    @property
    def factors(self) -> list[Marginal]:
        """The marginals and the `by`, whose Kronecker product is a row unless it is `shifted`."""
        return [factor for factor in (self.levels, *self.marginals, self.multiplier) if factor]

    def _with_by(self, rows: list[Row], table: TableColumns) -> list[Row]:
        sizes, parts = [self.copy_size], [rows]
        if self.levels:
            sizes, parts = [self.levels.size, *sizes], [self.levels.rows(table), *parts]
        elif self.multiplier:
            sizes, parts = [*sizes, 1], [*parts, self.multiplier.rows(table)]
        return kronecker_rows(sizes, parts)

    def _products(self, table: TableColumns) -> list[Row]:
        sizes = [marginal.size for marginal in self.marginals]
        return kronecker_rows(sizes, [marginal.rows(table) for marginal in self.marginals])

    def rows(self, table: TableColumns) -> list[Row]:
        """The uncentred design at the rows of a table."""
        rows = self._products(table)
        if self.shifted:
            shift = [(j, -value) for _, j, value in nonzeros(self.shift)]
            rows = [_added(row, shift) for row in rows]
        return self._with_by(rows, table)

    def slopes(self, table: TableColumns) -> list[Row] | None:
        """The derivatives of the functions in the term's one numeric column; else None."""
        numeric = [bool(part.numeric_inputs) for part in self.term.marginals]
        if len(self.term.numeric_inputs) != 1 or self.term.by in self.term.numeric_inputs:
            return None
        pairs = zip(self.marginals, numeric, strict=True)
        parts = [marginal.slopes(table) if own else marginal.rows(table) for marginal, own in pairs]
        if any(part is None for part in parts):
            return None
        sizes = [marginal.size for marginal in self.marginals]
        return self._with_by(kronecker_rows(sizes, [part or [] for part in parts]), table)

    @cached_property
    def to_declared(self) -> fmpq_mat | None:
        """C, which turns working coefficients into declared ones; None for C = I."""
        if all(marginal.to_declared is None for marginal in self.marginals):
            return None
        parts = (
            identity(m.size) if m.to_declared is None else m.to_declared for m in self.marginals
        )
        return self.repeated(reduce(kron, parts))

    @property
    def declares_coefficients(self) -> bool:
        """Whether the problem defines coefficients for these functions."""
        return all(marginal.declares_coefficients for marginal in self.marginals)

    @cached_property
    def constant(self) -> fmpq_mat | None:
        """The coefficients of the function 1 in one copy, if the margins' constraints allow it."""
        ones = [marginal.constant for marginal in self.marginals]
        if any(one is None for one in ones) or self._constrained_margins:
            return None
        return reduce(kron, ones)

    def redundant(self, centred: bool) -> fmpq_mat:
        """A basis of the combinations that are the zero function, after centring if `centred`."""
        # Only a lone basis can have dependent functions: validation keeps them out of a margin.
        zero = fmpq_mat(self.size, 0)
        if len(self.marginals) == 1 and self.marginals[0].zero_functions.ncols():
            zero = self.repeated(self.marginals[0].zero_functions)
        if not centred or self.constant is None or self.multiplier:
            return zero
        if self.levels is None:
            return hstack([zero, self.constant])
        ones = self.levels.constant
        return zero if ones is None else hstack([zero, kron(ones, self.constant)])

    # The constraint.

    @property
    def _constrained_margins(self) -> list[int]:
        parts = self.term.marginals
        return [m for m, part in enumerate(parts) if part.sums_to_zero and len(parts) > 1]

    @cached_property
    def shifted(self) -> bool:
        """Whether each irrational function has its mean subtracted, to keep `means` rational."""
        if not (self.irrational and self.term.sums_to_zero):
            return False
        if len(self.marginals) == 1 and self.marginals[0].orthogonal_to:
            return False
        if self.constant is None or not is_zero(take(self.constant, self.irrational)):
            raise Undecided(f"{self.term.label}: its constraint is irrational")
        return True

    @refined
    def shift(self) -> Matrix:
        """The row of what is taken from each function of a `shifted` space."""
        means = _means(self.marginals, self.training)
        entries = ((0, j, means[0, j]) for j in self.irrational)
        return sparse(1, self.copy_size, entries, type(means))

    @cached_property
    def means(self) -> fmpq_mat:
        """For a term that sums to zero, the row m of one copy's means over the training rows."""
        _ = self.shifted
        return zeroed(_means(self.rounded.marginals, self.training), self.irrational)

    @cached_property
    def margin_means(self) -> list[fmpq_mat]:
        """For each margin, its row of means if it is constrained, and else no row."""
        rows = [fmpq_mat(0, marginal.size) for marginal in self.marginals]
        for m in self._constrained_margins:
            marginal = self.balls.marginals[m]
            if not (marginal.exact or marginal.orthogonal_to):
                raise Undecided(f"{self.term.label}: a margin's constraint is irrational")
            rows[m] = zeroed(_means([marginal.rounded], self.training), marginal.irrational)
        return rows

    @cached_property
    def constrained(self) -> fmpq_mat | None:
        """A basis of the coefficients of one copy that meet its constraints, if any."""
        if not self._constrained_margins:
            return null_space(self.means) if self.term.sums_to_zero else None
        basis = reduce(kron, map(null_space, self.margin_means))
        return basis * null_space(self.means * basis) if self.term.sums_to_zero else basis

    @cached_property
    def centring(self) -> fmpq_mat | None:
        """K, which centres a function by taking its mean from it, in every copy and margin that
        sums to zero and holds the constant. None for K = I."""
        if self._constrained_margins:
            pairs = zip(self.marginals, self.margin_means, strict=True)
            parts = (_less_mean(m.size, m.constant, means) for m, means in pairs)
            return self.repeated(reduce(kron, parts))
        if not self.term.sums_to_zero or self.constant is None:
            return None
        return self.repeated(_less_mean(self.copy_size, self.constant, self.means))


def _added(row: Row, other: Row) -> Row:
    entries = dict(row)
    for j, value in other:
        entries[j] = entries.get(j, 0) + value
    return list(entries.items())


def _less_mean(size: int, constant: fmpq_mat | None, means: fmpq_mat) -> fmpq_mat:
    centred = constant is not None and means.nrows()
    return identity(size) - constant * means if centred else identity(size)


def _means(marginals: Sequence[Marginal], table: TableColumns) -> Matrix:
    """The row of the means of the marginals' products over a table."""
    sizes, count = [marginal.size for marginal in marginals], len(next(iter(table.values())))
    exact = all(marginal.exact for marginal in marginals)
    if exact and count > _FEW_ROWS:
        from exactgam.reference.model.row_sums import Cells

        cells = reduce(operator.mul, (marginal.cells(table) for marginal in marginals))
        entries = Cells.levels(1, [0] * count).cross(cells)
    else:
        rows = kronecker_rows(sizes, [marginal.rows(table) for marginal in marginals])
        entries = [(0, j, value) for row in rows for j, value in row]
    return sparse(1, math.prod(sizes), entries, fmpq_mat if exact else arb_mat) / count
