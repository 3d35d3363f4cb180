"""Where each penalty of a model acts, and which of the model's λ weights it."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from exactgam.errors import InputError
from exactgam.penalties import Lambda, Penalty
from exactgam.terms.base import BaseTerm


class PlacedPenalty(NamedTuple):
    """One penalty on one copy of one term's basis."""

    term: int
    copy: int
    """The place of its level in `by_levels`; 0 without a factor `by`."""
    margin: int | None
    """Its place in the term's `marginals`, or None for a `null_space` penalty."""
    form: Penalty
    lam: Lambda
    lambda_index: int
    """The place of its λ in `Model.lambdas`."""


def place_penalties(terms: Iterable[BaseTerm]) -> tuple[PlacedPenalty, ...]:
    """Every penalty, term by term and copy by copy. The λ are numbered as they first occur."""
    placed: list[PlacedPenalty] = []
    known: dict[Hashable, tuple[int, Lambda]] = {}
    for j, term in enumerate(terms):
        penalties = term.term_penalties
        for copy in range(term.copies):
            for k, (margin, form, given, name) in enumerate(penalties):
                if isinstance(given, tuple) and len(given) != term.copies:
                    raise InputError(f"{term.label} needs one λ, or one for each `by` level")
                lam = given[copy] if isinstance(given, tuple) else given
                key = name or (j, k, None if term.by_random else copy)
                index, first = known.setdefault(key, (len(known), lam))
                if lam is not first and lam != first:
                    shared = f"the id {name!r}" if name else "`by_random`"
                    raise InputError(f"{term.label}: {shared} names one λ, but its values differ")
                placed.append(PlacedPenalty(j, copy, margin, form, lam, index))
    return tuple(placed)
