"""Levels of a factor whose responses all lie at one end of their range, such as counts of 0.

The deviance then falls for ever as that level's coefficient goes to infinity. In the limit its rows
are fitted exactly and have no say in the other coefficients. So they are fitted with zero weight,
and the level's linear predictor is reported as infinite. A line in a column with only two values,
such as 0 and 1, is a factor too.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from itertools import count, groupby, product
from typing import NamedTuple, cast

import numpy as np

from exactgam.engines.arithmetic.arrays import Flags, Floats, Integers
from exactgam.engines.data import passes
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.rows import Chunk
from exactgam.engines.estimator.data.survey import Extent
from exactgam.engines.estimator.data.table import Table, on_host
from exactgam.families import LINKS
from exactgam.problem import Model
from exactgam.terms import Factor, Linear
from exactgam.values.columns import Levels
from exactgam.values.levels import Level, level_text, places


def at_level(table: Table, name: str, level: Level) -> Flags:
    """Whether each row has this level, in a column of labels or of numbers."""
    if table.is_factor(name) or (isinstance(level, str) and table.about(name).labels):
        return cast(Flags, table.matches(name, level))
    return cast(Flags, table.numeric(name) == float(level))


@dataclass(frozen=True)
class Extreme:
    """The rows with these `levels` of the `columns` of a `term`. All have the response `value`."""

    term: int
    columns: tuple[str, ...]
    levels: Levels
    value: float
    sign: int
    """The sign of their infinite linear predictor."""
    pivot: float | None = None
    """For a line in a column of two values: the other value, the one x where it is finite."""

    def __str__(self) -> str:
        cells = zip(self.columns, self.levels, strict=True)
        return " and ".join(f"{name} is {level_text(level)}" for name, level in cells)


def _positions(table: Table, name: str, levels: Sequence[Level]) -> Integers:
    """Each row's place among some levels, or −1. A row matches as in `at_level`."""
    labels, texts = table.about(name).labels, any(isinstance(level, str) for level in levels)
    if labels is not None and (texts or table.is_factor(name)):
        found = places(cast(list[Level], labels.values), levels)
        return np.array([-1 if place is None else place for place in found])[labels.codes]
    x, values = np.asarray(on_host(table.numeric(name))), np.array(levels, dtype=np.float64)
    order = np.argsort(values)
    nearest = order[np.searchsorted(values[order], x).clip(max=len(order) - 1)]
    return np.where(values[nearest] == x, nearest, -1)


def _signs(table: Table, extremes: Sequence[Extreme]) -> Floats:
    """For extremes of the same columns: the sign of each row's own, or 0."""
    rows, cells = np.zeros(table.size, np.int64), np.zeros(len(extremes), np.int64)
    for k, name in enumerate(extremes[0].columns):
        index: dict[Level, int] = {}
        own = [index.setdefault(extreme.levels[k], len(index)) for extreme in extremes]
        rows = rows * (len(index) + 1) + _positions(table, name, list(index)) + 1
        cells = cells * (len(index) + 1) + own + 1
    order, signs = np.argsort(cells), np.array([1.0 * extreme.sign for extreme in extremes])
    nearest = order[np.searchsorted(cells[order], rows).clip(max=len(order) - 1)]
    return np.asarray(signs[nearest] * (cells[nearest] == rows))


def _runs(extremes: Sequence[Extreme]) -> list[list[Extreme]]:
    return [list(run) for _, run in groupby(extremes, lambda own: (own.columns, own.pivot))]


def _weights(extremes: Sequence[Extreme], prior: str | None, table: Table) -> Floats:
    kept = reduce(np.logical_and, (_signs(table, run) == 0 for run in _runs(extremes)))
    return np.asarray(kept * (np.asarray(on_host(table.numeric(prior))) if prior else 1.0))


def _ends(model: Model) -> dict[float, int]:
    """The responses that only an infinite η can fit, such as a count of 0, each with η's sign."""
    family, link = model.distribution, LINKS[model.link]
    eta = family.predictors(model.link)
    limits = (eta.low, eta.high) if link.increasing else (eta.high, eta.low)
    return {
        float(end): int(math.copysign(1, limit))
        for end, limit in zip((family.means.low, family.means.high), limits, strict=True)
        if math.isinf(limit) and math.isfinite(end) and end in family.response
    }


class _Cells(NamedTuple):
    """Each combination of the `levels` of some columns, to which a `term` gives a free mean."""

    term: int
    levels: dict[str, tuple[Level, ...]]
    line: bool


