"""Minimise a criterion by Newton's method on ρ = log λ.

A least-squares search needs no pass over the rows. Any other fits the model at each trial, and
`approach` keeps those trials few.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.solvers import separation
from exactgam.engines.solvers.elimination import Eliminated, Restriction
from exactgam.engines.solvers.factorisations import Failure, System
from exactgam.engines.solvers.minimiser import minimise
from exactgam.engines.solvers.objective import USABLE, Objective, Solution
from exactgam.engines.solvers.selection import leave_one_out, null_space, steps
from exactgam.engines.solvers.selection.criteria import Score, Sums
from exactgam.engines.solvers.selection.curvature import weight_curvature
from exactgam.engines.solvers.selection.derivatives import Point, shares_of
from exactgam.engines.solvers.selection.jets import Jet
from exactgam.engines.solvers.selection.scale import QUICK, Profile, Stencil, bounded, unbounded
from exactgam.engines.solvers.subspaces import restricted

MARGIN = 36.0
"""λ is as good as 0 or ∞ once penalty and data differ by e to this power in every coordinate."""

FEW_ROWS = 2000
"""Up to here a pass is cheap, and a fit strays from its working model quickly."""

MAX_STEPS = 200

_NO_TERM = Jet(0.0, np.zeros(0), np.zeros((0, 0)))


class Trial(NamedTuple):
    """The criterion at x, which holds each ρ, and then τ if the family's parameter is estimated.

    `rising` is the term of a working model's criterion that rises with λ.
    """

    x: Floats
    jet: Jet
    point: Point
    rising: Jet | None = None


def ranges(objective: Objective, penalties: Floats) -> tuple[Floats, Floats, Floats]:
    """For each penalty: a ρ to start from, and those beyond which λ is as good as 0 or ∞."""
    first = objective.first
    seen = np.maximum(first.gram.diagonal(), 1e-12 * first.magnitudes.max() + 1e-100)
    rows = zip(penalties, penalties > 0, strict=True)
    ratios = [sorted((seen[own] / row[own]).tolist()) for row, own in rows]
    # This start shrinks about two thirds of each penalty's coordinates.
    picked = [(r[2 * len(r) // 3], r[0], r[-1]) for r in ratios]
    start, low, high = np.log(picked).reshape(-1, 3).T.copy()
    return start, low - MARGIN, high + MARGIN


class Search:
    """A criterion as a function of x, where the penalty is D = `base` + exp(ρ)·`penalties`."""

    def __init__(
        self,
        objective: Objective,
        score: Score,
        base: Floats,
        penalties: Floats,
        stencil: Stencil = QUICK,
    ) -> None:
        self.objective, self.score, self.base, self.penalties = objective, score, base, penalties
        self.start, self.low, self.high = ranges(objective, penalties)
        model = objective.model
        self.parameter = model.distribution.parameter if model.estimates_parameter else None
        if self.parameter and objective.parameter is not None:
            values = (objective.parameter, *map(float, self.parameter.search))
            start, low, high = (unbounded(self.parameter, value) for value in values)
            self.start = np.append(self.start, start)
            self.low, self.high = np.append(self.low, low), np.append(self.high, high)
        self.noise = 1e-14 * (objective.n + len(base))
        # Where η is bounded, a λ at which the fit runs to the bound takes many passes to find out.
        self.patience = 4 if objective.likelihood.bounded else math.inf
        closed_form = score.known_scale or objective.likelihood.normal_scale
        self._trodden: list[Floats] = []
        self._known_normals: dict[bool, Floats | Restriction] = {}
        self.profile = Profile(objective, score, bool(self.parameter), stencil)
        self.profiled = score.marginal and (bool(self.parameter) or not closed_form)

    def _normals(self, system: System) -> Floats | Restriction | None:
        """For ML, `null_space.normals` in the form that this kind of system takes."""
        if self.score.name != "ml":
            return None
        if (kind := isinstance(system, Eliminated)) not in self._known_normals:
            self._known_normals[kind] = null_space.normals(self.objective, system)
        return self._known_normals[kind]

    def inside(self, x: Floats) -> Floats:
        """The nearest point within the range of the search."""
        return np.minimum(np.maximum(x, self.low), self.high)

    def penalty(self, x: Floats) -> Floats:
        """The diagonal of D."""
        chosen: Floats = np.exp(x[: len(self.penalties)]).dot(self.penalties)
        return self.base + chosen

    def parameter_at(self, x: Floats) -> float | None:
        """The family's parameter."""
        if not self.parameter:
            return self.objective.parameter
        low, high = map(float, self.parameter.search)
        ends = {self.low[-1]: low, self.high[-1]: high}
        return ends.get(x[-1]) or bounded(self.parameter, x[-1])

    def gain(self, solution: Solution) -> tuple[float, float]:
        """How far the working model's minimum is below the objective at its origin; and that."""
        quadratic = self.objective.quadratic
        here = quadratic.deviance + float(
            solution.system.penalty @ to_double(quadratic.origin) ** 2
        )
        return here - solution.deviance - solution.penalty, here

    def _tolerance(self, gain: float) -> float:
        """How well to solve for η, when the criterion is expected to fall by `gain`.

        The value errs by the square of this, so a fit can stop a pass or two early.
        """
        if self.score.name == "loocv":
            return 1e-13
        if self.objective.n <= FEW_ROWS:  # The last trials are then exact, and λ has more digits.
            return min(max(gain / 1e3, 1e-13), 1e-4)
        return min(max(0.05 * gain**0.5, 1e-6), 1e-2)

    def solve(self, x: Floats, tolerance: float) -> Solution:
        """The fit at x, to `tolerance` in η."""
        objective, penalty = self.objective, self.penalty(x)
        if objective.gaussian:
            return objective.newton(penalty)
        if (parameter := self.parameter_at(x)) != objective.parameter:
            gain, here = self.gain(ahead := objective.newton(penalty))
            objective.move(
                ahead.theta if gain < here / 10 else objective.quadratic.origin, parameter
            )
        return minimise(objective, penalty, USABLE, tolerance)

    def evaluate(self, x: Floats, exact: bool = True, gain: float = 0.0) -> Trial:
        """The criterion at x or, unless `exact`, that of the latest working model, τ held."""
        if not exact:
            return self.at(x, self.objective.newton(self.penalty(x)), exact)
        return self.at(x, self.solve(x, self._tolerance(gain)))

    def at(self, x: Floats, solution: Solution, exact: bool = True) -> Trial:
        """`evaluate`, given the solution."""
        score = self.score
        shares = shares_of(np.exp(x), self.penalties, solution.system.penalty)
        neighbours = self.profile.neighbours() if self.parameter and exact else None
        normals = self._normals(solution.system)
        point = Point(self.objective, solution, shares, exact, normals, neighbours)
        if exact and score.name == "loocv":
            return Trial(x, leave_one_out.jet(point, score), point)
        if exact and self.profiled:
            at = point.expansion
            misfit = self.profile(point.penalised, point.nullity, at.origin, at.deviance)
            return Trial(x, misfit + point.determinants * 0.5, point)
        rising, falling = score.terms(point)
        if self.parameter:
            return Trial(x, (rising + falling).extended(), point)
        return Trial(x, rising + falling, point, None if point.exact else rising)

    def value(self, solution: Solution) -> float:
        """The criterion of the latest working model, with no derivatives."""
        system = integrated = solution.system
        nullity, weights = system.rank - int(np.count_nonzero(system.penalty)), system.penalty
        if (normals := self._normals(system)) is not None:
            integrated, nullity = restricted(system, normals), 0
        determinants = integrated.log_determinant - np.log(weights[weights > 0]).sum()
        spare, total = system.residual_df(self.score.n), solution.deviance + solution.penalty
        parts = np.array([[solution.deviance], [spare], [total], [determinants]])
        return float(self.score(Sums(parts[0], parts[1], parts[2], parts[3], nullity))[0])

    def resume(self, trial: Trial) -> None:
        """Go back to the expansion of an earlier trial."""
        objective, point = self.objective, trial.point
        if objective.gaussian or objective.quadratic is point.expansion:
            return
        if objective.precise != point.precise:  # The rows must be read again, in double-double.
            objective.move(point.solution.theta, point.parameter)
            point.expansion, point.precise = objective.quadratic, True
        else:
            objective.response = replace(objective.response, parameter=point.parameter)
            objective.start, objective.quadratic = (
                objective.start._replace(share=0),
                point.expansion,
            )

    def attempt(self, x: Floats, exact: bool, last: Trial, gain: float = 0.0) -> Trial | None:
        """`evaluate`, or None where there is no fit or no value, as near separation."""
        if exact and self.patience <= 0:
            return None
        try:
            trial = self.evaluate(x, exact, gain)
        except Failure:
            self.patience -= exact
            self.resume(last)
            return None
        return trial if trial.jet.finite else None

    def exact_hessian(self, here: Trial) -> Floats:
        """The exact Hessian of REML or ML, and any other by differences of the exact gradient."""
        if self.score.marginal:
            return here.jet.hessian + (weight_curvature(here.point) / 2 if here.point.exact else 0)
        gradient, hessian = here.jet.gradient, here.jet.hessian.copy()
        (moving,) = (abs(gradient) + abs(hessian.diagonal()) > self.noise).nonzero()
        for k in moving:
            if there := self.attempt(here.x + 1e-4 * (np.arange(len(gradient)) == k), True, here):
                hessian[:, k] = (there.jet.gradient - gradient) / 1e-4
        # Of an entry's two estimates, the one from the flatter variable's slope has less noise.
        flatter = abs(hessian.diagonal())[:, None] <= abs(hessian.diagonal())
        return np.where(flatter, hessian, hessian.T)

    def _step(self, here: Trial, hessian: Floats, held: int | None) -> Floats:
        x, g, least = here.x.tolist(), here.jet.gradient.tolist(), self.noise / 4
        low, high = self.low.tolist(), self.high.tolist()
        moving = [
            k
            for k, slope in enumerate(g)
            if abs(slope) > least and k != held and (x[k] > low[k] if slope > 0 else x[k] < high[k])
        ]
        step = steps.newton(here.jet.gradient, hessian, moving)
        # Towards λ = 0 or ∞ the criterion levels off like exp(−|ρ|), and Newton's steps stay near
        # 1. Once the fit has all but stopped changing, stride out instead. τ levels off likewise.
        for k, move in enumerate(step.tolist()):
            # Several λ may run out together, along a valley that none of them can leave.
            if not (0.8 < abs(move) < 1.2 and move * g[k] < 0 and hessian[k, k] < 3 * abs(g[k])):
                continue
            activity = here.point.activity[k] if k < len(self.penalties) else 8 / np.exp(abs(x[k]))
            if activity < 0.02:
                step[k] *= 3 if hessian[k, k] <= 0 else 10 if activity > 1e-3 else 40
        return step

    def descend(
        self, here: Trial, exact: bool = True, held: int | None = None, rival: float = math.inf
    ) -> Trial:
        """A local minimum, with one variable `held` if that is given.

        The trial's x has taken the last short step, and its jet has not. A descent that is still
        above a `rival` value stops where it joins the path of an earlier one, which led no lower.
        """
        enough = self.noise if exact else 1e-4
        many = self.objective.n > FEW_ROWS
        approximate = here.point.exact or (exact and self.score.name == "loocv")
        last, before, earlier, measured = here.x, here.jet.hessian, math.inf, False
        trodden = self._trodden.copy()
        for count in range(MAX_STEPS):
            self.objective.report(f"choosing λ, step {count + 1}")
            # Deep in separation the criterion has kinks, and nothing that is worth finding.
            suspect = count % 12 == 11 or (count % 3 == 2 and here.point.solution.deviance < 0.01)
            if here.point.exact and suspect and self.separates(here, arrived=False):
                return here
            above = count and trodden and here.jet.value > rival
            if above and abs(np.array(trodden) - here.x).max(axis=1).min() < 0.5:
                return here
            if exact and held is None:
                self._trodden.append(here.x)
            gradient = here.jet.gradient
            hessian = self.exact_hessian(here) if measured else here.jet.hessian
            step = self._step(here, hessian, held)
            rising = here.rising if here.rising and held is None and count < 4 else _NO_TERM
            gain, longest = steps.improve(
                step, gradient, hessian, here.x - last, before, rising.gradient, rising.hessian
            )
            # The Hessian lacks some of the weights' movement. Where that shows, it is measured.
            measured |= approximate and (count >= 12 or (longest < 0.5 and gain > earlier / 10))
            # A short step leaves a small part of its gain, and checking it would cost passes.
            left = 1.0 if longest > 1e-3 else 1e-3 if approximate else 1e-6
            if here.point.exact and many and abs(gradient) @ abs(step) ** 3 < 1e3 * enough:
                # With many rows, a step is off by the part that the last one was, or by a tenth.
                left = min(left, min(max(gain / earlier, 1e-2) if count else 1e-2, 1) / 1e3)
            least, earlier = enough / left, gain
            while gain > least:
                trial = self.attempt(self.inside(here.x + step), exact, here, gain)
                if trial and trial.jet.value < here.jet.value:
                    break
                # So small a gain is lost in the rounding of the value: the search is over.
                share = 0.0 if gain < 1e3 * self.noise or self.patience <= 0 else 0.3
                step, gain = step * share, gain * share
            else:
                return Trial(self.inside(here.x + step), *here[1:])
            last, before, here = here.x, hessian, trial
        raise Failure("budget_exhausted", f"the search for λ took more than {MAX_STEPS} steps")

    def first(self, x: Floats, exact: bool = True) -> Trial:
        """The criterion at x or, if it has no value there, at the first smoother fit that has."""
        smoother = 4.0
        while True:
            try:
                trial = self.evaluate(x, exact, math.inf)
                if trial.jet.finite:
                    return trial
                raise Failure("non_finite", f"{self.score.name} has no value at any λ")
            except Failure as failure:
                further = self.inside(x + smoother * (np.arange(len(x)) < len(self.penalties)))
                if (further == x).all() or isinstance(failure, separation.Separated):
                    raise
                if not self.objective.gaussian:
                    self.objective.restart()
            x, smoother = further, 2 * smoother

    def separates(self, trial: Trial, arrived: bool = True) -> bool:
        """Whether a trial has run to separation: a smaller λ only drives more means to 0 or 1.

        A descent that has not yet `arrived` is given up only once those means are all but there.
        """
        point, objective = trial.point, self.objective
        if not objective.model.distribution.response.closed:
            return False
        # The penalty of a λ that is running to 0 vanishes, though it barely shrinks its term.
        sizes, shrunk = point.pull @ point.v, (point.pull * point.drift).sum(axis=1)
        running = (sizes < 0.5) & (shrunk < 0.3 * sizes)
        suspects = [running] * bool(running.any())
        suspects += [sizes > 0] * bool(objective.n <= FEW_ROWS and not running.all())
        for suspect in suspects:
            if separation.recedes(objective, point.solution.theta, point.motion @ (-1.0 * suspect)):
                if not arrived:
                    return bool(sizes[suspect].sum() < 0.02)
                # Rows may recede at a true minimum too, as for a random effect's level of zeros.
                rougher = trial.x - 4.0 * np.append(suspect, [0] * bool(self.parameter))
                there = self.attempt(rougher, True, trial)
                self.resume(trial)
                rises = there is not None and there.jet.value > trial.jet.value + 0.2
                tiny = point.solution.deviance < 0.1 or sizes[suspect].sum() < 0.02
                return bool(tiny or not rises)
        return False
