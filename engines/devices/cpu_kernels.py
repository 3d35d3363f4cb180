"""The CPU's evaluation of the raw design, a block of rows at a time, and its products by row.

`x` holds a chunk's columns as rows, and `x_lo` their low parts, or nothing. Coefficient arrays are
padded by three zeros, since a slot is always read and written four lanes at a time.
"""

from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.simd import (
    add_product,
    fma,
    kernel,
    lane,
    load,
    plus,
    splat,
    store,
    times,
)
from exactgam.engines.design.kernel_plan import Plan

BLOCK = 1024
"""Rows expanded at a time, so that their values stay in the second-level cache."""


@kernel
def _locate(spans: Any, left: int, t: Floats, n: Any, found: Integers) -> None:
    """For each t, `left` plus the last span that starts at or below it, or else the first."""
    last, origin, rate = len(spans) - 1, spans[1].origin, spans[1].rate
    even = last <= BLOCK
    for i in range(2, last + 1 if even else 0):
        even &= abs((spans[i].origin - origin) * rate - (i - 1)) < 0.01
    if even:  # Then a guess is nearly always right.
        for r in range(n):
            guess = (t[r] - origin) * rate + 1
            i = int(min(guess, last)) if guess > 0 else 0
            while i < last and t[r] >= spans[np.uint64(i + 1)].origin:
                i += 1
            while t[r] < spans[np.uint64(i)].origin and i > 0:
                i -= 1
            found[r] = left + i
        return
    # A binary search of all rows in step has no branch to mispredict.
    found[:n], remaining = left, len(spans)
    while remaining > 1:
        half = remaining >> 1
        for r in range(n):
            found[r] += half * (t[r] >= spans[np.uint64(found[r] + half - left)].origin)
        remaining -= half


@kernel
def _cubic(
    spans: Any, table: Floats, factor: Any, t: Floats, t_lo: Floats, found: Integers, n: Any,
    first: Integers, values: Floats,
) -> Any:  # fmt: skip
    """Cubic B-splines in doubles, at rows strictly inside a span, which get −1 in `found`.

    This is the usual case of `expand`, in a short loop. No row is left after the count it returns.
    """
    left, last, skip = factor.span, factor.span + factor.spans - 1, factor.skip
    start, end_of_rest = factor.bernstein - 16 * left, np.uint64(0)
    for r in range(n):
        i, x, x_lo = found[r], t[r], t_lo[r]
        span = spans[np.uint64(i)]
        if not left < i < last or x == span.origin:
            end_of_rest = r + np.uint64(1)
            continue
        end, k, rate = spans[np.uint64(i + 1)], start + 16 * i, span.rate
        u = splat(((x - span.origin) + (x_lo - span.origin_lo)) * rate)
        v = splat(((end.origin - x) + (end.origin_lo - x_lo)) * rate)
        value, square = fma(load(table, k + 12), u, load(table, k + 8) * v), v * v
        value = fma(fma(value, u, load(table, k + 4) * square), u, load(table, k) * (square * v))
        first[r], found[r] = span.first + skip, -1
        store(values, 4 * int(np.int64(r)), value)
    return end_of_rest


@kernel
def expand(
    plan: Plan, x: Floats, x_lo: Floats, begin: int, rows: int, precise: bool,
    start: Integers, hi: Floats, lo: Floats, work: Floats,
) -> None:  # fmt: skip
    """Write each slot's first column, counted from its base, and its values for a block of rows.

    `start` has two spare rows, and `hi` and `lo` one spare slot. `work` is scratch too, but its
    last row must be left as zeros.
    """
    spans, table, table_lo, count = plan.spans, plan.table, plan.table_lo, len(plan.slots)
    found, n = start[count + 1], np.uint64(rows)
    t, t_lo = work[0], work[1]
    for s in range(count):
        slot = plan.slots[s]
        for f in range(slot.factor, slot.factor + slot.factors):
            factor = plan.factors[f]
            target = s if factor.lane < 0 else count
            first, at = start[target], 4 * BLOCK * target
            if factor.spans == 0:
                for r in range(rows):
                    first[r] = factor.skip
                    for a in range(4):
                        inside = a < factor.count
                        hi[at + 4 * r + a] = x[factor.column + a, begin + r] if inside else 0.0
                        if precise:
                            low = inside and len(x_lo) > 0
                            lo[at + 4 * r + a] = x_lo[factor.column + a, begin + r] if low else 0.0
            else:
                column, left, degree = x[factor.column, begin:], factor.span, factor.degree
                for r in range(n):
                    t[r], t_lo[r] = column[r], 0.0
                if len(x_lo):
                    for r in range(rows):
                        t_lo[r] = x_lo[factor.column, begin + r]
                low_end = spans[left]
                # Far away, rounding can miscount the turns. A second wrap puts that right.
                for _ in range(2 if low_end.period != 0.0 else 0):
                    for r in range(n):
                        offset = (t[r] - low_end.origin) + (t_lo[r] - low_end.origin_lo)
                        turns = -np.floor(offset / low_end.period)
                        t[r], t_lo[r] = add_product(
                            t[r], t_lo[r], turns, 0.0, low_end.period, low_end.period_lo
                        )
                _locate(spans[left : left + factor.spans], left, t, n, found)
                inside, last = factor.bernstein - factor.table, left + factor.spans - 1
                usual = degree == 3 and inside > 0 and not precise
                left_over = (
                    _cubic(spans, table, factor, t, t_lo, found, n, first, hi[at:]) if usual else n
                )
                for r in range(left_over):
                    if usual and found[r] < 0:
                        continue
                    i = found[r]
                    while t_lo[r] < spans[i].origin_lo and t[r] == spans[i].origin and i > left:
                        i -= 1
                    span = spans[np.uint64(i)]
                    first[r] = span.first + factor.skip
                    k, out = factor.table + 4 * (i - left) * (degree + 1), at + 4 * int(np.int64(r))
                    u = splat(((t[r] - span.origin) + (t_lo[r] - span.origin_lo)) * span.rate)
                    if inside > 0 and not precise and left < i < last:
                        end, k = spans[np.uint64(i + 1)], k + inside
                        v = splat(((end.origin - t[r]) + (end.origin_lo - t_lo[r])) * span.rate)
                        vh, power = load(table, k + 4 * degree), v
                        for j in range(k + 4 * degree - 4, k - 4, -4):
                            vh, power = fma(vh, u, load(table, j) * power), power * v
                    elif precise or inside > 0:  # Beyond its domain, a B-spline's terms can cancel.
                        dh, dl = plus(t[r], 0.0, -span.origin, 0.0)
                        dh, dl = plus(dh, dl, t_lo[r], 0.0)
                        dh, dl = plus(dh, dl, -span.origin_lo, 0.0)
                        uh, ul = times(dh, dl, span.rate, span.rate_lo)
                        vh, vl = load(table, k + 4 * degree), load(table_lo, k + 4 * degree)
                        for j in range(k + 4 * degree - 4, k - 4, -4):
                            vh, vl = add_product(
                                load(table, j), load(table_lo, j), vh, vl, splat(uh), splat(ul)
                            )
                        store(lo, out, vl)
                    else:
                        vh = load(table, k + 4 * degree)
                        for j in range(k + 4 * degree - 4, k - 4, -4):
                            vh = fma(vh, u, load(table, j))
                    store(hi, out, vh)
            if factor.lane >= 0:
                for r in range(rows):
                    start[s, r] = (start[s, r] + factor.lane) * factor.size + first[r]
                    out = 4 * (BLOCK * s + r)
                    ah, vh = splat(hi[out + factor.lane]), load(hi, at + 4 * r)
                    if precise:
                        vh, vl = times(ah, splat(lo[out + factor.lane]), vh, load(lo, at + 4 * r))
                        store(lo, out, vl)
                    else:
                        vh = ah * vh
                    store(hi, out, vh)


