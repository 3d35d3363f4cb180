"""Exact numbers: how they are read from text and Python values, and written back."""

import math
import numbers
import re
import reprlib
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from typing import Protocol, SupportsInt

from flint import fmpq, fmpz

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_DIGITS, MAX_EXPONENT

UNSIGNED = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
"""A decimal without its sign."""

DECIMAL = re.compile(f"[+−-]?{UNSIGNED}")

NUMBER = re.compile(rf"({DECIMAL.pattern})(?:\s*/\s*({DECIMAL.pattern}))?")
"""A decimal, or a fraction of two."""

RATIONALS = (int, fmpq, fmpz, numbers.Rational)
"""The types of exact numbers: Python's, NumPy's, SymPy's and FLINT's."""

_MAX_BITS = math.ceil(MAX_DIGITS * math.log2(10))


@dataclass(frozen=True)
class Enclosure:
    """A real number that is proven to lie in [mid − rad, mid + rad]."""

    mid: Decimal
    rad: Decimal

    @property
    def low(self) -> Fraction:
        return Fraction(self.mid) - Fraction(self.rad)

    @property
    def high(self) -> Fraction:
        return Fraction(self.mid) + Fraction(self.rad)

    def __float__(self) -> float:
        return float(self.mid)

    def __str__(self) -> str:
        return f"{self.mid} ± {self.rad}"


class AnyRational(Protocol):
    """A rational number of any library."""

    @property
    def numerator(self) -> SupportsInt: ...

    @property
    def denominator(self) -> SupportsInt: ...


NumberLike = float | str | Decimal | AnyRational
"""A number as a user may give it, which `exact` reads. Text such as "1/3" is one."""


def _tidy(text: str) -> str:
    return text.strip().replace("−", "-")


def is_number(value: object) -> bool:
    """Whether `value` is a number, or text that spells a decimal or a fraction.

    >>> is_number("−1/12"), is_number("1,5")
    (True, False)
    """
    if isinstance(value, str):
        return NUMBER.fullmatch(_tidy(value)) is not None
    return isinstance(value, (Decimal, numbers.Real, *RATIONALS))


def exact(value: object) -> Fraction:
    """The rational that `value` stands for: text as written, a float as its binary value.

    >>> exact("0.1"), exact(0.375)
    (Fraction(1, 10), Fraction(3, 8))
    """
    if type(value) is Fraction:
        return value
    if type(value) is float and math.isfinite(value):
        return Fraction(*value.as_integer_ratio())
    if isinstance(value, str | Decimal):
        return _from_text(_tidy(str(value)))
    if isinstance(value, RATIONALS) and not isinstance(value, bool):
        if int(value.numerator).bit_length() > _MAX_BITS:
            raise LimitError(f"a number has more than {MAX_DIGITS} digits")
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, bool) or not isinstance(value, float | numbers.Real):
        raise InputError(f"{shown(value)} is not a number")
    if not math.isfinite(value):
        raise InputError(f"{value} is not a finite number")
    if (ratio := getattr(value, "as_integer_ratio", None)) is None:
        raise InputError(f"{shown(value)} is neither a rational nor a float: give it as text")
    return Fraction(*ratio())


def _from_text(text: str) -> Fraction:
    if len(text) > MAX_DIGITS:
        raise LimitError(f"a number has more than {MAX_DIGITS} characters")
    match = NUMBER.fullmatch(text)
    if match is None:
        raise InputError(f"{shown(text)} is not a finite number, such as 12.5, -3e4 or 1/12")
    if match[2] is None:
        return _decimal(match[1])
    if (denominator := _decimal(match[2])) == 0:
        raise InputError(f"{text!r:.40} divides by zero")
    return _decimal(match[1]) / denominator


def _decimal(text: str) -> Fraction:
    exponent = text.lower().partition("e")[2]
    if exponent and abs(Decimal(exponent)) > MAX_EXPONENT:
        raise LimitError(f"the exponent of {text:.40} is past the limit of ±{MAX_EXPONENT}")
    return Fraction(Decimal(text))


def rounded(value: AnyRational, digits: int, rounding: str = ROUND_HALF_EVEN) -> Decimal:
    """A rational as a decimal of `digits` significant digits.

    >>> rounded(Fraction(29, 15), 4)
    Decimal('1.933')
    """
    # FLINT writes a long integer faster than Python does.
    parts = (Decimal(str(fmpz(int(part)))) for part in (value.numerator, value.denominator))
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX).divide(*parts)


def decimal_text(value: Fraction, digits: int) -> str | None:
    """The decimal that equals `value`, if one does with at most `digits` significant digits.

    >>> decimal_text(Fraction(3, 8), 5), decimal_text(Fraction(1, 3), 5)
    ('0.375', None)
    """
    if Fraction(decimal := rounded(value, digits)) != value:
        return None
    if decimal.adjusted() >= 16:
        decimal = min(decimal, Context(digits).normalize(decimal), key=lambda d: len(str(d)))
    return str(decimal).lower()


def shown(value: object) -> str:
    """A short, printable form of any value, for a message.

    >>> shown(Fraction(1, 4)), shown(Fraction(1, 3)), shown("a")
    ('0.25', '1/3', "'a'")
    """
    if isinstance(value, RATIONALS) and not isinstance(value, bool):
        number = Fraction(int(value.numerator), int(value.denominator))
        text = decimal_text(number, 17) or rational_text(number)
        return text if len(text) <= 30 else f"about {rounded(number, 17):g}"
    if isinstance(value, str):
        return repr(value[:60] + "…" * (len(value) > 60))
    return f"{value!s:.40}" if isinstance(value, Decimal | numbers.Real) else reprlib.repr(value)


def rational_text(value: AnyRational) -> str:
    """`29/15`, or `3` for an integer. FLINT writes it, as Python caps the digits of an int."""
    return str(fmpq(fmpz(int(value.numerator)), fmpz(int(value.denominator))))


def to_fmpq(value: Fraction) -> fmpq:
    """The same rational in FLINT's type."""
    return fmpq(value.numerator, value.denominator)


def to_fraction(value: fmpq) -> Fraction:
    """The same rational in Python's type."""
    return Fraction(int(value.p), int(value.q))
