"""A fitted `GAM`'s attributes and predictions."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import partial
from typing import Protocol, Self, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.data.dask_rows import Blocks, is_lazy, lazily
from exactgam.engines.estimator.data import reading
from exactgam.engines.estimator.data.missing import drops
from exactgam.engines.estimator.data.sources import column_names
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.formula.design import whole
from exactgam.engines.estimator.formula.reader import Formula
from exactgam.engines.estimator.inference import effects
from exactgam.engines.estimator.inference.details import Place, places
from exactgam.engines.estimator.inference.effects import Band, Coverage
from exactgam.engines.estimator.outcomes import NotUniqueWarning, OutOfRangeWarning
from exactgam.errors import InputError
from exactgam.problem import Model
from exactgam.terms import BaseTerm, Tensor
from exactgam.values.numbers import shown
from exactgam.values.schema import suggestion


class Frame(Protocol):
    """A pandas, Polars or Dask frame, or an Arrow table."""

    @property
    def columns(self) -> object: ...


Column: TypeAlias = ArrayLike
"""One value for each row: a list, an array or a series."""

Data: TypeAlias = Frame | Mapping[str, object] | Blocks | ArrayLike
"""Rows: a frame, a mapping of columns, or a two-dimensional array."""

Lam: TypeAlias = float | Sequence[float | Sequence[float | None] | None] | Floats | None
"""One λ or a list of them. None stands for one that is to be chosen."""

TermName: TypeAlias = str | int
"""A term's label, or its position counted from 0."""

_PerTerm = TypeVar("_PerTerm")


class ByTerm(dict[str, _PerTerm]):
    """A value for each term, by its label. A smooth with a factor `by` has one for each level.

    The value of such a smooth as a whole is not listed, but can be looked up by its label.
    """

    def __init__(self, fitted: Fitted, value: Callable[[Place], _PerTerm]) -> None:
        super().__init__({fitted.label(place): value(place) for place in fitted.shown})
        self._wholes = {label: value(Place(j)) for j, label in enumerate(fitted.labels)}

    def __missing__(self, label: str) -> _PerTerm:
        return self._wholes[label]


def _knots(term: BaseTerm | None) -> Floats | list[Floats]:
    if isinstance(term, Tensor):
        return [cast(Floats, _knots(margin)) for margin in term.margins]
    return np.array(getattr(term, "knots", ()), dtype=np.float64)


