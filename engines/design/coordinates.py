"""A model's working coordinates θ: every constraint holds, and every penalty is diagonal.

A huge λ then sits on its own diagonal entries, and cannot leak into the penalty's null space.
"""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import overload

import numpy as np
from scipy.linalg import block_diag

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.blocked.groups import Groups
from exactgam.engines.arithmetic.blocked.structured import BlockMap
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double_double
from exactgam.engines.arithmetic.sparse import Sparse
from exactgam.engines.design import eigenbasis
from exactgam.engines.design.blocks import Block
from exactgam.engines.design.layout import Layout
from exactgam.engines.design.pieces import Table
from exactgam.errors import LimitError, within
from exactgam.limits import MAX_PENALTY_ENTRIES
from exactgam.problem import Model
from exactgam.terms import BaseTerm

_INTERCEPT = Sparse.identity(1)

_KEPT = 256
"""Up to this many coordinates, what depends only on the bases is kept for later fits."""

_joined = lru_cache(maxsize=16)(Sparse.block_diagonal)


@lru_cache(maxsize=16)
def _moving_constants(owners: bytes) -> Sparse:
    """The identity, and for each movable term a column that moves a constant to the intercept.

    For each raw column that is a part of such a term's constant, `owners` has the term's number
    among them, from 1. It has 0 for the others.
    """
    owner = np.frombuffer(owners, np.int64)
    nulls = -1.0 * (owner == np.arange(1, owner.max() + 1)[:, None])
    nulls[:, 0] = 1.0
    return Sparse.identity(len(owner)).above(Sparse.of(nulls)).T


