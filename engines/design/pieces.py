"""Functions as exact polynomial pieces on [0, 1], and the penalties on them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import comb

import numpy as np
from flint import fmpq, fmpq_poly

from exactgam.engines.arithmetic import rational
from exactgam.engines.arithmetic.double_double import DoubleDouble, rounded
from exactgam.engines.arithmetic.rational import Exact
from exactgam.penalties import Penalty


@dataclass(frozen=True, eq=False)
class Pieces:
    """`size` functions, of which only `width` in a row are non-zero on any span.

    On span s, function `first[s] + a` is `polynomials[s][a]` at u = (t − left)/(right − left).
    """

    breaks: list[fmpq]
    first: list[int]
    polynomials: list[list[fmpq_poly]]
    size: int

    @property
    def width(self) -> int:
        return len(self.polynomials[0])

    @cached_property
    def degree(self) -> int:
        return int(max(0, *(p.degree() for span in self.polynomials for p in span), 0))

    @cached_property
    def table(self) -> DoubleDouble:
        """Coefficient k of function a on span s, at [s, k, a], with a tangent span at each end."""
        left = [fmpq_poly([p(0), p.derivative()(0)]) for p in self.polynomials[0]]
        right = [fmpq_poly([p(1), p.derivative()(1)]) for p in self.polynomials[-1]]
        spans = [left, *self.polynomials, right]
        table = rational.zeros(len(spans), self.degree + 1, -(-self.width // 4) * 4)
        for s, span in enumerate(spans):
            for a, polynomial in enumerate(span):
                table[s, : len(polynomial), a] = polynomial.coeffs()
        return rounded(table)

    @cached_property
    def growth(self) -> float:
        """The largest sum of the sizes of a piece's coefficients."""
        return float(abs(self.table.hi[1:-1]).sum(axis=1).max())

    @cached_property
    def rates(self) -> DoubleDouble:
        """du/dt on each span of `table`."""
        rates = [1 / (right - left) for left, right in pairwise(self.breaks)]
        return rounded([rates[0], *rates, rates[-1]])

    def at_breaks(self, derivative: int = 0) -> Exact:
        """Each function's derivative in u, at each break."""
        values = rational.zeros(len(self.breaks), self.size)
        for i in range(len(self.breaks)):
            s = min(i, len(self.first) - 1)
            span = [_derivative(p, derivative)(i - s) for p in self.polynomials[s]]
            values[i, self.first[s] : self.first[s] + self.width] = span
        return values

    def integral(self, order: int) -> tuple[Exact, Exact]:
        """F and ω with ∫(f⁽ᵒʳᵈᵉʳ⁾)² = Σ ω (Fθ)²: the Legendre expansion on each span."""
        count = max(self.degree - order + 1, 0)
        legendre = [fmpq_poly.legendre_p(j)(fmpq_poly([-1, 2])) for j in range(count)]
        root, weights = rational.zeros(len(self.first), count, self.size), []
        for s, (left, right) in enumerate(pairwise(self.breaks)):
            for a, polynomial in enumerate(self.polynomials[s], start=self.first[s]):
                slope = _derivative(polynomial, order)
                root[s, :, a] = [(slope * p).integral()(1) for p in legendre]
            weights += [(2 * j + 1) * (right - left) ** (1 - 2 * order) for j in range(count)]
        return root.reshape(len(weights), self.size), np.array(weights, dtype=object)


def _derivative(polynomial: fmpq_poly, order: int) -> fmpq_poly:
    for _ in range(order):
        polynomial = polynomial.derivative()
    return polynomial


def bsplines(knots: list[fmpq], degree: int) -> Pieces:
    """The B-splines on a full knot vector, by the Cox–de Boor recurrence."""
    size = len(knots) - degree - 1
    spans = [i for i in range(degree, size) if knots[i] < knots[i + 1]]
    polynomials = []
    for i in spans:
        t = fmpq_poly([knots[i], knots[i + 1] - knots[i]])
        values = [fmpq_poly(1)]
        for d in range(1, degree + 1):
            raised = [fmpq_poly(0)]
            for j, value in enumerate(values, start=i - d + 1):
                rising = value * (t - knots[j]) / (knots[j + d] - knots[j])
                raised[-1] += value - rising
                raised.append(rising)
            values = raised
        polynomials.append(values)
    breaks = [*(knots[i] for i in spans), knots[size]]
    return Pieces(breaks, [i - degree for i in spans], polynomials, size)


def monomials(knots: list[fmpq], degree: int, count: int) -> Exact:
    """The B-spline coefficients of 1, t, …, up to `count` of them (Marsden's identity)."""
    rows = rational.zeros(min(count, degree + 1), len(knots) - degree - 1)
    for i in range(rows.shape[1]):
        symmetric = fmpq_poly(1)
        for knot in knots[i + 1 : i + degree + 1]:
            symmetric *= fmpq_poly([1, knot])
        rows[:, i] = [symmetric[j] / comb(degree, j) for j in range(len(rows))]
    return rows


@dataclass(frozen=True, eq=False)
class Roughness:
    """The form Σ weights·(root θ)², and rows that span its null space."""

    root: Exact
    weights: Exact
    null: Exact


def on_coefficients(penalty: Penalty, size: int) -> Roughness:
    """A penalty that is given by differences, by its matrix or by its root."""
    if (order := penalty.difference) is not None:
        root = rational.zeros(size - order, size)
        for i in range(size - order):
            root[i, i : i + order + 1] = [
                fmpq((-1) ** j * comb(order, j)) for j in range(order + 1)
            ]
        powers = np.array([[fmpq(i) ** j for i in range(size)] for j in range(order)], dtype=object)
        return Roughness(root, rational.zeros(len(root)) + 1, powers.reshape(order, size))
    if penalty.root is not None:
        root = rational.from_fractions(penalty.root)
        weights = rational.zeros(len(root)) + 1
    else:
        root, weights = rational.squares(rational.from_fractions(penalty.matrix))
    return Roughness(root, weights, rational.null_space(root))