class Results:
    """The part of `GAM` that describes the fitted function and evaluates it."""

    lam: Lam
    device: str
    missing: str
    _threads: int | None = None
    _labels: list[bool | int | float | str] | None = None
    """A classifier's two classes."""

    def _adopt(
        self, fitted: Fitted, formula: Formula | None, features: list[str], named: bool
    ) -> None:
        self._fitted, self._formula, self._features = fitted, formula, features
        self.n_features_in_ = self.n_features_ = len(features)
        vars(self).pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(features, dtype=object)
        s, parameter = fitted.statistics, fitted.model.family_parameter
        self.edf_, self.gcv_score_, self.deviance_, self.scale_ = s.edf, s.gcv, s.deviance, s.scale
        self.aic_, self.unique_, self.converged_ = s.aic, s.unique, s.converged
        self.log_likelihood_ = s.log_likelihood
        self.family_parameter_ = None if parameter is None else float(parameter)
        self.certificate_, self.dropped_ = s.certificate, np.array(s.dropped, dtype=np.intp)
        self._one_lambda = s.one_lambda and not isinstance(self.lam, list | tuple | np.ndarray)

    @property
    def lam_(self) -> float | Floats:
        """λ, in a form that `lam` accepts."""
        lambdas = [float(lam) for lam in self.model_.lambdas]
        if self._one_lambda and len(set(lambdas)) <= 1:
            return lambdas[0] if lambdas else 0.0
        if self._formula:
            return np.array(lambdas)
        each = [term.lambdas if term else () for term in self._terms()]
        most = max(1, *map(len, each))
        rows = np.array([[*own, *[0] * (most - len(own))] for own in each], dtype=np.float64)
        return rows[:, 0] if most == 1 else rows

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
        """The fitted terms, with their knots, levels and λ.

        A large `bs="ss"` term has no `knots`, which stands for one at every distinct value.
        """
        model, spline = self._result.model, self._result.spline
        if spline is None or spline.term is None:
            return model
        from exactgam.engines.estimator.splines.routing import with_knots

        return with_knots(model, spline.term, None)

    @property
    def intercept_(self) -> float:
        """The constant that is left when the terms are centred on the training rows."""
        return self._result.predictor.intercept

    @property
    def coef_(self) -> Floats:
        """The intercept, and then each term's coefficients."""
        return np.concatenate([[self.intercept_], *self._result.details.coefficients])

    @property
    def knots_(self) -> list[Floats | list[Floats]]:
        """The knots of each feature, or of each of a formula's terms."""
        spline = self._result.spline
        return [
            to_double(spline.x).copy() if spline and spline.term == j else _knots(term)
            for j, term in enumerate(self._terms())
        ]

    @property
    def term_edf_(self) -> ByTerm[float]:
        """Each term's share of the EDF."""
        return ByTerm(self._result, self._result.edf)

    @property
    def corrected_aic_(self) -> float | None:
        """AIC with the EDF corrected for the choice of λ. None unless REML or ML chose λ."""
        fitted = self._result
        if (correction := fitted.details.correction) is None or self.aic_ is None:
            return None
        return self.aic_ + 2 * (correction.edf + len(fitted.statistics.extremes) - self.edf_)

    def _check_names(self, X: Data) -> bool:
        """Whether the features had names."""
        named = hasattr(self, "feature_names_in_")
        if named and column_names(X) != self._features and not isinstance(X, Mapping):
            from sklearn.utils.validation import validate_data

            # scikit-learn refuses a frame with other names, and warns where X has none.
            validate_data(self, X, reset=False, skip_check_array=True)
        return named

    def _table(self, X: Data, offset: Column | None = None, needs_offset: bool = True) -> Table:
        if is_lazy(X) and not needs_offset:
            raise InputError("this needs X in memory: give it some of the rows")
        return self._any_table(X, offset, needs_offset)

    def _any_table(self, X: Data, offset: Column | None, needs_offset: bool) -> Table:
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
        self,
        method: Callable[..., object],
        width: int,
        X: Data,
        offset: Column | None,
        **options: object,
    ) -> list[Floats]:
        """A method's columns of results as Dask arrays. A later fit does not change them."""
        own = copy(self)
        own._fitted, own._threads = self._result, 1
        vars(own)["progress"] = False  # A user's callable need not travel.
        names = self._features if self._check_names(X) or self._formula else None
        return lazily(partial(method, own, **options), width, Blocks.of(X, names), offset)

    def _place(self, term: TermName) -> Place:
        fitted = self._result
        if isinstance(term, int | np.integer) and 0 <= term < len(fitted.labels):
            return Place(int(term))
        known = {fitted.label(place): place for place in places(fitted.model)}
        if not isinstance(term, str) or term not in known:
            raise InputError(f"there is no term {shown(term)}: {suggestion(term, known)}")
        return known[term]

    def _without(self, exclude: TermName | Iterable[TermName], offsets: bool = True) -> Self:
        """The model with some terms taken as zero. Their columns are then no longer read."""
        left_out = {
            self._place(t) for t in ([exclude] if isinstance(exclude, str | int) else exclude)
        }
        if offsets and not left_out:
            return self
        if any(place.level is not None for place in left_out):
            raise InputError("exclude takes whole terms, and not single levels")
        own, terms = copy(self), {place.term for place in left_out}
        own._fitted = self._result.without(terms)
        if self._formula:
            own._formula = self._formula.without(terms, offsets)
            own._features = own._formula.columns(response=False)
        return own

    def _checked(self, table: Table, means: Floats | None) -> None:
        """Warn of rows that have no mean in the family's range."""
        if means is None or not effects.likelihood_at(self._result, table).bounded:
            return
        if count := int(np.isnan(means).sum()) - len(table.dropped):
            message = (
                f"at {count:,} of the rows, the {self.model_.link} link gives no mean that the "
                f"{self.model_.family} family allows, so the prediction is NaN"
            )
            warnings.warn(message, OutOfRangeWarning, stacklevel=3)

    def predict(
        self,
        X: Data,
        offset: Column | None = None,
        *,
        linear: bool = False,
        exclude: TermName | Iterable[TermName] = (),
    ) -> Floats:
        """The mean of the response at each row or, with `linear`, the linear predictor.

        A model that was fitted with an `offset` needs one here too. The terms in `exclude` count as
        zero, and X need not hold their columns. Dask and CuPy input gives an array of its own kind.

        >>> from exactgam import fit
        >>> rows = {"x": [1, 2, 3, 4], "g": ["a", "b", "a", "b"], "y": [1, 4, 3, 6]}
        >>> model = fit(rows, "y ~ x + g")
        >>> model.predict({"x": [5], "g": ["b"]}).round(9)
        array([7.])
        >>> model.predict({"x": [5]}, exclude="g").round(9)
        array([6.])
        """
        own = self._without(exclude)
        if is_lazy(X):
            return self._lazily(Results.predict, 1, X, offset, linear=linear, exclude=exclude)[0]
        fitted, table = own._result, own._table(X, offset)
        values: Floats = effects.predictions(fitted, table, linear)
        self._checked(table, None if linear else values)
        if fitted.loose is not None and (count := int(fitted.undetermined(table).sum())):
            message = f"the fit is not unique, and does not determine {count:,} of the predictions"
            warnings.warn(message, NotUniqueWarning, stacklevel=2)
        return values

    def band(
        self,
        X: Data,
        offset: Column | None = None,
        *,
        linear: bool = False,
        exclude: TermName | Iterable[TermName] = (),
        level: float = 0.95,
        simultaneous: bool = False,
        corrected: bool = False,
    ) -> Band:
        """`predict` with standard errors, and a band that covers each mean with about `level`.

        A `simultaneous` band covers the means of all the rows at once. A `corrected` one allows for
        λ having been chosen, like mgcv's `unconditional=TRUE`.

        >>> from exactgam import fit
        >>> band = fit({"y": [1, 2, 3, 6]}, "y ~ 1").band({"x": [0]})
        >>> [round(float(column[0]), 3) for column in band]
        [3.0, 1.08, 0.883, 5.117]
        """
        own, coverage = self._without(exclude), Coverage(level, simultaneous, corrected)
        if is_lazy(X):
            if simultaneous:
                raise InputError("a simultaneous band needs X in memory: give it some of the rows")
            options = {"linear": linear, "exclude": exclude, "level": level, "corrected": corrected}
            return Band(*self._lazily(Results.band, 4, X, offset, **options))
        table = own._table(X, offset)
        band = (effects.linear_band if linear else effects.mean_band)(own._result, table, coverage)
        self._checked(table, None if linear else band.estimate)
        return band

    def posterior_draws(
        self,
        X: Data,
        offset: Column | None = None,
        *,
        count: int = 1000,
        linear: bool = False,
        exclude: TermName | Iterable[TermName] = (),
        corrected: bool = False,
        random_state: int | np.random.Generator | None = None,
    ) -> Floats:
        """`count` draws of what `predict` gives, from the normal posterior of the coefficients.

        Each row of the result is one draw at all the rows of X, so any function of them, such as
        the place of a peak, can be given an interval.

        >>> from exactgam import fit
        >>> model = fit({"x": [0, 1, 2, 3], "y": [0, 2, 3, 6]}, "y ~ x")
        >>> model.posterior_draws({"x": [1, 2]}, count=500, random_state=0).shape
        (500, 2)
        """
        own, random = self._without(exclude), np.random.default_rng(random_state)
        if is_lazy(X):
            raise InputError("posterior_draws needs X in memory: give it some of the rows")
        table = own._table(X, offset)
        return effects.draws(
            own._result, table, whole("count", count, 1), random, linear, corrected
        )
