"""The estimators in scikit-learn's form, and a function that fits a formula."""

from os import PathLike
from typing import Any

from sklearn.base import BaseEstimator, RegressorMixin

from exactgam.engines.estimator.data import reading
from exactgam.engines.estimator.estimator import Estimator
from exactgam.engines.estimator.results import Column, Data


class GAM(Estimator, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A generalized additive model: it minimises deviance + Σ λⱼ θⱼᵀΩⱼθⱼ.

    Each numeric column of X gets a P-spline. A column of labels is a factor, one with two values a
    straight line, and a constant one is left out. A `formula` sets the terms instead.

    Parameters
    ----------
    n_splines, degree, penalty_order : int, or one for each feature
        The number of B-splines, their degree, and the order of the differences that are penalised.
    lam : float or None, or one for each feature (with a formula, for each λ)
        The smoothing parameter λ. If None, the criterion `select` chooses it.
    device : "auto", "cpu" or "cuda"
    formula : str, optional
        As in mgcv: "wage ~ s(age, k=10) + education". X is then a frame that holds the response.
    knots : dict, optional
        For variables of a formula's smooths, every knot or just the two ends: {"hour": [0, 24]}.
    shape : "increasing", "decreasing", "convex", "concave" or None, or one for each feature
    shrink : bool
        Whether to penalise what each smooth's penalty leaves free, so that a term can vanish. This
        is mgcv's `select=TRUE`.
    select : "reml", "ml", "gcv", "gcv_per_term", "ubre" or "loocv"
        The criterion for λ. With no formula, "gcv" chooses one λ for all terms, and is the default
        of a least-squares fit without `shrink`. The default is otherwise "reml".
    gamma : float
        As in mgcv: a value above 1 makes the criterion choose a smoother fit.
    df : float, optional
        In place of `select`: the total EDF, the intercept included.
    family, link : str
        Such as "binomial" and "probit", or as in R: "Gamma(link=log)", "nb", "tw", "betar".
    family_parameter : float, optional
        The θ, p or φ of the negative binomial, Tweedie or beta family. If None, it is estimated.
    method : "direct" or "backfit"
    max_sweeps : int, optional
        The most sweeps of backfitting. If they run out, `fit` warns and `converged_` is False.
    missing : "raise" or "drop"
        "drop" leaves out each row that has a missing value, and lists them in `dropped_`.
    certify : bool
        Whether to prove bounds on the fit's errors, in `certificate_`.
    progress : bool or callable
        True reports on standard error during a long fit. A callable is given each message.

    Attributes
    ----------
    coef_, intercept_, knots_, lam_, edf_, term_edf_, gcv_score_, deviance_, scale_, aic_,
    corrected_aic_, log_likelihood_, family_parameter_, n_features_, unique_, converged_,
    certificate_, dropped_, model_ : see docs/fitting.md.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.linspace(0, 1, 50)[:, None]
    >>> model = GAM(n_splines=10, df=6).fit(X, np.sin(3 * X[:, 0]))
    >>> round(model.edf_, 6), model.predict([[0.5]]).round(2)
    (6.0, array([1.]))
    """

    def score(
        self,
        X: Data,
        y: Column | None = None,
        sample_weight: Column | None = None,
        offset: Column | None = None,
    ) -> float:
        """R² of the predicted means. The response and any `offset` are given as they were to `fit`.

        >>> rows = {"x": [0, 1, 2], "y": [1, 10, 100]}
        >>> round(fit(rows, "log(y) ~ x").score(rows), 9)
        1.0
        """
        from sklearn.metrics import r2_score

        predicted = self.predict(X, offset)
        y = reading.observed_response(X, y, self._formula, self.model_)
        return float(r2_score(y, predicted, sample_weight=sample_weight))


def fit(
    table: Data | str | PathLike[str],
    formula: str,
    *,
    weights: Column | str | None = None,
    **parameters: Any,
) -> GAM:
    """Fit a formula to a frame or a table file. `parameters` are those of `GAM`.

    >>> rows = {"dose": [1, 2, 3, 4, 5, 6], "count": [2, 3, 6, 7, 8, 9]}
    >>> model = fit(rows, "count ~ s(dose, k=4, df=2)", family="poisson")
    >>> {label: round(edf, 6) for label, edf in model.term_edf_.items()}
    {'s(dose)': 2.0}
    """
    model = GAM(formula=formula, **parameters)
    if isinstance(table, str | PathLike):
        table = reading.read_file(table, formula, weights if isinstance(weights, str) else None)
    return model.fit(table, sample_weight=weights)
