"""The estimator."""

import warnings
from functools import lru_cache
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning

from exactgam.engines.estimator.design import Features
from exactgam.engines.estimator.table import table_of
from exactgam.engines.estimator.training import Settings, outline, train
from exactgam.problem import Options


@lru_cache(maxsize=64)
def _options(method: str, select: str) -> Options:
    return Options.parse({"method": method, "select": select})


class GAM(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A generalized additive model."""

    def __init__(
        self,
        n_splines: Any = 20,
        degree: Any = 3,
        lam: Any = None,
        penalty_order: Any = 2,
        device: str = "auto",
        *,
        select: str | None = None,
        df: float | None = None,
        family: str = "gaussian",
        link: str | None = None,
        method: str = "direct",
        certify: bool = False,
    ) -> None:
        self.n_splines, self.degree, self.lam = n_splines, degree, lam
        self.penalty_order, self.device, self.select, self.df = penalty_order, device, select, df
        self.family, self.link, self.method, self.certify = family, link, method, certify

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = table_of(X)
        design = Features(
            list(table.columns), self.n_splines, self.degree, self.penalty_order, self.lam
        )
        self.feature_list_ = list(table.columns)
        table = table.with_column("y", y)
        if sample_weight is not None:
            table = table.with_column("w", sample_weight)
        base = outline(self.family, self.link, "y", None if sample_weight is None else "w", None)
        options = _options(self.method, self.select or "gcv")
        settings = Settings(options, self.df, self.device, self.certify, None)
        self.fitted_ = train(table, base, design, settings)
        if not self.fitted_.statistics.converged:
            warnings.warn("backfitting ran out of sweeps", ConvergenceWarning, stacklevel=2)
        self.edf_, self.gcv_score_ = self.fitted_.statistics.edf, self.fitted_.statistics.gcv
        self.lam_ = np.array(self.fitted_.model.lambdas, dtype=float)
        self.certificate_ = self.fitted_.statistics.certificate
        return self

    def predict(self, X: Any) -> Any:
        table = table_of(X).on(self.device, len(self.fitted_.labels))
        return self.fitted_.evaluate(table, self.fitted_.predictor.mean)
