"""How ordinary a problem is. Like its regimes, its level is read off the problem.

- `everyday`: what an analyst has, with λ chosen or near a chosen one
- `hard`: legitimate, but unusual
- `extreme`: at the limits of doubles
"""

import math
from collections.abc import Iterator

import numpy as np

from exactgam.conformance.cases.facts import MANY_ROWS, ROUNDING, Facts, closest_gap, distance
from exactgam.conformance.cases.regimes import REGIMES
from exactgam.conformance.records.runs import LEVELS, Level
from exactgam.problem import Problem

FEWEST_DISTINCT = 10
"""The values of a smooth's covariate in an everyday problem."""

_Range = tuple[float, float]

_RANGES: dict[str, tuple[_Range, _Range]] = {
    "smoothing": ((1e-4, 1e4), (1e-10, 1e10)),
    "spread": ((1e-7, 1e11), (1e-13, 1e13)),
    "distance of x": ((0, 1e5), (0, 1e7)),
    "distance of y": ((0, 1e3), (0, 1e7)),
    "gap": ((2.0**-16, math.inf), (2.0**-16, math.inf)),
    "independence": ((2.0**-8, math.inf), (2.0**-18, math.inf)),
    "mean weight": ((1e-6, 1e8), (1e-6, 1e8)),
    "uneven weights": ((1, 1e4), (1, 1e12)),
    "extrapolation": ((0, 0.5), (0, 100)),
}
"""For each measure of a problem, its everyday range and the range beyond which it is extreme."""


def _measures(facts: Facts) -> Iterator[tuple[str, float]]:
    yield from (("smoothing", lam) for lam in facts.smoothing if 0 < lam < math.inf)
    yield from (("spread", np.ptp(v)) for v in (facts.y, *facts.x.values()) if np.ptp(v))
    yield from (("distance of x", distance(x)) for x in facts.x.values())
    yield "distance of y", distance(facts.y)
    yield from (("gap", closest_gap(x)) for x in facts.x.values())
    yield from (("independence", misfit) for misfit in facts.misfits if misfit >= ROUNDING)
    yield "mean weight", facts.positive.mean()
    yield "uneven weights", facts.positive.max() / facts.positive.min()
    yield "extrapolation", facts.extrapolation


def _level_of(name: str, value: float) -> Level:
    inside = [low <= value <= high for low, high in _RANGES[name]]
    return LEVELS[inside.index(True)] if any(inside) else "extreme"


def level(problem: Problem) -> Level:
    """The level of a problem: that of its least ordinary feature.

    >>> term = {"basis": "natural", "x": "x", "knots": [0, 1, 2], "lambda": 1e30}
    >>> data = {"x": [0, 1, 2], "y": [1, 3, 2]}
    >>> level(Problem.parse({"response": "y", "terms": [term], "data": data}))
    'extreme'
    """
    facts = Facts(problem)
    found = max((_level_of(*measure) for measure in _measures(facts)), key=LEVELS.index)
    if found != "everyday":
        return found
    unusual = (
        problem.rows < MANY_ROWS
        # A sum of smoothing splines always has more coefficients than rows.
        or (REGIMES["wide"].holds(facts) and not REGIMES["smoothing"].holds(facts))
        or any(len(np.unique(facts.x[curve.x])) < FEWEST_DISTINCT for curve in facts.curves)
        or any(regime.unusual and regime.holds(facts) for regime in REGIMES.values())
    )
    return "hard" if unusual else "everyday"
