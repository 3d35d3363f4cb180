"""The ways in which a fit falls short: an exception for each status, and the warnings."""

from exactgam.errors import ExactgamError
from exactgam.result import Status


class FitError(ExactgamError, ArithmeticError):
    """The input is valid, and yet there is no fit to return."""


class BudgetExhaustedError(FitError):
    """An iteration used all of its steps."""


class NonFiniteError(FitError):
    """A sum or a coefficient overflows."""


class CacheDriftError(FitError):
    """Residuals recomputed from the rows disagree with the stored sums."""


class RankFailedError(FitError):
    """The design is too near a singular one for its rank to be settled."""


class NoMinimiserError(FitError):
    """The deviance falls for ever along some direction, as when classes are separated."""


class NotUniqueWarning(UserWarning):
    """Other fits are as good on the training rows, and differ elsewhere."""


class InfiniteEffectWarning(UserWarning):
    """A level's responses all lie at an end of their range, so its coefficient is infinite."""


class OutOfRangeWarning(RuntimeWarning):
    """At some new rows the linear predictor gives no mean that the family allows."""


ERRORS: dict[Status, type[FitError]] = {
    "budget_exhausted": BudgetExhaustedError,
    "non_finite": NonFiniteError,
    "cache_drift": CacheDriftError,
    "rank_failed": RankFailedError,
    "no_minimiser": NoMinimiserError,
}
