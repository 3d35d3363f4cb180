"""Tensor products of other bases."""

import math
from collections.abc import Callable, Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_COEFFICIENTS
from exactgam.penalties import NULL_SPACE, Lambda, WeightedPenalty
from exactgam.terms.base import (
    BaseTerm,
    LevelColumn,
    TermPenalty,
)
from exactgam.terms.curves import BSpline, Functions
from exactgam.terms.penalised import (
    as_entry,
    listed_penalties,
    reweighted,
)
from exactgam.terms.registry import Margin, register_basis
from exactgam.values.columns import Column


@register_basis
class Tensor(BaseTerm):
    """Products of the margins' functions, the last margin varying fastest.

    A penalty Ω of margin m becomes I ⊗ … ⊗ Ω ⊗ … ⊗ I, in the margins' declared bases. For a margin
    with `nodes`, I is replaced by the sum of its functions' squares at those points. A margin with
    the constraint `sum_to_zero` is confined before the product is taken, which gives mgcv's `ti`.
    The tensor's own `penalties` may hold a `null_space` penalty, which comes after the margins'.
    """

    basis: Literal["tensor"] = "tensor"
    margins: tuple[Margin, ...] = Field(min_length=2, max_length=4)
    penalties: tuple[WeightedPenalty, ...] | None = Field(default=None, max_length=1)

    @property
    def marginals(self) -> tuple[BaseTerm, ...]:
        return self.margins

    @property
    def numeric_inputs(self) -> tuple[str, ...]:
        return tuple(name for margin in self.margins for name in margin.numeric_inputs)

    @property
    def own_inputs(self) -> tuple[str, ...]:
        return tuple(name for margin in self.margins for name in margin.own_inputs)

    @property
    def level_columns(self) -> tuple[LevelColumn, ...]:
        own = (column for margin in self.margins for column in margin.level_columns)
        return (*own, *super().level_columns)

    @property
    def basis_size(self) -> int:
        return math.prod(margin.basis_size for margin in self.margins)

    @property
    def holds_constant(self) -> bool:
        return all(margin.holds_constant and not margin.sums_to_zero for margin in self.margins)

    @property
    def keeps_mean(self) -> bool:
        return any(margin.keeps_mean or margin.sums_to_zero for margin in self.margins)

    @property
    def term_penalties(self) -> tuple[TermPenalty, ...]:
        margins = (
            penalty._replace(margin=m)
            for m, margin in enumerate(self.margins)
            for penalty in margin.term_penalties
        )
        return (*margins, *listed_penalties(self.penalties or ()))

    @property
    def null_dimension(self) -> int:
        return max(math.prod(m.null_dimension for m in self.margins) - self.sums_to_zero, 0)

    @property
    def features(self) -> frozenset[str]:
        found = set(super().features)
        for margin in self.margins:
            found |= margin.features
            found.update(["margin_constraint"] * margin.sums_to_zero)
            if margin.basis not in ("bspline", "natural", "cyclic"):
                found.add(f"margin:{margin.basis}")
        return frozenset(found)

    def _each(self, change: Callable[[BaseTerm], BaseTerm]) -> Self:
        return self.model_copy(update={"margins": tuple(map(change, self.margins))})

    def explicit(self, data: Mapping[str, Column]) -> Self:
        return self._each(lambda margin: margin.explicit(data))

    def with_levels(self, data: Mapping[str, Column]) -> Self:
        return super().with_levels(data)._each(lambda margin: margin.with_levels(data))

    def with_constraint(self, intercept: bool) -> Self:
        return super().with_constraint(intercept)._each(lambda m: m.with_constraint(False))

    def with_lambdas(self, lambdas: tuple[Lambda, ...]) -> Self:
        owners = [penalty.margin for penalty in self.term_penalties]

        def share(owner: int | None) -> tuple[Lambda, ...]:
            return tuple(lam for k, lam in enumerate(lambdas) if owners[k % len(owners)] == owner)

        margins = tuple(margin.with_lambdas(share(m)) for m, margin in enumerate(self.margins))
        penalties = self.penalties and reweighted(self.penalties, share(None))
        return self.model_copy(update={"margins": margins, "penalties": penalties})

    def with_shrinkage(self, lam: Lambda, id: str | None = None) -> Self:
        if not (self.term_penalties and self.null_dimension):
            return self
        return self.replace(penalties=[as_entry(TermPenalty(None, NULL_SPACE, lam, id))])

    def check_data(self, data: Mapping[str, Column]) -> None:
        for margin in self.margins:
            margin.check_data(data)
        if (size := self.explicit(data).size) > MAX_COEFFICIENTS:
            raise LimitError(
                f"{self.label} has {size:,} coefficients, past the limit of "
                f"{MAX_COEFFICIENTS:,}: give its margins fewer `knots`"
            )

    @model_validator(mode="after")
    def _valid(self) -> Self:
        if len(set(self.own_inputs)) < len(self.own_inputs):
            raise InputError("each margin needs a column of its own")
        if any(not penalty.null_space for penalty in self.penalties or ()):
            raise InputError("every penalty but `null_space` belongs on a margin")
        for margin in self.margins:
            if isinstance(margin, Tensor | Functions):
                raise InputError(f"a margin cannot have the basis {margin.basis!r}")
            if margin.by:
                raise InputError("`by` belongs on the tensor term, not on a margin")
            if {"shape", "null_space"} & margin.features:
                raise InputError("a margin takes no `shape` and no `null_space` penalty")
            if margin.nodes and len(margin.numeric_inputs) != 1:
                raise InputError("`nodes` are for a margin of one numeric column")
            if isinstance(margin, BSpline) and margin.has_zero_function:
                raise InputError("a margin's knots leave a B-spline that is zero on its domain")
        return self
