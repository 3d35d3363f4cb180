"""Dense linear algebra in double-double. A matrix is a pair of contiguous arrays, high and low."""

import math

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.simd import add_product, kernel, step, times


@step
def _axpy(yh: Floats, yl: Floats, ah: float, al: float, xh: Floats, xl: Floats) -> None:
    """y += a·x."""
    if ah != 0.0:
        for j in range(len(yh)):
            yh[j], yl[j] = add_product(yh[j], yl[j], ah, al, xh[j], xl[j])


@kernel
def multiply(ah: Floats, al: Floats, bh: Floats, bl: Floats, ch: Floats, cl: Floats) -> None:
    """C += A·B. Zeros of A cost nothing."""
    for first in range(0, len(bh), 64):  # These rows of B stay in the cache.
        for i in range(len(ah)):
            for k in range(first, min(first + 64, len(bh))):
                _axpy(ch[i], cl[i], ah[i, k], al[i, k], bh[k], bl[k])


@kernel
def substitute(lh: Floats, ll: Floats, xh: Floats, xl: Floats) -> None:
    """X ← L⁻¹X for a unit lower triangular L."""
    for i in range(len(lh)):
        for k in range(i):
            _axpy(xh[i], xl[i], -lh[i, k], -ll[i, k], xh[k], xl[k])


@step
def _pivot(k: int, diagonal: Floats, penalty: Floats, noise: Floats, order: Integers) -> int:
    """The column from k on that the data determine best; −1 if all are lost in the noise."""
    best, best_rank = -1, (0, 0.0)
    for j in range(k, len(order)):
        if diagonal[j] > noise[j]:
            weight = penalty[order[j]]
            rank = (1, diagonal[j] / noise[j]) if weight == 0 else (0, diagonal[j] / weight)
            if weight == 0 and order[j] == 0:
                return j  # The intercept is never the column that is dropped.
            if (
                best < 0
                or rank[0] > best_rank[0]
                or (rank[0] == best_rank[0] and rank[1] > best_rank[1])
            ):
                best, best_rank = j, rank
    return best


@kernel
def factorise(
    gh: Floats, gl: Floats, penalty: Floats, noise: Floats, order: Integers, uh: Floats, ul: Floats,
    dh: Floats, dl: Floats,
) -> int:  # fmt: skip
    """G[order][:, order] = Uᵀ diag(d) U with U unit upper trapezoidal; returns the rank.

    d enters as G's diagonal, and `noise` as its rounding error; both are kept in pivot order.
    Unpenalised columns are pivots first, then those whose remaining diagonal is largest against
    their penalty. An entry within its noise is set to zero, so exact dependence stays exact.
    """
    size = len(order)
    for k in range(size):
        best = _pivot(k, dh, penalty, noise, order)
        if best < 0:
            return k
        order[k], order[best] = order[best], order[k]
        for vector in (dh, dl, noise):
            vector[k], vector[best] = vector[best], vector[k]
        for i in range(k):
            uh[i, k], uh[i, best] = uh[i, best], uh[i, k]
            ul[i, k], ul[i, best] = ul[i, best], ul[i, k]
        rh, rl = uh[k, k + 1 :], ul[k, k + 1 :]
        for j in range(k + 1, size):
            uh[k, j], ul[k, j] = gh[order[k], order[j]], gl[order[k], order[j]]
        for i in range(k):
            ah, al = times(dh[i], dl[i], uh[i, k], ul[i, k])
            _axpy(rh, rl, -ah, -al, uh[i, k + 1 :], ul[i, k + 1 :])
        inverse = 1.0 / dh[k]
        correction = inverse * add_product(1.0, 0.0, -inverse, 0.0, dh[k], dl[k])[0]
        for j in range(k + 1, size):
            sh, sl = uh[k, j], ul[k, j]
            if abs(sh) <= math.sqrt(noise[k]) * math.sqrt(noise[j]):
                sh = sl = 0.0
            qh, ql = add_product(0.0, 0.0, sh, sl, inverse, correction)
            uh[k, j], ul[k, j] = qh, ql
            dh[j], dl[j] = add_product(dh[j], dl[j], -qh, -ql, sh, sl)
            noise[j] += qh * qh * noise[k]
    return size


@kernel
def orthogonalise(wh: Floats, wl: Floats, length: int) -> None:
    """Rotate pairs of rows until their first `length` entries are orthogonal (one-sided Jacobi).

    The angles need only double precision. Applying them in double-double keeps a short row
    accurate beside a long one.
    """
    count, width = wh.shape
    for _ in range(60):
        settled = True
        for i in range(count):
            for j in range(i + 1, count):
                a = b = inner = 0.0
                for k in range(np.uint64(length)):
                    a += wh[i, k] * wh[i, k]
                    b += wh[j, k] * wh[j, k]
                    inner += wh[i, k] * wh[j, k]
                if abs(inner) <= 1e-15 * math.sqrt(a) * math.sqrt(b):
                    continue
                settled = False
                zeta = (b - a) / (2.0 * inner)
                tangent = math.copysign(1.0, zeta) / (abs(zeta) + math.hypot(1.0, zeta))
                c = 1.0 / math.sqrt(1.0 + tangent * tangent)
                s = c * tangent
                for k in range(np.uint64(width)):
                    xh, xl, yh, yl = wh[i, k], wl[i, k], wh[j, k], wl[j, k]
                    ph, pl = times(c, 0.0, xh, xl)
                    wh[i, k], wl[i, k] = add_product(ph, pl, -s, 0.0, yh, yl)
                    ph, pl = times(c, 0.0, yh, yl)
                    wh[j, k], wl[j, k] = add_product(ph, pl, s, 0.0, xh, xl)
        if settled:
            return
