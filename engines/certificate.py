"""Proven bounds on a least-squares fit's error, with every rounding accounted for.

Let H and θ* be the exact Hessian and minimiser in working coordinates, and K the computed root of
H⁻¹. One pass in double-double gives G and the residual q = Hθ − b with known error. If
‖KᵀHK − I‖ ≤ 1 − γ, then H is positive definite, J(θ) − J(θ*) ≤ ‖Kᵀq‖²/γ, and the fit at a row b
errs by at most ‖Kᵀb‖·‖Kᵀq‖/γ. docs/engines.md gives the argument in full.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.linalg import norm

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.bases import Margin
from exactgam.engines.design.blocks import kronecker
from exactgam.engines.design.columns import LINE
from exactgam.engines.design.kernel_plan import Key, Reader
from exactgam.engines.design.pieces import Table
from exactgam.engines.fitting import Fit
from exactgam.result import Certificate

_SMALL = 1e-6
"""The proof needs every relative error to be below this."""

_SLACK = 1.001
"""Covers the rounding of the bounds themselves, and all products of two `_SMALL` errors."""

_RANGE = 1e40
"""The sizes that errors are relative to must lie between this and its inverse. Then nothing
overflows, and whatever underflows is far below one double-double rounding of those sizes."""

_UNDERFLOW = 1e-140
"""The least error that is allowed for in a residual, for a response that is exactly zero."""

Ranges = dict[Key, tuple[float, float]]


class _Evidence(NamedTuple):
    """The sums at the fit in double-double, and the extremes that the errors scale with.

    `extremes` holds the greatest |y| + |η| + |offset|, 1/w and w, and 1 if some x is no double.
    Then come each column's greatest value, and the negative of each one's least.
    """

    products: DoubleDouble
    rss: float
    extremes: Floats


def _evidence(response: Response, reader: Reader, c: DoubleDouble, chunk: Chunk) -> _Evidence:
    _, y, w = response.read(chunk)
    eta = chunk.dot(reader, c)
    offsets = chunk.xp.asarray(response.offsets(chunk))
    residual = y - (eta + offsets)
    u = w * residual
    size = float((abs(y) + abs(eta) + abs(offsets)).max())
    x, x_lo = chunk.stack(reader.keys)
    extremes = np.array([size, float((1 / w).max()), float(w.max()), len(x_lo) > 0])
    ranges = chunk.device.host(chunk.xp.concatenate([x.max(axis=1), -x.min(axis=1)]))
    products = chunk.products(reader, u, w, True)
    return _Evidence(products, float((u * residual).sum()), np.append(extremes, ranges))


def _merge(a: _Evidence, b: _Evidence) -> _Evidence:
    return _Evidence(a.products + b.products, a.rss + b.rss, np.maximum(a.extremes, b.extremes))


def _margin_bounds(
    margin: Margin, ranges: list[tuple[float, float]], inexact: bool
) -> tuple[Floats, float]:
    """Bounds on a margin's raw functions and on the terms summed for them, over the rows.

    Also the number of double-double roundings of those bounds by which a value can err.
    """
    table, periodic = margin.basis.functions, margin.basis.periodic
    if not isinstance(table, Table):
        return np.array([max(-low, high) for low, high in ranges]), 1.0
    if margin.levels:
        return np.ones(table.size), 0.0
    ((low, high),) = ranges
    if margin.basis is LINE:  # Its one function is x − origin, in whatever units x has.
        origin = float(margin.breaks[0])
        far = max(-low, high, abs(origin))
        bound = max(origin - low, high - origin) + 4 * EPSILON * far
        return np.array([bound]), 16 + (8 * far / bound if inexact and far else 0.0)
    breaks = np.array([float(b) for b in margin.breaks])
    rates = table.rates.hi / float(margin.length)
    far = max(-low, high, abs(breaks).max())
    reach = np.ones(len(rates))
    for end, beyond in ((0, breaks[0] - low), (-1, high - breaks[-1])):
        reach[end] += (max(beyond, 0.0) * (not periodic) + 4 * EPSILON * far) * rates[end]
    bound = float((abs(table.coefficients.hi).sum(axis=1).max(axis=1) * reach).max())
    # Where x or a knot is no double, or x wraps, u errs by a rounding of x over the span's width.
    # No row crosses a jump: `inputs.encode` keeps each on its own side of every break.
    inexact |= periodic or any(b != float(b) for b in margin.breaks)
    blur = 4 * far * float(rates.max()) if inexact else 0.0
    if periodic:  # A row may wrap to just beyond an end, and follow the tangent there.
        blur += blur * blur
    return np.full(table.size, bound), (table.degree + 1) * (8 + blur)


class _Columns(NamedTuple):
    """Bounds over the rows on the `working` columns, and on every factor of a `raw` one.

    In double-double a working column errs by at most `error` times its bound. `evaluation` bounds
    the further error of a fitted value, if that is computed in doubles.
    """

    working: Floats
    raw: Floats
    error: float
    evaluation: float


def _columns(fit: Fit, ranges: Ranges, inexact: bool) -> _Columns:
    coordinates, layout = fit.objective.coordinates, fit.objective.layout
    c, raw = abs(to_double(fit.predictor.coefficients)), np.ones(layout.size)
    factors, errors, evaluation = [raw], [0.0], float(c[0]) if fit.model.intercept else 0.0
    steps = 4 * len(layout.reader.plan.slots) + 8  # The roundings in doubles of one fitted value.
    for j, (block, own) in enumerate(zip(coordinates.blocks, layout.columns, strict=True)):
        margins, bounds, width, roundings = block.own.margins, [], 1, 4.0 * layout.size + 8
        for margin in margins:
            keys = [Key(name, j if margin.levels else None) for name in margin.columns]
            bound, count = _margin_bounds(margin, [ranges[key] for key in keys], inexact)
            table = margin.basis.functions
            steps += 6 * table.degree + 2 if isinstance(table, Table) else 2
            width *= table.width if isinstance(table, Table) else len(keys)
            bounds.append(bound)
            roundings += count + 2
        raw[own] = kronecker(bounds)
        factors += bounds
        evaluation += float(np.sort(raw[own] * c[own])[-width:].sum())
        errors.append(roundings * DD_EPSILON)
        if block.pivot is not None:  # The constraint holds for means that have errors of their own.
            pivot, mean = block.pivot
            size = (block.product_reach.T @ kronecker(bounds[-len(block.spectra) :]))[pivot]
            errors[-1] += (
                2 * (errors[-1] + (fit.objective.all_rows + 2048) * DD_EPSILON) * size / mean
            )
    in_doubles = not isinstance(fit.predictor.coefficients, DoubleDouble)
    # NumPy's maximum keeps a NaN, which then fails the proof. Python's would drop it.
    error, working = float(np.max(errors)), coordinates.reach(raw)
    return _Columns(
        working, np.concatenate(factors), error, in_doubles * steps * EPSILON * evaluation
    )


def _obstacle(fit: Fit) -> str | None:
    """Why the proof does not apply to this kind of fit."""
    if not fit.objective.gaussian:
        return "only a Gaussian fit under the identity link is certified"
    if fit.solution.system.null is not None:
        return "the problem is singular, or within rounding of it and solved as if it were"
    if fit.on_face:
        return "a shape constraint binds"
    for block in fit.objective.coordinates.blocks:
        label, bases = block.own.term.label, [margin.basis for margin in block.own.own]
        if not all(basis.exact for basis in bases):
            return f"the functions of {label} are computed with no proven error"
        if not math.isfinite(block.error):
            return f"the penalties of {label} are diagonalised with no proven error"
        if any(
            b.periodic and isinstance(b.functions, Table) and not b.functions.degree for b in bases
        ):
            return f"rounding could wrap a row of {label} across a jump"
    return None


def certify(fit: Fit) -> Certificate | str:
    """The certificate of a fit, or the reason why none can be proven."""
    if reason := _obstacle(fit):
        return reason
    objective, system = fit.objective, fit.solution.system
    coordinates, response, reader = (
        objective.coordinates,
        objective.response,
        objective.layout.reader,
    )
    theta, root = to_double_double(fit.solution.theta), to_double_double(system.root)
    task = partial(_evidence, response, reader, coordinates.to_raw(theta))
    products, rss, extremes = objective.rows.fold(task, _merge, reader.plan)
    size, inverse_weight, top_weight, inexact = extremes[:4].tolist()
    highs, negated_lows = extremes[4:].reshape(2, -1).tolist()
    ranges = {key: (-a, b) for key, a, b in zip(reader.keys, negated_lows, highs, strict=False)}
    with np.errstate(all="ignore"):
        amplitude, raw, row_error, evaluation = _columns(fit, ranges, bool(inexact))
        n, p, weight = objective.all_rows, objective.layout.size, objective.weight * _SLACK
        sum_error = 2 * row_error + (n + 4 * p + 1024) * DD_EPSILON
        rounding = (p + len(coordinates.penalties) + 16) * EPSILON
        penalty_error = np.max([0.0, *(block.error for block in coordinates.blocks)]) + rounding

        leverage = float(norm(amplitude @ abs(root.hi)))  # At least ‖Kᵀb‖ for every row b.
        sizes = np.array([*amplitude, *raw, top_weight, size, leverage])
        if not ((sizes == 0) | ((sizes > 1 / _RANGE) & (sizes < _RANGE))).all():
            return "some numbers are too large or too small for a proof in double-double"
        raw_root = coordinates.to_raw(root)
        half = raw_root.T @ (products[1:] @ raw_root)
        shrinkage = np.sqrt(system.penalty)[:, None] * root.hi
        whitened = (half + half.T).hi + shrinkage.T @ shrinkage
        defect = float(norm(whitened - np.eye(len(whitened))))
        defect += sum_error * weight * leverage**2
        defect += (penalty_error + rounding) * (float(norm(shrinkage)) ** 2 + p)
        complete = len(whitened) == coordinates.size
        if not (complete and defect < 0.25 and sum_error + penalty_error < _SMALL):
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
