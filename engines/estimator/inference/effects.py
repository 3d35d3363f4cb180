"""Estimates with pointwise bands, from the Bayesian covariance scale·H⁻¹."""

from functools import partial
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from exactgam.engines import devices
from exactgam.engines.data import passes
from exactgam.engines.estimator.data.table import Table, table_of
from exactgam.engines.estimator.fitted import Fitted
from exactgam.errors import InputError
from exactgam.terms import BaseTerm, Indicators
from exactgam.values.levels import Level, level_text


class Band(NamedTuple):
    """One entry for each row. `standard_error` is always on the scale of the linear predictor."""

    estimate: Any
    standard_error: Any
    low: Any
    high: Any


def check_level(level: float) -> None:
    """Refuse a coverage that is no probability."""
    if not 0 < level < 1:
        raise InputError(f"the level must lie between 0 and 1, not {level}")


def _band(fitted: Fitted, estimate: Any, variance: Any, level: float) -> Band:
    check_level(level)
    scale = fitted.statistics.scale
    error = np.sqrt(np.maximum(variance, 0.0) * (np.nan if scale is None else scale))
    reach = -NormalDist().inv_cdf((1 - level) / 2) * error
    return Band(estimate, error, estimate - reach, estimate + reach)


def linear_band(fitted: Fitted, table: Table, level: float) -> Band:
    """The band of the linear predictor. It is NaN at a row that the data do not determine."""
    root = fitted.details.root
    spread = root @ root.T if isinstance(root, np.ndarray) else root
    task = partial(passes.variance, fitted.predictor.layout.reader, spread)
    variance = fitted.evaluate(table, task)
    if fitted.loose is not None:
        variance = np.where(fitted.undetermined(table), np.nan, variance)
    return _band(fitted, fitted.evaluate(table, fitted.predictor.linear), variance, level)


def mean_band(fitted: Fitted, table: Table, level: float) -> Band:
    """The linear predictor's band, carried through the inverse link."""
    estimate, error, low, high = linear_band(fitted, table, level)
    mean = fitted.predictor.response.kind(devices.get("cuda" if table.resident else "cpu")).mean
    if fitted.model.link == "inverse":  # The mean falls as η rises, and is infinite at 0.
        low, high = high, np.maximum(low, 0.0)
    with np.errstate(all="ignore"):
        return Band(mean(estimate), error, mean(low), mean(high))


def term_band(fitted: Fitted, term: int, table: Table, level: float) -> Band:
    """The band of one term, centred as it was on the training rows."""
    own, predictor = fitted.model.terms[term], fitted.predictor
    table.check_finite(own.inputs)
    # Another term may read the same column as levels, so only this one keeps its place.
    alone = fitted.model.model_copy(update={"terms": (*[BaseTerm()] * term, own)})
    rows = table.rows(alone, own.inputs)
    variance = predictor.variance(fitted.details.root, rows, term)
    return _band(fitted, predictor.component(term, rows), variance, level)


def level_name(level: Level) -> str:
    """A level as a user would write it."""
    return level_text(level)


def factors_of(term: BaseTerm) -> dict[str, tuple[Level, ...]]:
    """The levels of each column that a term reads as a factor: `by` first."""
    levels = {term.by: term.by_levels} if term.by and term.by_levels else {}
    return levels | ({term.x: term.levels or ()} if isinstance(term, Indicators) else {})


def _array(axis: Any) -> Any:
    doubles = all(not isinstance(value, str) and float(value) == value for value in axis)
    return np.array(axis, dtype=np.float64 if doubles else object)


def grid_band(
    fitted: Fitted, term: int, axes: dict[str, Any], level: float
) -> tuple[dict[str, Any], Band]:
    """A term on the product of `axes`, the last varying fastest. A numeric `by` is held at 1."""
    places = np.indices([len(axis) for axis in axes.values()]).reshape(len(axes), -1)
    columns = {name: _array(axes[name])[place] for name, place in zip(axes, places, strict=True)}
    own = fitted.model.terms[term]
    held = {name: np.ones(places.shape[1]) for name in own.inputs}
    table = table_of(held | columns, factors=factors_of(own))
    return columns, term_band(fitted, term, table, level)


def default_axes(fitted: Fitted, term: int, points: int) -> dict[str, Any]:
    """Each level of a term's factors, and `points` even values over each numeric range."""
    own, ranges = fitted.model.terms[term], fitted.statistics.ranges
    return factors_of(own) | {x: np.linspace(*ranges[x], points) for x in own.numeric_inputs}
