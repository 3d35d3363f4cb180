"""The features that make a problem hard. They are read off the problem, not taken on trust."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from exactgam.problem import Options, Problem
from exactgam.terms import BSpline, Curve, Linear, Penalised


def dimension(problem: Problem) -> int:
    """The number of coefficients, less one for each term that gives its mean to the intercept."""
    merged = (problem.intercept and t.centred and t.size > 1 for t in problem.terms)
    return int(problem.intercept) + sum(term.size for term in problem.terms) - sum(merged)


class _Facts:
    """A problem in floats, in the forms that the tests below read."""

    def __init__(self, problem: Problem, unique: bool | None) -> None:
        self.problem, self.unique = problem.explicit(), unique
        self.options = problem.options or Options()
        self.terms = self.problem.terms
        self.parts: list[Any] = [p for t in self.terms for p in getattr(t, "margins", (t,))]
        self.curves: list[Any] = [part for part in self.parts if isinstance(part, Curve)]
        self.splines = [part for part in self.parts if isinstance(part, BSpline)]
        self.names = [part.x for part in self.parts if part.numeric_inputs and hasattr(part, "x")]
        self.x = {name: self.column(name) for name in self.names}
        self.y = self.column(problem.response)
        self.w = self.column(problem.weights) if problem.weights else np.ones(problem.rows)
        self.positive = self.w[self.w > 0]

    @property
    def informative(self) -> int:
        """The rows of positive weight, or all if each brings its own knot to a smoothing spline."""
        smoothing = any(len(getattr(c, "knots", ())) == c.size == len(self.w) for c in self.curves)
        return len(self.w if smoothing else self.positive)

    def column(self, name: str) -> Any:
        return np.array(self.problem.data[name], dtype=float)

    @cached_property
    def smoothing(self) -> list[float]:
        """Each λ, with the units of x and of the weights taken out to the nearest 2¹⁰."""
        if self.options.select:
            return []
        return [
            float(lam) / _unit(self.positive.mean()) / self._units(part)
            for term in self.terms
            for part in term.penalised
            for lam in (part.lam if isinstance(part.lam, tuple) else (part.lam,))
        ]

    def _units(self, part: Penalised) -> float:
        order = part.roughness.derivative if part.roughness else None
        if order is None or not isinstance(part, Curve):
            return 1.0
        return float(_unit(np.ptp(self.x[part.x]) / 16) ** (2 * order - 1))

    @cached_property
    def misfits(self) -> list[float]:
        """How far each pair of covariates is from lying on a straight line."""
        return [_misfit(self.x[a], self.x[b]) for a, b in combinations(self.names, 2)]

    def outside(self, table: Any) -> bool:
        """Whether a table leaves a curve's domain, or the range that a line was fitted on."""
        ends = [(c.x, *_domain(c)) for c in self.curves]
        ends += [
            (t.x, min(self.x[t.x]), max(self.x[t.x])) for t in self.terms if isinstance(t, Linear)
        ]
        return bool(table) and any(min(table[x]) < a or max(table[x]) > b for x, a, b in ends)

    def meets(self, points: Callable[[Any], Any]) -> bool:
        return any(np.isin(self.x[c.x], np.array(points(c), float)).any() for c in self.curves)


def _unit(size: float) -> float:
    return float(2.0 ** (10 * round(math.log2(size) / 10))) if size else 1.0


def _domain(curve: Any) -> Any:
    return getattr(curve, "domain", None) or (curve.knots[0], curve.knots[-1])


def _inner(curve: Any) -> list[Any]:
    low, high = _domain(curve)
    return [knot for knot in getattr(curve, "knots", ()) if low < knot < high]


def _misfit(a: Any, b: Any) -> float:
    a, b = a - a[0], b - b[0]
    if len(a) < 3 or not a.any() or not b.any():
        return 1.0 if b.any() else 0.0
    return float(np.abs(b - a * (a @ b) / (a @ a)).max() / np.abs(b).max())


def _nearly_tied(x: Any) -> bool:
    gaps = np.diff(np.unique(x))
    return len(gaps) > 1 and bool(gaps.min() < 2.0**-8 * gaps.mean())


def _shifted(values: Any) -> bool:
    return bool(0 < 64 * np.ptp(values) < np.abs(values).min())


@dataclass(frozen=True)
class Regime:
    """A feature of a problem. An `incidental` one is too common to be named as a cause."""

    summary: str
    holds: Callable[[_Facts], object]
    incidental: bool = False


def _basis(name: str, summary: str) -> Regime:
    return Regime(summary, lambda f: any(dict(t)["basis"] == name for t in (*f.terms, *f.parts)))


def _family(name: str) -> Regime:
    return Regime(f"the {name} family", lambda f: f.problem.family == name)


def _penalty(summary: str, holds: Callable[[Any], object]) -> Regime:
    return Regime(summary, lambda f: any(s.penalty and holds(s.penalty) for s in f.splines))


def _lambda(summary: str, holds: Callable[[float], bool]) -> Regime:
    return Regime(summary, lambda f: any(map(holds, f.smoothing)))


