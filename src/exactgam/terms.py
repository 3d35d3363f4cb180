"""The terms of a model, as they are declared. No mathematics is done here beyond validation."""

import math
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, PlainValidator, WithJsonSchema, model_validator

from exactgam.errors import InputError
from exactgam.penalties import CURVATURE, RIDGE, Order, Penalty
from exactgam.values.columns import Levels
from exactgam.values.expression import Piecewise, parse
from exactgam.values.numbers import exact, shown, to_fmpq, to_fraction
from exactgam.values.schema import Name, Number, Record, unchanged

Lambda = Fraction | float
"""A smoothing parameter: a rational, or `math.inf` for the limit."""


def _lambda(value: Any) -> Lambda:
    if isinstance(value, str | float | Decimal) and str(value) in ("inf", "Infinity", "∞"):
        return math.inf
    if (lam := exact(value)) < 0:
        raise InputError("λ must not be negative")
    return lam


def _lambdas(value: Any) -> Lambda | tuple[Lambda, ...]:
    value = value.tolist() if hasattr(value, "tolist") else value
    return tuple(map(_lambda, value)) if isinstance(value, list | tuple) else _lambda(value)


Lambdas = Annotated[
    Lambda | tuple[Lambda, ...],
    PlainValidator(_lambdas),
    PlainSerializer(unchanged),
    WithJsonSchema({"type": ["number", "string", "array"]}),
]


class BaseTerm(Record):
    """One additive component.

    A numeric `by` column multiplies it. A factor `by`, marked by `by_levels`, gives each level its
    own copy of the basis, level after level, and its own λ where `lambda` is a list.
    """

    by: Name | None = None
    by_levels: Levels | None = None

    @property
    def numeric_inputs(self) -> tuple[str, ...]:
        """The columns that the basis reads as numbers, `by` aside."""
        return ()

    @property
    def inputs(self) -> tuple[str, ...]:
        """Every column that the term reads."""
        return self.numeric_inputs + ((self.by,) if self.by else ())

    @property
    def basis_size(self) -> int:
        """The number of functions in one copy of the declared basis."""
        raise NotImplementedError

    @property
    def copies(self) -> int:
        """The number of copies of the basis: one for each level of a factor `by`."""
        return len(self.by_levels) if self.by_levels else 1

    @property
    def size(self) -> int:
        """The number of coefficients."""
        return self.copies * self.basis_size

    @property
    def centred(self) -> bool:
        """Whether the term's mean over the training rows moves into an intercept."""
        return self.by is None or self.by_levels is not None

    @property
    def penalised(self) -> tuple["Penalised", ...]:
        """The parts that carry a λ: the term itself, a tensor's margins, or none."""
        return ()

    @property
    def lambdas(self) -> tuple[Lambda, ...]:
        """One λ for each penalty: copy by copy and, within a copy, margin by margin."""
        return tuple(
            part.lam[copy] if isinstance(part.lam, tuple) else part.lam
            for copy in range(self.copies)
            for part in self.penalised
        )

    @property
    def label(self) -> str:
        """A short name for messages, such as `natural(age)`."""
        names = [name for name in self.inputs if name != self.by] or list(self.inputs[:1])
        by = f", by={self.by}" if self.by else ""
        return f"{dict(self)['basis']}({', '.join(names)}{by})"

    def with_lambdas(self, lambdas: tuple[Lambda, ...]) -> Self:
        """The same term with other λ, in the order of `lambdas`."""
        return self


class Penalised(BaseTerm):
    """A term with one penalty, weighted by `lambda`."""

    lam: Lambdas = Field(alias="lambda")

    @property
    def roughness(self) -> Penalty | None:
        """The penalty that λ weights."""
        return CURVATURE

    @property
    def switched_off(self) -> bool:
        """Whether every λ is 0."""
        return not any(self.lam if isinstance(self.lam, tuple) else [self.lam])

    @property
    def penalised(self) -> tuple["Penalised", ...]:
        return (self,) if self.roughness else ()

    def with_lambdas(self, lambdas: tuple[Lambda, ...]) -> Self:
        if not lambdas:
            return self
        lam = _lambdas(lambdas if len(lambdas) > 1 else lambdas[0])
        return self.model_copy(update={"lam": lam})


