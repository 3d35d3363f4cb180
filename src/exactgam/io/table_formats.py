"""The cells of a table file, in each format.

The wanted column names settle both the header and the separator of a text file, so nothing is
guessed from the data, and a title above the header does no harm.
"""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from exactgam.errors import InputError
from exactgam.values.levels import tidy
from exactgam.values.numbers import shown
from exactgam.values.schema import suggestion

HEAD_ROWS = 100
"""Rows that are searched for the header."""

_SEPARATORS = ",;\t| "
_NO_SEPARATOR = "\x1f"


class Sheet(NamedTuple):
    """The rows under a header. `separator` is a text file's, "" in a workbook, and else None."""

    cells: pa.Table
    separator: str | None


class _Header(NamedTuple):
    held: int
    row: int
    names: list[str]


def _header(rows: Iterable[Sequence[str]], names: Sequence[str]) -> _Header:
    """The first row that holds the most of the names, in any letter case."""
    wanted = {tidy(name).casefold() for name in names}
    head = [list(map(tidy, row)) for row in islice(rows, HEAD_ROWS)]
    if not any(map(any, head)):
        return _Header(-1, 0, [])
    scores = [(len(wanted.intersection(map(str.casefold, row))), any(row)) for row in head]
    index = scores.index(max(scores))
    return _Header(scores[index][0], index, head[index])


def locate(header: Sequence[str], name: str) -> int:
    """The position of a column.

    >>> locate(["dose", "y"], " y")
    1
    """
    if not header:
        raise InputError("the table is empty")
    if tidy(name) not in header:
        raise InputError(f"there is no column {name!r}: {suggestion(name, filter(None, header))}")
    if header.count(tidy(name)) > 1:
        raise InputError(f"two columns are named {name!r}: rename one")
    return header.index(tidy(name))


def _text_of(path: Path) -> str:
    with path.open("rb") as file:
        compression = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}.get(path.suffix.lower())
        data = (pa.input_stream(file, compression) if compression else file).read()
    text: str | None
    if data.isascii():  # Then there is nothing to decide, and the decoder is slow to load.
        text = data.decode() or "\n"
    else:
        from bs4 import UnicodeDammit

        # A byte-order mark decides. Without one it is UTF-8, or else what Excel on Windows writes.
        text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError("this holds NUL bytes, so it is not a text table: save it as CSV UTF-8")
    return text


