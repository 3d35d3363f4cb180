"""A table in partitions. Its columns are recipes, which each task follows on its own partition."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np
import pandas as pd
from numpy.lib.mixins import NDArrayOperatorsMixin

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.data.dask_rows import Blocks, PartitionRows, compute, is_dask, later, opened
from exactgam.engines.data.rows import Rows
from exactgam.engines.estimator.data import survey
from exactgam.engines.estimator.data.table import Table, table_of
from exactgam.errors import InputError
from exactgam.limits import MAX_COEFFICIENTS
from exactgam.problem import Model
from exactgam.values.columns import Level, fault, level, moved, sorted_levels

Read = Callable[[Any], Table]
"""How a block's rows become a table in memory."""


class Recipe(NDArrayOperatorsMixin):
    """The column function(*arguments). NumPy's arithmetic on recipes gives another."""

    labels = False
    cells: set[Any] | None = None
    extent: survey.Extent | None = None

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.function, self.arguments = function, arguments

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **_: Any) -> "Recipe":
        return Recipe(getattr(ufunc, method), *inputs)

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("this needs every row in memory, and the data is in partitions")

    def astype(self, dtype: Any, copy: bool = True) -> "Recipe":
        return Recipe(np.asarray, self, dtype)

    def follow(self, sources: Sequence[Table]) -> Any:
        """Its values in one partition, given that partition of each source."""
        values = (a.follow(sources) if isinstance(a, Recipe) else a for a in self.arguments)
        return self.function(*values)


class _Stored(Recipe):
    """A column of source number `source`, with what the first pass found in it."""

    def __init__(self, source: int, name: str, found: Sequence[tuple[int, "_Found"]]) -> None:
        self.source, self.name = source, name
        kinds = {own.labels for _, own in found}
        self.labels = any(kinds)
        if all(own.cells is not None for _, own in found):
            self.cells = {cell for _, own in found for cell in own.cells or ()}
        elif self.labels:
            first = next(first for first, own in found if own.labels)
            raise fault(name, first, InputError("this is text, where other rows hold numbers"))
        extents = [own.extent for _, own in found if own.extent]
        self.extent = survey.widest(extents) if len(extents) == len(found) else None

    def follow(self, sources: Sequence[Table]) -> Any:
        return sources[self.source].columns[self.name]


class _Found(NamedTuple):
    """One block of a column. It has `cells` if it is a factor, and an `extent` if it is finite."""

    labels: bool
    cells: list[Any] | None
    extent: survey.Extent | None


def _look(
    read: Read, factors: Collection[str], block: Any
) -> tuple[int, dict[str, _Found]] | InputError:
    """A block's size and columns, or its fault, which can be placed once all sizes are known."""
    rows = opened(block)
    if not len(rows):
        return 0, {}
    try:
        table = read(rows).on("cpu", 0, threads=1)
    except InputError as error:
        return error.with_traceback(None)
    extents, found = {}, {}
    with suppress(InputError):  # The fit looks again, and names the row.
        extents = table.check_finite(table.columns)
    for name, column in table.columns.items():
        labels, cells = table.is_factor(name), None
        if labels or name in factors:
            cells = pd.unique(column)[: MAX_COEFFICIENTS + 1].tolist()
        found[name] = _Found(labels, cells, extents.get(name))
    return table.size, found


def _surveyed(
    source: int, blocks: Blocks, read: Read, factors: Collection[str] = ()
) -> tuple[Blocks, dict[str, Recipe]]:
    """The first pass over a source: its blocks that have rows, and its columns."""
    look = partial(_look, read, factors)
    sizes: list[int] = []
    found: dict[str, list[tuple[int, _Found]]] = {}
    first = 0
    for result in compute(*(later(look, block) for block in blocks.blocks)):
        if isinstance(result, InputError):
            raise moved(result, first)
        size, columns = result
        for name, own in columns.items():
            found.setdefault(name, []).append((first, own))
        sizes.append(size)
        first += size
    return blocks.sized(sizes), {name: _Stored(source, name, own) for name, own in found.items()}


def _alone(name: str, values: Any) -> Table:
    return table_of({name: values})


