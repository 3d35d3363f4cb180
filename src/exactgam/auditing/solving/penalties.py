"""A root E of each penalty, with EᵀE the nearest matrix of the penalty's rank.

A penalty in doubles is slightly asymmetric and indefinite, and has no exact null space. Taken at
its word, a large λ would shrink the functions that it is meant to spare.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, eigh, solve_triangular

from exactgam.auditing.arrays import Floats, Indices, dense
from exactgam.auditing.fit_file import FitFile, Penalty
from exactgam.auditing.solving.rounding import UNIT, Split
from exactgam.errors import InputError, within

_MORE_THAN_ROUNDING = 1e-6
"""A change of this share of a penalty's norm is too large to be the undoing of rounding."""


@dataclass(frozen=True)
class Roots:
    """The roots of all the penalties, stacked and padded to the design's width.

    - `owner`: the penalty that each row belongs to
    - `shaken`: the rows again, for penalties that were rounded another way. What that changes is
      counted as the problem's own sensitivity.
    """

    rows: Floats
    owner: Indices
    shaken: Floats

    @property
    def rounded(self) -> bool:
        """Whether any penalty came as a full matrix, whose rank had to be imposed."""
        return not np.array_equal(self.rows, self.shaken)

    def weighted(self, lambdas: Floats) -> Floats:
        """A root of the total penalty."""
        return self.rows * np.sqrt(lambdas[self.owner])[:, None]

    def balanced(self, lambdas: Floats, columns: Indices | slice = slice(None)) -> Floats:
        """The rows with λ > 0 on some columns, each penalty's scaled to a norm of 1."""
        return balance(self.rows[:, columns], self.owner)[lambdas[self.owner] > 0]


def balance(rows: Floats, owner: Indices) -> Floats:
    """Stacked roots, with each scaled so that its largest entry is 1."""
    largest = np.full(owner.max(initial=0) + 1, np.finfo(float).tiny)
    np.maximum.at(largest, owner, abs(rows).max(1, initial=0))
    return rows / largest[owner, None]


def _root(matrix: Floats, vectors: Floats) -> Floats:
    """E with EᵀE = SU(UᵀSU)⁻¹UᵀS, for U the computed leading eigenvectors of S.

    That is S itself if S has this rank, and otherwise the nearest such matrix to second order. The
    eigenvectors alone would tilt the null space by a rounding times the condition number.
    """
    projected = Split(vectors.T).accurate(matrix)
    inner = Split(projected).accurate(vectors)
    root: Floats = solve_triangular(cholesky(inner), projected, trans="T")
    return root


def _roots(penalty: Penalty) -> tuple[Floats, Floats]:
    """The root, and a root of the matrix with each entry moved by a rounding."""
    given = dense(penalty.root if penalty.matrix is None else penalty.matrix)
    if not np.isfinite(given).all():
        raise InputError("it has an entry that is missing or infinite")
    if penalty.matrix is None:
        return given, given
    diagonal = np.diag(given)
    if np.count_nonzero(given) == np.count_nonzero(diagonal > 0):
        exact = np.diag(np.sqrt(diagonal))[diagonal > 0]
        return exact, exact
    matrix = (given + given.T) / 2
    values, vectors = eigh(matrix)
    norm = abs(values).max()
    if abs(given - matrix).max() > _MORE_THAN_ROUNDING * norm:
        raise InputError("the matrix is not symmetric")
    if values[0] < -_MORE_THAN_ROUNDING * norm:
        raise InputError(f"the matrix is indefinite: it has the eigenvalue {values[0]:.3g}")
    noise = max(-10 * values[0], (4 if penalty.rank else 100) * len(matrix) * UNIT * norm)
    evident = np.count_nonzero(values > noise)
    spared = len(matrix) - min(evident, evident if penalty.rank is None else penalty.rank)
    change = abs(values[:spared]).max(initial=0) / norm
    if change > _MORE_THAN_ROUNDING:
        raise InputError(f"its rank is {evident}, not {penalty.rank}")
    moves = np.triu(np.random.default_rng(0).uniform(-2, 2, matrix.shape)) * UNIT
    kept = vectors[:, spared:]
    return _root(matrix, kept), _root(matrix + matrix * (moves + moves.T), kept)


def roots_of(fit: FitFile) -> Roots:
    """The roots of a fit file's penalties."""
    found = []
    for k, penalty in enumerate(fit.penalties):
        with within(f"penalties[{k}], on {fit.label_of(penalty.first)}"):
            found.append(_roots(penalty))
    owner = np.repeat(np.arange(len(found)), [len(root) for root, _ in found])

    def stacked(roots: Sequence[Floats]) -> Floats:
        rows = np.zeros((len(owner), fit.design.shape[1]))
        for k, (root, penalty) in enumerate(zip(roots, fit.penalties, strict=True)):
            rows[owner == k, penalty.first : penalty.first + penalty.size] = root
        return rows

    rows, shaken = (stacked([roots[i] for roots in found]) for i in (0, 1))
    return Roots(rows, owner, shaken)
