"""Data columns. How a column is used decides whether it holds numbers or factor levels."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

from exactgam.errors import InputError
from exactgam.numbers import exact, is_number
from exactgam.schema import NUMBER_SCHEMA, unchanged

Level = str | Fraction

Column = Any
"""A tuple of `Fraction`, a tuple of `Level`, or a float64 NumPy array (each entry its exact binary
value). Arrays are kept as they are so that large problems stay cheap; `rationals` reads either."""


def is_array(column: Column) -> bool:
    """Whether the column is a NumPy array of numbers that doubles hold exactly."""
    dtype = getattr(column, "dtype", None)
    return getattr(dtype, "kind", "") == "f" and getattr(dtype, "itemsize", 16) <= 8


def rationals(column: Column) -> tuple[Fraction, ...]:
    """The entries of a numeric column as rationals."""
    return tuple(map(Fraction, column.tolist())) if is_array(column) else column


def _cells(name: str, column: Any) -> list[Any]:
    cells = column.tolist() if hasattr(column, "tolist") else column
    if not isinstance(cells, list | tuple | range):
        raise InputError(f"column {name!r} must be a list")
    return list(cells)


def _convert(name: str, cells: list[Any], convert: Any) -> tuple[Any, ...]:
    values = []
    for row, cell in enumerate(cells, start=1):
        try:
            if cell is None or cell != cell or (isinstance(cell, str) and not cell.strip()):
                raise InputError("the value is missing")
            values.append(convert(cell))
        except InputError as error:
            raise type(error)(f"column {name!r}, row {row}: {error}") from None
    return tuple(values)


def number_column(name: str, column: Any) -> Column:
    """The column as finite numbers, or an error that names the first row that is not one."""
    if is_array(column):
        import numpy as np

        array = np.asarray(column, dtype=np.float64)
        if array.ndim == 1 and np.isfinite(array).all():
            return array
    return _convert(name, _cells(name, column), exact)


def level(cell: Any) -> Level:
    """A factor level: a number by its value, so that 1 and 1.0 agree, and text as it is."""
    if is_number(cell) or not isinstance(cell, str):
        return exact(cell)
    return cell.strip()


def level_column(name: str, column: Any) -> tuple[Level, ...]:
    """The column as factor levels."""
    return _convert(name, _cells(name, column), level)


def holds_text(name: str, column: Any) -> bool:
    """Whether a column that may be either kind is a factor: no entry of it is a number."""
    return not is_array(column) and not any(map(is_number, _cells(name, column)))


def sorted_levels(cells: Iterable[Level]) -> tuple[Level, ...]:
    """The distinct levels: numbers by value, then text by code point."""
    return tuple(sorted(set(cells), key=lambda cell: (isinstance(cell, str), cell)))


def _levels(given: Any) -> tuple[Level, ...]:
    levels = level_column("levels", given)
    if not levels or len(set(levels)) < len(levels):
        raise InputError("levels must be distinct, and there must be at least one")
    return levels


Levels = Annotated[
    tuple[Level, ...],
    PlainValidator(_levels),
    PlainSerializer(unchanged),
    WithJsonSchema({"type": "array", "items": NUMBER_SCHEMA}),
]
