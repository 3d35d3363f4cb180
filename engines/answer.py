"""Solve a problem, and write the fit out as a `Result`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.certificate import certify
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import Fit, fit
from exactgam.engines.readings import AtRows, OnRequest, listed
from exactgam.engines.solvers.factorisations import Failure
from exactgam.problem import Options, Problem
from exactgam.result import Result
from exactgam.terms import ThinPlate

_LOCAL = "the objective need not be convex under this link, so the minimiser may be only local"


def result_of(
    problem: Problem, fitted: Fit, rows: TableRows, device: str, report: Sequence[str] = ()
) -> Result:
    """The usual keys, and those in `report`."""
    predictor, direction, undetermined = (
        fitted.predictor,
        fitted.null_direction,
        fitted.undetermined,
    )
    training, shift = AtRows(fitted, rows), 0.0
    new = (
        None if problem.predict is None else AtRows(fitted, predictor.rows(problem.predict, device))
    )
    if direction is not None:
        shift = float(to_double(direction[0] + predictor.centres @ direction)) * problem.intercept
    extras = OnRequest(training, new)
    return Result(
        "budget_exhausted" if fitted.shortfall else "ok",
        message=fitted.message,
        unique=fitted.unique,
        witness=[listed(values) for values in training.witness] if fitted.unique is False else None,
        intercept=listed(np.array([predictor.intercept]), shift)[0] if problem.intercept else None,
        coefficients=[
            # A thin plate spline has no declared coefficients.
            listed(c, moved | any(isinstance(part, ThinPlate) for part in term.marginals))
            for term, c, moved in zip(problem.terms, fitted.coefficients, undetermined, strict=True)
        ],
        components=training.components(),
        fitted=training.means(),
        predicted=new.means() if new else None,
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
        standard_errors=None if fitted.scale is None else training.errors(),
        log_likelihood=fitted.log_likelihood,
        aic=fitted.aic,
        objectives=None if fitted.objectives is None else list(fitted.objectives),
        **{key: getattr(extras, key) for key in report},
    )


def solve(problem: Problem, options: Options | None = None, *, device: str = "cpu") -> Result:
    """Solve a problem in floating point. The fit comes with a certificate or a reason."""
    problem, options = problem.explicit(), options or problem.options
    if options:
        options.check_fits(problem.terms)
    rows = TableRows(encode(problem, problem.data, problem.inputs), device)
    try:
        fitted = fit(problem.model, rows, options)
        with np.errstate(all="ignore"):
            result = result_of(problem, fitted, rows, device, (options and options.report) or ())
    except Failure as failure:
        return Result(failure.status, message=str(failure))
    if options and (options.select or options.target_edf):
        result = replace(result, lambdas=[float(lam) for lam in fitted.model.lambdas])
    if problem.estimates_parameter:
        result = replace(result, family_parameter=fitted.objective.parameter)
    if not problem.convex:
        result = replace(result, message=result.message or _LOCAL)
    new = None if problem.predict is None else fitted.predictor.rows(problem.predict, device)
    if isinstance(proof := certify(fitted, new if new and new.size else None), str):
        notes = filter(None, [result.message, f"no certificate: {proof}"])
        return replace(result, message="; ".join(notes))
    return replace(result, certificate=proof)
