"""From the user's choices and a survey of the data to a `Model` with explicit knots and levels."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from exactgam.engines.estimator.data.survey import Extent
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.formula.knots import even_bspline
from exactgam.errors import InputError
from exactgam.terms import BaseTerm, Factor, Lambda, Linear
from exactgam.values.numbers import exact, is_number, shown


class Part(NamedTuple):
    """A term with its name for users. `fixed` says of each λ whether it is kept or chosen."""

    label: str
    term: BaseTerm
    fixed: tuple[bool, ...] = ()


def whole(name: str, value: Any, least: int = 0) -> int:
    """A setting that must be a whole number."""
    if isinstance(value, bool) or not isinstance(value, int | numbers.Integral) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {shown(value)}")
    return int(value)


def smoothing(name: str, value: Any) -> Lambda:
    """A λ as given, or 1 in the place of one that is to be chosen."""
    if value is None:
        return Fraction(1)
    if str(value) == "inf":
        return np.inf
    if isinstance(value, bool) or not is_number(value) or value != value or exact(value) < 0:
        raise InputError(f"{name} must be a number of 0 or more, not {shown(value)}")
    return exact(value)


def each(name: str, value: Any, count: int, things: str = "features") -> Sequence[Any]:
    """A setting for each of `count` things, given as one for all or as a list."""
    values = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(values, list | tuple):
        return [values] * count
    if len(values) != count:
        raise InputError(f"{name} has {len(values)} entries, and there are {count} {things}")
    return values


@dataclass(frozen=True)
class Features:
    """One term for each column: a P-spline, unless the column's values call for less.

    Labels give a factor, two values a straight line, and a constant no term at all.
    """

    names: Sequence[str]
    n_splines: Any
    degree: Any
    penalty_order: Any
    lam: Any

    intercept = True

    @cached_property
    def _settings(self) -> list[tuple[str, int, int, int, Any]]:
        count = len(self.names)
        counts = (
            [whole(key, value) for value in each(key, getattr(self, key), count)]
            for key in ("n_splines", "degree", "penalty_order")
        )
        return list(zip(self.names, *counts, each("lam", self.lam, count), strict=True))

    @property
    def size(self) -> int:
        """About how many coefficients there will be."""
        return sum(size for _, size, *_ in self._settings)

    def parts(self, table: Table, extents: Mapping[str, Extent]) -> list[Part]:
        """The terms."""
        parts = []
        for name, size, degree, order, given in self._settings:
            lam = smoothing("lam", given)
            if table.is_factor(name):
                parts.append(Part(name, Factor(x=name, levels=table.levels(name))))
                continue
            low, high, between = extents[name]
            if between:
                try:
                    term = even_bspline(name, (low, high), size, degree, ("difference", order), lam)
                except InputError as error:
                    raise type(error)(f"the spline of {name}: {error}") from None
                parts.append(Part(f"s({name})", term, (given is not None,)))
            elif low < high:
                parts.append(Part(name, Linear(x=name)))
        return parts
