"""A finding as a program that needs only its library, and a check that the program shows it."""

import math
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from exactgam.conformance.libraries import LIBRARIES, PythonLibrary
from exactgam.conformance.process import environment
from exactgam.conformance.records import Comparison, Finding, Run
from exactgam.conformance.specs import INSTALL_TIMEOUT

_PRINT = {
    "python": lambda value, index: f"print(np.ravel({value})[{index}])",
    "r": lambda value, index: f'cat(sprintf("%.17g\\n", as.double({value})[{index + 1}]))',
}


def _shown(finding: Finding) -> Comparison | None:
    """The first of the finding's quantities that the snippet has an expression for."""
    values = finding.snippet.values if finding.snippet else {}
    return next((c for c in finding.comparisons if c.quantity in values), None)


def reproducer(finding: Finding) -> str | None:
    """The program, or None if the subject gave no snippet.

    It prints the library's value, with the right one in a comment, or ends in the library's error.
    """
    if not (snippet := finding.snippet):
        return None
    if not (shown := _shown(finding)):
        return snippet.setup + "\n"
    at = shown.worst
    comment = f"# prints {shown.got[at]!r}; the right value is {shown.exact[at]!r}"
    if shown is not finding.comparisons[0]:  # the fit is right, but for a λ that is not the best
        comment = f"# prints {shown.got[at]!r}, the fit at the λ that the library chose"
    printing = _PRINT[snippet.language](snippet.values[shown.quantity], at)
    return f"{snippet.setup}\n{comment}\n{printing}\n"


@dataclass(frozen=True)
class Confirmation:
    """Whether a finding's program, run alone, showed the fault, and what it printed."""

    confirmed: bool
    printed: str


def confirm(run: Run, finding: Finding) -> Confirmation:
    """Run a finding's program in a new process, on the version of the library that was graded."""
    library, program = LIBRARIES.get(run.subject.partition("==")[0]), reproducer(finding)
    if not (library and program):
        return Confirmation(False, "there is no program")
    version = f"=={run.version}" if isinstance(library, PythonLibrary) else ""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "reproducer")).write_text(program, encoding="utf-8")
        done = subprocess.run(
            [*library.interpreter(version), path],
            capture_output=True,
            encoding="utf-8",
            cwd=folder,
            env=environment(),
            timeout=INSTALL_TIMEOUT,
        )
    if not (shown := _shown(finding)):
        error = "".join((finding.message or "").split())
        raised = done.returncode != 0 and error in "".join(done.stderr.split())
        return Confirmation(raised, finding.message or "" if raised else done.stderr[-300:])
    if done.returncode:
        return Confirmation(False, done.stderr[-300:])
    printed = done.stdout.split()[-1]
    value, at = float(printed.replace("NA", "nan")), shown.worst
    if shown is finding.comparisons[0]:
        return Confirmation(_same_fault(value, shown), printed)
    return Confirmation(abs(value - (shown.got[at] or 0.0)) <= shown.allowed[at], printed)


def _same_fault(value: float, shown: Comparison) -> bool:
    """Whether the value is out of bounds, and far nearer the reported one than the right one."""
    got, exact = shown.got[shown.worst], shown.exact[shown.worst]
    if got is None or exact is None:
        return False
    if not math.isfinite(got):
        return not math.isfinite(value)
    error = abs(value - exact)
    return error > shown.allowed[shown.worst] and abs(value - got) <= error / 100
