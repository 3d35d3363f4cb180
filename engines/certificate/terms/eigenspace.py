"""The distance of k nearly orthonormal vectors from the dominant subspace of a symmetric E.

If at most k eigenvalues exceed β in size, let Π project on the eigenvectors of the others. From
EU = UΛ + R follows (E − Λⱼⱼ)ΠUⱼ = ΠRⱼ + Σ ΠUᵢΛᵢⱼ over i ≠ j, whose left side is at least
|Λⱼⱼ| − β times as long as ΠUⱼ.
"""

import math

import numpy as np

from exactgam.engines.arithmetic.arrays import EPSILON, Floats
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double_double
from exactgam.engines.certificate.boxes import SMALL, Box, lengths, norm, require, shortfall
from exactgam.engines.certificate.evidence import SLACK

NO_GAP = "no gap is proven after the last eigenvalue that a thin plate spline keeps"

_ROUNDED = 1 + 1e-9
"""Covers the rounding of β, which `SLACK` could not: the gap is a difference."""


def shares(vectors: Floats, columns: DoubleDouble) -> DoubleDouble:
    """The coefficients of some columns on nearly orthonormal vectors. They need not be right."""
    first = to_double_double(vectors.T) @ columns
    return first + vectors.T @ (columns - to_double_double(vectors) @ first).hi


def ceiling_by_trace(vectors: Floats, products: Box, squares: Box, k: int) -> float:
    """β, given EV for more than k vectors V, and the sum of the squares of E's entries.

    With Q orthonormal on V's span, E² = EQQᵀE + E(I − QQᵀ)E. Eigenvalue k + 1 of the first part is
    at most ‖EV‖²/(1 − ν) over V's later columns, and the second part is at most its own trace.
    """
    gram, excess = products.T @ products, Box.of(vectors.T) @ vectors - np.eye(vectors.shape[1])
    require((nu := norm(excess.size)) < SMALL)
    seen = gram * (-excess + np.eye(vectors.shape[1]))  # (I + F)⁻¹ ≥ I − F.
    unseen = squares - seen.map(np.ravel) @ np.ones(seen.rad.size)
    later = gram.size[k:, k:].sum(axis=1).max() / (1 - nu)
    return _ROUNDED * math.sqrt(later + float(unseen.size))


def ceiling_by_deflation(matrix: Floats, error: float, vectors: Floats, k: int) -> float:
    """β, given E in doubles to within `error` in Frobenius' norm, and more than k eigenvectors.

    It is the norm of E less any matrix of rank k.
    """
    kept = vectors[:, :k]
    values = np.einsum("ij,ij->j", vectors[:, : k + 1], matrix @ vectors[:, : k + 1])
    rest = matrix - (kept * values[:k]) @ kept.T
    sizes = float(abs(values[:k]) @ lengths(kept) ** 2)
    error += EPSILON * ((k + 2) * sizes + norm(rest))
    guess = float(0.9 * abs(values[k]) + 0.1 * abs(values[:k]).min()) ** 2
    below = -(rest.T @ rest)
    below.flat[:: len(below) + 1] += guess
    rounding = SLACK * (len(rest) + 2) * EPSILON * norm(rest) ** 2
    return _ROUNDED * math.sqrt(guess + shortfall(below) + rounding) + SLACK * error


def distances(vectors: Floats, products: Box, ceiling: float) -> Floats:
    """Bounds on ‖ΠUⱼ‖, given EU and β. Being small, they prove that just k eigenvalues exceed β."""
    require(norm(vectors.T @ vectors - np.eye(vectors.shape[1])) < SMALL)
    small = shares(vectors, products.mid)
    residuals = lengths((products - Box.of(vectors) @ small).size)
    couplings, values = abs(small.hi), abs(small.diagonal())
    np.fill_diagonal(couplings, 0.0)
    require((values > ceiling * (1 + 1e-11)).all(), NO_GAP)
    found = np.full(len(values), 2.0)
    for _ in range(12):  # Every step is a proof.
        found = np.minimum(found, SLACK * (residuals + found @ couplings) / (values - ceiling))
    require(norm(found) < SMALL, NO_GAP)
    return found
