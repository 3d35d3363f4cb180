"""A report's folder: four files, and the minimal problem of each finding."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath

from exactgam.conformance.reports import findings, junit, markdown, page, saved
from exactgam.conformance.reports.entries import Report
from exactgam.conformance.reports.layout import Layout
from exactgam.io import problem_files, safe_write

_FORMATS: dict[str, tuple[str, Callable[[Layout], str]]] = {
    "report.json": (saved.MARKER, lambda layout: saved.dumps(layout.report)),
    "report.html": (page.MARKER, page.render),
    "report.md": (markdown.MARKER, markdown.render),
    "junit.xml": (junit.MARKER, junit.render),
}
_OUR_NAME = re.compile(r"[a-z0-9-]+-([0-9a-f]{8})\.json")


def _problem_files(folder: Path) -> list[Path]:
    paths = (folder / findings.FOLDER).glob("*.json")
    return [path for path in paths if _OUR_NAME.fullmatch(path.name)]


def _untouched(path: Path) -> bool:
    """Whether a problem file is as it was written, which the hash in its name tells."""
    return path.stem.endswith(findings.digest(path.read_bytes()))


def check_writable(folder: Path) -> None:
    """Refuse a folder in which a report would replace a file that exactgam did not write."""
    for name, (marker, _) in _FORMATS.items():
        safe_write.check_writable(folder / name, marker)
    for path in (folder / findings.FOLDER / ".json", *_problem_files(folder)):
        safe_write.check_writable(path, problem_files.MARKER)


def write(report: Report, folder: Path) -> None:
    """Write a report, and remove the problem files of an earlier one unless they were edited."""
    check_writable(folder)
    here, there = Path.cwd(), folder.resolve()
    # Commands reach the files from the working directory, unless that would take an absolute path.
    layout = Layout(report, there.relative_to(here) if there.is_relative_to(here) else PurePath())
    for name, (marker, render) in _FORMATS.items():
        safe_write.write(folder / name, render(layout), marker)
    shown = (item for section in layout.sections for item in section.shown)
    problems = {folder / name: content for item in shown for name, content in item.files.items()}
    for path, content in problems.items():
        if not path.exists():
            safe_write.write(path, content, problem_files.MARKER)
    for path in _problem_files(folder):
        with suppress(OSError):
            if path not in problems and _untouched(path):
                path.unlink()
