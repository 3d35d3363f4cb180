"""A formula's s() and te(), with mgcv's arguments and its rules for knots.

A new `bs` is one function and one entry in `CURVES`.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from exactgam.engines.estimator.data import survey
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.formula.design import Part, smoothing, whole
from exactgam.engines.estimator.formula.knots import even_bspline, quantiles
from exactgam.engines.estimator.formula.syntax import Node
from exactgam.engines.estimator.formula.variables import Variable
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_COEFFICIENTS, MAX_DENSE_KNOTS
from exactgam.terms import BaseTerm, Curve, Cyclic, Natural, Random, Tensor
from exactgam.values.numbers import shown
from exactgam.values.schema import suggestion

_TRUTH = {"TRUE": True, "T": True, "True": True, "FALSE": False, "F": False, "False": False}
_CONSTANTS = _TRUTH | {"NA": None, "NULL": None, "None": None, "Inf": math.inf}
_KEYWORDS = ("k", "bs", "m", "by", "sp", "fx", "knots")


def _literal(node: Node) -> Any:
    """An argument's value: a number, text, a constant, or a list of them in c() or list()."""
    if node.calls("c", "list") and not node.keywords:
        return [_literal(argument) for argument in node.arguments]
    if node.calls("-") and [argument.kind for argument in node.arguments] == ["number"]:
        return -_literal(node.arguments[0])
    if node.kind == "number":
        value = float(node.head)
        return int(value) if value.is_integer() and value < 2**53 else value
    if node.kind == "call":
        raise InputError(f"{node.text:.60} must be a plain value, or a list of them in c()")
    return _CONSTANTS.get(node.head, node.head) if node.kind == "name" else node.head


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


@dataclass(frozen=True)
class Axis:
    """What was asked of one variable's basis. `size` is k, or else the default."""

    x: Variable
    basis: str
    size: int
    size_given: bool
    orders: tuple[int, ...]
    knots: tuple[float, ...]

    def ends(self, extent: survey.Extent, margin: float = 0.0) -> tuple[float, float]:
        """The two `knots` if they were given, or else the data's range, widened by `margin`."""
        if len(self.knots) > 2:
            raise InputError(f'bs="{self.basis}" has even knots: give only the two ends')
        if self.knots and not self.knots[0] <= extent.low <= extent.high <= self.knots[1]:
            raise InputError(f"the data run from {extent.low:g} to {extent.high:g}, past the knots")
        low, high = self.knots or extent[:2]
        return low - margin * (high - low), high + margin * (high - low)


def _at_quantiles(axis: Axis, table: Table, extent: survey.Extent) -> tuple[Fraction, ...]:
    if axis.orders not in ((), (2,)):
        raise InputError(f'bs="{axis.basis}" is cubic with m=2: use "ps" or "bs" for other orders')
    if len(axis.knots) > 2:
        if axis.size_given and axis.size != len(axis.knots):
            raise InputError(f"k is {axis.size}, but there are {len(axis.knots)} knots")
        return tuple(map(Fraction, axis.knots))
    name = axis.x.name
    values = np.union1d(table.distinct(name), axis.ends(extent))
    if axis.size_given and axis.size > len(values):
        raise InputError(f"k is {axis.size}, but {name} has only {len(values)} distinct values")
    return quantiles(values, min(axis.size, len(values)))


def _natural(axis: Axis, table: Table, extent: survey.Extent) -> Curve:
    return Natural.parse({"x": axis.x.name, "knots": _at_quantiles(axis, table, extent), "lam": 1})


def _smoothing_spline(axis: Axis, table: Table, extent: survey.Extent) -> Curve:
    if axis.size_given or axis.knots:
        raise InputError('bs="ss" has a knot at every distinct value: for fewer, use "cr"')
    count = len(table.distinct(axis.x.name))
    if count > MAX_DENSE_KNOTS:
        raise LimitError(
            f'bs="ss" takes up to {MAX_DENSE_KNOTS:,} distinct values: use "cr", or else '
            "SmoothingSpline or exactgam.solve, which take any number"
        )
    return _natural(replace(axis, size=count), table, extent)


def _cyclic(axis: Axis, table: Table, extent: survey.Extent) -> Curve:
    return Cyclic.parse({"x": axis.x.name, "knots": _at_quantiles(axis, table, extent), "lam": 1})


def _even(axis: Axis, extent: survey.Extent, degree: int, penalty: tuple[str, int]) -> Curve:
    size = axis.size if axis.size_given else max(axis.size, degree + 1)
    return even_bspline(axis.x.name, axis.ends(extent, 0.001), size, degree, penalty, Fraction(1))


def _p_spline(axis: Axis, _: Table, extent: survey.Extent) -> Curve:
    orders = axis.orders or (2,)
    return _even(axis, extent, orders[0] + 1, ("difference", orders[-1]))


def _b_spline(axis: Axis, _: Table, extent: survey.Extent) -> Curve:
    degree, *rest = axis.orders or (3,)
    return _even(axis, extent, degree, ("derivative", rest[0] if rest else max(degree - 1, 0)))


CURVES: dict[str, Callable[[Axis, Table, survey.Extent], Curve]] = {
    "cr": _natural,
    "cc": _cyclic,
    "ps": _p_spline,
    "bs": _b_spline,
    "ss": _smoothing_spline,
}


