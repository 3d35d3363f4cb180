"""A model's working coordinates θ: every constraint holds, and every penalty is diagonal.

A huge λ then sits on its own diagonal entries, and cannot leak into the penalty's null space.
"""

import math
from functools import cached_property
from itertools import accumulate, pairwise
from typing import overload

import numpy as np
from scipy.linalg import block_diag

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.arithmetic.sparse import Sparse
from exactgam.engines.design.blocks import Block
from exactgam.engines.design.layout import Layout
from exactgam.engines.design.pieces import Table
from exactgam.errors import within
from exactgam.problem import Model

_INTERCEPT = Sparse.identity(1)


class Coordinates:
    """The map T from working coordinates θ to raw coefficients c = Tθ, and the penalties on θ.

    `columns` holds each term's coordinates. `penalties` has a row for each of the model's λ, with
    the diagonal that it weights. The λ in `tied` weight three or more penalties with no common
    eigenvectors: their rows hold only at the model's own λ, which therefore cannot be chosen.
    The layout must have its moments: see `data.moments`.
    """

    def __init__(self, model: Model, layout: Layout) -> None:
        self.layout, self.blocks = layout, []
        for own in layout.bases:
            with within(own.term.label):
                self.blocks.append(Block(own))
        ends = list(accumulate((block.size for block in self.blocks), initial=int(model.intercept)))
        self.columns, self.size = [slice(a, b) for a, b in pairwise(ends)], ends[-1]
        maps = [_INTERCEPT] * model.intercept + [block.to_raw for block in self.blocks]
        self._map = Sparse.block_diagonal(maps)
        placed = model.penalties
        self.penalties = np.zeros((len({p.lambda_index for p in placed}), self.size))
        self.tied: set[int] = set()
        indices: dict[tuple[int, int], list[int]] = {}
        for penalty in placed:
            indices.setdefault((penalty.term, penalty.copy), []).append(penalty.lambda_index)
        for (j, copy), rows in indices.items():
            block = self.blocks[j]
            for row, diagonal in zip(rows, block.diagonals[copy], strict=False):
                self.penalties[row, self.columns[j]][block.levels[copy]] += diagonal
            if len(tied := {rows[k] for k in block.tied[copy]}) > 1:
                self.tied |= tied

    @overload
    def to_raw(self, theta: Floats) -> Floats: ...
    @overload
    def to_raw(self, theta: DoubleDouble) -> DoubleDouble: ...
    def to_raw(self, theta: Numbers) -> Numbers:
        """Tθ, in the precision of θ. A vector's sums are in double-double in any case."""
        if isinstance(theta, DoubleDouble) or theta.ndim > 1:
            return self._map @ theta
        return (self._map @ to_double_double(theta)).hi

    @overload
    def pull_back(self, raw: Floats) -> Floats: ...
    @overload
    def pull_back(self, raw: DoubleDouble) -> DoubleDouble: ...
    def pull_back(self, raw: Numbers) -> Numbers:
        """Tᵀa, in the precision of a."""
        return self._map.T @ raw

    def reach(self, raw: Floats) -> Floats:
        """Given bounds on the raw columns, bounds on the terms that are summed for working ones."""
        maps = [_INTERCEPT] * self.layout.intercept + [block.reach for block in self.blocks]
        return Sparse.block_diagonal(maps).T @ raw

    @cached_property
    def inequalities(self) -> DoubleDouble:
        """A, such that every term has its `shape` where Aθ ≥ 0. It has no rows if none has one."""
        parts = [block.inequalities for block in self.blocks]
        lead = np.zeros((0, int(self.layout.intercept)))
        return DoubleDouble(
            block_diag(lead, *(part.hi for part in parts)),
            block_diag(lead, *(part.lo for part in parts)),
        )

    def magnitudes(self, gram: Numbers) -> Floats:
        """For each working column, the squared size on which its rounding errors scale.

        A spline's value errs by a rounding of its polynomial's coefficients, however small the
        value is. In doubles every raw column of a term therefore counts as its largest.
        """
        diagonal = to_double(gram).diagonal().copy()
        for margins, own in zip(self.layout.terms, self.layout.columns, strict=True):
            tables = (m.basis.functions for m in margins)
            growth = math.prod(table.growth for table in tables if isinstance(table, Table))
            if growth > 1:
                floor = diagonal[own].max() * growth
                diagonal[own] += floor * (1e-28 * growth if isinstance(gram, DoubleDouble) else 0.5)
        return self._map.with_values(self._map.values.hi**2).T @ diagonal
