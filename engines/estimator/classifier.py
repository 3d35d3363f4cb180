"""A binomial GAM as a scikit-learn classifier."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets

from exactgam.engines import devices
from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.estimator.data import reading
from exactgam.engines.estimator.data.sources import frame_keys
from exactgam.engines.estimator.data.survey import Extent
from exactgam.engines.estimator.data.table import Table, on_host
from exactgam.engines.estimator.estimator import Estimator
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.formula.design import Design, Part
from exactgam.engines.estimator.formula.knots import even_bspline
from exactgam.engines.estimator.formula.reader import Formula, read_formula
from exactgam.engines.estimator.inference.diagnostics import numbers
from exactgam.engines.estimator.inference.summary import Summary
from exactgam.engines.estimator.outcomes import NoMinimiserError
from exactgam.engines.estimator.parameters import refusing_unknown
from exactgam.engines.estimator.results import Column, Data, Lam, TermName
from exactgam.engines.estimator.training import train
from exactgam.errors import InputError
from exactgam.problem import Model
from exactgam.terms import Factor, Linear, Random
from exactgam.values.numbers import shown


@dataclass(frozen=True)
class _Ridged:
    """A design in which each line and factor has a ridge penalty with λ = 1.

    A line is penalised by the square of its rise over the range of x, which is free of x's units.
    """

    design: Design

    @property
    def intercept(self) -> bool:
        return self.design.intercept

    @property
    def size(self) -> int:
        return self.design.size

    def parts(self, table: Table, extents: Mapping[str, Extent]) -> list[Part]:
        parts = self.design.parts(table, extents)
        for j, (label, term, *_) in enumerate(parts):
            if isinstance(term, Factor) and not term.by:
                term = Random.parse({"x": term.x, "levels": table.levels(term.x), "lam": 1})
            elif isinstance(term, Linear) and not term.by:
                term = even_bspline(
                    term.x, extents[term.x][:2], 2, 1, ("difference", 1), Fraction(1)
                )
            else:
                continue
            parts[j] = Part(label, term, (True,))
        return parts


class GAMClassifier(Estimator, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A `GAM` of the binomial family for two classes. It models the probability of `classes_[1]`.

    The parameters, attributes and other methods are those of `GAM`. If the classes are separated,
    the likelihood has no maximum. The classifier then shrinks every term with λ = 1, warns, and
    sets `converged_` to False.

    >>> X = np.arange(12.0)[:, None]
    >>> model = GAMClassifier(n_splines=5).fit(X, list("nnnynnynyyyy"))
    >>> model.predict([[1], [10]]).tolist(), model.predict_proba([[1], [10]]).shape
    (['n', 'y'], (2, 2))
    """

    @refusing_unknown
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
        link: str | None = None,
        missing: str = "raise",
        progress: bool | Callable[[str], None] = False,
    ) -> None:
        super().__init__(n_splines, degree, lam, penalty_order, device, family="binomial")
        self.formula, self.knots, self.shape, self.shrink = formula, knots, shape, shrink
        self.select, self.gamma, self.df, self.link = select, gamma, df, link
        self.missing, self.progress = missing, progress

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _response_column(self) -> str | None:
        """The formula's response if it is a bare column name, and otherwise None."""
        responses = [] if self.formula is None else read_formula(self.formula).responses
        return responses[0].name if [r.node.kind for r in responses] == ["name"] else None

    def _parsed(self) -> Formula | None:
        """The formula, whose response column reaches `fit` as y, coded 0 and 1."""
        if (formula := super()._parsed()) and self._response_column():
            return formula.without((), offsets=True, response=False)
        return formula

    def _given_classes(self, X: Data, y: Column | None) -> NDArray[np.generic] | None:
        """Each row's class. None if the formula works it out, as in I(wage > 250)."""
        if (name := self._response_column()) in (frame_keys(X) or ()) and name:
            own = pd.Series(np.asarray(X[name]))  # type: ignore[index,call-overload]
            if y is not None and not own.equals(pd.Series(np.asarray(y))):
                raise InputError(f"y differs from the formula's response, {name}: pass no y")
            y = own
        elif (formula := self._parsed()) and formula.responses:
            return None
        return None if y is None else np.asarray(on_host(reading.one_column(y)))

    @staticmethod
    def _coded(given: NDArray[np.generic], classes: NDArray[np.generic]) -> Floats:
        codes = pd.Index(classes).get_indexer(given)
        if ((codes < 0) & ~pd.isna(given)).any():
            raise InputError(f"y has a class that is not one of {classes.tolist()}")
        return np.where(codes < 0, np.nan, codes)

    def fit(
        self,
        X: Data,
        y: Column | None = None,
        sample_weight: Column | str | None = None,
        offset: Column | None = None,
    ) -> Self:
        """As `GAM.fit`, where y, or the formula's response, holds two classes."""
        classes: NDArray[np.generic] = np.array([0, 1])
        if (given := self._given_classes(X, y)) is not None:
            present = given[~pd.isna(given)]
            if present.dtype.kind == "f" and np.isinf(present).any():
                raise InputError("y holds infinity, which is no class")
            check_classification_targets(present)
            if len(classes := np.unique(present)) > 2:
                advice = "For more classes, put it in scikit-learn's OneVsRestClassifier."
                raise InputError(f"Only binary classification is supported. {advice}")
            if len(classes) == 1:
                raise InputError("y has only one class, and a classifier needs two")
            y = self._coded(given, classes)
        super().fit(X, y, sample_weight, offset)
        self.classes_, self._labels = classes, classes.tolist()
        return self

    def _train(
        self, table: Table, outline: Model, formula: Formula | None, features: list[str]
    ) -> Fitted:
        try:
            return super()._train(table, outline, formula, features)
        except NoMinimiserError as error:
            y, w = outline.response, outline.weights
            counted = numbers(table, y)[numbers(table, w) > 0] if w else numbers(table, y)
            if counted.min() == counted.max():
                raise InputError(
                    "only one class has any weight, and a classifier needs two"
                ) from None
            shrunk = copy(self)
            shrunk.lam, shrunk.shrink, shrunk.df = 1, True, None
            design = _Ridged(shrunk._design(formula, features))
            fitted = train(table, outline, design, shrunk._settings(outline))
            reason = f"{error}. In its place, every term is shrunk with λ = 1"
            statistics = replace(fitted.statistics, converged=False, shortfall=reason)
            return replace(fitted, statistics=statistics)

    def _observed(
        self, X: Data, y: Column | None, weights: Column | str | None, offset: Column | None
    ) -> Table:
        given = self._given_classes(X, y)
        y = y if given is None else self._coded(given, self.classes_)
        return super()._observed(X, y, weights, offset)

    def decision_function(
        self, X: Data, offset: Column | None = None, *, exclude: TermName | Iterable[TermName] = ()
    ) -> Floats:
        """The linear predictor, less its value at even odds. It is positive for `classes_[1]`."""
        eta = super().predict(X, offset, linear=True, exclude=exclude)
        link = self._result.predictor.response.likelihood(devices.get("cpu")).link
        return eta - float(link.link(np.array([0.5]))[0])

    def predict_proba(
        self, X: Data, offset: Column | None = None, *, exclude: TermName | Iterable[TermName] = ()
    ) -> Floats:
        """The probability of each of `classes_`, with a row for each row of X."""
        second = super().predict(X, offset, exclude=exclude)
        return np.stack([1 - second, second], axis=1)

    def predict(  # type: ignore[override]
        self, X: Data, offset: Column | None = None, *, exclude: TermName | Iterable[TermName] = ()
    ) -> NDArray[np.generic]:
        """The more probable class of each row."""
        scores = np.asarray(on_host(self.decision_function(X, offset, exclude=exclude)))
        if np.isnan(scores).any():
            row = np.isnan(scores).argmax() + 1
            raise InputError(f"row {row} has a missing value, and so no class: use predict_proba")
        return self.classes_[(scores > 0).astype(np.intp)]

    def score(
        self, X: Data, y: Column, sample_weight: Column | None = None, offset: Column | None = None
    ) -> float:
        """The share of the rows whose class is predicted rightly."""
        from sklearn.metrics import accuracy_score

        return float(accuracy_score(y, self.predict(X, offset), sample_weight=sample_weight))

    def summary(self) -> Summary:
        """As `GAM.summary`, with the class that is modelled."""
        text = super().summary()
        return Summary(
            f"{text}\nThe model is of the probability of class {shown(self.classes_.tolist()[1])}."
        )

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a classifier that `save` wrote."""
        model = super().load(path)
        model.classes_ = np.array(model._labels)
        return model