def _axis(x: Variable, default: int, bs: Any, k: Any, m: Any, knots: Any) -> Axis:
    bs = "cr" if bs is None else bs
    if bs not in (*CURVES, "re"):
        raise InputError(f"bs={shown(bs)} is not supported: use {', '.join(CURVES)} or re")
    given = k not in (None, -1)
    size = whole("k", k, 3 if bs in ("cr", "cc") else 1) if given else default
    orders = tuple(whole("m", order) for order in _listed(m))
    if len(orders) > 2:
        raise InputError("m has at most two numbers, as each term has one penalty")
    places = _listed(knots)
    numeric = all(type(place) in (int, float) and math.isfinite(place) for place in places)
    if len(places) == 1 or not numeric or places != sorted(set(places)):
        raise InputError("knots must be two or more increasing numbers")
    return Axis(x, bs, size, given, orders, tuple(map(float, places)))


def _per_margin(key: str, value: Any, count: int) -> list[Any]:
    values = _listed(value) or [None]
    if len(values) not in (1, count):
        raise InputError(f"{key} needs one value, or one for each of the {count} variables")
    return values * (count // len(values))


class Smooth:
    """One call of s() or te()."""

    def __init__(self, call: Node) -> None:
        for key in call.keywords:
            if key not in _KEYWORDS:
                raise InputError(f"{key}= is not supported: {suggestion(key, _KEYWORDS)}")
        given = {key: _literal(node) for key, node in call.keywords.items() if key != "by"}
        variables = [Variable.read(node) for node in call.arguments]
        self.by = Variable.read(call.keywords["by"]) if "by" in call.keywords else None
        self.random = given.get("bs") == "re" and call.head == "s"
        most = 2 - bool(self.by) if self.random else 1 if call.head == "s" else 4
        if not 1 <= len(variables) <= most:
            hint = ": use te() for a smooth of several" * (call.head == "s" and not self.random)
            raise InputError(f"it takes {'one variable' if most == 1 else f'1 to {most}'}{hint}")
        keys, count = ("bs", "k", "m", "knots"), len(variables)
        if call.head == "s":
            self.axes = [_axis(x, 10, *map(given.get, keys)) for x in variables]
        else:
            settings = (_per_margin(key, given.get(key), count) for key in keys)
            self.axes = [_axis(x, 5, *own) for x, *own in zip(variables, *settings, strict=True)]
        if not self.random and any(axis.basis == "re" for axis in self.axes):
            raise InputError('a random effect is written s(g, bs="re")')
        if self.size > MAX_COEFFICIENTS:
            raise LimitError(f"it is past the limit of {MAX_COEFFICIENTS:,} coefficients")
        self.fixed = _per_margin("fx", given.get("fx"), 1 if self.random else count)
        if any(flag not in (None, True, False) for flag in self.fixed):
            raise InputError("fx must be TRUE or FALSE")
        self.sp = _listed(given.get("sp"))
        self.variables = [*variables, *filter(None, [self.by])]
        by = f", by={self.by.name}" if self.by else ""
        self.label = f"{call.head}({', '.join(x.name for x in variables)}{by})"

    @property
    def size(self) -> int:
        """About how many coefficients it has."""
        return math.prod(axis.size for axis in self.axes)

    @property
    def factors(self) -> list[str]:
        """The columns that it reads as factors, whatever they hold."""
        return [self.axes[0].x.name] if self.random and len(self.axes) == 1 else []

    def _random(self, table: Table) -> tuple[BaseTerm, Variable | None]:
        """A random intercept or, beside a numeric variable, a random slope."""
        group, *others = sorted((a.x for a in self.axes), key=lambda x: not x.is_factor(table))
        if others and (not group.is_factor(table) or others[0].is_factor(table)):
            raise InputError("a random slope needs one factor and one numeric variable")
        term = Random.parse({"x": group.name, "levels": table.levels(group.name), "lam": 1})
        return term, others[0] if others else self.by

    def _curve(self, axis: Axis, table: Table, extents: Mapping[str, survey.Extent]) -> Curve:
        name = axis.x.name
        if axis.x.is_factor(table):
            raise InputError(f'{name} is a factor: write {name} alone, or s({name}, bs="re")')
        if not extents[name].between:
            raise InputError(f"{name} has fewer than 3 distinct values: write {name} alone")
        return CURVES[axis.basis](axis, table, extents[name])

    def part(self, table: Table, extents: Mapping[str, survey.Extent]) -> Part:
        """The term, with the knots and levels that the data give it."""
        if self.random:
            term, by = self._random(table)
        else:
            curves, by = [self._curve(axis, table, extents) for axis in self.axes], self.by
            term = curves[0] if len(curves) == 1 else Tensor.parse({"margins": curves})
        term = multiplied(term, by, table)
        count = len(term.lambdas)
        if len(self.sp) not in (0, len(self.fixed), count):
            raise InputError(f"sp needs {len(self.fixed)} value(s), one for each penalty")
        sp = self.sp * (count // len(self.sp)) if self.sp else [None] * count
        sp = [None if isinstance(value, int | float) and value < 0 else value for value in sp]
        sp = [0 if self.fixed[k % len(self.fixed)] else value for k, value in enumerate(sp)]
        lambdas = tuple(smoothing("sp", value) for value in sp)
        return Part(self.label, term.with_lambdas(lambdas), tuple(v is not None for v in sp))


def multiplied(term: BaseTerm, by: Variable | None, table: Table) -> BaseTerm:
    """A term times a numeric variable, or with a copy for each level of a factor."""
    if by is None:
        return term
    levels = table.levels(by.name) if by.is_factor(table) else None
    return term.model_copy(update={"by": by.name, "by_levels": levels})
