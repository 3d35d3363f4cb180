"""From a fitted model to a fit file.

`fit_file.R` writes one for mgcv and scam, and `python_models` for the Python libraries. Neither
needs exactgam, so an adapter can use them in the library's own environment. `own_models` writes one
for `exactgam.GAM`.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from numpy.typing import ArrayLike

from exactgam.auditing.libraries import python_models
from exactgam.display.progress import Progress
from exactgam.errors import InputError, SetupError

R_WRITER = Path(__file__).with_name("fit_file.R")

_CONVERT = """
a <- commandArgs(TRUE)
source(a[1])
fail <- function(status) function(e) {
  cat(conditionMessage(e), file = a[4])
  quit(status = status)
}
tryCatch(loadNamespace("mgcv"), error = fail(3))
model <- tryCatch(readRDS(a[2]), error = function(e) fail(2)(simpleError(
  paste0("it is cut short, or was not written by saveRDS (", conditionMessage(e), ")"))))
tryCatch(write_fit(model, a[3], beside = TRUE), packageNotFoundError = fail(3), error = fail(2))
"""


def record(
    model: object,
    X: object,
    y: ArrayLike | None,
    weights: ArrayLike | None,
    offset: ArrayLike | None,
) -> python_models.Content:
    """The content of a fit file for a fitted Python model."""
    if any(kind.__module__.startswith("exactgam.") for kind in type(model).__mro__):
        from exactgam.auditing.libraries import own_models

        return own_models.record(model, X, y, weights, offset)
    try:
        return python_models.fit_record(model, X, y, weights, offset)
    except python_models.CannotAudit as error:
        raise InputError(str(error)) from None


@contextmanager
def converted(path: Path, progress: Progress) -> Iterator[Path]:
    """A temporary fit file for the model in an .rds file, written by the user's own R."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(error.strerror) from None
    if not (rscript := shutil.which("Rscript")):
        raise SetupError("reading an .rds file needs R with mgcv, and Rscript is not on the PATH")
    with tempfile.TemporaryDirectory(prefix="exactgam-audit-") as folder:
        script, written, reason = (Path(folder, n) for n in ("convert.R", "fit.json", "reason.txt"))
        script.write_text(_CONVERT)
        command = [rscript, *map(str, (script, R_WRITER, path.resolve(), written, reason))]
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            encoding="utf-8", errors="replace",
        ) as r:  # fmt: skip
            line = ""
            for line in r.stdout or ():
                if line.startswith("writing"):
                    progress(line.strip())
        if r.returncode:
            said = reason.read_text("utf-8", "replace") if reason.exists() else f"R stopped: {line}"
            raise (InputError if r.returncode == 2 else SetupError)(" ".join(said.split()))
        yield written
