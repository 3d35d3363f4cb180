"""The scale of each graded quantity: what its error is measured against, entry by entry.

A statistic made from the deviance and the EDF inherits their scales to first order. It has none,
and is not graded, where it divides by a value that is almost zero.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from exactgam.conformance.grading.exact import Exact, floats
from exactgam.problem import Problem

LEAST_RESIDUAL_DF = 0.25
LEAST_DEVIANCE = 1e-3
"""As a share of the scale of sums of squares."""

_VARIANCE: dict[str, Callable[[float], float]] = {
    "gaussian": lambda mean: 1.0,
    "binomial": lambda mean: mean * (1 - mean),
    "poisson": lambda mean: mean,
    "gamma": lambda mean: mean * mean,
}


def known_scale(problem: Problem) -> bool:
    """Whether the family's dispersion is 1, and not estimated."""
    return problem.family in ("binomial", "poisson")


class Scales:
    """Each attribute is the scale of the result key of its name."""

    edf = term_edf = variance_trace = concurvity = 1.0

    def __init__(self, exact: Exact, stated: Problem) -> None:
        """The response is that of the `stated` problem, even if a variant rounds it."""
        self.exact, self.problem = exact, exact.problem
        self.y = np.array(stated.data[stated.response], dtype=float)
        self.mean = float(self.y[0] + np.mean(self.y - self.y[0]))
        self.n, self._known_scale = exact.system.data.n, known_scale(stated)

    def _value(self, quantity: str) -> float:
        return float(next(iter(self.exact.values(quantity)), np.nan))

    @cached_property
    def fitted(self) -> float:
        """s = max|y − ȳ|, or max|y| if that is 0, or 1 if y is all zeros."""
        return float(np.abs(self.y - self.mean).max() or np.abs(self.y).max() or 1)

    @property
    def predicted(self) -> Any:
        return np.fmax(self.fitted, np.abs(self.exact.values("predicted") - self.mean))

    @cached_property
    def components(self) -> float:
        """s, or for other families the size of the linear predictor's parts, at least 1."""
        if self.problem.family == "gaussian":
            return self.fitted
        return float(np.nanmax(np.abs([1.0, *self.exact.values("components")])))

    @property
    def intercept(self) -> float:
        return self.components

    @property
    def coefficients(self) -> Any:
        """For each term its greatest coefficient, or one that would give a component of size s."""
        design = self.exact.system.design
        sizes = [len(block) for block in design.blocks]
        blocks = np.split(np.abs(self.exact.values("coefficients")), np.cumsum(sizes)[:-1])
        peaks = [np.abs(floats(part)).max() or 1.0 for part in design.parts]
        pairs = zip(blocks, peaks, strict=False)
        return np.repeat([np.nanmax([self.components / peak, *b]) for b, peak in pairs], sizes)

    @cached_property
    def rss(self) -> float:
        """s²Σw, over the family's variance at ȳ."""
        weights = self.problem.data[self.problem.weights] if self.problem.weights else [len(self.y)]
        variance = _VARIANCE[self.problem.family](self.mean) or 1.0
        return self.fitted**2 * float(sum(weights)) / variance

    @property
    def penalty(self) -> float:
        return self.rss

    objective = penalty

    @cached_property
    def _df(self) -> float:
        df = self.n - self._value("edf")
        return df if df >= LEAST_RESIDUAL_DF else np.nan

    @property
    def gcv(self) -> float:
        return self.n * self.rss / self._df**2 + 2 * abs(self._value("gcv")) / self._df

    @property
    def ubre(self) -> float:
        return (self.rss + 2) / self.n

    @property
    def scale(self) -> float:
        return 1.0 if self._known_scale else (self.rss + abs(self._value("scale"))) / self._df

    @cached_property
    def _log_deviance(self) -> float:
        """The scale of log(deviance), which an estimated dispersion brings in."""
        if self._known_scale:
            return 1.0
        deviance = self._value("rss")
        return self.rss / deviance if deviance >= LEAST_DEVIANCE * self.rss else np.nan

    @property
    def standard_errors(self) -> Any:
        errors = self.exact.values("standard_errors")
        relative = 1.0 if self._known_scale else (self._log_deviance + 1 / self._df) / 2
        return np.fmax(errors, np.nanmin([*errors[errors > 0], np.inf])) * relative

    @property
    def log_likelihood(self) -> float:
        return (self.rss if self._known_scale else self.n * self._log_deviance + 0 * self._df) / 2

    @property
    def aic(self) -> float:
        return 2 * self.log_likelihood + 2

    @property
    def reml(self) -> float:
        return self.log_likelihood + 1 if self.exact.system.unique else np.nan
