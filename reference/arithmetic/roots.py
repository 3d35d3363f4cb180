"""Every positive root of a polynomial in balls, isolated by Descartes' rule of signs."""

from collections.abc import Iterator
from itertools import pairwise

from flint import arb, arb_poly, ctx

from exactgam.reference.arithmetic.balls import Imprecise


def _bound(coefficients: list[arb]) -> arb:
    """A number above the modulus of every root (Fujiwara)."""
    *rest, lead = coefficients
    ratios = ((c / lead).abs_upper() for c in reversed(rest))
    return (4 * max([arb(1), *(r.root(k).upper() for k, r in enumerate(ratios, 1))])).upper()


def _between(low: arb, high: arb) -> arb:
    """A point at which to bisect in log t. It is off the middle, which is more often a root."""
    return (low * (high / low) ** (arb(12) / 25 + arb.pi() / 1000)).mid()


def _changes(polynomial: arb_poly, low: arb, high: arb) -> int | None:
    """Descartes' count for the interval, which is the number of roots if it is 0 or 1."""
    moved = polynomial(arb_poly([low, high - low]))
    signs = arb_poly(moved.coeffs()[::-1])(arb_poly([1, 1])).coeffs()
    if any(not (c > 0 or c < 0) for c in signs):
        return None
    return sum((a > 0) != (b > 0) for a, b in pairwise(signs))


def _isolate(polynomial: arb_poly, low: arb, high: arb) -> Iterator[arb]:
    waiting, least = [(low, high)], 1 + arb(2) ** -(ctx.prec // 4)
    while waiting:
        low, high = waiting.pop()
        if (changes := _changes(polynomial, low, high)) == 1:
            yield _narrow(polynomial, low, high)
        elif changes != 0:
            if not high / low > least or polynomial(middle := _between(low, high)).contains(0):
                raise Imprecise
            waiting += [(middle, high), (low, middle)]


def _narrow(polynomial: arb_poly, low: arb, high: arb) -> arb:
    """The one root in an interval, by bisection and then by interval Newton."""
    if not ((rising := polynomial(low) < 0) or polynomial(low) > 0):
        raise Imprecise
    derivative = polynomial.derivative()
    while low < (middle := _between(low, high)) < high:
        value, slope = polynomial(middle), derivative(low.union(high))
        if (root := middle - value / slope).is_finite():
            low, high = max(low, root.lower()), min(high, root.upper())
        if not (value > 0 or value < 0):
            break
        if (value > 0) == rising:
            high = min(high, middle)
        else:
            low = max(low, middle)
    return low.union(high)


def positive_roots(polynomial: arb_poly) -> list[arb]:
    """Balls that hold one positive root each, and all of them, in ascending order.

    The zero polynomial gives none. A repeated root is `Imprecise` at every precision.
    """
    coefficients = polynomial.coeffs()
    while coefficients and coefficients[0] == 0:
        del coefficients[0]
    if not coefficients:
        return []
    if coefficients[0].contains(0) or coefficients[-1].contains(0):
        raise Imprecise
    low, high = (1 / _bound(coefficients[::-1])).lower(), _bound(coefficients)
    return list(_isolate(arb_poly(coefficients), low, high))
