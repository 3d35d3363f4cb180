"""The ways in which a fit falls short: an exception for each status, and the warnings."""

from exactgam.errors import ExactgamError
from exactgam.result import Status


class FitError(ExactgamError, ArithmeticError):
    """The input is valid, but there is no fit to return. Each subclass names one cause.

    >>> from exactgam import fit
    >>> try:
    ...     fit({"x": [1, 2, 3, 4], "y": [0, 0, 1, 1]}, "y ~ x", family="binomial")
    ... except FitError as error:
    ...     print(type(error).__name__)
    NoMinimiserError
    """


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
    """Other fits are as good on the training rows, and differ elsewhere.

    >>> import warnings
    >>> from exactgam import fit
    >>> with warnings.catch_warnings(action="error", category=NotUniqueWarning):
    ...     fit({"u": [0, 1, 2], "v": [0, 1, 2], "y": [1, 2, 4]}, "y ~ u + v")
    Traceback (most recent call last):
    exactgam.engines.estimator.outcomes.NotUniqueWarning: ...
    """


class InfiniteEffectWarning(UserWarning):
    """A level's responses all lie at an end of their range, so its coefficient is infinite.

    >>> import warnings
    >>> from exactgam import fit
    >>> with warnings.catch_warnings(action="error", category=InfiniteEffectWarning):
    ...     fit({"g": ["a", "a", "b", "b"], "y": [0, 0, 2, 3]}, "y ~ g", family="poisson")
    Traceback (most recent call last):
    exactgam.engines.estimator.outcomes.InfiniteEffectWarning: ...
    """


class OutOfRangeWarning(RuntimeWarning):
    """At some new rows the linear predictor gives no mean that the family allows.

    >>> import warnings
    >>> from exactgam import fit
    >>> model = fit({"x": [0, 1, 2], "y": [2, 5, 6]}, "y ~ x", family="poisson", link="identity")
    >>> with warnings.catch_warnings(action="error", category=OutOfRangeWarning):
    ...     model.predict({"x": [-10]})
    Traceback (most recent call last):
    exactgam.engines.estimator.outcomes.OutOfRangeWarning: ...
    """


ERRORS: dict[Status, type[FitError]] = {
    "budget_exhausted": BudgetExhaustedError,
    "non_finite": NonFiniteError,
    "cache_drift": CacheDriftError,
    "rank_failed": RankFailedError,
    "no_minimiser": NoMinimiserError,
}
