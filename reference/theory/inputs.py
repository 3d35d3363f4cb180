"""Vectors and matrices as users give them: lists, or NumPy's or SymPy's arrays."""

from collections.abc import Sequence
from typing import Any, Protocol

from flint import fmpq, fmpq_mat

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_SMOOTHER_ROWS
from exactgam.reference.model.marginals import exact_column
from exactgam.values.columns import number_column
from exactgam.values.numbers import NumberLike, shown


class HasToList(Protocol):
    """An array of NumPy or a matrix of SymPy or FLINT."""

    def tolist(self) -> object: ...


VectorLike = Sequence[NumberLike] | HasToList
MatrixLike = Sequence[VectorLike] | HasToList


def check_smoother_rows(rows: int) -> None:
    """Refuse a smoother matrix that is too large to build."""
    if rows > MAX_SMOOTHER_ROWS:
        raise LimitError(f"a smoother matrix is past the limit of {MAX_SMOOTHER_ROWS:,} rows")


def listed(name: str, given: object) -> list[Any]:
    """The entries of a list or array that is not empty."""
    entries = given.tolist() if hasattr(given, "tolist") else given
    if not isinstance(entries, list | tuple | range) or not entries:
        raise InputError(f"{name} must be a list with entries, not {shown(given)}")
    return list(entries)


def vector(name: str, given: object, size: int | None = None) -> list[fmpq]:
    """The numbers of a list, exactly."""
    values = exact_column(number_column(name, listed(name, given)))
    if size is not None and len(values) != size:
        raise InputError(f"{name} needs {size} entries, not {len(values)}")
    return values


def matrix(name: str, given: object, order: int | None = None) -> fmpq_mat:
    """A list of rows, exactly. With `order` it must be square, and of that order."""
    rows = [vector(name, listed(f"each row of {name}", row)) for row in listed(name, given)]
    if len(set(map(len, rows))) > 1:
        raise InputError(f"the rows of {name} differ in length")
    if order is not None and (len(rows), len(rows[0])) != (order, order):
        raise InputError(f"{name} must be {order} × {order}, not {len(rows)} × {len(rows[0])}")
    return fmpq_mat(rows)
