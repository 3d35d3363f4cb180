"""Thin plate splines, as `terms.ThinPlate` defines them.

The raw functions are the monomials and then the radial functions, made orthonormal over the knots.
In one variable they are piecewise polynomials, so a row costs the same for any number of knots.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from exactgam.engines.arithmetic import memory, rational, threads
from exactgam.engines.arithmetic.arrays import EPSILON, Floats, Integers, Numbers
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    cholesky,
    concatenate,
    invert_upper,
    rounded,
    to_double,
    to_double_double,
)
from exactgam.engines.design import multipole, radial
from exactgam.engines.design.bases import Basis, Margin, Roughness, RowMap, Setting, margin_of
from exactgam.engines.design.eigenbasis import identity, orthonormal, solutions
from exactgam.engines.design.pieces import Roundings, Table, lanes
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_DENSE_KNOTS, MAX_THIN_PLATE_KNOTS
from exactgam.terms import ThinPlate
from exactgam.terms.thin_plate import monomial_exponents

Part = TypeVar("Part")

_RUN = 256
_TIE = 1e-10
"""Eigenvalues this close, relative to their size, count as equal. The knots of a grid are often
rounded, and the choice between such eigenvectors would then rest on that rounding."""


@dataclass(frozen=True, eq=False)
class Monomials(RowMap):
    """The first `size` monomials in (x − `origin`)/`length`, or their derivatives along an axis."""

    size: int
    origin: DoubleDouble
    length: DoubleDouble
    axis: int = 0
    order: int = 0

    @classmethod
    def on(cls, size: int, origin: Sequence[Fraction], length: Fraction) -> "Monomials":
        return cls(size, rounded(origin)[:, None], rounded([length]))

    def unit(self, x: DoubleDouble) -> DoubleDouble:
        return (x - self.origin) / self.length

    def at(self, t: DoubleDouble) -> DoubleDouble:
        """The values, and the derivatives in t, at points that are in units already."""
        values = to_double_double(np.ones((self.size, t.shape[1])))
        for row, exponents in enumerate(monomial_exponents(t.shape[0], self.size)):
            values.hi[row] = math.perm(exponents[self.axis], self.order)
            for axis, exponent in enumerate(exponents):
                for _ in range(exponent - self.order * (axis == self.axis)):
                    values[row] = values[row] * t[axis]
        return values

    def evaluate(self, x: DoubleDouble, precise: bool) -> Numbers:
        return self.at(self.unit(x))


class _Functions(NamedTuple):
    """The raw functions, one to a column, with x in units of the knots' extent."""

    weights: DoubleDouble
    """Of the radial function at each knot."""
    polynomial: DoubleDouble
    """Of each monomial."""
    polynomial_part: DoubleDouble
    """The same, if the logarithm is taken in the units of x, as it is declared."""
    root: DoubleDouble
    """Of the penalty."""


