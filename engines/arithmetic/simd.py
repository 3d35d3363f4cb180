"""Arithmetic for the Numba kernels: four doubles in one register, and double-double steps.

Numba does not vectorise short straight-line code by itself, so `Quad` hands LLVM a vector type.
Every function here works on floats and on quads alike.

Numba's disk cache does not notice edits to this file: after one, delete `engines/__pycache__`.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model

Function = TypeVar("Function", bound=Callable[..., Any])
_VECTOR = ir.VectorType(ir.DoubleType(), 4)
_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk where a folder is writable, and release the GIL."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Numba found no folder that it may write to.
        return cast(Function, numba.njit(**options)(function))


def step(function: Function) -> Function:
    """Compile a small function that only kernels call."""
    options = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(forceinline=True, **options)(function))


class Quad(types.Type):  # type: ignore[misc]
    """The Numba type of four doubles."""


QUAD = Quad("Quad")
register_model(Quad)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.bitcast(builder.gep(array.data, [args[1]]), _VECTOR.as_pointer())


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """array[index : index + 4] of a contiguous array, read as flat."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8)

    return QUAD(array, types.intp), build


@_intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """array[index : index + 4] = value."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return types.void(array, types.intp, QUAD), build


@_intrinsic
def splat(_: Any, value: Any) -> Any:
    """Four copies of a float."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.Constant(_VECTOR, ir.Undefined)
        for lane in range(4):
            vector = builder.insert_element(vector, args[0], ir.IntType(32)(lane))
        return vector

    return QUAD(types.float64), build


@_intrinsic
def lane(_: Any, value: Any, index: Any) -> Any:
    """One of the four floats."""
    return types.float64(QUAD, types.intp), lambda c, builder, s, args: builder.extract_element(
        *args
    )


@_intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, rounded once."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = args[0].type
        name = "llvm.fma.v4f64" if kind == _VECTOR else "llvm.fma.f64"
        function = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(kind, [kind] * 3), name
        )
        return builder.call(function, args)

    return a(a, a, a), build


def _define(op: Any, instruction: str) -> None:
    @_intrinsic
    def lowered(_: Any, a: Any, b: Any) -> Any:
        return QUAD(QUAD, QUAD), lambda c, builder, s, args: getattr(builder, instruction)(*args)

    def choose(a: Any, b: Any) -> Any:
        def apply(a: Any, b: Any) -> Any:
            return lowered(a, b)

        return apply if a == b == QUAD else None

    overload(op)(choose)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


@_intrinsic
def negated(_: Any, a: Any) -> Any:
    """−a."""
    return a(a), lambda c, builder, s, args: builder.fneg(args[0])


def two_sum(a: Any, b: Any) -> tuple[Any, Any]:
    """The rounded sum and its exact error (Knuth). Plain Python, so NumPy arrays can use it too."""
    total = a + b
    shifted = total - a
    return total, (a - (total - shifted)) + (b - shifted)


_two_sum = step(two_sum)


@step
def times(ah: Any, al: Any, bh: Any, bl: Any) -> tuple[Any, Any]:
    """The double-double product (ah + al)(bh + bl), with relative error below 2⁻¹⁰²."""
    product = ah * bh
    return product, fma(al, bh, fma(ah, bl, fma(ah, bh, negated(product))))


@step
def plus(ah: Any, al: Any, bh: Any, bl: Any) -> tuple[Any, Any]:
    """The double-double sum, with error below 2⁻¹⁰² (|a| + |b|)."""
    total, error = _two_sum(ah, bh)
    error = error + (al + bl)
    high = total + error
    return high, error - (high - total)


@step
def add_product(sh: Any, sl: Any, ah: Any, al: Any, bh: Any, bl: Any) -> tuple[Any, Any]:
    """s + a·b in double-double."""
    ph, pl = times(ah, al, bh, bl)
    return plus(sh, sl, ph, pl)
