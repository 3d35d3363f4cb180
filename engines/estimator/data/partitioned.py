"""A table in partitions. Its columns are recipes, which each task follows on its own partition."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple, NoReturn, Self, TypeVar, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.data.dask_rows import (
    Blocks,
    PartitionRows,
    compute,
    is_lazy,
    later,
    opened,
    rows_in,
)
from exactgam.engines.data.rows import Rows, TableRows
from exactgam.engines.estimator.data import merging, survey
from exactgam.engines.estimator.data.table import Table, table_of
from exactgam.errors import InputError, moved
from exactgam.problem import Model
from exactgam.values.doubles import Converted
from exactgam.values.numbers import shown

Viewed = TypeVar("Viewed")

Read = Callable[[Any], Table]
"""How a block's rows become a table in memory."""


_SAMPLE_ROWS = 10_000
"""Rows that a pass keeps for `thinned`, unless more are asked for."""


class Recipe(NDArrayOperatorsMixin):
    """The column function(*arguments). NumPy's arithmetic on recipes gives another.

    `about` is what `Table.about` would say of the whole column, but holds none of its rows.
    """

    about = Converted(np.empty(0))
    extent: survey.Extent | None = None

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.function, self.arguments = function, arguments

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keys: Any) -> "Recipe":
        return Recipe(partial(getattr(ufunc, method), **keys), *inputs)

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
        self.about = merging.whole_column(name, [(first, own.about) for first, own in found])
        extents = [own.extent for _, own in found if own.extent]
        self.extent = survey.widest(extents) if len(extents) == len(found) else None

    def follow(self, sources: Sequence[Table]) -> Any:
        return sources[self.source].columns[self.name]


class _Found(NamedTuple):
    """One block of a column, without its rows. It has an `extent` if it holds finite numbers."""

    about: Converted
    extent: survey.Extent | None


def _look(
    read: Read, factors: Collection[str], block: Any
) -> tuple[int, dict[str, _Found]] | InputError:
    """Read one block, and return its number of rows and a description of each column.

    Bad input is returned and not raised: its row in the whole table is known only once every
    block's size is.
    """
    rows = opened(block)
    if not rows_in(rows):
        return 0, {}
    try:
        table = read(rows).on("cpu", 0, threads=1)
    except InputError as error:
        return error.with_traceback(None)
    extents, found = {}, {}
    with suppress(InputError):  # The fit looks again, and names the row.
        extents = table.check_finite(table.columns)
    for name in table.columns:
        found[name] = _Found(merging.without_rows(table, name, name in factors), extents.get(name))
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
    return Table({name: column}, len(column)).matches(name, label)


def _derived(function: Callable[[Table], Floats], names: list[str], *columns: Any) -> Floats:
    return function(Table(dict(zip(names, columns, strict=True)), len(columns[0])))


def _rows(
    reads: Sequence[Read],
    recipes: Mapping[str, Recipe],
    device: str,
    view: Callable[[Table], Viewed],
    first: int,
    size: int,
    *blocks: Any,
) -> Viewed:
    """One partition, prepared as any table in memory is."""
    sources = [read(opened(block)) for read, block in zip(reads, blocks, strict=True)]
    if any(source.size != size for source in sources):
        raise InputError(
            f"the partition from row {first + 1} on has changed its size between reads"
        )
    with np.errstate(all="ignore"):
        columns = {name: recipe.follow(sources) for name, recipe in recipes.items()}
    viewed = view(Table(columns, size).on(device, 0, threads=1))
    if isinstance(viewed, TableRows):
        viewed.earlier = first
    return viewed


class _Summarised(NamedTuple):
    """A partition whose `summary` is made already, in the form that `PartitionRows` merges."""

    summary: merging.Sample

    def fold(self, *_: object) -> merging.Sample:
        return self.summary


def _sampled(
    open_table: Callable[..., Any], step: int, numeric: list[str], most: int, first: int, *rest: Any
) -> Any:
    return _Summarised(merging.sample_of(step, numeric, most, first, open_table(first, *rest)))


