"""The design X = [1 X₁ … X_d] at the rows of one table: uncentred, in the working bases."""

import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_mat

from exactgam.errors import LimitError
from exactgam.limits import MAX_BALL_ENTRIES, MAX_DENSE_ENTRIES
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    Scalar,
    hstack,
    is_zero,
    row_products,
    scale_rows,
    sparse,
    take,
)
from exactgam.reference.model.marginals import GivenColumns, Row, TableColumns, dense, exact_column
from exactgam.reference.model.precision import refined
from exactgam.reference.model.term_spaces import Space

if TYPE_CHECKING:
    from exactgam.reference.model.row_sums import Cells

_FEW_ENTRIES = 8_000


class Design:
    """X, with the intercept's column first if there is one. Term j has the columns `blocks[j]`.

    Unless it is `exact`, the `irrational` columns hold balls at the current precision.
    """

    def __init__(self, spaces: Sequence[Space], intercept: bool, table: TableColumns) -> None:
        self.spaces, self.intercept, self.table = spaces, intercept, table
        self.rows = len(next(iter(table.values())))
        edges = list(accumulate((space.size for space in spaces), initial=int(intercept)))
        self.blocks = [range(a, b) for a, b in pairwise(edges)]
        self.size, self.exact = edges[-1], all(space.exact for space in spaces)

    @cached_property
    def irrational(self) -> list[int]:
        """The columns that hold balls."""
        pairs = ((s, b) for s, b in zip(self.spaces, self.blocks, strict=True) if not s.exact)
        return [start + j for s, b in pairs for start in b[:: s.copy_size] for j in s.irrational]

    def is_irrational(self, directions: fmpq_mat) -> bool:
        """Whether some vectors of coefficients involve a column of balls."""
        return not (self.exact or is_zero(take(directions, self.irrational)))

    @cached_property
    def rounded(self) -> "Design":
        """The same design in rationals: see `precision`."""
        if self.exact:
            return self
        return Design([space.rounded for space in self.spaces], self.intercept, self.table)

    def with_matrix(self, matrix: fmpq_mat) -> "Design":
        """A design of the same shape whose entries are given."""
        rows = [[(j, value) for j, value in enumerate(row) if value] for row in matrix.tolist()]
        return _GivenDesign(self.rounded, lambda: rows)

    def slopes(self, term: int) -> "Design | None":
        """The design of a term's derivative in its one numeric column; None for another term.

        It has the term's columns alone. At a knot the derivative is from the right.
        """
        space, alone = self.spaces[term], Design([self.spaces[term]], False, self.table)
        if space.slopes({name: column[:1] for name, column in self.table.items()}) is None:
            return None
        twin = _GivenDesign(alone.rounded, lambda: space.rounded.slopes(self.table) or [])
        return (
            twin
            if space.exact
            else _GivenDesign(alone, lambda: space.slopes(self.table) or [], twin)
        )

    def column(self, name: str | None, default: int) -> list[fmpq]:
        """A numeric column of the table, or `default` throughout where none is named."""
        return exact_column(self.table[name]) if name else [fmpq(default)] * self.rows

    def only(self, term: int) -> "Design":
        """The design Xⱼ of one term."""
        return type(self)([self.spaces[term]], False, self.table)

    def _rows(self) -> list[Row]:
        rows: list[Row] = [[(0, fmpq(1))] * self.intercept for _ in range(self.rows)]
        for block, space in zip(self.blocks, self.spaces, strict=True):
            for row, entries in zip(rows, space.rows(self.table), strict=True):
                row += [(block.start + j, value) for j, value in entries]
        return rows

    @refined
    def sparse_rows(self) -> list[Row]:
        """The entries of X that may be non-zero, row by row."""
        return self._rows()

    @refined
    def matrix(self) -> Matrix:
        """X as a dense matrix."""
        limit = MAX_DENSE_ENTRIES if self.exact else MAX_BALL_ENTRIES
        if self.rows * self.size > limit:
            raise LimitError(
                f"this needs the whole {self.rows} × {self.size} design, which is past the "
                f"reference's limit of {limit} entries"
            )
        return dense(self.sparse_rows, self.size, self.exact)

    @refined
    def parts(self) -> list[Matrix]:
        """Each term's Xⱼ as a dense matrix."""
        return [take(self.matrix, None, block) for block in self.blocks]

    def _means(self) -> Matrix:
        return fmpq_mat(1, self.rows, [1] * self.rows) * self.matrix / self.rows

    @refined
    def means(self) -> Matrix:
        """The unweighted mean of each column, as one row."""
        return self._means()

    def moments(self, weights: str | None, response: str, offset: str | None) -> Matrix:
        """[X z]ᵀW[X z] for z = response − offset, each given by its column's name."""
        z = [y - o for y, o in zip(self.column(response, 0), self.column(offset, 0), strict=True)]
        both = hstack([self.matrix, fmpq_mat(self.rows, 1, z)])
        return both.transpose() * (scale_rows(self.column(weights, 1), both) if weights else both)

    def _for(self, coefficients: Matrix) -> "Design":
        """The design to multiply these coefficients by: the rational one, if that is exact."""
        rational = isinstance(coefficients, fmpq_mat) and not self.is_irrational(coefficients)
        return self.rounded if rational else self

    def term_times(self, term: int, coefficients: Matrix) -> list[Scalar]:
        """Xⱼθⱼ, for a vector of all the coefficients."""
        part = self._for(coefficients).parts[term]
        return list((part * take(coefficients, self.blocks[term])).entries())

    def times(self, coefficients: Matrix) -> list[Scalar]:
        """Xθ."""
        return list((self._for(coefficients).matrix * coefficients).entries())

    def variances(self, covariance: Matrix) -> list[Scalar]:
        """The diagonal of XVXᵀ."""
        product = self.matrix * covariance
        return row_products(product, type(product)(self.matrix))


