"""GCV, UBRE and REML with their derivatives in ρ = log λ, all on the scale of a log-likelihood.

With D = Σ λₖSₖ diagonal, all follows from A = √D·H⁻¹·√D, v = √D·θ and the shares Φₖ = λₖSₖ/D.
These are bounded whatever λ is, so the derivatives stay accurate at both ends of its range.
"""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.linalg import lapack

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.data import passes
from exactgam.engines.solvers.factorisations import System
from exactgam.engines.solvers.objective import Objective, Solution


@dataclass(frozen=True)
class Jet:
    """A value with its gradient and Hessian."""

    value: float
    gradient: Floats
    hessian: Floats

    def __add__(self, other: "Jet") -> "Jet":
        return Jet(
            self.value + other.value, self.gradient + other.gradient, self.hessian + other.hessian
        )

    def through(self, value: float, first: float, second: float = 0.0) -> "Jet":
        """f of this, given f, f′ and f″ at its value."""
        curvature = second * self.gradient[:, None] * self.gradient
        return Jet(value, first * self.gradient, first * self.hessian + curvature)

    def times(self, factor: float) -> "Jet":
        return self.through(factor * self.value, factor)

    def log(self, factor: float, floor: float) -> "Jet":
        """factor·log(value + floor)."""
        value = self.value + floor
        return self.through(factor * math.log(value), factor / value, -factor / value / value)


def _jet(value: float, gradient: Floats, cross: Floats) -> Jet:
    """A function of λₖ = exp(ρₖ) has its gradient on the Hessian's diagonal, besides `cross`."""
    cross.flat[:: len(gradient) + 1] += gradient
    return Jet(value, gradient, cross)


def spread(objective: Objective, system: System, root: Numbers) -> Numbers:
    """The raw form of root·rootᵀ for `passes.variance`, to about eight digits."""
    if objective.precise and (objective.quadratic.magnitudes * system.sensitivity).max() > 1e8:
        return objective.coordinates.to_raw(root)
    raw = objective.coordinates.to_raw(to_double(root))
    return raw @ raw.T


