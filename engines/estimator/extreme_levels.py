"""Levels of a factor whose responses all lie at one end of their range, such as counts of 0.

The deviance then falls for ever as that level's coefficient goes to infinity. In the limit its rows
are fitted exactly and have no say in the other coefficients. So they are fitted with zero weight,
and the level's linear predictor is reported as infinite.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import product
from typing import cast

import numpy as np

from exactgam.engines.arithmetic.arrays import Flags, Floats
from exactgam.engines.data import passes
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.rows import Chunk
from exactgam.engines.estimator.data.table import Table, on_host
from exactgam.families import LINKS
from exactgam.problem import Model
from exactgam.terms import Factor
from exactgam.values.columns import Levels
from exactgam.values.levels import Level, level_text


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

    def __str__(self) -> str:
        cells = zip(self.columns, self.levels, strict=True)
        return " and ".join(f"{name} is {level_text(level)}" for name, level in cells)

    def holds(self, table: Table) -> Flags:
        """Whether each row is one of them."""
        cells = zip(self.columns, self.levels, strict=True)
        return reduce(np.logical_and, (at_level(table, name, level) for name, level in cells))


def _ends(model: Model) -> dict[float, int]:
    """Each possible response that needs an infinite linear predictor, with its sign."""
    family, link = model.distribution, LINKS[model.link]
    eta = family.predictors(model.link)
    limits = (eta.low, eta.high) if link.increasing else (eta.high, eta.low)
    return {
        float(end): int(math.copysign(1, limit))
        for end, limit in zip((family.means.low, family.means.high), limits, strict=True)
        if math.isinf(limit) and math.isfinite(end) and end in family.response
    }


def _counts(cells: Model, ends: Sequence[float], chunk: Chunk) -> tuple[Floats]:
    """For each cell of the factors: its rows of positive weight, and those not at each end."""
    xp, y = chunk.xp, chunk.stack((Key(cells.response),))[0][0]
    counted = (
        chunk.stack((Key(cells.weights),))[0][0] > 0 if cells.weights else xp.ones(chunk.size, bool)
    )
    place, size = xp.zeros(chunk.size), 1
    for j, term in enumerate(cells.terms):
        place = place * term.basis_size + chunk.get(Key(term.inputs[0], j))
        size *= term.basis_size
    marks = [counted, *(counted & (y != end) for end in ends)]
    counts = [xp.bincount(place.astype(np.intp), 1.0 * own, size) for own in marks]
    return (chunk.device.host(xp.stack(counts)),)


def _factors(model: Model) -> dict[int, dict[str, Levels]]:
    """The terms that give each combination of some factors a free mean, but for their margins."""
    found = {
        j: {column.name: column.levels for column in term.level_columns}
        for j, term in enumerate(model.terms)
        if isinstance(term, Factor) and len(term.level_columns) == len(term.inputs)
    }
    return {
        j: own for j, own in found.items() if not any(set(own) < set(o) for o in found.values())
    }


def without(table: Table, model: Model, extremes: Sequence[Extreme]) -> tuple[Table, Model]:
    """The table and the model, with weights that are zero in the rows of the extreme levels."""
    if not extremes:
        return table, model
    kept = np.logical_not(reduce(np.logical_or, (own.holds(table) for own in extremes)))
    name = max(table.columns, key=len) + " weights"  # Longer than any name in use.
    weights = kept * (table.numeric(model.weights) if model.weights else 1.0)
    return table.with_column(name, weights), model.model_copy(update={"weights": name})


def find(table: Table, model: Model) -> tuple[Extreme, ...]:
    """The extreme levels. One may show only once the rows of another are set aside."""
    ends = _ends(model)
    found: list[Extreme] = []
    factors = _factors(model) if ends else {}
    while True:
        known = len(found)
        for j, columns in factors.items():
            rest, weighted = without(table, model, found)
            plain = tuple(Factor(x=name, levels=levels) for name, levels in columns.items())
            cells = weighted.model_copy(update={"terms": plain, "offset": None})
            task = partial(_counts, cells, list(ends))
            ((rows, *others),) = rest.rows(cells, cells.inputs).fold(task, passes.add)
            for k, levels in enumerate(product(*columns.values())):
                for (value, sign), off in zip(ends.items(), others, strict=True):
                    if rows[k] and not off[k]:
                        found.append(Extreme(j, tuple(columns), levels, value, sign))
        if len(found) == known or len(factors) == 1:
            return tuple(found)


def limits(table: Table, extremes: Sequence[Extreme]) -> Floats:
    """What the extreme levels add to each row's linear predictor: 0 or ±∞.

    A level that was found later grows more slowly, so an earlier one of another term outweighs it.
    """
    total = np.zeros(table.size)
    for own in extremes:
        total[(total == 0) & on_host(own.holds(table))] = own.sign * math.inf
    return total
