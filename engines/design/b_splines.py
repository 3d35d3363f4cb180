"""B-splines and their roughness on given knots, in double-double.

Knots at quantiles are new in every fit, and rationals would cost several times the rest of a small
one. The Cox–de Boor recurrence is run on the gaps between the knots, so that nothing cancels in its
factors. It is run on absolute values too, which bounds the error of every coefficient.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from flint import fmpq_poly

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.double_double import DoubleDouble, ratios, rounded
from exactgam.engines.arithmetic.double_double_kernels import reciprocal
from exactgam.engines.arithmetic.simd import add_product, kernel, plus, times
from exactgam.engines.design.bases import check_range
from exactgam.engines.design.pieces import Table, lanes, legendre
from exactgam.errors import LimitError

UnitKnots = tuple[tuple[int, ...], int]
"""Knots mapped to the unit domain, as numerators and one denominator: a cheap cache key."""

_POWERS, _SIZES, _FROM_RIGHT, _BERNSTEIN = range(4)
"""A piece's forms: in powers of u, the same with no signs, in powers of u − 1, and Bernstein's."""


@kernel
def _recurrence(gh: Floats, gl: Floats, spans: Integers, hi: Floats, lo: Floats) -> None:
    """Write coefficient k of each span's function a at [form, span, k, a], given the gaps g.

    A function whose support has the lengths L and R beside a span of length h, and W in all, passes
    (L + hu)/W of itself to the next function of the next degree, and the rest to its own.
    """
    degree, shares = hi.shape[2] - 1, np.zeros((6, 2))
    # For each form, the places in `shares` of the rising factor's coefficients, and the falling's.
    places = ((0, 4, 3, 5), (0, 4, 3, 4), (1, 4, 2, 5), (0, 1, 3, 2))
    for s in range(len(spans)):
        i = spans[s]
        for form in range(4):
            hi[form, s, 0, 0] = 1.0
        for d in range(1, degree + 1):
            for a in range(d - 1, -1, -1):
                lh = ll = rh = rl = 0.0
                for j in range(i - d + 1 + a, i):
                    lh, ll = plus(lh, ll, gh[j], gl[j])
                for j in range(i + 1, i + 1 + a):
                    rh, rl = plus(rh, rl, gh[j], gl[j])
                ah, al = plus(lh, ll, gh[i], gl[i])
                bh, bl = plus(rh, rl, gh[i], gl[i])
                wh, wl = plus(ah, al, rh, rl)
                wh, wl = reciprocal(wh, wl)
                lengths = ((lh, ll), (ah, al), (rh, rl), (bh, bl), (gh[i], gl[i]), (-gh[i], -gl[i]))
                for j in range(6):
                    shares[j, 0], shares[j, 1] = times(lengths[j][0], lengths[j][1], wh, wl)
                for form in range(4):
                    for k in range(d - 1, -1, -1):
                        vh, vl = hi[form, s, k, a], lo[form, s, k, a]
                        hi[form, s, k, a] = lo[form, s, k, a] = 0.0
                        for part in range(4):
                            at, j = (form, s, k + part % 2, a + 1 - part // 2), places[form][part]
                            hi[at], lo[at] = add_product(
                                hi[at], lo[at], shares[j, 0], shares[j, 1], vh, vl
                            )


@dataclass(frozen=True, eq=False)
class BSplines:
    """The `table` of some B-splines. `errors` bounds those of its coefficients inside the domain.

    They are counted in double-double roundings of 1.
    """

    table: Table
    errors: Floats

    @classmethod
    def on(cls, unit: UnitKnots, degree: int) -> "BSplines":
        """Those of a full knot vector."""
        (knots, scale), size = unit, len(unit[0]) - degree - 1
        gaps = [b - a for a, b in pairwise(knots)]
        if min(filter(None, gaps)) * 10**280 < max(scale, knots[-1] - knots[0]):
            raise LimitError("the distance between two knots is beyond double precision")
        inside = [i for i in range(degree, size) if gaps[i]]
        spans = np.array([inside[0], *inside, inside[-1]])
        lengths, shape = ratios((gap, scale) for gap in gaps), (4, len(spans), degree + 1)
        forms = DoubleDouble(*np.zeros((2, *shape, lanes(degree + 1))))
        _recurrence(lengths.hi, lengths.lo, spans, forms.hi, forms.lo)
        for part in (forms.hi, forms.lo):  # Outside the domain each function follows its tangent.
            part[_POWERS, -1] = part[_FROM_RIGHT, -1]
            part[_POWERS, :: len(spans) - 1, 2:] = 0.0
        rates = ratios((scale, gaps[i]) for i in spans.tolist())
        # At degree d, a factor has at most 2d + 8 roundings, and the sum that it enters has 5.
        errors = degree * (degree + 14.0) * forms.hi[_SIZES, 1:-1]
        # With no signs, a tangent's value is at most 1, and its slope at most twice the degree.
        worst = max(float(errors.sum(axis=1).max()), degree * (degree + 14.0) * (1 + 2 * degree))
        bernstein = forms.hi[_BERNSTEIN] if degree else None
        table = Table(
            forms[_POWERS], spans - degree, rates, degree + 1, size, bernstein, error=worst
        )
        return cls(table, errors)

    def integral(self, order: int) -> tuple[DoubleDouble, Floats]:
        """F with ∫(f⁽ᵒʳᵈᵉʳ⁾)² = ‖Fθ‖², by Legendre's expansion on each span, and its errors."""
        table, moments = self.table, _moments(self.table.degree, order)
        count, spans, width = moments.shape[0], len(self.errors), table.width

        def by_power(part: Floats) -> Floats:
            return part[:, :, :width].transpose(1, 0, 2).reshape(width, -1)

        rates = table.rates[1:-1]
        weights = rates * (2.0 * np.arange(count)[:, None] + 1)
        for _ in range(2 * order - 2):
            weights = weights * rates
        weights = weights if order else weights / rates / rates
        check_range(weights.hi)
        scales = np.sqrt(weights.hi).repeat(width, axis=1)
        own = (moments @ table.coefficients[1:-1].map(by_power)) * scales
        # The product and the scaling round each term a few more times.
        errors = abs(moments.hi) @ by_power(self.errors) * (2 * scales)
        rows = np.arange(count)[:, None] + count * np.arange(spans).repeat(width)
        columns = (table.first[1:-1, None] + np.arange(width)).ravel()
        whole = np.zeros((3, count * spans, table.size))
        whole[:, rows, columns] = own.hi, own.lo, errors
        return DoubleDouble(whole[0], whole[1]), whole[2]


@lru_cache(maxsize=32)
def _moments(degree: int, order: int) -> DoubleDouble:
    """The inner product on [0, 1] of each Legendre polynomial with a derivative of each power."""
    powers = [fmpq_poly([0] * (k - order) + [math.perm(k, order)]) for k in range(degree + 1)]
    rows = [[(p * q).integral()(1) for q in powers] for p in legendre(degree - order + 1)]
    return rounded(np.array(rows, dtype=object).reshape(len(rows), degree + 1))
