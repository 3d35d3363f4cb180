"""The seam between what users pass and the `Rows` that a fit reads.

Data that lives elsewhere needs a subclass of `Table`, and a line in `table_of` that returns it.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy
from fractions import Fraction
from typing import Any, Self

import numpy as np

from exactgam.columns import MISSING, Level, fault, holds_text, level, number_column, sorted_levels
from exactgam.engines import devices
from exactgam.engines.arrays import OnDevice
from exactgam.engines.estimator import survey
from exactgam.engines.inputs import Key, encode
from exactgam.engines.rows import Chunk, Rows, TableRows
from exactgam.errors import InputError
from exactgam.numbers import is_number, shown
from exactgam.problem import Model
from exactgam.schema import suggestion

_DLPACK_CUDA = 2


class Table:
    """Columns of `size` rows: numeric arrays, on the host or on a GPU, and pandas Categoricals.

    No numeric column is copied. `device` is where the passes over the rows are made.
    """

    def __init__(self, columns: Mapping[str, Any], size: int) -> None:
        self.columns, self.size, self.device = dict(columns), size, "cpu"

    @property
    def resident(self) -> bool:
        """Whether a column is in a GPU's memory."""
        return any(hasattr(column, "__cuda_array_interface__") for column in self.columns.values())

    def on(self, device: str, coefficients: int) -> Self:
        """The same table on the device of this name, where "auto" weighs the size of the work."""
        table = copy(self)
        table.device = devices.choose(device, self.size, coefficients, self.resident)
        if table.device == "cpu" and self.resident:
            table.columns = {name: on_host(column) for name, column in self.columns.items()}
        return table

    def with_column(self, name: str, values: Any) -> Self:
        """The same table with one more column. A single number stands for a constant column."""
        if isinstance(values, float):
            values = np.broadcast_to(values, self.size)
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
        return tuple(map(Fraction, survey.levels(self.numbers([name]), name)))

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
        return TableRows(columns, self.device, size=self.size)

    def rows(self, model: Model, names: Iterable[str]) -> TableRows:
        """The columns `names` as the model reads them."""
        encoded = encode(model, self.columns, names)
        for key in encoded:
            if key.term is None:
                self.numeric(key.name)
        return TableRows(encoded, self.device, size=self.size)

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

    A column holds labels if its type is categorical or no cell is a number. With `factor`, a
    mixture of numbers and text is labels too.
    """
    kind = str(getattr(values, "dtype", "")) if type(values) is not np.ndarray else ""
    categorical = kind.lower().startswith(("categor", "enum", "dictionary"))
    if (array := _device_array(values)) is None:
        array = values if kind == "category" else np.asarray(values)
    if array.ndim != 1:
        raise InputError(f"column {name!r} must have one dimension, not shape {array.shape}")
    if np.ma.is_masked(values) if isinstance(values, np.ndarray) else False:
        raise fault(name, int(values.mask.argmax()), InputError(MISSING))
    if array.dtype.kind in "biuf" and not categorical:
        return array
    if array.dtype.kind in "mM":
        raise InputError(f"column {name!r} holds dates or times: turn them into numbers")
    return _labels_or_numbers(name, array, factor or categorical)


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


def is_frame(source: Any) -> bool:
    """Whether data has named columns: a pandas or Polars frame, an Arrow table or a mapping."""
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


def _named(source: Any) -> dict[Any, Callable[[], Any]]:
    """A frame's columns, each fetched only if it is wanted."""
    if isinstance(source, Mapping):
        names = list(source)
    else:
        names = list(getattr(source, "column_names", source.columns))
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise InputError(f"two columns are called {repeated!r}")
    return {name: (lambda name=name: source[name]) for name in names}  # type: ignore[misc]


def column_names(source: Any) -> list[str] | None:
    """The names of a frame's columns, if all of them are text."""
    names = list(_named(source)) if is_frame(source) else []
    return names if names and all(isinstance(name, str) and name for name in names) else None


def table_of(
    source: Any,
    names: Iterable[str] | None = None,
    factors: Collection[str] = (),
    rename: Callable[[int], list[str]] | None = None,
) -> Table:
    """The columns `names` of an array or a frame, or all of them.

    Columns with no names of their own are x0, x1, …. `rename`, given the number of columns, names
    them by position instead. `factors` are to be read as labels if they hold any text.
    """
    if is_frame(source):
        fetchers, own = list(_named(source).values()), column_names(source)
        size = len(fetchers[0]()) if fetchers else 0
    else:
        matrix = _matrix(source)
        fetchers = [(lambda j=j: matrix[:, j]) for j in range(matrix.shape[1])]  # type: ignore[misc]
        own, size = None, len(matrix)
    if not size:
        raise InputError("the data has no rows")
    own = rename(len(fetchers)) if rename else own or [f"x{j}" for j in range(len(fetchers))]
    available, columns = dict(zip(own, fetchers, strict=True)), {}
    for name in own if names is None else names:
        if name not in available:
            raise InputError(f"the data has no column {name!r}: {suggestion(name, available)}")
        columns[name] = _column(name, available[name](), name in factors)
        if len(columns[name]) != size:
            raise InputError(f"column {name!r} has {len(columns[name]):,} rows, not {size:,}")
    return Table(columns, size)
