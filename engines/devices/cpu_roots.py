"""The CPU's variances from a thin root of the covariance, as a fit with a large factor has."""

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.double_double_kernels import total
from exactgam.engines.arithmetic.simd import fma, kernel, load, splat
from exactgam.engines.design.kernel_plan import Plan
from exactgam.engines.devices.cpu_design import BLOCK, expand


@kernel
def squares(
    plan: Plan, x: Floats, x_lo: Floats, precise: bool, root: Floats, h: Floats,
    start: Integers, hi: Floats, lo: Floats, work: Floats,
) -> None:  # fmt: skip
    """h = the squared length of each row of B·root."""
    count, width, flat = len(plan.slots), root.shape[1], root.ravel()
    values, places = np.zeros(4 * count), np.zeros(4 * count, np.int64)
    for begin in range(0, len(h), BLOCK):
        rows = min(BLOCK, len(h) - begin)
        expand(plan, x, x_lo, begin, rows, precise, np.bool_(True), start, hi, lo, work)
        for r in range(rows):
            used, sums, rest = 0, splat(0.0), 0.0
            for s in range(count):
                for i in range(plan.slots[s].count):
                    values[used] = hi[s, 4 * r + i]
                    places[used] = (start[s, r] + i) * width
                    used += values[used] != 0.0
            whole = width // 16 * 16
            for j in range(0, whole, 16):
                a = b = c = d = splat(0.0)
                for k in range(np.uint64(used)):
                    value, at = splat(values[k]), places[k] + j
                    a, b = fma(value, load(flat, at), a), fma(value, load(flat, at + 4), b)
                    c, d = fma(value, load(flat, at + 8), c), fma(value, load(flat, at + 12), d)
                sums = sums + (fma(a, a, b * b) + fma(c, c, d * d))
            for j in range(whole, width - 3, 4):
                a = splat(0.0)
                for k in range(np.uint64(used)):
                    a = fma(splat(values[k]), load(flat, places[k] + j), a)
                sums = fma(a, a, sums)
            for j in range(width // 4 * 4, width):
                entry = 0.0
                for k in range(np.uint64(used)):
                    entry += values[k] * flat[np.uint64(places[k] + j)]
                rest += entry * entry
            h[begin + r] = total(sums) + rest
