"""Data columns. How a column is used decides whether it holds numbers or factor levels."""

import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_ROWS
from exactgam.values.numbers import NUMBER, exact, is_number, shown
from exactgam.values.schema import NUMBER_SCHEMA, unchanged

Level = str | Fraction

MISSING = "the value is missing"

NUMERAL = re.compile(f"{NUMBER.pattern}|[+−-]?[0-9][0-9.,' \u00a0\u202f]*")
"""Text that is meant as a number, even with marks that are not read, as in 1,500.5."""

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


def fault(name: str, index: int, error: InputError) -> InputError:
    """The error with the place of its cell. Rows count from 1."""
    return type(error)(f"column {name!r}, row {index + 1}: {error}")


def moved(error: InputError, rows: int) -> InputError:
    """A `fault` in a part of a table, placed in the whole, where `rows` come before that part."""
    place = re.compile(r"""(?<=['"], row )[0-9]+(?=: )""")
    return type(error)(place.sub(lambda row: str(int(row[0]) + rows), str(error), count=1))


def _sequence(name: str, column: Any) -> Any:
    """The column as a list, tuple, range or one-dimensional NumPy array."""
    if hasattr(column, "__array__"):
        import numpy as np

        column = np.asanyarray(column)
        if column.ndim != 1:
            raise InputError(f"column {name!r} must have one dimension, not shape {column.shape}")
        if column.dtype.kind in "mM":
            raise InputError(f"column {name!r} holds dates or times: turn them into numbers")
        if hasattr(column, "mask"):
            column = column.tolist()
    elif not isinstance(column, list | tuple | range):
        raise InputError(f"column {name!r} must be a list, not {shown(column)}")
    if len(column[: MAX_ROWS + 1]) > MAX_ROWS:
        raise LimitError(f"column {name!r} has more than the limit of {MAX_ROWS:,} rows")
    return column


def _cells(column: Any) -> Sequence[Any]:
    cells: Sequence[Any] = column.tolist() if hasattr(column, "tolist") else column
    return cells


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    # pandas' NA is known by its name, as it cannot be compared and pandas may not be loaded.
    return cell is None or type(cell).__name__ == "NAType" or shown(cell).lower() == "nan"


def _convert(name: str, cells: Sequence[Any], convert: Callable[[Any], Any]) -> tuple[Any, ...]:
    values: list[Any] = []
    try:
        for cell in cells:
            values.append(convert(cell))
    except InputError as error:
        raise fault(
            name, len(values), InputError(MISSING) if _is_missing(cell) else error
        ) from None
    return tuple(values)


def _number(cell: Any) -> Fraction:
    """In a column, and nowhere else, true and false are 1 and 0."""
    return Fraction(bool(cell)) if type(cell).__name__ in ("bool", "bool_") else exact(cell)


def number_column(name: str, column: Any) -> Column:
    """The column as finite numbers, or an error that names the first row that is not one."""
    column = _sequence(name, column)
    kind = column.dtype.kind if hasattr(column, "dtype") and len(column) else "O"
    if is_array(column) or (kind in "biu" and max(int(column.max()), -int(column.min())) <= 2**53):
        import numpy as np

        array = np.asarray(column, dtype=np.float64)
        if (finite := np.isfinite(array)).all():
            return array
        column = array[: finite.argmin() + 1]
    return _convert(name, _cells(column), _number)


def tidy(text: str) -> str:
    """A name or level without padding, and with its accents in one encoding."""
    return unicodedata.normalize("NFC", text.strip())


def level(cell: Any) -> Level:
    """A factor level: a number by its value, so that 1 and 1.0 agree, and text as it is."""
    if isinstance(cell, str) and cell.strip() and not is_number(cell):
        return tidy(cell)
    return _number(cell)


def warn_of_lookalikes(name: str, texts: Iterable[str]) -> None:
    """Warn of two levels that may be one, typed twice. No error: genotypes Aa and aa do differ."""
    seen: dict[str, str] = {}
    for text in map(tidy, texts):
        key = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
        if seen.setdefault(key, text) != text:
            pair = f"{shown(seen[key])} and {shown(text)}"
            warnings.warn(f"column {name!r} has {pair}, taken as two levels", stacklevel=2)
            return


def level_column(name: str, column: Any) -> tuple[Level, ...]:
    """The column as factor levels. Equal cells share one object, so long columns stay cheap."""
    known: dict[Any, Level] = {}

    def once(cell: Any) -> Level:
        if type(cell) not in (str, int, float, bool):
            return level(cell)
        return known[cell] if cell in known else known.setdefault(cell, level(cell))

    return _convert(name, _cells(_sequence(name, column)), once)


def _is_numeral(cell: Any) -> bool:
    if isinstance(cell, str):
        return NUMERAL.fullmatch(cell.strip()) is not None
    return is_number(cell) and not _is_missing(cell)


def holds_text(name: str, column: Any) -> bool:
    """Whether a column that may be either kind is a factor: no entry of it is a number."""
    column = _sequence(name, column)
    if hasattr(column, "dtype") and column.dtype.kind in "biuf":
        return False
    return not any(map(_is_numeral, _cells(column)))


def sorted_levels(cells: Iterable[Level]) -> tuple[Level, ...]:
    """The distinct levels: numbers by value, then text by code point."""
    # Hashing a Fraction is slow, so repeats of one object are dropped first.
    distinct = set({id(cell): cell for cell in cells}.values())
    return tuple(sorted(distinct, key=lambda cell: (isinstance(cell, str), cell)))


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
