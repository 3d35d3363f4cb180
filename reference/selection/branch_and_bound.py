"""A proven lower bound on a least squares criterion over all of [0, ∞]ᵐ, for a few λ.

As in `global_optimum`, let d be det H, and a the determinant of H bordered by b and zᵀWz. Let q be
pdet P. These are polynomials in λ with no negative coefficient, and each criterion is a function of
ratios of such polynomials. A box of λ is mapped onto [0, ∞]ᵐ, axis by axis, by substitutions that
keep the coefficients non-negative. A ratio of two such polynomials is then no less than the least
ratio of their coefficients, which is Bernstein's bound. Its error falls as the square of the box's
width, and a face at λ = 0 or ∞ needs no care of its own.

The box with the least bound is split, until no bound is more than ε below the best value found. The
sums are in floats. As they have no negative terms, a count of the roundings bounds their error.
"""

import heapq
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.linalg import Matrix, Scalar, hstack, take, vstack
from exactgam.reference.selection.criteria import LIKELIHOODS
from exactgam.reference.selection.determinants import (
    RELATIVE_ERROR,
    Coefficients,
    coefficients,
    rank,
    shift,
    support,
    times,
    to_float,
)
from exactgam.reference.selection.landscape import Landscape
from exactgam.reference.selection.local_search import Point

_PRECISIONS = (384, 1024, 3072)
_ROUNDING = float(np.finfo(np.longdouble).eps)
_STRIDE = 16
"""An interval that reaches 0 or ∞ is split at this factor from its other end."""

_MOST_WAITING = 15_000_000
"""The most coefficients that the waiting boxes may hold: 240 MB."""

Ends = tuple[float, float, float, float]
"""(u₀, v₀, u₁, v₁): x in [0, ∞] stands for t = (v₀ + x·v₁)/(u₀ + x·u₁). They only steer."""


@dataclass(order=True)
class _Box:
    """Three polynomials on a box, stacked, and a bound on their relative `error`."""

    lower: float
    polynomials: Coefficients = field(compare=False)
    ends: tuple[Ends, ...] = field(compare=False)
    error: float = field(compare=False)
    axis: int | None = field(compare=False)
    """The axis to split next, unless the box is too small to gain by it."""


def _ball(value: np.floating) -> arb:
    top, bottom = value.as_integer_ratio()
    return arb(top) / bottom


def _interval(ends: Ends) -> tuple[float, float]:
    u0, v0, u1, v1 = ends
    return v0 / u0, v1 / u1 if u1 else math.inf


def _spread(top: Coefficients, bottom: Coefficients) -> float:
    """The range of log(top/bottom), where that is finite."""
    known = (top > 0) & (top < np.inf) & (bottom > 0)
    ratios = top[known] / bottom[known]
    return float(np.log(ratios.max() / ratios.min())) if known.any() else 0.0


