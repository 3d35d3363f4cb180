"""Bases of functions of one variable, as exact piecewise polynomials.

Natural and cyclic splines are declared by their values at the knots. Those functions reach over
the whole domain and have long rational coefficients, so the work is done in B-splines that span
the same space, and `to_declared` converts coefficients at the end.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache, singledispatch
from itertools import pairwise

from flint import fmpq, fmpq_mat, fmpq_poly

from exactgam.errors import InputError
from exactgam.reference.arithmetic.linalg import column, null_space, sparse
from exactgam.terms import BSpline, Curve, Cyclic, CyclicBSpline, Functions, Natural
from exactgam.values.expression import Piecewise, parse
from exactgam.values.numbers import to_fmpq

_MOST_CACHED_KNOTS = 2_000

Piece = dict[int, fmpq_poly]
"""The functions that are not zero on one interval, by their index, as polynomials in t."""


@dataclass(frozen=True, eq=False)
class Basis:
    """`size` functions that equal `spans[i]` on [breaks[i], breaks[i+1]).

    Outside the domain, from the first break to the last, they follow their tangents or, if
    `periodic`, wrap. With `nodes`, the declared coefficients are the values at those points.
    """

    size: int
    breaks: tuple[fmpq, ...]
    spans: tuple[Piece, ...]
    periodic: bool = False
    nodes: tuple[fmpq, ...] | None = None
    sums_to_one: bool = True
    _integrals: dict[int, fmpq_mat] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        """The spans between the two tangents: x lies in `pieces[bisect_right(breaks, x)]`."""
        low, high = self.breaks[0], self.breaks[-1]
        return (_tangent(self.spans[0], low), *self.spans, _tangent(self.spans[-1], high))

    def wrap(self, x: fmpq) -> fmpq:
        """The point of the first period that x stands for; x itself without a period."""
        if not self.periodic:
            return x
        period = self.breaks[-1] - self.breaks[0]
        return x - ((x - self.breaks[0]) / period).floor() * period

    def at(self, x: fmpq) -> list[tuple[int, fmpq]]:
        """The index and value of each function that may be non-zero at x."""
        x = self.wrap(x)
        return [(i, f(x)) for i, f in self.pieces[bisect_right(self.breaks, x)].items()]

    def slope_at(self, x: fmpq) -> list[tuple[int, fmpq]]:
        """The same for their derivatives: from the right, but from the left at the domain's end."""
        x = self.wrap(x)
        piece = self.pieces[bisect_right(self.breaks, x)]
        return [(i, f.derivative()(x)) for i, f in piece.items()]

    def design(self, xs: Sequence[fmpq]) -> fmpq_mat:
        """The functions' values, one row for each point."""
        entries = ((row, i, value) for row, x in enumerate(xs) for i, value in self.at(x))
        return sparse(len(xs), self.size, entries)

    def integrals(self, order: int) -> fmpq_mat:
        """Ω with θᵀΩθ = ∫(f⁽ᵒʳᵈᵉʳ⁾)², the integral taken span by span over the domain."""
        if order not in self._integrals:
            self._integrals[order] = sparse(self.size, self.size, self.integral_entries(order))
        return self._integrals[order]

    def integral_entries(self, order: int) -> Iterator[tuple[int, int, fmpq]]:
        """Each span's share (row, column, value) of those integrals."""
        for (a, b), span in zip(pairwise(self.breaks), self.spans, strict=True):
            slopes = [(i, _derivative(f, order)) for i, f in span.items()]
            for k, (i, f) in enumerate(slopes):
                for j, g in slopes[: k + 1]:
                    primitive = (f * g).integral()
                    area = primitive(b) - primitive(a)
                    yield from [(i, j, area)] if i == j else [(i, j, area), (j, i, area)]

    @cached_property
    def to_declared(self) -> fmpq_mat | None:
        """C, which turns these functions' coefficients into declared ones; None for C = I."""
        return None if self.nodes is None else self.design(self.nodes)

    def combined(self, weights: fmpq_mat) -> "Basis":
        """The basis whose function j is Σᵢ weights[i, j]·(function i)."""
        rows = [[(j, w) for j, w in enumerate(row) if w] for row in weights.tolist()]
        spans = _mixed(self.spans, rows)
        return Basis(weights.ncols(), self.breaks, spans, self.periodic, sums_to_one=False)

    @cached_property
    def declared(self) -> "Basis":
        """The functions as the problem declares them."""
        return self if self.to_declared is None else self.combined(self.to_declared.inv())

    @cached_property
    def functions(self) -> tuple[Piecewise, ...]:
        """Each function on the whole line, tangents included (or on one period)."""
        zero = fmpq_poly()
        return tuple(
            Piecewise(self.breaks, tuple(piece.get(i, zero) for piece in self.pieces))
            for i in range(self.size)
        )

    @cached_property
    def degree(self) -> int:
        """The highest degree of any piece."""
        return max((int(f.degree()) for span in self.spans for f in span.values()), default=0)

    @cached_property
    def relations(self) -> tuple[fmpq_mat, fmpq_mat | None]:
        """A basis of the combinations that are the zero function, and one that is 1, if any."""
        if self.sums_to_one:
            idle = sorted(set(range(self.size)).difference(*self.spans))
            zero = sparse(self.size, len(idle), ((i, k, 1) for k, i in enumerate(idle)))
            return zero, column([1] * self.size)
        powers = max(self.degree, 0) + 1
        entries = [(s * powers, self.size, -1) for s in range(len(self.spans))]
        for s, span in enumerate(self.spans):
            for i, f in span.items():
                entries += [(s * powers + k, i, c) for k, c in enumerate(f.coeffs())]
        # The last unknown is the constant value. If it is free, only the last vector holds it.
        null = null_space(sparse(len(self.spans) * powers, self.size + 1, entries)).transpose()
        zero = [row[:-1] for row in null.tolist() if not row[-1]]
        one = next((column(row[:-1]) for row in null.tolist() if row[-1]), None)
        return fmpq_mat(len(zero), self.size, [c for row in zero for c in row]).transpose(), one


