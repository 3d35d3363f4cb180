"""The bases that are data columns, or the indicators of a factor's levels."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
from flint import fmpq, fmpq_poly

from exactgam.engines.arithmetic import rational
from exactgam.engines.arithmetic.arrays import Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble
from exactgam.engines.design.bases import Basis, Margin, RowMap, Setting, margin_of
from exactgam.engines.design.pieces import Pieces, indicator_table
from exactgam.terms import Columns, Indicators, Linear
from exactgam.values.levels import Level

INTERCEPT = Margin(Basis(1, indicator_table(1, outside=1.0)), (), range(2))
"""The constant function. It has no column of its own, and any serves."""

LINE = Basis(1, Pieces([fmpq(0), fmpq(1)], [0], [[fmpq_poly([0, 1])]], 1).table())


def line(column: str, origin: float = 0.0) -> Margin:
    """The function x − origin."""
    start = Fraction(origin)
    return Margin(LINE, (column,), (start, start + 1), (start,))


@lru_cache(maxsize=32)
def _indicators(count: int, complete: bool) -> Basis:
    return Basis(count, indicator_table(count), rational.zeros(count) + 1 if complete else None)


def indicators(column: str, levels: tuple[Level, ...], complete: bool) -> Margin:
    """One indicator for each level. They sum to 1 if the levels are `complete`."""
    basis, count = _indicators(len(levels), complete), len(levels)
    return Margin(basis, (column,), range(count + 1), length=Fraction(count), levels=levels)


@lru_cache(maxsize=32)
def _as_given(count: int) -> Basis:
    return Basis(count)


def as_given(columns: tuple[str, ...]) -> Margin:
    """The columns themselves."""
    return Margin(_as_given(len(columns)), columns)


@dataclass(frozen=True, eq=False)
class _UnitVector(RowMap):
    size: int
    place: int | None

    def evaluate(self, x: DoubleDouble, precise: bool) -> Numbers:
        return np.outer(np.arange(self.size) == self.place, np.ones(x.shape[1]))


def unit_vector(size: int, place: int | None) -> RowMap:
    """The derivatives of data columns: 1 at `place`, if there is one, and otherwise 0."""
    return _UnitVector(size, place)


@margin_of.register
def _(term: Linear, setting: Setting) -> Margin:
    return line(term.x)


@margin_of.register
def _(term: Indicators, setting: Setting) -> Margin:
    assert term.levels is not None
    return indicators(term.x, term.levels, term.holds_constant)


@margin_of.register
def _(term: Columns, setting: Setting) -> Margin:
    return as_given(term.columns)
