"""Dense linear algebra in double-double. A matrix is a pair of contiguous arrays, high and low."""

import math
from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Flags, Floats, Integers
from exactgam.engines.arithmetic.simd import (
    add_product,
    fma,
    kernel,
    lane,
    load,
    plus,
    splat,
    step,
    times,
)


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
def scatter(
    rows: Integers, columns: Integers, ah: Floats, al: Floats, bh: Floats, bl: Floats,
    ch: Floats, cl: Floats,
) -> None:  # fmt: skip
    """C += A·B for a sparse A. If C has no low parts, the work is done in doubles."""
    width = np.uint64(ch.shape[1])
    for e in range(len(rows)):
        i, k, a, a_lo = np.uint64(rows[e]), np.uint64(columns[e]), ah[e], al[e]
        if len(cl):
            for j in range(width):
                ch[i, j], cl[i, j] = add_product(ch[i, j], cl[i, j], a, a_lo, bh[k, j], bl[k, j])
        else:
            for j in range(width):
                ch[i, j] = fma(a, bh[k, j], ch[i, j])


@step
def total(quad: Any) -> float:
    """The sum of four doubles."""
    return (lane(quad, 0) + lane(quad, 1)) + (lane(quad, 2) + lane(quad, 3))  # type: ignore[no-any-return]


@step
def reciprocal(ah: float, al: float) -> tuple[float, float]:
    """1/a."""
    inverse = 1.0 / ah
    return plus(inverse, 0.0, inverse * add_product(1.0, 0.0, -inverse, 0.0, ah, al)[0], 0.0)


@step
def square_root(ah: float, al: float) -> tuple[float, float]:
    """√a, for a ≥ 0."""
    root = math.sqrt(ah)
    rest = (fma(-root, root, ah) + al) / (2.0 * root) if root > 0.0 else 0.0
    return plus(root, 0.0, rest, 0.0)


@kernel
def cholesky(ah: Floats, al: Floats) -> bool:
    """Overwrite A with the upper triangular R, where A = RᵀR; False if there is none.

    A zero of R costs nothing, so a diagonal block that comes first is eliminated quickly.
    """
    size = len(ah)
    for k in range(size):
        if not ah[k, k] > 0.0:
            return False
        rh, rl = square_root(ah[k, k], al[k, k])
        sh, sl = reciprocal(rh, rl)
        ah[k, :k], al[k, :k] = 0.0, 0.0
        for j in range(k, size):
            ah[k, j], al[k, j] = add_product(0.0, 0.0, ah[k, j], al[k, j], sh, sl)
        for i in range(k + 1, size):
            if ah[k, i] != 0.0:
                _axpy(ah[i, i:], al[i, i:], -ah[k, i], -al[k, i], ah[k, i:], al[k, i:])
    return True


@kernel
def invert_transposed(rh: Floats, rl: Floats, xh: Floats, xl: Floats) -> None:
    """Write R⁻ᵀ, for an upper triangular R, into a matrix of zeros."""
    size = len(rh)
    for k in range(size):
        sh, sl = reciprocal(rh[k, k], rl[k, k])
        xh[k, k], end = 1.0, k + 1
        for j in range(end):
            xh[k, j], xl[k, j] = add_product(0.0, 0.0, xh[k, j], xl[k, j], sh, sl)
        for i in range(end, size):
            if rh[k, i] != 0.0:
                _axpy(xh[i, :end], xl[i, :end], -rh[k, i], -rl[k, i], xh[k, :end], xl[k, :end])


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
        inverse, correction = reciprocal(dh[k], dl[k])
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
def eliminate(wh: Floats, wl: Floats, length: int, steps: int, least: float, kept: Flags) -> None:
    """Gaussian elimination with complete pivoting on the first `length` entries of each row.

    It stops after `steps` pivots, or when no entry exceeds `least`. The pivot rows are unmarked in
    `kept`, and the entries of the others are then zero.
    """
    for _ in range(steps):
        size, pivot, column = least, -1, -1
        for i in range(len(wh)):
            for j in range(length if kept[i] else 0):
                if abs(wh[i, j]) > size:
                    size, pivot, column = abs(wh[i, j]), i, j
        if pivot < 0:
            return
        kept[pivot] = False
        rh, rl = reciprocal(wh[pivot, column], wl[pivot, column])
        for i in range(len(wh)):
            if kept[i]:
                ah, al = times(wh[i, column], wl[i, column], rh, rl)
                _axpy(wh[i], wl[i], -ah, -al, wh[pivot], wl[pivot])
                wh[i, column] = wl[i, column] = 0.0


@step
def _inner_products(x: Floats, y: Floats) -> tuple[float, float, float]:
    """x·x, y·y and x·y."""
    xx = yy = xy = splat(0.0)
    whole = len(x) // 4 * 4
    for k in range(0, whole, 4):
        p, q = load(x, k), load(y, k)
        xx, yy, xy = fma(p, p, xx), fma(q, q, yy), fma(p, q, xy)
    a, b, inner = total(xx), total(yy), total(xy)
    for k in range(whole, len(x)):
        a, b, inner = a + x[k] * x[k], b + y[k] * y[k], inner + x[k] * y[k]
    return a, b, inner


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
                a, b, inner = _inner_products(wh[i, :length], wh[j, :length])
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
