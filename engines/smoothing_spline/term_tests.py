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
from exactgam.limits import MAX_DENSE_KNOTS

_MOST_WORK = 1e8
"""The spline's own test needs about 3·EDF Lanczos vectors, and knots × vectors² steps."""

_KNOTS_EACH = 8
"""Past that, each principal component gets this many knots to be drawn with."""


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
        self._eliminated = None  # The spline ties all the levels of a factor together.
        self._root, self._dense_root, self._curves = np.vstack([root, turn.T]), root, curves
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
        """The spline's is None if its EDF is too great for either way to its components."""
        fit, posterior, line = self._spline, self._posterior, self._block.line
        if own != fit.objective.coordinates.columns[fit.sweeps.splines[0].term]:
            return super().test(own, edf)
        rank = edf + self._own_activity
        vectors = min(3 * int(rank) + 12, len(line))
        exact = vectors <= 40 or len(line) * vectors**2 <= _MOST_WORK
        if not fit.scale or not (exact or _KNOTS_EACH * rank <= 2 * MAX_DENSE_KNOTS):
            return None
        moves = self._curves + np.outer(self._dense_root[own.start], line)
        f = fit.outcome.parts[0].smoothed.values + to_double(fit.solution.theta)[own][0] * line
        f -= posterior.shares @ f
        if exact:
            variances, scores = _by_lanczos(posterior, moves, f, int(rank) + 1, vectors)
        else:
            variances, scores = _by_projection(posterior, moves, f, _KNOTS_EACH * int(rank))
        sizes = np.sqrt(np.maximum(variances[::-1], 0))
        return wald_test(scores[::-1], sizes, rank, fit.scale, self._residual_df)


def _by_lanczos(
    spline: Posterior, moves: Floats, f: Floats, count: int, vectors: int
) -> tuple[Floats, Floats]:
    """The variances of the centred term's leading principal components, and its scores on them.

    The term's values at the knots are f, and their covariance is H⁻¹ + `moves`ᵀ·`moves`.
    """
    from scipy.sparse.linalg import LinearOperator, eigsh

    shares, roots, size = spline.shares, np.sqrt(spline.weights), len(f)

    def covariance(v: Floats) -> Floats:
        u = roots * v - shares * (roots @ v)
        values = spline.solve(u, False) + (moves @ u) @ moves
        return np.asarray(roots * (values - shares @ values))

    if vectors == size:
        variances, components = np.linalg.eigh(np.array([*map(covariance, np.eye(size))]))
    else:
        operator = LinearOperator((size, size), covariance, dtype=np.float64)
        start = np.random.default_rng(0).standard_normal(size)
        variances, components = eigsh(operator, count, v0=start, ncv=vectors, tol=1e-10)
    return variances, (roots * f) @ components


def _by_projection(
    spline: Posterior, moves: Floats, f: Floats, knots: int
) -> tuple[Floats, Floats]:
    """The same by the Rayleigh–Ritz method, among the splines that have fewer knots.

    The leading ones are smooth, so the error falls as the fourth power of the knots' spacing.
    """
    from scipy.interpolate import BSpline

    smoother, w = spline.smoother, spline.weights
    x, reach = np.cumsum(smoother.gaps[:-1]), np.cumsum(smoother.gaps[:-1] ** 0.75 * w**0.25)
    places = np.unique(np.append(np.interp(np.linspace(0, reach[-1], knots), reach, x), x[[0, -1]]))
    padded, h = np.pad(places, 3, mode="edge"), np.diff(places)[:, None]
    basis, bends = (
        BSpline.design_matrix(x, padded, 3),
        BSpline(padded, np.eye(len(h) + 3), 3)(places, 2),
    )
    # ∫f″² over a span, from the mean of f″ there and its change.
    rough = np.vstack(
        [(bends[1:] + bends[:-1]) * (h / 4) ** 0.5, np.diff(bends, axis=0) * (h / 12) ** 0.5]
    )
    gram = (basis.T @ basis.multiply(w[:, None])).toarray()
    sizes, vectors = np.linalg.eigh(gram)
    kept = sizes > 1e-13 * sizes[-1]
    root, whiten = vectors[:, kept] * sizes[kept] ** 0.5, vectors[:, kept] / sizes[kept] ** 0.5
    hessian = gram + spline.lam / smoother.length**3 * (rough.T @ rough)
    root -= np.outer(basis.T @ spline.shares, root.sum(axis=0))  # B-splines sum to 1.
    moves = (moves - (moves @ spline.shares)[:, None]) * w @ basis @ whiten
    variances, components = np.linalg.eigh(
        root.T @ np.linalg.solve(hessian, root) + moves.T @ moves
    )
    return variances, (w * f) @ basis @ whiten @ components
