"""The parametric coefficients, as R's lm gives them with treatment contrasts.

Each is a difference of linear predictors at a few made-up rows. At the *baseline* every smooth is
left out, every numeric variable is 0 and every factor is at its first level: that is the intercept.
A slope or a contrast moves one variable from there, and an interaction is a difference of those.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.blocked import roots
from exactgam.engines.arithmetic.double_double import to_double, to_double_double
from exactgam.engines.arithmetic.sparse import Sparse
from exactgam.engines.estimator.data.table import table_of
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.inference import effects
from exactgam.engines.estimator.inference.details import is_parametric
from exactgam.engines.estimator.inference.identify import column
from exactgam.engines.tails import chi_squared_tail
from exactgam.terms import BaseTerm
from exactgam.values.levels import Level, level_text


class Coefficient(NamedTuple):
    """`statistic` is t, or z where the family fixes the scale. The p-value is two-sided."""

    name: str
    estimate: float
    standard_error: float
    statistic: float
    p_value: float


RowCombination = list[tuple[dict[str, Level], float]]
"""Rows, each as its departures from the baseline, with their multipliers in a sum."""


def _levels(fitted: Fitted, terms: Sequence[BaseTerm]) -> dict[str, list[Level]]:
    """Each factor's levels. An extreme one would make an infinite baseline, so it goes last."""
    extreme = {(own.columns, own.levels) for own in fitted.statistics.extremes}

    def reordered(name: str, levels: Sequence[Level]) -> list[Level]:
        if not extreme:
            return list(levels)
        return sorted(levels, key=lambda level: ((name,), (level,)) in extreme)

    return {name: reordered(name, own) for term in terms for name, own, _ in term.level_columns}


def _moves(
    name: str, levels: list[Level] | None, contrast: bool, origins: Mapping[str, float]
) -> Iterator[tuple[str, RowCombination]]:
    """The name and the rows of each coefficient of one variable.

    A number has one, its slope. A factor has one for each level or, with `contrast`, for each
    level's difference from the first.
    """
    if levels is None:
        # The column is x − origin, in which a step of 1 is lost if the origin is past 2⁵³.
        step = 2.0 ** max(math.frexp(origins.get(name, 0))[1] - 1, 0)
        yield "", [({name: Fraction(step)}, 1 / step), ({}, -1 / step)]
    elif contrast:
        for level in levels[1:]:
            yield f"{level_text(level)} − {level_text(levels[0])}", [({name: level}, 1), ({}, -1)]
    else:
        for level in levels:
            yield level_text(level), [({name: level}, 1)]


def _contrasts(
    fitted: Fitted, levels: dict[str, list[Level]], most: float
) -> dict[str, RowCombination]:
    model, origins = fitted.model, fitted.predictor.layout.origins
    found: dict[str, RowCombination] = {"intercept": [({}, 1)]} if model.intercept else {}
    spanned = {frozenset(term.inputs) for term in model.terms if is_parametric(term)}
    spanned.update([frozenset()] * model.intercept)
    for label, term in zip(fitted.labels, model.terms, strict=True):
        if not is_parametric(term):
            continue
        names = sorted(term.inputs, key=lambda name: not label.startswith(f"{name}:"))
        contrasts = [frozenset(names) - {name} in spanned for name in names]
        moves = [
            _moves(x, levels.get(x), own, origins) for x, own in zip(names, contrasts, strict=True)
        ]
        # Cells with no margin in the model, beside a constant, are compared with the first cell.
        cells = frozenset() in spanned and set(names) <= set(levels) and not any(contrasts)
        for parts in list(product(*moves))[cells:] if term.size <= most else ():
            inside = ", ".join(text for text, _ in parts if text)
            rows: RowCombination = [({}, 1)]
            for _, own in parts:
                rows = [(a | b, s * t) for a, s in rows for b, t in own]
            found[f"{label}[{inside}]" if inside else label] = rows + [({}, -1)] * cells
        spanned.update([frozenset()] * (set(names) <= set(levels)))
    return found


