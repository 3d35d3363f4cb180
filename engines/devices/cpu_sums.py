"""The CPU's sums over the rows, Bᵀu and BᵀWB, with their rounding errors kept.

In doubles, each sum starts from an offset σ that is four times any value it can reach. A running
sum s then stays within a factor 2 of its last value, so that their difference is exact, and one
more fused multiply-add recovers what the step rounded away. Those errors are summed apart. After a
block of rows, both go into double-double totals. The totals are thus those of the rounded rows to
25 digits of σ, however often a value repeats, at four operations to a plain sum's one.
"""

import math
from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.double_double_kernels import square_root, total
from exactgam.engines.arithmetic.simd import (
    add_product,
    fma,
    kernel,
    load,
    plus,
    splat,
    step,
    store,
    times,
)
from exactgam.engines.design.kernel_plan import Plan
from exactgam.engines.devices.cpu_kernels import BLOCK, expand

TILE = 1 << 13
"""The most entries of a pair of terms that are summed in a tile of their own."""


@step
def _add(tile: Floats, at: int, a: float, b: Any) -> None:
    """Add a·b to a quad of sums, and what that rounds away to the quad after it."""
    old, copies = load(tile, at), splat(a)
    new = fma(copies, b, old)
    store(tile, at, new)
    store(tile, at + 4, load(tile, at + 4) + fma(copies, b, old - new))


@kernel
def _add_in_doubles(
    rows: int, lanes: int, share: float, left: Floats, first_left: Integers, right: Floats,
    first_right: Integers, tile: Floats, across: int,
) -> None:  # fmt: skip
    """Add each row's outer product of two slots to a tile, at 8·first_left + first_right·across."""
    if lanes == 4:
        for r in range(rows):
            at = 8 * first_left[np.uint64(r)] + first_right[np.uint64(r)] * across
            b = splat(share) * load(right, 4 * r)
            for i in range(4):
                _add(tile, at + 8 * i, left[np.uint64(4 * r + i)], b)
        return
    for i in range(lanes):
        for r in range(rows):
            at = 8 * (first_left[np.uint64(r)] + i) + first_right[np.uint64(r)] * across
            _add(tile, at, left[np.uint64(4 * r + i)], splat(share) * load(right, 4 * r))


@kernel
def _add_in_registers(
    rows: int, lanes: int, share: float, left: Floats, right: Floats, tile: Floats
) -> None:
    """`_add_in_doubles`, where every row has the same columns, which start at the tile's corner."""
    for i in range(0, lanes, 2):
        at, below = 8 * i, 8 * min(i + 1, lanes - 1)
        s, e, t, f = load(tile, at), load(tile, at + 4), load(tile, below), load(tile, below + 4)
        for r in range(rows):
            b = splat(share) * load(right, 4 * r)
            a, c = splat(left[np.uint64(4 * r + i)]), splat(left[np.uint64(4 * r + i + 1)])
            new_s, new_t = fma(a, b, s), fma(c, b, t)
            s, e, t, f = new_s, e + fma(a, b, s - new_s), new_t, f + fma(c, b, t - new_t)
        store(tile, below, t)
        store(tile, below + 4, f)
        store(tile, at, s)
        store(tile, at + 4, e)


@kernel
def _add_in_double_double(
    rows: int, lanes: int, share: float, left: Floats, left_lo: Floats, first_left: Integers,
    right: Floats, right_lo: Floats, first_right: Integers, sums: Floats, sums_lo: Floats,
    down: int, across: int,
) -> None:  # fmt: skip
    """Add each row's outer product of two slots, at first_left·down + first_right·across."""
    for r in range(rows):
        at = first_left[np.uint64(r)] * down + first_right[np.uint64(r)] * across
        b, b_lo = splat(share) * load(right, 4 * r), splat(share) * load(right_lo, 4 * r)
        for i in range(lanes):
            ah, al = splat(left[np.uint64(4 * r + i)]), splat(left_lo[np.uint64(4 * r + i)])
            a, a_lo = add_product(load(sums, at), load(sums_lo, at), ah, al, b, b_lo)
            store(sums, at, a)
            store(sums_lo, at, a_lo)
            at += down


@step
def _is_constant(values: Integers, count: int) -> bool:
    for r in range(count):  # noqa: SIM110  Numba has no generators here.
        if values[r] != values[0]:
            return False
    return True


@kernel
def _add_pair(
    precise: bool, rows: int, left: Integers, right: Integers, counts: Integers, offset: float,
    start: Integers, hi: Floats, lo: Floats, tile: Floats, out: Floats, out_lo: Floats, width: int,
) -> None:  # fmt: skip
    """Add the products of two terms, each given as the range of its slots and of its columns.

    The last entry of a term is its first row in `out`. Within one term, only half of each slot's
    product with itself is added.
    """
    height, extent, same = left[3], right[3], left[0] == right[0]
    corner, work = left[4] * width + right[2], rows * (left[1] - left[0]) * (right[1] - right[0])
    # In the totals, overlapping stores would stall the next load. A tile gives each column a quad.
    tiled = height * extent <= min(TILE, 2 * work)
    offset = 0.0 if precise else offset
    for at in range(0, 8 * height * extent if tiled else 0, 8):
        store(tile, at, splat(offset))
        store(tile, at + 4, splat(0.0))
    for a in range(left[0], left[1]):
        for b in range(a if same else right[0], right[1]):
            share, x, y = 0.5 if a == b else 1.0, hi[4 * BLOCK * a :], hi[4 * BLOCK * b :]
            if precise or not tiled:
                _add_in_double_double(
                    rows, counts[a], share, x, lo[4 * BLOCK * a * precise :], start[a],
                    y, lo[4 * BLOCK * b * precise :], start[b],
                    tile if tiled else out[corner:], tile[4:] if tiled else out_lo[corner:],
                    8 if tiled else width, 8 * height if tiled else 1,
                )  # fmt: skip
            elif _is_constant(start[b], rows) and _is_constant(start[a], rows):
                own = tile[8 * (start[a, 0] + start[b, 0] * height) :]
                _add_in_registers(rows, counts[a], share, x, y, own)
            else:
                _add_in_doubles(rows, counts[a], share, x, start[a], y, start[b], tile, 8 * height)
    for j in range(extent if tiled else 0):
        for i in range(height):
            at, here = corner + i * width + j, 8 * (i + j * height)
            sums = load(tile, here) - splat(offset)
            vh, vl = plus(load(out, at), load(out_lo, at), sums, load(tile, here + 4))
            store(out, at, vh)
            store(out_lo, at, vl)


