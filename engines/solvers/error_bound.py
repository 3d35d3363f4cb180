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

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats, Numbers
from exactgam.engines.arithmetic.blocked.groups import Groups, put
from exactgam.engines.arithmetic.blocked.roots import AnyRoot, Root, as_root, mapped
from exactgam.engines.arithmetic.blocked.structured import bordered
from exactgam.engines.arithmetic.blocked.traces import row_squares
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double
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


def _bordered(half: DoubleDouble, groups: Groups) -> DoubleDouble:
    """BᵀWB from the sums of `Device.products`, which may have come without their zeros."""
    count = len(groups.border)
    if half.shape[0] < groups.size:
        return bordered(groups, half[count : groups.reach].T.map(np.copy), half[:count].T)
    whole, rows = half + half.T, np.arange(groups.size)[:, None]
    present = (groups.level[:, None] >= 0) & (groups.members[groups.level] >= 0)
    return bordered(groups, whole[rows, groups.partners] * present, whole[:, groups.border])


class Sums:
    """The `raw` Gram matrix of one pass over so many `rows`."""

    def __init__(
        self, coordinates: Coordinates, half: DoubleDouble, on_gpu: bool, rows: int
    ) -> None:
        """`half` is the M of `Device.products`."""
        self.coordinates, self._on_gpu, self._rows = coordinates, on_gpu, rows
        groups = coordinates.layout.groups
        self.raw = half + half.T if groups is None else _bordered(half, groups)
        self.diagonal = self.raw.diagonal()

    @cached_property
    def first_column(self) -> DoubleDouble:
        """That of `raw`."""
        return self.raw[:, :1][:, 0]

    @cached_property
    def gram(self) -> DoubleDouble:
        """G in working coordinates. With a large factor, it takes the place of `raw`."""
        coordinates = self.coordinates
        if coordinates.layout.groups:
            raw, _ = self.raw, self.first_column
            del self.raw
            return coordinates.by_level.congruent(raw)
        return coordinates.pull_back(coordinates.pull_back(self.raw).T)

    @cached_property
    def errors(self) -> tuple[Floats, Floats]:
        """Λ, and a diagonal matrix that bounds the error of the sums as a quadratic form."""
        layout = self.coordinates.layout
        rows, traces, count = np.zeros(layout.size), self.diagonal.copy(), 1
        for margins, own in zip(layout.terms, layout.columns, strict=True):
            rows[own], width = _term_errors(margins, self.diagonal[own])
            traces[own], count = traces[own].sum(), count + width
        sums = _TILE_ERROR * layout.size * traces
        if groups := layout.groups:  # A level's sums are in double-double from the start.
            sums = _TILE_ERROR * len(groups.border) * traces * (groups.level < 0)
            sums += 4 * DD_EPSILON * self._rows * count * self.diagonal
        if self._on_gpu:
            sums = _split_error(layout.size) * count * self.diagonal
        return rows * (len(layout.columns) * EPSILON**2), sums

    def error(self, raw_root: AnyRoot, enough: float) -> float:
        """A bound on the relative error of any standard error, given the root of H⁻¹ in doubles.

        The bound is sharpened only as far as is needed to show that it is `enough`. NaN proves
        nothing.
        """
        shared = to_double(raw_root.shared if isinstance(raw_root, Root) else raw_root)
        variances, groups = row_squares(shared), self.coordinates.layout.groups

        def squared_norm(weights: Floats, wanted: float) -> float:
            """Of the root with its rows scaled by √weights: Frobenius's, or else a closer bound."""
            square = float(weights @ variances)
            if wanted < square < wanted * shared.shape[1]:
                scaled = np.sqrt(weights / square)[:, None] * shared
                square *= float(np.linalg.norm(scaled.T @ scaled))
            if groups and isinstance(raw_root, Root):
                own = groups.stack(weights) * groups.stack(row_squares(to_double(raw_root.private)))
                square += float(own.sum(axis=1).max())
            return square

        rows, sums = self.errors
        rest = squared_norm(sums, enough / 10)
        return math.sqrt(squared_norm(rows, (enough - rest) ** 2)) + rest

    def _to_raw(self, root: AnyRoot, precise: bool) -> AnyRoot:
        """Unless `precise`, the levels' rows of a `Root` are found in doubles."""
        if not isinstance(root, Root):
            return self.coordinates.to_raw(root)
        change = self.coordinates.by_level
        own = (root.shared, root.private)
        shared, private = (change.levels @ (part if precise else to_double(part)) for part in own)
        put(shared, change.outer.border, change.border @ root.shared[change.inner.border])
        return Root(shared, private, change.outer.level, root.taken)

    def factorisation_error(self, root: Numbers, sizes: Floats, enough: float) -> float:
        """`error`, for a root found in double-double from columns of these squared `sizes`."""
        groups = self.coordinates.groups
        growth = len(sizes) * (groups.reach if groups else len(sizes))
        own = 8 * DD_EPSILON * growth * float(sizes @ row_squares(to_double(root)))
        # Where `own` is small, doubles give the raw root to far better than a bound needs.
        found = as_root(root)
        plain = found if isinstance(found, Root) else to_double(found)
        return own + self.error(self._to_raw(plain, False), enough - own)

    def raw_root(self, root: AnyRoot, digits: int = 12) -> AnyRoot:
        """A root of H⁻¹ over the raw coefficients, in doubles if variances then keep `digits`.

        A variance is a sum that cancels about as much as the greatest variance inflation factor.
        Taken from a `Root`, it cancels by the square root of that.
        """
        root, allowed = as_root(root), 10.0 ** (12 - digits)
        raw, enough = self._to_raw(root, False), ACCURATE * allowed
        if not isinstance(root.shared if isinstance(root, Root) else root, DoubleDouble):
            return raw
        if isinstance(raw, Root):
            variances = row_squares(to_double(raw.shared)) + row_squares(to_double(raw.private))
            inflation = math.sqrt((self.diagonal * variances).max())
        else:
            inflation = (self.diagonal * row_squares(to_double(raw))).max(initial=0.0)
        if inflation <= 2e3 * allowed and self.error(raw, enough) <= enough:
            return mapped(raw, to_double)
        return self._to_raw(root, True) if isinstance(root, Root) else raw
