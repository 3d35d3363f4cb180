"""Two kinds of number for one filter: `LANES` doubles side by side, or one double-double.

Both are a `simd.Vector`. This module gives the second its operators, so that a kernel is written
once for both. Numba's disk cache does not notice edits here: after one, delete `__pycache__`.
"""

import operator
from collections.abc import Callable
from typing import Any

from exactgam.engines.arithmetic.simd import (
    PAIR,
    add_product,
    lane,
    lift,
    operation,
    plus,
    step,
    times,
    two_sum,
    vector,
)

LANES = 16
"""Enough independent work to fill the time that each step waits for the one before."""

_two_sum = step(two_sum)


def _add(a: Any, b: Any) -> Any:
    # Sums seldom cancel here, so only a difference moves its error up into the high part.
    total, error = _two_sum(lane(a, 0), lane(b, 0))
    return vector((total, error + (lane(a, 1) + lane(b, 1))))


def _subtract(a: Any, b: Any) -> Any:
    return vector(plus(lane(a, 0), lane(a, 1), -lane(b, 0), -lane(b, 1)))


def _multiply(a: Any, b: Any) -> Any:
    return vector(times(lane(a, 0), lane(a, 1), lane(b, 0), lane(b, 1)))


def _divide(a: Any, b: Any) -> Any:
    inverse = 1.0 / lane(b, 0)
    quotient = lane(a, 0) * inverse
    rest = add_product(lane(a, 0), lane(a, 1), -quotient, 0.0, lane(b, 0), lane(b, 1))[0]
    return vector((quotient, rest * inverse))


def _define(op: Any, function: Callable[[Any, Any], Any]) -> None:
    operation(op, lambda a, b: function if a == b == PAIR else None)


_define(operator.add, _add)
_define(operator.sub, _subtract)
_define(operator.mul, _multiply)
_define(operator.truediv, _divide)


@step
def rounded(value: Any) -> Any:
    """The same number, with its nearest double as the first part."""
    return value - lift(value, 0.0)
