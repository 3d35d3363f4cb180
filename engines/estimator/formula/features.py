"""The terms of a `GAM` that has no formula: one for each column of X."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from exactgam.engines.estimator.data.survey import Extent
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.formula import knots
from exactgam.engines.estimator.formula.design import Part, each, smoothing, whole, within
from exactgam.terms import Factor, Linear


class _Spline(NamedTuple):
    size: int
    degree: int
    order: int
    lam: object


@dataclass(frozen=True)
class Features:
    """A P-spline for each column, unless the column's values call for less.

    Labels give a factor, two values a straight line, and a constant no term at all. The knots are
    even, unless the rows crowd into a small part of the range: then they are at quantiles.
    """

    names: Sequence[str]
    n_splines: object
    degree: object
    penalty_order: object
    lam: object

    intercept = True

    @cached_property
    def _splines(self) -> list[_Spline]:
        count = len(self.names)
        counts = (
            [whole(key, value) for value in each(key, getattr(self, key), count)]
            for key in ("n_splines", "degree", "penalty_order")
        )
        return list(map(_Spline, *counts, each("lam", self.lam, count)))

    @property
    def size(self) -> int:
        """About how many coefficients there will be."""
        return sum(spline.size for spline in self._splines)

    def parts(self, table: Table, extents: Mapping[str, Extent]) -> list[Part]:
        """The terms."""
        curved = {x: extents[x] for x in self.names if x in extents and extents[x].between}
        crowded, parts = knots.crowded(table, curved), []
        for name, (size, degree, order, given) in zip(self.names, self._splines, strict=True):
            lam = smoothing("lam", given)
            if table.is_factor(name):
                parts.append(Part(name, Factor(x=name, levels=table.levels(name))))
            elif name in curved:
                with within(f"the spline of {name}"):
                    ends = extents[name][:2]
                    term = knots.even_bspline(name, ends, size, degree, ("difference", order), lam)
                    if name in crowded:
                        term = knots.at_quantiles(term, knots.distinct(table, name, ends))
                parts.append(Part(f"s({name})", term, (given is not None,)))
            elif extents[name].low < extents[name].high:
                parts.append(Part(name, Linear(x=name)))
        return parts
