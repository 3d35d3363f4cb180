"""Marking a sheet's claims. The precision rises until each is decided; a wrong one is explained.

A wrong claim that follows rightly from the student's other figures is no new mistake, and nor is
one that repeats a slip which has been named. So one slip costs one mark.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from exactgam.errors import ExactgamError, InputError, LimitError, within
from exactgam.limits import MAX_CERTIFIED_DIGITS
from exactgam.reference.arithmetic.balls import Undecided
from exactgam.reference.fits.deviance import NoMinimiser
from exactgam.reference.verify.claims.judging import (
    Judgement,
    digits_shown,
    entries,
    judge,
    significant,
)
from exactgam.reference.verify.claims.paths import Claim, PathStep, Truths, flatten
from exactgam.reference.verify.claims.text import claim_text, true_text
from exactgam.reference.verify.mistakes.following import Follower, Place, place_of, written_figure
from exactgam.reference.verify.mistakes.slips import SLIPS
from exactgam.reference.verify.mistakes.worksheet import FAILURES
from exactgam.reference.verify.report import Mark, MarkVerdict
from exactgam.reference.verify.sheets import Sheet, Smoothers
from exactgam.reference.verify.truths.working import Effort, Working

_MOST_FAULTS = 4
_WHOLE = 9
"""A value with no more entries than this is shown whole."""

_FIRST = Effort(30)


def _efforts(claim: Claim) -> Iterator[Effort]:
    """Rising precisions. Balls refute a fraction quickly, but only rationals can confirm it."""
    yield from (_FIRST, Effort(120), Effort(120, "rational"), Effort(480))
    if (digits := min(digits_shown(claim.value) + 100, MAX_CERTIFIED_DIGITS)) > 480:
        yield Effort(digits)


class _Reason(NamedTuple):
    """Why a claim is wrong. If it `follows`, the `note` says from what.

    `carried` is the unrounded value that the student's working gave, where that is known.
    """

    follows: bool = False
    note: str | None = None
    slips: tuple[str, ...] = ()
    carried: object = None


class Marker:
    """Marks the claims on one sheet."""

    def __init__(self, sheet: Sheet, claims: Mapping[str, object]) -> None:
        self.sheet, self.claims = sheet, flatten(claims)
        self.wanted = frozenset(step.name for claim in self.claims for step in claim.path)
        self._trees: dict[tuple[type[Working], Effort], Truths] = {}
        self._attempts: dict[Claim, _Attempt] = {}
        self._reasons: dict[Claim, _Reason | None] = {}
        self._followers: dict[tuple[tuple[PathStep, ...], str], Follower | None] = {}
        self._named: dict[str, Claim] = {}

    def _tree(self, sheet: Sheet, working: type[Working], effort: Effort) -> dict[str, object]:
        def when(**changes: object) -> dict[str, object]:
            return self._tree(sheet.changed(changes), working, effort)

        return {**sheet.quantities(working, effort, self.wanted), "when": when}

    def _truths(self, working: type[Working], effort: Effort) -> Truths:
        if (key := (working, effort)) not in self._trees:
            self._trees[key] = Truths(self._tree(self.sheet, working, effort), effort.digits)
        return self._trees[key]

    def _attempt(self, claim: Claim, working: type[Working], effort: Effort) -> "_Attempt":
        """The claim against whichever of its right answers gives it the best verdict."""
        attempts = []
        for value, remark in self._truths(working, effort).answers(claim):
            attempts.append(_Attempt(judge(claim.value, value), value, remark, effort.digits))
            if attempts[-1].judgement.verdict == "holds":
                return attempts[-1]
        return next((a for a in attempts if a.judgement.verdict == "undecided"), attempts[0])

    def _decide(self, claim: Claim, working: type[Working]) -> "_Attempt":
        attempt = _Attempt(Judgement("undecided", []), None, None, 0)
        for effort in _efforts(claim):
            try:
                attempt = self._attempt(claim, working, effort)
            except NoMinimiser as reason:
                return _Attempt(judge(claim.value, None), None, str(reason), 0)
            except Undecided as cap:
                attempt = attempt if attempt.digits else replace(attempt, remark=str(cap))
            except LimitError:
                if not attempt.digits:
                    raise
            if attempt.judgement.verdict != "undecided":
                break
        return attempt

    def _judged(self, claim: Claim) -> "_Attempt":
        """A claim against the truth."""
        if claim not in self._attempts:
            with within(f"claims.{claim.label}"):
                self.sheet.check_known([s.name for s in claim.path if not s.key.isdecimal()])
                self._attempts[claim] = self._decide(claim, Working)
        return self._attempts[claim]

    def _by_sweep(self, claim: Claim) -> list[Claim]:
        """A list of `iterates` or `objectives` as one claim for each sweep; otherwise empty."""
        *table, last = claim.path
        point = "components" if isinstance(self.sheet, Smoothers) else "coefficients"
        name = {"iterates": point, "objectives": "objective"}.get(last.name)
        true, said = self._judged(claim).value, entries(claim.value)
        if not (name and isinstance(true, list) and true and len(said) == len(entries(true))):
            return []
        width, sweep = len(said) // len(true), PathStep("sweep", {})
        parts = [
            Claim(
                (*table, sweep, PathStep(str(k + 1), {}), PathStep(name, {})),
                said[k * width :][:width],
            )
            for k in range(len(true))
        ]
        with suppress(InputError):
            return [part for part in parts if self._judged(part)]
        return []

    @cached_property
    def _parts(self) -> dict[Claim, list[Claim]]:
        return {claim: self._by_sweep(claim) for claim in self.claims}

    @cached_property
    def _places(self) -> dict[Claim, Place]:
        every = [part for claim, parts in self._parts.items() for part in (claim, *parts)]
        return {claim: place_of(claim, self._truths(Working, _FIRST)) for claim in every}

    def _follower(self, place: Place) -> Follower | None:
        """None where the work cannot be followed: it is too large, or has no exact matrices."""
        if (scope := (place.when, repr(place.given))) not in self._followers:
            own = [(p, claim) for claim, p in self._places.items() if p[:2] == place[:2]]
            self._followers[scope] = None
            with suppress(InputError):
                follower = Follower(self.sheet, self._truths(Working, _FIRST), own, self._carried)
                self._followers[scope] = follower if follower.small else None
        return self._followers[scope]

    def _carried(self, claim: Claim) -> object:
        """The value that the student would have used in later steps. None while it is explained."""
        if (attempt := self._judged(claim)).judgement.verdict != "wrong":
            return attempt.value
        if (reason := self._reason(claim)) is None:
            return None
        with suppress(*FAILURES):
            return written_figure(claim.value) if reason.carried is None else reason.carried
        return None

    def _reason(self, claim: Claim) -> _Reason | None:
        if claim not in self._reasons:
            self._reasons[claim] = None
            self._reasons[claim] = self._explain(claim)
        return self._reasons[claim]

    def _explain(self, claim: Claim) -> _Reason:
        if isinstance(self._judged(claim).value, str):
            return _Reason()
        follower = self._follower(place := self._places[claim])
        if follower and (found := follower.following(place, claim)):
            labels = {p.key: c.label for p, c in follower.claims if not p.indices}
            sources = ", ".join(labels.get(key, key) for key in found.sources)
            note = f"it follows from your {sources}" + ", as rounded" * found.rounded
            return _Reason(True, note, (), None if found.guessed else found.figure)
        if slips := self._whole_slips(claim):
            return self._slipped(claim, slips, True)
        if parts := self._parts.get(claim):
            return self._explain_parts(parts)
        workings = follower.slips(place, claim) if follower else []
        for r in workings:  # The first of each has the fewest inputs taken as rounded.
            where = f" (in {r.slip_at})" * (r.slip_at not in (None, place.key))
            slips.setdefault(f"{r.slip}{where}", None if r.guessed else r.figure)
        return self._slipped(claim, slips, any(r.slip_at for r in workings))

    def _whole_slips(self, claim: Claim) -> dict[str, object]:
        found: dict[str, object] = {}
        for slip in (slip for slip in SLIPS if slip.fewest_digits <= significant(claim.value)):
            with suppress(ExactgamError):
                if claim.name in slip.keys and (attempt := self._decide(claim, slip)).explains:
                    found.setdefault(slip.text, attempt.value)
        return found

    def _slipped(self, claim: Claim, slips: Mapping[str, object], habit: bool) -> _Reason:
        """The `_Reason` for a claim that these slips explain.

        A slip of method (a `habit`) costs a mark only the first time. A repeat of it `follows`.
        """
        for text, value in slips.items() if habit else ():
            if first := self._named.get(text):
                return _Reason(True, f"it repeats the slip in {first.label}", (), value)
        self._named |= dict.fromkeys(slips if habit else (), claim)
        return _Reason(False, None, tuple(slips), next(iter(slips.values()), None))

    def _explain_parts(self, parts: list[Claim]) -> _Reason:
        wrong = [
            (k, p) for k, p in enumerate(parts, 1) if self._judged(p).judgement.verdict == "wrong"
        ]
        reasons = {k: self._reason(part) or _Reason() for k, part in wrong}
        if not (own := [k for k, reason in reasons.items() if not reason.follows]):
            return next(iter(reasons.values()), _Reason())._replace(carried=None)
        note = f"it goes wrong in sweep {' and '.join(map(str, own))}"
        note += ", and the rest follows" * (len(own) < len(reasons))
        return _Reason(False, note, reasons[own[0]].slips)

    def mark(self, claim: Claim) -> Mark:
        """The mark of one of `claims`."""
        attempt = self._judged(claim)
        verdict, written = attempt.judgement.verdict, claim_text(claim.value)
        if verdict == "holds":
            return Mark(claim.label, verdict, written, note=attempt.remark)
        digits = min(max(digits_shown(claim.value) + 2, 10), attempt.digits)
        right = true_text(attempt.value, digits) if attempt.digits or verdict == "wrong" else None
        reason = (self._reason(claim) if verdict == "wrong" else None) or _Reason()
        note = reason.note or attempt.note(claim, digits)
        graded: MarkVerdict = "follows" if reason.follows else verdict
        return Mark(claim.label, graded, written, right, note, reason.slips)


@dataclass(frozen=True)
class _Attempt:
    """A judgement against one right answer, which is certain to `digits` digits."""

    judgement: Judgement
    value: object
    remark: str | None
    digits: int

    @property
    def explains(self) -> bool:
        """Whether the claim is a slip's value. An undetermined one, or a bound, does not count."""
        known = any(value is not None for value in entries(self.value))
        return self.judgement.verdict == "holds" and known and self.remark is None

    def note(self, claim: Claim, digits: int) -> str | None:
        """Where a claim that does not hold goes wrong."""
        faults, count = self.judgement.faults, len(entries(self.value))
        if self.judgement.verdict == "undecided" and self.digits:
            return f"an enclosure certain to {self.digits} digits neither confirms nor refutes it"
        if self.value is not None and (said := len(entries(claim.value))) != count:
            return f"the number of entries is {count}, not {said}"
        if any(true is None for _, _, true in faults):
            return (
                self.remark or "the problem gives this no single value: see `unique` and `status`"
            )
        if count == 1 or not faults:
            return self.remark
        if not faults[0][0]:
            return "the entries are grouped differently"
        places = [
            "".join(f"[{k}]" for k in place) + f" is {true_text(true, digits)}" * (count > _WHOLE)
            for place, _, true in faults[:_MOST_FAULTS]
        ]
        more = ", …" * (len(faults) > _MOST_FAULTS)
        return f"{len(faults)} of {count} entries wrong: {', '.join(places)}{more}"
