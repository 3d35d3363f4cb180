"""Kᵀ(G + D)K for a computed root K, in time linear in the levels of an eliminated factor.

Such a K has *shared* columns, and *private* ones that each lie within one level. Its *thin* form
lays the levels' private columns over one another, which loses nothing: a row has one level. Without
an eliminated factor every column is shared, and all else here is empty.
"""

import math
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import EPSILON, Floats, Numbers
from exactgam.engines.arithmetic.blocked.groups import Groups, tall_inner
from exactgam.engines.arithmetic.blocked.structured import is_bordered, parts
from exactgam.engines.arithmetic.double_double import DoubleDouble, concatenate, to_double_double
from exactgam.engines.certificate.boxes import norm, shortfall
from exactgam.engines.certificate.evidence import SLACK


class Whitened(NamedTuple):
    """A symmetric matrix: `blocks` by level, the shared `corner`, and what is `across` the two."""

    corner: Floats
    across: Floats
    blocks: Floats

    def shifted(self, shift: float) -> "Whitened":
        """The matrix less a multiple of the identity."""
        corner, blocks = (a - shift * np.eye(a.shape[-1]) for a in (self.corner, self.blocks))
        return Whitened(corner, self.across, blocks)

    def norm(self) -> float:
        """Frobenius's."""
        return math.hypot(norm(self.corner), math.sqrt(2) * norm(self.across), norm(self.blocks))

    def _shortfall(self) -> float:
        """`boxes.shortfall`, with the blocks eliminated first."""
        if not self.blocks.size:
            return shortfall(self.corner)
        try:
            lower = np.asarray(np.linalg.cholesky(self.blocks), np.float64)
            solved = np.asarray(np.linalg.solve(lower, self.across), np.float64)
        except np.linalg.LinAlgError:
            return math.nan
        tall = solved.reshape(lower.size // lower.shape[2], len(self.corner))
        residual = norm(self.blocks - lower @ lower.swapaxes(1, 2))
        residual += 2 * norm(self.across - lower @ solved)
        rounding = (len(tall) + 4) * EPSILON * (2 * (norm(lower) + norm(tall)) ** 2 + self.norm())
        return SLACK * (residual + rounding) + shortfall(self.corner - tall.T @ tall)

    def least_eigenvalue(self) -> float:
        """A lower bound, if the matrix is well clear of singular, and else NaN."""
        for shift in (0.75, 0.25, 0.05, 1e-3, 1e-5):
            if math.isfinite(below := self.shifted(shift)._shortfall()):
                return shift - below
        return math.nan


class Frame:
    """K, of this `rank`. It is taken as `dense` if asked, whatever its structure."""

    def __init__(self, root: Numbers, dense: bool = False) -> None:
        self.groups: Groups | None = None
        if dense or not is_bordered(root):
            self.thin = self._shared = to_double_double(root).map(np.asarray)
            self.rank = root.shape[1]
            return
        groups, private, shared = parts(to_double_double(root))
        self.groups, self._shared = groups, shared[:, shared.hi.any(axis=0)]
        present = (groups.members >= 0)[:, None]
        self._private = groups.unstack(groups.stack(private) * (1.0 * present))
        self._absent = np.asarray(~groups.stack(self._private.hi).any(axis=1))
        self.thin = concatenate([self._shared, self._private], axis=1)
        self.rank = self._shared.shape[1] + int((~self._absent).sum())

    def _pulled(self, columns: DoubleDouble) -> tuple[Floats, Floats]:
        """Kᵀ times some columns: the shared part, and the private part by level."""
        shared = tall_inner(self._shared, columns).hi
        if (groups := self.groups) is None:
            return shared, np.zeros((0, 0, columns.shape[1]))
        return shared, groups.stack(groups.times(groups.transposed(self._private), columns).hi)

    def pull(self, vector: DoubleDouble) -> Floats:
        """Kᵀv."""
        return np.concatenate([part.ravel() for part in self._pulled(vector[:, None])])

    def whiten(self, gram: DoubleDouble, penalty: Floats) -> Whitened:
        """Kᵀ(G + D)K, in double-double and then rounded. A zero column of K gets a 1."""
        corner, across = self._pulled(gram @ self._shared + self._shared * penalty[:, None])
        if (groups := self.groups) is None:
            return Whitened(corner, across, np.zeros((0, 0, 0)))
        own = groups.times(parts(gram)[1] + groups.with_diagonal(penalty), self._private)
        blocks = groups.stack(groups.times(groups.transposed(self._private), own).hi)
        return Whitened(corner, across, blocks + self._absent[:, None] * np.eye(groups.width))
