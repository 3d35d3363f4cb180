"""Sums over many rows, exactly, with no n × p matrix.

On each cell (a knot span, a level, or a product of these) a term's row is uᵀA: u holds powers of
the columns as integers, and A is the same for the whole cell. So XᵀWX needs only the integer
moments Σ w·u·vᵀ for each pair of cells. Those are summed by BLAS on 16-bit limbs: a product of two
limbs is below 2³², so every partial sum of 2¹⁴ of them is an integer that a double holds exactly.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import pairwise
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from exactgam.columns import Column, is_array
from exactgam.errors import LimitError
from exactgam.limits import MAX_EXACT_BITS
from exactgam.reference.bases import Basis
from exactgam.reference.linalg import Matrix, Scalar, identity, kron, sparse, take

Array = Any
"""A NumPy array; one of integers of any length has the object dtype."""

_BATCH_ROWS = 2**14
_BATCH_ENTRIES = 2**22

_to_fmpz = np.frompyfunc(fmpz, 1, 1)


def _afford(bits: int) -> None:
    if bits > MAX_EXACT_BITS:
        raise LimitError(
            f"the exact powers of the data would take over {MAX_EXACT_BITS // 2**23} MB, "
            "which is the reference's limit; the CPU engine takes more"
        )


def integers(values: Column) -> tuple[Array, int]:
    """A numeric column as integers over one common denominator."""
    if not is_array(values):
        scale = 1
        for denominator in {value.denominator for value in values}:
            scale = math.lcm(scale, denominator)
            _afford(scale.bit_length() * len(values))
        return np.array([v.numerator * (scale // v.denominator) for v in values], object), scale
    fractions, exponents = np.frexp(values)
    whole = np.ldexp(fractions, 53).astype(np.int64)
    spare = np.maximum(np.frexp((whole & -whole).astype(float))[1] - 1, 0)
    exponents = np.where(whole == 0, 0, exponents - 53 + spare)
    shift = max(-int(exponents.min()), 0)
    _afford((shift + int(exponents.max()) + 53) * len(values))
    return (whole >> spare).astype(object) << (exponents + shift).astype(object), 1 << shift


def _bits(values: Array) -> int:
    return int(max(value.bit_length() for value in values)) + 1


@dataclass(frozen=True)
class Cells:
    """`size` functions at n rows.

    Row i lies in cell `where[i]`. With (columns, A) = `shape(cell)`, its entries in those columns
    are `features[i]`·A, and the others are zero.
    """

    size: int
    where: Array
    features: Array
    shape: Callable[[int], tuple[list[int], fmpq_mat]]

    @classmethod
    def polynomials(cls, basis: Basis, values: Column) -> "Cells":
        """A basis at the points of a column."""
        x, scale = integers(values)
        if basis.periodic:
            finer = math.lcm(int(basis.breaks[0].q), int(basis.breaks[-1].q))
            x, scale = x * finer, scale * finer
            low, high = int(basis.breaks[0] * scale), int(basis.breaks[-1] * scale)
            x = (x - low) % (high - low) + low
        edges = [int((t * scale).ceil()) for t in basis.breaks]
        powers = range(max(basis.degree, 0) + 1)
        _afford(_bits(x) * sum(powers) * len(x))

        def shape(cell: int) -> tuple[list[int], fmpq_mat]:
            piece = basis.pieces[cell]
            entries = [f[k] / scale**k for k in powers for f in piece.values()]
            return list(piece), fmpq_mat(len(powers), len(piece), entries)

        where = np.array([bisect_right(edges, point) for point in x])
        features = np.vander(_to_fmpz(x), len(powers), increasing=True)
        return cls(basis.size, where, features, cache(shape))

    @classmethod
    def levels(cls, size: int, codes: Sequence[int]) -> "Cells":
        """Indicators, from each row's level."""
        ones, one = np.ones((len(codes), 1), object), identity(1)
        return cls(size, np.array(codes), ones, lambda cell: ([cell], one))

    @classmethod
    def given(cls, columns: Sequence[Column]) -> "Cells":
        """Numeric columns as they stand."""
        features, scales = zip(*map(integers, columns), strict=True)
        size = len(scales)
        shape = (
            list(range(size)),
            sparse(size, size, ((i, i, fmpq(1, scales[i])) for i in range(size))),
        )
        return cls(
            size, np.zeros(len(features[0]), int), _to_fmpz(np.stack(features, 1)), lambda _: shape
        )

    def __mul__(self, other: "Cells") -> "Cells":
        """Every product of a function here and one of the other's, which varies fastest."""
        count, rows = int(other.where.max()) + 1, len(self.where)
        _afford(rows * sum(a + b for a in self._widths for b in other._widths))
        features = (self.features[:, :, None] * other.features[:, None, :]).reshape(rows, -1)

        def shape(cell: int) -> tuple[list[int], fmpq_mat]:
            (left, a), (right, b) = self.shape(cell // count), other.shape(cell % count)
            return [i * other.size + j for i in left for j in right], kron(a, b)

        where = self.where * count + other.where
        return Cells(self.size * other.size, where, features, cache(shape))

    @cached_property
    def _widths(self) -> list[int]:
        return [_bits(feature) for feature in self.features.T]

    @cached_property
    def _limbs(self) -> tuple[Array, list[slice]]:
        """Every feature's digits in base 2¹⁶, the top one signed, and where each feature's lie."""
        parts = []
        for feature, width in zip(self.features.T, self._widths, strict=True):
            count = -(-width // 16)
            data = b"".join(
                [int(value).to_bytes(2 * count, "little", signed=True) for value in feature]
            )
            digits = np.frombuffer(data, "<u2").reshape(-1, count).astype(np.float32)
            digits[:, -1] = np.frombuffer(data, "<i2")[count - 1 :: count]
            parts.append(digits)
        edges = np.cumsum([0, *(part.shape[1] for part in parts)])
        return np.hstack(parts), [slice(a, b) for a, b in pairwise(edges)]

    @cached_property
    def _whole(self) -> tuple[dict[int, tuple[list[int], fmpz_mat]], list[fmpz]]:
        """Each cell's shape in integers, once every function is multiplied by its denominator."""
        shapes = {cell: self.shape(cell) for cell in np.unique(self.where).tolist()}
        denominators = [fmpz(1)] * self.size
        for columns, a in shapes.values():
            for j, entries in zip(columns, a.transpose().tolist(), strict=True):
                denominators[j] = reduce(fmpz.lcm, (entry.q for entry in entries), denominators[j])
        whole = {}
        for cell, (columns, a) in shapes.items():
            pairs = (zip(row, columns, strict=True) for row in a.tolist())
            whole[cell] = (
                columns,
                fmpz_mat([[(v * denominators[j]).p for v, j in p] for p in pairs]),
            )
        return whole, denominators

    def _sums(self, other: "Cells") -> Iterator[tuple[int, int, fmpz_mat]]:
        """Pairs of cells, each with Σ u·vᵀ over some of its rows. Every row is counted once."""
        (left, left_parts), (right, right_parts) = self._limbs, other._limbs
        order = np.lexsort((other.where, self.where))
        changes = (np.diff(self.where[order]) != 0) | (np.diff(other.where[order]) != 0)
        edges = np.union1d(np.flatnonzero(changes) + 1, np.arange(0, len(order), _BATCH_ROWS))
        groups = np.split(order, edges[1:])
        step = max(_BATCH_ENTRIES // (left.shape[1] * right.shape[1]), 1)
        for start in range(0, len(groups), step):
            batch = groups[start : start + step]
            sums = np.array([left[g].T.astype(float) @ right[g].astype(float) for g in batch])
            carried = [
                _carry(sums[:, a, b].astype(np.int64)) for a in left_parts for b in right_parts
            ]
            for rows, entries in zip(batch, zip(*carried, strict=True), strict=True):
                moments = fmpz_mat(len(left_parts), len(right_parts), entries)
                yield int(self.where[rows[0]]), int(other.where[rows[0]]), moments

    def cross(self, other: "Cells") -> list[tuple[int, int, fmpq]]:
        """The entries of XᵀY, for this design X and the other's Y."""
        (left, left_scale), (right, right_scale) = self._whole, other._whole
        totals: dict[tuple[int, int], fmpz] = {}
        for c, d, moments in self._sums(other):
            (rows, a), (columns, b) = left[c], right[d]
            places = ((i, j) for i in rows for j in columns)
            for place, value in zip(places, (a.transpose() * moments * b).entries(), strict=True):
                totals[place] = totals.get(place, 0) + value
        return [(i, j, fmpq(v, left_scale[i] * right_scale[j])) for (i, j), v in totals.items()]

    @cached_property
    def _groups(self) -> tuple[list[tuple[int, fmpz_mat]], Array]:
        """Each cell with its rows' features, and the permutation that restores the rows' order."""
        order = np.argsort(self.where, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(self.where[order])) + 1)
        cells = [(int(self.where[g[0]]), fmpz_mat(self.features[g].tolist())) for g in groups]
        return cells, np.argsort(order)

    def times(self, coefficients: Matrix) -> Array:
        """The value at each row of the function with these coefficients."""
        kind, (cells, places), values = type(coefficients), self._groups, []
        for cell, features in cells:
            columns, a = self.shape(cell)
            values += (kind(features) * (kind(a) * take(coefficients, columns))).entries()
        return np.fromiter(values, object, len(values))[places]


def _carry(sums: Array) -> list[Scalar]:
    """Σ sums[k, a, b]·2^(16(a + b)) for each k."""
    count, height, width = sums.shape
    digits = np.zeros((count, height + width - 1), np.int64)
    for a in range(height):
        digits[:, a : a + width] += sums[:, a]
    value = np.zeros(count, object)
    for digit in digits.T[::-1]:
        value = (value << 16) + digit.astype(object)
    return list(value)
