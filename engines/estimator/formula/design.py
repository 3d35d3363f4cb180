"""What the two ways of asking for terms have in common: their result, and checks of settings."""

import math
import numbers
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import NamedTuple, Protocol

import numpy as np

from exactgam.engines.estimator.data.survey import Extent
from exactgam.engines.estimator.data.table import Table
from exactgam.errors import InputError
from exactgam.terms import BaseTerm, Lambda
from exactgam.values.numbers import exact, is_number, shown


class Part(NamedTuple):
    """A term with its name for users. `fixed` says of each λ whether it is kept or chosen."""

    label: str
    term: BaseTerm
    fixed: tuple[bool, ...] = ()


class Design(Protocol):
    """The terms that a user asked for, before the data has given them knots and levels."""

    @property
    def intercept(self) -> bool: ...

    @property
    def size(self) -> int:
        """About how many coefficients there will be."""

    def parts(self, table: Table, extents: Mapping[str, Extent]) -> list[Part]:
        """The terms."""


@contextmanager
def within(place: str) -> Iterator[None]:
    """Say where an `InputError` arose, at the start of its message."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place:.80}: {error}") from None


def whole(name: str, value: object, least: int = 0) -> int:
    """A setting that must be a whole number."""
    if isinstance(value, bool) or not isinstance(value, int | numbers.Integral) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {shown(value)}")
    return int(value)


def positive(name: str, value: object) -> float:
    """A setting that must be a finite number above 0."""
    if isinstance(value, bool) or not (
        isinstance(value, numbers.Real) and 0 < float(value) < math.inf
    ):
        raise InputError(f"{name} must be a positive number, not {shown(value)}")
    return float(value)


def smoothing(name: str, value: object) -> Lambda:
    """A λ as given, or 1 in the place of one that is to be chosen."""
    if value is None:
        return Fraction(1)
    if str(value) == "inf":
        return math.inf
    if isinstance(value, bool) or not is_number(value) or value != value or exact(value) < 0:
        raise InputError(f"{name} must be a number of 0 or more, not {shown(value)}")
    return exact(value)


def each(name: str, value: object, count: int, things: str = "features") -> Sequence[object]:
    """A setting for each of `count` things, given as one for all or as a list."""
    values = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(values, list | tuple):
        return [values] * count
    if len(values) != count:
        raise InputError(f"{name} has {len(values)} entries, and there are {count} {things}")
    return values
