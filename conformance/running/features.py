"""The features that a failure can be blamed on: the rarer regimes, and two conditions.

A *condition* is a state of the equations that several features can bring about. Tied x at λ = 0 and
a random effect at λ = 0 both leave no unique minimiser, and a solver that mishandles that has one
fault, not two.
"""

from collections.abc import Collection

from exactgam.conformance.cases.facts import Facts, dimension
from exactgam.conformance.cases.regimes import REGIMES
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
