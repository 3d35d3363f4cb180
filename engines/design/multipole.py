"""Weighted sums of a radial function over many knots, in doubles.

The plane is cut into square cells. In a cell, the knots nearby are summed one by one. For r² log r,
all the others together are a power series about the cell's centre, as in the fast multipole method.
With w and s for a point and a knot, as complex numbers measured from that centre,

    r² log r = Re[(w̄ − s̄)·g],   g = (w − s)·log|s| + w − s·Σₖ₌₂ (w/s)ᵏ/(k(k − 1)).

The series is cut where its terms are below a rounding, so this is the same function and not a
coarser one. The cells depend on the knots alone. Other radial functions get a single cell.
"""

import math
from collections import deque
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.simd import fma, kernel, splat, step, store, vector

Complexes = NDArray[np.complex128]

REACH = 2.0
"""The cells cover the points that have no coordinate larger than this."""

_APART, _TERMS = 2.5, 32
"""A knot is near a cell within `_APART` radii of its centre. For any other, the terms after the
first `_TERMS` sum to about 3·10⁻¹⁶·|s|² at most."""

_NEAR, _LEAST = 256, 2.0**-40
"""A cell with more near knots is cut in four, unless it is that small already."""

_RUN = 96
"""Points taken at a time, so that their values stay in the cache."""

_ARTANH = tuple(2 / (2 * j + 1) for j in range(10, -1, -1))


class Cells(NamedTuple):
    """A tree of cells. Cell i has four children from `children[i]` on, or none if that is 0.

    A leaf's near knots are `near[ends[i] : ends[i + 1]]`, and `series[leaves[i]]` has the
    coefficients of the others for each column of the weights.
    """

    centres: Complexes
    radii: Floats
    children: Integers
    near: Integers
    ends: Integers
    leaves: Integers
    series: Floats


@kernel
def _coefficients(knots: Complexes, radius: float) -> Complexes:
    """For each knot, A and B side by side: it gives Re[ω̄·Σ Aₖωᵏ + Σ Bₖωᵏ] at w = radius·ω."""
    out = np.empty((len(knots), 2 * _TERMS), np.complex128)
    for j, s in enumerate(knots):
        square = s.real**2 + s.imag**2
        log, ratio, power = math.log(square) / 2, s.conjugate() * (radius / square), s
        for k in range(_TERMS):
            g = power * (-1 / (k * (k - 1)) if k > 1 else log + 1 if k else -log)
            out[j, k], out[j, _TERMS + k] = radius * g, -s.conjugate() * g
            power *= ratio
    return out


@cache
def _shift(corner: complex) -> Complexes:
    """What turns a cell's A and B into those of a child, where ω is (the child's + `corner`)/2."""
    k = range(_TERMS)
    one = np.array([[math.comb(j, i) * corner ** abs(j - i) / 2**j for i in k] for j in k])
    return np.block([[one / 2, one * corner.conjugate() / 2], [0 * one, one]])


def cells_of(knots: Floats, weights: Floats, expanded: bool) -> Cells:
    """The cells for r² log r in the plane if it is to be `expanded`, and else a single cell."""
    places, width = knots[0] + 1j * knots[1], weights.shape[1]
    centres, halves, children, near, leaves, series = [0j], [REACH], [], [], [], []
    inherited = deque([(np.arange(len(places)), np.zeros((width, 2 * _TERMS * expanded), complex))])
    for centre, half in zip(centres, halves, strict=True):  # These lists grow.
        (own, sums), radius = inherited.popleft(), math.sqrt(2) * half
        if expanded:  # A knot that is far from a cell is far from its children too.
            far = abs(places[own] - centre) >= _APART * radius
            each = _coefficients(places[own[far]] - centre, radius).view(np.float64)
            sums += (weights[own[far]].T @ each).view(np.complex128)
            own = own[~far]
        cut = expanded and len(own) > _NEAR and half > _LEAST
        children.append(len(centres) * cut)
        near.append(own[:0] if cut else own)
        leaves.append(len(series))
        for corner in (-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j) if cut else ():
            centres.append(centre + corner * half / 2)
            halves.append(half / 2)
            inherited.append((own, sums @ _shift(corner / math.sqrt(2))))
        if not cut:
            series.append(np.vstack([sums.real.T, -sums.imag.T]))
    ends, radii = np.cumsum([0, *map(len, near)]), math.sqrt(2) * np.array(halves)
    tree = (np.array(children), np.concatenate(near), ends, np.array(leaves))
    return Cells(np.array(centres), radii, *tree, np.array(series))


@step
def _logarithm(x: float) -> float:
    """Of a normal positive double, to about two roundings. Unlike `math.log`, it vectorises."""
    bits = np.float64(x).view(np.int64)
    twos = (bits - 0x3FE6A09E667F3BCD) >> 52  # What is left then lies between √½ and √2.
    rest = np.int64(bits - (twos << 52)).view(np.float64)
    z, total = (rest - 1.0) / (rest + 1.0), 0.0
    for coefficient in _ARTANH:
        total = fma(total, z * z, coefficient)
    return fma(float(np.int32(twos)), math.log(2.0), z * total)  # type: ignore[no-any-return]


