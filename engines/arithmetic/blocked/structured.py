"""Square matrices that are block diagonal but for a dense border, or for a part of low rank.

A large factor gives these shapes to G, to H⁻¹ and to its root. Their products and diagonals cost
about p times the small dimension. Any other operation works on the dense matrix, which is then
built, so code that knows nothing of the structure still gives the right answer, or a refusal.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from exactgam.engines.arithmetic import elementwise, memory
from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.blocked.groups import Array, Groups, put, tall_inner, tall_times
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    Operand,
    to_double,
    to_double_double,
)
from exactgam.engines.arithmetic.sparse import Sparse


class Structured(NDArrayOperatorsMixin):
    """A matrix of doubles that stands in for a NumPy array. `blocks` is its block-diagonal part."""

    ndim = 2

    def __init__(self, groups: Groups, blocks: Floats) -> None:
        self.groups, self.blocks, self.shape = groups, blocks, (groups.size, groups.size)

    def _times(self, other: Any) -> Floats:
        raise NotImplementedError

    def _combined(self, ufunc: np.ufunc, other: Any) -> "Structured | None":
        """The sum or difference with a matrix of its own kind, if that keeps the structure."""
        return None

    @cached_property
    def _dense(self) -> Floats:
        memory.require_dense(len(self), "this result")
        return np.asarray(self._times(np.eye(len(self))))

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self._dense, dtype) if copy else np.asarray(self._dense, dtype)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(self._dense, name)

    def __getitem__(self, index: Any) -> Floats:
        """Some whole columns cost no more than they hold."""
        if isinstance(index, tuple) and isinstance(index[0], slice) and index[0] == slice(None):
            chosen = np.arange(len(self))[index[1]]
            if chosen.ndim == 1:
                return np.asarray(self._times(units(len(self), chosen)))
        return np.asarray(self._dense[index])

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **more: Any) -> Any:
        a, b = inputs[0], inputs[-1]
        if ufunc is np.matmul and max(len(a.shape), len(b.shape)) == 2:
            return a._times(b) if isinstance(a, Structured) else b.T._times(a.T).T
        alike = ufunc in (np.add, np.subtract) and type(a) is type(b)
        if alike and (found := a._combined(ufunc, b)) is not None:
            return found
        arrays = (x._dense if isinstance(x, Structured) else x for x in inputs)
        return getattr(ufunc, method)(*arrays, **more)

    def __matmul__(self, other: Any) -> Any:
        return self._times(other) if len(other.shape) < 3 else self._dense @ other

    dot = __matmul__


def units(size: int, chosen: Any) -> Floats:
    """Some columns of the identity."""
    chosen = np.arange(size)[chosen]
    memory.require(8 * 4 * size * len(chosen), f"with {size:,} coefficients, this result")
    columns = np.zeros((size, len(chosen)))
    columns[chosen, np.arange(len(chosen))] = 1.0
    return columns


def _bordered_times(form: "Bordered", blocks: Array, columns: Array, x: Array) -> Array:
    groups = form.groups
    product = groups.times(blocks, x)
    if form.down:
        own = x[groups.border]
        added = columns @ own if len(x.shape) == 2 else (columns @ own[:, None])[:, 0]
        product = product + added
    if form.across:
        put(product, groups.border, x @ columns if len(x.shape) == 1 else tall_inner(columns, x))
    return product


class Bordered(Structured):
    """Blocks, with `columns` that stand `down` the border's columns, `across` its rows, or both.

    With both, it is symmetric. Its products are in doubles, whatever the other factor.
    """

    def __init__(
        self,
        groups: Groups,
        blocks: Floats,
        columns: Floats,
        down: bool = True,
        across: bool = True,
    ) -> None:
        super().__init__(groups, blocks)
        self.columns, self.down, self.across = columns, down, across
        self.symmetric = down and across

    @cached_property
    def T(self) -> "Bordered":
        blocks = self.blocks if self.symmetric else self.groups.transposed(self.blocks)
        return Bordered(self.groups, blocks, self.columns, self.across, self.down)

    def diagonal(self) -> Floats:
        values, border = self.groups.diagonal(self.blocks), self.groups.border
        values[border] = self.columns[border].diagonal()
        return values

    def __getitem__(self, index: Any) -> Floats:
        """A run of the border's rows costs no more than it holds, and so does a diagonal part."""
        groups, (rows, columns) = self.groups, index if isinstance(index, tuple) else (None, None)
        if self.symmetric and isinstance(columns, slice):
            if isinstance(rows, int) and groups.level[rows] < 0:
                return self.columns[columns, np.searchsorted(groups.border, rows)]
            if isinstance(rows, slice) and rows == columns:
                part, outside = groups.part(self.blocks, rows), groups.level[rows] < 0
                chosen = np.arange(*rows.indices(groups.size))[outside]
                part[:, outside] = self.columns[rows][:, np.searchsorted(groups.border, chosen)]
                part[outside] = part[:, outside].T
                return part
        return super().__getitem__(index)

    def _times(self, other: Any) -> Floats:
        return _bordered_times(self, self.blocks, self.columns, np.asarray(to_double(other)))

    def _combined(self, ufunc: np.ufunc, other: "Bordered") -> "Bordered | None":
        if (self.down, self.across) != (other.down, other.across):
            return None
        parts = ufunc(self.blocks, other.blocks), ufunc(self.columns, other.columns)
        return Bordered(self.groups, *parts, self.down, self.across)


