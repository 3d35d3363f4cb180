"""The CPU device: Numba kernels, one chunk to a thread."""

import platform
import threading
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Integers, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double
from exactgam.engines.arithmetic.threads import cores
from exactgam.engines.design.kernel_plan import Plan
from exactgam.engines.devices import cpu_columns, cpu_kernels, cpu_roots, cpu_sums
from exactgam.engines.devices.cpu_design import STRIDE

_NOTHING = np.zeros(0)

_SHORT_CHUNK, _LONG_CHUNK = 1 << 14, 1 << 17
"""Short chunks keep their arrays in the cache, and share a small table among the threads. Long
ones need less of Python, which only one thread can run at a time."""

_KEPT_SLOTS = 64
"""Work arrays for up to this many slots also serve a smaller plan. Larger ones are given back."""


def _aligned(count: int) -> Floats:
    """Zeros that start on a cache line, so that no quad straddles two."""
    array = np.zeros(count + 8)
    skip = -array.ctypes.data % 64 // 8
    return array[skip : skip + count]


class _Scratch(threading.local):
    """A thread's work arrays. They are kept, as fresh pages would cost a small fit dearly."""

    slots = 0

    def __init__(self) -> None:
        self.tiles = _aligned(8 * (cpu_sums.CELLS + 4))
        self.work = _aligned(20 * STRIDE).reshape(5, -1)

    def of(self, plan: Plan) -> tuple[Integers, Floats, Floats, Floats]:
        """The arrays of `cpu_design.expand`."""
        count, factors = len(plan.slots), len(plan.factors)
        slots = count + 1 + (int(plan.slots["factors"].max()) if factors > count else 0)
        if not slots <= self.slots <= max(slots, _KEPT_SLOTS):
            hi, lo = _aligned(8 * STRIDE * slots).reshape(2, slots, -1)
            self.arrays = (np.zeros((slots + 2, STRIDE), np.int64), hi, lo, self.work)
            self.slots = slots
        return self.arrays


_SCRATCH = _Scratch()


def _padded(columns: Floats, spare: int = 0) -> Floats:
    """A matrix's columns, or a vector, as rows with three zeros after each, and `spare` rows."""
    count = columns.shape[1] if columns.ndim > 1 else 1
    padded = np.zeros((count + spare, len(columns) + 3))
    padded[:count, :-3] = columns.T
    return padded


class Cpu:
    """See `devices.Device`."""

    xp = np
    memory = 0
    description = f"{platform.machine()} CPU"

    @cached_property
    def special(self) -> Any:
        return import_module("scipy.special")

    @cached_property
    def threads(self) -> int:
        return cores()

    def chunks(self, rows: int, plan: Plan | None) -> int:
        if rows <= _SHORT_CHUNK:
            return 1
        length = min(max(rows // 32, _SHORT_CHUNK), _LONG_CHUNK)
        if plan:
            length = min(length, max(16 * _LONG_CHUNK // len(plan.slots), _SHORT_CHUNK))
            # A chunk's work must outweigh adding up the matrix that it returns.
            length = max(length, 8 * plan.size * plan.reach // len(plan.slots) ** 2)
            if rows < length and plan.size * plan.reach > 1 << 21:
                return 1  # Two such matrices and their sum would cost more than the rows.
        return 2 * -(-rows // (2 * length))

    stacked = staticmethod(cpu_columns.stacked)

    def host(self, array: Floats) -> Floats:
        return array

    def dot(self, plan: Plan, x: Floats, x_lo: Floats, c: Numbers) -> Floats:
        hi = _padded(to_double(c))
        lo = _padded(c.lo) if isinstance(c, DoubleDouble) else hi
        eta = np.empty((len(hi), x.shape[1]))
        cpu_kernels.dot(plan, x, x_lo, lo is not hi, hi, lo, eta, *_SCRATCH.of(plan))
        return eta if len(c.shape) > 1 else eta[0]

    def products(
        self, plan: Plan, x: Floats, x_lo: Floats, u: Floats, w: Floats | None, precise: bool,
        rough: bool = False,
    ) -> DoubleDouble:  # fmt: skip
        grouped, size = w is not None and len(plan.places) > 0, plan.size
        count = 0 if w is None else plan.border if grouped else size
        hi, lo = np.zeros((2, size + 3 + count * (count + 3)))
        levels = np.zeros((2, size * (plan.reach + 4))) if grouped else (_NOTHING, _NOTHING)
        arithmetic = cpu_sums.PRECISE if precise else cpu_sums.ROUGH if rough else cpu_sums.DOUBLES
        arguments = (u, _NOTHING if w is None else w, hi, lo, levels[0], levels[1], _SCRATCH.tiles)
        cpu_sums.products(plan, x, x_lo, arithmetic, *arguments, *_SCRATCH.of(plan))
        if not grouped:
            return DoubleDouble(hi.reshape(-1, size + 3)[:, :-3], lo.reshape(-1, size + 3)[:, :-3])
        sums, rows = DoubleDouble(hi, lo), DoubleDouble(*(own.reshape(size, -1) for own in levels))
        half = sums[size + 3 :].map(lambda part: part.reshape(count, count + 3)[:, :-3])
        rows[:, 0], rows[plan.places < count, 1 : 1 + count] = sums[:size], half + half.T
        return rows.T  # With its padding it is contiguous, and quick to add to another.

    def quadratic(self, plan: Plan, x: Floats, x_lo: Floats, m: Floats) -> Floats:
        h = np.empty(x.shape[1])
        cpu_kernels.quadratic(plan, x, x_lo, False, _padded(m.T, 3), h, *_SCRATCH.of(plan))
        return h

    def squares(self, plan: Plan, x: Floats, x_lo: Floats, root: Floats) -> Floats:
        """diag(B K Kᵀ Bᵀ) for a thin K."""
        h, root = np.empty(x.shape[1]), np.ascontiguousarray(root)
        cpu_roots.squares(plan, x, x_lo, False, root, h, *_SCRATCH.of(plan))
        return h
