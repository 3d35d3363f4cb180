"""What a model needs to know of its columns. No answer depends on how the rows are divided."""

import operator
from collections.abc import Iterable, Sequence, Sized
from functools import partial, reduce
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.threads import merged
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.rows import Chunk, Rows, TableRows
from exactgam.errors import InputError, LimitError, in_cell
from exactgam.limits import MAX_LEVELS

SORTED_ROWS = 1 << 20
"""Up to this many rows, all the distinct values of a column are found."""

SAMPLE = 1 << 14
"""The most distinct values that are kept of a longer column."""

_Cells = TypeVar("_Cells", bound=Sized)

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


def _without_repeats(ordered: Any) -> Any:
    fresh = ordered[1:] != ordered[:-1]
    if (count := 1 + int(fresh.sum())) < len(ordered):
        ordered[1:count] = ordered[1:][fresh]
    return ordered[:count]


class LeastHashes:
    """Keeps the `most` least hashes: a random sample that does not depend on the order of the rows.

    Once so many are known, no greater hash can be among them. That `ceiling` only saves work, so it
    does not matter which thread or process has learnt it yet.
    """

    def __init__(self, most: int) -> None:
        self.most, self.ceiling = most, ~np.uint64(0)

    def _first(self, ordered: Any) -> Any:
        if len(ordered) >= self.most:
            self.ceiling = min(self.ceiling, np.uint64(int(ordered[self.most - 1])))
        return ordered[: self.most]

    def of(self, hashes: Any) -> Any:
        """The least of these hashes, in order."""
        if self.ceiling < ~np.uint64(0):
            hashes = hashes[hashes <= self.ceiling]
        hashes.sort()
        return self._first(_without_repeats(hashes))

    def places(self, hashes: Any) -> Any:
        """Where the least of these hashes are, in their order."""
        (places,) = (hashes <= self.ceiling).nonzero()
        places = places[hashes[places].argsort()]
        ordered = hashes[places]
        fresh = places >= 0  # All true, on whichever device.
        fresh[1:] = ordered[1:] != ordered[:-1]
        return places[fresh][: len(self._first(ordered[fresh]))]


def _hashes(keys: tuple[Key, ...], least: Sequence[LeastHashes], chunk: Chunk) -> list[Any]:
    bits = ((x + 0.0).view(np.uint64) for x in chunk.stack(keys)[0])
    return [chunk.device.host(own.of(scramble(b))) for own, b in zip(least, bits, strict=True)]


def _union(least: Sequence[LeastHashes], a: list[Hashes], b: list[Hashes]) -> list[Hashes]:
    return [own.of(np.concatenate(pair)) for own, *pair in zip(least, a, b, strict=True)]


def union(a: list[Hashes], b: list[Hashes], most: int) -> list[Hashes]:
    """The `hashes` of two parts of the rows, put together."""
    return _union([LeastHashes(most) for _ in a], a, b)


def hashes(rows: Rows, names: Sequence[str], most: int) -> list[Hashes]:
    """For each column, the `most` least hashes of its distinct values."""
    least = [LeastHashes(most) for _ in names]
    return rows.fold(partial(_hashes, tuple(map(Key, names)), least), partial(_union, least))


def values_of(kept: Hashes) -> Floats:
    """The numbers that have these hashes, sorted."""
    values: Floats = scramble(kept, _UNMIX).view(np.float64)
    return np.sort(values)


def most_values(rows: int) -> int:
    """How many distinct values are kept of a column of so many rows."""
    return rows if rows <= SORTED_ROWS else SAMPLE


def distinct(rows: TableRows, names: Sequence[str]) -> list[Floats]:
    """Each column's distinct values, sorted. Of more than `most_values`, those of least hash."""
    if rows.size > SORTED_ROWS:
        return list(map(values_of, hashes(rows, names, SAMPLE)))
    keys, columns = tuple(map(Key, names)), np.empty((len(names), rows.size))

    def gather(chunk: Chunk) -> None:
        place = columns[:, chunk.first - rows.earlier :][:, : chunk.size]
        np.add(chunk.device.host(chunk.stack(keys)[0]), 0.0, out=place)  # This turns −0 into 0.

    def values(index: int) -> list[Floats]:
        columns[index].sort()
        return [_without_repeats(columns[index])]

    rows.fold(gather, lambda *_: None)
    return merged(values, operator.add, len(names), rows.threads if len(names) > 1 else 1)


def _levels(key: Key, chunk: Chunk) -> Floats:
    return chunk.device.host(chunk.xp.unique(chunk.get(key))[: MAX_LEVELS + 1])


def _all_levels(a: Floats, b: Floats) -> Floats:
    return np.union1d(a, b)[: MAX_LEVELS + 1]


def levels(rows: Rows, name: str) -> list[float]:
    """All the distinct values of a column that is read as a factor, sorted."""
    return list(few(name, rows.fold(partial(_levels, Key(name)), _all_levels)).tolist())


def few(name: str, cells: _Cells) -> _Cells:
    """A column's distinct cells, if a factor can have so many levels."""
    if len(cells) > MAX_LEVELS:
        raise LimitError(f"column {name!r} has more than the limit of {MAX_LEVELS:,} levels")
    return cells
