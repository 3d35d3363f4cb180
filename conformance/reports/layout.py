"""A report in the order in which it is read, whatever it is then written as."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from exactgam.conformance.records.entries import Report
from exactgam.conformance.records.runs import STAGES, CheckInfo
from exactgam.conformance.reports import changes, findings
from exactgam.conformance.reports.summary import Summary
from exactgam.conformance.running import merging

MOST_HARMFUL = 3

_NO_FAULTS: dict[merging.Kind, str] = {
    "refusal": "Unusual input that it refuses",
    "admitted": "Failures that it warns of",
    "documented": "Documented behaviour",
    "rounding": "Rounding and stopping rules",
}
"""The heading of each kind of finding that is no fault."""


def of_kind(items: Iterable[findings.Shown], kind: merging.Kind) -> list[findings.Shown]:
    """The findings of one kind: the most harmful first, and last those that a baseline lists."""
    chosen = (item for item in items if item.kind == kind)
    return sorted(chosen, key=lambda item: (item.state == "known", -item.harm, -item.cases))


def most_harmful(items: Sequence[findings.Shown]) -> list[findings.Shown]:
    """The findings for a headline."""
    return [*of_kind(items, "fault"), *of_kind(items, "adapter")][:MOST_HARMFUL]


def no_faults(items: Sequence[findings.Shown]) -> dict[str, list[findings.Shown]]:
    """The findings that are no faults, under the heading of each kind."""
    return {heading: some for kind, heading in _NO_FAULTS.items() if (some := of_kind(items, kind))}


class Section(Summary):
    """One run, with its findings laid out. `number` counts the runs from 1."""

    def __init__(self, report: Report, number: int, folder: PurePath) -> None:
        super().__init__(report.runs[number - 1])
        self.number = number
        self.shown = findings.shown(self, folder)
        self.places = {item.finding.id: place for place, item in enumerate(self.shown, 1)}

    @property
    def own(self) -> list[findings.Shown]:
        """Its findings, but for those that are shown under another variant of the library."""
        return [item for item in self.shown if not item.same_as]

    @property
    def faults(self) -> list[findings.Shown]:
        """Those of its own findings that call for a mend, in the library or in its adapter."""
        return [*of_kind(self.own, "adapter"), *of_kind(self.own, "fault")]

    @property
    def no_faults(self) -> dict[str, list[findings.Shown]]:
        """The rest of its own findings, under the heading of each kind."""
        return no_faults(self.own)

    @property
    def most_harmful(self) -> list[findings.Shown]:
        """The findings for its own headline, each cause once."""
        once = {item.same_as or item: item for item in self.shown[::-1]}
        return most_harmful([item for item in self.shown if item in once.values()])


class Layout:
    """The sections of a report, whose commands reach its files by way of `folder`."""

    def __init__(self, report: Report, folder: PurePath) -> None:
        self.report, self.folder = report, folder
        self.sections = [Section(report, n, folder) for n in range(1, len(report.runs) + 1)]
        for variants in self.releases:
            _link_repeats(variants)

    @property
    def releases(self) -> list[list[Section]]:
        """The sections of each release. A second run of a variant stands apart, to be compared."""
        found: dict[object, list[Section]] = {}
        seen: Counter[object] = Counter()
        for section in self.sections:
            entry = section.entry
            seen[name := (entry.key, entry.version)] += 1
            found.setdefault((entry.library or entry.key, entry.version, seen[name]), []).append(
                section
            )
        return list(found.values())

    @property
    def headlines(self) -> list[tuple[list[Section], list[findings.Shown]]]:
        """The variants of each release, and the most harmful of all their findings."""
        return [(v, most_harmful([item for s in v for item in s.own])) for v in self.releases]

    @property
    def libraries(self) -> dict[str, list[Section]]:
        """The sections of each library, of which a library with several solvers has several."""
        found: dict[str, list[Section]] = {}
        for section in self.sections:
            found.setdefault(section.entry.library or section.entry.key, []).append(section)
        return found

    @property
    def stages(self) -> dict[str, list[CheckInfo]]:
        """The checks that judged something in any run, stage by stage."""
        heard = {
            name for section in self.sections for name, cell in section.checks.items() if cell.heard
        }
        every = {check.name: check for run in self.report.runs for check in run.checks}.values()
        staged = {s: [c for c in every if c.stage == s and c.name in heard] for s in STAGES}
        return {stage: checks for stage, checks in staged.items() if checks}

    @property
    def changes(self) -> dict[str, list[str]]:
        """What changed between each run and the one before it of the same subject, by heading."""
        last: dict[str, Section] = {}
        found = {}
        for section in self.sections:
            old, entry = last.get(section.entry.key), section.entry
            if old and (old.title, old.entry.subject) != (section.title, entry.subject):
                found[f"From {old.title} to {section.title}"] = changes.described(old.entry, entry)
            last[entry.key] = section
        return found


def _link_repeats(variants: list[Section]) -> None:
    """Show a cause that several variants of one release share once, where it does most harm."""

    def is_unchecked(item: findings.Shown) -> bool:
        """A basis of the library's own leaves some programs with no check, so these go last."""
        return item.summary.entry.own_basis and not (item.program and item.program.check)

    items = sorted((item for section in variants for item in section.shown), key=is_unchecked)
    for lead, *others in merging.by_cause([item.finding for item in items]):
        for place in others:
            items[place].same_as = items[lead]
            items[lead].repeats.append(items[place])
