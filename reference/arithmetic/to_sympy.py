"""FLINT's numbers, turned into the values that users get back."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from flint import arb, fmpq, fmpq_mat

from exactgam.reference.arithmetic.algebraic import Algebraic
from exactgam.result import Enclosure

_NUMBERS = frozenset({fmpq, arb, Enclosure})


def map_values(convert: Callable[[Any], Any], value: Any) -> Any:
    """The same lists, mappings and records, with `convert` applied to everything else in them."""
    if isinstance(value, list | tuple):
        # Long lists of numbers are the common case, so they skip the questions below.
        return [convert(v) if type(v) in _NUMBERS else map_values(convert, v) for v in value]
    if isinstance(value, dict):
        return {key: map_values(convert, entry) for key, entry in value.items()}
    if is_dataclass(value) and not isinstance(value, type | Enclosure):
        changes = {f.name: map_values(convert, getattr(value, f.name)) for f in fields(value)}
        return replace(value, **changes)
    return convert(value)


def to_sympy(value: Any) -> Any:
    """The same structure with SymPy's rationals, matrices and algebraic numbers."""
    import sympy

    def convert(leaf: Any) -> Any:
        if isinstance(leaf, fmpq_mat):
            return sympy.Matrix(leaf.nrows(), leaf.ncols(), list(map(convert, leaf.entries())))
        if isinstance(leaf, fmpq):
            return sympy.Rational.from_coprime_ints(int(leaf.p), int(leaf.q))
        if isinstance(leaf, Algebraic):
            polynomial = sympy.Poly(leaf.coefficients[::-1], sympy.Symbol("x"))
            return sympy.rootof(polynomial, leaf.index, radicals=True)
        return leaf

    return map_values(convert, value)
