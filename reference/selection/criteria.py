"""GCV, UBRE and REML in balls, each with its gradient in ρ = log λ.

With Sₖ = λₖΩₖ, the minimiser moves by ∂θ/∂ρₖ = −H⁻¹Sₖθ, for H at the Newton weights. The weights
move with it, and the gradients include that.
"""

import copy
import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from flint import arb, arb_mat, ctx, fmpq_mat

from exactgam.reference.arithmetic.balls import Imprecise
from exactgam.reference.arithmetic.linalg import (
    Scalar,
    block_diagonal,
    hstack,
    identity,
    inner,
    null_space,
    pivots,
    take,
)
from exactgam.reference.fits.deviance import Deviance, NoMinimiser
from exactgam.reference.fits.fit import Fit
from exactgam.reference.fits.gaussian import GaussianFit
from exactgam.reference.fits.generalised import GeneralisedFit
from exactgam.reference.model.normal_equations import Data, System
from exactgam.values.numbers import exact, to_fmpq

Lambdas = Sequence[Any]
"""One λ for each penalty: a rational, `math.inf`, or a positive ball."""


class Prior:
    """The improper normal prior of precision P that REML integrates over.

    It depends on λ only through which are 0 and which are ∞.
    """

    def __init__(self, system: System) -> None:
        self.system = system

    @cached_property
    def omegas(self) -> list[fmpq_mat]:
        """Each Ω on `system.solvable`."""
        data, units = self.system.data, identity(len(self.system.lambdas)).tolist()
        return [self.system.solvable.restrict(data.weighted(unit)) for unit in units]

    @cached_property
    def _penalty(self) -> fmpq_mat:
        return self.system.solvable.restrict(self.system.penalty)

    @cached_property
    def proper(self) -> list[int]:
        """Coordinates that span a complement of ker P."""
        return pivots(self._penalty)

    @property
    def nullity(self) -> int:
        """Mp, the number of unpenalised directions that the data determine."""
        return len(self.system.solvable.kept) - len(self.proper)

    @cached_property
    def volume(self) -> Scalar:
        """The squared volume of the basis of ker P that has unit entries outside `proper`.

        Lengths are those of the declared coefficients and the centred intercept. Where a term's
        constant is idle, its coefficients are the ones whose function sums to zero over the rows.
        Directions that change nothing are divided out.
        """
        system, data = self.system, self.system.data
        first = int(system.design.intercept)
        idle = block_diagonal([fmpq_mat(first, 0), *system.idle])
        lengths = identity(system.design.size)
        for j, block in enumerate(system.design.blocks):
            centring = data.centring(j)
            if constants := pivots(centring * idle):
                one = take(idle, None, constants)
                lengths -= one * centring / (centring * one)[0, 0]
            for k in block if first else ():
                lengths[0, k] = centring[0, k]
        # An idle direction must leave the centred intercept as it is.
        for k in range(idle.ncols() if first else 0):
            idle[0, k] = -(take(lengths, [0]) * take(idle, None, [k]))[0, 0]
        converts = [
            identity(s.size) if s.to_declared is None else s.to_declared for s in data.spaces
        ]
        lengths = block_diagonal([identity(first), *converts]) * lengths
        void = lengths * hstack([idle, system.kernel])
        void = take(void, None, pivots(void))
        both = hstack([void, lengths * system.solvable.lift(null_space(self._penalty))])
        return (both.transpose() * both).det() / (void.transpose() * void).det()