def _derivative(f: fmpq_poly, order: int) -> fmpq_poly:
    for _ in range(order):
        f = f.derivative()
    return f


def _tangent(span: Piece, t: fmpq) -> Piece:
    return {i: f.derivative()(t) * fmpq_poly([-t, 1]) + f(t) for i, f in span.items()}


def _mixed(spans: Sequence[Piece], shares: Sequence[list[tuple[int, fmpq]]]) -> tuple[Piece, ...]:
    """The spans after function i is added to each new function j with (j, weight) in shares[i]."""
    mixed = []
    for span in spans:
        piece: Piece = {}
        for i, f in span.items():
            for j, weight in shares[i]:
                piece[j] = piece.get(j, 0) + weight * f
        mixed.append(piece)
    return tuple(mixed)


def _cox_de_boor(degree: int, knots: Sequence[fmpq]) -> Basis:
    size = len(knots) - degree - 1
    starts = [s for s in range(degree, size) if knots[s] < knots[s + 1]]
    spans = []
    for s in starts:
        polys = [fmpq_poly(1)]
        for d in range(1, degree + 1):
            raised = [fmpq_poly()]
            for i, f in enumerate(polys, s - d + 1):
                rising = f * fmpq_poly([-knots[i], 1]) / (knots[i + d] - knots[i])
                raised[-1] += f - rising
                raised.append(rising)
            polys = raised
        spans.append(dict(enumerate(polys, s - degree)))
    return Basis(size, (*(knots[s] for s in starts), knots[size]), tuple(spans))


@lru_cache(maxsize=256)
def bspline(degree: int, knots: tuple[Fraction, ...]) -> Basis:
    """B-splines on a full knot vector."""
    return _cox_de_boor(degree, [to_fmpq(knot) for knot in knots])


def _clamped_cubic(knots: tuple[Fraction, ...]) -> Basis:
    return bspline.__wrapped__(3, knots[:1] * 3 + knots + knots[-1:] * 3)


def _natural_shares(cubic: Basis) -> list[list[tuple[int, fmpq]]]:
    """How the outermost B-splines are shared among their neighbours so that f″ = 0 at the ends."""
    shares: list[list[tuple[int, fmpq]]] = [[(i - 1, 1)] for i in range(cubic.size)]
    for outer, side in (0, 0), (cubic.size - 1, -1):
        bend = {i: _derivative(f, 2)(cubic.breaks[side]) for i, f in cubic.spans[side].items()}
        shares[outer] = [(i - 1, -b / bend[outer]) for i, b in bend.items() if b and i != outer]
    return shares


