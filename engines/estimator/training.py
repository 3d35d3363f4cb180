"""Fit a design to a table: survey the columns, build the model, solve, and let the rows go."""

import numbers
import sys
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from exactgam.engines.certificate import certify
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.fitted import Fitted, Statistics, details, null_deviance
from exactgam.engines.estimator.formula.design import Design
from exactgam.engines.estimator.inference import identify
from exactgam.engines.estimator.outcomes import ERRORS
from exactgam.engines.fitting import Fit, fit
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.objective import Progress
from exactgam.engines.solvers.selection import Choice
from exactgam.errors import InputError
from exactgam.problem import Model, Options, check_weights
from exactgam.result import Certificate
from exactgam.values.numbers import shown

_CRITERIA = {
    "gcv": "one λ by GCV",
    "gcv_per_term": "λ by GCV",
    "ubre": "λ by UBRE",
    "reml": "λ by REML",
}


@dataclass(frozen=True)
class Settings:
    """How to fit. `options.select` is the criterion for each λ that is not fixed."""

    options: Options
    df: Any
    device: str
    certify: bool
    progress: Progress | None

    def choice(self, fixed: list[bool]) -> Choice | None:
        """How the λ that are not fixed are chosen, if there are any."""
        if self.df is not None:
            if not (isinstance(self.df, numbers.Real) and 0 < float(self.df) < np.inf):
                raise InputError(f"df must be a positive number, not {shown(self.df)}")
            if all(fixed):
                raise InputError("df needs a λ to choose, and the model has none that is free")
        if all(fixed):
            return None
        assert self.options.select
        kept = frozenset(k for k, flag in enumerate(fixed) if flag)
        return Choice(self.options.select, None if self.df is None else float(self.df), kept)


def ticker(interval: float = 2.0) -> Progress:
    """Progress on standard error, a line every few seconds. A quick fit prints nothing."""
    start = last = time.monotonic()

    def report(message: str) -> None:
        nonlocal last
        if (now := time.monotonic()) - last >= interval:
            last = now
            print(f"fitting, {now - start:.0f} s: {message}", file=sys.stderr, flush=True)

    return report


def train(table: Table, base: Model, design: Design, settings: Settings) -> Fitted:
    """Fit the design's terms within the outline `base`."""
    table = table.on(settings.device, design.size).uploaded()
    for name in base.numeric_inputs:
        table.numeric(name)
    extents = table.check_finite(table.columns)
    base.distribution.check_response(*extents[base.response][:2])
    if base.weights:
        check_weights(*extents[base.weights][:2])
    parts = design.parts(table, extents)
    terms = tuple(part.term for part in parts)
    model = base.model_copy(update={"terms": terms, "intercept": design.intercept})
    choice = settings.choice([flag for part in parts for flag in part.fixed])
    options = settings.options.model_copy(update={"select": None})
    ranges = {name: extents[name][:2] for name in model.predictors if name in extents}
    try:
        solved = fit(model, table.rows(model, model.inputs), options, choice, settings.progress)
        with np.errstate(all="ignore"):
            labels = tuple(part.label for part in parts)
            return _detach(solved, labels, ranges, choice, settings, table)
    except Failure as failure:
        raise ERRORS[failure.status](str(failure)) from None


def _selection(choice: Choice | None) -> str:
    if choice is None:
        return "no λ chosen"
    return _CRITERIA[choice.criterion] if choice.df is None else f"one λ for {choice.df:g} df"


def _certificate(solved: Fit, table: Table) -> Certificate | str:
    if table.rounded:
        return f"the decimals in column {table.rounded[0]!r} were rounded to doubles"
    return certify(solved)


def _detach(
    solved: Fit,
    labels: tuple[str, ...],
    ranges: dict[str, tuple[float, float]],
    choice: Choice | None,
    settings: Settings,
    table: Table,
) -> Fitted:
    """Make every pass that a statistic needs, and then drop the fit's hold on the rows."""
    loose = None
    if rule := identify.rule(solved):
        solved = identify.apply(solved, rule)
        loose = solved.null_direction if identify.moves_predictions(solved, ranges) else None
    objective = solved.objective
    statistics = Statistics(
        n=objective.n,
        mean=objective.mean,
        deviance=solved.deviance,
        null_deviance=null_deviance(solved),
        edf=solved.edf,
        residual_df=solved.residual_df,
        gcv=solved.gcv,
        ubre=solved.ubre,
        scale=solved.scale,
        log_likelihood=solved.log_likelihood,
        aic=solved.aic,
        selection=_selection(choice),
        one_lambda=choice is None or choice.df is not None or choice.criterion == "gcv",
        converged=solved.converged,
        unique=solved.unique,
        shared=rule.terms if rule else (),
        ranges=ranges,
        certificate=_certificate(solved, table) if settings.certify else None,
        dates=table.dates,
        dropped=tuple(table.dropped.tolist()),
    )
    predictor = solved.predictor
    del objective.rows, objective.progress
    return Fitted(predictor, labels, statistics, loose, partial(details, solved, rule))
