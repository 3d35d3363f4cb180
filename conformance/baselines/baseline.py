"""Baselines: the failures that a project knows of, each with a reason, and the cases that pass."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from glob import escape
from typing import Final, Literal

from exactgam.conformance.baselines import regressions
from exactgam.conformance.records.entries import Entry, Known, Regression
from exactgam.errors import printable
from exactgam.values.schema import Record

FORMAT: Final = "exactgam-baseline/2"

_IDS_PER_LINE = 6


class Passed(Record):
    """Cases in which a subject passed the same checks. Both lists are words in a text."""

    subject: str
    checks: str
    cases: str


class Baseline(Record):
    """The content of a baseline file. Format 1 is format 2 without `fixed`.

    `fixed` holds the lines that no longer fail. They excuse nothing, and only keep their reasons.
    """

    format: Literal["exactgam-baseline/1", "exactgam-baseline/2"] = FORMAT
    known: tuple[Known, ...] = ()
    fixed: tuple[Known, ...] = ()
    passed: tuple[Passed, ...] = ()

    def joined(self, other: "Baseline") -> "Baseline":
        """Every line of both. Where both list the passes of a subject, this one's are taken."""
        subjects = {passed.subject for passed in self.passed}
        return Baseline(
            known=tuple(dict.fromkeys(self.known + other.known)),
            fixed=tuple(dict.fromkeys(self.fixed + other.fixed)),
            passed=(*self.passed, *(p for p in other.passed if p.subject not in subjects)),
        )

    def _lines(self, entry: Entry) -> list[Known]:
        return [known for known in self.known if fnmatchcase(entry.key, known.subject)]

    def _passes(self, entry: Entry) -> regressions.Passes:
        return {
            (case, check): None
            for passed in self.passed
            if passed.subject == entry.key
            for case in passed.cases.split()
            for check in passed.checks.split()
        }

    def judged(self, entry: Entry, asked: Collection[str] | None, find_stale: bool = True) -> Entry:
        """The entry with its known failures marked, and with what is new or stale as regressions.

        `asked` holds the checks that were run, if they were not all of them.
        """
        lines, failed = self._lines(entry), [o for o in entry.outcomes if o.failed]
        live = tuple(known for known in lines if any(map(known.covers, failed)))
        entry = entry.model_copy(update={"known": live})
        found = [*regressions.lost_passes(entry, self._passes(entry), asked)]
        if entry.whole and find_stale:
            found += [_stale(k) for k in lines if k not in live and _looked_for(k, asked)]
        return entry.model_copy(update={"regressions": (*entry.regressions, *found)})

    def updated(self, entry: Entry) -> "Baseline":
        """The baseline that a whole run would meet. No line is dropped, so no reason is lost."""
        failed, subject = [o for o in entry.outcomes if o.failed], escape(entry.key)

        def live(line: Known) -> bool:
            return fnmatchcase(entry.key, line.subject) and any(map(line.covers, failed))

        stale = [line for line in self.known if line.subject == subject and not live(line)]
        returned = list(filter(live, self.fixed))
        known = [*(line for line in self.known if line not in stale), *returned]
        covering = list(filter(live, known))
        new = {o.finding for o in failed if not any(line.covers(o) for line in covering)}
        known += [
            Known(subject=subject, finding=escape(finding.id), reason=printable(finding.title))
            for finding in entry.findings
            if finding.id in new
        ]
        return Baseline(
            known=tuple(known),
            fixed=(*(line for line in self.fixed if line not in returned), *stale),
            passed=(*(p for p in self.passed if p.subject != entry.key), *_passed(entry)),
        )


def _looked_for(known: Known, asked: Collection[str] | None) -> bool:
    """Whether the run would have met the failure, were it still there."""
    return asked is None or known.check in asked


def _stale(known: Known) -> Regression:
    names = (f"{key} {name}" for key in ("finding", "check") if (name := dict(known)[key]) != "*")
    message = f"the baseline lists {' in '.join(names) or 'any failure'}, which does not fail"
    return Regression(kind="stale", message=f"{message}. Remove it ({known.reason}).")


def _passed(entry: Entry) -> Iterator[Passed]:
    checks, cases = defaultdict(list), defaultdict(list)
    for case, check in regressions.safe_passes(entry):
        checks[case].append(check)
    for case, names in sorted(checks.items()):
        cases[" ".join(sorted(names))].append(case)
    for words, ids in sorted(cases.items()):
        rows = (" ".join(ids[k : k + _IDS_PER_LINE]) for k in range(0, len(ids), _IDS_PER_LINE))
        yield Passed(subject=entry.key, checks=words, cases="\n".join(rows))
