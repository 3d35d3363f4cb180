"""A finding laid out for a reader: its problem, its numbers, and the ways to see it again."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any

from exactgam.conformance.cases.facts import dimension
from exactgam.conformance.checks.selection import SHORTCUTS
from exactgam.conformance.grading.variants import VARIANTS
from exactgam.conformance.records import text
from exactgam.conformance.records.runs import Comparison, Finding
from exactgam.conformance.reports import programs, sentences
from exactgam.conformance.reports.summary import Cell, State, Summary
from exactgam.conformance.running import merging
from exactgam.conformance.subjects.wire import plain_data
from exactgam.io import problem_files
from exactgam.problem import Problem
from exactgam.terms import BaseTerm

FOLDER = "problems"
MOST_ROWS = 8
SHORT_ROWS = 40
OTHER_SYMPTOMS = "Other failures on like input, which are counted here but may have another cause"

_OTHER_PROBLEMS = {*VARIANTS, *merging.FITTED_CONSTANTS}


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

    def __init__(
        self, summary: Summary, finding: Finding, folder: PurePath, prefix: str = ""
    ) -> None:
        """`prefix` starts the names of its problem files."""
        self._prefix = prefix
        self.summary, self.finding, self.folder = summary, finding, folder
        self.cell: Cell = summary.findings[finding.id]
        self.problem = Problem.parse(finding.problem)
        self.comparison = next(iter(finding.comparisons), None)
        self.graded = finding.graded()
        grown = finding.grown
        self.grown = grown and Shown(summary, grown, folder, f"{grown.level}-")
        self.same_as: Shown | None = None
        """The finding with the same cause, in any variant of the library, that stands for this."""
        self.repeats: list[Shown] = []

    @cached_property
    def program(self) -> programs.Program | None:
        """The program that shows it with the library alone."""
        return programs.program(self.finding, self.summary.entry.own_basis)

    @property
    def ordinary(self) -> "Shown":
        """The finding on its most ordinary problem, whose level is the finding's."""
        return self.grown or self

    @property
    def exhibit(self) -> "Shown":
        """The problem for a report with only one: the most ordinary, if that is short."""
        return self.ordinary if self.ordinary.problem.rows <= SHORT_ROWS else self

    @property
    def kind(self) -> merging.Kind:
        """Whether it is a fault, and if not, why not."""
        return merging.kind(self.finding)

    @property
    def harm(self) -> float:
        """The harm of its worst symptom."""
        found = (f for item in (self, *self.repeats) for f in (item.finding, *item.finding.also))
        return max(map(merging.harm, found))

    @property
    def other_symptoms(self) -> list[str]:
        """A sentence for each other way in which the cause shows."""

        def claim(finding: Finding) -> object:
            return (finding.id, finding.blamed) if finding.blamed else finding.title

        told = {claim(self.finding): ""}
        for item in (self, *self.repeats):
            variant = f"With {item.summary.entry.key}: " * (item.summary is not self.summary)
            for other in (item.finding, *item.finding.also):
                if merging.adds_to(self.finding, other):
                    told.setdefault(claim(other), variant + sentences.sentence(other))
        return list(filter(None, told.values()))

    @property
    def cases(self) -> int:
        """The number of cases with this cause, in every variant of the library."""
        return sum(len(item.finding.cases) for item in (self, *self.repeats))

    @property
    def error(self) -> str | None:
        """The size of the error in a user's terms."""
        return sentences.error(self.finding)

    @property
    def sentence(self) -> str:
        """The finding in one sentence."""
        return sentences.sentence(self.finding)

    @property
    def extent(self) -> str:
        """On what data it was seen, how large it was there, and from what size it occurs."""
        return sentences.extent(self.finding)

    @property
    def brief(self) -> str:
        """One sentence for a finding that is no fault, with what the library says or documents."""
        finding = self.finding
        named, sources = finding.diagnosis, self.summary.entry.sources
        cited = (sources.get(name) for name in named.name.split("+")) if named else ()
        said = [
            *cited,
            finding.outside_contract,
            finding.message if self.kind == "admitted" else "",
        ]
        because = "; ".join(text.clipped(" ".join(words.split()), 200) for words in said if words)
        # An answer that was warned of may be off for other reasons too, so it is given no size.
        size = f", such as one on which {self.error}" * bool(self.error and self.kind != "admitted")
        cases = text.counted(self.cases, "case")
        title = finding.title
        if self.kind == "refusal":  # its message is its own account of the cause
            title = title.partition(": ")[2] or title
        return f"{title.rstrip('.')}{f' ({because})' * bool(because)}: {cases}{size}."

    @property
    def caveat(self) -> str | None:
        """What the title does not claim."""
        if self.finding.settled or not self.comparison:
            return None
        return "The experiments did not settle which feature of the problem brings it about."

    @property
    def versions(self) -> str:
        """What a bug report must say that it was seen with."""
        alike = (
            item
            for item in (self, *self.repeats)
            if self.finding.id in (f.id for f in (item.finding, *item.finding.also))
        )
        titles = dict.fromkeys(item.summary.title for item in alike)
        runtime = self.summary.entry.runtime
        return ", ".join(titles) + f" ({runtime})" * bool(runtime)

    @property
    def state(self) -> State:
        """`fail` or `known`; `convention`; or `ungraded` for a refusal that fails nothing."""
        return self.cell.state

    @property
    def badge(self) -> str:
        """The verdict, and whether a baseline expects it."""
        return self.finding.verdict + ", known" * (self.state == "known")

    @cached_property
    def files(self) -> dict[str, str]:
        """The problem as it was posed and, if that is another, as it was graded, by file name.

        A name ends in a hash of the content, so two problems never share one.
        """
        name = f"{text.slug(self.summary.entry.key)}-{text.slug(self.finding.id)}"
        stem = f"{FOLDER}/{self._prefix}{name}"
        texts = map(problem_files.dumps, (self.problem, self.graded))
        return {f"{stem}-{digest(content.encode())}.json": content for content in texts}

    @property
    def commands(self) -> list[str]:
        """One that grades the subject on the problem again, and one that solves it exactly."""
        entry, paths = self.summary.entry, [str(self.folder / name) for name in self.files]
        paths = [f"./{path}" if path.startswith("-") else path for path in paths]
        replay = [*(entry.arguments or ()), "--replay", paths[0], "--digits", str(entry.digits)]
        commands = [["check", *replay]] * (entry.arguments is not None)
        commands += [["solve", paths[-1]]] * (not entry.own_basis)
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
        """How the named cause was established."""
        found = self.finding.diagnosis
        if not found or self.finding.verdict not in ("wrong", "convention", "crashed"):
            return None
        summary = "" if found.summary in self.finding.title else f": {found.summary}"
        if self.finding.topic == "choice" and found.name in VARIANTS:
            return f"The chosen λ is the optimum of another criterion ({found.name}){summary}."
        if self.finding.topic == "choice" and found.name in SHORTCUTS:
            return None
        if not set(found.name.split("+")) <= _OTHER_PROBLEMS:
            return f"With that taken out of the library, the error goes ({found.name}){summary}."
        declared = "which the adapter declares" if found.declared else "which is not declared"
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
            self.sentence if self.grown or finding.threshold else None,
            finding.message,
            *(f"Warning: {warning}" for warning in finding.warnings),
            self.diagnosis,
            *(f"Also: {other}" for other in self.other_symptoms),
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
    """A run's findings: the most harmful first, and last those that a baseline lists."""
    findings = [Shown(summary, finding, folder) for finding in summary.entry.findings]
    return sorted(findings, key=lambda item: (item.state == "known", -item.harm))


def failure(cell: Cell, findings: list[Shown], commands: bool = True) -> str:
    """Why a check failed, with the minimal problem of each cause: the text of a failed test."""
    parts = []
    for item in findings:
        if item.finding.id in cell.findings and (item.finding.failed or cell.regressions):
            parts.append("\n".join([item.plain, *(item.commands if commands else ())]))
    return "\n\n".join(parts)
