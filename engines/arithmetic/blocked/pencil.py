"""The eigenvalues of diag(n) + Y·A·Yᵀ against I + Y·B·Yᵀ, for a thin Y with very many rows.

A caller needs only Σ f(eigenvalue), for functions f that are smooth but for the greatest few. So
the rows of greatest n are kept. The others are projected on the span of Y, nY, n²Y, …, and what
that leaves out is their n alone, which a Gauss quadrature sums. The result is a short list of
values with `counts`, which need be neither whole nor positive. With `depth` powers in the span, the
sum is exact for every polynomial f of degree under 2·`depth`.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh, eigh_tridiagonal

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.blocked.groups import weighted_inner

KEPT = 200
"""Rows that are kept whole, besides one for each column of Y."""


class Measure(NamedTuple):
    """Σ f(eigenvalue) is `counts`·f(`values`)."""

    values: Floats
    counts: Floats


def quadrature(points: Floats, size: int = 24) -> Measure:
    """Gauss's rule for a sum over some points, by the Lanczos process.

    >>> rule = quadrature(np.arange(1000.0), 2)
    >>> round(rule.counts @ rule.values**3) == sum(k**3 for k in range(1000))
    True
    """
    basis, diagonal, beside = np.zeros((size + 1, len(points))), [], []
    basis[0] = len(points) ** -0.5
    for k in range(size):
        step = points * basis[k]
        diagonal.append(step @ basis[k])
        for _ in range(2):
            step -= (basis[: k + 1] @ step) @ basis[: k + 1]
        beside.append(np.linalg.norm(step))
        if not beside[-1] > 1e-10 * points.max():  # There are no more distinct points.
            break
        basis[k + 1] = step / beside[-1]
    values, vectors = eigh_tridiagonal(diagonal, beside[:-1])
    return Measure(values, len(points) * vectors[0] ** 2)


def _projected(n: Floats, y: Floats, weights: Floats, depth: int) -> tuple[Floats, Floats]:
    """n and Y on the span, for the rows of weight 1. Chebyshev's polynomials keep it well posed."""
    top, width = float((n * weights).max()) or 1.0, y.shape[1]
    powers = np.polynomial.chebyshev.chebvander(2 * n * weights / top - 1, 2 * depth - 1).T
    moments = weighted_inner(powers * weights, y, y).reshape(2 * depth, width, width)
    sizes = np.sqrt(moments[0].diagonal()) + 1e-150
    moments, j = moments / np.outer(sizes, sizes), np.arange(depth)

    def gram(i: "np.ndarray[tuple[int], np.dtype[np.int64]]") -> Floats:
        blocks = (moments[i[:, None] + j] + moments[abs(i[:, None] - j)]) / 2
        return np.asarray(blocks.swapaxes(1, 2).reshape(depth * width, depth * width))

    values, vectors = np.linalg.eigh(plain := gram(j))
    basis = vectors[:, values > 1e-13] / np.sqrt(values[values > 1e-13])
    x, turn = np.linalg.eigh(basis.T @ (gram(j + 1) + gram(abs(j - 1))) @ basis / 2)
    return (x.clip(-1, 1) + 1) * top / 2, (basis @ turn).T @ plain[:, :width] * sizes


def eigenvalues(n: Floats, y: Floats, a: Floats, b: Floats, depth: int) -> Measure:
    """The eigenvalues, for n ≥ 0."""
    kept, parts = np.argsort(-n)[: KEPT + y.shape[1]], []
    own, rows, rest = n[kept], y[kept], np.ones(len(n))
    rest[kept] = 0.0
    if rest.any():
        nodes, more = _projected(n, y, rest, depth)
        parts = [Measure(nodes, -np.ones(len(nodes))), quadrature(n[rest > 0])]
        own, rows = np.append(own, nodes), np.vstack([rows, more])
    left, right = np.diag(own) + rows @ a @ rows.T, np.eye(len(own)) + rows @ b @ rows.T
    parts.append(Measure(eigh(left, right, eigvals_only=True), np.ones(len(own))))
    values, counts = map(np.concatenate, zip(*parts, strict=True))
    return Measure(np.maximum(values, 0), counts)