@kernel
def dot(
    plan: Plan, x: Floats, x_lo: Floats, precise: bool, c: Floats, c_lo: Floats, eta: Floats,
    start: Integers, hi: Floats, lo: Floats, work: Floats,
) -> None:  # fmt: skip
    """η = Bc, rounded to doubles."""
    zero, sums, sums_lo = splat(0.0), work[2], work[3]
    for begin in range(0, len(eta), BLOCK):
        rows = min(BLOCK, len(eta) - begin)
        expand(plan, x, x_lo, begin, rows, precise, start, hi, lo, work)
        for r in range(rows):
            store(sums, 4 * r, zero)
            store(sums_lo, 4 * r, zero)
        for s in range(len(plan.slots)):
            base, first = plan.slots[s].base, start[s]
            for r in range(rows):
                i, at = base + first[np.uint64(r)], 4 * (BLOCK * s + r)
                if precise:
                    sh, sl = add_product(
                        load(sums, 4 * r), load(sums_lo, 4 * r),
                        load(hi, at), load(lo, at), load(c, i), load(c_lo, i),
                    )  # fmt: skip
                    store(sums_lo, 4 * r, sl)
                else:
                    sh = fma(load(hi, at), load(c, i), load(sums, 4 * r))
                store(sums, 4 * r, sh)
        for r in range(rows):
            sh, sl = load(sums, 4 * r), load(sums_lo, 4 * r)
            if precise:
                ah, al = plus(lane(sh, 0), lane(sl, 0), lane(sh, 1), lane(sl, 1))
                bh, bl = plus(lane(sh, 2), lane(sl, 2), lane(sh, 3), lane(sl, 3))
                eta[begin + r] = plus(ah, al, bh, bl)[0]
            else:
                eta[begin + r] = (lane(sh, 0) + lane(sh, 1)) + (lane(sh, 2) + lane(sh, 3))


@kernel
def quadratic(
    plan: Plan, x: Floats, x_lo: Floats, precise: bool, m: Floats, h: Floats,
    start: Integers, hi: Floats, lo: Floats, work: Floats,
) -> None:  # fmt: skip
    """h += diag(B M Bᵀ) for a symmetric M, in doubles."""
    count, width, sums = len(plan.slots), m.shape[1], work[2]
    for begin in range(0, len(h), BLOCK):
        rows = min(BLOCK, len(h) - begin)
        expand(plan, x, x_lo, begin, rows, precise, start, hi, lo, work)
        for r in range(rows):
            store(sums, 4 * r, splat(0.0))
        for a in range(count):
            for b in range(a, count):
                corner = plan.slots[a].base * width + plan.slots[b].base
                share, down, across = splat(1.0 if a == b else 2.0), start[a], start[b]
                for r in range(rows):
                    at = corner + down[np.uint64(r)] * width + across[np.uint64(r)]
                    left, row = load(hi, 4 * (BLOCK * a + r)), splat(0.0)
                    for i in range(4):
                        row = fma(splat(lane(left, i)), load(m, at + i * width), row)
                    right = share * load(hi, 4 * (BLOCK * b + r))
                    store(sums, 4 * r, fma(row, right, load(sums, 4 * r)))
        for r in range(rows):
            total = load(sums, 4 * r)
            h[begin + r] += (lane(total, 0) + lane(total, 1)) + (lane(total, 2) + lane(total, 3))
