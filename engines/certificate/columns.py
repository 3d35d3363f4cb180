"""Bounds on the columns of the design over some rows, and on the errors of their values."""

import math
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.data import passes
from exactgam.engines.data.rows import Chunk, Rows
from exactgam.engines.design.bases import Basis, Margin, RowMap
from exactgam.engines.design.blocks import kronecker
from exactgam.engines.design.columns import INTERCEPT, LINE
from exactgam.engines.design.kernel_plan import Key, Reader, reader_of
from exactgam.engines.design.layout import Layout
from exactgam.engines.design.pieces import Table, lanes
from exactgam.engines.fitting import Fit

RANGE = 1e40
"""The sizes that errors are relative to must be 0, or lie between this and its inverse. Whatever
underflows is then far below one double-double rounding of those sizes."""


def obstacle(fit: Fit) -> str | None:
    """Why the design or the penalties have no proven error."""
    for block in fit.objective.coordinates.blocks:
        label, bases = block.own.term.label, [margin.basis for margin in block.own.own]
        if any(isinstance(basis.functions, RowMap) or basis.source for basis in bases):
            return f"the functions of {label} are computed with no proven error"
        if not math.isfinite(block.error):
            return f"the penalties of {label} are diagonalised with no proven error"
        if any(
            b.periodic and isinstance(b.functions, Table) and not b.functions.degree for b in bases
        ):
            return f"rounding could wrap a row of {label} across a jump"
    return None


def _extent(keys: tuple[Key, ...], chunk: Chunk) -> Floats:
    x, x_lo = chunk.stack(keys)
    ends = chunk.device.host(chunk.xp.concatenate([x.max(axis=1), -x.min(axis=1)]))
    return np.append(ends, len(x_lo) > 0)


def extent(reader: Reader, rows: Rows) -> Floats:
    """Each input's greatest value, the negative of each one's least, and 1 if one is no double."""
    return rows.fold(partial(_extent, reader.keys), passes.larger, reader.plan)


def _margin_bounds(
    margin: Margin, ranges: list[tuple[float, float]], inexact: bool
) -> tuple[Floats, float]:
    """Bounds on a margin's raw functions and on the terms summed for them, over the rows.

    Also the number of double-double roundings of those bounds by which a value can err.
    """
    table, periodic = margin.basis.functions, margin.basis.periodic
    if not isinstance(table, Table):
        return np.array([max(-low, high) for low, high in ranges]), 1.0
    if margin.levels:
        return np.ones(table.size), 0.0
    ((low, high),) = ranges
    if margin.basis is LINE:  # Its one function is x − origin, in whatever units x has.
        origin = float(margin.breaks[0])
        far = max(-low, high, abs(origin))
        bound = max(origin - low, high - origin) + 4 * EPSILON * far
        return np.array([bound]), 16 + (8 * far / bound if inexact and far else 0.0)
    breaks = np.array([float(b) for b in margin.breaks])
    rates = table.rates.hi / float(margin.length)
    far = max(-low, high, abs(breaks).max())
    reach = np.ones(len(rates))
    for end, beyond in ((0, breaks[0] - low), (-1, high - breaks[-1])):
        reach[end] += (max(beyond, 0.0) * (not periodic) + 4 * EPSILON * far) * rates[end]
    bound = float((abs(table.coefficients.hi).sum(axis=1).max(axis=1) * reach).max())
    # Where x or a knot is no double, or x wraps, u errs by a rounding of x over the span's width.
    # No row crosses a jump: `inputs.encode` keeps each on its own side of every break.
    inexact |= periodic or any(b != float(b) for b in margin.breaks)
    blur = 4 * far * float(rates.max()) if inexact else 0.0
    if periodic:
        # A row may wrap to four roundings of the period beyond an end, and follow the tangent
        # there. That errs to second order, but to first where the end is a corner.
        beyond = 4 * EPSILON * float(table.rates.hi.max())
        blur += table.degree * blur * blur + (table.degree == 1) * 2 * beyond / DD_EPSILON
    # B-splines sum to 1, so on every span the bound is at least its reach over degree + 1.
    return np.full(table.size, bound), (table.degree + 1) * (8 + blur + table.error)