def _cells(model: Model, extents: Mapping[str, Extent]) -> list[_Cells]:
    """The `_Cells` of each factor, interaction of factors, and line in a two-valued column.

    A factor that is also in an interaction is left out, as the interaction's finer cells cover it.
    """
    found = []
    for j, term in enumerate(model.terms):
        if isinstance(term, Factor) and len(term.level_columns) == len(term.inputs):
            found.append(_Cells(j, {name: levels for name, levels, _ in term.level_columns}, False))
        elif isinstance(term, Linear) and model.intercept and not term.by:
            low, high, between = extents[term.x]
            if low < high and not between:
                found.append(_Cells(j, {term.x: (Fraction(low), Fraction(high))}, True))
    pairs = [set(own.levels) for own in found if len(own.levels) > 1]
    return [own for own in found if not any(set(own.levels) < pair for pair in pairs)]


def _counts(
    model: Model, cells: Sequence[_Cells], ends: Sequence[float], chunk: Chunk
) -> tuple[Floats, ...]:
    """Count each cell's rows of positive weight, and those whose y differs from each of `ends`.

    The `model` has a plain term for each column of the `cells`, in their order.
    """
    xp, y = chunk.xp, chunk.stack((Key(model.response),))[0][0]
    counted = (
        1.0 * (chunk.stack((Key(model.weights),))[0][0] > 0)
        if model.weights
        else xp.ones(chunk.size)
    )
    marks, found, terms = xp.stack([counted, *(counted * (y != end) for end in ends)]), [], count()
    for own in cells:
        place, size = xp.zeros(chunk.size), 1
        for (name, levels), j in zip(own.levels.items(), terms, strict=False):
            column = chunk.stack((Key(name, None if own.line else j),))[0][0]
            place = place * len(levels) + (column > float(levels[0]) if own.line else column)
            size *= len(levels)
        counts = [xp.bincount(place.astype(np.intp), mark, size) for mark in marks]
        found.append(chunk.device.host(xp.stack(counts)))
    return tuple(found)


def without(table: Table, model: Model, extremes: Sequence[Extreme]) -> tuple[Table, Model]:
    """The table and the model, with weights that are zero in the rows of the extreme levels."""
    if not extremes:
        return table, model
    name = max(table.columns, key=len) + " weights"  # Longer than any name in use.
    read = {x for own in extremes for x in own.columns} | set(filter(None, [model.weights]))
    weights = table.derived(partial(_weights, extremes, model.weights), read)
    return table.with_column(name, weights), model.model_copy(update={"weights": name})


def find(table: Table, model: Model, extents: Mapping[str, Extent]) -> tuple[Extreme, ...]:
    """The extreme levels. One may show only once the rows of another are set aside."""
    ends = _ends(model)
    if not (cells := _cells(model, extents) if ends else []):
        return ()
    plain = tuple(
        Linear(x=name) if own.line else Factor(x=name, levels=levels)
        for own in cells
        for name, levels in own.levels.items()
    )
    found: list[Extreme] = []
    while True:
        known, (rest, weighted) = len(found), without(table, model, found)
        counting = weighted.model_copy(update={"terms": plain, "offset": None})
        task = partial(_counts, counting, cells, list(ends))
        sums = rest.rows(counting, counting.inputs).fold(task, passes.add)
        for own, (rows, *others) in zip(cells, sums, strict=True):
            every = list(product(*own.levels.values()))
            for (value, sign), off in zip(ends.items(), others, strict=True):
                for k in np.flatnonzero((rows > 0) & (off == 0)):
                    pivot = float(every[1 - k][0]) if own.line else None
                    found.append(Extreme(own.term, tuple(own.levels), every[k], value, sign, pivot))
        if len(found) == known or len(cells) == 1 or len(ends) == 1:
            return tuple(found)


def limits(table: Table, extremes: Sequence[Extreme]) -> Floats:
    """What the extreme levels add to each row's linear predictor: 0 or ±∞.

    A level that was found later grows more slowly, so an earlier one of another term outweighs it.
    """
    signs = np.zeros(table.size)
    for run in _runs(extremes):
        if (own := run[0]).pivot is None:
            side = _signs(table, run)
        else:
            x = np.asarray(on_host(table.numeric(own.columns[0])), dtype=np.float64)
            side = own.sign * np.sign(x - own.pivot) * np.sign(float(own.levels[0]) - own.pivot)
        signs = np.where(signs == 0, side, signs)
    return np.where(signs == 0, 0.0, np.copysign(math.inf, signs))
