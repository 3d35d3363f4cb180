"""Radial functions between points and knots, and the leading eigenvectors of their matrix.

With n = 2m − d, the radial function of a thin plate spline is a multiple of rⁿ if n is odd, and of
rⁿ log r if n is even. Points are arrays with one row for each variable.
"""

import math
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache

import numpy as np

from exactgam.engines.arithmetic import double_double_kernels
from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.double_double import DoubleDouble, rounded, to_double_double
from exactgam.engines.arithmetic.double_double_kernels import reciprocal, square_root
from exactgam.engines.arithmetic.simd import add_product, kernel, plus, step, times
from exactgam.errors import LimitError

_STEPS = 128
"""The logarithm is tabulated at this many even steps from 1 to 2."""


@cache
def _constants() -> Floats:
    """Rows of high and low parts: log(1 + i/`_STEPS`) for each i, and then 1/3 and 1/5."""
    logs = [Fraction(Context(40).ln(Decimal(1 + i / _STEPS))) for i in range(_STEPS + 1)]
    values = rounded([*logs, Fraction(1, 3), Fraction(1, 5)])
    return np.column_stack([values.hi, values.lo])


@step
def _log(sh: float, sl: float, doublings: int, constants: Floats) -> tuple[float, float]:
    """log(s·2^`doublings`), from a tabulated c and log(s/c) = 2 artanh((s − c)/(s + c))."""
    mantissa, exponent = math.frexp(sh)
    mh, ml = 2.0 * mantissa, sl * (2.0 * mantissa / sh)
    i = int((mh - 1.0) * _STEPS + 0.5)
    ah, al = plus(mh, ml, -1.0 - i / _STEPS, 0.0)
    bh, bl = plus(mh, ml, 1.0 + i / _STEPS, 0.0)
    bh, bl = reciprocal(bh, bl)
    zh, zl = times(ah, al, bh, bl)
    qh, ql = times(zh, zl, zh, zl)
    tail = 1 / 7 + qh * (1 / 9 + qh / 11)
    vh, vl = add_product(constants[-1, 0], constants[-1, 1], qh, ql, tail, 0.0)
    vh, vl = add_product(constants[-2, 0], constants[-2, 1], qh, ql, vh, vl)
    vh, vl = add_product(1.0, 0.0, qh, ql, vh, vl)
    vh, vl = add_product(constants[i, 0], constants[i, 1], 2.0 * zh, 2.0 * zl, vh, vl)
    twos = float(exponent - 1 + doublings)
    return add_product(vh, vl, twos, 0.0, constants[_STEPS, 0], constants[_STEPS, 1])


@kernel
def _radial(
    xh: Floats, xl: Floats, kh: Floats, kl: Floats, parts: Floats, axis: int, doublings: int,
    constants: Floats, oh: Floats, ol: Floats,
) -> None:  # fmt: skip
    """Σ tⁱ·rⁿ·(a log r + b) over the `parts` (i, n, a, b), where t is the offset along `axis`."""
    has_log, degree = parts[:, 2].any(), parts[0, 0] + parts[0, 1]
    for row in range(xh.shape[1]):
        for knot in range(kh.shape[1]):
            sh = sl = th = tl = 0.0
            for d in range(len(xh)):
                dh, dl = plus(xh[d, row], xl[d, row], -kh[d, knot], -kl[d, knot])
                sh, sl = add_product(sh, sl, dh, dl, dh, dl)
                th, tl = (dh, dl) if d == axis else (th, tl)
            if not 1e-290 < sh < math.inf:  # At its knot, a high derivative has no value.
                oh[row, knot] = 0.0 if degree > 0 and sh < 1.0 else math.nan
                continue
            gh, gl = _log(sh, sl, 2 * doublings, constants) if has_log else square_root(sh, sl)
            for part in parts:
                if has_log:
                    vh, vl = add_product(part[3], 0.0, part[2] / 2, 0.0, gh, gl)
                else:
                    vh, vl = times(part[3], 0.0, gh, gl)
                ph, pl = reciprocal(sh, sl) if part[1] < 0 else (sh, sl)
                for _ in range(abs(int(part[1]) >> 1)):
                    vh, vl = times(vh, vl, ph, pl)
                for _ in range(int(part[0])):
                    vh, vl = times(vh, vl, th, tl)
                oh[row, knot], ol[row, knot] = plus(oh[row, knot], ol[row, knot], vh, vl)


def _parts(power: int, order: int) -> Floats:
    """The radial function's derivative of some order in one variable, as `_radial` takes it."""
    parts = {(0, power): np.array([0.0, 1.0] if power % 2 else [1.0, 0.0])}
    for _ in range(order):
        before, parts = parts, {}
        for (i, n), (a, b) in before.items():
            for key, value in (((i - 1, n), (i * a, i * b)), ((i + 1, n - 2), (n * a, n * b + a))):
                if any(value):
                    parts[key] = parts.get(key, np.zeros(2)) + value
    return np.array([[*key, *value] for key, value in parts.items()])


