"""The seam between what users pass and the `Rows` that a fit reads.

Data that lives elsewhere has a subclass of `Table`, and a line in `table_of` that returns it.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from fractions import Fraction
from functools import partial
from operator import length_hint
from typing import Any, Self

import numpy as np

from exactgam.engines import devices
from exactgam.engines.arithmetic.arrays import Floats, OnDevice
from exactgam.engines.data.dask_rows import Blocks, is_dask, is_lazy
from exactgam.engines.data.inputs import Key, encode
from exactgam.engines.data.rows import Chunk, Rows, TableRows
from exactgam.engines.estimator.data import survey
from exactgam.errors import InputError
from exactgam.problem import Model
from exactgam.values.columns import (
    MISSING,
    Level,
    fault,
    holds_text,
    level,
    number_column,
    sorted_levels,
)
from exactgam.values.numbers import is_number, shown
from exactgam.values.schema import suggestion

_DLPACK_CUDA = 2


class Table:
    """Columns of `size` rows: numeric arrays, on the host or on a GPU, and pandas Categoricals.

    Only `uploaded` copies numbers. `device` is where the passes over the rows are made.
    """

    threads: int | None = None

    def __init__(self, columns: Mapping[str, Any], size: int) -> None:
        self.columns, self.size, self.device = dict(columns), size, "cpu"

    @property
    def resident(self) -> bool:
        """Whether a column is in a GPU's memory."""
        return any(hasattr(column, "__cuda_array_interface__") for column in self.columns.values())

    def on(self, device: str, coefficients: int, threads: int | None = None) -> Self:
        """The same table on the device of this name, where "auto" weighs the size of the work."""
        table = copy(self)
        table.threads = threads
        table.device = devices.choose(device, self.size, coefficients, self.resident)
        if table.device == "cpu" and self.resident:
            table.columns = {name: on_host(column) for name, column in self.columns.items()}
        return table

    def uploaded(self) -> Self:
        """The same table with its numbers on its GPU, if they fit: they then travel only once."""
        table = copy(self)
        arrays = {name: a for name, a in self.columns.items() if isinstance(a, np.ndarray)}
        device = devices.get(self.device if arrays else "cpu")
        if 0 < 8 * self.size * len(arrays) <= 4 * device.memory:
            with ThreadPoolExecutor(devices.cores()) as pool:  # Strided columns are slow to gather.
                gathered = pool.map(partial(np.ascontiguousarray, dtype="f8"), arrays.values())
                sent = zip(arrays, map(device.xp.asarray, gathered), strict=True)
                table.columns = self.columns | dict(sent)
        return table

    def with_column(self, name: str, values: Any) -> Self:
        """The same table with one more column. A single number stands for a constant column."""
        if isinstance(values, int | float):
            values = np.broadcast_to(float(values), self.size)
        column = _column(name, values)
        if len(column) != self.size:
            raise InputError(f"{name} has {len(column):,} rows, and the data has {self.size:,}")
        table = copy(self)
        table.columns = self.columns | {name: column}
        return table

    def is_factor(self, name: str) -> bool:
        """Whether a column holds labels, and not numbers."""
        return hasattr(self.columns[name], "categories")

    def levels(self, name: str) -> tuple[Level, ...]:
        """The levels that occur in a column, sorted."""
        if self.is_factor(name):
            return sorted_levels(map(level, self.columns[name].unique().tolist()))
        self.check_finite([name])
        return tuple(map(Fraction, survey.few(name, self.distinct(name).tolist())))

    def distinct(self, name: str) -> Floats:
        """A numeric column's distinct values, as `survey.distinct` gives them."""
        return survey.distinct(self.numbers([name]), [name])[name]

    def matches(self, name: str, label: Any) -> Any:
        """Whether each cell of a column of labels is this one."""
        if not self.is_factor(name):
            raise InputError(f"column {name!r} holds numbers, so it has no label {shown(label)}")
        column, wanted = self.columns[name], level(label)
        return column.isin([cell for cell in column.categories if level(cell) == wanted])

    def numeric(self, name: str) -> Any:
        """A column that must hold numbers."""
        if self.is_factor(name):
            raise InputError(f"column {name!r} holds labels, where numbers are needed")
        return self.columns[name]

    def numbers(self, names: Iterable[str]) -> Rows:
        """Numeric columns, for a survey before there is a model."""
        columns = {Key(name): self.numeric(name) for name in names}
        return TableRows(columns, self.device, self.threads, self.size)

    def check_finite(self, names: Iterable[str]) -> dict[str, survey.Extent]:
        """The extents of the numeric columns among these. NaN and infinity are refused."""
        numeric = [name for name in names if not self.is_factor(name)]
        return survey.extents(self.numbers(numeric), numeric)

    def rows(self, model: Model, names: Iterable[str]) -> TableRows:
        """The columns `names` as the model reads them."""
        encoded = encode(model, self.columns, names)
        for key in encoded:
            if key.term is None:
                self.numeric(key.name)
        return TableRows(encoded, self.device, self.threads, self.size)

    def collect(self, model: Model, names: Iterable[str], task: Callable[[Chunk], OnDevice]) -> Any:
        """One value for each row, held where the columns are."""
        return self.rows(model, names).collect(task, host=not self.resident)


def on_host(column: Any) -> Any:
    """A column in host memory."""
    return column.get() if hasattr(column, "__cuda_array_interface__") else column


