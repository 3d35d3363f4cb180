"""What one chunk of rows contributes to a fit. Every device and scheduler runs these same tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from exactgam.engines.arithmetic.arrays import Flags, Floats, Numbers, OnDevice
from exactgam.engines.arithmetic.double_double import DoubleDouble, concatenate, to_double_double
from exactgam.engines.arithmetic.simd import two_sum
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.rows import Chunk
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.devices import Device
from exactgam.engines.families import Likelihood, likelihood_named
from exactgam.families import Family
from exactgam.problem import Model


def add(a: tuple[Any, ...], b: tuple[Any, ...]) -> tuple[Any, ...]:
    """Merge two summaries that are sums."""
    return tuple(x + y for x, y in zip(a, b, strict=True))


def together(tasks: Sequence[Callable[[Chunk], tuple[Any, ...]]], chunk: Chunk) -> tuple[Any, ...]:
    """The summaries of several tasks, one after another, from a single reading of the chunk."""
    return tuple(part for task in tasks for part in task(chunk))


def on_gpu(chunk: Chunk) -> tuple[bool]:
    """Whether the chunk is summed as a GPU sums."""
    return (chunk.device.memory > 0,)


def larger(a: Floats, b: Floats) -> Floats:
    """Merge two summaries that are maxima."""
    return np.maximum(a, b)


@dataclass(frozen=True)
class Response:
    """The columns and the likelihood of a model.

    A least-squares model fits (y − `y_origin`) − (offset − `offset_origin`), so that adding 10⁹ to
    either costs no digits. With no intercept to absorb their difference, the origins are equal.
    That difference is multiplied by `magnification`, a power of two.
    """

    family: Family
    formulas: type[Likelihood]
    link: str
    parameter: float | None
    y: str
    weights: str | None
    offset: str | None
    y_origin: float = 0.0
    offset_origin: float = 0.0
    magnification: float = 1.0

    @classmethod
    def of(cls, model: Model, y_origin: float = 0.0, offset_origin: float = 0.0) -> Self:
        """It carries the family's records, so that a worker need not have them registered."""
        parameter = None if model.family_parameter is None else float(model.family_parameter)
        family = (model.distribution, likelihood_named(model.family), model.link, parameter)
        return cls(*family, model.response, model.weights, model.offset, y_origin, offset_origin)

    def likelihood(self, device: Device, parameter: float | None = None) -> Likelihood:
        """The family's formulas on a device, at another `parameter` if one is given."""
        own = self.parameter if parameter is None else parameter
        return self.formulas(self.family, self.link, own, device)

    def offsets(self, chunk: Chunk) -> OnDevice | float:
        """The offset, less its origin."""
        return self._shifted(chunk, self.offset, self.offset_origin) if self.offset else 0.0

    def less_offset(self, chunk: Chunk) -> OnDevice:
        """What least squares fits, rounded once, since y may follow a large offset closely."""
        assert self.offset
        gap, rest = two_sum(chunk.get(Key(self.y)), -chunk.get(Key(self.offset)))
        for name, sign in ((self.y, 1.0), (self.offset, -1.0)):
            rest = rest if (low := chunk.low(name)) is None else rest + sign * low
        origin, origin_lo = two_sum(self.y_origin, -self.offset_origin)
        difference: OnDevice = ((gap - origin) + (rest - origin_lo)) * self.magnification
        return difference

    def read(self, chunk: Chunk) -> tuple[Likelihood, OnDevice, OnDevice]:
        """The likelihood, the response less its origin, and the prior weights."""
        w = chunk.get(Key(self.weights)) if self.weights else chunk.xp.ones(chunk.size)
        return self.likelihood(chunk.device), self._shifted(chunk, self.y, self.y_origin), w

    def linear(self, reader: Reader, c: Numbers, chunk: Chunk) -> OnDevice:
        """The linear predictor, less the response's origin."""
        eta = chunk.dot(reader, c)
        return eta + self.offsets(chunk) if self.offset else eta

    def weighted(self, chunk: Chunk, w: OnDevice, values: OnDevice) -> OnDevice:
        """w·values, where a row of zero weight gives zero even if its value is not finite."""
        return chunk.xp.where(w > 0, w * values, 0.0) if self.weights else values

    def _shifted(self, chunk: Chunk, name: str, origin: float) -> OnDevice:
        column, low = chunk.get(Key(name)) - origin, chunk.low(name)
        column = column if low is None else column + low
        return column if self.magnification == 1 else column * self.magnification


def totals(response: Response, names: tuple[str, ...], logs: bool, chunk: Chunk) -> tuple[Floats]:
    """The rows, those of positive weight, Σw and Σw|y|; then Σwx for each named column.

    With `logs`, Σw·log|x| over the x that are not 0 follows for each.
    """
    columns: list[OnDevice] = [chunk.get(Key(name)) for name in names]
    columns += [chunk.xp.log(abs(x) + (x == 0)) for x in columns if logs]
    columns.insert(0, abs(chunk.get(Key(response.y))))
    if not response.weights:
        return (np.array([chunk.size] * 3 + [float(x.sum()) for x in columns]),)
    w = chunk.get(Key(response.weights))
    sums = [(w > 0).sum(), w.sum(), *((w * x).sum() for x in columns)]
    return (np.array([chunk.size, *map(float, sums)]),)


def least_squares(
    response: Response, reader: Reader, precise: bool, c: Numbers | None, chunk: Chunk
) -> tuple[DoubleDouble, float]:
    """The residuals' products with B and their sum of squares; at c = None, the Gram matrix too."""
    _, y, w = response.read(chunk)
    residual = response.less_offset(chunk) if response.offset else y
    residual = residual if c is None else residual - chunk.dot(reader, c)
    u = w * residual
    return chunk.products(reader, u, w if c is None else None, precise), float((u * residual).sum())


def exact_residuals(
    response: Response, reader: Reader, precise: bool, misfit: Reader, c: DoubleDouble, chunk: Chunk
) -> tuple[DoubleDouble, float]:
    """`least_squares` at c, for residuals so much smaller than y that a rounding of η would show.

    `misfit` has the columns of B, then y and any offset, so a residual is one sum in double-double.
    """
    _, _, w = response.read(chunk)
    scale = response.magnification
    signed = concatenate([-c, to_double_double([scale, -scale][: 1 + bool(response.offset)])])
    if response.y_origin != response.offset_origin:  # Then the first column is the intercept.
        signed[:1] = signed[:1] - scale * response.y_origin + scale * response.offset_origin
    u = w * (residual := chunk.dot(misfit, signed))
    return chunk.products(reader, u, None, precise), float((u * residual).sum())


def variance(reader: Reader, spread: Numbers, chunk: Chunk) -> OnDevice:
    """diag(B M Bᵀ), given M in doubles, or else a root of M that is thin or in double-double."""
    if isinstance(spread, np.ndarray) and spread.shape[0] == spread.shape[1]:
        return chunk.quadratic(reader, spread)
    return chunk.squares(reader, spread)


def column_sums(reader: Reader, precise: bool, chunk: Chunk) -> tuple[DoubleDouble]:
    """1ᵀB."""
    return (chunk.products(reader, chunk.xp.ones(chunk.size), None, precise)[0],)


def columns_met(reader: Reader, chunk: Chunk) -> tuple[Flags]:
    """Whether each column is other than zero on some row, by a sum that follows no pattern."""
    u = 2 + chunk.xp.cos(chunk.xp.arange(1.0, chunk.size + 1) ** 2)
    return (chunk.products(reader, u, None, False)[0].hi != 0,)
