"""Fit a design to a table: survey the columns, build the model, solve, and let the rows go."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from exactgam.engines.certificate import Bounds
from exactgam.engines.data.rows import Rows
from exactgam.engines.estimator import extreme_levels
from exactgam.engines.estimator.data.survey import Extent
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.extreme_levels import Extreme
from exactgam.engines.estimator.fitted import Fitted, Statistics
from exactgam.engines.estimator.formula.design import SAMPLE_ROWS, Design, Part, lambda_numbers
from exactgam.engines.estimator.formula.knots import Sites, near_values
from exactgam.engines.estimator.inference import identify
from exactgam.engines.estimator.inference.details import FitDetails, is_parametric
from exactgam.engines.estimator.outcomes import ERRORS
from exactgam.engines.estimator.parameters import Settings
from exactgam.engines.fitting import Fit, fit
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.selection import Choice
from exactgam.engines.solvers.separation import Separated
from exactgam.errors import InputError
from exactgam.problem import Model, check_weights
from exactgam.terms import Linear

if TYPE_CHECKING:
    from exactgam.engines.smoothing_spline.fitting import SplineFit

_CAUTION = 1.4
"""The usual γ against overfitting."""

_CRITERIA = {
    "gcv": "one λ by GCV",
    "gcv_per_term": "λ by GCV",
    "loocv": "λ by leave-one-out CV",
}


def _in_own_units(model: Model, fixed: frozenset[int], extents: Mapping[str, Extent]) -> Model:
    """The model with each free λ set to what λ = 1 would mean if every column had a range of 1.

    `df` multiplies all of these by one factor, so its fit does not depend on the columns' units.
    """
    lambdas = list(model.lambdas)
    for placed in model.penalties:
        term, unit = model.terms[placed.term], Fraction(1)
        if placed.form.derivative is not None:
            names = term.marginals[placed.margin or 0].numeric_inputs
            width = max(Fraction(extents[x].high) - Fraction(extents[x].low) for x in names)
            unit = width ** (2 * placed.form.derivative - len(names))
        slopes = [margin.x for margin in term.marginals if isinstance(margin, Linear)]
        for name in slopes + ([term.by] if term.by and not term.by_levels else []):
            unit *= Fraction(max(map(abs, extents[name][:2])) or 1) ** 2
        if placed.lambda_index not in fixed:
            lambdas[placed.lambda_index] = unit
    return model.with_lambdas(lambdas)


def _choice(model: Model, parts: Sequence[Part], settings: Settings) -> Choice | None:
    pairs = (
        zip(lambda_numbers(parts), parts, strict=True) if any(any(p.fixed) for p in parts) else ()
    )
    fixed = {k for own, part in pairs for k, flag in zip(own, part.fixed, strict=True) if flag}
    targets = tuple((j, part.edf) for j, part in enumerate(parts) if part.edf is not None)
    free = any(not all(part.fixed) and part.edf is None for part in parts)
    settings.options.check_selection(model)
    return settings.choice(free, frozenset(fixed), targets, model.estimates_parameter)


def _with_spline(solved: Fit) -> "SplineFit | None":
    """The fit, if it took the O(n) path. Other fits need not wait for that to be imported."""
    return None if type(solved) is Fit else cast("SplineFit", solved)


def _interpolates(solved: Fit, choice: Choice) -> bool:
    """Whether the criterion chose a fit that nearly interpolates, as it can on few rows."""
    objective = solved.objective
    if choice.criterion == "gcv":
        return solved.edf > objective.n / 2
    size = objective.coordinates.size
    if spline := _with_spline(solved):
        size += len(spline.sweeps.splines[0].knots) - 2
    return objective.gaussian and size > objective.n and not solved.residual_df >= 1


def _solve(
    table: Table, model: Model, choice: Choice | None, settings: Settings, splines: Sequence[int]
) -> tuple[Fit, Choice | None]:
    """The fit, and the `Choice` that gave it. If the default nearly interpolates, REML refits."""
    if splines:
        from exactgam.engines.estimator.splines.routing import fit_with_splines

        solve = partial(fit_with_splines, table, model, splines, settings=settings)
    else:
        options, rows = settings.options, table.rows(model, model.inputs)
        options = options if choice else options.model_copy(update={"select": None})
        solve = partial(fit, model, rows, options, progress=settings.progress)
    solved = solve(choice)
    if choice and settings.default and choice.df is None and _interpolates(solved, choice):
        choice = replace(choice, criterion="reml", gamma=max(choice.gamma, _CAUTION))
        solved = solve(choice)
    return solved, choice


def train(table: Table, outline: Model, design: Design, settings: Settings) -> Fitted:
    """Fit the design's terms. `outline` is the model with no terms yet."""
    table = table.on(settings.device, design.size).uploaded()
    for name in outline.numeric_inputs:
        table.numeric(name)
    extents = table.check_finite(table.columns)
    outline.distribution.check_response(*extents[outline.response][:2])
    if outline.weights:
        check_weights(*extents[outline.weights][:2])
    parts = design.parts(table, extents)
    labels = tuple(part.label for part in parts)
    terms = tuple(part.term.with_constraint(design.intercept) for part in parts)
    model = outline.model_copy(update={"terms": terms, "intercept": design.intercept})
    if (choice := _choice(model, parts, settings)) and choice.df is not None:
        model = _in_own_units(model, choice.fixed, extents)
    ranges = {name: extents[name][:2] for name in model.predictors if name in extents}
    try:
        extremes = extreme_levels.find(table, model, extents)
        rest, posed = extreme_levels.without(table, model, extremes)
        if extremes and not rest.check_finite([name := posed.weights or ""])[name].high:
            raise Separated(tuple({own.term for own in extremes}), [])
        splines = [j for j, part in enumerate(parts) if part.every_knot]
        solved, choice = _solve(rest, posed, choice, settings, splines)
        with np.errstate(all="ignore"):
            fitted = _detach(
                solved, model, labels, ranges, choice, extremes, table, settings.certify
            )
            return _with_extremes(fitted, model, table) if extremes else fitted
    except Separated as failure:
        named = Separated(failure.terms, [labels[j] for j in sorted(failure.terms)])
        raise ERRORS[failure.status](str(named)) from None
    except Failure as failure:
        hint = _far_value(table, model, extents) if failure.status == "rank_failed" else ""
        raise ERRORS[failure.status](f"{failure}{hint}") from None
    except InputError as error:  # The engine knows a term only by its basis.
        for term, label in zip(terms, labels, strict=True):
            error.args = (str(error).replace(term.label, label),)
        raise


