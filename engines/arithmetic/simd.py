"""Arithmetic for the Numba kernels: several doubles in one register, and double-double steps.

Numba does not vectorise short straight-line code by itself, so `Vector` hands LLVM a vector type.
The passes over the rows use *quads* of four doubles. The steps work on floats and quads alike.

Numba's disk cache does not notice edits to this file: after one, delete the `__pycache__` folders.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model

Function = TypeVar("Function", bound=Callable[..., Any])
_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic


def _cached(function: Function, **more: bool) -> Function:
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **more}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Numba found no folder that it may write to.
        return cast(Function, numba.njit(**options)(function))


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk where a folder is writable, and release the GIL."""
    return _cached(function)


def loop(function: Function) -> Function:
    """A kernel that only kernels call, and that makes no array. It compiles much sooner."""
    return _cached(function, no_cpython_wrapper=True, _nrt=False)


def step(function: Function) -> Function:
    """Compile a small function that only kernels call."""
    options = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(forceinline=True, **options)(function))


class Vector(types.Type):  # type: ignore[misc]
    """The Numba type of `width` doubles. Two of them are the parts of one double-double."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector({width})")

    @property
    def layout(self) -> Any:
        """The LLVM type. In one register, a high part would wait for its low part."""
        return (ir.ArrayType if self.width == 2 else ir.VectorType)(ir.DoubleType(), self.width)

    def pack(self, builder: Any, values: list[Any]) -> Any:
        """A vector that starts with these values, and has zeros after them."""
        packed = ir.Constant(self.layout, None)
        for place, value in enumerate(values):
            if self.width == 2:
                packed = builder.insert_value(packed, value, place)
            else:
                packed = builder.insert_element(packed, value, ir.IntType(32)(place))
        return packed

    def address(self, context: Any, builder: Any, signature: Any, args: Any) -> Any:
        """That of the vector at a flat index of a contiguous array: the first two arguments."""
        array = context.make_array(signature.args[0])(context, builder, args[0])
        return builder.bitcast(builder.gep(array.data, [args[1]]), self.layout.as_pointer())

    def read(self, context: Any, builder: Any, signature: Any, args: Any) -> Any:
        """The vector at that address."""
        return builder.load(self.address(context, builder, signature, args), align=8)


register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.layout))
PAIR, QUAD = Vector(2), Vector(4)


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The quad array[index : index + 4] of a contiguous array, read as flat."""
    return QUAD(array, types.intp), QUAD.read


@_intrinsic
def load_like(_: Any, array: Any, index: Any, like: Any) -> Any:
    """`load`, for a vector as wide as `like`."""
    return like(array, types.intp, like), like.read


@_intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """array[index : index + width] = value."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], value.address(context, builder, signature, args), align=8)

    return types.void(array, types.intp, value), build


@_intrinsic
def splat(_: Any, value: Any) -> Any:
    """A quad of four copies of a float."""
    return QUAD(types.float64), lambda c, builder, s, args: QUAD.pack(builder, [args[0]] * 4)


@_intrinsic
def lift(_: Any, like: Any, value: Any) -> Any:
    """A float in every lane of a vector as wide as `like`, or as a double-double."""
    copies = 1 if like == PAIR else like.width
    return like(like, types.float64), lambda c, b, s, args: like.pack(b, [args[1]] * copies)


@_intrinsic
def vector(_: Any, parts: Any) -> Any:
    """A tuple of floats as a vector."""
    kind = Vector(len(parts))

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return kind.pack(builder, [builder.extract_value(args[0], i) for i in range(kind.width)])

    return kind(parts), build


@_intrinsic
def lane(_: Any, value: Any, index: Any) -> Any:
    """One of a vector's floats. Lane 0 of a double-double is its high part."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if value != PAIR:
            return builder.extract_element(*args)
        high, low = (builder.extract_value(args[0], part) for part in (0, 1))
        return builder.select(cgutils.is_null(builder, args[1]), high, low)

    return types.float64(value, types.intp), build


@_intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, rounded once."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = args[0].type
        name = "llvm.fma.v4f64" if kind == QUAD.layout else "llvm.fma.f64"
        function = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(kind, [kind] * 3), name
        )
        return builder.call(function, args)

    return a(a, a, a), build


def _define(op: Any, instruction: str) -> None:
    @_intrinsic
    def lowered(_: Any, a: Any, b: Any) -> Any:
        # The double-double steps on quads need every rounding, so only wider vectors may fuse.
        flags = () if a == QUAD else ("contract",)
        return a(a, a), lambda c, builder, s, args: getattr(builder, instruction)(
            *args, flags=flags
        )

    def choose(a: Any, b: Any) -> Any:
        if isinstance(a, types.Float) and isinstance(b, Vector):
            return lambda a, b: op(lift(b, a), b)
        if isinstance(a, Vector) and a == b != PAIR:
            return lambda a, b: lowered(a, b)
        return None

    operation(op, choose)


def operation(op: Any, choose: Callable[[Any, Any], Any]) -> None:
    """Define an operator by the function that `choose` gives for its operands' types, if any."""
    overload(op, jit_options={"forceinline": True, "error_model": "numpy"}, strict=False)(choose)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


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
