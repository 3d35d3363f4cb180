"""The rows of a table, visited a chunk at a time. This is all that a fit knows of its data."""

import math
import threading
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from exactgam.engines import devices
from exactgam.engines.arithmetic import memory
from exactgam.engines.arithmetic.arrays import Flags, Floats, Integers, Numbers, OnDevice
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.arithmetic.threads import merged
from exactgam.engines.data.inputs import Encoded, Key
from exactgam.engines.design.bases import RowMap
from exactgam.engines.design.kernel_plan import Plan, Reader

Summary = TypeVar("Summary")

_KEPT_BYTES = 1 << 25
"""A table smaller than this keeps its chunks, ready for the kernels, between passes."""

_CACHED_SUMS, _SORTED_BYTES = 1 << 19, 1 << 29
"""A factor with more sums than the first has its rows sorted, in a copy of at most the second."""


class MappedColumns:
    """The values of `RowMap`s on a table's rows, kept between passes while they fit in memory."""

    def __init__(self, rows: int) -> None:
        self._rows, self._lock = rows, threading.Lock()
        self._kept: dict[Hashable, tuple[Floats, Flags] | None] = {}
        self._seen: set[Hashable] = set()

    def values(
        self, functions: RowMap, keys: tuple[Key, ...], precise: bool, rows: slice,
        evaluate: Callable[[], Numbers],
    ) -> Numbers:  # fmt: skip
        """The values at some rows. `evaluate` gives them, if they are not known yet."""
        key, shape = (functions, keys, precise), (1 + precise, functions.size, self._rows)
        if functions.quick and not precise and (key, rows.start) not in self._seen:
            self._seen.add((key, rows.start))  # Least squares will mostly not ask again.
            return evaluate()
        with self._lock:
            if key not in self._kept:
                size = 8 * math.prod(shape)
                fits = size < _KEPT_BYTES or size < memory.available() // 4
                self._kept[key] = (np.empty(shape), np.zeros(self._rows, bool)) if fits else None
        if (kept := self._kept[key]) is None:
            return evaluate()
        parts, known = kept[0][:, :, rows], kept[1][rows]
        if not known.all():
            values = evaluate()
            if precise:
                parts[1] = to_double_double(values).lo
            parts[0], known[:] = to_double(values), True
        return DoubleDouble(*parts) if precise else parts[0]


class Chunk:
    """Some rows on a device, and products with their raw design B.

    `first` is the number of its first row in the whole table, of which `columns` may leave out some
    `earlier` rows.
    """

    def __init__(
        self, device: devices.Device, columns: Encoded, begin: int, end: int,
        mapped: "MappedColumns | None" = None, earlier: int = 0,
    ) -> None:  # fmt: skip
        self.device, self.xp, self.size = device, device.xp, end - begin
        self.first = earlier + begin
        self._columns, self._rows = columns, slice(begin, end)
        self._mapped = mapped
        self._stacked: dict[tuple[Key, ...], tuple[OnDevice, OnDevice]] = {}

    def get(self, key: Key) -> OnDevice:
        """A column as contiguous doubles."""
        column: OnDevice = self.xp.asarray(self._columns[key][self._rows], "f8")
        return column if column.flags.c_contiguous else column.copy()

    def low(self, name: str) -> OnDevice | None:
        """What a numeric column's doubles leave out, or None if that is nothing."""
        return self.get(key) if (key := Key(name, low=True)) in self._columns else None

    def picked(self, rows: Integers) -> Encoded:
        """Every column at some of these rows, on the host."""
        columns = ((key, self.xp.asarray(own[self._rows])) for key, own in self._columns.items())
        return {key: self.device.host(self.xp.asarray(own[rows], "f8")) for key, own in columns}

    def stack(self, keys: tuple[Key, ...]) -> tuple[OnDevice, OnDevice]:
        """Columns as the rows of one array, and their low parts if any has them."""
        if keys not in self._stacked:
            given, xp = self._columns, self.xp
            lows = [Key(*key[:2], True) for key in keys] if any(key.low for key in given) else []
            columns = [given[key][self._rows] for key in keys]
            x = self.device.stacked(columns, self.size) if keys else xp.zeros((1, self.size))
            x_lo = xp.zeros((0 if given.keys().isdisjoint(lows) else len(keys), self.size))
            for i, key in enumerate(lows):
                if key in given:
                    x_lo[i] = xp.asarray(given[key][self._rows])
            self._stacked[keys] = x, x_lo
        return self._stacked[keys]

    def mapped(self, functions: RowMap, keys: tuple[Key, ...], precise: bool) -> Numbers:
        """The values of a `RowMap` on these columns, with a row for each function."""

        def evaluate() -> Numbers:
            x, x_lo = map(self.device.host, self.stack(keys))
            return functions.evaluate(DoubleDouble(x, x_lo if len(x_lo) else x * 0.0), precise)

        if self._mapped is None:
            return evaluate()
        return self._mapped.values(functions, keys, precise, self._rows, evaluate)

    def _inputs(self, reader: Reader, precise: bool) -> tuple[OnDevice, OnDevice]:
        """What a kernel reads: the reader's columns, and below them the values of its maps."""
        x, x_lo = self.stack(reader.keys)
        if not reader.maps:
            return x, x_lo
        xp, values = self.xp, [self.mapped(*entry, precise) for entry in reader.maps]
        stacked = xp.concatenate([x, *(xp.asarray(to_double(own)) for own in values)])
        if precise or len(x_lo):
            lows = (xp.asarray(to_double_double(own).lo) for own in values)
            x_lo = xp.ascontiguousarray(xp.concatenate([x_lo if len(x_lo) else x * 0.0, *lows]))
        return xp.ascontiguousarray(stacked), x_lo

    def dot(self, reader: Reader, c: Numbers) -> OnDevice:
        """Bc. For a matrix c, a row for each of its columns."""
        return self.device.dot(reader.plan, *self._inputs(reader, isinstance(c, DoubleDouble)), c)

    def products(
        self, reader: Reader, u: OnDevice, w: OnDevice | None, precise: bool, rough: bool = False
    ) -> DoubleDouble:
        """The row uᵀB and below it, if `w` ≥ 0 is given, M with M + Mᵀ = BᵀWB.

        A `rough` M may be summed in plain doubles, for which `solvers.error_bound` does not hold.
        """
        inputs = self._inputs(reader, precise)
        return self.device.products(reader.plan, *inputs, u, w, precise, rough)

    def quadratic(self, reader: Reader, m: Floats) -> OnDevice:
        """diag(B M Bᵀ)."""
        return self.device.quadratic(reader.plan, *self._inputs(reader, False), m)

    def squares(self, reader: Reader, root: Numbers) -> OnDevice:
        """diag(B K Kᵀ Bᵀ). Only the CPU has a kernel for it, and only in doubles."""
        if isinstance(root, np.ndarray) and (kernel := getattr(self.device, "squares", None)):
            return kernel(reader.plan, *self._inputs(reader, False), root)  # type: ignore[no-any-return]
        parts = (self.dot(reader, root[:, j : j + 8]) for j in range(0, root.shape[1], 8))
        return sum(((part**2).sum(axis=0) for part in parts), self.xp.zeros(self.size))  # type: ignore[no-any-return]


