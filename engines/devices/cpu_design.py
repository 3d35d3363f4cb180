"""The CPU's evaluation of the raw design, a block of rows at a time.

`x` holds a chunk's columns as rows, and `x_lo` their low parts, or nothing. For row r of a block,
slot s has its first raw column in `start[s, r]`, and its four values from `hi[s, 4r]` on. Their low
parts are in `lo`, if the work is `precise`.
"""

from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.simd import (
    add_product,
    fma,
    load,
    loop,
    plus,
    splat,
    step,
    store,
    times,
)
from exactgam.engines.design.kernel_plan import Plan

BLOCK = 2048
"""The most rows that are expanded at a time. `solvers.error_bound` assumes this."""

STRIDE = BLOCK + 8
"""The length of a row of `start`. At a power of two, all slots would compete for one cache set."""

_FEW_SPANS = 48
"""Up to here it is quickest to compare x with every knot, as vector instructions can."""


@step
def _below(hi: float, lo: float, span: Any) -> bool:
    """Whether a double-double lies below the origin of a span."""
    return (hi < span.origin) | ((hi == span.origin) & (lo < span.origin_lo))  # type: ignore[no-any-return]


@loop
def _wrap(spans: Any, x: Floats, x_lo: Floats, n: Any, t: Floats, t_lo: Floats) -> None:
    """Move x by whole periods into the domain."""
    first, end = spans[0], spans[-1]
    for r in range(n):
        turns = -np.floor(((x[r] - first.origin) + (x_lo[r] - first.origin_lo)) / first.period)
        hi, lo = add_product(x[r], x_lo[r], turns, 0.0, first.period, first.period_lo)
        # Rounding can miscount the turns by one. Exact comparisons put that right.
        turns = 1.0 * _below(hi, lo, first) + 1.0 * _below(hi, lo, end) - 1.0
        t[r], t_lo[r] = add_product(hi, lo, turns, 0.0, first.period, first.period_lo)


