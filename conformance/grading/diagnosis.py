"""When an answer is off, find the named other problem to which it is the right answer."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from exactgam.conformance.cases.regimes import regimes
from exactgam.conformance.grading.exact import Variant
from exactgam.conformance.grading.variants import SIZED, VARIANTS
from exactgam.conformance.records.runs import Diagnosis
from exactgam.conformance.truth import Truth, digits_of
from exactgam.reference.arithmetic.balls import Undecided

LEAST_GAIN = 100
"""How many times closer a variant must come to count, so that chance explains nothing."""

_KNOWN_GAIN = 2
"""Enough for a variant that has already explained another answer of the same subject."""

_PRIMARY = ("fitted", "predicted", "components", "coefficients", "intercept", "penalty", "edf")
"""Where another minimiser shows. If these are right, a statistic is off for its own reasons."""

_ROUNDING = 1e-13
_MOST_COMBINED = 3
_LEAST_ROWS_TO_SIZE = 4
_SECANT_STEPS = 12
_SIZED_NAMES = {family.of(1.0).name for family in SIZED}
_PLACE = {name: place for place, name in enumerate(VARIANTS)}

Answer = Sequence[float | None]
Confirms = Callable[[Sequence[Variant]], bool]
"""Whether some variants predict the subject's answers to fresh problems."""


def under(truth: Truth, variants: Iterable[Variant]) -> Truth:
    """The truth of the same stated problem under exactly these variants."""
    ordered = sorted(variants, key=lambda variant: _PLACE.get(variant.name, len(_PLACE)))
    replaced = {variant.replaces for variant in ordered}
    return Truth(truth.stated, [v for v in ordered if v.name not in replaced], truth)


def error(truth: Truth, quantity: str, got: Answer) -> float:
    """The relative error of an answer; infinite if this truth cannot tell."""
    with suppress(Undecided):
        if truth.exists and not math.isnan(found := truth.relative_error(quantity, got)):
            return found
    return math.inf


def fitted_size(
    truth_at: Callable[[float], Truth], got: Answer, first: float, second: float
) -> float | None:
    """The size at which a family of problems comes closest to some fitted values.

    The secant method runs on log size, along the direction in which the exact fit last moved.
    """

    def misfit(log_size: float) -> np.ndarray:
        truth = truth_at(math.exp(log_size))
        return np.nan_to_num(truth.errors("fitted", got) if truth.exists else [])

    a, b = math.log(first), math.log(second)
    with suppress(Undecided, ValueError):
        at_a, at_b = misfit(a), misfit(b)
        for _ in range(_SECANT_STEPS):
            if not (move := at_a - at_b).any():
                break
            share = float(at_b @ move / (move @ move))
            if np.abs(share * move).max() <= 1e-3 * np.abs(at_b - share * move).max():
                break  # what is left lies in other directions
            # The fit is nearly linear in a small size, and in the inverse of a large one.
            linear = 1 + share * (1 - math.exp(a - b))
            inverse = 1 + share * (1 - math.exp(b - a))
            step = math.log(linear) if linear > 0.5 else -math.log(max(inverse, 2.0))
            a, at_a, b = b, at_b, b + step
            at_b = misfit(b)
        return math.exp(b)
    return None


def _sized(truth: Truth, got: Answer, names: Collection[str]) -> Iterator[Variant]:
    if len(set(got)) < _LEAST_ROWS_TO_SIZE:
        return
    for family in SIZED:
        if family.of(1.0).name in names:

            def truth_at(size: float, of: Callable[[float], Variant] = family.of) -> Truth:
                return under(truth, [*truth.variants, of(size)])

            if size := fitted_size(truth_at, got, family.start, 2 * family.start):
                yield family.of(size)


def _spoils(truth: Truth, other: Truth, fitted: Answer | None) -> bool:
    """Whether another truth is clearly further than this one from the reply's fitted values."""
    if not fitted:
        return False
    return error(other, "fitted", fitted) > LEAST_GAIN * max(
        error(truth, "fitted", fitted), _ROUNDING
    )


