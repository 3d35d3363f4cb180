"""`exactgam export`: the frozen cases with their answers."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from exactgam.errors import printable


def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to write into.")],
    digits: Annotated[int, Option(metavar="N", help="The digits that tolerances ask for.")] = 6,
) -> None:
    """Write frozen cases with exact answers and tolerances, as JSON for any language."""
    from rich.console import Console
    from rich.progress import track

    from exactgam.conformance import export

    console = Console(stderr=True)
    bar = partial(track, console=console, transient=True, disable=not console.is_interactive)
    paths = export.export(folder, digits=digits, track=partial(bar, description="solving"))
    print(printable(f"Wrote {len(paths)} cases. {folder / 'README.md'} says how to use them."))