class Surface:
    """The criterion `name` over all the λ of a least squares model whose fit is not perfect.

    It is measured as a *level*: log GCV, log(UBRE + 1), or REML or ML less its value at `units`.
    """

    def __init__(self, landscape: Landscape, name: str) -> None:
        self.landscape, self.name, self.likelihood = landscape, name, name in LIKELIHOODS
        self.powers = [round(centre / math.log(2)) for centre in landscape.centres]
        self.units = [Fraction(2) ** power for power in self.powers]
        self.prior = landscape.prior(self.units)
        self.solvable = self.prior.system.solvable
        self.shape = [rank(omega) + 1 for omega in self._omegas(rounded=True)]
        self.tolerance = 1e-6 if self.likelihood else 1e-8
        flat = self.prior.nullity * (name == "reml")
        self.exponent = landscape.data.n / landscape.gamma - flat
        """Twice a likelihood's level is exponent·log(a/d) + log(d/q)."""

    @property
    def work(self) -> float:
        """About the multiplications that the polynomials take."""
        return float(math.prod(self.shape) * len(self.solvable.kept) ** 3)

    def _omegas(self, rounded: bool) -> list[Matrix]:
        data, every = self.landscape.data, range(len(self.units))
        factors = ([fmpq(2) ** self.powers[k] * (j == k) for j in every] for k in every)
        return [
            self.solvable.restrict((data.rounded if rounded else data).weighted(f)) for f in factors
        ]

    def _pencil(self, letter: str, rounded: bool) -> list[Matrix]:
        """The matrices of a, d or q, or of e = det UᵀHU for ML."""
        data = self.landscape.data.rounded if rounded else self.landscape.data
        gram, omegas = self.solvable.restrict(data.gram), self._omegas(rounded)
        if not rounded:
            gram, omegas = arb_mat(gram), list(map(arb_mat, omegas))
        kind, size = type(gram), gram.nrows()
        if letter == "a":
            b, last = kind(self.solvable.reduce(data.moment)), kind(1, 1, [data.square])
            bordered = vstack([hstack([gram, b]), hstack([b.transpose(), last])])
            padded = (vstack([hstack([o, kind(size, 1)]), kind(1, size + 1)]) for o in omegas)
            return [bordered, *padded]
        if letter == "q":
            return [take(m, self.prior.proper, self.prior.proper) for m in (gram * 0, *omegas)]
        if letter == "e":
            basis = self.prior.penalised
            if rounded and not isinstance(basis, fmpq_mat):
                raise Undecided("ML's determinant has no exact ranks")
            return [kind(basis).transpose() * m * kind(basis) for m in (gram, *omegas)]
        return [gram, *omegas]

    def _polynomial(self, letter: str) -> Coefficients:
        base, *omegas = self._pencil(letter, rounded=True)
        if not self.landscape.exact and letter != "q" and rank(base) < base.nrows():
            raise Undecided("the rank of an irrational design is not proven")
        allowed = support(base, omegas, self.shape)
        for bits in _PRECISIONS:
            with ctx.workprec(bits), suppress(Imprecise):
                base, *omegas = self._pencil(letter, rounded=False)
                return coefficients(base, omegas, allowed)
        raise Undecided("a determinant's coefficients could not be enclosed")

    def _whole(self) -> _Box:
        """(a, d, q) for a likelihood, and otherwise (A, B, C) with the criterion (A − B)/C."""
        a, d, gamma = self._polynomial("a"), self._polynomial("d"), self.landscape.gamma
        n, size = self.landscape.data.n, len(self.solvable.kept)
        degree = np.indices(self.shape).sum(axis=0)
        if self.likelihood:
            if self.exponent < 1:
                raise Undecided("the bound needs a residual degree of freedom")
            parts = [a, d, q := self._polynomial("q")]
            if self.name == "ml":
                parts = [times(a, e := self._polynomial("e")), times(d, e), times(q, d)]
        else:
            # With ′ for Σλₖ∂/∂λₖ, the deviance is (ad + ad′ − a′d)/d², and the EDF is p − d′/d.
            a = a * to_float(arb(self.landscape.at(self.units).fit.objective))
            plus, minus = times(a, (1 + degree) * d), times(degree * a, d)
            edf = np.where(d > 0, size - degree, 0)
            if self.name == "ubre":
                more = to_float(arb(2 * gamma)) * times(edf * d, d)
                parts = [plus + more, minus, n * times(d, d)]
            elif gamma * int(edf.max()) <= n and gamma.q * n < 2**53:
                rest = (n * int(gamma.q) - int(gamma.p) * edf) * d / int(gamma.q)
                parts = [n * plus, n * minus, times(rest, rest)]
            else:
                raise Undecided("GCV has a pole")
        error = 4 * RELATIVE_ERROR + 2 * (a.size + 16) * _ROUNDING
        return self._box(np.stack(parts), ((1.0, 0.0, 0.0, 1.0),) * len(self.shape), error)

    def _levels(self, polynomials: Coefficients) -> Coefficients:
        """The level that each coefficient stands for: at a corner, the true one. Not proven."""
        a, b, c = polynomials
        with np.errstate(all="ignore"):
            if self.likelihood:
                levels = (float(self.exponent) * np.log(a / b) + np.log(b / c)) / 2
            else:
                levels = np.log(np.maximum(a - b, 0) / c)
        return np.where(np.isnan(levels), np.inf, levels)

    def _least(
        self, plus: Coefficients, minus: Coefficients, bottom: Coefficients, error: float
    ) -> tuple[arb, Coefficients]:
        """A lower bound on log((plus − minus)/bottom) over a box, and each coefficient's ratio."""
        margin = np.longdouble(2 * error + 4 * RELATIVE_ERROR)
        top = plus * (1 - margin) - minus * (1 + margin)
        ratios = np.where(top < 0, -np.inf, np.inf).astype(np.longdouble)
        np.divide(top, bottom * (1 + margin), out=ratios, where=bottom > 0)
        least = ratios.min()
        return _ball(least).log() if least > 0 else arb.neg_inf(), ratios

    def _box(self, polynomials: Coefficients, ends: tuple[Ends, ...], error: float) -> _Box:
        a, b, c = polynomials
        if not self.likelihood:
            lower, ratios = self._least(a, b, c, error)
        else:
            # For J = a/d and any j > 0, Jᵛ is at least its tangent jᵛ⁻¹(νJ − (ν − 1)j).
            nu, rest = (to_float(arb(v)) if v else 0 for v in (self.exponent, self.exponent - 1))
            best, seen = self._levels(polynomials).argmin(), b > 0
            bounds = []
            for j in {a.flat[best] / b.flat[best], (a[seen] / b[seen]).min()}:
                least, ratios = self._least(nu * a, rest * j * b, c, error)
                if least.is_finite():
                    least = (least + (self.exponent - 1) * _ball(j).log()) / 2
                bounds.append((least, ratios))
            lower, ratios = max(bounds, key=lambda bound: float(bound[0]))
        floor = math.nextafter(float(lower.lower()), -math.inf) if lower.is_finite() else -math.inf
        return _Box(floor, polynomials, ends, error, self._worst_axis(polynomials, ratios, ends))

    def _worst_axis(
        self, polynomials: Coefficients, ratios: Coefficients, ends: tuple[Ends, ...]
    ) -> int | None:
        """The axis along which the bound's parts change most, through the least of the ratios."""
        place, (a, b, c) = np.unravel_index(ratios.argmin(), ratios.shape), polynomials

        def need(axis: int) -> float:
            line = tuple(slice(None) if k == axis else int(i) for k, i in enumerate(place))
            if not ratios[place] > 0:
                return _spread(a[line], (b if self.likelihood else c)[line])
            tangent = _spread(a[line], b[line]) * float(self.exponent) if self.likelihood else 0
            return _spread(ratios[line], np.ones_like(ratios[line])) + tangent

        wide = (
            axis
            for axis, (low, high) in enumerate(map(_interval, ends))
            if self.shape[axis] > 1 and max(low, 1e-40) * (1 + 1e-7) < min(high, 1e40)
        )
        return max(wide, key=need, default=None)

    def _halves(self, box: _Box, axis: int) -> list[_Box]:
        """Scale x by a power of 2, so that 1 is near the middle in log λ, and split there."""
        u0, v0, u1, v1 = box.ends[axis]
        low, high = _interval(box.ends[axis])
        middle = 1.0
        if low and u1:
            middle = math.sqrt(low * high)
        elif low or u1:
            middle = low * _STRIDE if low else high / _STRIDE
        power = round(math.log2((middle * u0 - v0) / (v1 - middle * u1)))
        u1, v1 = math.ldexp(u1, power), math.ldexp(v1, power)
        scaled = np.moveaxis(box.polynomials, axis + 1, -1)
        count = scaled.shape[-1]
        scaled = np.ldexp(scaled, power * np.arange(count) - np.frexp(scaled.max())[1])
        upper = scaled @ shift(count).T
        lower = (scaled[..., ::-1] @ shift(count).T)[..., ::-1]
        pairs = (lower, (u0, v0, u0 + u1, v0 + v1)), (upper, (u0 + u1, v0 + v1, u1, v1))
        return [
            self._box(
                np.moveaxis(half, -1, axis + 1),
                (*box.ends[:axis], own, *box.ends[axis + 1 :]),
                box.error + 4 * count * _ROUNDING,
            )
            for half, own in pairs
        ]

    def _best_corner(self, box: _Box) -> tuple[float, Point]:
        """The least level at a corner, and its log λ."""
        corners = box.polynomials[np.ix_(range(3), *[[0, -1]] * len(box.ends))]
        levels = self._levels(corners).ravel()
        sides = list(product((0, 2), repeat=len(box.ends)))[levels.argmin()]
        rho = []
        for ends, side, power in zip(box.ends, sides, self.powers, strict=True):
            u, v = ends[side : side + 2]
            rho.append(
                math.log(v / u) + power * math.log(2) if u and v else math.inf if v else -math.inf
            )
        return float(levels.min()), tuple(rho)

    def level(self, value: Scalar) -> arb:
        """A value of the criterion, as a level."""
        if self.likelihood:
            return value - self.landscape.at(self.units).value(self.name)
        return arb(value + (self.name == "ubre")).log()

    def value(self, level: float) -> arb | float:
        """The inverse of `level`."""
        if self.likelihood:
            at_units = arb(self.landscape.at(self.units).value(self.name))
            return level if math.isinf(level) else level + at_units
        return (arb(0) if math.isinf(level) else arb(level).exp()) - (self.name == "ubre")

    def lower_bound(self, best: float, improve: Callable[[Point], float], budget: float) -> float:
        """A level that no λ goes below, within half the tolerance of the best if `budget` allows.

        `best` is the least level known. `improve` is handed any λ that seems to do better, and
        answers with the least level known then. `budget` counts the coefficients worked out.
        """
        with np.errstate(over="raise", under="raise"):
            waiting, settled, tried = [self._whole()], math.inf, best
            size = waiting[0].polynomials.size
            for _ in range(int(budget / (2 * size + 4000))):
                if not waiting or len(waiting) * size > _MOST_WAITING:
                    break
                level, corner = self._best_corner(box := waiting[0])
                if level < tried - self.tolerance / 4:
                    with np.errstate(over="warn", under="ignore"):
                        tried = min(level, improve(corner))
                if box.lower >= tried - self.tolerance / 2:
                    break
                if heapq.heappop(waiting).axis is None:
                    settled = min(settled, box.lower)
                for half in () if box.axis is None else self._halves(box, box.axis):
                    half.lower = max(half.lower, box.lower)
                    if half.lower >= tried - self.tolerance / 2:
                        settled = min(settled, half.lower)
                    else:
                        heapq.heappush(waiting, half)
        return min([settled, *(box.lower for box in waiting[:1])])
