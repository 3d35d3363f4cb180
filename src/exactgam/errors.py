"""The errors that exactgam raises on purpose. The command line prints them and exits with 2."""


class ExactgamError(Exception):
    """Base of every error whose message is meant for the user."""


class InputError(ExactgamError, ValueError):
    """The problem, table, formula or option is invalid."""


class LimitError(InputError):
    """The input is valid but past a stated limit."""


class SetupError(ExactgamError, RuntimeError):
    """Something the job needs is missing from this machine: a library, R or a GPU."""
