"""A table's columns as the float arrays that the passes read."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, OnDevice
from exactgam.engines.arithmetic.double_double import rounded, split
from exactgam.errors import LimitError
from exactgam.limits import MAX_TURNS
from exactgam.problem import Model
from exactgam.terms import BaseTerm, BSpline, Cyclic, Functions, Indicators, Tensor
from exactgam.values.cells import Cells, as_cells
from exactgam.values.doubles import Converted
from exactgam.values.levels import Level, places, unseen
from exactgam.values.meaning import labels_in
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
    if isinstance(column, Converted):
        exact = column.exact
        column = column.numbers if exact is None else exact.each_row(exact.values)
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
    if hasattr(column, "__cuda_array_interface__"):
        from cupy import asarray, unique

        distinct, codes = unique(column, return_inverse=True)
        cells = Cells(distinct.tolist(), codes.get())
        return asarray(_positions(name, Converted(labels=cells), levels))  # type: ignore[no-any-return]
    if isinstance(column, Converted) and column.labels is not None:
        cells = column.labels
    else:
        cells = Cells(column) if isinstance(column, tuple | list) else as_cells(np.asarray(column))
    labels = labels_in(name, replace(cells, categorical=True, separator=None))
    distinct = {id(label): label for label in labels}  # Hashing a Fraction is slow.
    place = dict(zip(distinct, places(distinct.values(), levels), strict=True))
    found = [place[id(label)] for label in labels]
    if None in found:
        index = found.index(None)
        raise cells.fault(name, index, unseen(labels[index], levels))
    positions = np.array(found, dtype=np.float64)
    return positions if cells.codes is None else positions[cells.codes]
