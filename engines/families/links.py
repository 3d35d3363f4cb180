"""Each link, as the mean μ in terms of the linear predictor η.

Derivatives come from iterators, first to third, so that a pass pays only for those that it uses.
"""

import math
from collections.abc import Iterator
from itertools import repeat
from typing import cast

from exactgam.engines.arithmetic.arrays import OnDevice
from exactgam.engines.devices import Device
from exactgam.engines.families.special import Namespace

Derivatives = Iterator[OnDevice]


def _log_slopes(value: OnDevice, slopes: Derivatives) -> Derivatives:
    """The derivatives of log f, from f and its own."""
    yield (first := next(slopes) / value)
    yield (second := next(slopes) / value - first * first)
    yield next(slopes) / value - first * (3 * second + first * first)


class Link:
    """A link needs only `link`, `mean` and `slopes`.

    The other methods follow from those, and are overridden where they would cancel or overflow.
    """

    symmetric = False
    """Whether μ(−η) = 1 − μ(η)."""

    def __init__(self, device: Device) -> None:
        self.xp: Namespace = device.xp
        self._device = device

    @property
    def special(self) -> Namespace:
        """The device's special functions. They load only when one is needed."""
        return cast(Namespace, self._device.special)

    def link(self, mean: OnDevice) -> OnDevice:
        """η = g(μ)."""
        raise NotImplementedError

    def mean(self, eta: OnDevice) -> OnDevice:
        """μ."""
        raise NotImplementedError

    def slopes(self, eta: OnDevice) -> Derivatives:
        """The derivatives of μ."""
        raise NotImplementedError

    def complement(self, eta: OnDevice) -> OnDevice:
        """1 − μ."""
        return self.mean(-eta) if self.symmetric else 1 - self.mean(eta)

    def log_mean(self, eta: OnDevice) -> OnDevice:
        """log μ."""
        return self.xp.log(self.mean(eta))

    def log_mean_slopes(self, eta: OnDevice) -> Derivatives:
        """The derivatives of log μ."""
        return _log_slopes(self.mean(eta), self.slopes(eta))

    def log_complement(self, eta: OnDevice) -> OnDevice:
        """log(1 − μ)."""
        return self.log_mean(-eta) if self.symmetric else self.xp.log1p(-self.mean(eta))

    def log_complement_slopes(self, eta: OnDevice) -> Derivatives:
        """The derivatives of log(1 − μ)."""
        if self.symmetric:
            return (s * d for s, d in zip((-1, 1, -1), self.log_mean_slopes(-eta), strict=True))
        return _log_slopes(self.complement(eta), (-slope for slope in self.slopes(eta)))


class Identity(Link):
    """μ = η. The other power links change only the `exponent` in μ = η^exponent."""

    exponent: float = 1

    def link(self, mean: OnDevice) -> OnDevice:
        return mean ** (1 / self.exponent)

    def mean(self, eta: OnDevice) -> OnDevice:
        return eta if self.exponent == 1 else eta**self.exponent

    def slopes(self, eta: OnDevice) -> Derivatives:
        factor = 1.0
        for order in (1, 2, 3):
            factor *= self.exponent - order + 1
            yield factor * eta ** (self.exponent - order if factor else 0)


class Sqrt(Identity):
    exponent = 2


class Inverse(Identity):
    exponent = -1


class InverseSquare(Identity):
    exponent = -0.5


class Log(Link):
    """μ = exp η."""

    def link(self, mean: OnDevice) -> OnDevice:
        return self.xp.log(mean)

    def mean(self, eta: OnDevice) -> OnDevice:
        return self.xp.exp(eta)

    def slopes(self, eta: OnDevice) -> Derivatives:
        return repeat(self.mean(eta), 3)

    def complement(self, eta: OnDevice) -> OnDevice:
        return -self.xp.expm1(eta)

    def log_mean(self, eta: OnDevice) -> OnDevice:
        return eta

    def log_complement(self, eta: OnDevice) -> OnDevice:
        xp = self.xp
        return xp.where(eta < -1, xp.log1p(-self.mean(eta)), xp.log(self.complement(eta)))

    def log_mean_slopes(self, eta: OnDevice) -> Derivatives:
        return (self.xp.full_like(eta, slope) for slope in (1, 0, 0))


