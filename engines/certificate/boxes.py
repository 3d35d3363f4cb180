"""Matrices with proven errors, on the host: a double-double midpoint and a radius for each entry.

As in `balls`, the radii are themselves rounded, which `SLACK` covers at the end.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactgam.engines.arithmetic import double_double
from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double_double
from exactgam.engines.arithmetic.rational import Exact
from exactgam.engines.certificate.evidence import FLOOR, SLACK

SMALL = 1e-6
"""The proof needs every relative error to be below this."""

OUT_OF_RANGE = "some numbers are too large or too small for a proof in double-double"
ILL_CONDITIONED = "the problem is too ill-conditioned for a proof in double-double"


class Unproven(Exception):
    """The reason why there is no certificate."""


def require(condition: object, reason: str = ILL_CONDITIONED) -> None:
    """End the proof unless a condition holds. Write it so that a NaN fails it."""
    if not condition:
        raise Unproven(reason)


def norm(values: Floats) -> float:
    """An upper bound on the Euclidean or Frobenius norm."""
    return float(np.linalg.norm(values)) + FLOOR


def lengths(columns: Floats) -> Floats:
    """The same for each column."""
    return np.asarray(np.linalg.norm(columns, axis=0) + FLOOR)


def shortfall(matrix: Floats) -> float:
    """How far below zero vᵀMv can be for ‖v‖ = 1, from the residual of a Cholesky factor.

    It allows for one rounding in each entry. It is NaN if there is no factor.
    """
    try:
        factor = np.asarray(np.linalg.cholesky(matrix), np.float64)
    except np.linalg.LinAlgError:
        return np.nan
    rounding = (len(matrix) + 4) * EPSILON * (norm(factor) ** 2 + norm(matrix))
    return SLACK * (norm(matrix - factor @ factor.T) + rounding)


@dataclass(frozen=True, eq=False)
class Box:
    """A matrix whose entries are within `rad` of `mid`. Operators take exact arrays as well.

    >>> third = Box.of(np.array([[3.0]])).inverse()
    >>> bool((third @ np.array([[3.0]]) - np.eye(1)).size < 1e-29)
    True
    """

    mid: DoubleDouble
    rad: Floats

    __array_ufunc__ = None

    @classmethod
    def of(cls, mid: "Numbers | Box", rad: Floats | float = 0.0) -> "Box":
        if isinstance(mid, Box):
            return cls(mid.mid, mid.rad + rad)
        return cls(to_double_double(mid), np.zeros(mid.shape) + rad)

    @classmethod
    def rounded(cls, mid: DoubleDouble | Exact) -> "Box":
        """Rationals, or their double-double values after up to four roundings."""
        mid = mid if isinstance(mid, DoubleDouble) else double_double.rounded(mid)
        return cls(mid, 4 * DD_EPSILON * abs(mid.hi) + FLOOR * (mid.hi != 0))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.rad.shape

    @property
    def size(self) -> Floats:
        """Upper bounds on the sizes of the entries."""
        return abs(self.mid.hi) + self.rad

    @property
    def T(self) -> "Box":
        return Box(self.mid.T, self.rad.T)

    def map(self, function: Callable[[Floats], Floats]) -> "Box":
        """Apply a function that only moves or copies entries, or sets some to zero."""
        return Box(self.mid.map(function), function(self.rad))

    def __getitem__(self, index: Any) -> "Box":
        return Box(self.mid[index], self.rad[index])

    def __neg__(self) -> "Box":
        return Box(-self.mid, self.rad)

    def __add__(self, other: "Box | Numbers") -> "Box":
        b = _boxed(other)
        rounding = DD_EPSILON * (abs(self.mid.hi) + abs(b.mid.hi))
        return Box(self.mid + b.mid, self.rad + b.rad + rounding)

    def __sub__(self, other: "Box | Numbers") -> "Box":
        return self + -_boxed(other)

    def __mul__(self, other: "Box | Numbers") -> "Box":
        b = _boxed(other)
        rad = abs(self.mid.hi) * (b.rad + DD_EPSILON * abs(b.mid.hi)) + self.rad * b.size
        return Box(self.mid * b.mid, rad + FLOOR)

    def __matmul__(self, other: "Box | Numbers") -> "Box":
        b, rounding = _boxed(other), (self.shape[-1] + 2) * DD_EPSILON
        sizes = abs(self.mid.hi)
        rad = sizes @ b.rad + (self.rad + rounding * sizes) @ b.size
        return Box(self.mid @ b.mid, rad + FLOOR)

    def inverse(self) -> "Box":
        """A⁻¹ = X + RX + R²A⁻¹ for any X, with R = I − XA. It proves that A has an inverse."""
        unit = np.eye(self.shape[0])
        try:
            guess = to_double_double(np.linalg.inv(self.mid.hi))
        except np.linalg.LinAlgError:
            raise Unproven(ILL_CONDITIONED) from None
        guess = guess + (unit - guess @ self.mid).hi @ guess.hi
        residual, sizes = (Box.of(guess) @ self - unit).size, abs(guess.hi)
        sums = residual.sum(axis=1)
        require((sums < 0.5).all())
        second = np.outer(residual @ sums, 2 * sizes.max(axis=0, initial=0.0))
        return Box(guess, residual @ sizes + second)


def _boxed(value: Box | Numbers) -> Box:
    return value if isinstance(value, Box) else Box.of(value)


def concatenate(parts: Sequence[Box], axis: int = 0) -> Box:
    """`np.concatenate`."""
    mids = double_double.concatenate([part.mid for part in parts], axis)
    return Box(mids, np.concatenate([part.rad for part in parts], axis))


def kron(a: Box, b: Box) -> Box:
    """The Kronecker product."""
    shape = (a.shape[0] * b.shape[0], a.shape[1] * b.shape[1])
    return (a[:, None, :, None] * b[None, :, None, :]).map(lambda part: part.reshape(shape))


def whitener(gram: Box, moves: Floats | None = None) -> tuple[Box, float]:
    """An exact S and ε < `SMALL` with ‖SᵀGS − I‖ ≤ ε, for the Gram matrix G of some vectors.

    If `moves` is given, `gram` is that of other vectors, each of which is that far away at most.
    """
    try:
        root = Box.of(double_double.invert_upper(double_double.cholesky(gram.mid)))
    except np.linalg.LinAlgError:
        raise Unproven(ILL_CONDITIONED) from None
    error = norm((root.T @ gram @ root - np.eye(gram.shape[0])).size)
    error += 0.0 if moves is None else 2 * norm(moves @ root.size)
    require(error < SMALL)
    return root, SLACK * error