def _far_value(table: Table, model: Model, extents: Mapping[str, Extent]) -> str:
    """A likely cause of a failure of rank, to add to its message."""
    for name in (name for term in model.terms for name in term.numeric_inputs):
        values = Sites(table, extents, ((name,),)).distinct()
        if len(far := np.setdiff1d(values, near_values(values))) and len(values) > 2:
            return f"; {name} has the value {far[abs(far).argmax()]:g}, far from all the others"
    return ""


def _selection(solved: Fit, choice: Choice | None) -> str:
    if choice is None or len(choice.fixed) == (
        count := solved.objective.coordinates.penalties.shape[0]
    ):
        return "no λ chosen"
    if choice.df is not None:
        return f"λ for {choice.df:g} df"
    if len(choice.fixed) + len(choice.targets) == count:
        return "λ for each term's df"
    text = _CRITERIA.get(choice.criterion, f"λ by {choice.criterion.upper()}")
    return text + f" with γ = {choice.gamma:g}" * (choice.gamma != 1)


def _certificate(solved: Fit, fitted: Fitted, table: Table) -> Bounds | str:
    if fitted.statistics.extremes:
        return "some coefficients are infinite, so there is no minimiser"
    if table.rounded:
        return f"the decimals in column {table.rounded[0]!r} were rounded to doubles"
    if spline := _with_spline(solved):
        from exactgam.engines.estimator.splines.certificate import certificate

        return certificate(spline, fitted, table)
    assert isinstance(fitted.details, FitDetails)
    return fitted.details.certificate()


