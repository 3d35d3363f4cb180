"""Rows in partitions that Dask schedules. Each task reads one, and only its summary leaves."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from exactgam.engines.data.rows import Chunk, Rows, Summary
from exactgam.engines.design.kernel_plan import Plan
from exactgam.errors import ExactgamError, InputError, moved

_FAN_IN = 8
"""Summaries that one task merges, so that no process holds those of every partition."""


def is_dask(data: Any) -> bool:
    """Whether this is one of Dask's objects. Dask is not imported to find out."""
    return type(data).__module__.startswith("dask.")


def is_lazy(data: Any) -> bool:
    """Whether data is in partitions: `Blocks`, a Dask array or frame, or a mapping that has one."""
    if isinstance(data, Mapping):
        return any(map(is_dask, data.values()))
    return isinstance(data, Blocks) or is_dask(data)


def later(function: Callable[..., Any], *arguments: Any) -> Any:
    """A task. Its name is random, as a hash of its arguments would be slow and could be stale."""
    from dask import delayed

    return delayed(function, pure=False)(*arguments)


def compute(*tasks: Any) -> Any:
    """The results of tasks, or of lists of them, from the scheduler that is in use."""
    import dask

    return dask.compute(*tasks)


def opened(block: Any) -> Any:
    """A block's rows, within a task."""
    return block() if callable(block) else block


@dataclass(frozen=True)
class Blocks:
    """An array, a frame or a column in blocks of rows, whose `sizes` may not be known yet.

    A block is a Dask task, a function that reads the rows, or the rows themselves.
    """

    blocks: Sequence[Any]
    sizes: Sequence[int] | None

    @classmethod
    def of(cls, data: Any, names: Collection[str] | None = None) -> "Blocks":
        """The blocks of any data. Of named columns, only `names` need be read."""
        if isinstance(data, Blocks):
            return data
        if isinstance(data, Mapping):
            wanted = names if names and all(name in data for name in names) else data
            return _side_by_side({name: data[name] for name in wanted})
        if not is_dask(data):
            return cls([data], [len(data)])
        # Left to optimise, Dask fuses X and y each with a read of its own, and joins partitions.
        if hasattr(type(data), "rechunk"):
            whole_rows = data.rechunk(dict.fromkeys(range(1, data.ndim), -1))
            sizes = None if math.isnan(data.shape[0]) else data.chunks[0]
            return cls(whole_rows.to_delayed(optimize_graph=False).ravel().tolist(), sizes)
        if names and set(names) <= set(data.columns if data.ndim == 2 else ()):
            data = data[list(names)]
        return cls(_frame_blocks(data), None)

    def sized(self, sizes: Sequence[int]) -> "Blocks":
        """The blocks that have rows, given the size of each."""
        kept = [(block, size) for block, size in zip(self.blocks, sizes, strict=True) if size]
        if not kept:
            raise InputError("the data has no rows")
        return Blocks(*zip(*kept, strict=True))

    def aligned(self, name: str, other: "Blocks") -> "Blocks":
        """This column cut where `other` is. Both must be `sized`."""
        assert self.sizes and other.sizes
        own, wanted = (list(accumulate(b.sizes or (), initial=0)) for b in (self, other))
        if own[-1] != wanted[-1]:
            raise InputError(f"{name} has {own[-1]:,} rows, and the data has {wanted[-1]:,}")
        blocks = []
        for begin, end in pairwise(wanted):
            parts = [
                _cut(self.blocks[i], self.sizes[i], max(begin - own[i], 0), end - own[i])
                for i in range(bisect_right(own, begin) - 1, bisect_left(own, end))
            ]
            blocks.append(parts[0] if len(parts) == 1 else later(_joined, *parts))
        return replace(other, blocks=blocks)


def _frame_blocks(data: Any) -> list[Any]:
    """Tasks that read only the columns in use, unless the partitions have tasks in common.

    X and y would then each get a shuffle of their own, and two need not give the same order.
    """
    from dask.optimization import cull

    blocks: list[Any] = data.simplify().to_delayed(optimize_graph=False)
    first, last = (cull(dict(block.dask), [block.key])[0] for block in (blocks[0], blocks[-1]))
    return data.to_delayed(optimize_graph=False) if first.keys() & last.keys() else blocks


def _cut(block: Any, size: int, begin: int, end: int) -> Any:
    if begin == 0 and end >= size:
        return block
    if is_dask(block):
        return later(_cut, block, size, begin, end)
    return getattr(block, "iloc", block)[begin:end]


def _joined(*parts: Any) -> Any:
    if hasattr(parts[0], "iloc"):
        import pandas as pd

        return pd.concat(parts)
    return np.concatenate(parts)


