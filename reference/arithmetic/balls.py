"""Ball arithmetic: the precision rises until every value is certain to the asked digits."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal, Inexact
from functools import lru_cache
from typing import Any

from flint import arb, arb_mat, ctx, fmpq

from exactgam.errors import ExactgamError, InputError, LimitError
from exactgam.limits import MAX_BALL_WORK, MAX_CERTIFIED_DIGITS
from exactgam.reference.arithmetic.linalg import Scalar
from exactgam.reference.arithmetic.to_sympy import map_values
from exactgam.result import Enclosure

TIE_BITS = 1024
"""Where a definition turns on a tie, numbers that this precision cannot tell apart are equal."""

_GUARD_BITS = 80
_MOST_EXTRA_BITS = 2**14
_MOST_EXPONENT = 200_000
_LEAST_DOUBLE = -1074
_UNROUNDED = Context(prec=MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[Inexact])


wanted_bits = ContextVar("wanted_bits", default=130)
"""The accuracy that is asked for. An integral aims at this, however high the precision rises."""


class Undecided(ExactgamError):
    """The digits asked for were still not certain at the greatest precision allowed.

    `solve` and `evaluate` return the status `undecided` instead of raising this.

    >>> certified(lambda: arb(1, 0.5), 5)  # No precision makes this ball narrower.
    Traceback (most recent call last):
    exactgam.reference.arithmetic.balls.Undecided: ...
    """


class Imprecise(ArithmeticError):
    """The balls are too wide to go on, so `certified` is to try again with more bits."""


def certified(compute: Callable[[], Any], digits: int = 30, size: int = 1) -> Any:
    """The structure that `compute()` returns, with each ball an `Enclosure`.

    Each has rad ≤ 10^-digits·|mid|, unless it holds zero. No ball can prove a value zero, so such
    a one is narrowed until it is 10^digits times smaller than the least positive double.
    `compute` runs once for each precision. `size`, the order of its matrices, lowers the cap.
    """
    if digits < 1:
        raise InputError("digits must be at least 1")
    if digits > MAX_CERTIFIED_DIGITS:
        raise LimitError(f"{digits} digits are past the limit of {MAX_CERTIFIED_DIGITS}")
    wanted = math.ceil((digits + 1) * math.log2(10))
    cap = min(2 * wanted + _MOST_EXTRA_BITS, int((MAX_BALL_WORK / max(size, 1) ** 3) ** (2 / 3)))
    # Larger matrices lose more bits, and a second attempt at them costs far more than a margin.
    bits = wanted + _GUARD_BITS + min(size // 3, 128)
    while bits <= cap:
        with ctx.workprec(bits), _wanting(wanted):
            try:
                writer = _Writer(digits, wanted)
                answer = map_values(writer.enclose, compute())
            except (ZeroDivisionError, Imprecise):
                writer.missing = bits
        if not writer.missing:
            return answer
        if bits == cap:
            break
        bits = min(cap, bits + max(writer.missing + _GUARD_BITS, bits // 2))
    raise Undecided(f"{digits} digits are not certain within the cap of {cap} bits")


@contextmanager
def _wanting(bits: int) -> Iterator[None]:
    before = wanted_bits.set(bits)
    try:
        yield
    finally:
        wanted_bits.reset(before)


class _Writer:
    """Writes balls in decimal, and keeps count of the most bits that any of them lacks."""

    def __init__(self, digits: int, wanted: int) -> None:
        self.digits, self.wanted, self.missing = digits, wanted, 0

    def enclose(self, value: Any) -> Any:
        if type(value) is not arb:
            rows = value.tolist() if type(value) is arb_mat else None
            return value if rows is None else map_values(self.enclose, rows)
        if (accuracy := value.rel_accuracy_bits()) < self.wanted:
            if not value.is_finite():
                raise Imprecise
            lacking = self.wanted - accuracy
            if value.contains(0):
                mantissa, exponent = value.abs_upper().man_exp()
                lacking = int(exponent) + mantissa.bit_length() + self.wanted - _LEAST_DOUBLE
            if not abs(value) < arb(2) ** (-4 * _MOST_EXPONENT):
                self.missing = max(self.missing, lacking)
        mid, rad, exponent = value.mid_rad_10exp(self.digits)
        if abs(exponent) > _MOST_EXPONENT:
            return _beyond_decimals(value)
        return Enclosure(_decimal(mid, exponent), _radius(int(rad), int(exponent)))


def _beyond_decimals(value: arb) -> Enclosure:
    """Enclose a ball whose exponent is too large for `Decimal`.

    A tiny one, such as exp(−10¹⁷), becomes 0 with a tiny radius. A huge one is `Undecided`.
    """
    power = _MOST_EXPONENT // 2
    if abs(value) < arb(10) ** -power:
        return Enclosure(Decimal(0), Decimal(f"1e-{power}"))
    if abs(value) > arb(10) ** power:
        raise Undecided(f"a value is too large to write: it is beyond 10^{power}")
    raise Imprecise


def _decimal(whole: Any, exponent: Any) -> Decimal:
    return Decimal(int(whole)).scaleb(int(exponent), _UNROUNDED)


_radius = lru_cache(maxsize=1024)(_decimal)


def at_most(a: Scalar, b: Scalar) -> bool:
    """Whether a ≤ b. Balls that overlap cannot say."""
    if a <= b:
        return True
    if a > b:
        return False
    raise Imprecise


def sqrt(value: Scalar) -> Scalar:
    """The root of a number that is known not to be negative: a rational if it is one, or a ball."""
    if isinstance(value, fmpq) and value.p.is_square() and value.q.is_square():
        return value.sqrt()
    return arb(value).nonnegative_part().sqrt()
