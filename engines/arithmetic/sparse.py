"""Sparse matrices of double-double numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True, eq=False)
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

    @property
    def T(self) -> "Sparse":
        return Sparse(self.columns, self.rows, self.values, self.shape[::-1])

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

    def above(self, other: "Sparse") -> "Sparse":
        """This matrix with the rows of another below it."""
        return Sparse(
            np.concatenate([self.rows, other.rows + self.shape[0]]),
            np.concatenate([self.columns, other.columns]),
            concatenate([self.values, other.values]),
            (self.shape[0] + other.shape[0], self.shape[1]),
        )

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
        shape, width = (self.shape[0], *other.shape[1:]), (*other.shape, 1)[1]
        if other.shape[0] != self.shape[1]:  # The kernel checks no index.
            raise ValueError(f"cannot multiply the shapes {self.shape} and {other.shape}")

        def matrix(part: Floats) -> Floats:
            return np.ascontiguousarray(part, np.float64).reshape(len(part), width)

        entries = (self.rows, self.columns, self.values.hi, self.values.lo)
        hi = np.zeros((shape[0], width))
        if not isinstance(other, DoubleDouble):
            double_double_kernels.scatter(*entries, matrix(other), _NO_LOW_PARTS, hi, _NO_LOW_PARTS)
            return hi.reshape(shape)
        lo = np.zeros(hi.shape)
        double_double_kernels.scatter(*entries, matrix(other.hi), matrix(other.lo), hi, lo)
        return DoubleDouble(hi.reshape(shape), lo.reshape(shape))
