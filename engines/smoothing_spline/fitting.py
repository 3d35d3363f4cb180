"""A fit of dense terms and smoothing splines, with the interface of a dense one."""

import math
from dataclasses import dataclass, field
from functools import cached_property

from exactgam.engines.arithmetic.arrays import Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.double_double import DoubleDouble
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.rows import Chunk, TableRows
from exactgam.engines.fitting import Fit
from exactgam.engines.predictor import Predictor
from exactgam.engines.smoothing_spline.joint import Freedom, Spline
from exactgam.engines.smoothing_spline.smoother import Curve
from exactgam.engines.smoothing_spline.sweeps import Outcome, Sweeps
from exactgam.engines.solvers.objective import Solution


def column(chunk: Chunk, name: str) -> Numbers:
    """A numeric column, in double-double if it has low parts."""
    high = chunk.get(Key(name))
    low = chunk.low(name)
    return high if low is None else DoubleDouble(high, low)


@dataclass(frozen=True)
class _Predictor(Predictor):
    """The dense terms, plus some terms' `curves`, whose training `means` are given."""

    curves: dict[int, Curve]
    means: dict[int, float]

    def _curve(self, term: int, chunk: Chunk) -> Floats:
        return self.curves[term](column(chunk, self.model.terms[term].inputs[0]))

    def linear(self, chunk: Chunk) -> OnDevice:
        eta = self.response.linear(self.layout.reader, self.coefficients, chunk)
        return eta + sum(self._curve(j, chunk) for j in self.curves) + self.response.y_origin

    def component(self, term: int, rows: TableRows, coefficients: Numbers | None = None) -> Floats:
        values = super().component(term, rows, coefficients)
        if term in self.curves and coefficients is None:
            values += rows.collect(lambda chunk: self._curve(term, chunk)) - self.means[term]
        return values

    @property
    def intercept(self) -> float:
        return super().intercept + sum(self.means.values())


@dataclass(frozen=True)
class SplineFit(Fit):
    """`system` is still that of the dense terms alone, whose null space is the whole model's.

    `solution` holds the dense terms' θ and penalty. Without `freedom`, the EDF is NaN.
    """

    sweeps: Sweeps = field(kw_only=True)
    outcome: Outcome = field(kw_only=True)

    @cached_property
    def predictor(self) -> Predictor:
        curves, means = {}, {}
        for (j, knots, _), (_, own, _) in zip(self.sweeps.splines, self.outcome.parts, strict=True):
            curves[j] = Curve(knots.x, own.values, own.slopes)
            means[j] = self.model.intercept * float(own.values[knots.index].mean())
        return _Predictor(**vars(super().predictor), curves=curves, means=means)

    @cached_property
    def freedom(self) -> Freedom | None:
        return self.sweeps.freedom(self.outcome.parts)

    @property
    def edf(self) -> float:
        return self.freedom.edf if self.freedom else math.nan

    @property
    def residual_df(self) -> float:
        return self.freedom.residual_df if self.freedom else math.nan


def whole(rows: TableRows) -> Chunk:
    """All the rows at once, as the filter needs them."""
    return Chunk(rows.device, rows.columns, 0, rows.size)


def fit_splines(lines: Fit, rows: Chunk, splines: list[Spline], budget: int | None) -> SplineFit:
    """Add the splines' curvature to `lines`, the fit with only their straight lines."""
    sweeps = Sweeps(lines, rows, splines, budget)
    outcome = sweeps.minimise()
    solution = Solution(outcome.parts[-1].theta, outcome.deviance, lines.system)
    fitted = (lines.model, lines.objective, solution, lines.system, outcome.shortfall)
    return SplineFit(*fitted, known_pearson=outcome.pearson, sweeps=sweeps, outcome=outcome)
