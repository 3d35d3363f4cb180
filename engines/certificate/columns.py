"""Bounds on the columns of the design over some rows, and on the errors of their values."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats
from exactgam.engines.arithmetic.blocked.groups import Groups
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.certificate.terms import values
from exactgam.engines.certificate.terms.enclosure import Enclosure
from exactgam.engines.design.bases import Basis, Margin
from exactgam.engines.design.columns import INTERCEPT
from exactgam.engines.design.kernel_plan import Reader, reader_of
from exactgam.engines.design.layout import Layout
from exactgam.engines.design.pieces import Table, lanes
from exactgam.engines.fitting import Fit

RANGE = 1e40
"""The sizes that errors are relative to must be 0, or lie between this and its inverse. Whatever
underflows is then far below one double-double rounding of those sizes."""


class Gaps(NamedTuple):
    """A thin plate spline's knots in the column `name`, and its `shares` of a term's `drift`."""

    name: str
    knots: Floats
    shares: Floats
    drift: Floats


class Columns(NamedTuple):
    """Bounds over the rows on the `working` columns, the `raw` ones and the raw ones' `factors`.

    In double-double a working column errs by at most `error` times its bound, and by its `shift`.
    Besides, a raw column errs by its `drift`, and by what the `gaps` add. In doubles it errs by its
    `rough` more and by its `grain` of its size, a sum over a row is rounded `steps` times, and η
    errs by `evaluation` more.
    """

    working: Floats
    raw: Floats
    factors: Floats
    error: float
    shift: Floats
    drift: Floats
    rough: Floats
    grain: Floats
    gaps: list[Gaps]
    steps: int
    evaluation: float

    def in_range(self, leverage: float) -> bool:
        """Whether these sizes and one more are within `RANGE`."""
        sizes = np.concatenate([self.working, self.raw, self.factors, [leverage]])
        return bool(((sizes == 0) | ((sizes > 1 / RANGE) & (sizes < RANGE))).all())


def at_a_row(sizes: Floats, coefficients: Floats, groups: Groups | None) -> float:
    """A bound on a row's product with some coefficients, given the `sizes` of its entries."""
    terms = (abs(coefficients).T * sizes).T
    if groups is None:
        return float(np.linalg.norm(terms.sum(axis=0)))
    one_level = groups.stack(terms).sum(axis=1).max(axis=0)
    return float(np.linalg.norm(terms[groups.border].sum(axis=0) + one_level))


def columns_of(fit: Fit, enclosures: Sequence[Enclosure], extents: Floats) -> Columns:
    """The bounds for rows within a `values.extent`, which must take in the training rows."""
    coordinates, layout = fit.objective.coordinates, fit.objective.layout
    c, raw = abs(to_double(fit.predictor.coefficients)), np.ones(layout.size)
    (drift, rough, grain), shift, gaps = np.zeros((3, layout.size)), np.zeros(coordinates.size), []
    factors, errors = [np.ones(1)], [(4.0 * layout.size + 8) * DD_EPSILON]
    evaluation, most = float(c[0]) if fit.model.intercept else 0.0, 0
    for j, rows in enumerate(values.seen(layout, extents)):
        block, own, margins = coordinates.blocks[j], layout.columns[j], layout.terms[j]
        each, steps, width = list(map(values.values_of, margins, rows)), 0, 1
        raw[own], roundings, drift[own], rough[own] = values.product(each)
        for margin, seen in zip(margins, rows, strict=True):
            if margin.levels and block.absorbed and seen.ranges[0][0] < 0:
                roundings = math.inf  # At a new level the term lacks the constant that it gave up.
            table = margin.basis.functions
            if not margin.levels:  # An indicator is exact, and so is its product.
                steps += 6 * table.degree + 2 if isinstance(table, Table) else 2
            width *= table.width if isinstance(table, Table) else margin.raw_size
        plates = [(m, seen) for m, seen in zip(margins, rows, strict=True) if m.basis.source]
        if len(plates) == 1 and not (seen := plates[0][1]).on_knots:
            spline = values.spline_of(margin := plates[0][0])
            if spline and (shares := spline.shares(seen.ranges)):
                gaps.append(Gaps(margin.columns[0], *shares, np.zeros(layout.size)))
                gaps[-1].drift[own] = drift[own]
                on_knots = (seen._replace(on_knots=True) for seen in rows)
                drift[own] = values.product(list(map(values.values_of, margins, on_knots))).drift
        grain[own] = steps * EPSILON
        factors, most = factors + [part.sizes for part in each], max(most, steps)
        evaluation += float(np.sort(raw[own] * c[own])[-width:].sum())
        errors.append((4.0 * layout.size + 8 + roundings) * DD_EPSILON)
        if (moves := enclosures[j].shift) is not None:
            shift[coordinates.columns[j]] = moves.T @ raw[own]
        elif block.pivot is not None:  # The constraint holds for means with errors of their own.
            pivot, mean = block.pivot
            size = (block.product_reach.T @ values.product(each[-len(block.spectra) :]).sizes)[
                pivot
            ]
            errors[-1] += (
                2 * (errors[-1] + (fit.objective.all_rows + 2048) * DD_EPSILON) * size / mean
            )
    in_doubles = not isinstance(fit.predictor.coefficients, DoubleDouble)
    steps = 4 * len(layout.reader.plan.slots) + 8 + most
    # NumPy's maximum keeps a NaN, which then fails the proof. Python's would drop it.
    error = float(np.max(errors))
    evaluation = in_doubles * (steps * EPSILON * evaluation + float(rough @ c))
    sizes = coordinates.reach(raw), raw, np.concatenate(factors)
    return Columns(*sizes, error, shift, drift, rough, grain, gaps, steps, evaluation)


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
    elif basis.source and table is basis.functions:  # Each function has a bound of its own.
        sizes = abs(table.coefficients.hi[1:-1, :, : table.width]).sum(axis=1)
        shares[1:-1, 0, : table.width] = sizes / sizes.max(axis=0)
    table = replace(table, coefficients=to_double_double(shares))
    return Basis(table.size, table, periodic=basis.periodic)


def _support_margin(margin: Margin) -> Margin:
    if not isinstance(margin.basis.functions, Table):
        return Margin(_support_basis(margin.basis), margin.columns[:1], INTERCEPT.breaks)
    return replace(margin, basis=_support_basis(margin.basis))


def support(layout: Layout) -> Reader:
    """A design, for doubles only, that gives each raw value's size as a share of its bound.

    It is 1 wherever a function is evaluated, but inside the domain of a B-spline, which errs
    relative to its own value, and of a thin plate spline, which errs relative to its piece.
    """
    placed = [(j, [_support_margin(m) for m in own]) for j, own in enumerate(layout.terms)]
    return reader_of([(-1, [INTERCEPT]), *placed] if layout.intercept else placed)
