"""The CPU's sums over the rows, Bᵀu and BᵀWB, with their rounding errors kept.

In doubles, each sum starts from an offset σ that is four times any value it can reach. A running
sum s then stays within a factor 2 of its last value, so that their difference is exact, and one
more fused multiply-add recovers what the step rounded away. Those errors are summed apart. After a
block of rows, both go into double-double totals. The totals are thus those of the rounded rows to
25 digits of σ, however often a value repeats, at four operations to a plain sum's one.

Within a block, the products of two slots are summed in a *tile*. In the totals, overlapping stores
would stall the next load. A tile has a *cell* for each raw column that the left slot reaches and
each first column of the right: a quad of sums, and then a quad of their errors.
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
    lane,
    load,
    loop,
    plus,
    splat,
    step,
    store,
    times,
)
from exactgam.engines.design.kernel_plan import Plan, record
from exactgam.engines.devices.cpu_design import BLOCK, STRIDE, expand

ROUGH, DOUBLES, PRECISE = range(3)
"""The arithmetic of a sum: plain doubles, doubles with their errors, and double-double."""

CELLS = 2 * BLOCK
"""The most cells of one tile. Emptying more would cost more than the tile saves."""

_PANEL_CELLS = 900
"""A *panel* is two tiles that are filled together, if they fit in the first-level cache. Where x
crowds into one span, a tile alone has each row wait for the sums of the row before."""

_SLOT = record("lanes term least greatest corner down", "norm")
"""A slot in one block. Its first column lies from `least` to `greatest`. As the left of a pair,
it has entry (i, j) of the totals at corner + i·down + j."""

_TILE = record("slot at origin across columns", "offset")
"""The tile of a right `slot`, from `at` on. Where the slots start at the raw columns i and j,
their cells begin at origin + 8i + across·j."""


@step
def _add(tiles: Floats, at: int, a: Any, b: Any, kept: bool) -> None:
    """Add a·b to a cell, and what that rounds away too if it is `kept`."""
    old = load(tiles, at)
    new = fma(a, b, old)
    store(tiles, at, new)
    if kept:
        store(tiles, at + 4, load(tiles, at + 4) + fma(a, b, old - new))


@step
def _add_row(tiles: Floats, at: int, lanes: int, left: Any, right: Any, kept: bool) -> None:
    _add(tiles, at, splat(lane(left, 0)), right, kept)
    if lanes > 1:  # Any lanes past the slot's own are zero, and leave the next cells as they are.
        _add(tiles, at + 8, splat(lane(left, 1)), right, kept)
        _add(tiles, at + 16, splat(lane(left, 2)), right, kept)
        _add(tiles, at + 24, splat(lane(left, 3)), right, kept)


@loop
def _add_in_doubles(
    rows: int, a: int, lanes: int, kept: bool, panel: Any, start: Integers, values: Floats,
    tiles: Floats,
) -> None:  # fmt: skip
    """Add each row's outer products of slot a with the one or two slots of a panel."""
    b, origin, across = STRIDE * panel[0].slot, panel[0].origin, panel[0].across
    c, other_origin, other_across = STRIDE * panel[-1].slot, panel[-1].origin, panel[-1].across
    for r in range(rows):
        down, left = 8 * start.flat[np.uint64(STRIDE * a + r)], load(values, 4 * (STRIDE * a + r))
        at, right = origin + down + across * start.flat[np.uint64(b + r)], load(values, 4 * (b + r))
        other = other_origin + down + other_across * start.flat[np.uint64(c + r)]
        _add_row(tiles, at, lanes, left, right, kept)
        if b != c:
            _add_row(tiles, other, lanes, left, load(values, 4 * (c + r)), kept)


@step
def _added(sums: Any, errors: Any, a: float, b: Any) -> tuple[Any, Any]:
    new = fma(splat(a), b, sums)
    return new, errors + fma(splat(a), b, sums - new)


@loop
def _add_in_registers(rows: int, left: Floats, right: Floats, offset: float, tile: Floats) -> None:
    """`_add_in_doubles`, for slots with the same columns in every row. It writes four cells."""
    p = q = s = t = splat(offset)
    e = f = g = h = splat(0.0)
    for r in range(rows):
        b = load(right, 4 * r)
        p, e = _added(p, e, left[np.uint64(4 * r)], b)
        q, f = _added(q, f, left[np.uint64(4 * r + 1)], b)
        s, g = _added(s, g, left[np.uint64(4 * r + 2)], b)
        t, h = _added(t, h, left[np.uint64(4 * r + 3)], b)
    for i, quad in enumerate((p, e, q, f, s, g, t, h)):
        store(tile, 4 * i, quad)


