"""The minimiser at given λ: a solve and a refinement for least squares, else Newton's method."""

import math
from collections.abc import Callable
from contextlib import suppress

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.data import passes
from exactgam.engines.solvers import family_passes, separation, whitening
from exactgam.engines.solvers.factorisations import Failure, Quadratic
from exactgam.engines.solvers.newton import Jammed, Step, iterate, take
from exactgam.engines.solvers.objective import ACCURATE, USABLE, Objective, Solution

Inner = Callable[[Solution], Solution]
"""Replaces the minimiser of each working model, as backfitting and shape constraints do."""


def _value(quadratic: Quadratic, penalty: Floats) -> float:
    if not quadratic.finite:
        return math.inf
    return quadratic.deviance + float(penalty @ to_double(quadratic.origin) ** 2)


def stride(objective: Objective, origin: Numbers, change: Numbers) -> tuple[float, float]:
    """The size and reach of a step, as `family_passes.stride_of` defines them. It takes a pass."""
    c = objective.raw(origin) if objective.likelihood.bounded or objective.remote else None
    arguments = (c, objective.raw(change), objective.start)
    size, reach = objective.sum(family_passes.stride, *arguments, merge=passes.larger).tolist()
    return size, reach


class _Step(Step):
    """From the origin of the objective's latest expansion to `solution`."""

    def __init__(self, objective: Objective, solution: Solution) -> None:
        self.objective, self.solution, self.newton = objective, solution, solution.newton
        self.origin, self.start = objective.quadratic.origin, objective.start
        self.change, self.bounded = solution.theta - self.origin, objective.likelihood.bounded
        penalty = solution.system.penalty
        self.value = math.inf if self.start.share else _value(objective.quadratic, penalty)
        self.target = solution.deviance + solution.penalty

    def measure(self) -> tuple[float, float]:
        return stride(self.objective, self.origin, self.change)

    def attempt(self, share: float, ceiling: float) -> bool:
        objective = self.objective
        objective.start = self.start._replace(share=self.start.share * (1 - share))
        trial = objective.expand(
            self.solution.theta if share == 1 else self.origin + self.change * share
        )
        if trial.finite and _value(trial, self.solution.system.penalty) <= ceiling:
            objective.quadratic = trial
            return True
        objective.start = self.start
        return False

    def is_rounding(self) -> bool:
        """In doubles a stall may be the fault of the sums, so they go to double-double first."""
        objective = self.objective
        if not objective.precise:
            objective.use_double_double()
            return False
        arguments = (objective.raw(self.origin), objective.raw(self.change))
        ((found, explained),) = objective.sum(family_passes.rounding, *arguments)
        return bool(found <= 16 * explained)


def advance(objective: Objective, solution: Solution) -> None:
    """Take one damped step to the minimiser of the working model, and expand the deviance there."""
    take(_Step(objective, solution))


