"""The upper tails of the distributions that tests refer to."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from exactgam.engines.arithmetic.arrays import Floats


@np.errstate(all="ignore")
def mixture_tail(
    x: float,
    weights: Sequence[float] | Floats,
    residual_df: float | None,
    counts: Floats | None = None,
) -> float:
    """P(Σ aᵢχ²₁ > x·χ²_d/d) for positive `weights` a, with d = `residual_df`. None means d = ∞.

    Each weight is taken `counts` times, if those are given.

    This is the inversion integral of M(s)/s, for the moment generating function M of the
    difference of the two sides. The path is a hyperbola through the integrand's saddle point. Along
    it nothing cancels, so that a tiny probability keeps its digits.

    >>> round(mixture_tail(3.841458820694124, [1.0], None), 12)
    0.05
    """
    top = max(weights)
    a, x = 2 * np.asarray(weights) / top, x / top
    a, index = np.unique(a, return_inverse=True)
    times = np.bincount(index, counts)
    if x <= 1e-40:
        return 1.0
    b = 0.0 if residual_df is None else 2 * x / residual_df
    # The saddle on the negative side gives the lower tail, which is the smaller below the mean.
    upper = x > times @ a / 2
    end = 0.5 if upper else -min(1 / b if b else math.inf, (times.sum() + 4) / x)

    def slope(share: float) -> float:
        s = share * end
        return float(times @ (a * s / (1 - a * s)) / 2 - x * s / (1 + b * s) - 1)

    low, high = 0.0, 1 - 1e-12
    if slope(high) < 0:
        return 0.0 if upper else 1.0
    while high - low > 1e-3 * min(low, 1 - high):  # Any path near the saddle serves.
        middle = (low + high) / 2
        low, high = (middle, high) if slope(middle) < 0 else (low, middle)
    saddle = end * low
    curvature = times @ (a / (1 - a * saddle)) ** 2 / 2 + x * b / (1 + b * saddle) ** 2
    width = (curvature + saddle**-2) ** -0.5

    def integrand(lean: float, u: Floats) -> tuple[Floats, Floats]:
        """Its imaginary part along the path, and the logarithm of |M| there."""
        s = saddle + width * (lean * (np.cosh(u) - 1) + 1j * np.sinh(u))
        logs = _log1p(-np.outer(s, a)) @ (times / -2)
        logs -= x * s if residual_df is None else residual_df / 2 * _log1p(b * s)
        return (np.exp(logs) / s * (lean * np.sinh(u) + 1j * np.cosh(u))).imag, logs.real

    # Leaning the path damps the oscillation of a few terms, but makes a product of many grow.
    for lean, step in ((0.4, 0.05), (0.1, 0.02), (0.0, 0.01), (0.0, 0.002)):
        coarse = integrand(lean, np.arange(90.0))[1]
        reach = 1 + np.flatnonzero(coarse > coarse[0] - 40)[-1]
        values, logs = integrand(lean, np.arange(0, reach, step))
        values[0] /= 2
        # The trapezoidal rule squares its error when the step is halved.
        settled = abs(values[::2].sum() - values[1::2].sum()) <= 1e-8 * abs(values.sum())
        if settled and logs.max() <= logs[0] + 0.1:
            break
    return float(np.clip(values.sum() * width * step / math.pi + (not upper), 0, 1))


def _log1p(z: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """NumPy's complex log1p loses the digits of a small z."""
    near = np.log1p(z.real * (2 + z.real) + z.imag**2) / 2
    modulus = np.where(near > -0.5, near, np.log(abs(1 + z)))
    return np.asarray(modulus + 1j * np.arctan2(z.imag, 1 + z.real))


def chi_squared_tail(x: float, df: float, residual_df: float | None) -> float:
    """P(χ²_df > x·χ²_d/d): the tail of a χ² or, where d = `residual_df` is given, of an F."""
    from scipy.special import chdtrc, fdtrc

    x = max(x, 0.0)
    return float(chdtrc(df, x) if residual_df is None else fdtrc(df, residual_df, x / df))
