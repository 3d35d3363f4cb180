"""The CPU device: Numba kernels, one chunk to a thread."""

import platform
import threading
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.design.kernel_plan import Plan
from exactgam.engines.devices import cores, cpu_kernels, cpu_sums
from exactgam.engines.devices.cpu_kernels import BLOCK

_NOTHING = np.zeros(0)


def _aligned(count: int) -> Floats:
    """Zeros that start on a cache line, so that no quad straddles two."""
    array = np.zeros(count + 8)
    skip = -array.ctypes.data % 64 // 8
    return array[skip : skip + count]


class _Scratch(threading.local):
    """A thread's work arrays. They are kept, as fresh pages would cost a small fit dearly."""

    slots = -1

    def __init__(self) -> None:
        self.tile = _aligned(8 * cpu_sums.TILE)

    def of(self, plan: Plan) -> tuple[Any, ...]:
        if (slots := len(plan.slots)) != self.slots:
            values = _aligned(8 * BLOCK * (slots + 1)).reshape(2, -1)
            work = _aligned(20 * BLOCK).reshape(5, -1)
            self.arrays = (np.zeros((slots + 2, BLOCK), np.int64), values[0], values[1], work)
            self.slots = slots
        return self.arrays


_SCRATCH = _Scratch()


def _padded(array: Floats) -> Floats:
    padded = np.zeros([length + 3 for length in array.shape])
    padded[(slice(-3),) * array.ndim] = array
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

    def chunk_rows(self, plan: Plan | None) -> int:
        # A chunk's work must outweigh adding up the p × p matrix that it returns.
        return max(1 << 14, (plan.size // len(plan.slots)) ** 2 * 4 if plan else 0)

    def host(self, array: Floats) -> Floats:
        return array

    def dot(self, plan: Plan, x: Floats, x_lo: Floats, c: Numbers) -> Floats:
        precise = isinstance(c, DoubleDouble)
        hi, lo = _padded(to_double(c)), _padded(to_double_double(c).lo) if precise else _NOTHING
        eta = np.empty(x.shape[1])
        cpu_kernels.dot(plan, x, x_lo, precise, hi, lo, eta, *_SCRATCH.of(plan))
        return eta

    def products(
        self, plan: Plan, x: Floats, x_lo: Floats, u: Floats, w: Floats | None, precise: bool
    ) -> DoubleDouble:
        start, stop = plan.diagonal
        shape = (1 if w is None else 1 + plan.size - (stop - start) + (stop > start), plan.size + 3)
        hi, lo = np.zeros((2, shape[0] * shape[1]))
        arguments = (u, _NOTHING if w is None else w, hi, lo, _SCRATCH.tile)
        cpu_sums.products(plan, x, x_lo, precise, *arguments, *_SCRATCH.of(plan))
        return DoubleDouble(hi.reshape(shape), lo.reshape(shape))[:, :-3]

    def quadratic(self, plan: Plan, x: Floats, x_lo: Floats, m: Floats) -> Floats:
        h = np.zeros(x.shape[1])
        cpu_kernels.quadratic(plan, x, x_lo, False, _padded(m), h, *_SCRATCH.of(plan))
        return h
