"""The CUDA device's products: a kernel writes a chunk's dense rows, and BLAS sums them.

All of this is written against an array namespace, so NumPy runs the very same code.
"""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np

from exactgam.engines.arithmetic import memory
from exactgam.engines.arithmetic.arrays import Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.double_double import DoubleDouble, concatenate, to_double_double
from exactgam.engines.arithmetic.simd import two_sum
from exactgam.engines.design.kernel_plan import Plan

SOURCE = files(__package__).joinpath("basis.cu").read_text()
KERNELS = ("basis_rows", "basis_dot", "basis_sums", "precise_gram")
THREADS_PER_BLOCK = 256

_RUN = 2048
"""Rows in one partial sum. Many short sums fill the card. `solvers.error_bound` assumes this."""

_SUMMING_THREADS = 1 << 16


class Dense:
    """See `devices.Device`. A subclass supplies the namespace, `launch`, `host` and `memory`."""

    xp: Any
    threads = 1
    memory: int

    _uploaded: tuple[Plan | None, tuple[OnDevice, ...]] = (None, ())

    def launch(self, kernel: str, threads: int, *arguments: Any) -> None:
        """Run a kernel on at least this many threads. Scalars are 64-bit integers."""
        raise NotImplementedError

    def host(self, array: OnDevice) -> Floats:
        raise NotImplementedError

    def chunks(self, rows: int, plan: Plan | None) -> int:
        return -(-rows // max(self.memory // (8 * (3 * plan.size + 32 if plan else 64)), 1))

    def stacked(self, columns: Sequence[Any], size: int) -> OnDevice:
        rows: OnDevice = self.xp.empty((len(columns), size))
        for j, column in enumerate(columns):
            rows[j] = self.xp.asarray(column)
        return rows

    def _design(self, plan: Plan, x: OnDevice, x_lo: OnDevice) -> tuple[Any, ...]:
        """The kernels' leading arguments."""
        uploaded, tables = self._uploaded
        if uploaded is not plan:
            tables = tuple(self.xp.asarray(table.view(np.int64)) for table in plan[:5])
            self._uploaded = plan, tables
        return (*tables, x, x_lo, len(x_lo), x.shape[1], len(plan.slots))

    def _rows(self, plan: Plan, x: OnDevice, x_lo: OnDevice, scale: OnDevice | None) -> OnDevice:
        """scale·B in runs of rows, or without a scale B's high and low parts.

        The first axis counts the parts. Zeros fill the last run, and pad each row to align it.
        """
        rows, width, precise = x.shape[1], -(-plan.size // 8) * 8, scale is None
        run = min(max(_RUN, 4 * width), rows)  # The sums must take less memory than the rows.
        parts: OnDevice = self.xp.zeros((1 + precise, -(-rows // run), run, width))
        arguments = (precise, x if precise else scale, width, parts[0], parts[-1])
        self.launch("basis_rows", rows * len(plan.slots), *self._design(plan, x, x_lo), *arguments)
        return parts

    def gram(self, left: OnDevice, right: OnDevice) -> OnDevice:
        """AᵀB, or its transpose, for each pair of runs A and B of rows."""
        return left.transpose(0, 2, 1) @ right

    def dot(self, plan: Plan, x: OnDevice, x_lo: OnDevice, c: Numbers) -> OnDevice:
        if len(c.shape) > 1:
            etas: OnDevice = self.xp.empty((c.shape[1], x.shape[1]))
            for j in range(len(etas)):
                etas[j] = self.dot(plan, x, x_lo, c[:, j])
            return etas
        eta: OnDevice = self.xp.empty(x.shape[1])
        both = to_double_double(c)
        parts = self.xp.asarray(np.array([both.hi, both.lo]))
        arguments = (isinstance(c, DoubleDouble), parts[0], parts[1], eta)
        self.launch("basis_dot", len(eta), *self._design(plan, x, x_lo), *arguments)
        return eta

    def products(
        self,
        plan: Plan,
        x: OnDevice,
        x_lo: OnDevice,
        u: OnDevice,
        w: OnDevice | None,
        precise: bool,
        rough: bool = False,
    ) -> DoubleDouble:
        count, size = min(1 << (len(u) // 64).bit_length(), _SUMMING_THREADS), plan.size
        parts = self.xp.zeros((2, count, size))
        arguments = (precise, u, count, size, parts[0], parts[1])
        self.launch("basis_sums", count, *self._design(plan, x, x_lo), *arguments)
        score = self._total(parts[0], parts[1])[None]
        if w is None:
            return score
        memory.require_dense(size, "a fit on this device")
        rows = self._rows(plan, x, x_lo, None if precise else self.xp.sqrt(w))
        half = self._precise_gram(rows, w) if precise else self._split_gram(rows[0])
        return concatenate([score, half[:size, :size]])

    def _split_gram(self, runs: OnDevice) -> DoubleDouble:
        """Half the Gram matrix of rows S, to about 18 digits, from two products in doubles.

        The head A of a column is rounded to 26 bits of the column's norm, so that BLAS sums AᵀA
        with no rounding at all. The rest, (S + A)ᵀ(S − A), is smaller by as many bits.
        """
        xp = self.xp
        _, exponents = xp.frexp(xp.sqrt((runs * runs).sum(axis=1, keepdims=True)))
        shift = xp.ldexp(xp.full(exponents.shape, 1.5), exponents + 26)
        head = runs + shift
        head -= shift
        tail = runs - head
        runs += head
        return self._total(self.gram(head, head) / 2, self.gram(runs, tail) / 2)

    def _precise_gram(self, rows: OnDevice, w: OnDevice) -> DoubleDouble:
        _, count, run, width = rows.shape
        parts = self.xp.zeros((2, count, width, width))
        arguments = (rows[0], rows[1], w, len(w), run, width, parts[0], parts[1])
        self.launch("precise_gram", count * width * width, *arguments)
        return self._total(parts[0], parts[1])

    def _total(self, hi: OnDevice, lo: OnDevice) -> DoubleDouble:
        """On the host, the total of some partial sums, each in two parts, which it overwrites."""
        while (half := len(hi) // 2) > 0:
            total, error = two_sum(hi[:half], hi[-half:])
            hi[:half], lo[:half] = two_sum(total, error + (lo[:half] + lo[-half:]))
            hi, lo = hi[:-half], lo[:-half]
        return DoubleDouble(*two_sum(self.host(hi[0]), self.host(lo[0])))

    def quadratic(self, plan: Plan, x: OnDevice, x_lo: OnDevice, m: Floats) -> OnDevice:
        runs = self._rows(plan, x, x_lo, self.xp.ones(x.shape[1]))[0]
        rows = runs.reshape(-1, runs.shape[2])[: x.shape[1]]
        product = rows @ self.xp.asarray(np.pad(m, (0, runs.shape[2] - plan.size)))
        product *= rows
        sums: OnDevice = product @ self.xp.ones(runs.shape[2])
        return sums
