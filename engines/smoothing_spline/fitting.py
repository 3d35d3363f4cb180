"""A fit of dense terms and smoothing splines, with the interface of a dense one."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.double_double import DoubleDouble
from exactgam.engines.certificate import Bounds
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.rows import Chunk, TableRows
from exactgam.engines.fitting import Fit
from exactgam.engines.predictor import Predictor
from exactgam.engines.smoothing_spline.certificate.proof import Reported, certify
from exactgam.engines.smoothing_spline.joint import Block, Freedom, Spline
from exactgam.engines.smoothing_spline.smoother import Curve
from exactgam.engines.smoothing_spline.sweeps import Outcome, Sweeps
from exactgam.engines.solvers.objective import Solution
from exactgam.problem import Model


def column(chunk: Chunk, name: str) -> Numbers:
    """A numeric column on the host, in double-double if it has low parts."""
    high, low = chunk.device.host(chunk.get(Key(name))), chunk.low(name)
    return high if low is None else DoubleDouble(high, chunk.device.host(low))


@dataclass(frozen=True)
class SplinePredictor(Predictor):
    """The dense terms, plus some terms' `curves`, whose training `means` are given."""

    curves: dict[int, Curve]
    means: dict[int, float]

    def _curve(self, term: int, chunk: Chunk) -> OnDevice:
        values = self.curves[term](column(chunk, self.model.terms[term].inputs[0]))
        placed: OnDevice = chunk.xp.asarray(values)
        return placed

    def linear(self, chunk: Chunk) -> OnDevice:
        eta = self.response.linear(self.layout.reader, self.coefficients, chunk)
        return eta + sum(self._curve(j, chunk) for j in self.curves) + self.response.y_origin

    def component(self, term: int, rows: TableRows, coefficients: Numbers | None = None) -> Floats:
        values = super().component(term, rows, coefficients)
        if term in self.curves and coefficients is None:
            values += rows.collect(lambda chunk: self._curve(term, chunk)) - self.means[term]
        return values

    def keeping(self, terms: Sequence[int]) -> "SplinePredictor":
        """With the curves of only these terms, which are renumbered. The others' means stay."""
        left = sum(mean for j, mean in self.means.items() if j not in terms)
        return replace(
            self,
            response=replace(self.response, y_origin=self.response.y_origin + left),
            curves={terms.index(j): own for j, own in self.curves.items() if j in terms},
            means={terms.index(j): own for j, own in self.means.items() if j in terms},
        )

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
        return SplinePredictor(**vars(super().predictor), curves=curves, means=means)

    @cached_property
    def block(self) -> Block:
        """The first spline with the dense terms, at the Fisher weights."""
        return self.sweeps.fisher(self.outcome.parts)

    @property
    def freedom(self) -> Freedom | None:
        """Only one spline has a joint trace that costs O(n)."""
        return self.block.freedom if len(self.sweeps.splines) == 1 else None

    @property
    def coordinate_edf(self) -> Floats:
        """The spline's curvature counts towards the coordinate of its straight line."""
        each = np.asarray((self.system.sensitivity > 0) - self.block.freedom.shrunk)
        own = self.objective.coordinates.columns[self.sweeps.splines[0].term]
        each[own.start] += self.edf - each.sum()
        return each

    @property
    def edf(self) -> float:
        return self.freedom.edf if self.freedom else math.nan

    @property
    def residual_df(self) -> float:
        return self.freedom.residual_df if self.freedom else math.nan


def certificate(
    model: Model, rows: Chunk, splines: list[Spline], reported: Callable[[], Reported]
) -> Bounds | str:
    """Proven bounds on the errors of what was `reported`, or the reason why there are none."""
    names = model.response, model.offset
    if len(model.terms) > 1 or not (model.least_squares and splines and splines[0].lam):
        return "in O(n) time only a lone least-squares spline with λ > 0 is certified"
    y, offset = (column(rows, name) if name else np.zeros(rows.size) for name in names)
    w = rows.get(Key(model.weights)) if model.weights else np.ones(rows.size)
    return certify(splines[0].knots, y, offset, w, splines[0].lam, reported())


def whole(rows: TableRows) -> Chunk:
    """All the rows at once, as the filter needs them."""
    return Chunk(rows.device, rows.columns, 0, rows.size)


def fit_splines(
    lines: Fit, rows: Chunk, splines: list[Spline], budget: int | None, near: Floats | None = None
) -> SplineFit:
    """Add the splines' curvature to `lines`, the fit with only their straight lines.

    Outside least squares, a guess at η that is `near` the fit saves Newton some steps.
    """
    sweeps = Sweeps(lines, rows, splines, budget)
    outcome = sweeps.minimise(near)
    solution = Solution(outcome.parts[-1].theta, outcome.deviance, lines.system)
    fitted = (lines.model, lines.objective, solution, lines.system, outcome.shortfall)
    return SplineFit(*fitted, known_pearson=outcome.pearson, sweeps=sweeps, outcome=outcome)
