"""A margin's exact means, norm and penalties, as boxes over its free coefficients."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double_double
from exactgam.engines.certificate import boxes
from exactgam.engines.certificate.boxes import Box, lengths, require, whitener
from exactgam.engines.certificate.evidence import FLOOR
from exactgam.engines.certificate.terms import values
from exactgam.engines.certificate.terms.values import Seen, spline_of, values_of
from exactgam.engines.data import moments, passes
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.bases import Margin
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.design.roughness import is_ridge, roughness
from exactgam.engines.design.spectra import Moments, stretch
from exactgam.engines.solvers.objective import Objective
from exactgam.penalties import Penalty
from exactgam.terms import BaseTerm
from exactgam.terms.thin_plate import monomial_exponents

NO_SUBSPACE = "the functions that its constraint or its penalties leave free are not proven"


class Root(NamedTuple):
    """A form is within a factor 1 ± `error` of `scale`·‖Rθ‖², for some R in `rows`.

    Here and below, None stands for the identity.
    """

    rows: Box | None
    error: float = 0.0
    scale: Fraction = Fraction(1)


def times(a: Box | None, b: Box) -> Box:
    """A product."""
    return b if a is None else a @ b


def confined(space: Box, equation: Box) -> Box:
    """A basis of the part of a space that meets one equation, which the space as a whole does not.

    A multiple of one column is taken from the others: the first if it will do, since where there
    is a constant function it comes first.
    """
    row = equation @ space
    if not (sizes := abs(row.mid.hi[0])).size:
        return space
    pivot = 0 if sizes[0] > 1e-3 * sizes.max() else int(sizes.argmax())
    require(sizes[pivot] > 1e6 * row.rad[0, pivot], NO_SUBSPACE)
    others = np.arange(len(sizes)) != pivot
    return space[:, others] - space[:, [pivot]] @ (row[:, [pivot]].inverse() @ row[:, others])


def projection(space: Box) -> tuple[Box, float]:
    """The `rows` and the `error` of the squared length of the projection on a space."""
    whiten, error = whitener(space.T @ space)
    return (space @ whiten).T, error


def _sums(reader: Reader, chunk: Chunk) -> tuple[DoubleDouble]:
    ones = chunk.xp.ones(chunk.size)
    return (chunk.products(reader, ones, ones, True),)


class Averages:
    """Means over the training rows of the products of some margins, and of monomials after them."""

    def __init__(
        self, objective: Objective, term: int, margins: Sequence[Margin], rows: Sequence[Seen],
        stored: Moments,
    ) -> None:  # fmt: skip
        self._objective, self._term, self._margins, self._rows = objective, term, margins, rows
        self._stored, self.values = stored, values.product(list(map(values_of, margins, rows)))
        # The last part allows for a mean that was set to zero because it was lost in rounding.
        self._rounding = (2 * self.values.roundings + objective.all_rows + 4096) * DD_EPSILON

    @cached_property
    def _found(self) -> Moments:
        """The fit's own, unless it may have taken them in doubles."""
        if all(own.measured is None for own in self._rows):
            return self._stored
        gram, size = self._stored.get("gram"), len(self.values.sizes)
        reader = moments.probe_of(
            self._term, self._margins, gram.shape[0] - size if gram else 0
        ).reader
        (sums,) = self._objective.rows.fold(partial(_sums, reader), passes.add, reader.plan)
        sums = sums / self._objective.all_rows
        return {"means": sums[0, :size], "gram": sums[1:] + sums[1:].T}

    @cached_property
    def means(self) -> Box:
        """A row, for the exact raw functions."""
        own = self.values
        return Box.of(self._found["means"][None], self._rounding * own.sizes + own.drift)

    def gram(self, count: int) -> Box:
        """For the raw functions before their drift, and `count` monomials."""
        margin, ranges = self._margins[0], np.array(self._rows[0].ranges)
        origin = np.array([float(x) for x in margin.origin or (0,) * len(ranges)])[:, None]
        far = (abs(ranges) + abs(origin)).max(axis=1) / float(margin.length)
        reach = abs(ranges - origin).max(axis=1) / float(margin.length) + 4 * EPSILON * far
        exponents = np.array(monomial_exponents(len(ranges), count))
        sizes = np.append(self.values.sizes, (reach**exponents).prod(axis=1))
        roundings = 16 * (exponents @ (far / np.maximum(reach, 1e-300) + 1)).max()
        errors = (self._rounding + roundings * DD_EPSILON) * np.outer(sizes, sizes) + FLOOR
        return Box.of(self._found["gram"][: len(sizes), : len(sizes)], errors)


