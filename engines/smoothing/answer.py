"""Solve a problem with smoothing splines in O(n) time, and write the fit out as a `Result`."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from exactgam.engines import answer
from exactgam.engines.arrays import Floats, Numbers, OnDevice
from exactgam.engines.fitting import Fit, fit
from exactgam.engines.inputs import Key, encode
from exactgam.engines.objective import Solution
from exactgam.engines.predictor import Predictor
from exactgam.engines.rows import Chunk, TableRows
from exactgam.engines.selection import Choice
from exactgam.engines.smoothing.joint import Freedom, Spline
from exactgam.engines.smoothing.search import choose
from exactgam.engines.smoothing.smoother import Curve, Smoother
from exactgam.engines.smoothing.sweeps import Sweeps
from exactgam.engines.systems import Failure
from exactgam.engines.wide import Wide, widen
from exactgam.problem import Options, Problem
from exactgam.result import Result


def column(chunk: Chunk, name: str) -> Numbers:
    """A numeric column, in double-double if it has low parts."""
    high: Any = chunk.get(Key(name))
    low = chunk.get(Key(name, low=True))
    return high if low is None else Wide(high, low)


def _with_lines(problem: Problem, splines: list[Spline]) -> Problem:
    """The problem with each spline's straight line in its place."""
    terms = list(problem.terms)
    for j, knots, _ in splines:
        x = widen(knots.x)
        ends = tuple(Fraction(x.hi[k]) + Fraction(x.lo[k]) for k in (0, -1))
        terms[j] = terms[j].model_copy(update={"knots": ends, "lam": Fraction(0)})
    return problem.model_copy(update={"terms": tuple(terms)}).explicit()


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

    def component(self, term: int, rows: TableRows, coefficients: Numbers = None) -> Floats:
        values = super().component(term, rows, coefficients)
        if term in self.curves and coefficients is None:
            values += rows.collect(lambda chunk: self._curve(term, chunk)) - self.means[term]
        return values

    @property
    def intercept(self) -> float:
        return super().intercept + sum(self.means.values())


@dataclass(frozen=True)
class _Fit(Fit):
    """`system` is still that of the dense terms alone, whose null space is the whole model's."""

    rows: Any = None
    curves: dict[int, Curve] = field(default_factory=dict)
    means: dict[int, float] = field(default_factory=dict)
    freedom: Freedom | None = None

    @cached_property
    def predictor(self) -> Predictor:
        return _Predictor(**vars(super().predictor), curves=self.curves, means=self.means)

    @property
    def edf(self) -> float:
        return self.freedom.edf if self.freedom else math.nan

    @property
    def residual_df(self) -> float:
        return self.freedom.residual_df if self.freedom else math.nan

    @cached_property
    def scale(self) -> float | None:
        response = self.objective.response
        if response.kind.known_scale or self.objective.gaussian or not self.residual_df > 0:
            return super().scale if self.freedom or response.kind.known_scale else None
        _, y, w = response.read(self.rows)
        squares = response.weighted(self.rows, w, (y / self.predictor.mean(self.rows) - 1) ** 2)
        return float(squares.sum()) / self.residual_df


def _inference(result: Result, fitted: _Fit, spline: int) -> Result:
    """Replace what was worked out for the dense terms alone."""
    result = replace(result, variance_trace=None, term_edf=None, standard_errors=None)
    if (freedom := fitted.freedom) is None:
        return replace(result, edf=None, ubre=None, aic=None)
    if fitted.scale is not None:
        errors = zip(
            np.sqrt(fitted.scale * freedom.variances).tolist(), result.fitted or (), strict=True
        )
        result = replace(result, standard_errors=[e if f is not None else None for e, f in errors])
    if not result.unique:
        return result
    shares = [
        float((1 - freedom.shrunk[own]).sum()) for own in fitted.objective.coordinates.columns
    ]
    shares[spline] += freedom.edf - fitted.model.intercept - sum(shares)
    return replace(result, term_edf=shares)


def _coefficients(result: Result, splines: list[Spline], centred: bool) -> list[list[Any]]:
    """A spline's coefficients are its values at the knots, of least norm if it is centred."""
    assert result.coefficients and result.components
    coefficients = list(result.coefficients)
    for j, knots, _ in splines:
        values = np.empty(len(knots))
        values[knots.index] = np.array(result.components[j], dtype=np.float64)
        determined = None not in coefficients[j]
        own = (values - centred * values.mean()).tolist()
        coefficients[j] = own if determined else [None] * len(knots)
    return coefficients


def _solve(problem: Problem, options: Options, splines: list[Spline]) -> Result:
    rows = TableRows(encode(problem, problem.data, problem.inputs))
    whole = Chunk(rows.device, rows.columns, 0, rows.size)
    lines = fit(problem.model, rows)
    response, lambdas = lines.objective.response, None
    _, y, w = response.read(whole)
    # Through two knots or fewer, a straight line passes at no cost.
    curved = [spline for spline in splines if np.count_nonzero(spline.knots.sums(w)) > 2]
    if options.select:
        y, choice = y - response.offsets(whole), Choice(options.select)
        curved = [s._replace(lam=choose(Smoother(s.knots, w), y, choice)) for s in curved]
        lambdas = [curved[0].lam if curved else math.inf]
    if options.order:
        curved.sort(key=lambda spline: (options.order or ()).index(spline.term))
    curved = [spline for spline in curved if spline.lam < math.inf]
    notes = ["no certificate: the smoothing splines were fitted in O(n) time, on the CPU"]
    if curved:
        sweeps = Sweeps(lines, whole, curved, options.max_sweeps)
        parts, deviance, penalty, shortfall = sweeps.minimise()
        pairs = [(s, part.smoothed) for s, part in zip(curved, parts, strict=True)]
        curves = {s.term: Curve(s.knots.x, f.values, f.slopes) for s, f in pairs}
        means = {s.term: problem.intercept * f.values[s.knots.index].mean() for s, f in pairs}
        solution = Solution(parts[-1].theta, deviance, lines.system)
        fitted = _Fit(
            lines.model, lines.objective, solution, lines.system, not shortfall, None,
            whole, curves, means, sweeps.freedom(parts),
        )  # fmt: skip
        result = _inference(answer._result(problem, fitted, rows, "cpu"), fitted, curved[0].term)
        result = replace(
            result, penalty=result.penalty + penalty, objective=result.objective + penalty
        )
        notes += ["no EDF: the trace over several of them has no such form"] * (len(curved) > 1)
        notes = [shortfall] * bool(shortfall) + notes
    else:
        result = answer._result(problem, lines, rows, "cpu")
    coefficients = _coefficients(result, splines, problem.intercept)
    return replace(result, coefficients=coefficients, lambdas=lambdas, message="; ".join(notes))


def solve(problem: Problem, options: Options, splines: list[Spline]) -> Result:
    """Solve a problem in which these terms are smoothing splines. What has no O(n) form is None."""
    try:
        with np.errstate(all="ignore"):
            return _solve(_with_lines(problem, splines), options, splines)
    except Failure as failure:
        return Result(failure.status, message=str(failure))
