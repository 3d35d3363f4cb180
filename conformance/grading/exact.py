"""The exact answer to a problem or a named variant of it, in balls far finer than a double."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from flint import arb, ctx

from exactgam.conformance.cases.facts import Floats
from exactgam.conformance.grading.reread import Formula, reread, value_of
from exactgam.problem import Problem
from exactgam.reference import solver
from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.linalg import Matrix, Scalar, trace
from exactgam.reference.fits.fit import Fit
from exactgam.reference.model.normal_equations import Data, System
from exactgam.reference.selection.landscape import Lambdas, Landscape
from exactgam.values.numbers import to_fmpq

PRECISIONS = (256, 640, 2048, 8192)
_SHARP_BITS = 130
_NEGLIGIBLE = 2.0**-200

Balls = list[Scalar | None]
_Same = TypeVar("_Same")


def _as_it_is(value: _Same) -> _Same:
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
    - `keeps` gives the digits that a solve in doubles keeps in a key, if the variant costs some.
    - `of_these_rows` marks a fitted constant that is claimed only for the same covariates.
    """

    name: str
    summary: str
    problem: Callable[[Problem], Problem] = _as_it_is
    system: Callable[[System], System] = _as_it_is
    formulas: Mapping[str, Formula] = field(default_factory=dict)
    shows_in: tuple[str, ...] = ()
    foil: "Variant | None" = None
    mimicked_in: tuple[str, ...] = ()
    replaces: str | None = None
    of_these_rows: bool = False
    keeps: Mapping[str, float] = field(default_factory=dict)


def flatten(value: Any) -> list[Any] | None:
    """A scalar, a list or per-term lists as one list; None stays None."""
    if not isinstance(value, list):
        return None if value is None else [value]
    return [entry for item in value for entry in (item if isinstance(item, list) else [item])]


def floats(matrix: Matrix) -> Floats:
    """A matrix of rationals or balls as a NumPy array."""
    entries = np.array([float(entry) for entry in matrix.entries()])
    return entries.reshape(matrix.nrows(), matrix.ncols())


class _GivenEstimate(Landscape):
    """Takes a subject's estimate of the family's parameter in place of the reference's own."""

    def __init__(self, data: Data, estimate: float) -> None:
        super().__init__(data)
        self._given = to_fmpq(Fraction(estimate))

    def estimate(self, lambdas: Lambdas) -> Scalar:
        return self._given


class Exact:
    """The minimiser of a system, with each quantity worked out when it is first read.

    `near` is a similar problem: the search starts from its answer, and its `estimate` of the
    family's parameter is kept unless another is given.
    """

    def __init__(
        self,
        system: System,
        variants: Sequence[Variant] = (),
        near: "Exact | None" = None,
        estimate: float | None = None,
    ) -> None:
        self.system, self.variants, self.problem = system, tuple(variants), system.data.problem
        self.estimate: float | None = near.estimate if near and estimate is None else estimate
        self._near, self._start = near, None if near is None else near._start
        self._minimisers: dict[int, Fit] = (
            near._minimisers if near and near.system is system else {}
        )
        self._values: dict[str, Floats] = {}
        self._balls: dict[str, Balls | None] = {}

    _start: Fit | None

    @cached_property
    def exists(self) -> bool:
        """Whether there may be a minimiser: no proof says that there is none."""
        return solver.obstacle(self.system) is None

    @cached_property
    def _fitter(self) -> Callable[[], Fit]:
        known = self._near._minimisers.values() if self._near else ()
        given = None if self.estimate is None else _GivenEstimate(self.system.data, self.estimate)
        near = next(iter(known), self._start)
        return solver.fitter(self.system, "balls", near=near, landscape=given)

    def _minimiser(self) -> Fit:
        return self._fitter()

    def fit(self) -> Fit:
        """The fit at the current precision, with the variants' formulas."""
        if ctx.prec not in self._minimisers:
            self._minimisers[ctx.prec] = self._minimiser()
        fit = self._minimisers[ctx.prec]
        for variant in self.variants:
            if variant.formulas:
                fit = reread(fit, variant.formulas)
        return fit

    def read(self, reader: Callable[[Fit], object]) -> Balls | None:
        """What `reader` takes from the fit, at the first precision that makes it sharp."""
        for bits in PRECISIONS:
            with ctx.workprec(bits):
                try:
                    values = flatten(reader(self.fit()))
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

    def values(self, quantity: str) -> Floats:
        """The entries as doubles, with NaN for those that are not determined."""
        if quantity not in self._values:
            balls = self.balls(quantity) or ()
            self._values[quantity] = np.array([math.nan if b is None else float(b) for b in balls])
        return self._values[quantity]

    def errors(self, quantity: str, others: Sequence[Scalar | float | None]) -> Floats:
        """others − exact, rounded only after the subtraction; NaN where either is missing."""
        pairs = zip(others, self.balls(quantity) or (), strict=True)
        return np.array([math.nan if a is None or b is None else float(a - b) for a, b in pairs])

    @property
    def solved(self) -> bool:
        """Whether any quantity has been worked out."""
        return bool(self._balls)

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
            return [trace(fit.gram, k) * trace(fit.inverse, k) for k in fit.system.shares if k]

        return not self.system.unique or any(b > 1e12 for b in self.read(nearness) or () if b)


def _sharp(ball: Scalar) -> bool:
    return bool(ball.rel_accuracy_bits() >= _SHARP_BITS or ball.rad() < _NEGLIGIBLE)
