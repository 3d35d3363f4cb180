"""The columns of a fit, as arrays of numbers or as coded labels."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from exactgam.errors import InputError, in_cell
from exactgam.limits import MAX_EXACT_TABLE_ROWS
from exactgam.values import dates, meaning
from exactgam.values.cells import Cells, Raw, Text, as_cells
from exactgam.values.columns import exact_values

Array = NDArray[Any]


class FileColumns(dict[str, Raw]):
    """Columns from some rows of the file `path`. `row_in_file` gives each row's position there."""

    def __init__(
        self, columns: Mapping[str, Raw], path: str, row_in_file: Callable[[int], int] = int
    ) -> None:
        super().__init__(columns)
        self.path, self.row_in_file = path, row_in_file


@dataclass(frozen=True, eq=False)
class Converted:
    """A column that is more than an array of `numbers`. One that has no numbers is a factor.

    - `labels`: the cells as levels. A column of numerals that is used as a factor has both.
    - `exact`: the decimals or rationals that `numbers` only approximates
    - `rounded`: `numbers` only approximates them, and they are too many to keep
    - `dates`: `numbers` counts days
    """

    numbers: Array | None = None
    labels: Cells | None = None
    exact: Cells | None = None
    rounded: bool = False
    dates: bool = False

    def __len__(self) -> int:
        return len(self.labels or () if self.numbers is None else self.numbers)

    def __getitem__(self, rows: slice | Array) -> "Converted":
        numbers = None if self.numbers is None else self.numbers[rows]
        labels, exact = (cells and cells[rows] for cells in (self.labels, self.exact))
        return replace(self, numbers=numbers, labels=labels, exact=exact)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        assert self.numbers is not None
        return np.asarray(self.numbers, dtype)


def _coded(cells: Cells) -> Cells:
    """The column with each text held once, so that it is judged once."""
    if cells.codes is not None:
        return cells
    if not all(type(value) is str for value in cells.values):
        return replace(cells, codes=np.arange(len(cells)))
    index: dict[object, int] = {}
    codes = np.array([index.setdefault(value, len(index)) for value in cells.values], np.intp)
    return replace(cells, values=list(index), codes=codes)


def _simplest(raw: Raw) -> Raw:
    """An array in place of a list or a text, where that is quick and changes no value."""
    if isinstance(raw, Text) and not raw.decimal and raw.doubles is not None:
        # One numeral such as 12.5 shows that the column's marks are not for thousands.
        head = [str(text) for text in raw.array[:100].to_pylist()]
        certain = raw.separator in (",", "") and not raw.has_commas
        if certain or not meaning.may_mark_thousands(head):
            return raw.doubles
    if isinstance(raw, Text) and raw.moments is not None:
        return raw.moments
    if isinstance(raw, Cells) and raw.codes is None and set(map(type, raw.values)) <= {int, float}:
        array = np.array(raw.values)
        kind = array.dtype.kind
        if kind in "iu" or (kind == "f" and not (np.isfinite(array) & (abs(array) >= 2**53)).any()):
            return array
    return raw


def missing_rows(raw: Raw) -> NDArray[np.bool_]:
    """For each row, whether its value is missing.

    >>> missing_rows(Cells([1.5, None, " ", "NA", float("nan")]))
    array([False,  True,  True,  True,  True])
    """
    if isinstance(raw := _simplest(raw), Cells | Text):
        cells = _coded(as_cells(raw))
        return np.array([value is None for value in meaning.present(cells)], bool)[cells.codes]
    array = np.asarray(raw)
    flags: NDArray[np.bool_] = (array != array) | getattr(raw, "mask", False)
    return flags