class Precise(DoubleDouble):
    """A `Bordered` matrix in double-double. Its `hi` and `lo` are `Bordered`."""

    def __init__(self, high: Bordered, low: Bordered) -> None:
        super().__init__(cast(Floats, high), cast(Floats, low))
        self.form, self._low, self.groups = high, low, high.groups
        self.blocks = DoubleDouble(high.blocks, low.blocks)
        self.columns = DoubleDouble(high.columns, low.columns)

    def map(self, function: Callable[[Floats], Floats]) -> DoubleDouble:
        return DoubleDouble(function(np.asarray(self.hi)), function(np.asarray(self.lo)))

    @property
    def T(self) -> "Precise":
        return Precise(self.form.T, self._low.T)

    def _with(self, operation: int, other: Operand) -> DoubleDouble:
        linear = operation in (elementwise.ADD, elementwise.SUBTRACT)
        if linear and isinstance(other, Precise) and self.form.symmetric and other.form.symmetric:
            blocks = self.blocks._with(operation, other.blocks)
            return bordered(self.groups, blocks, self.columns._with(operation, other.columns))
        return self.map(np.asarray)._with(operation, other)

    def __matmul__(self, other: Operand) -> DoubleDouble:
        x = to_double_double(other).map(np.asarray)
        return _bordered_times(self.form, self.blocks, self.columns, x)

    def __rmatmul__(self, other: Operand) -> DoubleDouble:
        return (self.T @ to_double_double(other).T).T


def bordered(
    groups: Groups, blocks: Array, columns: Array, down: bool = True, across: bool = True
) -> Array:
    """A `Bordered` matrix in the precision of its parts, typed as the array that it stands for."""
    high = Bordered(groups, to_double(blocks), to_double(columns), down, across)
    if not (isinstance(blocks, DoubleDouble) and isinstance(columns, DoubleDouble)):
        return cast(Array, high)
    return Precise(high, Bordered(groups, blocks.lo, columns.lo, down, across))


def parts(matrix: Array) -> tuple[Groups, Array, Array]:
    """The groups, blocks and columns of what `bordered` made."""
    own: Any = matrix
    return own.groups, own.blocks, own.columns


def is_bordered(matrix: Numbers) -> bool:
    """Whether `bordered` made this matrix."""
    return isinstance(cast(object, matrix), Bordered | Precise)


@dataclass(frozen=True)
class BlockMap:
    """A matrix T that maps one border to another, and each level's columns to that level's.

    Its rows have the groups `outer`, and its columns the groups `inner`.
    """

    outer: Groups
    inner: Groups
    border: DoubleDouble
    levels: Sparse

    def __matmul__(self, x: Array) -> Array:
        put(product := self.levels @ x, self.outer.border, self.border @ x[self.inner.border])
        return product

    def congruent(self, matrix: Array) -> Array:
        """TᵀGT for a symmetric bordered G, in its precision."""
        (_, blocks, columns), back = parts(matrix), self.levels.T
        half = tall_times(columns, self.border)
        corner = self.border.T @ half[self.outer.border]
        put(columns := back @ half, self.inner.border, corner)

        def turned(values: Floats) -> Floats:
            return self.outer.unstack(self.inner.stack(values).swapaxes(1, 2))

        once = back @ blocks
        once = once.map(turned) if isinstance(once, DoubleDouble) else turned(once)
        return bordered(self.inner, back @ once, columns)


Pair = tuple[Floats, Floats]


class LowRank(Structured):
    """Blocks, plus left·rightᵀ for each of the `pairs`. Its products are in doubles."""

    def __init__(self, groups: Groups, blocks: Floats, pairs: list[Pair]) -> None:
        super().__init__(groups, blocks)
        self.pairs = pairs

    @cached_property
    def T(self) -> "LowRank":
        pairs = [(right, left) for left, right in self.pairs]
        return LowRank(self.groups, self.groups.transposed(self.blocks), pairs)

    @cached_property
    def _diagonal(self) -> Floats:
        own = (np.einsum("ij,ij->i", left, right) for left, right in self.pairs)
        return sum(own, self.groups.diagonal(self.blocks))

    def diagonal(self) -> Floats:
        return self._diagonal

    @cached_property
    def low_blocks(self) -> Floats:
        """The blocks of the part of low rank."""
        return sum((self.groups.sampled(*pair) for pair in self.pairs), 0 * self.blocks)

    def _times(self, other: Any) -> Floats:
        x = np.asarray(to_double(other))
        product = self.groups.times(self.blocks, x)
        for left, right in self.pairs:
            product += left @ (right.T @ x)
        return product


def diagonal_matrix(values: Floats) -> Floats:
    """The matrix with this diagonal."""
    groups = Groups(np.arange(len(values)), np.zeros(len(values), np.int64), len(values))
    return cast(Floats, LowRank(groups, values[:, None], []))
