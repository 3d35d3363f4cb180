"""Default knots. Each is a double, so an exported problem is the very one that was fitted."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise
from statistics import median_low

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.data import passes
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.rows import Chunk
from exactgam.engines.estimator.data.survey import Extent
from exactgam.engines.estimator.data.table import Table
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_COEFFICIENTS
from exactgam.penalties import Penalty
from exactgam.terms import BSpline, Lambda

_BINS, _CROWD = 16, 0.3
"""A column is crowded if one of so many equal parts of its range holds over this share of the rows.
Of 10⁸ normal values, the fullest part holds 0.28."""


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


def distinct(table: Table, name: str, ends: tuple[float, float]) -> Floats:
    """A column's distinct values, or a sample of them if they are many, with the two `ends`."""
    return np.union1d(table.distinct(name), ends)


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


def _counts(keys: tuple[Key, ...], lows: Floats, rates: Floats, chunk: Chunk) -> tuple[Floats]:
    xp, (x, _) = chunk.xp, chunk.stack(keys)
    bins = (
        ((row - low) * rate).astype(np.intp) for row, low, rate in zip(x, lows, rates, strict=True)
    )
    return (chunk.device.host(xp.stack([xp.bincount(own, minlength=_BINS) for own in bins])),)


def crowded(table: Table, extents: Mapping[str, Extent]) -> set[str]:
    """The columns on which even knots would be wasted, as by an outlier or a long tail."""
    widths = {x: high - low for x, (low, high, _) in extents.items()}
    if not (names := [x for x, width in widths.items() if 1e-300 < width < math.inf]):
        return set()
    lows = np.array([extents[x].low for x in names])
    rates = _BINS * (1 - 1e-12) / np.array([widths[x] for x in names])
    task = partial(_counts, tuple(map(Key, names)), lows, rates)
    (counts,) = table.numbers(names).fold(task, passes.add)
    return {
        x for x, most in zip(names, counts.max(axis=1), strict=True) if most > _CROWD * table.size
    }


def _divided_difference(sites: list[Fraction], gap: Fraction) -> list[Fraction]:
    """The weights of one divided difference. On sites `gap` apart it is the plain difference.

    Its square counts in proportion to the length that it covers, as in ∫f″². A curve can then turn
    slowly, and cheaply, across an empty stretch of x.
    """
    order = len(sites) - 1
    length = (sites[-1] - sites[0]) / (order * gap) if order else Fraction(1)
    root = Fraction(
        math.isqrt(length.numerator * length.denominator << 40), length.denominator << 20
    )
    scale = math.factorial(order) * gap**order * root
    return [scale / math.prod(a - b for b in sites if b != a) for a in sites]


def at_quantiles(even: BSpline, values: Floats) -> BSpline:
    """The P-spline `even`, with its knots moved to quantiles of the sorted distinct `values`.

    The differences become divided differences at the knot averages. The coefficients of a straight
    line are linear in those, so that a line is still not penalised.
    """
    assert even.penalty and even.penalty.difference is not None
    degree, order = even.degree, even.penalty.difference
    inner = quantiles(values, even.basis_size - degree + 1)
    knots, size = inner[:1] * degree + inner + inner[-1:] * degree, len(inner) + degree - 1
    if size < even.basis_size:  # The values are adjacent doubles.
        return even
    runs = [knots[i + 1 : i + degree + 1] or knots[i : i + 2] for i in range(size)]
    sites, zero = [sum(run, Fraction(0)) / len(run) for run in runs], (Fraction(0),)
    gap = median_low([b - a for a, b in pairwise(sites)] or [Fraction(1)])
    windows = [sites[i : i + order + 1] for i in range(size - order)]
    rows = [_divided_difference(window, gap) for window in windows]
    # The two ends keep their own scale. They are then nearly straight, like a natural spline's,
    # and a lone outlier has no more coefficients to settle than its one row can.
    for end in (0, -1) if order else ():
        own = (windows[end][-1] - windows[end][0]) / order
        rows[end] = _divided_difference(windows[end], max(gap, own))
    root = tuple((*zero * i, *row, *zero * (size - order - i - 1)) for i, row in enumerate(rows))
    return even.model_copy(update={"knots": knots, "penalty": Penalty.model_construct(root=root)})
