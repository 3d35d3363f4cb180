"""The likelihood's part of REML and ML, for a family's scale and parameter.

The search holds the parameter as τ, on a scale with no ends, and profiles out s = −log(scale). The
derivatives in τ and s are central differences, so that a family needs no formulas for them.
"""

import math

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.solvers import family_passes
from exactgam.engines.solvers.objective import Objective
from exactgam.engines.solvers.selection.criteria import Score
from exactgam.engines.solvers.selection.jets import Jet
from exactgam.families import Parameter

STEP = 2.0**-9
"""With five points, truncation and rounding then each cost a derivative about 10⁻¹²."""

OFFSETS = STEP * np.array([-2.0, -1.0, 1.0, 2.0])
FIRST = np.array([1.0, -8.0, 8.0, -1.0]) / (12 * STEP)
SECOND = np.array([-1.0, 16.0, 16.0, -1.0]) / (12 * STEP**2)
"""These weights turn the changes of a function at the `OFFSETS` into its two derivatives."""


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

    def __init__(self, objective: Objective, score: Score, moves: bool) -> None:
        self.objective, self.score, self.moves = objective, score, moves
        self.scale = 1.0
        self._gap = 0.0  # How far the last s was from a Gaussian's, to start the next from.

    def neighbours(self) -> list[float]:
        """The parameter at the `OFFSETS` from its present value."""
        declared, value = self.objective.model.distribution.parameter, self.objective.parameter
        assert declared is not None
        assert value is not None
        return [bounded(declared, unbounded(declared, value) + offset) for offset in OFFSETS]

    def _unsaturated(
        self, theta: Numbers, deviance: float, s: float
    ) -> tuple[float, Floats, Floats]:
        """−Ls in (τ, s), to second order. It takes in how the deviance at θ changes with τ."""
        objective, here = self.objective, self.objective.parameter
        points, scaled = [(here, s)], not self.score.known_scale
        if self.moves:
            points += [(other, s) for other in self.neighbours()]
        if scaled:
            points += [(here, s + offset) for offset in OFFSETS]
        if scaled and self.moves:
            points += [(points[2][0], s - STEP), (points[3][0], s + STEP)]
        scales = np.exp([-point[1] for point in points])
        given = [(point[0], scale) for point, scale in zip(points, scales.tolist(), strict=True)]
        c = objective.raw(theta) if self.moves else None
        values = -objective.sum(family_passes.log_likelihoods, c, given)[0]
        values -= self.moves * deviance / 2 / scales
        changes, gradient, hessian = values[1:] - values[0], np.zeros(2), np.zeros((2, 2))
        for place, axis in enumerate(np.flatnonzero([self.moves, scaled])):
            own = changes[4 * place : 4 * place + 4]
            gradient[axis], hessian[axis, axis] = FIRST @ own, SECOND @ own
        if scaled and self.moves:
            apart = changes[8:].sum() - changes[[1, 2, 5, 6]].sum()
            hessian[0, 1] = hessian[1, 0] = apart / (2 * STEP**2)
        return float(values[0]), gradient, hessian

    def __call__(
        self, penalised: Jet, nullity: int, theta: Numbers, deviance: float, tolerance: float = 2e-5
    ) -> Jet:
        """`deviance` is that at θ. Newton's method on s ends with a step below `tolerance`."""
        score, total = self.score, penalised.value + self.score.floor
        gaussian = 0.0 if score.known_scale else math.log(score.freedom(nullity) / total)
        nulls = (score.n - score.freedom(nullity)) / 2
        s, step, slope, curvature = gaussian + self._gap, 0.0, 0.0, math.inf
        for _ in range(100):
            s += step
            value, gradient, hessian = self._unsaturated(theta, deviance, s)
            half = math.exp(s) * total / 2
            if not score.known_scale:
                slope, curvature = half + gradient[1] + nulls, max(half + hessian[1, 1], half / 100)
                step = max(-2.0, min(-slope / curvature, 2.0))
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
