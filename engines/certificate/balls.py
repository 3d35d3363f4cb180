"""Arrays of numbers with proven errors, on any device. NaN stands for a number with no bound.

Only +, −, ×, ÷ and √ are taken from the device, as IEEE 754 rounds them correctly. The bounds are
themselves rounded, by a relative 10⁻¹² at most, which whoever uses them must allow for.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

import numpy as np
from flint import arb, ctx

from exactgam.engines.arithmetic.arrays import EPSILON, Floats, OnDevice
from exactgam.engines.families.special import Namespace

TINY = 1e-300
"""Covers whatever underflows in one operation, in its result or in its bounds."""

Part: TypeAlias = OnDevice | float

_LOG_2 = (float.fromhex("0x1.62e42feep-1"), float.fromhex("0x1.a39ef35793c76p-33"))
"""log 2 to 86 bits. The first part has 32, so its products with exponents are exact."""

_EXP = [1 / math.factorial(k) for k in range(16)]
_ATANH = [1 / (2 * k + 1) for k in range(12)]


class Ball:
    """A function f of η near a point: for |h| ≤ t·R and t ≤ 1, |f(η + h) − mid| ≤ rad + t·swing.

    R is the `swing` of η itself. So `rad` is rounding, and `swing`/R bounds the slope.

    >>> eta = Ball(np.array([2.0]), 0.0, 0.001)
    >>> (eta * eta).swing
    array([0.004001])
    """

    __slots__ = ("mid", "rad", "swing")
    mid: OnDevice
    rad: OnDevice
    swing: OnDevice

    def __init__(self, mid: Part, rad: Part = 0.0, swing: Part = 0.0) -> None:
        """A float stands for the same value at every row."""
        self.mid, self.rad, self.swing = mid, rad, swing  # type: ignore[assignment]

    def __neg__(self) -> "Ball":
        return Ball(-self.mid, self.rad, self.swing)

    def __add__(self, other: "Ball") -> "Ball":
        mid = self.mid + other.mid
        return Ball(mid, self.rad + other.rad + EPSILON * abs(mid), self.swing + other.swing)

    def __sub__(self, other: "Ball") -> "Ball":
        return self + -other

    def __mul__(self, other: "Ball") -> "Ball":
        mid, a, b = self.mid * other.mid, abs(self.mid), abs(other.mid) + other.rad
        rad = a * other.rad + self.rad * b + (EPSILON * abs(mid) + TINY)
        return Ball(mid, rad, self.swing * (b + other.swing) + (a + self.rad) * other.swing)


ONE, TWO = Ball(1.0), Ball(2.0)


def nearest(value: OnDevice) -> Ball:
    """A number of which only the nearest double is known. It must be exact if it is subnormal."""
    return Ball(value, EPSILON * abs(value))


def where(xp: Namespace, chosen: object, a: Ball, b: Ball) -> Ball:
    """`a` at the `chosen` rows, and `b` at the others."""
    pairs = (a.mid, b.mid), (a.rad, b.rad), (a.swing, b.swing)
    return Ball(*(xp.where(chosen, *pair) for pair in pairs))


def polynomial(coefficients: Sequence[Part], x: OnDevice) -> OnDevice:
    """Horner's rule. With its coefficient's own rounding, term k is rounded 2k + 2 times."""
    total = coefficients[-1] * x
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= x
    return total + coefficients[0]


def least_of(xp: Namespace, x: Ball) -> OnDevice:
    """The least value of a ball that is positive with room to spare, and otherwise NaN."""
    width = x.rad + x.swing
    least: OnDevice = xp.where(2 * width < x.mid, x.mid - width, math.nan)
    return least


def inverse(xp: Namespace, x: Ball) -> Ball:
    """1/x, for x > 0."""
    least, mid = least_of(xp, x), xp.divide(1.0, x.mid)
    return Ball(mid, x.rad / least / least + (EPSILON * mid + TINY), x.swing / least / least)


def sqrt(xp: Namespace, x: Ball) -> Ball:
    """√x, for x > 0."""
    slope, mid = 0.5 / xp.sqrt(least_of(xp, x)), xp.sqrt(x.mid)
    return Ball(mid, x.rad * slope + EPSILON * mid, x.swing * slope)


def exp(xp: Namespace, x: Ball) -> Ball:
    """exp x = 2ᵏ·exp r with |r| < 0.35, from Taylor's series. It errs by under 8 roundings.

    Horner's rule errs by (2|r| + 2)·exp 2|r| < 5.5 of them, and r and the remainder by under 1.
    """
    clipped = xp.clip(x.mid, -1000.0, 1000.0)
    k = xp.rint(clipped * (1 / _LOG_2[0]))
    r = (clipped - k * _LOG_2[0]) - k * _LOG_2[1]
    mid = xp.ldexp(polynomial(_EXP, r), xp.where(k == k, k, 0.0).astype("i4"))
    # exp d ≤ 1 + 2d up to d = 1. Below −700 the whole value is under TINY.
    width = x.rad + x.swing
    negligible = (x.mid < -1000) & (width < -x.mid / 4)
    slope = xp.where((width <= 1) | negligible, mid * (1 + 2 * width), math.nan)
    return Ball(mid, x.rad * slope + (8 * EPSILON * mid + TINY), x.swing * slope)


def log(xp: Namespace, x: Ball) -> Ball:
    """log x = k·log 2 + 2·atanh s, for x > 0, with |s| < 0.172.

    The second part errs by under 6 roundings, the first by 2, and their sum by one more.
    """
    least, (fraction, k) = least_of(xp, x), xp.frexp(x.mid)
    low = fraction < math.sqrt(0.5)
    fraction = fraction + fraction * low
    s = (fraction - 1) / (fraction + 1)
    whole, rest = (k - 1.0 * low) * (_LOG_2[0] + _LOG_2[1]), 2 * s * polynomial(_ATANH, s * s)
    rounding = 8 * EPSILON * (abs(whole) + abs(rest)) + TINY
    return Ball(whole + rest, x.rad / least + rounding, x.swing / least)


def mean_decay(x: Ball) -> Ball:
    """(1 − exp(−x))/x, for 0 ≤ x ≤ ½. Its slope is at most ½ in size at every x ≥ 0."""
    return Ball(polynomial(_EXP[1:], -x.mid), x.rad / 2 + 8 * EPSILON, x.swing / 2)


@cache
def _mills_table() -> Floats:
    """Column j has the Taylor coefficients of Mills' ratio at j/8, from Arb and M′ = xM − 1."""
    columns = []
    with ctx.workprec(400):
        for x in (arb(j) / 8 for j in range(513)):
            value = (arb.pi() / 2).sqrt() * (x * x / 2).exp() * (x / arb(2).sqrt()).erfc()
            terms = [value, x * value - 1]
            for k in range(2, 14):
                terms.append((x * terms[-1] + terms[-2]) / k)
            assert all(term.rel_accuracy_bits() > 100 for term in terms)
            columns.append([float(term) for term in terms])
    return np.array(columns).T


def mills(xp: Namespace, x: Ball) -> Ball:
    """Mills' ratio M = (1 − Φ(x))/φ(x), for a midpoint from 0 to 64.

    M(x) is the integral of exp(−xt − t²/2) over t > 0. So the sizes of Taylor's terms sum to at
    most M(x − ⅛) < 1.11·M(x), the remainder is under 10⁻²², and |M′| ≤ M for x ≥ −¼.
    """
    width = x.rad + x.swing
    known = (x.mid >= 0) & (x.mid <= 64) & (width <= 0.25)
    node = xp.where(known, xp.rint(8 * x.mid), 0.0)
    terms = xp.asarray(_mills_table())[:, node.astype("i8")]
    mid = xp.where(known, polynomial(list(terms), x.mid - node / 8), math.nan)
    slope = mid * (1 + 2 * width)
    return Ball(mid, x.rad * slope + 8 * EPSILON * mid, x.swing * slope)
