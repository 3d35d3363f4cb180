"""Default knots. Each is a double, so an exported problem is the very one that was fitted."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial, reduce
from itertools import pairwise, repeat
from statistics import median_low

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, OnDevice
from exactgam.engines.data import passes
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.bases import EvenKnots
from exactgam.engines.estimator.data import survey
from exactgam.engines.estimator.data.survey import Extent, LeastHashes
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.formula.design import SAMPLE_ROWS
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_COEFFICIENTS, MAX_DENSE_KNOTS
from exactgam.penalties import Penalty
from exactgam.terms import BSpline, Lambda, ThinPlate

_BINS, _CROWD = 16, 0.3
"""A column is crowded if one of `_BINS` equal bins over its range holds over `_CROWD` of the rows.
Normal data is not: even of 10⁸ normal values, the fullest bin holds 0.28."""

_FAR = 1e4
"""The distance of a far outlier, in units of the range of the middle 80% of the distinct values."""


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
    start, gap = (first - beyond * step) * p, step * p
    return EvenKnots(
        map(Fraction, range(start, start + (spans + 2 * beyond + 1) * gap, gap), repeat(q))
    )


def _hashed_points(
    keys: tuple[Key, ...], least: LeastHashes, chunk: Chunk
) -> tuple[OnDevice, Floats]:
    x, hashes = chunk.stack(keys)[0] + 0.0, chunk.xp.zeros(chunk.size, dtype=np.uint64)
    for column in x:
        hashes = survey.scramble(hashes ^ column.view(np.uint64))
    places = least.places(hashes)
    return chunk.device.host(hashes[places]), chunk.device.host(x.T[places])


def _merged_points(least: LeastHashes, *parts: tuple[OnDevice, Floats]) -> tuple[OnDevice, Floats]:
    hashes, points = map(np.concatenate, zip(*parts, strict=True))
    places = least.places(hashes)
    return hashes[places], points[places]


def including(values: Floats, ends: tuple[float, float]) -> Floats:
    """Sorted distinct values with two more, which are mostly their first and last already."""
    return values if (values[0], values[-1]) == ends else np.union1d(values, ends)


@dataclass(frozen=True)
class Sites:
    """The values that a basis is to cover: those of each tuple of variables in `columns`."""

    table: Table
    extents: Mapping[str, Extent]
    columns: tuple[tuple[str, ...], ...]

    @property
    def ends(self) -> tuple[float, float]:
        """The range of the first variable."""
        ends = [end for names in self.columns for end in self.extents[names[0]][:2]]
        return min(ends), max(ends)

    def distinct(self) -> Floats:
        """The first variable's distinct values, or a sample of them that includes its ends."""
        values = (self.table.distinct(names[0]) for names in self.columns)
        return including(reduce(np.union1d, values), self.ends)

    def points(self) -> Floats:
        """The distinct rows, sorted. Of more than `MAX_DENSE_KNOTS`, those of least hash.

        That sample does not depend on the order of the rows, or on how they are divided.
        """
        least = LeastHashes(MAX_DENSE_KNOTS)
        merge = partial(_merged_points, least)
        found = (
            self.table.numbers(names).fold(
                partial(_hashed_points, tuple(map(Key, names)), least), merge
            )
            for names in self.columns
        )
        return np.unique(merge(*found)[1], axis=0)


def _rows_up_to(key: Key, values: Floats, chunk: Chunk) -> tuple[Floats]:
    xp, x = chunk.xp, chunk.stack((key,))[0][0]
    below = xp.searchsorted(xp.sort(x[x >= values[0]]), xp.asarray(values), "right")
    return (chunk.device.host(below),)


def row_quantiles(table: Table, name: str, ends: tuple[float, float], parts: int) -> list[float]:
    """The values that cut the rows between `ends` into equal `parts`: R's default quantiles."""
    values = including(table.distinct(name), ends)
    values = values[values.searchsorted(ends[0]) : values.searchsorted(ends[1], "right")]
    if not len(values):
        raise InputError("Boundary.knots must be in increasing order")
    # Of many values, a first pass counts the rows up to some, and a second looks between those.
    step = 1 if len(values) <= survey.SAMPLE else math.isqrt(len(values))
    places = np.append(np.arange(0, len(values) - 1, step), len(values) - 1)
    for _ in range(1 + (step > 1)):
        some = values[places]
        (below,) = table.numbers([name]).fold(partial(_rows_up_to, Key(name), some), passes.add)
        ranks = np.arange(1, parts) * (below[-1] - 1) / parts
        both = np.searchsorted(below[:-1], [np.floor(ranks), np.ceil(ranks)], "right")
        places = np.union1d(places, (places[both][..., None] - np.arange(step)).clip(0))
    low, high = some[both]
    return list((low + ranks % 1 * (high - low)).tolist())