class Columns(NamedTuple):
    """Bounds over the rows on the `working` columns, the `raw` ones and the raw ones' `factors`.

    In double-double a working column errs by at most `error` times its bound. In doubles a sum over
    a row's raw values is rounded `steps` times, and `evaluation` bounds what that adds to η.
    """

    working: Floats
    raw: Floats
    factors: Floats
    error: float
    steps: int
    evaluation: float

    def in_range(self, leverage: float) -> bool:
        """Whether these sizes and one more are within `RANGE`."""
        sizes = np.concatenate([self.working, self.raw, self.factors, [leverage]])
        return bool(((sizes == 0) | ((sizes > 1 / RANGE) & (sizes < RANGE))).all())


def columns_of(fit: Fit, extents: Floats) -> Columns:
    """The bounds for rows within an `extent`, which must take in the training rows."""
    coordinates, layout = fit.objective.coordinates, fit.objective.layout
    highs, negated_lows = extents[:-1].reshape(2, -1).tolist()
    ends = zip(layout.reader.keys, negated_lows, highs, strict=False)
    ranges, inexact = {key: (-a, b) for key, a, b in ends}, bool(extents[-1])
    c, raw = abs(to_double(fit.predictor.coefficients)), np.ones(layout.size)
    factors, errors = [np.ones(1)], [(4.0 * layout.size + 8) * DD_EPSILON]
    evaluation = float(c[0]) if fit.model.intercept else 0.0
    sums, values = 4 * len(layout.reader.plan.slots) + 8, 0
    for j, (block, own) in enumerate(zip(coordinates.blocks, layout.columns, strict=True)):
        margins, bounds, width, roundings = block.own.margins, [], 1, 4.0 * layout.size + 8
        steps = 0
        for margin in margins:
            keys = [Key(name, j if margin.levels else None) for name in margin.columns]
            bound, count = _margin_bounds(margin, [ranges[key] for key in keys], inexact)
            if margin.levels and block.absorbed and ranges[keys[0]][0] < 0:
                count = math.inf  # At a new level the term lacks the constant that it has given up.
            table = margin.basis.functions
            steps += 6 * table.degree + 2 if isinstance(table, Table) else 2
            width *= table.width if isinstance(table, Table) else len(keys)
            bounds.append(bound)
            roundings += count + 2
        raw[own], values = kronecker(bounds), max(values, steps)
        factors += bounds
        evaluation += float(np.sort(raw[own] * c[own])[-width:].sum())
        errors.append(roundings * DD_EPSILON)
        if block.pivot is not None:  # The constraint holds for means that have errors of their own.
            pivot, mean = block.pivot
            size = (block.product_reach.T @ kronecker(bounds[-len(block.spectra) :]))[pivot]
            errors[-1] += (
                2 * (errors[-1] + (fit.objective.all_rows + 2048) * DD_EPSILON) * size / mean
            )
    in_doubles, steps = not isinstance(fit.predictor.coefficients, DoubleDouble), sums + values
    # NumPy's maximum keeps a NaN, which then fails the proof. Python's would drop it.
    error, evaluation = float(np.max(errors)), in_doubles * steps * EPSILON * evaluation
    return Columns(coordinates.reach(raw), raw, np.concatenate(factors), error, steps, evaluation)


@lru_cache(maxsize=128)
def _support_basis(basis: Basis) -> Basis:
    table = basis.functions
    if not isinstance(table, Table):
        assert isinstance(INTERCEPT.basis.functions, Table)
        table = replace(INTERCEPT.basis.functions, width=basis.size, size=basis.size)
    positive = table.bernstein is not None
    shares = np.zeros((len(table.first), 1 + table.degree * positive, lanes(table.width)))
    shares[:, 0, : table.width] = 1.0
    if table.bernstein is not None:  # In doubles the kernels read only this form inside the domain.
        table = replace(table, bernstein=table.bernstein / table.growth)
    table = replace(table, coefficients=to_double_double(shares))
    return Basis(table.size, table, periodic=basis.periodic)


def _support_margin(margin: Margin) -> Margin:
    if margin.basis.functions is None:
        return Margin(_support_basis(margin.basis), margin.columns[:1], INTERCEPT.breaks)
    return replace(margin, basis=_support_basis(margin.basis))


def support(layout: Layout) -> Reader:
    """A design, for doubles only, that gives each raw value's size as a share of its bound.

    It is 1 wherever a function is evaluated, but for a B-spline inside its domain. That errs
    relative to its own value, so there the share is no more than it need be.
    """
    placed = [(j, [_support_margin(m) for m in own]) for j, own in enumerate(layout.terms)]
    return reader_of([(-1, [INTERCEPT]), *placed] if layout.intercept else placed)
