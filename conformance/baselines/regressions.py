"""What a run has lost since an earlier one: cases that it passed, and digits."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from exactgam.conformance.records import text
from exactgam.conformance.records.entries import Entry, Regression, Report
from exactgam.conformance.records.runs import FAILING, Outcome, Run

Passes = Mapping[tuple[str, str], float | None]
"""The digits of each pass, by case and check."""

FULL_DIGITS = 14
"""Digits past these come and go with the order of a sum, so they are not compared."""

SLIP = 1
"""Digits that one case may lose to another BLAS or processor without counting at all."""

PLUNGE = 3
"""Digits whose loss in a single case is a regression."""

_RIGHT = ("pass", "convention")


def safe_passes(run: Run) -> Passes:
    """A run's passes, but for those so narrow that another machine's rounding could undo them."""
    return {
        (o.case, o.check): o.digits
        for o in run.outcomes
        if o.verdict == "convention"
        or (o.verdict == "pass" and (o.digits is None or o.digits >= run.digits + SLIP))
    }


def _fate(entry: Entry, outcomes: dict[str, Outcome], check: str) -> tuple[str, str] | None:
    """The check and verdict under which an earlier pass is lost, if it is and nothing else says so.

    A case that is not answered has one outcome, and a fit that is not right silences later checks.
    """
    spoilers = (o for o in outcomes.values() if o.verdict not in _RIGHT)
    if not (cause := outcomes.get(check) or next(spoilers, None)):
        return check, "left out of the reply"
    if cause.failed:
        hidden = entry.excuse(cause) and (cause.check == check or cause.verdict != "wrong")
        return (cause.check, cause.verdict) if hidden else None
    return (cause.check, cause.verdict) if cause.verdict in ("refused", "unsupported") else None


def lost_passes(
    entry: Entry, before: Passes, asked: Collection[str] | None
) -> Iterator[Regression]:
    """Passes that are now refused or unanswered, or that fail under cover of a known failure."""
    now: dict[str, dict[str, Outcome]] = defaultdict(dict)
    for outcome in entry.outcomes:
        now[outcome.case][outcome.check] = outcome
    # A failure may silence a whole check, but otherwise only a narrower description can.
    quiet = not (entry.interrupted or any(outcome.failed for outcome in entry.outcomes))
    heard = {outcome.check for outcome in entry.outcomes}
    lost: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for case, check in before:
        if asked is not None and check not in asked:
            continue
        if case in now and (fate := _fate(entry, now[case], check)):
            lost[fate][case] = None
        elif case not in now and quiet and check not in heard:
            lost[check, "outside what the subject declares"][case] = None
    for (check, verdict), cases in lost.items():
        some = f"{text.counted(len(cases), 'case')} that passed, such as {next(iter(cases))}"
        yield Regression(
            kind="new failure" if verdict in FAILING else "no longer answered",
            check=check,
            message=f"{some}, now {verdict}.",
        )


def lost_digits(entry: Entry, earlier: Run) -> Iterator[Regression]:
    """Checks in which one case lost many digits, or in which far more lost a digit than gained one.

    Rounding moves the digits of an ill-conditioned case either way, so it has no such drift.
    """
    before = {(o.case, o.check): o.digits for o in earlier.outcomes if o.verdict == "pass"}
    losses = defaultdict(list)
    for o in entry.outcomes:
        old = before.get((o.case, o.check))
        if old is not None and o.digits is not None and o.verdict in ("pass", "wrong"):
            loss = min(old, FULL_DIGITS) - min(o.digits, FULL_DIGITS)
            losses[o.check].append((loss, o.case, old, o.digits))
    for check, changes in losses.items():
        lost = sum(change[0] > SLIP for change in changes)
        gained = sum(change[0] < -SLIP for change in changes)
        most, case, old, new = max(changes)
        if most > PLUNGE or lost > 2 * gained + min(4, len(changes) // 2):
            message = (
                f"{lost} of {text.counted(len(changes), 'case')} lost more than a digit; "
                f"{case} fell from {text.digits(old)} to {text.digits(new)}."
            )
            yield Regression(kind="digits lost", check=check, message=message)


def compared(entry: Entry, saved: Report, asked: Collection[str] | None) -> Entry:
    """The entry with what it has lost since its subject's run in a saved report."""
    runs = [run for run in saved.runs if run.key == entry.key]
    if len(saved.runs) == 1:  # a lone run is the one that is meant, even if it was renamed since
        runs = list(saved.runs)
    cases = {outcome.case for outcome in entry.outcomes}
    shared = {len(cases & {o.case for o in run.outcomes}): run for run in runs}
    if not (most := max(shared, default=0)):
        why = f"the saved report has no run of {entry.key} with a case in common with this one."
        found = [Regression(kind="not comparable", message=why)]
    else:
        passes = {(o.case, o.check): o.digits for o in shared[most].outcomes if o.verdict in _RIGHT}
        found = [*lost_passes(entry, passes, asked), *lost_digits(entry, shared[most])]
    every = {(r.kind, r.check, r.check or r.message): r for r in (*entry.regressions, *found)}
    return entry.model_copy(update={"regressions": tuple(every.values())})
