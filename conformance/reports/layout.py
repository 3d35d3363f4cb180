"""A report in the order in which it is read, whatever it is then written as."""

from pathlib import PurePath

from exactgam.conformance.records.entries import Report
from exactgam.conformance.records.runs import STAGES, CheckInfo
from exactgam.conformance.reports import changes, findings
from exactgam.conformance.reports.summary import Summary

MOST_HARMFUL = 3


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
    def most_harmful(self) -> list[findings.Shown]:
        """The findings for its headline."""
        return [item for item in self.shown if item.is_fault][:MOST_HARMFUL]


class Layout:
    """The sections of a report, whose commands reach its files by way of `folder`."""

    def __init__(self, report: Report, folder: PurePath) -> None:
        self.report, self.folder = report, folder
        self.sections = [Section(report, n, folder) for n in range(1, len(report.runs) + 1)]
        for variants in self.libraries.values():
            _link_repeats(variants)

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
    """Show a fault that several variants of one release share once, where it does most harm."""
    kept: list[findings.Shown] = []
    for item in sorted((i for s in variants for i in s.shown), key=lambda item: -item.harm):
        item.same_as = next((first for first in kept if first.has_the_cause_of(item)), None)
        if item.same_as:
            item.same_as.repeats.append(item)
        else:
            kept.append(item)
