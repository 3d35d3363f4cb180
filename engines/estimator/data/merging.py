"""Combining what each Dask partition shows of a column into a description of the whole."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from exactgam.engines.estimator.data import survey
from exactgam.engines.estimator.data.table import Table, on_host
from exactgam.errors import InputError, in_cell
from exactgam.limits import MAX_LEVELS
from exactgam.values.cells import Cells
from exactgam.values.doubles import Converted
from exactgam.values.levels import level

_MOST = MAX_LEVELS + 1
"""Labels that are kept of one block: enough to show that a column has too many."""


def _kind(about: Converted) -> str:
    return "text" if about.labels is not None else "a date" if about.dates else "a number"


def whole_column(name: str, parts: Sequence[tuple[int, Converted]]) -> Converted:
    """The type and labels of a whole column. Blocks that hold different types are refused.

    Each of `parts` is the position of a block's first row, and that block's description.
    """
    head = parts[0][1]
    for first, own in parts:
        if _kind(own) != _kind(head):
            reason = f"this is {_kind(own)}, where earlier rows hold {_kind(head)}"
            raise in_cell(name, first, InputError(reason))
    blocks = [own for _, own in parts]
    numbers = None if any(own.numbers is None for own in blocks) else head.numbers
    labels = _all_labels(name, [own.labels for own in blocks if own.labels is not None])
    return Converted(numbers, labels, None, any(own.rounded for own in blocks), head.dates)


def _all_labels(name: str, blocks: Sequence[Cells]) -> Cells | None:
    """The labels of all blocks. The longest declared order is kept if the others agree."""
    if not blocks:
        return None
    longest = max(blocks, key=lambda own: len(own.declared))
    rank = {label: place for place, label in enumerate(longest.declared)}
    ranks = ([rank.get(label, -1) for label in own.declared] for own in blocks)
    agree = all(own == sorted(own) and -1 not in own for own in ranks)
    if longest.ordered and not agree:
        raise InputError(f"column {name!r} is ordered, but differently in different partitions")
    values = survey.few(name, {label for own in blocks for label in own.values})
    return replace(longest, values=list(values), declared=longest.declared if agree else ())


def without_rows(table: Table, name: str, factor: bool) -> Converted:
    """What one partition shows of a column. A numeric `factor` has its values as labels."""
    about = table.about(name)
    labels = about.labels
    if labels is None and factor:
        distinct = np.unique(np.asarray(about))  # NaN is refused later, with its row.
        labels = Cells([level(x) for x in distinct[np.isfinite(distinct)][:_MOST].tolist()])
    if labels is not None:
        labels = replace(labels, values=labels.values[:_MOST], codes=None)
    numbers = None if about.numbers is None else np.empty(0)
    return replace(about, numbers=numbers, labels=labels, exact=None)


def joined(about: Converted, parts: Sequence[Converted]) -> Converted:
    """The parts of a column end to end. `about` describes the whole."""
    numbers = labels = None
    if about.numbers is not None:
        numbers = np.concatenate([on_host(part.numbers) for part in parts])
    coded = [part.labels for part in parts if part.labels is not None]
    if about.labels is not None and len(coded) == len(parts):
        values = [value for own in coded for value in own.each_row(own.values)]
        labels = replace(about.labels, values=values, codes=np.arange(len(values)))
    return replace(about, numbers=numbers, labels=labels)


class Sample(NamedTuple):
    """Some rows of each partition so far, and the `most` least hashes of some numeric columns."""

    parts: list[dict[str, Converted]]
    hashes: list[survey.Hashes]
    most: int

    def merged(self, later: "Sample") -> "Sample":
        """This sample and that of the partitions which follow."""
        hashes = survey.union(self.hashes, later.hashes, self.most)
        return Sample(self.parts + later.parts, hashes, self.most)


def sample_of(step: int, numeric: Sequence[str], most: int, first: int, table: Table) -> Sample:
    """The rows of a partition whose position in the whole is a multiple of `step`."""
    rows = np.arange(-first % step, table.size, step)
    hashes = survey.hashes(table.numbers(numeric), numeric, most) if numeric else []
    return Sample([{name: table.about(name)[rows] for name in table.columns}], hashes, most)
