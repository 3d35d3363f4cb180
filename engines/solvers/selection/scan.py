"""Look along the whole range of each λ for a deeper basin, and descend into those that show."""

from contextlib import suppress
from itertools import pairwise

import numpy as np
from scipy.linalg import lapack

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.selection.criteria import Score, Sums
from exactgam.engines.solvers.selection.derivatives import Point
from exactgam.engines.solvers.selection.search import FEW_ROWS, MARGIN, MAX_STEPS, Search, Trial


def rise(point: Point, score: Score, k: int, factors: Floats) -> Floats:
    """How much the criterion of a point's working model rises if λₖ is multiplied by each factor.

    H changes on one penalty's coordinates only, so one small eigendecomposition serves them all.
    The rise is infinite where a difference has cancelled.
    """
    solution, own = point.solution, point.shares[k] > 0
    root, grown = np.sqrt(point.shares[k, own]), np.append(1.0, factors)[:, None] - 1
    columns = point.a[:, own] * root
    a, vectors, _ = lapack.dsyevd(columns[own] * root[:, None])
    v, growth = (root * point.v[own]) @ vectors, 1 + grown * np.minimum(np.maximum(a, 0), 1)
    s, unused = -grown / growth, np.zeros(0)

    def less(total: float, fall: Floats) -> Floats:
        return np.where(fall < total * (1 - 1e-6), total - fall, np.nan)

    if score.marginal:
        if point.integrated is not solution.system:
            a = np.linalg.eigvalsh(point.integrated.shrunk[own][:, own] * root * root[:, None])
            growth = 1 + grown * np.minimum(np.maximum(a, 0), 1)
        penalised = less(solution.deviance + solution.penalty + score.floor, s @ v**2)
        determinants = np.log(growth / (1 + grown * root**2)).sum(axis=1)
        values = score(Sums(unused, unused, penalised, determinants, point.nullity))
    else:
        w, moves = columns @ vectors, s * v
        left = np.diag(a) - w.T @ w
        better = ((2 * point.v @ w - moves @ left) * moves).sum(axis=1)
        deviance, spent = solution.deviance + score.floor, s @ left.diagonal()
        df = solution.system.residual_df(score.n)
        if score.name == "ubre":  # It takes no logarithm, so it needs no relative accuracy.
            values = score(Sums(-better, -spent, unused, unused, 0))
        else:
            values = score(Sums(less(deviance, better), less(df, spent), unused, unused, 0))
    rises = values[1:] - values[0]
    return np.where(np.isnan(rises), np.inf, rises)


def _moved(x: Floats, k: int, value: float) -> Floats:
    return np.where(np.arange(len(x)) == k, value, x)


def _anchor(search: Search, x: Floats, exact: bool, best: Trial) -> Trial | None:
    """The criterion of the working model at x. If `exact`, the fit there is first found roughly."""
    if not exact or search.score.name == "loocv":
        return search.attempt(x, exact, best)
    try:
        return search.at(x, search.solve(x, 1e-2), exact=False)
    except Failure:
        search.resume(best)
        return None


def _dips(search: Search, best: Trial, k: int) -> list[Floats]:
    """Other basins along λₖ that may be deeper than the best one.

    The working model at each of a few anchors gives the criterion on a fine grid around it.
    """
    objective, x, size = search.objective, best.x, len(search.base)
    faithful = objective.gaussian and search.score.name != "loocv"
    exact = not faithful and objective.n <= FEW_ROWS
    low, high = search.low[k] + MARGIN - 8, search.high[k] - MARGIN + 8
    if faithful and objective.n <= 10 * size:
        low = search.low[k]  # Few rows can all but miss a direction, which only a tiny λ frees.
    if not exact and x[k] - low < 16 and high - x[k] < 30:
        anchors, ends = [x[k]], [low, high]
    elif size > 300 and len(search.penalties) > 1:
        return []  # A factorisation for each λ would cost more than the whole search.
    else:
        ends = list(np.linspace(low, high, 2 + int((high - low) / (5 if exact else 28))))
        anchors = [(a + b) / 2 for a, b in pairwise(ends)]
    as_it_is = faithful or anchors == [x[k]] or (exact and search.score.name == "loocv")
    here = best if as_it_is else search.at(x, best.point.solution, exact=False)
    grids, rises = [np.arange(begin, end, 0.4) for begin, end in pairwise(ends)], []
    for anchor, grid in zip(anchors, grids, strict=True):
        there = here if anchor == x[k] else _anchor(search, _moved(x, k, anchor), exact, best)
        if here and there:
            around = rise(there.point, search.score, k, np.exp(grid - anchor))
            rises.append(np.nan_to_num(there.jet.value - here.jet.value, nan=np.inf) + around)
        else:
            rises.append(np.full(len(grid), np.inf))
    if faithful:
        # Each anchor offers its own best, since one near interpolation may show only rounding.
        offers = sorted((r.min(), g[r.argmin()]) for g, r in zip(grids, rises, strict=True))
        return [_moved(x, k, place) for least, place in offers if least < -1e-7 - search.noise]
    # These rises are approximate, so a basin of its own must lie beyond a ridge.
    grid, height = np.concatenate(grids), np.concatenate(rises)
    start, found = int(np.searchsorted(grid, x[k])), []
    for side in (np.arange(start, len(grid)), np.arange(start)[::-1]):
        beyond = side[np.maximum.accumulate(height[side]) > height[side] + 0.02]
        if len(beyond) and height[beyond].min() < 0.2:
            found.append(_moved(x, k, grid[beyond[height[beyond].argmin()]]))
    return found


def _deeper(search: Search, best: Trial, separated: bool) -> Trial | None:
    """A better minimum. Any that has not run to separation is better than one that has."""
    count = len(search.penalties)
    starts = [dip for k in range(count) for dip in _dips(search, best, k)]
    if separated:
        starts.insert(0, np.append(search.high[:count] - MARGIN, best.x[count:]))
    for start in starts:
        with suppress(Failure):
            if first := search.attempt(start, True, best):
                other = search.descend(first)
                lower = other.jet.value < best.jet.value - 1e-8
                if (separated or lower) and not search.separates(other):
                    return other
    return None


def optimise(search: Search) -> tuple[Trial, bool]:
    """A minimum that no move of one λ is seen to improve on, and whether it ran to separation."""
    objective = search.objective
    for _ in range(4):
        best = search.descend(search.first(search.approach()))
        separated = search.separates(best)
        for _ in range(MAX_STEPS):
            if (other := _deeper(search, best, separated)) is None:
                break
            best, separated = other, False
        search.resume(best)
        if (
            not objective.gaussian
            or best.point.solution.deviance >= 1e-4 * objective.quadratic.deviance
        ):
            break
        # The sums leave few digits of a nearly perfect fit's deviance, so the rows are read again.
        objective.refine(objective.newton(search.penalty(best.x)))
        search.start = best.x
    return best, separated
