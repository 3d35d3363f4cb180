"""The criterion at a fit's λ, and a search for better λ. Both are in doubles, and are not proven.

The definitions are those of docs/referee.md. The search runs on the working model of the fit, which
needs no rows. What it finds is then fitted in full, so a gain that is reported is a real one.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular, svd
from scipy.optimize import minimize, minimize_scalar

from exactgam.auditing.arrays import Floats
from exactgam.auditing.fit_file import FitFile
from exactgam.auditing.solving import coordinates, newton
from exactgam.auditing.solving.coordinates import SINGULAR, Confounding, triangle
from exactgam.auditing.solving.newton import Point
from exactgam.auditing.solving.observations import Observations

_RANGE = 20.0
"""The search covers e to this power each way from the λ that balances penalty and data."""

_NEGLIGIBLE = 1e-3
"""A gain in log-likelihood that is not worth a second fit."""


@dataclass(frozen=True)
class ScaleProfile:
    """The part of REML or ML that depends on the scale φ.

    It is (objective/2φ − Ls)/γ − ½·spared·log(2πφ/γ), for the saturated log-likelihood Ls. A weight
    divides its row's φ, or with `repeats` it multiplies its row's log-likelihood.
    """

    fit: FitFile
    rows: Observations
    objective: float
    spared: int
    repeats: bool = False

    def at(self, scale: float) -> float:
        rows, gamma, ones = self.rows, self.fit.gamma, np.ones_like(self.rows.w)
        counts, weights = (rows.w, ones) if self.repeats else (ones, rows.w)
        saturated = float(counts @ rows.likelihood.saturated(rows.y, weights, scale))
        constant = self.spared * math.log(2 * math.pi * scale / gamma) / 2
        return (self.objective / (2 * scale) - saturated) / gamma - constant

    def best(self) -> float:
        """The φ that minimises it. Tweedie's has several, so the search starts at the library's."""
        count = self.rows.w.sum() if self.repeats else len(self.rows.w)
        normal = max(self.objective, 1e-300) / max(count - self.fit.gamma * self.spared, 1)
        if self.rows.likelihood.normal_scale:
            return normal
        given = self.fit.answers.scale
        start = given if given and 0.01 < given / normal < 100 else normal
        found = minimize_scalar(lambda t: self.at(start * math.exp(t - 1)), (1, 1.001), tol=1e-8)
        return start * math.exp(found.x - 1)


def _log_determinant(factor: Floats) -> float:
    """log det RᵀR."""
    return 2 * float(np.log(abs(np.diag(factor))).sum())


def _sorted_triangle(rows: Floats) -> Floats:
    """R, with the long rows first so that their rounding does not swamp the short ones."""
    return triangle(rows[np.argsort(-abs(rows).max(1))])


@dataclass(frozen=True)
class Judge:
    """A fit file's criterion, on the coefficients that are kept."""

    fit: FitFile
    point: Point
    confounded: Confounding

    @cached_property
    def _spaces(self) -> tuple[Floats, Floats]:
        """Orthonormal bases of the penalised coefficients and of the unpenalised ones."""
        objective = self.point.objective
        rows = objective.roots.balanced(objective.lambdas, self.confounded.kept)
        _, values, directions = svd(triangle(rows))
        return directions[values > SINGULAR].T, directions[values <= SINGULAR].T

    @property
    def spared(self) -> int:
        """Mp, the number of unpenalised directions."""
        return int(self._spaces[1].shape[1])

    def _root(self, lambdas: Floats) -> Floats:
        return self.point.objective.roots.weighted(lambdas)[:, self.confounded.kept]

    def value(self, point: Point, edf: float | None = None) -> float:
        """The criterion at a minimiser. `edf` stands in for the EDF, if it is defined otherwise."""
        fit, objective, edf = self.fit, point.objective, edf or point.edf
        n, gamma, scale = len(point.eta), fit.gamma, fit.known_scale
        if fit.criterion == "gcv":
            return n * point.deviance / (n - gamma * edf) ** 2
        if fit.criterion == "ubre":
            return (point.deviance + (2 * gamma * edf - n) * (scale or 1)) / n
        (penalised, free), basis = self._spaces, objective.basis[self.confounded.kept]
        hessian = point.observed + point.penalty
        ratio = np.linalg.slogdet(hessian)[1] - 2 * np.linalg.slogdet(basis)[1]
        ratio -= _log_determinant(_sorted_triangle(self._root(objective.lambdas) @ penalised))
        if fit.criterion == "ml":  # det UᵀHU = det H · det NᵀH⁻¹N, where [U N] is orthogonal.
            ratio += np.linalg.slogdet(free.T @ basis @ np.linalg.solve(hessian, basis.T @ free))[1]
        spared = self.spared * (fit.criterion == "reml")
        profile = ScaleProfile(fit, objective.rows, point.value, spared)
        return profile.at(scale or profile.best()) + float(ratio) / 2

    def _working(self, model: Floats, lambdas: Floats) -> tuple[float, Floats]:
        """The working model's criterion as a log-likelihood, and its slope in each log λ."""
        fit, roots = self.fit, self.point.objective.roots
        n, gamma, scale, root = len(self.point.eta), fit.gamma, fit.known_scale, self._root(lambdas)

        def by_penalty(values: Floats) -> Floats:
            return np.bincount(roots.owner, values, len(lambdas)).astype(float)

        def leverages(factor: Floats, rows: Floats) -> Floats:
            solved: Floats = solve_triangular(factor, rows.T, trans="T", check_finite=False).T
            return solved

        factor = _sorted_triangle(np.vstack([np.column_stack([root, np.zeros(len(root))]), model]))
        k = leverages(factor[:-1, :-1], root)
        residual, traces = k @ factor[:-1, -1], by_penalty(np.sum(k * k, 1))
        # The working residuals sum to Pearson's statistic, which is not the deviance.
        objective = max(factor[-1, -1] ** 2 + self.point.deviance - self.point.pearson, 1e-300)
        if fit.criterion in ("gcv", "ubre"):
            deviance, edf = max(objective - residual @ residual, 1e-300), k.shape[1] - traces.sum()
            deviance_slope = 2 * by_penalty(residual * (k @ (residual @ k)))
            edf_slope = by_penalty(np.sum(k @ (k.T @ k) * k, 1)) - traces
            if fit.criterion == "ubre":
                unit = 2 * (scale or 1)
                return deviance / unit + gamma * edf, deviance_slope / unit + gamma * edf_slope
            spare = max(n - gamma * edf, 1e-8)
            slope = deviance_slope / deviance / 2 + gamma * edf_slope / spare
            return n * (math.log(deviance) / 2 - math.log(spare)), n * slope
        space, hessian = self._spaces[0], factor[:-1, :-1]
        if fit.criterion == "ml":
            hessian = triangle(hessian @ space)
            traces = by_penalty(np.sum(leverages(hessian, root @ space) ** 2, 1))
        prior = _sorted_triangle(root @ space)
        ratio = _log_determinant(hessian) - _log_determinant(prior)
        ratio_slope = traces - by_penalty(np.sum(leverages(prior, root @ space) ** 2, 1))
        count = n / gamma - self.spared * (fit.criterion == "reml")
        rate = 1 / (gamma * scale) if scale else count / objective
        value = objective * rate if scale else count * math.log(objective)
        return (value + ratio) / 2, (rate * by_penalty(residual**2) + ratio_slope) / 2

    def better(self) -> Point | None:
        """The fit at better λ, if any is found. Those that the user fixed stay as they are."""
        objective, kept = self.point.objective, self.confounded.kept
        names = [penalty.chosen if penalty.lam else None for penalty in self.fit.penalties]
        free = list(dict.fromkeys(filter(None, names)))
        if not free:
            return None
        moves = np.array([[name == other for other in free] for name in names], float)
        whole = coordinates.working_model(objective.rows, self.point.eta)
        model, root = whole[:, [*kept, -1]], objective.roots.weighted(objective.lambdas)
        weight = np.array(
            [np.sum(root[moves[objective.roots.owner, j] > 0] ** 2, 0) for j in range(len(free))]
        )
        data = (weight > 0) @ np.sum(whole[:, :-1] ** 2, 0)
        balanced = np.log((data + 1e-300) / (weight.sum(1) + 1e-300)).clip(-200, 200)
        bounds = [(min(0, centre - _RANGE), max(0, centre + _RANGE)) for centre in balanced]

        def lambdas(shifts: Floats) -> Floats:
            moved: Floats = objective.lambdas * np.exp(moves @ shifts)
            return moved

        def value(shifts: Floats) -> tuple[float, Floats]:
            found, slope = self._working(model, lambdas(shifts))
            return found, slope @ moves

        here = np.zeros(len(free))
        start = value(here)[0]

        def gain(shifts: Floats) -> tuple[float, Floats]:
            found, slope = value(shifts)
            return found - start, slope

        options = {"maxfun": int(np.clip(2e9 / len(kept) ** 3, 15, 60)), "gtol": 1e-3, "ftol": 1e-5}
        searches = [
            minimize(gain, first, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
            for first in (here, balanced - 3, balanced + 3)
        ]
        best = min(searches, key=lambda search: np.nan_to_num(search.fun))
        if not best.fun < -_NEGLIGIBLE:
            return None
        space = np.eye(len(self.point.theta))[:, kept]
        basis, theta = coordinates.whitening(
            whole, objective.roots.weighted(lambdas(best.x)), space
        )
        moved = replace(objective, lambdas=lambdas(best.x), basis=basis, rough=True)
        rival = newton.expand(moved, theta) or newton.expand(moved, self.point.theta)
        rival = rival and newton.last(rival)
        return rival if rival and self.value(rival) < self.value(self.point) else None
