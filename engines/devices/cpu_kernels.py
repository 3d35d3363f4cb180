"""The CPU's products with the raw design that give a value for each row.

Coefficient arrays are padded by three zeros, since a slot is always read four lanes at a time.
"""

from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.double_double_kernels import total
from exactgam.engines.arithmetic.simd import (
    add_product,
    fma,
    kernel,
    lane,
    load,
    loop,
    plus,
    splat,
    step,
    store,
    vector,
)
from exactgam.engines.design.kernel_plan import Plan
from exactgam.engines.devices.cpu_design import STRIDE, expand, is_cubic, precise_values

_ROWS = 1024
"""Rows expanded at a time, so that their values stay in the second-level cache."""

_SLOTS = 12
"""Slots read side by side, so that their part of a matrix stays in the first-level cache."""


@loop
def _add_cubic(
    spans: Any, table: Floats, table_lo: Floats, factor: Any, c: Floats, t: Floats, t_lo: Floats,
    found: Integers, rows: int, pieces: Floats, sums: Floats,
) -> None:  # fmt: skip
    """Add a cubic spline with coefficients c. On each span its B-splines are combined first.

    That leaves one cubic in Bernstein's form, and a lane for each of v³, uv², u²v and u³.
    """
    inner, has_lo = np.uint64(len(spans) - 2), len(t_lo) > 0
    for i in range(1, len(spans) - 1):
        span, end, k, own = (
            spans[i],
            spans[i + 1],
            factor.bernstein + 16 * i,
            load(c, spans[i].first),
        )
        store(pieces, 16 * i, vector((end.origin, span.origin, 0.0, 0.0)))
        store(pieces, 16 * i + 4, vector((end.origin_lo, span.origin_lo, 0.0, 0.0)))
        store(pieces, 16 * i + 8, vector((-span.rate, span.rate, 0.0, 0.0)))
        for j in range(4):
            pieces[16 * i + 12 + j] = total(load(table, k + 4 * j) * own)
        has_lo |= (span.origin_lo != 0.0) | (end.origin_lo != 0.0)
    for r in range(rows):
        i, x = found[np.uint64(r)], t[np.uint64(r)]
        x_lo = t_lo[np.uint64(r)] if len(t_lo) else 0.0
        if np.uint64(i - 1) < inner:
            both = splat(x) - load(pieces, 16 * i)
            if has_lo:
                both = both + (splat(x_lo) - load(pieces, 16 * i + 4))
            both = both * load(pieces, 16 * i + 8)
            v, u = lane(both, 0), lane(both, 1)
            values = vector((v, u, u, u)) * vector((v, v, u, u)) * vector((v, v, v, u))
            weights = load(pieces, 16 * i + 12)
        else:
            k, weights = factor.table + 16 * i, load(c, spans[i].first)
            values, _ = precise_values(spans[i], table, table_lo, k, factor.degree, x, x_lo)
        store(sums, 4 * r, fma(values, weights, load(sums, 4 * r)))


@kernel
def dot(
    plan: Plan, x: Floats, x_lo: Floats, precise: bool, c: Floats, c_lo: Floats, eta: Floats,
    start: Integers, hi: Floats, lo: Floats, work: Floats,
) -> None:  # fmt: skip
    """η = Bc, rounded to doubles, for each row of `c` and of `eta`."""
    zero, sums, sums_lo = splat(0.0), work[2], work[3]
    for begin in range(0, eta.shape[1], _ROWS):
        rows = min(_ROWS, eta.shape[1] - begin)
        expand(plan, x, x_lo, begin, rows, precise, precise, start, hi, lo, work)
        for k in range(len(c)):
            out, corner = eta[k, begin:], k * c.shape[1]
            for r in range(rows):
                store(sums, 4 * r, zero)
                if precise:
                    store(sums_lo, 4 * r, zero)
            for s in range(len(plan.slots)):
                slot, first = plan.slots[s], start[s]
                factor = plan.factors[slot.factor]
                spans = plan.spans[factor.span : factor.span + factor.spans]
                if not precise and factor.spans and is_cubic(slot, factor, spans[0]):
                    t_lo = x_lo[factor.column, begin:] if len(x_lo) else sums[:0]
                    _add_cubic(
                        spans, plan.table, plan.table_lo, factor, c[k, slot.base :],
                        x[factor.column, begin:], t_lo, first, rows, sums_lo, sums,
                    )  # fmt: skip
                    continue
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


@step
def _with_rows(
    m: Floats, at: int, lanes: int, right: Any, sums: tuple[Any, ...]
) -> tuple[Any, ...]:
    """Add to each of four quads the products of a row of M, from `at` down, with a slot."""
    (p, q, s, t), width = sums, m.shape[1]
    if lanes > 1:
        q, s = fma(load(m, at + width), right, q), fma(load(m, at + 2 * width), right, s)
        t = fma(load(m, at + 3 * width), right, t)
    return fma(load(m, at), right, p), q, s, t


@loop
def _add_quadratic(
    rows: int, a: int, lanes: int, begin: int, end: int, m: Floats, start: Integers,
    values: Floats, sums: Floats,
) -> None:  # fmt: skip
    """Add each row's products through M of slot a with the slots from `begin` to `end`.

    Its product with itself counts half.
    """
    zero, share = splat(0.0), splat(0.5 if begin == a else 1.0)
    for r in range(rows):
        corner, place = m.shape[1] * start.flat[np.uint64(STRIDE * a + r)], STRIDE * begin + r
        right, four = share * load(values, 4 * place), (zero, zero, zero, zero)
        four = _with_rows(m, corner + start.flat[np.uint64(place)], lanes, right, four)
        for _ in range(begin + 1, end):
            place += STRIDE
            right = load(values, 4 * place)
            four = _with_rows(m, corner + start.flat[np.uint64(place)], lanes, right, four)
        left, (p, q, s, t) = load(values, 4 * (STRIDE * a + r)), four
        p = fma(splat(lane(left, 1)), q, fma(splat(lane(left, 0)), p, load(sums, 4 * r)))
        store(sums, 4 * r, fma(splat(lane(left, 3)), t, fma(splat(lane(left, 2)), s, p)))


@kernel
def quadratic(
    plan: Plan, x: Floats, x_lo: Floats, precise: bool, m: Floats, h: Floats,
    start: Integers, hi: Floats, lo: Floats, work: Floats,
) -> None:  # fmt: skip
    """h = diag(B M Bᵀ) for a symmetric M, in doubles."""
    count, sums = len(plan.slots), work[2]
    for begin in range(0, len(h), _ROWS):
        rows = min(_ROWS, len(h) - begin)
        expand(plan, x, x_lo, begin, rows, precise, np.bool_(True), start, hi, lo, work)
        for r in range(rows):
            store(sums, 4 * r, splat(0.0))
        for a in range(count):
            for b in range(a, count, _SLOTS):
                end = min(b + _SLOTS, count)
                _add_quadratic(rows, a, plan.slots[a].count, b, end, m, start, hi, sums)
        for r in range(rows):
            h[begin + r] = 2 * total(load(sums, 4 * r))
