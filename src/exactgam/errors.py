"""The errors that exactgam raises on purpose. The command line prints them and exits with 2."""

from collections.abc import Callable
from typing import NamedTuple


class ExactgamError(Exception):
    """Base of every error whose message is meant for the user.

    >>> issubclass(InputError, ExactgamError), issubclass(SetupError, ExactgamError)
    (True, True)
    """


class BadCell(NamedTuple):
    """A cell of a table, by its column and its row counted from 0, and what is wrong with it."""

    column: str
    row: int
    reason: str


class InputError(ExactgamError, ValueError):
    """The problem, table, formula or option is invalid. `cell` is set if one cell is the cause.

    >>> from exactgam import load
    >>> load({"data": {"y": [1, 2]}, "response": "z", "terms": []})
    Traceback (most recent call last):
    exactgam.errors.InputError: data has no column 'z': ...
    """

    cell: BadCell | None = None


class LimitError(InputError):
    """The input is valid but past one of the limits in `exactgam.limits`.

    >>> from exactgam.values.numbers import exact
    >>> exact("1e9999")
    Traceback (most recent call last):
    exactgam.errors.LimitError: the exponent of ... is past the limit of ±1100
    """


class SetupError(ExactgamError, RuntimeError):
    """Something the job needs is missing from this machine: a library, R or a GPU.

    >>> from exactgam import GAM
    >>> try:
    ...     model = GAM(device="cuda").fit([[0], [1], [0], [1]], [1, 2, 3, 5])
    ... except SetupError:
    ...     model = GAM(device="cpu").fit([[0], [1], [0], [1]], [1, 2, 3, 5])
    """


def in_cell(column: str, row: int, error: InputError) -> InputError:
    """The error with the place of its cell. `row` counts from 0, and the message from 1.

    >>> str(in_cell("age", 0, InputError("the value is missing")))
    "column 'age', row 1: the value is missing"
    """
    placed = type(error)(f"column {column!r}, row {row + 1}: {error}")
    placed.cell = BadCell(column, row, str(error))
    return placed


def renumbered(error: InputError, row_in_whole: Callable[[int], int]) -> InputError:
    """An error in a part of a table, with its row counted in the whole table."""
    if (cell := error.cell) is None:
        return error
    return in_cell(cell.column, row_in_whole(cell.row), type(error)(cell.reason))


def moved(error: InputError, rows: int) -> InputError:
    """`renumbered`, for a part of a table that has `rows` rows before it."""
    return renumbered(error, lambda row: row + rows)


class within:
    """Put a place, such as the name of a file, in front of any message about bad input."""

    def __init__(self, place: object) -> None:
        self._place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError):
            raise type(error)(f"{self._place}: {error}") from None


def printable(text: str) -> str:
    r"""The text with control characters spelt out, so that it cannot steer a terminal.

    >>> print(printable("a\x1b[2J"))
    a\x1b[2J
    """
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
