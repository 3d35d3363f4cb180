"""Sums over many rows, exactly, with no n × p matrix.

On each cell (a knot span, a level, or a product of these) a term's row is uᵀA: u holds powers of
the columns as integers, and A is the same for the whole cell. So XᵀWX needs only the integer
moments Σ w·u·vᵀ for each pair of cells.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, reduce
from itertools import pairwise

import numpy as np
from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from exactgam.reference.arithmetic import limbs
from exactgam.reference.arithmetic.limbs import Array
from exactgam.reference.arithmetic.linalg import Matrix, identity, kron, sparse, take
from exactgam.reference.bases import Basis
from exactgam.values.columns import Column
from exactgam.values.numbers import to_fraction

_BATCH_ENTRIES = 2**22


def _doubles(table: Array, rows: Array) -> Array:
    return table.take(rows, axis=0).astype(float)


@dataclass(frozen=True)
class Cells:
    """`size` functions at n rows.

    Each of `features` names some of the integer columns `inputs`, and is their product. Row i lies
    in cell `where[i]`. With (columns, A) = `shape(cell)`, its entries in those columns are
    (its features)·A, and the others are zero.
    """

    size: int
    where: Array
    inputs: list[Array]
    features: list[tuple[int, ...]]
    shape: Callable[[int], tuple[list[int], fmpq_mat]]

    @classmethod
    def polynomials(cls, basis: Basis, values: Column) -> "Cells":
        """A basis at the points of a column."""
        x, scale = limbs.integers(values)
        if basis.periodic:
            finer = math.lcm(int(basis.breaks[0].q), int(basis.breaks[-1].q))
            x, scale = x * finer, scale * finer
            low, high = int(basis.breaks[0] * scale), int(basis.breaks[-1] * scale)
            x = (x - low) % (high - low) + low
        edges = [int((t * scale).ceil()) for t in basis.breaks]
        powers = range(max(basis.degree, 0) + 1)

        def shape(cell: int) -> tuple[list[int], fmpq_mat]:
            piece = basis.pieces[cell]
            entries = [f[k] / scale**k for k in powers for f in piece.values()]
            return list(piece), fmpq_mat(len(powers), len(piece), entries)

        where = np.array([bisect_right(edges, point) for point in x])
        return cls(basis.size, where, [x], [(0,) * k for k in powers], cache(shape))

    @classmethod
    def levels(cls, size: int, codes: Sequence[int]) -> "Cells":
        """Indicators, from each row's level. The code `size` stands for a row of zeros."""
        one, zero = identity(1), fmpq_mat(1, 1)
        return cls(
            size, np.array(codes), [], [()], lambda c: ([c], one) if c < size else ([0], zero)
        )

    @classmethod
    def from_rows(cls, size: int, rows: Sequence[Sequence[tuple[int, fmpq]]]) -> "Cells":
        """Any functions, from the entries of each row that may be non-zero."""
        columns = [[Fraction(0)] * len(rows) for _ in range(size)]
        for i, row in enumerate(rows):
            for j, value in row:
                columns[j][i] = to_fraction(fmpq(value))
        return cls.given(list(map(tuple, columns)))

    @classmethod
    def given(cls, columns: Sequence[Column]) -> "Cells":
        """Numeric columns as they stand."""
        inputs, scales = zip(*map(limbs.integers, columns), strict=True)
        size, where = len(scales), np.zeros(len(inputs[0]), int)
        a = sparse(size, size, ((i, i, fmpq(1, scale)) for i, scale in enumerate(scales)))
        return cls(
            size, where, list(inputs), [(i,) for i in range(size)], lambda _: (list(range(size)), a)
        )

    def __mul__(self, other: "Cells") -> "Cells":
        """Every product of a function here and one of the other's, which varies fastest."""
        count, known = int(other.where.max()) + 1, len(self.inputs)
        features = [(*f, *(known + i for i in g)) for f in self.features for g in other.features]

        def shape(cell: int) -> tuple[list[int], fmpq_mat]:
            (left, a), (right, b) = self.shape(cell // count), other.shape(cell % count)
            return [i * other.size + j for i in left for j in right], kron(a, b)

        where = self.where * count + other.where
        return Cells(
            self.size * other.size, where, self.inputs + other.inputs, features, cache(shape)
        )

    @cached_property
    def _magnitudes(self) -> list[int]:
        sizes = list(map(limbs.magnitude, self.inputs))
        limbs.afford(len(self.where) * sum(sizes[i] for feature in self.features for i in feature))
        return sizes

    def _products(
        self, one: Array, inputs: list[Array], multiply: Callable[[Array, Array, int], Array]
    ) -> list[Array]:
        """The features, in a representation with this 1, these inputs and this product."""
        known: dict[tuple[int, ...], Array] = {(i,): values for i, values in enumerate(inputs)}
        known[()] = one
        for head in sorted({f[:end] for f in self.features for end in range(2, len(f) + 1)}):
            bits = sum(self._magnitudes[i] for i in head)
            known[head] = multiply(known[head[:-1]], inputs[head[-1]], bits)
        return [known[feature] for feature in self.features]

    @cached_property
    def _limbs(self) -> tuple[Array, list[slice]]:
        """Every feature's limbs side by side, and where each feature's lie."""
        inputs = list(map(limbs.split, self.inputs, self._magnitudes))
        parts = self._products(np.ones((1, len(self.where)), np.int32), inputs, limbs.multiply)
        edges = np.cumsum([0, *map(len, parts)])
        return np.ascontiguousarray(np.vstack(parts).T), [slice(a, b) for a, b in pairwise(edges)]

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
        edges = np.union1d(np.flatnonzero(changes) + 1, np.arange(0, len(order), limbs.MOST_ROWS))
        groups = np.split(order, edges[1:])
        step = max(_BATCH_ENTRIES // (left.shape[1] * right.shape[1]), 1)
        for start in range(0, len(groups), step):
            batch = groups[start : start + step]
            sums = np.array([_doubles(left, g).T @ _doubles(right, g) for g in batch])
            carried = [limbs.join(sums[:, a, b]) for a in left_parts for b in right_parts]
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
    def _groups(self) -> tuple[list[tuple[int, Array]], Array]:
        """Each cell with its rows' features, and the permutation that restores the rows' order."""
        order = np.argsort(self.where, kind="stable")
        inputs = [np.frompyfunc(fmpz, 1, 1)(values[order]) for values in self.inputs]
        ones = np.full(len(order), fmpz(1), object)
        features = np.stack(self._products(ones, inputs, lambda a, b, _: a * b), axis=1)
        present, starts = np.unique(self.where[order], return_index=True)
        cells = zip(present.tolist(), np.split(features, starts[1:]), strict=True)
        return list(cells), np.argsort(order)

    def times(self, coefficients: Matrix) -> Array:
        """The value at each row of the function with these coefficients."""
        kind, (cells, places), values = type(coefficients), self._groups, []
        for cell, features in cells:
            columns, a = self.shape(cell)
            weights = kind(a) * take(coefficients, columns)
            if kind is fmpq_mat:  # A matrix product takes out common factors only once.
                values += (fmpz_mat(features.tolist()) * weights).entries()
            else:
                values += list(np.array(weights.entries(), object) @ features.T)
        return np.fromiter(values, object, len(values))[places]
