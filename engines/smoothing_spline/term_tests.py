"""The tests of `engines.term_tests`, for a fit with one O(n) smoothing spline."""

import math
from functools import cached_property

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.smoothing_spline.fitting import SplineFit
from exactgam.engines.smoothing_spline.joint import Block
from exactgam.engines.smoothing_spline.posterior import Posterior
from exactgam.engines.term_tests import TermTest, TermTests, wald_test

_MOST_WORK = 2e10
"""The spline's own test needs about 3·EDF Lanczos vectors, and knots × vectors² operations."""


class SplineTests(TermTests):
    """The dense terms are tested in a small model that has the same posterior for them.

    In it, the spline is confined to the smooths of the dense columns, since it moves with the dense
    coefficients along those alone. `root` is C in working coordinates.
    """

    def __init__(self, fit: SplineFit, root: Floats, posterior: Posterior) -> None:
        super().__init__(fit, root)
        self._spline, self._posterior, self._block = fit, posterior, (block := fit.block)
        dense, weights, columns = block.dense, posterior.weights, posterior.columns[1:]
        curves, pulls, roughness = np.empty_like(columns), [], np.zeros((len(columns),) * 2)
        for k, column in enumerate(columns):
            own = block.smoother(column, block.lam)
            curves[k] = own.values
            roughness[k, : k + 1] = curves[: k + 1] @ (weights * own.residuals)
            pulls.append(dense.pull(dense.w * own.values[block.index], False).hi)
        penalties, turn = np.linalg.eigh(roughness)
        cross = turn.T @ np.reshape(pulls, (len(columns), len(root)))
        among = turn.T @ (curves * weights @ curves.T) @ turn
        self._gram = np.block([[dense.gram.hi, cross.T], [cross, among]])
        self._root, self._curves = np.vstack([root, turn.T]), curves
        self._penalty = np.append(self._penalty, np.maximum(penalties, 0))
        self._theta, self._means, self._random = (
            np.pad(own, (0, len(columns))) for own in (self._theta, self._means, self._random)
        )

    @cached_property
    def _shrunk(self) -> Floats:
        shrinkage = np.sqrt(self._penalty)[:, None] * self._root
        return np.asarray(shrinkage[: len(self._block.dense.penalty)] @ shrinkage.T)

    @cached_property
    def _own_activity(self) -> float:
        """−∂EDF/∂log λ for the spline's λ, at these weights."""
        spline, step = self._spline.sweeps.splines[0], 1e-4
        moved = (spline._replace(lam=spline.lam * math.exp(side)) for side in (-step, step))
        with np.errstate(all="ignore"):
            rough, smooth = (Block(self._block.dense, own).freedom.edf for own in moved)
        return max((rough - smooth) / (2 * step), 0.0)

    @property
    def activity(self) -> float:
        """tr(F − F²), for the whole model."""
        return self._own_activity + float(self._shrunk.trace() - (self._shrunk**2).sum())

    def test(self, own: slice, edf: float) -> TermTest | None:
        """The spline's is None if its EDF is too great for the work that the test may take."""
        from scipy.sparse.linalg import LinearOperator, eigsh

        fit, posterior, line = self._spline, self._posterior, self._block.line
        if own != fit.objective.coordinates.columns[fit.sweeps.splines[0].term]:
            return super().test(own, edf)
        rank, count = edf + self._own_activity, len(line)
        vectors = min(3 * int(rank) + 12, count)
        if not fit.scale or count * vectors**2 > _MOST_WORK:
            return None
        shares, roots, slopes = posterior.shares, np.sqrt(posterior.weights), self._root[own][0]

        def covariance(v: Floats) -> Floats:
            """That of the centred term's values at the knots, each times the root of its weight."""
            u = roots * v - shares * (roots @ v)
            z = self._curves @ u + slopes * (line @ u)
            values = posterior.solve(u, False) + z @ self._curves + (slopes @ z) * line
            return np.asarray(roots * (values - shares @ values))

        if vectors == count:
            variances, components = np.linalg.eigh(np.array([*map(covariance, np.eye(count))]))
        else:
            operator = LinearOperator((count, count), covariance, dtype=np.float64)
            start = np.random.default_rng(0).standard_normal(count)
            variances, components = eigsh(operator, int(rank) + 1, v0=start, ncv=vectors, tol=1e-10)
        f = fit.outcome.parts[0].smoothed.values + to_double(fit.solution.theta)[own][0] * line
        f, sizes = roots * (f - shares @ f), np.sqrt(np.maximum(variances[::-1], 0))
        return wald_test((f @ components)[::-1], sizes, rank, fit.scale, self._residual_df)
