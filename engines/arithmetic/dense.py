"""The dense linear algebra in doubles that the search for λ repeats at every trial.

On a matrix of a few dozen rows, LAPACK spends several times as long on its calls as on the
arithmetic. So up to `_SMALL` rows each routine is one plain loop, and past that it is LAPACK's.
"""

import math
from typing import Any

import numpy as np
from scipy.linalg import lapack

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.simd import (
    fma,
    kernel,
    lane,
    lift,
    load,
    load_like,
    splat,
    step,
    store,
    vector,
)

_SMALL = 128

_RUN = 32
"""The adjacent entries of a row that are summed in registers. Work arrays have this many spare."""

_ZEROS = (0.0,) * _RUN


@step
def _combined(work: Floats, first: int, stop: int, weights: int, column: int) -> Any:
    """A run from `column` on, summed over some rows. Each is weighted by its entry at `weights`."""
    total = vector(_ZEROS)
    for i in range(first, stop):
        row = load_like(work, i * work.shape[1] + column, total)
        total = total + lift(total, work[np.uint64(i), np.uint64(weights)]) * row
    return total


@kernel
def _eliminate(matrix: Floats, added: Floats, work: Floats, lower: Floats) -> bool:
    """Cholesky's elimination turns the rows of [H | I] into those of [R | R⁻ᵀ]."""
    size, width = work.shape
    for k in range(size):
        for j in range(np.uint64(k), np.uint64(size)):
            work[k, j] = matrix[k, j]
        work[k, k] += added[k]
        work[k, size + k] = 1.0
    for k in range(size):
        scale = 0.0
        for column in range(k, size + k + 1, _RUN):
            taken = _combined(work, max(column - size, 0), k, k, column)
            rest = load_like(work, k * width + column, taken) - taken
            if column == k:
                if not lane(rest, 0) > 0.0:
                    return False
                scale = 1.0 / math.sqrt(lane(rest, 0))
            store(work, k * width + column, lift(rest, scale) * rest)
    for k in range(size):
        for j in range(np.uint64(size)):
            lower[k, j] = work[k, np.uint64(size) + j]
    return True


def inverse_factor(matrix: Floats, added: Floats) -> Floats:
    """K = R⁻¹, where R is upper triangular and RᵀR is the `matrix` with `added` on its diagonal.

    >>> inverse_factor(np.array([[3.0, 2.0], [2.0, 2.0]]), np.array([1.0, 0.0]))
    array([[ 0.5, -0.5],
           [ 0. ,  1. ]])
    """
    if (size := len(added)) <= _SMALL:
        lower, work = np.empty((size, size)), np.zeros((size, 2 * size + _RUN))
        if _eliminate(np.ascontiguousarray(matrix), added, work, lower):
            return lower.T
    else:
        total = matrix.copy()
        total.flat[:: size + 1] += added
        factor, failed = lapack.dpotrf(total.T, overwrite_a=True)
        if not failed:
            return np.asarray(lapack.dtrtri(factor, overwrite_c=True)[0])
    raise np.linalg.LinAlgError("the matrix is not positive definite")


@kernel
def _square(lower: Floats, squares: Floats, product: Floats) -> None:
    """Scale and mirror LᵀL. If L is empty, the lower triangle of `product` holds LᵀL already."""
    size, count = len(product), len(lower)
    work, roots = np.zeros((count + 1, size + _RUN)), np.empty(size)
    for i in range(count):
        for j in range(np.uint64(i + 1)):
            work[i, j] = lower[i, j]
    for i in range(size):
        roots[i] = math.sqrt(squares[i])
        if count:
            for column in range(0, i + 1, _RUN):
                store(work, count * (size + _RUN) + column, _combined(work, i, size, i, column))
        row = work[count] if count else product[i]
        for j in range(np.uint64(i + 1)):
            product[i, j] = product[j, i] = row[j] * roots[i] * roots[j]


