"""A last row that sums up the others, and so must not be fitted as data."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from exactgam.errors import InputError
from exactgam.limits import MAX_EXACT_TABLE_ROWS
from exactgam.values.doubles import Array

SUMMARY = re.compile(
    r"((grand|sub)[ -]?)?(totals?|sum|mean|average)( of .*| \(.*\))?:?", re.IGNORECASE
)
"""What such a row calls itself."""

_ENOUGH = 8
"""With fewer terms than this, a sum may be met by chance, as in 1 + 2 = 3."""


def _is_sum(column: Array, tolerance: float) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        total = float(column[:-1].sum())
    return bool(total) and abs(total - float(column[-1])) <= tolerance * abs(total) < np.inf


def _stands_out(column: Array) -> bool:
    """Whether the last value is over thrice any other, unlike in 1, 2, 4, 8 or a long tail."""
    return abs(float(column[-1])) > 3 * float(abs(column[:-1]).max())


def check_not_totals(
    columns: Sequence[Array], last_row: Callable[[], Iterable[object]] = tuple
) -> None:
    """Refuse a table whose last row is the sum of the others, where that is no coincidence.

    It is no coincidence if all of several columns add up, to within rounded figures, or one adds up
    exactly. The sums must also have many terms, unless `last_row()` has a word such as Total.

    >>> check_not_totals([np.array([1, 2, 3, 6])])
    >>> check_not_totals([np.array([1, 2, 3, 6])], lambda: ["Total", 6])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    exactgam.errors.InputError: row 4 is the sum of the others: ...
    """
    if not (columns and 2 < len(columns[0]) <= MAX_EXACT_TABLE_ROWS):
        return
    near = [column for column in columns if _is_sum(column, 2e-3)]
    exact = [column for column in near if _is_sum(column, 1e-9)]
    groups = [[column] for column in exact if _stands_out(column)]
    if 1 < len(near) == len(columns) and (len(exact) == len(near) or all(map(_stands_out, near))):
        groups.append(near)
    many = any(sum(np.count_nonzero(c[:-1]) for c in group) >= _ENOUGH for group in groups)
    if many or (exact and any(SUMMARY.fullmatch(str(cell).strip()) for cell in last_row())):
        found = f"row {len(columns[0])} is the sum of the others"
        raise InputError(f"{found}: delete it or, if it is data, move it up")
