"""Look along the whole range of each λ for a deeper basin, and descend into those that show."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, pairwise, product

import numpy as np

from exactgam.engines.arithmetic import dense
from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.blocked.structured import LowRank
from exactgam.engines.arithmetic.simd import kernel
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.selection.approach import approach
from exactgam.engines.solvers.selection.criteria import Score, Sums
from exactgam.engines.solvers.selection.derivatives import Point
from exactgam.engines.solvers.selection.search import FEW_ROWS, MARGIN, MAX_STEPS, Search, Trial

_HOPE = 3.0
"""A point this far above the best may still lead to a better one, once all the λ have moved."""

_ROUGH = ((-3, 12), (-6, 4), (-12, 4), (-24, 1))
"""Further starts: a shift of every ρ, and the most rows to a coefficient at which it is tried."""


@kernel
def _along(
    a: Floats, restricted: Floats, v: Floats, shares: Floats, factors: Floats, out: Floats
) -> None:
    """For 1 and then each factor: the fall of the penalised deviance, and the determinants' rise.

    `a` holds the eigenvalues of the penalty's block of A, and `restricted` those that ML takes.
    """
    for i in range(len(factors)):
        grown, fall, logs, ratio = factors[i] - 1, 0.0, 0.0, 1.0
        for j in range(len(a)):
            fall -= grown * v[j] * v[j] / (1 + grown * min(max(a[j], 0.0), 1.0))
            ratio *= (1 + grown * min(max(restricted[j], 0.0), 1.0)) / (1 + grown * shares[j])
            if not 1e-100 < ratio < 1e100:
                logs, ratio = logs + math.log(ratio), 1.0
        out[0, i + 1], out[1, i + 1] = fall, logs + math.log(ratio)


def _less(total: float, fall: Floats) -> Floats:
    """A difference, or NaN where it has cancelled."""
    rest = total - fall
    rest[rest <= 1e-6 * total] = np.nan
    return rest


def rise(point: Point, score: Score, k: int, factors: Floats) -> Floats:
    """How much the criterion of a point's working model rises if λₖ is multiplied by each factor.

    H changes on one penalty's coordinates only, so one small eigendecomposition serves them all.
    The rise is infinite where a difference has cancelled.
    """
    solution, (places,), unused = point.solution, point.shares[k].nonzero(), np.zeros(0)
    adjacent = len(places) and places[-1] - places[0] < len(places)
    own = slice(places[0], places[-1] + 1) if adjacent else places  # A slice copies nothing.
    root = np.sqrt(shares := point.shares[k, own])
    columns, scales = point.a[:, own], root[:, None] * root
    a, vectors = dense.eigen(columns[own] * scales)
    v = vectors.dot(root * point.v[own])
    if score.marginal:
        restricted, parts = a, np.zeros((2, len(factors) + 1))
        if point.integrated is not solution.system:
            restricted = np.linalg.eigvalsh(point.integrated.shrunk[:, own][own] * scales)
        _along(a, restricted, v, shares, factors, parts)
        penalised = _less(point.total + score.floor, parts[0])
        values = score(Sums(unused, unused, penalised, parts[1], point.nullity))
    else:
        grown = np.append(1.0, factors)[:, None] - 1
        s = -grown / (1 + grown * np.minimum(np.maximum(a, 0), 1))
        w, moves = columns.dot((vectors * root).T), s * v
        left = np.diag(a) - w.T @ w
        better = ((2 * point.v @ w - moves @ left) * moves).sum(axis=1)
        deviance, spent = solution.deviance + score.floor, s @ left.diagonal()
        df = solution.system.residual_df(score.n)
        if score.name == "ubre":  # It takes no logarithm, so it needs no relative accuracy.
            values = score(Sums(-better, -spent, unused, unused, 0))
        else:
            values = score(Sums(_less(deviance, better), _less(df, spent), unused, unused, 0))
    rises: Floats = np.fmin(values[1:] - values[0], np.inf)  # This takes infinity in place of NaN.
    return rises


def _spans_levels(search: Search, k: int) -> bool:
    """Whether a λ weights many of the coordinates that are eliminated."""
    groups = search.objective.coordinates.groups
    return bool(groups and np.count_nonzero(search.penalties[k, groups.inside]) > 100)


def _moved(x: Floats, k: int, value: float) -> Floats:
    return np.where(np.arange(len(x)) == k, value, x)


def _landmarks(
    grid: Floats, heights: Floats, best: float, levels: list[float]
) -> tuple[list[tuple[float, float]], list[float]]:
    """On each side of the best ρ: the floor of any other basin, with its height; and the places
    where the criterion has risen gently to `levels` times `_HOPE`, or else levels off.

    A move of the other λ may turn such a slope into a basin.
    """
    floors, slopes, start = [], [], int(np.searchsorted(grid, best))
    for side in (np.arange(start, len(grid)), np.arange(start)[::-1]):
        places, own = grid[side], heights[side]
        (beyond,) = (np.maximum.accumulate(own) > own + 0.02).nonzero()
        if len(beyond) and own[floor := beyond[own[beyond].argmin()]] < _HOPE:
            # Between the grid's points, a parabola goes lower by up to this.
            around = own[floor - 1 : floor + 2]
            floors.append((places[floor], own[floor] - min(around.max() - own[floor], 1) / 4))
        for level in levels if len(side) else ():
            last = min((own > level * _HOPE).nonzero()[0], default=-1)
            if abs(places[last] - best) > 1.5 and own[last] > 1e-3:
                slopes.append(places[last])
    return floors, slopes


class _Surroundings:
    """The criterion around a minimum, as working models give it, which need few passes or none.

    They are `faithful` for least squares. Otherwise a small fit is made afresh at each *anchor*.
    """

    def __init__(self, search: Search, best: Trial) -> None:
        objective, self.search, self.best = search.objective, search, best
        self.left_out, self.size = search.score.name == "loocv", len(search.base)
        self.faithful = objective.gaussian and not self.left_out
        self.refit = not self.faithful and objective.n <= FEW_ROWS
        self.exact = self.faithful or (self.refit and self.left_out)
        self.here = best if self.exact else search.at(best.x, best.point.solution, exact=False)

    def _anchor(self, x: Floats) -> Trial | None:
        search = self.search
        if not self.refit:  # `here` is of the working model that the best trial had.
            search.resume(self.best)
        if self.exact or not self.refit:
            return search.attempt(x, self.exact, self.best)
        if search.patience <= 0:
            return None
        try:
            trial = search.at(x, search.solve(x, 1e-2), exact=False)
        except Failure:
            search.patience -= 1
            search.resume(self.best)
            return None
        return trial if np.isfinite(trial.jet.value) else None

    def _value(self, x: Floats) -> float:
        """The value of `_anchor`, without the cost of its derivatives where it can be had so."""
        search = self.search
        if self.refit:
            return trial.jet.value if (trial := self._anchor(x)) else math.inf
        search.resume(self.best)
        with suppress(Failure):
            return float(np.fmin(search.value(search.objective.newton(search.penalty(x))), np.inf))
        return math.inf

    def _heights(self, anchor: Trial | None, k: int, grid: Floats) -> Floats:
        if anchor is None:
            return np.full(len(grid), np.inf)
        around = rise(anchor.point, self.search.score, k, np.exp(grid - anchor.x[k]))
        return anchor.jet.value - self.here.jet.value + around

    def line(self, k: int) -> list[tuple[Floats, Floats]]:
        """For each stretch of ρₖ's range, a fine grid and the criterion there less the best."""
        search, x = self.search, self.best.x
        low, high = search.low[k] + MARGIN - 8, search.high[k] - MARGIN + 8
        if isinstance(self.here.point.a, LowRank) and _spans_levels(search, k):
            # For a large factor's own λ, a few factorisations cost far less than `rise`.
            grid = np.arange(low + 4, high - 4, 3.0)
            grid = grid[abs(grid - x[k]) > 1]
            heights = [self._value(_moved(x, k, place)) - self.here.jet.value for place in grid]
            place = np.searchsorted(grid, x[k])
            return [(np.insert(grid, place, x[k]), np.insert(heights, place, 0.0))]
        if self.faithful and search.objective.n <= 10 * self.size:
            low = search.low[k]  # Few rows can all but miss a direction, which a tiny λ frees.
        if not self.refit and x[k] - low < 16 and high - x[k] < 30:
            return [(grid := np.arange(low, high, 0.4), self._heights(self.here, k, grid))]
        if self.size > 300 and len(search.penalties) > 1:
            return []  # A factorisation for each λ would cost more than the whole search.
        ends = np.linspace(low, high, 2 + int((high - low) / (6 if self.refit else 28)))
        grids, found = [np.arange(begin, end, 0.4) for begin, end in pairwise(ends)], {}
        start = min(max(int(np.searchsorted(ends, x[k])) - 1, 0), len(grids) - 1)
        for places in (range(start, len(grids)), range(start, -1, -1)):
            anchor: Trial | None = self.here
            for i in (i for i in places if i not in found):
                # The last anchor's model will do where it is near, or shows no hope.
                middle, heights = grids[i].mean(), self._heights(anchor, k, grids[i])
                apart = abs(middle - anchor.x[k]) if anchor else np.inf
                if not (
                    self.refit and (apart < 4 or (apart < 20 and _HOPE < heights.min() < np.inf))
                ):
                    anchor = self._anchor(_moved(x, k, middle))
                    heights = self._heights(anchor, k, grids[i])
                found[i] = heights
        return [(grid, found[i]) for i, grid in enumerate(grids)]

    def _settled(self, trial: Trial, held: int | None = None) -> Iterator[Floats]:
        """The working model's minimum from a trial on, if it is another one and may be deeper."""
        with suppress(Failure):
            if held is not None:
                before, trial = trial.x, self.search.descend(trial, exact=False, held=held)
                back = trial.jet.gradient[held] * (trial.x[held] - self.best.x[held]) > 0
                stayed = abs(trial.x - before).max() < 3
                if back and stayed and trial.jet.value > self.here.jet.value:
                    return
            trial = self.search.descend(trial, exact=False)
            apart = abs(trial.point.a.diagonal() - self.here.point.a.diagonal()).max() > 0.05
            if apart and trial.jet.value - self.here.jet.value < self.doubt:
                yield trial.x

    def _probe(self, k: int, place: float) -> Iterator[Floats]:
        """With ρₖ held at a place, let the other λ adjust, and then descend with them all."""
        x = _moved(self.best.x, k, place)
        if (trial := self._anchor(x)) is None:
            return
        gradient, hessian = trial.jet.gradient, trial.jet.hessian
        gains = np.minimum(gradient**2 / (abs(hessian.diagonal()) + 1e-300), 4 * abs(gradient))
        if trial.jet.value - self.here.jet.value < 10 * (gains.sum() - gains[k]):
            yield from [x] if self.exact and self.left_out else self._settled(trial, k)

    @cached_property
    def _entangled(self) -> set[int]:
        """The λ that share a term with another, as in a tensor."""
        columns, weighted = self.search.objective.coordinates.columns, self.search.penalties > 0
        touches = np.logical_or.reduceat(
            weighted, [own.start for own in columns if own.stop > own.start], axis=1
        )
        return set(np.flatnonzero(touches @ (touches.sum(axis=0) > 1)).tolist())

    @property
    def doubt(self) -> float:
        """How far above the best a working model's minimum may be, and still be the deeper."""
        return 1e-3 if self.faithful else 0.3

    def starts(self) -> Iterator[Floats]:
        """Points from which a descent may end lower, the likeliest first."""
        search, x, count = self.search, self.best.x, len(self.search.penalties)
        probes, plenty = [], search.objective.n > 15 * self.size
        for k, centre in enumerate(x[:count].tolist()):
            line, level = self.line(k), 0.0
            if line and not (self.faithful or self.refit):  # `here` lacks the search's last step.
                grid, heights = map(np.concatenate, zip(*line, strict=True))
                level = float(np.interp(centre, grid, heights))
            # Each stretch offers its own best, since one near interpolation may be rounding.
            for least, place in sorted([(h[i := h.argmin()], grid[i]) for grid, h in line]):
                if self.faithful:
                    if least < -1e-7 - search.noise:
                        yield _moved(x, k, place)
                elif least < level - 1e-4 and abs(place - centre) > 2:  # A dip, however shallow.
                    yield _moved(x, k, place)
            hopeful = [place for grid, h in line for place in grid[h <= _HOPE].tolist()]
            if not hopeful or centre - 2 <= hopeful[0] <= hopeful[-1] <= centre + 2:
                continue
            grid, heights = (np.concatenate(parts) for parts in zip(*line, strict=True))
            # With plenty of rows, the λ of different terms hardly act on each other.
            levels = [0.125, 0.5, 1] if not plenty else [0.5] * (count > 1 and k in self._entangled)
            floors, slopes = _landmarks(grid, heights, x[k], levels)
            for place, height in floors:
                if height < self.doubt:
                    yield _moved(x, k, place)
            probes += [(k, place) for place in (*(place for place, _ in floors), *slopes)]
        if count == 1 or self.size > 300:
            return
        for k, place in dict.fromkeys(probes):
            yield from self._probe(k, place)
        # With few rows, the terms may together follow what none of them can alone.
        shifts = [shift for shift, most in _ROUGH if search.objective.n <= most * self.size]
        for shift in shifts[: 2 if search.score.marginal else None]:
            rough = np.append(search.start[:count] + shift, x[count:])
            if not self.faithful and len(shifts) > 1:
                yield rough
            elif trial := self._anchor(rough):
                yield from [rough] if self.exact and self.left_out else self._settled(trial)
        # Near interpolation a working model sees little of a line, so each λ also starts from 0.
        if not (self.faithful or search.score.marginal) and search.objective.n <= 2 * self.size:
            yield from (_moved(x, k, search.start[k] - 14) for k in range(count))
        # Among fits that interpolate, GCV depends on the ratios of the λ, and has many minima.
        if self.faithful and not search.score.marginal and search.objective.n <= self.size:
            rough = search.high - MARGIN - 24
            for k, shift in product(range(count), (-9, 9)):
                yield _moved(rough, k, rough[k] + shift)


def deeper(search: Search, best: Trial, separated: bool) -> Trial | None:
    """A better minimum. Any that has not run to separation is better than one that has."""
    count = len(search.penalties)
    smooth = [np.append(search.high[:count] - MARGIN, best.x[count:])] if separated else []
    for start in chain(smooth, _Surroundings(search, best).starts()):
        with suppress(Failure):
            if first := search.attempt(start, True, best):
                other = search.descend(first, rival=math.inf if separated else best.jet.value)
                lower = other.jet.value < best.jet.value - 1e-8 - 100 * search.noise
                if (separated or lower) and not search.separates(other):
                    return other
    return None


def optimise(search: Search) -> tuple[Trial, bool]:
    """A minimum that no move of one λ is seen to improve on, and whether it ran to separation."""
    objective = search.objective
    for _ in range(4):
        best = search.descend(search.first(approach(search)))
        separated = search.separates(best)
        for _ in range(MAX_STEPS):
            if (other := deeper(search, best, separated)) is None:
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
