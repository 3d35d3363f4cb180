"""Weighted sums of a radial function over many knots, in doubles.

The plane is cut into square cells. In a cell, the knots nearby are summed one by one. For r² log r,
all the others together are a power series about the cell's centre, as in the fast multipole method.
With w and s for a point and a knot, as complex numbers measured from that centre,

    r² log r = Re[(w̄ − s̄)·g],   g = (w − s)·log|s| + w − s·Σₖ₌₂ (w/s)ᵏ/(k(k − 1)).

The series is cut where its terms are below a rounding, so this is the same function and not a
coarser one. The cells depend on the knots alone. Other radial functions get a single cell.

A spline's weights are large and cancel, most of all over the far knots. So the first terms of each
series are summed in double-double, and a row then errs far less than by the direct sum in doubles.
"""

import math
from collections import deque
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgam.engines.arithmetic.arrays import Floats, Integers
from exactgam.engines.arithmetic.double_double import DoubleDouble, concatenate, to_double_double
from exactgam.engines.arithmetic.simd import fma, kernel, splat, step, store, vector
from exactgam.engines.design import radial

Complexes = NDArray[np.complex128]

REACH = 2.0
"""The cells cover the points that have no coordinate larger than this."""

_APART, _TERMS = 2.5, 32
"""A knot is near a cell within `_APART` radii of its centre. For any other, the terms after the
first `_TERMS` sum to about 3·10⁻¹⁶·|s|² at most."""

_NEAR, _LEAST = 256, 2.0**-40
"""A cell with more near knots is cut in four, unless it is that small already."""

_FIRST = 4
"""The terms in double-double. Those after them are at most 1/400 of |s|²."""

_CORNERS = (-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j)

_RUN = 96
"""Points taken at a time, so that their values stay in the cache."""

_ARTANH = tuple(2 / (2 * j + 1) for j in range(10, -1, -1))


class Cells(NamedTuple):
    """A tree of squares. Cell i has four children from `children[i]` on, or none if that is 0.

    A leaf's near knots are `near[ends[i] : ends[i + 1]]`, at those rows of `offsets` from its
    centre. `series[leaves[i]]` has the coefficients of the others for each column of the weights.
    """

    centres: Complexes
    halves: Floats
    children: Integers
    near: Integers
    offsets: Floats
    ends: Integers
    leaves: Integers
    series: Floats


def one_cell(knots: Floats, width: int) -> Cells:
    """For the direct sum over all knots, with `width` columns of weights."""
    count, zero = knots.shape[1], np.zeros(1, np.int64)
    near = (np.arange(count), knots.T.copy(), np.array([0, count]))
    return Cells(np.zeros(1, complex), np.ones(1), zero, *near, zero, np.zeros((1, 0, width)))


@kernel
def _later_terms(knots: Complexes, half: float) -> Complexes:
    """For each knot, A and B side by side: it gives Re[ω̄·Σ Aₖωᵏ + Σ Bₖωᵏ] at w = half·ω.

    The `_first_terms` are left at zero.
    """
    out = np.zeros((len(knots), 2 * _TERMS), np.complex128)
    for j, s in enumerate(knots):
        ratio, power = s.conjugate() * (half / (s.real**2 + s.imag**2)), s
        for k in range(1, _TERMS):
            power *= ratio
            if k >= _FIRST:
                g = power * (-1 / (k * (k - 1)))
                out[j, k], out[j, _TERMS + k] = half * g, -s.conjugate() * g
    return out


def _first_terms(x: DoubleDouble, y: DoubleDouble, half: Floats) -> DoubleDouble:
    """The same for k < `_FIRST` and s = x + iy, in a column each: Re A, Re B, Im A and Im B."""
    square = x * x + y * y
    log, p, q = radial.logarithms(square) * 0.5, x * half / square, -y * half / square
    g = [(-x * log, -y * log), ((log + 1.0) * half, x * 0.0), (p * (-half / 2), q * (-half / 2))]
    g.append(((q * q - p * p) * half / 6.0, p * q * half / -3.0))
    parts = [a * half for a, _ in g] + [-(x * a + y * b) for a, b in g]
    parts += [b * half for _, b in g] + [y * a - x * b for a, b in g]
    return concatenate([part[None] for part in parts])


@cache
def _shift(corner: complex, terms: int) -> Complexes:
    """What turns a cell's A and B into those of a child, where ω is (the child's + `corner`)/2.

    Every entry is a double, with no rounding.
    """
    k = range(terms)
    one = np.array([[math.comb(j, i) * corner ** abs(j - i) / 2**j for i in k] for j in k])
    return np.block([[one / 2, one * corner.conjugate() / 2], [0 * one, one]])


@cache
def _real_shift(corner: complex) -> DoubleDouble:
    """`_shift`, for columns of `_first_terms`."""
    own = _shift(corner, _FIRST).T
    return to_double_double(np.block([[own.real, -own.imag], [own.imag, own.real]]))


