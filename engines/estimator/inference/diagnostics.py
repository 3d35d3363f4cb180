"""Residuals, and what they say of a model: their quantiles, and whether each k is large enough."""

import math
from itertools import chain
from typing import Literal, NamedTuple, get_args

import numpy as np

from exactgam.engines import devices
from exactgam.engines.arithmetic.arrays import Flags, Floats, Integers
from exactgam.engines.estimator.data.missing import Positions
from exactgam.engines.estimator.data.table import Table, on_host
from exactgam.engines.estimator.extreme_levels import at_level
from exactgam.engines.estimator.fitted import Fitted, padded
from exactgam.engines.estimator.inference import effects
from exactgam.engines.estimator.inference.details import is_parametric
from exactgam.errors import InputError
from exactgam.values.numbers import shown
from exactgam.values.schema import suggestion

ResidualKind = Literal["deviance", "pearson", "working", "response"]

_SIMULATIONS = 200
"""Simulated responses behind a QQ plot, and twice as many shuffles behind a check of k."""


def numbers(table: Table, name: str) -> Floats:
    """A numeric column, as doubles in host memory."""
    return np.asarray(on_host(table.numeric(name)), dtype=np.float64)


class Observed:
    """The response y, the prior weights w and the linear predictor η of some rows, on the host."""

    def __init__(self, fitted: Fitted, table: Table) -> None:
        model, self._fitted, self.table = fitted.model, fitted, table
        model.distribution.check_response(*table.check_finite(model.inputs)[model.response][:2])
        self.y = numbers(table, model.response)
        self.w = numbers(table, model.weights) if model.weights else np.ones(table.size)
        self.eta = np.delete(on_host(effects.predictions(fitted, table, True)), table.dropped)
        self.likelihood = fitted.predictor.response.likelihood(devices.get("cpu"))

    @property
    def counted(self) -> Flags:
        """Whether each row counts in the fit: it has a positive weight and a finite η."""
        return np.asarray((self.w > 0) & np.isfinite(self.eta))

    def residuals(self, kind: ResidualKind, y: Floats | None = None) -> Floats:
        """The residuals of the response, or of another `y` in its place."""
        likelihood, eta, y = self.likelihood, self.eta, self.y if y is None else y
        with np.errstate(all="ignore"):
            gap = y - likelihood.nearest_mean(eta)
            if kind == "deviance":
                values = np.sign(gap) * np.sqrt(np.maximum(self.w * likelihood.deviance(y, eta), 0))
            elif kind == "pearson":
                values = np.sign(gap) * np.sqrt(self.w * likelihood.pearson(y, eta))
            elif kind == "working":
                values = next(likelihood.derivatives(y, eta)) / next(likelihood.fisher(eta))
            else:
                values = gap
        return np.where(gap == 0, 0.0, values)


def residuals(rows: Observed, kind: ResidualKind, dropped: Positions) -> Floats:
    """One residual for each row, and NaN for a row that was dropped."""
    if kind not in get_args(ResidualKind):
        raise InputError(f"unknown kind {shown(kind)}: {suggestion(kind, get_args(ResidualKind))}")
    return padded(dropped, rows.residuals(kind))


class Quantiles(NamedTuple):
    """The sorted deviance residuals, and where the model expects each: its mean and a band."""

    observed: Floats
    expected: Floats
    low: Floats
    high: Floats
    simulated: bool


def quantiles(fitted: Fitted, rows: Observed, level: float) -> Quantiles:
    """The points of a QQ plot, from responses that are simulated from the fitted model.

    Deviance residuals are far from normal for binary data and small counts, so normal quantiles
    stand in only where the family gives no way to simulate.
    """
    random, scale, counted = np.random.default_rng(0), fitted.statistics.scale or 0.0, rows.counted
    y, w, simulated = rows.y.copy(), rows.w[counted], []
    means = rows.likelihood.nearest_mean(rows.eta[counted])
    for _ in range(_SIMULATIONS):
        drawn = rows.likelihood.draw(random, means, w, scale) if scale else None
        if drawn is None:
            simulated.append(math.sqrt(scale) * random.standard_normal(len(means)))
        else:
            y[counted] = drawn
            simulated.append(rows.residuals("deviance", y)[counted])
    ordered = np.sort(simulated, axis=1)
    low, high = np.quantile(ordered, [(1 - level) / 2, (1 + level) / 2], axis=0)
    observed = np.sort(rows.residuals("deviance")[counted])
    return Quantiles(observed, ordered.mean(axis=0), low, high, drawn is not None)


class BasisCheck(NamedTuple):
    """`k` is the most EDF that a smooth can have, and `edf` what it has.

    `k_index` is the residuals' variance as estimated from neighbouring rows, over their mean
    square. Well below 1, with a small `p_value`, it shows a pattern that the smooth missed.
    """

    k: int
    edf: float
    k_index: float
    p_value: float


def _neighbours(x: Floats) -> tuple[Integers, Integers]:
    """Pairs of rows: each with the next along one variable, or with its 3 nearest in several."""
    from scipy.spatial import KDTree

    if x.shape[1] == 1:
        order = np.argsort(x[:, 0], kind="stable")
        return order[:-1], order[1:]
    spreads = x.std(axis=0)
    x = x / np.where(spreads > 0, spreads, 1.0)
    found, own = KDTree(x).query(x, min(4, len(x)))[1], np.arange(len(x))[:, None]
    return np.broadcast_to(own, found.shape)[found != own], found[found != own]


def check_k(fitted: Fitted, rows: Observed) -> dict[str, BasisCheck]:
    """The check of each smooth of numeric variables, against shuffles of the residuals."""
    random, every, found = np.random.default_rng(0), rows.residuals("deviance"), {}
    for place in fitted.shown:
        term, used = fitted.model.terms[place.term], rows.counted
        if is_parametric(term) or not term.numeric_inputs:
            continue
        if place.level is not None and term.by and term.by_levels:
            used = used & on_host(at_level(rows.table, term.by, term.by_levels[place.level]))
        # Rows that tie in x are put in a random order: the table's own may follow the residuals.
        chosen = random.permutation(np.flatnonzero(used))
        x = np.column_stack([numbers(rows.table, name)[chosen] for name in term.numeric_inputs])
        own, index, p_value = every[chosen], math.nan, math.nan
        if len(own) > 2 and own.any():
            a, b = _neighbours(x)
            shuffles = (random.permutation(own) for _ in range(2 * _SIMULATIONS))
            first, *others = (((r[a] - r[b]) ** 2).mean() / 2 for r in chain([own], shuffles))
            index = float(first / (own**2).mean())
            p_value = (1 + sum(other <= first for other in others)) / (1 + len(others))
        most = math.prod(m.basis_size - m.sums_to_zero for m in term.marginals)
        most += fitted.size(place.term) - term.size
        most -= term.sums_to_zero and len(term.marginals) > 1
        most *= term.copies if place.level is None else 1
        found[fitted.label(place)] = BasisCheck(most, fitted.edf(place), index, float(p_value))
    return found
