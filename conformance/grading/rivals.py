"""The referee's search for a λ that does better than a subject's choice."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeVar, cast

import numpy as np
from flint import arb, ctx

from exactgam.conformance.grading.exact import PRECISIONS
from exactgam.conformance.grading.reread import as_it_was, value_of
from exactgam.conformance.grading.scales import LEAST_RESIDUAL_DF
from exactgam.conformance.truth import Truth
from exactgam.problem import Options
from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.linalg import Scalar
from exactgam.reference.fits.deviance import NoMinimiser
from exactgam.reference.fits.fit import Fit
from exactgam.reference.selection.choosing import Chooser
from exactgam.reference.selection.criteria import Criteria, criteria_of
from exactgam.reference.selection.landscape import Lambdas, Landscape

_MOST_ROWS_SEARCHED = 40
_MOST_COEFFICIENTS_SEARCHED = 32
"""Past these, or with three λ, a choice that is level and beats some plain rivals passes."""

_PLAIN_RIVALS = (0.0, 3.0, 7.0)
"""Each as log λ less the log λ that balances the data and the penalty."""

_AT_THE_END = 1e-6
_STEP = Fraction(1, 2**50)
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Rival:
    """Some λ, and the criterion there."""

    value: float
    lambdas: Sequence[float]


def _settled(compute: Callable[[], _Result], sharp: Callable[[_Result], object]) -> _Result:
    """What `compute` gives, at the first precision that makes it sharp."""
    for bits in PRECISIONS:
        with ctx.workprec(bits), suppress(Imprecise, ZeroDivisionError):
            if sharp(result := compute()):
                return result
    raise Undecided("the criterion could not be evaluated")


def _sharp(value: Scalar | float | None) -> bool:
    return not isinstance(value, arb) or bool(value.rad() < 1e-20 * abs(value) + 1e-100)


class _VariantCriteria:
    """A criterion under a subject's conventions. Its gradient is a difference, taken in balls."""

    def __init__(self, truth: Truth, lambdas: Lambdas, gamma: Scalar) -> None:
        self._truth, self._lambdas, self._gamma = truth, list(lambdas), gamma
        self.n, self._values = truth.system.data.n, cast(dict[str, arb | None], {})

    def value(self, name: str) -> arb | None:
        def read(fit: Fit) -> Scalar | None:
            if self._gamma == 1:
                return value_of(fit, name)
            return criteria_of(as_it_was(fit), gamma=self._gamma).value(name)

        if name not in self._values:
            truth = self._truth.at(self._lambdas)
            self._values[name] = ((truth.exists and truth.read(read)) or [None])[0]
        return self._values[name]

    def gradient(self, name: str) -> list[arb]:
        slopes = [arb(0)] * len(self._lambdas)
        for k, lam in enumerate(self._lambdas):
            if 0 < lam < math.inf:
                moved = [*self._lambdas[:k], Fraction(lam) * (1 + _STEP), *self._lambdas[k + 1 :]]
                there = _VariantCriteria(self._truth, moved, self._gamma).value(name)
                slopes[k] = (there - self.value(name)) * _STEP.denominator if there else slopes[k]
        return slopes


class _VariantLandscape(Landscape):
    """The criteria of a truth with variants, at the subject's own estimate of any parameter."""

    def __init__(self, truth: Truth, options: Options) -> None:
        super().__init__(truth.data, options)
        self._truth, self.axis = truth, None

    def at(self, lambdas: Lambdas, parameter: Scalar | None = None) -> Criteria:
        return cast(Criteria, _VariantCriteria(self._truth, lambdas, self.gamma))


class _VariantReferee(Chooser):
    """A referee with no proof of a global optimum, since that needs the stated criterion."""

    def __init__(self, truth: Truth, options: Options) -> None:
        super().__init__(truth.data, options)
        self.landscape, self.provable = _VariantLandscape(truth, options), False


