"""The terms of a `GAM` that has no formula: one for each column of X."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from exactgam.engines.estimator.data.survey import Extent
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.formula import knots
from exactgam.engines.estimator.formula.design import ONE, Part, each, shaped, smoothing, whole
from exactgam.errors import InputError, within
from exactgam.terms import Factor, Linear


class _Spline(NamedTuple):
    size: int
    degree: int
    order: int
    lam: object
    shape: object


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
    shape: object
    shrink: bool

    intercept = True

    @cached_property
    def _splines(self) -> list[_Spline]:
        count = len(self.names)
        counts = (
            [whole(key, value) for value in each(key, getattr(self, key), count)]
            for key in ("n_splines", "degree", "penalty_order")
        )
        return list(
            map(_Spline, *counts, each("lam", self.lam, count), each("shape", self.shape, count))
        )

    @property
    def size(self) -> int:
        """About how many coefficients there will be."""
        return sum(spline.size for spline in self._splines)

    def parts(self, table: Table, extents: Mapping[str, Extent]) -> list[Part]:
        """The terms."""
        curved = {x: extents[x] for x in self.names if x in extents and extents[x].between}
        crowded, parts = knots.crowded(table, curved), []
        table = table.expecting(x for x in curved if x in crowded) if crowded else table
        for name, spline in zip(self.names, self._splines, strict=True):
            if name in curved:
                with within(f"the spline of {name}"):
                    sites = knots.Sites(table, extents, ((name,),))
                    parts.append(self._curve(name, spline, sites, name in crowded))
            elif spline.shape is not None:
                raise InputError(f"{name} has no spline to take a shape: give None for it")
            elif table.is_factor(name):
                parts.append(Part(name, Factor(x=name, levels=table.levels(name))))
            elif extents[name].low < extents[name].high:
                parts.append(Part(name, Linear(x=name)))
        return parts

    def _curve(self, name: str, spline: _Spline, sites: knots.Sites, crowded: bool) -> Part:
        size, degree, order, given, shape = spline
        lam = each("lam", given, 1 + self.shrink, "penalties")
        even = knots.even_bspline(name, sites.ends, size, degree, ("difference", order), ONE)
        term = shaped(knots.at_quantiles(even, sites.distinct()) if crowded else even, shape)
        if self.shrink:
            term = term.with_shrinkage(ONE)
            lam = lam[: len(term.lambdas)]
        if any(value is not None for value in lam):
            term = term.with_lambdas(tuple(smoothing("lam", value) for value in lam))
        return Part(f"s({name})", term, tuple(value is not None for value in lam))
