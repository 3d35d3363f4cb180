"""Two kinds of number for one filter: `LANES` doubles side by side, or one double-double.

A kernel is handed a tuple of floats, and its length picks the kind. Floats mix with either.
Numba's disk cache does not notice edits to this file: after one, delete `__pycache__`.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic, models, overload, register_model

from exactgam.engines.arithmetic.simd import add_product, plus, step, times, two_sum

LANES = 16
"""Enough independent work to fill the time that each step waits for the one before."""

_two_sum = step(two_sum)
_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic


class Number(types.Type):  # type: ignore[misc]
    """The Numba type of `width` doubles. Two of them are the parts of a double-double."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Number({width})")

    @property
    def layout(self) -> Any:
        # In one register, a high part would wait for its low part.
        return (ir.ArrayType if self.width == 2 else ir.VectorType)(ir.DoubleType(), self.width)

    def pack(self, builder: Any, values: list[Any]) -> Any:
        packed = ir.Constant(self.layout, None)
        for place, value in enumerate(values):
            if self.width == 2:
                packed = builder.insert_value(packed, value, place)
            else:
                packed = builder.insert_element(packed, value, ir.IntType(32)(place))
        return packed


register_model(Number)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.layout))
_DOUBLE_DOUBLE = Number(2)


@_intrinsic
def number(_: Any, parts: Any) -> Any:
    """A tuple of floats as a number."""
    kind = Number(len(parts))

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return kind.pack(builder, [builder.extract_value(args[0], i) for i in range(kind.width)])

    return kind(parts), build


@_intrinsic
def lift(_: Any, like: Any, value: Any) -> Any:
    """A float as a number of the same kind as `like`."""
    copies = 1 if like == _DOUBLE_DOUBLE else like.width
    return like(like, types.float64), lambda c, builder, s, args: like.pack(
        builder, [args[1]] * copies
    )


@_intrinsic
def first(_: Any, value: Any) -> Any:
    """A number's high part, or its first lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if value == _DOUBLE_DOUBLE:
            return builder.extract_value(args[0], 0)
        return builder.extract_element(args[0], ir.IntType(32)(0))

    return types.float64(value), build


@_intrinsic
def _low(_: Any, value: Any) -> Any:
    return types.float64(value), lambda c, builder, s, args: builder.extract_value(args[0], 1)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, signature.args[2].layout.as_pointer()), [args[1]])


@_intrinsic
def read(_: Any, array: Any, row: Any, like: Any) -> Any:
    """A row of a contiguous array, as a number of the same kind as `like`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8)

    return like(array, types.intp, like), build


@_intrinsic
def write(_: Any, array: Any, row: Any, value: Any) -> Any:
    """array[row] = value."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return types.void(array, types.intp, value), build


def _add(a: Any, b: Any) -> Any:
    # Sums seldom cancel here, so only a difference moves its error up into the high part.
    total, error = _two_sum(first(a), first(b))
    return number((total, error + (_low(a) + _low(b))))


def _subtract(a: Any, b: Any) -> Any:
    return number(plus(first(a), _low(a), -first(b), -_low(b)))


def _multiply(a: Any, b: Any) -> Any:
    return number(times(first(a), _low(a), first(b), _low(b)))


def _divide(a: Any, b: Any) -> Any:
    inverse = 1.0 / first(b)
    quotient = first(a) * inverse
    rest = add_product(first(a), _low(a), -quotient, 0.0, first(b), _low(b))[0]
    return number((quotient, rest * inverse))


def _define(op: Any, instruction: str, precise: Callable[[Any, Any], Any]) -> None:
    @_intrinsic
    def lanewise(_: Any, a: Any, b: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args, flags=("contract",))

        return a(a, a), build

    def choose(a: Any, b: Any) -> Any:
        if isinstance(a, types.Float) and isinstance(b, Number):
            return lambda a, b: op(lift(b, a), b)
        if isinstance(a, Number) and a == b:
            return precise if a == _DOUBLE_DOUBLE else lambda a, b: lanewise(a, b)
        return None

    options = {"forceinline": True, "error_model": "numpy"}
    overload(op, jit_options=options, strict=False)(choose)


_define(operator.add, "fadd", _add)
_define(operator.sub, "fsub", _subtract)
_define(operator.mul, "fmul", _multiply)
_define(operator.truediv, "fdiv", _divide)


@step
def rounded(value: Any) -> Any:
    """The same number, with its nearest double as the first part."""
    return value - lift(value, 0.0)
