"""The features that a failure can be blamed on: the rarer regimes, and two conditions.

A *condition* is a state of the equations that several features can bring about. Tied x at λ = 0 and
a random effect at λ = 0 both leave no unique minimiser, and a solver that mishandles that has one
fault, not two.
"""

import math
from collections.abc import Collection

import numpy as np

from exactgam.conformance.cases.facts import PLAIN_RANGE, Facts, dimension
from exactgam.conformance.cases.regimes import REGIMES
from exactgam.conformance.records.runs import Finding
from exactgam.problem import Problem

Features = frozenset[str]

CONDITIONS = {
    "singular": "a rank-deficient design",
    "saturated": "no residual degrees of freedom",
}

_BRINGS = {
    "exact_concurvity": {"singular", "several_terms"},
    "near_concurvity": {"several_terms"},
    "singular": {"saturated"},
    "uneven_weights": {"weights"},
    "scaled_weights": {"weights"},
    **{f"{size}_lambda": {"mixed_lambda"} for size in ("zero", "tiny", "large", "infinite")},
}
"""What comes and goes with a feature, so that the two cannot be tried apart."""


def present(problem: Problem, regimes: Collection[str]) -> Features:
    """The features of a problem that is in these regimes."""
    facts = Facts(problem)
    unpenalised = not (any(problem.lambdas) or facts.options.select or facts.options.target_edf)
    saturated = unpenalised and len(facts.positive) <= dimension(facts.problem)
    named = {name for name in regimes if name in CONDITIONS or not REGIMES[name].incidental}
    return frozenset(named | ({"saturated"} if saturated else set()))


def principal(features: Features) -> Features:
    """The features, less those that another of them brings with it."""
    return features.difference(*(_BRINGS.get(name, ()) for name in features))


def in_words(features: Collection[str]) -> str:
    """`a large λ and a linear term`."""
    words = {name: regime.summary for name, regime in REGIMES.items()} | CONDITIONS
    *others, last = [summary for name, summary in words.items() if name in features] or [""]
    return " and ".join(filter(None, [", ".join(others), last]))


def _particulars(problem: Problem) -> dict[str, str]:
    """For the features that go either way, which way they go in a problem."""
    facts = Facts(problem)
    degrees = sorted({spline.degree for spline in facts.splines} - {3})
    spreads = [float(np.ptp(x)) / PLAIN_RANGE or 1.0 for x in facts.x.values()]
    furthest = max(spreads, key=lambda spread: abs(math.log(spread)), default=1.0)
    return {
        "other_degree": f"degree {' or '.join(map(str, degrees))}",
        "scaled_x": f"x in {'large' if furthest > 1 else 'small'} numbers",
        "scaled_y": f"y in {'large' if np.ptp(facts.y) > 1 else 'small'} numbers",
    }


def made_specific(finding: Finding) -> Finding:
    """A finding whose title says no more than its problems show."""
    problems = [Problem.parse(f.problem) for f in (finding, finding.grown) if f]
    title, blamed = finding.title, set(finding.blamed)
    if blamed & CONDITIONS.keys() and "zero_weights" in finding.regimes:
        # Few solvers count their rows by weight, so this is another thing than too few rows.
        words = in_words(blamed)
        title = (
            title if "zero weights" in title else title.replace(words, f"zero weights and {words}")
        )
    ways = [_particulars(problem) for problem in problems] if blamed else []
    for name in blamed.intersection(*ways):
        seen = sorted({way[name] for way in ways})
        if len(seen) == 1 or name == "other_degree":
            title = title.replace(REGIMES[name].summary, " or ".join(seen))
    return finding.model_copy(update={"title": title})
