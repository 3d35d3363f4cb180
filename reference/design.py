"""The design X = [1 X₁ … X_d] at the rows of one table: exact, uncentred, in working bases."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

from flint import fmpq, fmpq_mat

from exactgam.reference.linalg import Matrix, Scalar, hstack, scale_rows, sparse, take
from exactgam.reference.spaces import Space, Table, exact_column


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

    @cached_property
    def parts(self) -> list[fmpq_mat]:
        """Each term's Xⱼ as a dense matrix."""
        return [
            sparse(
                self.rows,
                space.size,
                ((i, j, v) for i, row in enumerate(space.rows(self.table)) for j, v in row),
            )
            for space in self.spaces
        ]

    @cached_property
    def matrix(self) -> fmpq_mat:
        """X as a dense matrix."""
        ones = int(self.intercept)
        return hstack([fmpq_mat(self.rows, ones, [1] * self.rows * ones), *self.parts])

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
