"""Bring a non-Gaussian fit near the optimum in few passes, by searching between them.

Each pass gives a working model, and λ is chosen on its p × p sums.
"""

import math
from contextlib import suppress

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.minimiser import advance
from exactgam.engines.solvers.objective import Solution
from exactgam.engines.solvers.selection.jets import Jet
from exactgam.engines.solvers.selection.search import Search


def _parameter_step(search: Search, solution: Solution) -> float:
    """Newton's step in τ towards the greatest likelihood at a solution's θ."""
    held = Jet(solution.deviance, np.zeros(1), np.zeros((1, 1)))
    jet = search.profile(held, 0, solution.theta, solution.deviance, rough=True)
    slope, curvature = float(jet.gradient[0]), abs(float(jet.hessian[0, 0]))
    return -slope / max(curvature, abs(slope) / 2, 1e-300) if math.isfinite(slope) else 0.0


def approach(search: Search) -> Floats:
    """An x near the optimum. The objective is left expanded near the fit there."""
    x, objective = search.start.copy(), search.objective
    size, groups = len(search.base), objective.coordinates.groups
    many = objective.n > (max(20 * groups.reach, 5 * size) if groups else 20 * size)
    for _ in range(10 if not objective.gaussian and (many or search.parameter) else 0):
        before = x.copy()
        if many and len(search.penalties) and not objective.start.share:
            with suppress(Failure):
                x = search.descend(search.first(x, exact=False), exact=False).x
        solution = objective.newton(search.penalty(x))
        gain, here = search.gain(solution)
        far = bool(objective.start.share) or gain > here / 10
        if search.parameter and not far:
            x[-1] += _parameter_step(search, solution)
            x = search.inside(x)
            objective.move(solution.theta, search.parameter_at(x))
        else:
            advance(objective, solution)
        # After a step that gains so little, another would hardly change the working model's λ.
        settled = gain < max(here / objective.n * search.score.gamma * size / 10, 1e-300)
        if settled and not far and not (search.parameter and abs(x[-1] - before[-1]) > 0.1):
            break
    return x
