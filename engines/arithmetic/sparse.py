"""Sparse matrices of double-double numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import overload

import numpy as np

from exactgam.engines.arithmetic import double_double_kernels
from exactgam.engines.arithmetic.arrays import Flags, Floats, Integers, Numbers
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    concatenate,
    to_double_double,
)

_NO_LOW_PARTS = np.zeros((0, 0))


@dataclass(eq=False)
class Sparse:
    """The matrix with `values[i]` at (`rows[i]`, `columns[i]`), and zero everywhere else.

    >>> Sparse.of(np.diag([1.0, 2.0])) @ np.array([3.0, 4.0])
    array([3., 8.])
    """

    rows: Integers
    columns: Integers
    values: DoubleDouble
    shape: tuple[int, int]

    @classmethod
    def of(cls, dense: Numbers) -> "Sparse":
        """The non-zero entries of a matrix."""
        matrix = to_double_double(dense)
        rows, columns = (index.copy() for index in matrix.hi.nonzero())
        return cls(rows, columns, matrix[rows, columns], (matrix.shape[0], matrix.shape[1]))

    @classmethod
    def identity(cls, size: int) -> "Sparse":
        """The identity matrix."""
        return cls(np.arange(size), np.arange(size), to_double_double(np.ones(size)), (size, size))

    @classmethod
    def block_diagonal(cls, blocks: Sequence["Sparse"]) -> "Sparse":
        """The matrices one after another along the diagonal."""
        if len(blocks) == 1:
            return blocks[0]
        rows, columns, top, left = [], [], 0, 0
        for block in blocks:
            rows.append(block.rows + top)
            columns.append(block.columns + left)
            top, left = top + block.shape[0], left + block.shape[1]
        values = concatenate([block.values for block in blocks])
        return cls(np.concatenate(rows), np.concatenate(columns), values, (top, left))

    @cached_property
    def T(self) -> "Sparse":
        return Sparse(self.columns, self.rows, self.values, self.shape[::-1])

    @cached_property
    def squared(self) -> "Sparse":
        """The matrix of the entries' squares, in doubles."""
        return self.with_values(self.values.hi**2)

    def dense(self) -> DoubleDouble:
        """The same matrix with its zeros written out."""
        matrix = to_double_double(np.zeros(self.shape))
        matrix[self.rows, self.columns] = self.values
        return matrix

    def with_values(self, values: Floats) -> "Sparse":
        """The matrix with other values in the same places."""
        return Sparse(self.rows, self.columns, to_double_double(values), self.shape)

    def with_columns(self, kept: Flags) -> "Sparse":
        """The columns that are marked."""
        if kept.all():
            return self
        entries, places = kept[self.columns], np.cumsum(kept) - 1
        shape = (self.shape[0], int(kept.sum()))
        return Sparse(
            self.rows[entries], places[self.columns[entries]], self.values[entries], shape
        )

    def part(self, rows: Flags, columns: Flags) -> DoubleDouble:
        """The dense matrix of the rows and columns that are marked."""
        return self.with_columns(columns).T.with_columns(rows).T.dense()

    def in_rows(self, kept: Flags) -> "Sparse":
        """The matrix with zeros in the rows that are not marked."""
        own = kept[self.rows]
        return Sparse(self.rows[own], self.columns[own], self.values[own], self.shape)

    def above(self, other: "Sparse") -> "Sparse":
        """This matrix with the rows of another below it."""
        return Sparse(
            np.concatenate([self.rows, other.rows + self.shape[0]]),
            np.concatenate([self.columns, other.columns]),
            concatenate([self.values, other.values]),
            (self.shape[0] + other.shape[0], self.shape[1]),
        )

    def __add__(self, other: "Sparse") -> "Sparse":
        """The sum, for use in products. Entries in the same place are both kept."""
        rows, columns = np.append(self.rows, other.rows), np.append(self.columns, other.columns)
        return Sparse(rows, columns, concatenate([self.values, other.values]), self.shape)

    def kron(self, other: "Sparse") -> "Sparse":
        """The Kronecker product."""
        height, width = other.shape
        return Sparse(
            (self.rows[:, None] * height + other.rows).ravel(),
            (self.columns[:, None] * width + other.columns).ravel(),
            (self.values[:, None] * other.values).map(np.ravel),
            (self.shape[0] * height, self.shape[1] * width),
        )

    @overload
    def __matmul__(self, other: Floats) -> Floats: ...
    @overload
    def __matmul__(self, other: DoubleDouble) -> DoubleDouble: ...
    def __matmul__(self, other: Numbers) -> Numbers:
        """The product with a vector or a matrix, in the precision of that operand."""
        rows, columns, values, given = self.rows, self.columns, self.values, other.shape
        if given[0] != self.shape[1]:  # The kernel checks no index.
            raise ValueError(f"cannot multiply the shapes {self.shape} and {given}")
        precise = isinstance(other, DoubleDouble)
        bh = np.ascontiguousarray(other.hi if isinstance(other, DoubleDouble) else other, "f8")
        bl = np.ascontiguousarray(other.lo) if isinstance(other, DoubleDouble) else _NO_LOW_PARTS
        hi = np.zeros((self.shape[0], *given[1:]))
        lo = np.zeros(hi.shape) if precise else _NO_LOW_PARTS
        parts: tuple[Floats, Floats, Floats, Floats]
        if len(given) == 1:
            parts = bh[:, None], bl.reshape(-1, 1), hi[:, None], lo.reshape(-1, 1)
        else:
            parts = bh, bl, hi, lo
        double_double_kernels.scatter(rows, columns, values.hi, values.lo, *parts)
        return DoubleDouble(hi, lo) if precise else hi
