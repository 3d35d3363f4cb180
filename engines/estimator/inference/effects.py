"""Estimates with their uncertainty, from the posterior N(θ, scale·H⁻¹) of the coefficients."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgam.engines import devices
from exactgam.engines.arithmetic.arrays import Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.blocked import roots
from exactgam.engines.arithmetic.blocked.roots import AnyRoot, Root
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.data import passes
from exactgam.engines.data.rows import Chunk, TableRows
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.estimator.data.table import Table, on_host, table_of
from exactgam.engines.estimator.extreme_levels import limits
from exactgam.engines.estimator.fitted import Fitted, padded
from exactgam.engines.estimator.inference.details import Place
from exactgam.engines.estimator.inference.identify import column
from exactgam.engines.families import Likelihood
from exactgam.engines.predictor import term_variance
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_RESULT_ENTRIES
from exactgam.terms import BaseTerm
from exactgam.values.levels import Level

if TYPE_CHECKING:
    from exactgam.engines.estimator.splines.bands import Spread

_SIMULATIONS = 10_000
"""Posterior draws behind a simultaneous band. At 95%, its coverage is then right to about 0.2%."""

Axes = Mapping[str, Sequence[Level] | Floats]
"""The values that a grid takes in each column."""


class Band(NamedTuple):
    """One entry for each row. `standard_error` is always on the scale of the linear predictor."""

    estimate: Floats
    standard_error: Floats
    low: Floats
    high: Floats


def check_level(level: float) -> None:
    """Refuse a coverage that is no probability."""
    if not 0 < level < 1:
        raise InputError(f"the level must lie between 0 and 1, not {level}")


@dataclass(frozen=True)
class Coverage:
    """What a band is to cover, with probability `level`.

    That is each row's value or, if `simultaneous`, all of them at once. If `corrected`, the band
    allows for λ having been chosen from the data.
    """

    level: float = 0.95
    simultaneous: bool = False
    corrected: bool = False

    def __post_init__(self) -> None:
        check_level(self.level)


def covariance_root(fitted: Fitted, corrected: bool = False) -> AnyRoot:
    """K with KKᵀ the covariance of the raw coefficients. It is NaN if there is no scale."""
    scale = fitted.statistics.scale
    if scale and scale < 1e-280:
        raise LimitError("y is too small for doubles to hold its variances: multiply it and refit")
    root = fitted.details.root * (np.nan if scale is None else scale**0.5)
    if not corrected:
        return root
    if (correction := fitted.details.correction) is None:
        raise InputError(
            "the correction for the choice of λ needs a fit that chose it by REML or ML"
        )
    return roots.widened(root, correction.root)


def check_entries(rows: int, columns: int) -> None:
    """Refuse a matrix that is too large to build."""
    if rows * columns > MAX_RESULT_ENTRIES:
        size = f"{rows:,} rows by {columns:,} columns"
        raise LimitError(f"{size} are past the limit of {MAX_RESULT_ENTRIES:,}: pass fewer rows")


@dataclass(frozen=True)
class CentredDesign:
    """B − 1cᵀ at some rows, for the raw columns B that `reader` gives and their `centres` c."""

    rows: TableRows
    reader: Reader
    centres: Numbers | None = None

    def columns(self, matrix: Numbers) -> Iterator[Floats]:
        """The design times each column of a matrix."""
        for k in range(matrix.shape[1]):
            values = self.rows.collect(partial(Chunk.dot, reader=self.reader, c=matrix[:, k]))
            yield (
                values if self.centres is None else values - to_double(self.centres @ matrix[:, k])
            )

    def __matmul__(self, matrix: AnyRoot) -> Floats:
        """For a `Root`, the product with a plain root for the levels that these rows have."""
        if isinstance(matrix, Root):
            task = partial(passes.columns_met, self.reader)
            (used,) = self.rows.fold(task, passes.add)
            centred = self.centres is not None and to_double(self.centres) != 0
            matrix = roots.dense(matrix * (1.0 * (used | centred))[:, None])
        check_entries(self.rows.size, matrix.shape[1])
        return np.column_stack([np.empty((self.rows.size, 0)), *self.columns(matrix)])


def whole_design(fitted: Fitted, table: Table) -> CentredDesign:
    """The design of the linear predictor."""
    model = fitted.model
    table.check_finite(model.predictors)
    return CentredDesign(table.rows(model, model.predictors), fitted.predictor.layout.reader)


def term_design(
    fitted: Fitted, term: int, table: Table, derivative: tuple[str, int] | None = None
) -> CentredDesign:
    """The design of one term, centred as on the training rows, or that of a derivative of it."""
    own, predictor = fitted.model.terms[term], fitted.predictor
    table.check_finite(own.inputs)
    # Another term may read the same column as levels, so only this one keeps its place.
    blanks = [BaseTerm.model_construct(basis="")] * term
    rows = table.rows(fitted.model.model_copy(update={"terms": (*blanks, own)}), own.inputs)
    if derivative:
        return CentredDesign(rows, predictor.layout.term_reader(term, derivative))
    centres = predictor.centres[predictor.layout.columns[term]]
    return CentredDesign(rows, predictor.layout.term_reader(term), centres)


def _spread(
    fitted: Fitted, design: CentredDesign, root: AnyRoot, corrected: bool, term: bool = False,
    order: int = 0,
) -> "Spread":  # fmt: skip
    from exactgam.engines.estimator.splines.bands import Spread

    return Spread(fitted, design, roots.dense(root), corrected, term, order)


def _critical_value(loadings: Floats, level: float) -> float:
    """The `level` quantile of max |f − f̂|/se over the rows, where f − f̂ = `loadings`·N(0, I)."""
    errors = np.linalg.norm(loadings, axis=1)
    units = loadings[errors > 0] / errors[errors > 0, None]
    normal = np.random.default_rng(0).standard_normal((units.shape[1], _SIMULATIONS))
    largest = np.zeros(_SIMULATIONS)
    for first in range(0, len(units), 500):
        largest = np.maximum(largest, abs(units[first : first + 500] @ normal).max(axis=0))
    return float(np.quantile(largest, level))


def _band(estimate: Floats, variance: Floats, level: float, loadings: Floats | None) -> Band:
    error, reach = np.sqrt(np.maximum(variance, 0.0)), -NormalDist().inv_cdf((1 - level) / 2)
    if loadings is not None:
        reach = max(reach, _critical_value(loadings, level))
    return Band(estimate, error, estimate - reach * error, estimate + reach * error)


def _at_limits(band: Band, eta: Floats) -> Band:
    """An infinite estimate has an infinite standard error, and so a band that says nothing."""
    infinite = np.isinf(eta)
    ends: tuple[Floats | float, ...] = (eta, np.inf, -np.inf, np.inf)
    return Band(*(np.where(infinite, end, own) for end, own in zip(ends, band, strict=True)))


def likelihood_at(fitted: Fitted, table: Table) -> Likelihood:
    """The family's formulas, for arrays that are held where the table's columns are."""
    return fitted.predictor.response.likelihood(devices.get("cuda" if table.resident else "cpu"))


def predictions(fitted: Fitted, table: Table, linear: bool) -> OnDevice:
    """The linear predictor or the mean. The mean is NaN where it would leave the family's range."""
    predictor = fitted.predictor
    values = fitted.evaluate(table, predictor.linear if linear else predictor.mean)
    if not fitted.statistics.extremes:
        return values
    eta = fitted.limits(table)
    ends = eta if linear else _means(likelihood_at(fitted, table), eta)
    return np.where(np.isinf(eta), ends, values)


