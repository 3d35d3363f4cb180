"""What one chunk of rows contributes to a fit. Every device and scheduler runs these same tasks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers, OnDevice
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.families import LIKELIHOODS, Likelihood
from exactgam.families import FamilyName, LinkName


def add(a: tuple[Any, ...], b: tuple[Any, ...]) -> tuple[Any, ...]:
    """Merge two summaries that are sums."""
    return tuple(x + y for x, y in zip(a, b, strict=True))


def larger(a: Floats, b: Floats) -> Floats:
    """Merge two summaries that are maxima."""
    return np.maximum(a, b)


@dataclass(frozen=True)
class Response:
    """The columns and the likelihood of a model.

    A Gaussian model fits (y − `y_origin`) − (offset − `offset_origin`), so that adding 10⁹ to
    either costs no digits. With no intercept to absorb their difference, the origins are equal.
    """

    family: FamilyName
    link: LinkName
    y: str
    weights: str | None
    offset: str | None
    y_origin: float = 0.0
    offset_origin: float = 0.0

    @property
    def kind(self) -> type[Likelihood]:
        return LIKELIHOODS[self.family, self.link]

    def offsets(self, chunk: Chunk) -> OnDevice:
        """The offset, less its origin."""
        return _shifted(chunk, self.offset, self.offset_origin) if self.offset else 0.0

    def read(self, chunk: Chunk) -> tuple[Likelihood, OnDevice, OnDevice]:
        """The likelihood, the response less its origin, and the prior weights."""
        w = chunk.get(Key(self.weights)) if self.weights else chunk.xp.ones(chunk.size)
        return self.kind(chunk.device), _shifted(chunk, self.y, self.y_origin), w

    def linear(self, reader: Reader, c: Numbers, chunk: Chunk) -> OnDevice:
        """The linear predictor, less the response's origin."""
        eta = chunk.dot(reader, c)
        return eta + self.offsets(chunk) if self.offset else eta

    def weighted(self, chunk: Chunk, w: OnDevice, values: OnDevice) -> OnDevice:
        """w·values, where a row of zero weight gives zero even if its value is not finite."""
        return chunk.xp.where(w > 0, w * values, 0.0) if self.weights else values


def _shifted(chunk: Chunk, name: str, origin: float) -> OnDevice:
    column: OnDevice = chunk.get(Key(name))
    low = chunk.get(Key(name, low=True))
    return column - origin if low is None else (column - origin) + low


def totals(response: Response, names: tuple[str, ...], chunk: Chunk) -> tuple[Floats]:
    """The rows, those of positive weight, Σw, and Σwx for each named column."""
    _, _, w = response.read(chunk)
    sums = [(w > 0).sum(), w.sum(), *((w * chunk.get(Key(name))).sum() for name in names)]
    return (np.array([chunk.size, *map(float, sums)]),)


def _position(
    response: Response, reader: Reader, c: Numbers, lag: float, chunk: Chunk
) -> tuple[OnDevice, OnDevice]:
    """η, and its part that the model does not supply: a share `lag` of a start near the data.

    With c = 0 and a lag of 1, η is that start, where the deviance is finite whatever the model.
    """
    if not lag:
        return response.linear(reader, c, chunk), 0.0
    likelihood, y, _ = response.read(chunk)
    offsets = response.offsets(chunk)
    borrowed = lag * (likelihood.start(y) - offsets)
    return likelihood.start(y) if lag == 1 else chunk.dot(reader, c) + offsets + borrowed, borrowed


def least_squares(
    response: Response, reader: Reader, precise: bool, c: Numbers | None, chunk: Chunk
) -> tuple[Numbers, float]:
    """The residuals' products with B and their sum of squares; at c = None, the Gram matrix too."""
    _, y, w = response.read(chunk)
    residual = y - (response.offsets(chunk) if c is None else response.linear(reader, c, chunk))
    u = w * residual
    return chunk.products(reader, u, w if c is None else None, precise), float((u * residual).sum())