def rows_in(block: Any) -> int:
    """The number of a block's rows, within a task."""
    rows = opened(block)
    return len(next(iter(rows.values()))) if isinstance(rows, Mapping) else len(rows)


def measured(*sources: Blocks) -> list[Blocks]:
    """Each source `sized`. One pass finds all the sizes that are not known."""
    sizes = compute(*(s.sizes or [later(rows_in, block) for block in s.blocks] for s in sources))
    return [source.sized(own) for source, own in zip(sources, sizes, strict=True)]


def _named(names: Sequence[str], *columns: Any) -> dict[str, Any]:
    return dict(zip(names, columns, strict=True))


def _side_by_side(columns: Mapping[str, Any]) -> Blocks:
    """Separate columns as blocks that hold them all, cut where the one in most blocks is."""
    sources = measured(*map(Blocks.of, columns.values()))
    finest = max(sources, key=lambda source: len(source.blocks))
    parts = (s.aligned(name, finest).blocks for name, s in zip(columns, sources, strict=True))
    join = partial(_named, list(columns))
    return replace(finest, blocks=[later(join, *own) for own in zip(*parts, strict=True)])


def _summary(
    rows: Callable[..., Rows],
    task: Callable[[Chunk], Summary],
    merge: Callable[[Summary, Summary], Summary],
    plan: Plan | None,
    *partition: Any,
) -> Summary | ExactgamError:
    """A refusal is returned, so that the one raised is the earliest and not the quickest."""
    try:
        return rows(*partition).fold(task, merge, plan)
    except ExactgamError as error:
        return error.with_traceback(None)


def _merged(merge: Callable[[Any, Any], Any], *summaries: Any) -> Any:
    errors = [summary for summary in summaries if isinstance(summary, ExactgamError)]
    with np.errstate(all="ignore"):
        return errors[0] if errors else reduce(merge, summaries)


@dataclass(frozen=True)
class PartitionRows:
    """`rows(*partition)` opens each of the `partitions`, within its task."""

    rows: Callable[..., Rows]
    partitions: Sequence[tuple[Any, ...]]

    def fold(
        self,
        task: Callable[[Chunk], Summary],
        merge: Callable[[Summary, Summary], Summary],
        plan: Plan | None = None,
    ) -> Summary:
        """See `Rows`. The order of the merges is fixed, whichever worker makes them."""
        work, join = partial(_summary, self.rows, task, merge, plan), partial(_merged, merge)
        level = [later(work, *partition) for partition in self.partitions]
        while len(level) > 1:
            level = [later(join, *level[i : i + _FAN_IN]) for i in range(0, len(level), _FAN_IN)]
        summary: Summary = compute(*level)[0]
        if isinstance(summary, ExactgamError):
            raise summary
        return summary


def _values(
    function: Callable[[Any, Any], Any],
    width: int,
    index: int,
    first: int | None,
    block: Any,
    offset: Any,
) -> Any:
    if not rows_in(rows := opened(block)):
        return np.empty((0, width))
    try:
        return np.asarray(function(rows, offset), np.float64).reshape(width, -1).T
    except InputError as error:
        if first is None:
            raise type(error)(f"partition {index}: {error}") from None
        raise moved(error, first) from None


def lazily(function: Callable[[Any, Any], Any], width: int, rows: Blocks, offset: Any) -> list[Any]:
    """Dask arrays of the `width` columns that function(rows, offset) gives for each block."""
    import dask.array as da
    from dask import delayed

    offsets = [offset] * len(rows.blocks)
    if not (offset is None or isinstance(offset, int | float)):
        rows, own = measured(rows, Blocks.of(offset))
        offsets = list(own.aligned("offset", rows).blocks)
    sizes: Sequence[float] = rows.sizes or [math.nan] * len(offsets)
    firsts = accumulate(rows.sizes, initial=0) if rows.sizes else [None] * len(offsets)
    shared = delayed(function, pure=False)  # A worker gets one copy, and not one for each task.
    places = zip(sizes, firsts, rows.blocks, offsets, strict=False)
    parts = [
        da.from_delayed(later(_values, shared, width, index, *partition), (size, width), np.float64)
        for index, (size, *partition) in enumerate(places)
    ]
    values = da.concatenate(parts, allow_unknown_chunksizes=True)
    return [values[:, j] for j in range(width)]


def in_turn(columns: Sequence[Any], at_once: int = 4) -> Iterator[Sequence[Any]]:
    """Arrays of one length, a run of rows at a time. Dask's are computed a few blocks ahead."""
    if not is_dask(columns[0]):
        yield columns
        return
    blocks = list(
        zip(*(column.to_delayed(optimize_graph=False) for column in columns), strict=True)
    )
    for begin in range(0, len(blocks), at_once):
        yield from compute(*blocks[begin : begin + at_once])
