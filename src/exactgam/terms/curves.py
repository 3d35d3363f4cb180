"""Piecewise polynomials in one numeric column."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Literal, Self

from flint import fmpq_mat
from pydantic import BeforeValidator, Field, model_validator

from exactgam.errors import InputError
from exactgam.penalties import CURVATURE, Order, Penalty
from exactgam.terms.penalised import OptionalPenalty, Penalised
from exactgam.terms.registry import register_basis
from exactgam.values.columns import Column, is_array
from exactgam.values.expression import Piecewise, parse
from exactgam.values.numbers import shown, to_fmpq, to_fraction
from exactgam.values.schema import Number

Shape = Literal["increasing", "decreasing", "convex", "concave"]
Shapes = Annotated[
    tuple[Shape, ...],
    Field(min_length=1),
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]
"""Inequalities on a spline's control polygon, which joins its B-spline coefficients at their
Greville abscissae. A spline has any of these shapes that its polygon has."""


class Curve(Penalised):
    """A function of the numeric column `x`. Outside its domain it follows its tangent."""

    x: str

    @classmethod
    def keys_over(cls, values: Sequence[float], size: int) -> dict[str, object]:
        """The keys, but for `basis`, `x` and `lambda`, of about `size` functions over some values.

        Formulas and the harness call this for a basis from another package, whose record overrides
        it if it has keys of its own.
        """
        return {}

    @property
    def numeric_inputs(self) -> tuple[str, ...]:
        return (self.x,)


def _rough(order: int, derivative: int, at: Fraction) -> InputError:
    jump = {0: "value", 1: "slope"}.get(derivative, f"derivative of order {derivative}")
    return InputError(
        f"a penalty on derivative {order} needs a smoother basis: its {jump} jumps at "
        f"{shown(at)}, where the integral would be infinite"
    )


def _check_increasing(knots: tuple[Fraction, ...], least: int) -> None:
    if any(a >= b for a, b in pairwise(knots)):
        raise InputError("knots must be sorted and distinct")
    if len(knots) < least:
        raise InputError(f"at least {least} distinct knots are needed")


def _check_shape(shape: tuple[Shape, ...] | None) -> None:
    for pair in ({"increasing", "decreasing"}, {"convex", "concave"}):
        if pair <= set(shape or ()):
            raise InputError(f"a curve cannot be both {' and '.join(sorted(pair))}")


@register_basis
class BSpline(Curve, OptionalPenalty):
    """B-splines on a full knot vector, with domain [knots[degree], knots[-degree-1]].

    Spans are closed on the left, and the last one on both sides.
    """

    basis: Literal["bspline"] = "bspline"
    degree: Order
    knots: tuple[Number, ...]
    shape: Shapes | None = None

    @property
    def basis_size(self) -> int:
        return len(self.knots) - self.degree - 1

    @property
    def holds_constant(self) -> bool:
        return True

    @property
    def domain(self) -> tuple[Fraction, Fraction]:
        """The interval on which the B-splines sum to one."""
        return self.knots[self.degree], self.knots[-self.degree - 1]

    @property
    def has_zero_function(self) -> bool:
        """Whether some B-spline is zero on the whole domain."""
        low, high = self.domain
        supports = zip(self.knots, self.knots[self.degree + 1 :], strict=False)
        return any(max(a, low) >= min(b, high) for a, b in supports)

    def _first_jump(self, below: int) -> tuple[int, Fraction] | None:
        """The order and place of the first jump in a derivative of order less than `below`."""
        low, high = self.domain
        for knot, repeats in Counter(k for k in self.knots if low < k < high).items():
            if (jumps := max(self.degree - repeats + 1, 0)) < below:
                return jumps, knot
        return None

    def check_penalty(self, form: Penalty) -> None:
        super().check_penalty(form)
        if form.derivative and (jump := self._first_jump(form.derivative)):
            raise _rough(form.derivative, *jump)

    @model_validator(mode="after")
    def _valid(self) -> Self:
        if any(a > b for a, b in pairwise(self.knots)):
            raise InputError("knots must be sorted")
        if self.basis_size <= self.degree:
            raise InputError(f"degree {self.degree} needs at least {2 * self.degree + 2} knots")
        low, high = self.domain
        if low == high:
            raise InputError("the domain, from knots[degree] to knots[-degree-1], is empty")
        self.check_penalties()
        if self.shape:
            _check_shape(self.shape)
            if self.has_zero_function:
                raise InputError("a `shape` needs knots that leave no B-spline zero on the domain")
            if {"convex", "concave"} & set(self.shape) and (not self.degree or self._first_jump(1)):
                raise InputError("a convex or concave spline must be continuous")
        return self


class _Cubic(Curve):
    """Cubic splines whose coefficients are values at the knots."""

    @property
    def holds_constant(self) -> bool:
        return True

    def check_penalty(self, form: Penalty) -> None:
        if (form.derivative or 0) > 3:
            raise InputError("a cubic spline has no square-integrable derivative past the third")
        if form.difference is not None or form.matrix or form.root:
            super().check_penalty(form)


@register_basis
class Natural(_Cubic):
    """Natural cubic splines under ∫f″². The coefficients are the values at the knots.

    Without `knots` there is one at every distinct x: the smoothing spline.
    """

    basis: Literal["natural"] = "natural"
    knots: tuple[Number, ...] | None = None
    shape: Shapes | None = None

    @property
    def basis_size(self) -> int:
        if self.knots is None:
            raise InputError("default knots depend on the data: use Problem.explicit()")
        return len(self.knots)

    def nullity(self, form: Penalty) -> int:
        # No parabola is a natural spline.
        return super().nullity(form) if form.derivative is None else min(form.derivative, 2)

    def explicit(self, data: Mapping[str, Column]) -> Self:
        if self.knots is not None:
            return self
        column = data[self.x]
        distinct = sorted(set(column.tolist() if is_array(column) else column))
        return self.model_copy(update={"knots": tuple(map(Fraction, distinct))})

    def check_data(self, data: Mapping[str, Column]) -> None:
        column = data[self.x]
        if self.knots is None and (
            column.min() == column.max() if is_array(column) else min(column) == max(column)
        ):
            raise InputError(f"column {self.x!r} is constant, so it gives no knots")

    @model_validator(mode="after")
    def _valid(self) -> Self:
        if self.knots is not None:
            _check_increasing(self.knots, 2)
        _check_shape(self.shape)
        self.check_penalties()
        return self


class _Periodic(Curve):
    """Splines with one period from the first of `knots` to the last. Outside it x wraps."""

    knots: tuple[Number, ...]

    @property
    def basis_size(self) -> int:
        return len(self.knots) - 1

    @property
    def holds_constant(self) -> bool:
        return True

    def nullity(self, form: Penalty) -> int:
        # The only periodic polynomials are the constants.
        given = form.kind in ("matrix", "root")
        return super().nullity(form) if given else min(super().nullity(form), 1)


@register_basis
class Cyclic(_Periodic, _Cubic):
    """Periodic cubic splines under ∫f″². Coefficients are the values at all knots but the last."""

    basis: Literal["cyclic"] = "cyclic"

    @model_validator(mode="after")
    def _valid(self) -> Self:
        _check_increasing(self.knots, 3)
        self.check_penalties()
        return self


@register_basis
class CyclicBSpline(_Periodic, OptionalPenalty):
    """B-splines on `knots` continued periodically, those a period apart added up.

    Function j is the one whose support ends at knots[j + 1]. With a `difference` penalty, which
    wraps around, this is a cyclic P-spline.
    """

    basis: Literal["cyclic_bspline"] = "cyclic_bspline"
    degree: Order

    def check_penalty(self, form: Penalty) -> None:
        super().check_penalty(form)
        if (form.derivative or 0) > self.degree:
            raise _rough(form.derivative or 0, self.degree, self.knots[1])

    @model_validator(mode="after")
    def _valid(self) -> Self:
        _check_increasing(self.knots, 3)
        self.check_penalties()
        return self


@lru_cache(maxsize=256)
def _first_jump(
    texts: tuple[str, ...], domain: tuple[Fraction, ...]
) -> tuple[int, Fraction] | None:
    """The order and place of the first jump in a value or slope inside the domain."""
    low, high = map(to_fmpq, domain)
    for function in map(parse, texts):
        for t, (left, right) in zip(function.breaks, pairwise(function.pieces), strict=True):
            for derivative, jump in enumerate((right - left, (right - left).derivative())):
                if low < t < high and jump(t) != 0:
                    return derivative, to_fraction(t)
    return None


@lru_cache(maxsize=256)
def _spans_constant(texts: tuple[str, ...], domain: tuple[Fraction, ...]) -> bool:
    """Whether adding the function 1 leaves the rank of the polynomials' coefficients unchanged."""
    low, high = map(to_fmpq, domain)
    functions = [parse(text) for text in (*texts, "1")]
    starts = {low, *(t for f in functions for t in f.breaks if low < t < high)}
    powers = range(1 + max(int(piece.degree()) for f in functions for piece in f.pieces))
    rows = [[f.right_of(t)[power] for t in starts for power in powers] for f in functions]
    return bool(fmpq_mat(rows).rank() == fmpq_mat(rows[:-1]).rank())


