"""A report's folder: four files, and the problem files of its findings."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path, PurePath

from exactgam.conformance.records import text
from exactgam.conformance.records.entries import Entry, Report
from exactgam.conformance.reports import findings, saved
from exactgam.conformance.reports.formats import junit, markdown, page
from exactgam.conformance.reports.layout import Layout
from exactgam.errors import InputError
from exactgam.io import safe_write

PARTIAL = "partial"
"""The subfolder for a report that is less complete than the one that it would replace."""

_FORMATS: dict[str, tuple[str, Callable[[Layout], str]]] = {
    "report.json": (saved.MARKER, lambda layout: saved.dumps(layout.report)),
    "report.html": (text.MARKER, page.render),
    "report.md": (text.MARKER, markdown.render),
    "junit.xml": (text.MARKER, junit.render),
}
_OUR_NAME = re.compile(r"[a-z0-9-]+-([0-9a-f]{8})\.json")


def files(folder: Path) -> list[Path]:
    """The four files of a report in this folder."""
    return [folder / name for name in _FORMATS]


def _unedited_problems(folder: Path) -> list[Path]:
    """The problem files that are as they were written, which the hash in each name tells."""
    return [
        path
        for path in (folder / findings.FOLDER).glob("*.json")
        if _OUR_NAME.fullmatch(path.name)
        and path.is_file()
        and path.stem.endswith(findings.digest(path.read_bytes()))
    ]


def check_writable(folder: Path) -> None:
    """Refuse a folder in which a report would replace a file that exactgam did not write."""
    for name, (marker, _) in _FORMATS.items():
        safe_write.check_writable(folder / name, marker)
    safe_write.check_writable(folder / findings.FOLDER / ".json", "")


def _full(run: Entry) -> bool:
    return run.whole and run.profile != "replay"


def _full_runs(folder: Path) -> list[Entry]:
    """The full runs of the report that is in a folder, if there is one that can be read."""
    try:
        return list(filter(_full, saved.load(folder).runs))
    except InputError:
        return []


def destination(report: Report, folder: Path) -> Path:
    """The folder, or its subfolder `partial` if an incomplete report would replace a full run."""
    if not report.not_run and all(map(_full, report.runs)):
        return folder
    renewed = {run.key for run in report.runs if _full(run)}
    return folder / PARTIAL if {run.key for run in _full_runs(folder)} - renewed else folder


def check_nothing_lost(report: Report, folder: Path, renewable: bool) -> None:
    """Refuse to write saved runs over a full run that is not among them.

    If it is `renewable`, a full run may give way to another of the same subject and settings.
    """
    new = {saved.identity(run): run for run in report.runs if _full(run)}
    for run in _full_runs(folder):
        heir = new.get(saved.identity(run))
        if not (heir and (renewable or heir.outcomes == run.outcomes)):
            raise InputError(
                f"{folder} holds a run of {run.key} that would be lost: "
                "name that folder among the reports, or choose another with --out"
            )


def write(report: Report, folder: Path, keep: Iterable[Path] = ()) -> None:
    """Replace the folder's report as a whole, or not at all.

    The problem files of the old report go with it, unless they were edited or are in `keep`.
    """
    check_writable(folder)
    here, there = Path.cwd(), folder.resolve()
    # Commands reach the files from the working directory, unless that would take an absolute path.
    layout = Layout(report, there.relative_to(here) if there.is_relative_to(here) else PurePath())
    shown = (item for section in layout.sections for item in section.shown)
    shown = (one for item in shown for one in (item, item.grown) if one)
    problems = {folder / name: content for item in shown for name, content in item.files.items()}
    outputs = {p: safe_write.Output(new, "") for p, new in problems.items() if not p.exists()}
    for name, (marker, render) in _FORMATS.items():
        outputs[folder / name] = safe_write.Output(render(layout), marker)
    kept = {path.resolve() for path in (*problems, *keep)}
    old = [path for path in _unedited_problems(folder) if path.resolve() not in kept]
    safe_write.write_together(outputs, remove=old)