@step
def _norm(values: Floats, term: Integers, rows: int) -> float:
    """The root of the sum of a term's squared values, roughly."""
    even = odd = splat(0.0)
    for s in range(term[0], term[1]):
        for at in range(4 * BLOCK * s, 4 * (BLOCK * s + rows) - 4, 8):
            a, b = load(values, at), load(values, at + 4)
            even, odd = fma(a, a, even), fma(b, b, odd)
        last = load(values, 4 * (BLOCK * s + rows - 1))
        even = fma(last, last, even)
    return math.sqrt(total(even + odd))


@kernel
def _weigh(
    precise: bool, w: Floats, count: int, hi: Floats, lo: Floats, roots: Floats, roots_lo: Floats
) -> None:
    """Multiply each row by √w, so that BᵀWB is exactly the Gram matrix of some rows near B's."""
    for r in range(len(w)):
        roots[r], roots_lo[r] = square_root(w[r], 0.0) if precise else (math.sqrt(w[r]), 0.0)
    for s in range(count):
        for r in range(len(w)):
            at, root = 4 * (BLOCK * s + r), splat(roots[np.uint64(r)])
            if precise:
                vh, vl = times(root, splat(roots_lo[np.uint64(r)]), load(hi, at), load(lo, at))
                store(lo, at, vl)
            else:
                vh = root * load(hi, at)
            store(hi, at, vh)


@kernel
def products(
    plan: Plan, x: Floats, x_lo: Floats, precise: bool, u: Floats, w: Floats, out: Floats,
    out_lo: Floats, tile: Floats, start: Integers, hi: Floats, lo: Floats, work: Floats,
) -> None:  # fmt: skip
    """Add Bᵀu to row 0 of `out` and, if `w` is not empty, M with M + Mᵀ = BᵀWB to the rest."""
    count, width, (first, stop) = len(plan.slots), plan.size + 3, plan.diagonal
    terms, counts, found = np.zeros((count + 1, 5), np.int64), np.ones(count + 1, np.int64), 0
    for s in range(count):
        slot, counts[s] = plan.slots[s], plan.slots[s].count
        if not s or slot.base != plan.slots[s - 1].base:
            terms[found, 0], terms[found, 2], terms[found, 3] = s, slot.base, slot.extent
            terms[found, 4] = slot.base - (stop - first) * (slot.base >= stop)
            found += 1
        terms[found - 1, 1] = s + 1
    score, norms = terms[found], np.zeros(found)  # The spare slot holds u, as a term of one column.
    score[0], score[1], score[3] = count, count + 1, 1
    lows = lo if precise else work[4]
    for begin in range(0, len(u), BLOCK):
        rows, size, weighted = min(BLOCK, len(u) - begin), 0.0, False
        expand(plan, x, x_lo, begin, rows, precise, start, hi, lo, work)
        for r in range(rows):
            at = 4 * (BLOCK * count + r)
            start[count, r], hi[at], lo[at] = 0, u[begin + r], 0.0
            size += abs(u[begin + r])
            weighted |= len(w) > 0 and w[begin + r] != 1.0
        for t in range(found):
            norms[t] = _norm(hi, terms[t], rows)
            offset = 4 * size * norms[t]
            _add_pair(
                precise, rows, score, terms[t], counts, offset, start, hi, lows, tile,
                out, out_lo, width,
            )  # fmt: skip
        if weighted:
            _weigh(precise, w[begin : begin + rows], count, hi, lo, work[2], work[3])
            for t in range(found):
                norms[t] = _norm(hi, terms[t], rows)
        for s in range(found if len(w) else 0):
            for t in range(s, found):
                # The cost follows the lanes of the left slot, so a factor goes there.
                a, b = (t, s) if counts[terms[t, 0]] < counts[terms[s, 0]] else (s, t)
                a, b = (b, a) if first <= terms[a, 2] < stop else (a, b)
                if first <= terms[a, 2] < stop:  # The diagonal term with itself has the last row.
                    own, at = terms[a, 0], len(out) - width + first
                    values, low = hi[4 * BLOCK * own :], lows[4 * BLOCK * own * precise :]
                    _add_in_double_double(
                        rows, 1, 0.5, values, low, start[own], values, low, start[own],
                        out[at:], out_lo[at:], 0, 1,
                    )  # fmt: skip
                    continue
                _add_pair(
                    precise, rows, terms[a], terms[b], counts, 4 * norms[s] * norms[t], start,
                    hi, lows, tile, out[width:], out_lo[width:], width,
                )  # fmt: skip
