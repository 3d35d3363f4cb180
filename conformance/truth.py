"""The right answer to a case, and how far from it an answer in doubles may be.

allowed error = 10^-digits × scale + 16 × sensitivity + 4 ulp of the exact value
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat

from exactgam.conformance.cases.facts import Floats
from exactgam.conformance.grading import sensitivity
from exactgam.conformance.grading.exact import Exact, Variant, floats
from exactgam.conformance.grading.scales import Scales
from exactgam.conformance.records.runs import Comparison, Verdict
from exactgam.problem import Problem
from exactgam.reference.arithmetic.balls import Undecided
from exactgam.reference.arithmetic.linalg import Scalar
from exactgam.reference.fits.fit import Fit
from exactgam.reference.fits.generalised import GeneralisedFit
from exactgam.reference.model.normal_equations import Data, System
from exactgam.reference.selection.landscape import Landscape
from exactgam.terms import Lambda

SENSITIVITY_FACTOR = 16
ULPS = 4
TOO_LOOSE = 0.01
"""An allowance of more than this share of the scale decides nothing."""

PROBES = 4
"""The perturbations behind a sensitivity. They are made only when an answer needs them."""

_GROSS = 1000
"""An excess this many times what one perturbation allows needs no further ones."""

MAX_DIGITS = 16.0

_SENSITIVE = "one rounding of the inputs moves the exact answer too far to judge"
_BLURRED = "rounding the values of the basis would explain the error"


class Compared(NamedTuple):
    """`pass`, `wrong` or `undecided`, with the evidence and the reason for `undecided`."""

    verdict: Verdict
    shown: Comparison
    reason: str | None = None


@dataclass(frozen=True)
class _Posed:
    """A problem and its equations under some variants, and those of them that changed anything."""

    problem: Problem
    data: Data
    system: System
    active: frozenset[Variant]


def _system(problem: Problem) -> System:
    return System(Data(problem).rounded)


class Truth(Exact):
    """The exact answer to a problem under some variants, with its scales and sensitivity."""

    def __init__(
        self,
        problem: Problem,
        variants: Sequence[Variant] = (),
        near: "Truth | None" = None,
        estimate: float | None = None,
    ) -> None:
        """`near` is a truth of this problem at any λ, whose sums over the rows are reused.

        `estimate` is a value for the family's parameter, where the problem gives none. Irrational
        functions are taken to 300 bits, so that variants and ranks stay in rationals.
        """
        self.stated = problem
        self.data: Data = near.data if near else Data(problem).rounded
        structural = tuple(variant for variant in variants if not variant.formulas)
        self._posed: dict[tuple[Variant, ...], _Posed] = (
            near._posed if near and near.stated is problem else {}
        )
        posed = self._pose(structural)
        super().__init__(posed.system, variants, near, estimate)
        self.problem, self.rank = posed.problem.explicit(), partial(sensitivity.rank, posed.data)
        self.active = posed.active | {variant for variant in variants if variant.formulas}
        self._probes: dict[int, Exact] = {}
        self._blurs: dict[int, Exact] = {}

    def _pose(self, variants: tuple[Variant, ...]) -> "_Posed":
        if variants not in self._posed:
            problem, active = self.stated, set()
            for variant in variants:
                problem, before = variant.problem(problem), problem
                active |= set() if problem is before else {variant}
            if problem is not self.stated:
                system = _system(problem)
            else:
                system = self._pose(()).system if variants else System(self.data, problem.lambdas)
            data = system.data
            for variant in variants:
                system, old = variant.system(system), system
                active |= set() if system is old else {variant}
            self._posed[variants] = _Posed(problem, data, system, frozenset(active))
        return self._posed[variants]

    def at(self, lambdas: Iterable[Lambda]) -> "Truth":
        """The truth of the same problem at other λ."""
        return Truth(self.stated.with_lambdas(lambdas), self.variants, self)

    def from_means(self, means: Sequence[float]) -> "Truth":
        """The truth at the local minimiser that a search finds from some fitted means.

        Where the objective is not convex, that may be another than the one from the usual start.
        """
        system, other = self.system, Truth(self.stated, self.variants, None, self.estimate)
        estimate = None if self.estimate is None else arb(self.estimate)
        other._start = start = GeneralisedFit(other.system, parameter=estimate)
        eta = [float(start.family.link.predictor(arb(mean))) for mean in means]
        offset = np.array(system.design.column(self.problem.offset, 0), dtype=float)
        design = floats(system.solvable.reduce(system.design.matrix.transpose())).T
        theta = np.linalg.lstsq(design, np.nan_to_num(eta - offset), rcond=None)[0]
        start.deviance.near = arb_mat(len(theta), 1, theta.tolist())
        return other

    @cached_property
    def unit_lambdas(self) -> list[float]:
        """For each penalty, the λ at which it has the same trace as G on its coefficients."""
        return list(map(math.exp, Landscape(self.data).centres))

    @cached_property
    def scales(self) -> Scales:
        """What each quantity's error is measured against."""
        return Scales(self, self.stated)

    def scale(self, quantity: str) -> Floats:
        """The scale of each entry of a quantity; NaN for an entry that is not to be graded."""
        values = self.values(quantity)
        return getattr(self.scales, quantity) + 0 * values if len(values) else values

    def _probe(self, seed: int) -> Exact:
        if seed not in self._probes:
            system = _system(sensitivity.perturbed(self.problem, seed))
            if sensitivity.rank(system.data) != self.rank():
                system = _system(sensitivity.perturbed(self.problem, seed, covariates=False))
            system = sensitivity.with_penalties_moved(system)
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
        return float(max((abs(move) for move in moves if not math.isnan(move)), default=0))

    def sensitivity(self, quantity: str, probes: int = PROBES) -> float:
        """How far any entry of the exact answer moves when the inputs move by one rounding."""
        return self._movement(quantity, [self._probe(seed) for seed in range(probes)])

    def blur(self, quantity: str, probes: int = PROBES) -> float:
        """How far any entry moves when the values of the bases move by one rounding."""
        return self._movement(quantity, [self._blur(seed) for seed in range(probes)])

    def allowed(self, quantity: str, digits: float, probes: int = PROBES) -> Floats:
        """The allowed error of each entry."""
        digits = min([digits, *(variant.keeps.get(quantity, digits) for variant in self.active)])
        allowed: Floats = (
            10.0**-digits * self.scale(quantity)
            + SENSITIVITY_FACTOR * self.sensitivity(quantity, probes)
            + ULPS * np.spacing(np.abs(self.values(quantity)))
        )
        return allowed

    def relative_error(self, quantity: str, got: Sequence[float | None]) -> float:
        """The greatest error over its scale: infinite for NaN, and NaN if nothing is graded."""
        if len(self.values(quantity)) != len(got):
            return np.nan
        return float(
            np.fmax.reduce([np.nan, *self.absolute_errors(quantity, got) / self.scale(quantity)])
        )

    def absolute_errors(self, quantity: str, got: Sequence[float | None]) -> Floats:
        """|got − exact|: infinite where `got` is not finite, and NaN where it is None."""
        finite = [value is None or math.isfinite(value) for value in got]
        return np.where(finite, np.abs(self.errors(quantity, got)), np.inf)

    def compare(self, quantity: str, got: Sequence[float | None], digits: float) -> Compared | None:
        """The verdict on an answer; None if there is nothing to grade."""
        if len(scale := self.scale(quantity)) != len(got):
            return None
        errors = np.where(np.isnan(scale), np.nan, self.absolute_errors(quantity, got))
        if np.isnan(errors).all():
            return None
        # An answer that has the digits is right, however sensitive the problem is.
        allowed, blur = self.allowed(quantity, digits, probes=0), 0.0
        verdict: Verdict = "pass"
        reason = None
        if (errors > allowed).any():
            allowed, blur = self._with_probes(quantity, digits, errors)
            if (errors > allowed).any():
                beyond = (errors > allowed + blur) & (
                    (blur <= TOO_LOOSE * scale) | np.isinf(errors)
                )
                verdict, reason = ("wrong", None) if beyond.any() else ("undecided", _BLURRED)
            elif (allowed > TOO_LOOSE * scale).any():
                verdict, reason = "undecided", _SENSITIVE
        share = float(np.fmax.reduce(np.where(errors == 0, 0, errors / scale)))
        shown = Comparison(
            quantity=quantity,
            exact=tuple(None if math.isnan(v) else v for v in self.values(quantity).tolist()),
            got=tuple(got),
            allowed=tuple(np.fmax(allowed, 0).tolist()),
            worst=int(np.fmax(errors / allowed, -1).argmax()),
            digits=digits_of(share),
            share=share,
        )
        return Compared(verdict, shown, reason)

    def _with_probes(self, quantity: str, digits: float, errors: Floats) -> tuple[Floats, float]:
        """The allowance with as many probes as these errors call for, and 16 × the blur."""
        blur = 0.0
        for probes in (1, PROBES):
            allowed = self.allowed(quantity, digits, probes)
            if not (errors > allowed).any():
                break
            blur = SENSITIVITY_FACTOR * self.blur(quantity, probes)
            moved = SENSITIVITY_FACTOR * self.sensitivity(quantity, probes) + blur
            if (errors > allowed + _GROSS * moved).any():
                break
        return allowed, blur

    def in_standard_errors(self, fitted: Sequence[float | None]) -> float | None:
        """The greatest error of some fitted values, in standard errors of the exact fit."""

        def moves(fit: Fit) -> list[Scalar | None]:
            """Each standard error on the scale of the mean, on the side where that is larger."""
            rows = zip(fit.predictor(fit.data.design), fit.standard_errors or (), strict=False)
            steps: list[Scalar | None] = []
            for eta, se in rows:
                mean, *ends = (fit.mean(eta + k * se) if se else None for k in (0, 1, -1))
                sides = [abs(end - mean) for end in ends if end is not None and mean is not None]
                steps.append(max(sides, key=float, default=None))
            return steps

        with suppress(Undecided):
            if steps := self.read(moves):
                sizes = np.array([math.nan if step is None else float(step) for step in steps])
                most = np.fmax.reduce(self.absolute_errors("fitted", fitted) / sizes)
                return float(most) if np.isfinite(most) else None
        return None


def digits_of(relative_error: float) -> float:
    """−log₁₀ of a relative error, from 0 to 16."""
    return round(abs(math.log10(min(max(relative_error, 10.0**-MAX_DIGITS), 1.0))), 2)


class _Blurred(Exact):
    """The minimiser for rounded basis values, read off with the true ones."""

    def __init__(self, truth: Truth, seed: int) -> None:
        super().__init__(sensitivity.blurred(truth.system, seed), truth.variants, truth)
        self._true = truth

    @cached_property
    def exists(self) -> bool:
        return self._true.exists

    def _minimiser(self) -> Fit:
        fit = super()._minimiser()
        _ = fit.theta, fit.gram, fit.rss  # These come from the rounded values.
        fit.data = self._true.system.data
        return fit
