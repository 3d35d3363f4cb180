"""The raw design as flat tables that a CPU or CUDA kernel can walk.

A row of the raw design is a few *slots*: runs of up to four adjacent values. A slot is a product of
*factors*, each of which gives four values of one margin; the next factor multiplies one lane of the
product so far. `cuda/basis.cu` declares the same three records.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    concatenate,
    split,
    split_ratio,
    to_double_double,
)
from exactgam.engines.design.bases import EvenKnots, Margin, RowMap
from exactgam.engines.design.pieces import Table
from exactgam.errors import LimitError


class Key(NamedTuple):
    """A column as numbers, or as positions among the levels of term number `term`.

    A number that is no double comes as two columns, the second with `low` set.
    """

    name: str
    term: int | None = None
    low: bool = False


def record(integers: str, floats: str = "") -> np.dtype[Any]:
    """A type with these fields, which a kernel reads by name."""
    return np.dtype([(n, "i8") for n in integers.split()] + [(n, "f8") for n in floats.split()])


SLOT = record("factor factors base extent count")
FACTOR = record("column count span spans degree table bernstein lane size skip")
SPAN = record("first", "origin origin_lo rate rate_lo period period_lo")


class Plan(NamedTuple):
    """What a kernel reads. The raw design has `size` columns.

    slots: factors `factor` to `factor + factors` make `count` values, which lie among the
    `extent` columns from `base` on.
    factors: with no `spans`, `count` data columns from `column` on. Otherwise, a span's non-zero
    functions from number `skip` on, as polynomials of `degree` from `table` on, and in Bernstein's
    form from `bernstein` on, unless that is 0. The margin has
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
    places: Integers = np.zeros(0, np.int64)
    """If a factor is eliminated, each column's place among those that one level meets."""
    border: int = 0
    """The columns that every level meets, which have the first of those places."""

    @property
    def reach(self) -> int:
        """How many sums a pass keeps for each column."""
        return int(self.places.max()) + 1 if len(self.places) else self.size


@dataclass(frozen=True)
class Reader:
    """All that a pass needs to rebuild the raw design.

    The plan reads the columns in `keys`, and after them the values of each of the `maps` on its
    own columns.
    """

    plan: Plan
    keys: tuple[Key, ...]
    maps: tuple[tuple[RowMap, tuple[Key, ...]], ...] = ()


def reader_of(terms: Sequence[tuple[int, Sequence[Margin]]]) -> Reader:
    """The reader of some terms side by side, each given by its number and its margins."""
    outline = tuple(tuple((m.basis.functions, len(m.columns)) for m in ms) for _, ms in terms)
    plan, rates = _outline(outline)
    keys: list[Key] = []
    maps, spans, filled = [], plan.spans.copy(), 0
    numbers = spans.view(np.float64).reshape(-1, SPAN.itemsize // 8)[:, 1:].T
    for term, margins in terms:
        for margin in margins:
            own = tuple([Key(name, term if margin.levels else None) for name in margin.columns])
            keys += own
            if isinstance(functions := margin.basis.functions, RowMap):
                maps.append((functions, own))
            elif functions:
                end = filled + len(functions.first)
                _place(margin, functions.closed, numbers[:, filled:end])
                filled = end
    rates = rates * DoubleDouble(numbers[2], numbers[3])
    # Outside this range the low part of a rate or of an offset would be subnormal, and lose digits.
    if np.count_nonzero((rates.hi > 1e-280) & (rates.hi < 1e280)) < filled:
        raise LimitError("the distance between two knots is beyond double precision")
    numbers[2], numbers[3] = rates.hi, rates.lo
    return Reader(plan._replace(spans=spans), tuple(keys), tuple(maps))


def _place(margin: Margin, closed: bool, numbers: Floats) -> None:
    """Write the origin of each span, 1/length and the period, each as a high and a low row."""
    breaks, (p, q) = margin.breaks, margin.length.as_integer_ratio()
    if isinstance(breaks, range | EvenKnots):
        first = float(breaks[0])
        numbers[0, 1:] = first + (float(breaks[1]) - first) * np.arange(len(breaks))
    else:
        numbers[0, 1:], numbers[1, 1:] = zip(*map(split, breaks), strict=True)
    numbers[0, 0], numbers[1, 0] = numbers[0, 1], numbers[1, 1]
    numbers[2], numbers[3] = split_ratio(q, p)
    if margin.basis.periodic:
        numbers[4], numbers[5] = split_ratio(p, q)
    if closed:
        numbers[1, -1] = np.nextafter(numbers[1, -1], np.inf)


@lru_cache(maxsize=32)
def _outline(
    terms: tuple[tuple[tuple[Table | RowMap | None, int], ...], ...],
) -> tuple[Plan, DoubleDouble]:
    """All of a plan that does not depend on the units of x, and the rates on unit domains.

    A margin is given by its raw functions and the number of columns that they read.
    """
    slots: list[tuple[int, ...]] = []
    factors: list[tuple[int, ...]] = []
    firsts: list[int] = []
    tables, rates = [to_double_double([])], [to_double_double([])]
    column = base = filled = 0
    mapped = sum(count for margins in terms for _, count in margins)
    for margins in terms:
        groups = []  # For each margin, the factors that give its non-zero values four at a time.
        extent = prod(functions.size if functions else count for functions, count in margins)
        for functions, count in margins:
            size, own = functions.size if functions else count, []
            width = functions.width if isinstance(functions, Table) else size
            for skip in range(0, width, 4):
                group = {"count": min(4, width - skip), "size": size, "skip": skip}
                if isinstance(functions, Table):
                    group |= {"column": column, "degree": functions.degree, "table": filled}
                    group |= {"span": len(firsts), "spans": len(functions.first)}
                    tables.append(functions.coefficients[:, :, skip : skip + 4].map(np.ravel))
                    filled += tables[-1].hi.size
                    if functions.bernstein is not None:
                        tables.append(
                            to_double_double(functions.bernstein[..., skip : skip + 4].ravel())
                        )
                        group["bernstein"], filled = filled, filled + tables[-1].hi.size
                else:
                    group["column"] = (mapped if functions else column) + skip
                own.append(group)
            groups.append(own)
            column += count
            if isinstance(functions, Table):
                firsts += functions.first.tolist()
                rates.append(functions.rates)
            elif functions:
                mapped += size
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
