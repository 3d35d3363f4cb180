"""Choose the one λ of a model with one smoothing spline, by a whole fit at each trial."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import fit
from exactgam.engines.smoothing_spline.fitting import SplineFit, fit_splines, whole
from exactgam.engines.smoothing_spline.joint import Spline
from exactgam.engines.smoothing_spline.search import choose, minimum, span
from exactgam.engines.smoothing_spline.smoother import Smoother
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.selection import Choice, Search
from exactgam.problem import Criterion, Model


def _score(fitted: SplineFit, criterion: Criterion, floor: float) -> float:
    """A criterion on the scale of a log-likelihood, less a constant."""
    n, deviance = fitted.objective.n, fitted.deviance + floor
    if criterion == "ubre":
        return deviance / 2 + fitted.edf
    if criterion != "reml":
        df = fitted.residual_df if fitted.residual_df > 0 else 1e-150
        return n * math.log(math.sqrt(deviance) / df)
    total = deviance + fitted.outcome.penalty
    if fitted.objective.gaussian:
        total = (n - fitted.system.rank) * math.log(total)
    return (total + fitted.sweeps.log_determinant(fitted.outcome.parts)) / 2


def _ridge(score: Callable[[float], float], low: float, high: float, rise: float) -> float:
    """Where a scan down from `high` should end: rough fits near separation are slow to find."""
    best = math.inf
    for rho in np.arange(high, low, -1.0):
        try:
            best = min(best, score(rho))
        except Failure:
            return float(rho)
        if score(rho) > best + rise:
            return float(rho)
    return low


def tune(model: Model, rows: TableRows, spline: Spline, criterion: Criterion) -> float:
    """The λ that every penalty shares. `model` has the spline's straight line in its place."""
    lines, every = fit(model.with_lambdas([1] * len(model.lambdas)), rows), whole(rows)
    objective = lines.objective
    likelihood, y, w = objective.response.read(every)
    if objective.gaussian and len(model.terms) == 1:
        y = y - objective.response.offsets(every)
        return choose(Smoother(spline.knots, w), y, Choice(criterion))
    if not objective.gaussian:
        weight = likelihood.fisher(y, lines.predictor.linear(every))[0]
        w = objective.response.weighted(every, w, weight)
    smoother = Smoother(spline.knots, w)
    unit, (low, high) = smoother.from_unit(1.0), span(smoother)
    if (others := objective.coordinates.penalties.sum(axis=0, keepdims=True)).any():
        dense = Search(objective, criterion, 0 * others[0], others)
        low, high = (
            min(low, dense.low[0] - math.log(unit)),
            max(high, dense.high[0] - math.log(unit)),
        )
    floor = 1e-26 * objective.first.deviance + 1e-150  # For a response that the lines fit exactly.

    @cache
    def score(rho: float) -> float:
        lam = unit * math.exp(rho)
        own = fit(model.with_lambdas([lam] * len(model.lambdas)), rows) if others.any() else lines
        return _score(fit_splines(own, every, [spline._replace(lam=lam)], None), criterion, floor)

    high = math.ceil(high)  # Whole numbers, so that both scans ask for the same ρ.
    if not objective.gaussian:
        low = _ridge(score, low, high, 30 + objective.n / 50)
    best = minimum(lambda rho: np.array([*map(score, rho)]), [low], high, objective.n)
    return unit * math.exp(best)
