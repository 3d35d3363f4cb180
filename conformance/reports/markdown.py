"""report.md: the report as GitHub-flavoured Markdown, for a CI summary or an issue."""

import re
from collections.abc import Iterable, Iterator

from exactgam.conformance.reports import text
from exactgam.conformance.reports.findings import Shown
from exactgam.conformance.reports.layout import Layout, Section
from exactgam.conformance.reports.summary import Cell, described
from exactgam.conformance.running.records import VERDICTS
from exactgam.errors import printable

_SIGNS = {"fail": "✗ ", "known": "known: ", "pass": "✓ "}
_MARKUP = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def escaped(words: str) -> str:
    """One line that is shown as it is, with no link, tag or emphasis."""
    return _MARKUP.sub(r"\\\g<0>", printable(words)).translate(_ENTITIES)


def _code(content: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    return f"{fence}{language}\n{text.lines(content).rstrip()}\n{fence}"


def _table(head: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(map(escaped, line))} |" for line in lines)


def _square(cell: Cell | None) -> str:
    return _SIGNS.get(cell.state, "") + cell.brief if cell else "not run"


def _overview(section: Section) -> list[str]:
    entry, counts = section.entry, section.total.counts
    return [
        *(section.title, section.result, entry.first_failing_stage or "none", str(entry.digits)),
        *(f"{n:,}" for n in (entry.cases, *(counts.get(verdict, 0) for verdict in VERDICTS))),
    ]


def _finding(item: Shown) -> Iterator[str]:
    finding = item.finding
    yield f"### {escaped(f'{item.badge}: {finding.title}')}"
    cases = text.counted(len(finding.cases), "case")
    yield escaped(f"Finding {finding.id}, in {cases}; first fails {finding.check}.")
    notes = [item.diagnosis, *(f"Known: {reason}" for reason in item.cell.reasons)]
    yield from (escaped(note) for note in notes if note)
    if finding.message:
        yield _code(finding.message)
    if item.comparison:
        head = [item.comparison.quantity, "right", "given", "error", "allowed"]
        yield _table(head, (row.texts for row in item.rows))
    name, content = next(iter(item.files.items()))
    yield f"The [minimal problem]({name}) has {item.size}:"
    yield _code(content, "json")
    yield _code("\n".join(item.commands), "console")
    if item.snippet and finding.snippet:
        yield "With the library alone:"
        yield _code(item.snippet, finding.snippet.language)


def _section(section: Section) -> Iterator[str]:
    entry = section.entry
    yield f"## {escaped(section.title)}"
    facts = [f"seed {entry.seed}", f"{entry.profile} profile", entry.hardware, entry.environment]
    yield escaped(f"Result: {section.headline} ({'; '.join(filter(None, [*facts, entry.date]))}).")
    if section.command:
        yield _code(section.command, "console")
    regressions = (described(r) for cell in section.checks.values() for r in cell.regressions)
    yield from (f"**{escaped(notice.strip())}**" for notice in (*section.notices, *regressions))
    groups = (
        [name, cell.state, cell.tally, text.digits(cell.least), text.digits(cell.median)]
        for name, cell in section.groups.items()
    )
    yield _table(["group", "state", "verdicts", "least digits", "median digits"], groups)
    yield from map(escaped, filter(None, [*section.undecided, section.caveat]))
    if entry.regimes:
        reached = ", ".join(f"{name} {count:,}" for name, count in entry.regimes.items())
        yield escaped(f"Graded cases in each regime: {reached}.")
    for item in section.shown:
        yield from _finding(item)


def render(layout: Layout) -> str:
    """The text."""
    sections = layout.sections
    head = ["implementation", "result", "first failing stage", "digits asked", "cases", *VERDICTS]
    matrix = (
        [check.name, *(_square(section.checks.get(check.name)) for section in sections)]
        for checks in layout.stages.values()
        for check in checks
    )
    blocks = [
        f"{text.STAMP}\n# GAM conformance report",
        _table(head, map(_overview, sections)),
        *(escaped(f"Not run: {name}: {why}") for name, why in layout.report.not_run.items()),
        "## Checks",
        "A pass (✓) gives its least correct digits, and a failure (✗) how many cases failed. "
        "A star means that some cases were refused or undecided.",
        _table(["check", *(section.title for section in sections)], matrix),
        *(block for section in sections for block in _section(section)),
    ]
    return "\n\n".join(blocks) + "\n"