class Curve(Penalised):
    """A function of the numeric column `x`. Outside its domain it follows its tangent."""

    x: str

    @property
    def numeric_inputs(self) -> tuple[str, ...]:
        return (self.x,)


class _OptionalPenalty(Penalised):
    """A term that needs `penalty` and `lambda` together, or neither."""

    lam: Lambdas = Field(default=Fraction(0), alias="lambda")
    penalty: Penalty | None = None

    @property
    def roughness(self) -> Penalty | None:
        return self.penalty

    def _check_penalty(self) -> None:
        if self.penalty is None and not self.switched_off:
            raise InputError("`lambda` needs a `penalty` to weight")
        if self.penalty is not None:
            if "lam" not in self.model_fields_set:
                raise InputError("a `penalty` needs a `lambda`")
            self.penalty.check_fits(self.basis_size)


def _rough(order: int, derivative: int, at: Fraction) -> InputError:
    jump = {0: "value", 1: "slope"}.get(derivative, f"derivative of order {derivative}")
    return InputError(
        f"a penalty on derivative {order} needs a smoother basis: its {jump} jumps at "
        f"{shown(at)}, where the integral would be infinite"
    )


class BSpline(Curve, _OptionalPenalty):
    """B-splines on a full knot vector, with domain [knots[degree], knots[-degree-1]].

    Spans are closed on the left, and the last one on both sides.
    """

    basis: Literal["bspline"] = "bspline"
    lam: Lambdas = Field(default=Fraction(0), alias="lambda")
    degree: Order
    knots: tuple[Number, ...]

    @property
    def basis_size(self) -> int:
        return len(self.knots) - self.degree - 1

    @property
    def domain(self) -> tuple[Fraction, Fraction]:
        """The interval on which the B-splines sum to one."""
        return self.knots[self.degree], self.knots[-self.degree - 1]

    @model_validator(mode="after")
    def _valid(self) -> Self:
        if any(a > b for a, b in pairwise(self.knots)):
            raise InputError("knots must be sorted")
        if self.basis_size <= self.degree:
            raise InputError(f"degree {self.degree} needs at least {2 * self.degree + 2} knots")
        low, high = self.domain
        if low == high:
            raise InputError("the domain, from knots[degree] to knots[-degree-1], is empty")
        self._check_penalty()
        if self.penalty and (order := self.penalty.derivative):
            for knot, repeats in Counter(k for k in self.knots if low < k < high).items():
                if (jumps := max(self.degree - repeats + 1, 0)) < order:
                    raise _rough(order, jumps, knot)
        return self


def _check_increasing(knots: tuple[Fraction, ...], least: int) -> None:
    if any(a >= b for a, b in pairwise(knots)):
        raise InputError("knots must be sorted and distinct")
    if len(knots) < least:
        raise InputError(f"at least {least} distinct knots are needed")


class Natural(Curve):
    """Natural cubic splines under ∫f″². The coefficients are the values at the knots.

    Without `knots` there is one at every distinct x: the smoothing spline.
    """

    basis: Literal["natural"] = "natural"
    knots: tuple[Number, ...] | None = None

    @property
    def basis_size(self) -> int:
        if self.knots is None:
            raise InputError("default knots depend on the data: use Problem.explicit()")
        return len(self.knots)

    @model_validator(mode="after")
    def _valid(self) -> Self:
        if self.knots is not None:
            _check_increasing(self.knots, 2)
        return self


class Cyclic(Curve):
    """Periodic cubic splines under ∫f″² over one period, from the first knot to the last.

    The coefficients are the values at every knot but the last. Outside the period x wraps.
    """

    basis: Literal["cyclic"] = "cyclic"
    knots: tuple[Number, ...]

    @property
    def basis_size(self) -> int:
        return len(self.knots) - 1

    @model_validator(mode="after")
    def _valid(self) -> Self:
        _check_increasing(self.knots, 3)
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
    def parsed(self) -> tuple[Piecewise, ...]:
        """The functions as exact piecewise polynomials."""
        return tuple(map(parse, self.functions))

    @property
    def roughness(self) -> Penalty | None:
        return None if _first_jump(self.functions, self.domain) else CURVATURE

    @model_validator(mode="after")
    def _valid(self) -> Self:
        if self.domain[0] >= self.domain[1]:
            raise InputError("the domain must be [low, high] with low < high")
        # Every function is parsed now, so that one after a jump cannot fail later.
        jump = self.parsed and _first_jump(self.functions, self.domain)
        if jump and not self.switched_off:
            raise _rough(2, *jump)
        return self


