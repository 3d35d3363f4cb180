"""Explaining a wrong claim from the other claims in its file."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, reduce
from itertools import count, repeat
from operator import getitem
from typing import NamedTuple

from flint import fmpq

from exactgam.reference.verify.claims import rules
from exactgam.reference.verify.claims.judging import entries, grouped_alike, judge, meaning, nested
from exactgam.reference.verify.claims.paths import Claim, PathStep, Truths
from exactgam.reference.verify.mistakes import iterations, least_squares, patterns, splines
from exactgam.reference.verify.mistakes.unrounding import Written, from_unwritten_digits
from exactgam.reference.verify.mistakes.worksheet import (
    FAILURES,
    ClaimedFigure,
    Figure,
    NoFigure,
    Reworking,
    Worksheet,
    close,
    figure_of,
    refilled,
    with_one_slip,
    without_a_slip,
)
from exactgam.reference.verify.sheets import Sheet
from exactgam.reference.verify.truths.irls import SYNONYMS

# Importing these modules registers their formulas.
_ = iterations, least_squares, splines

MOST_ROWS = 60
"""Rows, and coefficients, of an exercise whose steps are followed. Nobody works more by hand."""

_SAME = {"inference.leverages": "leverages", "inference.loocv": "loocv"}


class Place(NamedTuple):
    """Where a claim stands: its `key` on a worksheet, and the `indices` of its part of that key.

    `when` is the path to the changed problem that it is about, and `given` is its table's.
    """

    when: tuple[PathStep, ...]
    given: dict[str, object]
    key: str
    indices: tuple[int, ...]


def place_of(claim: Claim, truths: Truths) -> Place:
    """The place of a claim that has been judged."""
    start = max((k + 1 for k, step in enumerate(claim.path) if step.name == "when"), default=0)
    names: list[str] = []
    for k, step in enumerate(claim.path[start:], start + 1):
        names.append(SYNONYMS.get(step.name, step.name) if "irls" in names else step.name)
        if (index := truths.indices.get(claim.path[:k])) is not None:
            names.append(str(index))
    indices: list[int] = []
    while names[-1].isdecimal():
        indices.insert(0, int(names.pop()))
    key = ".".join(str(int(name)) if name.isdecimal() else name for name in names)
    return Place(
        claim.path[:start], dict(claim.path[start].given), _SAME.get(key, key), tuple(indices)
    )


def _like(figure: Figure, pattern: Figure) -> Figure:
    """The figure with the nesting of `pattern`, if the two differ only in their brackets."""
    return refilled(pattern, entries(figure)) if grouped_alike(figure, pattern) else figure


def _replaced(whole: Figure, indices: tuple[int, ...], part: Figure) -> Figure:
    if not indices:
        return _like(part, whole)
    assert isinstance(whole, list)
    own = _replaced(whole[indices[0]], indices[1:], part)
    return [own if k == indices[0] else entry for k, entry in enumerate(whole)]


def written_figure(claimed: object) -> Figure:
    """A claimed value as the numbers that are written."""
    if isinstance(claimed := nested(claimed), list):
        return [written_figure(entry) for entry in claimed]
    return figure_of(rules.as_written(claimed))


def _slack(claimed: object) -> Figure:
    """Half the last place of each decimal in a claimed value, and 0 for each exact entry."""
    if isinstance(claimed := nested(claimed), list):
        return [_slack(entry) for entry in claimed]
    span = meaning(claimed)
    return fmpq(0) if span.low == span.high else (span.high - span.low) / 2


def _zeros(shape: Figure) -> Figure:
    return refilled(shape, repeat(fmpq(0)))


class Follower:
    """The worksheet of all claims that stand in one table of one problem.

    `carried` gives the unrounded value behind a claim, or None while that is being worked out.
    """

    def __init__(
        self,
        sheet: Sheet,
        truths: Truths,
        claims: list[tuple[Place, Claim]],
        carried: Callable[[Claim], object],
    ) -> None:
        self.truths, self.claims, self.carried = truths, claims, carried
        self.when, self.given = claims[0][0][:2]
        self.sheet = reduce(lambda own, step: own.changed(dict(step.given)), self.when, sheet)
        self._true: dict[str, Figure | None] = {}
        self._paths: dict[str, tuple[PathStep, ...]] = {"": self.when}
        self.blank = Worksheet("", self.sheet.givens(), self.true, self._entry)

    @property
    def small(self) -> bool:
        """Whether the exercise is small enough to follow."""
        givens = self.blank.givens
        return max(len(givens.y), sum(map(len, givens.blocks))) <= MOST_ROWS

    def _path(self, key: str) -> tuple[PathStep, ...]:
        if key not in self._paths:
            table, _, name = key.rpartition(".")
            self._paths[key] = (*self._path(table), PathStep(name, {} if table else self.given))
        return self._paths[key]

    def true(self, key: str) -> Figure:
        """The true value of a key."""
        if key not in self._true:
            self._true[key] = None
            with suppress(*FAILURES):
                self.sheet.check_known([name for name in key.split(".") if not name.isdecimal()])
                value, _ = next(self.truths.answers(Claim(self._path(key), None)))
                self._true[key] = figure_of(value)
        if (figure := self._true[key]) is None:
            raise NoFigure
        return figure

    def _entry(self, key: str) -> ClaimedFigure | None:
        entry = None
        for place, claim in self.claims:
            if place.key == key and (carried := self.carried(claim)) is not None:
                with suppress(*FAILURES):
                    true = self.true(key)
                    old = entry or ClaimedFigure(true, true, _zeros(true))
                    written, used = written_figure(claim.value), figure_of(carried)
                    unknown = close(written, used) and not close(used, self._part(place, true))
                    new = written, used, _slack(claim.value) if unknown else _zeros(used)
                    entry = ClaimedFigure(*map(_replaced, old, [place.indices] * 3, new))
        return entry

    def _part(self, place: Place, figure: Figure) -> Figure:
        whole = _like(figure, self.true(place.key))
        return reduce(getitem, place.indices, whole)

    def _gives(self, place: Place, claim: Claim, figure: Figure) -> bool:
        """Whether a claim states this value."""
        rule = None
        if place.key.endswith(("eigenvalues", "shrinkage")):
            rule = rules.in_any_order(entries(figure))
        elif place.key == "reinsch.gamma" and len(entries(claim.value)) > len(entries(figure)):
            figure = figure_of([0, *entries(figure), 0])
        answers = rule.answers(claim) if rule else [(figure, None)]
        return any(judge(claim.value, value).verdict == "holds" for value, _ in answers)

    def _reworked(
        self, place: Place, search: Callable[[Worksheet], Iterator[Reworking]]
    ) -> Iterator[Reworking]:
        for found in search(self.blank.for_key(place.key)):
            with suppress(*FAILURES):
                yield found._replace(figure=self._part(place, found.figure))

    def following(self, place: Place, claim: Claim) -> Reworking | None:
        """The right working that leads from the student's other figures to this claim."""
        gives = partial(self._gives, place, claim)
        guessing = partial(from_unwritten_digits, written=self._written(place, claim))
        found = (r for search in (without_a_slip, guessing) for r in self._reworked(place, search))
        return next((r for r in found if gives(r.figure)), None)

    def _written(self, place: Place, claim: Claim) -> Written:
        with suppress(*FAILURES):
            numbers = entries(self._part(place, refilled(self.true(place.key), map(fmpq, count()))))
            pairs = zip(
                *map(entries, (written_figure(claim.value), _slack(claim.value))), strict=True
            )
            return dict(zip(map(int, numbers), pairs, strict=True))
        return {}

    def slips(self, place: Place, claim: Claim) -> list[Reworking]:
        """The workings with one slip that lead to this claim: in a formula, or else in a value."""
        gives = partial(self._gives, place, claim)
        if found := [r for r in self._reworked(place, with_one_slip) if gives(r.figure)]:
            return [r for r in found if r.slip_at == place.key] or found
        with suppress(*FAILURES):
            truth = Reworking(self._part(place, self.true(place.key)), (), False)
            rows = self.blank.givens.n
            for right in (truth, *self._reworked(place, without_a_slip)):
                slips = patterns.distortions(
                    right.figure, written_figure(claim.value), rows, place.key
                )
                if found := [right._replace(figure=f, slip=text) for text, f in slips if gives(f)]:
                    break
        return found
