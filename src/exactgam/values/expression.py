"""Piecewise polynomials in t, and the text that spells one, such as `3t^2 - (t-1)_+^3`.

The grammar is that of `arithmetic`. Only a constant may divide, `(t-1)_+` is max(t − 1, 0), and
`(1 <= t < 2)` is an indicator. Pieces are closed on the left, as B-splines are, so an indicator
reads `a <= t` or `t < b`.
"""

import operator
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from flint import fmpq, fmpq_poly

from exactgam.errors import InputError, LimitError, within
from exactgam.limits import MAX_DEGREE, MAX_DIGITS, MAX_FUNCTION_LENGTH
from exactgam.values.arithmetic import Algebra, evaluate
from exactgam.values.numbers import shown, to_fmpq


@dataclass(frozen=True)
class Piecewise:
    """A function on the whole line, equal to `pieces[i]` on [breaks[i-1], breaks[i])."""

    breaks: tuple[fmpq, ...]
    pieces: tuple[fmpq_poly, ...]

    def right_of(self, t: fmpq) -> fmpq_poly:
        """The polynomial that holds at t and just to its right."""
        return self.pieces[bisect_right(self.breaks, t)]

    def combine(
        self, other: "Piecewise", op: Callable[[fmpq_poly, fmpq_poly], fmpq_poly]
    ) -> "Piecewise":
        """The pointwise `op` of two functions."""
        breaks = tuple(sorted({*self.breaks, *other.breaks}))
        pieces = (
            op(self.pieces[0], other.pieces[0]),
            *(op(self.right_of(t), other.right_of(t)) for t in breaks),
        )
        for piece in pieces:
            if piece.degree() > MAX_DEGREE:
                raise LimitError(f"the degree is past the limit of {MAX_DEGREE}")
            if max(piece.numer().height_bits(), piece.denom().bit_length()) > 3 * MAX_DIGITS:
                raise LimitError("a coefficient is past the limit on the size of a number")
        return Piecewise(breaks, pieces)


def _polynomial(*coefficients: fmpq | int) -> Piecewise:
    return Piecewise((), (fmpq_poly(list(coefficients)),))


def _step(line: Piecewise) -> Piecewise:
    """1 where a straight line is positive and 0 where it is negative."""
    if line.breaks or line.pieces[0].degree() != 1:
        raise InputError("`_+` and comparisons need a straight line in t, such as t - 1")
    intercept, slope = line.pieces[0].coeffs()
    return Piecewise((-intercept / slope,), (fmpq_poly(int(slope < 0)), fmpq_poly(int(slope > 0))))


def _constant(function: Piecewise) -> fmpq | None:
    return None if function.breaks or function.pieces[0].degree() > 0 else function.pieces[0][0]


class _Functions(Algebra[Piecewise]):
    variable = "t"

    def number(self, value: Fraction) -> Piecewise:
        return _polynomial(to_fmpq(value))

    def symbol(self) -> Piecewise:
        return _polynomial(0, 1)

    def add(self, a: Piecewise, b: Piecewise) -> Piecewise:
        return a.combine(b, operator.add)

    def multiply(self, a: Piecewise, b: Piecewise) -> Piecewise:
        return a.combine(b, operator.mul)

    def reciprocal(self, a: Piecewise) -> Piecewise:
        if not (divisor := _constant(a)):
            raise InputError("only a non-zero constant may divide")
        return _polynomial(1 / divisor)

    def power(self, base: Piecewise, exponent: Piecewise) -> Piecewise:
        if (times := _constant(exponent)) is None or times < 0 or times.q != 1:
            raise InputError("expected a whole number as the power")
        if times > MAX_DEGREE:
            raise LimitError(f"a power is past the limit of {MAX_DEGREE}")
        # The truncated power (t-1)_+^0 is a step, so a piece that is zero stays zero.
        result = Piecewise(base.breaks, tuple(fmpq_poly(int(p != 0)) for p in base.pieces))
        for _ in range(int(times)):
            result = self.multiply(result, base)
        return result

    def positive_part(self, a: Piecewise) -> Piecewise:
        return self.multiply(a, _step(a))

    def indicator(self, low: Piecewise, high: Piecewise, or_equal: bool) -> Piecewise:
        step = _step(high.combine(low, operator.sub))
        if (step.pieces[1] == 1) != or_equal:
            raise InputError("pieces are closed on the left: write `a <= t` or `t < b`")
        return step


@lru_cache(maxsize=1024)
def parse(text: str) -> Piecewise:
    """The piecewise polynomial that `text` spells.

    >>> parse("2(t-1)_+^2")
    Piecewise(breaks=(1,), pieces=(0, 2*x^2 + (-4)*x + 2))
    """
    if len(text) > MAX_FUNCTION_LENGTH:
        raise LimitError(f"a function is longer than {MAX_FUNCTION_LENGTH} characters")
    with within(f"function {shown(text)}"):
        return evaluate(text, _Functions())