class Rows(Protocol):
    """Data that can be summarised. Tasks and summaries pickle, so they can travel."""

    def fold(
        self,
        task: Callable[[Chunk], Summary],
        merge: Callable[[Summary, Summary], Summary],
        plan: Plan | None = None,
    ) -> Summary:
        """Merge the summaries of all chunks. `plan` tells how much work a row is."""


class TableRows:
    """Rows held in this process, on the host or on the device."""

    earlier = 0
    """If these rows are a partition, how many come before them."""

    def __init__(
        self,
        columns: Encoded,
        device: str = "cpu",
        threads: int | None = None,
        size: int | None = None,
    ) -> None:
        self.columns, self.device, self._threads = columns, devices.get(device), threads
        self.size = len(next(iter(columns.values()))) if size is None else size
        self._kept: dict[tuple[int, int], Chunk] = {}
        self._mapped = MappedColumns(self.size)

    @property
    def threads(self) -> int:
        """How many threads share a pass."""
        return self._threads or self.device.threads

    def _chunk(self, index: int, count: int) -> Chunk:
        ends = self.size * index // count, self.size * (index + 1) // count
        chunk = self._kept.get(ends) or Chunk(
            self.device, self.columns, *ends, self._mapped, self.earlier
        )
        if 8 * self.size * len(self.columns) <= _KEPT_BYTES:
            self._kept[ends] = chunk
        return chunk

    def fold(
        self,
        task: Callable[[Chunk], Summary],
        merge: Callable[[Summary, Summary], Summary],
        plan: Plan | None = None,
    ) -> Summary:
        """See `Rows`. The chunks and the order of the merges do not depend on the threads."""
        count = self.device.chunks(self.size, plan)
        threads = 1 if count == 1 else self.threads
        scattered = plan and len(plan.places) and plan.size * plan.reach > _CACHED_SUMS
        rows = self._by_level if scattered else self
        return merged(lambda index: task(rows._chunk(index, count)), merge, count, threads)

    @cached_property
    def _by_level(self) -> "TableRows":
        """A copy in the order of the largest factor, whose sums are then met one after another."""
        columns = self.columns
        if self.device.memory or 8 * self.size * len(columns) > _SORTED_BYTES:
            return self
        levels = max((own for key, own in columns.items() if key.term is not None), key=np.max)
        order = np.sort(levels.astype(np.int64) * self.size + np.arange(self.size)) % self.size
        return TableRows({key: own[order] for key, own in columns.items()})

    def collect(self, task: Callable[[Chunk], OnDevice], host: bool = True) -> Any:
        """One value for each row, on the host or left on the device."""
        values = (np if host else self.device.xp).empty(self.size)

        def fill(chunk: Chunk) -> None:
            part, begin = task(chunk), chunk.first - self.earlier
            values[begin : begin + chunk.size] = self.device.host(part) if host else part

        if self.size:
            self.fold(fill, lambda *_: None)
        return values
