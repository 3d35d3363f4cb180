"""The uncertainty of a smoothing spline at any x, in O(n) time.

Given the dense terms' coefficients, the spline has the covariance H⁻¹ of a spline alone. Those
coefficients vary as θ + Cz for standard normal z, and the spline then moves by −SBCz, where S is
the smoother. So a variance is the spline's *own*, plus a sum of squares over the columns of C.

The filter knows every curve, and not only the splines with these knots. What it allows for bending
between the knots is the variance that is left when f is pinned at them, and that is subtracted.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    concatenate,
    to_double,
)
from exactgam.engines.smoothing_spline import kernels
from exactgam.engines.smoothing_spline.smoother import Knots, Smoother, difference
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_DENSE_KNOTS

_PINNED = 1e100
"""A weight that holds f at a knot, in the filter's units with λ near 1."""

_ROUGHEST = 1e-22
"""The least λ, over the cube of the widest gap, at which subtracting the bending leaves digits."""


@dataclass(frozen=True)
class Posterior:
    """A spline's knots `x`, each with its Fisher weight and its count of rows.

    Each row of `columns` is smoothed to give a curve. The first gives the fit, the others the
    spline's move with each column of C. `term` is None if only the spline's mean is in the model.
    """

    term: int | None
    x: Numbers
    weights: Floats
    counts: Floats
    lam: float
    columns: Floats

    @cached_property
    def smoother(self) -> Smoother:
        """No weight in it is 0, so that H⁻¹u is the smooth of u over the weights."""
        weights = np.maximum(self.weights, 1e-60 * self.weights.max())
        return Smoother(Knots(self.x, np.arange(len(weights))), weights)

    @cached_property
    def shares(self) -> Floats:
        """The mean of a curve over the training rows is its values times these."""
        return np.asarray(self.counts / self.counts.sum())

    def solve(self, u: Floats, precise: bool = True) -> Floats:
        """H⁻¹u."""
        return self.smoother(u / self.smoother.weights, self.lam, precise).values

    @cached_property
    def _with_mean(self) -> Floats:
        return self.solve(self.shares)

    def means(self, columns: Floats) -> Floats:
        """The mean of the smooth of each."""
        return np.asarray(columns @ (self.smoother.weights * self._with_mean))

    @property
    def mean_variance(self) -> float:
        """The own variance of the spline's mean."""
        return float(self.shares @ self._with_mean)


