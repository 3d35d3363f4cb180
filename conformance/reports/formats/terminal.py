"""What a run prints: its progress on standard error, and a summary on standard output."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from exactgam.conformance.checks import CHECKS
from exactgam.conformance.records import text
from exactgam.conformance.records.runs import Progress
from exactgam.conformance.reports.findings import Shown
from exactgam.conformance.reports.layout import Layout, Section
from exactgam.conformance.reports.summary import Cell, described
from exactgam.conformance.subjects.libraries import LIBRARIES
from exactgam.conformance.subjects.own_engines import DEVICES
from exactgam.errors import printable

LOG_SECONDS = 10
"""The least time between two lines of progress in a log, within one activity."""

MOST_FINDINGS = 10

_STYLES = {
    "fail": "bold red",
    "known": "yellow",
    "convention": "blue",
    "pass": "green",
    "ungraded": "dim",
}


def _console(stderr: bool = False) -> Console:
    """Nothing that is printed is read as markup, since a subject wrote some of it."""
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 120
    return console


def _doing(step: Progress) -> str:
    failures = f", {text.counted(step.failures, 'failure')}" if step.failures else ""
    return f"{text.clipped(printable(step.subject), 40)}: {step.activity}{failures}"


@contextmanager
def progress() -> Iterator[Callable[[Progress], None]]:
    """A function that shows progress: as a bar on a terminal, and as a few lines in a log."""
    console = _console(stderr=True)
    if console.is_interactive:
        name = bars.TextColumn("{task.description}", markup=False)
        columns = (name, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
        with bars.Progress(*columns, console=console, transient=True) as bar:
            task = bar.add_task("starting", total=None)
            yield lambda s: bar.update(task, description=_doing(s), completed=s.done, total=s.total)
        return
    logged: dict[tuple[str, str], float] = {}

    def log(step: Progress) -> None:
        key, now = (step.subject, step.activity), time.monotonic()
        if key not in logged or now - logged[key] >= LOG_SECONDS:
            logged[key] = now
            console.print(f"{_doing(step)} ({step.done:,}/{step.total:,})")

    yield log


def _print_table(console: Console, title: str, cells: dict[str, Cell]) -> None:
    table = Table(
        title, "state", "least digits", "median", "verdicts", box=None, header_style="dim"
    )
    table.columns[2].justify = table.columns[3].justify = "right"
    for name, cell in cells.items():
        state = Text(cell.state, _STYLES[cell.state])
        digits = map(text.digits, (cell.least, cell.median))
        table.add_row(printable(name), state, *digits, cell.tally)
    console.print()
    console.print(Padding(table, (0, 1), expand=False))


def _print_finding(console: Console, item: Shown, saved: bool) -> None:
    finding = item.finding
    badge = Text(item.badge, _STYLES[item.state])
    console.print(Text.assemble("\n  ", badge, "  ", (printable(finding.title), "bold")))
    message = (finding.message or "").strip().rpartition("\n")[2]
    cases = text.counted(len(finding.cases), "case")
    notes = [
        f"{finding.id}: {cases}; shown on {item.size}",
        item.worst,
        finding.threshold and f"fails {finding.threshold}",
        item.grown and f"also on {item.grown.finding.level} data: {item.grown.error or 'the same'}",
        item.repeats and f"seen with {item.versions}",
        text.clipped(message, 300) if message not in finding.title else None,
        *(f"Warning: {text.clipped(warning, 300)}" for warning in finding.warnings),
        item.diagnosis,
        *(f"Also: {text.clipped(other, 300)}" for other in item.other_symptoms),
        *(f"Known: {reason}" for reason in item.cell.reasons),
        saved and next(iter(item.commands), None),
    ]
    for note in filter(None, notes):
        console.print(f"    {printable(str(note))}", soft_wrap=True)


def _print_section(console: Console, section: Section, saved: bool, by_check: bool) -> None:
    entry = section.entry
    facts = [entry.hardware, f"seed {entry.seed}", f"{entry.seconds:.0f} s"]
    facts_text = f"  ({printable(', '.join(filter(None, facts)))})"
    console.print(Text.assemble("\n", (printable(section.title), "bold"), (facts_text, "dim")))
    cells = section.checks if by_check else section.stages
    if heard := {name: cell for name, cell in cells.items() if cell.heard}:
        _print_table(console, "check" if by_check else "stage", heard)
        console.print()
    for note in section.notes:
        console.print(Padding(printable(note), (0, 2), expand=False), style="dim")
    for item in section.faults[:MOST_FINDINGS]:
        _print_finding(console, item, saved)
    if (more := len(section.faults) - MOST_FINDINGS) > 0:
        console.print(f"\n  The report has {text.counted(more, 'more finding')}.")
    for heading, items in section.no_faults.items():
        console.print(f"\n  {heading}", style="bold")
        for item in items[:MOST_FINDINGS]:
            console.print(f"    {printable(item.brief)}", soft_wrap=True)
    regressions = (described(r) for cell in section.checks.values() for r in cell.regressions)
    for notice in (*section.notices, *regressions):
        console.print(f"\n  {text.lines(notice)}", style="red", soft_wrap=True)


def summarise(layout: Layout, saved: bool, by_check: bool = False) -> None:
    """Print each run and then its result. Commands are given only if the report was `saved`."""
    console = _console()
    for section in layout.sections:
        _print_section(console, section, saved, by_check)
    console.print()
    print_results(layout, saved)


def print_results(layout: Layout, saved: bool) -> None:
    """Print each run's headline, what changed between runs, and where the page is."""
    console = _console()
    for variants, most_harmful in layout.headlines:
        for section in variants:
            style = _STYLES["pass" if section.entry.passed else "fail"]
            headline = printable(f"{section.title} {section.headline}")
            console.print(headline, style=style, soft_wrap=True)
            for name, cell in section.levels.items():
                console.print(f"  {name:<9} {cell.result}", soft_wrap=True)
        for place, item in enumerate(most_harmful, 1):
            console.print(f"  {place}. {printable(item.sentence)}", soft_wrap=True)
    for heading, sentences in layout.changes.items():
        console.print(printable(heading), style="bold", soft_wrap=True)
        for sentence in sentences:
            console.print(f"  {printable(sentence)}", soft_wrap=True)
    if saved:
        console.print(printable(f"Report: {layout.folder / 'report.html'}"), soft_wrap=True)


def list_names() -> None:
    """Print what `exactgam check` takes as a name, and every check."""
    console = _console()
    console.print("Engines:", ", ".join(DEVICES), soft_wrap=True)
    console.print("Libraries (or all):", ", ".join(LIBRARIES), soft_wrap=True)
    console.print("Your own: module:function, file.py:function, file.R, or --command CMD\n")
    table = Table("check", "stage", "group", "what must hold", box=None, header_style="dim")
    table.columns[0].no_wrap = True
    for check in CHECKS.values():
        table.add_row(check.name, check.stage, check.group, check.summary)
    console.print(table)
