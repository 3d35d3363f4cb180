"""What a model needs to know of its columns. No answer depends on how the rows are divided."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.rows import Chunk, Rows
from exactgam.errors import InputError, LimitError, in_cell
from exactgam.limits import MAX_COEFFICIENTS

SAMPLE = 1 << 14
"""The most distinct values that are kept of a column."""

Hashes = NDArray[np.uint64]

_MIX = 0x9E3779B97F4A7C15
_UNMIX = pow(_MIX, -1, 1 << 64)


class Extent(NamedTuple):
    """A column's least and greatest value, and whether any lies strictly `between` them."""

    low: float
    high: float
    between: bool


def _extents(keys: tuple[Key, ...], chunk: Chunk) -> Floats:
    x, _ = chunk.stack(keys)
    if chunk.size > 1 << 20:  # Along an axis, a GPU would give each column one block of threads.
        low, high = (
            chunk.xp.stack([f(row) for row in x])[:, None] for f in (chunk.xp.min, chunk.xp.max)
        )
    else:
        low, high = x.min(axis=1, keepdims=True), x.max(axis=1, keepdims=True)
    for part in (x[:, :16], x):  # The first few rows nearly always settle it.
        between = ((part > low) & (part < high)).any(axis=1, keepdims=True)
        if between.all():
            break
    return chunk.device.host(chunk.xp.concatenate([low, high, between], axis=1)).T


def _wider(a: Floats, b: Floats) -> Floats:
    ends = np.concatenate([a[:2], b[:2]])
    low, high = ends.min(axis=0), ends.max(axis=0)
    return np.array([low, high, ((ends > low) & (ends < high)).any(axis=0) | (a[2] + b[2] > 0)])


def widest(parts: Iterable[Extent]) -> Extent:
    """The extent of a column, from those of its parts."""
    low, high, between = reduce(_wider, (np.array([part]).T for part in parts))[:, 0].tolist()
    return Extent(low, high, bool(between))


def extents(rows: Rows, names: Iterable[str]) -> dict[str, Extent]:
    """The extent of each column, in one pass that also refuses NaN and infinity."""
    keys = tuple(map(Key, dict.fromkeys(names)))
    found = rows.fold(partial(_extents, keys), _wider)
    for key in () if np.isfinite(found).all() else keys:
        _, row = rows.fold(partial(_first_non_finite, key), _earlier)
        if row is not None:
            raise in_cell(key.name, row, InputError("the value is missing (NaN) or infinite"))
    return {
        key.name: Extent(low, high, bool(between))
        for key, (low, high, between) in zip(keys, found.T.tolist(), strict=False)
    }


_Place = tuple[int, int | None]


def _first_non_finite(key: Key, chunk: Chunk) -> _Place:
    finite = chunk.xp.isfinite(chunk.get(key))
    return chunk.size, None if finite.all() else int(finite.argmin())


def _earlier(a: _Place, b: _Place) -> _Place:
    return a[0] + b[0], a[1] if a[1] is not None or b[1] is None else a[0] + b[1]


def scramble(bits: Any, factor: int = _MIX) -> Any:
    """A permutation of 64-bit integers, undone by the inverse factor."""
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(factor)
    return bits ^ (bits >> np.uint64(32))


def _least(hashes: Any) -> Any:
    hashes.sort()
    fresh = hashes[1:] != hashes[:-1]
    hashes[1 : 1 + int(fresh.sum())] = hashes[1:][fresh]
    return hashes[: min(1 + int(fresh.sum()), SAMPLE)]


def _hashes(names: Sequence[str], chunk: Chunk) -> list[Any]:
    columns: list[Any] = [chunk.get(Key(name)) for name in names]
    return [chunk.device.host(_least(scramble((x + 0.0).view(np.uint64), _MIX))) for x in columns]


def union(a: list[Hashes], b: list[Hashes]) -> list[Hashes]:
    """The `hashes` of two parts of the rows, put together."""
    return [_least(np.concatenate(pair)) for pair in zip(a, b, strict=True)]


def hashes(rows: Rows, names: Sequence[str]) -> list[Hashes]:
    """For each column, the `SAMPLE` least hashes of its distinct values.

    Keeping the least hashes gives a random sample that does not depend on the order of the rows.
    """
    return rows.fold(partial(_hashes, names), union)


def values_of(kept: Hashes) -> Floats:
    """The numbers that have these hashes, sorted."""
    values: Floats = scramble(kept, _UNMIX).view(np.float64)
    return np.sort(values)


def distinct(rows: Rows, names: Sequence[str]) -> dict[str, Floats]:
    """Each column's distinct values, sorted. Of more than `SAMPLE`, those of least hash."""
    return dict(zip(names, map(values_of, hashes(rows, names)), strict=True))


def few(name: str, cells: Collection[Any]) -> Collection[Any]:
    """A column's distinct cells, if a factor can have so many levels."""
    if len(cells) > MAX_COEFFICIENTS:
        raise LimitError(f"column {name!r} has more than the limit of {MAX_COEFFICIENTS:,} levels")
    return cells