@loop
def add_in_double_double(
    rows: int, lanes: int, share: float, left: Floats, left_lo: Floats, first_left: Integers,
    right: Floats, right_lo: Floats, first_right: Integers, sums: Floats, sums_lo: Floats,
    origin: int | np.int64, down: int | np.int64, across: int | np.int64,
) -> None:  # fmt: skip
    """Add a `share` of each row's outer product of two slots, at origin + i·down + j·across."""
    for r in range(rows):
        at = origin + first_left[np.uint64(r)] * down + first_right[np.uint64(r)] * across
        b, b_lo = splat(share) * load(right, 4 * r), splat(share) * load(right_lo, 4 * r)
        for i in range(lanes):
            ah, al = splat(left[np.uint64(4 * r + i)]), splat(left_lo[np.uint64(4 * r + i)])
            a, a_lo = add_product(load(sums, at), load(sums_lo, at), ah, al, b, b_lo)
            store(sums, at, a)
            store(sums_lo, at, a_lo)
            at += down


@step
def _height(left: Any, right: Any) -> Any:
    """The cells in a column of a tile. The slots of one term move together, so theirs is a band."""
    return left.lanes + (left.greatest - left.least) * (left.term != right.term)


@loop
def _empty(a: int, panel: Any, slots: Any, tiles: Floats, out: Floats, out_lo: Floats) -> None:
    """Add the tiles of a panel to the totals. Of a slot with itself, M takes half."""
    left = slots[a]
    for tile in panel:
        right, here, offset = slots[tile.slot], tile.at, splat(tile.offset)
        share, height, down = splat(0.5 if tile.slot == a else 1.0), _height(left, right), left.down
        for j in range(tile.columns):
            at = left.corner + (left.least + j * (left.term == right.term)) * down + right.least + j
            for _ in range(height):
                sums, errors = share * (load(tiles, here) - offset), share * load(tiles, here + 4)
                vh, vl = plus(load(out, at), load(out_lo, at), sums, errors)
                store(out, at, vh)
                store(out_lo, at, vl)
                at, here = at + down, here + 8


@loop
def _add_pairs(
    arithmetic: int, precise: bool, rows: int, a: int, rights: Integers, slots: Any, panel: Any,
    start: Integers, hi: Floats, lo: Floats, zeros: Floats, tiles: Floats, out: Floats,
    out_lo: Floats,
) -> None:  # fmt: skip
    """Add the products of slot a with each of the slots `rights` to the totals."""
    left, count, used = slots[a], np.int64(0), np.int64(0)
    for k in range(len(rights) + 1):
        b = rights[min(k, len(rights) - 1)]
        right = slots[b]
        height, columns = _height(left, right), right.greatest - right.least + 1
        cells = height * columns
        if count and (k == len(rights) or count == 2 or used + cells > _PANEL_CELLS):
            kept = arithmetic != ROUGH
            _add_in_doubles(rows, a, left.lanes, kept, panel[:count], start, hi, tiles)
            _empty(a, panel[:count], slots, tiles, out, out_lo)
            count = used = np.int64(0)
        if k == len(rights):
            break
        if cells > 2 * rows:
            add_in_double_double(
                rows, left.lanes, 0.5 if a == b else 1.0, hi[a], lo[a] if precise else zeros,
                start[a], hi[b], lo[b] if precise else zeros, start[b], out, out_lo,
                left.corner, left.down, np.int64(1),
            )  # fmt: skip
            continue
        tile = panel[count]
        tile.slot, tile.at, tile.columns = b, 8 * used, columns
        tile.across = 8 * (height - (left.term == right.term))
        tile.origin = tile.at - 8 * left.least - tile.across * right.least
        tile.offset = 4 * left.norm * right.norm if arithmetic == DOUBLES else 0.0
        for at in range(8 * used, 8 * (used + cells), 8):
            store(tiles, at, splat(tile.offset))
            store(tiles, at + 4, splat(0.0))
        if precise:
            add_in_double_double(
                rows, left.lanes, 1.0, hi[a], lo[a], start[a], hi[b], lo[b], start[b],
                tiles, tiles[4:], tile.origin, np.int64(8), tile.across,
            )  # fmt: skip
        elif cells == left.lanes:
            _add_in_registers(rows, hi[a], hi[b], tile.offset, tiles[tile.at :])
        else:
            count, used = count + 1, used + cells
            continue
        _empty(a, panel[count : count + 1], slots, tiles, out, out_lo)


@loop
def _norm(values: Floats, rows: int) -> float:
    """The root of the sum of a slot's squared values, roughly."""
    a = b = c = d = splat(0.0)
    for at in range(0, 4 * rows - 12, 16):
        p, q, s, t = (
            load(values, at),
            load(values, at + 4),
            load(values, at + 8),
            load(values, at + 12),
        )
        a, b, c, d = fma(p, p, a), fma(q, q, b), fma(s, s, c), fma(t, t, d)
    for r in range(rows - rows % 4, rows):
        a = fma(load(values, 4 * r), load(values, 4 * r), a)
    return math.sqrt(total((a + b) + (c + d)))


@loop
def _weigh(
    precise: bool, w: Floats, count: int, hi: Floats, lo: Floats, roots: Floats, roots_lo: Floats
) -> None:
    """Multiply each row by √w, so that BᵀWB is exactly the Gram matrix of some rows near B's."""
    for r in range(len(w)):
        roots[r] = math.sqrt(w[r])
    for r in range(len(w) if precise else 0):
        roots[r], roots_lo[r] = square_root(w[r], 0.0)
    for s in range(count):
        for r in range(len(w)):
            at, root = 4 * (STRIDE * s + r), splat(roots[np.uint64(r)])
            if precise:
                vh, vl = times(root, splat(roots_lo[np.uint64(r)]), load(hi, at), load(lo, at))
                store(lo, at, vl)
            else:
                vh = root * load(hi, at)
            store(hi, at, vh)