def precise_values(
    x: DoubleDouble, knots: DoubleDouble, power: int, doublings: int = 0, axis: int = 0,
    order: int = 0,
) -> DoubleDouble:  # fmt: skip
    """The radial function, or a derivative, with a row for each point and a column for each knot.

    The logarithm is that of r·2^`doublings`.
    """
    x, knots = x.map(np.ascontiguousarray), knots.map(np.ascontiguousarray)
    out = to_double_double(np.zeros((x.shape[1], knots.shape[1])))
    parts = _parts(power, order)
    _radial(x.hi, x.lo, knots.hi, knots.lo, parts, axis, doublings, _constants(), out.hi, out.lo)
    return out


@kernel
def _squared_distances(x: Floats, knots: Floats, out: Floats) -> None:
    """The least is a tiny positive number, which has a logarithm."""
    for row in range(x.shape[1]):
        own = out[row]
        own[:] = 1e-300
        for d in range(len(x)):
            along, here = knots[d], x[d, row]
            for knot in range(len(own)):
                own[knot] += (here - along[knot]) * (here - along[knot])


def weighted_sums(x: Floats, knots: Floats, power: int, weights: Floats) -> Floats:
    """The radial function times `weights`, in doubles, with a row for each point."""
    count, block = x.shape[1], max(1, (1 << 16) // knots.shape[1])  # A block stays in the cache.
    sums, (squares, values) = (
        np.empty((count, weights.shape[1])),
        np.empty((2, block, len(weights))),
    )
    for begin in range(0, count, block):
        points = x[:, begin : begin + block].copy()
        s, v = squares[: points.shape[1]], values[: points.shape[1]]
        _squared_distances(points, knots, s)
        (np.sqrt if power % 2 else np.log)(s, out=v)
        for _ in range(power // 2):
            v *= s
        np.matmul(v, weights, out=sums[begin : begin + block])
    return sums if power % 2 else sums / 2


@kernel
def _power_sums(gh: Floats, gl: Floats, wh: Floats, wl: Floats, oh: Floats, ol: Floats) -> None:
    """out[s, j] = Σ weightᵢ·(knotₛ − knotᵢ)ʲ over i < s, from the gaps g between the knots."""
    top = oh.shape[1] - 1
    for s in range(1, len(wh)):
        ah, al, h, h_lo = oh[s], ol[s], gh[s - 1], gl[s - 1]
        ah[:], al[:] = oh[s - 1], ol[s - 1]
        for c in range(wh.shape[1]):
            ah[0, c], al[0, c] = plus(ah[0, c], al[0, c], wh[s - 1, c], wl[s - 1, c])
        for first in range(top):  # The binomial theorem, by Pascal's triangle.
            for j in range(top, first, -1):
                for c in range(wh.shape[1]):
                    ah[j, c], al[j, c] = add_product(
                        ah[j, c], al[j, c], h, h_lo, ah[j - 1, c], al[j - 1, c]
                    )


def power_sums(
    gaps: DoubleDouble, weights: DoubleDouble, power: int
) -> tuple[DoubleDouble, DoubleDouble]:
    """On a line, Σ weightᵢ·|knotₛ − knotᵢ|ʲ at [s, j], over the knots left of s and right of s."""

    def one_side(way: slice) -> DoubleDouble:
        g, w = gaps[way].map(np.copy), weights[way].map(np.ascontiguousarray)
        out = to_double_double(np.zeros((w.shape[0], power + 1, w.shape[1])))
        _power_sums(g.hi, g.lo, w.hi, w.lo, out.hi, out.lo)
        return out[way]

    return one_side(slice(None)), one_side(slice(None, None, -1))


def leading_eigenvectors(
    precise: Callable[[Floats], DoubleDouble], rough: Callable[[Floats], Floats], size: int,
    count: int,
) -> tuple[Floats, Floats]:  # fmt: skip
    """The `count` eigenvectors of a symmetric matrix whose eigenvalues have the greatest magnitude.

    The matrix is given by its products in both precisions. The magnitudes come too, with a few
    more. Subspace iteration in doubles gives a start. Its last steps are in double-double, with
    Jacobi rotations, which resolve an eigenvalue far below the rounding of the largest.
    """
    width = min(size, 2 * count + 12)
    vectors = np.linalg.qr(np.random.default_rng(0).standard_normal((size, width))).Q

    def outside(new: Floats, old: Floats) -> float:
        return float(np.linalg.norm(new[:, :count] - old @ (old.T @ new[:, :count]), axis=0).max())

    last = math.inf
    for done in range(200):
        before, vectors = vectors, np.linalg.qr(rough(vectors)).Q
        if (change := outside(vectors, before)) < 1e-14 or (done > 8 and change > 0.9 * last):
            break
        last = change
    for _ in range(200):
        image = precise(vectors)
        rows = (image @ np.linalg.svd(image.hi, full_matrices=False).Vh.T).T.map(
            np.ascontiguousarray
        )
        double_double_kernels.orthogonalise(rows.hi, rows.lo, size)
        magnitudes = np.linalg.norm(rows.hi, axis=1)
        order = np.argsort(-magnitudes)
        if not magnitudes[order[count - 1]] > 1e-19 * magnitudes.max():
            break
        before, vectors = vectors, np.linalg.qr(rows.hi[order].T).Q
        if outside(vectors, before) < 2e-14:
            return vectors[:, :count], magnitudes[order]
    raise LimitError(f"double-double cannot resolve {count} eigenvectors on these knots: lower k")
