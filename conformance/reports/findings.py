"""A finding laid out for a reader: its problem, its numbers, and the ways to see it again."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any

from exactgam.conformance.cases.facts import dimension
from exactgam.conformance.reports import text
from exactgam.conformance.reports.summary import Cell, State, Summary
from exactgam.conformance.running import snippets
from exactgam.conformance.running.records import Comparison, Finding
from exactgam.conformance.subjects.wire import plain_data
from exactgam.io import problem_files
from exactgam.problem import Problem
from exactgam.terms import BaseTerm

FOLDER = "problems"
MOST_ROWS = 8


@dataclass(frozen=True)
class Row:
    """One entry of a quantity. `place` counts from 1, and is None for a scalar."""

    place: int | None
    exact: float | None
    got: float | None
    allowed: float

    @property
    def error(self) -> float | None:
        """The distance between the two values, where there are two."""
        return None if self.exact is None or self.got is None else abs(self.got - self.exact)

    @property
    def off(self) -> bool:
        """Whether the error is past what is allowed, as that of NaN is."""
        return self.error is not None and not self.error <= self.allowed

    @property
    def texts(self) -> tuple[str, str, str, str, str]:
        """The place, the right value, the subject's, the error and the allowed error."""
        error = "" if self.error is None else f"{self.error:.2g}".replace("nan", "NaN")
        values = text.number(self.exact), text.number(self.got)
        return str(self.place or ""), *values, error, f"{self.allowed:.2g}"


def rows(comparison: Comparison) -> list[Row]:
    """Every entry of a comparison."""
    entries = zip(comparison.exact, comparison.got, comparison.allowed, strict=False)
    several = len(comparison.exact) > 1
    return [Row(place if several else None, *entry) for place, entry in enumerate(entries, 1)]


