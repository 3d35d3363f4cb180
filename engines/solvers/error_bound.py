"""The bound that decides whether rows evaluated in doubles will do, or must be read again.

A device sums the products of its rounded rows almost exactly, and the p × p work that follows can
be done in double-double. So the computed H is, all but exactly, that of a design B + E, and only
the rounding E of the rows is left. Each entry of E has a bound, which gives ‖√W·Ez‖² ≤ Σ Λᵢzᵢ² for
all raw coefficients z. With H⁻¹ = KKᵀ, every standard error then has a relative error of at most
‖√Λ·K‖₂, to first order. docs/engines.md has the details.
"""

import math
from functools import cached_property

import numpy as np

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats, Integers, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.arithmetic.structured import Bordered
from exactgam.engines.design.bases import Margin
from exactgam.engines.design.coordinates import Coordinates
from exactgam.engines.design.pieces import Roundings, Table

ACCURATE = 1e-12
"""The bound that a finished fit must meet. It holds even if every rounding is the worst there can
be, and all of them push the same way."""

USABLE = 1e-6
"""The bound at which a factorisation still steers an iteration."""

_TILE_ERROR = 2.0**-82
"""The error of a CPU's sum, relative to the product of the norms of its two terms."""


def _split_error(size: int) -> float:
    """The error of a GPU's sum, relative to the product of the norms of its two columns."""
    return 2.0**-78 * math.pow(max(2048, 4 * size + 32), 1.5)


def _term_errors(margins: list[Margin], diagonal: Floats) -> tuple[Floats, int]:
    """A term's part of Λ, in squared roundings, and the number of its non-zero values in a row."""
    squares = diagonal.reshape([margin.raw_size for margin in margins])
    roundings, count, spread = 0.0, 1, 1
    for axis, margin in enumerate(margins):
        functions = margin.basis.functions
        width = functions.width if isinstance(functions, Table) else margin.raw_size
        own = functions.roundings if functions else Roundings(1.0, of_each_value=True)
        # An indicator is exact. Any other value is rounded again as it is multiplied.
        roundings, count = roundings + own.number + bool(own.number), count * width
        if own.of_each_value:
            spread *= width
        else:
            squares = np.broadcast_to(squares.sum(axis, keepdims=True), squares.shape)
    return roundings**2 * spread * squares.ravel(), count


def _bordered(half: DoubleDouble, border: Integers) -> Bordered:
    """M + Mᵀ, where M is diagonal but for the `border`, and may have come without its zeros."""
    size, count = half.shape[1], len(border)
    if half.shape[0] == size:
        main, columns = half[np.arange(size), np.arange(size)], half[:, border] + half[border].T
    else:
        main, columns = half[count], half[:count].T.map(lambda part: part.copy())
        columns[border] = columns[border] + columns[border].T
    return Bordered.symmetric(main * 2.0, border, columns)


class Sums:
    """The `raw` Gram matrix of one pass over the rows."""

    def __init__(self, coordinates: Coordinates, half: DoubleDouble, on_gpu: bool) -> None:
        """`half` is the M of `Device.products`."""
        self.coordinates, self._on_gpu, layout = coordinates, on_gpu, coordinates.layout
        if (term := layout.diagonal_term) is None:
            self.raw = half + half.T
        else:
            self.raw = _bordered(half, np.delete(np.arange(layout.size), layout.columns[term]))
        self.diagonal = self.raw.diagonal()

    @cached_property
    def gram(self) -> DoubleDouble:
        """G in working coordinates."""
        coordinates, raw = self.coordinates, self.raw
        if (term := coordinates.layout.diagonal_term) is None:
            return coordinates.pull_back(coordinates.pull_back(raw).T)
        assert isinstance(raw, Bordered)
        border = np.delete(np.arange(coordinates.size), coordinates.columns[term])
        units = to_double_double(np.equal.outer(np.arange(coordinates.size), border))
        columns = coordinates.pull_back(raw @ coordinates.to_raw(units))
        return Bordered.symmetric(coordinates.pull_back(raw.main), border, columns)

    @cached_property
    def _errors(self) -> tuple[Floats, Floats]:
        """Λ, and a diagonal matrix that bounds the error of the sums as a quadratic form."""
        layout = self.coordinates.layout
        rows, traces, count = np.zeros(layout.size), self.diagonal.copy(), 1
        for margins, own in zip(layout.terms, layout.columns, strict=True):
            rows[own], width = _term_errors(margins, self.diagonal[own])
            traces[own], count = traces[own].sum(), count + width
        sums = _TILE_ERROR * layout.size * traces
        if self._on_gpu:
            sums = _split_error(layout.size) * count * self.diagonal
        return rows * (len(layout.columns) * EPSILON**2), sums

    def error(self, raw_root: Floats, enough: float, diagonal: Floats | float = 0.0) -> float:
        """A bound on the relative error of any standard error, given the root of H⁻¹.

        The root may have further columns, with one entry each in the rows of `diagonal`. The bound
        is sharpened only as far as is needed to show that it is `enough`. NaN proves nothing.
        """
        variances = np.einsum("ij,ij->i", raw_root, raw_root)

        def squared_norm(weights: Floats, wanted: float) -> float:
            """Of the root with its rows scaled by √weights: Frobenius's, or else a closer bound."""
            square = float(weights @ variances)
            if wanted < square < wanted * raw_root.shape[1]:
                scaled = np.sqrt(weights / square)[:, None] * raw_root
                square *= float(np.linalg.norm(scaled.T @ scaled))
            # A weight is infinite where no bound is known, and must not meet an absent entry.
            return square + float((np.where(diagonal, weights, 0.0) * diagonal**2).max())

        rows, sums = self._errors
        rest = squared_norm(sums, enough / 10)
        return math.sqrt(squared_norm(rows, (enough - rest) ** 2)) + rest

    def factorisation_error(self, root: DoubleDouble, sizes: Floats, enough: float) -> float:
        """`error`, for a root found in double-double from columns of these squared `sizes`."""
        columns = root.thin() if isinstance(root, Bordered) else root
        own = 8 * DD_EPSILON * len(sizes) ** 2 * float(sizes @ (columns.hi**2).sum(axis=1))
        raw = self.coordinates.to_raw(columns).hi
        if isinstance(root, Bordered):
            return own + self.error(raw[:, :-1], enough - own, raw[:, -1])
        return own + self.error(raw, enough - own)

    def raw_root(self, root: Numbers, digits: int = 12) -> Numbers:
        """A root of H⁻¹ over the raw coefficients, in doubles if variances then keep `digits`.

        A variance is a sum that cancels about as much as the greatest variance inflation factor.
        """
        raw, allowed = self.coordinates.to_raw(root), 10.0 ** (12 - digits)
        doubles = to_double(raw)
        inflation = (self.diagonal * np.einsum("ij,ij->i", doubles, doubles)).max(initial=0.0)
        enough = ACCURATE * allowed
        fine = raw is doubles or (
            inflation <= 2e3 * allowed and self.error(doubles, enough) <= enough
        )
        return doubles if fine else raw
