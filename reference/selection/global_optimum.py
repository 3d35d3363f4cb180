"""A least squares model's criterion along one λ, and its proven global minimum on [0, ∞].

With t = λ/λ₀, let d(t) be det H and a(t) the determinant of H bordered by b and zᵀWz. The minimum
of the objective is J = a/d. Writing ′ for t·d/dt, the deviance is J − J′ and the EDF is p − d′/d.
So each criterion's slope is a polynomial over a positive one, and every stationary point is found.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, reduce
from typing import TypeAlias

from flint import arb, arb_poly, ctx, fmpq, fmpq_mat, fmpq_poly

from exactgam.limits import MAX_PENCIL_WORK
from exactgam.reference.arithmetic.balls import TIE_BITS, Imprecise, Undecided, at_most
from exactgam.reference.arithmetic.linalg import Scalar, block_diagonal, hstack, vstack
from exactgam.reference.arithmetic.pencils import enclosed_pencil, exact_pencil
from exactgam.reference.arithmetic.roots import positive_roots
from exactgam.reference.fits.gaussian import GaussianFit
from exactgam.reference.model.cost import affords_spectrum
from exactgam.reference.model.normal_equations import System
from exactgam.reference.model.prior import Prior
from exactgam.reference.selection.criteria import LIKELIHOODS
from exactgam.reference.selection.landscape import Landscape
from exactgam.values.numbers import to_fmpq

Polynomial: TypeAlias = fmpq_poly | arb_poly

_EXACT_AFTER_BITS = 300


def _order(polynomial: Polynomial) -> int:
    """The power of t in the lowest term."""
    return next(k for k, c in enumerate(polynomial.coeffs()) if not c == 0)  # noqa: SIM201


def _cross(u: Polynomial, v: Polynomial, weight: Callable[[int, int], fmpq | int]) -> Polynomial:
    """Σ weight(i, j)·uᵢvⱼ·tⁱ⁺ʲ. A term that cancels by its form is an exact zero, even in balls."""
    terms = [0] * (u.length() + v.length())
    for i, a in enumerate(u.coeffs()):
        for j, b in enumerate(v.coeffs()):
            terms[i + j] += weight(i, j) * a * b
    return type(u)(terms)


class _Shape:
    """One criterion as a function of t, from a and d. For ML, `e` is det UᵀHU."""

    def __init__(
        self, name: str, a: Polynomial, d: Polynomial, e: Polynomial, n: int, p: int, gamma: fmpq
    ) -> None:
        self.name, self.a, self.d, self.e, self.n, self.gamma = name, a, d, e, n, gamma
        self.rank, one = d.degree(), type(d)([1])
        self.free = n / gamma - (p - self.rank) * (name == "reml")
        if name == "reml":
            self.slope = _cross(a, d, lambda i, j: self.free * (i - j) + j - self.rank)
        elif name == "ml":
            self.slope = _cross(a, d, lambda i, j: self.free * (i - j)) * e
            self.slope += _cross(e, one, lambda i, _: i - self.rank) * a * d
        else:
            # The deviance is `top`/d², and n − γ·EDF is `rest`/d.
            top = _cross(a, d, lambda i, j: 1 - i + j)
            rest = _cross(d, one, lambda i, _: n - gamma * (p - i))
            self.top, self.root = (top, rest) if name == "gcv" else (top - 2 * rest * d, d)
            self.slope = _cross(self.top, self.root, lambda i, j: i - 2 * j)

    def defined(self, t: Scalar) -> bool:
        """Whether the criterion has a value at t, or a limit at 0. GCV needs n > γ·EDF."""
        if self.name != "gcv" or self.gamma <= 1:
            return True
        if t == 0:
            return _order(self.root) == _order(self.d) and self.root[_order(self.d)] > 0
        return not at_most(arb_poly(self.root)(t), 0)

    def stationary(self) -> list[arb]:
        slope = self.slope
        if isinstance(slope, fmpq_poly) and slope:
            slope //= slope.gcd(slope.derivative())
        return positive_roots(arb_poly(slope))

    def at(self, t: Scalar) -> Scalar:
        """The value at a positive ball t, or the limit at 0. A likelihood is 0 at t = 1."""
        if self.name not in LIKELIHOODS:
            if t == 0:
                top, root = self.top[2 * (k := _order(self.root))], self.root[k]
            else:
                top, root = arb_poly(self.top)(t), arb_poly(self.root)(t)
            ratio = arb(top / (root * root))
            return self.n * ratio if self.name == "gcv" else ratio / self.n + 1
        if t == 0:
            i, j, k = map(_order, (self.a, self.d, self.e))
            if power := self.free * (i - j) + k - self.rank:
                return -math.copysign(math.inf, float(power))
            a, d, e, t = arb(self.a[i]), arb(self.d[j]), arb(self.e[k]), arb(1)
        else:
            a, d, e = (arb_poly(polynomial)(t) for polynomial in (self.a, self.d, self.e))
        return (self.free * (a / d / self.a(1)).log() + e.log() - self.rank * t.log()) / 2


class Curve:
    """The criterion `name` when all the penalties share one λ, which must not fit y exactly."""

    def __init__(self, landscape: Landscape, name: str) -> None:
        self.landscape, self.name, self.count = landscape, name, len(landscape.centres)
        self.unit = Fraction(2) ** round(sum(landscape.centres) / self.count / math.log(2))
        self.system = System(landscape.data, [self.unit] * self.count)
        self._shapes: dict[int, _Shape] = {}

    @cached_property
    def _pencils(self) -> list[tuple[fmpq_mat, fmpq_mat]]:
        """The two matrices of a, the two of d, and for ML the two of e."""
        data, solvable = self.system.data, self.system.solvable
        gram, penalty = solvable.restrict(data.gram), solvable.restrict(self.system.penalty)
        b = solvable.reduce(data.moment)
        bordered = vstack([hstack([gram, b]), fmpq_mat([[*b.entries(), data.square]])])
        pencils = [(bordered, block_diagonal([penalty, fmpq_mat(1, 1)])), (gram, penalty)]
        if self.name == "ml":
            basis = Prior(self.system).penalised
            pencils.append((basis.transpose() * gram * basis, basis.transpose() * penalty * basis))
        return pencils

    @cached_property
    def _degrees(self) -> list[range]:
        rank = self._pencils[1][1].rank()
        return [range(a.nrows() - a.rank(), rank + 1) for a, _ in self._pencils]

    def _shape(self) -> _Shape:
        """In balls first. What they cannot settle may be an exact zero, which rationals show."""
        size, bits = len(self.system.solvable.kept), ctx.prec
        if bits not in self._shapes:
            if self._shapes and bits > _EXACT_AFTER_BITS and affords_spectrum(self.system):
                a, *dets = (exact_pencil(*pair) for pair in self._pencils)
                a *= GaussianFit(self.system).objective
            elif size**4 * bits * (1 + bits / 500) > MAX_PENCIL_WORK:
                raise Undecided("the proof of a global minimum is past the limit on its work")
            else:
                pairs = zip(self._pencils, self._degrees, strict=True)
                a, *dets = (enclosed_pencil(*pair, degrees) for pair, degrees in pairs)
                a *= self.landscape.at(self.system.lambdas).fit.objective
            n, gamma = self.system.data.n, self.landscape.gamma
            self._shapes[bits] = _Shape(self.name, a, dets[0], dets[-1], n, size, gamma)
        return self._shapes[bits]

    def _direct(self, lam: Fraction | float) -> Scalar:
        return self.landscape.at([lam] * self.count).value(self.name)

    @property
    def _level(self) -> Scalar:
        return self._direct(self.unit) if self.name in LIKELIHOODS else 0

    def at_zero(self) -> Scalar:
        """The limit as λ falls to 0. It may be infinite, and is then a float."""
        if not self._shape().defined(fmpq(0)):
            return math.inf
        value = self._shape().at(fmpq(0))
        return value if isinstance(value, float) else value + self._level

    def minimum(self) -> tuple[Scalar, Scalar]:
        """The best λ, as 0, `math.inf` or a ball, and the least value. Of ties, the greatest λ."""
        if not self._degrees[1][-1] or self._direct(math.inf) is None:
            return math.inf, self._direct(math.inf)
        shape, level, zero = self._shape(), self._level, self.at_zero()
        if isinstance(zero, float) and zero < 0:
            return Fraction(0), zero
        points: list[tuple[Scalar, arb]] = [] if isinstance(zero, float) else [(Fraction(0), zero)]
        stationary = filter(shape.defined, shape.stationary())
        points += [(t * to_fmpq(self.unit), shape.at(t) + level) for t in stationary]
        points.append((math.inf, arb(self._direct(math.inf))))
        if not all(value.is_finite() for _, value in points):
            raise Imprecise
        least = min(value.upper() for _, value in points)
        tied = [point for point in points if not point[1] > least]
        if len(tied) > 1 and ctx.prec < TIE_BITS:
            raise Imprecise
        return tied[-1][0], reduce(arb.union, (value for _, value in tied))
