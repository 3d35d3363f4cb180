"""The covariances behind `term_tests` where a large factor is eliminated.

Each is block diagonal but for a part of low rank, so its work is linear in the levels. With
H⁻¹ = V = N + UUᵀ, let t be the other random effects, which vary under the null hypothesis too. The
estimate's covariance is then V(G + Dₜ)V. The inverse of the term's precision is its part of the
inverse of H with −Dₜ in the place of Hₜₜ.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, solve_triangular

from exactgam.engines.arithmetic.arrays import EPSILON, Flags, Floats
from exactgam.engines.arithmetic.blocked.groups import Groups, tall_triangle
from exactgam.engines.arithmetic.blocked.roots import Root
from exactgam.engines.arithmetic.blocked.structured import parts
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.solvers.elimination import Eliminated

NEGLIGIBLE = (2 * EPSILON) ** 0.8
"""An eigenvalue below this share of the greatest is taken for rounding."""


class Covariance(NamedTuple):
    """`blocks` + Y·`core`·Yᵀ, where Y has the `sides` one after another."""

    groups: Groups
    blocks: Floats
    sides: list[Floats]
    core: Floats

    def dense(self, own: slice) -> Floats:
        """Its part on a few coordinates."""
        y = np.hstack([side[own] for side in self.sides])
        return self.groups.part(self.blocks, own) + y @ self.core @ y.T

    def stacked(self, marked: Flags) -> Floats:
        """Each level's block, with zeros but on the coordinates that are marked."""
        inside = self.groups.stack(marked.astype(np.float64))
        return self.groups.stack(self.blocks) * inside[:, None] * inside[:, :, None]

    def whitener(self, marked: Flags) -> tuple[Floats, Flags]:
        """F for each level, so that F·block·Fᵀ is the identity where flagged, and else zero."""
        blocks = self.stacked(marked)
        sizes = np.sqrt(abs(blocks.diagonal(axis1=1, axis2=2)))
        units = np.divide(1.0, sizes, out=np.zeros(sizes.shape), where=sizes > 0)[:, None]
        values, vectors = _eigh(blocks * units * units.swapaxes(1, 2))
        kept = values > 100 * NEGLIGIBLE
        scales = kept / np.sqrt(np.where(kept, values, 1.0))
        return (vectors * scales[:, None]).swapaxes(1, 2) * units, kept

    def rows(self, whitener: Floats, kept: Flags, *more: Floats) -> Floats:
        """F·Y, and F times some `more` columns, on the rows that are kept."""
        sides, first = [*self.sides, *more], 0
        found = np.empty((int(kept.sum()), sum(side.shape[1] for side in sides)))
        for start in range(0, len(kept), 1024):
            levels = slice(start, start + 1024)
            members, own = self.groups.members[levels], whitener[levels]
            y = np.concatenate([side[members] for side in sides], axis=2)
            y = (own * y if own.shape[1] == 1 else own @ y)[kept[levels]]
            found[first : first + len(y)], first = y, first + len(y)
        return found

    def inverse_form(self, marked: Flags, theta: Floats) -> tuple[float, int]:
        """θᵀV⁺θ and the rank of V, for its part V on the eliminated coordinates that are marked."""
        whitener, kept = self.whitener(marked)
        triangle = tall_triangle(self.rows(whitener, kept, theta[:, None]))
        y, z = triangle[:, :-1], triangle[:, -1]
        values, vectors = np.linalg.eigh(np.eye(len(y)) + y @ self.core @ y.T)
        real = values > 1e-9 + 1e-13 * values.max(initial=0.0)
        total = float(((z @ vectors[:, real]) ** 2 / values[real]).sum())
        return total, int(kept.sum() - (~real).sum())


def _eigh(stack: Floats) -> tuple[Floats, Floats]:
    return (stack[:, 0], np.ones(stack.shape)) if stack.shape[1] == 1 else np.linalg.eigh(stack)


def posterior(groups: Groups, root: Root) -> Covariance:
    """KKᵀ for a root in working coordinates."""
    shared, private = to_double(root.shared), to_double(root.private)
    taken = groups.times(private, groups.unstack(root.taken))
    signs = np.append(np.ones(shared.shape[1]), -np.ones(taken.shape[1]))
    blocks = groups.times(private, groups.transposed(private))
    return Covariance(groups, blocks, [shared, taken], np.diag(signs))


