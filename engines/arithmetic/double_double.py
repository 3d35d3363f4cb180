"""Arrays of double-double numbers: about 32 digits, as an unevaluated sum of two doubles."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from exactgam.engines.arithmetic import double_double_kernels
from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.simd import two_sum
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

    def __add__(self, other: "Operand") -> "DoubleDouble":
        other = to_double_double(other)
        total, error = two_sum(self.hi, other.hi)
        return DoubleDouble(*two_sum(total, error + (self.lo + other.lo)))

    def __sub__(self, other: "Operand") -> "DoubleDouble":
        return self + -to_double_double(other)

    def __rsub__(self, other: "Operand") -> "DoubleDouble":
        return -self + to_double_double(other)

    def __mul__(self, other: "Operand") -> "DoubleDouble":
        other = to_double_double(other)
        product = self.hi * other.hi
        (a, b), (c, d) = _halves(self.hi), _halves(other.hi)
        error = ((a * c - product) + a * d + b * c) + b * d
        return DoubleDouble(*two_sum(product, error + (self.hi * other.lo + self.lo * other.hi)))

    def __truediv__(self, other: "Operand") -> "DoubleDouble":
        other = to_double_double(other)
        first = self.hi / other.hi
        return DoubleDouble(*two_sum(first, (self - other * first).hi / other.hi))

    __radd__ = __add__
    __rmul__ = __mul__

    def __matmul__(self, other: "Operand") -> "DoubleDouble":
        a, b = self, to_double_double(other)
        shape = a.shape[:-1] + b.shape[1:]
        if a.shape[-1] != b.shape[0]:  # The kernel checks no index.
            raise ValueError(f"cannot multiply the shapes {a.shape} and {b.shape}")
        if len(b.shape) == 1:  # The kernel runs along rows, so a column is taken as a row.
            a, b = b, a.T
        a = (a if len(a.shape) == 2 else a[None]).map(_owned)
        b = (b if len(b.shape) == 2 else b[:, None]).map(_owned)
        hi, lo = np.zeros((2, a.shape[0], b.shape[1]))
        double_double_kernels.multiply(a.hi, a.lo, b.hi, b.lo, hi, lo)
        return DoubleDouble(hi.reshape(shape), lo.reshape(shape))

    def __rmatmul__(self, other: "Operand") -> "DoubleDouble":
        return to_double_double(other) @ self


Operand: TypeAlias = DoubleDouble | NDArray[np.floating | np.bool_] | float


def _owned(array: Floats) -> Floats:
    """A contiguous, writable array: any other kind would make Numba compile a kernel again."""
    flags = array.flags
    return array if flags.c_contiguous and flags.writeable else array.copy()


def _halves(a: Floats) -> tuple[Floats, Floats]:
    """Two numbers of 26 bits that sum to a, so that their products are exact (Veltkamp)."""
    scaled = 134217729.0 * a
    high = scaled - (scaled - a)
    return high, a - high


def to_double_double(a: Operand | Sequence[float]) -> DoubleDouble:
    """The same numbers in double-double."""
    if isinstance(a, DoubleDouble):
        return a
    hi = np.asarray(a, dtype=np.float64)
    return DoubleDouble(hi, np.zeros(hi.shape))


def to_double(a: Operand) -> Floats:
    """The nearest doubles."""
    return a.hi if isinstance(a, DoubleDouble) else np.asarray(a, np.float64)


def split(value: Any) -> tuple[float, float]:
    """A rational as its nearest double and what is left, which never underflows to zero."""
    p, q = int(value.numerator), int(value.denominator)
    try:
        hi = p / q
    except OverflowError:
        raise LimitError("a number in the problem is too large for a double") from None
    if not q & (q - 1) and p.bit_length() <= 53 and q.bit_length() <= 1000:
        return hi, 0.0
    a, b = hi.as_integer_ratio()
    rest = p * b - a * q
    return hi, rest / (q * b) or ((rest > 0) - (rest < 0)) * math.ulp(0.0)


def rounded(values: Sequence[Fraction] | np.ndarray[Any, Any]) -> DoubleDouble:
    """An array of rationals, rounded to double-double."""
    exact = np.asarray(values, dtype=object)
    pairs = np.zeros((*exact.shape, 2))
    if (filled := exact.astype(bool)).any():
        pairs[filled] = [split(value) for value in exact[filled]]
    return DoubleDouble(pairs[..., 0].copy(), pairs[..., 1].copy())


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
    pairs = [to_double_double(part) for part in parts]
    return DoubleDouble(
        *(np.concatenate(h, axis) for h in ([w.hi for w in pairs], [w.lo for w in pairs]))
    )


def kron(a: DoubleDouble, b: DoubleDouble) -> DoubleDouble:
    """The Kronecker product of two matrices."""
    product = a[:, None, :, None] * b[None, :, None, :]
    return product.map(lambda part: part.reshape(a.shape[0] * b.shape[0], a.shape[1] * b.shape[1]))


def cholesky(matrix: DoubleDouble) -> DoubleDouble:
    """The upper triangular R with RᵀR = `matrix`; a `LinAlgError` if there is none."""
    factor = matrix.map(lambda part: part.copy())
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
