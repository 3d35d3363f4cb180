"""A report in the order in which it is read, whatever it is then written as."""

from pathlib import PurePath

from exactgam.conformance.reports import findings
from exactgam.conformance.reports.entries import Report
from exactgam.conformance.reports.summary import Summary
from exactgam.conformance.running.records import STAGES, CheckInfo


class Section(Summary):
    """One run, with its findings laid out. `number` counts the runs from 1."""

    def __init__(self, report: Report, number: int, folder: PurePath) -> None:
        super().__init__(report.runs[number - 1])
        self.number = number
        self.shown = findings.shown(self, folder)
        self.places = {item.finding.id: place for place, item in enumerate(self.shown, 1)}


class Layout:
    """The sections of a report, whose commands reach its files by way of `folder`."""

    def __init__(self, report: Report, folder: PurePath) -> None:
        self.report, self.folder = report, folder
        self.sections = [Section(report, n, folder) for n in range(1, len(report.runs) + 1)]

    @property
    def stages(self) -> dict[str, list[CheckInfo]]:
        """The checks that any run was asked for, stage by stage."""
        checks = {check.name: check for run in self.report.runs for check in run.checks}.values()
        staged = {stage: [check for check in checks if check.stage == stage] for stage in STAGES}
        return {stage: checks for stage, checks in staged.items() if checks}
