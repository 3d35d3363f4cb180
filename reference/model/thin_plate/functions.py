"""The working functions of a thin plate term: rational monomials, and then radial functions."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from flint import arb_mat, fmpq_mat

from exactgam.errors import InputError, within
from exactgam.penalties import Penalty
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    block_diagonal,
    column,
    hstack,
    sparse,
    take,
    vstack,
)
from exactgam.reference.model.marginals import (
    Entry,
    Marginal,
    Row,
    TableColumns,
    marginal_of,
    monomials,
    points_of,
)
from exactgam.reference.model.precision import refined
from exactgam.reference.model.thin_plate.radial import Point, radial_functions
from exactgam.terms import ThinPlate


class ThinPlateFunctions(Marginal):
    """The monomials in x less its mean, and then the radial functions.

    A constraint or a `trend` penalty has rational null spaces only if it does not see the radial
    functions. So they are taken less their least-squares fit, over the training rows, by the first
    `orthogonal_to` monomials.
    """

    declares_coefficients = False

    def __init__(self, term: ThinPlate, training: TableColumns) -> None:
        self.term, self.size, self.count = term, term.basis_size, term.polynomials
        self.irrational = range(self.count, self.size)
        with within(term.label):
            self.radial = radial_functions(term.knots or (), term.order, term.exponents, self.size)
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

    def rows(self, table: TableColumns) -> list[Row]:
        if (points := points_of(table, self.term.x)) == self.training:
            return self._rows(self._training_monomials, self._training_radial)
        polynomials = self._monomials(points, self.term.exponents)
        return self._rows(polynomials, arb_mat(self.radial.at(points)))

    def slopes(self, table: TableColumns) -> list[Row] | None:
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