@register_basis
class Functions(Curve):
    """Piecewise polynomials in t, written as text, under ∫f″² over `domain`.

    At the domain's right end a function takes its limit from the left. With λ = 0 the functions
    need not be smooth.
    """

    basis: Literal["functions"] = "functions"
    functions: tuple[str, ...] = Field(min_length=1)
    domain: tuple[Number, Number]

    @property
    def basis_size(self) -> int:
        return len(self.functions)

    @property
    def holds_constant(self) -> bool:
        return _spans_constant(self.functions, self.domain)

    @property
    def parsed(self) -> tuple[Piecewise, ...]:
        """The functions as exact piecewise polynomials."""
        return tuple(map(parse, self.functions))

    @property
    def roughness(self) -> Penalty | None:
        return None if _first_jump(self.functions, self.domain) else CURVATURE

    def check_penalty(self, form: Penalty) -> None:
        super().check_penalty(form)
        if (order := form.derivative or 0) > 2:
            raise InputError("functions given as text take a derivative penalty up to order 2")
        if (jump := _first_jump(self.functions, self.domain)) and order:
            raise _rough(order, *jump)

    @model_validator(mode="after")
    def _valid(self) -> Self:
        if self.domain[0] >= self.domain[1]:
            raise InputError("the domain must be [low, high] with low < high")
        # Every function is parsed now, so that one after a jump cannot fail later.
        jump = self.parsed and _first_jump(self.functions, self.domain)
        if jump and self.penalties is None and not self.switched_off:
            raise _rough(2, *jump)
        self.check_penalties()
        return self
