"""Exact values as text and as TeX: fractions and square roots where short, else decimals."""

import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from flint import fmpz

from exactgam.display.document import NumberText
from exactgam.reference.arithmetic.algebraic import Algebraic
from exactgam.reference.arithmetic.balls import certified
from exactgam.reference.theory.symbolic import Ratio
from exactgam.reference.verify.claims.judging import is_enclosure, nested, unwrapped
from exactgam.result import Enclosure
from exactgam.values.numbers import RATIONALS, exact, rational_text, rounded, shown

_LONGEST_EXACT = 40
_LONGEST_LIST = 9


def _quotient(top: str, bottom: str) -> NumberText:
    sign, size = ("-", top[1:]) if top[0] == "-" and " " not in top else ("", top)
    tex = size.replace("sqrt(", r"\sqrt{").replace(")", "}").replace("*", "")
    if bottom == "1":
        return NumberText(top, sign + tex)
    text = f"({top})/{bottom}" if " " in top else f"{top}/{bottom}"
    return NumberText(text, rf"{sign}\frac{{{tex}}}{{{bottom}}}")


def _surd(value: Algebraic) -> NumberText | None:
    """A root of a quadratic, by the formula."""
    if len(value.coefficients) != 3 or max(map(abs, value.coefficients)) > 10**9:
        return None
    c, b, a = value.coefficients if value.coefficients[2] > 0 else (-k for k in value.coefficients)
    square = b * b - 4 * a * c
    outside = math.prod(int(p) ** (times // 2) for p, times in fmpz(square).factor())
    common = math.gcd(b, outside, 2 * a)
    root = f"{outside // common}*sqrt({square // outside**2})".removeprefix("1*")
    sign = "+" if value.index else "-"
    top = f"{-b // common} {sign} {root}" if b else f"{sign}{root}".lstrip("+")
    return _quotient(top, str(2 * a // common))


def _exact(value: Any) -> NumberText | None:
    if isinstance(value, RATIONALS):
        top, _, bottom = rational_text(value).partition("/")
        return _quotient(top, bottom or "1") if len(top + bottom) < _LONGEST_EXACT else None
    return _surd(value) if isinstance(value, Algebraic) else None


def decimal(value: Any, digits: int) -> str:
    """A rational, algebraic or enclosed number to so many significant digits."""
    if isinstance(value, Algebraic):
        value = certified(value.ball, digits + 2)
    if isinstance(value, Enclosure):
        value = 0 if value.low <= 0 <= value.high else (value.low + value.high) / 2
    return f"{rounded(value, digits):g}"


def _approximate(value: Any, digits: int) -> NumberText:
    text = decimal(value, digits)
    mantissa, _, exponent = text.partition("e")
    power = rf" \times 10^{{{int(exponent)}}}" if exponent else ""
    return NumberText(text, mantissa + power, rounded=True)


def number(value: Any, digits: int = 10) -> NumberText:
    """One computed value."""
    if isinstance(value, Ratio):
        text = str(value.expression()).replace("**", "^")
        return NumberText(text, text)
    if value is None or isinstance(value, bool | str | float):
        word = "undetermined" if value is None else str(value).lower()
        return NumberText(word, r"\infty" if value == math.inf else rf"\mathrm{{{word}}}")
    return _exact(value) or _approximate(value, digits)


def _abridged(value: Any, write: Callable[[Any], str]) -> str:
    if not isinstance(value, list):
        return write(value)
    if len(value) <= _LONGEST_LIST:
        return f"[{', '.join(_abridged(entry, write) for entry in value)}]"
    return f"[{', '.join(_abridged(entry, write) for entry in value[:3])}, … {len(value)} in all]"


def _marked(value: NumberText) -> str:
    return "≈ " * value.rounded + value.text


def true_text(value: Any, digits: int = 10) -> str:
    """A computed value on one line. A lone fraction or root gets its decimal too.

    >>> true_text(exact("29/15"), 4)
    '29/15 ≈ 1.933'
    """
    if isinstance(value := unwrapped(nested(value)), list):
        value = list(map(unwrapped, value))
    text = _abridged(value, lambda entry: _marked(number(entry, digits)))
    if not isinstance(value, bool) and _exact(value) and not text.lstrip("-").isdigit():
        near = decimal(value, digits)
        same = isinstance(value, RATIONALS) and exact(near) == exact(value)
        return f"{text} {'=' if same else '≈'} {near}"
    return text


def _as_written(claim: Any) -> str:
    if is_enclosure(claim):
        return f"{_as_written(claim['mid'])} ± {_as_written(claim['rad'])}"
    if claim is None or isinstance(claim, bool):
        return number(claim).text
    if isinstance(claim, RATIONALS):
        return rational_text(claim)
    return str(claim) if isinstance(claim, str | Decimal | float | Enclosure) else shown(claim)


def claim_text(claim: Any) -> str:
    """A claim on one line, as it was written."""
    return _abridged(nested(claim), _as_written)
