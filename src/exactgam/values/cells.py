"""A column from any source, in one of three forms. What its cells mean is left to `meaning`.

pandas, Polars and Arrow are recognised by their modules' names, so that none need be imported.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from exactgam.errors import InputError, LimitError, in_cell
from exactgam.limits import MAX_ROWS
from exactgam.values.dates import LOCAL_MOMENT, kind_of_time
from exactgam.values.numbers import is_number, shown

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray


_FOR_PANDAS = 20_000
"""Rows past which a column's distinct values are found by pandas, which is slow to import."""


@dataclass(frozen=True, eq=False)
class Cells:
    """Python's values: row i holds `values[codes[i]]`, or `values[i]` if there are no codes.

    Every value occurs in some row. The type of a `categorical` column says that it holds labels.
    It may list them all in `declared`, and `ordered` says that this list ranks them.
    `separator` is that of a text file, "" for a workbook, and None for any other source.
    """

    values: Sequence[object]
    codes: NDArray[np.intp] | None = None
    categorical: bool = False
    declared: Sequence[object] = ()
    ordered: bool = False
    separator: str | None = None

    def __len__(self) -> int:
        return len(self.values if self.codes is None else self.codes)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Cells:
        import numpy as np

        codes = np.arange(len(self)) if self.codes is None else self.codes
        return replace(self, codes=codes[rows]).pruned()

    def pruned(self) -> Cells:
        """The same column without the values that no row holds. The code −1 is the last value."""
        import numpy as np

        used = np.zeros(len(self.values), dtype=bool)
        used[self.codes] = True
        values = [self.values[index] for index in np.flatnonzero(used).tolist()]
        return replace(self, values=values, codes=(np.cumsum(used) - 1)[self.codes])

    def fault(self, name: str, index: int, error: InputError) -> InputError:
        """The error, placed at the first row that holds `values[index]`."""
        row = index if self.codes is None else int((self.codes == index).argmax())
        return in_cell(name, row, error)

    def each_row(self, per_value: Sequence[Any]) -> tuple[Any, ...]:
        """One entry for each row, from one for each of `values`."""
        codes = self.codes
        return tuple(per_value if codes is None else map(per_value.__getitem__, codes.tolist()))


@dataclass(frozen=True, eq=False)
class Text:
    """Text that stays in Arrow's memory until it is known whether it holds numbers.

    `separator` is as in `Cells`. With `decimal`, the text was written from a column of decimals.
    """

    array: pa.ChunkedArray
    separator: str | None = None
    decimal: bool = False

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Text:
        part = self.array[rows] if isinstance(rows, slice) else self.array.take(rows)
        return replace(self, array=part)

    @cached_property
    def cells(self) -> Cells:
        """The same column as Python's strings."""
        coded = _from_dictionary(self.array.dictionary_encode())
        return Cells(coded.values, coded.codes, separator=self.separator)

    @cached_property
    def has_commas(self) -> bool:
        """Whether any cell has a comma."""
        return self._anywhere(",")

    def _anywhere(self, mark: str) -> bool:
        import pyarrow.compute as pc

        return bool(pc.any(pc.match_substring(self.array, mark)).as_py())

    @cached_property
    def doubles(self) -> NDArray[np.float64] | None:
        """The nearest doubles, if all cells are decimals below 2⁵³ with the same decimal mark."""
        import pyarrow as pa
        import pyarrow.compute as pc

        if (
            not len(self)
            or self.array.null_count
            or not is_number(self.array[0].as_py().replace(",", "."))
        ):
            return None
        array = self.array
        if self.has_commas and not self._anywhere("."):
            array = pc.replace_substring(array, ",", ".")
        try:
            doubles: NDArray[np.float64] = _numpy(array.cast(pa.float64()))
        except pa.ArrowInvalid:
            return None
        return doubles if (abs(doubles) < 2**53).all() else None

    @cached_property
    def moments(self) -> NDArray[np.datetime64] | None:
        """The cells as NumPy's dates, if all are ISO dates with no time zone."""
        import pyarrow as pa
        import pyarrow.compute as pc

        if not len(self) or self.array.null_count or not kind_of_time(self.array[0].as_py()):
            return None
        if not pc.all(pc.match_substring_regex(self.array, f"^{LOCAL_MOMENT}$")).as_py():
            return None
        try:
            counts: NDArray[np.int64] = _numpy(self.array.cast(pa.timestamp("us")).cast(pa.int64()))
        except pa.ArrowInvalid:
            return None
        return counts.view("M8[us]")


Raw: TypeAlias = Union["NDArray[Any]", Cells, Text]
"""A column as it was given. An array holds numbers, dates or durations, and may be masked."""


def library_of(value: object) -> str:
    """The name of the package that defines a value's type."""
    return type(value).__module__.partition(".")[0]


def raw_column(name: str, values: Any) -> Raw:
    """A column of any source in one of the `Raw` forms. An array of numbers is not copied.

    >>> raw_column("g", ["a", "b", "a"]).values
    ['a', 'b', 'a']
    """
    if isinstance(values, Cells | Text):
        return values
    if isinstance(values, list | tuple | range):
        if len(values[: MAX_ROWS + 1] if isinstance(values, range) else values) > MAX_ROWS:
            raise LimitError(f"column {name!r} has more than the limit of {MAX_ROWS:,} rows")
        return Cells(values)
    if not hasattr(values, "__array__"):
        raise InputError(f"column {name!r} must be a list, not {shown(values)}")
    if len(shape := getattr(values, "shape", (0,))) != 1:
        raise InputError(f"column {name!r} must have one dimension, not shape {shape}")
    readers = {"polars": _from_polars, "pyarrow": _from_arrow}
    read = _from_pandas if hasattr(values, "factorize") else _from_numpy
    return readers.get(library_of(values), read)(values)


