"""Proven bounds on a Gaussian fit's error, with every rounding accounted for.

Let H and θ* be the exact Hessian and minimiser in working coordinates, and K the computed root of
H⁻¹. One pass in double-double gives G and the residual q = Hθ − b with known error. If
‖KᵀHK − I‖ ≤ 1 − γ, then H is positive definite, J(θ) − J(θ*) ≤ ‖Kᵀq‖²/γ, and the fit at a row b
errs by at most ‖Kᵀb‖·‖Kᵀq‖/γ. docs/engines.md gives the argument in full.
"""

import math
from functools import partial

import numpy as np
from numpy.linalg import norm

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.bases import LINE, Margin
from exactgam.engines.design.coordinates import kronecker
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.fitting import Fit
from exactgam.result import Certificate

_SLACK = 1.001
"""Covers the rounding of the bounds themselves, and all products of two error terms."""

_UNDERFLOW = 1e-140
"""Its square covers every underflow, given the range of sizes that `certify` accepts."""


def _evidence(
    response: Response, reader: Reader, c: DoubleDouble, chunk: Chunk
) -> tuple[Numbers, float, Floats]:
    """The sums at c in double-double, and the extremes that the rounding errors scale with."""
    _, y, w = response.read(chunk)
    eta, offsets = chunk.dot(reader, c), response.offsets(chunk)
    residual = y - (eta + offsets)
    u = w * residual
    size = float((abs(y) + abs(eta) + abs(offsets)).max())
    x, x_lo = chunk.stack(reader.keys)
    extremes = np.array([size, float((1 / w).max()), float(w.max()), len(x_lo) > 0])
    ranges = chunk.device.host(chunk.xp.concatenate([x.max(axis=1), -x.min(axis=1)]))
    return (
        chunk.products(reader, u, w, True),
        float((u * residual).sum()),
        np.append(extremes, ranges),
    )


def _merge(
    a: tuple[Numbers, float, Floats], b: tuple[Numbers, float, Floats]
) -> tuple[Numbers, float, Floats]:
    return a[0] + b[0], a[1] + b[1], np.maximum(a[2], b[2])


def _amplitude(
    margin: Margin, ranges: list[tuple[float, float]], inexact: bool
) -> tuple[Floats, float]:
    """Bounds on a margin's raw functions and on the terms summed for them, over the rows.

    Also the number of double-double roundings of those bounds by which a value can err.
    """
    pieces = margin.basis.pieces
    if pieces is None:
        return np.array([max(-low, high) for low, high in ranges]), 1.0
    ((low, high),) = ranges
    if margin.basis is LINE:  # Its one function is x − origin, in whatever units x has.
        origin = float(margin.breaks[0])
        far = max(-low, high, abs(origin))
        bound = max(origin - low, high - origin) + 4 * EPSILON * far
        return np.array([bound]), 16 + (8 * far / bound if inexact and far else 0.0)
    breaks = np.array([float(b) for b in margin.breaks])
    rates = pieces.rates.hi / float(margin.breaks[-1] - margin.breaks[0])
    far = max(-low, high, abs(breaks).max())
    reach = np.ones(len(rates))
    for end, beyond in ((0, breaks[0] - low), (-1, high - breaks[-1])):
        reach[end] += (max(beyond, 0.0) * (not margin.periodic) + 4 * EPSILON * far) * rates[end]
    bound = float((abs(pieces.table.hi).sum(axis=1).max(axis=1) * reach).max())
    # Where x or a knot is no double, or x wraps, u errs by a rounding of x over the span's width.
    # No row crosses a jump: `inputs.encode` keeps each on its own side of every break.
    inexact |= margin.periodic or any(b != float(b) for b in margin.breaks)
    blur = 4 * far * float(rates.max()) if inexact and not margin.levels else 0.0
    if margin.periodic:  # A row may wrap to just beyond an end, and follow the tangent there.
        blur += blur * blur
    return np.full(pieces.size, bound), (pieces.degree + 1) * (8 + blur)


