"""Copying a chunk's columns into the rows of one array.

The columns of a NumPy matrix are interleaved in memory. Copied one after another, each would read
the whole of the chunk's part of that matrix again.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.core import types
from numba.extending import intrinsic

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.simd import kernel

_ROWS = 256
"""Rows copied at a time. Their part of the matrix stays in the cache from column to column."""


@intrinsic  # type: ignore[untyped-decorator]
def _double_at(_: Any, address: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = context.get_value_type(types.CPointer(types.float64))
        return builder.load(builder.inttoptr(args[0], pointer), align=1)

    return types.float64(types.intp), build


@kernel
def _copy(columns: Integers, out: Floats) -> None:
    """A column is given by its row of `out`, the address of its first value, and its stride."""
    for begin in range(0, out.shape[1], _ROWS):
        for j in range(len(columns)):
            row, address, stride = np.uint64(columns[j, 0]), columns[j, 1], columns[j, 2]
            for r in range(begin, min(begin + _ROWS, out.shape[1])):
                out[row, np.uint64(r)] = _double_at(address + r * stride)


def stacked(columns: Sequence[Floats], size: int) -> Floats:
    """Columns of `size` numbers each, as the rows of an array of doubles."""
    out, strided = np.empty((len(columns), size)), []
    for j, column in enumerate(columns):
        spaced = size > 16 * _ROWS and column.strides != (8,)
        if spaced and column.shape == (size,) and column.dtype == out.dtype:
            strided.append((j, column.ctypes.data, *column.strides))
        else:
            out[j] = column
    if strided:
        _copy(np.array(strided, np.int64), out)
    return out
