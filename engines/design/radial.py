"""Radial functions between points and knots, and the leading eigenvectors of their matrix.

With n = 2m − d, the radial function of a thin plate spline is a multiple of rⁿ if n is odd, and of
rⁿ log r if n is even. Points are arrays with one row for each variable.
"""

import math
from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache

import numpy as np

from exactgam.engines.arithmetic import double_double_kernels
from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.double_double import DoubleDouble, rounded, to_double_double
from exactgam.engines.arithmetic.double_double_kernels import reciprocal, square_root
from exactgam.engines.arithmetic.simd import add_product, kernel, plus, times
from exactgam.errors import LimitError

_STEPS = 128
"""The logarithm is tabulated at this many even steps from 1 to 2."""


@cache
def _constants() -> Floats:
    """Rows of high and low parts: log(1 + i/`_STEPS`) for each i, and then 1/3 and 1/5."""
    logs = [Fraction(Context(40).ln(Decimal(1 + i / _STEPS))) for i in range(_STEPS + 1)]
    values = rounded([*logs, Fraction(1, 3), Fraction(1, 5)])
    return np.column_stack([values.hi, values.lo])


@kernel
def _logarithms(s: Floats, doublings: int, constants: Floats, out: Floats) -> None:
    """log(s·2^`doublings`), from a tabulated c and log(s/c) = 2 artanh((s − c)/(s + c)).

    Here and below, an array of two rows holds high and low parts. Short loops vectorise.
    """
    count, (m, m_lo, twos) = np.uint64(s.shape[1]), np.empty((3, s.shape[1]))
    bits, m_bits, hi, lo = s[0].view(np.int64), m.view(np.int64), out[0], out[1]
    for k in range(count):
        m_bits[k] = bits[k] & ((1 << 52) - 1) | (1023 << 52)
        twos[k] = (bits[k] >> 52) - 1023 + doublings
    for k in range(count):
        i = np.uint64((m[k] - 1.0) * _STEPS + 0.5)
        m_lo[k], hi[k], lo[k] = s[1, k] * (m[k] / s[0, k]), constants[i, 0], constants[i, 1]
    (two, two_lo), (third, third_lo), (fifth, fifth_lo) = (
        constants[-3],
        constants[-2],
        constants[-1],
    )
    for k in range(count):
        c = np.floor((m[k] - 1.0) * _STEPS + 0.5) / _STEPS + 1.0
        ah, al = plus(m[k], m_lo[k], -c, 0.0)
        bh, bl = plus(m[k], m_lo[k], c, 0.0)
        bh, bl = reciprocal(bh, bl)
        zh, zl = times(ah, al, bh, bl)
        qh, ql = times(zh, zl, zh, zl)
        vh, vl = add_product(fifth, fifth_lo, qh, ql, 1 / 7 + qh * (1 / 9 + qh / 11), 0.0)
        vh, vl = add_product(third, third_lo, qh, ql, vh, vl)
        vh, vl = add_product(1.0, 0.0, qh, ql, vh, vl)
        vh, vl = add_product(hi[k], lo[k], 2.0 * zh, 2.0 * zl, vh, vl)
        hi[k], lo[k] = add_product(vh, vl, twos[k], 0.0, two, two_lo)


def logarithms(s: DoubleDouble) -> DoubleDouble:
    """Those of a vector of positive numbers."""
    out = np.empty((2, s.shape[0]))
    _logarithms(np.array([s.hi, s.lo]), 0, _constants(), out)
    return DoubleDouble(*out)


@kernel
def _multiply(values: Floats, factors: Floats, repeats: int) -> None:
    vh, vl, fh, fl = values[0], values[1], factors[0], factors[1]
    for _ in range(repeats):
        for k in range(np.uint64(len(vh))):
            vh[k], vl[k] = times(vh[k], vl[k], fh[k], fl[k])