@kernel
def _described(plan: Plan) -> tuple[Any, Integers]:
    """A record for each slot and then for u, and the order in which slots take the left side.

    A pair's cost follows the lanes of its left slot, so narrow ones come first. Those that are
    eliminated come last.
    """
    count, grouped = len(plan.slots), len(plan.places) > 0
    slots, order, placed = np.zeros(count + 1, _SLOT), np.empty(count, np.int64), 0
    slots[count].lanes, slots[count].term = 1, -1
    for rank in range(1, 6):
        for s in range(count):
            own, lanes, base = slots[s], plan.slots[s].count, plan.slots[s].base
            if rank == (5 if grouped and plan.places[base] >= plan.border else lanes):
                own.lanes, own.term, order[placed], placed = lanes, base, s, placed + 1
                own.corner, own.down = plan.size + 3, (plan.border if grouped else plan.size) + 3
    return slots, order


@loop
def _add_levels(
    plan: Plan, precise: bool, rows: int, slots: Any, start: Integers, hi: Floats, lo: Floats,
    zeros: Floats, levels: Floats, levels_lo: Floats,
) -> Any:  # fmt: skip
    """Add the products of each eliminated slot with every slot, in double-double.

    The columns of the others, whose count is returned, are then numbered by their places.
    """
    count, others = len(plan.slots), np.int64(0)
    for b in range(count):
        inside = plan.places[slots[b].term] >= plan.border
        places = start[count if inside else b]
        for r in range(rows):
            places[r] = plan.places[start[b, r]]
        if not inside:
            least, greatest = plan.places[slots[b].least], plan.places[slots[b].greatest]
            slots[b].least, slots[b].greatest, others = least, greatest, others + 1
        for a in range(count):
            if plan.places[slots[a].term] >= plan.border:
                add_in_double_double(
                    rows, slots[a].lanes, 1.0, hi[a], lo[a] if precise else zeros, start[a],
                    hi[b], lo[b] if precise else zeros, places, levels, levels_lo,
                    np.int64(1), len(levels) // plan.size, np.int64(1),
                )  # fmt: skip
    return others


@kernel
def products(
    plan: Plan, x: Floats, x_lo: Floats, arithmetic: int, u: Floats, w: Floats, out: Floats,
    out_lo: Floats, levels: Floats, levels_lo: Floats, tiles: Floats, start: Integers, hi: Floats,
    lo: Floats, work: Floats,
) -> None:  # fmt: skip
    """Add Bᵀu to row 0 of `out` and, if `w` is not empty, M with M + Mᵀ = BᵀWB to the rest.

    Bᵀu is never `ROUGH`. The spare slot holds u, as a term of one column. If the plan has `places`,
    M is of the border alone. Each other column has its row of BᵀWB in `levels`, from entry 1 on.
    """
    count, precise, blocks = len(plan.slots), arithmetic == PRECISE, -(-len(u) // BLOCK)
    (slots, order), panel = _described(plan), np.zeros(2, _TILE)
    for block in range(blocks):
        begin, end = len(u) * block // blocks, len(u) * (block + 1) // blocks
        rows, size, weighted = end - begin, 0.0, False
        expand(plan, x, x_lo, begin, rows, precise, np.bool_(True), start, hi, lo, work)
        own, weights, spare = u[begin:end], w[begin:end], hi[count]
        for r in range(rows):
            spare[4 * r] = own[r]
            size += abs(own[r])
        for r in range(len(weights)):
            weighted |= weights[r] != 1.0
        start[count, :rows], slots[count].norm = 0, size
        if precise:
            lo[count, : 4 * rows] = 0.0
        for s in range(count):
            first = start[s]
            least = greatest = first[0]
            for r in range(rows):
                least, greatest = min(least, first[r]), max(greatest, first[r])
            slots[s].least, slots[s].greatest, slots[s].norm = least, greatest, _norm(hi[s], rows)
        _add_pairs(
            max(arithmetic, DOUBLES), precise, rows, count, order, slots, panel,
            start, hi, lo, work[-1], tiles, out, out_lo,
        )  # fmt: skip
        if weighted:
            _weigh(precise, weights, count, hi, lo, work[2], work[3])
            for s in range(count if arithmetic == DOUBLES else 0):
                slots[s].norm = _norm(hi[s], rows)
        paired = count if len(w) else 0
        if len(levels):
            paired = _add_levels(
                plan, precise, rows, slots, start, hi, lo, work[-1], levels, levels_lo
            )
        for k in range(paired):
            _add_pairs(
                arithmetic, precise, rows, order[k], order[k:paired], slots, panel,
                start, hi, lo, work[-1], tiles, out, out_lo,
            )  # fmt: skip
