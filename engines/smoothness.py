"""What a fit says of its λ: the value of each criterion, and the uncertainty of the choice.

Outside least squares each function here reads the rows, so call it while the fit still has them.
"""

import math
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.fitting import Fit
from exactgam.engines.solvers.selection import Choice, leave_one_out, null_space
from exactgam.engines.solvers.selection.derivatives import Point
from exactgam.engines.solvers.selection.jets import Jet
from exactgam.engines.solvers.selection.scale import FINE, Profile
from exactgam.engines.solvers.selection.search import Search
from exactgam.problem import Criterion


def _marginal(fit: Fit, choice: Choice) -> float | None:
    fit = fit.magnified or fit
    objective, solution, system = fit.objective, fit.solution, fit.solution.system
    score, total = choice.score(objective), solution.deviance + solution.penalty
    normals = null_space.normals(objective, system) if score.name == "ml" else None
    point = Point(objective, solution, np.zeros((0, len(system.penalty))), False, normals)
    scale, gamma = 1.0, score.gamma
    if not score.known_scale:
        if total <= score.floor or score.n <= gamma * point.nullity:
            return None
        scale = total / score.freedom(point.nullity)
        if not objective.likelihood.normal_scale:
            profile = Profile(objective, score, False, FINE)
            profile(Jet(total, np.zeros(0), np.zeros((0, 0))), point.nullity, solution.theta, 0.0)
            scale = profile.scale
    determinants = point.determinants.value
    if normals is None:
        determinants -= null_space.log_volume(objective, system)
        determinants -= point.nullity * math.log(2 * math.pi * scale / gamma)
    gain = score.n / gamma - point.nullity * (normals is None)
    value = (total / (2 * scale) - fit.saturated(scale)) / gamma + determinants / 2
    return value - gain * math.log(objective.response.magnification)


def criterion(fit: Fit, name: Criterion, gamma: float = 1.0) -> float | None:
    """A criterion at the fit's λ, as docs/referee.md defines it. None where it has no value."""
    n, spare = fit.objective.n, fit.residual_df - (gamma - 1) * fit.edf
    if name == "loocv":
        return leave_one_out.value(fit.objective, fit.solution)
    if name == "ubre":
        return (fit.deviance + 2 * gamma * fit.edf) / n - 1
    if name in ("reml", "ml"):
        return None if fit.on_face else _marginal(fit, Choice(name, gamma=gamma))
    return n * (fit.deviance / spare) / spare if spare > 0 else None


class Correction(NamedTuple):
    """The covariance Vc = V + J·Vρ·Jᵀ of Wood, Pya and Säfken (2016), to first order.

    Vc = V + scale·`added`·`added`ᵀ in working coordinates. `edf` and `aic` are those of `Values`.
    `covariance` is Vρ, over the λ at `positions` in `Model.lambdas`. It leaves out a λ that is as
    good as 0 or ∞. `log_errors` has the standard error of log(scale/λ) for each of them.
    """

    added: Numbers
    edf: float
    aic: float | None
    positions: list[int]
    covariance: Floats
    log_errors: Floats


def correction(fit: Fit, exact: bool = True) -> Correction | None:
    """None unless REML or ML chose λ and curves upwards there. A given λ counts as REML's.

    Outside least squares, an `exact` Hessian costs a Gram matrix for each λ. The other is the
    working model's, which needs no pass, and lacks a part of relative size about p/n.
    """
    given, fit = fit, fit.magnified or fit
    objective, choice, scale = fit.objective, fit.choice or Choice(), fit.scale
    score, penalties = choice.score(objective), objective.coordinates.penalties
    if not (score.marginal and scale) or choice.df is not None or fit.on_face:
        return None
    lambdas = np.array([0.0 if lam == math.inf else float(lam) for lam in fit.model.lambdas])
    free = (lambdas > 0) & penalties.any(axis=1)
    if fit.chosen and fit.chosen.changed.any():
        free &= fit.chosen.selected
    if any(free[k] for k in objective.coordinates.tied):
        return None
    if not free.any():
        none = np.zeros((penalties.shape[1], 0))
        return Correction(none, fit.edf, given.aic, [], none[:0], np.zeros(0))
    base = (lambdas * ~free) @ penalties
    search = Search(objective, score, base, penalties[free], FINE)
    x = np.append(np.log(lambdas[free]), search.start[free.sum() :])
    trial = search.at(x, fit.solution, exact)
    hessian, point = search.exact_hessian(trial) if exact else trial.jet.hessian, trial.point
    count, diagonal = len(point.shares), hessian.diagonal()
    flat = (point.activity < 1e-6) & (diagonal[:count] < 1e-14 * penalties.shape[1])
    inside = (search.low + 1e-9 < x) & (x < search.high - 1e-9)
    kept = np.append(~flat, inside[count:] & exact)
    try:
        whitener = np.linalg.inv(np.linalg.cholesky(hessian[kept][:, kept])).T
    except np.linalg.LinAlgError:
        return None
    own = whitener[: (~flat).sum()]
    added = point.motion[:, ~flat] @ own * scale**-0.5
    edf = fit.edf + float((to_double(added) * (fit.information @ to_double(added))).sum())
    edf = min(edf, 2 * fit.edf - fit.variance_trace)
    aic = None if given.aic is None else given.aic + 2 * (edf - fit.edf)
    # The best scale is in proportion to the penalised deviance, give or take √(2/n) of its own.
    total, estimated = point.penalised, not score.known_scale
    slopes = estimated * total.gradient[kept[: len(total.gradient)]] / total.value @ whitener
    variances = ((slopes - own) ** 2).sum(axis=1)
    variances += estimated * 2 * score.gamma / score.freedom(point.nullity)
    positions = np.flatnonzero(free)[~flat]
    return Correction(added, edf, aic, positions.tolist(), own @ own.T, np.sqrt(variances))


def variance_components(fit: Fit) -> list[float | None]:
    """scale/λ for each λ: 0 at λ = ∞, and None at λ = 0."""
    scale = fit.scale
    return [None if scale is None or lam == 0 else scale / float(lam) for lam in fit.model.lambdas]
