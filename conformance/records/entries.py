"""A report is a list of entries: runs, each with its command and what a baseline made of it."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from exactgam.conformance.records.runs import Outcome, Run
from exactgam.conformance.specs import library_named
from exactgam.errors import InputError
from exactgam.values.schema import Record


class Known(Record):
    """A line of a baseline: failures that are expected, and why. `*` matches any text."""

    subject: str = "*"
    finding: str = "*"
    check: str = "*"
    reason: str

    @model_validator(mode="after")
    def _specific(self) -> Self:
        if not {"finding", "check"} & self.model_fields_set:
            raise InputError("name a `finding`, a `check` or both")
        if not self.reason.strip():
            raise InputError("give a `reason`")
        return self

    def covers(self, outcome: Outcome) -> bool:
        """Whether this line names the outcome's check and finding."""
        finding = outcome.finding or ""
        return fnmatchcase(finding, self.finding) and fnmatchcase(outcome.check, self.check)


class Regression(Record):
    """A way in which a run is worse than, or out of step with, a baseline or a saved report."""

    kind: Literal["new failure", "no longer answered", "digits lost", "stale", "not comparable"]
    message: str
    check: str | None = None


class Entry(Run):
    """A run as a report holds it.

    - `arguments`: the words that name the subject after `exactgam check`, if any can
    - `settings`: the options that, after those words, pose the same cases again
    - `environment`: the versions of exactgam and Python, and the kind of machine
    - `known`: the lines of the baseline that cover some outcome of this run
    """

    arguments: tuple[str, ...] | None = None
    settings: tuple[str, ...] = ()
    date: str = ""
    environment: str = ""
    known: tuple[Known, ...] = ()
    regressions: tuple[Regression, ...] = ()

    @property
    def key(self) -> str:
        """What the subject is called in any version, and whichever way it is reached."""
        library = library_named(self.subject)
        return library[0] if library else self.name or self.subject

    def excuse(self, outcome: Outcome) -> str | None:
        """The baseline's reason for an outcome's failure, if it gives one."""
        return next((known.reason for known in self.known if known.covers(outcome)), None)

    @property
    def whole(self) -> bool:
        """Whether the adapter worked, the run finished, and something was graded."""
        return self.graded and not (self.broken or self.interrupted)

    @property
    def passed(self) -> bool:
        """Whether the run is whole and conclusive, with no regression and no unknown failure."""
        failed = any(o.failed and not self.excuse(o) for o in self.outcomes)
        return self.whole and self.conclusive and not (failed or self.regressions)


@dataclass(frozen=True, repr=False)
class Report:
    """The runs of some subjects. It is true if all of them passed.

    `not_run` gives the reason for each that could not start, and `folder` is where it was written.
    """

    runs: tuple[Entry, ...] = ()
    not_run: dict[str, str] = field(default_factory=dict)
    folder: Path | None = field(default=None, compare=False)

    @property
    def passed(self) -> bool:
        """Whether every subject ran and passed."""
        return bool(self.runs) and not self.not_run and all(run.passed for run in self.runs)

    def __bool__(self) -> bool:
        """`assert exactgam.check(fit)` must not hold for a subject that failed."""
        return self.passed

    def __repr__(self) -> str:
        runs = (f"{run.key} {'passed' if run.passed else 'failed'}" for run in self.runs)
        return f"<Report: {', '.join([*runs, *(f'{name} not run' for name in self.not_run)])}>"
