"""A run tallied by check, stage and group. Every kind of report takes its verdicts from here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median_low
from typing import Literal

from exactgam.conformance.records import text
from exactgam.conformance.records.entries import Entry, Regression
from exactgam.conformance.records.runs import (
    GRADED,
    GROUPS,
    LEVELS,
    STAGES,
    VERDICTS,
    Outcome,
    Verdict,
)
from exactgam.conformance.subjects.libraries import LIBRARIES, PythonLibrary

State = Literal["fail", "known", "convention", "pass", "ungraded"]


@dataclass(frozen=True)
class Cell:
    """Some outcomes, summed up. `known` is the state of failures that a baseline gives reasons for.

    `least` and `median` are the digits of the answers that were graded against the stated problem.
    """

    state: State
    counts: dict[Verdict, int]
    failures: int
    cases: int
    failing_cases: int
    least: float | None
    median: float | None
    findings: tuple[str, ...]
    reasons: tuple[str, ...]
    regressions: tuple[Regression, ...]
    grown: int = 0
    """For a level at which no drawn case fails, the failing findings that were grown to it."""

    @property
    def tally(self) -> str:
        """`38 pass, 2 wrong`."""
        return ", ".join(f"{n:,} {verdict}" for verdict, n in self.counts.items()) or "no case"

    @property
    def heard(self) -> bool:
        """Whether it has anything to show."""
        return bool(self.cases or self.regressions)

    @property
    def result(self) -> str:
        """`fails in 3 of 40 cases, median 8.2 digits`, with the least digits if none fails."""
        cases = text.counted(self.cases, "case")
        usual = f", median {text.digits(self.median)} digits" * (self.median is not None)
        if self.failing_cases:
            return f"fails in {self.failing_cases:,} of {cases}{usual}"
        if self.grown:
            grown = text.counted(self.grown, "grown finding")
            return f"no failure in {cases}, but in {grown}{usual}"
        if self.state == "ungraded":
            return "nothing graded"
        least = f", at least {text.digits(self.least)}" * (self.least is not None)
        refused = f" ({n:,} refused)" if (n := self.counts.get("refused")) else ""
        return f"no failure in {cases}{refused}{usual}{least}"

    @property
    def brief(self) -> str:
        """What fits in a square of the matrix: the failures, or else the least digits."""
        if self.failures:
            return f"{self.failures}/{sum(self.counts.values())}"
        if self.state == "pass":
            partly = "*" * bool({"refused", "undecided"} & set(self.counts))
            return ("pass" if self.least is None else text.digits(self.least)) + partly
        return "regressed" if self.regressions else self.state


def _cell(entry: Entry, outcomes: Sequence[Outcome], regressions: Iterable[Regression]) -> Cell:
    counts, regressions = Counter(o.verdict for o in outcomes), tuple(regressions)
    excuses = [entry.excuse(o) for o in outcomes if o.failed]
    digits = [o.digits for o in outcomes if o.verdict in ("pass", "wrong") and o.digits is not None]
    states: dict[State, object] = {
        "fail": regressions or None in excuses,
        "known": excuses,
        "convention": counts["convention"],
        "pass": GRADED & set(counts),
        "ungraded": True,
    }
    findings = Counter(o.finding for o in outcomes if o.finding)
    failing = {o.finding for o in outcomes if o.failed}
    return Cell(
        state=next(state for state, holds in states.items() if holds),
        counts={verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]},
        failures=len(excuses),
        cases=len({o.case for o in outcomes if o.verdict != "unsupported"}),
        failing_cases=len({o.case for o in outcomes if o.failed}),
        least=min(digits, default=None),
        median=median_low(digits) if digits else None,
        findings=tuple(sorted(findings, key=lambda f: (f not in failing, -findings[f]))),
        reasons=tuple(dict.fromkeys(filter(None, excuses))),
        regressions=regressions,
    )


class Summary:
    """An entry's cells: one for each check, stage, group, level and finding, and the total."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.total = _cell(entry, entry.outcomes, entry.regressions)
        self.checks = self._by("check", [check.name for check in entry.checks])
        self.stages = self._by("stage", STAGES)
        self.groups = self._by("group", GROUPS)
        self.levels = {
            name: self._with_grown(name, cell)
            for name, cell in self._by("level", LEVELS).items()
            if cell.heard
        }
        self.findings = self._by("finding", [finding.id for finding in entry.findings])

    def _with_grown(self, level: str, cell: Cell) -> Cell:
        grown = [f for f in self.entry.findings if f.failed and (f.grown or f).level == level]
        if cell.failing_cases or not grown:
            return cell
        return replace(cell, grown=len(grown), state="known" if self.entry.passed else "fail")

    def _by(self, field: str, names: Iterable[str]) -> dict[str, Cell]:
        outcomes = defaultdict(list)
        regressions: dict[str | None, list[Regression]] = defaultdict(list)
        for outcome in self.entry.outcomes:
            outcomes[getattr(outcome, field)].append(outcome)
        for check in self.entry.checks:
            name = {"check": check.name, **dict(check)}.get(field)
            regressions[name] += [r for r in self.entry.regressions if r.check == check.name]
        return {name: _cell(self.entry, outcomes[name], regressions[name]) for name in names}

    @property
    def title(self) -> str:
        """The subject with its version. An emulated device is never named without saying so."""
        version = self.entry.version if self.entry.version != "unknown" else None
        words = self.entry.arguments or ()
        python = f"in {words[2]}" if words[1:2] == ("--python",) else None
        emulation = "(emulation)" * self.emulated
        return " ".join(filter(None, [self.entry.key, version, python, emulation]))

    @property
    def emulated(self) -> bool:
        """Whether the subject says that it ran on an emulation of its hardware."""
        return "emulat" in (self.entry.hardware or "").lower()

    @property
    def result(self) -> str:
        """The outcome of the whole run, in a word or two."""
        results = {
            "interrupted": self.entry.interrupted,
            "broken adapter": self.entry.broken,
            "failed": self.total.state == "fail",
            "nothing graded": not self.entry.graded,
            "inconclusive": not self.entry.conclusive,
            "passed": True,
        }
        return next(result for result, holds in results.items() if holds)

    @property
    def reach(self) -> str:
        """The result, with the most ordinary level at which a failed run fails."""
        failing = [name for name, cell in self.levels.items() if cell.failing_cases or cell.grown]
        if self.result != "failed" or not failing:
            return self.result
        return f"failed{' only' * (failing[0] == LEVELS[-1])} on {failing[0]} data"

    @property
    def headline(self) -> str:
        """The result, and how much it rests on."""
        entry, stage = self.entry, self.entry.first_failing_stage
        known = " with known failures" * (entry.passed and self.total.state == "known")
        return f"{self.result}{known}: {self.share_graded} at {entry.digits} digits" + (
            f"; the first failing stage is {stage}" if stage else ""
        )

    @property
    def share_graded(self) -> str:
        """`1,203 of 1,245 cases graded (96%)`. The share is rounded down."""
        graded, cases = self.entry.graded_cases, self.entry.cases
        return (
            f"{graded:,} of {text.counted(cases, 'case')} graded ({100 * graded // (cases or 1)}%)"
        )

    @property
    def undecided(self) -> list[str]:
        """A sentence for each reason for which cases were left undecided."""
        reasons = self.entry.undecided.items()
        return [f"Undecided in {text.counted(n, 'case')}: {why.rstrip('.')}." for why, n in reasons]

    @property
    def _why_not(self) -> str:
        """The commonest message among the outcomes, as the end of a clause."""
        messages = Counter(o.message for o in self.entry.outcomes if o.message)
        return "".join(f": {message}" for message, _ in messages.most_common(1))

    @property
    def notes(self) -> list[str]:
        """What qualifies the result without failing the run."""
        pairs = self.entry.uncovered
        some = "; ".join(pairs[:3]) + "; …" * (len(pairs) > 3)
        notes = [
            self.entry.own_basis
            and "Its basis was taken on trust: it is graded on the matrices that it reported.",
            *self.undecided,
            pairs and f"No graded case had {text.counted(len(pairs), 'pair')} of features: {some}",
            self.caveat,
        ]
        return [note for note in notes if isinstance(note, str)]

    @property
    def conventions(self) -> list[str]:
        """Each declared convention, with where the library documents it."""
        sources = self.entry.sources
        return [f"{c} ({sources.get(c, 'no source is given')})" for c in self.entry.conventions]

    @property
    def notices(self) -> list[str]:
        """What fails the run without belonging to any one check."""
        entry = self.entry
        notices = [
            entry.interrupted
            and "The run was interrupted: the report is partial, and may be unshrunk.",
            entry.broken and f"The smoke test points at the adapter: {entry.broken}",
            not entry.graded and f"Nothing could be graded ({self.total.tally}{self._why_not}).",
            entry.graded
            and not entry.conclusive
            and f"Most cases were undecided or refused, so it does not pass ({self.total.tally}).",
            *(described(r) for r in entry.regressions if r.check not in self.checks),
        ]
        return [notice for notice in notices if notice]

    @property
    def caveat(self) -> str | None:
        """Why some passes have fewer digits than were asked for, if any do."""
        asked = self.entry.digits
        passes = (o.digits for o in self.entry.outcomes if o.verdict == "pass")
        if not (short := sum(digits is not None and digits < asked for digits in passes)):
            return None
        return (
            f"{short:,} of the passes had under {asked} digits. That is allowed only where "
            "rounding the inputs or the answer costs as much, or an iteration is held to less."
        )

    @property
    def command(self) -> str | None:
        """The command that repeats the run; None for a function that has no name to go by."""
        entry, words = self.entry, self.entry.arguments
        if words is None:
            return None
        # uv would install the latest release, which will not always be the one that was graded.
        if len(words) == 1 and isinstance(LIBRARIES.get(entry.subject), PythonLibrary):
            words = ("==".join(filter(None, [entry.subject, entry.version])),)
        return text.command(["exactgam", "check", *words, *entry.settings])


def described(regression: Regression) -> str:
    """A regression as one sentence."""
    place = f" in {regression.check}" if regression.check else ""
    return f"{regression.kind.capitalize()}{place}: {regression.message}"
