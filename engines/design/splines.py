"""The spline bases, each on its knots mapped to [0, 1].

Null spaces and redundant functions are found in rationals, and so with no threshold.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from flint import fmpq, fmpq_poly

from exactgam.engines.arithmetic import rational
from exactgam.engines.arithmetic.double_double import rounded, to_double_double
from exactgam.engines.arithmetic.rational import Exact, product
from exactgam.engines.design.b_splines import BSplines, UnitKnots
from exactgam.engines.design.bases import (
    Basis,
    EvenKnots,
    Margin,
    Roughness,
    Setting,
    check_range,
    margin_of,
    null_columns,
    sum_of_squares,
)
from exactgam.engines.design.pieces import Pieces, bsplines, monomials
from exactgam.engines.design.roughness import least_penalty_maps
from exactgam.penalties import Penalty
from exactgam.terms import BSpline, Cyclic, CyclicBSpline, Functions, Natural
from exactgam.values.numbers import to_fmpq, to_fraction


def _unit(knots: tuple[Fraction, ...], first: int = 0, last: int = -1) -> UnitKnots:
    if isinstance(knots, EvenKnots):
        return tuple(range(-first, len(knots) - first)), len(knots) + last - first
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


def _exact_integral(pieces: Pieces, to_raw: Exact, constant: Exact | None, order: int) -> Roughness:
    """∫(f⁽ᵒʳᵈᵉʳ⁾)², for a space whose null space is not known beforehand."""
    root, weights = pieces.integral(order)
    root = product(root, to_raw)
    return sum_of_squares(root, weights, rational.null_space(root), constant)


def _spline_basis(
    unit: UnitKnots, degree: int, to_raw: Exact | None, powers: Callable[[int], Exact], **more: Any
) -> Basis:
    """A space of splines whose raw functions are B-splines, and whose free ones also sum to 1.

    `powers(m)` gives the free coefficients of the powers of t below m that the space holds.
    """
    splines = BSplines.on(unit, degree)
    size = splines.table.size if to_raw is None else to_raw.shape[1]

    def integral(order: int) -> Roughness:
        if (null := null_columns(powers(order))).shape[1] == size:
            return Roughness(to_double_double(np.zeros((0, size))), null, True)
        root, errors = splines.integral(order)
        if to_raw is not None:
            change = rounded(to_raw)
            root, errors = root @ change, (errors + (size + 4) * abs(root.hi)) @ abs(change.hi)
        check_range((root.hi**2).sum())
        return Roughness(root, null, order > 0, errors)

    return Basis(size, splines.table, _ones(size), integral, to_raw, **more)


def _values(unit: UnitKnots, to_raw: Exact) -> Exact:
    """The map from a cubic spline's free coefficients to its values at as many breaks."""
    return product(bsplines(_rationals(unit), 3).at_breaks()[: to_raw.shape[1]], to_raw)


def _greville(unit: UnitKnots, degree: int) -> Exact:
    """The B-spline coefficients of t, or even steps where the degree is 0."""
    return monomials(*unit, degree, 2)[1] if degree else np.cumsum(_ones(len(unit[0]) - 1))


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
    integral = partial(_exact_integral, pieces, to_raw, constant)
    size = to_raw.shape[1]
    return Basis(
        size, pieces.table(), constant, integral, to_raw, lambda: to_declared, from_declared
    )


@lru_cache(maxsize=128)
def _bspline(unit: UnitKnots, degree: int, forms: tuple[Penalty, ...]) -> Basis:
    knots, scale = unit
    supports = zip(knots, knots[degree + 1 :], strict=False)
    seen = [start < end and start < scale and end > 0 for start, end in supports]
    if all(seen):
        powers = partial(monomials, knots, scale, degree)
        return _spline_basis(unit, degree, None, powers, abscissae=_greville(unit, degree))
    pieces = bsplines(_rationals(unit), degree)
    select = rational.identity(pieces.size)[:, seen]  # The others are zero on the domain.
    return _reduced(pieces, select, select, select.T, _ones(select.shape[1]), forms)


@margin_of.register
def _(term: BSpline, setting: Setting) -> Margin:
    degree, knots = term.degree, term.knots
    basis = _bspline(_unit(knots, degree, -degree - 1), degree, setting.forms)
    if isinstance(knots, EvenKnots):
        return _placed(basis, term.x, EvenKnots(knots[degree : len(knots) - degree]))
    starts = basis.functions.first[1:-1].tolist()  # type: ignore[union-attr]
    return _placed(basis, term.x, [*[knots[i + degree] for i in starts], knots[-degree - 1]])


@lru_cache(maxsize=32)
def _natural(unit: UnitKnots) -> Basis:
    inner, scale = unit
    full = knots, _ = inner[:1] * 3 + inner + inner[-1:] * 3, scale
    to_raw, lines = rational.identity(len(inner) + 2)[:, 1:-1], monomials(*full, 3, 2)
    # f″ = 0 at an end puts the outermost three coefficients on a line.
    left, right = fmpq(knots[4], knots[5]), fmpq(scale - knots[-5], scale - knots[-6])
    to_raw[0, :2], to_raw[-1, -2:] = (1 + left, -left), (-right, 1 + right)
    values = partial(_values, full, to_raw)
    return _spline_basis(
        full, 3, to_raw, lambda count: lines[:count, 1:-1], declared=values, abscissae=lines[1]
    )


@margin_of.register
def _(term: Natural, setting: Setting) -> Margin:
    assert term.knots is not None
    return _placed(_natural(_unit(term.knots)), term.x, term.knots)


@lru_cache(maxsize=32)
def _periodic(unit: UnitKnots, degree: int, by_values: bool) -> Basis:
    (inner, scale), size = unit, len(unit[0]) - 1
    places = range(-degree, size + degree + 1)
    full = tuple(inner[i % size] + i // size * scale for i in places), scale
    to_raw, constant = rational.identity(size)[np.arange(size + degree) % size], _ones(size)[None]
    values = partial(_values, full, to_raw) if by_values else None
    return _spline_basis(
        full, degree, to_raw, lambda count: constant[:count], declared=values, periodic=True
    )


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