class Criteria:
    """The criteria of a fit in balls. One that is not defined, or not finite, is None."""

    def __init__(self, fit: Fit, prior: Prior | None = None) -> None:
        self.fit, self.prior, self.n = fit, prior or Prior(fit.system), fit.data.n

    @property
    def gcv(self) -> Scalar | None:
        return self.fit.gcv

    @property
    def ubre(self) -> Scalar:
        return self.fit.ubre

    @cached_property
    def reml(self) -> Scalar | None:
        """Dp/2φ − Ls(φ) − ½Mp·log 2πφ + ½log det H − ½log pdet P, at the best φ if φ is unknown."""
        if (scale := self.reml_scale) is None:
            return None
        prior = self.prior
        ratio = self._hessian.det() / (self._proper(self.fit.roughness).det() * prior.volume)
        twice = self.fit.objective / scale - prior.nullity * (2 * arb.pi() * scale).log()
        return (twice + ratio.log()) / 2 - self._saturated(scale)

    @cached_property
    def reml_scale(self) -> Scalar | None:
        """The φ in REML."""
        objective = self.fit.objective
        return None if objective == 0 else objective / (self.n - self.prior.nullity)

    def _saturated(self, scale: arb) -> arb:
        """Ls, the log-likelihood at μ = y."""
        logs = sum(times * arb(w).log() for w, times in Counter(self.fit.weights).items() if w)
        return (logs - self.n * (2 * arb.pi() * scale).log()) / 2

    def _proper(self, form: arb_mat) -> arb_mat:
        return take(form, self.prior.proper, self.prior.proper)

    @cached_property
    def _hessian(self) -> arb_mat:
        """H at the Newton weights."""
        return self.fit.hessian

    @cached_property
    def _inverse(self) -> arb_mat:
        return self.fit.inverse

    @cached_property
    def _theta(self) -> arb_mat:
        return self._inverse * arb_mat(self.fit.system.solvable.reduce(self.fit.data.moment))

    def _reweighting(self, form: arb_mat, fisher: bool) -> arb_mat:
        """The gradient of tr(form·G) in θ."""
        return arb_mat(form.nrows(), 1)

    def _gradient(self, form: arb_mat, slope: arb_mat) -> list[arb]:
        """tr(form·Sₖ) + slopeᵀ∂θ/∂ρₖ for each k. It is zero where λ is 0 or ∞."""
        form = form - self._inverse * slope * self._theta.transpose()
        pairs = zip(self.fit.system.lambdas, self.prior.omegas, strict=True)
        return [_finite(lam) * inner(form, arb_mat(omega)) for lam, omega in pairs]

    def _through(self, by_deviance: Scalar, by_edf: Scalar) -> list[arb]:
        """The gradient of a function of the deviance and the EDF, from its partial derivatives."""
        fit = self.fit
        frequentist = fit.influence * fit.inverse
        edf = self._reweighting(fit.inverse - frequentist, fisher=True)
        deviance = -2 * fit.roughness * self._theta
        return self._gradient(frequentist * -by_edf, deviance * by_deviance + edf * by_edf)

    @property
    def gcv_gradient(self) -> list[arb] | None:
        if (df := self.fit.residual_df) is None:
            return None
        factor = self.n / (df * df)
        return self._through(factor, 2 * factor * self.fit.rss / df)

    @property
    def ubre_gradient(self) -> list[arb]:
        return self._through(arb(1) / self.n, arb(2) / self.n)

    @property
    def reml_gradient(self) -> list[arb] | None:
        if (scale := self.reml_scale) is None:
            return None
        form = self._inverse + self._theta * self._theta.transpose() / scale
        inverse = self._proper(self.fit.roughness).inv()
        for row, i in zip(inverse.tolist(), self.prior.proper, strict=True):
            for value, j in zip(row, self.prior.proper, strict=True):
                form[i, j] -= value
        return self._gradient(form / 2, self._reweighting(self._inverse, fisher=False) / 2)


class GeneralisedCriteria(Criteria):
    """The same for the other families, whose weights depend on the fit."""

    fit: GeneralisedFit

    @cached_property
    def reml_scale(self) -> Scalar | None:
        if self.fit.family.known_scale:
            return arb(1)
        if self.fit.rss == 0:
            return None
        return 1 / _gamma_precision(self.fit.deviance, self.fit.objective, self.prior.nullity)

    def _saturated(self, scale: arb) -> arb:
        return self.fit.deviance.saturated(scale)

    @cached_property
    def _hessian(self) -> arb_mat:
        fit = self.fit
        weights = [weight for _, weight in map(fit.family.newton, fit.deviance.y, fit.eta)]
        return fit.deviance.gram(weights) + fit.roughness

    @cached_property
    def _inverse(self) -> arb_mat:
        return self._hessian.inv()

    @cached_property
    def _theta(self) -> arb_mat:
        return self.fit.solution

    def _reweighting(self, form: arb_mat, fisher: bool) -> arb_mat:
        deviance, family, eta = self.fit.deviance, self.fit.family, self.fit.eta
        slopes = map(family.fisher_slope, eta) if fisher else map(family.slope, deviance.y, eta)
        return deviance.pull([s * v for s, v in zip(slopes, deviance.variances(form), strict=True)])


