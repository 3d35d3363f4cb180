"""What the data and the penalties leave open, and coordinates for the rest."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, qr, solve, solve_triangular, svd

from exactgam.auditing.arrays import Floats, Indices
from exactgam.auditing.solving.observations import Chunk, Observations
from exactgam.auditing.solving.penalties import Roots, balance
from exactgam.errors import InputError

SINGULAR = 1e-11
"""Columns of length 1 are dependent if a combination of length 1 is this short.

A design in doubles is never singular exactly, though the model that it stands for may be. This is
far above the rounding of a basis, and below the spread of timestamps that lie seconds apart.
"""

_LARGEST = 1e100


def triangle(rows: Floats) -> Floats:
    """The square R of a QR factorisation."""
    height, width = rows.shape
    factor = np.zeros((width, width))
    if height and width:
        packed = lapack.dgeqrt(min(32, height, width), rows)[0]
        factor[:height] = np.triu(packed[:width])
    return factor


def working_model(rows: Observations, eta: Floats) -> Floats:
    """R for the rows √W·[X z] of Fisher scoring's weighted least squares problem at η."""
    formulas = rows.formulas

    def task(chunk: Chunk) -> Floats:
        if not abs(chunk.x).max() < _LARGEST:
            raise InputError(f"the design has an entry that is missing, or is over {_LARGEST:g}")
        likelihood = formulas.in_doubles()
        weight = next(likelihood.fisher(chunk.extra))
        step = next(likelihood.derivatives(chunk.y, chunk.extra)) / weight
        both = np.column_stack([chunk.x, chunk.extra - chunk.offset + np.where(weight, step, 0)])
        both *= np.sqrt(chunk.w * weight)[:, None]
        return triangle(both)

    factors = rows.map(task, "reading the design", eta)
    total = next(factors)
    for factor in factors:
        total = lapack.dtpqrt(len(total), min(32, len(total)), total, factor)[0]
    return total


def null_space(matrix: Floats) -> Floats:
    """An orthonormal basis of the directions that rows of length about 1 leave open."""
    _, values, directions = svd(triangle(matrix))
    basis: Floats = directions[values <= SINGULAR].T
    return basis


def column_lengths(matrix: Floats) -> Floats:
    """The length of each column, or 1 for a column of zeros."""
    lengths = np.linalg.norm(matrix, axis=0)
    return np.where(lengths > 0, lengths, 1.0)


def independent(basis: Floats, lengths: Floats) -> Indices:
    """For each vector of a basis a coefficient, such that these coefficients tell them apart."""
    pivots: Indices = qr((basis * lengths[:, None]).T, mode="r", pivoting=True)[1]
    return pivots[: basis.shape[1]]


@dataclass(frozen=True)
class Confounding:
    """The `directions` of θ that change neither η nor the penalty, to within rounding.

    The audit holds the `fixed` coefficients at zero, one for each direction, and solves for the
    `kept` ones. Each direction is 1 at its own fixed coefficient and 0 at the others.
    """

    directions: Floats
    fixed: Indices
    kept: Indices
    lengths: Floats

    def canonical(self, theta: Floats) -> Floats:
        """The coefficients of the same fit that are zero at the fixed ones."""
        return theta - self.directions @ theta[self.fixed]


def confounding(data: Floats, roots: Roots, lambdas: Floats) -> Confounding:
    """What is left open by a root `data` of XᵀWX, and by the penalties with λ > 0."""
    lengths = column_lengths(data)
    penalised = balance(roots.rows / lengths, roots.owner)[lambdas[roots.owner] > 0]
    directions = null_space(np.vstack([data / lengths, penalised])) / lengths[:, None]
    fixed = independent(directions, lengths)
    directions = solve(directions[fixed].T, directions.T).T if len(fixed) else directions
    return Confounding(directions, fixed, np.setdiff1d(np.arange(len(lengths)), fixed), lengths)


def whitening(model: Floats, penalty: Floats, space: Floats) -> tuple[Floats, Floats]:
    """A basis T of `space` with TᵀHT ≈ I, and the working model's penalised fit in that space.

    `model` is from `working_model`, and `penalty` is a root of the total penalty.
    """
    padded = np.column_stack([penalty @ space, np.zeros(len(penalty))])
    factor = triangle(np.vstack([padded, np.column_stack([model[:, :-1] @ space, model[:, -1]])]))
    basis: Floats = solve_triangular(factor[:-1, :-1], space.T, trans="T").T
    return basis, basis @ factor[:-1, -1]
