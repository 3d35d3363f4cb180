"""The step of the search in ρ = log λ: Newton's, and two corrections that save trials."""

import math

import numpy as np

from exactgam.engines.arithmetic import dense
from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.simd import kernel, step


@kernel
def _downhill(slopes: Floats, values: Floats, vectors: Floats, move: Floats) -> None:
    least = 1e-300
    for i in range(len(values)):
        least = max(least, 1e-14 * abs(values[i]))
    for i in range(len(values)):
        slope = 0.0
        for j in range(len(values)):
            slope += vectors[i, j] * slopes[j]
        length = slope / max(abs(values[i]), least, abs(slope) / 4)
        for j in range(len(values)):
            move[j] = move[j] - length * vectors[i, j]


def newton(gradient: Floats, hessian: Floats, moving: list[int]) -> Floats:
    """Newton's step in some variables. It goes downhill, and by at most 4, in each eigendirection.

    >>> newton(np.array([1.0, 9.0]), np.diag([-2.0, 1.0]), [0, 1])
    array([-0.5, -4. ])
    """
    move = np.zeros(len(gradient))
    if len(moving) == len(gradient):
        values, vectors = dense.eigen(hessian)
        _downhill(gradient, values, np.ascontiguousarray(vectors), move)
    elif moving:
        own = hessian.take(moving, 0).take(moving, 1)
        move.put(moving, newton(gradient.take(moving), own, moving))
    return move


@step
def _bent(move: float, moved: float, before: float, now: float) -> float:
    """Newton's step in one ρ, given that the last step `moved` changed its curvature from `before`.

    The curvature is taken to go on growing at that exponential rate, as it nearly does.
    """
    if not (abs(move) < min(0.8, abs(moved)) and before > 0 and now > 0):
        return move
    bend = max(-1.0, min(math.log(now / before) / moved, 1.0))
    return math.log1p(bend * move) / bend if bend else move


@step
def _balanced(move: float, slope: float, curvature: float, up: float, up_curvature: float) -> float:
    """A better step in one ρ, far from the minimum. `up` is the rising term's part of the slope.

    That part and the falling one each change about exponentially, so Newton's method gets much
    further on the log of their ratio than on their difference.
    """
    down = up - slope
    if not (0.3 < abs(move) < 6 and up > 0 and down > 0):
        return move
    rate = up_curvature / up - (up_curvature - curvature) / down
    if rate > 0.3:
        return max(-6.0, min(math.log(down / up) / rate, 6.0))
    # The ratio has settled. If the term is nearly gone as well, its λ is on the way to ∞.
    return 5.0 if 1.5 * up < down < 0.25 else move


@kernel
def improve(
    move: Floats, gradient: Floats, hessian: Floats, moved: Floats, before: Floats,
    rising: Floats, rising_hessian: Floats,
) -> tuple[float, float]:  # fmt: skip
    """Apply both corrections to a step, if it then still goes downhill. `rising` may be empty.

    Returns the fall that the gradient promises, and the longest move of any variable.
    """
    better, slope = np.empty(len(move)), 0.0
    for k in range(len(move)):
        own = _bent(move[k], moved[k], before[k, k], hessian[k, k])
        if len(rising):
            own = _balanced(own, gradient[k], hessian[k, k], rising[k], rising_hessian[k, k])
        better[k], slope = own, slope + gradient[k] * own
    gain = longest = 0.0
    for k in range(len(move)):
        move[k] = better[k] if slope < 0 else move[k]
        gain, longest = gain - gradient[k] * move[k], max(longest, abs(move[k]))
    return gain, longest
