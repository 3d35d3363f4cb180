"""The raw columns of a model: the intercept, if there is one, and then each term's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

from exactgam.engines.arithmetic.blocked.groups import Groups
from exactgam.engines.arithmetic.double_double import DoubleDouble, rounded
from exactgam.engines.design import grouping, splines, thin_plate  # noqa: F401  Two register bases.
from exactgam.engines.design.bases import Basis, Margin, Setting, margin_of
from exactgam.engines.design.columns import INTERCEPT, LINE, as_given, indicators, line, unit_vector
from exactgam.engines.design.kernel_plan import Reader, reader_of
from exactgam.engines.design.pieces import Table
from exactgam.engines.design.roughness import spares_constant
from exactgam.errors import InputError, LimitError, within
from exactgam.limits import MAX_BORDERED_ENTRIES, MAX_COEFFICIENTS
from exactgam.problem import Model
from exactgam.terms import BaseTerm
from exactgam.terms.base import TermPenalty

Stored = dict[str, dict[str, DoubleDouble]]
"""What a design has learnt from the training rows, or computed at some cost, by name. The outer
key is "2" for the third term, and "2.0" for its first margin."""


@dataclass(frozen=True)
class TermBasis:
    """A term with its functions: a margin for each of its `marginals`, and one for its `by`."""

    term: BaseTerm
    own: list[Margin]
    by: Margin | None
    penalties: tuple[TermPenalty, ...]
    """The term's penalties, or none if every λ is 0."""
    recentred: bool
    """Whether results move the term's mean into the intercept."""
    stored: dict[str, DoubleDouble]
    stored_by_margin: list[dict[str, DoubleDouble]]

    @property
    def margins(self) -> list[Margin]:
        return self.own if self.by is None else [self.by, *self.own]

    @property
    def is_product(self) -> bool:
        return self.term.marginals[0] is not self.term

    @cached_property
    def absorbed(self) -> bool:
        """Whether the term holds a constant that no penalty acts on, and the intercept stands for.

        A sum-to-zero constraint then changes no fit, and needs nothing from the rows.
        """
        if not self.recentred or any(margin.basis.constant is None for margin in self.own):
            return False
        return all(
            not is_on(p)
            or (p.margin is not None and spares_constant(self.own[p.margin].basis, p.form))
            for p in self.penalties
        )

    @property
    def constrained(self) -> bool:
        """Whether the term's sum-to-zero constraint has to be imposed."""
        return self.term.sums_to_zero and not self.absorbed

    @property
    def is_diagonal(self) -> bool:
        """Whether a row has one non-zero value, and each working coordinate is one raw column."""
        return (
            not self.constrained
            and all(
                m.levels or (m.basis.functions in (None, LINE.functions) and m.raw_size == 1)
                for m in self.margins
            )
            and not any(m.sums_to_zero or m.nodes for m in self.term.marginals if self.is_product)
            and all(p.form.difference == 0 and not p.form.shrink for p in self.penalties)
            and len({p.margin for p in self.penalties}) == len(self.penalties)
        )

    @property
    def level_axes(self) -> dict[str, int]:
        """The `margins` whose levels share no working coordinate, by their columns."""
        if self.recentred and self.penalties:  # Its mean ties the levels together in ML.
            return {}
        apart = self.margins if self.is_diagonal else [self.by]
        return {m.columns[0]: axis for axis, m in enumerate(apart) if m and m.levels}


def is_on(penalty: TermPenalty) -> bool:
    """Whether any of a penalty's λ is positive."""
    return any(penalty.lam if isinstance(penalty.lam, tuple) else [penalty.lam])


def _term_basis(index: int, term: BaseTerm, intercept: bool, stored: Stored) -> TermBasis:
    penalties = term.term_penalties
    penalties = penalties if any(map(is_on, penalties)) else ()
    recentred = intercept and term.recentred
    modulo_constants = (
        recentred
        and not (term.by or term.sums_to_zero or len(term.marginals) > 1)
        and all(p.form.derivative and not p.form.shrink for p in penalties)
    )
    own, kept = [], []
    with within(term.label):
        for m, marginal in enumerate(term.marginals):
            forms = tuple(p.form for p in penalties if p.margin in (m, None))
            kept.append(stored.setdefault(f"{index}.{m}", {}))
            own.append(margin_of(marginal, Setting(forms, modulo_constants, kept[-1])))
    by = None
    if term.by and term.by_levels:
        by = indicators(term.by, term.by_levels, not term.by_reference)
    elif term.by:
        by = as_given((term.by,))
    return TermBasis(term, own, by, penalties, recentred, stored.setdefault(str(index), {}), kept)


def _check_dense(size: int) -> None:
    if size > MAX_COEFFICIENTS:
        raise LimitError(f"{size:,} coefficients are past the limit of {MAX_COEFFICIENTS:,}")


