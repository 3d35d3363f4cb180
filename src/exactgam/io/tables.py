"""A CSV, TSV, Excel or Parquet file as named columns.

Cells stay text until their use is known, so a decimal reaches the reference as it was written. Rows
count from 1 under the header.
"""

import csv
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from exactgam.errors import InputError, within
from exactgam.io.table_formats import READERS, Sheet, locate, read_text
from exactgam.limits import MAX_EXACT_TABLE_ROWS
from exactgam.values.cells import Raw, Text, raw_column
from exactgam.values.doubles import FileColumns, float_column
from exactgam.values.numbers import shown
from exactgam.values.totals import SUMMARY, check_not_totals


def _filled_rows(columns: list[pa.ChunkedArray], every_row: bool) -> list[pa.ChunkedArray]:
    """Columns of text without their empty rows or, with `every_row`, without those at the end."""
    if len(columns) == 1 or pc.min(pc.binary_length(columns[0])).as_py():
        return columns
    filled = np.sum([pc.binary_length(column).to_numpy() for column in columns], axis=0) > 0
    if every_row:
        filled = np.logical_or.accumulate(filled[::-1])[::-1]
    return [column.filter(filled) for column in columns]


def _check_ends(columns: list[pa.ChunkedArray]) -> None:
    """Refuse a row at either end that calls itself a total or a mean, as no other row does."""
    size = len(columns[0])
    for index in (0, *range(max(size - 3, 1), size)):
        row = [column[index].as_py() for column in columns]
        for word, column in zip(row, columns, strict=True):
            if SUMMARY.fullmatch(word) and column.to_pylist().count(word) == 1 < size:
                found = f"row {index + 1}, {shown(', '.join(row))}, sums up the others"
                raise InputError(f"{found}: delete it or, if it is data, move it off the end")


def columns_of(sheet: Sheet, names: Iterable[str], every_row: bool = False) -> dict[str, Raw]:
    """The wanted columns of a sheet, or its first if none is wanted, to give the number of rows."""
    header, columns = sheet.cells.column_names, sheet.cells.columns
    names = tuple(names) or tuple(filter(None, header))[:1]
    positions = {name: locate(header, name) for name in names}
    if sheet.separator is not None and columns and len(sheet.cells):
        columns = _filled_rows(list(map(pc.utf8_trim_whitespace, columns)), every_row)
    if not (names and len(columns[0])):
        raise InputError("there are no rows under the header")
    if sheet.separator is None:
        return {name: raw_column(name, columns[j]) for name, j in positions.items()}
    _check_ends(columns)
    return {name: Text(columns[j], sheet.separator) for name, j in positions.items()}


@contextmanager
def named(path: str | Path) -> Iterator[None]:
    """Give any fault in reading a table the name of its file."""
    with within(path):
        try:
            yield
        except (OSError, pa.ArrowException, csv.Error) as error:
            if isinstance(error, MemoryError):
                raise
            raise InputError(str(getattr(error, "strerror", None) or error)) from None


def file_and_sheet(path: str | Path) -> tuple[Path, str]:
    """The file that a path names, and the sheet in `book.xlsx#Sheet`, or else "".

    >>> file_and_sheet("book.xlsx#Trial 3")[1]
    'Trial 3'
    """
    file = Path(path)
    if file.exists() or "#" not in file.name[1:]:
        return file, ""
    stem, _, sheet = file.name.rpartition("#")
    return file.with_name(stem), sheet


def read(path: str | Path, names: Iterable[str], every_row: bool = False) -> FileColumns:
    """The columns `names` of a table file.

    A row with nothing in any cell is skipped, unless there is only one column or `every_row` asks
    for an answer to each row, as a prediction does. Its values are then missing.
    """
    names = tuple(dict.fromkeys(names))
    with named(path):
        file, sheet = file_and_sheet(path)
        reader = READERS.get(file.suffix.lower(), read_text)
        return FileColumns(columns_of(reader(file, names, sheet), names, every_row), str(path))


def for_problem(
    path: str | Path, names: Iterable[str], rounded: Collection[str] = (), every_row: bool = False
) -> dict[str, Raw]:
    """The columns for a `Problem`. In a large table, those in `rounded` are read as doubles."""
    columns = dict(read(path, names, every_row))
    plain = {n: c.doubles if isinstance(c, Text) else c for n, c in columns.items()}
    with within(path):
        if not every_row:
            check_not_totals([c for c in plain.values() if isinstance(c, np.ndarray)])
        for name in columns.keys() & rounded:
            if len(columns[name]) > MAX_EXACT_TABLE_ROWS:
                column = float_column(name, columns[name], fractions=True)
                if getattr(column, "numbers", column) is not None:
                    columns[name] = np.asarray(column)
    return columns