def linear_band(fitted: Fitted, table: Table, coverage: Coverage) -> Band:
    """The band of the linear predictor. It is NaN at a row that the data do not determine."""
    root = covariance_root(fitted, coverage.corrected)
    if fitted.spline:
        own = _spread(fitted, whole_design(fitted, table), root, coverage.corrected)
        variance = fitted.placed(table, own.variances())
        loadings = own.loadings() if coverage.simultaneous else None
    else:
        reader = fitted.predictor.layout.reader
        variance = fitted.evaluate(table, partial(passes.variance, reader, roots.spread(root)))
        loadings = whole_design(fitted, table) @ root if coverage.simultaneous else None
    if fitted.loose is not None:
        variance = np.where(fitted.undetermined(table), np.nan, variance)
    band = _band(
        fitted.evaluate(table, fitted.predictor.linear), variance, coverage.level, loadings
    )
    return _at_limits(band, fitted.limits(table)) if fitted.statistics.extremes else band


def _means(likelihood: Likelihood, eta: OnDevice) -> OnDevice:
    with np.errstate(all="ignore"):
        return np.where(np.isinf(eta), likelihood.nearest_mean(eta), likelihood.mean(eta))


def mean_band(fitted: Fitted, table: Table, coverage: Coverage) -> Band:
    """The linear predictor's band, carried through the inverse link and cut to the means' range."""
    eta, error, *ends = linear_band(fitted, table, coverage)
    likelihood = likelihood_at(fitted, table)
    with np.errstate(all="ignore"):
        mean = _means(likelihood, eta)
        a, b = (np.where(np.isnan(mean), np.nan, likelihood.nearest_mean(end)) for end in ends)
    return Band(mean, error, np.minimum(a, b), np.maximum(a, b))