class Shown:
    """A finding of a run whose report is in `folder`, as that is reached from where it was run."""

    def __init__(self, summary: Summary, finding: Finding, folder: PurePath) -> None:
        self.summary, self.finding, self.folder = summary, finding, folder
        self.cell: Cell = summary.findings[finding.id]
        self.problem = Problem.parse(finding.problem)
        self.comparison = next(iter(finding.comparisons), None)
        self.snippet = snippets.reproducer(finding)

    @property
    def state(self) -> State:
        """`fail` or `known`; `convention`; or `ungraded` for a refusal that fails nothing."""
        return self.cell.state

    @property
    def badge(self) -> str:
        """The verdict, and whether a baseline expects it."""
        return self.finding.verdict + ", known" * (self.state == "known")

    @cached_property
    def graded(self) -> Problem:
        """The problem at the terms that the subject said it used."""
        if self.finding.terms is None:
            return self.problem
        # Where the choice of λ is at fault, the right answer is a choice too.
        options = self.problem.options if self.finding.stage == "selection" else None
        graded = self.problem.replace(terms=self.finding.terms, options=options)
        return self.problem if graded.terms == self.problem.terms else graded

    @cached_property
    def files(self) -> dict[str, str]:
        """The problem as it was posed and, if that is another, as it was graded, by file name.

        A name ends in a hash of the content, so two problems never share one.
        """
        stem = f"{FOLDER}/{text.slug(self.summary.entry.key)}-{text.slug(self.finding.id)}"
        texts = map(problem_files.dumps, (self.problem, self.graded))
        return {f"{stem}-{digest(content.encode())}.json": content for content in texts}

    @property
    def commands(self) -> list[str]:
        """One that grades the subject on the problem again, and one that solves it exactly."""
        entry, paths = self.summary.entry, [str(self.folder / name) for name in self.files]
        paths = [f"./{path}" if path.startswith("-") else path for path in paths]
        replay = [*(entry.arguments or ()), "--replay", paths[0], "--digits", str(entry.digits)]
        commands = [["check", *replay]] * (entry.arguments is not None) + [["solve", paths[-1]]]
        return [text.command(["exactgam", *words]) for words in commands]

    @property
    def size(self) -> str:
        """`3 rows, 6 coefficients`."""
        size = dimension(self.graded.explicit())
        return f"{text.counted(self.problem.rows, 'row')}, {text.counted(size, 'coefficient')}"

    @property
    def model(self) -> list[str]:
        """The model in words: its family, and then each term."""
        problem = self.graded
        head = [f"{problem.family}, {problem.link} link"]
        head += ["no intercept"] * (not problem.intercept)
        head += [f"{key} {v}" for key in ("weights", "offset") if (v := getattr(problem, key))]
        head += map(_plain, filter(None, [plain_data(self.problem.options)]))
        return [", ".join(head), *map(_term, problem.terms)]

    @property
    def tables(self) -> dict[str, dict[str, list[str]]]:
        """The data, and any rows to predict at, as text."""
        tables = {"data": self.problem.data, "predict": self.problem.predict}
        return {
            title: {name: list(map(_plain, column)) for name, column in table.items()}
            for title, table in tables.items()
            if table
        }

    @property
    def rows(self) -> list[Row]:
        """The entries of the failing quantity that lie around the worst one."""
        if not self.comparison:
            return []
        every = rows(self.comparison)
        start = max(0, min(self.comparison.worst - MOST_ROWS // 2, len(every) - MOST_ROWS))
        return every[start : start + MOST_ROWS]

    @property
    def worst(self) -> str | None:
        """The worst entry in one line."""
        if not self.comparison:
            return None
        place, exact, got, _, allowed = rows(self.comparison)[self.comparison.worst].texts
        name = self.comparison.quantity + f", entry {place}," * bool(place)
        return f"{name} is {got}; the right value is {exact} ± {allowed}"

    @property
    def diagnosis(self) -> str | None:
        """The other problem that the answer is right for."""
        if not (found := self.finding.diagnosis):
            return None
        declared = "which the adapter declares" if found.declared else "which is not declared"
        summary = "" if found.summary in self.finding.title else f": {found.summary}"
        return (
            f"To {text.digits(found.digits)} digits this is the exact answer to another problem "
            f"({found.name}, {declared}){summary}."
        )

    @property
    def plain(self) -> str:
        """The whole finding as plain text, with the problem file."""
        finding, size = self.finding, f"Minimal problem ({self.size}):"
        parts = [
            f"{self.badge}: {finding.title} [{finding.id}]",
            self.worst,
            finding.message,
            self.diagnosis,
            *(f"Known: {reason}" for reason in self.cell.reasons),
            size,
            next(iter(self.files.values())).rstrip(),
        ]
        return text.lines("\n".join(filter(None, parts)))


def digest(content: bytes) -> str:
    """The end of the name of a problem file with this content."""
    return hashlib.sha256(content).hexdigest()[:8]


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key.replace('lambda', 'λ =')} {_plain(v)}" for key, v in value.items())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_plain, value))}]"
    return value if isinstance(value, str) else text.number(value)


def _term(term: BaseTerm) -> str:
    keys = {k: v for k, v in plain_data(term).items() if k not in ("basis", "x", "columns", "by")}
    return f"{term.label} {_plain(keys)}".strip()


def shown(summary: Summary, folder: PurePath) -> list[Shown]:
    """A run's findings: those that fail it first, and otherwise in the run's own order."""
    findings = [Shown(summary, finding, folder) for finding in summary.entry.findings]
    return sorted(findings, key=lambda item: (item.state != "fail", not item.finding.failed))


def failure(cell: Cell, findings: list[Shown], commands: bool = True) -> str:
    """Why a check failed, with the minimal problem of each cause: the text of a failed test."""
    parts = []
    for item in findings:
        if item.finding.id in cell.findings and (item.finding.failed or cell.regressions):
            parts.append("\n".join([item.plain, *(item.commands if commands else ())]))
    return "\n\n".join(parts)
