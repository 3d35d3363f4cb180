"""`missing="drop"`: leaving out each row in which a column that the model reads has no value."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgam.engines.data.dask_rows import Blocks, compute, is_lazy, later, measured, opened
from exactgam.engines.estimator.data.sources import Rename, column_of, columns_in, on_gpu
from exactgam.errors import InputError, renumbered
from exactgam.values.doubles import FileColumns, missing_rows
from exactgam.values.numbers import shown

Positions = NDArray[np.intp]

NONE: Positions = np.empty(0, np.intp)


def drops(missing: object) -> bool:
    """Whether this setting of `missing` leaves rows out."""
    if missing not in ("raise", "drop"):
        raise InputError(f"missing must be 'raise' or 'drop', not {shown(missing)}")
    return missing == "drop"


NOTHING_LEFT = "every row has a missing value"


class Complete(NamedTuple):
    """The complete rows of X and of the `others`, and the positions of those that were dropped.

    X is None if no row is left.
    """

    X: Any
    others: dict[str, Any]
    dropped: Positions


def row_before(dropped: Positions, row: int) -> int:
    """The position that a row had before some were dropped.

    >>> [row_before(np.array([0, 2, 3]), row) for row in range(3)]
    [1, 4, 5]
    """
    return row + int(np.searchsorted(dropped - np.arange(len(dropped)), row, side="right"))


@contextmanager
def counting_all_rows(dropped: Positions) -> Iterator[None]:
    """Have an error name its row as the user counts them, the dropped ones included."""
    try:
        yield
    except InputError as error:
        if error.cell is None:
            raise
        raise renumbered(error, partial(row_before, dropped)) from None


def _in_memory(
    names: Collection[str] | None, rename: Rename | None, keys: list[str], X: Any, *others: Any
) -> Complete:
    X = opened(X)
    columns, size = columns_in(X, names, rename)
    beside = {key: column_of(key, opened(c)) for key, c in zip(keys, others, strict=True)}
    gaps = np.zeros(size, bool)
    for name, column in [*columns.items(), *beside.items()]:
        if len(column) != size:
            raise InputError(f"{name} has {len(column):,} rows, and the data has {size:,}")
        own: Any = column
        gaps |= (own != own).get() if on_gpu(own) else missing_rows(own)
    dropped, kept = np.flatnonzero(gaps), np.flatnonzero(~gaps) if gaps.any() else slice(None)
    rest: dict[str, Any] = {name: column[kept] for name, column in columns.items()}
    rest = rest or {"rows": np.empty(size - len(dropped))}
    if isinstance(X, FileColumns):
        rest = FileColumns(rest, X.path, lambda row: X.row_in_file(row_before(dropped, row)))
    return Complete(rest, {key: column[kept] for key, column in beside.items()}, dropped)


def complete(
    X: Any, names: Collection[str] | None, others: Mapping[str, Any], rename: Rename | None = None
) -> Complete:
    """Drop the rows that lack a value in the columns `names` of X, or in one of the `others`.

    `others` holds arguments such as y and the weights. An entry that is None, a column's name or a
    single number has no rows, and is returned unchanged.
    """
    columns = {k: c for k, c in others.items() if not isinstance(c, str | int | float | None)}
    drop = partial(_in_memory, names, rename, list(columns))
    if is_lazy(X):
        rows, *beside = measured(Blocks.of(X, names), *map(Blocks.of, columns.values()))
        cut = (own.aligned(key, rows).blocks for key, own in zip(columns, beside, strict=True))
        parts = [later(drop, *blocks) for blocks in zip(rows.blocks, *cut, strict=True)]
        sizes = np.array(rows.sizes)
        gaps = compute(*(later(_member, part, 2) for part in parts))
        left = sizes - [len(own) for own in gaps]
        parts = [part for part, size in zip(parts, left, strict=True) if size]

        def blocks(*path: int | str) -> Blocks:
            return Blocks([later(_member, part, *path) for part in parts], left[left > 0].tolist())

        dropped = np.concatenate([g + f for g, f in zip(gaps, sizes.cumsum() - sizes, strict=True)])
        found = Complete(blocks(0), {key: blocks(1, key) for key in columns}, dropped)
    else:
        found = drop(X, *columns.values())
        left = np.array([len(next(iter(found.X.values())))])
    return found._replace(X=found.X if left.any() else None, others={**others, **found.others})


def _member(part: Any, *path: int | str) -> Any:
    for key in path:
        part = part[key]
    return part
