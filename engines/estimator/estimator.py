"""Fitting, saving and loading a `GAM`.

scikit-learn is slow to load, so this module imports it only to raise its errors and warnings.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from pathlib import Path
from typing import Self

from exactgam.display.progress import ticker
from exactgam.engines.estimator import parameters, storage
from exactgam.engines.estimator.analysis import Analysis
from exactgam.engines.estimator.data import reading
from exactgam.engines.estimator.data.missing import counting_all_rows, drops
from exactgam.engines.estimator.data.sources import column_names
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.formula.design import Design, positive, whole
from exactgam.engines.estimator.formula.features import Features
from exactgam.engines.estimator.formula.reader import Formula, FormulaDesign, read_formula
from exactgam.engines.estimator.inference.summary import extreme_levels, non_uniqueness
from exactgam.engines.estimator.outcomes import InfiniteEffectWarning, NotUniqueWarning
from exactgam.engines.estimator.parameters import Settings
from exactgam.engines.estimator.results import Column, Data, Lam
from exactgam.engines.estimator.training import train
from exactgam.errors import InputError
from exactgam.problem import Model, Problem


class Estimator(Analysis):
    """`GAM` without scikit-learn's base classes. `GAM` documents the parameters."""

    @parameters.refusing_unknown
    def __init__(
        self,
        n_splines: int | Sequence[int] = 20,
        degree: int | Sequence[int] = 3,
        lam: Lam = None,
        penalty_order: int | Sequence[int] = 2,
        device: str = "auto",
        *,
        formula: str | None = None,
        knots: Mapping[str, Sequence[float]] | None = None,
        shape: str | Sequence[str | Sequence[str] | None] | None = None,
        shrink: bool = False,
        select: str | None = None,
        gamma: float = 1.0,
        df: float | None = None,
        family: str = "gaussian",
        link: str | None = None,
        family_parameter: float | None = None,
        method: str = "direct",
        max_sweeps: int | None = None,
        missing: str = "raise",
        certify: bool = False,
        progress: bool | Callable[[str], None] = False,
    ) -> None:
        self.n_splines, self.degree, self.penalty_order = n_splines, degree, penalty_order
        self.formula, self.knots, self.shape, self.shrink = formula, knots, shape, shrink
        self.lam, self.select, self.gamma, self.df = lam, select, gamma, df
        self.family, self.link, self.family_parameter = family, link, family_parameter
        self.method, self.max_sweeps, self.missing = method, max_sweeps, missing
        self.device, self.certify, self.progress = device, certify, progress

    def _settings(self, outline: Model) -> Settings:
        if self.df is not None and self.select is not None:
            raise InputError("give select or df, not both")
        select = parameters.criterion(self.select, outline, self.formula is not None or self.shrink)
        sweeps = None if self.max_sweeps is None else whole("max_sweeps", self.max_sweeps)
        options = parameters.solver_options(
            str(self.method), select, sweeps, positive("gamma", self.gamma)
        )
        progress = self.progress if callable(self.progress) else self.progress and ticker("fitting")
        default = self.select is None
        return Settings(options, self.df, str(self.device), self.certify, progress or None, default)

    def _design(self, formula: Formula | None, features: list[str]) -> Design:
        if self.shrink not in (True, False):
            raise InputError("shrink must be True or False")
        if formula and self.shape is not None:
            raise InputError('with a formula, shape goes in the term: s(x, shape="increasing")')
        if formula:
            return FormulaDesign(formula, self.lam, self.knots, bool(self.shrink))
        if self.knots is not None:
            raise InputError("knots are for the smooths of a formula")
        splines = (self.n_splines, self.degree, self.penalty_order)
        return Features(features, *splines, self.lam, self.shape, bool(self.shrink))

    def _parsed(self) -> Formula | None:
        return None if self.formula is None else read_formula(self.formula)

    def _train(
        self, table: Table, outline: Model, formula: Formula | None, features: list[str]
    ) -> Fitted:
        return train(table, outline, self._design(formula, features), self._settings(outline))

    def fit(
        self,
        X: Data,
        y: Column | None = None,
        sample_weight: Column | str | None = None,
        offset: Column | None = None,
    ) -> Self:
        """Fit the model, and return it.

        `sample_weight` holds prior weights, and `offset` is added to the linear predictor. With a
        formula, `y` may be left out and `sample_weight` may name a column of X.

        >>> from exactgam import GAM
        >>> rows = {"y": [1, 4], "w": [2, 1]}
        >>> round(GAM(formula="y ~ 1").fit(rows, sample_weight="w").intercept_, 9)
        2.0
        """
        family, link, parameter = parameters.distribution(
            self.family, self.link, self.family_parameter
        )
        formula = self._parsed()
        table, features, outline = reading.training_table(
            X, y, sample_weight, offset, formula, family, link, drops(self.missing)
        )
        if parameter is not None:
            outline = outline.replace(family_parameter=parameter)
        with counting_all_rows(table.dropped):
            fitted = self._train(table, outline, formula, features)
        self._adopt(fitted, formula, features, not formula and bool(column_names(X)))
        if not self.converged_:
            from sklearn.exceptions import ConvergenceWarning

            warnings.warn(fitted.statistics.shortfall or "", ConvergenceWarning, stacklevel=2)
        if note := extreme_levels(fitted):
            warnings.warn(note, InfiniteEffectWarning, stacklevel=2)
        if fitted.loose is not None:
            warnings.warn(non_uniqueness(fitted) or "", NotUniqueWarning, stacklevel=2)
        return self

    def problem(
        self,
        X: Data,
        y: Column | None = None,
        sample_weight: Column | str | None = None,
        offset: Column | None = None,
    ) -> Problem:
        """The fitted model as a `Problem`, so that `exactgam.solve` can check it exactly.

        The problem has the fitted knots and λ. The arguments must be those that `fit` was given.

        >>> from exactgam import fit, solve
        >>> rows = {"x": [0, 1, 2], "y": [1, 2, 4]}
        >>> solve(fit(rows, "y ~ x").problem(rows)).fitted
        [5/6, 7/3, 23/6]
        """
        model, table = self.model_, self._observed(X, y, sample_weight, offset)
        data = {name: table.exact(name, model) for name in model.inputs}
        return Problem.parse(dict(model) | {"data": data})

    def save(self, path: str | Path) -> None:
        """Write the fitted model as versioned JSON. It replaces only another saved model.

        >>> from exactgam import fit
        >>> fit({"x": [0, 1, 2], "y": [1, 2, 4]}, "y ~ x").save("line.json")
        """
        fitted, text = self._result, self._formula and self._formula.text
        given = {name: getattr(self, name) for name in _PARAMETERS}
        given |= {"formula": text, "device": "auto", "progress": False}
        named = hasattr(self, "feature_names_in_")
        storage.save(path, fitted, given, self._features, named, self._labels)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a model that `save` wrote, in this release or an earlier one.

        >>> from exactgam import GAM, fit
        >>> fit({"x": [0, 1, 2], "y": [1, 3, 5]}, "y ~ x").save("line.json")
        >>> GAM.load("line.json").predict({"x": [3]}).round(9)
        array([7.])
        """
        saved, fitted = storage.load(path)
        if unknown := set(saved.parameters) - set(_PARAMETERS):
            raise InputError(f"{path}: this exactgam has no parameter {min(unknown)!r}")
        if hasattr(cls, "predict_proba") != bool(saved.classes):
            raise InputError(f"{path}: load it with {'GAMClassifier' if saved.classes else 'GAM'}")
        own = signature(cls).parameters
        model = cls(**{name: value for name, value in saved.parameters.items() if name in own})
        model._adopt(fitted, model._parsed(), saved.features, saved.named)
        model._labels = saved.classes
        return model


_PARAMETERS = list(signature(Estimator).parameters)
