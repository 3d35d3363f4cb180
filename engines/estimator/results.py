"""All that a `GAM` offers once it is fitted."""

import math
import warnings
from collections.abc import Callable, Mapping
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.data.dask_rows import Blocks, is_lazy, lazily
from exactgam.engines.estimator.data import reading
from exactgam.engines.estimator.data.missing import drops
from exactgam.engines.estimator.data.sources import column_names
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.formula.reader import Formula
from exactgam.engines.estimator.inference import effects, plots
from exactgam.engines.estimator.inference.concurvity import Concurvity, concurvity
from exactgam.engines.estimator.inference.effects import Band
from exactgam.engines.estimator.inference.significance import FTest, f_test
from exactgam.engines.estimator.inference.summary import Summary, summary, term_tests
from exactgam.engines.estimator.outcomes import NotUniqueWarning
from exactgam.errors import InputError
from exactgam.problem import Model
from exactgam.terms import BaseTerm, Tensor
from exactgam.values.numbers import shown
from exactgam.values.schema import suggestion


def _knots(term: BaseTerm | None) -> Any:
    if isinstance(term, Tensor):
        return [_knots(margin) for margin in term.margins]
    return np.array(getattr(term, "knots", ()), dtype=np.float64)


class Results:
    """A fitted `GAM`'s attributes and methods. A term is named by its label or its position."""

    lam: Any
    device: str
    missing: str
    _threads: int | None = None

    def _adopt(
        self, fitted: Fitted, formula: Formula | None, features: list[str], named: bool
    ) -> None:
        self._fitted, self._formula, self._features = fitted, formula, features
        self.n_features_in_ = self.n_features_ = len(features)
        vars(self).pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(features, dtype=object)
        s = fitted.statistics
        self.edf_, self.gcv_score_, self.deviance_, self.scale_ = s.edf, s.gcv, s.deviance, s.scale
        self.aic_, self.unique_, self.converged_ = s.aic, s.unique, s.converged
        self.certificate_, self.dropped_ = s.certificate, np.array(s.dropped, dtype=np.intp)
        lambdas = [float(lam) for lam in fitted.model.lambdas]
        if s.one_lambda and np.ndim(self.lam) == 0 and len(set(lambdas)) <= 1:
            self.lam_: Any = lambdas[0] if lambdas else 0.0
        elif formula:
            self.lam_ = np.array(lambdas)
        else:
            self.lam_ = np.array([float(sum(t.lambdas if t else ())) for t in self._terms()])

    def _terms(self) -> list[BaseTerm | None]:
        """The formula's terms, or each feature's, which is None for a constant."""
        terms = self.model_.terms
        if self._formula:
            return list(terms)
        of_feature = {term.inputs[0]: term for term in terms}
        return [of_feature.get(name) for name in self._features]

    @property
    def _result(self) -> Fitted:
        if "_fitted" not in vars(self):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("this GAM is not fitted yet: call fit first")
        return self._fitted

    @property
    def model_(self) -> Model:
        """The fitted terms, with their knots, levels and λ."""
        return self._result.model

    @property
    def intercept_(self) -> float:
        """The constant that is left when the terms are centred on the training rows."""
        return self._result.predictor.intercept

    @property
    def coef_(self) -> Floats:
        """The intercept, and then each term's coefficients."""
        return np.concatenate([[self.intercept_], *self._result.details.coefficients])

    @property
    def knots_(self) -> list[Any]:
        """The knots of each feature, or of each of a formula's terms."""
        return [_knots(term) for term in self._terms()]

    @property
    def term_edf_(self) -> dict[str, float]:
        """Each term's EDF, by its label."""
        return dict(zip(self._result.labels, self._result.details.edf, strict=True))

    def _check_names(self, X: Any) -> bool:
        """Whether the features had names."""
        named = hasattr(self, "feature_names_in_")
        if named and column_names(X) != self._features and not isinstance(X, Mapping):
            from sklearn.utils.validation import validate_data

            # scikit-learn refuses a frame with other names, and warns where X has none.
            validate_data(self, X, reset=False, skip_check_array=True)
        return named

    def _table(self, X: Any, offset: Any = None, needs_offset: bool = True) -> Table:
        model, named = self.model_, self._check_names(X)
        table = reading.new_table(
            X,
            offset,
            self._formula,
            self._features,
            named,
            model,
            needs_offset=needs_offset,
            drop=drops(self.missing),
            dated=self._result.statistics.dates,
        )
        return table.on(str(self.device), len(model.terms), self._threads)

    def _lazily(
        self, method: Callable[..., Any], width: int, X: Any, offset: Any, **options: Any
    ) -> list[Any]:
        """A method's columns of results as Dask arrays. A later fit does not change them."""
        own = copy(self)
        own._fitted, own._threads = self._result, 1
        vars(own)["progress"] = False  # A user's callable need not travel.
        names = self._features if self._check_names(X) or self._formula else None
        return lazily(partial(method, own, **options), width, Blocks.of(X, names), offset)

    def _position(self, term: str | int) -> int:
        labels = self._result.labels
        if isinstance(term, int | np.integer) and 0 <= term < len(labels):
            return int(term)
        if term not in labels:
            raise InputError(f"there is no term {shown(term)}: {suggestion(term, labels)}")
        return labels.index(term)

    def predict(self, X: Any, offset: Any = None, *, linear: bool = False) -> Any:
        """The mean of the response or, with `linear`, the linear predictor.

        A model that was fitted with an `offset` needs one here too.
        """
        if is_lazy(X):
            return self._lazily(Results.predict, 1, X, offset, linear=linear)[0]
        fitted, table = self._result, self._table(X, offset)
        predictor = fitted.predictor
        values = fitted.evaluate(table, predictor.linear if linear else predictor.mean)
        if fitted.loose is not None and (count := int(fitted.undetermined(table).sum())):
            message = f"the fit is not unique, and does not determine {count:,} of the predictions"
            warnings.warn(message, NotUniqueWarning, stacklevel=2)
        return values

    def band(
        self, X: Any, offset: Any = None, *, linear: bool = False, level: float = 0.95
    ) -> Band:
        """`predict` with standard errors, and a band that covers each mean with about `level`."""
        if is_lazy(X):
            effects.check_level(level)
            return Band(*self._lazily(Results.band, 4, X, offset, linear=linear, level=level))
        band = effects.linear_band if linear else effects.mean_band
        return band(self._result, self._table(X, offset), level)

    def partial_effect(
        self, term: str | int, X: Any = None, *, level: float = 0.95, points: int = 100
    ) -> Any:
        """A frame of one term's inputs and its band: at the rows of X, or else on a grid."""
        import pandas as pd

        fitted, j = self._result, self._position(term)
        if is_lazy(X):
            raise InputError("partial_effect needs X in memory: give it some of the rows, or none")
        if X is None:
            columns, band = effects.grid_band(
                fitted, j, effects.default_axes(fitted, j, points), level
            )
        else:
            columns, band = (
                {},
                effects.term_band(fitted, j, self._table(X, needs_offset=False), level),
            )
        return pd.concat([pd.DataFrame(columns), pd.DataFrame(band._asdict())], axis=1)

    def plot(self, path: str | Path | None = None, *, level: float = 0.95) -> Any:
        """A Matplotlib figure of every partial effect, written to a PNG or SVG `path` if given."""
        return plots.plot(self._result, path, level)

    def summary(self) -> Summary:
        """The fit as text."""
        return summary(self._result, self._formula.text if self._formula else None)

    def term_tests(self) -> dict[str, FTest | None]:
        """For each term, the approximate test that it is zero."""
        return term_tests(self._result)

    def f_test(self, larger: "Results") -> FTest:
        """The approximate test of this model against a larger one that contains it."""
        small, large = self._result.statistics, larger._result.statistics
        laws = {(model.family, model.link) for model in (self.model_, larger.model_)}
        same = math.isclose(small.mean, large.mean, abs_tol=1e-9 * math.sqrt(large.scale or 0))
        if len(laws) > 1 or small.n != large.n or not same:
            raise InputError("the two models must have the same family, link, response and weights")
        if large.edf <= small.edf + 1e-9:
            found = f"it has {large.edf:.6g} against {small.edf:.6g}"
            raise InputError(f"the second model must have the greater EDF; {found}")
        if not large.scale:
            raise InputError("the larger model fits exactly, so there is no variance to test with")
        fall, df = small.deviance - large.deviance, large.edf - small.edf
        return f_test(fall, df, large.scale, larger._result.test_df)

    def concurvity(self, X: Any) -> dict[str, Concurvity]:
        """mgcv's three indices for each term against all the others, on the training rows X."""
        return concurvity(self._result, self._table(X, needs_offset=False))
