"""The keys by which a term declares its penalties: `lambda` and `penalty`, or `penalties`."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, Self

from pydantic import Field, model_validator

from exactgam.errors import InputError
from exactgam.penalties import (
    CURVATURE,
    NULL_SPACE,
    Lambda,
    Lambdas,
    Penalty,
    WeightedPenalty,
    read_lambdas,
)
from exactgam.terms.base import BaseTerm, TermPenalty
from exactgam.values.schema import Name


class Penalised(BaseTerm):
    """A term that can be penalised, by the short keys `lambda` and `id` or by a list `penalties`.

    The short keys weight the basis's usual penalty, `roughness`. A list replaces that penalty, and
    an empty list leaves the term unpenalised.
    """

    lam: Lambdas = Field(default=Fraction(0), alias="lambda")
    id: Name | None = None
    penalties: tuple[WeightedPenalty, ...] | None = None

    @property
    def roughness(self) -> Penalty | None:
        """The penalty that the short key `lambda` weights."""
        return CURVATURE

    def check_penalty(self, form: Penalty) -> None:
        """Refuse a penalty that this basis cannot take."""
        form.check_fits(self.basis_size)

    def nullity(self, form: Penalty) -> int:
        """The dimension of a penalty's null space in the unconstrained basis."""
        if form.kind in ("matrix", "root"):
            return self.basis_size - int(form.exact_matrix().rank())
        return min(form.derivative or form.difference or 0, self.basis_size)

    @property
    def term_penalties(self) -> tuple[TermPenalty, ...]:
        if self.penalties is not None:
            return listed_penalties(self.penalties)
        form = self.roughness
        return (TermPenalty(0, form, self.lam, self.id),) if form else ()

    @property
    def switched_off(self) -> bool:
        """Whether every λ is 0."""
        given = [self.lam, *(penalty.lam for penalty in self.penalties or ())]
        return not any(any(lam) if isinstance(lam, tuple) else lam for lam in given)

    @property
    def null_dimension(self) -> int:
        forms = [penalty.form for penalty in self.term_penalties if penalty.margin is not None]
        trends = sum(form.trend is not None for form in forms)
        sizes = (0 if f.shrink else self.nullity(f) for f in forms if f.trend is None)
        return max(min(sizes, default=self.basis_size) - trends - self.sums_to_zero, 0)

    def with_lambdas(self, lambdas: tuple[Lambda, ...]) -> Self:
        if not lambdas:
            return self
        if self.penalties is not None:
            return self.model_copy(update={"penalties": reweighted(self.penalties, lambdas)})
        return self.model_copy(update={"lam": _one_or_list(lambdas)})

    def with_shrinkage(self, lam: Lambda, id: str | None = None) -> Self:
        if not (self.term_penalties and self.null_dimension):
            return self
        listed = [*self.term_penalties, TermPenalty(None, NULL_SPACE, lam, id)]
        short = {"lam": 0, "id": None} | ({"penalty": None} if "penalty" in self.__dict__ else {})
        return self.replace(penalties=[as_entry(penalty) for penalty in listed], **short)

    @model_validator(mode="after")
    def _one_way_to_penalise(self) -> Self:
        if self.penalties is not None:
            if self.lam or self.id or self.__dict__.get("penalty"):
                raise InputError("give `lambda`, `penalty` and `id`, or `penalties`, but not both")
        elif "lam" not in self.model_fields_set and self._needs_lambda:
            raise InputError("`lambda` is required, and missing")
        return self

    @property
    def _needs_lambda(self) -> bool:
        return True

    def check_penalties(self) -> None:
        """Refuse the penalties that do not fit. A basis calls this once its own keys are valid."""
        for penalty in self.penalties or ():
            self.check_penalty(penalty.form)


class OptionalPenalty(Penalised):
    """A basis with no usual penalty: `penalty` and `lambda` come together, or not at all."""

    penalty: Penalty | None = None

    @property
    def roughness(self) -> Penalty | None:
        return self.penalty

    @property
    def _needs_lambda(self) -> bool:
        return False

    def check_penalties(self) -> None:
        if self.penalty is not None:
            if "lam" not in self.model_fields_set:
                raise InputError("a `penalty` needs a `lambda`")
            self.check_penalty(self.penalty)
        elif self.penalties is None and (self.id or not self.switched_off):
            raise InputError("`lambda` needs a `penalty` to weight")
        super().check_penalties()


def listed_penalties(penalties: Iterable[WeightedPenalty]) -> tuple[TermPenalty, ...]:
    """The entries of a `penalties` key, as penalties of a term."""
    return tuple(TermPenalty(None if p.null_space else 0, p.form, p.lam, p.id) for p in penalties)


def as_entry(penalty: TermPenalty) -> dict[str, Any]:
    """A term's penalty as an entry of a `penalties` key."""
    return {**dict(penalty.form), "lambda": penalty.lam, "id": penalty.id}


def reweighted(
    penalties: tuple[WeightedPenalty, ...], lambdas: tuple[Lambda, ...]
) -> tuple[WeightedPenalty, ...]:
    """The same penalties with other λ, which are given copy by copy."""
    return tuple(
        penalty.model_copy(update={"lam": _one_or_list(lambdas[k :: len(penalties)])})
        for k, penalty in enumerate(penalties)
    )


def _one_or_list(lambdas: tuple[Lambda, ...]) -> Lambda | tuple[Lambda, ...]:
    return read_lambdas(lambdas if len(lambdas) > 1 else lambdas[0])
