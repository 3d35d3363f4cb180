"""The command line. Each command is one module, which imports heavy libraries only when it runs."""

import sys

import typer

from exactgam.errors import ExactgamError

app = typer.Typer(
    help="Is this GAM fit right, and to how many digits?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def main() -> None:
    """Run a command. Bad input or set-up gives one message and exit status 2."""
    try:
        app()
    except ExactgamError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