def _device_array(values: Any) -> Any:
    """A CuPy view of an array in a GPU's memory, or None for anything else."""
    if hasattr(values, "__dlpack_device__") and values.__dlpack_device__()[0] == _DLPACK_CUDA:
        return devices.get("cuda").xp.from_dlpack(values)
    if hasattr(values, "__cuda_array_interface__"):
        return devices.get("cuda").xp.asarray(values)
    return None


def _column(name: str, values: Any, factor: bool = False) -> Any:
    """Numbers as an array, and labels as a Categorical.

    A column holds labels if its type is categorical or no cell is a number. With `factor`, so does
    a mixture of numbers and text, or of integers that doubles cannot tell apart.
    """
    values = values.compute() if is_dask(values) else values  # Beside columns that are in memory.
    dtype = getattr(values, "dtype", None)
    kind = "" if isinstance(dtype, np.dtype) else str(dtype)
    labels = kind.lower().startswith(("categor", "enum"))
    if (array := _device_array(values)) is None:
        array = values if kind == "category" else np.asarray(values)
    if array.ndim != 1:
        raise InputError(f"column {name!r} must have one dimension, not shape {array.shape}")
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        raise fault(name, int(values.mask.argmax()), InputError(MISSING))
    if array.dtype.kind in "mM":
        raise InputError(f"column {name!r} holds dates or times: turn them into numbers")
    if factor and array.dtype.kind in "iu" and isinstance(array, np.ndarray):
        labels |= max(int(array.max(initial=0)), -int(array.min(initial=0))) > 2**53
    if array.dtype.kind in "biuf" and not labels:
        return array
    return _labels_or_numbers(name, array, factor or labels)


def _labels_or_numbers(name: str, array: Any, factor: bool) -> Any:
    import pandas as pd

    codes, distinct = pd.factorize(array)
    if (codes < 0).any():
        raise fault(name, int(codes.argmin()), InputError(MISSING))
    cells = distinct.tolist()
    if factor or (all(isinstance(cell, str) for cell in cells) and holds_text(name, cells)):
        labels = [cell if is_number(cell) else str(cell) for cell in cells]
        if blank := [i for i, label in enumerate(labels) if not str(label).strip()]:
            raise fault(name, int((codes == blank[0]).argmax()), InputError(MISSING))
        return pd.Categorical.from_codes(codes, pd.Index(labels, dtype=object))
    try:
        return np.array(number_column(name, cells), dtype=np.float64)[codes]
    except InputError:
        return number_column(name, array)  # Fails again, and names the row.


def _is_frame(source: Any) -> bool:
    """Whether data has named columns: a pandas or Polars frame, an Arrow table or a mapping."""
    # A sparse matrix can be a mapping too.
    return hasattr(source, "columns") or (
        isinstance(source, Mapping) and not hasattr(source, "nnz")
    )


def _matrix(source: Any) -> Any:
    if (array := _device_array(source)) is not None:
        if array.ndim != 2 or not array.size:
            raise InputError(f"X must have rows and columns, not shape {array.shape}")
        return array
    plain = type(source) is np.ndarray and source.ndim == 2 and source.size
    if (plain and source.dtype.kind in "biuf") or isinstance(source, np.ma.MaskedArray):
        return source
    from sklearn.utils import check_array

    return check_array(source, ensure_all_finite=False, input_name="X")


def _keys(frame: Any) -> list[Any]:
    keys = list(
        frame if isinstance(frame, Mapping) else getattr(frame, "column_names", frame.columns)
    )
    if len(set(keys)) < len(keys):
        raise InputError(f"two columns are called {Counter(keys).most_common(1)[0][0]!r}")
    return keys


def _textual(keys: list[Any]) -> list[str] | None:
    return keys if keys and all(isinstance(key, str) and key for key in keys) else None


def column_names(source: Any) -> list[str] | None:
    """The names of a frame's columns, if all of them are text."""
    return _textual(_keys(source)) if _is_frame(source) else None


def table_of(
    source: Any,
    names: Collection[str] | None = None,
    factors: Collection[str] = (),
    rename: Callable[[int], list[str]] | None = None,
) -> Table:
    """The columns `names` of an array or a frame, or all of them.

    Columns with no names of their own are x0, x1, …. `rename`, given the number of columns, names
    them by position instead. `factors` are to be read as labels if they hold any text.
    """
    if is_lazy(source):
        from exactgam.engines.estimator.data.partitioned import Partitioned

        read = partial(table_of, names=names, factors=factors, rename=rename)
        return Partitioned(Blocks.of(source, names), read, factors)
    if _is_frame(source):
        keys = _keys(source)
        first = source[keys[0]] if keys and isinstance(source, Mapping) else source
        size = length_hint(first, 1) if keys else 0
    else:
        matrix = _matrix(source)
        source, keys, size = matrix.T, list(range(matrix.shape[1])), len(matrix)
    if not size:
        raise InputError("the data has no rows")
    if rename:
        own = rename(len(keys))
    elif names is None:
        own = _textual(keys) or [f"x{j}" for j in range(len(keys))]
    else:
        own = [key if isinstance(key, str) else f"x{j}" for j, key in enumerate(keys)]
    key_of, columns = dict(zip(own, keys, strict=True)), {}
    for name in own if names is None else names:
        if name not in key_of:
            raise InputError(f"the data has no column {name!r}: {suggestion(name, key_of)}")
        columns[name] = _column(name, source[key_of[name]], name in factors)
        if len(columns[name]) != size:
            raise InputError(f"column {name!r} has {len(columns[name]):,} rows, not {size:,}")
    return Table(columns, size)