@lru_cache(maxsize=256)
def natural(knots: tuple[Fraction, ...]) -> Basis:
    """Natural cubic splines, declared by their values at the knots."""
    cubic = _clamped_cubic(knots)
    spans = _mixed(cubic.spans, _natural_shares(cubic))
    return Basis(len(knots), cubic.breaks, spans, nodes=cubic.breaks)


def natural_in_bsplines(knots: tuple[Fraction, ...]) -> fmpq_mat:
    """The cubic B-spline coefficients of each function of `natural(knots)`, as columns."""
    shares = _natural_shares(_clamped_cubic(knots))
    entries = ((i, j, weight) for i, own in enumerate(shares) for j, weight in own)
    return sparse(len(shares), len(knots), entries)


@lru_cache(maxsize=256)
def periodic(degree: int, knots: tuple[Fraction, ...]) -> Basis:
    """B-splines on the knots continued periodically, those a period apart added up."""
    t, size = tuple(map(to_fmpq, knots)), len(knots) - 1
    places = range(-degree, size + degree + 1)
    line = _cox_de_boor(degree, [t[i % size] + i // size * (t[-1] - t[0]) for i in places])
    spans = _mixed(line.spans, [[(i % size, 1)] for i in range(line.size)])
    return Basis(size, t, spans, periodic=True)


@lru_cache(maxsize=256)
def cyclic(knots: tuple[Fraction, ...]) -> Basis:
    """Periodic cubic splines, declared by their values at all knots but the last."""
    cubic = periodic(3, knots)
    return replace(cubic, nodes=cubic.breaks[:-1])


def piecewise(functions: Sequence[Piecewise], domain: tuple[Fraction, Fraction]) -> Basis:
    """The given piecewise polynomials on a domain."""
    low, high = map(to_fmpq, domain)
    breaks = (low, *sorted({t for f in functions for t in f.breaks if low < t < high}), high)
    spans = tuple({i: f.right_of(t) for i, f in enumerate(functions)} for t in breaks[:-1])
    return Basis(len(functions), breaks, spans, sums_to_one=False)


@lru_cache(maxsize=256)
def _written(functions: tuple[str, ...], domain: tuple[Fraction, Fraction]) -> Basis:
    return piecewise([parse(text) for text in functions], domain)


@singledispatch
def basis_of(term: Curve) -> Basis:
    """The working basis of a term with explicit knots; its `declared` is the one in the file.

    A new basis of piecewise polynomials registers here.

    >>> from exactgam.terms import Natural
    >>> basis = basis_of(Natural.parse({"x": "x", "knots": [0, 1, 2], "lambda": 1}))
    >>> basis.declared.integrals(2).tolist()[0]
    [3/2, -3, 3/2]
    """
    raise InputError(f"the reference has no basis {term.basis!r}")


@basis_of.register
def _(term: BSpline) -> Basis:
    build = bspline if len(term.knots) <= _MOST_CACHED_KNOTS else bspline.__wrapped__
    return build(term.degree, term.knots)


@basis_of.register
def _(term: Natural) -> Basis:
    knots = term.knots or ()
    return (natural if len(knots) <= _MOST_CACHED_KNOTS else natural.__wrapped__)(knots)


basis_of.register(Cyclic, lambda term: cyclic(term.knots))
basis_of.register(CyclicBSpline, lambda term: periodic(term.degree, term.knots))
basis_of.register(Functions, lambda term: _written(term.functions, term.domain))


def differences(size: int, order: int, wrap: bool = False) -> fmpq_mat:
    """D, whose rows are the differences of that order of `size` coefficients, in a ring if `wrap`.

    >>> differences(3, 1, wrap=True).tolist()
    [[-1, 1, 0], [0, -1, 1], [1, 0, -1]]
    """
    stencil, rows = (fmpq_poly([-1, 1]) ** order).coeffs(), size if wrap else size - order
    entries = ((i, (i + k) % size, c) for i in range(rows) for k, c in enumerate(stencil))
    return sparse(rows, size, entries)
