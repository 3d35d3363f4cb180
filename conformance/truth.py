"""The right answer to a case, and how far from it an answer in doubles may be.

allowed error = 10^-digits × scale + 16 × sensitivity + 4 ulp of the exact value
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from exactgam.conformance import sensitivity
from exactgam.conformance.exact import Exact, Variant
from exactgam.conformance.records import Comparison, Verdict
from exactgam.conformance.scales import Scales
from exactgam.problem import Problem
from exactgam.reference.linalg import trace
from exactgam.reference.system import Data, System
from exactgam.terms import Lambda

SENSITIVITY_FACTOR = 16
ULPS = 4
TOO_WIDE = 0.01
"""An allowance of more than this share of the scale decides nothing."""

PROBES = 4
"""The perturbations behind a sensitivity. All but the first wait until an answer needs them."""

MAX_DIGITS = 16.0


class Truth(Exact):
    """The exact answer to a problem under some variants, with its scales and sensitivity."""

    def __init__(
        self, problem: Problem, variants: Sequence[Variant] = (), near: "Truth | None" = None
    ) -> None:
        """`near` is a truth of this problem at any λ, whose sums over the rows are reused."""
        self.stated = problem
        self.data: Data = near.data if near else Data(problem)
        self.active = {variant for variant in variants if variant.formulas}
        for variant in variants:
            problem, before = variant.problem(problem), problem
            self.active |= set() if problem is before else {variant}
        system = System(self.data if problem is self.stated else problem, problem.lambdas)
        self._plain = system
        for variant in variants:
            system, old = variant.system(system), system
            self.active |= set() if system is old else {variant}
        super().__init__(system, variants, near)
        self.problem = problem.explicit()
        self._probes: dict[int, Exact] = {}
        self._blurs: dict[int, Exact] = {}

    def at(self, lambdas: Iterable[Lambda]) -> "Truth":
        """The truth of the same problem at other λ."""
        return Truth(self.stated.with_lambdas(lambdas), self.variants, self)

    @cached_property
    def unit_lambdas(self) -> list[float]:
        """For each penalty, the λ at which it has the same trace as G on its coefficients."""
        gram, units = self.data.gram, []
        for omega in self.data.omegas:
            block = range(omega.start, omega.start + omega.matrix.nrows())
            units.append(float((trace(gram, block) or 1) / (trace(omega.matrix) or 1)))
        return units

    @cached_property
    def scales(self) -> Scales:
        """What each quantity's error is measured against."""
        return Scales(self)

    def scale(self, quantity: str) -> Any:
        """The scale of each entry of a quantity; NaN for an entry that is not to be graded."""
        values = self.values(quantity)
        return getattr(self.scales, quantity) + 0 * values if len(values) else values

    def _probe(self, seed: int) -> Exact:
        if seed not in self._probes:
            system = System(sensitivity.perturbed(self.problem, seed))
            if not sensitivity.same_rank(system.data, self._plain.data):
                system = System(sensitivity.perturbed(self.problem, seed, covariates=False))
            for variant in self.variants:
                system = variant.system(system)
            self._probes[seed] = Exact(system, self.variants, self)
        return self._probes[seed]

    def _blur(self, seed: int) -> Exact:
        if seed not in self._blurs:
            self._blurs[seed] = _Blurred(self, seed)
        return self._blurs[seed]

    def _movement(self, quantity: str, others: Sequence[Exact]) -> float:
        moved = [other.balls(quantity) for other in others if other.exists]
        moves = [move for balls in moved if balls for move in self.errors(quantity, balls)]
        return float(np.nanmax(np.abs([0.0, *moves])))

    def sensitivity(self, quantity: str, probes: int = PROBES) -> float:
        """How far any entry of the exact answer moves when the inputs move by one rounding."""
        return self._movement(quantity, [self._probe(seed) for seed in range(probes)])

    def allowed(self, quantity: str, digits: float, probes: int = PROBES) -> Any:
        """The allowed error of each entry."""
        return (
            10.0**-digits * self.scale(quantity)
            + SENSITIVITY_FACTOR * self.sensitivity(quantity, probes)
            + ULPS * np.spacing(np.abs(self.values(quantity)))
        )

    def relative_error(self, quantity: str, got: Sequence[float | None]) -> float:
        """The greatest error over its scale: infinite for NaN, and NaN if nothing is graded."""
        if len(self.values(quantity)) != len(got):
            return np.nan
        return float(
            np.fmax.reduce([np.nan, *self.absolute_errors(quantity, got) / self.scale(quantity)])
        )

    def absolute_errors(self, quantity: str, got: Sequence[float | None]) -> Any:
        """|got − exact|: infinite where `got` is not finite, and NaN where it is None."""
        finite = np.array([value is None or np.isfinite(value) for value in got])
        return np.where(finite, np.abs(self.errors(quantity, got)), np.inf)

    def compare(
        self, quantity: str, got: Sequence[float | None], digits: float
    ) -> tuple[Verdict, Comparison] | None:
        """`pass`, `wrong` or `undecided`, with the evidence; None if there is nothing to grade."""
        if np.isnan(relative := self.relative_error(quantity, got)):
            return None
        scale = self.scale(quantity)
        errors = np.where(np.isnan(scale), np.nan, self.absolute_errors(quantity, got))
        allowed = self.allowed(quantity, digits, probes=1)
        if (errors > allowed).any():
            allowed = self.allowed(quantity, digits)
        verdict: Verdict = "undecided" if (allowed > TOO_WIDE * scale).any() else "pass"
        if (errors > allowed).any():
            blur = self._movement(quantity, [self._blur(seed) for seed in range(PROBES)])
            blur *= SENSITIVITY_FACTOR
            beyond = (errors > allowed + blur) & ((blur <= TOO_WIDE * scale) | np.isinf(errors))
            verdict = "wrong" if beyond.any() else "undecided"
        return verdict, Comparison(
            quantity=quantity,
            exact=tuple(None if np.isnan(v) else v for v in self.values(quantity).tolist()),
            got=tuple(got),
            allowed=tuple(np.nan_to_num(allowed).tolist()),
            worst=int(np.nanargmax(errors / allowed)),
            digits=digits_of(relative),
        )


def digits_of(relative_error: float) -> float:
    """−log₁₀ of a relative error, from 0 to 16."""
    return round(abs(float(np.log10(np.clip(relative_error, 10.0**-MAX_DIGITS, 1.0)))), 2)


class _Blurred(Exact):
    """The minimiser for rounded basis values, read off with the true ones."""

    def __init__(self, truth: Truth, seed: int) -> None:
        super().__init__(sensitivity.blurred(truth.system, seed), truth.variants, truth)
        self._true = truth

    @cached_property
    def exists(self) -> bool:
        return self._true.exists

    def _fit(self) -> Any:
        fit = super()._fit()
        _ = fit.theta, fit.gram, fit.rss
        fit.data = self._true.system.data
        return fit
