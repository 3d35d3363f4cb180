"""The features that make a problem hard. They are read off the problem, not taken on trust."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar, get_args

import numpy as np

from exactgam.conformance.cases.facts import (
    MANY_ROWS,
    PLAIN_RANGE,
    ROUNDING,
    Facts,
    closest_gap,
    dimension,
    distance,
    domain,
    inner_knots,
    misfit,
    unit,
)
from exactgam.families import FAMILIES, LINKS
from exactgam.penalties import Penalty
from exactgam.problem import Criterion, Problem
from exactgam.terms import BASES, Indicators, Natural

_Test = Callable[[Facts], object]
_Entry = TypeVar("_Entry")


class Registered(Mapping[str, _Entry]):
    """A table with entries for the bases and families. It is built again after a registration."""

    def __init__(self, build: Callable[[], dict[str, _Entry]]) -> None:
        self._build = build
        self._names: tuple[str, ...] = ()
        self._entries: dict[str, _Entry] = {}

    @property
    def _table(self) -> dict[str, _Entry]:
        if (names := (*BASES, *FAMILIES)) != self._names:
            self._entries, self._names = self._build(), names
        return self._entries

    def __getitem__(self, name: str) -> _Entry:
        return self._table[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)


@dataclass(frozen=True)
class Regime:
    """A feature of a problem.

    An `incidental` one is counted, but is too common to be named as a cause. An `unusual` one keeps
    a problem from the everyday level.
    """

    summary: str
    holds: _Test
    incidental: bool = False
    unusual: bool = False


def _incidental(summary: str, holds: _Test) -> Regime:
    return Regime(summary, holds, incidental=True)


def _unusual(summary: str, holds: _Test) -> Regime:
    return Regime(summary, holds, unusual=True)


def _penalty(holds: Callable[[Penalty], object]) -> _Test:
    return lambda f: any(holds(p.form) for s in f.splines for p in s.term_penalties)


def _lambda(summary: str, holds: Callable[[float], bool]) -> Regime:
    return _unusual(summary, lambda f: any(map(holds, f.smoothing)))


def _feature(name: str, summary: str) -> Regime:
    return Regime(summary, lambda f: any(name in term.features for term in f.terms))


def _nearly_tied(facts: Facts) -> bool:
    # Among many rows, some are close by chance.
    closest = 2.0**-8 if len(facts.y) < MANY_ROWS else 2.0**-16
    return any(closest_gap(x) < closest for x in facts.x.values())


def _knots_on_every_x(facts: Facts) -> bool:
    splines = (term for term in facts.terms if isinstance(term, Natural))
    return any(np.array_equal(np.array(s.knots, float), np.unique(facts.x[s.x])) for s in splines)


def _numbered_levels(facts: Facts) -> bool:
    factors = (part for part in facts.parts if isinstance(part, Indicators))
    return any(not isinstance(level, str) for factor in factors for level in factor.levels or ())


_DATA = {
    "wide": Regime("fewer rows than coefficients", lambda f: f.informative < dimension(f.problem)),
    "many_rows": Regime("many rows", lambda f: f.problem.rows >= MANY_ROWS),
    "ties": Regime("tied x", lambda f: any(len(np.unique(x)) < len(x) for x in f.x.values())),
    "near_ties": _unusual("nearly tied x", _nearly_tied),
    "end_points": _incidental("x at an end of the domain", lambda f: f.meets(domain)),
    "on_knots": _incidental("x on an inner knot", lambda f: f.meets(inner_knots)),
    "outside_domain": _unusual("x outside the domain", lambda f: f.beyond(f.problem.data)),
    "repeated_knots": _unusual(
        "a repeated inner knot",
        lambda f: any(a == b for s in f.splines for a, b in pairwise(inner_knots(s))),
    ),
    "unclamped": Regime(
        "knots beyond the domain", lambda f: any(s.knots[0] < s.domain[0] for s in f.splines)
    ),
    "numbered_levels": Regime("levels that are numbers", _numbered_levels),
    "weights": Regime("weights", lambda f: (f.positive != 1).any()),
    "uneven_weights": Regime("very uneven weights", lambda f: f.w.max() > 256 * f.positive.min()),
    "scaled_weights": Regime(
        "weights far from 1", lambda f: f.w.max() < 2.0**-16 or f.positive.min() > 2.0**16
    ),
    "zero_weights": _unusual("zero weights", lambda f: len(f.positive) < len(f.w)),
    "zero_lambda": _lambda("λ = 0", lambda lam: lam == 0),
    "tiny_lambda": _lambda("a tiny λ", lambda lam: 0 < lam < 1e-4),
    "large_lambda": _lambda("a large λ", lambda lam: 1e4 < lam < math.inf),
    "infinite_lambda": _lambda("λ = ∞", lambda lam: lam == math.inf),
    "mixed_lambda": _unusual(
        "λ of very different sizes",
        lambda f: f.smoothing and max(f.smoothing) > 1e8 * min(f.smoothing),
    ),
    "shifted_x": Regime("x far from 0", lambda f: any(distance(x) > 64 for x in f.x.values())),
    "scaled_x": Regime(
        "x in large or small units",
        lambda f: any(unit(np.ptp(x) / PLAIN_RANGE) != 1 for x in f.x.values()),
    ),
    "shifted_y": Regime("y far from 0", lambda f: distance(f.y) > 64),
    "scaled_y": Regime(
        "y in large or small units", lambda f: abs(math.log2(np.ptp(f.y) or 1)) > 11
    ),
    "exact_fit": _unusual(
        "y constant or on a line", lambda f: f.names and misfit(f.x[f.names[0]], f.y) < ROUNDING
    ),
    "exact_concurvity": _unusual(
        "exact concurvity", lambda f: any(m < ROUNDING for m in f.misfits)
    ),
    "near_concurvity": _unusual(
        "near concurvity", lambda f: any(ROUNDING <= m < 2.0**-8 for m in f.misfits)
    ),
    "singular": _incidental("no unique minimiser", lambda f: f.unique is False),
    "prediction": _incidental("new rows", lambda f: f.problem.predict),
    "extrapolation": Regime("new x outside the domain", lambda f: f.extrapolation),
}

_MODEL = {
    "offset": Regime("an offset", lambda f: f.problem.offset),
    "no_intercept": Regime("no intercept", lambda f: not f.problem.intercept),
    "several_terms": Regime("several terms", lambda f: len(f.terms) > 1),
    "three_terms": _incidental("three terms or more", lambda f: len(f.terms) > 2),
    "by": Regime("a `by` variable", lambda f: any(term.by for term in f.terms)),
    "numeric_by": _incidental(
        "a numeric `by`", lambda f: any(term.by and not term.by_levels for term in f.terms)
    ),
    "factor_by": _incidental("a factor `by`", lambda f: any(term.by_levels for term in f.terms)),
    "sum_to_zero": _incidental(
        "a term that sums to zero", lambda f: any(term.sums_to_zero for term in f.terms)
    ),
    "by_reference": _feature("by_reference", "difference smooths of an ordered `by`"),
    "by_random": _feature("by_random", "a random curve for each level"),
    "several_penalties": Regime(
        "several penalties on a curve", lambda f: any(len(p.term_penalties) > 1 for p in f.parts)
    ),
    "shared_id": _feature("id", "a shared λ"),
    "shrink": _feature("shrink", "a shrinkage penalty"),
    "null_space": _feature("null_space", "a penalty on the null space"),
    "interaction": _feature("margin_constraint", "a pure interaction"),
    "nodes": _feature("nodes", "a margin with nodes"),
    "random_margin": _feature("margin:random", "a random margin"),
    "thin_plate_margin": _feature("margin:thin_plate", "a thin plate margin"),
    "several_variables": Regime(
        "a spline of several variables", lambda f: any(len(p.x) > 1 for p in f.thin_plates)
    ),
    "shape": _feature("shape", "a shape constraint"),
    "smoothing": _incidental("a knot at every distinct x", _knots_on_every_x),
    "other_degree": Regime(
        "a degree other than 3", lambda f: any(s.degree != 3 for s in f.splines)
    ),
    "other_order": Regime(
        "a penalty of order other than 2",
        _penalty(lambda p: {p.derivative, p.difference} - {None, 2}),
    ),
    "difference_penalty": Regime(
        "a difference penalty", _penalty(lambda p: p.difference is not None)
    ),
    "given_penalty": Regime("a given penalty matrix", _penalty(lambda p: p.matrix or p.root)),
}

_FITTING = {
    "estimated_parameter": Regime(
        "the family's parameter estimated", lambda f: f.problem.estimates_parameter
    ),
    "backfit": Regime("backfitting", lambda f: f.options.method == "backfit"),
    "selection": Regime("λ chosen from the data", lambda f: f.options.select),
    "inflated_edf": Regime("a `gamma` other than 1", lambda f: f.options.gamma not in (None, 1)),
    "fixed_lambda": Regime("one λ fixed and others chosen", lambda f: f.options.fixed),
    "target_edf": Regime("λ set by an EDF", lambda f: f.options.target_edf),
}

_BASIS_SUMMARIES = {
    "bspline": "a B-spline term",
    "natural": "a natural spline",
    "cyclic": "a cyclic spline",
    "cyclic_bspline": "a cyclic B-spline term",
    "functions": "given functions",
    "factor": "a factor",
    "random": "a random effect",
    "matrix": "a given design",
    "tensor": "a tensor product",
}
"""Where "a … term" would not read well."""


def _basis(name: str) -> Regime:
    summary = _BASIS_SUMMARIES.get(name, f"a {name.replace('_', ' ')} term")
    return Regime(summary, lambda f: any(t.basis == name for t in (*f.terms, *f.parts)))


def _family(name: str) -> Regime:
    summary = f"the {name.replace('_', ' ')} family"
    return Regime(summary, lambda f: f.problem.family == name, FAMILIES[name].quadratic)


def _link(name: str) -> Regime:
    return _incidental(f"the {name.replace('_', ' ')} link", lambda f: f.problem.link == name)


def _criterion(name: str) -> Regime:
    return _incidental(f"λ chosen by {name}", lambda f: f.options.select == name)


def _regimes() -> dict[str, Regime]:
    return {
        **_DATA,
        **_MODEL,
        **{name: _basis(name) for name in BASES},
        **{name: _family(name) for name in FAMILIES},
        **{f"{name}_link": _link(name) for name in LINKS},
        **_FITTING,
        **{f"select_{name}": _criterion(name) for name in get_args(Criterion)},
    }


REGIMES = Registered(_regimes)


def regimes(problem: Problem, unique: bool | None = None) -> tuple[str, ...]:
    """The names of the regimes that a problem is in, given whether its minimiser is unique."""
    facts = Facts(problem, unique)
    return tuple(name for name, regime in REGIMES.items() if regime.holds(facts))
