"""Fit a model with `bs="ss"` terms. The largest takes the O(n) path, and any others are dense."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from exactgam.engines.arithmetic import memory
from exactgam.engines.arithmetic.arrays import Numbers
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.data.rows import TableRows
from exactgam.engines.estimator.data.table import Table, on_host
from exactgam.engines.estimator.inference import identify
from exactgam.engines.estimator.parameters import Settings
from exactgam.engines.fitting import Fit, fit
from exactgam.engines.smoothing_spline.fitting import SplineFit, column, fit_splines, whole
from exactgam.engines.smoothing_spline.joint import Spline
from exactgam.engines.smoothing_spline.routing import double, obstacle_in, too_many
from exactgam.engines.smoothing_spline.smoother import Knots
from exactgam.engines.smoothing_spline.tuning import tune
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.selection import Choice
from exactgam.limits import MAX_DENSE_KNOTS
from exactgam.problem import Model


def with_knots(model: Model, term: int, x: Numbers | None, obstacle: str = "") -> Model:
    """The model with these knots in one term. Too many are refused, for the sake of `obstacle`."""
    if x is not None and (count := x.shape[0]) > MAX_DENSE_KNOTS:
        raise too_many(obstacle, count, 'use bs="cr"')
    terms = list(model.terms)
    knots = None if x is None else tuple(map(Fraction, np.unique(to_double(x)).tolist()))
    terms[term] = terms[term].model_copy(update={"knots": knots})
    return model.model_copy(update={"terms": tuple(terms)})


def _obstacle(model: Model, term: int, choice: Choice | None, settings: Settings) -> str | None:
    own = next(placed.lambda_index for placed in model.penalties if placed.term == term)
    if not model.intercept:
        return "a model with no intercept"
    if settings.options.method == "backfit":
        return 'method="backfit"'
    if model.lambdas[own] == 0:
        return "λ = 0"
    if sum(other.size for other in model.terms) > 2 * MAX_DENSE_KNOTS:
        return f"a model with over {2 * MAX_DENSE_KNOTS:,} other coefficients"
    return obstacle_in(model, choice)


def _linear(model: Model, rows: TableRows, spline: Spline, choice: Choice | None) -> SplineFit:
    # The posterior keeps a value at each knot for each other coefficient, and so do the tests.
    others = sum(term.size for term in model.terms)
    memory.require(8 * (3 * others + 40) * rows.size, f'beside {others:,} coefficients, bs="ss"')
    with np.errstate(all="ignore"):
        if choice:
            solved = tune(model, rows, spline, choice)
        else:
            solved = fit_splines(fit(model, rows), whole(rows), [spline], None)
        _ = solved.freedom  # It too may find that λ is too small.
    return solved


def fit_with_splines(
    table: Table, model: Model, terms: Sequence[int], choice: Choice | None, settings: Settings
) -> Fit:
    """The fit of a model in which each of `terms` is to have a knot at every distinct value."""
    encoded = table.rows(model, model.inputs).columns
    # The tests and the correction for λ read the rows later, so these are a copy.
    rows = TableRows({key: np.array(on_host(values)) for key, values in encoded.items()})
    knots = {j: Knots.of(column(whole(rows), model.terms[j].inputs[0])) for j in terms}
    *others, largest = sorted(terms, key=lambda j: (len(knots[j]), -j))
    for j in others:
        model = with_knots(model, j, knots[j].x, 'a second bs="ss" term')
    own, obstacle = knots[largest], _obstacle(model, largest, choice, settings)
    if not obstacle and model.weights:
        seen = np.count_nonzero(own.sums(to_double(column(whole(rows), model.weights))))
        obstacle = "a term with weight at fewer than 3 values" if seen < 3 else None
    if not obstacle:
        try:
            spline = Spline(largest, own, double(model.terms[largest].lambdas[0]))
            solved = _linear(model, rows, spline, choice)
            if not ((rule := identify.rule(solved)) and largest in rule.terms):
                return solved
            obstacle = "a model in which another term holds the same straight line"
        except Failure as failure:
            if failure.status != "rank_failed" or len(own) > MAX_DENSE_KNOTS:
                raise
    model = with_knots(model, largest, own.x, obstacle or "")
    options = settings.options.model_copy(update={"select": None})
    return fit(model, table.rows(model, model.inputs), options, choice, settings.progress)