def _matches(name: str, label: Any, column: Any) -> Any:
    return Table({name: pd.Categorical(column)}, len(column)).matches(name, label)


def _rows(
    reads: Sequence[Read],
    recipes: Mapping[str, Recipe],
    device: str,
    view: Callable[[Table], Rows],
    first: int,
    size: int,
    *blocks: Any,
) -> Rows:
    """One partition, prepared as any table in memory is."""
    sources = [read(opened(block)) for read, block in zip(reads, blocks, strict=True)]
    if any(source.size != size for source in sources):
        raise InputError(
            f"the partition from row {first + 1} on has changed its size between reads"
        )
    with np.errstate(all="ignore"):
        columns = {name: recipe.follow(sources) for name, recipe in recipes.items()}
    return view(Table(columns, size).on(device, 0, threads=1))


class Partitioned(Table):
    """Sources that are cut at the same rows, and a `Recipe` for each column."""

    def __init__(self, blocks: Blocks, read: Read, factors: Collection[str]) -> None:
        blocks, columns = _surveyed(0, blocks, read, factors)
        self._sizes, self._sources = blocks.sizes or (), [(read, blocks)]
        self._distinct: dict[str, Floats] = {}
        super().__init__(columns, sum(self._sizes))

    def on(self, device: str, coefficients: int, threads: int | None = None) -> Self:
        """The device is each worker's own, of which nothing is known here: "auto" is the CPU."""
        table = copy(self)
        table.device = "cpu" if device == "auto" else device
        return table

    def with_column(self, name: str, values: Any) -> Self:
        table = copy(self)
        if not isinstance(values, Recipe):
            read = partial(_alone, name)
            blocks, columns = _surveyed(len(self._sources), self._blocks(name, values), read)
            table._sources = [*self._sources, (read, blocks.aligned(name, self._sources[0][1]))]
            values = columns[name]
        table.columns, table._distinct = self.columns | {name: values}, {}
        return table

    def _blocks(self, name: str, values: Any) -> Blocks:
        if isinstance(values, int | float):
            return Blocks([partial(np.full, size, float(values)) for size in self._sizes], None)
        return Blocks.of(values if is_dask(values) else _alone(name, values).columns[name])

    def is_factor(self, name: str) -> bool:
        return bool(self.columns[name].labels)

    def levels(self, name: str) -> tuple[Level, ...]:
        if (cells := self.columns[name].cells) is None:
            return super().levels(name)
        return sorted_levels(map(level, survey.few(name, cells)))

    def matches(self, name: str, label: Any) -> Any:
        if not self.is_factor(name):
            return super().matches(name, label)
        return Recipe(_matches, name, label, self.columns[name])

    def check_finite(self, names: Iterable[str]) -> dict[str, survey.Extent]:
        """A column is passed over once for this, or not at all if the first pass settled it."""
        numeric = {name: self.columns[name] for name in names if not self.is_factor(name)}
        if unknown := [name for name, recipe in numeric.items() if not recipe.extent]:
            for name, extent in super().check_finite(unknown).items():
                numeric[name].extent = extent
        return {name: recipe.extent for name, recipe in numeric.items()}

    def distinct(self, name: str) -> Floats:
        """One pass serves every numeric column."""
        if not self._distinct:
            names = [name for name in self.columns if not self.is_factor(name)]
            self._distinct = survey.distinct(self.numbers(names), names)
        return self._distinct[name]

    def _view(self, names: list[str], view: Callable[[Table], Rows]) -> PartitionRows:
        reads, sources = zip(*self._sources, strict=True)
        recipes = {name: self.columns[name] for name in names}
        firsts = accumulate(self._sizes, initial=0)
        partitions = zip(firsts, self._sizes, *(source.blocks for source in sources), strict=False)
        return PartitionRows(partial(_rows, reads, recipes, self.device, view), list(partitions))

    def numbers(self, names: Iterable[str]) -> Rows:
        names = list(names)
        return self._view(names, partial(Table.numbers, names=names))

    def rows(self, model: Model, names: Iterable[str]) -> Any:
        names = list(names)
        return self._view(names, partial(Table.rows, model=model, names=names))
