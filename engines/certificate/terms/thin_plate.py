"""An exact thin plate basis next to the computed one. All is in units of the knots' extent.

Function j has the computed weights Wⱼ on the knots. A change at the level of rounding, at as many
knots as there are polynomials T, gives W° with TᵀW° = 0. A further Δ puts the weights in the exact
span of eigenvectors and keeps that equation. The exact function is that of W°, plus ΣΔᵢη(x, knotᵢ).
"""

import math
from collections.abc import Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from flint import arb, fmpq
from scipy.linalg import qr

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats
from exactgam.engines.arithmetic.double_double import rounded, to_double_double
from exactgam.engines.certificate.boxes import OUT_OF_RANGE, Box, lengths, norm, require, whitener
from exactgam.engines.certificate.terms import eigenspace
from exactgam.engines.design import radial
from exactgam.engines.design.thin_plate import Construction
from exactgam.limits import MAX_THIN_PLATE_KNOTS
from exactgam.terms.thin_plate import monomial_exponents


class ExactSpline:
    """`moves` bounds ‖Δⱼ‖ and `at_knots` ‖EΔⱼ‖. The penalty is within `error` of `root`'s."""

    def __init__(self, made: Construction) -> None:
        self.knots = knots = made.knots
        self.functions = functions = made.functions
        size, free = functions.weights.shape[1], knots.monomials.size
        assert made.eigenvectors is not None
        require(1e-280 < knots.length < 1e280, OUT_OF_RANGE)  # Else low parts could underflow.
        # The first functions must be a basis of the polynomials, and start with 1.
        one = functions.polynomial[:, 0] - np.eye(free)[0]
        require(not (functions.weights.hi[:, :free].any() or one.hi.any()))
        Box.of(functions.polynomial[:, :free]).inverse()
        self._origin = np.array([float(value) for value in knots.origin])
        self._far = float(abs(self._origin).max()) / float(knots.length)
        self._radius = math.sqrt(knots.variables)
        rounding = 16 * knots.order * (1 + self._far) * DD_EPSILON
        self._monomials = Box.of(knots.monomials.at(knots.t).T, rounding)
        self._pivots = qr(self._monomials.mid.hi.T, mode="r", pivoting=True)[1][:free]
        self._lagrange = self._monomials[self._pivots].inverse()
        self.weights = Box.of(functions.weights)
        change = self._lagrange.T @ (self._monomials.T @ self.weights)
        self.weights.rad[self._pivots, free:] = change.size[:, free:]
        try:
            values = self._locate(made.eigenvectors, size)
        finally:
            vars(knots).pop("matrix", None)
        self.moves[:free] = self.at_knots[:free] = 0.0
        self._penalty(self.weights.T[free:] @ values[:, free:])

    def _envelope(self, radius: float, power: int) -> float:
        """A bound on η within a radius ≥ 1. Times `power` + 1, it bounds η's slope."""
        logs = 1 + math.log(radius) + abs(self.knots.doublings) if self.knots.variables == 2 else 1
        return float(np.float64(radius) ** power * logs)

    def _rounding(self, radius: float, power: int) -> float:
        """The error of Σ weightᵢ·η(x, knotᵢ) in double-double, for each unit of Σ|weightᵢ|."""
        knots = self.knots
        count = len(knots.breaks[0]) if knots.variables == 1 else knots.t.shape[1]
        roundings = 8 * (power + 1) * (count + 64 + 8 * (radius + self._far))
        return roundings * DD_EPSILON * self._envelope(radius, power)

    def _locate(self, vectors: Floats, size: int) -> Box:
        """Set `moves` and `at_knots`, and return EW°."""
        knots, power = self.knots, self.knots.power
        wide = vectors if knots.variables == 1 else vectors[:, :size]
        rounding = self._rounding(self._radius, power) * abs(wide).sum(axis=0)
        products, kept = Box.of(knots.times(wide), rounding), vectors[:, :size]
        shares = eigenspace.shares(kept, self.weights.mid)
        rest = (self.weights - Box.of(kept) @ shares).size
        self.moves, self.at_knots = np.zeros((2, size))
        if size < len(vectors):
            ceiling = self._ceiling(vectors, products, size)
            apart = eigenspace.distances(kept, products[:, :size], ceiling)
            outside = apart @ abs(shares.hi) + lengths(rest)
            move, value = self._correction(kept, products[:, :size], apart)
            self.moves, self.at_knots = (1 + move) * outside, (ceiling + value) * outside
        spill = self._envelope(self._radius, power) * rest.sum(axis=0)
        return Box.of(products[:, :size] @ shares, spill)

    def _ceiling(self, vectors: Floats, products: Box, size: int) -> float:
        """A bound on the size of eigenvalue k + 1. On a line, that takes linear time."""
        knots, count, ceiling = self.knots, len(vectors), math.nan
        if knots.variables == 1:
            ones, power = to_double_double(np.ones((count, 1))), 2 * knots.power
            left, right = radial.power_sums(knots.gaps, ones, power)
            sums = Box.of((left + right)[:, -1, 0], count * self._rounding(1.0, power))
            ceiling = eigenspace.ceiling_by_trace(vectors, products, sums @ np.ones(count), size)
            last, following = lengths(products.size[:, size - 1 : size + 1])
            if ceiling < (last + following) / 2 or count > MAX_THIN_PLATE_KNOTS:
                return ceiling
        matrix = knots.matrix.hi
        error = EPSILON * norm(matrix) + count * self._rounding(self._radius, knots.power)
        other = eigenspace.ceiling_by_deflation(matrix, error, vectors, size)
        return float(np.fmin(ceiling, other))

    def _correction(self, vectors: Floats, products: Box, apart: Floats) -> tuple[float, float]:
        """What restoring Tᵀδ = 0 adds to ‖Δ‖ and to ‖EΔ‖, for each unit of ‖ΠW°‖.

        It takes away (I − Π)Zc, where Z = UG has TᵀZ ≈ I and leans on the least eigenvalues.
        """
        seen, values = Box.of(vectors.T) @ self._monomials, lengths(products.size)[:, None]
        mix = np.linalg.pinv(seen.mid.hi / values, rcond=0.0).T / values
        unseen = norm((self._monomials - Box.of(vectors) @ seen.mid).size)
        unseen += norm(apart @ seen.size)
        defect = norm((seen.T @ mix - np.eye(mix.shape[1])).size) + unseen * norm(apart @ abs(mix))
        require(defect < 0.5)
        amount = unseen / (1 - defect)
        return amount * norm(mix), amount * norm((products @ mix).size)

    def _penalty(self, energy: Box) -> None:
        """Set `root` and `error`, given W°ᵀEW° without E's constant factor."""
        knots, free = self.knots, self.knots.monomials.size
        m, d = knots.order, knots.variables
        common = arb.pi() ** fmpq(d, 2) * 4**m * math.factorial(m - 1)
        top = arb(fmpq(d, 2) - m).gamma() if d % 2 else arb(2 * (-1) ** m) / math.factorial(m - 1)
        factor = top / common
        require(factor.rel_accuracy_bits() > 44)
        sign = np.array(math.copysign(1.0, factor))
        whiten, error = whitener(energy * sign, np.sqrt(self.moves * self.at_knots)[free:])
        root = whiten.inverse() * np.array(abs(float(factor)) ** -0.5)
        self.root = root.map(lambda part: np.pad(part, ((0, 0), (free, 0))))
        self.error = error + float(factor.rad() / abs(factor)) + 8 * EPSILON

    @cached_property
    def polynomial_part(self) -> Box:
        """The exact functions' coefficients on the monomials, if log r is taken in units of x."""
        knots, polynomial = self.knots, Box.of(self.functions.polynomial)
        if knots.variables != 2:
            return polynomial
        at, rounding = knots.t[:, self._pivots], self._rounding(self._radius, knots.power)
        declared, unit = (
            Box.of(radial.precise_values(at, knots.t, knots.power, doublings), rounding)
            for doublings in (knots.doublings, 0)
        )
        return polynomial - self._lagrange @ ((declared - unit) @ self.weights)

    def _ends(self, ranges: Sequence[tuple[float, float]]) -> Floats:
        """For each variable, the least and the greatest t over some rows and the knots."""
        ends = (np.array(ranges) - self._origin[:, None]) / float(self.knots.length)
        ends = np.hstack([ends, self.knots.t.hi])
        margin = 8 * EPSILON * (abs(ends).max() + self._far)
        return np.column_stack([ends.min(axis=1) - margin, ends.max(axis=1) + margin])

    def drift(self, ranges: Sequence[tuple[float, float]], on_knots: bool) -> Floats:
        """For each function, how far its exact value can be from that in double-double.

        Off the knots, Δ's function differs from its polynomial interpolant at the pivots by at most
        the root of the product of two energies: its own, and that of the interpolation rule.
        """
        knots, power, ends = self.knots, self.knots.power, self._ends(ranges)
        reach = abs(ends).max(axis=1)
        radius = self._radius * (1 + float(reach.max()))
        sizes = self.weights.size.sum(axis=0) + abs(self.functions.polynomial.hi).sum(axis=0)
        found: Floats = self._rounding(radius, power) * sizes + self.at_knots * on_knots
        found += self._envelope(radius, power) * self.weights.rad.sum(axis=0)
        if on_knots:
            return found
        exponents = np.array(monomial_exponents(knots.variables, knots.monomials.size))
        rule = (reach**exponents).prod(axis=1) @ self._lagrange.size
        width = np.linalg.norm(np.ptp(ends, axis=1))
        greatest = width**power
        if knots.variables == 2:
            greatest = np.maximum(greatest * np.log(width), 1 / (math.e * power))
        between = (1 + rule.sum()) * np.sqrt(greatest * self.moves * self.at_knots)
        return np.asarray(found + norm(rule) * self.at_knots + between)

    def shares(self, ranges: Sequence[tuple[float, float]]) -> tuple[Floats, Floats] | None:
        """For a cubic spline, the knots, and the share of the `drift` that each gap adds to theirs.

        Across a gap h, the straight line is a rule of energy 4h³ at most. A row is placed by its
        double, so a gap also takes its neighbours' shares. Beyond the knots the share is 1.
        """
        if self.knots.variables != 1 or self.knots.order != 2:
            return None
        gaps = self.knots.gaps.hi + 16 * DD_EPSILON * (1 + self._far)
        places = np.array([float(x) for (x,) in self.knots.sorted])
        own = np.pad((gaps / np.ptp(self._ends(ranges))) ** 1.5, 2, constant_values=1.0)
        apart = (np.diff(places) > 0).all()
        return (places, np.max([own[:-2], own[1:-1], own[2:]], axis=0)) if apart else None

    @cached_property
    def sites(self) -> frozenset[tuple[float, ...]]:
        """The knots that are doubles."""
        x = rounded(np.array(self.knots.sorted, dtype=object))
        return frozenset(map(tuple, x.hi[~x.lo.any(axis=1)].tolist()))


_KNOWN = WeakKeyDictionary[Construction, ExactSpline]()


def exact_spline(made: Construction) -> ExactSpline:
    """It is kept as long as the basis is."""
    if made not in _KNOWN:
        _KNOWN[made] = ExactSpline(made)
    return _KNOWN[made]
