"""`exactgam export`: the frozen cases with their answers."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from exactgam.errors import printable


def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to write into.")],
    digits: Annotated[int, Option(metavar="N", help="The digits that tolerances ask for.")] = 6,
    having: Annotated[
        list[str] | None,
        Option("--with", metavar="LABELS", help="Only cases with all these regimes or checks."),
    ] = None,
    without: Annotated[
        list[str] | None, Option(metavar="LABELS", help="Only cases with none of these.")
    ] = None,
) -> None:
    """Write frozen cases with exact answers and tolerances, as JSON for any language."""
    from rich.console import Console
    from rich.progress import track

    from exactgam.conformance import export

    console = Console(stderr=True)
    bar = partial(track, console=console, transient=True, disable=not console.is_interactive)
    having, without = (
        [name.strip() for listed in given or () for name in listed.split(",")]
        for given in (having, without)
    )
    paths = export.export(
        folder,
        digits=digits,
        having=having,
        without=without,
        track=partial(bar, description="solving"),
    )
    print(printable(f"Wrote {len(paths)} cases. {folder / 'README.md'} says how to use them."))
