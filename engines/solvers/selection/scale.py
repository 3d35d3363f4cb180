"""The likelihood's part of REML and ML, for a family's scale and parameter.

The search holds the parameter as τ, on a scale with no ends, and profiles out s = −log(scale). The
derivatives in τ and s are central differences, so that a family needs no formulas for them.
"""

import math
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.solvers.objective import Objective
from exactgam.engines.solvers.selection.criteria import Score
from exactgam.engines.solvers.selection.jets import Jet
from exactgam.families import Parameter


class Stencil(NamedTuple):
    """Weights that turn a function's changes at some `offsets` into its first two derivatives."""

    offsets: Floats
    first: Floats
    second: Floats

    @classmethod
    def central(cls, reach: int, step: float) -> "Stencil":
        """With `reach` points on each side, `step` apart."""
        j = np.array([*range(-reach, 0), *range(1, reach + 1)])
        binomials = [math.comb(2 * reach, reach + k) / math.comb(2 * reach, reach) for k in j]
        first = -((-1.0) ** j) * binomials / (j * step)
        return cls(j * step, first, 2 * first / (j * step))


QUICK = Stencil.central(1, 2.0**-9)
"""Good to about 10⁻⁶, which leaves a criterion within 10⁻¹² of its minimum."""

FINE = Stencil.central(5, 2.0**-5)
"""Good to about 10⁻¹³ in a first derivative, and 10⁻¹¹ in a second."""


def unbounded(parameter: Parameter, value: float) -> float:
    """τ: the log of a value's distance from its lower end, over that from any upper end."""
    low, high = float(parameter.allowed.low), float(parameter.allowed.high)
    if low == -math.inf:
        return value if high == math.inf else -math.log(high - value)
    return math.log((value - low) / (high - value if high < math.inf else 1))


def bounded(parameter: Parameter, tau: float) -> float:
    """The inverse of `unbounded`."""
    low, high = float(parameter.allowed.low), float(parameter.allowed.high)
    if low == -math.inf:
        return tau if high == math.inf else high - math.exp(-tau)
    return low + ((high - low) / (1 + math.exp(-tau)) if high < math.inf else math.exp(tau))


class Profile:
    """(Dp/2φ − Ls)/γ − ½Mp·log φ at the best scale φ, which is `scale` after each call.

    If the parameter `moves`, τ is the last variable of the jets.
    """

    def __init__(self, objective: Objective, score: Score, moves: bool, stencil: Stencil) -> None:
        self.objective, self.score, self.moves, self.stencil = objective, score, moves, stencil
        self.scale = 1.0
        self._gap = 0.0  # How far the last s was from a Gaussian's, to start the next from.
        self._followed = 0.0

    def follow(self, estimate: "Profile") -> None:
        """Start the next s as far from an estimate's as the last one was."""
        self._gap, self._followed = self._gap + estimate._gap - self._followed, estimate._gap

    def neighbours(self) -> Stencil:
        """The stencil in τ, with the parameter's values in place of the offsets."""
        declared, value = self.objective.model.distribution.parameter, self.objective.parameter
        assert declared is not None
        assert value is not None
        taus = unbounded(declared, value) + self.stencil.offsets
        return self.stencil._replace(offsets=np.array([bounded(declared, tau) for tau in taus]))

    def _unsaturated(
        self, theta: Numbers, deviance: float, s: float
    ) -> tuple[float, Floats, Floats]:
        """−Ls in (τ, s), to second order. It takes in how the deviance at θ changes with τ."""
        objective, here = self.objective, self.objective.parameter
        points, scaled, shifted = [(here, s)], not self.score.known_scale, s + self.stencil.offsets
        others = self.neighbours().offsets.tolist() if self.moves else []
        # Along τ, along s, and along both at once.
        points += [(other, s) for other in others]
        if scaled:
            points += [*((here, own) for own in shifted), *zip(others, shifted, strict=False)]
        scales = np.exp([-point[1] for point in points])
        given = [(point[0], scale) for point, scale in zip(points, scales.tolist(), strict=True)]
        values = -objective.log_likelihoods(theta if self.moves else None, given)
        values -= self.moves * deviance / 2 / scales
        changes = (values[1:] - values[0]).reshape(-1, len(shifted))
        first, second = changes @ self.stencil.first, changes @ self.stencil.second
        gradient, hessian, axes = (
            np.zeros(2),
            np.zeros((2, 2)),
            np.flatnonzero([self.moves, scaled]),
        )
        gradient[axes], hessian[axes, axes] = first[:2], second[:2]
        if len(axes) == 2:
            hessian[0, 1] = hessian[1, 0] = (second[2] - second[0] - second[1]) / 2
        return float(values[0]), gradient, hessian

    def __call__(
        self, penalised: Jet, nullity: int, theta: Numbers, deviance: float, rough: bool = False
    ) -> Jet:
        """`deviance` is that at θ. A `rough` profile cuts Newton's method on s short."""
        tolerance = 0.3 if rough else 3e-4 if self.stencil is QUICK else 1e-12
        score, total = self.score, penalised.value + self.score.floor
        gaussian = 0.0 if score.known_scale else math.log(score.freedom(nullity) / total)
        nulls = (score.n - score.freedom(nullity)) / 2
        s, step, slope, curvature = gaussian + self._gap, 0.0, 0.0, math.inf
        low, high = -math.inf, math.inf
        for _ in range(60):
            s += step
            value, gradient, hessian = self._unsaturated(theta, deviance, s)
            half = math.exp(s) * total / 2
            if not score.known_scale:
                slope, curvature = half + gradient[1] + nulls, max(half + hessian[1, 1], half / 100)
                step = max(-2.0, min(-slope / curvature, 2.0))
                # Near p = 1 a Tweedie likelihood ripples in s, and Newton's steps alone can cycle.
                low, high = (s, high) if slope < 0 else (low, s)
                if abs(step) > tolerance and not low < s + step < high:
                    step = (low + high) / 2 - s
            if not abs(step) > tolerance:
                break
        self._gap, self.scale = s + step - gaussian, math.exp(-s - step)
        jet, last = penalised * (0.5 / self.scale), np.zeros(len(penalised.gradient))
        last[-1:] = self.moves
        cross = jet.gradient + hessian[0, 1] * last
        own = Jet(
            value + half + nulls * s + slope * step / 2,
            jet.gradient + (gradient[0] + hessian[0, 1] * step) * last,
            jet.hessian + hessian[0, 0] * np.diag(last) - np.outer(cross, cross) / curvature,
        )
        return own * (1 / score.gamma)
