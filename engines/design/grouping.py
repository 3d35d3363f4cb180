"""Which columns are eliminated: those of every term that gives each level of one factor its own.

A factor, a random effect, a random slope and a smooth with that factor as its `by` are such terms.
With b columns to a level and d others, a factorisation takes about p·(d + b)² operations.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.blocked.groups import Groups
from exactgam.engines.design.bases import Margin

LARGE = 250
"""Up to this many columns, dense matrices are quick enough."""

_FEW_LEVELS = 20


class Candidate(NamedTuple):
    """A term's raw columns and margins. `axes` has the margins whose levels it keeps apart."""

    columns: slice
    margins: Sequence[Margin]
    axes: dict[str, int]


def _by(names: tuple[str, ...], terms: Sequence[Candidate], size: int) -> Groups:
    """The columns by the combined levels of these factors."""
    terms = [term for term in terms if set(names) <= set(term.axes)]
    lists = [max((t.margins[t.axes[name]].levels or () for t in terms), key=len) for name in names]
    level, place, width = np.full(size, -1), np.zeros(size, np.int64), 0
    for columns, margins, axes in terms:
        own = [margins[axes[name]].levels or () for name in names]
        # A term may lack the first levels, as treatment contrasts do.
        skipped = [len(every) - len(some) for every, some in zip(lists, own, strict=True)]
        if any(every[k:] != some for every, k, some in zip(lists, skipped, own, strict=True)):
            continue
        shape = [margin.raw_size for margin in margins]
        indices = np.indices(shape).reshape(len(shape), -1)
        positions = [indices[axes[name]] + k for name, k in zip(names, skipped, strict=True)]
        level[columns] = np.ravel_multi_index(positions, list(map(len, lists)))
        others = sorted(set(range(len(shape))) - {axes[name] for name in names})
        for axis in others:
            place[columns] = place[columns] * shape[axis] + indices[axis]
        place[columns] += width
        width += math.prod(shape[axis] for axis in others)
    return Groups(level, place, math.prod(map(len, lists)))


def cheapest(terms: Sequence[Candidate], size: int) -> Groups | None:
    """The grouping that leaves the least dense work, or None if none saves much."""
    choices: set[tuple[str, ...]] = {(name,) for term in terms for name in term.axes}
    choices |= {tuple(sorted(term.axes)) for term in terms if term.axes}
    found = [_by(names, terms, size) for names in sorted(choices)]
    found = [
        own
        for own in found
        if len(own.inside) > LARGE and len(own.members) >= _FEW_LEVELS and own.reach < 0.6 * size
    ]
    return min(found, key=lambda own: own.reach, default=None)