class Logit(Link):
    """μ = 1/(1 + exp(−η))."""

    symmetric = True

    def link(self, mean: OnDevice) -> OnDevice:
        return self.xp.log(mean / (1 - mean))

    def mean(self, eta: OnDevice) -> OnDevice:
        return 1 / (1 + self.xp.exp(-eta))

    def slopes(self, eta: OnDevice) -> Derivatives:
        mean, complement = self.mean(eta), self.mean(-eta)
        yield (first := mean * complement)
        yield first * (complement - mean)
        yield first * (1 - 6 * first)

    def log_mean(self, eta: OnDevice) -> OnDevice:
        return self.xp.minimum(eta, 0) - self.xp.log1p(self.xp.exp(-abs(eta)))

    def log_mean_slopes(self, eta: OnDevice) -> Derivatives:
        yield (complement := self.mean(-eta))
        yield (second := -complement * (mean := self.mean(eta)))
        yield second * (complement - mean)


class Probit(Link):
    """μ = Φ(η), the normal distribution function."""

    symmetric = True

    def link(self, mean: OnDevice) -> OnDevice:
        return self.special.ndtri(mean)

    def mean(self, eta: OnDevice) -> OnDevice:
        return self.special.ndtr(eta)

    def slopes(self, eta: OnDevice) -> Derivatives:
        yield (density := self.xp.exp(-eta * eta / 2) / math.sqrt(2 * math.pi))
        yield -eta * density
        yield (eta * eta - 1) * density

    def log_mean(self, eta: OnDevice) -> OnDevice:
        return self.special.log_ndtr(eta)

    def log_mean_slopes(self, eta: OnDevice) -> Derivatives:
        yield (first := math.sqrt(2 / math.pi) / self.special.erfcx(-eta / math.sqrt(2)))
        yield (second := -first * (first + eta))
        yield -second * (2 * first + eta) - first


class Cloglog(Link):
    """μ = 1 − exp(−exp η)."""

    def _hazard(self, eta: OnDevice) -> OnDevice:
        """exp η, kept finite and positive so that a factor of zero can still cancel it."""
        return self.xp.exp(self.xp.clip(eta, -700, 700))

    def link(self, mean: OnDevice) -> OnDevice:
        return self.xp.log(-self.xp.log1p(-mean))

    def mean(self, eta: OnDevice) -> OnDevice:
        return -self.xp.expm1(-self.xp.exp(eta))

    def slopes(self, eta: OnDevice) -> Derivatives:
        hazard = self._hazard(eta)
        yield (first := hazard * self.xp.exp(-hazard))
        yield (second := first * (1 - hazard))
        yield second * (1 - hazard) - first * hazard

    def complement(self, eta: OnDevice) -> OnDevice:
        return self.xp.exp(-self.xp.exp(eta))

    def log_mean(self, eta: OnDevice) -> OnDevice:
        xp = self.xp
        low = xp.where(eta < -700, eta, xp.log(self.mean(eta)))
        return xp.where(eta < 0, low, xp.log1p(-self.complement(eta)))

    def log_mean_slopes(self, eta: OnDevice) -> Derivatives:
        hazard = self._hazard(eta)
        yield (first := hazard / self.xp.expm1(hazard))
        yield (second := first * (1 - hazard - first))
        yield second * (1 - hazard - 2 * first) - first * hazard

    def log_complement(self, eta: OnDevice) -> OnDevice:
        return -self._hazard(eta)

    def log_complement_slopes(self, eta: OnDevice) -> Derivatives:
        return repeat(-self._hazard(eta), 3)


LINKS: dict[str, type[Link]] = {
    "identity": Identity,
    "log": Log,
    "logit": Logit,
    "probit": Probit,
    "cloglog": Cloglog,
    "sqrt": Sqrt,
    "inverse": Inverse,
    "inverse_square": InverseSquare,
}
"""The formulas of each link that `exactgam.families.LINKS` declares."""
