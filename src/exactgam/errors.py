"""The errors that exactgam raises on purpose. The command line prints them and exits with 2."""


class ExactgamError(Exception):
    """Base of every error whose message is meant for the user."""


class InputError(ExactgamError, ValueError):
    """The problem, table, formula or option is invalid."""


class LimitError(InputError):
    """The input is valid but past a stated limit."""


class SetupError(ExactgamError, RuntimeError):
    """Something the job needs is missing from this machine: a library, R or a GPU."""


def printable(text: str) -> str:
    """The text with control characters spelt out, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
