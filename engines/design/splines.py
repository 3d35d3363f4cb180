"""The spline bases: each is built once, in rationals, on its knots mapped to [0, 1]."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
from flint import fmpq, fmpq_poly

from exactgam.engines.arithmetic import rational
from exactgam.engines.arithmetic.rational import Exact, product
from exactgam.engines.design.bases import (
    Basis,
    Margin,
    Roughness,
    Setting,
    margin_of,
    sum_of_squares,
)
from exactgam.engines.design.pieces import Pieces, bsplines, monomials
from exactgam.engines.design.roughness import least_penalty_maps
from exactgam.penalties import Penalty
from exactgam.terms import BSpline, Cyclic, CyclicBSpline, Functions, Natural
from exactgam.values.numbers import to_fmpq, to_fraction

UnitKnots = tuple[tuple[int, ...], int]
"""Knots mapped to the unit domain, as numerators and one denominator: a cheap cache key."""


def _unit(knots: tuple[Fraction, ...], first: int = 0, last: int = -1) -> UnitKnots:
    numerators, denominators = zip(*map(Fraction.as_integer_ratio, knots), strict=True)
    scale = math.lcm(*denominators)
    origin = numerators[first] * (scale // denominators[first])
    offsets = [p * (scale // q) - origin for p, q in zip(numerators, denominators, strict=True)]
    common = math.gcd(*offsets)
    return tuple([value // common for value in offsets]), offsets[last] // common


def _rationals(unit: UnitKnots) -> list[fmpq]:
    return [fmpq(numerator, unit[1]) for numerator in unit[0]]


def _placed(basis: Basis, column: str, breaks: Sequence[Fraction]) -> Margin:
    return Margin(basis, (column,), breaks, (breaks[0],), breaks[-1] - breaks[0])


def _ones(size: int) -> Exact:
    return np.full(size, fmpq(1), dtype=object)


def _integral(
    pieces: Pieces, to_raw: Exact | None, constant: Exact | None, powers: Exact | None, order: int
) -> Roughness:
    """∫(f⁽ᵒʳᵈᵉʳ⁾)². If the space's `powers` of t are known, the first few span the null space."""
    root, weights = pieces.integral(order)
    root = root if to_raw is None else product(root, to_raw)
    null = rational.null_space(root) if powers is None else powers[:order]
    return sum_of_squares(root, weights, null, constant)


def _spline_basis(
    pieces: Pieces, to_raw: Exact | None, powers: Exact | None, **more: object
) -> Basis:
    """A space of splines whose raw functions are B-splines, and whose free ones also sum to 1."""
    size = pieces.size if to_raw is None else to_raw.shape[1]
    ones = _ones(size)
    integral = partial(_integral, pieces, to_raw, ones, powers)
    return Basis(size, pieces.table(positive=True), ones, integral, to_raw, **more)  # type: ignore[arg-type]


def _greville(knots: list[fmpq], degree: int) -> Exact:
    """The B-spline coefficients of t, or even steps where the degree is 0."""
    return monomials(knots, degree, 2)[1] if degree else np.cumsum(_ones(len(knots) - 1))


def _reduced(
    pieces: Pieces, to_raw: Exact, to_declared: Exact, from_declared: Exact, constant: Exact | None,
    forms: tuple[Penalty, ...],
) -> Basis:  # fmt: skip
    """A basis whose declared functions may be dependent, on free coefficients that are not."""
    to_declared = least_penalty_maps(to_declared, from_declared, forms)
    # Any further free coefficients give the zero function, and only change the penalties.
    extra = to_declared.shape[1] - len(from_declared)
    to_raw = np.hstack([to_raw, rational.zeros(len(to_raw), extra)])
    from_declared = np.vstack([from_declared, rational.zeros(extra, len(to_declared))])
    constant = None if constant is None else np.append(constant, rational.zeros(extra))
    integral = partial(_integral, pieces, to_raw, constant, None)
    size = to_raw.shape[1]
    return Basis(size, pieces.table(), constant, integral, to_raw, to_declared, from_declared)


@lru_cache(maxsize=128)
def _bspline(unit: UnitKnots, degree: int, forms: tuple[Penalty, ...]) -> Basis:
    knots = _rationals(unit)
    pieces = bsplines(knots, degree)
    seen = np.zeros(pieces.size, dtype=bool)
    for first in pieces.first:
        seen[first : first + pieces.width] = True
    if seen.all():
        powers = monomials(knots, degree, degree + 1)
        return _spline_basis(pieces, None, powers, abscissae=_greville(knots, degree))
    select = rational.identity(pieces.size)[:, seen]  # The others are zero on the domain.
    return _reduced(pieces, select, select, select.T, _ones(select.shape[1]), forms)