def float_column(
    name: str, raw: Raw, use: meaning.Use = "any", fractions: bool = False
) -> Array | Converted:
    """The column as the engines read it. An array of numbers is returned as it is, NaN included.

    Text becomes the nearest doubles, but whole numbers and typed decimals lose no digit.
    `fractions` is as in `meaning.numbers_in`.

    >>> float_column("x", Cells(["0.5", "2"]))
    array([0.5, 2. ])
    >>> float_column("dose", Cells(["1.1", "1.10"]), "factor").labels.values
    ['1.1', '1.10']
    """
    if use == "any" or not isinstance(raw, Text):
        raw = _simplest(raw)
    if isinstance(raw, Cells | Text):
        decimal = isinstance(raw, Text) and raw.decimal
        many = decimal and use == "any" and len(raw) > MAX_EXACT_TABLE_ROWS
        if many and isinstance(raw, Text) and raw.doubles is not None:
            return Converted(raw.doubles, rounded=True)
        return _from_cells(name, _coded(as_cells(raw)), use, decimal, fractions)
    times = raw.dtype.kind in "mM"
    if (times or hasattr(raw, "mask")) and (gaps := missing_rows(raw)).any():
        raise in_cell(name, int(gaps.argmax()), InputError(meaning.MISSING))
    array = np.asarray(raw)
    if times:
        counts, per_day = dates.ticks(array)
        whole, rest = np.divmod(counts, per_day)
        labels = None if use == "any" else _labels(name, as_cells(array))
        return Converted(whole + rest / per_day, labels, dates=True)
    if array.dtype.itemsize > 8:
        return _from_cells(name, as_cells(array), use, True, False)
    if use != "any" and not fits_doubles(array):
        return Converted(array, _labels(name, as_cells(array)))
    return array


def fits_doubles(array: Array) -> bool:
    """Whether doubles hold an array of numbers exactly. Integers past 2⁵³ are taken not to fit."""
    whole = array.dtype.kind in "iu"
    return not whole or max(int(array.max(initial=0)), -int(array.min(initial=0))) <= 2**53


def _labels(name: str, cells: Cells) -> Cells:
    return replace(cells, values=meaning.labels_in(name, cells))


def _from_cells(
    name: str, cells: Cells, use: meaning.Use, decimal: bool, fractions: bool
) -> Array | Converted:
    if meaning.holds_labels(cells):
        return Converted(labels=_labels(name, cells))
    labels = None if use == "any" else _labels(name, cells)
    try:
        column = _numbers(name, cells, decimal, fractions)
    except InputError:
        if labels is None:
            raise
        return Converted(labels=labels)
    if labels is None and not (column.dates or column.exact or column.rounded):
        return np.asarray(column)
    return replace(column, labels=labels)


def _numbers(name: str, cells: Cells, decimal: bool, fractions: bool) -> Converted:
    values, are_dates = meaning.numbers_in(name, cells, fractions)
    if not decimal and all(isinstance(value, str) and "/" not in value for value in values):
        doubles = np.array([float(str(value).replace("−", "-")) for value in values])
        large = (str(values[index]) for index in np.flatnonzero(abs(doubles) >= 2**53))
        if np.isfinite(doubles).all() and not any(text.lstrip("+-−").isdigit() for text in large):
            return Converted(doubles[cells.codes])
    rationals = exact_values(name, cells, values)
    if are_dates:
        # Whole days and the rest are added as for an array, so that every source gives one double.
        days = [value // 1 + float(value % 1) for value in rationals]
        return Converted(np.array(days)[cells.codes], dates=True)
    for index, value in enumerate(rationals):
        if abs(value) > sys.float_info.max:
            raise cells.fault(name, index, InputError("the number is too large for a double"))
    nearest = [float(value) for value in rationals]
    if nearest == rationals:
        return Converted(np.array(nearest)[cells.codes])
    if all(value.denominator == 1 and abs(value) < 2**63 for value in rationals):
        return Converted(np.array(list(map(int, rationals)), np.int64)[cells.codes])
    if len(cells) > MAX_EXACT_TABLE_ROWS:
        return Converted(np.array(nearest)[cells.codes], rounded=True)
    return Converted(np.array(nearest)[cells.codes], exact=replace(cells, values=rationals))
