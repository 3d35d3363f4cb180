"""Choose the λ, and the family's parameter, of a model with one smoothing spline.

The dense search first solves a *sketch* of the model, whose spline has only some of the knots. That
finds the basin and its curvature. Quasi-Newton steps on the exact criterion then finish the search,
at the cost of a few O(n) fits. A lone least-squares spline has the quicker `search`.
"""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from exactgam.engines.arithmetic.arrays import Flags, Floats
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import Fit, fit
from exactgam.engines.smoothing_spline import search
from exactgam.engines.smoothing_spline.criterion import Criterion
from exactgam.engines.smoothing_spline.fitting import SplineFit, fit_splines, whole
from exactgam.engines.smoothing_spline.joint import Spline
from exactgam.engines.smoothing_spline.smoother import Smoother
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.selection import Choice, Chosen, steps
from exactgam.engines.solvers.selection.search import MAX_STEPS, Search
from exactgam.errors import InputError
from exactgam.problem import Model

_SKETCH_KNOTS = 40

_SETTLED = 1e-8
"""The search ends with a step that would lower the criterion, a log-likelihood, by less.
Past 1,000 rows a fit is dearer, and this grows with them, to 10⁻⁵."""


def _sketch(model: Model, rows: TableRows, spline: Spline, choice: Choice) -> Fit:
    """The dense fit with few knots, spaced as the spline's bandwidth is: as density^(−1/4)."""
    x, wanted = to_double(spline.knots.x), dict(choice.targets).get(spline.term, choice.df or 0)
    count = int(min(max(_SKETCH_KNOTS, 2 * wanted), 5 * _SKETCH_KNOTS))
    reach = np.append(0.0, np.cumsum(np.diff(x) ** 0.75))
    picked = np.searchsorted(reach, np.linspace(0, reach[-1], count)).clip(max=len(x) - 1)
    # Across a few wide gaps that spacing would waste the knots, so some go by rank.
    ranks = np.linspace(0, len(x) - 1, count if len(set(picked)) < count / 2 else 2).astype(int)
    knots = np.unique(x[np.append(picked, ranks)] if len(x) > count else x)
    terms, most = list(model.terms), 0.8 * len(knots)
    update = {"knots": tuple(map(Fraction, knots.tolist()))}
    terms[spline.term] = terms[spline.term].model_copy(update=update)
    targets = tuple((j, min(edf, most) if j == spline.term else edf) for j, edf in choice.targets)
    df = choice.df and min(choice.df, most + sum(term.size for term in model.terms))
    posed = model.model_copy(update={"terms": tuple(terms)})
    return fit(posed, rows, None, replace(choice, targets=targets, df=df))


def _descend(criterion: Criterion, x: Floats, hessian: Floats | None) -> Floats:
    """A local minimum. The Hessian is measured if none is given, and then kept up by BFGS."""
    value, gradient = criterion.slope(x)
    hessian = criterion.curvature(x)[0] if hessian is None else hessian
    noise = 1e-13 * criterion.score.n
    settled = _SETTLED * min(max(criterion.score.n / 1e3, 1), 1e3)
    for _ in range(MAX_STEPS):
        free = np.where(gradient > 0, x > criterion.low, x < criterion.high)
        moving = np.flatnonzero(free & (abs(gradient) > 10 * noise)).tolist()
        step = steps.newton(gradient, hessian, moving)
        step = np.clip(x + step, criterion.low, criterion.high) - x
        if -gradient @ step <= settled:
            return np.asarray(x + step)
        while not criterion.value(x + step) < value + noise:
            if -gradient @ (step := step / 4) <= settled + noise:
                return x
        before, x = gradient, x + step
        value, gradient = criterion.slope(x)
        values, vectors = np.linalg.eigh(hessian)
        hessian, change = vectors * abs(values) @ vectors.T, gradient - before
        if change @ step > 0 < step @ (pushed := hessian @ step):
            hessian += np.outer(change, change) / (change @ step)
            hessian -= np.outer(pushed, pushed) / (pushed @ step)
        else:  # The criterion does not curve upwards here, so the next step may be longer.
            hessian /= 4
    raise Failure("budget_exhausted", f"the search for λ took more than {MAX_STEPS} steps")


def _scanned(criterion: Criterion, x: Floats, choice: Choice) -> Floats | None:
    """A better start, if the spline's λ has a deeper basin that the sketch had too few knots for.

    The spline alone is searched over its whole range, on what the other terms leave.
    """
    (own,) = np.flatnonzero(criterion.groups[:, criterion.own])
    fitted = criterion.fit(x)
    block, part = fitted.sweeps.newton, fitted.outcome.parts[0]
    name = choice.criterion if fitted.objective.gaussian else "reml"
    rest = part.smoothed.values[block.index] + part.residuals
    lam = search.choose(block.smoother, rest, Choice(name, gamma=choice.gamma))
    start = x.copy()
    start[own] = np.clip(np.log(lam), criterion.low[own], criterion.high[own])
    deeper = abs(start[own] - x[own]) > 1 and criterion.value(start) < criterion.value(x) - 1e-6
    return start if deeper else None


