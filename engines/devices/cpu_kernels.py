"""The CPU's products with the raw design that give a value for each row.

Coefficient arrays are padded by three zeros, since a slot is always read four lanes at a time.
"""

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.double_double_kernels import total
from exactgam.engines.arithmetic.simd import (
    add_product,
    fma,
    kernel,
    lane,
    load,
    plus,
    splat,
    store,
)
from exactgam.engines.design.kernel_plan import Plan
from exactgam.engines.devices.cpu_design import STRIDE, expand

_ROWS = 1024
"""Rows expanded at a time, so that their values stay in the second-level cache."""

_SLOTS = 12
"""Slots read side by side, so that their part of a matrix stays in the first-level cache."""


@kernel
def dot(
    plan: Plan, x: Floats, x_lo: Floats, precise: bool, c: Floats, c_lo: Floats, eta: Floats,
    start: Integers, hi: Floats, lo: Floats, work: Floats,
) -> None:  # fmt: skip
    """η = Bc, rounded to doubles, for each row of `c` and of `eta`."""
    zero, sums, sums_lo = splat(0.0), work[2], work[3]
    for begin in range(0, eta.shape[1], _ROWS):
        rows = min(_ROWS, eta.shape[1] - begin)
        expand(plan, x, x_lo, begin, rows, precise, start, hi, lo, work)
        for k in range(len(c)):
            out, corner = eta[k, begin:], k * c.shape[1]
            for r in range(rows):
                store(sums, 4 * r, zero)
                if precise:
                    store(sums_lo, 4 * r, zero)
            for s in range(len(plan.slots)):
                first = start[s]
                for r in range(rows if precise else 0):
                    i, at = corner + first[np.uint64(r)], 4 * (STRIDE * s + r)
                    sh, sl = add_product(
                        load(sums, 4 * r), load(sums_lo, 4 * r),
                        load(hi, at), load(lo, at), load(c, i), load(c_lo, i),
                    )  # fmt: skip
                    store(sums_lo, 4 * r, sl)
                    store(sums, 4 * r, sh)
                for r in range(0 if precise else rows):
                    i, at = corner + first[np.uint64(r)], 4 * (STRIDE * s + r)
                    store(sums, 4 * r, fma(load(hi, at), load(c, i), load(sums, 4 * r)))
            for r in range(rows):
                sh = load(sums, 4 * r)
                if precise:
                    sl = load(sums_lo, 4 * r)
                    ah, al = plus(lane(sh, 0), lane(sl, 0), lane(sh, 1), lane(sl, 1))
                    bh, bl = plus(lane(sh, 2), lane(sl, 2), lane(sh, 3), lane(sl, 3))
                    out[np.uint64(r)] = plus(ah, al, bh, bl)[0]
                else:
                    out[np.uint64(r)] = total(sh)


@kernel
def _add_quadratic(
    rows: int, a: int, lanes: int, begin: int, end: int, m: Floats, start: Integers,
    values: Floats, sums: Floats,
) -> None:  # fmt: skip
    """Add each row's products through M of slot a with the slots from `begin` to `end`."""
    width, zero = m.shape[1], splat(0.0)
    for r in range(rows):
        corner, p, q, s, t = width * start[np.uint64(STRIDE * a + r)], zero, zero, zero, zero
        for b in range(begin, end):
            at, right = (
                corner + start[np.uint64(STRIDE * b + r)],
                load(values, 4 * (STRIDE * b + r)),
            )
            p = fma(load(m, at), right, p)
            if lanes > 1:
                q, s = fma(load(m, at + width), right, q), fma(load(m, at + 2 * width), right, s)
                t = fma(load(m, at + 3 * width), right, t)
        left = load(values, 4 * (STRIDE * a + r))
        p = fma(splat(lane(left, 1)), q, fma(splat(lane(left, 0)), p, load(sums, 4 * r)))
        store(sums, 4 * r, fma(splat(lane(left, 3)), t, fma(splat(lane(left, 2)), s, p)))


@kernel
def quadratic(
    plan: Plan, x: Floats, x_lo: Floats, precise: bool, m: Floats, h: Floats,
    start: Integers, hi: Floats, lo: Floats, work: Floats,
) -> None:  # fmt: skip
    """h = diag(B M Bᵀ) for a symmetric M, in doubles."""
    count, squares, crosses, flat = len(plan.slots), work[2], work[3], start.ravel()
    for begin in range(0, len(h), _ROWS):
        rows = min(_ROWS, len(h) - begin)
        expand(plan, x, x_lo, begin, rows, precise, start, hi, lo, work)
        squares[: 4 * rows], crosses[: 4 * rows] = 0.0, 0.0
        for a in range(count):
            lanes = plan.slots[a].count
            _add_quadratic(rows, a, lanes, a, a + 1, m, flat, hi, squares)
            for b in range(a + 1, count, _SLOTS):
                _add_quadratic(rows, a, lanes, b, min(b + _SLOTS, count), m, flat, hi, crosses)
        for r in range(rows):
            h[begin + r] = total(fma(splat(2.0), load(crosses, 4 * r), load(squares, 4 * r)))
