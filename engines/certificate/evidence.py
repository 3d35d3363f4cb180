"""The pass over the rows that a proof rests on.

K is the computed root of H⁻¹, and z = Kᵀb for a row b of the design. At θ + Kφ the row's η differs
from that at θ by at most ‖z‖‖φ‖. A *slope* here is a change for each unit of ‖φ‖.
"""

import math
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.double_double import DoubleDouble, concatenate, to_double_double
from exactgam.engines.certificate import formulas
from exactgam.engines.certificate.balls import TINY, Ball, Part, nearest
from exactgam.engines.data import passes
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.kernel_plan import Key, Reader

SLACK = 1.001
"""Covers the rounding of the bounds themselves, and all products of two errors below 10⁻⁶."""

FLOOR = 1e-140
"""Covers underflow in a sum or a norm. Its square is still a normal double."""

SUM_ERROR = 2 * EPSILON
"""The error of `_total` and of the merges after it, relative to the sizes of the terms."""

_WINDOW = 2.0**-10
"""The formulas are bounded this far from each η, or this share of the way to its range's end."""


class Probe(NamedTuple):
    """All that the pass needs to know of a fit.

    - `exact`: the raw coefficients in double-double, which give each η to within `blur`
    - `used`: those that the fit reports with, which err by `evaluation` more
    - `spread`: what `passes.variance` takes for ‖z‖², over the raw coefficients
    - `sizes`: for each raw column, its bound times the length of its row of K, and beside that its
      error in doubles. Their products with the `support` are a row's *size* and its *grain*.
    - `rounding`: the error of ‖z‖² against the squared size, or against itself in double-double
    - `leak`: the error of z that does not come from that sum
    - `precise`: whether the sums over the rows take their values in double-double
    - `drift`: the error of z in those sums, besides the grain
    - `gaps`: what the place of a row among some knots adds to `blur`, and to `leak` and `drift`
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
    precise: bool
    drift: float
    gaps: tuple[tuple[str, Floats, Floats, float, float], ...]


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
    are sums of squares, of the residuals and of their errors and slopes. For the error d of z in
    the sums, the three drifts are Σ|s|d, ΣWd² and Σ|w|d(2‖z‖ + d).
    """

    deviance: float
    pearson: float
    deviance_error: float
    pearson_error: float
    pearson_slope: float
    scores: float
    score_squares: float
    score_error: float
    score_drift: float
    fisher: float
    fisher_error: float
    fisher_slope: float
    fisher_drift: float
    newton: float = 0.0
    newton_error: float = 0.0
    newton_slope: float = 0.0
    newton_drift: float = 0.0


class Evidence(NamedTuple):
    """`Chunk.products` at the Fisher weights, its matrices at Newton's, and `Totals` and `Peaks`.

    Least squares has its matrix from the fit. The kernels take no negative weight, so `newton` has
    one matrix for the positive weights and one for the negative, or 0 where there are none.
    """

    products: DoubleDouble
    newton: tuple[DoubleDouble | float, ...]
    totals: DoubleDouble
    peaks: Floats

    def merge(self, other: "Evidence") -> "Evidence":
        newton, peaks = passes.add(self.newton, other.newton), np.maximum(self.peaks, other.peaks)
        return Evidence(self.products + other.products, newton, self.totals + other.totals, peaks)


def _column(chunk: Chunk, name: str, origin: float) -> Ball:
    """A column less an origin. A value that is exactly zero has no radius."""
    high, low = chunk.get(Key(name)), chunk.low(name)
    if low is None:
        return nearest(high - origin)
    mid = (high - origin) + low
    return Ball(mid, 2 * EPSILON * abs(mid) + (low != 0) * (DD_EPSILON * abs(high) + TINY))


