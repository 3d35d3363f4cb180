"""The smoothing spline of one variable, in scikit-learn's form."""

import math
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path
from statistics import NormalDist
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from exactgam.engines.arithmetic import double_double
from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.certificate import Bounds
from exactgam.engines.estimator import storage
from exactgam.engines.estimator.data import reading, survey
from exactgam.engines.estimator.data.table import Table, on_host, table_of
from exactgam.engines.estimator.formula.design import smoothing
from exactgam.engines.estimator.inference.effects import Band, check_level
from exactgam.engines.estimator.outcomes import ERRORS
from exactgam.engines.estimator.parameters import Settings
from exactgam.engines.smoothing_spline.certificate import proof
from exactgam.engines.smoothing_spline.certificate.proof import Reported
from exactgam.engines.smoothing_spline.search import choose
from exactgam.engines.smoothing_spline.smoother import Curve, Knots, Smoother
from exactgam.engines.solvers.factorisations import Failure
from exactgam.errors import InputError
from exactgam.problem import Options, check_weights
from exactgam.values.doubles import fits_doubles
from exactgam.values.json_text import jsonable
from exactgam.values.schema import Record

FORMAT = "exactgam-spline/2"
_STATISTICS = ("lam", "edf", "deviance", "gcv_score", "scale")


class _Saved(Record):
    """`curve` packs four rows: the knots, their weights, and the values and slopes there."""

    format: str
    parameters: dict[str, Any]
    origin: float
    lam: float
    edf: float
    deviance: float
    gcv_score: float | None
    scale: float | None
    curve: tuple[str]
    certificate: Bounds | str | None = None


def _rounds(table: Table, name: str) -> bool:
    """Whether a column has numbers that are no doubles."""
    about, numbers = table.about(name), on_host(table.numeric(name))
    wide = numbers.dtype.itemsize > 8 or not fits_doubles(numbers)
    return wide or about.exact is not None or about.rounded


def _one_column(x: Any) -> tuple[Table, str]:
    """x as a table, and the name of its column."""
    flat = not hasattr(x, "columns") and not isinstance(x, dict) and np.ndim(x) < 2
    given = table_of({"x": x if np.ndim(x) else [x]} if flat else x)
    if len(given.columns) != 1:
        raise InputError(f"x must be one column, not {len(given.columns)}: GAM takes several")
    return given, next(iter(given.columns))


def _every_digit(x: Any) -> Numbers:
    """x in double-double."""
    given, name = _one_column(x)
    exact = given.about(name).exact
    values = exact.each_row(exact.values) if exact else on_host(given.numeric(name)).tolist()
    return double_double.rounded(list(map(Fraction, values)))


def _columns(x: Any, **others: Any) -> tuple[dict[str, Floats], bool]:
    """x and the other columns that are given, as finite doubles, and whether that rounded any."""
    given, first = _one_column(x)
    table = Table({"x": given.numeric(first)}, given.size)
    for name, column in others.items():
        table = table if column is None else table.with_column(name, column)
    columns = {n: np.asarray(on_host(table.numeric(n)), np.float64) for n in table.columns}
    if not all(np.isfinite(column).all() for column in columns.values()):
        survey.extents(table.on("cpu", 0).numbers(columns), columns)  # Names the cell.
    return columns, _rounds(given, first) or any(_rounds(table, name) for name in columns)


