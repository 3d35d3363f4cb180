"""Damped Newton's method, for any way of solving the working model. Every fit runs this loop."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from exactgam.engines.solvers.factorisations import Failure

MAX_STEPS = 1000
"""A row far out in x can hold Newton's method to a step of 1 in η until its weight underflows."""

_LAST = 1e-8
"""Convergence is quadratic, so after a whole step this short only rounding is left."""

_SHORT = 0.05
"""A step this short lowers the objective, as the weights barely change. Rounding could swamp a
test of that."""

_LONG = 50.0
"""A longer step comes from weights that have all but vanished. If it fails, it is cut to this."""


class Jammed(Failure):
    """Newton's steps keep pointing out of the range of η."""

    def __init__(self) -> None:
        message = (
            "the deviance is least where a mean is at the end of the range that the link allows"
        )
        super().__init__("no_minimiser", message)


class Step:
    """The way from the current point to the minimiser of the working model there.

    `value` is the objective at the current point, or infinity before there is one, and `target` is
    the working model's minimum. `newton` is false if that model lacks the objective's curvature.
    """

    value: float
    target: float
    bounded: bool
    newton = True

    def measure(self) -> tuple[float, float]:
        """The step's size and reach, as `family_passes.stride_of` defines them."""
        raise NotImplementedError

    def attempt(self, share: float, ceiling: float) -> bool:
        """Go a share of the way, if the objective there is finite and at most `ceiling`."""
        raise NotImplementedError

    def is_rounding(self) -> bool:
        """For a short step that has stopped shrinking: whether it is no more than rounding."""
        return False

    @cached_property
    def stride(self) -> tuple[float, float]:
        """`measure`, which may cost a pass over the rows, and so waits until it is needed."""
        return self.measure()


def take(step: Step) -> float:
    """Take as much of a step as lowers the objective, and return that share."""
    ceiling = step.value * (1 + 1e-13)
    if not step.bounded and step.attempt(1.0, ceiling):
        return 1.0
    size, reach = step.stride
    if step.bounded:
        share = 1.0 if reach < 0.9 else 0.6 / reach
    else:
        share = 1.0 if size <= _SHORT else min(0.5, _LONG / size)
    for _ in range(60):
        if step.attempt(share, math.inf if share * size <= _SHORT else ceiling):
            return share
        share /= 2
    raise Failure("non_finite", "no step keeps the deviance finite")


S = TypeVar("S", bound=Step)


def iterate(propose: Callable[[int], S], tolerance: float, barrier: bool = False) -> S:
    """Take the steps that `propose(count)` gives, until one is at most `tolerance` in size.

    Returns that last step, which is not taken. Without a `barrier`, the iteration has `Jammed` if a
    run of steps uses up nearly all the room between some η and an end of its range.
    """
    last, room = math.inf, 1.0
    for count in range(budget := MAX_STEPS // 12 if barrier else MAX_STEPS):
        step = propose(count)
        if last <= _LAST:
            return step
        # A step that gains much cannot be the last, so it need not be measured.
        close = step.value - step.target <= max(1e-9, tolerance**2 / 1e3) * step.value or count >= 6
        size = step.stride[0] if close and step.value < math.inf else math.inf
        if size <= tolerance or (last / 2 < size <= 1e-6 and step.is_rounding()):
            return step
        share = take(step)
        last = size if share == 1 and step.newton else math.inf
        reach = max(share * step.stride[1], 0.6 * (step.stride[1] >= 0.9)) if step.bounded else 0.0
        room = room * (1 - reach) if reach > 0.01 else 1.0
        if room < 1e-5 and not barrier:
            raise Jammed
    raise Failure("budget_exhausted", f"Newton's method took more than {budget:,} steps")
