"""The keys that every term has, and the view of a term that does not depend on its basis."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, Literal, NamedTuple, Self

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
from exactgam.values.columns import Column, Levels, holds_text, levels_of
from exactgam.values.levels import Level, places
from exactgam.values.schema import Name, Number, Record

Constraint = Literal["sum_to_zero", "none"]


class TermPenalty(NamedTuple):
    """One penalty of a term, as the term declares it for all the levels of its `by`."""

    margin: int | None
    """Its place in `marginals`, or None for a `null_space` penalty, which is on their product."""
    form: Penalty
    lam: Lambda | tuple[Lambda, ...]
    id: str | None


class LevelColumn(NamedTuple):
    """A column that a term reads as a factor."""

    name: str
    levels: tuple[Level, ...]
    """The levels that the term knows."""
    open: bool
    """Whether any other level may occur in new rows, where the term is then 0."""


class BaseTerm(Record):
    """One additive component: the products of its `marginals`, times its `by` column.

    A numeric `by` multiplies the term. A factor `by` gives each of `by_levels` its own copy of
    the basis, level after level, and its own λ. The levels in `by_reference` get no copy, so the
    others are differences from them. With `by_random`, the copies share each λ, and the term is 0
    at a new level.

    `sum_to_zero` confines each copy to the functions that sum to zero over all the training rows,
    before `by` multiplies them. `nodes` are for a margin: see `Tensor`.
    """

    basis: str
    by: Name | None = None
    by_levels: Levels | None = None
    by_reference: Levels | None = None
    by_random: bool | None = None
    constraint: Constraint | None = None
    nodes: tuple[Number, ...] | None = Field(default=None, min_length=1)

    # What a basis defines.

    @property
    def basis_size(self) -> int:
        """The number of functions in one copy of the declared basis, before any constraint."""
        raise NotImplementedError

    @property
    def numeric_inputs(self) -> tuple[str, ...]:
        """The columns that the basis reads as numbers, `by` aside."""
        return ()

    @property
    def holds_constant(self) -> bool:
        """Whether some combination of the basis is the constant 1."""
        return False

    @property
    def keeps_mean(self) -> bool:
        """Whether the term's mean is a part of it, as a random effect's is."""
        return False

    @property
    def marginals(self) -> tuple["BaseTerm", ...]:
        """The bases whose products are the term's functions: its margins, or the term itself."""
        return (self,)

    @property
    def term_penalties(self) -> tuple[TermPenalty, ...]:
        """The penalties on one copy of the basis."""
        return ()

    def explicit(self, data: Mapping[str, Column]) -> Self:
        """The same term with any knots that default to the data written out."""
        return self

    def check_data(self, data: Mapping[str, Column]) -> None:
        """Refuse training rows that cannot give the term its default knots."""

    def with_lambdas(self, lambdas: tuple[Lambda, ...]) -> Self:
        """The same term with other λ, in the order of `lambdas`."""
        return self

    def with_shrinkage(self, lam: Lambda, id: str | None = None) -> Self:
        """The same term with a `null_space` penalty, if its penalties leave anything free."""
        return self

    # What follows from that.

    @property
    def own_inputs(self) -> tuple[str, ...]:
        """The columns that the basis reads, `by` aside."""
        return self.numeric_inputs

    @property
    def inputs(self) -> tuple[str, ...]:
        """Every column that the term reads."""
        return self.own_inputs + ((self.by,) if self.by else ())

    @property
    def level_columns(self) -> tuple[LevelColumn, ...]:
        """The columns that the term reads as factors, its `by` included."""
        if not (self.by and self.by_levels):
            return ()
        known = (*(self.by_reference or ()), *self.by_levels)
        return (LevelColumn(self.by, known, bool(self.by_random)),)

    @property
    def copies(self) -> int:
        """The number of copies of the basis: one for each level of a factor `by`."""
        return len(self.by_levels) if self.by_levels else 1

    @property
    def size(self) -> int:
        """The number of declared coefficients."""
        return self.copies * self.basis_size

    @property
    def sums_to_zero(self) -> bool:
        """Whether the constraint is `sum_to_zero`."""
        return self.constraint == "sum_to_zero"

    @property
    def recentred(self) -> bool:
        """Whether results move the term's mean into the intercept, if there is one.

        This changes no fit. It applies to a term with no constraint; one that sums to zero and has
        no `by` also counts, since its mean is zero already.
        """
        if self.keeps_mean or self.by_random or self.by_reference:
            return False
        return self.by is None or (self.by_levels is not None and not self.sums_to_zero)

    @property
    def centred(self) -> bool:
        """Obsolete: use `recentred`."""
        return not self.keeps_mean and (self.by is None or self.by_levels is not None)

    @property
    def penalised(self) -> tuple["Penalised", ...]:
        """Obsolete: use `term_penalties`."""
        return tuple(m for m in self.marginals if isinstance(m, Penalised) and m.roughness)

    @property
    def lambdas(self) -> tuple[Lambda, ...]:
        """The λ of each penalty of each copy, copy by copy. A shared λ is repeated."""
        penalties = self.term_penalties
        return tuple(
            penalty.lam[copy] if isinstance(penalty.lam, tuple) else penalty.lam
            for copy in range(self.copies)
            for penalty in penalties
        )

    @property
    def null_dimension(self) -> int:
        """The dimension of one constrained copy that no penalty but `null_space` acts on."""
        return self.basis_size - self.sums_to_zero

    @property
    def features(self) -> frozenset[str]:
        """The optional parts of the format that the term uses, its basis and `constraint` aside.

        They are `reference`, `by_reference`, `by_random`, `nodes`, `id`, `penalties`, `trend`,
        `null_space`, `shrink`, `shape`, `margin_constraint`, and `margin:BASIS` for a margin that
        is not a `bspline`, `natural` or `cyclic`.
        """
        keys = ("reference", "by_reference", "by_random", "nodes", "penalties", "shape")
        found = {key for key in keys if self.__dict__.get(key) not in (None, False)}
        for penalty in self.term_penalties:
            form = penalty.form
            used = {"id": penalty.id, "null_space": form.null_space, "shrink": form.shrink}
            found.update(key for key, value in used.items() if value)
            found.update(["trend"] * (form.trend is not None))
        return frozenset(found)

    @property
    def label(self) -> str:
        """A short name for messages, such as `natural(age)`."""
        by = f", by={self.by}" if self.by else ""
        return f"{self.basis}({', '.join(self.own_inputs)}{by})"

    def with_levels(self, data: Mapping[str, Column]) -> Self:
        """The same term with the levels that default to the data written out."""
        if not self.by or self.by_levels:
            return self
        if not (self.by_reference or self.by_random or holds_text(self.by, data[self.by])):
            return self
        levels = levels_but(self.by, data, self.by_reference)
        return self.model_copy(update={"by_levels": levels})

    def with_constraint(self, intercept: bool) -> Self:
        """The same term with its `constraint` written out.

        A default stays unset in pydantic's sense, so it is chosen again if the model changes.
        """
        if self.constraint and "constraint" in self.model_fields_set:
            return self
        numeric_by = self.by is not None and self.by_levels is None
        free = numeric_by or self.by_random or self.keeps_mean or not intercept
        constraint = "none" if free or not self.holds_constant else "sum_to_zero"
        term = self.model_copy()
        term.__dict__["constraint"] = constraint
        term.__pydantic_fields_set__.discard("constraint")
        return term

    @model_validator(mode="after")
    def _valid_by(self) -> Self:
        for key in ("by_levels", "by_reference", "by_random"):
            if getattr(self, key) and not self.by:
                raise InputError(f"`{key}` needs a `by` column")
        if set(self.by_reference or ()) & set(self.by_levels or ()):
            raise InputError("a level cannot be in both `by_levels` and `by_reference`")
        return self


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


def levels_but(name: str, data: Mapping[str, Column], left_out: Levels | None) -> Levels:
    """The levels of a column, without the reference levels."""
    seen = levels_of(name, data[name])
    found = zip(seen, places(seen, left_out or ()), strict=True)
    levels = tuple(level for level, place in found if place is None)
    if seen and not levels:
        raise InputError(f"column {name!r} has no level but its reference level")
    return levels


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
