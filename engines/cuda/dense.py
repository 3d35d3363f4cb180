"""The CUDA device's products: a kernel writes a chunk's dense rows, and BLAS sums them.

All of this is written against an array namespace, so NumPy runs the very same code.
"""

from importlib.resources import files
from typing import Any

import numpy as np

from exactgam.engines.arrays import Floats, Numbers, OnDevice
from exactgam.engines.layout import Plan
from exactgam.engines.simd import two_sum
from exactgam.engines.wide import Wide, widen

SOURCE = files(__package__).joinpath("basis.cu").read_text()
KERNELS = ("basis_rows", "basis_dot", "wide_products")
THREADS_PER_BLOCK = 256

_RUN = 2048
"""Rows in one partial sum. Many short sums fill the card, and round less than one long sum."""


class Dense:
    """See `devices.Device`. A subclass supplies the namespace, `launch`, `host` and `memory`."""

    xp: Any
    threads = 1
    memory: int
    """The bytes that one chunk's dense rows may take."""

    _uploaded: tuple[Plan | None, tuple[OnDevice, ...]] = (None, ())

    def launch(self, kernel: str, threads: int, *arguments: Any) -> None:
        """Run a kernel on at least this many threads. Scalars are 64-bit integers."""
        raise NotImplementedError

    def host(self, array: OnDevice) -> Floats:
        raise NotImplementedError

    def chunk_rows(self, plan: Plan | None) -> int:
        return max(self.memory // (8 * (plan.size + 32 if plan else 64)), 1)

    def _design(self, plan: Plan, x: OnDevice, x_lo: OnDevice) -> tuple[Any, ...]:
        """The kernels' leading arguments."""
        uploaded, tables = self._uploaded
        if uploaded is not plan:
            tables = tuple(self.xp.asarray(table.view(np.int64)) for table in plan[:-1])
            self._uploaded = plan, tables
        return (*tables, x, x_lo, len(x_lo), x.shape[1], len(plan.slots))

    def _rows(self, plan: Plan, x: OnDevice, x_lo: OnDevice, scale: OnDevice | None) -> OnDevice:
        """scale·B in runs of rows, or without a scale B's high and low parts.

        Zeros fill the last run and widen each row, which leaves a spare column and aligns it.
        """
        rows, width, wide = x.shape[1], plan.size // 8 * 8 + 8, scale is None
        run = min(run_length(width), rows)
        parts = self.xp.zeros((1 + wide, -(-rows // run), run, width))
        arguments = (wide, x if wide else scale, width, parts[0], parts[-1])
        self.launch("basis_rows", rows * len(plan.slots), *self._design(plan, x, x_lo), *arguments)
        return parts if wide else parts[0]

    def gram(self, runs: OnDevice) -> OnDevice:
        """SᵀS for each run S of rows."""
        return runs.transpose(0, 2, 1) @ runs

    def dot(self, plan: Plan, x: OnDevice, x_lo: OnDevice, c: Numbers) -> OnDevice:
        xp, eta, wide = self.xp, self.xp.empty(x.shape[1]), widen(c)
        parts = xp.asarray(np.array([wide.hi, wide.lo]))
        arguments = (isinstance(c, Wide), parts[0], parts[1], eta)
        self.launch("basis_dot", len(eta), *self._design(plan, x, x_lo), *arguments)
        return eta

    def products(
        self, plan: Plan, x: OnDevice, x_lo: OnDevice, u: OnDevice, w: OnDevice | None, wide: bool
    ) -> Numbers:
        xp, size = self.xp, plan.size
        if wide:
            return self._wide_products(self._rows(plan, x, x_lo, None), u, w, size)
        if w is None:
            runs = self._rows(plan, x, x_lo, u)
            return self.host((xp.ones(runs.shape[1]) @ runs).sum(axis=0))[None, :size]
        # With u/√w beside √w·B, one product gives both sums. The floor keeps the u of a row whose
        # weight has underflowed.
        root = xp.sqrt(xp.maximum(w, 1e-300 * (u != 0)))
        runs = self._rows(plan, x, x_lo, root)
        runs.reshape(-1, runs.shape[2])[: len(u), size] = u / (root + (root == 0))
        gram = self.host(self.gram(runs).sum(axis=0))
        return np.vstack([gram[size, :size], gram[:size, :size] / 2])

    def _wide_products(self, parts: OnDevice, u: OnDevice, w: OnDevice | None, size: int) -> Wide:
        _, count, run, width = parts.shape
        height = 1 if w is None else 1 + size
        hi, lo = self.xp.zeros((2, 1 << (count - 1).bit_length(), height, width))
        arguments = (parts[0], parts[1], u, u if w is None else w, len(u), run, height, width)
        self.launch("wide_products", count * height * width, *arguments, hi, lo)
        while (half := len(hi) // 2) > 0:
            total, error = two_sum(hi[:half], hi[half:])
            hi, lo = two_sum(total, error + (lo[:half] + lo[half:]))
        return Wide(self.host(hi[0]), self.host(lo[0]))[:, :size]

    def quadratic(self, plan: Plan, x: OnDevice, x_lo: OnDevice, m: Floats) -> OnDevice:
        runs = self._rows(plan, x, x_lo, self.xp.ones(x.shape[1]))
        rows = runs.reshape(-1, runs.shape[2])[: x.shape[1]]
        product = rows @ self.xp.asarray(np.pad(m, (0, runs.shape[2] - plan.size)))
        product *= rows
        return product @ self.xp.ones(runs.shape[2])


def run_length(width: int) -> int:
    """Rows in one partial sum: enough that the sums take less memory than the rows."""
    return max(_RUN, 4 * width)
