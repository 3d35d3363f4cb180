"""Thin plate splines, in balls. `exactgam.terms.ThinPlate` has the definition.

The working functions are the monomials, which are rational, and then the radial functions
Σᵢ δᵢ η(‖x − knotᵢ‖), one for each column δ of `weights`. Those columns are defined exactly, so
that every precision encloses the same functions.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from exactgam.errors import InputError, LimitError, within
from exactgam.limits import MAX_DENSE_KNOTS
from exactgam.penalties import Penalty
from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    block_diagonal,
    column,
    hstack,
    identity,
    null_space,
    sparse,
    take,
    vstack,
)
from exactgam.reference.model.eigenspace import Eigenspace, Tie
from exactgam.reference.model.marginals import (
    Entry,
    Marginal,
    Row,
    Table,
    marginal_of,
    monomials,
    points_of,
)
from exactgam.reference.model.precision import LEAST_BITS, refined
from exactgam.terms import ThinPlate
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
    def _eigenspace(self) -> Eigenspace:
        with ctx.workprec(LEAST_BITS):
            return Eigenspace(lambda: self.energy, self.k)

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
def _radial(term: ThinPlate) -> Radial:
    knots = tuple(tuple(map(to_fmpq, knot)) for knot in term.knots or ())
    if len(knots) > MAX_DENSE_KNOTS:
        raise LimitError(
            f"{len(knots):,} knots are past the reference's limit of {MAX_DENSE_KNOTS:,}: "
            "give fewer `knots`"
        )
    radial = Radial(knots, term.order, term.exponents, term.basis_size)
    try:
        if term.basis_size < len(knots):
            _ = radial._eigenspace
    except Tie as tie:
        choices = " or ".join(f"k = {k}" for k in (tie.below, tie.above) if k > term.polynomials)
        raise InputError(
            f"eigenvalues {term.k} and {term.basis_size + 1} are tied, as on a regular grid, so "
            f"no one spline has rank {term.k}: take {choices}"
        ) from None
    return radial


class ThinPlateFunctions(Marginal):
    """The monomials in x less its mean, and then the radial functions.

    A constraint or a `trend` penalty has rational null spaces only if it does not see the radial
    functions. So they are taken less their least-squares fit, over the training rows, by the first
    `orthogonal_to` monomials.
    """

    declares_coefficients = False

    def __init__(self, term: ThinPlate, training: Table) -> None:
        self.term, self.size, self.count = term, term.basis_size, term.polynomials
        self.irrational = range(self.count, self.size)
        with within(term.label):
            keys = {"x": term.x, "m": term.m, "k": term.k, "knots": term.knots}
            self.radial = _radial(ThinPlate.model_construct(**keys))
        trends = any(penalty.form.trend is not None for penalty in term.term_penalties)
        self.orthogonal_to = self.count if trends else int(term.sums_to_zero)
        self.training = points_of(training, term.x)
        self.centre = [sum(values) / len(values) for values in zip(*self.training, strict=True)]

    def _monomials(self, points: Sequence[Point], exponents: Sequence[Sequence[int]]) -> fmpq_mat:
        centred = [[a - b for a, b in zip(point, self.centre, strict=True)] for point in points]
        return monomials(centred, exponents)

    @cached_property
    def _training_monomials(self) -> fmpq_mat:
        return self._monomials(self.training, self.term.exponents)

    @refined
    def _training_radial(self) -> arb_mat:
        return arb_mat(self.radial.at(self.training))

    @refined
    def _removed(self) -> arb_mat:
        """The coefficients of the polynomial that is taken from each radial function."""
        rest = arb_mat(self.count - self.orthogonal_to, len(self.irrational))
        if not self.orthogonal_to:
            return rest
        part = take(self._training_monomials, None, range(self.orthogonal_to))
        if not (square := part.transpose() * part).det():
            raise InputError(f"{self.term.label}: the rows are too few to tell its trends apart")
        return vstack([square.inv() * (part.transpose() * self._training_radial), rest])

    def _rows(self, polynomials: fmpq_mat, radial: arb_mat) -> list[Row]:
        radial = radial - polynomials * self._removed
        pairs = zip(polynomials.tolist(), radial.tolist(), strict=True)
        return [list(enumerate(left + right)) for left, right in pairs]

    def rows(self, table: Table) -> list[Row]:
        if (points := points_of(table, self.term.x)) == self.training:
            return self._rows(self._training_monomials, self._training_radial)
        polynomials = self._monomials(points, self.term.exponents)
        return self._rows(polynomials, arb_mat(self.radial.at(points)))

    def slopes(self, table: Table) -> list[Row] | None:
        if len(self.term.x) > 1:
            return None
        points = points_of(table, self.term.x)
        derive = sparse(self.count, self.count, ((j - 1, j, j) for j in range(1, self.count)))
        polynomials = self._monomials(points, self.term.exponents) * derive
        return self._rows(polynomials, arb_mat(self.radial.at(points, slopes=True)))

    @property
    def constant(self) -> fmpq_mat:
        return column([1] + [0] * (self.size - 1))

    def metric(self) -> Iterable[Entry]:
        polynomials, radial, rows = (
            self._training_monomials,
            self._training_radial,
            len(self.training),
        )
        squares = polynomials.transpose() * polynomials / rows
        squares = sparse(
            self.count, self.count, ((j, j, squares[j, j] or 1) for j in range(self.count))
        )
        cross = -squares * self._removed
        own = radial.transpose() * radial / rows - self._removed.transpose() * cross
        entries: list[Entry] = [(j, j, squares[j, j]) for j in range(self.count)]
        lower = hstack([cross.transpose(), own])
        for i, line in enumerate(lower.tolist(), self.count):
            entries += [(i, j, value) for j, value in enumerate(line[: i + 1])]
            entries += [(j, i, value) for j, value in enumerate(line[:i])]
        return entries

    def omega(self, form: Penalty) -> Matrix:
        energy = self.radial.weights.transpose() * self.radial.at_knots
        return block_diagonal([fmpq_mat(self.count, self.count), energy])


marginal_of.register(ThinPlate, ThinPlateFunctions)
