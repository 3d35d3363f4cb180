"""report.md: the report as GitHub-flavoured Markdown, for a CI summary or an issue."""

import re
from collections.abc import Callable, Iterable, Iterator

from exactgam.conformance.records import text
from exactgam.conformance.records.runs import LEVELS
from exactgam.conformance.reports.findings import OTHER_SYMPTOMS, SHORT_ROWS, Shown
from exactgam.conformance.reports.layout import Layout, Section
from exactgam.conformance.reports.summary import Cell, described
from exactgam.conformance.running.causes import READABLE_ROWS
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


def _prose(words: str) -> str:
    """A line in which backticks mark a key as code, and all else is shown as it is."""
    parts = re.split(r"(`\w+`)", words)
    return "".join(part if k % 2 else escaped(part) for k, part in enumerate(parts))


def _details(summary: str, content: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{content}\n\n</details>"


def overview(sections: list[Section]) -> str:
    """A table of each run's result at each level."""
    rows = (
        [
            *(section.title, section.reach),
            *(section.levels[name].result if name in section.levels else "–" for name in LEVELS),
            f"{section.share_graded} at {section.entry.digits} digits",
        ]
        for section in sections
    )
    return _table(["implementation", "result", *LEVELS, "cases"], rows)


def most_harmful(items: list[Shown], notes: Callable[[Shown], list[str]] = lambda _: []) -> str:
    """A numbered list of findings, in one sentence each. Any `notes` on one are Markdown."""
    lines = (" ".join([f"{n}. {_prose(i.sentence)}", *notes(i)]) for n, i in enumerate(items, 1))
    return "\n".join(lines) or "No fault was found."


def _example(item: Shown, files: bool) -> Iterator[str]:
    """One problem of a finding: what the library said, its numbers, and how to see them again."""
    finding = item.finding
    said = [finding.message, *(f"Warning: {warning}" for warning in finding.warnings)]
    if any(said):
        yield _code("\n".join(filter(None, said)))
    if item.comparison:
        head = [item.comparison.quantity, "right", "given", "error", "allowed"]
        worst = (None, item.comparison.worst + 1)
        yield _table(head, (row.texts for row in item.rows if files or row.place in worst))
    if files:
        name, content = next(iter(item.files.items()))
        yield f"The [problem]({name}) has {item.size}."
        if item.problem.rows <= SHORT_ROWS:
            yield _code(content, "json")
        yield _code("\n".join(item.commands), "console")
    if item.problem.rows <= READABLE_ROWS and item.program and finding.snippet:
        yield _code(item.program.source, finding.snippet.language)


def _bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {_prose(sentence)}" for sentence in sentences)


def bug_report(
    item: Shown, files: bool = True, grown: bool = True, notes: Iterable[str] = ()
) -> Iterator[str]:
    """A finding as a bug report. Without `files`, it refers to nothing outside itself.

    `notes` are Markdown, and come before the program.
    """
    finding = item.finding
    yield f"### {'Known: ' * (item.state == 'known')}{_prose(finding.title)}"
    yield _prose(f"{text.capitalised(item.extent)}.")
    cases = text.counted(item.cases, "case")
    yield escaped(f"Seen with {item.versions}. Finding {finding.id}: {cases}, in {finding.check}.")
    known = (f"Known: {reason}" for reason in item.cell.reasons)
    yield from (escaped(note) for note in (item.diagnosis, item.caveat, *known) if note)
    yield from notes
    if item.other_symptoms:
        yield from (f"{OTHER_SYMPTOMS}:", _bullets(item.other_symptoms))
    first = item if files else item.exhibit
    yield from _example(first, files)
    if item.grown and grown and first is item:
        title = f"On {item.grown.finding.level} data: {item.grown.size}"
        yield _details(title, "\n\n".join(_example(item.grown, files)))


def no_faults(kinds: dict[str, list[Shown]]) -> Iterator[str]:
    """The findings that are no faults, in a sentence each."""
    for heading, items in kinds.items():
        yield from (f"**{heading}**", _bullets(item.brief for item in items))


def facts(section: Section) -> Iterator[str]:
    """A run's result, its command, and all that qualifies it."""
    entry = section.entry
    known = [f"seed {entry.seed}", f"{entry.profile} profile", entry.hardware, entry.runtime]
    known += [entry.environment, entry.date]
    yield escaped(f"Result: {section.headline} ({'; '.join(filter(None, known))}).")
    if section.command:
        yield _code(section.command, "console")
    regressions = (described(r) for cell in section.checks.values() for r in cell.regressions)
    yield from (f"**{escaped(notice.strip())}**" for notice in (*section.notices, *regressions))
    if section.conventions:
        yield _prose(f"Declared conventions: {'; '.join(section.conventions)}.")
    yield from map(_prose, section.notes)


def _section(section: Section) -> Iterator[str]:
    yield f"## {escaped(section.title)}"
    yield from facts(section)
    yield most_harmful(section.most_harmful)
    groups = (
        [name, cell.state, cell.tally, text.digits(cell.least), text.digits(cell.median)]
        for name, cell in section.groups.items()
        if cell.heard
    )
    yield _table(["group", "state", "verdicts", "least digits", "median digits"], groups)
    for item in section.faults:
        yield from bug_report(item)
    for item in section.shown:
        if lead := item.same_as:
            place = f"{lead.finding.id} of {lead.summary.title}"
            yield escaped(f"Finding {item.finding.id} is shown under {place}.")
    if section.no_faults:
        yield from ("### Not faults", *no_faults(section.no_faults))


def _changes(layout: Layout) -> Iterator[str]:
    for heading, sentences in layout.changes.items():
        yield f"## {escaped(heading)}"
        yield _bullets(sentences)


def render(layout: Layout) -> str:
    """The text."""
    sections = layout.sections
    matrix = (
        [check.name, *(_square(section.checks.get(check.name)) for section in sections)]
        for checks in layout.stages.values()
        for check in checks
    )
    blocks = [
        f"{text.STAMP}\n# GAM conformance report",
        overview(sections),
        *(escaped(f"Not run: {name}: {why}") for name, why in layout.report.not_run.items()),
        *_changes(layout),
        *(block for section in sections for block in _section(section)),
        "## Checks",
        "A pass (✓) gives its least correct digits, and a failure (✗) how many cases failed. "
        "A star means that some cases were refused or undecided.",
        _table(["check", *(section.title for section in sections)], matrix),
    ]
    return "\n\n".join(blocks) + "\n"
