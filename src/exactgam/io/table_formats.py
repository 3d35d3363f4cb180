"""Reading the cells of a table file. What the cells mean is left to `tables`.

The header is the row that holds the wanted names, so a title above it does no harm. CleverCSV names
the separator and Arrow splits the rows; neither skips a row that does not fit. (DuckDB's sniffer
does, and it also splits `1,5;2,5` at the commas.)
"""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from exactgam.errors import InputError
from exactgam.values.columns import tidy
from exactgam.values.numbers import shown
from exactgam.values.schema import suggestion

HEAD_ROWS = 100
"""Rows that are searched for the header."""


def _header(rows: Iterable[Sequence[str]], names: Sequence[str]) -> tuple[int, list[str]]:
    """The index and the cells of the first row that holds most of the names."""
    wanted = {tidy(name).casefold() for name in names}
    head = [list(map(tidy, row)) for row in islice(rows, HEAD_ROWS)]
    if not any(map(any, head)):
        raise InputError("the table is empty")
    scores = [(len(wanted.intersection(map(str.casefold, row))), any(row)) for row in head]
    index = scores.index(max(scores))
    return index, head[index]


def locate(header: Sequence[str], name: str) -> int:
    """The position of a column."""
    if tidy(name) not in header:
        raise InputError(f"there is no column {name!r}: {suggestion(name, filter(None, header))}")
    if header.count(tidy(name)) > 1:
        raise InputError(f"two columns are named {name!r}: rename one")
    return header.index(tidy(name))


def read_text(path: Path, names: Sequence[str], sheet: str) -> pa.Table:
    """A CSV or TSV file, every cell as text."""
    from bs4 import UnicodeDammit
    from clevercsv import Detector
    from pyarrow import csv as arrow_csv

    # A byte-order mark decides. Without one it is UTF-8, or else what Excel on Windows writes.
    decoded = UnicodeDammit(path.read_bytes() or b"\n", user_encodings=["utf-8", "windows-1252"])
    utf8 = decoded.original_encoding == "utf-8"
    raw = decoded.markup if utf8 else (decoded.unicode_markup or "").encode()
    if b"\0" in raw:
        raise InputError("this holds NUL bytes, so it is not a text table: save it as UTF-8 CSV")
    # Text mode gives every line the same ending, which the sniffer expects.
    lines = list(islice(io.TextIOWrapper(io.BytesIO(raw), "utf-8"), 2 * HEAD_ROWS))
    sample = "".join(islice(filter(str.strip, lines), 40))[:20_000]
    dialect = Detector().detect(sample, delimiters=list(",;\t|")) if sample else None
    delimiter = (dialect and dialect.delimiter) or ","
    reader = csv.reader(lines, delimiter=delimiter)
    ends, rows = [], []
    for row in islice(reader, HEAD_ROWS):
        ends.append(reader.line_num)
        rows.append(row)
    index, header = _header(rows, names)
    for name in names:
        locate(header, name)
    if not any(map(str.strip, lines[ends[index] :])) and len(lines) < 2 * HEAD_ROWS:
        raise InputError("there are no rows under the header")
    ragged = []

    def on_ragged(row: Any) -> str:
        if not row.text.replace(delimiter, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    keys = [str(position) for position in range(len(header))]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(raw),
            arrow_csv.ReadOptions(column_names=keys, skip_rows=ends[index], use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, invalid_row_handler=on_ragged
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
    except pa.ArrowInvalid:
        if not ragged:
            raise
        raise InputError(
            f"the row {shown(ragged[0].text)} does not fit the header: split at {delimiter!r}, "
            f"it has {ragged[0].actual_columns} of {len(header)} cells"
        ) from None
    if b'"' in raw:
        _check_quotes(table, delimiter)
    return table.rename_columns(header)


def _check_quotes(table: pa.Table, delimiter: str) -> None:
    """Refuse a cell that holds a whole row, which a quote that is never closed has swallowed."""
    row = rf"[\r\n](?:[^\r\n{delimiter}]*[{delimiter}]){{{min(table.num_columns - 1, 100)}}}"
    for column in table.columns:
        if found := column.filter(pc.match_substring_regex(column, row))[:1].to_pylist():
            raise InputError(f"the quote that opens {shown(found[0])} is not closed in its row")


def _cell_text(cell: object) -> str:
    """A workbook stores what was typed as a double, whose shortest decimal gives it back."""
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def read_workbook(path: Path, names: Sequence[str], sheet: str) -> pa.Table:
    """The named sheet, or the one sheet that holds the names, every cell as text."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        if sheet and sheet not in book.sheet_names:
            raise InputError(f"there is no sheet {sheet!r}: {suggestion(sheet, book.sheet_names)}")
        titles = [sheet] if sheet else book.sheet_names
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python()
            for title in titles
        }
    except CalamineError as error:
        raise InputError(f"this is not a readable workbook: {error}") from None
    headers = {
        title: _header((list(map(_cell_text, row)) for row in rows), names)
        for title, rows in sheets.items()
        if rows
    }
    if not headers:
        raise InputError("the table is empty")
    held = {title: sum(tidy(n) in header for n in names) for title, (_, header) in headers.items()}
    title, *rivals = (title for title in held if held[title] == max(held.values()))
    if rivals and held[title] == len(names):
        raise InputError(
            f"the sheets {title!r} and {rivals[0]!r} both hold these columns: "
            f"choose one, as in {path.name}#{title}"
        )
    index, header = headers[title]
    body = sheets[title][index + 1 :]
    columns = [[_cell_text(row[j]) for row in body] for j in range(len(header))]
    return pa.table([pa.array(column, pa.string()) for column in columns], names=header)


def read_parquet(
    path: Path, names: Sequence[str], sheet: str, groups: Sequence[int] | None = None
) -> pa.Table:
    """The wanted columns of a Parquet file, or of some of its row groups, in their own types."""
    from pyarrow.parquet import ParquetFile

    with path.open("rb") as handle:
        file = ParquetFile(handle)
        stored = file.schema_arrow.names
        header = list(map(tidy, stored))
        wanted = [stored[locate(header, name)] for name in names] or stored[:1]
        if groups is None:
            table = file.read(wanted)
        else:  # Other pieces are being read on the other cores.
            table = file.read_row_groups(groups, wanted, use_threads=False)
    return table.rename_columns(list(map(tidy, table.column_names)))


READERS: dict[str, Callable[[Path, Sequence[str], str], pa.Table]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
}
"""The reader for each suffix. Any other file is read as text."""