class SmoothingSpline(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """The f that minimises Σw(y − f(x))² + λ∫f″², with a knot at every x, in O(n) time.

    Parameters
    ----------
    lam : float, optional
        λ, from 0 to infinity. None has it chosen.
    select : "gcv", "reml" or "ubre"
        The criterion, searched over the whole range of λ. "ubre" takes the scale to be 1.
    df : float, optional
        In place of `select`: the λ that gives this EDF, from 2 to the number of knots.
    certify : bool
        Whether to prove bounds on the fit's errors, in `certificate_`.

    Attributes
    ----------
    lam_, edf_, gcv_score_, deviance_, scale_, knots_, certificate_ : see docs/smoothing-spline.md.

    Examples
    --------
    >>> SmoothingSpline(lam=1 / 3).fit([0, 1, 2], [0, 3, 0]).predict([1]).round(12)
    array([1.5])
    """

    def __init__(
        self,
        lam: float | None = None,
        select: str = "gcv",
        df: float | None = None,
        *,
        certify: bool = False,
    ) -> None:
        self.lam, self.select, self.df, self.certify = lam, select, df, certify

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to x of shape (n,) or (n, 1), in any order and with any ties."""
        if y is None:
            raise InputError("SmoothingSpline requires y to be passed, but the target y is None")
        lam = float(smoothing("lam", self.lam))
        if self.select in ("ml", "loocv"):
            raise InputError(f"select={self.select!r} has no O(n) form here: use gcv, reml or ubre")
        settings = Settings(
            Options.parse({"select": str(self.select)}), self.df, "cpu", False, None
        )
        choice = settings.choice(free=self.lam is None)
        columns, rounded = _columns(X, y=reading.one_column(y), sample_weight=sample_weight)
        w = columns.get("sample_weight", np.ones(len(columns["y"])))
        check_weights(w.min(), w.max())
        x, y, w = (a if w.all() else a[w > 0] for a in (columns["x"], columns["y"], w))
        knots = Knots.of(x)
        if len(knots) < 2:
            raise InputError("a spline needs 2 distinct x of positive weight, and 1 sample has 1")
        try:
            with np.errstate(all="ignore"):
                smoother, origin = Smoother(knots, w), float(y.mean())
                lam = choose(smoother, y - origin, choice) if choice else lam
                means, apart = smoother.means(y - origin)
                fit = smoother(means, lam)
                deviance = fit.rss + float((w * apart * apart).sum())
            if not math.isfinite(deviance):
                raise Failure("non_finite", "the deviance overflows")
        except Failure as failure:
            raise ERRORS[failure.status](str(failure)) from None
        df = len(y) - len(knots) + fit.spare
        self._curve, self._weights = Curve(knots.x, fit.values, fit.slopes), smoother.weights
        self._origin, self.lam_, self.edf_, self.deviance_ = origin, lam, fit.edf, deviance
        self.scale_ = deviance / df if df else None
        self.gcv_score_ = len(y) * (deviance / df) / df if df else None
        self.n_features_in_ = 1
        self.certificate_: Bounds | str | None = None
        if self.certify and (rounded or not lam):
            self.certificate_ = "the data were rounded to doubles" if rounded else "λ is 0"
        elif self.certify:
            errors = self._errors(fit.variances[knots.index])
            if len(x) < len(columns["x"]):  # In `band`, rows of zero weight change the rounding.
                try:
                    with np.errstate(all="ignore"):
                        errors = self.band(columns["x"]).standard_error
                    errors = errors[columns["sample_weight"] > 0]
                except Failure:
                    errors = np.full(len(x), math.nan)
            fitted = (fit.values + origin)[knots.index]
            objective, curve = deviance + fit.penalty, (self._curve, origin)
            reported = Reported(fitted, objective, fit.edf, errors, curve=curve)
            self.certificate_ = proof.certify(knots, y, np.zeros(len(y)), w, lam, reported)
        return self

    def _errors(self, variances: Floats) -> Floats:
        return np.sqrt(variances * (math.nan if self.scale_ is None else self.scale_))

    @property
    def knots_(self) -> Floats:
        """The distinct x of positive weight."""
        check_is_fitted(self)
        return np.asarray(self._curve.x)

    def predict(self, X: ArrayLike) -> Floats:
        """f(x). Beyond the knots it follows its tangent."""
        check_is_fitted(self)
        columns, rounded = _columns(X)
        # A certificate holds at x itself. Other fits may have rounded their knots, so x is too.
        exact = rounded and isinstance(self.certificate_, Bounds)
        return self._curve(_every_digit(X) if exact else columns["x"]) + self._origin

    def band(self, X: ArrayLike, *, level: float = 0.95) -> Band:
        """`predict` with Wahba's Bayesian standard errors, and a pointwise band at `level`."""
        check_level(level)
        estimate, x = self.predict(X), _columns(X)[0]["x"]
        # A knot of zero weight changes nothing, and has a variance like any other.
        knots = Knots.of(np.concatenate([x, self.knots_]))
        smoother = Smoother(knots, np.concatenate([np.zeros(len(x)), self._weights]))
        variances = smoother(np.zeros(len(knots)), self.lam_).variances[knots.index[: len(x)]]
        error = self._errors(variances)
        reach = -NormalDist().inv_cdf((1 - level) / 2) * error
        return Band(estimate, error, estimate - reach, estimate + reach)

    def save(self, path: str | Path) -> None:
        """Write the fitted spline as versioned JSON. It replaces only another saved spline."""
        rows = np.array([self.knots_, self._weights, self._curve.values, self._curve.slopes])
        content: dict[str, object] = {
            "origin": self._origin,
            **{key: jsonable(getattr(self, f"{key}_")) for key in _STATISTICS},
            "curve": storage.pack(rows),
            "certificate": asdict(own) if isinstance(own := self.certificate_, Bounds) else own,
        }
        storage.write(path, FORMAT, self.get_params(), content)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a spline that `save` wrote."""
        return storage.read(path, FORMAT, cls._restore)

    @classmethod
    def _restore(cls, content: dict[str, Any]) -> Self:
        saved = _Saved.parse(content)
        model: Self = cls().set_params(**saved.parameters)
        x, weights, values, slopes = to_double(storage.unpack(saved.curve, 4, -1))
        if len(x) < 2 or (np.diff(x) <= 0).any() or (weights <= 0).any() or not saved.lam >= 0:
            raise InputError("its knots, weights or λ are not those of a spline")
        model._curve, model._weights, model._origin = (
            Curve(x, values, slopes),
            weights,
            saved.origin,
        )
        for key in _STATISTICS:
            setattr(model, f"{key}_", getattr(saved, key))
        model.n_features_in_, model.certificate_ = 1, saved.certificate
        return model