class Contest:
    """A subject's λ, which are those of `truth`, against the rivals that the referee finds."""

    def __init__(self, truth: Truth, options: Options) -> None:
        self._truth, self._referee = truth, Chooser(truth.data, options)
        self.name = self._referee.name
        if any(not v.formulas or {self.name, "edf"} & set(v.formulas) for v in truth.active):
            self._referee = _VariantReferee(truth, options)
        self._lambdas = [float(lam) for lam in truth.stated.lambdas]
        self.several = len(self._referee.groups) > 1

    def value(self, lambdas: Sequence[float]) -> float:
        """The criterion at some λ; infinite where it has no value."""
        exact = [lam if lam == math.inf else Fraction(lam) for lam in lambdas]
        with suppress(NoMinimiser, Undecided):
            value = _settled(lambda: self._referee.value(exact), _sharp)
            return math.inf if value is None else float(value)
        return math.inf

    @cached_property
    def choice(self) -> Rival | None:
        """The subject's own λ; None if the criterion has no finite value there."""
        value = self.value(self._lambdas)
        return Rival(value, self._lambdas) if math.isfinite(value) else None

    def at_own_estimate(self) -> float:
        """The criterion at the subject's λ and at its estimate of the family's parameter."""
        criteria = _VariantCriteria(self._truth, self._truth.stated.lambdas, self._gamma)
        value = criteria.value(self.name)
        return math.inf if value is None else float(value)

    @property
    def _gamma(self) -> Scalar:
        return self._referee.landscape.gamma

    @cached_property
    def scale(self) -> float:
        """GCV and leave-one-out CV have the units of y². The other criteria have none."""
        if self.name not in ("gcv", "loocv") or not self.choice:
            return 1.0
        return max(abs(self.choice.value), 1e-6 * self._truth.scales.rss / self._truth.data.n)

    def _is_degenerate(self, rival: Rival) -> bool:
        """Whether a fit interpolates, where GCV is 0/0, or has run to an end of the range of y.

        No one is asked to look for an optimum there.
        """
        with suppress(Undecided):
            if (truth := self._truth.at(rival.lambdas)).exists:
                ends, fitted = truth.problem.distribution.response, truth.values("fitted")
                room = np.fmin(fitted - float(ends.low), float(ends.high) - fitted)
                free = truth.data.n - truth.values("edf")[0] >= LEAST_RESIDUAL_DF
                return not free or bool((room < _AT_THE_END * truth.scales.fitted).any())
        return True

    def _search(self, start: Sequence[float], nearby: bool) -> Rival:
        exact = [lam if lam == math.inf else Fraction(lam) for lam in start]
        found = _settled(
            lambda: self._referee.optimum([exact], nearby),
            lambda best: all(map(_sharp, [best.value, *best.lambdas])),
        )
        lambdas = [float(lam) for lam in found.lambdas if lam is not None]
        return Rival(math.inf if found.value is None else float(found.value), lambdas)

    @cached_property
    def downhill(self) -> Rival:
        """Where the criterion stops falling, from the subject's λ."""
        return self._search(self._lambdas, nearby=True)

    def _plain_rivals(self) -> list[list[float]]:
        """The subject's λ, with each one that was chosen set in turn to some moderate values."""
        centres, rivals = self._referee.landscape.centres, []
        for group in self._referee.groups:
            for shift in _PLAIN_RIVALS:
                moved = math.exp(centres[group[0]] + shift)
                rivals.append([moved if k in group else v for k, v in enumerate(self._lambdas)])
        return rivals

    def _is_level(self, allowed: float) -> bool:
        def gradient() -> list[arb]:
            at = self._referee.landscape.at(self._truth.stated.lambdas)
            return [arb(slope) for slope in at.gradient(self.name) or ()]

        slopes = _settled(gradient, lambda found: all(s.rad() < allowed / 100 for s in found))
        groups = self._referee.groups if slopes else ()
        return all(abs(sum(slopes[k] for k in group)) < allowed for group in groups)

    def best(self, allowed: float) -> Rival:
        """The best λ that is found. `allowed` is the gap that counts as none."""
        truth, choice = self._truth, self.choice
        assert choice
        small = (
            len(self._referee.groups) <= (2 if truth.problem.least_squares else 1)
            and truth.system.design.size <= _MOST_COEFFICIENTS_SEARCHED
            and (truth.problem.least_squares or truth.problem.rows <= _MOST_ROWS_SEARCHED)
            and not (truth.problem.estimates_parameter or self.name == "loocv")
        )
        starts = self._plain_rivals()
        if small:
            if not self._is_degenerate(found := self._search(choice.lambdas, nearby=False)):
                return min(choice, found, key=lambda rival: rival.value)
        else:
            starts = [start for start in starts if self.value(start) < choice.value - allowed][:2]
            if not starts and self._is_level(allowed):
                return choice
        ends = [self.downhill, *(self._search(start, nearby=True) for start in starts)]
        proper = [end for end in ends if end.value < choice.value and not self._is_degenerate(end)]
        return min([choice, *proper], key=lambda rival: rival.value)
