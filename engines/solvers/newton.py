"""Newton's method for the minimiser. In a Gaussian model it is one solve and one refinement."""

import math
from collections.abc import Callable

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.data import passes
from exactgam.engines.solvers.factorisations import Failure, Quadratic
from exactgam.engines.solvers.objective import ACCURATE, USABLE, Objective, Solution

MAX_STEPS = 500

_SHORT = 0.05
"""A Newton step that moves no η further than this lowers the objective, as the weights barely
change. It needs no test, and rounding could swamp one."""

_LONG = 50.0
"""The furthest that one step moves an η. A longer one comes from weights that have all but
vanished, and says little about where the minimiser is."""


def _stride(objective: Objective, theta: Numbers) -> Floats:
    """The largest rise and fall of η on the way to θ. A step out of a lag has no limit to keep."""
    if objective.lag and not objective.response.kind.positive:
        return np.zeros(2)
    origin = objective.quadratic.origin
    c, step = objective.raw(origin), objective.raw(theta - origin)
    stride: Floats = objective.sum(passes.stride, c, step, objective.lag, merge=passes.larger)
    return stride


def _value(quadratic: Quadratic, penalty: Floats) -> float:
    if not quadratic.finite:
        return math.inf
    return quadratic.deviance + float(penalty @ to_double(quadratic.origin) ** 2)


def advance(
    objective: Objective, theta: Numbers, penalty: Floats, stride: Floats | None = None
) -> bool:
    """Expand at θ, or part of the way there if the objective would rise; True if at θ.

    Until the model supplies all of η, the steps only have to keep the deviance finite.
    """
    old, lag = objective.quadratic, objective.lag
    rise, fall = _stride(objective, theta) if stride is None else stride
    share, size = 1.0, max(rise, fall)
    if objective.response.kind.positive:
        share = 1.0 if fall < 0.9 else 0.6 / fall
    elif not lag and size > (furthest := max(_LONG, 2 * objective.stride)):
        share = furthest / size
    ceiling = _value(old, penalty) * (1 + 1e-13)
    for _ in range(60):
        objective.lag = lag * (1 - share)
        trial = objective.expand(theta if share == 1 else old.origin + (theta - old.origin) * share)
        if trial.finite and (lag or share * size <= _SHORT or _value(trial, penalty) <= ceiling):
            objective.quadratic, objective.stride = trial, share * size
            return share == 1 and not lag
        share /= 2
    objective.lag = lag
    raise Failure("non_finite", "no step keeps the deviance finite")


def _recedes(objective: Objective, step: Numbers, penalty: Floats) -> bool:
    """Whether the step's unpenalised part lowers the deviance for ever."""
    c = objective.raw(step * (penalty == 0))
    move, harm = objective.sum(passes.recession, c, merge=passes.larger)
    return bool(move > 1e-3 and harm <= 1e-13 * move)


def minimise(
    objective: Objective,
    penalty: Floats,
    limit: float = ACCURATE,
    tolerance: float = 1e-14,
    inner: Callable[[Solution], Solution] | None = None,
) -> Solution:
    """The minimiser, to `tolerance` in every η. `inner` replaces each Newton point."""
    if objective.gaussian:
        solution = objective.newton(penalty, limit)
        objective.refine(solution)
        return Solution(*solution.system.solve(objective.quadratic), solution.system)
    last, bound = math.inf, USABLE
    for count in range(MAX_STEPS):
        solution = objective.newton(penalty, bound)
        solution = inner(solution) if inner else solution
        # After a whole step this short, what remains is rounding.
        settled = last <= 1e-9
        if not settled:
            stride = _stride(objective, solution.theta)
            size = math.inf if objective.lag else float(stride.max())
            settled = size <= tolerance or (last <= 1e-6 and last / 2 < size <= 1e-6)
        if settled:
            if solution.system.within(limit):
                return solution
            last, bound = math.inf, limit
            continue
        if count >= 8 and count % 2 == 0 and not objective.lag:
            if _recedes(objective, solution.theta - objective.quadratic.origin, penalty):
                raise Failure("no_minimiser", "the data are separated: no finite fit is best")
            # Steps that stay long may be the rounding of doubles.
            bound = limit if count >= 30 else bound
        last = size if advance(objective, solution.theta, penalty, stride) else math.inf
    if objective.lag:
        raise Failure("non_finite", "no coefficients were found that make every mean positive")
    raise Failure("budget_exhausted", f"Newton's method took more than {MAX_STEPS} steps")
