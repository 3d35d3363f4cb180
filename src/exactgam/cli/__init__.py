"""The command line. Each command is one module, which imports heavy libraries only when it runs.

Read `main`, here, first: it turns errors into messages and exit statuses. Then read `solve`, a
short example of a command. `audit`, `check` (which also has `report`), `export`, `fit`, `referee`
and `verify` follow its pattern. `single_options` refuses an option that is given twice.
"""

import atexit
import gc
import io
import os
import sys
import warnings
from functools import partial
from typing import Annotated

import typer

from exactgam.cli.audit import audit
from exactgam.cli.check import check, report
from exactgam.cli.export import export
from exactgam.cli.fit import fit
from exactgam.cli.referee import referee
from exactgam.cli.single_options import SingleOptions
from exactgam.cli.solve import solve
from exactgam.cli.verify import verify
from exactgam.errors import ExactgamError, printable

app = typer.Typer(
    help="Is this GAM fit right, and to how many digits?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
command = partial(app.command, cls=SingleOptions)
command(short_help="Say whether a fitted model is right.")(audit)
command()(check)
command()(report)
command(short_help="Write frozen cases with exact answers, for any language.")(export)
command()(solve)
command(short_help="Judge a problem's λ by GCV, UBRE and REML.")(referee)
command()(verify)
command()(fit)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"exactgam {version('exactgam')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Options that come before the command."""


def main() -> None:
    """Run a command. Bad input or set-up gives one message and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Files and pipes get UTF-8, not Windows's code page, unless the user names an encoding.
        # Where λ and ≈ cannot be written, they must not stop the run.
        kept = sys.stdout.isatty() or "PYTHONIOENCODING" in os.environ
        # Line by line, a closed pipe or a full disk is met in the command, not as Python exits.
        sys.stdout.reconfigure(
            encoding=None if kept else "utf-8", errors="backslashreplace", line_buffering=True
        )
    # Loading Numba and SciPy makes many objects that live to the end. Searching them for
    # cycles, at the usual rate and again at exit, would be a good part of the time of a small fit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    warnings.formatwarning = lambda message, *_: f"warning: {printable(str(message))}\n"
    try:
        app()
    except MemoryError as error:
        detail = f" ({printable(str(error))})" if str(error) else ""
        advice = "use fewer coefficients or rows, or a machine with more"
        print(f"error: there is not enough memory{detail}: {advice}", file=sys.stderr)
        sys.exit(2)
    except (ExactgamError, OSError) as error:
        print("error:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        if isinstance(error, OSError):
            sys.stdout = None  # Or Python would flush it at exit, fail again and change the status.
        sys.exit(2)
