"""Bounds on a margin's raw functions over some rows, and on the errors of their values."""

import math
import zlib
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats
from exactgam.engines.arithmetic.double_double import split, to_double
from exactgam.engines.certificate.boxes import SMALL, require
from exactgam.engines.certificate.terms.thin_plate import ExactSpline, exact_spline
from exactgam.engines.data import passes
from exactgam.engines.data.rows import Chunk, Rows
from exactgam.engines.design.bases import Margin, RowMap
from exactgam.engines.design.columns import LINE
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.design.layout import Layout
from exactgam.engines.design.pieces import Table
from exactgam.engines.design.thin_plate import Construction

Sites = tuple[slice, frozenset[tuple[float, ...]]]
"""A thin plate spline's place among a reader's columns, and its knots."""


class Seen(NamedTuple):
    """What some rows hold for one margin.

    `inexact` says that some input is no double, and `on_knots` that every row is a knot. For a
    `RowMap`, `measured` has each function's greatest size, and the greatest error of its doubles.
    """

    ranges: list[tuple[float, float]]
    inexact: bool
    on_knots: bool = False
    measured: Floats | None = None


class Values(NamedTuple):
    """`sizes` bounds each raw function, and the terms that are summed for it.

    In double-double a value errs by so many `roundings` of that, and by its `drift` more. The
    doubles of a `RowMap` err by `rough` more.
    """

    sizes: Floats
    roundings: float
    drift: Floats | float = 0.0
    rough: Floats | float = 0.0


def spline_of(margin: Margin) -> ExactSpline | None:
    """The exact basis of a thin plate margin."""
    source = margin.basis.source
    return exact_spline(source) if isinstance(source, Construction) else None


def _extent(reader: Reader, sites: Sequence[Sites], chunk: Chunk) -> Floats:
    x, x_lo = chunk.stack(reader.keys)
    found = [
        chunk.device.host(chunk.xp.stack([x.max(axis=1), -x.min(axis=1)]))[:, : len(reader.keys)]
    ]
    for functions, keys in reader.maps:
        precise, rough = (to_double(chunk.mapped(functions, keys, own)) for own in (True, False))
        found.append(np.stack([abs(precise).max(axis=1), abs(rough - precise).max(axis=1)]))
    for own, knots in sites:
        exact = not (len(x_lo) and x_lo[own].any())
        on = exact and knots and knots.issuperset(zip(*x[own].tolist(), strict=True))
        found.append(np.full((2, 1), float(not on)))
    return np.hstack([*found, np.full((2, 1), float(len(x_lo) > 0))])


def _checksum(reader: Reader, chunk: Chunk) -> tuple[int]:
    """Of a chunk's rows, in their order."""
    return (zlib.crc32(chunk.device.host(chunk.stack(reader.keys)[0]).tobytes()),)


def extent(layout: Layout, rows: Rows, few: bool) -> Floats:
    """Maxima over the rows, for `seen`. Only `few` rows are compared with the knots."""
    if layout.reader.maps:  # Their doubles are measured, and depend on the other rows of a chunk.
        task, plans = partial(_checksum, layout.reader), (None, layout.compact_reader.plan)
        cuts = {rows.fold(task, passes.add, plan) for plan in plans}
        require(len(cuts) == 1, "a surface is fitted and predicted in different chunks of rows")
    sites, start = list[Sites](), 0
    for margin in (margin for margins in layout.terms for margin in margins):
        own, start = slice(start, start + len(margin.columns)), start + len(margin.columns)
        if spline := spline_of(margin):
            sites.append((own, spline.sites if few else frozenset()))
    return rows.fold(
        partial(_extent, layout.reader, sites), passes.larger, layout.compact_reader.plan
    )


