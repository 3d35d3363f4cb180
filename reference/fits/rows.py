"""Products with the design in balls, at the rows of positive weight, summed in chunks.

Time is linear in the rows, and only one chunk of a large design is ever dense.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from exactgam.limits import MAX_BALL_ENTRIES
from exactgam.reference.arithmetic.linalg import Subspace, column, row_products, sparse, vstack
from exactgam.reference.model.design import Design
from exactgam.reference.model.normal_equations import Data

_CHUNK_ENTRIES = 250_000


class _Chunk(NamedTuple):
    rows: slice
    entries: list[tuple[int, int, arb]]
    matrix: arb_mat
    transposed: arb_mat


class Rows:
    """The response `y`, the prior weights `w`, the `offset`, and the design X on a subspace."""

    def __init__(self, data: Data, space: Subspace) -> None:
        problem, design = data.problem, data.design
        self.data, self.space = data, space
        self.rows = [i for i, w in enumerate(design.column(problem.weights, 1)) if w]
        self.y = self._column(problem.response, 0)
        self.w = self._column(problem.weights, 1)
        self.offset = self._column(problem.offset, 0)
        self._kept: dict[int, list[_Chunk]] = {}

    def _column(self, name: str | None, default: int) -> list[fmpq]:
        values = self.data.design.column(name, default)
        return [values[i] for i in self.rows]

    @cached_property
    def _slices(self) -> list[slice]:
        step, count = max(_CHUNK_ENTRIES // self.data.design.size, 1), len(self.rows)
        return [slice(start, min(start + step, count)) for start in range(0, count, step)]

    def _entries(self, rows: slice, design: Design) -> Iterator[tuple[int, int, fmpq | arb]]:
        every = design.sparse_rows
        return ((k, j, v) for k, i in enumerate(self.rows[rows]) for j, v in every[i])

    def _chunk(self, rows: slice) -> _Chunk:
        entries = [(i, j, arb(value)) for i, j, value in self._entries(rows, self.data.design)]
        matrix = arb_mat(rows.stop - rows.start, self.data.design.size)
        for i, j, value in entries:
            matrix[i, j] = value
        return _Chunk(rows, entries, matrix, matrix.transpose())

    def _chunks(self) -> Iterator[_Chunk]:
        if len(self.rows) * self.data.design.size > MAX_BALL_ENTRIES:
            return map(self._chunk, self._slices)
        if ctx.prec not in self._kept:
            self._kept = {ctx.prec: list(map(self._chunk, self._slices))}
        return iter(self._kept[ctx.prec])

    def exactly(self, directions: fmpq_mat) -> fmpq_mat:
        """The design times some vectors of all the working coefficients, in rationals.

        Irrational functions are rounded.
        """
        size = self.data.design.size
        chunks = (
            sparse(s.stop - s.start, size, self._entries(s, self.data.design.rounded))
            for s in self._slices
        )
        return vstack([chunk * directions for chunk in chunks])

    def times(self, theta: arb_mat) -> list[arb]:
        """Xθ."""
        lifted = self.space.lift(theta)
        return [value for chunk in self._chunks() for value in (chunk.matrix * lifted).entries()]

    def predictor(self, theta: arb_mat) -> list[arb]:
        """η = Xθ + offset."""
        values = self.times(theta)
        if not self.data.problem.offset:
            return values
        return [value + shift for value, shift in zip(values, self.offset, strict=True)]

    def weighted(self, values: Sequence[arb]) -> list[arb]:
        """Each row's value times its prior weight."""
        if not self.data.problem.weights:
            return list(values)
        return [w * value for w, value in zip(self.w, values, strict=True)]

    def pull(self, values: Sequence[arb]) -> arb_mat:
        """XᵀW·values, for the prior weights W."""
        return self.space.reduce(self.pull_all(values))

    def pull_all(self, values: Sequence[arb]) -> arb_mat:
        """The same on all the working coefficients."""
        weighted, total = self.weighted(values), arb_mat(self.data.design.size, 1)
        for chunk in self._chunks():
            total += chunk.transposed * column(weighted[chunk.rows], arb_mat)
        return total

    def gram(self, values: Sequence[arb]) -> arb_mat:
        """XᵀW·diag(values)·X."""
        weighted, size = self.weighted(values), self.data.design.size
        total = arb_mat(size, size)
        for chunk in self._chunks():
            factors = weighted[chunk.rows]
            scaled = arb_mat(len(factors), size)
            for i, j, value in chunk.entries:
                scaled[i, j] = factors[i] * value
            total += chunk.transposed * scaled
        return self.space.restrict(total)

    def variances(self, form: arb_mat) -> list[arb]:
        """The diagonal of X·form·Xᵀ."""
        whole = self.space.expand(form)
        return [v for c in self._chunks() for v in row_products(c.matrix * whole, c.matrix)]
