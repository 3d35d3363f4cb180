"""Runs each finding's program alone, to show that the fault is the library's, not an adapter's.

`python -m exactgam.conformance.confirm REPORT.json` runs the code in the report, so use it only on
a report that you trust. It prints a Markdown table, and exits with 1 if one is not confirmed.
"""

import math
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from exactgam.conformance.grading.admissions import admission
from exactgam.conformance.records.runs import Comparison, Finding, Run
from exactgam.conformance.reports import saved
from exactgam.conformance.reports.independent import HEADING
from exactgam.conformance.reports.programs import reproducer, shown_by
from exactgam.conformance.specs import INSTALL_TIMEOUT
from exactgam.conformance.subjects.libraries import LIBRARIES, PythonLibrary
from exactgam.conformance.subjects.process import environment
from exactgam.errors import ExactgamError


@dataclass(frozen=True)
class Confirmation:
    """Whether a finding's program, run alone, showed the fault, and what it printed."""

    confirmed: bool
    printed: str


def can_be_confirmed(finding: Finding) -> bool:
    """Whether its program ends in an error, prints a value, or ought to have given a warning."""
    raises = finding.verdict in ("crashed", "refused") and not finding.diagnosis
    silent = finding.topic in ("minimiser", "")  # format 1 did not keep the topic
    return bool(finding.snippet and (raises or silent or shown_by(finding)))


def confirm(run: Run, finding: Finding) -> Confirmation:
    """Run a finding's program in a new process, on the version of the library that was graded."""
    library, program = LIBRARIES.get(run.name or ""), reproducer(finding)
    if not (library and program and can_be_confirmed(finding)):
        return Confirmation(False, "there is no program that shows it")
    checked = HEADING in program
    version = f"=={run.version}" if isinstance(library, PythonLibrary) else ""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "reproducer")).write_text(program, encoding="utf-8")
        done = subprocess.run(
            [*library.interpreter(version, others=("scipy",) if checked else ()), path],
            capture_output=True,
            encoding="utf-8",
            cwd=folder,
            env=environment(),
            timeout=INSTALL_TIMEOUT,
        )
    if finding.verdict in ("crashed", "refused") and not finding.diagnosis:
        # R breaks a long message over lines, and a report shortens the paths in one.
        words = re.findall(r"[^\s/]+(?=\s|$)", finding.message or "")
        raised = done.returncode != 0 and all(word in done.stderr for word in words)
        return Confirmation(raised, (finding.message or "") if raised else done.stderr)
    if done.returncode:
        return Confirmation(False, done.stderr)
    if not (shown := shown_by(finding)):  # the fault is that the library says nothing
        silent = not finding.comparisons and not admission("minimiser", [done.stderr, done.stdout])
        return Confirmation(silent, "no error, and no warning of it" if silent else done.stderr)
    words = done.stdout.split()[-1 - checked :]
    value, *right = (float(word.replace("NA", "nan")) for word in words)
    printed, at = " against ".join(words), shown.worst
    if shown is not finding.comparisons[0]:
        return Confirmation(abs(value - (shown.got[at] or 0.0)) <= shown.allowed[at], printed)
    exact = shown.exact[at] or 0.0
    # Written so that any right value is closer than a NaN from the library.
    agrees = all(
        abs(r - exact) < math.inf and not 10 * abs(r - exact) > abs(value - exact) for r in right
    )
    return Confirmation(_same_fault(value, shown) and agrees, printed)


def _same_fault(value: float, shown: Comparison) -> bool:
    """Whether the value is out of bounds, and far nearer the reported one than the right one."""
    got, exact = shown.got[shown.worst], shown.exact[shown.worst]
    if got is None or exact is None:
        return False
    if not math.isfinite(got):
        return not math.isfinite(value)
    error = abs(value - exact)
    return error > shown.allowed[shown.worst] and abs(value - got) <= error / 100


def _code(text: str) -> str:
    return "`" + re.sub(r"[`|\s\x00-\x1f]+", " ", text).strip() + "`"


def main(path: str) -> int:
    """Confirm every finding of a saved report."""
    runs, unconfirmed = saved.load(path).runs, 0
    print("| Library | Finding | Confirmed | Its program gave |\n|---|---|---|---|")
    for run in runs:
        for finding in run.findings:
            result = confirm(run, finding)
            unconfirmed += not result.confirmed
            cells = [f"{run.subject} {run.version}", finding.id, result.printed[-100:]]
            library, name, printed = map(_code, cells)
            answer = "yes" if result.confirmed else "**no**"
            print(f"| {library} | {name} | {answer} | {printed} |", flush=True)
    return int(unconfirmed > 0)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1] if sys.argv[1:] else "exactgam-report"))
    except ExactgamError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