@dataclass(frozen=True, eq=False)
class _Surface(RowMap):
    """The raw functions in two or three variables."""

    size: int
    monomials: Monomials
    knots: DoubleDouble
    power: int
    functions: _Functions

    @property
    def cost(self) -> int:  # type: ignore[override]
        return self.knots.shape[1]

    @property
    def quick(self) -> bool:  # type: ignore[override]
        """Whether far knots are summed as a series. With many functions it takes much memory."""
        plane = self.knots.shape[0] == self.power == 2
        return plane and self.cost >= MAX_DENSE_KNOTS and self.size <= 400

    @cached_property
    def _cells(self) -> multipole.Cells:
        if self.quick:
            return multipole.cells_of(self.knots, self.functions.weights, self.functions.polynomial)
        return multipole.one_cell(self.knots.hi, self.size)

    def __getstate__(self) -> dict[str, object]:
        """The cells are large, and soon made again."""
        return {name: value for name, value in vars(self).items() if name != "_cells"}

    @cached_property
    def roundings(self) -> Roundings:  # type: ignore[override]
        """The weights are large and cancel, so this is measured, between some pairs of knots.

        It is counted for one function, since the functions' roundings are independent.
        """
        t = self.knots.hi[:, np.argsort((self.knots.hi**2).sum(axis=0))]
        some = np.linspace(1, self.cost - 1, 48).astype(int)
        points = to_double_double(0.75 * t[:, some] + 0.25 * t[:, some - 1])
        x = points * self.monomials.length + self.monomials.origin
        rough, exact = (to_double(self.evaluate(x, precise)) for precise in (False, True))
        errors = np.linalg.norm(rough - exact, axis=0) / np.linalg.norm(exact, axis=0) / EPSILON
        return Roundings(float(4 + errors.max() / math.sqrt(self.size)), of_each_value=False)

    def _radial_part(self, t: DoubleDouble) -> DoubleDouble:
        axis, order = self.monomials.axis, self.monomials.order
        block = max(1, (1 << 18) // self.cost)
        blocks = (t[:, begin : begin + block] for begin in range(0, t.shape[1], block))
        values = (radial.precise_values(b, self.knots, self.power, 0, axis, order) for b in blocks)
        return concatenate([own @ self.functions.weights for own in values]).T

    def evaluate(self, x: DoubleDouble, precise: bool) -> Numbers:
        t, own = self.monomials.unit(x), self.functions
        if precise or self.monomials.order:
            values = self._radial_part(t) + own.polynomial.T @ self.monomials.at(t)
            for _ in range(self.monomials.order):
                values = values / self.monomials.length
            return values
        sums = multipole.weighted_sums(t.hi, self.power, own.weights.hi, self._cells)
        if not self.quick:  # The series has the polynomial in it.
            sums += self.monomials.at(t).hi.T @ own.polynomial.hi
        # Far from the knots the radial functions are large, and cancel all the more.
        if (far := (abs(t.hi) > multipole.REACH).any(axis=0)).any():
            sums[far] = to_double(self.evaluate(x[:, far], True)).T
        return sums.T

    def derivative(self, axis: int, order: int) -> RowMap:
        return replace(self, monomials=replace(self.monomials, axis=axis, order=order))


def _shared(work: Callable[[slice], Part], knots: int) -> list[Part]:
    """What `work` gives for each run of some knots, in order. The runs are shared among threads."""
    runs = [slice(start, start + _RUN) for start in range(0, knots, _RUN)]
    return threads.merged(lambda k: [work(runs[k])], operator.add, len(runs), threads.cores())


class _Knots:
    """The knots, in units that make their extent about 1."""

    def __init__(self, knots: tuple[tuple[Fraction, ...], ...], order: int) -> None:
        self.variables, self.order = len(knots[0]), order
        self.power = 2 * order - self.variables
        self.sorted = sorted(knots) if self.variables == 1 else knots
        x = rounded(np.array(self.sorted, dtype=object).T)
        if self.variables == 1:
            self.origin, self.length = self.sorted[0], self.sorted[-1][0] - self.sorted[0][0]
            self.doublings = 0
        else:
            self.origin = tuple(map(Fraction, np.median(x.hi, axis=1).tolist()))
            self.doublings = math.frexp(np.ptp(x.hi, axis=1).max())[1]
            self.length = Fraction(2) ** self.doublings
        count = math.comb(order + self.variables - 1, self.variables)
        self.monomials = Monomials.on(count, self.origin, self.length)
        self.t = self.monomials.unit(x)
        self.gaps = self.t[0, 1:] - self.t[0, :-1]

    @cached_property
    def breaks(self) -> tuple[list[Fraction], Integers]:
        """In one variable, the knots with wide gaps cut up, and the knots' places among them.

        Across a wide gap a function can fall from a large value to a small one, and its terms
        would cancel.
        """
        breaks, places = [self.sorted[0][0]], [0]
        for (knot,), count in zip(
            self.sorted[1:], np.ceil(64 * self.gaps.hi).tolist(), strict=True
        ):
            if count > 1:
                start, width = breaks[-1], (knot - breaks[-1]) / int(count)
                breaks += [start + i * width for i in range(1, int(count))]
            places.append(len(breaks))
            breaks.append(knot)
        return breaks, np.array(places)

    @cached_property
    def matrix(self) -> DoubleDouble:
        """E, up to a factor."""
        t, power, doublings = self.t, self.power, self.doublings
        return concatenate(
            _shared(lambda s: radial.precise_values(t[:, s], t, power, doublings), t.shape[1])
        )

    def times(self, weights: Numbers) -> DoubleDouble:
        """E·weights."""
        if self.variables > 1:
            rows, matrix = to_double_double(weights).T, self.matrix
            return concatenate(_shared(lambda s: rows @ matrix[:, s], matrix.shape[1]), axis=1).T
        return radial.line_product(self.gaps, to_double_double(weights), self.power)

    def roughly_times(self, weights: Floats) -> Floats:
        if self.variables == 1:
            return self.times(weights).hi
        matrix = self.matrix.hi
        return np.vstack(_shared(lambda s: matrix[s] @ weights, len(matrix)))

    @property
    def factor(self) -> float:
        """The radial function η, divided by rⁿ or by rⁿ log r."""
        m, half = self.order, self.variables / 2
        common = 4**m * math.pi**half * math.factorial(m - 1)
        if self.variables % 2:
            return float(math.gamma(half - m) / common)
        return float(2 * (-1) ** (m + 1 + int(half)) / common / math.factorial(m - int(half)))


@dataclass(frozen=True, eq=False)
class Construction:
    """What a basis was made from, for its certificate. A saved model keeps no `eigenvectors`."""

    knots: _Knots
    functions: _Functions
    eigenvectors: Floats | None = None


def _span(knots: _Knots, size: int) -> Floats:
    """The `size` eigenvectors of E that the weights are confined to, and some after them."""
    count = knots.t.shape[1]
    if size == count:  # Any basis would do, but this one has nearly orthogonal functions.
        return np.linalg.eigh(knots.roughly_times(np.eye(count))).eigenvectors
    with threads.one_blas_thread():
        vectors, magnitudes = radial.leading_eigenvectors(
            knots.times, knots.roughly_times, count, size
        )
    apart = np.append(magnitudes[1:], 0.0) < magnitudes * (1 - _TIE)
    if not apart[size - 1]:
        below, above = np.flatnonzero(apart[:size]) + 1, size + int(apart[size:].argmax()) + 1
        choices = [*below[below > knots.monomials.size][-1:].tolist(), above]
        raise InputError(
            f"eigenvalues {size} and {size + 1} of the radial matrix tie, as they do on a regular "
            f"grid, so k = {size} defines no basis: use k = {' or '.join(map(str, choices))}"
        )
    return vectors


def _construct(knots: _Knots, size: int) -> Construction:
    monomials, free = knots.monomials.at(knots.t).T, knots.monomials.size
    if solutions(identity(free), monomials).shape[1]:
        raise InputError(
            "a polynomial of degree below m is zero at every knot, as when they lie on a line"
        )
    vectors = _span(knots, size)
    weights = solutions(to_double_double(vectors[:, :size]), monomials.T, independent=True)
    values = knots.times(weights)
    energy = weights.T @ values
    try:
        root = cholesky(energy * math.copysign(1.0, knots.factor))
        lost = abs(weights.hi).sum(axis=0) ** 2 @ (invert_upper(root).hi ** 2).sum(axis=1)
        both = concatenate([monomials, values], axis=1)
        mix = orthonormal(identity(size), both) * math.sqrt(both.shape[0])
    except np.linalg.LinAlgError:
        lost = math.inf
    if not lost < 1e23:
        raise LimitError("the knots are too close for double-double at this order: lower k or m")
    mix[:, 0] = np.eye(size)[0]  # The first function is exactly 1.
    weights, declared = weights @ mix[free:], mix[:free]
    root = root @ mix[free:] * abs(knots.factor) ** -0.5
    polynomial = declared if knots.power % 2 else declared + _units_part(knots, monomials, weights)
    return Construction(knots, _Functions(weights, polynomial, declared, root), vectors)


def _units_part(knots: _Knots, monomials: DoubleDouble, weights: DoubleDouble) -> DoubleDouble:
    """The polynomial by which the units of the logarithm change Σ weightᵢ·rⁿ log r."""
    from scipy.linalg import qr

    some = qr(monomials.hi.T, mode="r", pivoting=True)[1][: monomials.shape[1]]
    change = knots.matrix[some] - radial.precise_values(knots.t[:, some], knots.t, knots.power)
    inverse = invert_upper(cholesky(monomials[some].T @ monomials[some]))
    return inverse @ (inverse.T @ (monomials[some].T @ (change @ weights)))


def _table(knots: _Knots, functions: _Functions) -> Table:
    """The Taylor coefficients of the raw functions of one variable, on each span."""
    power, size, (breaks, places) = knots.power, functions.weights.shape[1], knots.breaks
    count, t = len(breaks), knots.monomials.unit(rounded(breaks)[None])
    weights, gaps = to_double_double(np.zeros((count, size))), t[0, 1:] - t[0, :-1]
    weights[places] = functions.weights
    left, right = radial.power_sums(gaps, weights, power)
    left[:, 0] += weights
    starts = np.arange(-1, count).clip(0)  # The span left of the domain is measured from its end.
    widths = gaps[starts.clip(0, count - 2)]
    table, scale = to_double_double(np.zeros((count + 1, power + 1, lanes(size)))), widths / widths
    for j in range(power + 1):
        own = (left[:, power - j] + right[:, power - j] * (-1.0) ** j) * float(math.comb(power, j))
        if j < knots.order:
            slopes = replace(knots.monomials, order=j).at(t).T @ functions.polynomial
            own = own + slopes / float(math.factorial(j))
        table[:, j, :size], scale = own[starts] * scale[:, None], scale * widths
    table[[0, -1], knots.order :] = 0.0  # Outside the knots the degree is below m.
    rates = to_double_double(np.ones(count + 1)) / widths
    return Table(table, np.zeros(count + 1, dtype=np.int64), rates, size, size, has_one=True)


def _basis(made: Construction) -> Basis:
    knots, functions = made.knots, made.functions
    size, free = functions.weights.shape[1], knots.monomials.size
    raw: Table | RowMap
    if knots.variables == 1:
        raw = _table(knots, functions)
    else:
        raw = _Surface(size, knots.monomials, knots.t, knots.power, functions)
    roughness, part = Roughness(functions.root, identity(size)[:, :free], True), functions[2]
    constant = np.append(rational.zeros(1) + 1, rational.zeros(size - 1))
    return Basis(size, raw, constant, lambda _: roughness, polynomial_part=part, source=made)


@lru_cache(maxsize=8)
def _built(
    points: tuple[tuple[Fraction, ...], ...], order: int, size: int
) -> tuple[Construction, Basis]:
    count, dense = len(points), len(points[0]) > 1
    memory.require(8 * count * (2 * count * dense + 30 * order * size), "this thin plate spline")
    made = _construct(_Knots(points, order), size)
    vars(made.knots).pop("matrix", None)  # It is large, and no longer needed.
    return made, _basis(made)


@margin_of.register
def _(term: ThinPlate, setting: Setting) -> Margin:
    assert term.knots is not None
    size, count, free = term.basis_size, len(term.knots), term.polynomials
    if (size if len(term.x) == 1 else count) > MAX_THIN_PLATE_KNOTS:
        raise LimitError(f"{count:,} knots are past the limit of {MAX_THIN_PLATE_KNOTS:,}")
    if "functions" in setting.stored:  # Eigenvectors need not come out the same on every machine.
        stacked = setting.stored["functions"].map(lambda a: a.reshape(count + free + size, size))
        ends = [0, count, count + free, count + 2 * free, None]
        functions = _Functions(*(stacked[a:b] for a, b in pairwise(ends)))
        basis = _basis(made := Construction(_Knots(term.knots, term.order), functions))
    else:
        made, basis = _built(term.knots, term.order, size)
        setting.stored["functions"] = concatenate(made.functions)
    knots = made.knots
    breaks = knots.breaks[0] if knots.variables == 1 else ()
    return Margin(basis, term.x, breaks, knots.origin, knots.length)
