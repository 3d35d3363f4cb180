"""The pass over the rows that a proof rests on.

K is the computed root of H⁻¹, and z = Kᵀb for a row b of the design. At θ + Kφ the row's η differs
from that at θ by at most ‖z‖‖φ‖. A *slope* here is a change for each unit of ‖φ‖.
"""

import math
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double_double
from exactgam.engines.certificate import formulas
from exactgam.engines.certificate.balls import TINY, Ball, nearest
from exactgam.engines.data import passes
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.kernel_plan import Key, Reader

SLACK = 1.001
"""Covers the rounding of the bounds themselves, and all products of two errors below 10⁻⁶."""

FLOOR = 1e-140
"""Covers underflow in a sum or a norm. Its square is still a normal double."""

SUM_ERROR = 48 * EPSILON
"""The error of `_total` and of the merges after it, relative to the sizes of the terms."""

_WINDOW = 2.0**-10
"""The formulas are bounded this far from each η, or this share of the way to its range's end."""


class Probe(NamedTuple):
    """All that the pass needs to know of a fit.

    - `exact`: the raw coefficients in double-double, which give each η to within `blur`
    - `used`: those that the fit reports with, which err by `evaluation` more
    - `spread`: KKᵀ in doubles or K in double-double, over the raw coefficients
    - `sizes`: for each raw column, its bound times the length of its row of K
    - `rounding`: the relative error of ‖z‖², against (`support`·`sizes`)² if `spread` is in doubles
    - `leak`: the error of z that does not come from that sum
    """

    response: Response
    reader: Reader
    support: Reader
    least_squares: bool
    exact: DoubleDouble
    blur: float
    used: Numbers
    evaluation: float
    spread: Numbers
    sizes: Floats
    rounding: float
    leak: float


class Peaks(NamedTuple):
    """Maxima over the rows. The slopes hold while ‖φ‖·`haste` ≤ 1.

    `mean_error` is that of a reported mean at φ = 0, and `length_error` that of a computed ‖z‖.
    """

    mean_error: float
    mean_slope: float
    haste: float
    length: float
    length_error: float


class Totals(NamedTuple):
    """Sums over the rows of positive weight. Each weight's error and slope is taken times ‖z‖².

    The rounding e of the scores enters twice: as Σe²/W, and as Σe‖z‖. `pearson` and its two bounds
    are sums of squares, of the residuals and of their errors and slopes.
    """

    deviance: float
    deviance_error: float
    pearson: float
    pearson_error: float
    pearson_slope: float
    scores: float
    score_squares: float
    score_error: float
    fisher: float
    fisher_error: float
    fisher_slope: float
    newton: float
    newton_error: float
    newton_slope: float


class Evidence(NamedTuple):
    """`Chunk.products` at the Fisher weights, its matrix at Newton's, and `Totals` and `Peaks`."""

    products: DoubleDouble
    newton: DoubleDouble | None
    totals: DoubleDouble
    peaks: Floats

    def merge(self, other: "Evidence") -> "Evidence":
        newton = self.newton and other.newton and self.newton + other.newton
        peaks = np.maximum(self.peaks, other.peaks)
        return Evidence(self.products + other.products, newton, self.totals + other.totals, peaks)


def _column(chunk: Chunk, name: str, origin: float) -> Ball:
    """A column less an origin. A value that is exactly zero has no radius."""
    high, low = chunk.get(Key(name)), chunk.low(name)
    if low is None:
        return nearest(high - origin)
    mid = (high - origin) + low
    return Ball(mid, 2 * EPSILON * abs(mid) + (low != 0) * (DD_EPSILON * abs(high) + TINY))


def _lengths(probe: Probe, chunk: Chunk) -> tuple[OnDevice, OnDevice]:
    """An upper bound on ‖z‖, and one on the error of the root of any computed ‖z‖²."""
    xp, square = chunk.xp, passes.variance(probe.reader, probe.spread, chunk)
    precise = isinstance(probe.spread, DoubleDouble)
    size = xp.sqrt(square) if precise else chunk.dot(probe.support, probe.sizes)
    error = SLACK * probe.rounding * (size + probe.leak) ** 2 + 1e-230
    least = xp.maximum(xp.sqrt(xp.maximum(square - error, 0.0)) - probe.leak, xp.sqrt(error))
    return xp.sqrt(square + error) + probe.leak, error / least + probe.leak