def least_energy(points: Floats, term: ThinPlate) -> float:
    """The least ratio of a thin plate spline's penalty to the mean square of its radial part.

    The smoothest function decides it, and 200 of the points describe that well.
    """
    from scipy.linalg import null_space
    from scipy.spatial.distance import cdist

    x = points[:: -(-len(points) // 200)] - points.mean(axis=0)
    width, m, d = abs(x).max(), term.order, x.shape[1]
    x = x / width
    r = cdist(x, x)
    if d % 2:
        factor = math.gamma(d / 2 - m) / 2 ** (2 * m)
    else:
        sign = (-1) ** (m + 1 + d // 2)
        factor = sign * np.log(width * r + (r == 0)) / 2 ** (2 * m - 1) / math.factorial(m - d // 2)
    radial = factor * r ** (2 * m - d) / math.pi ** (d / 2) / math.factorial(m - 1)
    free = null_space(np.array([(x**powers).prod(axis=1) for powers in term.exponents]))
    energies, vectors = np.linalg.eigh(free.T @ radial @ free)
    kept = energies > 1e-10 * energies[-1]
    values = radial @ free @ vectors[:, kept] / np.sqrt(energies[kept])
    return float(len(x) / np.linalg.norm(values, 2) ** 2 / width ** (2 * m - d))


def _at_ranks(values: Floats, ranks: Floats) -> Floats:
    """Sorted values, interpolated at some ranks."""
    below = ranks.astype(np.intp)
    low, high = values[below], values[np.minimum(below + 1, len(values) - 1)]
    return np.where(ranks == below, low, low + (ranks - below) * (high - low))


def quantiles(values: Floats, count: int) -> tuple[Fraction, ...]:
    """`count` knots, evenly spread through the ranks of sorted distinct values."""
    knots = _at_ranks(values, np.arange(count) * (len(values) - 1) / (count - 1))
    return tuple(map(Fraction, np.unique(knots).tolist()))


@lru_cache(maxsize=64, typed=True)
def _validated(size: int, degree: int, kind: str, order: int) -> BSpline:
    if size > MAX_COEFFICIENTS:
        raise LimitError(f"{size:,} functions are past the limit of {MAX_COEFFICIENTS:,}")
    if size <= degree:
        raise InputError(f"degree {degree} needs at least {degree + 1} functions, not {size}")
    term = {
        "x": "x",
        "constraint": "sum_to_zero",
        "degree": degree,
        "penalty": {kind: order},
        "lambda": 1,
    }
    return BSpline.parse(term | {"knots": list(range(size + degree + 1))})


def even_bspline(
    x: str, ends: tuple[float, float], size: int, degree: int, penalty: tuple[str, int], lam: Lambda
) -> BSpline:
    """`size` B-splines on uniform knots. Validation is slow, so a validated template is reused."""
    shape = _validated(size, degree, *penalty)
    knots = uniform(*ends, size - degree, degree)
    return shape.model_copy(update={"x": x, "knots": knots, "lam": lam})


def _counts(keys: tuple[Key, ...], lows: Floats, rates: Floats, chunk: Chunk) -> tuple[Floats]:
    xp, (x, _) = chunk.xp, chunk.stack(keys)
    bins = ((x - xp.asarray(lows)[:, None]) * xp.asarray(rates)[:, None]).astype(np.intp)
    bins += xp.arange(0, _BINS * len(keys), _BINS)[:, None]
    counts = xp.bincount(bins.ravel(), minlength=_BINS * len(keys))
    return (chunk.device.host(counts).reshape(-1, _BINS),)


def _fullest(table: Table, extents: Mapping[str, Extent]) -> Floats:
    """For each column, the greatest share of the rows in one of the bins."""
    lows, highs = np.array([extent[:2] for extent in extents.values()]).T
    task = partial(_counts, tuple(map(Key, extents)), lows, _BINS * (1 - 1e-12) / (highs - lows))
    return np.asarray(table.numbers(extents).fold(task, passes.add)[0].max(axis=1) / table.size)


def crowded(table: Table, extents: Mapping[str, Extent]) -> set[str]:
    """The columns on which even knots would be wasted, as by an outlier or a long tail.

    A sample of the rows settles it, unless it comes within five standard errors of the threshold.
    """
    extents = {x: own for x, own in extents.items() if 1e-300 < own.high - own.low < math.inf}
    if not extents:
        return set()
    sample = table.thinned(SAMPLE_ROWS)
    shares = _fullest(sample, extents)
    if sample.size < table.size and abs(shares - _CROWD).min() < 2.5 / math.sqrt(sample.size):
        shares = _fullest(table, extents)
    return {x for x, share in zip(extents, shares, strict=True) if share > _CROWD}


def _divided_difference(sites: list[int], gap: Fraction) -> list[Fraction]:
    """The weights of one divided difference. On sites `gap` apart it is the plain difference.

    Its square counts in proportion to the length that it covers, as in ∫f″². A curve can then turn
    slowly, and cheaply, across an empty stretch of x.
    """
    order = len(sites) - 1
    length = Fraction(sites[-1] - sites[0], order) / gap if order else Fraction(1)
    root = math.isqrt(length.numerator * length.denominator << 40)
    above = math.factorial(order) * gap.numerator**order * root
    below = gap.denominator**order * length.denominator << 20
    return [Fraction(above, below * math.prod([a - b for b in sites if b != a])) for a in sites]


def _rows(knots: tuple[Fraction, ...], degree: int, order: int) -> list[list[Fraction]]:
    """The penalty's rows for B-splines on these knots: divided differences at the knot averages.

    The coefficients of a straight line are linear in those averages, so a line is not penalised.
    """
    size, scale = len(knots) - degree - 1, math.lcm(*(knot.denominator for knot in knots))
    # The weights are free of units, so whole multiples of the averages serve, and are quicker.
    whole = [knot.numerator * (scale // knot.denominator) for knot in knots]
    sites = [sum(whole[i + 1 : i + degree + 1] or whole[i : i + 2]) for i in range(size)]
    gap = Fraction(median_low([b - a for a, b in pairwise(sites)] or [1]))
    rows, zero = [], [Fraction(0)]
    for i in range(size - order):
        window = sites[i : i + order + 1]
        # The two ends keep their own scale. They are then nearly straight, like a natural spline's,
        # and a lone outlier has no more coefficients to settle than its one row can.
        at_end = order and i in (0, size - order - 1)
        own = max(gap, Fraction(window[-1] - window[0], order)) if at_end else gap
        rows.append(zero * i + _divided_difference(window, own) + zero * (size - order - i - 1))
    return rows


def near_values(values: Floats) -> Floats:
    """Sorted distinct values, without those that lie `_FAR` from the others."""
    low, high = (values[round(share * (len(values) - 1))] for share in (0.1, 0.9))
    middle, reach = (low + high) / 2, _FAR * (high - low)
    return values[
        values.searchsorted(middle - reach) : values.searchsorted(middle + reach, "right")
    ]


def at_quantiles(even: BSpline, values: Floats) -> BSpline:
    """The P-spline `even`, with its knots moved to quantiles of the sorted distinct `values`.

    Values that lie `_FAR` from the others, as a code for "missing" may, get a straight piece of
    their own, joined on at a corner. One smooth curve could not span both scales in doubles.
    """
    assert even.penalty and even.penalty.difference is not None
    degree, order, size = even.degree, even.penalty.difference, even.basis_size
    usual = np.median(np.diff(_at_ranks(values, np.linspace(0, len(values) - 1, _BINS + 1))))
    if usual > (values[-1] - values[0]) / _BINS / 2:
        return even  # It is ties that crowd the rows, and the distinct values are spread evenly.
    bulk = near_values(values)
    far = [(a, b) for a, b in ((values[0], bulk[0]), (bulk[-1], values[-1])) if a < b]
    if not degree or size - degree * len(far) <= max(degree, order) or len(bulk) < 3:
        bulk, far = values, []
    inner = quantiles(bulk, count := size - degree * len(far) - degree + 1)
    if len(inner) < count:  # The values are adjacent doubles.
        return even
    knots, root = inner[:0], list[tuple[Fraction, ...]]()
    for breaks in sorted([inner, *(tuple(map(Fraction, ends)) for ends in far)]):
        own, zero = breaks[:1] * degree + breaks + breaks[-1:] * degree, (Fraction(0),)
        first = max(len(knots) - degree - 2, 0)  # Pieces share the coefficient at their corner.
        rows = _rows(own, degree, order if breaks is inner else min(order, 2))
        root += [(*zero * first, *row, *zero * (size - first - len(row))) for row in rows]
        knots = knots[:-1] + own[degree + 1 :] if knots else own
    penalty = Penalty.model_construct(root=tuple(root), rounded=False)
    return even.model_copy(update={"knots": knots, "penalty": penalty})