def as_cells(column: Raw) -> Cells:
    """Any `Raw` column as Python's values. A masked cell is None, and a date is its ISO text."""
    if isinstance(column, Cells | Text):
        return column if isinstance(column, Cells) else column.cells
    import numpy as np

    array = np.asarray(column)
    if len(array) > _FOR_PANDAS and array.dtype.kind in "biuf" and array.dtype.itemsize <= 8:
        from pandas import factorize

        codes, values = factorize(array, use_na_sentinel=False)
    else:
        values, codes = np.unique(array, return_inverse=True)
    cells = values.tolist()
    if values.dtype.kind == "M":
        # Python's dates have no nanoseconds. The shortest text is the same in every unit.
        texts = np.datetime_as_string(values, unit="auto").tolist()
        cells = [None if text == "NaT" else text for text in texts]
    elif values.dtype.kind == "m":
        cells = values.astype("m8[us]").tolist()
    masked = getattr(column, "mask", False)
    return Cells([*cells, None], np.where(masked, -1, codes)).pruned()


def _from_numpy(values: Any) -> Raw:
    import numpy as np

    array: NDArray[Any] = np.asanyarray(values)
    if array.dtype.kind in "biufmM":
        return array
    array = array.astype(str) if array.dtype.kind == "S" else array
    if len(array) <= _FOR_PANDAS or hasattr(array, "mask"):
        return Cells(array.tolist())
    import pandas as pd

    return _from_pandas(pd.Series(array, dtype=object, copy=False))


def _from_pandas(values: Any) -> Raw:
    import numpy as np
    import pandas as pd

    dtype, array = values.dtype, getattr(values, "array", values)
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_numpy(values)
    if isinstance(dtype, pd.CategoricalDtype):
        labels = dtype.categories.tolist()
        return Cells([*labels, None], array.codes, True, labels, bool(dtype.ordered)).pruned()
    if isinstance(dtype, pd.ArrowDtype):
        return _from_arrow(array.__arrow_array__())
    if isinstance(dtype, pd.PeriodDtype):
        return np.asarray(array.to_timestamp())
    if isinstance(dtype, pd.DatetimeTZDtype):
        return np.asarray(array.tz_convert(None))
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        return _masked(array.to_numpy(dtype.numpy_dtype, na_value=0), array.isna())
    if dtype.kind in "biuf":
        return np.asarray(array)
    try:
        codes, distinct = array.factorize()
    except TypeError:  # A cell such as a list has no hash. `meaning` refuses it, with its row.
        return Cells(list(array))
    return Cells([*np.asarray(distinct, dtype=object).tolist(), None], codes).pruned()


def _masked(numbers: NDArray[Any], missing: NDArray[np.bool_]) -> NDArray[Any]:
    import numpy as np

    return np.ma.MaskedArray(numbers, missing) if missing.any() else numbers


def _from_polars(values: Any) -> Raw:
    kind = str(values.dtype)
    if kind.startswith(("Object", "Int128", "UInt128")):
        return Cells(values.to_list())
    column = _from_arrow(values.to_arrow())
    if not isinstance(column, Cells) or not column.categorical:
        return column
    if kind.startswith("Enum"):
        return replace(column, declared=values.dtype.categories.to_list(), ordered=True)
    # Polars lists a Categorical's labels as it happened to meet them, which declares no order.
    return replace(column, declared=(), ordered=False)


def _numpy(array: pa.ChunkedArray) -> Any:
    """An Arrow column of numbers as NumPy's. Arrow's own way takes the time to import pandas."""
    import numpy as np

    plain = len(array) and not array.null_count and str(array.type) != "bool"
    if not plain:
        return array.to_numpy()
    dtype, chunks = array.type.to_pandas_dtype(), filter(len, array.chunks)
    parts = [np.frombuffer(c.buffers()[1], dtype, c.offset + len(c))[c.offset :] for c in chunks]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _from_dictionary(array: pa.ChunkedArray) -> Cells:
    import pyarrow as pa

    whole = array.unify_dictionaries().combine_chunks()
    codes = whole.indices.cast(pa.int64())
    codes = _numpy(pa.chunked_array([codes.fill_null(-1) if codes.null_count else codes]))
    labels = whole.dictionary.to_pylist()
    return Cells([*labels, None], codes, True, labels, array.type.ordered).pruned()


def _from_arrow(values: Any) -> Raw:
    import pyarrow as pa
    from pyarrow import types

    array = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
    kind = array.type
    if types.is_dictionary(kind):
        return _from_dictionary(array)
    if "string" in str(kind).partition("<")[0] or types.is_decimal(kind):
        return Text(array.cast(pa.large_string()), decimal=types.is_decimal(kind))
    if types.is_timestamp(kind) or types.is_date(kind) or types.is_duration(kind):
        return _from_numpy(array.to_numpy())
    if not (types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind)):
        return Cells(array.to_pylist())
    if not array.null_count or types.is_floating(kind):
        return _from_numpy(_numpy(array))
    return _masked(array.fill_null(pa.scalar(0).cast(kind)).to_numpy(), array.is_null().to_numpy())
