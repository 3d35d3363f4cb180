"""Choose the λ of a lone Gaussian smoothing spline, many values to a pass of the filter.

Every criterion is analytic in ρ = log λ within π of the real line. So a grid of unit steps misses
no valley, and a polynomial through Chebyshev points gives a valley's floor to rounding.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.polynomial.chebyshev import chebpts1

from exactgam.engines.arithmetic.arrays import EPSILON, Floats
from exactgam.engines.arithmetic.threads import cores
from exactgam.engines.smoothing_spline import kernels
from exactgam.engines.smoothing_spline.arithmetic import LANES
from exactgam.engines.smoothing_spline.smoother import LEAST_LAMBDA, Smoother, power_of_two
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.selection import Choice
from exactgam.engines.solvers.selection.criteria import Score, Sums
from exactgam.errors import InputError

_NODES = chebpts1(LANES)
_LOWEST = math.log(LEAST_LAMBDA) + 2

_FLAT = 12.0
"""The first scan reaches this far in ρ past the λ at which the penalty starts to shrink the
roughest curve, and past that at which it has shrunk the smoothest."""


def span(smoother: Smoother) -> tuple[float, float]:
    """The two ρ, in the filter's units, beyond which the fit has all but stopped changing."""
    softest = smoother.unit_weights.sum() * smoother.gaps.sum() ** 3 / 100
    return max(-math.log(smoother.stiffest) - _FLAT, _LOWEST), math.log(softest) + _FLAT