@loop
def _locate(spans: Any, t: Floats, t_lo: Floats, has_lo: bool, n: Any, found: Integers) -> None:
    """For each t, the last span that starts at or below it, or else the first.

    Unless it `has_lo`, neither t nor an origin has a low part, and the spans are few.
    """
    last, origin, rate = len(spans) - 1, spans[1].origin, spans[1].rate
    even = last > _FEW_SPANS
    for i in range(last, 1, -1 - last // 64):
        even &= abs((spans[i].origin - origin) * rate - (i - 1)) < 0.01
    for r in range(n):
        found[r] = 0
    if last <= _FEW_SPANS:
        for i in range(1, last + 1, 4):
            a, b = spans[i].origin, spans[i + 1].origin if i + 1 <= last else np.nan
            c = spans[i + 2].origin if i + 2 <= last else np.nan
            d = spans[i + 3].origin if i + 3 <= last else np.nan
            for r in range(n):
                found[r] += (t[r] >= a) + (t[r] >= b) + (t[r] >= c) + (t[r] >= d)
    elif even:  # Then a guess is nearly always right.
        for r in range(n):
            guess = (t[r] - origin) * rate + 1
            i = int(min(guess, last)) if guess > 0 else 0
            while i < last and t[r] >= spans[np.uint64(i + 1)].origin:
                i += 1
            found[r] = i
    else:  # A binary search of all rows in step has no branch to mispredict.
        remaining = len(spans)
        while remaining > 1:
            half = remaining >> 1
            for r in range(n):
                found[r] += half * (t[r] >= spans[np.uint64(found[r] + half)].origin)
            remaining -= half
    for r in range(n if has_lo else np.uint64(0)):
        while _below(t[r], t_lo[r], spans[np.uint64(found[r])]) & (found[r] > 0):
            found[r] -= 1


@loop
def _cubic(
    spans: Any, table: Floats, t: Floats, t_lo: Floats, has_lo: bool, found: Integers, n: Any,
    shift: int, first: Integers, values: Floats, outside: Integers,
) -> Any:  # fmt: skip
    """Cubic B-splines in doubles: the usual case of `_polynomials`, in a short loop.

    It leaves out the rows beyond the domain, lists them in `outside`, and returns their number.
    """
    inner, count = np.uint64(len(spans) - 2), np.uint64(0)
    for r in range(n):
        i = found[r]
        if np.uint64(i - 1) >= inner:
            outside[count] = r
            count += np.uint64(1)
            continue
        span, end, k = spans[np.uint64(i)], spans[np.uint64(i + 1)], 16 * i
        behind, ahead = t[r] - span.origin, end.origin - t[r]
        if has_lo:
            behind, ahead = behind + (t_lo[r] - span.origin_lo), ahead + (end.origin_lo - t_lo[r])
        u, v = splat(behind * span.rate), splat(ahead * span.rate)
        value, square = fma(load(table, k + 12), u, load(table, k + 8) * v), v * v
        value = fma(fma(value, u, load(table, k + 4) * square), u, load(table, k) * (square * v))
        first[r] = span.first + shift
        store(values, 4 * np.int64(r), value)
    return count


@step
def precise_values(
    span: Any, table: Floats, table_lo: Floats, k: int, degree: int, t: float, t_lo: float
) -> tuple[Any, Any]:
    """In double-double, the four polynomials on a span whose coefficients start at k."""
    dh, dl = plus(t, 0.0, -span.origin, 0.0)
    dh, dl = plus(dh, dl, t_lo, 0.0)
    dh, dl = plus(dh, dl, -span.origin_lo, 0.0)
    uh, ul = times(dh, dl, span.rate, span.rate_lo)
    vh, vl = load(table, k + 4 * degree), load(table_lo, k + 4 * degree)
    for j in range(k + 4 * degree - 4, k - 4, -4):
        vh, vl = add_product(load(table, j), load(table_lo, j), vh, vl, splat(uh), splat(ul))
    return vh, vl


@loop
def _polynomials(
    spans: Any, table: Floats, table_lo: Floats, factor: Any, t: Floats, t_lo: Floats,
    found: Integers, rows: Integers, n: Any, precise: bool, shift: int, first: Integers,
    hi: Floats, lo: Floats,
) -> None:  # fmt: skip
    """A factor's values at the first n of these `rows`, or of all rows if there are none."""
    degree, last, origin = factor.degree, len(spans) - 1, factor.table
    bernstein = factor.bernstein - factor.table if factor.bernstein else 0
    for place in range(n):
        r = np.uint64(rows[place]) if len(rows) else place
        i, out = found[r], 4 * np.int64(r)
        span, k = spans[np.uint64(i)], origin + 4 * i * (degree + 1)
        first[r] = span.first + shift
        u = splat(((t[r] - span.origin) + (t_lo[r] - span.origin_lo)) * span.rate)
        if not (precise or bernstein):
            vh = load(table, k + 4 * degree)
            if degree == 3:
                vh = fma(
                    fma(fma(vh, u, load(table, k + 8)), u, load(table, k + 4)), u, load(table, k)
                )
            else:
                for j in range(degree - 1, -1, -1):
                    vh = fma(vh, u, load(table, k + 4 * j))
        elif not precise and 0 < i < last:
            end, k = spans[np.uint64(i + 1)], k + bernstein
            v = splat(((end.origin - t[r]) + (end.origin_lo - t_lo[r])) * span.rate)
            vh, power = load(table, k + 4 * degree), v
            for j in range(degree - 1, -1, -1):
                vh, power = fma(vh, u, load(table, k + 4 * j) * power), power * v
        else:  # Beyond its domain a B-spline's terms can cancel, so it takes double-double there.
            vh, vl = precise_values(span, table, table_lo, k, degree, t[r], t_lo[r])
            store(lo, out, vl)
        store(hi, out, vh)


@loop
def _columns(x: Floats, factor: Any, begin: int, n: Any, values: Floats) -> None:
    """A factor that is data columns as they stand. Zeros stand in if `x` has no rows."""
    for r in range(n):
        store(values, 4 * np.int64(r), splat(0.0))
    for a in range(factor.count if len(x) else 0):
        column, lane = x[factor.column + a, begin:], values[a:]
        for r in range(n):
            lane[np.uint64(4) * r] = column[r]


@loop
def _multiply(
    factor: Any, a: int, b: int, out: int, shift: int, n: Any, precise: bool, start: Integers,
    hi: Floats, lo: Floats,
) -> None:  # fmt: skip
    """Multiply a lane of slot a by slot b, which holds the `factor`."""
    lane, size, left, left_lo = factor.lane, factor.size, hi[a, factor.lane :], lo[a, factor.lane :]
    first, before, after = start[out], start[a], start[b]
    for r in range(n):
        first[r] = (before[r] + lane) * size + after[r] + shift
        at, to = 4 * (STRIDE * b + np.int64(r)), 4 * (STRIDE * out + np.int64(r))
        ah, vh = splat(left[np.uint64(4) * r]), load(hi, at)
        if precise:
            vh, vl = times(ah, splat(left_lo[np.uint64(4) * r]), vh, load(lo, at))
            store(lo, to, vl)
        else:
            vh = ah * vh
        store(hi, to, vh)


@step
def is_cubic(slot: Any, factor: Any, span: Any) -> bool:
    """Whether a slot, given with its first factor and span, is a plain cubic B-spline."""
    usual = (slot.factors == 1) & (factor.degree == 3) & (factor.bernstein > 0)
    return usual & (span.period == 0.0) & (factor.spans <= STRIDE // 4)  # type: ignore[no-any-return]


@loop
def expand(
    plan: Plan, x: Floats, x_lo: Floats, begin: int, rows: int, precise: bool,
    cubics: bool | np.bool_, start: Integers, hi: Floats, lo: Floats, work: Floats,
) -> None:  # fmt: skip
    """Write every slot for a block of rows.

    Without `cubics`, a slot that `is_cubic` gets no values, and has each row's span in `start`.
    Callers wrap a constant in a NumPy type, or Numba would compile a copy for its value.

    Past the plan's slots come a spare one, which is left alone, and one for each factor of a
    product. `start` has two more rows. `work` is scratch too, but its last row must stay zero.
    """
    count, n, located, has_lo = len(plan.slots), np.uint64(rows), -1, True
    found, outside, t, t_lo = start[-1], start[-2], work[0], work[1]
    for s in range(count):
        slot = plan.slots[s]
        again = s > 0 and plan.slots[s - 1].base == slot.base
        for f in range(slot.factors):
            factor = plan.factors[slot.factor + f]
            if again and factor.skip == plan.factors[slot.factor + f - slot.factors].skip:
                continue  # The slot before has left this margin's values.
            own, shift = (s, slot.base) if slot.factors == 1 else (count + 1 + f, 0)
            first, shift = start[own], shift + factor.skip
            if factor.spans == 0:
                first[:rows] = shift
                _columns(x, factor, begin, n, hi[own])
                if precise:
                    _columns(x_lo, factor, begin, n, lo[own])
                continue
            spans = plan.spans[factor.span : factor.span + factor.spans]
            if located != factor.span:
                t, located = x[factor.column, begin:], factor.span
                t_lo = x_lo[factor.column, begin:] if len(x_lo) else work[-1]
                periodic = spans[0].period != 0.0
                if periodic:
                    _wrap(spans, t, t_lo, n, work[0], work[1])
                    t, t_lo = work[0], work[1]
                has_lo = periodic or len(x_lo) > 0 or len(spans) > _FEW_SPANS + 1
                for i in range(0 if has_lo else len(spans)):
                    has_lo |= spans[i].origin_lo != 0.0
                spared = not cubics and is_cubic(slot, factor, spans[0])
                _locate(spans, t, t_lo, has_lo, n, first if spared else found)
                if spared:
                    continue
            left, listed = n, outside[:0]
            if factor.degree == 3 and factor.bernstein and not precise:
                table, listed = plan.table[factor.bernstein :], outside
                left = _cubic(
                    spans, table, t, t_lo, has_lo, found, n, shift, first, hi[own], outside
                )
            _polynomials(
                spans, plan.table, plan.table_lo, factor, t, t_lo, found, listed, left, precise,
                shift, first, hi[own], lo[own],
            )  # fmt: skip
        for f in range(1, slot.factors):
            a, b = s if f > 1 else count + 1, count + 1 + f
            factor, shift = plan.factors[slot.factor + f], slot.base * (f == slot.factors - 1)
            _multiply(factor, a, b, s, shift, n, precise, start, hi, lo)
