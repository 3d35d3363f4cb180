"""The passes over the rows that read a family's formulas. Each is a task for `Objective.sum`.

`c` holds raw coefficients, and B is the raw design. A pass returns what one chunk contributes.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import EPSILON, Floats, Numbers, OnDevice
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.families import Likelihood

REMOTE = 50.0
"""Beyond this |η| a mean has reached the end of its range, and a move counts relative to η."""


COPIES = Key("copies", term=-1)
"""In a sample, how many rows each stands for."""

SAMPLE_WEIGHTS = "weights × copies"
"""A sample's column of weights: each prior weight times the row's `COPIES`."""

Points = Sequence[tuple[float | None, float]]
"""Values of the family's parameter and the scale."""


class Start(NamedTuple):
    """How Newton's method begins from means near the data, whatever the model.

    η is the model's, plus a `share` of those means' η. With c = 0 and a share of 1 it is theirs,
    and the deviance is finite. `typical` is the mean of |y|. Where η is bounded, a log barrier of
    weight `barrier` holds it inside its range. `pooled` means are all equal.
    """

    share: float
    typical: float
    barrier: float = 0.0
    pooled: bool = False

    def eta(self, likelihood: Likelihood, y: OnDevice) -> OnDevice:
        """The η of the starting means."""
        near = 0 * y + self.typical if self.pooled else y
        return likelihood.link.link(likelihood.start(near, self.typical))


def _position(
    response: Response, reader: Reader, c: Numbers, start: Start, chunk: Chunk
) -> tuple[OnDevice, OnDevice | float]:
    """η, and the part of it that still comes from the start."""
    if not start.share:
        return response.linear(reader, c, chunk), 0.0
    likelihood, y, _ = response.read(chunk)
    first, offsets = start.eta(likelihood, y), response.offsets(chunk)
    borrowed = start.share * (first - offsets)
    return first if start.share == 1 else chunk.dot(reader, c) + offsets + borrowed, borrowed


def deviances(likelihood: Likelihood, y: OnDevice, eta: OnDevice) -> OnDevice:
    """Each row's deviance, which is infinite where η is out of its range."""
    found = likelihood.deviance(y, eta)
    return (
        likelihood.xp.where(likelihood.room(eta) > 0, found, math.inf)
        if likelihood.bounded
        else found
    )


def expansion(
    response: Response,
    reader: Reader,
    precise: bool,
    rough: bool,
    c: Numbers,
    start: Start,
    fisher: bool,
    chunk: Chunk,
) -> tuple[Numbers, Floats, Numbers | float]:
    """The quadratic expansion of the deviance, continued to where the start has no share in η.

    Returns the products of B with the score and the weights; the deviance, Σ|score|, Σ weight and
    the number of remote rows; and the products with the *excess*, or 0. A Newton weight that is not
    positive is replaced by the Fisher weight, and the excess is what that adds.
    """
    likelihood, y, w = response.read(chunk)
    xp, (eta, borrowed) = chunk.xp, _position(response, reader, c, start, chunk)
    deviance, derivatives = deviances(likelihood, y, eta), likelihood.derivatives(y, eta)
    score, excess = next(derivatives), None
    weight = next(likelihood.fisher(eta) if fisher or start.share == 1 else derivatives)
    if not likelihood.canonical and (weight <= 0).any():
        newton, weight = weight, xp.where(weight > 0, weight, next(likelihood.fisher(eta)))
        excess = None if start.share else response.weighted(chunk, w, weight - newton)
    if start.barrier:
        first = start.eta(likelihood, y)
        for end in filter(math.isfinite, (likelihood.low, likelihood.high)):
            ratio = (eta - end) / (first - end)
            deviance = deviance + 2 * start.barrier * (ratio - 1 - xp.log(ratio))
            score = score + start.barrier * (1 - ratio) / (eta - end)
            weight = weight + start.barrier / (eta - end) ** 2
    if start.share:
        deviance = deviance + borrowed * (2 * score + weight * borrowed)
        score = score + weight * borrowed
    deviance, score, weight = (response.weighted(chunk, w, v) for v in (deviance, score, weight))
    sums = np.array([float(v.sum()) for v in (deviance, abs(score), weight, abs(eta) > REMOTE)])
    products = partial(chunk.products, reader, precise=precise, rough=rough)
    added = 0.0 if excess is None or not excess.any() else products(w, excess)
    return products(score, weight), sums, added


def score(response: Response, reader: Reader, c: Numbers, chunk: Chunk) -> tuple[Numbers]:
    """The product of B with the score."""
    likelihood, y, w = response.read(chunk)
    own = next(likelihood.derivatives(y, response.linear(reader, c, chunk)))
    return (chunk.products(reader, response.weighted(chunk, w, own), None, False)[0],)


def stride_of(likelihood: Likelihood, eta: OnDevice | None, move: OnDevice, w: OnDevice) -> Floats:
    """The size of a move of η, and the greatest part of its way to an end of η's range.

    The size is the largest change, measured against the room that a bounded η has, and against a
    remote η itself. `eta` may be None if neither applies.
    """
    xp, reach = likelihood.xp, 0.0
    if eta is not None and likelihood.bounded:
        part = xp.maximum(move / (likelihood.low - eta), move / (likelihood.high - eta))
        reach, move = float(xp.where(w > 0, part, 0.0).max()), move / likelihood.room(eta)
    elif eta is not None:
        move = move / xp.maximum(abs(eta) / REMOTE, 1)
    return np.array([float(xp.where(w > 0, abs(move), 0.0).max()), reach])


