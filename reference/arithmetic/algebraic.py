"""Eigenvalues of rational matrices, as exact real algebraic numbers."""

from collections.abc import Iterable
from itertools import count, pairwise
from typing import TypeAlias

from flint import arb, ctx, fmpq, fmpq_mat, fmpq_poly, fmpz_poly

from exactgam.errors import LimitError
from exactgam.limits import MAX_MODULUS_WORK


class Algebraic:
    """The real root of an irreducible polynomial that has `index` real roots below it."""

    def __init__(self, polynomial: fmpz_poly, index: int) -> None:
        self.coefficients, self.index = tuple(map(int, polynomial.coeffs())), index

    def ball(self) -> arb:
        """An enclosure at the current precision."""
        return _real_balls(fmpz_poly(list(self.coefficients)))[self.index]

    def __float__(self) -> float:
        return float(self.ball())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Algebraic) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.coefficients, self.index))

    def __repr__(self) -> str:
        return f"Algebraic({fmpz_poly(list(self.coefficients))}, {self.index})"


ExactReal: TypeAlias = fmpq | Algebraic
"""An exact real number."""


def _real_balls(polynomial: fmpz_poly) -> list[arb]:
    # FLINT's enclosures are disjoint, and a real root's has an imaginary part of exactly zero.
    roots = [root.real for root, _ in polynomial.complex_roots() if root.imag.is_zero()]
    return sorted(roots, key=arb.mid)


def _roots_of(factor: fmpz_poly) -> list[tuple[ExactReal, arb]]:
    if factor.degree() == 1:
        root = fmpq(-factor[0], factor[1])
        return [(root, arb(root))]
    return [(Algebraic(factor, k), ball) for k, ball in enumerate(_real_balls(factor))]


def _factors(polynomial: fmpq_poly) -> list[tuple[fmpz_poly, int]]:
    return list(polynomial.numer().factor()[1])


def _precisions() -> Iterable[int]:
    return (64 << k for k in count())


def real_roots(polynomial: fmpq_poly) -> list[ExactReal]:
    """The real roots in ascending order, each as often as it is repeated."""
    factors = _factors(polynomial)
    for bits in _precisions():
        with ctx.workprec(bits):
            roots = [(*root, times) for f, times in factors for root in _roots_of(f)]
            roots.sort(key=lambda root: root[1].mid())
            if all(a[1] < b[1] for a, b in pairwise(roots)):
                break
    return [root for root, _, times in roots for _ in range(times)]


def _pair_products(factor: fmpz_poly) -> fmpq_poly:
    """The polynomial whose roots are zᵢzⱼ for i < j, from Newton's identities."""
    degree = factor.degree()
    if degree**5 * factor.height_bits() > MAX_MODULUS_WORK:
        raise LimitError(
            f"the exact modulus of a complex root of degree {degree} is past the limit on work"
        )
    pairs = degree * (degree - 1) // 2
    monic = [fmpq(factor[degree - k], factor[degree]) for k in range(degree + 1)]
    sums = [fmpq(degree)]
    for k in range(1, 2 * pairs + 1):
        earlier = sum(monic[i] * sums[k - i] for i in range(1, min(k, degree + 1)))
        sums.append(-(k * monic[k] if k <= degree else 0) - earlier)
    paired = [(sums[k] ** 2 - sums[2 * k]) / 2 for k in range(pairs + 1)]
    result = [fmpq(1)]
    for k in range(1, pairs + 1):
        result.append(-sum(result[k - i] * paired[i] for i in range(1, k + 1)) / k)
    return fmpq_poly(result[::-1])


def enclosed_modulus(polynomial: fmpq_poly) -> arb:
    """The greatest |z| over the complex roots, at the current precision."""
    moduli = [abs(z) for z, _ in polynomial.numer().complex_roots()]
    return max(m.lower() for m in moduli).union(max(m.upper() for m in moduli))


def greatest_modulus(polynomial: fmpq_poly) -> ExactReal:
    """The greatest |z| over the complex roots; zero if there are none."""
    if not (factors := [f for f, _ in _factors(polynomial)]):
        return fmpq(0)
    # The answer is a root of one of these: ±z for a real z, and √(z·z̄) for any other.
    holders: dict[str, fmpz_poly] = {}
    with ctx.workprec(128):
        greatest = enclosed_modulus(polynomial)
        roots = ((f, z) for f in factors for z, _ in f.complex_roots())
        leaders = {(str(f), z.imag.is_zero()): f for f, z in roots if abs(z).overlaps(greatest)}
    for (_, real), f in leaders.items():
        holder = f * f(fmpz_poly([0, -1])) if real else _pair_products(f)(fmpq_poly([0, 0, 1]))
        holders |= {str(g): g for g, _ in _factors(fmpq_poly(holder))}
    for bits in _precisions():
        with ctx.workprec(bits):
            greatest = enclosed_modulus(polynomial)
            found = [r for g in holders.values() for r, b in _roots_of(g) if b.overlaps(greatest)]
        if len(found) == 1:
            break
    return found[0]


def eigenvalues(matrix: fmpq_mat) -> list[ExactReal]:
    """The real eigenvalues in ascending order, each as often as it is repeated."""
    return real_roots(matrix.charpoly())


def spectral_radius(matrix: fmpq_mat) -> ExactReal:
    """The greatest modulus of an eigenvalue."""
    return greatest_modulus(matrix.charpoly())
