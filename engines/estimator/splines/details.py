"""The `Details` of a fit with an O(n) smoothing spline, and the spline's `Posterior`."""

import math
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.data.rows import TableRows
from exactgam.engines.estimator.inference.details import FitDetails, RawCorrection
from exactgam.engines.estimator.inference.identify import Rule, rule
from exactgam.engines.smoothing_spline.criterion import Criterion
from exactgam.engines.smoothing_spline.fitting import SplineFit
from exactgam.engines.smoothing_spline.posterior import Posterior
from exactgam.engines.smoothing_spline.term_tests import SplineTests
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.selection import Choice, Chosen

_FLAT = 1e-6
"""A criterion that curves less than this in log λ has a λ that is as good as 0 or ∞."""


class SplineDetails(FitDetails):
    """`root` is that of the dense terms' coefficients, with the spline integrated out."""

    _fit: SplineFit

    def __init__(self, fit: SplineFit, picked: Rule | None) -> None:
        super().__init__(fit, picked, None)
        ((term, knots, lam),) = fit.sweeps.splines
        block, self._term = fit.block, term
        columns = np.empty((1 + block.root.shape[1], len(knots)))
        columns[0] = self._data(fit)
        for k, column in enumerate(block.columns(block.root), 1):
            columns[k] = -block.smoother.means(column)[0]
        counts = np.bincount(knots.index).astype(np.float64)
        self.posterior = Posterior(term, knots.x, block.smoother.weights, counts, lam, columns)

    def _data(self, fit: SplineFit) -> Floats:
        """The values at the knots whose smooth, at this fit's λ and Fisher weights, is a spline.

        The spline g is that of any `fit`, and λKg is its weights times its residuals.
        """
        own, weights = fit.outcome.parts[0].smoothed, self._fit.block.smoother.weights
        lam, other = (each.sweeps.splines[0].lam for each in (self._fit, fit))
        pull = fit.sweeps.newton.smoother.weights * own.residuals * (lam == other or lam / other)
        return np.asarray(own.values + pull / np.where(weights > 0, weights, 1.0))

    @cached_property
    def _working_root(self) -> Numbers:
        root = self._fit.block.root
        return root if self._rule is None else self._rule(root)

    @cached_property
    def root(self) -> Numbers:
        return self._coordinates.to_raw(self._working_root)

    @cached_property
    def _term_tests(self) -> SplineTests:
        return SplineTests(self._fit, to_double(self._working_root), self.posterior)

    @cached_property
    def coefficients(self) -> list[Floats]:
        """The spline's are its centred values at the knots."""
        fit, own = self._fit, self._coordinates.columns[self._term]
        values = fit.outcome.parts[0].smoothed.values
        values = values + to_double(fit.solution.theta)[own][0] * fit.block.line
        found = list(super().coefficients)
        found[self._term] = values - self.posterior.shares @ values
        return found

    def _measure(self, fit: SplineFit) -> Floats:
        """All that `correction` needs the derivatives of."""
        total = fit.deviance + fit.solution.penalty + fit.outcome.penalty
        theta, chosen = fit.solution.theta, rule(fit)
        raw = fit.objective.coordinates.to_raw(chosen(theta) if chosen else theta)
        return np.concatenate([[np.log(total)], to_double(raw), self._data(fit)])

    @cached_property
    def correction(self) -> RawCorrection | None:
        """As `smoothness.correction`, with derivatives in log λ from differences of whole fits."""
        fit, choice, scale = self._fit, self._fit.choice or Choice(), self._fit.scale
        if not (choice.criterion == "reml" and scale) or choice.df is not None:
            return None
        lambdas = np.array([float(lam) for lam in fit.model.lambdas])
        free = (lambdas > 0) & (lambdas < math.inf)
        if fit.chosen and fit.chosen.changed.any():
            free &= fit.chosen.selected
        if any(free[k] for k in self._coordinates.tied):
            return None
        posed = fit.model.model_copy(
            update={"family_parameter": fit.objective.model.family_parameter}
        )
        near = replace(fit, chosen=Chosen(lambdas, free, free, False))
        criterion = Criterion(
            posed, cast(TableRows, fit.objective.rows), fit.sweeps.splines[0], choice, near
        )
        size, count = 1 + fit.objective.layout.size, int(free.sum())
        hessian, slopes = np.zeros((0, 0)), np.zeros((0, size + len(self.posterior.weights)))
        try:
            with np.errstate(all="ignore"):
                if count:
                    hessian, slopes = criterion.curvature(criterion.start, self._measure)
            kept = abs(hessian.diagonal()) > _FLAT
            whitener = np.linalg.inv(np.linalg.cholesky(hessian[kept][:, kept])).T
        except (Failure, np.linalg.LinAlgError):
            return None
        own = whitener[: kept[:count].sum()]
        moves = own.T @ slopes[:count][kept[:count]]
        root, curves = moves[:, 1:size].T, moves[:, size:]
        block, gain = fit.block, 0.0
        for raw, curve in zip(root.T, curves, strict=True):
            eta = block.dense.rows.dot(block.dense.reader, raw.copy())
            eta += block.smoother(curve, block.lam).values[block.index]
            gain += float(block.dense.w @ eta**2) / scale
        score = criterion.score
        spread = ((not score.known_scale) * slopes[kept, 0] @ whitener - own) ** 2
        nullity = fit.system.rank - int(np.count_nonzero(fit.system.penalty))
        variances = spread.sum(axis=1)
        variances += (not score.known_scale) * 2 * score.gamma / score.freedom(nullity)
        errors = dict(zip(np.flatnonzero(free)[kept[:count]], variances**0.5, strict=True))
        each = [float(errors[k]) if k in errors else None for k in range(len(lambdas))]
        last = (2 / fit.residual_df) ** 0.5 if fit.residual_df > 0 else None
        edf = fit.edf + min(gain, self._term_tests.activity) if gain else fit.edf
        return RawCorrection(root, edf, [*each, last], curves)
