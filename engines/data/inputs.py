"""A table's columns as the float arrays that the passes read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from exactgam.engines.arithmetic.arrays import Floats, Integers, OnDevice
from exactgam.engines.arithmetic.double_double import DoubleDouble, rounded, split
from exactgam.engines.arithmetic.simd import two_sum
from exactgam.engines.design.kernel_plan import Key as Key
from exactgam.errors import LimitError
from exactgam.limits import MAX_TURNS
from exactgam.problem import Model
from exactgam.terms import (
    BaseTerm,
    BSpline,
    Cyclic,
    CyclicBSpline,
    Functions,
    Indicators,
    LevelColumn,
)
from exactgam.values.cells import Cells, as_cells
from exactgam.values.doubles import Converted
from exactgam.values.levels import Level, places, quick_key, unseen
from exactgam.values.meaning import labels_in
from exactgam.values.numbers import to_fraction

Encoded = dict[Key, OnDevice]


def encode(model: Model, table: Mapping[str, Any], names: Iterable[str]) -> Encoded:
    """The columns `names` of a table. Numeric arrays, on the host or a device, are not copied."""
    wanted = set(names)
    numeric = {model.response, model.weights, model.offset}
    encoded: Encoded = {}
    for index, term in enumerate(model.terms):
        numeric.update(term.numeric_inputs, [] if term.by_levels else [term.by])
        own = {m.x: m.levels for m in term.marginals if isinstance(m, Indicators)}
        for column in term.level_columns:
            if column.name in wanted:
                listed = own.get(column.name) or term.by_levels or ()
                encoded[Key(column.name, index)] = _positions(
                    table[column.name], column, len(listed)
                )
    for name in sorted(wanted & numeric):
        encoded |= _numbers(model, name, table[name])
    for part in _parts(model):
        if isinstance(part, Cyclic | CyclicBSpline) and part.x in wanted:
            _check_turns(part, encoded[Key(part.x)])
    return encoded


def _parts(model: Model) -> list[BaseTerm]:
    """The terms, with each tensor's margins in its place."""
    return [part for term in model.terms for part in term.marginals]


def _check_turns(term: Cyclic | CyclicBSpline, x: OnDevice) -> None:
    first, last = term.knots[0], term.knots[-1]
    for end in (float(x.min()), float(x.max())) if len(x) and x.dtype.kind in "fiu" else ():
        if np.isfinite(end) and abs(Fraction(end) - first) > MAX_TURNS * (last - first):
            raise LimitError(f"column {term.x!r} has a value over {MAX_TURNS:,} periods away")


def _numbers(model: Model, name: str, column: Any) -> Encoded:
    """A column's doubles and, if that is not all of it, what they leave out."""
    if isinstance(column, Converted):
        exact = column.exact
        column = column.numbers if exact is None else exact.each_row(exact.values)
    if isinstance(column, tuple) and column and isinstance(column[0], Fraction):
        parts = _rationals(model, name, column)
    else:
        column = column if hasattr(column, "__cuda_array_interface__") else np.asarray(column)
        if column.dtype.kind == "O":
            parts = _rationals(model, name, tuple(map(Fraction, column.tolist())))
        elif column.dtype.itemsize > 8:
            parts = DoubleDouble(hi := column.astype("f8"), (column - hi).astype("f8"))
            if np.isfinite(hi).all() and (column - hi != parts.lo).any():
                exact_values = (Fraction(*value.as_integer_ratio()) for value in column)
                parts = _rationals(model, name, tuple(exact_values))
        elif (
            column.dtype.kind in "iu"
            and len(column)
            and max(int(column.max()), -int(column.min())) > 2**53
        ):
            rest = column % 2048  # What is left has 53 bits at most.
            parts = DoubleDouble(*two_sum((column - rest).astype("f8"), rest.astype("f8")))
        else:
            return {Key(name): column}
    return {Key(name): parts.hi} | ({Key(name, low=True): parts.lo} if parts.lo.any() else {})


def _rationals(model: Model, name: str, column: tuple[Fraction, ...]) -> DoubleDouble:
    try:
        parts = rounded(column)
    except LimitError:
        raise LimitError(f"column {name!r} has a number too large for a double") from None
    if not parts.lo.any():
        return parts
    # Below this size the low part is subnormal, so that a number has lost some of its digits.
    tiny = abs(parts.hi) < 1e-290
    if tiny.all() or (name == model.weights and parts.lo[tiny].any()):
        raise LimitError(f"column {name!r} has numbers too small for a double")
    # A number just below a break can round to the break, and must still fall on its left.
    for edge in _breaks(model, name):
        hi, lo = split(edge)
        for row in np.flatnonzero((parts.hi == hi) & (parts.lo == lo)):
            if column[row] < edge:
                parts.lo[row] = np.nextafter(lo, -np.inf)
    return parts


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


def _among_numbers(column: NDArray[Any], levels: Sequence[Level]) -> Integers | None:
    """Each number's position, if all are among levels that are whole. No cell becomes an object."""
    keys = list(map(quick_key, levels))
    if column.dtype.kind not in "iuf" or column.itemsize > 8 or set(map(type, keys)) != {int}:
        return None
    if not (len(column) and max(map(abs, cast(list[int], keys))) < 2**53):
        return None
    values = np.array(keys, np.int64)
    low, high = values.min(), values.max()
    if not low <= column.min() <= column.max() <= high:
        return None
    if high - low < 4 * len(column):
        places = np.zeros(high - low + 1, np.int64)
        places[values - low] = range(len(values))
        found = places[column.astype(np.int64) - low]
    else:
        order = np.argsort(values)
        found = order[np.searchsorted(values[order], column.astype(np.int64))]
    return found if (values[found] == column).all() else None


def _positions(column: Any, factor: LevelColumn, count: int) -> Floats:
    """Each cell's position among the last `count` of a factor's levels, which have functions.

    It is −1 at a reference level, and at a new level where the factor allows one.
    """
    name, levels, is_open = factor
    if hasattr(column, "__cuda_array_interface__"):
        from cupy import asarray, unique

        distinct, codes = unique(column, return_inverse=True)
        cells = Cells(distinct.tolist(), codes.get())
        return asarray(_positions(Converted(labels=cells), factor, count))  # type: ignore[no-any-return]
    if type(column) is np.ndarray and (known := _among_numbers(column, levels)) is not None:
        return np.asarray(np.fmax(known - float(len(levels) - count), -1.0))
    if isinstance(column, Converted) and column.labels is not None:
        cells = column.labels
    else:
        cells = Cells(column) if isinstance(column, tuple | list) else as_cells(np.asarray(column))
    labels = labels_in(name, replace(cells, categorical=True, separator=None))
    distinct = {id(label): label for label in labels}  # Hashing a Fraction is slow.
    place = dict(zip(distinct, places(distinct.values(), levels), strict=True))
    found = [place[id(label)] for label in labels]
    if None in found and not is_open:
        index = found.index(None)
        raise cells.fault(name, index, unseen(labels[index], levels))
    # None becomes NaN, which `fmax` passes over.
    positions: Floats = np.fmax(np.array(found, dtype=np.float64) - (len(levels) - count), -1.0)
    return positions if cells.codes is None else positions[cells.codes]