class _Profile:
    """The fit's sums as functions of ρ in the filter's units, with y less its straight line."""

    def __init__(self, smoother: Smoother, y: Floats) -> None:
        self.smoother, self.n = smoother, smoother.rows
        w, x = smoother.unit_weights, np.cumsum(smoother.gaps[:-1])
        means, apart = smoother.means(y)
        size = power_of_two(abs(y[smoother.row_weights > 0]).max())
        self.y, x = np.where(w > 0, means / size, 0.0), x - np.average(x, weights=w)
        self.y -= np.average(self.y, weights=w)
        self.y -= x * ((w * x * self.y).sum() / (w * x * x).sum())
        self.scatter = float((smoother.row_weights * (apart / size) ** 2).sum()) / smoother.heaviest
        self.straight = (w * self.y**2).sum() <= w.sum() * (8 * EPSILON) ** 2
        self.unit = size * size * smoother.heaviest
        self.low, self.high = span(smoother)

    def sums(self, rho: Floats) -> Floats:
        """The rows are the deviance, the penalty, the EDF and n − EDF."""
        smoother, nothing = self.smoother, np.empty((0, 0))

        def run(flexibility: list[float]) -> Floats:
            arguments = (smoother.gaps, smoother.unit_weights, self.y, tuple(flexibility))
            return np.asarray(kernels.smooth(*arguments, nothing))

        batches = np.resize(np.exp(-rho), (-(-len(rho) // LANES), LANES)).tolist()
        if len(self.y) < 20_000:
            parts = list(map(run, batches))
        else:
            with ThreadPoolExecutor(cores()) as pool:
                parts = list(pool.map(run, batches))
        beside = np.array([[self.scatter], [0], [0], [self.n - smoother.seen]])
        return np.asarray(np.concatenate(parts, axis=1)[:, : len(rho)] + beside)

    def score(self, score: Score, rho: Floats) -> Floats:
        """A criterion, less a constant that may differ from call to call."""
        deviance, penalty, edf, residual_df = self.sums(rho)
        determinants = 0 * rho
        if score.marginal:  # Their derivative in ρ is 2 − EDF.
            from scipy.interpolate import make_interp_spline

            slope = make_interp_spline(rho, 2 - edf, k=LANES - 1 if len(rho) == LANES else 7)
            determinants = slope.antiderivative()(rho)
        # Only UBRE depends on the units of y.
        stated = deviance * self.unit if score.name == "ubre" else deviance
        # With no noise in y, rounding can leave a tiny penalty negative.
        return score(Sums(stated, residual_df, deviance + abs(penalty), determinants, 2))

    def excess(self, df: float, rho: Floats) -> Floats:
        """The log of the odds at which the EDF is between its limits, less that of `df`."""
        _, _, edf, rest = self.sums(rho)
        seen = self.smoother.seen
        spare = np.maximum(rest - (self.n - seen), 1e-300)
        return np.asarray(np.log(np.maximum(edf - 2, 1e-300) / spare * (seen - df) / (df - 2)))


def _near(function: Callable[[Floats], Floats], rho: float) -> Chebyshev:
    """A function within 1 of ρ, as a polynomial in the distance."""
    return Chebyshev.fit(_NODES, function(rho + _NODES), LANES - 1, domain=(-1, 1))


def _real_roots(polynomial: Chebyshev) -> Floats:
    roots = polynomial.roots()
    return np.asarray(roots.real[(roots.imag == 0) & (abs(roots.real) <= 1)])


def minimum(criterion: Callable[[Floats], Floats], lows: list[float], high: float, n: int) -> float:
    """The best ρ of a criterion on the scale of n rows' log-likelihood; ∞ if it is past `high`.

    The scan reaches down to each of `lows` in turn, while the best is at its lower end.
    """
    for low in lows:
        rho = np.arange(high, min(low, high - LANES - 1), -1.0)[::-1]
        values = criterion(rho)
        # GCV has no value where γ·EDF reaches n, which can only be at the rough end.
        first = int(np.isnan(values).argmin())
        rho, values = rho[first:], values[first:]
        if not np.isfinite(values).all():
            raise Failure("non_finite", "the criterion for λ overflows")
        noise = 1e-13 * (n + abs(values.min()))
        if values[0] > values.min() + noise:
            break
    before, here, after = values[:-2], values[1:-1], values[2:]
    # Between its neighbours a valley's floor is lower than the grid's by less than its depth.
    depth = np.maximum(before, after) - here
    valleys = (here < before) & (here <= after) & (depth > noise) & (here - depth <= values.min())
    found = [(values[-1] - noise, math.inf), (values[0] - noise, rho[0])]
    for i in 1 + np.flatnonzero(valleys):
        curve = _near(criterion, rho[i])
        best = min([0.0, *_real_roots(curve.deriv())], key=curve)
        found.append((values[i] + curve(best) - curve(0.0), rho[i] + best))
    return float(min(found)[1])


def _match(profile: _Profile, df: float) -> float:
    most = profile.smoother.seen
    if not 2 <= df <= most:
        raise InputError(f"no λ gives {df:g} degrees of freedom: they run from 2 to {most}")
    if df in (2, most):
        return math.inf if df == 2 else -math.inf
    low, high = max(profile.low - 24, _LOWEST), profile.high + 24
    while high - low > 1:
        rho = np.linspace(low, high, LANES + 2)
        above = np.count_nonzero(profile.excess(df, rho[1:-1]) > 0)
        low, high = rho[above], rho[above + 1]
    curve = _near(lambda rho: profile.excess(df, rho), low)
    return float(low + min([0.0, *_real_roots(curve)], key=lambda at: abs(curve(at))))


def choose(smoother: Smoother, y: Floats, choice: Choice) -> float:
    """The λ that is best over its whole range, which may be ∞, or that gives `choice.df`.

    Where smaller is always better, it is so small that the fit is that of λ = 0.
    """
    profile = _Profile(smoother, y)
    if choice.df is not None:
        rho = _match(profile, choice.df)
    elif profile.straight or smoother.seen == 2:
        rho = math.inf
    else:
        # With replicates that nearly agree, the optimum can lie far down the flat.
        lows = [profile.low, max(profile.low - 80, _LOWEST)]
        score = Score(choice.criterion, profile.n, False, choice.gamma, floor=0.0)
        rho = minimum(partial(profile.score, score), lows, profile.high, profile.n)
    return smoother.from_unit(math.exp(rho))