def _summed(
    design: effects.CentredDesign,
    own: slice,
    owners: Integers,
    signs: Floats,
    shape: tuple[int, int],
) -> Sparse:
    """The signed rows of a parametric term's design, added up for each of their `owners`.

    Such a row has one value at most, and two products show what it is and where.
    """
    values, moments = design.columns(np.vander(np.arange(own.start, own.stop, 1.0), 2, True))
    used = values != 0
    places = owners[used] * shape[1] + np.rint(moments[used] / values[used]).astype(np.int64)
    places, index = np.unique(places, return_inverse=True)
    sums = to_double_double(np.bincount(index, (signs * values)[used]).astype(np.float64))
    return Sparse(places // shape[1], places % shape[1], sums, shape)


def coefficients(fitted: Fitted, most_levels: float = math.inf) -> list[Coefficient]:
    """The intercept, and the coefficients of each parametric term with at most `most_levels`."""
    model, predictor = fitted.model, fitted.predictor
    terms = {j: term for j, term in enumerate(model.terms) if is_parametric(term)}
    levels = _levels(fitted, list(terms.values()))
    if not (contrasts := _contrasts(fitted, levels, most_levels)):
        return []
    rows = [row for own in contrasts.values() for row, _ in own]
    signs = np.array([sign for own in contrasts.values() for _, sign in own], dtype=np.float64)
    starts = np.cumsum([0, *map(len, contrasts.values())])[:-1]
    root = effects.covariance_root(fitted)
    constant = np.add.reduceat(signs, starts) * model.intercept
    # Only smooths are centred here: a line's mean may be so large as to swamp its intercept.
    smooth = np.ones(root.shape[0])
    for j in terms:
        smooth[predictor.layout.columns[j]] = 0
    centres = predictor.centres * smooth
    estimates = constant * replace(predictor, centres=centres).intercept
    level = to_double_double(centres + np.eye(1, len(smooth))[0])
    weights = Sparse.of(constant[:, None]).kron(Sparse.of(level[None]))
    sizes, owners = (
        np.zeros(len(contrasts)),
        np.arange(len(starts)).repeat(np.diff([*starts, len(rows)])),
    )
    if terms:
        names = {name for term in terms.values() for name in term.inputs}
        base = {name: levels.get(name, [Fraction(0)])[0] for name in names}
        table = table_of(
            {x: column([row.get(x, base[x]) for row in rows]) for x in names}, factors=levels
        )
        for j in terms:
            own = predictor.layout.columns[j]
            uncentred = replace(effects.term_design(fitted, j, table), centres=None)
            part = _summed(uncentred, own, owners, signs, weights.shape)
            estimates += to_double(part @ predictor.coefficients)
            weights += part
            if fitted.statistics.unique is False:
                largest = abs(to_double(roots.thin(root[own]))).max()
                sizes += np.bincount(part.rows, abs(part.values.hi), len(sizes)) * largest
    errors = roots.lengths(root, weights)
    if fitted.spline:
        from exactgam.engines.estimator.splines.bands import mean_loadings

        moves, error = mean_loadings(fitted)
        loadings = to_double(weights @ roots.dense(root)) + np.outer(constant, moves)
        errors = np.hypot(np.linalg.norm(loadings, axis=1), constant * error)
    if fitted.statistics.unique is False:  # As with lm's NA: the rule holds these at zero.
        held = errors <= 1e-10 * sizes
        estimates, errors = np.where(held, np.nan, estimates), np.where(held, np.nan, errors)
    with np.errstate(all="ignore"):
        if fitted.statistics.extremes:
            limits = np.add.reduceat(signs * fitted.limits(table), starts)
            estimates, errors = estimates + limits, errors + abs(limits)
        ratios = estimates / errors
    p_values = [
        math.nan if math.isnan(t) else chi_squared_tail(t * t, 1, fitted.test_df) for t in ratios
    ]
    columns = (own.tolist() for own in (estimates, errors, ratios))
    return list(map(Coefficient, contrasts, *columns, p_values))