def _tree(places: Complexes) -> tuple[Complexes, Floats, Integers, list[Integers], list[Integers]]:
    """Each cell's centre, half side and first child, its near knots, and its parent's others."""
    centres, halves, children, near, far = [0j], [REACH], [], [np.arange(len(places))], []
    for i, (centre, half) in enumerate(zip(centres, halves, strict=True)):  # These lists grow.
        apart = abs(places[near[i]] - centre) >= _APART * math.sqrt(2) * half
        far.append(near[i][apart])
        near[i] = near[i][~apart]
        children.append(len(centres) if len(near[i]) > _NEAR and half > _LEAST else 0)
        if children[i]:
            centres += [centre + corner * half / 2 for corner in _CORNERS]
            halves += [half / 2] * 4
            near += [near[i]] * 4
            near[i] = near[i][:0]
    return np.array(centres), np.array(halves), np.array(children), near, far


def cells_of(knots: DoubleDouble, weights: DoubleDouble, plane: DoubleDouble) -> Cells:
    """For Σ weightᵢ·r² log r, plus a `plane`, whose rows are the coefficients of 1, x and y."""
    places, width = knots.hi[0] + 1j * knots.hi[1], weights.shape[1]
    centres, halves, children, near, far = _tree(places)

    def offsets(parts: list[Integers]) -> tuple[DoubleDouble, Integers, Integers]:
        cell = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        own = knots[:, np.concatenate(parts)] - np.array([centres.real, centres.imag])[:, cell]
        return own, cell, np.searchsorted(cell, np.arange(len(parts) + 1))

    s, cell, ends = offsets(far)
    each = _first_terms(s[0], s[1], halves[cell])
    first = to_double_double(np.zeros((4 * _FIRST, width)))
    first[[_FIRST, _FIRST + 1, 3 * _FIRST + 1]] = plane * np.array([[1], [REACH], [-REACH]])
    inherited = deque([(first, np.zeros((width, 2 * _TERMS), complex))])
    series = np.empty((int((children == 0).sum()), 4, _TERMS, width))
    leaves = np.cumsum(children == 0) - 1
    for i, own in enumerate(far):
        (first, later), part = inherited.popleft(), slice(ends[i], ends[i + 1])
        first = first + each[:, part] @ weights[own]
        terms = _later_terms(s.hi[0, part] + 1j * s.hi[1, part], halves[i])
        later += (weights.hi[own].T @ terms.view(np.float64)).view(np.complex128)
        if children[i]:
            inherited += [(_real_shift(c) @ first, later @ _shift(c, _TERMS)) for c in _CORNERS]
        else:
            leaf = series[leaves[i]]
            leaf[:] = np.reshape([later.real.T, later.imag.T], leaf.shape)
            leaf[:, :_FIRST] += first.hi.reshape(4, _FIRST, width)
            leaf[2:] *= -1
    s, _, ends = offsets(near)
    nearby = (np.concatenate(near), s.hi.T.copy(), ends)
    return Cells(centres, halves, children, *nearby, leaves, series.reshape(len(series), -1, width))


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
def _powers(points: Floats, half: float) -> Floats:
    """For each point, the real parts of ω̄·ωᵏ and of ωᵏ, and then their imaginary parts."""
    out = np.empty((len(points), 4 * _TERMS))
    for r in range(len(points)):
        w = complex(points[r, 0] / half, points[r, 1] / half)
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
    points: Floats, found: Integers, order: Integers, power: int, weights: Floats, cells: Cells,
    out: Floats,
) -> None:  # fmt: skip
    """Products of matrices, for each run of points that `order` puts in one cell."""
    begin, near, factors = 0, weights, weights
    while begin < len(order):
        i, end = found[order[begin]], begin + 1
        while end < min(begin + _RUN, len(order)) and found[order[end]] == i:
            end += 1
        if begin == 0 or found[order[begin - 1]] != i:
            near = cells.offsets[cells.ends[i] : cells.ends[i + 1]].T.copy()
            factors = _rows_of(weights, cells.near[cells.ends[i] : cells.ends[i + 1]])
        run, series = _rows_of(points, order[begin:end]), cells.series[cells.leaves[i]]
        for r in range(len(run)):
            run[r, 0], run[r, 1] = (
                run[r, 0] - cells.centres[i].real,
                run[r, 1] - cells.centres[i].imag,
            )
        close = np.dot(_radial_values(run, near, power), factors)
        far = np.dot(_powers(run, cells.halves[i]), series) if len(series) else np.zeros_like(close)
        for r in range(len(run)):
            row = np.uint64(order[begin + r])
            for k in range(np.uint64(out.shape[1])):
                out[row, k] = close[r, k] + far[r, k]
        begin = end


def weighted_sums(x: Floats, power: int, weights: Floats, cells: Cells) -> Floats:
    """The radial function times `weights`, with a row for each point within `REACH`."""
    points, found = np.ascontiguousarray(x.T), np.empty(x.shape[1], np.int64)
    _leaves_of(points, cells, found)
    out = np.empty((len(points), weights.shape[1]))
    _sums(points, found, found.argsort(), power, np.ascontiguousarray(weights), cells, out)
    return out
