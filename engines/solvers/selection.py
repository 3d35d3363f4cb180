"""Choose λ: Newton's method on log λ, then a scan of each λ's whole range for a deeper basin."""

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.linalg import lapack

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.solvers.criteria import Jet, Point
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.newton import advance, minimise
from exactgam.engines.solvers.objective import USABLE, Objective, Solution
from exactgam.errors import InputError
from exactgam.problem import Criterion

_MARGIN = 36.0
"""λ is as good as 0 or ∞ once penalty and data differ by e to this power in every coordinate."""

MAX_STEPS = 200


@dataclass(frozen=True)
class Choice:
    """How λ is chosen: by a criterion, or as one shared λ that gives a total EDF of `df`.

    The λ at the positions in `fixed`, counted as in `Model.lambdas`, keep the model's values.
    """

    criterion: Criterion = "reml"
    df: float | None = None
    fixed: frozenset[int] = frozenset()


def _moved(rho: Floats, k: int, value: float) -> Floats:
    return np.where(np.arange(len(rho)) == k, value, rho)


def _bent(step: float, moved: float, before: float, now: float) -> float:
    """Newton's step in one ρ, given that the last step changed its curvature from `before`.

    The curvature is taken to go on growing at that exponential rate, as it nearly does.
    """
    if not (abs(step) < min(0.8, abs(moved)) and before > 0 and now > 0):
        return step
    bend = max(-1.0, min(math.log(now / before) / moved, 1.0))
    return math.log1p(bend * step) / bend if bend else step


