"""Grade our CPU engine and every library, and write the pages of this folder.

    python reports/regenerate.py [--jobs N] [NAME ...]

Run it from the repository's root. Each run is kept under exactgam-report/, so naming some subjects
runs only those again, and `--pages` runs none. Every finding's program is then run alone.
"""

import argparse
import subprocess
import tomllib
from collections.abc import Iterator
from pathlib import Path, PurePath

import exactgam
from exactgam.conformance.confirm import can_be_confirmed, confirm
from exactgam.conformance.records import text
from exactgam.conformance.records.entries import Report
from exactgam.conformance.reports import saved
from exactgam.conformance.reports.findings import Shown, digest
from exactgam.conformance.reports.formats import markdown, terminal
from exactgam.conformance.reports.layout import MOST_HARMFUL, Layout, Section
from exactgam.conformance.subjects.libraries import LIBRARIES
from exactgam.io import safe_write

PAGES = Path(__file__).parent
RUNS = Path("exactgam-report", "runs")
CAUSES = tomllib.loads((PAGES / "causes.toml").read_text(encoding="utf-8"))
WITHHELD = tomllib.loads((PAGES / "withheld.toml").read_text(encoding="utf-8"))
SUBJECTS = ["cpu", *LIBRARIES]
TIMEOUT = 120.0
"""Seconds for one fit: so many that a busy machine does not pass for a library that hangs."""

INTRODUCTION = """\
# The cross-library report

Our CPU engine and every library that has an adapter, graded against exact answers. A library has a
page with its findings, each of which is a bug report with a program that needs only that library.
[The CUDA engine's report](cuda/README.md) is apart, and [the manual](../docs/reports.md) explains
the levels and verdicts. Each library is posed only what it can do, so the counts do not rank them.

`python reports/regenerate.py` writes these pages. The command under each heading of a library's
page repeats that run, and writes the full report with its plots and problem files."""


def run(name: str, jobs: int, profile: str) -> None:
    """Grade one subject, and keep its run with the commit that it was measured at."""
    commit = subprocess.check_output(["git", "describe", "--always", "--dirty"], text=True).strip()
    with terminal.progress() as progress:
        (entry,) = exactgam.check(
            name, jobs=jobs, profile=profile, timeout=TIMEOUT, progress=progress
        ).runs
    if not entry.whole:
        raise SystemExit(f"the run of {name} is incomplete: {entry.broken or 'interrupted'}")
    entry = entry.model_copy(update={"environment": f"commit {commit}, {entry.environment}"})
    safe_write.write(RUNS / f"{name}.json", saved.dumps(Report((entry,))), saved.MARKER)


def why_withheld(item: Shown) -> str | None:
    """The reason for which a finding is left out, if it is."""
    return WITHHELD.get(item.summary.entry.key, {}).get(item.finding.id)


def findings_of(sections: list[Section]) -> list[Shown]:
    """A library's findings, each once, the most harmful first."""
    found = (item for section in sections for item in section.own if not why_withheld(item))
    return sorted(found, key=lambda item: -item.harm)


def is_confirmed(item: Shown) -> bool:
    """Whether a finding's program shows the fault. An empty file records one that has."""
    mark = RUNS / "confirmed" / digest(f"{item.summary.title}{item.snippet}".encode())
    if not mark.exists() and confirm(item.summary.entry, item.finding).confirmed:
        mark.parent.mkdir(exist_ok=True)
        mark.touch()
    return mark.exists()


def confirmation(item: Shown, grown: bool) -> str:
    """Whether the finding's programs, run alone, showed the fault."""
    if is_confirmed(item) and (not grown or is_confirmed(item.ordinary)):
        return "Run alone in a new process, the program showed this."
    print("not confirmed:", item.summary.title, item.finding.id)
    return "**Run alone in a new process, the program did not confirm this.**"


def library_page(name: str, sections: list[Section]) -> Iterator[str]:
    """The blocks of one library's page."""
    yield f"{text.STAMP}\n# {markdown.escaped(name)}"
    yield markdown.overview(sections)
    for section in sections:
        yield f"## {markdown.escaped(section.title)}"
        yield from markdown.facts(section)
    if found := findings_of(sections):
        yield "## Findings, the most harmful first"
    for place, item in enumerate(found):
        yield from markdown.bug_report(item, files=False, grown=place < MOST_HARMFUL)
        causes = CAUSES.get(name, {}).items()
        yield from (f"Cause: {why}" for start, why in causes if item.finding.id.startswith(start))
        if can_be_confirmed(item.finding):
            yield confirmation(item, grown=place < MOST_HARMFUL)
    if withheld := [item for section in sections for item in section.shown if why_withheld(item)]:
        yield "## Withheld findings\n\nTheir cases still count in the table above."
        lines = (f"{i.summary.title}, {i.finding.id}: {why_withheld(i)}" for i in withheld)
        yield "\n".join(f"- {markdown.escaped(line)}" for line in lines)


def summary_page(layout: Layout) -> Iterator[str]:
    """The blocks of README.md."""
    yield f"{text.STAMP}\n{INTRODUCTION}"
    commits = dict.fromkeys(run.environment.split(",")[0].split()[1] for run in layout.report.runs)
    dates = dict.fromkeys(run.date for run in layout.report.runs)
    profiles = " and ".join(dict.fromkeys(run.profile for run in layout.report.runs))
    yield (
        f"Measured on {', '.join(dates)} with the {profiles} profile, at {', '.join(commits)}. "
        "Each library's page gives its own commit and versions."
    )
    yield markdown.overview(layout.sections)
    for name, sections in layout.libraries.items():
        yield f"## [{markdown.escaped(name)}]({text.slug(name)}.md)"
        faults = [item for item in findings_of(sections) if item.is_fault]
        yield markdown.most_harmful(faults[:MOST_HARMFUL])


def write_pages() -> None:
    """Replace the pages by those of the kept runs."""
    paths = [path for name in SUBJECTS if (path := RUNS / f"{name}.json").exists()]
    layout = Layout(saved.merge(map(saved.load, paths)), PurePath())
    pages = {f"{text.slug(k)}.md": library_page(k, v) for k, v in layout.libraries.items()}
    pages["README.md"] = summary_page(layout)
    safe_write.write_together(
        {
            PAGES / name: safe_write.Output("\n\n".join(blocks) + "\n", text.MARKER)
            for name, blocks in pages.items()
        }
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=SUBJECTS)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--profile", default="default")
    parser.add_argument("--pages", action="store_true", help="only write the pages again")
    arguments = parser.parse_args()
    for name in () if arguments.pages else arguments.names:
        run(name, arguments.jobs, arguments.profile)
    write_pages()
