"""Marking a sheet's claims: the precision rises until each is decided, and slips are looked for."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from exactgam.errors import ExactgamError, InputError, LimitError
from exactgam.limits import MAX_CERTIFIED_DIGITS
from exactgam.reference.arithmetic.balls import Undecided
from exactgam.reference.fits.deviance import NoMinimiser
from exactgam.reference.verify.claims.judging import Judgement, digits_shown, entries, judge
from exactgam.reference.verify.claims.paths import Claim, Truths, flatten
from exactgam.reference.verify.claims.text import claim_text, true_text
from exactgam.reference.verify.mistakes.slips import SLIPS
from exactgam.reference.verify.report import Mark
from exactgam.reference.verify.sheets import Sheet
from exactgam.reference.verify.truths.working import Effort, Working

_MOST_FAULTS = 4
_WHOLE = 9
"""A value with no more entries than this is shown whole."""


def _efforts(claim: Claim) -> Iterator[Effort]:
    """Balls first. Only rationals can confirm a fraction, and are tried once it looks right."""
    yield from (Effort(30), Effort(120), Effort(120, "rational"), Effort(480))
    if (digits := min(digits_shown(claim.value) + 100, MAX_CERTIFIED_DIGITS)) > 480:
        yield Effort(digits)


class Marker:
    """Marks the claims on one sheet."""

    def __init__(self, sheet: Sheet, claims: Mapping[str, Any]) -> None:
        self.sheet, self.claims = sheet, flatten(claims)
        self.wanted = frozenset(step.name for claim in self.claims for step in claim.path)
        self._trees: dict[tuple[type[Working], Effort], Truths] = {}

    def _tree(self, sheet: Sheet, working: type[Working], effort: Effort) -> dict[str, Any]:
        def when(**changes: Any) -> dict[str, Any]:
            return self._tree(sheet.changed(changes), working, effort)

        return {**sheet.quantities(working, effort, self.wanted), "when": when}

    def _attempt(self, claim: Claim, working: type[Working], effort: Effort) -> "_Attempt":
        """The best verdict among the right answers; of equals, the first."""
        if (key := (working, effort)) not in self._trees:
            self._trees[key] = Truths(self._tree(self.sheet, working, effort), effort.digits)
        attempts = []
        for value, remark in self._trees[key].answers(claim):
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

    def _slips(self, claim: Claim) -> tuple[str, ...]:
        found = []
        for slip in SLIPS:
            with suppress(ExactgamError):
                if claim.name in slip.keys and self._decide(claim, slip).explains:
                    found.append(slip.text)
        return tuple(dict.fromkeys(found))

    def mark(self, claim: Claim) -> Mark:
        try:
            self.sheet.check_known([step.name for step in claim.path if not step.key.isdecimal()])
            attempt = self._decide(claim, Working)
        except InputError as error:
            raise type(error)(f"claims.{claim.label}: {error}") from None
        verdict, written = attempt.judgement.verdict, claim_text(claim.value)
        if verdict == "holds":
            return Mark(claim.label, verdict, written, note=attempt.remark)
        digits = min(max(digits_shown(claim.value) + 2, 10), attempt.digits)
        right = true_text(attempt.value, digits) if attempt.digits or verdict == "wrong" else None
        numeric = not isinstance(attempt.value, str)
        slips = self._slips(claim) if verdict == "wrong" and numeric else ()
        return Mark(claim.label, verdict, written, right, attempt.note(claim, digits), slips)


@dataclass(frozen=True)
class _Attempt:
    """A judgement against one right answer, which is certain to `digits` digits."""

    judgement: Judgement
    value: Any
    remark: str | None
    digits: int

    @property
    def explains(self) -> bool:
        """Whether a slip's value is the claim itself: not open, and not merely bounded by it."""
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