class _Near:
    """η and the means of some rows over their windows. `pace` turns a swing into a slope."""

    def __init__(self, probe: Probe, chunk: Chunk) -> None:
        xp, response = chunk.xp, probe.response
        self.likelihood = likelihood = response.likelihood(chunk.device)
        dot = chunk.dot(probe.reader, probe.exact)
        eta = Ball(dot, EPSILON * abs(dot) + probe.blur)
        if response.offset:
            eta += _column(chunk, response.offset, response.offset_origin)
        self.length, length_error = _lengths(probe, chunk)
        if probe.least_squares:  # All is linear in η, so the bounds for a window hold everywhere.
            self.eta, self.pace, self.mean = Ball(eta.mid, eta.rad, 1.0), self.length, None
            error = eta.rad + EPSILON * abs(eta.mid + response.y_origin) + probe.evaluation
            slope, haste = self.length, xp.zeros(1)
        else:
            room = likelihood.room(eta.mid) if likelihood.bounded else xp.ones(chunk.size)
            window = xp.where(eta.rad < abs(room) / 2, _WINDOW * abs(room), math.nan)
            self.eta = Ball(xp.where(room > 0, eta.mid, math.nan), eta.rad, window)
            self.mean = formulas.MEANS[type(likelihood.link)](xp, self.eta)
            # The reported means come from a library's functions, so they are compared as they are.
            reported = likelihood.mean(response.linear(probe.reader, probe.used, chunk))
            absent, haste = (room < 0) & xp.isnan(reported), self.length / window
            mean = self.mean.mean
            error = xp.where(absent, 0.0, abs(reported - mean.mid) + mean.rad)
            self.pace, slope = haste, xp.where(absent, 0.0, mean.swing * haste)
        each = (error, slope, haste, self.length, length_error)
        self.peaks = chunk.device.host(xp.stack([xp.max(values) for values in each]))


def peaks(probe: Probe, chunk: Chunk) -> Floats:
    """The `Peaks` of rows that need have no response."""
    return _Near(probe, chunk).peaks


def _total(terms: OnDevice) -> OnDevice:
    """The sum of each row, taken in pairs. It overwrites the terms."""
    while (count := terms.shape[1]) > 1:
        half = count // 2
        terms[:, :half] += terms[:, count - half :]
        terms = terms[:, : count - half]
    return terms[:, 0].copy()


def gather(probe: Probe, chunk: Chunk) -> Evidence:
    """What one chunk of the training rows contributes."""
    xp, response, near = chunk.xp, probe.response, _Near(probe, chunk)
    y = _column(chunk, response.y, response.y_origin)
    if near.mean is None:
        row = formulas.least_squares(y - near.eta)
    else:
        row = formulas.row(near.likelihood, near.mean, y, -_column(chunk, response.y, 1.0))
    score, fisher, newton, deviance, residual = row
    w = chunk.get(Key(response.weights)) if response.weights else xp.ones(chunk.size)
    if response.weights:
        prior, root = nearest(w), xp.sqrt(w)
        score, fisher, deviance = score * prior, fisher * prior, deviance * prior
        newton, residual = newton and newton * prior, residual * Ball(root, 2 * EPSILON * root)

    def kept(values: OnDevice | float) -> OnDevice:
        return xp.where(w > 0, values, 0.0)  # type: ignore[no-any-return]

    square, pace = near.length**2, near.pace
    each = [deviance.mid, deviance.rad + SUM_ERROR * abs(deviance.mid)]
    each += [residual.mid**2, residual.rad**2, (residual.swing * pace) ** 2]
    each += [abs(score.mid), (score.rad / xp.sqrt(fisher.mid)) ** 2, score.rad * near.length]
    for weight in (fisher, newton or Ball(0.0)):
        each += [abs(weight.mid), weight.rad * square, weight.swing * pace * square]
    terms = xp.empty((len(each), chunk.size))
    for i, values in enumerate(each):
        terms[i] = values
    totals = chunk.device.host(_total(kept(terms) if response.weights else terms))

    def products(weights: OnDevice) -> DoubleDouble:
        return chunk.products(probe.reader, kept(score.mid), weights, True)

    curvature = None
    if newton is not None:  # The kernels take no negative weight.
        weights = kept(newton.mid)
        curvature = products(xp.maximum(weights, 0.0))[1:]
        if (weights < 0).any():
            curvature -= products(xp.maximum(-weights, 0.0))[1:]
    return Evidence(products(kept(fisher.mid)), curvature, to_double_double(totals), near.peaks)