class Partitioned(Table):
    """A `Table` of Dask partitions. Each column is a `Recipe`, worked out a partition at a time.

    The columns may come from several sources, such as X and y, which must be cut at the same rows.
    """

    def __init__(self, blocks: Blocks, read: Read, factors: Collection[str]) -> None:
        blocks, columns = _surveyed(0, blocks, read, factors)
        self._sizes, self._sources = blocks.sizes or (), [(read, blocks)]
        self._distinct: dict[str, Floats] = {}
        self._sample: list[Table] = []
        super().__init__(columns, sum(self._sizes))

    def on(self, device: str, coefficients: int, threads: int | None = None) -> Self:
        """The table on a device. "auto" means the CPU, as the workers' hardware is not known."""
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
        table.columns, table._distinct, table._sample = self.columns | {name: values}, {}, []
        return table

    def derived(self, function: Callable[[Table], Floats], names: Collection[str]) -> Recipe:
        return Recipe(partial(_derived, function, list(names)), *(self.columns[x] for x in names))

    def _blocks(self, name: str, values: Any) -> Blocks:
        if isinstance(values, int | float):
            return Blocks([partial(np.full, size, float(values)) for size in self._sizes], None)
        return Blocks.of(values if is_lazy(values) else _alone(name, values).columns[name])

    def thinned(self, most: int) -> Table:
        """An evenly spaced sample in memory. It costs a pass, unless an earlier pass kept one."""
        if not self._sample or most > _SAMPLE_ROWS:
            self._survey(max(most, _SAMPLE_ROWS), [])
        return self._sample[0].thinned(most)

    def _survey(self, most: int, numeric: list[str]) -> None:
        """One pass for a sample of the rows, and for the distinct values of these columns."""
        step, names = -(-self.size // most), list(self.columns)
        tables = self._view(names, copy)
        sampled = partial(_sampled, tables.rows, step, numeric, survey.most_values(self.size))
        samples = replace(tables, rows=sampled)
        parts, hashes, _ = samples.fold(cast(Any, None), merging.Sample.merged)
        columns = {n: merging.joined(self.about(n), [part[n] for part in parts]) for n in names}
        self._sample[:] = [Table(columns, -(-self.size // step))]
        self._distinct |= dict(zip(numeric, map(survey.values_of, hashes), strict=True))

    def about(self, name: str) -> Converted:
        recipe: Recipe = self.columns[name]
        return recipe.about

    def numeric(self, name: str) -> Any:
        super().numeric(name)
        return self.columns[name]

    def exact(self, name: str, model: Model) -> NoReturn:
        raise InputError("this needs every row in memory, and the data is in partitions")

    def matches(self, name: str, label: object) -> Any:
        if not self.is_factor(name):
            raise InputError(f"column {name!r} holds numbers, so it has no label {shown(label)}")
        return Recipe(_matches, name, label, self.columns[name])

    def check_finite(self, names: Iterable[str]) -> dict[str, survey.Extent]:
        """The extents of the numeric columns. Only those that are not yet known cost a pass."""
        numeric = {name: self.columns[name] for name in names if not self.is_factor(name)}
        if unknown := [name for name, recipe in numeric.items() if not recipe.extent]:
            for name, extent in super().check_finite(unknown).items():
                numeric[name].extent = extent
        return {name: recipe.extent for name, recipe in numeric.items()}

    def distinct(self, name: str) -> Floats:
        """A numeric column's distinct values. One pass finds those of every numeric column."""
        if not self._distinct:
            self._survey(_SAMPLE_ROWS, [name for name in self.columns if not self.is_factor(name)])
        return self._distinct[name]

    def _view(self, names: list[str], view: Callable[[Table], Any]) -> PartitionRows:
        reads, sources = zip(*self._sources, strict=True)
        recipes = {name: self.columns[name] for name in names}
        firsts = accumulate(self._sizes, initial=0)
        partitions = zip(firsts, self._sizes, *(source.blocks for source in sources), strict=False)
        return PartitionRows(partial(_rows, reads, recipes, self.device, view), list(partitions))

    def numbers(self, names: Iterable[str]) -> Rows:
        names = list(names)
        if self.size <= _SAMPLE_ROWS:
            return self.thinned(self.size).numbers(names)
        return self._view(names, partial(Table.numbers, names=names))

    def rows(self, model: Model, names: Iterable[str]) -> Any:
        names = list(names)
        return self._view(names, partial(Table.rows, model=model, names=names))