def draws(
    fitted: Fitted,
    table: Table,
    count: int,
    random: np.random.Generator,
    linear: bool,
    corrected: bool,
) -> Floats:
    """`count` posterior draws of the linear predictor or of the mean, one in each row."""
    check_entries(table.size, count)
    root, design = covariance_root(fitted, corrected), whole_design(fitted, table)
    if fitted.spline:
        loadings = _spread(fitted, design, root, corrected).loadings()
        moves = loadings @ random.standard_normal((loadings.shape[1], count))
    elif isinstance(root, Root):  # A few at a time, as each draw has a number for every level.
        sizes = np.diff([*range(0, count, max(2_000_000 // root.shape[1], 1)), count])
        moves = np.hstack([design @ (root @ random.normal(size=(root.shape[1], k))) for k in sizes])
    else:
        normal = random.standard_normal((root.shape[1], count))
        moves = design @ (root @ normal) if count < root.shape[1] else (design @ root) @ normal
    values = on_host(predictions(fitted, table, linear=True)) + padded(table.dropped, moves).T
    if fitted.loose is not None:
        values[:, on_host(fitted.undetermined(table))] = np.nan
    likelihood = fitted.predictor.response.likelihood(devices.get("cpu"))
    return np.asarray(values if linear else _means(likelihood, values))


def term_values(fitted: Fitted, term: int, table: Table) -> Floats:
    """One term's values, without the cost of their standard errors."""
    own = fitted.predictor.coefficients[fitted.predictor.layout.columns[term]]
    values = next((design := term_design(fitted, term, table)).columns(own[:, None]))
    if fitted.is_spline(term):
        from exactgam.engines.estimator.splines.bands import curvature

        values += curvature(fitted, term, design)
    return values


def term_band(
    fitted: Fitted,
    place: Place,
    table: Table,
    coverage: Coverage,
    derivative: tuple[str, int] | None = None,
) -> Band:
    """The band of one term or level, or of its `derivative`: a column and an order."""
    term, own = place.term, fitted.predictor.layout.columns[place.term]
    design, scope = term_design(fitted, term, table, derivative), np.ones((own.stop - own.start, 1))
    if place.level is not None:
        width = len(scope) // fitted.model.terms[term].copies
        scope *= np.arange(len(scope))[:, None] // width == place.level
    root = covariance_root(fitted, coverage.corrected)[own] * scope
    (estimate,) = design.columns(fitted.predictor.coefficients[own][:, None] * scope)
    if fitted.is_spline(term):
        order = derivative[1] if derivative else 0
        spread = _spread(fitted, design, root, coverage.corrected, True, order)
        estimate = estimate + spread.derivative() if order else term_values(fitted, term, table)
        variance, loadings = (
            spread.variances(),
            spread.loadings() if coverage.simultaneous else None,
        )
    else:
        if isinstance(root, np.ndarray) and np.isfinite(root).all():
            root = np.transpose(np.linalg.qr(root.T, mode="r"))  # The same KKᵀ, in fewer passes.
        variance = term_variance(design.rows, design.reader, root, design.centres)
        loadings = design @ root if coverage.simultaneous else None
    band = _band(estimate, variance, coverage.level, loadings)
    if extremes := [extreme for extreme in fitted.statistics.extremes if extreme.term == term]:
        band = _at_limits(band, limits(table, extremes))
    return Band(*(padded(table.dropped, values) for values in band))


def factors_of(term: BaseTerm) -> dict[str, tuple[Level, ...]]:
    """The levels of each column that a term reads as a factor. Its `by_levels` come first."""
    own = {name: levels for name, levels, _ in term.level_columns if name != term.by}
    return ({term.by: term.by_levels} if term.by and term.by_levels else {}) | own


def grid(term: BaseTerm, axes: Axes) -> tuple[dict[str, NDArray[np.generic]], Table]:
    """The product of `axes`, the last varying fastest. The table holds a numeric `by` at 1."""
    check_entries(int(np.prod([float(len(axis)) for axis in axes.values()])), 4 * len(axes))
    places = np.indices([len(axis) for axis in axes.values()]).reshape(len(axes), -1)
    columns = {name: column(axes[name])[place] for name, place in zip(axes, places, strict=True)}
    held = {name: np.ones(places.shape[1]) for name in term.inputs}
    return columns, table_of(held | columns, factors=factors_of(term))


def default_axes(fitted: Fitted, term: int, points: int) -> dict[str, Sequence[Level] | Floats]:
    """Each level of a term's factors, and `points` even values over each numeric range."""
    own, ranges = fitted.model.terms[term], fitted.statistics.ranges
    return {**factors_of(own), **{x: np.linspace(*ranges[x], points) for x in own.numeric_inputs}}
