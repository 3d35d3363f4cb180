"""A finding laid out for a reader: its problem, its numbers, and the ways to see it again."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any

from exactgam.conformance.cases.facts import dimension
from exactgam.conformance.records import text
from exactgam.conformance.records.runs import LEVELS, Comparison, Finding
from exactgam.conformance.reports import programs
from exactgam.conformance.reports.summary import Cell, State, Summary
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
        """The finding of another variant of the library under which this one is shown."""
        self.repeats: list[Shown] = []

    @cached_property
    def snippet(self) -> str | None:
        """The program that shows it with the library alone."""
        return programs.reproducer(self.finding)

    @property
    def ordinary(self) -> "Shown":
        """The finding on its most ordinary problem, whose level is the finding's."""
        return self.grown or self

    @property
    def is_fault(self) -> bool:
        """Whether it is more than a convention, a rounding or something the library owned up to."""
        refusal = self.finding.verdict == "refused" and not self.finding.diagnosis
        return self.finding.failed or refusal

    @property
    def harm(self) -> float:
        """About log₁₀ of the relative error that a user meets, by which findings are ranked.

        Each level beyond `everyday` counts as three digits. An error in a statistic counts as half
        a digit less than one in the fit, and an error that cannot be missed as one of 1%.
        """
        finding, shown = self.ordinary.finding, self.ordinary.comparison
        size = -2.0
        if shown and shown.digits is not None:
            size = -shown.digits - 0.5 * (shown.quantity not in ("fitted", "predicted"))
        return size - 3 * LEVELS.index(finding.level or "hard") - 100 * (not self.is_fault)

    def has_the_cause_of(self, other: "Shown") -> bool:
        """Whether another variant of the same release has this symptom with the same features."""
        one, two = self.summary.entry, other.summary.entry
        variants = one.key != two.key and one.version == two.version
        alike = self.finding.id == other.finding.id or self.finding.title == other.finding.title
        return variants and alike

    @property
    def error(self) -> str | None:
        """The size of the error in a user's terms."""
        if not (shown := self.comparison):
            return None
        if self.finding.topic == "choice":
            return self.finding.message
        if shown.standard_errors:
            return f"off by up to {text.rounded(shown.standard_errors, 2)} standard errors"
        row = rows(shown)[shown.worst]
        got, exact = text.told_apart(row.got, row.exact)
        key = "fitted" if shown.quantity.startswith("way:") else shown.quantity
        return f"{'an entry of ' * bool(row.place)}`{key}` is {got} for {exact}"

    @property
    def sentence(self) -> str:
        """The finding in one sentence."""
        return f"{self.finding.title.rstrip('.')}; {self.extent}."

    @property
    def extent(self) -> str:
        """On what data it was seen, how large it was there, and from what size it occurs."""
        example = self.ordinary
        where = f"{example.finding.level or 'the smallest'} data"
        where += f" ({text.counted(example.problem.rows, 'row')})"
        size = f"on {where}, {example.error}" if example.error else f"seen on {where}"
        threshold = self.finding.threshold and f"the minimal problem fails {self.finding.threshold}"
        return "; ".join(filter(None, [size, threshold]))

    @property
    def versions(self) -> str:
        """What a bug report must say that it was seen with."""
        shared = (item.summary.title for item in self.repeats)
        runtime = self.summary.entry.runtime
        return ", ".join([self.summary.title, *shared]) + f" ({runtime})" * bool(runtime)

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
        """The other problem that the answer is right for."""
        found = self.finding.diagnosis
        if not found or self.finding.verdict not in ("wrong", "convention"):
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
            self.sentence if self.grown or finding.threshold else None,
            finding.message,
            *(f"Warning: {warning}" for warning in finding.warnings),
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
