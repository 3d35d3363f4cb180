"""`Table`: what users pass, as named columns from which a fit reads its `Rows`.

Data that lives elsewhere has a subclass of `Table`, and a line in `table_of` that returns it.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from fractions import Fraction
from functools import partial
from typing import Any, NoReturn, Self, cast

import numpy as np

from exactgam.engines import devices
from exactgam.engines.arithmetic.arrays import Floats, OnDevice
from exactgam.engines.arithmetic.threads import cores
from exactgam.engines.data.dask_rows import Blocks, is_lazy
from exactgam.engines.data.inputs import Key, encode
from exactgam.engines.data.rows import Chunk, Rows, TableRows
from exactgam.engines.estimator.data import missing, survey
from exactgam.engines.estimator.data.sources import Rename, column_of, columns_in, from_file, on_gpu
from exactgam.errors import InputError, in_cell
from exactgam.problem import Model
from exactgam.values.cells import Cells
from exactgam.values.columns import Column
from exactgam.values.doubles import Converted, FileColumns, fits_doubles, float_column, missing_rows
from exactgam.values.levels import Level, distinct_levels, level, places
from exactgam.values.meaning import MISSING
from exactgam.values.numbers import shown

_SORTED_CELLS = 8 * survey.SORTED_ROWS
"""The most cells that are sorted at once, for their distinct values. They take 64 MB."""


class Table:
    """Columns of `size` rows: arrays of numbers, on the host or on a GPU, and `Converted` columns.

    Only `uploaded` copies numbers. `device` is where the passes over the rows are made.
    `dropped` holds the positions of the rows that were left out for a missing value.
    """

    threads: int | None = None
    dropped = missing.NONE
    _expected: dict[str, Floats | None] | None = None

    def __init__(self, columns: Mapping[str, Any], size: int) -> None:
        self.columns, self.size, self.device = dict(columns), size, "cpu"

    def __copy__(self) -> Self:
        table = object.__new__(type(self))
        vars(table).update(vars(self))
        return table

    @property
    def resident(self) -> bool:
        """Whether a column is in a GPU's memory."""
        return any(map(on_gpu, self.columns.values()))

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
        if self.device == "cpu":
            return self
        table = copy(self)
        arrays = {name: a for name, a in self.columns.items() if isinstance(a, np.ndarray)}
        device = devices.get(self.device if arrays else "cpu")
        if 0 < 8 * self.size * len(arrays) <= 4 * device.memory:
            arrays = {name: a for name, a in arrays.items() if fits_doubles(a)}
            with ThreadPoolExecutor(cores()) as pool:  # Strided columns are slow to gather.
                gathered = pool.map(partial(np.ascontiguousarray, dtype="f8"), arrays.values())
                sent = zip(arrays, map(device.xp.asarray, gathered), strict=True)
                table.columns = self.columns | dict(sent)
        return table

    def with_column(self, name: str, values: Any) -> Self:
        """The same table with one more column. A single number stands for a constant column."""
        if isinstance(values, int | float):
            values = np.broadcast_to(float(values), self.size)
        column = _converted(name, column_of(name, values), False)
        if len(column) != self.size:
            raise InputError(f"{name} has {len(column):,} rows, and the data has {self.size:,}")
        table = copy(self)
        table.columns = self.columns | {name: column}
        return table

    def derived(self, function: Callable[["Table"], Floats], names: Collection[str]) -> Any:
        """A column for `with_column`, which a function makes row by row from these others."""
        return function(self)

    def thinned(self, most: int) -> "Table":
        """A copy in host memory of at most so many rows, evenly spaced."""
        rows = np.arange(0, self.size, -(-self.size // most))
        return Table({name: on_host(c[rows]) for name, c in self.columns.items()}, len(rows))

    def about(self, name: str) -> Converted:
        """A column's labels and its other notes. It has no `numbers` if it is a factor."""
        column = self.columns[name]
        return column if isinstance(column, Converted) else Converted(column)

    def is_factor(self, name: str) -> bool:
        """Whether a column holds labels, and not numbers."""
        return not isinstance(self.columns[name], np.ndarray) and self.about(name).numbers is None

    def is_ordered(self, name: str) -> bool:
        """Whether a column's type ranks its labels, as an ordered Categorical does."""
        labels = self.about(name).labels
        return labels is not None and labels.ordered

    @property
    def dates(self) -> tuple[str, ...]:
        """The columns that hold dates or times, as days."""
        noted = [name for name, own in self.columns.items() if not isinstance(own, np.ndarray)]
        return tuple([name for name in noted if self.about(name).dates])

    @property
    def rounded(self) -> tuple[str, ...]:
        """The columns of exact decimals that are too long to keep, and were rounded to doubles."""
        return tuple(name for name in self.columns if self.about(name).rounded)

    def levels(self, name: str) -> tuple[Level, ...]:
        """The levels that occur in a column: in their declared order, or else sorted."""
        if (labels := self.about(name).labels) is not None:
            return survey.few(
                name, distinct_levels(cast(list[Level], labels.values), labels.declared)
            )
        self.check_finite([name])
        values = survey.levels(self.numbers([name]), name)
        return tuple(Fraction(int(x) if x.is_integer() else x) for x in values)

    def expecting(self, names: Iterable[str]) -> Self:
        """The same table, told that the `distinct` values of these columns will be asked for.

        It then finds several at a time, which shares both the reading and the sorting.
        """
        table = copy(self)
        table._expected = dict.fromkeys(name for name in names if not self.is_factor(name))
        return table

    def distinct(self, name: str) -> Floats:
        """A numeric column's distinct values, as `survey.distinct` gives them."""
        expected = self._expected if self._expected and name in self._expected else {}
        if (values := expected.pop(name, None)) is None:
            others = [other for other, known in expected.items() if known is None]
            names = [name, *others[: _SORTED_CELLS // min(self.size, survey.SORTED_ROWS) - 1]]
            values, *rest = survey.distinct(cast(TableRows, self.numbers(names)), names)
            expected.update(zip(names[1:], rest, strict=True))
        return values

    def matches(self, name: str, label: object) -> Any:
        """Whether each cell of a column of labels is this one."""
        if (labels := self.about(name).labels) is None:
            raise InputError(f"column {name!r} holds numbers, so it has no label {shown(label)}")
        found = places(cast(list[Level], labels.values), [level(label)])
        return np.array([place == 0 for place in found])[labels.codes]

    def numeric(self, name: str) -> Any:
        """A column that must hold numbers."""
        if isinstance(column := self.columns[name], np.ndarray):
            return column
        if (about := self.about(name)).numbers is None:
            example = shown(about.labels.values[0]) if about.labels else ""
            raise InputError(
                f"column {name!r} holds labels, such as {example}, where numbers are needed"
            )
        return about.numbers

    def exact(self, name: str, model: Model) -> Column | Cells:
        """A column for a `Problem` of this model, with every digit that the fit saw."""
        about = self.about(name)
        if about.labels is not None and name not in model.numbers_read:
            return about.labels
        if about.exact is not None:
            return about.exact.each_row(about.exact.values)
        return np.asarray(on_host(about.numbers))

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
        names = list(names)
        for name in set(model.numeric_inputs).intersection(names):
            self.numeric(name)
        encoded = encode(model, self.columns, names)
        return TableRows(encoded, self.device, self.threads, self.size)

    def collect(self, model: Model, names: Iterable[str], task: Callable[[Chunk], OnDevice]) -> Any:
        """One value for each row, held where the columns are. It is NaN in a dropped row."""
        values: Any = self.rows(model, names).collect(task, host=not self.resident)
        if not len(self.dropped):
            return values
        whole = np.full_like(values, np.nan, np.float64, shape=self.size + len(self.dropped))
        whole[np.delete(np.arange(len(whole)), self.dropped)] = values
        return whole


class NoRows(Table):
    """Rows to predict that were all dropped. Each prediction is NaN, and all else is refused."""

    def __init__(self, dropped: missing.Positions) -> None:
        super().__init__({}, 0)
        self.dropped = dropped

    def about(self, name: str) -> NoReturn:
        raise InputError(missing.NOTHING_LEFT)

    def rows(self, model: Model, names: Iterable[str]) -> NoReturn:
        raise InputError(missing.NOTHING_LEFT)

    def collect(self, model: Model, names: Iterable[str], task: object) -> Floats:
        return np.full(len(self.dropped), np.nan)


def on_host(column: Any) -> Any:
    """A column in host memory."""
    return column.get() if on_gpu(column) else column


def _converted(name: str, column: Any, factor: bool) -> Any:
    if isinstance(column, Converted) or on_gpu(column):
        return column
    return float_column(name, column, "factor" if factor else "any")


def table_of(
    source: Any,
    names: Collection[str] | None = None,
    factors: Collection[str] = (),
    rename: Rename | None = None,
) -> Table:
    """The columns `names` of an array or a frame, or all of them.

    Columns with no names of their own are x0, x1, …. Text in `factors` is kept as labels, even if
    it spells numbers.

    >>> given = {"dose": ["1.10", "1.1"], "day": ["1970-01-02", "1970-02-01"]}
    >>> table = table_of(given, factors=["dose"])
    >>> table.levels("dose"), table.numeric("day")
    (('1.1', '1.10'), array([ 1., 31.]))
    """
    if is_lazy(source):
        from exactgam.engines.estimator.data.partitioned import Partitioned

        read = partial(table_of, names=names, factors=factors, rename=rename)
        return Partitioned(Blocks.of(source, names), read, factors)
    with from_file(source):
        given, size = columns_in(source, names, rename)
        columns = {name: _converted(name, c, name in factors) for name, c in given.items()}
        # Other sources are checked in a later pass, which could no longer name the file.
        for name, column in columns.items() if isinstance(source, FileColumns) else ():
            if isinstance(column, np.ndarray) and (gaps := missing_rows(column)).any():
                raise in_cell(name, int(gaps.argmax()), InputError(MISSING))
    return Table(columns, size)
