"""What a summary says of the way in which the data was read."""

from collections.abc import Iterator, Sequence

from exactgam.errors import printable
from exactgam.values.dates import SCALE

_LISTED = 10


def data_notes(dropped: Sequence[int], dates: Sequence[str]) -> Iterator[str]:
    """A line on the rows that were dropped, counted from 1, and one on the scale of any dates.

    >>> list(data_notes([0, 4], ["day"]))
    ['dropped for a missing value: 2 rows (1, 5)', 'day: in days; dates are days since 1970-01-01']
    """
    if dropped:
        rows = ", ".join(str(row + 1) for row in dropped[:_LISTED])
        more, plural = ", …" * (len(dropped) > _LISTED), "s" * (len(dropped) > 1)
        yield f"dropped for a missing value: {len(dropped):,} row{plural} ({rows}{more})"
    if dates:
        yield printable(f"{', '.join(dates)}: in days; dates are {SCALE}")