def _detach(
    solved: Fit,
    posed: Model,
    labels: tuple[str, ...],
    ranges: dict[str, tuple[float, float]],
    choice: Choice | None,
    extremes: tuple[Extreme, ...],
    table: Table,
    certified: bool,
) -> Fitted:
    """Compute every statistic that needs the rows, and return a `Fitted` that is free of them."""
    loose = None
    if rule := identify.rule(solved):
        solved = identify.apply(solved, rule)
        loose = (
            solved.null_direction if identify.moves_predictions(solved, ranges, extremes) else None
        )
    objective = solved.objective
    statistics = Statistics(
        n=objective.n,
        rows=table.size,
        mean=objective.mean,
        deviance=solved.deviance,
        null_deviance=solved.null_deviance,
        edf=solved.edf,
        residual_df=solved.residual_df,
        gcv=solved.gcv,
        ubre=solved.ubre,
        scale=solved.scale,
        log_likelihood=solved.log_likelihood,
        aic=solved.aic,
        selection=_selection(solved, choice),
        one_lambda=choice is None or choice.df is not None or choice.criterion == "gcv",
        converged=solved.converged,
        shortfall=solved.message,
        shape_binds=solved.on_face,
        estimated_parameter=objective.model.estimates_parameter,
        unique=solved.unique,
        shared=rule.terms if rule else (),
        extremes=extremes,
        choice=choice,
        ranges=ranges,
        certificate=None,
        dates=table.dates,
        dropped=tuple(table.dropped.tolist()),
    )
    sample, predictor, objective.progress = table.thinned(SAMPLE_ROWS), solved.predictor, None
    if spline := _with_spline(solved):
        from exactgam.engines.estimator.splines.details import SplineDetails

        own = SplineDetails(spline, rule)
        fitted = Fitted(predictor, labels, statistics, loose, own, sample, own.posterior)
    else:
        again = partial(_rows, sample, posed, extremes) if sample.size == table.size else None
        fitted = Fitted(
            predictor, labels, statistics, loose, FitDetails(solved, rule, again), sample
        )
    if certified:
        proof = _certificate(solved, fitted, table)
        fitted = replace(fitted, statistics=replace(statistics, certificate=proof))
    if not spline:
        if not again and (not objective.gaussian or (choice and choice.criterion == "ml")):
            _ = fitted.details.correction
        del objective.rows
        if solved.magnified:
            del solved.magnified.objective.rows
    return fitted


def _rows(table: Table, model: Model, extremes: Sequence[Extreme]) -> Rows:
    table, model = extreme_levels.without(table, model, extremes)
    return table.rows(model, model.inputs)


def _with_extremes(fitted: Fitted, model: Model, table: Table) -> Fitted:
    """Count the rows of the extreme levels back in, and one EDF for each infinite coefficient."""
    s, predictor = fitted.statistics, fitted.predictor
    constant = fitted.model.model_copy(
        update={"terms": (), "intercept": True, "weights": model.weights}
    )
    null = fit(constant, table.rows(constant, constant.inputs))
    n, edf = null.objective.n, s.edf + len(s.extremes)
    columns = {name for own in s.extremes for name in own.columns}
    shared = (model.terms[j] for j in s.shared)
    unique = fitted.loose is None and all(
        is_parametric(t) or columns & set(t.inputs) for t in shared
    )
    statistics = replace(
        s,
        n=n,
        mean=null.objective.mean,
        null_deviance=null.deviance if model.intercept else None,
        edf=edf,
        gcv=n * s.deviance / (n - edf) ** 2 if n > edf else None,
        ubre=(s.deviance + 2 * edf) / n - 1,
        aic=s.aic and s.aic + 2 * len(s.extremes),
        unique=unique or s.unique,
        shared=() if unique else s.shared,
    )
    restored = fitted.model.model_copy(update={"weights": model.weights})
    return replace(fitted, predictor=replace(predictor, model=restored), statistics=statistics)
