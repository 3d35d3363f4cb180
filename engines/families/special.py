"""Special functions on a device's arrays, in forms that do not cancel."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

from exactgam.engines.arithmetic.arrays import OnDevice
from exactgam.engines.devices import Device

_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510)
"""B₂, B₄, …, B₁₆. The asymptotic series that use them are exact to rounding from `_LARGE` on."""

_LARGE = 10


class Namespace(Protocol):
    """A module of functions on a device's arrays: NumPy or CuPy, or the `special` of either."""

    def __getattr__(self, name: str) -> Callable[..., OnDevice]: ...


def polynomial(coefficients: Sequence[float], x: OnDevice) -> OnDevice:
    """Σ coefficients[j]·xʲ."""
    total = coefficients[-1] * x
    for coefficient in coefficients[-2:0:-1]:
        total = (total + coefficient) * x
    return total + coefficients[0]


def stirling(device: Device, k: OnDevice | float) -> OnDevice:
    """k log k − k − log k!, for k ≥ 0: the log of the Poisson probability of k at the mean k."""
    xp: Namespace = device.xp
    x: OnDevice = xp.asarray(k, "f8")
    log = xp.log(x + (x == 0))
    direct = x * log - x - device.special.gammaln(x + 1)
    inverse = 1 / xp.maximum(x, _LARGE)
    series = [b / (2 * j * (2 * j - 1)) for j, b in enumerate(_BERNOULLI, 1)]
    tail = inverse * polynomial(series, inverse * inverse)
    return xp.where(x < _LARGE, direct, -(math.log(2 * math.pi) + log) / 2 - tail)


def trigamma(x: OnDevice, rough: bool = False) -> OnDevice:
    """ψ′(x) for x > 0, to 6 digits if `rough`. SciPy's `polygamma` is several times slower."""
    shift, series = (3, _BERNOULLI[:3]) if rough else (_LARGE, _BERNOULLI)
    inverse = 1 / (x + shift)
    square = inverse * inverse
    tail = inverse + square * (0.5 + inverse * polynomial(series, square))
    return sum((1 / (x + j) ** 2 for j in range(shift)), tail)


def tetragamma(x: OnDevice) -> OnDevice:
    """ψ″(x) for x > 0."""
    inverse = 1 / (x + _LARGE)
    square, series = inverse * inverse, [(2 * j + 1) * b for j, b in enumerate(_BERNOULLI, 1)]
    tail = square * (1 + inverse + square * polynomial(series, square))
    return -sum((2 / (x + j) ** 2 / (x + j) for j in range(_LARGE)), tail)


def divergence(device: Device, y: OnDevice, mean: OnDevice) -> OnDevice:
    """y log(y/mean) − y + mean, for y ≥ 0. Written in the ratio, it keeps its digits at large y."""
    zero = y == 0
    ratio = (mean + zero) / (y + zero)
    xp: Namespace = device.xp
    return xp.asarray(y * ((ratio - 1) - xp.log(ratio)) + zero * mean)


def tabulated(device: Device, function: Callable[[OnDevice], OnDevice], y: OnDevice) -> OnDevice:
    """function(y) for y ≥ 0. Small counts repeat, so each value is worked out only once."""
    if (top := float(y.max())) < y.size / 4 and ((counts := y.astype("i8")) == y).all():
        found: OnDevice = function(device.xp.arange(top + 1))[counts]
        return found
    return function(y)
