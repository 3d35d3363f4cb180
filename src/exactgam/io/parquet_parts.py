"""Parquet data that is read a piece at a time: a large file, or a folder of files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from exactgam.errors import InputError
from exactgam.io.table_formats import READERS, Sheet, read_parquet
from exactgam.io.tables import columns_of, named
from exactgam.limits import MAX_WHOLE_CELLS
from exactgam.values.doubles import FileColumns

if TYPE_CHECKING:
    from pyarrow.dataset import ParquetFileFragment

PIECE_CELLS = 1 << 22
"""Row groups are joined into a piece while it stays within this many cells."""


@dataclass(frozen=True)
class Piece:
    """Some row groups of a file, from its row `first` on.

    `constants` are the columns that the names of its folders give, as in year=2020/.
    """

    path: Path
    groups: tuple[int, ...]
    first: int
    rows: int
    constants: Mapping[str, object]

    def read(self, names: Sequence[str]) -> FileColumns:
        """The columns `names`."""
        with named(self.path):
            stored = [name for name in names if name not in self.constants]
            cells = read_parquet(self.path, stored, "", self.groups).cells
            for name in self.constants.keys() & names:
                cells = cells.append_column(name, pa.repeat(self.constants[name], len(cells)))
            columns = columns_of(Sheet(cells, None), names)
        return FileColumns(columns, str(self.path), lambda row: self.first + row)


def _by_number(fragment: "ParquetFileFragment") -> list[int | str]:
    """A key that puts part.2 before part.10."""
    return [int(s) if i % 2 else s for i, s in enumerate(re.split("([0-9]+)", fragment.path))]


def _cut(fragment: "ParquetFileFragment", columns: int) -> Iterator[Piece]:
    from pyarrow.dataset import get_partition_keys

    path, constants = Path(fragment.path), get_partition_keys(fragment.partition_expression)
    groups: list[int] = []
    first = rows = 0
    for group in fragment.row_groups:
        if rows and (rows + group.num_rows) * columns > PIECE_CELLS:
            yield Piece(path, tuple(groups), first, rows, constants)
            groups, first, rows = [], first + rows, 0
        groups.append(group.id)
        rows += group.num_rows
    if rows:
        yield Piece(path, tuple(groups), first, rows, constants)


def pieces(path: str | Path, columns: int, always: bool = False) -> list[Piece] | None:
    """The pieces of a table of which so many columns are wanted, or None if it is read whole.

    With `always`, even a small Parquet file has pieces.
    """
    place = Path(path).absolute()  # A worker may be in another folder.
    folder = place.is_dir()
    if not (folder or (place.is_file() and READERS.get(place.suffix.lower()) is read_parquet)):
        return None
    from pyarrow.dataset import dataset
    from pyarrow.parquet import read_metadata

    with named(path):
        if not (folder or always or read_metadata(place).num_rows * columns > MAX_WHOLE_CELLS):
            return None
        files = dataset(place, format="parquet", partitioning="hive" if folder else None)
        found = [p for f in sorted(files.get_fragments(), key=_by_number) for p in _cut(f, columns)]
        if not found:
            raise InputError("there are no rows of Parquet data here")
    return found
