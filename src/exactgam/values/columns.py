"""The columns of a problem, as exact numbers or as factor levels."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeGuard

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

from exactgam.errors import InputError
from exactgam.values import dates, meaning
from exactgam.values.cells import Cells, Text, as_cells, raw_column
from exactgam.values.levels import Level, distinct_levels, places, unseen
from exactgam.values.numbers import exact, is_number, rational_text, shown
from exactgam.values.schema import NUMBER_SCHEMA

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Column: TypeAlias = tuple[Any, ...] | NDArray[Any]
    """A tuple of `Fraction`, a tuple of `Level`, or an array of doubles, each its exact value.

    An array is kept as it is, so that a large problem stays cheap. `rationals` reads either."""
else:
    Column = Any  # Naming the array's type would load NumPy, which a small exact solve never needs.


def is_array(column: object) -> TypeGuard[NDArray[Any]]:
    """Whether the column is a NumPy array of numbers that doubles hold exactly."""
    dtype = getattr(column, "dtype", None)
    return getattr(dtype, "kind", "") == "f" and getattr(dtype, "itemsize", 16) <= 8


def rationals(column: Column) -> tuple[Fraction, ...]:
    """The entries of a numeric column as rationals."""
    return tuple(map(Fraction, column.tolist())) if is_array(column) else tuple(column)


def exact_values(name: str, cells: Cells, numbers: Sequence[object]) -> list[Fraction]:
    """The `Numbers.values` of these cells as rationals."""
    found: list[Fraction] = []
    try:
        for number in numbers:
            found.append(exact(number))
    except InputError as error:
        raise cells.fault(name, len(found), error) from None
    return found


def number_column(name: str, column: object) -> Column:
    """The column as finite, exact numbers, or an error that names the first row that is not one.

    >>> number_column("x", ["0.1", "1/3", 2])
    (Fraction(1, 10), Fraction(1, 3), Fraction(2, 1))
    """
    raw = raw_column(name, column)
    if isinstance(raw, Cells) and all(type(value) is Fraction for value in raw.values):
        return raw.each_row(raw.values)
    if not isinstance(raw, Cells | Text) and len(raw) and not hasattr(raw, "mask"):
        import numpy as np

        kind = raw.dtype.kind
        if kind in "mM" and not np.isnat(raw).any():
            counts, per_day = dates.ticks(raw)
            return tuple(Fraction(count, per_day) for count in counts.tolist())
        small = kind in "biu" and max(int(raw.max()), -int(raw.min())) <= 2**53
        if (small or is_array(raw)) and np.isfinite(raw).all():
            return np.asarray(raw, dtype=np.float64)
    cells = as_cells(raw)
    return cells.each_row(exact_values(name, cells, meaning.numbers_in(name, cells, True).values))


def level_column(
    name: str, column: object, levels: Sequence[Level], others: bool = False
) -> tuple[Level, ...]:
    """The column with each cell replaced by the one of `levels` that it matches.

    A cell that matches none is refused, unless `others` are allowed.

    >>> level_column("dose", [2, "1"], ["1", "2"])
    ('2', '1')
    """
    cells = as_cells(raw_column(name, column))
    if set(map(id, cells.values)) <= set(map(id, levels)) and cells.separator is None:
        # The column has been read before, and holds the levels themselves.
        return cells.each_row(cells.values)
    found = meaning.labels_in(name, cells)
    distinct = {id(label): label for label in found}
    place = dict(zip(distinct, places(distinct.values(), levels), strict=True))
    matched = []
    for index, label in enumerate(found):
        if (position := place[id(label)]) is None and not others:
            raise cells.fault(name, index, unseen(label, levels))
        matched.append(label if position is None else levels[position])
    return cells.each_row(matched)


def levels_of(name: str, column: object, use: meaning.Use = "groups") -> tuple[Level, ...]:
    """The levels that occur in a column: in their declared order, or else sorted.

    >>> levels_of("g", ["b", "a", "b"])
    ('a', 'b')
    """
    cells = as_cells(raw_column(name, column))
    levels = distinct_levels(meaning.labels_in(name, cells), cells.declared)
    meaning.check_labels(name, levels, "factor" if cells.categorical else use, len(cells))
    return levels


def holds_text(name: str, column: object) -> bool:
    """Whether a column of a problem that may be either kind is a factor.

    Fractions are numbers here, but 1/1 or 2/2 is more likely a genotype or a date, and is refused.
    """
    if not isinstance(raw := raw_column(name, column), Cells | Text):
        return False
    if meaning.holds_labels(cells := as_cells(raw)):
        return True
    for index, text in enumerate(cells.values):
        fraction = isinstance(text, str) and "/" in text and is_number(text)
        if fraction and rational_text(exact_values(name, cells, [text])[0]) != str(text).strip():
            reason = f"{shown(text)} may be a fraction or a label: reduce it, or list `by_levels`"
            raise cells.fault(name, index, InputError(reason))
    return False


def _levels(given: object) -> tuple[Level, ...]:
    cells = as_cells(raw_column("levels", given))
    # A listed level is never a mark for a missing value, and an array's own order is kept.
    levels = cells.each_row(meaning.labels_in("levels", Cells(cells.values, categorical=True)))
    if not levels or len(distinct_levels(levels)) < len(levels):
        raise InputError("levels must be distinct, and there must be at least one")
    return levels


def _written(levels: tuple[Level, ...]) -> tuple[Level | int | float, ...]:
    """Levels in which a number stays one in JSON. As text, it would be read back as a label."""

    def number(value: Fraction) -> Fraction | int | float:
        if value.denominator == 1:
            return value.numerator
        return float(value) if abs(value) < 2**53 and float(value) == value else value

    return tuple(value if isinstance(value, str) else number(value) for value in levels)


Levels = Annotated[
    tuple[Level, ...],
    PlainValidator(_levels),
    PlainSerializer(_written),
    WithJsonSchema({"type": "array", "items": NUMBER_SCHEMA}),
]
