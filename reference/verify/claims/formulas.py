"""Claims such as `(3 - sqrt(5))/2` or `15/(3 + lambda)`, worked out exactly."""

from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple, TypeAlias

from flint import fmpq

from exactgam.errors import InputError, LimitError, within
from exactgam.limits import MAX_FORMULA_SIZE
from exactgam.reference.arithmetic.algebraic import Algebraic
from exactgam.reference.theory import reals
from exactgam.reference.theory.symbolic import Ratio
from exactgam.values.arithmetic import Algebra, evaluate
from exactgam.values.numbers import shown, to_fmpq

FormulaValue: TypeAlias = fmpq | Algebraic | Ratio


class _Sized(NamedTuple):
    """A value, and the length of its formula with the powers written out as products."""

    value: FormulaValue
    size: int


def _checked(size: int, *operands: _Sized) -> int:
    if {type(operand.value) for operand in operands} == {Algebraic, Ratio}:
        raise InputError("a formula in lambda must have rational coefficients")
    if size > MAX_FORMULA_SIZE:
        raise LimitError(f"written out, it is past the limit of {MAX_FORMULA_SIZE} characters")
    return size


class _Claims(Algebra[_Sized]):
    variable = "lambda"

    def number(self, value: Fraction) -> _Sized:
        return _Sized(rational := to_fmpq(value), len(str(rational)))

    def symbol(self) -> _Sized:
        return _Sized(Ratio.symbols(("lambda",))[0], 20)

    def add(self, a: _Sized, b: _Sized) -> _Sized:
        size = _checked(a.size + b.size, a, b)
        return _Sized(reals.add(a.value, b.value), size)

    def multiply(self, a: _Sized, b: _Sized) -> _Sized:
        size = _checked(a.size + b.size, a, b)
        return _Sized(reals.multiply(a.value, b.value), size)

    def reciprocal(self, a: _Sized) -> _Sized:
        return _Sized(reals.reciprocal(a.value), a.size)

    def power(self, base: _Sized, exponent: _Sized) -> _Sized:
        if not (isinstance(exponent.value, fmpq) and exponent.value.q == 1):
            raise InputError("a power must be a whole number; write a square root as sqrt")
        times = int(exponent.value)
        size = _checked(base.size * abs(times) + exponent.size)
        factor = self.reciprocal(base) if times < 0 else base
        return _Sized(reduce(reals.multiply, [factor.value] * abs(times), fmpq(1)), size)

    def square_root(self, a: _Sized) -> _Sized:
        if isinstance(a.value, Ratio):
            raise InputError("lambda cannot stand under a root")
        return _Sized(reals.square_root(a.value), a.size)


@lru_cache(maxsize=256)
def formula(text: str) -> FormulaValue:
    """The rational, algebraic number or rational function of λ that `text` spells.

    >>> formula("(1 + sqrt(5))(1 - sqrt(5))/2^3")
    -1/2
    """
    with within(shown(text)):
        if len(text) > MAX_FORMULA_SIZE:
            raise LimitError(f"it is past the limit of {MAX_FORMULA_SIZE} characters")
        try:
            return evaluate(text, _Claims()).value
        except ZeroDivisionError:
            raise InputError("it divides by zero") from None
