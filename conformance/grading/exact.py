"""The exact answer to a problem or a named variant of it, in balls far finer than a double."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx

from exactgam.conformance.grading.reread import reread, value_of
from exactgam.problem import Problem
from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.linalg import Matrix, Scalar, trace
from exactgam.reference.fits.deviance import Deviance
from exactgam.reference.fits.fit import Fit
from exactgam.reference.fits.gaussian import GaussianFit
from exactgam.reference.fits.generalised import GeneralisedFit
from exactgam.reference.model.normal_equations import System

PRECISIONS = (256, 640, 2048, 8192)
_SHARP_BITS = 130
_NEGLIGIBLE = 2.0**-200

Balls = list[Scalar | None]


def _as_it_is(value: Any) -> Any:
    return value


@dataclass(frozen=True, eq=False)
class Variant:
    """A named other problem: a change to the problem, to its equations, or to a statistic.

    - `problem` and `system` return their argument if the variant does not apply to it.
    - `formulas` replace those of some result keys.
    - `shows_in` names the quantities that it can explain, if it leaves the minimiser as it is.
    - `foil` is the same variant at another size. An answer that is as close to the foil is no
      evidence for this size.
    - `mimicked_in` names the regimes in which lost digits can look the same. There it is tried
      only once it has explained another case.
    - `replaces` names a variant that cannot hold together with it.
    - `of_these_rows` marks a fitted constant that is claimed only for the same covariates.
    """

    name: str
    summary: str
    problem: Callable[[Problem], Problem] = _as_it_is
    system: Callable[[System], System] = _as_it_is
    formulas: Mapping[str, Callable[[Fit], Any]] = field(default_factory=dict)
    shows_in: tuple[str, ...] = ()
    foil: "Variant | None" = None
    mimicked_in: tuple[str, ...] = ()
    replaces: str | None = None
    of_these_rows: bool = False


def flatten(value: Any) -> list[Any] | None:
    """A scalar, a list or per-term lists as one list; None stays None."""
    if not isinstance(value, list):
        return None if value is None else [value]
    return [entry for item in value for entry in (item if isinstance(item, list) else [item])]


def floats(matrix: Matrix) -> Any:
    """A matrix of rationals or balls as a NumPy array."""
    entries = np.array([float(entry) for entry in matrix.entries()])
    return entries.reshape(matrix.nrows(), matrix.ncols())


class Exact:
    """The minimiser of a system, with each quantity worked out when it is first read."""

    def __init__(
        self, system: System, variants: Sequence[Variant] = (), near: "Exact | None" = None
    ) -> None:
        """`near` is a similar problem, from whose answer the search for this one may start."""
        self.system, self.variants, self._near = system, tuple(variants), near
        self.problem = system.data.problem
        self._minimisers: dict[int, Fit] = (
            near._minimisers if near and near.system is system else {}
        )
        self._fits: dict[int, Fit] = {}
        self._values: dict[str, Any] = {}
        self._balls: dict[str, Balls | None] = {}

    @cached_property
    def _deviance(self) -> Deviance:
        deviance, start = Deviance(self.system), self._near and self._near._deviance
        if start and start.space == deviance.space:
            deviance.near = start.near
        return deviance

    @cached_property
    def exists(self) -> bool:
        """Whether there is a minimiser at all."""
        return self.problem.least_squares or self._deviance.obstacle is None

    def _minimiser(self) -> Fit:
        if self.problem.least_squares:
            return GaussianFit(self.system, arb_mat)
        return GeneralisedFit(self.system, self._deviance)

    def _fit(self) -> Fit:
        if ctx.prec not in self._minimisers:
            self._minimisers[ctx.prec] = self._minimiser()
        fit = self._minimisers[ctx.prec]
        for variant in self.variants:
            if variant.formulas:
                fit = reread(fit, variant.formulas)
        return fit

    def read(self, reader: Callable[[Any], Any]) -> Balls | None:
        """What `reader` takes from the fit, at the first precision that makes it sharp."""
        for bits in PRECISIONS:
            with ctx.workprec(bits):
                try:
                    if bits not in self._fits:
                        self._fits[bits] = self._fit()
                    values = flatten(reader(self._fits[bits]))
                except (ZeroDivisionError, Imprecise):
                    continue
                balls = values and [None if value is None else arb(value) for value in values]
                if all(ball is None or _sharp(ball) for ball in balls or ()):
                    return balls
        raise Undecided(f"the exact answer is not sharp at {PRECISIONS[-1]} bits")

    def balls(self, quantity: str) -> Balls | None:
        """A quantity's entries, None where the problem does not determine one or any."""
        if quantity not in self._balls:
            self._balls[quantity] = self.read(lambda fit: value_of(fit, quantity))
        return self._balls[quantity]

    def values(self, quantity: str) -> Any:
        """The entries as doubles, with NaN for those that are not determined."""
        if quantity not in self._values:
            balls = self.balls(quantity) or ()
            self._values[quantity] = np.array([math.nan if b is None else float(b) for b in balls])
        return self._values[quantity]

    def errors(self, quantity: str, others: Sequence[Scalar | float | None]) -> Any:
        """others − exact, rounded only after the subtraction; NaN where either is missing."""
        pairs = zip(others, self.balls(quantity) or (), strict=True)
        return np.array([math.nan if a is None or b is None else float(a - b) for a, b in pairs])

    @cached_property
    def condition(self) -> float | None:
        """log₁₀(tr H · tr H⁻¹), which is within 2·log₁₀ p of log₁₀ cond(H) on its range."""
        with suppress(Undecided):
            if self.exists and (balls := self.read(lambda f: trace(f.hessian) * trace(f.inverse))):
                return round(float(arb(balls[0]).max(1).log_base(10)), 2)
        return None

    @cached_property
    def nearly_singular(self) -> bool:
        """Whether H is singular, or a few thousand roundings of G could make it so."""

        def nearness(fit: Fit) -> list[Scalar]:
            return [trace(fit.gram, k) * trace(fit.inverse, k) for k in self.system.shares if k]

        return not self.system.unique or any(b > 1e12 for b in self.read(nearness) or () if b)


def _sharp(ball: Scalar) -> bool:
    return bool(ball.rel_accuracy_bits() >= _SHARP_BITS or ball.rad() < _NEGLIGIBLE)