def seen(layout: Layout, extents: Floats) -> list[list[Seen]]:
    """An `extent`, for each margin of each term."""
    ends = np.cumsum([len(layout.reader.keys), *(own.size for own, _ in layout.reader.maps)])
    columns, *maps, flags = np.split(extents, ends, axis=1)
    ranges, between = ((-low, high) for high, low in columns.T.tolist()), iter(flags[0])

    def of(margin: Margin) -> Seen:
        on_knots = margin.basis.source is not None and not next(between)
        measured = maps.pop(0) if isinstance(margin.basis.functions, RowMap) else None
        return Seen([next(ranges) for _ in margin.columns], bool(flags[0, -1]), on_knots, measured)

    return [[of(margin) for margin in margins] for margins in layout.terms]


def values_of(margin: Margin, rows: Seen) -> Values:
    """The bounds for some rows."""
    table, spline = margin.basis.functions, spline_of(margin)
    if spline and rows.measured is not None:
        (sizes, rough), drift = rows.measured, spline.drift(rows.ranges, rows.on_knots)
        rough = rough + EPSILON * sizes
        return Values(sizes + drift + rough, 0.0, drift, rough)
    if not isinstance(table, Table):
        return Values(np.array([max(-low, high) for low, high in rows.ranges]), 1.0)
    if margin.levels:
        return Values(np.ones(table.size), 0.0)
    ((low, high),) = rows.ranges
    if margin.basis is LINE:  # Its one function is x − origin, in whatever units x has.
        origin = float(margin.breaks[0])
        far = max(-low, high, abs(origin))
        bound = max(origin - low, high - origin) + 4 * EPSILON * far
        return Values(np.array([bound]), 16 + (8 * far / bound if rows.inexact and far else 0.0))
    first, last, periodic = float(margin.breaks[0]), float(margin.breaks[-1]), margin.basis.periodic
    rates = table.rates.hi / float(margin.length)
    far = max(-low, high, abs(first), abs(last))
    reach = np.ones(len(rates))
    for end, beyond in ((0, first - low), (-1, high - last)):
        reach[end] += (max(beyond, 0.0) * (not periodic) + 4 * EPSILON * far) * rates[end]
    if spline:
        # The rounding of x and of a knot is a move of the row, which `drift` allows for.
        powers = reach[:, None] ** np.arange(table.degree + 1)
        sizes = np.einsum("sk,skj->sj", powers, abs(table.coefficients.hi)).max(axis=0)
        drift = spline.drift(rows.ranges, rows.on_knots)
        resolved = 4 * DD_EPSILON * far * rates.max() < SMALL
        return Values(
            sizes[: table.size] + drift, 8 * (table.degree + 1) if resolved else math.inf, drift
        )
    bound = float((abs(table.coefficients.hi).sum(axis=1).max(axis=1) * reach).max())
    # Where x or a knot is no double, or x wraps, u errs by a rounding of x over the span's width.
    # No row crosses a jump: `inputs.encode` keeps each on its own side of every break.
    inexact = rows.inexact or periodic or any(split(b)[1] for b in margin.breaks)
    blur = 4 * far * float(rates.max()) if inexact else 0.0
    if periodic:
        # A row may wrap to four roundings of the period beyond an end, and follow the tangent
        # there. That errs to second order, but to first where the end is a corner.
        beyond = 4 * EPSILON * float(table.rates.hi.max())
        blur += table.degree * blur * blur + (table.degree == 1) * 2 * beyond / DD_EPSILON
    # B-splines sum to 1, so on every span the bound is at least its reach over degree + 1.
    return Values(np.full(table.size, bound), (table.degree + 1) * (8 + blur + table.error))


def product(factors: Sequence[Values]) -> Values:
    """The bounds for the products of some margins' functions."""
    sizes, roundings, (drift, rough) = np.ones(1), 0.0, np.zeros((2, 1))
    for own in factors:
        zero = np.zeros(len(own.sizes))
        drift = (np.outer(drift, own.sizes) + np.outer(sizes, own.drift + zero)).ravel()
        rough = (np.outer(rough, own.sizes) + np.outer(sizes, own.rough + zero)).ravel()
        sizes, roundings = np.outer(sizes, own.sizes).ravel(), roundings + own.roundings + 2
    return Values(sizes, roundings, drift, rough)
