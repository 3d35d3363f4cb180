"""Roots K of a covariance KKᵀ: plain arrays, or the `Root` of a fit with a large factor.

The functions here take either, so that bands, draws and tests are written once.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from exactgam.engines.arithmetic import memory
from exactgam.engines.arithmetic.arrays import Floats, Integers, Numbers
from exactgam.engines.arithmetic.blocked.structured import is_bordered, parts
from exactgam.engines.arithmetic.blocked.traces import row_squares
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    concatenate,
    to_double,
    to_double_double,
)
from exactgam.engines.arithmetic.sparse import Sparse


@dataclass(frozen=True, eq=False)
class Root:
    """K = [`shared` | P·(I − ΦΦᵀ)], whose columns are independent sources of noise.

    P gives each level its own few sources: row i has `private[i]` on those of `level[i]`. The
    orthonormal Φ, held as `taken` by level and place, has the few combinations of them that have
    become shared, as when a factor's mean is moved into the intercept.
    """

    shared: Numbers
    private: Numbers
    level: Integers
    taken: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.level), self.shared.shape[1] + len(self._taken)

    @property
    def _taken(self) -> Floats:
        count, width, _ = self.taken.shape
        return self.taken.reshape(count * width, self.taken.shape[2])

    @cached_property
    def _sparse(self) -> Sparse:
        own = Sparse.of(self.private)
        columns = self.level[own.rows] * own.shape[1] + own.columns
        return Sparse(own.rows, columns, own.values, (own.shape[0], len(self._taken)))

    def _rest(self, noise: Numbers) -> Numbers:
        return noise - self._taken @ (self._taken.T @ noise) if self.taken.size else noise

    def __getitem__(self, rows: slice | Integers) -> "Root":
        return Root(self.shared[rows], self.private[rows], self.level[rows], self.taken)

    def __mul__(self, factor: Floats | float) -> "Root":
        return replace(self, shared=self.shared * factor, private=self.private * factor)

    def __matmul__(self, noise: Floats) -> Numbers:
        count = self.shared.shape[1]
        return self.shared @ noise[:count] + self._sparse @ to_double(self._rest(noise[count:]))

    def loadings(self, weights: Numbers) -> Numbers:
        """weights·K."""
        precise = isinstance(self.private, DoubleDouble)
        own: Any = to_double_double(weights) if precise else to_double(weights)
        return concatenate([own @ self.shared, self._rest(self._sparse.T @ own.T).T], axis=-1)


AnyRoot: TypeAlias = Numbers | Root


def as_root(matrix: AnyRoot) -> AnyRoot:
    """The root of a factorisation. One that is bordered becomes a `Root`."""
    if isinstance(matrix, Root) or not is_bordered(matrix):
        return matrix
    groups, blocks, columns = parts(matrix)
    return Root(columns, blocks, groups.level, np.zeros((*groups.members.shape, 0)))


def mapped(root: AnyRoot, function: Callable[[Any], Any], level: Integers | None = None) -> AnyRoot:
    """A linear `function` of the rows, which keeps levels apart. The new rows have this `level`."""
    if not isinstance(root, Root):
        return function(root)  # type: ignore[no-any-return]
    level = root.level if level is None else level
    return Root(function(root.shared), function(root.private), level, root.taken)


def widened(root: AnyRoot, columns: Numbers) -> AnyRoot:
    """The root with further sources of noise."""
    if isinstance(root, Root):
        return replace(root, shared=concatenate([root.shared, columns], axis=1))
    return concatenate([root, columns], axis=1)


def moved(root: AnyRoot, left: Numbers, weights: Numbers) -> AnyRoot:
    """A root of the covariance of c + left·weights·c, if c has this root. `left` is thin."""
    if not isinstance(root, Root):
        return root + left @ (weights @ root)
    count, loadings = root.shared.shape[1], root.loadings(weights)
    shared, own = root.shared + left @ loadings[:, :count], to_double(loadings[:, count:])
    if not (np.isfinite(own).all() and own.any()):
        return replace(root, shared=shared)
    lengths = np.linalg.norm(own, axis=1, keepdims=True) + 1e-300
    _, sizes, sources = np.linalg.svd(own / lengths, full_matrices=False)
    sources = sources[sizes > 1e-13].T
    added = root._sparse @ sources + left @ (own @ sources)
    taken = np.concatenate([root.taken, sources.reshape(*root.taken.shape[:2], -1)], axis=2)
    return Root(concatenate([shared, added], axis=1), root.private, root.level, taken)


def with_row(root: AnyRoot, weights: Numbers) -> AnyRoot:
    """The root with one more row, for the sum of the others with these weights. It is shared."""
    zero = mapped(root, lambda part: concatenate([part, np.zeros((1, part.shape[1]))]))
    if isinstance(zero, Root):
        zero = replace(zero, level=np.append(zero.level, -1))
    last = np.eye(1, zero.shape[0], zero.shape[0] - 1).T
    return moved(zero, last, concatenate([weights, np.zeros(1)])[None])


def thin(root: AnyRoot) -> Numbers:
    """A matrix M for which bᵀM is as long as bᵀK, for every b that meets one level at most."""
    if not isinstance(root, Root):
        return root
    private = root.private
    if root.taken.size:
        levels, place = np.unique(root.level, return_inverse=True)
        own = root.taken[levels]
        values, vectors = np.linalg.eigh(np.eye(own.shape[1]) - own @ own.swapaxes(1, 2))
        rest = vectors * np.sqrt(np.maximum(values, 0))[:, None]
        columns = (private[:, k, None] * rest[place, k] for k in range(own.shape[1]))
        private = sum(columns, private * 0.0)
    return concatenate([root.shared, private], axis=1)


def spread(root: AnyRoot) -> Numbers:
    """What `passes.variance` takes: KKᵀ for a plain root in doubles, and else a root."""
    if isinstance(root, Root):
        root = thin(root)
        if root.shape[0] > root.shape[1]:
            return root
    return root @ root.T if isinstance(root, np.ndarray) else root


def dense(root: AnyRoot) -> Numbers:
    """A plain root of the same covariance, without the sources that no row has."""
    if not isinstance(root, Root):
        return root
    used = np.unique(root.level[to_double(root.private).any(axis=1)])
    if len(used) <= 1:
        return thin(root)
    own = root.taken[used].reshape(len(used) * root.taken.shape[1], -1)
    memory.require_dense(len(own), "this result")
    memory.require(16 * 3 * len(root.level) * len(own), "this result")
    # (I − ΦΦᵀ)^½ on those levels is I − ΦCΦᵀ, for a small C.
    values, vectors = np.linalg.eigh(own.T @ own)
    turned, level = own @ vectors, np.searchsorted(used, root.level)
    private = Root(root.shared, root.private, level, root.taken[used])._sparse
    rest = (private @ turned / (1 + np.sqrt(np.maximum(1 - values, 0)))) @ turned.T
    whole = private.dense() if isinstance(root.private, DoubleDouble) else private.dense().hi
    return concatenate([root.shared, whole - rest], axis=1)


def lengths(root: AnyRoot, weights: Sparse) -> Floats:
    """The length of each row of weights·K."""
    if not isinstance(root, Root):
        return np.sqrt(row_squares(to_double(weights @ root)))
    squares = row_squares(to_double(weights @ root.shared))
    stride = len(root.taken) + 1
    pairs = weights.rows * stride + root.level[weights.columns] + 1
    pairs, place = np.unique(pairs, return_inverse=True)
    apart = Sparse(place, weights.columns, weights.values, (len(pairs), weights.shape[1]))
    own = np.bincount(pairs // stride, row_squares(to_double(apart @ root.private)), len(squares))
    taken = row_squares(weights @ (root._sparse @ root._taken))
    return np.sqrt(squares + np.maximum(own - taken, 0))