class ExactMargin:
    """One margin of a term, with the `rows` that it was fitted to."""

    def __init__(
        self, objective: Objective, term: int, place: int, declared: BaseTerm, rows: Seen
    ) -> None:
        own = objective.layout.bases[term]
        self.margin, self._stored = own.own[place], own.stored_by_margin[place]
        self.basis, self.size, self.rows = self.margin.basis, self.margin.basis.size, rows
        self._nodes, self._spline = declared.nodes, spline_of(self.margin)
        self._sums_to_zero = own.is_product and declared.sums_to_zero
        self._averages = Averages(objective, term, [self.margin], [rows], self._stored)
        self.to_raw = None if self.basis.to_raw is None else Box.rounded(self.basis.to_raw)

    def _on_free(self, rows: Box) -> Box:
        return rows if self.to_raw is None else rows @ self.to_raw

    @cached_property
    def declared_norm(self) -> Box | None:
        """R, such that ‖Rθ‖ is the length of the declared coefficients."""
        if (spline := self._spline) is None:
            return None if self.basis.to_declared is None else Box.rounded(self.basis.to_declared)
        part, size = spline.polynomial_part, self.size
        gram, count = self._averages.gram(part.shape[0]), part.shape[0]
        radial = boxes.concatenate([Box.of(np.eye(size)), -part])[:, count:]
        drift = np.broadcast_to(self._averages.values.drift, size)[count:]
        whiten, error = whitener(radial.T @ gram @ radial, drift)
        root = whiten.inverse()
        root = Box.of(root, error * lengths(root.size))  # Some (I + Θ)R with ‖Θ‖ ≤ ε is a root.
        powers, variables = gram[size:, size:], len(self.margin.columns)
        means = powers[0, 1 : 1 + variables] if count > 1 else Box.of(np.zeros(variables))
        centred = _shift(-means, count)
        squares = (centred.T @ powers @ centred).map(np.diagonal)
        require((squares.mid.hi > 1e6 * squares.rad).all())
        scales = np.sqrt(squares.mid.hi)
        monomials = Box.of(scales, squares.rad / scales + 2 * EPSILON * scales)[:, None]
        root = root.map(lambda rows: np.pad(rows, ((0, 0), (count, 0))))
        return boxes.concatenate([monomials * (_shift(means, count) @ part), root])

    @cached_property
    def product_norm(self) -> Box | None:
        """What stands for the identity in a tensor's penalties."""
        if not self._nodes:
            return self.declared_norm
        ends = (float(min(self._nodes)), float(max(self._nodes)))
        own = values_of(self.margin, Seen([ends], inexact=True))
        errors = (own.roundings + len(self._nodes) + 8) * DD_EPSILON * own.sizes + own.drift
        return self._on_free(Box.of(self._stored["nodes"], errors))

    def _null(self, form: Penalty) -> Box:
        """A basis of ker Ω, for a form on a derivative or on the coefficients."""
        if is_ridge(self.basis, form):
            return Box.of(np.zeros((self.size, 0)))
        return Box.rounded(roughness(self.basis, form).null)

    def _trend(self, degree: int) -> Root:
        gram, size = self._averages.gram(degree + 1), self.margin.raw_size
        inverse, spread = gram[size:, size:].inverse(), np.sqrt(gram.size.diagonal()[size:, None])
        whiten, error = whitener(inverse[-1:, -1:])
        products = Box.of(gram[size:, :size], spread * self._averages.values.drift)
        return Root(self._on_free(whiten @ inverse[-1:] @ products), error)

    def roots(self, form: Penalty) -> list[Root]:
        """Forms whose sum is a penalty."""
        if form.trend is not None:
            return [self._trend(form.trend)]
        if is_ridge(self.basis, form):
            return [Root(None)]
        if self._spline:
            found = Root(self._spline.root, self._spline.error, stretch(self.margin, form))
        else:  # Each row has a weight, which was rounded to a double, and so was its root.
            own = roughness(self.basis, form)
            rows = Box.of(
                Box.rounded(own.root), 0.0 if own.errors is None else DD_EPSILON * own.errors
            )
            found = Root(rows, 4 * EPSILON, stretch(self.margin, form))
        if not form.shrink:
            return [found]
        rows, error = projection(times(norm := self.declared_norm, self._null(form)))
        return [found, Root(rows if norm is None else rows @ norm, error, form.shrink)]

    def kernel(self, forms: Sequence[Penalty]) -> Box | None:
        """A basis of the functions that meet the margin's constraint and escape some penalties."""
        if not (forms or self._sums_to_zero):
            return None
        if any(form.shrink for form in forms):
            return Box.of(np.zeros((self.size, 0)))
        spaces = [self._null(form) for form in forms if form.trend is None]
        spaces = [space for space in spaces if not space.shape[1]][:1] or spaces
        require(len(spaces) < 2, NO_SUBSPACE)
        space = spaces[0] if spaces else Box.of(np.eye(self.size))
        degrees = {form.trend for form in forms} - {None}
        if self._sums_to_zero and 0 not in degrees:  # The trend 0 is the mean.
            space = confined(space, self._on_free(self._averages.means))
        for degree in sorted(degree for degree in degrees if degree is not None):
            row = self._trend(degree).rows
            assert row is not None
            space = confined(space, row)
        return space


def _shift(offsets: Box, count: int) -> Box:
    """Column j holds the coefficients of monomial j of t + `offsets`, on the monomials of t."""
    exponents = monomial_exponents(offsets.shape[0], count)
    counts: Floats = np.zeros((count, count))
    for (i, low), (j, high) in product(enumerate(exponents), repeat=2):
        counts[i, j] = math.prod(map(math.comb, high, low))
    matrix = Box.of(counts)
    for axis, powers in enumerate(np.transpose(exponents)):
        for step in range(powers.max()):
            needed = 1.0 * (powers - powers[:, None] > step)
            matrix = matrix * (offsets[axis] * needed + to_double_double(1 - needed))
    return matrix