def _inverse(stack: Floats) -> Floats:
    """The inverse of each symmetric matrix, leaving out any coordinate whose diagonal is zero."""
    sizes = np.sqrt(abs(stack.diagonal(axis1=1, axis2=2)))[:, None]
    units = np.divide(1.0, sizes, out=np.zeros(sizes.shape), where=sizes > 0)
    units = units * units.swapaxes(1, 2)
    return np.asarray(np.linalg.inv(stack * units + np.eye(stack.shape[1]) * (sizes == 0)) * units)


def _inverse_root(upper: Floats) -> Floats:
    """The inverse of a triangular root, leaving out the coordinates that are dropped."""
    dropped = np.diag(upper.diagonal() == 0)
    return np.asarray(solve_triangular(upper + dropped, np.eye(len(upper))) - dropped)


class NullHypothesis:
    """The covariances of a term that is zero, while the random effects on the `others` vary."""

    def __init__(self, system: Eliminated, others: Flags) -> None:
        self._system, self._others, self._penalty = system, others, system.penalty
        self._groups, upper, self._u = parts(to_double(system.root))
        self._n = self._groups.times(upper, self._groups.transposed(upper))

    @cached_property
    def estimate(self) -> Covariance:
        """The covariance of θ."""
        (groups, blocks, columns), n, u = parts(to_double(self._system.gram)), self._n, self._u
        border, varying = groups.border, self._penalty * self._others
        # HU vanishes off the border, so (G + Dₜ)U is found there without cancellation.
        pulled = (varying - self._penalty)[:, None] * u
        pulled[border] = columns.T @ u + varying[border, None] * u[border]
        own = groups.times(n, groups.times(blocks + groups.with_diagonal(varying), n))
        one = np.eye(len(border))
        core = np.block([[u.T @ pulled, one], [one, 0 * one]])
        return Covariance(groups, own, [u, groups.times(n, pulled)], (core + core.T) / 2)

    @cached_property
    def inverse_precision(self) -> Covariance:
        groups, others, border = self._groups, self._others, self._groups.border
        if not others.any():
            return Covariance(groups, self._n, [self._u], np.eye(len(border)))
        _, blocks, columns = parts(to_double(self._system.gram))
        live, signed = ~self._system.dropped, np.where(others, -self._penalty, self._penalty)

        def kept(partners: "np.ndarray[tuple[int, ...], np.dtype[np.int64]]") -> Flags:
            return live[:, None] & live[partners] & ~(others[:, None] & others[partners])

        blocks = blocks * kept(groups.partners) + groups.with_diagonal(signed)
        n, columns = groups.unstack(_inverse(groups.stack(blocks))), columns * kept(border)
        w = -groups.times(n, columns)
        corner = columns[border] + np.diag(signed[border]) + columns.T @ w
        w[border], core = np.eye(len(border)), _inverse(corner[None])[0]
        if others[groups.inside].any():
            return Covariance(groups, n, [w], core)
        change = _inverse_root(self._u[border])  # Then the blocks are H's own, and W = U·J⁻¹.
        return Covariance(groups, n, [self._u], change @ core @ change.T)

    def pencil(self, marked: Flags) -> tuple[Floats, Floats, Floats, Floats]:
        """The arguments of `pencil.eigenvalues`, for the estimate against the inverse precision."""
        a, b = self.estimate, self.inverse_precision
        whitener, kept = b.whitener(marked)
        # The places that are left out get −1, which keeps them apart from those of value 0.
        blocks = whitener @ a.stacked(marked) @ whitener.swapaxes(1, 2)
        top = abs(blocks).max(axis=(1, 2), keepdims=True) + 1e-300
        values, vectors = _eigh(blocks - top * np.eye(kept.shape[1]) * ~kept[:, None])
        kept, whitener = values > -top[:, 0] / 2, vectors.swapaxes(1, 2) @ whitener
        nothing = np.zeros(b.core.shape)
        if b.sides[0] is a.sides[0]:
            y, cores = a.rows(whitener, kept), (a.core, block_diag(b.core, nothing))
        else:
            y = a.rows(whitener, kept, *b.sides)
            cores = block_diag(a.core, nothing), block_diag(0 * a.core, b.core)
        return np.maximum(values[kept], 0), y, *cores

    def rank(self, marked: Flags) -> int:
        """The rank of the estimate's covariance."""
        own = self.estimate
        y = own.rows(*own.whitener(marked))
        lost = np.linalg.eigvals(own.core @ (y.T @ y)).real < 1e-8 - 1
        return len(y) - int(lost.sum())
