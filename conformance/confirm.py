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
from exactgam.conformance.reports.programs import Program, program
from exactgam.conformance.running.merging import kind
from exactgam.conformance.specs import INSTALL_TIMEOUT
from exactgam.conformance.subjects.libraries import LIBRARIES, PythonLibrary
from exactgam.conformance.subjects.process import environment
from exactgam.errors import ExactgamError

_NUMBER = re.compile(r"(?<!\S)-?(?:[\d.]+(?:e[+-]?\d+)?|nan|inf|NA)(?!\S)", re.IGNORECASE)


@dataclass(frozen=True)
class Confirmation:
    """Whether a finding's program, run alone, showed the fault, and what it printed."""

    confirmed: bool
    printed: str


def _raises(finding: Finding) -> bool:
    return finding.verdict in ("crashed", "refused") and not finding.comparisons


def confirm(run: Run, finding: Finding) -> Confirmation:
    """Run a finding's program in a new process, on the version of the library that was graded."""
    library, written = LIBRARIES.get(run.name or ""), program(finding, run.own_basis)
    silent = finding.topic in ("minimiser", "")  # format 1 did not keep the topic
    if not (library and written and (written.shown or silent or _raises(finding))):
        return Confirmation(False, "there is no program that shows it")
    version = f"=={run.version}" if isinstance(library, PythonLibrary) else ""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "reproducer")).write_text(written.source, encoding="utf-8")
        done = subprocess.run(
            [*library.interpreter(version, others=("scipy",) if written.check else ()), path],
            capture_output=True,
            encoding="utf-8",
            cwd=folder,
            env=environment(),
            timeout=INSTALL_TIMEOUT,
        )
    check, words = written.check, _NUMBER.findall(done.stdout)
    count = check.count if check else 0
    # A check comes before the library's error, and after its value.
    checked = words[:count] if _raises(finding) else words[len(words) - count :]
    if check and not (len(checked) == count and check.holds(list(map(_number, checked)))):
        return Confirmation(False, done.stderr or f"the check printed {' '.join(checked)}")
    return _outcome(finding, written, done, words[-1 - count :])


def _number(word: str) -> float:
    return float(word.replace("NA", "nan"))


def _outcome(
    finding: Finding, written: Program, done: subprocess.CompletedProcess[str], last: list[str]
) -> Confirmation:
    """Whether the library did what the finding says. `last` starts with the value that it gave."""
    if _raises(finding):
        # R breaks a long message over lines, and a report shortens the paths in one.
        words = re.findall(r"[^\s/]+(?=\s|$)", finding.message or "")
        raised = done.returncode != 0 and all(word in done.stderr for word in words)
        return Confirmation(raised, (finding.message or "") if raised else done.stderr)
    if done.returncode:
        return Confirmation(False, done.stderr)
    if not (shown := written.shown):  # the fault is that the library says nothing
        silent = not finding.comparisons and not admission("minimiser", [done.stderr, done.stdout])
        return Confirmation(silent, "no error, and no warning of it" if silent else done.stderr)
    value, printed, at = _number(last[0]), " against ".join(last[:2]), shown.worst
    if shown.quantity != finding.comparisons[0].quantity:
        near = abs(value - (shown.got[at] or 0.0)) <= shown.allowed[at]
        return Confirmation(near, last[0])
    return Confirmation(_same_fault(value, shown), printed)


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
    """Confirm every fault of a saved report."""
    runs, unconfirmed = saved.load(path).runs, 0
    print("| Library | Finding | Confirmed | Its program gave |\n|---|---|---|---|")
    for run in runs:
        for finding in (f for f in run.findings if kind(f) == "fault"):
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
