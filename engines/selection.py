"""Choose λ: Newton's method on log λ, after a scan of the whole range where there is only one."""

import math
from dataclasses import dataclass

import numpy as np

from exactgam.engines.arrays import Floats
from exactgam.engines.criteria import Jet, Point
from exactgam.engines.objective import USABLE, Objective, Solution
from exactgam.engines.systems import Failure
from exactgam.engines.wide import narrow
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


class _Search:
    """The criterion as a function of ρ, where D = `base` + exp(ρ)·`penalties`."""

    def __init__(
        self, objective: Objective, criterion: Criterion, base: Floats, penalties: Floats
    ) -> None:
        self.objective, self.base, self.penalties = objective, base, penalties
        self.criterion = criterion.removesuffix("_per_term")
        first = objective.first
        seen = np.maximum(narrow(first.gram).diagonal(), 1e-12 * first.magnitudes.max() + 1e-100)
        ratios = [np.log(seen[row > 0] / row[row > 0]) for row in penalties]
        # This start shrinks about two thirds of each penalty's coordinates.
        self.start = np.array([np.sort(ratio)[2 * len(ratio) // 3] for ratio in ratios])
        self.low = np.array([ratio.min() for ratio in ratios]) - _MARGIN
        self.high = np.array([ratio.max() for ratio in ratios]) + _MARGIN
        self.noise = 1e-14 * (objective.n + len(base))

    def penalty(self, rho: Floats) -> Floats:
        return self.base + np.exp(rho) @ self.penalties

    def solve(self, rho: Floats, exact: bool) -> Solution:
        """The fit at ρ or, unless `exact`, that of the latest quadratic expansion."""
        if self.objective.gaussian or not exact:
            return self.objective.newton(self.penalty(rho))
        return self.objective.minimise(self.penalty(rho), USABLE, min(self.noise, 1e-9))

    def evaluate(self, rho: Floats, exact: bool) -> tuple[Jet, Point]:
        solution = self.solve(rho, exact)
        total = solution.system.penalty
        shares = np.exp(rho)[:, None] * self.penalties / (total + (total == 0))
        point = Point(self.objective, solution, shares, exact)
        return getattr(point, self.criterion)(), point

    def _step(self, rho: Floats, jet: Jet, point: Point) -> Floats:
        g = jet.gradient
        stuck = np.where(g > 0, rho <= self.low, rho >= self.high)
        moving = ~stuck & (abs(g) > self.noise / 4)
        step = np.zeros(len(g))
        if moving.any():
            values, vectors = np.linalg.eigh(jet.hessian[moving][:, moving])
            curvature = np.maximum(abs(values), 1e-14 * abs(values).max() + 1e-300)
            step[moving] = vectors @ np.clip(-(g[moving] @ vectors) / curvature, -4, 4)
            # Towards λ = 0 or ∞ the criterion levels off like exp(−|ρ|), and Newton's steps stay
            # near 1. Once the fit has all but stopped changing, stride out instead.
            levelling = (point.activity < 0.02) & (abs(abs(step) - 1) < 0.2) & (step * g < 0)
            step[levelling & (jet.hessian.diagonal() > 0)] *= 10
            step[levelling & (jet.hessian.diagonal() <= 0)] *= 3
        return step

    def descend(self, rho: Floats, exact: bool, enough: float) -> tuple[Floats, float]:
        """A local minimum and its value: Newton's method would gain less than `enough` there."""
        jet, point = self.evaluate(rho, exact)
        for _ in range(MAX_STEPS):
            step = self._step(rho, jet, point)
            while (gain := -float(jet.gradient @ step)) > enough:
                trial = np.clip(rho + step, self.low, self.high)
                trial_jet, trial_point = self.evaluate(trial, exact)
                if trial_jet.value < jet.value:
                    break
                # So small a gain is lost in the rounding of the value: the search is over.
                step = step * (0.0 if gain < 1e3 * self.noise else 0.3)
            else:
                return np.clip(rho + step, self.low, self.high), jet.value
            rho, jet, point = trial, trial_jet, trial_point
        raise Failure("budget_exhausted", f"the search for λ took more than {MAX_STEPS} steps")

    def scan(self) -> list[Floats]:
        """The promising local minima along a single λ, on a fine grid of its whole range.

        One eigendecomposition gives the quadratic expansion's fit at every multiple t of a λ.
        """
        objective, solution = self.objective, self.solve(self.start, False)
        own = self.penalties[0] > 0
        a, vectors = np.linalg.eigh(solution.system.shrunk[own][:, own])
        a, squares = np.clip(a, 0, 1), (solution.roughness[own] @ vectors) ** 2
        rho = np.arange(max(self.low[0] - self.start[0], -24), self.high[0] - self.start[0], 0.25)
        t = np.exp(rho)[:, None]
        scale = 1 - a + t * a
        s = (1 - t) / scale
        deviance = solution.deviance + (a * s * ((1 - a) * s - 2)) @ squares
        df = solution.system.residual_df(objective.n) - (a * (1 - a) * s).sum(axis=1)
        floor = 1e-13 * solution.deviance + 1e-150
        if self.criterion == "reml":
            total = np.maximum(solution.deviance + solution.penalty - s @ squares, floor)
            free = max(objective.n - solution.system.rank + own.sum(), 1)
            fit = total if objective.response.kind.known_scale else free * np.log(total)
            values = (fit + np.log(scale / t).sum(axis=1)) / 2
        elif self.criterion == "ubre":
            values = deviance / 2 - df
        else:
            values = (
                objective.n / 2 * np.log(np.maximum(deviance, floor) / np.maximum(df, 1e-6) ** 2)
            )
        padded = np.concatenate([[np.inf], values, [np.inf]])
        minima = np.flatnonzero((values < padded[:-2]) & (values <= padded[2:]))
        # Rounding makes ripples on the flats at both ends: one minimum stands for each flat.
        _, distinct = np.unique(np.round(df[minima], 1), return_index=True)
        best = sorted({int(values.argmin()), *minima[distinct].tolist()}, key=lambda i: values[i])
        return [self.start + rho[i] for i in best[:3] if values[i] <= values.min() + 2]

    def _approach(self) -> Floats:
        """Bring a non-Gaussian fit near the optimum cheaply, choosing λ on each expansion."""
        rho, objective = self.start, self.objective
        for count in range(4 if objective.n > 20 * len(self.base) else 0):
            if count:
                rho = self.descend(rho, False, 1e-4)[0]
            objective.advance(self.solve(rho, False).theta, self.penalty(rho))
        return rho

    def optimise(self) -> Floats:
        objective, starts = self.objective, [self.start]
        if not objective.gaussian:
            starts = [self._approach()]
            self.solve(starts[0], True)
        if len(self.start) == 1:
            scanned = self.scan()
            starts = scanned if objective.gaussian or objective.n > 1000 else starts + scanned
        results = [self.descend(start, True, self.noise) for start in starts]
        return min(results, key=lambda result: result[1])[0]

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
    search = _Search(objective, choice.criterion, lambdas[~free] @ penalties[~free], own)
    rho = search.optimise() if choice.df is None else search.match(choice.df)
    for _ in range(3 if objective.gaussian and choice.df is None else 0):
        # Of a nearly perfect fit, the sums leave few digits of the deviance: recompute it.
        solution = search.solve(rho, False)
        if solution.deviance >= 1e-4 * objective.quadratic.deviance:
            break
        objective.refine(solution)
        search.start = rho
        rho = search.optimise()
    chosen = lambdas.copy()
    chosen[free] = np.exp(rho)
    return chosen
