"""Solve a problem, and write the fit out as a `Result`."""

from dataclasses import replace

import numpy as np

from exactgam.engines.arithmetic.arrays import Flags, Floats
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.certificate import certify
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import Fit, fit
from exactgam.engines.solvers.factorisations import Failure
from exactgam.problem import Options, Problem
from exactgam.result import Result

_UNMOVED = 1e-13
"""A null direction has size 1 on the rows. What it moves by less than this is determined."""

_LOCAL = "the objective need not be convex under this link, so the minimiser may be only local"


def _listed(values: Floats, moves: Floats | Flags | float = 0.0) -> list[float | None]:
    """The values, with None for those that a null direction moves."""
    moved = np.abs(moves) > _UNMOVED
    if not (np.isfinite(values) | moved).all():
        raise Failure("non_finite", "a value overflows")
    return list((np.where(moved, np.array(None), values) if moved.any() else values).tolist())


def _moves(fitted: Fit, rows: TableRows) -> Floats | float:
    direction, reader = fitted.null_direction, fitted.objective.layout.reader
    return 0.0 if direction is None else rows.collect(lambda chunk: chunk.dot(reader, direction))


def _means(fitted: Fit, rows: TableRows, moves: Floats | float) -> list[float | None]:
    """The means, with None also where η gives no mean in the family's range."""
    means = rows.collect(fitted.predictor.mean)
    outside = np.isnan(means) & fitted.objective.likelihood.bounded
    return _listed(means, np.where(outside, 1.0, moves))


def result_of(problem: Problem, fitted: Fit, rows: TableRows, device: str) -> Result:
    predictor, direction, terms = fitted.predictor, fitted.null_direction, range(len(problem.terms))
    witness, shift = [np.zeros(1) for _ in terms], 0.0
    undetermined = fitted.undetermined
    if direction is not None:
        witness = [predictor.component(j, rows, direction) for j in terms]
        shift = float(to_double(direction[0] + predictor.centres @ direction)) * problem.intercept
    predicted = errors = None
    if problem.predict is not None:
        new = predictor.rows(problem.predict, device)
        predicted = _means(fitted, new, _moves(fitted, new))
    moves = _moves(fitted, rows)
    if fitted.scale is not None:
        errors = _listed(np.sqrt(fitted.scale * predictor.variance(fitted.raw_root(), rows)), moves)
    return Result(
        "budget_exhausted" if fitted.shortfall else "ok",
        message=fitted.message,
        unique=fitted.unique,
        witness=[_listed(values) for values in witness] if fitted.unique is False else None,
        intercept=_listed(np.array([predictor.intercept]), shift)[0] if problem.intercept else None,
        coefficients=[
            _listed(c, moved) for c, moved in zip(fitted.coefficients, undetermined, strict=True)
        ],
        components=[_listed(predictor.component(j, rows), witness[j]) for j in terms],
        fitted=_means(fitted, rows, moves),
        predicted=predicted,
        rss=fitted.deviance,
        penalty=fitted.solution.penalty,
        objective=fitted.deviance + fitted.solution.penalty,
        edf=fitted.edf,
        variance_trace=fitted.variance_trace,
        gcv=fitted.gcv,
        term_edf=[
            None if moved.any() else edf
            for edf, moved in zip(fitted.term_edf, undetermined, strict=True)
        ],
        ubre=fitted.ubre,
        scale=fitted.scale,
        standard_errors=errors,
        log_likelihood=fitted.log_likelihood,
        aic=fitted.aic,
        objectives=None if fitted.objectives is None else list(fitted.objectives),
    )


def solve(problem: Problem, options: Options | None = None, *, device: str = "cpu") -> Result:
    """Solve a problem in floating point. A Gaussian fit comes with a certificate or a reason."""
    problem, options = problem.explicit(), options or problem.options
    if options:
        options.check_fits(problem.terms)
    rows = TableRows(encode(problem, problem.data, problem.inputs), device)
    try:
        fitted = fit(problem.model, rows, options)
        with np.errstate(all="ignore"):
            result = result_of(problem, fitted, rows, device)
    except Failure as failure:
        return Result(failure.status, message=str(failure))
    if options and (options.select or options.target_edf):
        result = replace(result, lambdas=[float(lam) for lam in fitted.model.lambdas])
    if problem.estimates_parameter:
        result = replace(result, family_parameter=fitted.objective.parameter)
    if not problem.convex:
        result = replace(result, message=result.message or _LOCAL)
    if not problem.least_squares:
        return result
    if isinstance(proof := certify(fitted), str):
        return replace(result, message=result.message or f"no certificate: {proof}")
    return replace(result, certificate=proof)
