"""Claims such as `(3 - sqrt(5))/2` or `15/(3 + lambda)`, worked out exactly.

Python's parser only builds the tree. Nothing is compiled or run, and any node but arithmetic is
refused.
"""

import ast
import re
from functools import lru_cache, reduce
from typing import Any

from flint import fmpq

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_FORMULA_SIZE
from exactgam.reference.arithmetic.algebraic import Algebraic
from exactgam.reference.theory.reals import add, multiply, reciprocal, square_root
from exactgam.reference.theory.symbolic import Ratio
from exactgam.values.numbers import UNSIGNED, exact, shown, to_fmpq

_SPELLINGS = str.maketrans({"−": "-", "·": "*", "×": "*", "²": "^2", "³": "^3"})
_TOKEN = re.compile(rf"\s*(?:({UNSIGNED})|(\*\*|sqrt|lambda|[-+*/^()λ√]))")
_PYTHON = {"^": "**", "lambda": "λ", "√": "sqrt"}
_EXPECTED = "expected a number, or a formula of numbers, + - * / ^, sqrt and lambda"


def _source(text: str) -> tuple[str, dict[str, fmpq]]:
    """The formula in Python's syntax, with a name in place of each number to keep it exact."""
    tokens = list(_TOKEN.finditer(text))
    if "".join(token[0] for token in tokens) != text:
        raise InputError(_EXPECTED)
    numbers = {f"n{k}": to_fmpq(exact(token[1])) for k, token in enumerate(tokens) if token[1]}
    words = (f"n{k}" if t[1] else _PYTHON.get(t[2], t[2]) for k, t in enumerate(tokens))
    source = re.sub(r"sqrt (n\d+)", r"sqrt ( \1 )", " ".join(words))
    if re.search(r"/ (n\d+|λ) (sqrt|λ|\()", source):
        raise InputError("1/2x is ambiguous: write 1/2*x or 1/(2x)")
    return re.sub(r"(?<=[\dλ)]) (?=sqrt|λ|\()", " * ", source), numbers


class _Evaluator:
    """Gives each node's value and its size: its length with the powers written out."""

    def __init__(self, numbers: dict[str, fmpq]) -> None:
        self.values = {name: (value, len(str(value))) for name, value in numbers.items()}
        self.values["λ"] = Ratio.symbols(("lambda",))[0], 20

    def visit(self, node: ast.expr) -> tuple[Any, int]:
        match node:
            case ast.Name(name) if name in self.values:
                return self.values[name]
            case ast.UnaryOp(ast.UAdd() | ast.USub() as sign, operand):
                value, size = self.visit(operand)
                return multiply(fmpq(-1 if isinstance(sign, ast.USub) else 1), value), size
            case ast.Call(ast.Name("sqrt"), [argument], []):
                value, size = self.visit(argument)
                if isinstance(value, Ratio):
                    raise InputError("lambda cannot stand under a root")
                return square_root(value), size
            case ast.BinOp(left, op, right):
                return self._binary(op, *self.visit(left), *self.visit(right))
        raise InputError(_EXPECTED)

    def _binary(self, op: ast.operator, a: Any, m: int, b: Any, n: int) -> tuple[Any, int]:
        if {type(a), type(b)} == {Algebraic, Ratio}:
            raise InputError("a formula in lambda must have rational coefficients")
        if isinstance(op, ast.Pow) and not (isinstance(b, fmpq) and b.q == 1):
            raise InputError("a power must be a whole number; write a square root as sqrt")
        size = m * abs(int(b)) + n if isinstance(op, ast.Pow) else m + n
        if size > MAX_FORMULA_SIZE:
            raise LimitError(f"written out, it is past the limit of {MAX_FORMULA_SIZE} characters")
        match op:
            case ast.Add():
                return add(a, b), size
            case ast.Sub():
                return add(a, multiply(fmpq(-1), b)), size
            case ast.Mult():
                return multiply(a, b), size
            case ast.Div():
                return multiply(a, reciprocal(b)), size
        return reduce(multiply, [a if b > 0 else reciprocal(a)] * abs(int(b)), fmpq(1)), size


@lru_cache(maxsize=256)
def formula(text: str) -> Any:
    """The rational, algebraic number or rational function of λ that `text` spells."""
    try:
        if len(text) > MAX_FORMULA_SIZE:
            raise LimitError(f"it is past the limit of {MAX_FORMULA_SIZE} characters")
        source, numbers = _source(text.translate(_SPELLINGS).strip())
        return _Evaluator(numbers).visit(ast.parse(source, mode="eval").body)[0]
    except (SyntaxError, RecursionError, MemoryError):
        raise InputError(f"{shown(text)}: {_EXPECTED}") from None
    except ZeroDivisionError:
        raise InputError(f"{shown(text)} divides by zero") from None
    except InputError as error:
        raise type(error)(f"{shown(text)}: {error}") from None
