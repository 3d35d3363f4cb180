"""Balls that carry their first two derivatives along one direction (forward differentiation).

A formula that is written for balls gives its derivatives too when it is handed a `Jet`.

>>> from flint import arb
>>> cube = Jet(arb(2), arb(1)) * Jet(arb(2), arb(1)) * Jet(arb(2), arb(1))
>>> float(cube.value), float(cube.first), float(cube.second)
(8.0, 12.0, 12.0)
"""

import math
from typing import TypeAlias

from flint import arb, arb_series, fmpq

_ZERO = arb(0)


class Jet:
    """f(0), f′(0) and f″(0), for a function f of one real number. Comparisons read f(0)."""

    __slots__ = ("first", "second", "value")

    def __init__(self, value: arb, first: arb = _ZERO, second: arb = _ZERO) -> None:
        self.value, self.first, self.second = value, first, second

    def chain(self, value: arb, slope: arb, curvature: arb) -> "Jet":
        """g(f), given g, g′ and g″ at f(0)."""
        second = slope * self.second + curvature * self.first * self.first
        return Jet(value, slope * self.first, second)

    def __add__(self, other: "Real") -> "Jet":
        if isinstance(other, Jet):
            return Jet(
                self.value + other.value, self.first + other.first, self.second + other.second
            )
        return Jet(self.value + other, self.first, self.second)

    def __mul__(self, other: "Real") -> "Jet":
        if not isinstance(other, Jet):
            return Jet(self.value * other, self.first * other, self.second * other)
        return Jet(
            self.value * other.value,
            self.first * other.value + self.value * other.first,
            self.second * other.value + 2 * self.first * other.first + self.value * other.second,
        )

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Jet":
        return Jet(-self.value, -self.first, -self.second)

    def __sub__(self, other: "Real") -> "Jet":
        return self + -other

    def __rsub__(self, other: "Real") -> "Jet":
        return -self + other

    def __truediv__(self, other: "Real") -> "Jet":
        return self * (1 / other if isinstance(other, Jet) else 1 / arb(other))

    def __rtruediv__(self, other: "Real") -> "Jet":
        inverse = 1 / self.value
        square = inverse * inverse
        return self.chain(inverse, -square, 2 * square * inverse) * other

    def __gt__(self, other: arb | fmpq | int) -> bool:
        return bool(self.value > other)

    def exp(self) -> "Jet":
        return self.chain(value := self.value.exp(), value, value)

    def expm1(self) -> "Jet":
        return self.chain(self.value.expm1(), slope := self.value.exp(), slope)

    def log(self) -> "Jet":
        return self.chain(self.value.log(), slope := 1 / self.value, -slope * slope)

    def log1p(self) -> "Jet":
        return self.chain(self.value.log1p(), slope := 1 / (1 + self.value), -slope * slope)

    def rsqrt(self) -> "Jet":
        slope = (value := self.value.rsqrt()) / (-2 * self.value)
        return self.chain(value, slope, slope * -3 / (2 * self.value))

    def erfc(self) -> "Jet":
        slope = -2 * (-self.value * self.value).exp() / arb.const_sqrt_pi()
        return self.chain(self.value.erfc(), slope, -2 * self.value * slope)

    def lgamma(self) -> "Jet":
        return self.chain(*_log_gamma(self.value, 3))


Real: TypeAlias = arb | Jet
"""A ball, with or without derivatives."""


def as_jet(number: Real | fmpq | int) -> Jet:
    """The number itself if it has derivatives, and otherwise a constant."""
    return number if isinstance(number, Jet) else Jet(arb(number))


def _log_gamma(x: arb, count: int) -> list[arb]:
    """log Γ and its derivatives at x > 0, `count` in all. One series is as quick as one of them."""
    series = arb_series([x, 1], prec=count).lgamma()
    return [series[k] * math.factorial(k) for k in range(count)]


def digamma(x: Real) -> tuple[Real, Real]:
    """ψ = Γ′/Γ and its derivative, at x > 0."""
    if not isinstance(x, Jet):
        _, value, slope = _log_gamma(x, 3)
        return value, slope
    values = _log_gamma(x.value, 5)
    return x.chain(*values[1:4]), x.chain(*values[2:5])
