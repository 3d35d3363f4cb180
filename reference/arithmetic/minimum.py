"""A proven local minimum of a smooth function of one number.

Newton's method, kept inside a bracket, finds a point x. If f″ > 0 on a ball X about x, and
x − f′(x)/f″(X) lies in X, then that set holds a zero of f′, which is a strict local minimum.
"""

from collections.abc import Callable

from flint import arb, ctx

from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.jets import Jet

_MOST_STEPS = 400


def local_minimum(
    function: Callable[[Jet], Jet], start: arb, ends: tuple[arb, arb] | None = None
) -> arb:
    """A ball that holds a local minimiser, downhill from `start`.

    The argument should be on a scale, such as a logarithm's, on which 1 is a moderate step. If the
    function is proven to rise inwards from one of the `ends`, that very object is returned.

    >>> round(float(local_minimum(lambda x: x.exp() - 2 * x, arb(5))), 9)
    0.693147181
    """
    low, high = (arb.neg_inf(), arb.pos_inf())
    point, longest, small = start.mid(), arb(1), arb(2) ** -(ctx.prec // 2)
    for _ in range(_MOST_STEPS):
        for end, inward in zip(ends or (), (1, -1), strict=False):
            if not inward * (point - end) > 0:
                if inward * function(Jet(end, arb(1))).first > 0:
                    return end
                point = end.mid()
        at = function(Jet(point, arb(1)))
        if not (at.first.is_finite() and at.second.is_finite()):
            raise Imprecise
        step = -at.first / at.second
        if at.first.contains(0) or (at.second > 0 and abs(step) < small):
            found = _enclose(function, point, at.first, step)
            if ends and not ends[0] < found < ends[1]:
                raise Imprecise
            return found
        low, high = (point, high) if at.first < 0 else (low, point)
        if high - low < small * small.sqrt():
            break  # The slope jumps over zero.
        if not (at.second > 0 and abs(step) < longest):
            step, longest = -at.first.sgn() * longest, 2 * longest
        point = (point + step).mid()
        if not low < point < high:
            point = ((low + high) / 2).mid()
    raise Undecided("the search for a scale or a family's parameter found no smooth minimum")


def _enclose(function: Callable[[Jet], Jet], point: arb, slope: arb, step: arb) -> arb:
    around = arb(0, (4 * abs(step) + arb(2) ** -ctx.prec).abs_upper())
    if not around < 1:
        raise Imprecise
    curvature = function(Jet(point + around, arb(1))).second
    if not (curvature > 0 and around.contains(step := -slope / curvature)):
        raise Imprecise
    return point + step
