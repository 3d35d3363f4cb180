"""The step of the search in ρ = log λ: Newton's, and two corrections that save trials."""

import math

import numpy as np
from scipy.linalg import lapack

from exactgam.engines.arithmetic.arrays import Floats, Integers


def newton(gradient: Floats, hessian: Floats, moving: Integers) -> Floats:
    """Newton's step in some variables. It goes downhill, and by at most 4, in each eigendirection.

    >>> newton(np.array([1.0, 9.0]), np.diag([-2.0, 1.0]), np.arange(2))
    array([-0.5, -4. ])
    """
    step = np.zeros(len(gradient))
    if len(moving):
        values, vectors, _ = lapack.dsyevd(hessian.take(moving, 0).take(moving, 1))
        sizes = abs(values)
        curvature = np.maximum(sizes, 1e-14 * max(sizes[0], sizes[-1]) + 1e-300)
        slope = gradient[moving] @ vectors
        step[moving] = vectors @ (slope / -np.maximum(curvature, abs(slope) / 4))
    return step


def bent(step: float, moved: float, before: float, now: float) -> float:
    """Newton's step in one ρ, given that the last step `moved` changed its curvature from `before`.

    The curvature is taken to go on growing at that exponential rate, as it nearly does.
    """
    if not (abs(step) < min(0.8, abs(moved)) and before > 0 and now > 0):
        return step
    bend = max(-1.0, min(math.log(now / before) / moved, 1.0))
    return math.log1p(bend * step) / bend if bend else step


def balanced(step: float, slope: float, curvature: float, up: float, up_curvature: float) -> float:
    """A better step in one ρ, far from the minimum. `up` is the rising term's part of the slope.

    That part and the falling one each change about exponentially, so Newton's method gets much
    further on the log of their ratio than on their difference.
    """
    down = up - slope
    if not (0.3 < abs(step) < 6 and up > 0 and down > 0):
        return step
    rate = up_curvature / up - (up_curvature - curvature) / down
    if rate > 0.3:
        return max(-6.0, min(math.log(down / up) / rate, 6.0))
    # The ratio has settled. If the term is nearly gone as well, its λ is on the way to ∞.
    return 5.0 if 1.5 * up < down < 0.25 else step
