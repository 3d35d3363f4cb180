"""Default knots. Each is a double, so an exported problem is the very one that was fitted."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_COEFFICIENTS
from exactgam.terms import BSpline, Lambda


def uniform(low: float, high: float, spans: int, beyond: int) -> tuple[Fraction, ...]:
    """Knots for `spans` equal spans that cover [low, high], with `beyond` more on each side.

    All are multiples of one power of two, so their spacing is exactly even. Second differences of
    the coefficients of a straight line are then exactly zero.
    """
    reach = 2 * (max(-low, high) + (beyond + 1) * ((high - low) / spans))
    if not (math.isfinite(reach) and high - low > 1e-300):
        raise LimitError("its values are too large or too small for doubles to hold its knots")
    unit = math.ulp(reach)
    first = math.floor(low / unit)
    step = -((first - math.ceil(high / unit)) // spans)
    p, q = unit.as_integer_ratio()
    return tuple(Fraction((first + i * step) * p, q) for i in range(-beyond, spans + beyond + 1))


def quantiles(values: Floats, count: int) -> tuple[Fraction, ...]:
    """`count` knots, evenly spread through the ranks of sorted distinct values."""
    ranks = np.arange(count) * (len(values) - 1) / (count - 1)
    knots = np.interp(ranks, np.arange(len(values)), values)
    return tuple(map(Fraction, np.unique(knots).tolist()))


@lru_cache(maxsize=64, typed=True)
def _validated(size: int, degree: int, kind: str, order: int) -> BSpline:
    if size > MAX_COEFFICIENTS:
        raise LimitError(f"{size:,} functions are past the limit of {MAX_COEFFICIENTS:,}")
    if size <= degree:
        raise InputError(f"degree {degree} needs at least {degree + 1} functions, not {size}")
    term = {"x": "x", "degree": degree, "penalty": {kind: order}, "lambda": 1}
    return BSpline.parse(term | {"knots": list(range(size + degree + 1))})


def even_bspline(
    x: str, ends: tuple[float, float], size: int, degree: int, penalty: tuple[str, int], lam: Lambda
) -> BSpline:
    """`size` B-splines on uniform knots. One term of each shape is validated, as that is slow."""
    shape = _validated(size, degree, *penalty)
    knots = uniform(*ends, size - degree, degree)
    return shape.model_copy(update={"x": x, "knots": knots, "lam": lam})
