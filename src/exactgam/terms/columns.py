"""Terms that are data columns as they stand, or the indicators of a factor's levels."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from exactgam.errors import InputError
from exactgam.penalties import RIDGE, Penalty, read_lambda
from exactgam.terms.base import BaseTerm, LevelColumn, levels_but
from exactgam.terms.penalised import OptionalPenalty, Penalised
from exactgam.terms.registry import register_basis
from exactgam.values.columns import Column, Levels


class _Unpenalised(BaseTerm):
    """A term with no penalty. It takes `lambda` only as 0."""

    @model_validator(mode="before")
    @classmethod
    def _no_lambda(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or "lambda" not in given:
            return given
        if read_lambda(given["lambda"]) != 0:
            raise InputError("this basis is unpenalised, so it takes no `lambda`")
        return {key: value for key, value in given.items() if key != "lambda"}


@register_basis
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
    """One indicator for each of the `levels` of `x`, by default its distinct values, sorted.

    The levels in `reference` get no indicator, as in treatment contrasts.
    """

    x: str
    levels: Levels | None = None
    reference: Levels | None = None

    @property
    def own_inputs(self) -> tuple[str, ...]:
        return (self.x,)

    @property
    def level_columns(self) -> tuple[LevelColumn, ...]:
        known = (*(self.reference or ()), *(self.levels or ()))
        return (LevelColumn(self.x, known, open=isinstance(self, Random)), *super().level_columns)

    @property
    def basis_size(self) -> int:
        return len(self.levels or ())

    @property
    def holds_constant(self) -> bool:
        return self.reference is None

    def with_levels(self, data: Mapping[str, Column]) -> Self:
        term = super().with_levels(data)
        if self.levels is not None:
            return term
        levels = levels_but(self.x, data, self.reference)
        return term.model_copy(update={"levels": levels})

    @model_validator(mode="after")
    def _valid_reference(self) -> Self:
        if self.reference and set(self.reference) & set(self.levels or ()):
            raise InputError("a level cannot be in both `levels` and `reference`")
        return self


@register_basis
class Factor(Indicators, _Unpenalised):
    """Unpenalised indicators."""

    basis: Literal["factor"] = "factor"


def _on_coefficients(form: Penalty) -> None:
    if form.kind in ("derivative", "trend"):
        raise InputError(f"given columns have no {form.kind}: use `matrix` or `root`")


@register_basis
class Random(Indicators, Penalised):
    """A random effect: indicators under the penalty Σθ². It is 0 at a new level."""

    basis: Literal["random"] = "random"

    @property
    def keeps_mean(self) -> bool:
        return True

    @property
    def roughness(self) -> Penalty | None:
        return RIDGE

    def check_penalty(self, form: Penalty) -> None:
        _on_coefficients(form)
        if self.levels is None and (form.matrix or form.root or form.difference):
            raise InputError("a penalty that relates the levels needs `levels`, for their order")
        if self.levels is not None:
            super().check_penalty(form)

    @model_validator(mode="after")
    def _valid(self) -> Self:
        self.check_penalties()
        return self


@register_basis
class Columns(OptionalPenalty):
    """The `matrix` basis: data columns taken as given."""

    basis: Literal["matrix"] = "matrix"
    columns: tuple[str, ...] = Field(min_length=1)

    @property
    def numeric_inputs(self) -> tuple[str, ...]:
        return self.columns

    @property
    def basis_size(self) -> int:
        return len(self.columns)

    @property
    def keeps_mean(self) -> bool:
        return True

    def check_penalty(self, form: Penalty) -> None:
        _on_coefficients(form)
        super().check_penalty(form)

    @model_validator(mode="after")
    def _valid(self) -> Self:
        self.check_penalties()
        return self
