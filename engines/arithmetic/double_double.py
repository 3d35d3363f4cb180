"""Arrays of double-double numbers: about 32 digits, as an unevaluated sum of two doubles."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, starmap
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from exactgam.engines.arithmetic import double_double_kernels, elementwise
from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.errors import LimitError


@dataclass(eq=False)
class DoubleDouble:
    """The array hi + lo. Operators take float arrays as well, and broadcast as NumPy does.

    >>> third = to_double_double(np.ones(1)) / 3.0
    >>> bool(abs((third * 3.0 - 1.0).hi) < 1e-31)
    True
    """

    hi: Floats
    lo: Floats

    __array_ufunc__ = None  # NumPy then defers to the reflected operators below.

    def map(self, function: Callable[[Floats], Floats]) -> "DoubleDouble":
        """Apply a function that only moves, copies or negates entries."""
        return DoubleDouble(function(self.hi), function(self.lo))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.hi.shape

    @property
    def T(self) -> "DoubleDouble":
        return DoubleDouble(self.hi.T, self.lo.T)

    def diagonal(self) -> Floats:
        """The nearest doubles to a matrix's diagonal."""
        return self.hi.diagonal()

    def __getitem__(self, index: Any) -> "DoubleDouble":
        return DoubleDouble(self.hi[index], self.lo[index])

    def __setitem__(self, index: Any, values: "Operand") -> None:
        values = to_double_double(values)
        self.hi[index], self.lo[index] = values.hi, values.lo

    def __neg__(self) -> "DoubleDouble":
        return DoubleDouble(-self.hi, -self.lo)

    def _with(self, operation: int, other: "Operand") -> "DoubleDouble":
        other = to_double_double(other)
        shape = self.hi.shape
        if shape != other.hi.shape:
            shape = np.broadcast(self.hi, other.hi).shape
        elif self.hi.flags.fnc and other.hi.flags.fnc:  # Both are transposes.
            return self.T._with(operation, other.T).T
        hi, lo = _spread(self.hi, shape), _spread(self.lo, shape)
        bh, bl = other.hi, other.lo
        if bh.shape != shape or bl.shape != shape:
            bh, bl = _spread(bh, shape), _spread(bl, shape)
        elementwise.apply(operation, hi.ravel(), lo.ravel(), _owned(bh.ravel()), _owned(bl.ravel()))
        return DoubleDouble(hi, lo) if shape else DoubleDouble(hi[()], lo[()])

    def __add__(self, other: "Operand") -> "DoubleDouble":
        return self._with(elementwise.ADD, other)

    def __sub__(self, other: "Operand") -> "DoubleDouble":
        return self._with(elementwise.SUBTRACT, other)

    def __rsub__(self, other: "Operand") -> "DoubleDouble":
        return to_double_double(other)._with(elementwise.SUBTRACT, self)

    def __mul__(self, other: "Operand") -> "DoubleDouble":
        return self._with(elementwise.MULTIPLY, other)

    def __truediv__(self, other: "Operand") -> "DoubleDouble":
        return self._with(elementwise.DIVIDE, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __matmul__(self, other: "Operand") -> "DoubleDouble":
        if isinstance(other, NDArrayOperatorsMixin):  # A structured matrix multiplies in doubles.
            return to_double_double(self.hi @ other)
        other = to_double_double(other)
        ah, al, bh, bl = self.hi, self.lo, other.hi, other.lo
        shape = ah.shape[:-1] + bh.shape[1:]
        if ah.shape[-1] != len(bh):  # The kernel checks no index.
            raise ValueError(f"cannot multiply the shapes {ah.shape} and {bh.shape}")
        if bh.ndim == 1:  # The kernel runs along rows, so a column is taken as a row.
            ah, al, bh, bl = bh, bl, ah.T, al.T
        if ah.ndim == 1:
            ah, al = ah[None], al[None]
        if bh.ndim == 1:
            bh, bl = bh[:, None], bl[:, None]
        hi, lo = np.zeros((len(ah), bh.shape[1])), np.zeros((len(ah), bh.shape[1]))
        double_double_kernels.multiply(_owned(ah), _owned(al), _owned(bh), _owned(bl), hi, lo)
        return DoubleDouble(hi.reshape(shape), lo.reshape(shape))

    def __rmatmul__(self, other: "Operand") -> "DoubleDouble":
        return to_double_double(other) @ self


Operand: TypeAlias = DoubleDouble | NDArray[np.floating | np.bool_] | float


def _owned(array: Floats) -> Floats:
    """A contiguous, writable array: any other kind would make Numba compile a kernel again."""
    flags = array.flags
    return array if flags.c_contiguous and flags.writeable else array.copy()


def _spread(array: Floats, shape: tuple[int, ...]) -> Floats:
    """A contiguous copy, broadcast to a shape."""
    copy = np.empty(shape)
    copy[...] = array
    return copy


def to_double_double(a: Operand | Sequence[float]) -> DoubleDouble:
    """The same numbers in double-double."""
    if isinstance(a, DoubleDouble):
        return a
    hi = np.asarray(a, dtype=np.float64)
    return DoubleDouble(hi, np.zeros(hi.shape))


def to_double(a: Operand) -> Floats:
    """The nearest doubles. A structured matrix keeps its structure."""
    if isinstance(a, DoubleDouble):
        return a.hi
    return a if isinstance(a, NDArrayOperatorsMixin) else np.asarray(a, np.float64)  # type: ignore[return-value]


def split_ratio(p: int, q: int) -> tuple[float, float]:
    """p/q, for q > 0, as its nearest double and what is left, which never underflows to zero."""
    try:
        hi = p / q
    except OverflowError:
        raise LimitError("a number in the problem is too large for a double") from None
    a, b = hi.as_integer_ratio()
    if not (rest := 0 if b == q and a == p else p * b - a * q):
        return hi, 0.0
    return hi, rest / (q * b) or (1 if rest > 0 else -1) * math.ulp(0.0)


def split(value: Any) -> tuple[float, float]:
    """`split_ratio` for a rational of Python's or of FLINT's."""
    if type(value) is Fraction:
        return split_ratio(*value.as_integer_ratio())
    return split_ratio(int(value.numerator), int(value.denominator))


def ratios(pairs: Iterable[tuple[int, int]]) -> DoubleDouble:
    """The vector of each p/q, for q > 0, rounded to double-double."""
    flat = np.fromiter(chain.from_iterable(starmap(split_ratio, pairs)), np.float64)
    return DoubleDouble(flat[::2].copy(), flat[1::2].copy())


def rounded(values: Sequence[Fraction] | np.ndarray[Any, Any]) -> DoubleDouble:
    """An array of rationals, rounded to double-double."""
    exact = np.asarray(values, dtype=object)
    hi, lo, filled = np.zeros(exact.shape), np.zeros(exact.shape), exact.astype(bool)
    flat = np.fromiter(chain.from_iterable(map(split, exact[filled].tolist())), np.float64)
    hi[filled], lo[filled] = flat[::2], flat[1::2]
    return DoubleDouble(hi, lo)


@overload
def concatenate(parts: Sequence[Floats], axis: int = 0) -> Floats: ...
@overload
def concatenate(parts: Sequence[DoubleDouble], axis: int = 0) -> DoubleDouble: ...
@overload
def concatenate(parts: Sequence[Numbers], axis: int = 0) -> Numbers: ...
def concatenate(parts: Sequence[Numbers], axis: int = 0) -> Numbers:
    """`np.concatenate`, in double-double if any part is."""
    if not any(isinstance(part, DoubleDouble) for part in parts):
        return np.concatenate([to_double(part) for part in parts], axis)
    pairs = list(map(to_double_double, parts))
    highs, lows = [pair.hi for pair in pairs], [pair.lo for pair in pairs]
    return DoubleDouble(np.concatenate(highs, axis), np.concatenate(lows, axis))


def kron(a: DoubleDouble, b: DoubleDouble) -> DoubleDouble:
    """The Kronecker product of two matrices."""
    product = a[:, None, :, None] * b[None, :, None, :]
    return product.map(lambda part: part.reshape(a.shape[0] * b.shape[0], a.shape[1] * b.shape[1]))


def cholesky(matrix: DoubleDouble) -> DoubleDouble:
    """The upper triangular R with RᵀR = `matrix`; a `LinAlgError` if there is none."""
    factor = DoubleDouble(matrix.hi.copy(), matrix.lo.copy())
    if not double_double_kernels.cholesky(factor.hi, factor.lo):
        raise np.linalg.LinAlgError("the matrix is not positive definite")
    return factor


def invert_upper(upper: DoubleDouble) -> DoubleDouble:
    """R⁻¹ for an upper triangular R."""
    upper, inverse = upper.map(_owned), to_double_double(np.zeros(upper.shape))
    double_double_kernels.invert_transposed(upper.hi, upper.lo, inverse.hi, inverse.lo)
    return inverse.T


def solve_lower(lower: DoubleDouble, b: Numbers) -> DoubleDouble:
    """L⁻¹b for a unit lower triangular L."""
    x = to_double_double(b).map(lambda part: (part if part.ndim == 2 else part[:, None]).copy())
    lower = lower.map(_owned)
    double_double_kernels.substitute(lower.hi, lower.lo, x.hi, x.lo)
    return x.map(lambda part: part.reshape(b.shape))


def solve_upper(upper: DoubleDouble, b: Numbers) -> DoubleDouble:
    """U⁻¹b for a unit upper triangular U."""
    return solve_lower(upper[::-1, ::-1], to_double_double(b)[::-1])[::-1]