class Search:
    """The criterion as a function of ρ, where D = `base` + exp(ρ)·`penalties`."""

    def __init__(
        self, objective: Objective, criterion: Criterion, base: Floats, penalties: Floats
    ) -> None:
        self.objective, self.base, self.penalties = objective, base, penalties
        self.criterion = criterion.removesuffix("_per_term")
        first = objective.first
        seen = np.maximum(to_double(first.gram).diagonal(), 1e-12 * first.magnitudes.max() + 1e-100)
        ratios = [np.log(seen[row > 0] / row[row > 0]) for row in penalties]
        # This start shrinks about two thirds of each penalty's coordinates.
        self.start = np.array([np.sort(ratio)[2 * len(ratio) // 3] for ratio in ratios])
        self.low = np.array([ratio.min() for ratio in ratios]) - _MARGIN
        self.high = np.array([ratio.max() for ratio in ratios]) + _MARGIN
        self.noise = 1e-14 * (objective.n + len(base))

    def _inside(self, rho: Floats) -> Floats:
        inside: Floats = np.minimum(np.maximum(rho, self.low), self.high)
        return inside

    def penalty(self, rho: Floats) -> Floats:
        return self.base + np.exp(rho) @ self.penalties

    def solve(self, rho: Floats, exact: bool) -> Solution:
        """The fit at ρ or, unless `exact`, that of the latest quadratic expansion."""
        if self.objective.gaussian or not exact:
            return self.objective.newton(self.penalty(rho))
        return minimise(self.objective, self.penalty(rho), USABLE, min(self.noise, 1e-9))

    def evaluate(self, rho: Floats, exact: bool) -> tuple[Jet, Point]:
        solution = self.solve(rho, exact)
        total = solution.system.penalty
        shares = np.exp(rho)[:, None] * self.penalties / (total + (total == 0))
        point = Point(self.objective, solution, shares, exact)
        return getattr(point, self.criterion)(), point

    def _step(self, rho: Floats, jet: Jet, point: Point) -> Floats:
        g = jet.gradient
        inside = np.where(g > 0, rho > self.low, rho < self.high)
        (moving,) = (inside & (abs(g) > self.noise / 4)).nonzero()
        step = np.zeros(len(g))
        if len(moving):
            values, vectors, _ = lapack.dsyevd(jet.hessian.take(moving, 0).take(moving, 1))
            sizes = abs(values)
            curvature = np.maximum(sizes, 1e-14 * max(sizes[0], sizes[-1]) + 1e-300)
            slope = g[moving] @ vectors
            # No eigendirection gets a step of more than 4.
            step[moving] = vectors @ (slope / -np.maximum(curvature, abs(slope) / 4))
            # Towards λ = 0 or ∞ the criterion levels off like exp(−|ρ|), and Newton's steps stay
            # near 1. Once the fit has all but stopped changing, stride out instead.
            for k in (abs(step * np.sign(g) + 1) < 0.2).nonzero()[0]:
                if point.activity[k] < 0.02:
                    step[k] *= 10 if jet.hessian[k, k] > 0 else 3
        return step

    def descend(self, rho: Floats, exact: bool, enough: float) -> tuple[Floats, Jet, Point]:
        """A local minimum: Newton's method would gain less than `enough` there."""
        jet, point = self.evaluate(rho, exact)
        last, before = rho, jet
        for count in range(MAX_STEPS):
            self.objective.report(f"choosing λ, step {count + 1}")
            step = self._step(rho, jet, point)
            past = (step, rho - last, before.hessian.diagonal(), jet.hessian.diagonal())
            bent = np.array(list(map(_bent, *(values.tolist() for values in past))))
            step = bent if jet.gradient @ bent < 0 else step
            # A short step leaves a small part of its gain, and checking it would cost passes.
            least = enough * (1e3 if point.exact and abs(step).max() < 1e-3 else 1)
            while (gain := -float(jet.gradient @ step)) > least:
                trial = self._inside(rho + step)
                trial_jet, trial_point = self.evaluate(trial, exact)
                if trial_jet.value < jet.value:
                    break
                # So small a gain is lost in the rounding of the value: the search is over.
                step = step * (0.0 if gain < 1e3 * self.noise else 0.3)
            else:
                return self._inside(rho + step), jet, point
            last, before, rho, jet, point = rho, jet, trial, trial_jet, trial_point
        raise Failure("budget_exhausted", f"the search for λ took more than {MAX_STEPS} steps")

    def _dips(self, rho: Floats, k: int, jet: Jet, point: Point) -> list[Floats]:
        """Other basins along λₖ that may be deeper than the one at ρ.

        Each anchor's expansion gives the criterion on a fine grid around it.
        """
        # A small non-Gaussian fit strays from its expansion quickly, but is cheap to repeat.
        exact = not self.objective.gaussian and self.objective.n <= 2000
        low, high = self.low[k] + _MARGIN - 8, self.high[k] - _MARGIN + 8
        if self.objective.gaussian and self.objective.n <= 10 * len(self.base):
            low = self.low[k]  # Few rows can all but miss a direction, which only a tiny λ frees.
        if not exact and rho[k] - low < 16 and high - rho[k] < 30:
            anchors, ends = [rho[k]], [low, high]
        elif len(self.base) > 300 and len(rho) > 1:
            return []  # A factorisation for each λ would cost more than the whole search.
        else:
            ends = list(np.linspace(low, high, 2 + int((high - low) / (5 if exact else 28))))
            anchors = [(a + b) / 2 for a, b in pairwise(ends)]
        grids, values = [], []
        for anchor, (begin, end) in zip(anchors, pairwise(ends), strict=True):
            grids.append(np.arange(begin, end, 0.4))
            try:
                stays = anchor == rho[k]
                there = (jet, point) if stays else self.evaluate(_moved(rho, k, anchor), exact)
                change = there[1].change(self.criterion, k, np.exp(grids[-1] - anchor))
                values.append(there[0].value + change - jet.value)
            except Failure:
                values.append(np.full(len(grids[-1]), np.inf))
        if self.objective.gaussian:
            # Each anchor offers its own best, since one near interpolation may show only rounding.
            best = sorted((v.min(), g[v.argmin()]) for g, v in zip(grids, values, strict=True))
            return [_moved(rho, k, place) for least, place in best if least < -1e-7]
        grid, rise = np.concatenate(grids), np.concatenate(values)
        # A basin of its own lies beyond a ridge.
        here = int(np.searchsorted(grid, rho[k]))
        found = []
        for side in (np.arange(here, len(grid)), np.arange(here)[::-1]):
            beyond = side[np.maximum.accumulate(rise[side]) > rise[side] + 0.02]
            if len(beyond) and rise[beyond].min() < 0.2:
                found.append(_moved(rho, k, grid[beyond[rise[beyond].argmin()]]))
        return found

    def _approach(self) -> Floats:
        """Bring a non-Gaussian fit near the optimum cheaply, choosing λ on each expansion."""
        rho, objective = self.start, self.objective
        for count in range(4 if objective.n > 20 * len(self.base) else 0):
            if count:
                rho = self.descend(rho, False, 1e-4)[0]
            advance(objective, self.solve(rho, False).theta, self.penalty(rho))
        return rho

    def optimise(self) -> tuple[Floats, float]:
        """A minimum that no move of one λ is seen to improve on, and its deviance."""
        start = self.start if self.objective.gaussian else self._approach()
        rho, jet, point = self.descend(start, True, self.noise)
        for _ in range(MAX_STEPS):
            dips = [dip for k in range(len(rho)) for dip in self._dips(rho, k, jet, point)]
            for dip in dips:
                with suppress(Failure):  # As where a small λ all but separates the data.
                    if (other := self.descend(dip, True, self.noise))[1].value < jet.value - 1e-8:
                        rho, jet, point = other
                        break
            else:
                break
        return rho, point.solution.deviance

    def refined(self) -> Floats:
        """The optimum. Of a nearly perfect fit the sums leave few digits, so it is recomputed."""
        rho, deviance = self.optimise()
        for _ in range(3 if self.objective.gaussian else 0):
            if deviance >= 1e-4 * self.objective.quadratic.deviance:
                break
            self.objective.refine(self.solve(rho, False))
            self.start = rho
            rho, deviance = self.optimise()
        return rho

    def match(self, df: float) -> Floats:
        """The ρ at which the EDF is `df`."""
        from scipy.optimize import brentq

        def excess(rho: float) -> float:
            system = self.solve(np.array([rho]), True).system
            if not self.objective.response.kind.canonical:
                system = self.objective.factorise(system.penalty, fisher=True)
            return system.edf - df

        rho, gap = float(self.start[0]), excess(self.start[0])
        while self.low[0] < rho < self.high[0]:
            further = rho + math.copysign(4.0, gap)
            if (next_gap := excess(further)) * gap <= 0:
                return np.array([brentq(excess, rho, further, xtol=1e-13)])
            rho, gap = further, next_gap
        if abs(gap) > 1e-9:
            side = "least" if gap > 0 else "most"
            raise InputError(f"no λ gives {df:g} degrees of freedom: the {side} is {df + gap:.6g}")
        return np.array([rho])


def choose(objective: Objective, choice: Choice, lambdas: Floats) -> Floats:
    """`lambdas` with the chosen values in place of those that are not fixed."""
    penalties = objective.coordinates.penalties
    free = np.array([k not in choice.fixed for k in range(len(lambdas))], dtype=bool)
    free &= penalties.any(axis=1)
    if not free.any():
        return lambdas
    shared = choice.criterion == "gcv" or choice.df is not None
    own = penalties[free].sum(axis=0, keepdims=True) if shared else penalties[free]
    search = Search(objective, choice.criterion, lambdas[~free] @ penalties[~free], own)
    rho = search.refined() if choice.df is None else search.match(choice.df)
    chosen = lambdas.copy()
    chosen[free] = np.exp(rho)
    return chosen
