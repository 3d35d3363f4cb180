"""The estimator in scikit-learn's form, and a function that fits a formula."""

from os import PathLike
from typing import Any

from sklearn.base import BaseEstimator, RegressorMixin

from exactgam.engines.estimator.data import reading
from exactgam.engines.estimator.estimator import Estimator


class GAM(Estimator, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A generalized additive model: it minimises deviance + Σ λⱼ θⱼᵀΩⱼθⱼ.

    Each numeric column of X gets a P-spline on even knots. A column of labels is a factor, one with
    two values a straight line, and a constant one is left out. A `formula` sets the terms instead.

    Parameters
    ----------
    n_splines, degree, penalty_order : int, or one for each feature
        The number of B-splines, their degree, and the order of the differences that are penalised.
    lam : float or None, or one for each feature (with a formula, for each penalty)
        λ. None has it chosen.
    device : "auto", "cpu" or "cuda"
    formula : str, optional
        As in mgcv: "wage ~ s(age, k=10) + education". X is then a frame that holds the response.
    select : "gcv", "gcv_per_term", "ubre" or "reml"
        "gcv" chooses one λ for all terms, and the others one for each penalty. The default is
        "gcv", or "reml" with a formula.
    df : float, optional
        In place of `select`: the one λ that gives this total EDF, the intercept included.
    family, link : str
        "gaussian", "binomial" (logit or probit), "poisson" or "gamma" (inverse or log).
    method : "direct" or "backfit"
    max_sweeps : int, optional
        Backfitting's budget. Running out of it warns, and `converged_` is then False.
    missing : "raise" or "drop"
        "drop" leaves out each row that has a missing value, and lists them in `dropped_`.
    certify : bool
        Whether to prove bounds on a Gaussian fit's error, in `certificate_`.
    progress : bool or callable
        True reports on standard error during a long fit. A callable is given each message.

    Attributes
    ----------
    coef_, intercept_, knots_, lam_, edf_, term_edf_, gcv_score_, deviance_, scale_, aic_,
    n_features_, unique_, converged_, certificate_, model_ : see docs/fitting.md.
    """


def fit(table: Any, formula: str, *, weights: Any = None, **parameters: Any) -> GAM:
    """Fit a formula to a frame or a table file. `parameters` are those of `GAM`."""
    if isinstance(table, str | PathLike):
        table = reading.read_file(table, formula, weights if isinstance(weights, str) else None)
    return GAM(formula=formula, **parameters).fit(table, sample_weight=weights)
