"""Each declared basis as the engines hold it: exact, on [0, 1], with no redundant function.

Three sets of coefficients appear. *Raw* ones multiply the functions that a pass over the rows
evaluates, a few to a row. *Free* ones span the term's space. *Declared* ones are the problem's.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache, singledispatch
from itertools import pairwise
from typing import Any

import numpy as np
from flint import fmpq, fmpq_poly

from exactgam.engines.arithmetic import rational
from exactgam.engines.arithmetic.rational import Exact, product
from exactgam.engines.design.pieces import Pieces, Roughness, bsplines, monomials, on_coefficients
from exactgam.penalties import Penalty
from exactgam.terms import (
    BaseTerm,
    BSpline,
    Columns,
    Cyclic,
    Functions,
    Indicators,
    Linear,
    Natural,
    Tensor,
)
from exactgam.values.numbers import to_fmpq, to_fraction


@dataclass(frozen=True, eq=False)
class Basis:
    """`size` free coefficients. A map that is None is the identity.

    Without `pieces`, the raw functions are data columns. `constant` holds the free coefficients of
    the function 1, where the space has it.
    """

    size: int
    pieces: Pieces | None = None
    roughness: Roughness | None = None
    constant: Exact | None = None
    to_raw: Exact | None = None
    to_declared: Exact | None = None
    from_declared: Exact | None = None

    @cached_property
    def spares_constant(self) -> bool:
        """Whether the space holds the constants and the penalty leaves them alone."""
        if self.constant is None or self.roughness is None:
            return self.constant is not None
        return not product(self.roughness.root, self.constant[:, None]).astype(bool).any()

    @cached_property
    def declared(self) -> "Basis":
        """The same space on its declared coefficients, whose norm a tensor penalty uses."""
        if self.to_declared is None or self.roughness is None or self.to_raw is None:
            return self
        inverse = rational.inverse(self.to_declared)
        null = product(self.roughness.null, self.to_declared.T)
        roughness = Roughness(product(self.roughness.root, inverse), self.roughness.weights, null)
        return Basis(
            self.size, self.pieces, roughness, self.constant, product(self.to_raw, inverse)
        )


@dataclass(frozen=True, eq=False)
class Margin:
    """A basis placed on its columns. A term is the tensor product of its margins.

    `breaks` are the basis's breaks in the units of the column, and `stretch` is the factor that
    those units put on the penalty. With `levels`, the column is read as a level's position.
    """

    basis: Basis
    columns: tuple[str, ...]
    breaks: tuple[Fraction, ...] = ()
    stretch: Fraction = Fraction(1)
    periodic: bool = False
    levels: tuple[Any, ...] | None = None
    ridge: bool = False

    @property
    def raw_size(self) -> int:
        return self.basis.pieces.size if self.basis.pieces else len(self.columns)


Shape = tuple[tuple[int, ...], int]
"""Knots mapped to the unit domain, as numerators and one denominator: a cheap cache key."""


def _shape(knots: tuple[Fraction, ...], first: int = 0, last: int = -1) -> Shape:
    scale = math.lcm(*(knot.denominator for knot in knots))
    whole = [knot.numerator * (scale // knot.denominator) for knot in knots]
    offsets = [value - whole[first] for value in whole]
    common = math.gcd(*offsets)
    return tuple(value // common for value in offsets), offsets[last] // common


def _knots(shape: Shape) -> list[fmpq]:
    return [fmpq(numerator, shape[1]) for numerator in shape[0]]


def _ones(size: int) -> Exact:
    return np.full(size, fmpq(1), dtype=object)


@lru_cache(maxsize=128)
def _bspline(shape: Shape, degree: int, penalty: Penalty | None) -> Basis:
    knots = _knots(shape)
    pieces = bsplines(knots, degree)
    if penalty is None:
        roughness = None
    elif penalty.derivative is None:
        roughness = on_coefficients(penalty, pieces.size)
    else:
        null = monomials(knots, degree, penalty.derivative)
        roughness = Roughness(*pieces.integral(penalty.derivative), null)
    seen = np.zeros(pieces.size, dtype=bool)
    for first in pieces.first:
        seen[first : first + pieces.width] = True
    basis = Basis(pieces.size, pieces, roughness, _ones(pieces.size))
    return basis if seen.all() else _without_unseen(basis, seen)


def _without_unseen(basis: Basis, seen: Any) -> Basis:
    """Remove the B-splines that are zero on the domain, by minimising the penalty over them."""
    select = rational.identity(basis.size)[:, seen]
    to_declared, roughness = select.copy(), None
    if basis.roughness:
        root, weights = basis.roughness.root, basis.roughness.weights
        omega = product(root[:, ~seen].T * weights, root)
        null = rational.null_space(omega[:, ~seen])
        least_norm = rational.inverse(omega[:, ~seen] + product(null.T, null))
        to_declared[~seen] = -product(least_norm, omega[:, seen])
        roughness = Roughness(product(root, to_declared), weights, basis.roughness.null[:, seen])
    size = int(seen.sum())
    return Basis(size, basis.pieces, roughness, _ones(size), select, to_declared, select.T)


def _cubic(pieces: Pieces, to_raw: Exact, null: Exact, penalised: bool) -> Basis:
    """A subspace of the cubic splines, under ∫f″², declared by its values at the knots."""
    size = to_raw.shape[1]
    root, weights = pieces.integral(2)
    roughness = Roughness(product(root, to_raw), weights, null) if penalised else None
    values = product(pieces.at_breaks()[:size], to_raw)
    return Basis(size, pieces, roughness, _ones(size), to_raw, values)


@lru_cache(maxsize=32)
def _natural(shape: Shape, penalised: bool) -> Basis:
    inner = _knots(shape)
    knots = [inner[0]] * 3 + inner + [inner[-1]] * 3
    pieces = bsplines(knots, 3)
    to_raw = rational.identity(pieces.size)[:, 1:-1]
    curvature = pieces.at_breaks(2)
    for end in (0, -1):  # f″ = 0 at each end fixes the outermost coefficient.
        to_raw[end] = -curvature[end, 1:-1] / curvature[end, end]
    return _cubic(pieces, to_raw, monomials(knots, 3, 2)[:, 1:-1], penalised)


@lru_cache(maxsize=32)
def _cyclic(shape: Shape, penalised: bool) -> Basis:
    inner = _knots(shape)[:-1]
    size = len(inner)
    pieces = bsplines([inner[i % size] + i // size for i in range(-3, size + 4)], 3)
    to_raw = rational.identity(size)[np.arange(pieces.size) % size]
    return _cubic(pieces, to_raw, _ones(size)[None], penalised)


def _polynomials(
    breaks: list[fmpq], spans: list[list[fmpq_poly]], penalised: bool, modulo_constants: bool
) -> Basis:
    """The span of given functions, in an orthogonal basis: t and t² near 10⁹ are nearly equal."""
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
    roughness = None
    if penalised:
        root, weights = pieces.integral(2)
        roughness = Roughness(root[:, :size], weights, rational.null_space(root[:, :size]))
    constant = to_raw[0] if has_constant and not modulo_constants else None
    return Basis(size, pieces, roughness, constant, to_raw, to_declared, from_declared)


@lru_cache(maxsize=32)
def _indicators(count: int) -> Basis:
    breaks = [fmpq(i, count) for i in range(count + 1)]
    pieces = Pieces(breaks, list(range(count)), [[fmpq_poly(1)]] * count, count)
    return Basis(count, pieces, None, _ones(count))


def indicators(column: str, levels: tuple[Any, ...], ridge: bool = False) -> Margin:
    """One indicator for each level. `ridge` puts the penalty Σθ² on them."""
    breaks = tuple(map(Fraction, range(len(levels) + 1)))
    return Margin(_indicators(len(levels)), (column,), breaks, levels=levels, ridge=ridge)


@dataclass(frozen=True)
class Setting:
    """What a term's margins depend on besides the term.

    A `penalised` of False leaves the penalty out, as when λ = 0. `modulo_constants` says that an
    intercept absorbs any constant. `origins` holds a typical value of each `linear` column.
    """

    penalised: bool
    modulo_constants: bool
    origins: Mapping[str, float]


@singledispatch
def margins(term: BaseTerm, setting: Setting) -> list[Margin]:
    """The margins of one copy of a term, `by` aside. A new basis registers here."""
    raise NotImplementedError(term.label)


@margins.register
def _(term: BSpline, setting: Setting) -> list[Margin]:
    penalty = term.penalty if setting.penalised else None
    basis = _bspline(_shape(term.knots, term.degree, -term.degree - 1), term.degree, penalty)
    assert basis.pieces is not None
    low, high = term.domain
    breaks = (*(term.knots[first + term.degree] for first in basis.pieces.first), high)
    if penalty is None or penalty.derivative is None:
        return [Margin(basis, (term.x,), breaks)]
    return [Margin(basis, (term.x,), breaks, (high - low) ** (1 - 2 * penalty.derivative))]


@margins.register
def _(term: Natural, setting: Setting) -> list[Margin]:
    assert term.knots is not None
    basis = _natural(_shape(term.knots), setting.penalised)
    return [Margin(basis, (term.x,), term.knots, (term.knots[-1] - term.knots[0]) ** -3)]


@margins.register
def _(term: Cyclic, setting: Setting) -> list[Margin]:
    basis = _cyclic(_shape(term.knots), setting.penalised)
    stretch = (term.knots[-1] - term.knots[0]) ** -3
    return [Margin(basis, (term.x,), term.knots, stretch, periodic=True)]


@margins.register
def _(term: Functions, setting: Setting) -> list[Margin]:
    low, high = map(to_fmpq, term.domain)
    breaks = sorted({low, high, *(t for f in term.parsed for t in f.breaks if low < t < high)})
    spans = [
        [f.right_of(left)(fmpq_poly([left, right - left])) for f in term.parsed]
        for left, right in pairwise(breaks)
    ]
    unit = [(t - low) / (high - low) for t in breaks]
    basis = _polynomials(unit, spans, setting.penalised, setting.modulo_constants)
    stretch = to_fraction((high - low) ** -3)
    return [Margin(basis, (term.x,), tuple(map(to_fraction, breaks)), stretch)]


LINE = Basis(1, Pieces([fmpq(0), fmpq(1)], [0], [[fmpq_poly([0, 1])]], 1))


@margins.register
def _(term: Linear, setting: Setting) -> list[Margin]:
    origin = Fraction(setting.origins[term.x] if setting.modulo_constants else 0)
    return [Margin(LINE, (term.x,), (origin, origin + 1))]


@margins.register
def _(term: Indicators, setting: Setting) -> list[Margin]:
    assert term.levels is not None
    return [indicators(term.x, term.levels, ridge=bool(term.penalised))]


@margins.register
def _(term: Columns, setting: Setting) -> list[Margin]:
    size = len(term.columns)
    roughness = on_coefficients(term.penalty, size) if term.penalty and setting.penalised else None
    return [Margin(Basis(size, None, roughness), term.columns)]


@margins.register
def _(term: Tensor, setting: Setting) -> list[Margin]:
    parts = [margins(part, replace(setting, penalised=True))[0] for part in term.margins]
    return [replace(part, basis=part.basis.declared) for part in parts]


def term_margins(term: BaseTerm, intercept: bool, origins: Mapping[str, float]) -> list[Margin]:
    """A term's margins, with its `by` column as the first."""
    modulo_constants = intercept and term.centred and term.by is None
    own = margins(term, Setting(any(term.lambdas), modulo_constants, origins))
    if term.by is None:
        return own
    by = indicators(term.by, term.by_levels) if term.by_levels else Margin(Basis(1), (term.by,))
    return [by, *own]