@kernel
def _radial(
    xh: Floats, xl: Floats, kh: Floats, kl: Floats, parts: Floats, axis: int, doublings: int,
    constants: Floats, oh: Floats, ol: Floats,
) -> None:  # fmt: skip
    """Σ tⁱ·rⁿ·(a log r + b) over the `parts` (i, n, a, b), where t is the offset along `axis`."""
    has_log, degree, count = parts[:, 2].any(), parts[0, 0] + parts[0, 1], np.uint64(kh.shape[1])
    s, t, g, inverse, v = np.empty((5, 2, kh.shape[1]))
    (sh, sl), (th, tl), (gh, gl), (vh, vl) = s, t, g, v
    for row in range(xh.shape[1]):
        sh[:], sl[:], hi, lo = 0.0, 0.0, oh[row], ol[row]
        for turn in range(len(xh)):
            d = (axis + 1 + turn) % len(xh)  # The axis comes last, and so stays in t.
            here, here_lo, along, along_lo = xh[d, row], xl[d, row], kh[d], kl[d]
            for k in range(count):
                th[k], tl[k] = plus(here, here_lo, -along[k], -along_lo[k])
            for k in range(count):
                sh[k], sl[k] = add_product(sh[k], sl[k], th[k], tl[k], th[k], tl[k])
        if has_log:
            _logarithms(s, 2 * doublings, constants, g)
        for k in range(np.uint64(0) if has_log else count):
            gh[k], gl[k] = square_root(sh[k], sl[k])
        for k in range(count if parts[:, 1].min() < 0 else np.uint64(0)):
            inverse[0, k], inverse[1, k] = reciprocal(sh[k], sl[k])
        for i, n, a, b in parts:
            constant, slope = (b, a / 2) if has_log else (0.0, b)
            for k in range(count):
                vh[k], vl[k] = add_product(constant, 0.0, slope, 0.0, gh[k], gl[k])
            _multiply(v, inverse if n < 0 else s, abs(int(n) >> 1))
            _multiply(v, t, int(i))
            for k in range(count):
                hi[k], lo[k] = plus(hi[k], lo[k], vh[k], vl[k])
        for k in range(count):
            if sh[k] < 1e-290:  # At its knot, a high derivative has no value.
                hi[k], lo[k] = 0.0 if degree > 0 else math.nan, 0.0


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
def _power_sums(
    gh: Floats, gl: Floats, wh: Floats, wl: Floats, power: int, way: int, oh: Floats, ol: Floats
) -> None:
    """Add Σ weightᵢ·|knotₛ − knotᵢ|ʲ over the knots before s, going one `way`, from their gaps g.

    out[s] takes the highest j up to `power` that it has room for.
    """
    width, skipped = np.uint64(wh.shape[1]), power + 1 - oh.shape[1]
    ah, al = np.zeros((power + 1, wh.shape[1])), np.zeros((power + 1, wh.shape[1]))
    for count in range(1, len(wh)):
        s = count if way > 0 else len(wh) - 1 - count
        h, h_lo = gh[min(s, s - way)], gl[min(s, s - way)]
        for c in range(width):
            ah[0, c], al[0, c] = plus(ah[0, c], al[0, c], wh[s - way, c], wl[s - way, c])
        for first in range(power):  # The binomial theorem, by Pascal's triangle.
            for j in range(power, first, -1):
                to, to_lo, own, own_lo = ah[j], al[j], ah[j - 1], al[j - 1]
                for c in range(width):
                    to[c], to_lo[c] = add_product(to[c], to_lo[c], h, h_lo, own[c], own_lo[c])
        for j in range(oh.shape[1]):
            to, to_lo, own, own_lo = oh[s, j], ol[s, j], ah[skipped + j], al[skipped + j]
            for c in range(width):
                to[c], to_lo[c] = plus(to[c], to_lo[c], own[c], own_lo[c])


def _on_line(
    gaps: DoubleDouble, weights: DoubleDouble, power: int, ways: Sequence[int], count: int
) -> DoubleDouble:
    g, w = gaps.map(np.ascontiguousarray), weights.map(np.ascontiguousarray)
    out = to_double_double(np.zeros((w.shape[0], count, w.shape[1])))
    for way in ways:
        _power_sums(g.hi, g.lo, w.hi, w.lo, power, way, out.hi, out.lo)
    return out


def power_sums(
    gaps: DoubleDouble, weights: DoubleDouble, power: int
) -> tuple[DoubleDouble, DoubleDouble]:
    """On a line, Σ weightᵢ·|knotₛ − knotᵢ|ʲ at [s, j], over the knots left of s and right of s."""
    left, right = (_on_line(gaps, weights, power, [way], power + 1) for way in (1, -1))
    return left, right


def line_product(gaps: DoubleDouble, weights: DoubleDouble, power: int) -> DoubleDouble:
    """The two `power_sums` at j = `power`, added."""
    return _on_line(gaps, weights, power, (1, -1), 1)[:, 0]


def leading_eigenvectors(
    precise: Callable[[Floats], DoubleDouble], rough: Callable[[Floats], Floats], size: int,
    count: int,
) -> tuple[Floats, Floats]:  # fmt: skip
    """The `count` eigenvectors of a symmetric matrix whose eigenvalues have the greatest magnitude.

    The matrix is given by its products in both precisions. Some more vectors follow, less
    accurate, and all their magnitudes. Subspace iteration in doubles gives a start. Its last steps
    are in double-double, with Jacobi rotations, which resolve an eigenvalue far below the rounding
    of the largest.
    """
    width = min(size, 2 * count + 12)
    vectors = np.linalg.qr(np.random.default_rng(0).standard_normal((size, width))).Q

    def outside(new: Floats, old: Floats) -> float:
        return float(np.linalg.norm(new[:, :count] - old @ (old.T @ new[:, :count]), axis=0).max())

    last, spread = math.inf, math.inf
    for done in range(200):
        # Two products to one QR, if the vectors can take that without losing their digits.
        before, image = vectors, rough(vectors)
        # The eigenvalues left out lie between 0 and the last one kept, and a shift halves them.
        shift = vectors[:, -1] @ image[:, -1] / 2 if done > 1 else 0.0
        image -= shift * vectors
        vectors, upper = np.linalg.qr(rough(image) - shift * image if spread < 1e6 else image)
        sizes, change = abs(upper.diagonal()), outside(vectors, before)
        spread = sizes.max() / sizes.min() if done == 1 and sizes.min() else spread
        if change < 1e-13 or (done > 5 and change > 0.8 * last):
            break
        last = change
    for _ in range(200):
        product = precise(vectors)
        rows = (product @ np.linalg.svd(product.hi, full_matrices=False).Vh.T).T.map(
            np.ascontiguousarray
        )
        double_double_kernels.orthogonalise(rows.hi, rows.lo, size)
        magnitudes = np.linalg.norm(rows.hi, axis=1)
        order = np.argsort(-magnitudes)
        if not magnitudes[order[count - 1]] > 1e-19 * magnitudes.max():
            break
        before, vectors = vectors, np.linalg.qr(rows.hi[order].T).Q
        if outside(vectors, before) < 2e-14:
            return vectors, magnitudes[order]
    raise LimitError(
        f"double-double cannot resolve {count} eigenvectors on these knots, as when one is "
        "very far from the rest: lower k or m, or transform the variable"
    )