@kernel
def _radial_values(points: Floats, knots: Floats, power: int) -> Floats:
    """In two or three variables. A tiny number is added to r², so that it has a logarithm."""
    values, third = np.empty((len(points), knots.shape[1])), len(knots) - 2.0
    first, second, last, flat = knots[0], knots[1], knots[-1], values.ravel()
    for r in range(len(points)):
        a, b, c = points[r, 0], points[r, 1], points[r, -1]
        for k in range(np.uint64(len(first))):
            across = (a - first[k]) ** 2 + (b - second[k]) ** 2
            values[r, k] = across + (third * (c - last[k]) ** 2 + 1e-300)
    squares, count = flat.copy() if power > 2 else flat, np.uint64(len(flat))
    if power & 1:
        for k in range(count):
            flat[k] = math.sqrt(flat[k])
    else:
        for k in range(count):
            flat[k] *= _logarithm(flat[k]) / 2
    for _ in range((power - 1) // 2):
        for k in range(count):
            flat[k] *= squares[k]
    return values


@kernel
def _powers(points: Floats, centre: complex, radius: float) -> Floats:
    """For each point, the real parts of ω̄·ωᵏ and of ωᵏ, and then their imaginary parts."""
    out = np.empty((len(points), 4 * _TERMS))
    for r in range(len(points)):
        w = complex((points[r, 0] - centre.real) / radius, (points[r, 1] - centre.imag) / radius)
        square = w * w
        cube, fourth, x, y = square * w, square * square, splat(w.real), splat(w.imag)
        real = vector((1.0, w.real, square.real, cube.real))
        imag = vector((0.0, w.imag, square.imag, cube.imag))
        a, b = splat(fourth.real), splat(fourth.imag)
        for k in range(4 * _TERMS * r, 4 * _TERMS * r + _TERMS, 4):
            store(out, k, fma(real, x, imag * y))
            store(out, k + _TERMS, real)
            store(out, k + 2 * _TERMS, imag * x - real * y)
            store(out, k + 3 * _TERMS, imag)
            real, imag = real * a - imag * b, fma(real, b, imag * a)
    return out


@kernel
def _leaves_of(points: Floats, cells: Cells, found: Integers) -> None:
    for r in range(len(points)):
        i = 0
        while cells.children[i]:
            centre = cells.centres[i]
            i = (
                cells.children[i]
                + (points[r, 0] >= centre.real)
                + 2 * (points[r, 1] >= centre.imag)
            )
        found[r] = i


@kernel
def _rows_of(matrix: Floats, rows: Integers) -> Floats:
    taken = np.empty((len(rows), matrix.shape[1]))
    for r in range(len(rows)):
        row = np.uint64(rows[r])
        for k in range(np.uint64(matrix.shape[1])):
            taken[r, k] = matrix[row, k]
    return taken


@kernel
def _sums(
    points: Floats, found: Integers, order: Integers, knots: Floats, power: int, weights: Floats,
    cells: Cells, out: Floats,
) -> None:  # fmt: skip
    """Products of matrices, for each run of points that `order` puts in one cell."""
    begin, near, factors = 0, knots, weights
    while begin < len(order):
        i, end = found[order[begin]], begin + 1
        while end < min(begin + _RUN, len(order)) and found[order[end]] == i:
            end += 1
        if begin == 0 or found[order[begin - 1]] != i:
            own = cells.near[cells.ends[i] : cells.ends[i + 1]]
            near, factors = np.empty((len(knots), len(own))), _rows_of(weights, own)
            for d in range(len(knots)):
                for j in range(len(own)):
                    near[d, j] = knots[d, own[j]]
        run = _rows_of(points, order[begin:end])
        close = np.dot(_radial_values(run, near, power), factors)
        if i:
            far = np.dot(
                _powers(run, cells.centres[i], cells.radii[i]), cells.series[cells.leaves[i]]
            )
        else:  # The root is near every knot.
            far = np.zeros_like(close)
        for r in range(len(run)):
            row = np.uint64(order[begin + r])
            for k in range(np.uint64(out.shape[1])):
                out[row, k] = close[r, k] + far[r, k]
        begin = end


def weighted_sums(x: Floats, knots: Floats, power: int, weights: Floats, cells: Cells) -> Floats:
    """The radial function times `weights`, with a row for each point within `REACH`."""
    points, found = np.ascontiguousarray(x.T), np.empty(x.shape[1], np.int64)
    _leaves_of(points, cells, found)
    out, order = np.empty((len(points), weights.shape[1])), found.argsort()
    knots, weights = np.ascontiguousarray(knots), np.ascontiguousarray(weights)
    _sums(points, found, order, knots, power, weights, cells, out)
    return out
