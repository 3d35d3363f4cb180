"""A value with its gradient and Hessian, and the arithmetic that the criteria need of it."""

import math
from typing import Self, TypeVar

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.simd import kernel


class Jet:
    """A function at one point, to second order.

    >>> x = Jet(2.0, np.ones(1), np.zeros((1, 1)))
    >>> y = log(x * 3 + 2)
    >>> y.gradient, y.hessian
    (array([0.375]), array([[-0.140625]]))
    """

    __slots__ = ("gradient", "hessian", "value")

    def __init__(self, value: float, gradient: Floats, hessian: Floats) -> None:
        self.value, self.gradient, self.hessian = value, gradient, hessian

    @classmethod
    def in_logs(cls, value: float, gradient: Floats, cross: Floats) -> Self:
        """A function of λ = exp ρ has its gradient in ρ on its Hessian's diagonal, plus `cross`."""
        cross = np.ascontiguousarray(cross)
        cross.ravel()[:: len(gradient) + 1] += gradient
        return cls(value, gradient, cross)

    @property
    def finite(self) -> bool:
        return math.isfinite(self.value + sum(self.hessian.ravel().tolist()))

    def __add__(self, other: "Jet | float") -> "Jet":
        if not isinstance(other, Jet):
            return Jet(self.value + other, self.gradient, self.hessian)
        return Jet(
            self.value + other.value, self.gradient + other.gradient, self.hessian + other.hessian
        )

    def __mul__(self, factor: float) -> "Jet":
        return Jet(factor * self.value, factor * self.gradient, factor * self.hessian)

    def extended(
        self, slope: float = 0.0, cross: Floats | float = 0.0, second: float = 0.0
    ) -> "Jet":
        """This function with one more variable, given the derivatives that involve it."""
        size = len(self.gradient)
        hessian = np.empty((size + 1, size + 1))
        hessian[:size, :size], hessian[size, size] = self.hessian, second
        hessian[size, :size] = hessian[:size, size] = cross
        return Jet(self.value, np.append(self.gradient, slope), hessian)


Number = TypeVar("Number", Jet, Floats)
"""A criterion is worked out either with derivatives at one λ, or without them at many."""


def log(x: Number, factor: float = 1.0) -> Number:
    """A multiple of the logarithm, and NaN where there is none."""
    if not isinstance(x, Jet):
        return factor * np.log(x)
    if not x.value > 0:
        return x * math.nan
    gradient, hessian = np.empty(x.gradient.shape), np.empty(x.hessian.shape)
    _log(float(x.value), x.gradient, x.hessian, float(factor), gradient, hessian)
    return Jet(factor * math.log(x.value), gradient, hessian)


@kernel
def _log(
    value: float, first: Floats, second: Floats, factor: float, gradient: Floats, hessian: Floats
) -> None:
    for i in range(len(first)):
        gradient[i] = factor * (first[i] / value)
        for j in range(len(first)):
            hessian[i, j] = factor * (second[i, j] / value) - gradient[i] * (first[j] / value)
