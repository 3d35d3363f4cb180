"""Exact numbers: how they are read from text and Python values, and written back."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction

from flint import fmpq, fmpz

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_DIGITS, MAX_EXPONENT

_DECIMAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(rf"({_DECIMAL})(?:\s*/\s*({_DECIMAL}))?")


def _tidy(text: str) -> str:
    return text.strip().replace("−", "-")


def is_number(value: object) -> bool:
    """Whether `value` is a number, or text that spells a decimal or a fraction."""
    if isinstance(value, str):
        return _NUMBER.fullmatch(_tidy(value)) is not None
    return isinstance(value, numbers.Real | Decimal)


def exact(value: object) -> Fraction:
    """The rational that `value` stands for: text as written, a float as its binary value."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real):
        if not math.isfinite(value):
            raise InputError(f"{value} is not a finite number")
        return Fraction(float(value))
    if not isinstance(value, str | Decimal):
        raise InputError(f"{value!r:.40} is not a number")
    text = _tidy(str(value))
    if len(text) > MAX_DIGITS:
        raise LimitError(f"a number has more than {MAX_DIGITS} characters")
    match = _NUMBER.fullmatch(text)
    if match is None:
        raise InputError(f"{text!r:.40} is not a finite number")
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


def rational_text(value: numbers.Rational) -> str:
    """`29/15`, or `3` for an integer. FLINT writes it, as Python caps the digits of an int."""
    return str(fmpq(fmpz(int(value.numerator)), fmpz(int(value.denominator))))


def to_fmpq(value: Fraction) -> fmpq:
    """The same rational in FLINT's type."""
    return fmpq(value.numerator, value.denominator)


def to_fraction(value: fmpq) -> Fraction:
    """The same rational in Python's type."""
    return Fraction(int(value.p), int(value.q))
