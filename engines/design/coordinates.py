"""Working coordinates: every penalty is diagonal, and no function is represented twice.

A huge λ then sits on its own diagonal entries and cannot leak into the penalty's null space.
"""

import math
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    concatenate,
    kron,
    rounded,
    to_double,
    to_double_double,
)
from exactgam.engines.design.bases import Basis, Margin
from exactgam.engines.design.kernel_plan import Layout
from exactgam.engines.design.penalty_eigenbasis import check_range, spectrum
from exactgam.errors import LimitError
from exactgam.problem import Model
from exactgam.terms import BaseTerm, Lambda

_RANGE = 10**200
"""λ in the units of its column, and its inverse, must stay below this for doubles to hold them."""


def kronecker(arrays: list[Floats]) -> Floats:
    """The Kronecker product of vectors, or of matrices."""
    return reduce(lambda a, b: np.asarray(np.kron(a, b), dtype=np.float64), arrays)


def _check_range(value: Fraction, limit: int = _RANGE) -> None:
    if max(value.numerator // value.denominator, value.denominator // value.numerator) > limit:
        raise LimitError("λ or the scale of x is beyond double precision")


class Axis(NamedTuple):
    """All of a `Margin` that its coordinates depend on."""

    basis: Basis
    stretch: Fraction
    ridge: bool


class Block:
    """One term's working coordinates: the products of its margins' spectra that are `kept`.

    `penalties` has a row for each λ of the term, with the diagonal that it weights. With
    `by_factor`, the first margin is the levels, and each has its own λ.
    """

    def __init__(
        self, margins: tuple[Axis, ...], lambdas: tuple[Lambda, ...], by_factor: bool, centred: bool
    ) -> None:
        self.margins, self.centred = margins, centred
        self.spectra = [spectrum(margin.basis) for margin in margins]
        owners = [m for m, margin in enumerate(margins) if margin.basis.roughness or margin.ridge]
        size = math.prod(margin.basis.size for margin in margins)
        penalties = np.zeros((len(lambdas), size))
        self.kept = np.ones(size, dtype=bool)
        self.holds_constant = centred and all(m.basis.constant is not None for m in margins)
        for k, lam in enumerate(lambdas if owners else ()):
            copy, m = k // len(owners), owners[k % len(owners)]
            parts = [np.ones(margin.basis.size) for margin in margins]
            parts[m] = parts[m] if margins[m].ridge else self.spectra[m].values
            if by_factor:
                parts[0] = np.eye(len(parts[0]))[copy]
            stretch = margins[m].stretch
            _check_range(stretch)
            values = kronecker(parts)
            penalties[k] = values * float(stretch)
            check_range(penalties[k, values > 0])
            if isinstance(lam, Fraction) and lam:
                _check_range(stretch * lam)
                _check_range(lam, 10**300)
                check_range(penalties[k, values > 0] * float(lam))
            self.holds_constant &= lam == 0 or margins[m].basis.spares_constant
            if lam == math.inf:
                self.kept &= penalties[k] == 0
        if self.holds_constant:  # The intercept stands for it.
            free = ~penalties[[lam != 0 for lam in lambdas]].any(axis=0)
            self.kept[np.argmax(abs(self.constant) * free)] = False
        self.penalties = penalties[:, self.kept]
        self.to_raw: DoubleDouble = reduce(kron, [s.to_raw for s in self.spectra])[:, self.kept]

    @cached_property
    def constant(self) -> Floats:
        """The function 1 over all the products, kept or not."""
        return kronecker(
            [_constant(m) @ s.vectors.hi for m, s in zip(self.margins, self.spectra, strict=True)]
        )

    @property
    def reach(self) -> Floats:
        """See `Spectrum.reach`."""
        reach: Floats = kronecker([s.reach for s in self.spectra])
        return reach[:, self.kept]

    @property
    def error(self) -> float:
        """The true penalty is within a factor 1 ± error of its diagonal, as a quadratic form."""
        return math.expm1(2 * sum(s.error for s in self.spectra))

    @cached_property
    def to_declared(self) -> DoubleDouble:
        """The declared coefficients of each working coordinate, of least norm."""
        maps = [
            s.vectors if m.basis.to_declared is None else rounded(m.basis.to_declared) @ s.vectors
            for m, s in zip(self.margins, self.spectra, strict=True)
        ]
        full: DoubleDouble = reduce(kron, maps)
        if not self.holds_constant:
            return full[:, self.kept]
        unit = (full @ self.constant).hi
        unit /= np.linalg.norm(unit)
        return full[:, self.kept] - to_double_double(unit[:, None]) * (unit @ full[:, self.kept])

    @cached_property
    def from_declared(self) -> Floats:
        """The working coordinates of each declared coefficient's function, up to a constant."""
        maps = []
        for margin, s in zip(self.margins, self.spectra, strict=True):
            basis, inverse = margin.basis, s.vectors.hi.T
            if basis.from_declared is not None:
                inverse = inverse @ rounded(basis.from_declared).hi
            elif basis.to_declared is not None:
                inverse = inverse @ np.linalg.inv(rounded(basis.to_declared).hi)
            maps.append(inverse)
        full: Floats = kronecker(maps)
        if self.holds_constant:
            dropped = np.argmax(abs(self.constant) * ~self.kept)
            full = full - np.outer(self.constant / self.constant[dropped], full[dropped])
        return full[self.kept]


def _constant(margin: Axis) -> Floats:
    return np.asarray(margin.basis.constant).astype(bool).astype(np.float64)


_shared_block = lru_cache(maxsize=64)(Block)


def _block(term: BaseTerm, margins: list[Margin], intercept: bool) -> Block:
    """Small blocks are shared between terms and fits: making one is much of a small fit's time."""
    make = _shared_block if term.size <= 128 else Block
    axes = tuple(Axis(m.basis, m.stretch, m.ridge) for m in margins)
    try:
        return make(axes, term.lambdas, bool(term.by_levels), intercept and term.centred)
    except LimitError as error:
        raise LimitError(f"{term.label}: {error}") from None


class Coordinates:
    """The block diagonal map T from working coordinates θ to raw coefficients c = Tθ."""

    def __init__(self, model: Model, layout: Layout) -> None:
        self.layout = layout
        self.blocks = [
            _block(term, margins, model.intercept)
            for term, margins in zip(model.terms, layout.terms, strict=True)
        ]
        first = int(model.intercept)
        ends = list(accumulate((b.to_raw.shape[1] for b in self.blocks), initial=first))
        self.columns = [slice(a, b) for a, b in pairwise(ends)]
        self.size = ends[-1]
        self.parts = [(slice(0, 1), slice(0, 1), to_double_double(np.ones((1, 1))))][:first]
        self.parts += zip(
            layout.columns, self.columns, (b.to_raw for b in self.blocks), strict=True
        )
        self.penalties = np.zeros((len(model.lambdas), self.size))
        row = 0
        for block, columns in zip(self.blocks, self.columns, strict=True):
            self.penalties[row : row + len(block.penalties), columns] = block.penalties
            row += len(block.penalties)

    def to_raw(self, theta: Numbers) -> Numbers:
        """Tθ, in the precision of θ."""
        precise = isinstance(theta, DoubleDouble)
        return concatenate([(t if precise else t.hi) @ theta[own] for _, own, t in self.parts])

    def pull_back(self, raw: Numbers) -> Numbers:
        """Tᵀa, in the precision of a."""
        precise = isinstance(raw, DoubleDouble)
        return concatenate([(t if precise else t.hi).T @ raw[own] for own, _, t in self.parts])

    def magnitudes(self, gram: Numbers) -> Floats:
        """For each working column, the squared size on which its rounding errors scale.

        A spline's value errs by a rounding of its polynomial's coefficients, however small the
        value is. In doubles every raw column of a term therefore counts as its largest.
        """
        diagonal = to_double(gram).diagonal().copy()
        for block, own in zip(self.blocks, self.layout.columns, strict=True):
            growth = math.prod(m.basis.pieces.growth for m in block.margins if m.basis.pieces)
            if growth > 1:
                floor = diagonal[own].max() * growth
                diagonal[own] += floor * (1e-28 * growth if isinstance(gram, DoubleDouble) else 0.5)
        return np.concatenate([diagonal[own] @ t.hi**2 for own, _, t in self.parts])
