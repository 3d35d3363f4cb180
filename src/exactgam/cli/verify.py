"""`exactgam verify`: mark the claims of worked examples."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Option


def verify(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Files with claims, in JSON or TOML."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the marks as JSON.")] = False,
    form: Annotated[str, Option("--format", help="text, markdown or latex.")] = "text",
) -> None:
    """Check the claims in each file, or the built-in worked examples.

    Exits with 1 if a claim is wrong or undecided, or a file has none.
    """
    from exactgam.display.document import writer
    from exactgam.reference import verify as verifying

    write = writer(form)
    verification = verifying.verify(*files or ())
    print(json.dumps(verification.to_json()) if as_json else write(verification.document()))
    raise typer.Exit(not verification.ok)
