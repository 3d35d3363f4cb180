"""The named columns of whatever a user passes: an array, a frame, a mapping or a file's columns."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from exactgam.engines import devices
from exactgam.engines.data.dask_rows import is_dask
from exactgam.errors import InputError, renumbered, within
from exactgam.values.cells import Raw, as_cells, library_of, raw_column
from exactgam.values.doubles import Converted, FileColumns
from exactgam.values.schema import suggestion

_DLPACK_CUDA = 2

Rename = Callable[[list[str]], list[str]]
"""The names by which a model knows the columns, given their own."""


def on_gpu(column: object) -> bool:
    """Whether a column is in a GPU's memory."""
    return hasattr(column, "__cuda_array_interface__")


def _device_array(values: Any) -> Any:
    """A CuPy view of an array in a GPU's memory, or None for anything else."""
    shares = hasattr(values, "__dlpack_device__") and library_of(values) != "pyarrow"
    if shares and values.__dlpack_device__()[0] == _DLPACK_CUDA:
        return devices.get("cuda").xp.from_dlpack(values)
    return devices.get("cuda").xp.asarray(values) if on_gpu(values) else None


def column_of(name: str, values: Any) -> Raw | Converted:
    """One column as it was given, in memory. One on a GPU stays there."""
    if isinstance(values, Converted):
        return values
    if type(values) is np.ndarray:
        return raw_column(name, values)
    values = values.compute() if is_dask(values) else values  # Beside columns that are in memory.
    if (array := _device_array(values)) is None:
        return raw_column(name, values)
    if array.ndim != 1:
        raise InputError(f"column {name!r} must have one dimension, not shape {array.shape}")
    return array  # type: ignore[no-any-return]


def _is_lazy_frame(source: object) -> bool:
    return library_of(source) == "polars" and hasattr(source, "collect_schema")


def frame_keys(source: Any) -> list[Any] | None:
    """The keys of a frame's columns, or None for a plain matrix."""
    if isinstance(source, np.ndarray):
        keys = source.dtype.names
    elif isinstance(source, Mapping):
        keys = None if hasattr(source, "nnz") else source  # A sparse matrix can be a mapping too.
    elif _is_lazy_frame(source):
        keys = source.collect_schema().names()
    else:
        arrow = library_of(source) == "pyarrow"
        keys = getattr(source, "column_names" if arrow else "columns", None)
    return None if keys is None else list(keys)


def column_names(source: Any) -> list[str] | None:
    """The names of a frame's columns, if all of them are text."""
    keys = frame_keys(source)
    return keys if keys and all(isinstance(key, str) and key for key in keys) else None


def name_of(key: object) -> str:
    """The name of a column: its key if that is text, and otherwise x0, x2020 and so on.

    >>> [name_of(key) for key in ("age", 0, 2020)]
    ['age', 'x0', 'x2020']
    """
    return key if isinstance(key, str) and key else f"x{key}"


def last_row(frame: Any) -> list[object]:
    """The cells of a frame's last row, in used and unused columns, and pandas' name for the row."""
    if library_of(frame) == "pandas":
        return [frame.index[-1], *frame.iloc[-1]]
    ends = frame.tail(1).collect() if _is_lazy_frame(frame) else frame
    cells: list[object] = []
    for key in frame_keys(ends) or ():
        with suppress(InputError):  # An entry of a mapping that no term reads need be no column.
            cells += as_cells(raw_column(name_of(key), ends[key])[-1:]).values
    return cells


def _matrix(source: Any) -> Any:
    if (array := _device_array(source)) is not None:
        if array.ndim != 2 or not array.size:
            raise InputError(f"X must have rows and columns, not shape {array.shape}")
        return array
    # As objects, the cells of a list keep their types, where an array would round or respell them.
    array = np.array(source, dtype=object) if isinstance(source, list | tuple) else source
    plain = type(array) in (np.ndarray, np.ma.MaskedArray) and array.ndim == 2 and array.size
    if plain and array.dtype.kind != "c":
        return array
    from sklearn.utils import check_array

    return check_array(source, ensure_all_finite=False, input_name="X")


def columns_in(
    source: Any, names: Collection[str] | None = None, rename: Rename | None = None
) -> tuple[dict[str, Raw | Converted], int]:
    """The columns `names` of a source in memory, or all of them, and the number of rows."""
    if (keys := frame_keys(source)) is None:
        source = _matrix(source).T
        keys = list(range(len(source)))
    own = list(map(name_of, keys))
    own = rename(own) if rename else own
    key_of = dict(zip(own, keys, strict=True))
    repeated = Counter(own) - Counter(list(key_of)) if len(key_of) < len(own) else ()
    for name in (wanted := own if names is None else list(names)):
        if name not in key_of:
            raise InputError(f"the data has no column {name!r}: {suggestion(name, key_of)}")
        if name in repeated:
            raise InputError(f"two columns are called {name!r}")
    # A model that reads no column still needs the number of rows.
    read = wanted or own[:1]
    if _is_lazy_frame(source) and hasattr(source, "collect"):
        source = source.select([key_of[name] for name in read]).collect()
    columns = {name: column_of(name, source[key_of[name]]) for name in read}
    if not (size := len(columns[read[0]]) if read else 0):
        raise InputError("the data has no rows")
    for name, column in columns.items():
        if len(column) != size:
            raise InputError(f"column {name!r} has {len(column):,} rows, not {size:,}")
    return {name: columns[name] for name in wanted}, size


@contextmanager
def from_file(source: object) -> Iterator[None]:
    """If the source is a file's columns, give a fault that file's name and its row there."""
    try:
        yield
    except InputError as error:
        if not isinstance(source, FileColumns):
            raise
        with within(source.path):
            raise renumbered(error, source.row_in_file) from None
