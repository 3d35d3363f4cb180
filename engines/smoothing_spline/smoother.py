"""One smoothing spline on weighted rows: its knots, its fit at a λ, and the fitted curve."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Integers, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.smoothing_spline import kernels
from exactgam.engines.smoothing_spline.arithmetic import LANES
from exactgam.engines.solvers.factorisations import Failure

LEAST_LAMBDA = 1e-120
"""In the smoother's own units. The filter squares 1/λ, and this value stands in for 0."""


def difference(a: Numbers, b: Numbers) -> Floats:
    """a − b, to a rounding of the difference."""
    return to_double(to_double_double(a) - b if isinstance(b, DoubleDouble) else a - b)


def power_of_two(size: float) -> float:
    """A unit near `size`, by which division is exact."""
    return math.ldexp(0.5, math.frexp(size)[1])


@dataclass(frozen=True)
class Knots:
    """The distinct values `x` of a column, sorted, and the `index` of each row among them."""

    x: Numbers
    index: Integers

    @classmethod
    def of(cls, column: Numbers) -> "Knots":
        if isinstance(column, DoubleDouble):  # Complex numbers sort by one part and then the other.
            x, index = np.unique(column.hi + 1j * column.lo, return_inverse=True)
            return cls(DoubleDouble(x.real.copy(), x.imag.copy()), index)
        if (column[1:] > column[:-1]).all():
            return cls(column.copy(), np.arange(len(column)))
        return cls(*np.unique(column, return_inverse=True))

    def __len__(self) -> int:
        return int(self.x.shape[0])

    @property
    def tied(self) -> bool:
        return len(self) < len(self.index)

    def sums(self, values: Floats) -> Floats:
        """The sum over each knot's rows."""
        return kernels.group_sums(self.index, values, len(self))


@dataclass(frozen=True)
class Curve:
    """The piecewise cubic with these values and slopes at `x`. Beyond, it follows its tangents."""

    x: Numbers
    values: Floats
    slopes: Floats

    def __call__(self, at: Numbers) -> Floats:
        x, last = self.x, len(self.values) - 1
        after = np.searchsorted(to_double(x), to_double(at), side="right")
        if isinstance(x, DoubleDouble) or isinstance(
            at, DoubleDouble
        ):  # The low parts may still order them.
            after -= (after > 0) & (difference(at, x[after - 1]) < 0)
        low, high = np.maximum(after - 1, 0), np.minimum(after, last)
        past, short = difference(at, x[low]), difference(x[high], at)
        inside = low < high
        gap = np.where(inside, past + short, 1.0)
        t, u = inside * past / gap, np.where(inside, short / gap, 1.0)
        from_low = self.values[low] * (1 + 2 * t) + self.slopes[low] * past
        from_high = self.values[high] * (1 + 2 * u) - self.slopes[high] * short
        return np.asarray(u * u * from_low + t * t * from_high)


class Smoothed(NamedTuple):
    """A fit at the knots. `variances` are diag(H⁻¹), and `spare` is the knots' count less the EDF.

    `rss` leaves out the scatter among a knot's own rows. Knots of zero weight do not count.
    `log_determinant` is that of H less that of the penalty, up to a constant of the knots.
    """

    values: Floats
    slopes: Floats
    curvatures: Floats
    residuals: Floats
    variances: Floats
    rss: float
    penalty: float
    edf: float
    spare: float
    log_determinant: float


class Smoother:
    """Knots with their rows' weights. The filter sees gaps and weights in units near the largest.

    At least two knots must have positive weight.
    """

    def __init__(self, knots: Knots, row_weights: Floats) -> None:
        self.knots, self.row_weights = knots, row_weights
        self.weights = knots.sums(row_weights)
        gaps = difference(knots.x[1:], knots.x[:-1])
        self.length, self.heaviest = power_of_two(gaps.sum()), power_of_two(self.weights.max())
        self.gaps = np.concatenate([[0.0], gaps / self.length, [0.0]])
        self.unit_weights = self.weights / self.heaviest
        self.rows, self.seen = (int(np.count_nonzero(w)) for w in (row_weights, self.weights))

    @cached_property
    def shares(self) -> Floats:
        """Each row's part of its knot's weight."""
        return self.row_weights / np.where(self.weights > 0, self.weights, 1.0)[self.knots.index]

    @cached_property
    def stiffest(self) -> float:
        """In the filter's units, a bound on λ times this for the shrinkage of any curve."""
        seen = self.weights > 0
        gaps = difference(self.knots.x[seen][1:], self.knots.x[seen][:-1]) / self.length
        return 48 / max(float(self.unit_weights[seen].min() * gaps.min() ** 3), 1e-300)

    def means(self, y: Floats) -> tuple[Floats, Floats]:
        """Each knot's weighted mean, and each row's distance from it: exactly 0 if rows agree."""
        index, some, counted = self.knots.index, np.zeros(len(self.knots)), self.row_weights > 0
        some[index] = y
        if not self.knots.tied:
            return some, np.zeros(len(y))
        some[index[counted]] = y[counted]
        apart = y - some[index]
        rest = self.knots.sums(self.shares * apart)
        return some + rest, apart - rest[index]

    def to_unit(self, lam: float) -> float:
        """λ in the filter's units."""
        return lam / self.length / self.length / self.length / self.heaviest

    def from_unit(self, lam: float) -> float:
        """The inverse of `to_unit`."""
        return lam * self.heaviest * self.length * self.length * self.length

    def __call__(self, means: Floats, lam: float, precise: bool = True) -> Smoothed:
        """The fit to the knots' means. λ = 0 gives the limit from above.

        Unless `precise`, each knot within the spline's reach may add a rounding to the error.
        """
        unit = self.to_unit(lam)
        if unit < LEAST_LAMBDA and (lam > 0 or self.stiffest * LEAST_LAMBDA > 1e-20):
            raise Failure("rank_failed", "λ or a gap in x is too small beside the range of x")
        size, out = power_of_two(abs(means).max()), np.empty((kernels.ROWS, len(means)))
        q = 1 / max(unit, LEAST_LAMBDA)
        flexibility = (q, 0.0) if precise else (q,) * LANES
        totals = kernels.smooth(self.gaps, self.unit_weights, means / size, flexibility, out)
        rss, penalty, edf, spare = totals[:, 0].tolist()
        determinant = 2 * math.log(self.heaviest) - float(np.log(out[4]).sum())
        out[:4] *= np.array([[size], [size / self.length], [size], [1 / self.heaviest]])
        out[5] *= size / self.length / self.length
        values, slopes, residuals, variances, _, curvatures = out
        if lam == 0:
            seen = self.weights > 0
            residuals[seen], variances[~seen] = 0.0, math.inf
            rss, penalty, edf, spare = 0.0, 0.0, float(self.seen), 0.0
        rss, penalty = (max(total, 0.0) * self.heaviest * size * size for total in (rss, penalty))
        if not math.isfinite(rss + penalty + edf + slopes.sum()):
            raise Failure("non_finite", "the smoothing spline overflows")
        at_knots = (values, slopes, curvatures, residuals, variances)
        return Smoothed(*at_knots, rss, penalty, edf, spare, determinant)
