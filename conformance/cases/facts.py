"""Measures of a problem, in doubles. Its regimes and its level are read off these."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from exactgam.problem import Options, Problem
from exactgam.terms import BaseTerm, BSpline, Columns, Curve, Linear, TermPenalty, ThinPlate
from exactgam.values.columns import Column

Floats = NDArray[np.float64]

MANY_ROWS = 50
"""From here a problem has as many rows as an analyst's."""

ROUNDING = 2.0**-48
"""A relative difference that a few roundings explain."""

PLAIN_ROWS, PLAIN_RANGE = 12, 16
"""A λ of 1 is a moderate one for about so many rows, and so long a range of x."""


def dimension(problem: Problem) -> int:
    """The number of coefficients, less those that a constraint or the intercept takes."""
    merged = (
        term.copies if term.sums_to_zero else problem.intercept and term.recentred and term.size > 1
        for term in problem.terms
    )
    return int(problem.intercept) + sum(term.size for term in problem.terms) - sum(merged)


def unit(size: float) -> float:
    """The power of 2¹⁰ that is nearest to a size."""
    return float(2.0 ** (10 * round(math.log2(size) / 10))) if size else 1.0


def domain(curve: Curve) -> tuple[Fraction, ...]:
    """The ends of the interval outside which a curve is extrapolated, if it declares any."""
    knots = getattr(curve, "knots", ())
    return getattr(curve, "domain", None) or (*knots[:1], *knots[-1:])


def inner_knots(curve: Curve) -> list[Fraction]:
    """The knots that lie strictly inside a curve's domain."""
    low, high = domain(curve)
    return [knot for knot in getattr(curve, "knots", ()) if low < knot < high]


def misfit(a: Floats, b: Floats) -> float:
    """How far the points (a, b) are from a straight line, as a share of the spread of b."""
    a, b = a - a[0], b - b[0]
    if len(a) < 3 or not a.any() or not b.any():
        return 1.0 if b.any() else 0.0
    return float(np.abs(b - a * (a @ b) / (a @ a)).max() / np.abs(b).max())


def closest_gap(x: Floats) -> float:
    """The least gap between distinct values, over the median gap."""
    gaps = np.diff(np.unique(x))
    return float(gaps.min() / np.median(gaps)) if len(gaps) else 1.0


def distance(values: Floats) -> float:
    """How far some values are from 0, in units of their range; 0 for a constant."""
    spread = np.ptp(values)
    return float(np.abs(values).min() / spread) if spread else 0.0


class Facts:
    """A problem's columns as arrays, its terms by kind, and what follows from them."""

    def __init__(self, problem: Problem, unique: bool | None = None) -> None:
        self.problem, self.unique = problem.explicit(), unique
        self.options = problem.options or Options()
        self.terms = self.problem.terms
        self.parts = [p for t in self.terms for p in t.marginals]
        self.curves = [part for part in self.parts if isinstance(part, Curve) and domain(part)]
        self.splines = [part for part in self.parts if isinstance(part, BSpline)]
        self.thin_plates = [part for part in self.parts if isinstance(part, ThinPlate)]
        functions = (part for part in self.parts if not isinstance(part, Columns))
        self.names = [name for part in functions for name in part.numeric_inputs]
        self.x = {name: self._column(name) for name in self.names}
        self.y = self._column(problem.response)
        self.w = self._column(problem.weights) if problem.weights else np.ones(problem.rows)
        self.positive = self.w[self.w > 0]

    def _column(self, name: str) -> Floats:
        return np.array(self.problem.data[name], dtype=float)

    @property
    def informative(self) -> int:
        """The rows of positive weight, or all if each brings its own knot to a smoothing spline."""
        smoothing = any(len(getattr(c, "knots", ())) == c.size == len(self.w) for c in self.curves)
        return len(self.w if smoothing else self.positive)

    @cached_property
    def smoothing(self) -> list[float]:
        """Each given λ, over one that would be moderate for these weights and this range of x."""
        if self.options.select or self.options.target_edf:
            return []
        return [
            float(lam) / self._moderate(term, penalty)
            for term in self.terms
            for penalty in term.term_penalties
            for lam in (penalty.lam if isinstance(penalty.lam, tuple) else (penalty.lam,))
        ]

    def _moderate(self, term: BaseTerm, penalty: TermPenalty) -> float:
        length, power = 1.0, 0
        if (order := penalty.form.derivative) is not None:
            names = term.marginals[penalty.margin or 0].numeric_inputs
            length = float(np.ptp(self.x[names[0]])) / PLAIN_RANGE or 1.0
            power = 2 * order - len(names)
        if len(self.w) < MANY_ROWS:  # A few rows say no more of a range than its rough size.
            return unit(self.positive.mean()) * unit(length) ** power
        return float(self.w.sum()) / PLAIN_ROWS * length**power

    @cached_property
    def misfits(self) -> list[float]:
        """How far each pair of covariates is from lying on a straight line."""
        return [misfit(self.x[a], self.x[b]) for a, b in combinations(self.names, 2)]

    def beyond(self, table: Mapping[str, Column]) -> float:
        """How far a table goes outside the domains of the curves and lines, in their lengths."""
        ends = [(c.x, float(domain(c)[0]), float(domain(c)[1])) for c in self.curves]
        lines = [term.x for term in self.terms if isinstance(term, Linear)]
        lines += [name for spline in self.thin_plates for name in spline.x]
        ends += [(x, self.x[x].min(), self.x[x].max()) for x in lines]
        farthest = 0.0
        for name, low, high in ends:
            x = np.array(table[name], dtype=float)
            farthest = max(farthest, max(low - x.min(), x.max() - high) / (high - low or 1))
        return farthest

    @property
    def extrapolation(self) -> float:
        """How far the new rows go outside the domains."""
        return self.beyond(self.problem.predict) if self.problem.predict else 0.0

    def meets(self, points: Callable[[Curve], Sequence[Fraction]]) -> bool:
        """Whether some row lies on one of a curve's points."""
        return any(np.isin(self.x[c.x], np.array(points(c), float)).any() for c in self.curves)