def _amplitudes(
    fit: Fit, ranges: dict[Key, tuple[float, float]], inexact: bool
) -> tuple[Floats, float, float]:
    """Bounds on the working columns, on their roundings, and on an evaluation in doubles."""
    coordinates, layout = fit.objective.coordinates, fit.objective.layout
    working, roundings = np.ones(coordinates.size), 0.0
    c = abs(to_double(fit.predictor.coefficients))
    evaluation = float(c[0]) if fit.model.intercept else 0.0
    steps = 4 * len(layout.reader.plan.slots) + 4
    for j, (block, margins) in enumerate(zip(coordinates.blocks, layout.terms, strict=True)):
        parts = [
            _amplitude(
                m, [ranges[Key(name, j if m.levels else None)] for name in m.columns], inexact
            )
            for m in margins
        ]
        raw = kronecker([bound for bound, _ in parts])
        working[coordinates.columns[j]] = raw @ block.reach
        # NumPy's maximum keeps a NaN, which then fails the proof. Python's would drop it.
        roundings = np.maximum(roundings, sum(count + 2 for _, count in parts))
        pieces = [m.basis.pieces for m in margins]
        steps += sum(6 * p.degree + 2 if p else 2 for p in pieces)
        width = math.prod(
            p.width if p else len(m.columns) for p, m in zip(pieces, margins, strict=True)
        )
        sizes = raw * (block.reach @ abs(to_double(fit.solution.theta)[coordinates.columns[j]]))
        evaluation += float(np.sort(sizes)[-width:].sum())
    if isinstance(fit.predictor.coefficients, DoubleDouble):
        return working, roundings, 0.0
    return (
        working,
        roundings,
        (steps + max(m.shape[1] for _, _, m in coordinates.parts)) * EPSILON * evaluation,
    )


def certify(fit: Fit) -> Certificate | str:
    """The certificate of a fit, or the reason why none can be proven."""
    objective, system = fit.objective, fit.solution.system
    if not objective.gaussian:
        return "only a Gaussian fit is certified"
    if system.null is not None:
        return "the problem is singular, or within rounding of it and solved as if it were"
    coordinates, reader, response = (
        objective.coordinates,
        objective.layout.reader,
        objective.response,
    )
    theta, root = to_double_double(fit.solution.theta), to_double_double(system.root)
    task = partial(_evidence, response, reader, coordinates.to_raw(theta))
    products, rss, extremes = objective.rows.fold(task, _merge, reader.plan)
    size, inverse_weight, top_weight, inexact = extremes[:4].tolist()
    highs, negated_lows = extremes[4:].reshape(2, -1).tolist()
    ranges = {key: (-a, b) for key, a, b in zip(reader.keys, negated_lows, highs, strict=False)}
    with np.errstate(all="ignore"):
        amplitude, roundings, evaluation = _amplitudes(fit, ranges, bool(inexact))
        n, p, weight = objective.all_rows, objective.layout.size, objective.weight * _SLACK
        row_error = (roundings + 4 * p + 8) * DD_EPSILON
        sum_error = 2 * row_error + (n + 4 * p + 1024) * DD_EPSILON
        rounding = (p + len(coordinates.penalties) + 16) * EPSILON
        penalty_error = np.max([0.0, *(block.error for block in coordinates.blocks)]) + rounding

        leverage = float(norm(amplitude @ abs(root.hi)))  # At least ‖Kᵀb‖ for every row b.
        raw_root = coordinates.to_raw(root)
        half = raw_root.T @ (products[1:] @ raw_root)
        shrinkage = np.sqrt(system.penalty)[:, None] * root.hi
        whitened = (half + half.T).hi + shrinkage.T @ shrinkage
        defect = float(norm(whitened - np.eye(len(whitened))))
        defect += sum_error * weight * leverage**2 + (penalty_error + rounding) * (
            norm(shrinkage) ** 2 + p
        )
        sizes = [*amplitude[amplitude > 0], top_weight, size or 1.0, leverage or 1.0]
        if not (defect < 0.25 and min(sizes) > 1e-40 and max(sizes) < 1e40):
            return "the problem is too ill-conditioned for a proof in double-double"
        gamma = 1 - _SLACK * defect

        # Each residual errs by `blur` at most, and its weight by two roundings.
        origins = abs(response.y_origin) + abs(response.offset_origin)
        blur = 6 * EPSILON * size + DD_EPSILON * origins + _UNDERFLOW
        blur += row_error * float(amplitude @ abs(theta.hi))
        noise = math.sqrt(weight) * blur + 3 * EPSILON * math.sqrt(rss)
        roughness = fit.solution.roughness
        residual = float(norm((products[0] @ raw_root).hi - roughness @ shrinkage))
        residual += math.sqrt(2 - gamma) * noise + sum_error * leverage * math.sqrt(weight * rss)
        residual += (penalty_error + 2 * rounding) * float(norm(shrinkage) * norm(roughness))

        gap, penalty = residual**2 / gamma, fit.solution.penalty
        error = min(leverage * residual / gamma, math.sqrt(gap * inverse_weight))
        error += blur + evaluation + EPSILON * origins
        gap += abs(fit.deviance - rss) + noise * (2 * math.sqrt(rss) + noise)
        gap += (n + 4) * EPSILON * rss + (penalty_error + 2 * rounding) * penalty
    if not math.isfinite(error + gap):
        return "the bounds overflow"
    return Certificate(float(_SLACK * error), float(_SLACK * gap))