def by_simplicity(terms: Sequence[BaseTerm]) -> list[int]:
    """The terms' positions, in the order of their claim to an effect that several of them share."""
    keys = [(len(term.inputs), bool(term.term_penalties)) for term in terms]
    return sorted(range(len(terms)), key=keys.__getitem__)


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
                self.blocks.append(Block.of(own))
        ends = list(accumulate((block.size for block in self.blocks), initial=int(model.intercept)))
        self.columns, self.size = [slice(a, b) for a, b in pairwise(ends)], ends[-1]
        maps = (*[_INTERCEPT] * model.intercept, *[block.to_raw for block in self.blocks])
        self._map = _joined(maps) if self.size <= _KEPT else Sparse.block_diagonal(maps)
        self._steps = [self._map]
        placed = model.penalties
        count = len({p.lambda_index for p in placed})
        if count * self.size > MAX_PENALTY_ENTRIES:
            raise LimitError(
                f"{count:,} λ on {self.size:,} coefficients are past the limit of "
                f"{MAX_PENALTY_ENTRIES:,} for their product: let the levels of a `by` "
                'share a λ, by an `id` or bs="fs"'
            )
        self.penalties = np.zeros((count, self.size))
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

    def balance(self, diagonal: Floats | None) -> None:
        """Keep each term's raw coefficients near zero where its rows are, given G's raw diagonal.

        A constant can move between a term and the intercept with no change in any working column.
        Left alone, the wild coefficients of a thin tail would put a large constant on the whole
        term, and multiply the roundings of all its other rows. None undoes the balance.
        """
        self._steps, size, groups = [self._map], self.layout.size, self.layout.groups
        vars(self).pop("by_level", None)
        if diagonal is None:
            return
        shares, owners, rows = np.zeros(size), np.zeros(size, np.int64), np.empty(self.size, "i8")
        count = 0
        for block, own, working in zip(self.blocks, self.layout.columns, self.columns, strict=True):
            if not block.absorbed or (groups and groups.level[own.start] >= 0):
                continue
            squares, constant = diagonal[own].tolist(), block.raw_constant
            if not (min(squares) < 1e-3 * max(squares) and np.count_nonzero(constant) > 1):
                continue
            weights = diagonal[own] * constant
            if all(margin.levels for margin in block.own.margins):  # This keeps G's zeros.
                weights = 1.0 * (np.arange(len(weights)) == weights.argmax())
            shares[own], rows[working] = weights / (weights.dot(constant) or 1.0), count
            owners[own] = constant * (count := count + 1)
        if count:
            (columns,) = (levels := self._map.T @ shares).nonzero()
            values = to_double_double(levels[columns])
            below = Sparse(rows[columns], columns, values, (count, self.size))
            self._steps = [self._map.above(below), _moving_constants(owners.tobytes())]

    @cached_property
    def groups(self) -> Groups | None:
        """The coordinates by level, as in `Layout.groups`. In a level, simpler terms come first."""
        if (raw := self.layout.groups) is None:
            return None
        level, rank = np.empty((2, self.size), np.int64)
        level[self._map.columns] = raw.level[self._map.rows]
        for k, j in enumerate(by_simplicity([own.term for own in self.layout.bases])):
            rank[self.columns[j]] = k
        order, place = np.lexsort((rank, level)), np.empty(self.size, np.int64)
        place[order] = np.arange(self.size) - np.searchsorted(level[order], level[order])
        return Groups(level, place, len(raw.members))

    @cached_property
    def by_level(self) -> BlockMap:
        """T, split into its parts on the border and on the levels of the `groups`."""
        raw, own = self.layout.groups, self.groups
        assert raw is not None and own is not None
        border, kept = eigenbasis.identity(len(own.border)), own.level < 0
        for step in self._steps:
            rows = np.append(raw.level < 0, np.ones(step.shape[0] - raw.size, dtype=bool))
            border, kept = step.part(rows, kept) @ border, rows
        return BlockMap(raw, own, border, self._map.in_rows(raw.level >= 0))

    @overload
    def to_raw(self, theta: Floats) -> Floats: ...
    @overload
    def to_raw(self, theta: DoubleDouble) -> DoubleDouble: ...
    def to_raw(self, theta: Numbers) -> Numbers:
        """Tθ, in the precision of θ. A vector's sums are in double-double in any case."""
        if not isinstance(theta, DoubleDouble) and theta.ndim == 1:
            return self.to_raw(to_double_double(theta)).hi
        for step in self._steps:
            theta = step @ theta
        return theta

    @overload
    def pull_back(self, raw: Floats) -> Floats: ...
    @overload
    def pull_back(self, raw: DoubleDouble) -> DoubleDouble: ...
    def pull_back(self, raw: Numbers) -> Numbers:
        """Tᵀa, in the precision of a."""
        for step in reversed(self._steps):
            raw = step.T @ raw
        return raw

    def rough_gram(self, raw: Floats) -> Floats:
        """TᵀGT in doubles, which is good enough to steer an iteration."""
        if self.layout.groups:
            return self.by_level.congruent(raw)
        return self._map.T @ (self._map.T @ raw).T

    def _with_balance(self, own: Floats, raw: Floats, power: int) -> Floats:
        """`own`, plus what the balance adds to Σᵢ |Tᵢⱼ|^`power`·rawᵢ."""
        if len(self._steps) == 1:
            return own
        first, second = (step.with_values(abs(step.values.hi) ** power) for step in self._steps)
        moved = second.T @ raw
        moved[: self.layout.size] = 0.0
        return own + first.T @ moved

    def reach(self, raw: Floats) -> Floats:
        """Given bounds on the raw columns, bounds on the terms that are summed for working ones."""
        maps = [_INTERCEPT] * self.layout.intercept + [block.reach for block in self.blocks]
        return self._with_balance(Sparse.block_diagonal(maps).T @ raw, raw, 1)

    @cached_property
    def inequalities(self) -> DoubleDouble:
        """A, such that every term has its `shape` where Aθ ≥ 0. It has no rows if none has one."""
        parts = [block.inequalities for block in self.blocks]
        lead = np.zeros((0, int(self.layout.intercept)))
        return DoubleDouble(
            block_diag(lead, *(part.hi for part in parts)),
            block_diag(lead, *(part.lo for part in parts)),
        )

    def magnitudes(self, gram: DoubleDouble, precise: bool = True) -> Floats:
        """For each working column, the squared size on which its rounding errors scale.

        A spline's value errs by a rounding of its polynomial's coefficients, however small the
        value is. Unless the rows were `precise`, every raw column of a term counts as its largest.
        """
        diagonal = gram.diagonal().copy()
        for margins, term in zip(self.layout.terms, self.layout.columns, strict=True):
            tables = [m.basis.functions for m in margins]
            growth = math.prod([table.growth for table in tables if isinstance(table, Table)])
            if growth > 1:
                squares = diagonal[term]
                squares += squares[squares.argmax()] * growth * (1e-28 * growth if precise else 0.5)
        own = self._map.squared.T @ diagonal
        return self._with_balance(own, diagonal, 2) if precise else own