_ROUNDING = 2.0**-48

REGIMES: dict[str, Regime] = {
    "wide": Regime("fewer rows than coefficients", lambda f: f.informative < dimension(f.problem)),
    "many_rows": Regime("many rows", lambda f: f.problem.rows >= 50),
    "ties": Regime("tied x", lambda f: any(len(np.unique(x)) < len(x) for x in f.x.values())),
    "near_ties": Regime("nearly tied x", lambda f: any(map(_nearly_tied, f.x.values()))),
    "end_points": Regime("x at an end of the domain", lambda f: f.meets(_domain), True),
    "on_knots": Regime("x on an inner knot", lambda f: f.meets(_inner), True),
    "outside_domain": Regime("x outside the domain", lambda f: f.outside(f.problem.data)),
    "repeated_knots": Regime(
        "a repeated inner knot",
        lambda f: any(a == b for s in f.splines for a, b in pairwise(_inner(s))),
    ),
    "unclamped": Regime(
        "knots beyond the domain", lambda f: any(s.knots[0] < s.domain[0] for s in f.splines)
    ),
    "weights": Regime("weights", lambda f: (f.positive != 1).any()),
    "uneven_weights": Regime("very uneven weights", lambda f: f.w.max() > 256 * f.positive.min()),
    "scaled_weights": Regime(
        "weights far from 1", lambda f: f.w.max() < 2.0**-16 or f.positive.min() > 2.0**16
    ),
    "zero_weights": Regime("zero weights", lambda f: len(f.positive) < len(f.w)),
    "zero_lambda": _lambda("λ = 0", lambda lam: lam == 0),
    "tiny_lambda": _lambda("a tiny λ", lambda lam: 0 < lam < 1e-4),
    "large_lambda": _lambda("a large λ", lambda lam: 1e4 < lam < math.inf),
    "infinite_lambda": _lambda("λ = ∞", lambda lam: lam == math.inf),
    "mixed_lambda": Regime(
        "λ of very different sizes",
        lambda f: f.smoothing and max(f.smoothing) > 1e8 * min(f.smoothing),
    ),
    "shifted_x": Regime("x far from 0", lambda f: any(map(_shifted, f.x.values()))),
    "scaled_x": Regime(
        "x in large or small units",
        lambda f: any(_unit(np.ptp(x) / 16) != 1 for x in f.x.values()),
    ),
    "shifted_y": Regime("y far from 0", lambda f: _shifted(f.y)),
    "scaled_y": Regime(
        "y in large or small units", lambda f: abs(math.log2(np.ptp(f.y) or 1)) > 16
    ),
    "exact_fit": Regime(
        "y on a straight line",
        lambda f: f.names and _misfit(f.x[f.names[0]], f.y) < _ROUNDING,
    ),
    "exact_concurvity": Regime("exact concurvity", lambda f: any(m < _ROUNDING for m in f.misfits)),
    "near_concurvity": Regime(
        "near concurvity", lambda f: any(_ROUNDING <= m < 2.0**-8 for m in f.misfits)
    ),
    "singular": Regime("no unique minimiser", lambda f: f.unique is False, True),
    "prediction": Regime("new rows", lambda f: f.problem.predict, True),
    "extrapolation": Regime("new x outside the domain", lambda f: f.outside(f.problem.predict)),
    "offset": Regime("an offset", lambda f: f.problem.offset),
    "no_intercept": Regime("no intercept", lambda f: not f.problem.intercept),
    "several_terms": Regime("several terms", lambda f: len(f.terms) > 1),
    "by": Regime("a `by` variable", lambda f: any(term.by for term in f.terms)),
    "bspline": _basis("bspline", "a B-spline term"),
    "natural": _basis("natural", "a natural spline"),
    "cyclic": _basis("cyclic", "a cyclic spline"),
    "functions": _basis("functions", "given functions"),
    "linear": _basis("linear", "a linear term"),
    "factor": _basis("factor", "a factor"),
    "random": _basis("random", "a random effect"),
    "matrix": _basis("matrix", "a given design"),
    "tensor": _basis("tensor", "a tensor product"),
    "other_degree": Regime(
        "a degree other than 3", lambda f: any(s.degree != 3 for s in f.splines)
    ),
    "other_order": _penalty(
        "a penalty of order other than 2", lambda p: {p.derivative, p.difference} - {None, 2}
    ),
    "difference_penalty": _penalty("a difference penalty", lambda p: p.difference is not None),
    "given_penalty": _penalty("a given penalty matrix", lambda p: p.matrix or p.root),
    "binomial": _family("binomial"),
    "poisson": _family("poisson"),
    "gamma": _family("gamma"),
    "backfit": Regime("backfitting", lambda f: f.options.method == "backfit"),
    "selection": Regime("λ chosen from the data", lambda f: f.options.select),
}


def regimes(problem: Problem, unique: bool | None = None) -> tuple[str, ...]:
    """The names of the regimes that a problem is in, given whether its minimiser is unique."""
    facts = _Facts(problem, unique)
    return tuple(name for name, regime in REGIMES.items() if regime.holds(facts))