def _lengths(probe: Probe, size: OnDevice, leak: Part, chunk: Chunk) -> tuple[OnDevice, OnDevice]:
    """An upper bound on ‖z‖, and one on the error of the root of any computed ‖z‖²."""
    xp, square = chunk.xp, passes.variance(probe.reader, probe.spread, chunk)
    size = xp.sqrt(square) if isinstance(probe.spread, DoubleDouble) else size
    error = SLACK * probe.rounding * (size + leak) ** 2 + 1e-230
    least = xp.maximum(xp.sqrt(xp.maximum(square - error, 0.0)) - leak, xp.sqrt(error))
    return xp.sqrt(square + error) + leak, error / least + leak


class _Near:
    """η and the means of some rows over their windows. `pace` turns a swing into a slope."""

    def __init__(self, probe: Probe, chunk: Chunk) -> None:
        xp, response = chunk.xp, probe.response
        self.likelihood = likelihood = response.likelihood(chunk.device)
        dot = chunk.dot(probe.reader, probe.exact)
        blur: Part = probe.blur
        moved: Part = 0.0
        for name, knots, shares, in_eta, in_z in probe.gaps:
            share = xp.asarray(shares)[xp.searchsorted(xp.asarray(knots), chunk.get(Key(name)))]
            blur, moved = blur + in_eta * share, moved + in_z * share
        eta = Ball(dot, EPSILON * abs(dot) + blur)
        if response.offset:
            eta += _column(chunk, response.offset, response.offset_origin)
        self.size, grain = chunk.dot(probe.support, probe.sizes)
        self.drift = grain + (probe.drift + moved)
        self.length, length_error = _lengths(probe, self.size, probe.leak + moved, chunk)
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


def _total(terms: OnDevice) -> DoubleDouble:
    """A sum, to within one rounding of the sum S of the sizes, for up to 2²⁵ terms.

    Adding 4S rounds each term to a common grid, on which the sum is exact in any order.
    """
    offset = 4 * abs(terms).sum() if len(terms) <= 1 << 25 else math.nan
    high = (terms + offset) - offset
    return to_double_double([float(high.sum())]) + float((terms - high).sum())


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
        values = xp.where(w > 0, values, 0.0) if response.weights else values
        return w * values if isinstance(values, float) else values

    def total(a: OnDevice | float, b: OnDevice | None = None) -> float:
        """Σa or Σab, as a bound needs it: to a few digits."""
        if isinstance(a, float) and not a:
            return 0.0
        return float(kept(a).sum() if b is None else xp.einsum("i,i", kept(a), kept(b)))

    square, pace, drift = near.length**2, near.pace, near.drift
    scores, moves, noise = abs(score.mid), residual.swing * pace, score.rad / xp.sqrt(fisher.mid)
    each = [total(deviance.rad) + SUM_ERROR * total(abs(deviance.mid))]
    each += [total(residual.rad, residual.rad), total(moves, moves)]
    each += [total(scores), total(noise, noise)]
    each += [total(score.rad, near.length), total(scores, drift)]
    drift = drift + 4 * EPSILON * near.size * (not probe.precise)  # A row is multiplied by √w.
    for weight in filter(None, (fisher, newton)):
        sizes, reach = abs(weight.mid), drift if weight is fisher else 2 * near.length + drift
        each += [total(sizes), total(weight.rad, square), total(weight.swing, pace * square)]
        each.append(total(sizes, drift * reach))
    sums = concatenate([_total(kept(deviance.mid)), _total(kept(residual.mid**2)), np.array(each)])

    def products(weights: OnDevice) -> DoubleDouble:
        return chunk.products(probe.reader, kept(score.mid), weights, probe.precise)

    sides = () if newton is None else (xp.maximum(s * kept(newton.mid), 0.0) for s in (1, -1))
    curvatures = tuple(products(own)[1:] if own.any() else 0.0 for own in sides)
    found = None if probe.least_squares else products(kept(fisher.mid))
    # In doubles a GPU sums the scores plainly. Only the CPU keeps the errors of that sum.
    (plain,) = passes.on_gpu(chunk)
    if found is None or plain:
        own = chunk.products(probe.reader, kept(score.mid), None, probe.precise or plain)
        found = own if found is None else concatenate([own, found[1:]])
    return Evidence(found, curvatures, to_double_double(sums), near.peaks)