def _gamma_precision(deviance: Deviance, objective: arb, nullity: int) -> arb:
    """The 1/φ that minimises a Gamma model's REML: the one zero of its slope in log(1/φ).

    For a shape k, k·(log k − ψ(k)) falls from 1 to ½. So the slope rises, and a change of sign on
    the two sides of Newton's answer proves it.
    """
    if not objective > 0:
        raise Imprecise
    counts, n = Counter(deviance.w), len(deviance.w)

    def slope(precision: arb) -> tuple[arb, arb]:
        value, change = (precision * objective + nullity) / 2, objective / 2
        for w, count in counts.items():
            k = w * precision
            gap = k.log() - k.digamma()
            value -= count * k * gap
            change -= count * w * (gap + 1 - k * arb(2).zeta(k))
        return value, change

    point = (max(n - nullity, 1) / objective).mid()
    for _ in range(ctx.prec):
        value, change = slope(point)
        if value.contains(0):
            break
        point = (point - value / change).mid()
    margin = (4 * abs(value / change) + point * arb(2) ** (4 - ctx.prec)).upper()
    low, high = (point - margin).lower(), (point + margin).upper()
    if not (low > 0 and slope(low)[0] < 0 < slope(high)[0]):
        raise Imprecise
    return low.union(high)


def _finite(lam: Any) -> Scalar:
    """λ as it enters P, in which an infinite one has no part."""
    if isinstance(lam, arb):
        return lam
    return 0 if lam == math.inf else to_fmpq(exact(lam))


class Landscape:
    """One problem at many λ. All that depends only on which λ are 0 or ∞ is worked out once."""

    def __init__(self, data: Data) -> None:
        self.data = data
        self._patterns: dict[tuple[Any, ...], tuple[Prior, Deviance | None]] = {}

    @cached_property
    def _omegas(self) -> list[fmpq_mat]:
        return list(map(self.data.weighted, identity(len(self.data.omegas)).tolist()))

    @cached_property
    def centres(self) -> list[float]:
        """For each penalty, a log λ at which it is about as large as the data's part of H."""
        gram, centres = self.data.gram, []
        for omega in self._omegas:
            own = [i for i in range(omega.nrows()) if omega[i, i]]
            seen, size = (sum(matrix[i, i] for i in own) for matrix in (gram, omega))
            centres.append(float(arb(seen / size).log()) if seen else 0.0)
        return centres

    def _pattern(self, lambdas: Lambdas) -> tuple[Prior, Deviance | None]:
        key = tuple(1 if isinstance(v, arb) or 0 < v < math.inf else v for v in lambdas)
        if key not in self._patterns:
            system = System(self.data, key)
            gaussian = self.data.problem.least_squares
            self._patterns[key] = Prior(system), None if gaussian else Deviance(system)
        return self._patterns[key]

    def system(self, lambdas: Lambdas) -> System:
        """The system at these λ, with P in balls."""
        unit = self._pattern(lambdas)[0].system
        # The subspaces need P in rationals, so they are found before the copy is made.
        size, _, _ = self.data.design.size, unit.solvable, unit.unpenalised
        system = copy.copy(unit)
        system.lambdas = tuple(lambdas)
        parts = zip(lambdas, self._omegas, strict=True)
        system.penalty = sum((arb_mat(o) * _finite(lam) for lam, o in parts), arb_mat(size, size))
        return system

    def interpolates(self, lambdas: Lambdas) -> bool:
        """Whether the functions that these λ leave unpenalised fit the response exactly."""
        prior, deviance = self._pattern(lambdas)
        if deviance and (obstacle := deviance.obstacle):
            raise NoMinimiser(obstacle)
        return (deviance or prior.system).interpolates

    def at(self, lambdas: Lambdas) -> Criteria:
        """The criteria at the current precision. Raises `NoMinimiser` if there is no fit."""
        (prior, deviance), system = self._pattern(lambdas), self.system(lambdas)
        if deviance is None:
            return Criteria(GaussianFit(system, arb_mat), prior)
        return GeneralisedCriteria(GeneralisedFit(system, deviance), prior)


def criteria_of(fit: Fit) -> Criteria:
    """The criteria of a fit in balls, of any family."""
    return GeneralisedCriteria(fit) if isinstance(fit, GeneralisedFit) else Criteria(fit)
