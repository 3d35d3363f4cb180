"""The radial functions Σᵢ δᵢ η(‖x − knotᵢ‖), one for each column δ of `weights`.

Those columns are defined exactly, so that every precision encloses the same functions.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache

from flint import arb, arb_mat, ctx, fmpq

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_DENSE_KNOTS
from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.linalg import (
    identity,
    null_space,
    take,
    vstack,
)
from exactgam.reference.model.marginals import (
    monomials,
)
from exactgam.reference.model.precision import LEAST_BITS, refined
from exactgam.reference.model.thin_plate.eigenspace import Eigenspace, Tie
from exactgam.values.numbers import to_fmpq

Point = tuple[fmpq, ...]

_GUARD_BITS = 64
_CHUNK_ENTRIES = 250_000


class Radial:
    """The radial functions of a spline of some order on some knots. They depend on no data."""

    exact = False

    def __init__(
        self, knots: tuple[Point, ...], order: int, exponents: Sequence[Sequence[int]], k: int
    ) -> None:
        self.knots, self.order, self.k, self.variables = knots, order, k, len(knots[0])
        self.polynomials = monomials(knots, exponents).transpose()
        if self.polynomials.rank() < len(exponents):
            raise InputError(
                f"a polynomial of degree below {order} is zero at every knot, as when the knots "
                "lie on one line, so they define no spline"
            )
        if k < len(knots):
            with ctx.workprec(LEAST_BITS):
                self._eigenspace = Eigenspace(lambda: self.energy, k)

    @property
    def _factor(self) -> arb:
        m, d = self.order, self.variables
        common = arb.pi() ** fmpq(d, 2) * math.factorial(m - 1) * 4**m
        if d % 2:
            return arb(fmpq(d, 2) - m).gamma() / common
        # The usual factor has 2^(2m−1) and multiplies log r. This one multiplies log r².
        return (-1) ** (m + 1 + d // 2) / (common * math.factorial(m - d // 2))

    def _profile(self, point: Point, knot: Point) -> arb:
        """η without its constant factor."""
        power = 2 * self.order - self.variables
        if self.variables == 1:
            return arb(abs(point[0] - knot[0])) ** power
        if not (square := sum((a - b) ** 2 for a, b in zip(point, knot, strict=True))):
            return arb(0)
        ball = arb(square)
        return ball ** (power // 2) * (ball.sqrt() if power % 2 else ball.log())

    def _slope(self, point: Point, knot: Point) -> arb:
        """The derivative of `_profile` in one variable; from the right where it has a corner."""
        power, offset = 2 * self.order - 1, point[0] - knot[0]
        return arb(offset) ** (power - 1) * (power if offset >= 0 else -power)

    @refined
    def energy(self) -> arb_mat:
        """E, the values of η between the knots."""
        with ctx.workprec(ctx.prec + _GUARD_BITS):
            matrix = arb_mat(len(self.knots), len(self.knots))
            for i, point in enumerate(self.knots):
                for j in range(i):
                    matrix[i, j] = matrix[j, i] = self._profile(point, self.knots[j])
            return matrix * self._factor

    @cached_property
    def _free(self) -> list[int]:
        """The eigenvectors whose shares in δ are free. Tᵀδ = 0 fixes those of the pivots."""
        with ctx.workprec(LEAST_BITS):
            rows, free = (self.polynomials * self._eigenspace.guide).tolist(), list(range(self.k))
            while rows:
                row = rows.pop()
                pivot = max(free, key=lambda j: abs(row[j]).mid())
                free.remove(pivot)
                shares = [other[pivot] / row[pivot] for other in rows]
                pairs = zip(shares, rows, strict=True)
                rows = [[a - s * b for a, b in zip(other, row, strict=True)] for s, other in pairs]
        return free

    @refined
    def weights(self) -> arb_mat:
        """The δ that have Tᵀδ = 0 and, for a regression spline, lie in the eigenspace.

        Each of the latter has a product of 1 with one free column of the eigenspace's guide, and
        of 0 with the others.
        """
        if self.k == len(self.knots):
            return arb_mat(null_space(self.polynomials))
        basis, guide = self._eigenspace.enclose(), take(self._eigenspace.guide, None, self._free)
        conditions = vstack([arb_mat(self.polynomials), guide.transpose()]) * basis
        units = take(identity(self.k), None, range(self.polynomials.nrows(), self.k))
        try:
            return basis * conditions.solve(units)
        except ZeroDivisionError:
            if ctx.prec < 4 * LEAST_BITS:
                raise Imprecise from None
            raise Undecided(
                f"the first {self.k} eigenvectors seem orthogonal to a polynomial, as symmetric "
                "knots can make them, so they define no spline: choose another k"
            ) from None

    @refined
    def at_knots(self) -> arb_mat:
        """The radial functions' values at the knots."""
        return self.energy * self.weights

    @cached_property
    def _places(self) -> dict[str, int]:
        # Text hashes far faster than FLINT's rationals do.
        return {str(knot): i for i, knot in enumerate(self.knots)}

    def at(self, points: Sequence[Point], slopes: bool = False) -> list[list[arb]]:
        """The radial functions' values, or their derivatives, one row for each point."""
        keys = list(map(str, points))
        known = {} if slopes else dict(zip(self._places, self.at_knots.tolist(), strict=True))
        others = [(k, p) for k, p in dict(zip(keys, points, strict=True)).items() if k not in known]
        value, step = self._slope if slopes else self._profile, _CHUNK_ENTRIES // len(self.knots)
        for start in range(0, len(others), step):
            chunk = dict(others[start : start + step])
            profiles = arb_mat([[value(p, knot) for knot in self.knots] for p in chunk.values()])
            known.update(zip(chunk, (profiles * self.weights * self._factor).tolist(), strict=True))
        return [known[key] for key in keys]


@lru_cache(maxsize=8)
def radial_functions(
    knots: tuple[tuple[Fraction, ...], ...],
    order: int,
    exponents: tuple[tuple[int, ...], ...],
    k: int,
) -> Radial:
    """The radial functions of rank k. Terms and problems with the same knots share them."""
    if len(knots) > MAX_DENSE_KNOTS:
        raise LimitError(
            f"{len(knots):,} knots are past the reference's limit of {MAX_DENSE_KNOTS:,}: "
            "give fewer `knots`"
        )
    try:
        return Radial(tuple(tuple(map(to_fmpq, knot)) for knot in knots), order, exponents, k)
    except Tie as tie:
        choices = " or ".join(f"k = {j}" for j in (tie.below, tie.above) if j > len(exponents))
        raise InputError(
            f"eigenvalues {k} and {k + 1} are tied, as on a regular grid, so no one spline has "
            f"rank {k}: take {choices}"
        ) from None
