"""Square matrices that are diagonal but for a few dense rows and columns, or a part of low rank.

A large factor gives these shapes to G, to H⁻¹ and to its root. Their products and diagonals cost
about p times the small dimension. Any other operation works on the dense matrix, which is then
built, so code that knows nothing of the structure still gives the right answer.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from exactgam.engines.arithmetic import dense, memory
from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    Operand,
    concatenate,
    to_double_double,
)


class Bordered(DoubleDouble):
    """The sum of a `main` diagonal, and of `columns` and `rows` placed at the indices `border`."""

    def __init__(
        self,
        main: DoubleDouble,
        border: Integers,
        columns: DoubleDouble | None = None,
        rows: DoubleDouble | None = None,
    ) -> None:
        self.main, self.border, self.columns, self.rows = main, border, columns, rows

    @classmethod
    def symmetric(cls, main: DoubleDouble, border: Integers, columns: DoubleDouble) -> "Bordered":
        """The symmetric matrix with these columns, and elsewhere only that diagonal."""
        main, rows = main.map(np.copy), columns.T.map(lambda part: part.copy())
        main[border], rows[:, border] = 0.0, 0.0
        return cls(main, border, columns, rows)

    def _dense(self, part: str) -> Floats:
        memory.require_dense(self.shape[0], "this result")
        matrix: Floats = np.diag(getattr(self.main, part))
        if self.columns is not None:
            matrix[:, self.border] += getattr(self.columns, part)
        if self.rows is not None:
            matrix[self.border] += getattr(self.rows, part)
        return matrix

    @cached_property
    def hi(self) -> Floats:
        return self._dense("hi")

    @cached_property
    def lo(self) -> Floats:
        return self._dense("lo")

    @property
    def shape(self) -> tuple[int, ...]:
        return self.main.shape * 2

    @property
    def T(self) -> "Bordered":
        return Bordered(
            self.main, self.border, self.rows and self.rows.T, self.columns and self.columns.T
        )

    def diagonal(self) -> Floats:
        values = self.main.hi.copy()
        for part in filter(None, (self.columns, self.rows and self.rows.T)):
            values[self.border] += part.hi[self.border].diagonal()
        return values

    def thin(self) -> DoubleDouble:
        """`columns` beside the diagonal as one more column.

        For a matrix with no `rows`, and a vector b with at most one entry off the border, bᵀ times
        this has the same length as bᵀ times the matrix.
        """
        assert self.columns is not None and self.rows is None
        return concatenate([self.columns, self.main[:, None]], axis=1)

    def __matmul__(self, other: Operand) -> DoubleDouble:
        x = to_double_double(other)
        product = x * (self.main if len(x.shape) == 1 else self.main[:, None])
        if self.columns is not None:
            product = product + self.columns @ x[self.border]
        if self.rows is not None:
            product[self.border] = product[self.border] + self.rows @ x
        return product

    def __rmatmul__(self, other: Operand) -> DoubleDouble:
        return (self.T @ to_double_double(other).T).T


class LowRank(NDArrayOperatorsMixin):
    """diag(`main`) + `left`·`right`ᵀ, in doubles. It stands in for a NumPy array."""

    def __init__(self, main: Floats, left: Floats, right: Floats) -> None:
        self.main, self.left, self.right, self.shape = main, left, right, main.shape * 2

    @property
    def T(self) -> "LowRank":
        return LowRank(self.main, self.right, self.left)

    def diagonal(self) -> Floats:
        return self.main + np.einsum("ij,ij->i", self.left, self.right)  # type: ignore[no-any-return]

    @cached_property
    def _dense(self) -> Floats:
        memory.require_dense(len(self.main), "this result")
        matrix = self.left @ self.right.T
        matrix.flat[:: len(matrix) + 1] += self.main
        return matrix

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self._dense, dtype) if copy else np.asarray(self._dense, dtype)

    def __getitem__(self, index: Any) -> Floats:
        if not (
            isinstance(index, tuple) and isinstance(index[0], slice) and index[0] == slice(None)
        ):
            return self._dense[index]  # type: ignore[no-any-return]
        chosen = np.arange(len(self.main))[index[1]]
        columns: Floats = self.left @ self.right[chosen].T
        columns[chosen, np.arange(len(chosen))] += self.main[chosen]
        return columns

    def _times(self, other: "Floats | LowRank") -> "Floats | LowRank":
        if not isinstance(other, LowRank):
            return (self.main * other.T).T + self.left @ (self.right.T @ other)
        left = np.hstack([self._times(other.left), self.left])
        right = np.hstack([other.right, other.main[:, None] * self.right])
        return LowRank(self.main * other.main, left, right)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **more: Any) -> Any:
        a, b = inputs[0], inputs[-1]
        if ufunc is np.matmul and max(len(a.shape), len(b.shape)) == 2:
            return a._times(b) if isinstance(a, LowRank) else b.T._times(a.T).T
        if ufunc is np.subtract and isinstance(a, LowRank) and isinstance(b, LowRank):
            return LowRank(
                a.main - b.main, np.hstack([a.left, -b.left]), np.hstack([a.right, b.right])
            )
        return getattr(ufunc, method)(*map(np.asarray, inputs), **more)


def paired(weights: Floats, a: Floats | LowRank, b: Floats | LowRank) -> Floats:
    """W·(A ∘ B)·Wᵀ, where ∘ multiplies entry by entry."""
    if not (isinstance(a, LowRank) and isinstance(b, LowRank)):
        product = np.zeros(weights.shape)
        dense.weighted_products(weights, np.ascontiguousarray(a), np.ascontiguousarray(b), product)
        return product.dot(weights.T)

    def inner(x: Floats, y: Floats) -> Floats:
        return np.array([((x[w > 0].T * w[w > 0]) @ y[w > 0]).ravel() for w in weights])

    main = a.main * b.diagonal() + b.main * (a.diagonal() - a.main)
    sides = inner(a.left, b.left), inner(a.right, b.right)
    return (weights * main) @ weights.T + (sides[0] @ sides[1].T if len(weights) else 0.0)


def row_squares(a: Floats | LowRank) -> Floats:
    """The sum of the squares in each row."""
    squares = (a @ a.T).diagonal() if isinstance(a, LowRank) else np.einsum("ij,ij->i", a, a)
    return np.asarray(squares)
