"""The scale of each graded quantity: what its error is measured against, entry by entry.

A statistic made from the deviance and the EDF inherits their scales to first order. It has none,
and is not graded, where it divides by a value that is almost zero.
"""

from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import arb

from exactgam.conformance.cases.facts import Floats
from exactgam.conformance.grading.exact import Exact, floats
from exactgam.problem import Problem
from exactgam.reference.families import formulas
from exactgam.values.numbers import to_fmpq

LEAST_RESIDUAL_DF = 0.25
LEAST_DEVIANCE = 1e-3
"""As a share of the scale of sums of squares."""


class Scales:
    """Each attribute is the scale of the result key of its name."""

    edf = term_edf = variance_trace = concurvity = 1.0
    corrected_edf = term_test_df = term_p_values = 1.0

    def __init__(self, exact: Exact, stated: Problem) -> None:
        """The response is that of the `stated` problem, even if a variant rounds it."""
        self.exact, self.problem = exact, exact.problem
        self.y = np.array(stated.data[stated.response], dtype=float)
        self.mean = float(self.y[0] + np.mean(self.y - self.y[0]))
        self.n, self._known_scale = exact.system.data.n, stated.distribution.known_scale

    def _value(self, quantity: str) -> float:
        return float(next(iter(self.exact.values(quantity)), np.nan))

    @cached_property
    def fitted(self) -> float:
        """s = max|y − ȳ|, or max|y| if that is 0, or 1 if y is all zeros."""
        return float(np.abs(self.y - self.mean).max() or np.abs(self.y).max() or 1)

    @property
    def predicted(self) -> Floats:
        return np.fmax(self.fitted, np.abs(self.exact.values("predicted") - self.mean))

    @cached_property
    def components(self) -> float:
        """s, or for other families the size of the linear predictor's parts, at least 1."""
        if self.problem.least_squares:
            return self.fitted
        return float(np.nanmax(np.abs([1.0, *self.exact.values("components")])))

    @property
    def intercept(self) -> float:
        return self.components

    @property
    def coefficients(self) -> Floats:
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
        return self.fitted**2 * float(sum(weights)) / self._variance

    @property
    def _variance(self) -> float:
        """V(ȳ), or 1 if ȳ is no possible mean."""
        problem, mean = self.problem, to_fmpq(Fraction(self.mean))
        parameter = problem.family_parameter or self.exact.estimate
        family = formulas(problem.family, problem.link, parameter and to_fmpq(Fraction(parameter)))
        if problem.least_squares or not family.is_mean(mean):
            return 1.0
        return float(arb(family.variance(family.link.predictor(arb(mean)))))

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
    def _relative(self) -> float:
        """The scale of log √scale: how much of a standard error the deviance and the EDF decide."""
        return 1.0 if self._known_scale else (self._log_deviance + 1 / self._df) / 2

    def _errors(self, quantity: str) -> Floats:
        errors = self.exact.values(quantity)
        least = float(np.nanmin([*errors[errors > 0], np.inf]))
        return np.fmax(errors, least) * self._relative

    def _greatest_of_each_term(self, quantity: str) -> Floats:
        sizes = np.abs(self.exact.values(quantity)).reshape(len(self.problem.terms), -1)
        return np.repeat(np.fmax.reduce(sizes, axis=1), sizes.shape[1])

    def _term_errors(self, quantity: str) -> Floats:
        """A term's standard error may be zero at some rows, or at all if it is shrunk away."""
        least = float(np.nanmin([*self.exact.values("standard_errors"), np.inf]))
        return np.fmax(self._greatest_of_each_term(quantity), least) * self._relative

    @property
    def standard_errors(self) -> Floats:
        return self._errors("standard_errors")

    @property
    def predicted_errors(self) -> Floats:
        return self._errors("predicted_errors")

    @property
    def corrected_errors(self) -> Floats:
        return self._errors("corrected_errors")

    @property
    def component_errors(self) -> Floats:
        return self._term_errors("component_errors")

    @property
    def predicted_component_errors(self) -> Floats:
        return self._term_errors("predicted_component_errors")

    @property
    def predicted_components(self) -> Floats:
        return np.fmax(self.components, np.abs(self.exact.values("predicted_components")))

    @property
    def derivatives(self) -> Floats:
        """For each term its greatest slope, or one that would give a component of size s."""
        columns = (
            self.problem.data[t.numeric_inputs[0]] if t.numeric_inputs else [0]
            for t in self.problem.terms
        )
        lengths = np.array([float(max(x) - min(x)) or 1.0 for x in columns])
        greatest = self._greatest_of_each_term("derivatives")
        least: Floats = np.repeat(self.components / lengths, len(greatest) // len(lengths))
        return np.fmax(greatest, least)

    @property
    def derivative_errors(self) -> Floats:
        return (
            np.fmax(self._greatest_of_each_term("derivative_errors"), self.derivatives)
            * self._relative
        )

    @property
    def term_statistics(self) -> Floats:
        return 2 * self._relative * (self.exact.values("term_statistics") + 1)

    @property
    def variance_components(self) -> Floats:
        return 2 * self._relative * self.exact.values("variance_components")

    @property
    def log_likelihood(self) -> float:
        return (self.rss if self._known_scale else self.n * self._log_deviance + 0 * self._df) / 2

    @property
    def aic(self) -> float:
        return 2 * self.log_likelihood + 2

    @property
    def reml(self) -> float:
        return self.log_likelihood + 1 if self.exact.system.unique else np.nan

    ml, corrected_aic = reml, aic

    @property
    def loocv(self) -> float:
        return self.gcv + abs(self._value("loocv"))
