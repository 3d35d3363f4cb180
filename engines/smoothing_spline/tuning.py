"""Choose the one λ of a model with one smoothing spline, by a whole fit at each trial."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import fit
from exactgam.engines.smoothing_spline.fitting import SplineFit, fit_splines, whole
from exactgam.engines.smoothing_spline.joint import Spline
from exactgam.engines.smoothing_spline.search import choose, minimum, span
from exactgam.engines.smoothing_spline.smoother import Smoother
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.selection import Choice
from exactgam.engines.solvers.selection.criteria import Score, Sums
from exactgam.engines.solvers.selection.search import ranges
from exactgam.problem import Model


def _score(fitted: SplineFit, score: Score) -> float:
    parts, deviance = fitted.outcome.parts, fitted.deviance
    residual_df = determinants = 0.0
    if score.marginal:
        determinants = fitted.sweeps.log_determinant(parts)
    elif score.name == "ubre":
        residual_df = score.n - fitted.edf
    elif fitted.residual_df > 0:  # It is NaN where cancellation has taken its digits.
        residual_df = fitted.residual_df
    sums = np.array(
        [[deviance], [residual_df], [deviance + fitted.outcome.penalty], [determinants]]
    )
    return float(score(Sums(sums[0], sums[1], sums[2], sums[3], fitted.system.rank))[0])


def _ridge(score: Callable[[float], float], low: float, high: float, rise: float) -> float:
    """The ρ, going down from `high`, at which the score fails or is `rise` above its best so far.

    The scan ends there, since rough fits near separation are slow to find.
    """
    best = math.inf
    for rho in np.arange(high, low, -1.0):
        try:
            best = min(best, score(rho))
        except Failure:
            return float(rho)
        if score(rho) > best + rise:
            return float(rho)
    return low


def tune(model: Model, rows: TableRows, spline: Spline, choice: Choice) -> float:
    """The λ that every penalty shares. `model` has the spline's straight line in its place."""
    lines, every = fit(model.with_lambdas([1] * len(model.lambdas)), rows), whole(rows)
    objective = lines.objective
    likelihood, y, w = objective.response.read(every)
    if objective.gaussian and len(model.terms) == 1:
        y = y - objective.response.offsets(every)
        return choose(Smoother(spline.knots, w), y, choice)
    if not objective.gaussian:
        weight = next(likelihood.fisher(lines.predictor.linear(every)))
        w = objective.response.weighted(every, w, weight)
    smoother = Smoother(spline.knots, w)
    unit, (low, high) = smoother.from_unit(1.0), span(smoother)
    if (others := objective.coordinates.penalties.sum(axis=0, keepdims=True)).any():
        _, least, most = ranges(objective, others)
        low, high = min(low, least[0] - math.log(unit)), max(high, most[0] - math.log(unit))
    # The filter leaves more rounding in a perfect fit's deviance than the dense path does.
    criterion = replace(choice.score(objective), floor=1e-26 * objective.first.deviance + 1e-150)

    @cache
    def score(rho: float) -> float:
        lam = unit * math.exp(rho)
        own = fit(model.with_lambdas([lam] * len(model.lambdas)), rows) if others.any() else lines
        return _score(fit_splines(own, every, [spline._replace(lam=lam)], None), criterion)

    high = math.ceil(high)  # Whole numbers, so that both scans ask for the same ρ.
    if not objective.gaussian:
        low = _ridge(score, low, high, 30 + objective.n / 50)
    best = minimum(lambda rho: np.array([*map(score, rho)]), [low], high, objective.n)
    return unit * math.exp(best)
