"""The columns of a model, sorted by the levels of a large factor.

A row of the data has one level, so columns of different levels never meet in G. A block-diagonal
matrix with this pattern is held as its *blocks*: an array with a row for each column, and an entry
for each place in that column's level.
"""

from functools import cached_property
from typing import TypeVar

import numpy as np

from exactgam.engines.arithmetic import memory
from exactgam.engines.arithmetic.arrays import Floats, Integers, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.arithmetic.sparse import Sparse

Array = TypeVar("Array", Floats, DoubleDouble, Floats | DoubleDouble)

_RUN = 2048
"""Rows that a product takes at a time, so that its copies stay in the cache."""


class Groups:
    """Column i has `place[i]` in `level[i]`, or else it is in the `border` and its level is −1.

    `members` has each level's columns, with −1 in a place that the level lacks.

    >>> groups = Groups(np.array([-1, 0, 1, 0]), np.array([0, 0, 0, 1]), 2)
    >>> groups.members.tolist(), groups.border.tolist()
    ([[1, 3], [2, -1]], [0])
    """

    def __init__(self, level: Integers, place: Integers, count: int) -> None:
        self.level, self.place, self.size = level, place, len(level)
        self.border, self.inside = np.flatnonzero(level < 0), np.flatnonzero(level >= 0)
        self.width = int(place[self.inside].max(initial=0)) + 1
        self._slots = level[self.inside] * self.width + place[self.inside]
        self.members = np.full((count, self.width), -1)
        self.members.flat[self._slots] = self.inside
        self.reach = len(self.border) + self.width
        """The most columns that a level's column meets."""

    def stack(self, values: Array) -> Array:
        """The rows of an array, by level and place. A place that a level lacks has zeros."""
        if isinstance(values, DoubleDouble):
            return values.map(self.stack)
        if not len(values):  # An infinite λ can leave no column at all.
            return np.zeros((*self.members.shape, *values.shape[1:]), values.dtype)
        stacked: Floats = values.take(self.members, axis=0)
        stacked[self.members < 0] = 0
        return stacked

    def unstack(self, stacked: Array) -> Array:
        """The inverse of `stack`, with zeros on the border."""
        if isinstance(stacked, DoubleDouble):
            return stacked.map(self.unstack)
        values = np.zeros((self.size, *stacked.shape[2:]))
        values[self.inside] = stacked.reshape(self.members.size, *stacked.shape[2:])[self._slots]
        return values

    def transposed(self, blocks: Array) -> Array:
        """The blocks of the transpose."""
        if isinstance(blocks, DoubleDouble):
            return blocks.map(self.transposed)
        return blocks if self.width == 1 else self.unstack(self.stack(blocks).swapaxes(1, 2))

    def diagonal(self, blocks: Floats) -> Floats:
        """The diagonal of the matrix."""
        return blocks[np.arange(self.size), self.place * (self.level >= 0)]

    def part(self, blocks: Floats, own: slice) -> Floats:
        """The dense matrix on a run of the columns."""
        level = self.level[own]
        memory.require_dense(len(level), "this result")
        return blocks[own][:, self.place[own] * (level >= 0)] * (level[:, None] == level)  # type: ignore[no-any-return]

    def with_diagonal(self, values: Floats) -> Floats:
        """The blocks of a diagonal matrix, without its border."""
        blocks = np.zeros((self.size, self.width))
        blocks[self.inside, self.place[self.inside]] = values[self.inside]
        return blocks

    @cached_property
    def partners(self) -> Integers:
        """The column of each entry of the blocks. One that stands for none has its own row."""
        found = np.where(self.level[:, None] < 0, -1, self.members[self.level])
        return np.where(found < 0, np.arange(self.size)[:, None], found)

    @cached_property
    def _rows(self) -> Integers:
        return np.arange(self.size).repeat(self.width)

    def times(self, blocks: Numbers, x: Array) -> Array:
        """The matrix times x, in the precision of x. Other blocks give the product's blocks."""
        if self.width == 1 and isinstance(x, np.ndarray) and isinstance(blocks, np.ndarray):
            return x * blocks if x.ndim == 2 else x * blocks[:, 0]
        values = to_double_double(blocks).map(np.ravel)
        return Sparse(self._rows, self.partners.ravel(), values, (self.size, self.size)) @ x

    def sampled(self, left: Floats, right: Floats) -> Floats:
        """The blocks of left·rightᵀ."""
        if self.width == 1:
            return (np.einsum("ij,ij->i", left, right) * (self.level >= 0))[:, None]  # type: ignore[no-any-return]
        found, run = np.empty((*self.members.shape, self.width)), _RUN // self.width + 1
        for first in range(0, len(found), run):
            members = self.members[first : first + run]
            found[first : first + run] = left[members] @ right[members].swapaxes(1, 2)
        return self.unstack(found * (self.members >= 0)[:, None])


def tall_times(tall: Array, small: Numbers, out: Array | None = None) -> Array:
    """tall·small, in the precision of `tall`. `out` may be `tall` itself."""
    shape = (tall.shape[0], small.shape[1])
    if not isinstance(tall, DoubleDouble):
        small = to_double(small)
        out = np.empty(shape) if out is None else out
    elif out is None:
        out = DoubleDouble(np.empty(shape), np.empty(shape))
    for first in range(0, shape[0], _RUN):
        put(out, slice(first, first + _RUN), tall[first : first + _RUN] @ small)
    return out


def tall_inner(left: Array, right: Array) -> Array:
    """leftᵀ·right."""
    if not isinstance(left, DoubleDouble):
        return left.T @ right
    total = to_double_double(np.zeros(left.shape[1:] + right.shape[1:]))
    for first in range(0, left.shape[0], _RUN):
        total = total + left[first : first + _RUN].T @ right[first : first + _RUN]
    return total


def tall_triangle(tall: Floats) -> Floats:
    """The R of a QR factorisation."""
    triangle, run = tall[:0], max(_RUN // 2, 4 * tall.shape[1])
    for first in range(0, len(tall), run):
        rows = np.vstack([triangle, tall[first : first + run]])
        triangle = np.asarray(np.linalg.qr(rows, mode="r"))
    return triangle


def weighted_inner(weights: Floats, x: Floats, y: Floats) -> Floats:
    """xᵀ·diag(w)·y, flattened, for each row w of weights."""
    found = np.zeros((len(weights), x.shape[1], y.shape[1]))
    for total, w in zip(found, weights, strict=True):
        used = np.flatnonzero(w)
        for first in range(0, len(used), _RUN):
            own = used[first : first + _RUN]
            rows = slice(own[0], own[-1] + 1) if own[-1] - own[0] < 2 * len(own) else own
            total += (x[rows] * w[rows, None]).T @ y[rows]
    return found.reshape(len(weights), x.shape[1] * y.shape[1])


def put(target: Numbers, rows: Integers | slice, values: Numbers) -> None:
    """Write some rows of an array, in its precision."""
    if isinstance(target, DoubleDouble):
        target[rows] = values
    else:
        target[rows] = to_double(values)