def _select(criterion: Criterion, sketch: Fit, choice: Choice, scan: bool) -> Floats:
    """Minimise the criterion, from the sketch's optimum."""
    x, groups = criterion.start, criterion.groups
    penalties, objective = sketch.objective.coordinates.penalties, sketch.objective
    held = np.where(groups.any(axis=0) | np.isinf(criterion.lambdas), 0.0, criterion.lambdas)
    dense = Search(objective, choice.score(objective), held @ penalties, groups @ penalties)
    criterion.bound(dense.low, dense.high)
    if scan and groups[:, criterion.own].any():
        with suppress(Failure):
            if (start := _scanned(criterion, x, choice)) is not None:
                # The signal that the sketch missed may have smoothed the other terms away.
                others = np.flatnonzero(groups[:, criterion.own] == 0)
                start[others] = np.minimum(start[others], dense.start[others])
                return _descend(criterion, start, None)
    return _descend(criterion, x, dense.at(x, sketch.solution).jet.hessian if scan else None)


def _match(criterion: Criterion, choice: Choice, free: Flags) -> None:
    """Move the criterion's `lambdas` to meet the targets for the EDF."""
    from scipy.optimize import root

    every, x, given = np.arange(len(free)), criterion.start, criterion.lambdas
    moved = [every == k for k in choice.targeted(criterion.model)] + [free] * bool(choice.df)
    wanted = np.array([edf for _, edf in choice.targets] + [choice.df] * bool(choice.df))

    def gaps(rho: Floats) -> Floats:
        criterion.lambdas = given * np.exp(np.clip(rho, -80, 80) @ np.array(moved))
        fitted = criterion.fit(x)
        found = [fitted.term_edf[j] for j, _ in choice.targets] + [fitted.edf] * bool(choice.df)
        return np.asarray(np.log(np.array(found) / wanted))

    # The solver's steps and tolerance are relative to its variables, so these start from 1.
    solved = root(lambda one: gaps(one - 1), np.ones(len(moved)), options={"xtol": 1e-12})
    if abs(missed := gaps(solved.x - 1)).max() > 1e-9:
        raise InputError(f"no λ gives {wanted[abs(missed).argmax()]:g} degrees of freedom")


def _alone(model: Model, rows: TableRows, spline: Spline, choice: Choice) -> SplineFit:
    lines, every = fit(model, rows), whole(rows)
    _, y, w = lines.objective.response.read(every)
    df = choice.targets[0][1] + model.intercept if choice.targets else choice.df
    y = y - lines.objective.response.offsets(every)
    lam = search.choose(Smoother(spline.knots, w), y, replace(choice, df=df))
    lines = replace(lines, model=model.with_lambdas([lam]))
    chosen = Chosen(np.array([lam]), np.array([True]), np.array([df is None]), False)
    return replace(fit_splines(lines, every, [spline._replace(lam=lam)], None), chosen=chosen)


def _beside(model: Model, rows: TableRows, spline: Spline, choice: Choice) -> SplineFit:
    sketch = _sketch(model, rows, spline, choice)
    assert sketch.chosen
    chosen, criterion = sketch.chosen, Criterion(model, rows, spline, choice, sketch)
    free = chosen.changed.copy()
    free[choice.targeted(model)] = False
    matched, selects = bool(choice.targets or choice.df), len(criterion.start) > 0
    # As in the dense search, the targets and the criterion take turns.
    for turn in range(0 if chosen.separated else MAX_STEPS):
        before = criterion.start
        if matched:
            _match(criterion, choice, free)
        if selects and not (turn and abs(criterion.slope(before)[1]).max() < 1e-5):
            criterion.start = _select(criterion, sketch, choice, scan=not turn)
        if not matched or criterion.start is before:
            break
    return replace(criterion.fit(criterion.start), chosen=chosen)


def tune(model: Model, rows: TableRows, spline: Spline, choice: Choice) -> SplineFit:
    """The fit at the chosen λ. `model` has the spline's straight line in its place."""
    model = choice.prepare(model)
    alone = model.least_squares and len(model.terms) == 1
    if alone and choice.fixed and not choice.targets:
        return fit_splines(fit(model, rows), whole(rows), [spline], None)
    fitted = (_alone if alone else _beside)(model, rows, spline, choice)
    lambdas = np.array([0.0 if lam == math.inf else float(lam) for lam in fitted.model.lambdas])
    assert fitted.chosen
    return replace(fitted, choice=choice, chosen=fitted.chosen._replace(lambdas=lambdas))
