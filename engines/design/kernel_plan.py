"""The raw design as flat tables that a CPU or CUDA kernel can walk.

A row of the raw design is a few *slots*: runs of up to four adjacent values. A slot is a product of
*factors*, each of which gives four values of one margin; the next factor multiplies one lane of the
product so far. `cuda/basis.cu` declares the same three records.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    concatenate,
    split,
    to_double_double,
)
from exactgam.engines.data.inputs import Key
from exactgam.engines.design.bases import Basis, Margin, indicators, term_margins
from exactgam.errors import LimitError
from exactgam.limits import MAX_COEFFICIENTS
from exactgam.problem import Model
from exactgam.terms import require_features


def _record(integers: str, floats: str = "") -> np.dtype[Any]:
    return np.dtype([(n, "i8") for n in integers.split()] + [(n, "f8") for n in floats.split()])


SLOT = _record("factor factors base extent count")
FACTOR = _record("column count span spans degree table lane size skip")
SPAN = _record("first", "origin origin_lo rate rate_lo period period_lo")


class Plan(NamedTuple):
    """What a kernel reads. The raw design has `size` columns.

    slots: factors `factor` to `factor + factors` make `count` values, which lie among the
    `extent` columns from `base` on.
    factors: with no `spans`, `count` data columns from `column` on. Otherwise, a span's non-zero
    functions from number `skip` on, as polynomials of `degree` from `table` on. The margin has
    `size` functions, and multiplies `lane` of the factor before, or nothing if that is −1.
    spans: function `first` is the span's first, u = (x − origin)·rate, and the span starts at its
    origin, except the first, which reaches to −∞. Where there is a `period`, x wraps first.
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
        require_features(model.terms, (), "this engine")
        if (size := sum(term.size for term in model.terms)) > MAX_COEFFICIENTS:
            raise LimitError(f"{size} coefficients are past the limit of {MAX_COEFFICIENTS}")
        self.origins = dict(origins)
        self.terms = [term_margins(term, model.intercept, origins) for term in model.terms]
        sizes = [prod(margin.raw_size for margin in margins) for margins in self.terms]
        ends = list(accumulate(sizes, initial=int(model.intercept)))
        self.columns = [slice(end - size, end) for size, end in zip(sizes, ends[1:], strict=True)]
        self.size = ends[-1]
        placed = list(enumerate(self.terms))
        self.reader = _reader([(-1, [_INTERCEPT]), *placed] if model.intercept else placed)

    def term_reader(self, index: int) -> Reader:
        """The raw columns of one term alone."""
        return _reader([(index, self.terms[index])])


_ONE = indicators("", (None,))
_INTERCEPT = Margin(replace(_ONE.basis), (), _ONE.breaks)
"""One span of one constant function. It has no column of its own, and any serves."""


def _reader(terms: list[tuple[int, list[Margin]]]) -> Reader:
    plan, rates = _outline(tuple(tuple((m.basis, m.raw_size) for m in ms) for _, ms in terms))
    keys: list[Key] = []
    numbers: list[tuple[float, ...]] = []
    for term, margins in terms:
        for margin in margins:
            keys += [Key(name, term if margin.levels else None) for name in margin.columns]
            if margin.breaks:
                length = margin.breaks[-1] - margin.breaks[0]
                common = (*split(1 / length), *split(length if margin.periodic else 0))
                numbers += [split(origin) + common for origin in (margin.breaks[0], *margin.breaks)]
    spans, columns = plan.spans.copy(), np.array(numbers).reshape(-1, 6).T
    spans["origin"], spans["origin_lo"], *_, spans["period"], spans["period_lo"] = columns
    rates = rates * DoubleDouble(columns[2], columns[3])
    spans["rate"], spans["rate_lo"] = rates.hi, rates.lo
    return Reader(plan._replace(spans=spans), tuple(keys))


@lru_cache(maxsize=32)
def _outline(terms: tuple[tuple[tuple[Basis, int], ...], ...]) -> tuple[Plan, DoubleDouble]:
    """All of a plan that does not depend on the units of x, and the rates on unit domains."""
    slots: list[tuple[int, ...]] = []
    factors: list[tuple[int, ...]] = []
    firsts: list[int] = []
    tables, rates = [to_double_double([])], [to_double_double([])]
    column = base = 0
    for margins in terms:
        groups = []  # For each margin, the factors that give its non-zero values four at a time.
        for basis, size in margins:
            pieces, own = basis.pieces, []
            width = pieces.width if pieces else size
            for skip in range(0, width, 4):
                group = {"column": column + skip, "count": min(4, width - skip)}
                if pieces:
                    group |= {"column": column, "degree": pieces.degree, "span": len(firsts)}
                    group |= {
                        "spans": len(pieces.first) + 2,
                        "table": sum(t.hi.size for t in tables),
                    }
                    tables.append(pieces.table[:, :, skip : skip + 4].map(np.ravel))
                own.append(group | {"size": size, "skip": skip})
            groups.append(own)
            if pieces:
                firsts += [pieces.first[0], *pieces.first, pieces.first[-1]]
                rates.append(pieces.rates)
            column += basis is not _INTERCEPT.basis if pieces else size
        extent = prod(size for _, size in margins)
        lanes = [[(g, lane) for g in own for lane in range(g["count"])] for own in groups[:-1]]
        for chosen in product(*lanes, [(group, -1) for group in groups[-1]]):
            slots.append((len(factors), len(margins), base, extent, chosen[-1][0]["count"]))
            for (group, _), lane in zip(chosen, [-1, *(lane for _, lane in chosen)], strict=False):
                fields = group | {"lane": lane}
                factors.append(tuple(fields.get(name, 0) for name in FACTOR.names or ()))
        base += extent
    spans, table = np.zeros(len(firsts), SPAN), concatenate(tables)
    spans["first"] = firsts
    plan = Plan(np.array(slots, SLOT), np.array(factors, FACTOR), spans, table.hi, table.lo, base)
    return plan, concatenate(rates)
