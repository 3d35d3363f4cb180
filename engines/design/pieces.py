"""Piecewise polynomials on [0, 1]: exact `Pieces`, and the rounded `Table` that kernels read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_poly

from exactgam.engines.arithmetic import rational
from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.double_double import DoubleDouble, rounded, to_double_double
from exactgam.engines.arithmetic.rational import Exact


class Roundings(NamedTuple):
    """An error of so many roundings to a double, of each value or else of its row's norm."""

    number: float
    of_each_value: bool


def lanes(width: int) -> int:
    """`width` rounded up to the groups of four in which the kernels work."""
    return -(-width // 4) * 4


@dataclass(frozen=True, eq=False)
class Table:
    """`size` functions, of which only `width` adjacent ones are non-zero on any span.

    On span s, function `first[s] + a` is Σₖ `coefficients[s, k, a]`·uᵏ, where u is `rates[s]` times
    the distance from the span's start. The first and the last span lie outside the domain, and
    measure u from its ends.
    """

    coefficients: DoubleDouble
    first: Integers
    rates: DoubleDouble
    width: int
    size: int
    bernstein: Floats | None = None
    """For B-splines, the coefficients of uᵏ(1 − u)ⁿ⁻ᵏ inside the domain. None of them is negative,
    so in doubles this form gives even a tiny value to nearly full precision."""
    has_one: bool = False
    """Whether one of the functions is 1, so that no row can be lost in its own rounding."""
    closed: bool = False
    """Whether the domain's right end belongs to the last span inside it, as a derivative needs."""
    error: float = 0.0
    """A bound on the sum of the errors of a piece's coefficients, in double-double roundings of 1.
    It is 0 if they are exact ones, rounded once."""

    @property
    def degree(self) -> int:
        return self.coefficients.shape[1] - 1

    @cached_property
    def growth(self) -> float:
        """The largest sum of the sizes of a piece's coefficients."""
        return float(abs(self.coefficients.hi[1:-1]).sum(axis=1).max())

    @cached_property
    def roundings(self) -> Roundings:
        """How far the values can err in doubles. Each power of u, or of 1 − u, brings five."""
        sizes = abs(self.coefficients.hi[1:-1])  # A single power's tangents do not cancel either.
        if self.bernstein is not None or np.count_nonzero(sizes, axis=1).max() <= 1:
            return Roundings(5.0 * self.degree + bool(self.degree), of_each_value=True)
        if not self.has_one:
            return Roundings(math.inf, of_each_value=False)
        # The ratio of the terms' sizes to the row's norm varies slowly, and is taken on a grid.
        orders, inner = np.arange(self.degree + 1), self.coefficients.hi[1:-1]
        powers = np.linspace(0, 1, 9)[:, None] ** orders
        values = np.tensordot(powers, inner, (1, 1))
        terms = powers @ (np.sqrt(np.einsum("skj,skj->sk", inner, inner)) * (5.0 * orders + 2)).T
        ratios = terms / np.sqrt(np.einsum("usj,usj->us", values, values))
        return Roundings(float(ratios.max()), of_each_value=False)

    def derivative(self, order: int, length: DoubleDouble) -> "Table":
        """The derivatives in x, where the domain has this `length` in the units of x."""
        table, rates = self.coefficients, (self.rates / length)[:, None, None]
        for _ in range(order):
            powers = np.arange(1.0, table.shape[1])[:, None]
            table = table[:, 1:] * powers * rates if len(powers) else table * 0.0
        return replace(self, coefficients=table, bernstein=None, has_one=False, closed=True)


def indicator_table(count: int, outside: float = 0.0) -> Table:
    """One indicator for each of `count` even spans. To the left, the first is `outside`."""
    values = np.zeros((count + 2, 1, 4))
    values[:, 0, 0] = [outside] + [1.0] * (count + 1)
    first = np.arange(-1, count + 1).clip(0, count - 1)
    rates = to_double_double(np.full(count + 2, float(count)))
    return Table(to_double_double(values), first, rates, 1, count)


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

    def table(self) -> Table:
        """The pieces rounded to double-double, continued by their tangents at both ends."""
        left = [fmpq_poly([p(0), p.derivative()(0)]) for p in self.polynomials[0]]
        right = [fmpq_poly([p(1), p.derivative()(1)]) for p in self.polynomials[-1]]
        spans = [left, *self.polynomials, right]
        table = rational.zeros(len(spans), self.degree + 1, lanes(self.width))
        for s, span in enumerate(spans):
            for a, polynomial in enumerate(span):
                table[s, : len(polynomial), a] = polynomial.coeffs()
        rates = [1 / (right - left) for left, right in pairwise(self.breaks)]
        first = np.array([self.first[0], *self.first, self.first[-1]])
        padded = rounded([rates[0], *rates, rates[-1]])
        return Table(rounded(table), first, padded, self.width, self.size)

    def at_breaks(self) -> Exact:
        """Each function's value at each break."""
        values = rational.zeros(len(self.breaks), self.size)
        for i in range(len(self.breaks)):
            s = min(i, len(self.first) - 1)
            span = [p(i - s) for p in self.polynomials[s]]
            values[i, self.first[s] : self.first[s] + self.width] = span
        return values

    def integral(self, order: int) -> tuple[Exact, Exact]:
        """F and ω with ∫(f⁽ᵒʳᵈᵉʳ⁾)² = Σ ω (Fθ)²: the Legendre expansion on each span."""
        count = max(self.degree - order + 1, 0)
        orthogonal = legendre(count)
        root, weights = rational.zeros(len(self.first), count, self.size), []
        for s, (left, right) in enumerate(pairwise(self.breaks)):
            for a, polynomial in enumerate(self.polynomials[s], start=self.first[s]):
                slope = _derivative(polynomial, order)
                root[s, :, a] = [(slope * p).integral()(1) for p in orthogonal]
            weights += [(2 * j + 1) * (right - left) ** (1 - 2 * order) for j in range(count)]
        return root.reshape(len(weights), self.size), np.array(weights, dtype=object)


def legendre(count: int) -> list[fmpq_poly]:
    """The first Legendre polynomials on [0, 1]. The square of number j integrates to 1/(2j + 1)."""
    return [fmpq_poly.legendre_p(j)(fmpq_poly([-1, 2])) for j in range(count)]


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


def monomials(knots: Sequence[int], scale: int, degree: int, count: int) -> Exact:
    """The B-spline coefficients of 1, t, …, up to `count` of them (Marsden's identity).

    The knots are given as numerators over a `scale`.
    """
    count, size, whole = min(count, degree + 1), len(knots) - degree - 1, np.array(knots, object)
    symmetric = np.zeros((count, size), dtype=object)
    symmetric[:1] = 1
    for i in range(1, degree + 1):
        symmetric[1:] += symmetric[:-1] * whole[i : i + size]
    rows = np.empty((count, size), dtype=object)
    for j, row in enumerate(symmetric.tolist()):
        rows[j] = list(map(fmpq, row, repeat(math.comb(degree, j) * scale**j)))
    return rows
