"""Solve a problem with smoothing splines in O(n) time, and write the fit out as a `Result`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from exactgam.engines import answer
from exactgam.engines.arithmetic.double_double import to_double_double
from exactgam.engines.certificate import Bounds
from exactgam.engines.data.inputs import Key, encode
from exactgam.engines.data.rows import Chunk, TableRows
from exactgam.engines.fitting import Fit, fit
from exactgam.engines.smoothing_spline.certificate.proof import Reported
from exactgam.engines.smoothing_spline.fitting import (
    SplineFit,
    certificate,
    column,
    fit_splines,
    whole,
)
from exactgam.engines.smoothing_spline.joint import Spline
from exactgam.engines.smoothing_spline.tuning import tune
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.selection import Choice
from exactgam.problem import Options, Problem
from exactgam.result import Result, Value
from exactgam.terms import Natural


def _with_lines(problem: Problem, splines: list[Spline]) -> Problem:
    """The problem with each spline's straight line in its place. That has nothing to penalise."""
    terms = list(problem.terms)
    for j, knots, _ in splines:
        x = to_double_double(knots.x)
        ends = tuple(Fraction(x.hi[k]) + Fraction(x.lo[k]) for k in (0, -1))
        terms[j] = terms[j].model_copy(update={"knots": ends})
    return problem.model_copy(update={"terms": tuple(terms)}).explicit()


def _inference(result: Result, fitted: SplineFit) -> Result:
    """Replace what was worked out for the dense terms alone."""
    result = replace(result, variance_trace=None, term_edf=None, standard_errors=None)
    if (freedom := fitted.freedom) is None:
        return replace(result, edf=None, ubre=None, aic=None)
    if math.isnan(freedom.residual_df) and fitted.scale is None:
        result = replace(result, log_likelihood=None, aic=None)
    if fitted.scale is not None:
        errors = zip(
            np.sqrt(fitted.scale * freedom.variances).tolist(), result.fitted or (), strict=True
        )
        result = replace(result, standard_errors=[e if f is not None else None for e, f in errors])
    return replace(result, term_edf=list(fitted.term_edf)) if result.unique else result


def _coefficients(
    result: Result, splines: list[Spline], centred: bool
) -> list[Sequence[Value | None]]:
    """A spline's coefficients are its values at the knots, of least norm if it is centred."""
    assert result.coefficients and result.components
    coefficients: list[Sequence[Value | None]] = list(result.coefficients)
    for j, knots, _ in splines:
        values = np.empty(len(knots))
        values[knots.index] = np.array(result.components[j], dtype=np.float64)
        determined = None not in coefficients[j]
        own = (values - centred * values.mean()).tolist()
        coefficients[j] = own if determined else [None] * len(knots)
    return coefficients


def _reported(problem: Problem, result: Result) -> Reported:
    """A value that the result leaves null is NaN here, and gets no bound."""
    assert result.fitted and result.objective is not None
    fitted, errors, predicted = (
        np.array(own or math.nan, np.float64)
        for own in (result.fitted, result.standard_errors, result.predicted)
    )
    new = None
    if problem.predict and result.predicted:
        rows = whole(TableRows(encode(problem, problem.predict, problem.predictors)))
        offset = column(rows, problem.offset) if problem.offset else np.zeros(rows.size)
        new = column(rows, problem.terms[0].inputs[0]), offset, predicted
    edf = None if result.edf is None else float(result.edf)
    return Reported(fitted, float(result.objective), edf, errors if errors.ndim else None, new)


def _certificate(posed: Problem, rows: Chunk, curved: list[Spline], result: Result) -> Bounds | str:
    """The proof is for a spline of any shape, so the knots must be exactly the values of x."""
    term, *others = posed.terms
    given = isinstance(term, Natural) and not others and term.knots
    if given and set(given) != set(posed.data[term.inputs[0]]):
        return "the knots are only within rounding of the values of x"
    return certificate(posed, rows, curved, partial(_reported, posed, result))


def _solve(posed: Problem, options: Options, splines: list[Spline]) -> Result:
    problem = _with_lines(posed, splines)
    rows = TableRows(encode(problem, problem.data, problem.inputs))
    every, model = whole(rows), problem.model
    w = every.get(Key(problem.weights)) if problem.weights else None
    # One weighted knot leaves even the straight line open, and the dense terms report that.
    curved = [s for s in splines if w is None or np.count_nonzero(s.knots.sums(w)) > 1]
    if options.order:
        curved.sort(key=lambda spline: (options.order or ()).index(spline.term))
    if (choice := Choice.of(model, options)) and curved:
        fitted: Fit = tune(model, rows, curved[0], choice)
    elif bent := [spline for spline in curved if spline.lam < math.inf]:
        fitted = fit_splines(fit(model, rows), every, bent, options.max_sweeps)
    else:
        fitted = fit(model, rows, None, choice)
    result = answer.result_of(problem, fitted, rows, "cpu")
    notes = ["the smoothing splines were fitted in O(n) time, on the CPU"]
    if isinstance(fitted, SplineFit):
        penalty, shortfall = fitted.solution.penalty + fitted.outcome.penalty, fitted.message
        result, curved = _inference(result, fitted), fitted.sweeps.splines
        result = replace(result, penalty=penalty, objective=fitted.deviance + penalty)
        notes += ["no EDF: it has no O(n) form for several smoothing splines"] * (len(curved) > 1)
        notes = [shortfall, *notes] if shortfall else notes
    if options.select or options.target_edf:
        result = replace(result, lambdas=[float(lam) for lam in fitted.model.lambdas])
    if problem.estimates_parameter:
        result = replace(result, family_parameter=fitted.objective.parameter)
    if isinstance(proof := _certificate(posed, every, curved, result), str):
        notes.append(f"no certificate: {proof}")
    else:
        result = replace(result, certificate=proof)
    coefficients = _coefficients(result, splines, problem.intercept)
    return replace(result, coefficients=coefficients, message="; ".join(notes))


def solve(problem: Problem, options: Options, splines: list[Spline]) -> Result:
    """Solve a problem in which these terms are smoothing splines. What has no O(n) form is None."""
    try:
        with np.errstate(all="ignore"):
            return _solve(problem, options, splines)
    except Failure as failure:
        return Result(failure.status, message=str(failure))
