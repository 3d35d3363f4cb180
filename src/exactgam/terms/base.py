"""The keys that every term has, and the view of a term that does not depend on its basis."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from exactgam.errors import InputError
from exactgam.penalties import (
    Lambda,
    Penalty,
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
        """Whether the term keeps its mean, as a random effect does, and is never recentred."""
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
        if self.by_reference and set(self.by_reference) & set(self.by_levels or ()):
            raise InputError("a level cannot be in both `by_levels` and `by_reference`")
        return self


def levels_but(name: str, data: Mapping[str, Column], left_out: Levels | None) -> Levels:
    """The levels of a column, without the reference levels."""
    seen = levels_of(name, data[name])
    found = zip(seen, places(seen, left_out or ()), strict=True)
    levels = tuple(level for level, place in found if place is None)
    if seen and not levels:
        raise InputError(f"column {name!r} has no level but its reference level")
    return levels