class Point:
    """The parts of the criteria at one λ.

    With `exact`, the gradients include the way that a non-Gaussian fit's weights move with λ. The
    Hessians never do: that costs Newton's method little, as the part is small.
    """

    def __init__(
        self, objective: Objective, solution: Solution, shares: Floats, exact: bool
    ) -> None:
        self.objective, self.solution, self.shares = objective, solution, shares
        self.exact = exact and not objective.gaussian
        self.a, self.v = solution.system.shrunk, solution.roughness
        self.pull = shares * self.v
        self.drift = self.pull @ self.a  # Row k is −√D·∂θ/∂ρₖ.
        self.squared = self.a * self.a
        # A deviance of zero, as for a response that is a straight line, must not stop the search.
        self.floor = 1e-30 * objective.first.deviance + 1e-150

    @cached_property
    def activity(self) -> Floats:
        """−∂EDF/∂ρ: near zero for a λ that is as good as 0 or ∞."""
        return np.asarray(self.shares @ (self.a.diagonal() - self.squared.sum(axis=1)))

    def _through_weights(self, system: System, root: Numbers, fisher: bool) -> Floats:
        """tr(root·rootᵀ·∂G/∂ρ)."""
        objective, own = self.objective, self.solution.system
        c = objective.coordinates.to_raw(objective.quadratic.origin)
        (raw,) = objective.sum(passes.trace_gradient, c, spread(objective, system, root), fisher)
        gradient = to_double(objective.coordinates.pull_back(raw) @ own.root)
        return np.asarray(-self.pull @ (own.shrinkage @ gradient))

    def deviance(self) -> Jet:
        drift, pull = self.drift, self.pull
        mixed = (self.shares * (self.a @ self.v)) @ drift.T
        cross = 2 * ((pull - drift) @ drift.T - mixed - mixed.T)
        return _jet(self.solution.deviance, 2 * drift @ self.v, cross)

    def residual_df(self) -> Jet:
        """n − EDF."""
        objective, system = self.objective, self.solution.system
        if self.exact and not objective.response.kind.canonical:
            system = objective.factorise(system.penalty, math.inf, fisher=True)
        a, shares = system.shrunk, self.shares
        rest = a - a @ a
        jet = _jet(
            system.residual_df(objective.n),
            shares @ rest.diagonal(),
            -2 * shares @ (a * rest) @ shares.T,
        )
        if not self.exact:
            return jet
        moved = self._through_weights(system, system.root @ system.shrinkage.T, True)
        return Jet(jet.value, jet.gradient - moved, jet.hessian)

    def gcv(self) -> Jet:
        """n/2·log GCV, less a constant."""
        n = self.objective.n
        return self.deviance().log(n / 2, self.floor) + self.residual_df().log(-n, 1e-150)

    def ubre(self) -> Jet:
        """n/2·UBRE, less a constant."""
        return self.deviance().times(0.5) + self.residual_df().times(-1.0)

    def reml(self) -> Jet:
        """Laplace's approximation to the negative log restricted likelihood, less a constant."""
        solution, system, shares = self.solution, self.solution.system, self.shares
        total = _jet(
            solution.deviance + solution.penalty, self.pull @ self.v, -2 * self.pull @ self.drift.T
        )
        weights = system.penalty[system.penalty > 0]
        half = shares / 2
        determinants = _jet(
            (system.log_determinant - float(np.log(weights).sum())) / 2,
            half @ (self.a.diagonal() - 1),
            (half - half @ self.squared) @ shares.T,
        )
        if self.exact:
            gradient = determinants.gradient + self._through_weights(system, system.root, False) / 2
            determinants = Jet(determinants.value, gradient, determinants.hessian)
        return self._profile(total, system.rank - len(weights)) + determinants

    def change(self, criterion: str, k: int, t: Floats) -> Floats:
        """How much the criterion of this expansion rises if λₖ is multiplied by each t.

        H changes on one penalty's coordinates only, so one small eigendecomposition serves every t.
        Infinite where the differences have cancelled.
        """
        objective, solution, own = self.objective, self.solution, self.shares[k] > 0
        root = np.sqrt(self.shares[k, own])
        columns = self.a[:, own] * root
        a, vectors, _ = lapack.dsyevd(columns[own] * root[:, None])
        v, grown = (root * self.v[own]) @ vectors, t[:, None] - 1
        scale = 1 + grown * np.minimum(np.maximum(a, 0), 1)
        s = -grown / scale
        if criterion == "reml":
            total, fall = solution.deviance + solution.penalty + self.floor, s @ v**2
            df = objective.n - solution.system.rank + np.count_nonzero(solution.system.penalty)
            fit = -fall if objective.response.kind.known_scale else df * np.log1p(-fall / total)
            rise = (fit + np.log(scale / (1 + grown * root**2)).sum(axis=1)) / 2
            return np.where(fall < total * (1 - 1e-6), rise, np.inf)
        w, moves = columns @ vectors, s * v
        left = np.diag(a) - w.T @ w
        worse = ((moves @ left - 2 * self.v @ w) * moves).sum(axis=1)
        spent = s @ left.diagonal()
        if criterion == "ubre":
            return np.asarray(worse / 2 + spent)
        worse /= solution.deviance + self.floor
        spent /= solution.system.residual_df(objective.n)
        rise = objective.n * (np.log1p(worse) / 2 - np.log1p(-spent))
        return np.where((worse > 1e-6 - 1) & (spent < 1 - 1e-6), rise, np.inf)

    def _profile(self, total: Jet, nullity: int) -> Jet:
        """The part of REML that holds the scale, at the best scale for this penalised deviance."""
        objective = self.objective
        if objective.response.kind.known_scale:
            return total.times(0.5)
        df = max(objective.n - nullity, 1)
        if objective.gaussian:
            return total.log(df / 2, self.floor)
        half = (total.value + self.floor) / 2
        precision, curvature = df / 2 / half, 1.0
        for _ in range(50):
            task = partial(passes.shape_derivatives, objective.response, precision)
            first, second = objective.rows.fold(task, passes.add)
            curvature = precision * half - second
            step = (first - nullity / 2 - precision * half) / curvature
            precision *= math.exp(np.clip(step, -2, 2))
            if abs(step) < 1e-9:
                break
        task_saturated = partial(passes.saturated, objective.response, 1 / precision)
        (saturated,) = objective.rows.fold(task_saturated, passes.add)
        value = precision * half - saturated + nullity / 2 * math.log(precision)
        return total.through(value, precision / 2, -(precision**2) / (4 * curvature))
