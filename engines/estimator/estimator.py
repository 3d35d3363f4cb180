"""The estimator's own work. It loads scikit-learn, which is slow, only for errors and warnings."""

import warnings
from collections.abc import Callable
from functools import lru_cache
from inspect import signature
from pathlib import Path
from typing import Any, Self

from exactgam.engines.estimator import storage
from exactgam.engines.estimator.data import reading
from exactgam.engines.estimator.data.missing import counting_all_rows, drops
from exactgam.engines.estimator.data.sources import column_names
from exactgam.engines.estimator.formula.design import Design, whole
from exactgam.engines.estimator.formula.features import Features
from exactgam.engines.estimator.formula.reader import Formula, FormulaDesign
from exactgam.engines.estimator.inference.summary import non_uniqueness
from exactgam.engines.estimator.outcomes import NotUniqueWarning
from exactgam.engines.estimator.results import Results
from exactgam.engines.estimator.training import Settings, ticker, train
from exactgam.errors import InputError
from exactgam.problem import Options, Problem


@lru_cache(maxsize=64)
def _options(method: str, select: str, max_sweeps: int | None) -> Options:
    return Options.parse({"method": method, "select": select, "max_sweeps": max_sweeps})


class Estimator(Results):
    """See `GAM`, which adds scikit-learn's interface."""

    def __init__(
        self,
        n_splines: Any = 20,
        degree: Any = 3,
        lam: Any = None,
        penalty_order: Any = 2,
        device: str = "auto",
        *,
        formula: str | None = None,
        select: str | None = None,
        df: float | None = None,
        family: str = "gaussian",
        link: str | None = None,
        method: str = "direct",
        max_sweeps: int | None = None,
        missing: str = "raise",
        certify: bool = False,
        progress: bool | Callable[[str], None] = False,
    ) -> None:
        self.n_splines, self.degree, self.penalty_order = n_splines, degree, penalty_order
        self.lam, self.select, self.df, self.formula = lam, select, df, formula
        self.family, self.link, self.method, self.max_sweeps = family, link, method, max_sweeps
        self.missing = missing
        self.device, self.certify, self.progress = device, certify, progress

    def _settings(self) -> Settings:
        one_lambda = self.formula is None and self.family == "gaussian"
        select = self.select or ("gcv" if one_lambda else "reml")
        select = "gcv_per_term" if select == "gcv" and self.formula else select
        if self.df is not None and self.select is not None:
            raise InputError("give select or df, not both")
        sweeps = None if self.max_sweeps is None else whole("max_sweeps", self.max_sweeps)
        options = _options(str(self.method), str(select), sweeps)
        progress = self.progress if callable(self.progress) else self.progress and ticker()
        return Settings(options, self.df, str(self.device), self.certify, progress or None)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, offset: Any = None) -> Self:
        """Fit the model. `offset` is added to the linear predictor.

        With a formula, `y` may be left out and `sample_weight` may name a column of X.
        """
        settings = self._settings()
        formula = None if self.formula is None else Formula(self.formula)
        table, features, outline = reading.training_table(
            X, y, sample_weight, offset, formula, self.family, self.link, drops(self.missing)
        )
        design: Design = (
            FormulaDesign(formula, self.lam)
            if formula
            else Features(features, self.n_splines, self.degree, self.penalty_order, self.lam)
        )
        with counting_all_rows(table.dropped):
            fitted = train(table, outline, design, settings)
        self._adopt(fitted, formula, features, not formula and bool(column_names(X)))
        if not self.converged_:
            from sklearn.exceptions import ConvergenceWarning

            message = "backfitting ran out of sweeps: raise max_sweeps, or use method='direct'"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        if fitted.loose is not None:
            warnings.warn(non_uniqueness(fitted) or "", NotUniqueWarning, stacklevel=2)
        return self

    def problem(
        self, X: Any, y: Any = None, sample_weight: Any = None, offset: Any = None
    ) -> Problem:
        """The fitted terms and λ with the data given to `fit`, for `exactgam.solve` to check."""
        model = self.model_
        table, features, outline = reading.training_table(
            X,
            y,
            sample_weight,
            offset,
            self._formula,
            model.family,
            model.link,
            drops(self.missing),
        )
        roles = [(own.response, own.weights, own.offset) for own in (model, outline)]
        if features != self._features or roles[0] != roles[1]:
            raise InputError("problem() needs the same arguments that fit() was given")
        data = {name: table.exact(name) for name in model.inputs}
        return Problem.parse(dict(model) | {"data": data})

    def save(self, path: str | Path) -> None:
        """Write the fitted model as versioned JSON. It replaces only another saved model."""
        fitted, text = self._result, self._formula and self._formula.text
        parameters = {name: getattr(self, name) for name in signature(Estimator).parameters}
        parameters |= {"formula": text, "device": "auto", "progress": False}
        storage.save(path, fitted, parameters, self._features, hasattr(self, "feature_names_in_"))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a model that `save` wrote."""
        saved, fitted = storage.load(path)
        if unknown := set(saved.parameters) - set(signature(Estimator).parameters):
            raise InputError(f"{path}: this exactgam has no parameter {min(unknown)!r}")
        model = cls(**saved.parameters)
        formula = None if model.formula is None else Formula(model.formula)
        model._adopt(fitted, formula, saved.features, saved.named)
        return model