def _newton(
    objective: Objective, penalty: Floats, limit: float, tolerance: float, inner: Inner | None
) -> Solution:
    def solve(bound: float) -> Solution:
        solution = objective.newton(penalty, bound)
        return inner(solution) if inner else solution

    def propose(count: int) -> _Step:
        # Steps that stay long may come from the rounding of doubles, or from separation.
        step = _Step(objective, solve(limit if count >= 30 else USABLE))
        if count >= 8 and not count % (2 + count // 16 * 2) and not objective.start.share:
            separation.check(objective, step.change * (penalty == 0), penalty)
        return step

    solution = iterate(propose, tolerance, bool(objective.start.barrier)).solution
    if limit < USABLE and not objective.precise:
        solution = solve(limit)
        if objective.precise:
            solution = iterate(propose, tolerance).solution
    if limit < USABLE and not inner:
        _check_settled(objective, solution)
    if not (solution.newton or objective.start.barrier):
        raise Failure(
            "rank_failed", "the objective is flat or has a saddle where its slope is zero"
        )
    return solution


def _through_barrier(objective: Objective, penalty: Floats, inner: Inner | None) -> None:
    """Bring a jammed iteration near the infimum, along the minimisers with a shrinking barrier.

    A row with a finite deviance at the end of η's range, such as a count of 0 under the identity
    link, does nothing to keep Newton's method away from that end.
    """
    objective.restart()
    unit = objective.quadratic.deviance / objective.weight / objective.n**0.5
    try:
        for power in range(0, 12, 2):
            objective.start = objective.start._replace(barrier=unit / 10**power)
            objective.quadratic = objective.expand(objective.quadratic.origin)
            _newton(objective, penalty, USABLE, 1e-3, inner)
    except Failure:
        if objective.start.share:
            message = "no coefficients were found that keep every mean in its range"
            raise Failure("non_finite", message) from None
        if objective.start.barrier < unit / 10:  # Only near the end does a smaller barrier matter.
            raise Jammed from None
        raise
    finally:
        objective.start = objective.start._replace(barrier=0.0)
    objective.quadratic = objective.expand(objective.quadratic.origin)


def minimise(
    objective: Objective,
    penalty: Floats,
    limit: float = ACCURATE,
    tolerance: float = 1e-13,
    inner: Inner | None = None,
) -> Solution:
    """The minimiser, to `tolerance` in every η. `limit` is as for `Objective.factorise`."""
    if objective.gaussian:
        solution = objective.newton(penalty, limit)
        if not inner and objective.settles(solution):
            return solution
        objective.refine(inner(solution) if inner else solution)
        solution = Solution(*solution.system.solve(objective.quadratic), solution.system)
        return inner(solution) if inner else whitening.with_true_deviance(objective, solution)
    with suppress(Jammed):
        return _newton(objective, penalty, limit, tolerance, inner)
    _through_barrier(objective, penalty, inner)
    return _newton(objective, penalty, limit, tolerance, inner)


def leave_basin(objective: Objective, penalty: Floats) -> bool:
    """Go to a lower minimiser if a start from equal means finds one, and say whether it did.

    That start is tried if the objective is not convex, and if at the first minimiser it is above a
    constant's deviance, or has few rows of which some curve downwards.
    """
    if objective.model.convex:
        return False
    first = minimise(objective, penalty, USABLE, 1e-3)
    value, start = first.deviance + first.penalty, objective.start
    doubtful = objective.quadratic.excess is not None and objective.n <= 30 * len(penalty)
    if not (doubtful or value > objective.constant_deviance()):
        return False
    with suppress(Failure):
        objective.start = start._replace(pooled=True)
        objective.restart()
        other = minimise(objective, penalty, USABLE, 1e-3)
        if other.deviance + other.penalty < value * (1 - 1e-5):
            return True
    objective.start = start
    objective.move(first.theta, objective.parameter)
    return False


def misfit(objective: Objective, solution: Solution) -> tuple[float, float]:
    """The deviance and Pearson's statistic of a converged fit, to full relative accuracy.

    Near interpolation θ has too few digits to hold the residuals. The last Newton step has them.
    """
    quadratic, root = objective.quadratic, solution.system.root
    slope = quadratic.precise.score - quadratic.precise.origin * solution.system.penalty
    c, step = objective.raw(quadratic.origin), objective.raw(root @ (slope @ root))
    deviance, pearson = objective.sum(family_passes.misfit, c, step)[0].tolist()
    return deviance, pearson


def _check_settled(objective: Objective, solution: Solution) -> None:
    """Refuse a fit that one rounding in each row's score would move far.

    That takes rows with large scores and almost no weight, which alone determine some direction.
    """
    quadratic, first, root = objective.quadratic, objective.first, solution.system.root
    lost = (first.magnitudes * solution.system.sensitivity).max(initial=0.0)
    if 1e6 < lost < 1e18 and not objective.layout.groups:  # tr(H⁻¹G) is a closer measure.
        lost = float((to_double(root) * (to_double(first.gram) @ to_double(root))).sum())
    if lost < 1e6:
        return  # No direction has lost nearly all the weight that it had at the start.
    c = objective.raw(quadratic.origin)
    noise = objective.coordinates.pull_back(objective.sum(family_passes.score_noise, c)[0])
    step = objective.raw(root @ (noise @ root))
    if objective.sum(family_passes.stride, c, step, objective.start, merge=passes.larger)[0] > 1e-8:
        raise Failure("rank_failed", "the objective is too flat for doubles to place its minimiser")
