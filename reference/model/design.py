"""The design X = [1 X₁ … X_d] at the rows of one table: exact, uncentred, in working bases."""

import operator
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_mat

from exactgam.errors import LimitError
from exactgam.limits import MAX_DENSE_ENTRIES
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    Scalar,
    hstack,
    row_products,
    scale_rows,
    sparse,
    take,
)
from exactgam.reference.model.term_spaces import Given, Row, Space, Table, exact_column

if TYPE_CHECKING:
    from exactgam.reference.model.row_sums import Cells

_FEW_ENTRIES = 8_000


class Design:
    """X, with the intercept's column first if there is one. Term j has the columns `blocks[j]`."""

    def __init__(self, spaces: Sequence[Space], intercept: bool, table: Table) -> None:
        self.spaces, self.intercept, self.table = spaces, intercept, table
        self.rows = len(next(iter(table.values())))
        edges = list(accumulate((space.size for space in spaces), initial=int(intercept)))
        self.blocks = [range(a, b) for a, b in pairwise(edges)]
        self.size = edges[-1]

    def column(self, name: str | None, default: int) -> list[fmpq]:
        """A numeric column of the table, or `default` throughout where none is named."""
        return exact_column(self.table[name]) if name else [fmpq(default)] * self.rows

    def only(self, term: int) -> "Design":
        """The design Xⱼ of one term."""
        return type(self)([self.spaces[term]], False, self.table)

    @cached_property
    def sparse_rows(self) -> list[Row]:
        """The entries of X that may be non-zero, row by row."""
        rows: list[Row] = [[(0, fmpq(1))] * self.intercept for _ in range(self.rows)]
        for block, space in zip(self.blocks, self.spaces, strict=True):
            for row, entries in zip(rows, space.rows(self.table), strict=True):
                row += [(block.start + j, value) for j, value in entries]
        return rows

    @cached_property
    def matrix(self) -> fmpq_mat:
        """X as a dense matrix."""
        if self.rows * self.size > MAX_DENSE_ENTRIES:
            raise LimitError(
                f"this needs the whole {self.rows} × {self.size} design, which is past the "
                f"reference's limit of {MAX_DENSE_ENTRIES} entries"
            )
        matrix = fmpq_mat(self.rows, self.size)
        for i, row in enumerate(self.sparse_rows):
            for j, value in row:
                matrix[i, j] = value
        return matrix

    @cached_property
    def parts(self) -> list[fmpq_mat]:
        """Each term's Xⱼ as a dense matrix."""
        return [take(self.matrix, None, block) for block in self.blocks]

    @cached_property
    def means(self) -> fmpq_mat:
        """The unweighted mean of each column, as one row."""
        return fmpq_mat(1, self.rows, [1] * self.rows) * self.matrix / self.rows

    def moments(self, weights: str | None, response: str, offset: str | None) -> fmpq_mat:
        """[X z]ᵀW[X z] for z = response − offset, each given by its column's name."""
        z = [y - o for y, o in zip(self.column(response, 0), self.column(offset, 0), strict=True)]
        both = hstack([self.matrix, fmpq_mat(self.rows, 1, z)])
        return both.transpose() * (scale_rows(self.column(weights, 1), both) if weights else both)

    def term_times(self, term: int, coefficients: Matrix) -> list[Scalar]:
        """Xⱼθⱼ, for a vector of all the coefficients."""
        part = type(coefficients)(self.parts[term])
        return list((part * take(coefficients, self.blocks[term])).entries())

    def times(self, coefficients: Matrix) -> list[Scalar]:
        """Xθ."""
        return list((type(coefficients)(self.matrix) * coefficients).entries())

    def variances(self, covariance: Matrix) -> list[Scalar]:
        """The diagonal of XVXᵀ."""
        matrix = type(covariance)(self.matrix)
        return row_products(matrix * covariance, matrix)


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

    @cached_property
    def means(self) -> fmpq_mat:
        sums = ((0, at + j, v) for at, cells in self._placed for _, j, v in self._ones.cross(cells))
        return sparse(1, self.size, sums) / self.rows

    def moments(self, weights: str | None, response: str, offset: str | None) -> fmpq_mat:
        names = [response, offset] if offset else [response]
        placed = [*self._placed, (self.size, Given(*names).cells(self.table))]
        weighting = Given(weights).cells(self.table) if weights else None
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
            x = type(covariance)([[value for _, value in self.sparse_rows[i]] for i in rows])
            products = row_products(x * take(covariance, columns, columns), x)
            variances.update(zip(rows, products, strict=True))
        return [variances[i] for i in range(self.rows)]


def design_at(spaces: Sequence[Space], intercept: bool, table: Table) -> Design:
    """The design of a table, in the form that suits its size."""
    design = Design(spaces, intercept, table)
    long = design.rows * design.size > _FEW_ENTRIES
    return LongDesign(spaces, intercept, table) if long else design