def scaled_square(upper: Floats, squares: Floats) -> Floats:
    """√S·KKᵀ·√S, for a K that `inverse_factor` gave and the diagonal of S."""
    if len(upper) <= _SMALL:
        _square(upper.T, squares, product := np.empty(upper.shape))
    else:
        _square(np.zeros((0, 0)), squares, product := lapack.dlauum(upper)[0].T)
    return product


@step
def _add_row(work: Floats, to: int, factor: float, source: int, first: int) -> None:
    """Add a multiple of one row to another, from the quad that holds column `first` on."""
    width = work.shape[1]
    for j in range(first // 4 * 4, width, 4):
        at = to * width + j
        store(work, at, fma(splat(factor), load(work, source * width + j), load(work, at)))


@step
def _tridiagonalise(work: Floats, size: int, beside: Floats) -> None:
    """Householder's reflections I − vvᵀ, on A in the first rows and on the vectors below it."""
    v, w, t = 2 * size, 2 * size + 1, 2 * size + 2
    for k in range(size - 1):
        head, tail = work[k, k + 1], 0.0
        for j in range(k + 2, size):
            tail += work[k, j] * work[k, j]
        beside[k] = head
        if tail < 1e-80:
            continue
        beside[k] = length = -math.copysign(math.sqrt(head * head + tail), head)
        work[k, k + 1], scale = head - length, 1.0 / math.sqrt(length * (length - head))
        for j in range(size):
            work[v, j], work[w, j], work[t, j] = work[k, j] * scale * (j > k), 0.0, 0.0
        for i in range(k + 1, size):
            _add_row(work, w, work[v, i], i, k + 1)
            _add_row(work, t, work[v, i], size + i, 0)
        inner = 0.0
        for j in range(k + 1, size):
            inner += work[v, j] * work[w, j]
        _add_row(work, w, -inner / 2, v, k + 1)
        for i in range(k + 1, size):
            _add_row(work, i, -work[v, i], w, k + 1)
            _add_row(work, i, -work[w, i], v, k + 1)
            _add_row(work, size + i, -work[v, i], t, 0)


@step
def _chase(work: Floats, values: Floats, beside: Floats, first: int, last: int) -> None:
    """One implicit QR step with Wilkinson's shift, on an unreduced part of a tridiagonal matrix."""
    width, gap, corner = work.shape[1], (values[last - 1] - values[last]) / 2, beside[last - 1] ** 2
    shift = values[last] - corner / (gap + math.copysign(math.sqrt(gap * gap + corner), gap))
    kept, bulge = values[first] - shift, beside[first]
    for k in range(first, last):
        length = math.sqrt(kept * kept + bulge * bulge)
        c, s = (kept / length, bulge / length) if length > 1e-150 else (1.0, 0.0)
        if k > first:
            beside[k - 1] = length
        turned = s * (values[k + 1] - values[k]) + 2 * c * beside[k]
        values[k], values[k + 1] = values[k] + s * turned, values[k + 1] - s * turned
        beside[k] = kept = c * turned - beside[k]
        if k + 1 < last:
            bulge, beside[k + 1] = s * beside[k + 1], c * beside[k + 1]
        for at in range((len(values) + k) * width, (len(values) + k + 1) * width, 4):
            x, y = load(work, at), load(work, at + width)
            store(work, at, fma(splat(c), x, splat(s) * y))
            store(work, at + width, fma(splat(c), y, splat(-s) * x))


@kernel
def _diagonalise(matrix: Floats, values: Floats, vectors: Floats) -> None:
    size, unit = len(values), 1e-300
    work, beside = np.zeros((2 * size + 3, (size + 3) // 4 * 4)), np.empty(size)
    for i in range(size):
        for j in range(i, size):
            unit = max(unit, abs(matrix[i, j]))
    for i in range(size):
        work[size + i, i] = 1.0
        for j in range(i, size):
            work[i, j] = work[j, i] = matrix[i, j] / unit
    _tridiagonalise(work, size, beside)
    for i in range(size):
        values[i] = work[i, i]
    last = size - 1
    for _ in range(30 * size):  # About two steps settle each eigenvalue. NaN settles none.
        if last <= 0:
            break
        first = last
        while first and abs(beside[first - 1]) > 1e-40 + 1e-16 * (
            abs(values[first - 1]) + abs(values[first])
        ):
            first -= 1
        if first == last:
            last -= 1
        else:
            _chase(work, values, beside, first, last)
    for i in range(size):
        values[i] *= unit
        for j in range(np.uint64(size)):
            vectors[i, j] = work[size + i, j]


def eigen(matrix: Floats) -> tuple[Floats, Floats]:
    """A symmetric matrix's eigenvalues, in no order, and its eigenvectors as rows.

    >>> sorted(eigen(np.array([[2.0, 1.0], [1.0, 2.0]]))[0].round(12).tolist())
    [1.0, 3.0]
    """
    if len(matrix) > _SMALL:
        values, columns, _ = lapack.dsyevd(matrix)
        return values, columns.T
    values, vectors = np.empty(len(matrix)), np.empty(matrix.shape)
    _diagonalise(np.ascontiguousarray(matrix), values, vectors)
    return values, vectors


@step
def _add_solution(lower: Floats, b: Floats, x: Floats) -> None:
    """x += LᵀLb."""
    size = len(b)
    for i in range(size):
        sums, whole = splat(0.0), (i + 1) // 4 * 4
        for j in range(0, whole, 4):
            sums = fma(load(lower, i * size + j), load(b, j), sums)
        total = (lane(sums, 0) + lane(sums, 1)) + (lane(sums, 2) + lane(sums, 3))
        for j in range(np.uint64(whole), np.uint64(i + 1)):
            total += lower[i, j] * b[j]
        for j in range(0, whole, 4):
            store(x, j, fma(splat(total), load(lower, i * size + j), load(x, j)))
        for j in range(np.uint64(whole), np.uint64(i + 1)):
            x[j] += total * lower[i, j]


@kernel
def minimise(
    lower: Floats, gram: Floats, added: Floats, score: Floats, origin: Floats, theta: Floats
) -> float:
    """Minimise q + θᵀ·diag(`added`)·θ into zeros θ, and return q there.

    q is δᵀ·gram·δ − 2·scoreᵀδ at δ = θ − origin, and `lower` is the transposed `inverse_factor`.
    Solving for θ and not for δ keeps a coordinate small when its weight has just grown. A second
    solve refines the first.
    """
    size, slope, value = len(theta), np.empty(len(theta)), 0.0
    for turn in range(3):
        for j in range(size):
            slope[j] = score[j]
        for i in range(size):
            back = origin[i] - theta[i]
            for j in range(np.uint64(size if back else 0)):
                slope[j] = fma(back, gram[i, j], slope[j])
        if turn < 2:
            for j in range(size):
                slope[j] = slope[j] - added[j] * theta[j]
            _add_solution(lower, slope, theta)
    for j in range(size):
        value += (origin[j] - theta[j]) * (slope[j] + score[j])
    return value


@kernel
def measure(
    lower: Floats, added: Floats, sizes: Floats, diagonal: Floats
) -> tuple[float, float, float]:
    """Add the diagonal h of H⁻¹ to zeros, given H's transposed `inverse_factor`.

    Returns log det H, `added`·h, and the norm of (`sizes` + `added`)·h entry by entry.
    """
    logs = trace = squares = 0.0
    for i in range(len(lower)):
        logs -= 2 * math.log(lower[i, i])
        for j in range(np.uint64(i + 1)):
            diagonal[j] = fma(lower[i, j], lower[i, j], diagonal[j])
    for i in range(len(lower)):
        trace += added[i] * diagonal[i]
        squares += ((sizes[i] + added[i]) * diagonal[i]) ** 2
    return logs, trace, math.sqrt(squares)


@kernel
def weighted_products(weights: Floats, a: Floats, b: Floats, product: Floats) -> None:
    """Add W·(A ∘ B) to `product`, where ∘ multiplies entry by entry. Zeros of W cost nothing."""
    for k in range(len(weights)):
        for i in range(len(a)):
            weight = weights[k, i]
            for j in range(np.uint64(len(a) if weight else 0)):
                product[k, j] = fma(weight * a[i, j], b[i, j], product[k, j])
