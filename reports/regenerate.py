"""Grade our CPU engine and every library, and write the pages of this folder.

    python reports/regenerate.py [--jobs N] [NAME ...]

Run it from the repository's root. Each run is kept under exactgam-report/, so naming some subjects
runs only those again, and `--pages` runs none. Every finding's program is then run alone.
"""

import argparse
import subprocess
import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePath
from statistics import median

import exactgam
from exactgam.conformance.confirm import confirm
from exactgam.conformance.records import text
from exactgam.conformance.records.entries import Report
from exactgam.conformance.records.runs import LEVELS
from exactgam.conformance.reports import saved
from exactgam.conformance.reports.findings import Shown, digest
from exactgam.conformance.reports.formats import markdown, terminal
from exactgam.conformance.reports.layout import (
    MOST_HARMFUL,
    Layout,
    Section,
    most_harmful,
    no_faults,
    of_kind,
)
from exactgam.conformance.running.merging import RunT, merged_again
from exactgam.conformance.subjects.libraries import LIBRARIES
from exactgam.io import safe_write

PAGES = Path(__file__).parent
RUNS = Path("exactgam-report", "runs")
CAUSES = tomllib.loads((PAGES / "causes.toml").read_text(encoding="utf-8"))
SUBJECTS = ["cpu", *LIBRARIES]
TIMEOUT = 120.0
"""Seconds for one fit: so many that a busy machine does not pass for a library that hangs."""

INTRODUCTION = """\
# The cross-library report

Our CPU engine and every library that has an adapter, graded against exact answers. A library has a
page with its findings, each of which is a bug report with a program that needs only that library.
[The CUDA engine's report](cuda/README.md) is apart, and [the manual](../docs/reports.md) explains
the levels and verdicts.

The libraries are in order of their median correct digits on everyday data. Each is posed only what
it can do, so one that does more has more ways to fail, and a case fails if any one of its values
does. Under the table are each library's most harmful faults, with their sizes.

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


def findings_of(sections: list[Section]) -> list[Shown]:
    """A library's findings, each once."""
    return [item for section in sections for item in section.own]


def is_confirmed(item: Shown) -> bool:
    """Whether a finding's program shows the fault. An empty file records one that has."""
    mark = RUNS / "confirmed" / digest(f"{item.summary.title}{item.program.source}".encode())
    if not mark.exists() and confirm(item.summary.entry, item.finding).confirmed:
        mark.parent.mkdir(exist_ok=True)
        mark.touch()
    return mark.exists()


def confirmation(item: Shown, grown: bool) -> str:
    """Whether the finding's programs, run alone, showed the fault and bore it out."""
    if not (is_confirmed(item.exhibit) and (not grown or is_confirmed(item.ordinary))):
        print("not confirmed:", item.summary.title, item.finding.id)
        return "**Run alone in a new process, the program did not confirm this.**"
    if not item.exhibit.program.check:
        print("no independent check:", item.summary.title, item.finding.id)
        return "Run alone in a new process, the program showed this. It has no check of its own."
    return "Run alone in a new process, the program showed this, and its own check agreed."


def causes(name: str, item: Shown) -> list[str]:
    """What the library's source or manual says of a finding's cause."""
    known, found = CAUSES.get(name, {}).items(), item.finding.id
    # A diagnosis that is combined with another has not that one's cause.
    starts = (pair for pair in known if found.startswith(pair[0]))
    combined = item.finding.diagnosis and "+" in found
    return [f"Cause: {why}" for start, why in starts if not combined or "+" in start]


def with_traced_repeats(run: RunT) -> RunT:
    """A run in which findings that were traced to one line of the library are one finding."""
    leads = CAUSES["same-cause"].get(run.name, {})
    findings = {finding.id: finding for finding in run.findings}
    leads = {one: lead for one, lead in leads.items() if {one, lead} <= findings.keys()}
    for one, name in leads.items():
        lead, other = findings[name], findings.pop(one)
        also = (*lead.also, other.model_copy(update={"also": ()}), *other.also)
        cases = tuple(dict.fromkeys(lead.cases + other.cases))
        findings[name] = lead.model_copy(update={"also": also, "cases": cases})
    outcomes = tuple(
        o.model_copy(update={"finding": leads[o.finding]}) if o.finding in leads else o
        for o in run.outcomes
    )
    return run.model_copy(update={"findings": tuple(findings.values()), "outcomes": outcomes})


def library_page(name: str, sections: list[Section]) -> Iterator[str]:
    """The blocks of one library's page."""
    yield f"{text.STAMP}\n# {markdown.escaped(name)}"
    yield markdown.overview(sections)
    found = findings_of(sections)
    if faults := of_kind(found, "fault"):
        yield "## Faults, the most harmful first"
    for place, item in enumerate(faults):
        grown = place < MOST_HARMFUL
        yield from markdown.bug_report(item, files=False, grown=grown, notes=causes(name, item))
        if item.program:
            yield confirmation(item, grown)
    if others := no_faults(found):
        yield from ("## Not faults", *markdown.no_faults(others))
    if ours := of_kind(found, "adapter"):
        print("the adapter fails:", name, *(item.finding.id for item in ours))
        yield from markdown.no_faults({"Failures of our adapter": ours})
    yield "## The runs"
    for section in sections:
        yield f"### {markdown.escaped(section.title)}"
        yield from markdown.facts(section)


def usual_digits(sections: list[Section]) -> float:
    """The median digits on everyday data, of the library's middle variant."""
    return median(section.levels[LEVELS[0]].median or 0.0 for section in sections)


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
    libraries = sorted(layout.libraries.items(), key=lambda pair: -usual_digits(pair[1]))
    yield markdown.overview([section for _, sections in libraries for section in sections])
    for name, sections in libraries:
        yield f"## [{markdown.escaped(name)}]({text.slug(name)}.md)"
        yield markdown.most_harmful(most_harmful(findings_of(sections)), partial(causes, name))


def write_pages() -> None:
    """Replace the pages by those of the kept runs."""
    paths = [path for name in SUBJECTS if (path := RUNS / f"{name}.json").exists()]
    runs = saved.merge(map(saved.load, paths)).runs
    layout = Layout(Report(tuple(with_traced_repeats(merged_again(r)) for r in runs)), PurePath())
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
