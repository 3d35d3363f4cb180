"""Quantities that have more than one right answer."""

from collections.abc import Callable, Iterator
from functools import cmp_to_key
from typing import Any

from flint import fmpq, fmpq_mat

from exactgam.reference.arithmetic.balls import Undecided, certified
from exactgam.reference.arithmetic.linalg import column, hstack
from exactgam.reference.theory.reals import compare
from exactgam.reference.verify.claims.judging import Range, entries, judge, meaning, truth_of
from exactgam.reference.verify.claims.paths import Claim, RightAnswer, Rule
from exactgam.reference.verify.claims.text import true_text
from exactgam.values.numbers import exact, is_number, to_fmpq


def in_any_order(values: list[Any]) -> Rule:
    """Numbers that are given greatest first, and may be claimed in any order."""

    def answers(claim: Claim) -> Iterator[RightAnswer]:
        said = [meaning(entry) for entry in entries(claim.value)]
        if len(said) != len(values) or not all(isinstance(entry, Range) for entry in said):
            yield values, None
            return
        # Ranges overlap where decimals are short, so they are ranked by either end.
        for ends in ([entry.low for entry in said], [entry.high for entry in said]):
            ranks = sorted(range(len(ends)), key=list(map(cmp_to_key(compare), ends)).__getitem__)
            ranked = dict(zip(ranks, values[::-1], strict=True))
            yield [ranked[k] for k in range(len(said))], None

    return Rule(answers)


def first_few(entry: Callable[[int], Any], width: int = 1) -> Rule:
    """entry(1), entry(2), … for as long as the claim goes on; each has `width` numbers."""

    def answers(claim: Claim) -> Iterator[RightAnswer]:
        count = max(len(entries(claim.value)) // max(width, 1), 1)
        yield [entry(k) for k in range(count, 0, -1)][::-1], None

    return Rule(answers)


def any_direction(example: Any, span: fmpq_mat) -> Rule:
    """Any vector but zero in the span of some columns, of which `example` is one."""

    def answers(claim: Claim) -> Iterator[RightAnswer]:
        yield example, None
        said = entries(claim.value)
        if len(said) == span.nrows() and all(map(is_number, said)):
            vector = column([to_fmpq(exact(entry)) for entry in said])
            if any(vector.entries()) and hstack([span, vector]).rank() == span.rank():
                yield claim.value, None

    return Rule(answers)


def as_written(claimed: Any) -> Any:
    """The number as it is written, if the claim is one number."""
    if len(said := entries(claimed)) != 1 or not isinstance(span := meaning(said[0]), Range):
        return None
    return span.low if span.low == span.high else (span.low + span.high) / 2


def _gamma(claimed: Any, sharp: Any) -> Any:
    """The number that is claimed as γ, if 0 < γ ≤ λmin is proven."""
    value, least = as_written(claimed), truth_of(sharp)
    if value is None or compare(value, fmpq(0)) <= 0 or compare(value, least.high) > 0:
        return None
    if compare(value, least.low) > 0:
        raise Undecided("the claimed γ is too close to λmin to be placed")
    return value


def lower_bound(sharp: Any, remark: str | None) -> Rule:
    """γ: λmin itself, or any positive number below it, since a certificate needs only a bound."""

    def answers(claim: Claim) -> Iterator[RightAnswer]:
        if judge(claim.value, sharp).verdict == "holds":
            above = compare(as_written(claim.value), truth_of(sharp).high) > 0
            yield sharp, "this is λmin rounded up: round down to keep a bound" if above else remark
        yield sharp, remark
        if (value := _gamma(claim.value, sharp)) is not None:
            yield value, f"a valid bound, though not sharp: λmin is {true_text(sharp)}"

    return Rule(answers)


def bounded(bound: Callable[[Any], Any], sharp: Callable[[], Any], digits: int) -> Rule:
    """A bound that divides by γ: with λmin, or with the γ that is claimed if that is valid."""

    def answers(claim: Claim) -> Iterator[RightAnswer]:
        gamma = _gamma(claim.gamma, certified(sharp, digits))
        if gamma is not None:
            yield certified(lambda: bound(gamma), digits), None
        yield certified(lambda: bound(sharp()), digits), None

    return Rule(answers)