def expansion(
    response: Response,
    reader: Reader,
    precise: bool,
    c: Numbers,
    lag: float,
    fisher: bool,
    chunk: Chunk,
) -> tuple[Numbers, Floats]:
    """The score's products with B and the Gram matrix; and the deviance, Σ|score| and Σ weight.

    With a lag, the expansion is continued to where the lag is zero.
    """
    likelihood, y, w = response.read(chunk)
    eta, borrowed = _position(response, reader, c, lag, chunk)
    deviance, score, weight = likelihood.point(y, eta)
    if lag:
        deviance = deviance + borrowed * (2 * score + weight * borrowed)
        score = score + weight * borrowed
    weight = likelihood.fisher(y, eta)[0] if fisher else weight
    deviance, score, weight = (response.weighted(chunk, w, v) for v in (deviance, score, weight))
    sums = np.array([float(v.sum()) for v in (deviance, abs(score), weight)])
    return chunk.products(reader, score, weight, precise), sums


def stride(
    response: Response, reader: Reader, c: Numbers, step: Numbers, lag: float, chunk: Chunk
) -> Floats:
    """The largest rise and fall of η as c takes a step and the lag ends.

    They are relative where η must stay positive.
    """
    likelihood, _, w = response.read(chunk)
    move = chunk.dot(reader, step)
    if likelihood.positive:
        eta, borrowed = _position(response, reader, c, lag, chunk)
        move = (move - borrowed) / eta
    move = chunk.xp.where(w > 0, move, 0.0) if response.weights else move
    return np.array([float(move.max()), -float(move.min())])


def variance(reader: Reader, spread: Numbers, chunk: Chunk) -> OnDevice:
    """diag(B M Bᵀ), given M in doubles or, where that would cancel, its root in double-double."""
    if isinstance(spread, np.ndarray):
        return chunk.quadratic(reader, spread)
    return sum(chunk.dot(reader, spread[:, j]) ** 2 for j in range(spread.shape[1]))


def trace_gradient(
    response: Response, reader: Reader, c: Numbers, spread: Numbers, fisher: bool, chunk: Chunk
) -> tuple[Numbers]:
    """The gradient in c of tr(M·BᵀW(c)B), with M as for `variance`."""
    likelihood, y, w = response.read(chunk)
    eta = response.linear(reader, c, chunk)
    slope = likelihood.fisher(y, eta)[1] if fisher else likelihood.slope(y, eta)
    u = response.weighted(chunk, w, slope * variance(reader, spread, chunk))
    return (chunk.products(reader, u, None, not isinstance(spread, np.ndarray))[0],)


def recession(response: Response, reader: Reader, c: Numbers, chunk: Chunk) -> Floats:
    """Along c: the largest move of η, and the largest in a way that must raise the deviance."""
    likelihood, y, w = response.read(chunk)
    move = chunk.dot(reader, c) * (w > 0)
    low, high = likelihood.bounds
    harm = chunk.xp.maximum(move * (y != high), -move * (y != low))
    return np.array([float(abs(move).max()), float(harm.max())])


def pearson(response: Response, reader: Reader, c: Numbers, chunk: Chunk) -> tuple[float]:
    """Σw(y/μ − 1)², Pearson's statistic for the Gamma family."""
    likelihood, y, w = response.read(chunk)
    relative = y / likelihood.mean(response.linear(reader, c, chunk)) - 1
    return (float(response.weighted(chunk, w, relative**2).sum()),)


def saturated(response: Response, scale: float, chunk: Chunk) -> tuple[float]:
    """The log-likelihood of the model that fits every row."""
    likelihood, y, w = response.read(chunk)
    return (float(chunk.xp.where(w > 0, likelihood.saturated(y, w, scale), 0.0).sum()),)


def shape_derivatives(response: Response, precision: float, chunk: Chunk) -> tuple[float, float]:
    """The first two derivatives of the Gamma family's `saturated` in log(1/scale)."""
    w = response.read(chunk)[2] if response.weights else chunk.xp.ones(1)
    shape, special = w[w > 0] * precision, chunk.device.special
    first = shape * (chunk.xp.log(shape) - special.digamma(shape))
    second = first + shape * (1 - shape * special.zeta(2.0, shape))
    large = shape > 1e4  # There the differences cancel, and the series is exact to rounding.
    first = chunk.xp.where(large, 1 / 2 + 1 / (12 * shape), first)
    second = chunk.xp.where(large, -1 / (12 * shape), second)
    count = 1 if response.weights else chunk.size
    return count * float(first.sum()), count * float(second.sum())


def column_sums(reader: Reader, precise: bool, chunk: Chunk) -> tuple[Numbers]:
    """1ᵀB."""
    return (chunk.products(reader, chunk.xp.ones(chunk.size), None, precise)[0],)