def _split(lines: Iterable[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, with the number of lines up to its end."""
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ((row, reader.line_num) for row in reader)


def _separator(head: Sequence[str], names: Sequence[str]) -> tuple[str, _Header]:
    """The separator that shows the most names in one row. Of equals, one that splits that row."""
    found = [(s, _header((row for row, _ in _split(head, s)), names)) for s in _SEPARATORS]
    return max(found, key=lambda own: (own[1].held, own[0] != " " and len(own[1].names) > 1))


def read_text(path: Path, names: Sequence[str], sheet: str) -> Sheet:
    """A CSV or TSV file, perhaps compressed, with every cell as text."""
    raw = _text_of(path).rstrip("\r\n").encode() + b"\n"
    head = list(islice(_lines(raw), 2 * HEAD_ROWS))
    separator, (_, index, header) = _separator(head, names)
    for name in names or header[:1] or [""]:
        locate(header, name)
    (_, skipped), *body = islice(_split(head, separator), index, None)
    if not body:
        raise InputError("there are no rows under the header")
    # Rows that end in a spare separator are longer than the header too, but at the other end.
    longer = len(body[0][0]) == len(header) + 1 > 2 and any(row[-1] for row, _ in body if row)
    if longer and _has_row_names(head[skipped - 1 : skipped + 1]):
        header = ["", *header]
    if len(header) == 1:
        separator = _NO_SEPARATOR
    if separator == " ":
        # Arrow cannot split at a run of spaces, so the rows are written again with commas.
        csv.writer(buffer := io.StringIO()).writerows(row for row, _ in _split(_lines(raw), " "))
        raw = buffer.getvalue().encode()
    cells = _rows(raw, skipped, len(header), separator.replace(" ", ","))
    return Sheet(cells.rename_columns(header), separator)


def _lines(raw: bytes) -> Iterable[str]:
    return io.TextIOWrapper(io.BytesIO(raw), "utf-8")


def _has_row_names(lines: Sequence[str]) -> bool:
    """Whether the lines look like R's write.table, whose header has no cell for the row names.

    It quotes the header and each row's name, so every line starts with a quote.
    """
    return all(line.startswith('"') for line in lines)


def _rows(raw: bytes, skipped: int, width: int, separator: str) -> pa.Table:
    """The rows after so many `skipped` lines. One that does not fit the header is refused."""
    from pyarrow import csv as arrow_csv

    ragged = []

    def on_ragged(row: "arrow_csv.InvalidRow") -> str:
        if not row.text.replace(separator, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    keys = [str(position) for position in range(width)]
    parsing = arrow_csv.ParseOptions(
        delimiter=separator,
        newlines_in_values=True,
        ignore_empty_lines=width > 1,  # In a single column, an empty line is an empty cell.
        invalid_row_handler=on_ragged,
    )
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(raw),
            arrow_csv.ReadOptions(column_names=keys, skip_rows=skipped, use_threads=False),
            parsing,
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
    except pa.ArrowInvalid:
        if not ragged:
            raise
        raise InputError(
            f"the row {shown(ragged[0].text)} does not fit the header: split at {separator!r}, "
            f"it has {ragged[0].actual_columns} of {width} cells"
        ) from None
    if b'"' in raw:
        _check_quotes(table, separator)
    return table


def _check_quotes(table: pa.Table, separator: str) -> None:
    """Refuse a cell that holds a whole row, which a quote that is never closed has swallowed."""
    import pyarrow.compute as pc

    row = rf"[\r\n](?:[^\r\n{separator}]*[{separator}]){{{min(table.num_columns - 1, 100)}}}"
    for column in table.columns:
        if found := column.filter(pc.match_substring_regex(column, row))[:1].to_pylist():
            raise InputError(f"the quote that opens {shown(found[0])} is not closed in its row")


def _cell_text(cell: object) -> str:
    """A workbook stores what was typed as a double, whose shortest decimal gives it back."""
    if isinstance(cell, timedelta):
        minutes, rest = divmod(abs(cell), timedelta(minutes=1))
        sign = "-" * (cell < timedelta(0))
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{rest.total_seconds():09.6f}"
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def read_workbook(path: Path, names: Sequence[str], sheet: str) -> Sheet:
    """The named sheet, or the one sheet that holds the names, with every cell as text."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        if sheet and sheet not in book.sheet_names:
            raise InputError(f"there is no sheet {sheet!r}: {suggestion(sheet, book.sheet_names)}")
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python()
            for title in ([sheet] if sheet else book.sheet_names)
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
    held = {title: sum(tidy(n) in own.names for n in names) for title, own in headers.items()}
    title, *rivals = (title for title in held if held[title] == max(held.values()))
    if rivals and held[title] == len(names):
        raise InputError(
            f"the sheets {title!r} and {rivals[0]!r} both hold these columns: "
            f"choose one, as in {path.name}#{title}"
        )
    _, index, header = headers[title]
    body = sheets[title][index + 1 :]
    columns = [[_cell_text(row[j]) for row in body] for j in range(len(header))]
    return Sheet(pa.table([pa.array(column, pa.string()) for column in columns], header), "")


def read_parquet(
    path: Path, names: Sequence[str], sheet: str, groups: Sequence[int] | None = None
) -> Sheet:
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
    return Sheet(table.rename_columns(list(map(tidy, table.column_names))), None)


READERS: dict[str, Callable[[Path, Sequence[str], str], Sheet]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
}
"""The reader for each suffix. Any other file is read as text."""