class Layout:
    """`columns` holds each term's raw columns, of which there are `size` in all.

    `origins` holds a typical value of each `linear` column. Where the intercept can make up for it,
    the column is measured from there. The origins and `stored` rebuild the layout of a saved model.
    """

    def __init__(
        self, model: Model, origins: Mapping[str, float] | None = None, stored: Stored | None = None
    ) -> None:
        declared = sum(term.size for term in model.terms)
        if declared > MAX_COEFFICIENTS:  # A term of few levels is refused before it is built.
            _check_dense(sum(term.size for term in model.terms if not term.level_columns))
        self.intercept, self.stored = model.intercept, {} if stored is None else stored
        self.bases = [
            _term_basis(j, term, model.intercept, self.stored) for j, term in enumerate(model.terms)
        ]
        sizes = (math.prod(margin.raw_size for margin in margins) for margins in self.terms)
        ends = list(accumulate(sizes, initial=int(model.intercept)))
        self.columns, self.size = [slice(a, b) for a, b in pairwise(ends)], ends[-1]
        self.groups: Groups | None = None
        """The raw columns by level, if a large factor is eliminated."""
        if self.size > grouping.LARGE:
            placed = zip(self.columns, self.bases, strict=True)
            terms = [grouping.Candidate(at, own.margins, own.level_axes) for at, own in placed]
            self.groups = grouping.cheapest(terms, self.size)
        _check_dense(self.groups.reach if self.groups else declared)
        if self.groups and self.size * self.groups.reach > MAX_BORDERED_ENTRIES:
            raise LimitError(
                f"{self.size:,} coefficients, each of which meets {self.groups.reach:,} others, "
                f"are past the limit of {MAX_BORDERED_ENTRIES:,} for the product of those counts"
            )
        self.origins: dict[str, float] = {}
        self.measure_from(origins or {})

    def measure_from(self, origins: Mapping[str, float]) -> None:
        """Set the `origins`. This must come before the first use of `reader`."""
        self.origins = dict(origins)
        for own in self.bases if origins else ():
            alone = len(own.margins) == 1 and own.own[0].basis is LINE
            if alone and own.recentred and not own.term.sums_to_zero:
                (name,) = own.own[0].columns
                own.own[0] = line(name, origins[name])

    def part(self, model: Model, terms: Sequence[int]) -> "Layout":
        """The layout of a `model` that has only some of these terms."""
        stored: Stored = {}
        for new, old in enumerate(terms):
            stored[str(new)] = self.bases[old].stored
            stored |= {f"{new}.{m}": own for m, own in enumerate(self.bases[old].stored_by_margin)}
        return Layout(model, self.origins, stored)

    @property
    def terms(self) -> list[list[Margin]]:
        """Each term's margins, with its `by` as the first."""
        return [own.margins for own in self.bases]

    @cached_property
    def compact_reader(self) -> Reader:
        """`reader`, whose sums may leave out the zeros between the levels of the `groups`."""
        if (groups := self.groups) is None:
            return self.reader
        places = groups.place + (count := len(groups.border))
        places[groups.border] = range(count)
        return replace(self.reader, plan=self.reader.plan._replace(places=places, border=count))

    @cached_property
    def reader(self) -> Reader:
        """All the raw columns."""
        return self.reader_with(())

    def reader_with(self, columns: tuple[str, ...]) -> Reader:
        """All the raw columns, and after them these columns of the data."""
        placed = [(-1, [INTERCEPT])] * self.intercept + list(enumerate(self.terms))
        return reader_of([*placed, (-1, [as_given(columns)])] if columns else placed)

    def term_reader(self, index: int, derivative: tuple[str, int] | None = None) -> Reader:
        """The raw columns of one term, or their `derivative` in a numeric column, of some order."""
        margins = self.bases[index].margins
        if derivative is None or not derivative[1]:
            return reader_of([(index, margins)])
        column, order = derivative
        reading = [m for m in margins if column in m.columns and not m.levels]
        if len(reading) != 1:
            label, fault = self.bases[index].term.label, "twice" if reading else "as no number"
            raise InputError(
                f"{label} reads {column!r} {fault}, so it has no derivative in it here"
            )
        changed = [_derivative(m, column, order) if m is reading[0] else m for m in margins]
        return reader_of([(index, changed)])


def _derivative(margin: Margin, column: str, order: int) -> Margin:
    functions, axis = margin.basis.functions, margin.columns.index(column)
    if functions is None:
        functions = unit_vector(len(margin.columns), axis if order == 1 else None)
    elif isinstance(functions, Table):
        functions = functions.derivative(order, rounded([margin.length]))
    else:
        functions = functions.derivative(axis, order)
    return replace(margin, basis=Basis(functions.size, functions, periodic=margin.basis.periodic))