class _GivenDesign(Design):
    """A design shaped like another, whose rows a function gives."""

    def __init__(
        self, like: Design, rows: Callable[[], list[Row]], rounded: Design | None = None
    ) -> None:
        super().__init__(like.spaces, like.intercept, like.table)
        self._given, self.rounded = rows, rounded or self

    def _rows(self) -> list[Row]:
        return self._given()

    def only(self, term: int) -> Design:
        block = self.blocks[term]

        def rows() -> list[Row]:
            return [
                [(j - block.start, v) for j, v in row if j in block] for row in self.sparse_rows
            ]

        twin = None if self.exact else self.rounded.only(term)
        return _GivenDesign(Design([self.spaces[term]], False, self.table), rows, twin)


class LongDesign(Design):
    """The same operations on many rows, cell by cell, so that the dense X is never built."""

    @cached_property
    def _ones(self) -> "Cells":
        from exactgam.reference.model.row_sums import Cells

        return Cells.levels(1, [0] * self.rows)

    @cached_property
    def _terms(self) -> list["Cells"]:
        factors = ((f.cells(self.table) for f in space.factors) for space in self.spaces)
        return [reduce(operator.mul, cells) for cells in factors]

    @property
    def _placed(self) -> list[tuple[int, "Cells"]]:
        starts = (block.start for block in self.blocks)
        return [*[(0, self._ones)] * self.intercept, *zip(starts, self._terms, strict=True)]

    def _means(self) -> fmpq_mat:
        sums = ((0, at + j, v) for at, cells in self._placed for _, j, v in self._ones.cross(cells))
        return sparse(1, self.size, sums) / self.rows

    def moments(self, weights: str | None, response: str, offset: str | None) -> fmpq_mat:
        names = [response, offset] if offset else [response]
        placed = [*self._placed, (self.size, GivenColumns(*names).cells(self.table))]
        weighting = GivenColumns(weights).cells(self.table) if weights else None
        moments = fmpq_mat(self.size + len(names), self.size + len(names))
        for k, (row, cells) in enumerate(placed):
            left = cells * weighting if weighting else cells
            for col, right in placed[k:]:
                for i, j, value in left.cross(right):
                    moments[row + i, col + j] = moments[col + j, row + i] = value
        if not offset:
            return moments
        size = self.size + 1
        less = sparse(
            size + 1, size, chain([(size, self.size, -1)], ((i, i, 1) for i in range(size)))
        )
        return less.transpose() * moments * less

    def term_times(self, term: int, coefficients: Matrix) -> list[Scalar]:
        return list(self._terms[term].times(take(coefficients, self.blocks[term])))

    def times(self, coefficients: Matrix) -> list[Scalar]:
        parts = (
            cells.times(take(coefficients, range(at, at + cells.size)))
            for at, cells in self._placed
        )
        return list(reduce(operator.add, parts))

    def variances(self, covariance: Matrix) -> list[Scalar]:
        alike = defaultdict(list)
        for i, row in enumerate(self.sparse_rows):
            alike[tuple(j for j, _ in row)].append(i)
        variances: dict[int, Scalar] = {}
        for columns, rows in alike.items():
            if not columns:
                variances.update(dict.fromkeys(rows, fmpq(0)))
                continue
            x = type(covariance)([[value for _, value in self.sparse_rows[i]] for i in rows])
            products = row_products(x * take(covariance, columns, columns), x)
            variances.update(zip(rows, products, strict=True))
        return [variances[i] for i in range(self.rows)]


def design_at(spaces: Sequence[Space], intercept: bool, table: TableColumns) -> Design:
    """The design of a table, in the form that suits its size."""
    design = Design(spaces, intercept, table)
    long = design.exact and design.rows * design.size > _FEW_ENTRIES
    return LongDesign(spaces, intercept, table) if long else design
