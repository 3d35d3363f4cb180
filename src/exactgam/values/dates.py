"""Dates and times as numbers: days since 1970-01-01 00:00, as R counts its dates.

A time with a zone is first moved to UTC. A time of day or a duration is its length in days.
"""

from __future__ import annotations

import datetime as dt
import re
from fractions import Fraction
from typing import TYPE_CHECKING

from exactgam.errors import InputError
from exactgam.values.numbers import shown

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

SCALE = "days since 1970-01-01"

_DAY = 86_400
_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = r"[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,18})?)?"
_MOMENT = re.compile(f"{_DATE}(?:{_TIME} ?(Z|UTC|[+-][0-9]{{2}}(?::?[0-9]{{2}})?)?)?")

LOCAL_MOMENT = f"{_DATE}(?:{_TIME})?"
"""The pattern of a date, perhaps with a time, that has no time zone."""

_LENGTH = re.compile(r"(-?)([0-9]{1,9}):([0-5][0-9]):([0-5][0-9](?:\.[0-9]{1,18})?)")


def kind_of_time(cell: object) -> str | None:
    """Which kind of date or time a cell is, in words, or None. Text must follow ISO 8601.

    Kinds must not be mixed in one column, as their numbers count from different origins.

    >>> kind_of_time("2024-01-31"), kind_of_time("10:30:00"), kind_of_time("31/01/2024")
    ('a date with no time zone', 'a time of day or a duration', None)
    """
    if isinstance(cell, dt.time | dt.timedelta) or (
        isinstance(cell, str) and _LENGTH.fullmatch(cell)
    ):
        return "a time of day or a duration"
    if isinstance(cell, dt.date):
        zone = getattr(cell, "tzinfo", None)
    elif isinstance(cell, str) and (found := _MOMENT.fullmatch(cell)):
        zone = found[1]
    else:
        return None
    return "a date with no time zone" if zone is None else "a date with a time zone"


def days(cell: object) -> Fraction:
    """A cell that has a `kind_of_time`, as an exact number of days.

    >>> days("1970-01-03"), days("1970-01-02T13:00+01:00"), days(dt.timedelta(hours=6))
    (Fraction(2, 1), Fraction(3, 2), Fraction(1, 4))
    """
    if isinstance(cell, dt.timedelta):
        # Only pandas' durations have nanoseconds.
        nanoseconds = 1000 * cell.microseconds + getattr(cell, "nanoseconds", 0)
        return cell.days + (cell.seconds + Fraction(nanoseconds, 10**9)) / _DAY
    text = str(cell.replace(tzinfo=None) if isinstance(cell, dt.time) else cell)
    if length := _LENGTH.fullmatch(text):
        seconds = 3600 * int(length[2]) + 60 * int(length[3]) + Fraction(length[4])
        return (-seconds if length[1] else seconds) / _DAY
    try:
        moment = dt.datetime.fromisoformat(re.sub(" ?UTC", "Z", text)).replace(microsecond=0)
    except ValueError as error:
        raise InputError(f"{shown(text)} is not a date: {error}") from None
    # Python keeps only six decimals of a second, so they are read apart.
    decimals = re.search(r"\.[0-9]+", text)
    whole = days(moment - dt.datetime(1970, 1, 1, tzinfo=moment.tzinfo and dt.UTC))
    return whole + Fraction(decimals[0] if decimals else 0) / _DAY


def ticks(times: NDArray[np.datetime64 | np.timedelta64]) -> tuple[NDArray[np.int64], int]:
    """NumPy's dates or durations as whole numbers, with how many of them make a day."""
    import numpy as np

    unit = np.datetime_data(times.dtype)[0]
    if unit in ("Y", "M") and times.dtype.kind == "m":
        raise InputError("a duration in months or years has no fixed length: give it in days")
    unit = {"Y": "D", "M": "D", "W": "D", "generic": "D"}.get(unit, unit)
    counts = times.astype(f"{times.dtype.kind}8[{unit}]").astype(np.int64)
    return counts, int(np.array(1, "m8[D]").astype(f"m8[{unit}]").astype(np.int64))
