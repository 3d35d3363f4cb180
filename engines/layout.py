"""The raw design as flat tables that a CPU or CUDA kernel can walk.

A row of the raw design is a few *slots*: runs of up to four adjacent values. A slot is a product of
*factors*, each of which gives four values of one margin; the next factor multiplies one lane of the
product so far. `cuda/basis.cu` declares the same three records.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from exactgam.engines.arrays import Floats
from exactgam.engines.bases import Margin, indicators, term_margins
from exactgam.engines.inputs import Key
from exactgam.engines.wide import Wide, rounded, split
from exactgam.errors import LimitError
from exactgam.limits import MAX_COEFFICIENTS
from exactgam.problem import Model


def _record(integers: str, floats: str = "") -> np.dtype[Any]:
    return np.dtype([(n, "i8") for n in integers.split()] + [(n, "f8") for n in floats.split()])


SLOT = _record("factor factors base extent count")
FACTOR = _record("column count span spans degree table lane size skip", "period period_lo")
SPAN = _record("first", "origin origin_lo rate rate_lo")


class Plan(NamedTuple):
    """What a kernel reads. The raw design has `size` columns.

    slots: factors `factor` to `factor + factors` make `count` values, which lie among the
    `extent` columns from `base` on.
    factors: with no `spans`, `count` data columns from `column` on. Otherwise, a span's non-zero
    functions from number `skip` on, as polynomials of `degree` from `table` on. The margin has
    `size` functions, and multiplies `lane` of the factor before, or nothing if that is −1.
    spans: function `first` is the span's first, u = (x − origin)·rate, and the span starts at its
    origin, except the first, which reaches to −∞.
    """

    slots: np.ndarray[Any, Any]
    factors: np.ndarray[Any, Any]
    spans: np.ndarray[Any, Any]
    table: Floats
    table_lo: Floats
    size: int


@dataclass(frozen=True)
class Reader:
    """All that a pass needs to rebuild the raw design: the plan, and the columns that it reads."""

    plan: Plan
    keys: tuple[Key, ...]


class Layout:
    """The raw columns of a model: the intercept, if there is one, and then each term's."""

    def __init__(self, model: Model, origins: Mapping[str, float]) -> None:
        if (size := sum(term.size for term in model.terms)) > MAX_COEFFICIENTS:
            raise LimitError(f"{size} coefficients are past the limit of {MAX_COEFFICIENTS}")
        self.origins = dict(origins)
        self.terms = [term_margins(term, model.intercept, origins) for term in model.terms]
        sizes = [prod(margin.raw_size for margin in margins) for margins in self.terms]
        ends = list(accumulate(sizes, initial=int(model.intercept)))
        self.columns = [slice(end - size, end) for size, end in zip(sizes, ends[1:], strict=True)]
        self.size = ends[-1]
        builder = _Builder()
        if model.intercept:
            builder.add(-1, [_INTERCEPT], slice(0, 1))
        for index, (margins, columns) in enumerate(zip(self.terms, self.columns, strict=True)):
            builder.add(index, margins, columns)
        self.reader = builder.finish(self.size)

    def term_reader(self, index: int) -> Reader:
        """The raw columns of one term alone."""
        builder, columns = _Builder(), self.columns[index]
        builder.add(index, self.terms[index], slice(0, columns.stop - columns.start))
        return builder.finish(columns.stop - columns.start)


_INTERCEPT = indicators("", (None,))


class _Builder:
    def __init__(self) -> None:
        self.keys: list[Key] = []
        self.slots: list[tuple[int, ...]] = []
        self.factors: list[tuple[float, ...]] = []
        self.spans: list[np.ndarray[Any, Any]] = []
        self.tables: list[Wide] = []

    def add(self, term: int, margins: list[Margin], columns: slice) -> None:
        *leading, last = [self._groups(term, margin) for margin in margins]
        lanes = [[(g, lane) for g in groups for lane in range(g["count"])] for groups in leading]
        for *chosen, (final, _) in product(*lanes, [(group, -1) for group in last]):
            extent = columns.stop - columns.start
            self.slots.append(
                (len(self.factors), len(margins), columns.start, extent, final["count"])
            )
            previous = -1
            for group, lane in [*chosen, (final, -1)]:
                fields = group | {"lane": previous}
                self.factors.append(tuple(fields.get(name, 0) for name in FACTOR.names or ()))
                previous = lane

    def _groups(self, term: int, margin: Margin) -> list[dict[str, Any]]:
        """The factors that give a margin's non-zero values, four at a time."""
        # The intercept is the same whatever its column holds, so it reads the first.
        column = len(self.keys)
        if term >= 0:
            self.keys += [Key(name, term if margin.levels else None) for name in margin.columns]
        pieces = margin.basis.pieces
        width = pieces.width if pieces else len(margin.columns)
        groups: list[dict[str, Any]] = [
            {"column": column + (0 if pieces else skip), "count": min(4, width - skip)}
            | {"size": margin.raw_size, "skip": skip}
            for skip in range(0, width, 4)
        ]
        if pieces is None:
            return groups
        length = margin.breaks[-1] - margin.breaks[0]
        origins = rounded([margin.breaks[0], *margin.breaks])
        rates = (
            pieces.rates if length == 1 else pieces.rates * Wide(*map(np.array, split(1 / length)))
        )
        spans = np.empty(len(margin.breaks) + 1, SPAN)
        spans["first"] = [pieces.first[0], *pieces.first, pieces.first[-1]]
        spans["origin"], spans["origin_lo"] = origins.hi, origins.lo
        spans["rate"], spans["rate_lo"] = rates.hi, rates.lo
        period, period_lo = split(length) if margin.periodic else (0.0, 0.0)
        for group in groups:
            group |= {
                "span": sum(map(len, self.spans)),
                "spans": len(spans),
                "degree": pieces.degree,
            }
            group |= {"table": sum(table.hi.size for table in self.tables)}
            group |= {"period": period, "period_lo": period_lo}
            self.tables.append(pieces.table[:, :, group["skip"] : group["skip"] + 4])
        self.spans.append(spans)
        return groups

    def finish(self, size: int) -> Reader:
        plan = Plan(
            np.array(self.slots, SLOT),
            np.array(self.factors, FACTOR),
            np.frombuffer(bytearray().join(spans.data for spans in self.spans), SPAN),
            np.concatenate([[], *(table.hi.ravel() for table in self.tables)]),
            np.concatenate([[], *(table.lo.ravel() for table in self.tables)]),
            size,
        )
        return Reader(plan, tuple(self.keys))