def stride(
    response: Response, reader: Reader, c: Numbers | None, step: Numbers, start: Start, chunk: Chunk
) -> Floats:
    """`stride_of` a step from c that also ends the start's share."""
    likelihood, _, w = response.read(chunk)
    eta, borrowed = (None, 0.0) if c is None else _position(response, reader, c, start, chunk)
    return stride_of(likelihood, eta, chunk.dot(reader, step) - borrowed, w)


def rounding(
    response: Response, reader: Reader, c: Numbers, step: Numbers, chunk: Chunk
) -> tuple[Floats]:
    """Σ weight·move² for a Newton step, and the most that a rounding in each row could make it."""
    likelihood, y, w = response.read(chunk)
    eta, move = response.linear(reader, c, chunk), abs(chunk.dot(reader, step))
    derivatives = likelihood.derivatives(y, eta)
    score, weight = abs(next(derivatives)), abs(next(derivatives))
    error = EPSILON * (score + weight * (abs(eta) + (not likelihood.bounded)))
    parts = (weight * move * move, error * move)
    return (np.array([float(response.weighted(chunk, w, part).sum()) for part in parts]),)


def score_noise(response: Response, reader: Reader, c: Numbers, chunk: Chunk) -> tuple[Numbers]:
    """Bᵀu, where u is about one rounding of each row's score, with signs that follow no pattern."""
    likelihood, y, w = response.read(chunk)
    score = next(likelihood.derivatives(y, response.linear(reader, c, chunk)))
    noise = EPSILON * chunk.xp.cos(chunk.xp.arange(1.0, chunk.size + 1) ** 2) * score
    return (chunk.products(reader, response.weighted(chunk, w, noise), None, True)[0],)


def pearson(response: Response, reader: Reader, c: Numbers, chunk: Chunk) -> tuple[float]:
    """Pearson's statistic, Σw(y − μ)²/V(μ)."""
    likelihood, y, w = response.read(chunk)
    terms = likelihood.pearson(y, response.linear(reader, c, chunk))
    return (float(response.weighted(chunk, w, terms).sum()),)


def misfit_of(
    likelihood: Likelihood, y: OnDevice, eta: OnDevice, residuals: OnDevice
) -> tuple[OnDevice, OnDevice]:
    """Each row's deviance and Pearson term, given its working residual: the score over the weight.

    Where that is tiny, it has more digits than η can give, and a series in it takes over.
    """
    xp, (_, weight, slope) = likelihood.xp, likelihood.derivatives(y, eta)
    unit = likelihood.room(eta) if likelihood.bounded else xp.maximum(abs(eta), 1.0)
    near = (abs(residuals) < 1e-5 * unit) & (weight > 0)
    series = residuals**2 * (weight - slope * residuals / 3)
    pearson = (weight * residuals) ** 2 / next(likelihood.fisher(eta))
    deviance = xp.where(near, series, likelihood.deviance(y, eta))
    return deviance, xp.where(abs(residuals) < 0.01 * unit, pearson, likelihood.pearson(y, eta))


def misfit(
    response: Response, reader: Reader, c: Numbers, step: Numbers, chunk: Chunk
) -> tuple[Floats]:
    """The sums of `misfit_of` after a Newton step from c too short to change the weights."""
    likelihood, y, w = response.read(chunk)
    eta, move = response.linear(reader, c, chunk), chunk.dot(reader, step)
    score, weight, _ = likelihood.derivatives(y, eta)
    parts = misfit_of(likelihood, y, eta + move, score / weight - move)
    return (np.array([float(response.weighted(chunk, w, part).sum()) for part in parts]),)


def constant_deviance(response: Response, _: Reader, mean: float, chunk: Chunk) -> tuple[float]:
    """The deviance if every row has the same mean. It is 0 if all y are at one end of the range."""
    likelihood, y, w = response.read(chunk)
    eta = likelihood.link.link(chunk.xp.full(len(y), mean))
    found = chunk.xp.where(chunk.xp.isfinite(eta) | (y != mean), likelihood.deviance(y, eta), 0.0)
    return (float(response.weighted(chunk, w, found).sum()),)


def log_likelihoods(
    response: Response,
    reader: Reader,
    c: Numbers | None,
    points: Points,
    chunk: Chunk,
) -> tuple[Floats]:
    """The log-likelihood at each (parameter, scale); the saturated one if c is None."""
    _, y, w = response.read(chunk)
    eta = None if c is None else response.linear(reader, c, chunk)
    copies = chunk.get(COPIES) if response.weights == SAMPLE_WEIGHTS else None
    if copies is not None:
        w = w / copies
    elif response.weights:
        y, eta, w = y[w > 0], None if eta is None else eta[w > 0], w[w > 0]
    else:
        w = w[:1]  # What depends on the weight alone is then worked out once.
    totals = np.zeros(len(points))
    for i, (parameter, scale) in enumerate(points if len(y) else ()):
        own = response.likelihood(chunk.device, parameter)
        rows = own.saturated(y, w, scale) if eta is None else own.log_likelihood(y, w, eta, scale)
        totals[i] = float(rows.mean()) * len(y) if copies is None else float((rows * copies).sum())
    return (totals,)
