"""The variances of a smoothing spline at its knots, with a proven relative error.

This is the filter of `smoothing_spline.kernels` with its divisions left out. A state is then five
numbers that matter only in ratio, and each step is a linear map with no negative coefficient. So
nothing cancels, and the relative errors of the steps add up. See docs/spline-certificate.md.
"""

import math
from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double_double
from exactgam.engines.arithmetic.simd import kernel, plus, step, times
from exactgam.engines.smoothing_spline.smoother import power_of_two

ROUNDINGS = 256
"""A variance errs by at most this many double-double roundings for each knot."""

_LEAST = 1e-120
"""No factor that is not 0 may be smaller, so that no product of two underflows."""

Pair = tuple[float, float]
State = tuple[Pair, Pair, Pair, Pair, Pair]
"""e, a, b, c and d: the information on (f, f′) is [[a, −b], [−b, d]]/e, with determinant c/e."""


@step
def _gain(total: Any, a: Any, b: Any) -> Pair:
    """total + a·b."""
    high, low = times(a[0], a[1], b[0], b[1])
    return plus(total[0], total[1], high, low)


@step
def _product(a: Any, b: Any) -> Pair:
    return _gain((0.0, 0.0), a, b)


@step
def _scaled(a: Any, factor: float) -> Pair:
    return a[0] * factor, a[1] * factor


@step
def _checked(state: State) -> tuple[State, bool]:
    """The state, scaled to within a factor 10⁶ of 1, and whether no part of it is too small."""
    e, a, b, c, d = state
    top, least = 0.0, math.inf
    for part in state:
        top, least = max(top, part[0]), min(least, part[0]) if part[0] else least
    if 1e-6 < top < 1e6:
        return state, least > _LEAST
    by = math.ldexp(1.0, -math.frexp(top)[1])
    return (_scaled(e, by), _scaled(a, by), _scaled(b, by), _scaled(c, by), _scaled(d, by)), (
        least * by > _LEAST
    )


@step
def _observe(state: State, w: float) -> tuple[State, bool]:
    e, a, b, c, d = state
    return _checked((e, _gain(a, e, (w, 0.0)), b, _gain(c, d, (w, 0.0)), d))


@step
def _cross(state: State, h: Any, q: Any, third: Any) -> tuple[State, bool]:
    e, a, b, c, d = state
    square, q1 = _product(h, h), _product(h, q)
    q2 = _product(square, q)
    q3 = _product(_product(q2, h), third)
    e = _gain(_gain(_gain(_gain(e, q1, d), q2, b), q3, a), _scaled(_product(q1, q3), 0.25), c)
    d = _gain(_gain(_gain(d, _scaled(h, 2.0), b), square, a), q3, c)
    return _checked((e, _gain(a, q1, c), _gain(_gain(b, h, a), _scaled(q2, 0.5), c), c, d))


@kernel
def _variances(gaps: Floats, gaps_lo: Floats, w: Floats, q: Pair, third: Pair, out: Floats) -> bool:
    """Gap i lies before knot i, and the first is 0. False if a number was too small."""
    zero, count, sound = (0.0, 0.0), len(w), True
    kept = np.empty((count, 10))
    for backward in (False, True):
        state = ((1.0, 0.0), zero, zero, zero, zero)
        for k in range(count):
            i = count - 1 - k if backward else k
            gap = i + 1 if backward and k else 0 if backward else i
            crossed, first = _cross(state, (gaps[gap], gaps_lo[gap]), q, third)
            state, second = _observe(crossed, w[i])
            sound &= first and second
            if not backward:
                for j in range(5):
                    kept[i, 2 * j], kept[i, 2 * j + 1] = state[j]
                continue
            e, a, b, c, d = crossed
            left = kept[i]
            left_e, left_d = (left[0], left[1]), (left[8], left[9])
            total = _gain(_gain(_product(left_e, c), (left[6], left[7]), e), left_d, a)
            total = _gain(_gain(total, (left[2], left[3]), d), (2 * left[4], 2 * left[5]), b)
            out[i] = _gain(_product(left_d, e), left_e, d)[0] / total[0]
    return sound


def variances(gaps: DoubleDouble, weights: Floats, lam: float) -> Floats | None:
    """diag(H⁻¹), but for `ROUNDINGS` and three roundings to doubles. None if out of range."""
    length, heaviest = power_of_two(gaps.hi.sum()), power_of_two(weights.max())
    gaps, w, unit = gaps.map(lambda part: part / length), weights / heaviest, heaviest * length**3
    q = to_double_double(unit) / lam if lam < math.inf else to_double_double(0.0)
    h, size, third = float(gaps.hi[1:].min()), float(q.hi), to_double_double(1.0) / 3.0
    # The least coefficient of a step is one of these.
    least = [h * h, w[weights > 0].min()]
    least += [h * size, h**3 * size / 3, h**4 * size * size / 12] if lam < math.inf else []
    if not (size < 1e60 and min(least) > _LEAST):
        return None
    out, pairs = np.empty(len(w)), [(float(own.hi), float(own.lo)) for own in (q, third)]
    return out / heaviest if _variances(gaps.hi, gaps.lo, w, pairs[0], pairs[1], out) else None