class _Unpenalised(BaseTerm):
    """A term with no penalty. It takes `lambda` only as 0."""

    @model_validator(mode="before")
    @classmethod
    def _no_lambda(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or "lambda" not in given:
            return given
        if _lambda(given["lambda"]) != 0:
            raise InputError("this basis is unpenalised, so it takes no `lambda`")
        return {key: value for key, value in given.items() if key != "lambda"}


class Linear(_Unpenalised):
    """The column `x` itself, unpenalised."""

    basis: Literal["linear"] = "linear"
    x: str

    @property
    def numeric_inputs(self) -> tuple[str, ...]:
        return (self.x,)

    @property
    def basis_size(self) -> int:
        return 1


class Indicators(BaseTerm):
    """One indicator for each level of `x`. `levels` defaults to the distinct values, sorted."""

    x: str
    levels: Levels | None = None

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.x, *super().inputs)

    @property
    def basis_size(self) -> int:
        return len(self.levels or ())


class Factor(Indicators, _Unpenalised):
    """Unpenalised indicators."""

    basis: Literal["factor"] = "factor"


class Random(Indicators, Penalised):
    """A random effect: indicators under the penalty Σθ², never centred."""

    basis: Literal["random"] = "random"

    @property
    def centred(self) -> bool:
        return False

    @property
    def roughness(self) -> Penalty | None:
        return RIDGE


class Columns(_OptionalPenalty):
    """The `matrix` basis: data columns taken as given, never centred and never reduced."""

    basis: Literal["matrix"] = "matrix"
    columns: tuple[str, ...] = Field(min_length=1)

    @property
    def numeric_inputs(self) -> tuple[str, ...]:
        return self.columns

    @property
    def basis_size(self) -> int:
        return len(self.columns)

    @property
    def centred(self) -> bool:
        return False

    @model_validator(mode="after")
    def _valid(self) -> Self:
        if self.penalty and self.penalty.derivative is not None:
            raise InputError("given columns have no derivative: use `matrix` or `root`")
        self._check_penalty()
        return self


Margin = Annotated[BSpline | Natural | Cyclic, Field(discriminator="basis")]


class Tensor(BaseTerm):
    """Products of the margins' functions, the last margin varying fastest.

    Margin m adds the penalty λₘ I ⊗ … ⊗ Ωₘ ⊗ … ⊗ I, in the margins' declared bases.
    """

    basis: Literal["tensor"] = "tensor"
    margins: tuple[Margin, ...] = Field(min_length=2, max_length=4)

    @property
    def numeric_inputs(self) -> tuple[str, ...]:
        return tuple(margin.x for margin in self.margins)

    @property
    def basis_size(self) -> int:
        return math.prod(margin.basis_size for margin in self.margins)

    @property
    def penalised(self) -> tuple[Penalised, ...]:
        return tuple(margin for margin in self.margins if margin.roughness)

    def with_lambdas(self, lambdas: tuple[Lambda, ...]) -> Self:
        count = len(self.penalised)
        shares = (lambdas[m::count] for m in range(count))
        margins = (m.with_lambdas(next(shares)) if m.roughness else m for m in self.margins)
        return self.model_copy(update={"margins": tuple(margins)})

    @model_validator(mode="after")
    def _valid(self) -> Self:
        if len(set(self.numeric_inputs)) < len(self.margins):
            raise InputError("each margin needs a column of its own")
        for margin in self.margins:
            if margin.by or margin.by_levels:
                raise InputError("`by` belongs on the tensor term, not on a margin")
            if isinstance(margin, BSpline):
                low, high = margin.domain
                supports = zip(margin.knots, margin.knots[margin.degree + 1 :], strict=False)
                if any(max(a, low) >= min(b, high) for a, b in supports):
                    raise InputError("a margin's knots leave a B-spline that is zero on its domain")
        return self


Term = Annotated[
    BSpline | Natural | Cyclic | Functions | Linear | Factor | Random | Columns | Tensor,
    Field(discriminator="basis"),
]