class AtPoints:
    """The spline's derivative of some `order` at some points, less its mean if `centred`.

    The points join the knots, with no weight, so each result is a pass of the filter.
    """

    def __init__(self, spline: Posterior, points: Numbers, order: int, centred: bool) -> None:
        if order > 2:
            raise InputError('a large bs="ss" term has derivatives of order 1 and 2 only')
        self._spline, self._order, self._centred = spline, order, centred and not order
        size, self._points = points.shape[0], points
        knots = Knots.of(concatenate([points, spline.x]))
        self._smoother = Smoother(knots, np.append(np.zeros(size), spline.smoother.weights))
        self._at, self._knots = knots.index[:size], knots.index[size:]

    def _smooth(self, column: Floats, precise: bool = True) -> Floats:
        data = np.zeros(len(self._smoother.weights))
        data[self._knots] = column
        own = self._smoother(data, self._spline.lam, precise)
        return (own.values, own.slopes, own.curvatures)[self._order][self._at]

    def smooth(self, column: Floats) -> Floats:
        """The curve that a row of `Posterior.columns` gives."""
        return self._smooth(column) - (self._spline.means(column) if self._centred else 0.0)

    def _filtered(self, weights: Floats, q: float) -> DoubleDouble:
        out = np.empty((kernels.ALL_ROWS, len(weights)))
        kernels.smooth(self._smoother.gaps, weights, 0 * weights, (q, 0.0), out)
        return DoubleDouble(*(out[k, self._at] for k in kernels.VARIANCES[self._order]))

    def _pointwise(self) -> Floats:
        smoother, real = self._smoother, self._smoother.weights > 0
        lam, on_knots = smoother.to_unit(self._spline.lam), real[self._at] & (not self._order)
        variances = np.zeros(len(self._at))
        if on_knots.any():
            variances = self._filtered(smoother.unit_weights, 1 / lam).hi
        if not on_knots.all():
            q = 1 / max(lam, _ROUGHEST * self._spline.smoother.gaps.max() ** 3)
            # The pinned variance is in proportion to q, which must be the same to the last bit.
            fraction, exponent = math.frexp(q)
            bending = self._filtered(np.where(real, _PINNED, 0.0), fraction) * math.ldexp(
                bool(q), exponent
            )
            between = (self._filtered(smoother.unit_weights, q) - bending).hi
            variances = np.where(on_knots, variances, between)
        return np.asarray(variances / smoother.heaviest / smoother.length ** (2 * self._order))

    def _less_mean(self) -> Floats:
        """Half of what centring takes from each point's variance."""
        spline = self._spline
        if not self._centred:
            return np.zeros(len(self._at))
        return self._smooth(spline.shares / spline.smoother.weights) - spline.mean_variance / 2

    def variances(self) -> Floats:
        """The own variance at each point."""
        if self._order == 2:
            return np.asarray((self.root() ** 2).sum(axis=1))
        return self._pointwise() - 2 * self._less_mean()

    def root(self) -> Floats:
        """K with KKᵀ the own covariance of the points. Each distinct one costs a pass."""
        _, first, back = np.unique(self._at, return_index=True, return_inverse=True)
        if len(first) > MAX_DENSE_KNOTS:
            raise LimitError(
                'with a large bs="ss" term, draws, simultaneous bands and second derivatives take '
                f"up to {MAX_DENSE_KNOTS:,} distinct values, and there are {len(first):,}"
            )
        spline, mean = self._spline, self._less_mean()[first]
        basis, weights = _Cardinal(spline.x), spline.smoother.weights
        rows = (basis.row(self._points[i : i + 1], self._order) for i in first)
        covariance = np.array([self._smooth(row / weights)[first] for row in rows])
        values, vectors = np.linalg.eigh(covariance - mean - mean[:, None])
        return np.asarray((vectors * np.sqrt(np.maximum(values, 0)))[back])


class _Cardinal:
    """The natural splines that are 1 at one knot and 0 at the others.

    In Reinsch's notation, the second derivatives at the inner knots are R⁻¹Qᵀ times the values.
    """

    def __init__(self, x: Numbers) -> None:
        from scipy.linalg import cholesky_banded

        self._x, self._gaps = x, (h := difference(x[1:], x[:-1]))
        self._factor = cholesky_banded([h[:-1] / 6, (h[:-1] + h[1:]) / 3])

    def row(self, point: Numbers, order: int) -> Floats:
        """The derivative of each at one point."""
        from scipy.linalg import cho_solve_banded

        x, gaps = self._x, self._gaps
        i = int(np.clip(np.searchsorted(to_double(x), to_double(point)[0]) - 1, 0, len(gaps) - 1))
        h, past = gaps[i], float(difference(point, x[i : i + 1])[0])
        ends, signs = np.array([h - past, past]) / h, np.array([-1.0, 1.0])
        inside = ends.clip(0, 1)
        slope = (3 * inside**2 - 1) / 6
        bend = (inside**3 - inside) / 6 + slope * (ends - inside)
        on_values, on_bends = np.zeros((2, len(gaps) + 1))
        on_values[i : i + 2] = (ends, signs / h, 0.0)[order]
        on_bends[i : i + 2] = (h * h * bend, h * signs * slope, inside)[order]
        pulled = np.pad(cho_solve_banded((self._factor, False), on_bends[1:-1]), 1)
        return np.asarray(on_values + np.diff(np.pad(np.diff(pulled) / gaps, 1)))
