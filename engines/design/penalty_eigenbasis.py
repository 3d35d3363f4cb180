"""Coordinates in which a basis's penalty is diagonal and its null space is split off exactly."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from exactgam.engines.arithmetic import double_double_kernels, rational
from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    concatenate,
    rounded,
    to_double_double,
)
from exactgam.engines.design.bases import Basis
from exactgam.errors import LimitError


@dataclass(frozen=True)
class Spectrum:
    """Nearly orthonormal `vectors` V, over the free coefficients, with VᵀΩV ≈ diag(`values`).

    A vector of value zero is an exact null vector of Ω, rounded to double-double. Both VᵀV and the
    rest of VᵀΩV are within a factor 1 ± `error` of their diagonals, as quadratic forms. `to_raw` is
    V over the raw coefficients, and `reach` bounds the sizes of the terms that were summed for it.
    """

    vectors: DoubleDouble
    values: Floats
    error: float
    to_raw: DoubleDouble
    reach: Floats


def _distance_from_orthonormal(columns: Floats) -> float:
    """A bound on ‖XᵀX − I‖₂ that holds for every X within three roundings of `columns`."""
    rows, count = columns.shape
    rounding = (rows + 8) * EPSILON * float((columns**2).sum())
    return float(np.linalg.norm(columns.T @ columns - np.eye(count)) + rounding)


def check_range(sizes: Floats) -> None:
    """Refuse a penalty's positive sizes if doubles would turn one into zero or infinity."""
    if not ((sizes > 1e-290) & (sizes < 1e290)).all():
        raise LimitError("a penalty, in the units of its term, is beyond double precision")


def _diagonalise(basis: Basis) -> tuple[DoubleDouble, Floats, float]:
    assert basis.roughness is not None
    spanning = basis.roughness.null
    if basis.constant is not None and basis.spares_constant:
        spanning = np.vstack([basis.constant, spanning])  # So that one vector is the constant.
    null = rounded(rational.orthogonal(spanning).T)
    null = null * (1 / np.linalg.norm(null.hi, axis=0))
    nullity = null.shape[1]
    if nullity == basis.size:
        return null, np.zeros(nullity), _distance_from_orthonormal(null.hi)
    weights = rounded(basis.roughness.weights).hi
    root = rounded(basis.roughness.root) * np.sqrt(weights)[:, None]
    check_range(np.append(weights, (root.hi**2).sum()))
    rest = np.linalg.qr(null.hi, mode="complete").Q[:, nullity:]
    rest = rest @ np.linalg.svd(root.hi @ rest, full_matrices=False).Vh.T
    length = root.shape[0]
    rows = concatenate([root @ rest, rest]).T.map(np.ascontiguousarray)
    double_double_kernels.orthogonalise(rows.hi, rows.lo, length)
    rest = rows[:, length:].T
    image = (root @ rest).hi
    norms = np.linalg.norm(image, axis=0)
    check_range(norms**2)
    lost = (basis.size + 4) * DD_EPSILON * np.linalg.norm(abs(root.hi) @ abs(rest.hi) / norms)
    vectors = concatenate([null, rest], axis=1)
    error = _distance_from_orthonormal(image / norms) + _distance_from_orthonormal(vectors.hi)
    # The last term is the rounding of the weights and of the squared norms.
    return vectors, np.append(np.zeros(nullity), norms**2), error + 3 * lost + 8 * EPSILON


@lru_cache(maxsize=128)
def spectrum(basis: Basis) -> Spectrum:
    """The spectrum of a basis's penalty; the identity where it has none."""
    if basis.roughness is None:
        vectors, values, error = to_double_double(np.eye(basis.size)), np.zeros(basis.size), 0.0
    else:
        vectors, values, error = _diagonalise(basis)
    if basis.to_raw is None:
        return Spectrum(vectors, values, error, vectors, abs(vectors.hi))
    to_raw = rounded(basis.to_raw)
    return Spectrum(vectors, values, error, to_raw @ vectors, abs(to_raw.hi) @ abs(vectors.hi))