@margin_of.register
def _(term: BSpline, setting: Setting) -> Margin:
    degree, knots = term.degree, term.knots
    basis = _bspline(_unit(knots, degree, -degree - 1), degree, setting.forms)
    starts = basis.functions.first[1:-1].tolist()  # type: ignore[union-attr]
    return _placed(basis, term.x, [*[knots[i + degree] for i in starts], knots[-degree - 1]])


@lru_cache(maxsize=32)
def _natural(unit: UnitKnots) -> Basis:
    inner = _rationals(unit)
    knots = [inner[0]] * 3 + inner + [inner[-1]] * 3
    pieces = bsplines(knots, 3)
    to_raw = rational.identity(pieces.size)[:, 1:-1]
    curvature = pieces.at_breaks(2)
    for end in (0, -1):  # f″ = 0 at each end fixes the outermost coefficient.
        to_raw[end] = -curvature[end, 1:-1] / curvature[end, end]
    values, lines = product(pieces.at_breaks(), to_raw), monomials(knots, 3, 2)
    return _spline_basis(pieces, to_raw, lines[:, 1:-1], to_declared=values, abscissae=lines[1])


@margin_of.register
def _(term: Natural, setting: Setting) -> Margin:
    assert term.knots is not None
    return _placed(_natural(_unit(term.knots)), term.x, term.knots)


@lru_cache(maxsize=32)
def _periodic(unit: UnitKnots, degree: int, by_values: bool) -> Basis:
    inner = _rationals(unit)[:-1]
    size = len(inner)
    knots = [inner[i % size] + i // size for i in range(-degree, size + degree + 1)]
    pieces = bsplines(knots, degree)
    to_raw = rational.identity(size)[np.arange(pieces.size) % size]
    values = product(pieces.at_breaks()[:size], to_raw) if by_values else None
    return _spline_basis(pieces, to_raw, _ones(size)[None], to_declared=values, periodic=True)


@margin_of.register
def _(term: Cyclic, setting: Setting) -> Margin:
    return _placed(_periodic(_unit(term.knots), 3, by_values=True), term.x, term.knots)


@margin_of.register
def _(term: CyclicBSpline, setting: Setting) -> Margin:
    return _placed(_periodic(_unit(term.knots), term.degree, by_values=False), term.x, term.knots)


def _span_of(breaks: list[fmpq], spans: list[list[fmpq_poly]], setting: Setting) -> Basis:
    """The span of given functions, in an orthogonal basis: t and t² near 10⁹ are nearly equal."""
    modulo_constants = setting.modulo_constants
    length = max(1, *(len(p) for span in spans for p in span))
    given = np.array([[[p[k] for k in range(length)] for p in span] for span in spans], object)
    rows = given.transpose(1, 0, 2).reshape(len(spans[0]), -1)
    one = np.array([[fmpq(int(k == 0)) for _ in spans for k in range(length)]], dtype=object)
    free = rational.orthogonal(rows)
    has_constant = len(rational.orthogonal(np.vstack([free, one]))) == len(free)
    if has_constant or modulo_constants:
        free = rational.orthogonal(np.vstack([one, free]))[int(modulo_constants) :]
    size = len(free)
    from_declared = product(free, rows.T) / (free * free).sum(axis=1)[:, None]
    gram = product(from_declared, from_declared.T)
    to_declared = product(from_declared.T, rational.inverse(gram))
    # A term with no function left keeps one raw function, zero, so that it still has a column.
    raw = (free if size else one * 0).reshape(-1, len(spans), length).transpose(1, 0, 2)
    polynomials = [[fmpq_poly(list(p)) for p in span] for span in raw]
    pieces = Pieces(breaks, [0] * len(spans), polynomials, max(size, 1))
    to_raw = rational.identity(pieces.size)[:, :size]
    constant = to_raw[0] if has_constant and not modulo_constants else None
    return _reduced(pieces, to_raw, to_declared, from_declared, constant, setting.forms)


@margin_of.register
def _(term: Functions, setting: Setting) -> Margin:
    low, high = map(to_fmpq, term.domain)
    breaks = sorted({low, high, *(t for f in term.parsed for t in f.breaks if low < t < high)})
    spans = [
        [f.right_of(left)(fmpq_poly([left, right - left])) for f in term.parsed]
        for left, right in pairwise(breaks)
    ]
    basis = _span_of([(t - low) / (high - low) for t in breaks], spans, setting)
    return _placed(basis, term.x, tuple(map(to_fraction, breaks)))
