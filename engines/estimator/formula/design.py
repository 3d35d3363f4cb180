"""What `reader` and `features` share: the `Design` interface, and checks of users' settings."""

import math
import numbers
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, Protocol

import numpy as np

from exactgam.engines.estimator.data.survey import Extent
from exactgam.engines.estimator.data.table import Table
from exactgam.errors import InputError
from exactgam.terms import BaseTerm, Lambda, place_penalties
from exactgam.values.numbers import exact, is_number, shown

SAMPLE_ROWS = 5_000
"""The size of the sample of training rows that is used to place knots, and for plots and checks."""

ONE = Fraction(1)
"""What stands for a λ that is still to be chosen."""


class TrainingData(NamedTuple):
    """The training rows, the range of each numeric column, and the knots that the user gave."""

    table: Table
    extents: Mapping[str, Extent]
    knots: Mapping[str, tuple[float, ...]]


class Part(NamedTuple):
    """A term with its name for users, and the EDF that it is to have, if any.

    `fixed` says of each of the term's `lambdas` whether it is kept, or is to be chosen. With
    `every_knot`, the term is a straight line that stands for a large smoothing spline.
    """

    label: str
    term: BaseTerm
    fixed: tuple[bool, ...] = ()
    edf: float | None = None
    every_knot: bool = False


class Design(Protocol):
    """The terms that a user asked for, before the data has given them knots and levels."""

    @property
    def intercept(self) -> bool: ...

    @property
    def size(self) -> int:
        """About how many coefficients there will be."""

    def parts(self, table: Table, extents: Mapping[str, Extent]) -> list[Part]:
        """The terms."""


def lambda_numbers(parts: Sequence[Part]) -> list[list[int]]:
    """For each part, the place in `Model.lambdas` of each of its λ."""
    unweighted = (part.term.with_lambdas((ONE,) * len(part.fixed)) for part in parts)
    found: list[list[int]] = [[] for _ in parts]
    for penalty in place_penalties(unweighted):
        found[penalty.term].append(penalty.lambda_index)
    return found


def shaped(term: BaseTerm, shape: object) -> BaseTerm:
    """The term under a shape constraint, if one is given."""
    if shape is None:
        return term
    if "shape" not in type(term).model_fields:
        raise InputError('shape needs one of the bases "cr", "ps", "bs" and "ss"')
    return term.replace(shape=shape)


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
    """Validate a user's λ. None, which asks for λ to be chosen, gives the placeholder 1."""
    if value is None:
        return ONE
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
