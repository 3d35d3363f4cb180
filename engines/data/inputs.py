"""A table's columns as the float arrays that the passes read."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, OnDevice
from exactgam.engines.arithmetic.double_double import rounded, split
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_TURNS
from exactgam.problem import Model
from exactgam.terms import BaseTerm, BSpline, Cyclic, Functions, Indicators, Tensor
from exactgam.values.columns import Level, level
from exactgam.values.numbers import to_fraction


class Key(NamedTuple):
    """A column as numbers, or as positions among the levels of term number `term`.

    A rational that is no double comes as two columns, the second with `low` set.
    """

    name: str
    term: int | None = None
    low: bool = False


Encoded = dict[Key, OnDevice]


def encode(model: Model, table: Mapping[str, Any], names: Iterable[str]) -> Encoded:
    """The columns `names` of a table. Numeric arrays, on the host or a device, are not copied."""
    wanted = set(names)
    numeric = {model.response, model.weights, model.offset}
    encoded: Encoded = {}
    for index, term in enumerate(model.terms):
        numeric.update(term.numeric_inputs, [] if term.by_levels else [term.by])
        factors = [(term.by, term.by_levels)]
        if isinstance(term, Indicators):
            factors.append((term.x, term.levels))
        for name, levels in factors:
            if name in wanted and name and levels:
                encoded[Key(name, index)] = _positions(name, table[name], levels)
    for name in sorted(wanted & numeric):
        encoded |= _numbers(model, name, table[name])
    for part in _parts(model):
        if isinstance(part, Cyclic) and part.x in wanted:
            _check_turns(part, encoded[Key(part.x)])
    return encoded


def _parts(model: Model) -> list[BaseTerm]:
    """The terms, with each tensor's margins in its place."""
    return [p for t in model.terms for p in (t.margins if isinstance(t, Tensor) else [t])]


def _check_turns(term: Cyclic, x: OnDevice) -> None:
    first, last = term.knots[0], term.knots[-1]
    for end in (float(x.min()), float(x.max())) if len(x) and x.dtype.kind in "fiu" else ():
        if np.isfinite(end) and abs(Fraction(end) - first) > MAX_TURNS * (last - first):
            raise LimitError(f"column {term.x!r} has a value over {MAX_TURNS:,} periods away")


def _numbers(model: Model, name: str, column: Any) -> Encoded:
    if not (isinstance(column, tuple) and column and isinstance(column[0], Fraction)):
        on_device = hasattr(column, "__cuda_array_interface__")
        return {Key(name): column if on_device else np.asarray(column)}
    try:
        precise = rounded(column)
    except LimitError:
        raise LimitError(f"column {name!r} has a number too large for a double") from None
    if not precise.lo.any():
        return {Key(name): precise.hi}
    if name == model.weights and precise.lo[precise.hi == 0].any():
        raise LimitError(f"column {name!r} has a weight too small for a double")
    # A number just below a break can round to the break, and must still fall on its left.
    for edge in _breaks(model, name):
        hi, lo = split(edge)
        for row in np.flatnonzero((precise.hi == hi) & (precise.lo == lo)):
            if column[row] < edge:
                precise.lo[row] = np.nextafter(lo, -np.inf)
    return {Key(name): precise.hi, Key(name, low=True): precise.lo}


def _breaks(model: Model, name: str) -> set[Fraction]:
    """The places where a function of this column may jump."""
    found: set[Fraction] = set()
    for part in _parts(model):
        if isinstance(part, BSpline | Functions) and part.x == name:
            low, high = part.domain
            breaks = (
                part.knots
                if isinstance(part, BSpline)
                else (to_fraction(t) for function in part.parsed for t in function.breaks)
            )
            found.update(t for t in breaks if low < t < high)
    return found


def _positions(name: str, column: Any, levels: tuple[Level, ...]) -> Floats:
    """Each cell's position among the levels. Only distinct cells are looked up."""
    places = {value: place for place, value in enumerate(levels)}

    def place(cell: Any) -> int:
        if cell not in places and (cell := level(cell)) not in places:
            raise InputError(f"column {name!r} has the unseen level '{cell}'")
        return places[cell]

    if isinstance(column, tuple | list):
        return np.array([place(cell) for cell in column], dtype=np.float64)
    if hasattr(column, "__cuda_array_interface__"):
        from cupy import asarray, unique

        cells, codes = unique(column, return_inverse=True)
        return asarray([float(place(cell)) for cell in cells.tolist()])[codes]  # type: ignore[no-any-return]
    from pandas import factorize

    codes, cells = factorize(column if hasattr(column, "factorize") else np.asarray(column))
    if (codes < 0).any():
        raise InputError(f"column {name!r}, row {codes.argmin() + 1}: the value is missing")
    return np.array([place(cell) for cell in cells.tolist()], dtype=np.float64)[codes]  # type: ignore[no-any-return]
