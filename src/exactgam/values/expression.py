"""Function text, parsed into a piecewise polynomial in t. Nothing is evaluated as Python.

    sum     = product {("+" | "-") product}
    product = signed {["*" | "/"] signed}          3t is 3*t; only a constant may divide
    signed  = {"+" | "-"} power
    power   = atom [("^" | "**") integer]
    atom    = number | ("t" | "(" chain ")") ["_+"]    (t-1)_+ is max(t-1, 0)
    chain   = sum {("<" | "<=" | ">" | ">=") sum}  (1 <= t < 2) is an indicator

Pieces are closed on the left, as B-splines are, so an indicator reads `a <= t` or `t < b`.
"""

import operator
import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from flint import fmpq, fmpq_poly

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_DEGREE, MAX_DIGITS, MAX_FUNCTION_LENGTH, MAX_NESTING
from exactgam.values.numbers import UNSIGNED, exact, shown, to_fmpq

_TOKEN = re.compile(rf"{UNSIGNED}|\*\*|<=|>=|t(?=_\+)|_\+|\w+|\S")
_SPELLINGS = str.maketrans(
    {"−": "-", "·": "*", "×": "*", "²": "^2 ", "³": "^3 ", "₊": "_+", "≤": "<=", "≥": ">="}
)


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


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = _TOKEN.findall(text.translate(_SPELLINGS))[::-1]
        self.depth = 0

    def peek(self) -> str:
        return str(self.tokens[-1]) if self.tokens else ""

    def take(self, *wanted: str) -> str:
        return str(self.tokens.pop()) if self.peek() in wanted else ""

    def unexpected(self, wanted: str) -> InputError:
        found = f"{self.peek()!r:.20}" if self.tokens else "the end"
        return InputError(f"expected {wanted} but found {found}")

    def chain(self) -> Piecewise:
        left = self.sum()
        indicator = None
        while sign := self.take("<", "<=", ">", ">="):
            right = self.sum()
            low, high = (left, right) if sign[0] == "<" else (right, left)
            step = _step(high.combine(low, operator.sub))
            if (step.pieces[1] == 1) != sign.endswith("="):
                raise InputError("pieces are closed on the left: write `a <= t` or `t < b`")
            indicator = step if indicator is None else indicator.combine(step, operator.mul)
            left = right
        return indicator or left

    def sum(self) -> Piecewise:
        total = self.product()
        while sign := self.take("+", "-"):
            total = total.combine(self.product(), operator.add if sign == "+" else operator.sub)
        return total

    def product(self) -> Piecewise:
        total = self.signed()
        while (sign := self.take("*", "/")) or self.peek() in ("t", "("):
            factor = self.signed()
            if sign == "/":
                if factor.breaks or factor.pieces[0].degree() != 0:
                    raise InputError("only a non-zero constant may divide")
                if self.peek() in ("t", "("):
                    raise InputError("1/2t is ambiguous: write 1/2*t")
                factor = _polynomial(1 / factor.pieces[0][0])
            total = total.combine(factor, operator.mul)
        return total

    def signed(self) -> Piecewise:
        factor = 1
        while sign := self.take("+", "-"):
            factor = -factor if sign == "-" else factor
        return self.power().combine(_polynomial(factor), operator.mul)

    def power(self) -> Piecewise:
        base = self.atom()
        if not self.take("^", "**"):
            return base
        if not re.fullmatch("[0-9]+", self.peek()):
            raise self.unexpected("a whole number as the power")
        if (exponent := int(self.tokens.pop())) > MAX_DEGREE:
            raise LimitError(f"a power is past the limit of {MAX_DEGREE}")
        # The truncated power (t-1)_+^0 is a step, so a piece that is zero stays zero.
        result = Piecewise(base.breaks, tuple(fmpq_poly(int(p != 0)) for p in base.pieces))
        for _ in range(exponent):
            result = result.combine(base, operator.mul)
        return result

    def atom(self) -> Piecewise:
        if self.take("t"):
            return self.positive_part(_polynomial(0, 1))
        if re.match(r"\.?[0-9]", self.peek()):
            return _polynomial(to_fmpq(exact(self.tokens.pop())))
        if not self.take("("):
            raise self.unexpected("a number, the variable t or a bracket")
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitError(f"brackets nest deeper than the limit of {MAX_NESTING}")
        inner = self.chain()
        self.depth -= 1
        if not self.take(")"):
            raise self.unexpected("')'")
        return self.positive_part(inner)

    def positive_part(self, inner: Piecewise) -> Piecewise:
        return inner.combine(_step(inner), operator.mul) if self.take("_+") else inner


@lru_cache(maxsize=1024)
def parse(text: str) -> Piecewise:
    """The piecewise polynomial that `text` spells."""
    if len(text) > MAX_FUNCTION_LENGTH:
        raise LimitError(f"a function is longer than {MAX_FUNCTION_LENGTH} characters")
    parser = _Parser(text)
    try:
        function = parser.sum()
        if parser.tokens:
            raise parser.unexpected("an operator")
    except InputError as error:
        raise type(error)(f"function {shown(text)}: {error}") from None
    return function
