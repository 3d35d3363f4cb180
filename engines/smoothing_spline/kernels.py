"""The smoothing spline as two information filters on (f, f′), one from each end.

All that the data on one side say of a knot is the quadratic vᵀJv − 2ηᵀv in v = (f, f′), with
J = [[a, −b], [−b, d]] and c = det J. In this form a, b, c and d change by sums and products of
positive numbers alone, so nothing cancels, however close the knots or extreme λ. J = 0 starts a
filter, which leaves the straight line exactly unpenalised.
"""

from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.simd import (
    kernel,
    lane,
    lift,
    load_like,
    plus,
    step,
    store,
    vector,
)
from exactgam.engines.smoothing_spline.arithmetic import rounded

State = tuple[Any, Any, Any, Any, Any, Any]
"""a, b, c, d, η₁ and η₂."""

ROWS, ALL_ROWS = 6, 9
"""How many rows the output of `smooth` has: for a fit, and with all the `VARIANCES`."""

VARIANCES = ((3, 6), (7, 8))
"""The rows that hold the two parts of the variance of f, and of f′."""

_BLOCK = 256
"""Knots between the stored states of the first filter, which is run again to fill each block."""


@step
def _advance(state: State, w: float, y: float, h: float, q: Any) -> tuple[State, Any]:
    """Take in a knot's y, and cross the gap h after it at the least cost in ∫f″²/q.

    Also returns the step's factor of det H⁻¹.
    """
    a, b, c, d, e1, e2 = state
    a, c, e1 = w + a, c + w * d, e1 + w * lift(q, y)
    q1, q2, q3, q4 = h * q, h * h / 2 * q, h * h * h / 3 * q, h * h * h / 12 * q
    shrink = 1.0 / ((1.0 + q1 * d) + (2.0 * q2 * b + q3 * a) + q1 * q4 * c)
    # adj(J)·η is c times the best (f, f′), which the tangent carries across.
    m2 = b * e1 + a * e2
    m1 = d * e1 + b * e2 + h * m2
    moved = b + h * a
    return (
        (a + q1 * c) * shrink,
        (moved + q2 * c) * shrink,
        c * shrink,
        (d + h * (b + moved) + q3 * c) * shrink,
        (e1 + (q1 * m1 - q2 * m2)) * shrink,
        (e2 - h * e1 + (q3 * m2 - q2 * m1)) * shrink,
    ), shrink


@step
def _keep(states: Floats, i: int, state: State) -> None:
    """Write a state to rows 6i to 6i + 5 of an array, one number to a row."""
    for k in range(6):
        store(states, (6 * i + k) * states.shape[1], state[k])


@step
def _kept(states: Floats, i: int, q: Any) -> State:
    width = states.shape[1]
    at = 6 * i * width
    return (
        load_like(states, at, q),
        load_like(states, at + width, q),
        load_like(states, at + 2 * width, q),
        load_like(states, at + 3 * width, q),
        load_like(states, at + 4 * width, q),
        load_like(states, at + 5 * width, q),
    )


@kernel
def smooth(gaps: Floats, w: Floats, y: Floats, flexibility: tuple[float, ...], out: Floats) -> Any:
    """Minimise Σw(y − f)² + ∫f″²/q. Knot i lies between gaps i and i + 1; the outer two are 0.

    `flexibility` is q = 1/λ: one for each lane, or the two parts of a double-double.
    Returns Σw(y − f)², the penalty, the EDF and Σ(1 − leverage) over the knots of positive weight,
    each as the parts of a number like q. The rows of `out`, if it has any, get f, f′, y − f, the
    variance of f, factors whose product is det(λK)₊/det H up to a constant of the gaps, and f″.
    """
    q, count = vector(flexibility), len(w)
    zero, blocks = lift(q, 0.0), (count + _BLOCK - 1) // _BLOCK
    starts = np.empty((6 * blocks, len(flexibility)))
    states = np.empty((6 * _BLOCK, len(flexibility)))
    left = right = (zero, zero, zero, zero, zero, zero)
    rss = penalty = edf = spare = zero
    for block in range(blocks):
        _keep(starts, block, left)
        for i in range(block * _BLOCK, min(block + 1, blocks - 1) * _BLOCK):
            left, _ = _advance(left, w[i], y[i], gaps[i + 1], q)
    for block in range(blocks - 1, -1, -1):
        begin, end = block * _BLOCK, min((block + 1) * _BLOCK, count)
        left = _kept(starts, block, q)
        for i in range(begin, end):
            _keep(states, i - begin, left)
            left, _ = _advance(left, w[i], y[i], gaps[i + 1], q)
        for i in range(end - 1, begin - 1, -1):
            a, b, c, d, e1, e2 = _kept(states, i - begin, q)
            ra, rb, rc, rd, r1, r2 = right  # Seen from the right, f′ has the other sign.
            left_b, left_d, left_e2 = b, d, e2
            c = (c + rc) + (a * rd + d * ra) + 2.0 * b * rb
            a, b, d, e1, e2 = a + ra, b - rb, d + rd, e1 + r1, e2 - r2
            own, others = w[i] * d, d * e1 + b * e2
            inverse = 1.0 / (c + own)
            value, residual = (others + y[i] * own) * inverse, (y[i] * c - others) * inverse
            if w[i] > 0:
                rss, penalty = rss + w[i] * residual * residual, penalty + w[i] * residual * value
                edf, spare = edf + own * inverse, spare + c * inverse
            right, shrink = _advance(right, w[i], y[i], gaps[i], q)
            if len(out):
                slope = (b * (e1 + w[i] * lift(q, y[i])) + (w[i] + a) * e2) * inverse
                variance, bend = d * inverse, q * (left_d * slope - left_b * value - left_e2)
                results = (value, slope, residual, variance, shrink if i else inverse, bend)
                for k in range(ROWS):
                    out[k, i] = lane(rounded(results[k]), 0)
                if len(out) == ALL_ROWS:
                    steep = rounded((w[i] + a) * inverse)
                    out[6, i] = lane(rounded(variance), 1)
                    out[7, i], out[8, i] = lane(steep, 0), lane(steep, 1)
    totals = np.empty((6, len(flexibility)))
    _keep(totals, 0, (rounded(rss), rounded(penalty), rounded(edf), rounded(spare), zero, zero))
    return totals[:4]


@kernel
def group_sums(groups: Integers, values: Floats, count: int) -> Floats:
    """The sum of each group's values, in double-double and then rounded."""
    hi, lo = np.zeros(count), np.zeros(count)
    for i in range(len(values)):
        k = groups[i]
        hi[k], lo[k] = plus(hi[k], lo[k], values[i], 0.0)
    return hi
