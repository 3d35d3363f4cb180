"""Arithmetic written as text. It is parsed by this grammar, and never run as code.

    sum     = product {("+" | "-") product}
    product = signed {["*" | "/"] signed}          3t is 3*t
    signed  = {"+" | "-"} power
    power   = atom [("^" | "**") signed]
    atom    = number | "sqrt" atom | (name | "(" chain ")") ["_+"]
    chain   = sum {("<" | "<=" | ">" | ">=") sum}

An `Algebra` says which names there are and what the operations give: piecewise polynomials in
`expression`, and algebraic numbers or functions of λ for the claims of a worked example.
"""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Generic, TypeVar

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_NESTING
from exactgam.values.numbers import UNSIGNED, exact

T = TypeVar("T")

_TOKEN = re.compile(rf"{UNSIGNED}|\*\*|<=|>=|_\+|[A-Za-z]+|\S")
_SPELLINGS = str.maketrans(
    {"−": "-", "·": "*", "×": "*", "²": "^2 ", "³": "^3 ", "₊": "_+", "≤": "<=", "≥": ">="}
    | {"√": " sqrt ", "λ": " lambda "}
)


class Algebra(Generic[T]):
    """The values that text stands for. The last three operations are optional."""

    variable: str
    """The one name that the text may use."""

    def number(self, value: Fraction) -> T:
        raise NotImplementedError

    def symbol(self) -> T:
        """The value of `variable`."""
        raise NotImplementedError

    def add(self, a: T, b: T) -> T:
        raise NotImplementedError

    def multiply(self, a: T, b: T) -> T:
        raise NotImplementedError

    def reciprocal(self, a: T) -> T:
        raise NotImplementedError

    def power(self, base: T, exponent: T) -> T:
        raise NotImplementedError

    def negate(self, a: T) -> T:
        return self.multiply(self.number(Fraction(-1)), a)

    def square_root(self, a: T) -> T:
        raise InputError("a square root has no place here")

    def positive_part(self, a: T) -> T:
        """max(a, 0)."""
        raise InputError("`_+` has no place here")

    def indicator(self, low: T, high: T, or_equal: bool) -> T:
        """1 where low < high, or low ≤ high, and 0 elsewhere."""
        raise InputError("a comparison has no place here")


class _Parser(Generic[T]):
    def __init__(self, text: str, algebra: Algebra[T]) -> None:
        self.tokens: list[str] = _TOKEN.findall(text.translate(_SPELLINGS))[::-1]
        self.algebra, self.depth = algebra, 0

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self, *wanted: str) -> str:
        return self.tokens.pop() if self.peek() in wanted else ""

    def unexpected(self, wanted: str) -> InputError:
        found = f"{self.peek()!r:.20}" if self.tokens else "the end"
        return InputError(f"expected {wanted} but found {found}")

    def nested(self, rule: Callable[[], T]) -> T:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitError(f"brackets nest deeper than the limit of {MAX_NESTING}")
        value = rule()
        self.depth -= 1
        return value

    def chain(self) -> T:
        left, product = self.sum(), None
        while sign := self.take("<", "<=", ">", ">="):
            right = self.sum()
            low, high = (left, right) if sign[0] == "<" else (right, left)
            step = self.algebra.indicator(low, high, sign.endswith("="))
            left, product = right, step if product is None else self.algebra.multiply(product, step)
        return left if product is None else product

    def sum(self) -> T:
        total = self.product()
        while sign := self.take("+", "-"):
            term = self.product()
            total = self.algebra.add(total, term if sign == "+" else self.algebra.negate(term))
        return total

    def product(self) -> T:
        total, factor_starts = self.signed(), (self.algebra.variable, "(", "sqrt")
        while (sign := self.take("*", "/")) or self.peek() in factor_starts:
            factor = self.signed()
            if sign == "/":
                factor, x = self.algebra.reciprocal(factor), self.algebra.variable
                if self.peek() in factor_starts:
                    raise InputError(f"1/2{x} is ambiguous: write 1/2*{x} or 1/(2{x})")
            total = self.algebra.multiply(total, factor)
        return total

    def signed(self) -> T:
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign == "-"
        value = self.atom()
        if self.take("^", "**"):
            value = self.algebra.power(value, self.nested(self.signed))
        return self.algebra.negate(value) if negative else value

    def atom(self) -> T:
        if re.match(r"\.?[0-9]", self.peek()):
            return self.algebra.number(exact(self.tokens.pop()))
        if self.take("sqrt"):
            return self.algebra.square_root(self.nested(self.atom))
        if self.take(self.algebra.variable):
            value = self.algebra.symbol()
        elif self.take("("):
            value = self.nested(self.chain)
            if not self.take(")"):
                raise self.unexpected("')'")
        else:
            raise self.unexpected(f"a number, the variable {self.algebra.variable} or a bracket")
        return self.algebra.positive_part(value) if self.take("_+") else value


def evaluate(text: str, algebra: Algebra[T]) -> T:
    """The value that the text spells in this algebra."""
    parser = _Parser(text, algebra)
    value = parser.sum()
    if parser.tokens:
        raise parser.unexpected("an operator")
    return value
