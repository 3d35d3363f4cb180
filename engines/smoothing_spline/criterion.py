"""The exact criterion for λ of a model with one smoothing spline, by a whole fit at each point."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import Fit, fit
from exactgam.engines.smoothing_spline.fitting import SplineFit, fit_splines, whole
from exactgam.engines.smoothing_spline.joint import Spline
from exactgam.engines.smoothing_spline.search import span
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.selection import Choice
from exactgam.engines.solvers.selection.criteria import Sums
from exactgam.engines.solvers.selection.jets import Jet
from exactgam.engines.solvers.selection.scale import FINE, Profile, bounded, unbounded
from exactgam.problem import Model

_STEP = 1e-3
"""Of central differences in log λ. They err by about its square."""


class Criterion:
    """A function of x, which holds each ρ = log λ that is selected, and then any family's τ.

    Each row of `groups` marks the λ that one ρ sets, and the other λ are those of `lambdas`. The
    spline's is number `own`. `near` is a fit that chose λ, and whose values are the `start`.
    """

    low: Floats
    high: Floats

    def __init__(
        self, model: Model, rows: TableRows, spline: Spline, choice: Choice, near: Fit
    ) -> None:
        assert near.chosen
        self.model, self._rows, self._spline, self._changed = (
            model,
            rows,
            spline,
            near.chosen.changed,
        )
        self.lambdas = np.array([float(lam) for lam in near.model.lambdas])
        self.own = next(p.lambda_index for p in model.penalties if p.term == spline.term)
        selected, self.score = near.chosen.selected, choice.score(near.objective)
        shared = choice.criterion == "gcv" and selected.any()
        self.groups = 1.0 * (selected[None] if shared else np.eye(len(selected))[selected])
        self.start: Floats = np.log(self.lambdas[self.groups.argmax(axis=1)])
        self._parameter = model.distribution.parameter if model.estimates_parameter else None
        if self._parameter:
            tau = unbounded(self._parameter, near.objective.parameter or 0)
            self.start = np.append(self.start, tau)
        self._eta = None if model.least_squares else near.predictor.linear(whole(rows))
        self._latest: tuple[bytes, SplineFit] | None = None

    def bound(self, low: Floats, high: Floats) -> None:
        """Set the range of x from that of a dense search, whose spline had fewer knots."""
        self.low, self.high = low.copy(), high
        smoother = self.fit(self.start).sweeps.newton.smoother
        least = span(smoother)[0] + math.log(smoother.from_unit(1.0))
        for k in np.flatnonzero(self.groups[:, self.own]):
            self.low[k] = min(low[k], least)

    def _lambdas(self, x: Floats) -> Floats:
        chosen = np.exp(x[: len(self.groups)]) @ self.groups
        return np.where(self.groups.any(axis=0), chosen, self.lambdas)

    def fit(self, x: Floats) -> SplineFit:
        """The fit at x. Newton's method starts from the fit before."""
        lambdas = self._lambdas(x)
        key = np.append(x, lambdas).tobytes()
        if self._latest and self._latest[0] == key:
            return self._latest[1]
        self._latest = None
        both = zip(self._changed, lambdas.tolist(), self.model.lambdas, strict=True)
        model = self.model.with_lambdas(new if changed else old for changed, new, old in both)
        if self._parameter:
            value = Fraction(bounded(self._parameter, x[-1]))
            model = model.model_copy(update={"family_parameter": value})
        lines, spline = fit(model, self._rows), self._spline._replace(lam=lambdas[self.own])
        lines.objective.model = self.model  # AIC counts a parameter that was posed as unknown.
        fitted = fit_splines(lines, whole(self._rows), [spline], None, self._eta)
        self._latest, self._eta = (key, fitted), None if self._eta is None else fitted.sweeps.eta
        return fitted

    def _gradients(self, fitted: SplineFit, lambdas: Floats) -> Floats:
        """Those of the penalised deviance and of REML's determinants, in the log of every λ."""
        sweeps, part, own = fitted.sweeps, fitted.outcome.parts[0], np.arange(len(lambdas))
        block, theta, own = sweeps.newton, part.theta.hi, own == self.own
        weighted = np.where(np.isinf(lambdas), 0.0, lambdas)[:, None]
        weighted, freedom = weighted * fitted.objective.coordinates.penalties, block.freedom
        curved = freedom.edf - (fitted.system.rank - freedom.shrunk.sum())
        shares = weighted / np.where(block.dense.penalty > 0, block.dense.penalty, 1.0)
        determinants = shares @ (freedom.shrunk - 1) - own * curved
        if not fitted.objective.gaussian:
            # The weights move with η, and log det H with them by the variance of η at each row.
            *_, slope = sweeps.likelihood.derivatives(sweeps.y, sweeps.eta)
            w, pull = block.dense.w, sweeps.weighted(slope) * freedom.variances
            other = block.solve(np.where(w > 0, pull / w, 0.0), precise=False)
            bending = (block.smoother.weights * part.smoothed.residuals) @ other.smoothed.values
            determinants -= weighted @ (theta * other.theta.hi) + own * bending
        return np.array([weighted @ theta**2 + own * part.smoothed.penalty, determinants])

    def _jet(self, x: Floats, slopes: bool) -> Jet:
        """The criterion and, with `slopes`, the gradient in ρ of REML."""
        fitted, score, count = self.fit(x), self.score, len(self.groups)
        objective, flat = fitted.objective, np.zeros((count, count))
        gradients = np.zeros((2, count))
        if not score.marginal:
            # n − EDF is NaN where cancellation has taken its digits.
            rest = score.n - fitted.edf if score.name == "ubre" else fitted.residual_df
            deviance, residual_df = (Jet(v, gradients[0], flat) for v in (fitted.deviance, rest))
            return score(Sums(deviance, residual_df, deviance, deviance, 0))
        if slopes:
            gradients = self._gradients(fitted, self._lambdas(x)) @ self.groups.T
        total = fitted.deviance + fitted.solution.penalty + fitted.outcome.penalty
        penalised = Jet(total, gradients[0], flat)
        determinants = Jet(fitted.sweeps.log_determinant(fitted.outcome.parts), gradients[1], flat)
        nullity = fitted.system.rank - int(np.count_nonzero(fitted.system.penalty))
        if self._parameter or not (score.known_scale or objective.likelihood.normal_scale):
            profile = Profile(objective, score, False, FINE)
            misfit = profile(penalised, nullity, fitted.solution.theta, fitted.deviance)
            return misfit + determinants * 0.5
        return score(Sums(penalised, penalised, penalised, determinants, nullity))

    def value(self, x: Floats) -> float:
        """The criterion, and NaN where it has none."""
        try:
            return self._jet(x, slopes=False).value
        except Failure:
            return math.nan

    def slope(self, x: Floats) -> tuple[float, Floats]:
        """The value and the gradient. What has no formula here comes from differences."""
        jet = self._jet(x, slopes=True)
        known = jet.gradient if self.score.marginal else np.zeros(0)
        moves = _STEP * np.eye(len(x))[len(known) :]
        rest = [(self.value(x + move) - self.value(x - move)) / (2 * _STEP) for move in moves]
        return jet.value, np.nan_to_num(np.append(known, rest))

    def curvature(
        self, x: Floats, measure: Callable[[SplineFit], Floats] = lambda _: np.zeros(0)
    ) -> tuple[Floats, Floats]:
        """The Hessian, and the gradient of a `measure` of the fit, both by differences."""

        def both(x: Floats) -> Floats:
            measured = measure(self.fit(x))
            return np.append(self.slope(x)[1], measured)

        changes = [both(x + move) - both(x - move) for move in _STEP * np.eye(len(x))]
        rows, slopes = np.split(np.array(changes) / (2 * _STEP), [len(x)], axis=1)
        # Of an entry's two estimates, the one from the flatter variable's slope has less noise.
        flatter = abs(rows.diagonal())[:, None] >= abs(rows.diagonal())
        return np.where(flatter, rows, rows.T), slopes