def _closer(
    truth: Truth,
    quantity: str,
    got: Answer,
    variants: Iterable[Variant],
    known: Collection[str],
    fitted: Answer | None = None,
) -> Truth | None:
    """The closest of the truths with one more variant, if it gains enough.

    A variant that the reply's `fitted` values rule out explains none of its other keys.
    """
    others = ((variant, under(truth, [*truth.variants, variant])) for variant in variants)
    tried = [(error(t, quantity, got), v, t) for v, t in others if t.active != truth.active]
    for left, variant, other in sorted(tried, key=lambda entry: max(entry[0], _ROUNDING)):
        if variant.mimicked_in and variant.name not in known and other.rank() < truth.rank():
            continue  # A solver that drops a nearly dependent column gives the same answer.
        gain = _KNOWN_GAIN if variant.name in known else LEAST_GAIN
        # The size of a known variant has been shown elsewhere, so this answer need not show it.
        foils = [variant.foil] if variant.foil and variant.name not in known else []
        rivals = [truth, *(under(truth, [*truth.variants, foil]) for foil in foils)]
        if all(gain * left < error(rival, quantity, got) for rival in rivals) and not _spoils(
            truth, other, fitted
        ):
            return other
    return None


@dataclass
class Suspects:
    """Names of variants to try first. Others are tried only if the search is `exhaustive`."""

    names: set[str] = field(default_factory=set)
    exhaustive: bool = True

    def __contains__(self, name: str) -> bool:
        return self.exhaustive or name in self.names

    def explain(
        self,
        truth: Truth,
        quantity: str,
        got: Answer,
        digits: float,
        confirms: Confirms | None = None,
        fitted: Answer | None = None,
    ) -> Truth | None:
        """Explain an answer, and suspect whatever explains it from now on.

        A constant is fitted to the answer only if there is a way to confirm it.
        """
        known = self.names
        attempt = partial(_explain, truth, quantity, got, digits, confirms, fitted)
        found = attempt(known, known) if known else None
        if found or not self.exhaustive:
            return found
        hard = set(regimes(truth.stated))
        names = {name for name, v in VARIANTS.items() if not hard.intersection(v.mimicked_in)}
        if found := attempt(names | known | _SIZED_NAMES, known):
            self.names |= {variant.name for variant in found.variants if variant.name in VARIANTS}
        return found

    def closest(
        self, truth: Truth, quantity: str, got: Answer, fitted: Answer | None = None
    ) -> Truth:
        """The truth under those of the known faults that bring it closer to an answer."""
        for _ in range(_MOST_COMBINED):
            untried = _untried(truth, quantity, self.names)
            if not (closer := _closer(truth, quantity, got, untried, self.names, fitted)):
                break
            truth = closer
        return truth


def _untried(truth: Truth, quantity: str, names: Collection[str]) -> list[Variant]:
    """The variants with these names that could change a quantity, and that a truth lacks."""
    return [
        variant
        for name, variant in VARIANTS.items()
        if name in names
        and quantity in (variant.shows_in or _PRIMARY)
        and variant not in truth.variants
    ]


def _explain(
    truth: Truth,
    quantity: str,
    got: Answer,
    digits: float,
    confirms: Confirms | None,
    fitted: Answer | None,
    names: Collection[str],
    known: Collection[str],
) -> Truth | None:
    """A truth with more variants, out of `names`, under which the answer passes."""
    if error(truth, quantity, got) == math.inf:
        return None
    for _ in range(_MOST_COMBINED):
        closer = _closer(truth, quantity, got, _untried(truth, quantity, names), known, fitted)
        if (
            confirms
            and quantity == "fitted"
            and not (closer and _passes(closer, quantity, got, digits))
        ):
            for variant in _sized(truth, got, names):
                sized = _closer(truth, quantity, got, [variant], ())
                if sized and _passes(sized, quantity, got, digits) and confirms(sized.variants):
                    return sized
        if not closer:
            return None
        if _passes(truth := closer, quantity, got, digits):
            return truth
    return None


def _passes(truth: Truth, quantity: str, got: Answer, digits: float) -> bool:
    return (
        compared := truth.compare(quantity, got, digits)
    ) is not None and compared.verdict == "pass"


def felt(truth: Truth, quantity: str) -> list[str]:
    """The names of those of a truth's variants that change a quantity."""
    values = truth.values(quantity)
    return [
        variant.name
        for variant in truth.variants
        if (rest := under(truth, set(truth.variants) - {variant})).exists
        and not np.array_equal(rest.values(quantity), values, equal_nan=True)
    ]


def diagnosis(truth: Truth, quantity: str, got: Answer, declared: Collection[str]) -> Diagnosis:
    """Name the variants that a match depends on: the undeclared ones, if there are any."""
    needed, least = list(truth.variants), error(truth, quantity, got)
    for variant in truth.variants[::-1]:
        rest = [other for other in needed if other is not variant]
        if rest and error(under(truth, rest), quantity, got) <= 2 * least:
            needed = rest
    named = [variant for variant in needed if variant.name not in declared] or needed
    return Diagnosis(
        name="+".join(variant.name for variant in named),
        summary=", and ".join(variant.summary for variant in named),
        digits=digits_of(least),
        declared=named[0].name in declared,
    )
