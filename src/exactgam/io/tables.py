"""Tables in CSV, TSV, Excel or Parquet files, as exact columns or as doubles.

Cells stay text until their use is known, so a decimal reaches the reference as it was written. Rows
count from 1 under the header, and a row with nothing in any cell is not a row.
"""

import csv
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from exactgam.errors import InputError
from exactgam.io.table_formats import READERS, locate, read_text
from exactgam.limits import MAX_EXACT_TABLE_ROWS
from exactgam.values.columns import (
    MISSING,
    NUMERAL,
    Column,
    Level,
    fault,
    level,
    sorted_levels,
    warn_of_lookalikes,
)
from exactgam.values.numbers import UNSIGNED, exact, shown

MISSING_MARKS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A", "#DIV/0!")

_SIGNED = rf"^[+-]?{UNSIGNED}$"
_WITH_COMMA = r"^([+−-]?[0-9]*),([0-9]+(?:[eE][+-]?[0-9]+)?)$"
_WITH_POINT = _WITH_COMMA.replace(",", r"\.")
_THOUSANDS = r"^[+−-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"


def _is_text(column: Any) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def _first(flags: Any) -> int | None:
    index = pc.index(flags, True).as_py()
    return None if index < 0 else int(index)


class Table:
    """The wanted columns of a table file. Use `read` to open one."""

    def __init__(self, path: str | Path, names: Iterable[str], cells: pa.Table) -> None:
        self.path = path
        self.header: list[str] = cells.column_names
        # A model that reads no column still needs the number of rows.
        self.names = tuple(names) or tuple(filter(None, self.header))[:1]
        self._positions = {name: locate(self.header, name) for name in self.names}
        columns = [pc.utf8_trim_whitespace(c) if _is_text(c) else c for c in cells.columns]
        if all(map(_is_text, columns)):
            filled = reduce(pc.or_, (pc.not_equal(column, "") for column in columns))
            if not pc.all(pc.fill_null(filled, True)).as_py():
                columns = [column.filter(pc.fill_null(filled, True)) for column in columns]
        self._columns = columns
        self.rows = len(columns[0])
        if not self.rows:
            raise InputError("there are no rows under the header")

    @cached_property
    def _decimal_comma(self) -> bool:
        """Whether most decimals have a comma. One such as 1,234 or 1.234 shows nothing."""
        rows = np.arange(0, self.rows, 1 + self.rows // 1000)
        lead = 0
        for column in filter(_is_text, self._columns):
            cells = column.take(rows)
            cells = cells.filter(pc.invert(pc.match_substring_regex(cells, _THOUSANDS)))
            for pattern, sign in ((_WITH_COMMA, 1), (_WITH_POINT, -1)):
                lead += sign * (pc.sum(pc.match_substring_regex(cells, pattern)).as_py() or 0)
        return lead > 0

    def _cells(self, name: str) -> Any:
        """A column with nothing missing: binary floats, or text with decimal points."""
        column = self._columns[self._positions[name]]
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if pa.types.is_floating(column.type):
            missing = pc.is_null(column, nan_is_null=True)
        else:
            column = column if _is_text(column) else column.cast(pa.string())
            missing = pc.or_(pc.is_null(column), pc.is_in(column, pa.array(MISSING_MARKS)))
        if (row := _first(missing)) is not None:
            count = pc.sum(missing).as_py()
            others = f", as in {count - 1} more rows" if count > 1 else ""
            raise fault(name, row, InputError(MISSING + others))
        if not _is_text(column):
            return column
        if column[0].as_py().lower() in ("true", "false"):
            truth = pc.index_in(pc.utf8_lower(column), pa.array(["false", "true"]))
            if not truth.null_count:
                return truth.cast(pa.string())
        if not NUMERAL.fullmatch(column[0].as_py()):
            warn_of_lookalikes(name, pc.unique(column).to_pylist())
        if _is_text(self._columns[self._positions[name]]):
            return self._with_points(name, column)
        return column

    def _with_points(self, name: str, column: Any) -> Any:
        other = _WITH_POINT if self._decimal_comma else _WITH_COMMA
        # The search for the bare mark is far quicker than the pattern, and nearly always enough.
        marked = pc.any(pc.match_substring(column, "." if self._decimal_comma else ",")).as_py()
        if marked and (row := _first(pc.match_substring_regex(column, other))) is not None:
            mark, rest = ("point", "commas") if self._decimal_comma else ("comma", "points")
            reason = (
                f"the {mark} in {shown(column[row].as_py())} may mark thousands or decimals: "
                f"write no thousands marks, and decimal {rest} throughout"
            )
            raise fault(name, row, InputError(reason))
        if self._decimal_comma:
            return pc.replace_substring_regex(column, _WITH_COMMA, r"\1.\2")
        return column

    def _floats(self, name: str, cells: Any) -> NDArray[np.float64]:
        try:
            doubles = cells.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            plain = pc.if_else(pc.match_substring_regex(cells, _SIGNED), cells, "nan")
            doubles = plain.cast(pa.float64()).to_numpy()
        # What Arrow cannot read, such as 1/3 or a mistyped number, goes to the exact reader.
        odd = np.flatnonzero(~np.isfinite(doubles))
        doubles = np.array(doubles)
        for row in map(int, odd):
            try:
                doubles[row] = exact(cells[row].as_py())
            except InputError as error:
                raise fault(name, row, error) from None
            except OverflowError:
                raise fault(name, row, InputError("the number is too large for a double")) from None
        return doubles

    def _plain(self, name: str) -> NDArray[np.float64] | None:
        """A column's doubles if Arrow reads every cell as a finite number: the quick way."""
        column = self._columns[self._positions[name]]
        if _is_text(column):
            if self._decimal_comma or not NUMERAL.fullmatch(column[0].as_py() or ""):
                return None
        elif not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
            return None
        try:
            doubles = np.array(column.cast(pa.float64(), safe=False).to_numpy())
        except pa.ArrowInvalid:
            return None
        return doubles if np.isfinite(doubles).all() else None

    def _levels(self, cells: Any) -> tuple[tuple[Level, ...], NDArray[np.intp]]:
        distinct = pc.unique(cells)
        found = [level(cell) for cell in distinct.to_pylist()]
        levels = sorted_levels(found)
        code = {value: index for index, value in enumerate(levels)}
        codes = np.array([code[value] for value in found], dtype=np.intp)
        return levels, codes[pc.index_in(cells, distinct).to_numpy()]

    def frame(self, factors: Collection[str] = ()) -> Any:
        """A pandas frame of doubles, with `factors` and columns that hold no number categorical."""
        import pandas as pd

        columns = {}
        with named(self.path):
            for name in self.names:
                if name not in factors and (plain := self._plain(name)) is not None:
                    columns[name] = plain
                    continue
                cells = self._cells(name)
                if name in factors or not _holds_a_number(cells):
                    levels, codes = self._levels(cells)
                    columns[name] = pd.Categorical.from_codes(codes, pd.Index(levels, dtype=object))
                else:
                    columns[name] = self._floats(name, cells)
        return pd.DataFrame(columns, copy=False)

    def columns(self, rounded: Collection[str] = ()) -> dict[str, Column]:
        """The columns for a `Problem`: exact, but for those in `rounded` of a large table."""
        columns = {}
        with named(self.path):
            for name in self.names:
                cells = self._cells(name)
                if not _is_text(cells) or (name in rounded and self.rows > MAX_EXACT_TABLE_ROWS):
                    columns[name] = self._floats(name, cells)
                else:
                    columns[name] = cells.to_pylist()
        return columns


def _holds_a_number(cells: Any) -> bool:
    if not _is_text(cells) or NUMERAL.fullmatch(cells[0].as_py()):
        return True
    numerals = pc.match_substring_regex(pc.unique(cells), f"^(?:{NUMERAL.pattern})$")
    return bool(pc.any(numerals).as_py())


@contextmanager
def named(path: str | Path) -> Iterator[None]:
    """Give any fault in a table the name of its file."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
    except (OSError, pa.ArrowException, csv.Error, UnicodeError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def read(path: str | Path, names: Iterable[str]) -> Table:
    """The columns `names` of a table. `book.xlsx#Sheet` chooses a workbook's sheet."""
    names = tuple(dict.fromkeys(names))
    with named(path):
        file, sheet = Path(path), ""
        if not file.exists() and "#" in file.name:
            stem, _, sheet = file.name.rpartition("#")
            file = file.with_name(stem)
        reader = READERS.get(file.suffix.lower(), read_text)
        return Table(path, names, reader(file, names, sheet))
