"""`exactgam audit`: whether a fit that a user already has is right."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Option


def audit(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A model saved by R's saveRDS, or a fit file.")
    ],
    digits: Annotated[int | None, Option(help="Also require this many correct digits.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with the right values.")] = False,
    out: Annotated[
        Path | None, Option(help="Write an HTML page with each term as fitted and as it should be.")
    ] = None,
    quiet: Annotated[bool, Option("--quiet", help="Show no progress.")] = False,
) -> None:
    """Say whether a fitted model is right. Exits with 1 unless it is."""
    from exactgam.auditing import api
    from exactgam.display.progress import ticker

    if out:
        from exactgam.auditing import page
        from exactgam.io import safe_write

        safe_write.check_apart([out], [file])
        safe_write.check_writable(out, page.MARKER)
    found = api.audit(file, digits=digits, progress=None if quiet else ticker("auditing"))
    print(json.dumps(found.to_json()) if as_json else found)
    if out:
        safe_write.write(out, page.page(found), page.MARKER)
    if not found.passed:
        raise typer.Exit(1)
