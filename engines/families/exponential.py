"""The classical exponential families, and the quasi-families that borrow their deviances."""

import math
from functools import partial
from itertools import repeat
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from exactgam.engines.arithmetic.arrays import Floats, OnDevice
from exactgam.engines.families.likelihood import InLogMean, Likelihood
from exactgam.engines.families.links import Derivatives
from exactgam.engines.families.special import divergence, stirling, tabulated


class Gaussian(Likelihood):
    canonical_link = "identity"
    normal_scale = True

    def variance(self, mean: OnDevice) -> tuple[float, ...]:
        return 1.0, 0.0, 0.0

    def unit_deviance(self, y: OnDevice, mean: OnDevice) -> OnDevice:
        return (y - mean) ** 2

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        return -self.xp.log(2 * math.pi * scale / w) / 2

    def start(self, y: OnDevice, typical: float) -> OnDevice:
        return self.xp.maximum(y, typical / 10)

    def draw(self, random: Generator, mean: Floats, w: Floats, scale: float) -> Floats | None:
        return random.normal(mean, np.sqrt(scale / w))


class Binomial(Likelihood):
    """y is the share of successes, and the prior weight the number of trials."""

    canonical_link = "logit"

    _latest: tuple[OnDevice | None, OnDevice | None] = (None, None)

    def _signs(self, y: OnDevice) -> OnDevice | None:
        """2y − 1, if y is binary and the link symmetric: a row then needs just one log μ."""
        if self._latest[0] is not y:  # A pass asks for the deviance, and then the derivatives.
            self._latest = y, 2 * y - 1 if self.link.symmetric and (y * y == y).all() else None
        return self._latest[1]

    def _divergence(self, y: OnDevice, log_y: OnDevice, log_mean: OnDevice) -> OnDevice:
        """As `special.divergence`, from logs, since a mean in the tail may underflow."""
        xp, log_ratio = self.xp, log_mean - log_y
        return xp.where(y == 0, xp.exp(log_mean), y * (xp.expm1(log_ratio) - log_ratio))

    def deviance(self, y: OnDevice, eta: OnDevice) -> OnDevice:
        xp, link = self.xp, self.link
        if (signs := self._signs(y)) is not None:
            return -2 * link.log_mean(signs * eta)
        successes = self._divergence(y, xp.log(y), link.log_mean(eta))
        return 2 * (successes + self._divergence(1 - y, xp.log1p(-y), link.log_complement(eta)))

    def derivatives(self, y: OnDevice, eta: OnDevice) -> Derivatives:
        link = self.link
        if (signs := self._signs(y)) is not None:
            slopes = link.log_mean_slopes(signs * eta)
            yield signs * next(slopes)
            yield -next(slopes)
            yield -signs * next(slopes)
            return
        both = zip(link.log_mean_slopes(eta), link.log_complement_slopes(eta), strict=True)
        for sign, (success, failure) in zip((1, -1, -1), both, strict=True):
            yield sign * (y * success + (1 - y) * failure)

    def fisher(self, eta: OnDevice) -> Derivatives:
        success, failure = self.link.log_mean_slopes(eta), self.link.log_complement_slopes(eta)
        a, b = next(success), next(failure)
        yield -a * b
        yield -next(success) * b - a * next(failure)

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        if not (y * (1 - y)).any():
            return 0 * y
        part = partial(stirling, self.device)
        return part(w * y) + part(w * (1 - y)) - part(w)

    def draw(self, random: Generator, mean: Floats, w: Floats, scale: float) -> Floats | None:
        return random.binomial(w.astype(int), mean) / w if (w == np.rint(w)).all() else None


class Poisson(InLogMean):
    """A prior weight multiplies the row's log-likelihood."""

    canonical_link: ClassVar[str | None] = "log"

    def start(self, y: OnDevice, typical: float) -> OnDevice:
        # A small count says little of its own mean, so it borrows from the others.
        borrowed = min(1 / (typical + 1), 2 / 3)
        return (1 - borrowed) * y + borrowed * typical

    def unit_deviance(self, y: OnDevice, mean: OnDevice) -> OnDevice:
        return 2 * divergence(self.device, y, mean)

    def own_derivatives(self, y: OnDevice, eta: OnDevice) -> Derivatives:
        mean = self.link.mean(eta)
        return iter((y - mean, mean, mean))

    def own_fisher(self, eta: OnDevice) -> Derivatives:
        return repeat(self.link.mean(eta), 2)

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        return w * tabulated(self.device, partial(stirling, self.device), y)

    def draw(self, random: Generator, mean: Floats, w: Floats, scale: float) -> Floats | None:
        return random.poisson(mean * w) / w


class PowerVariance(InLogMean):
    """A family with V(μ) = μ^`power`, whose dispersion is the scale over the prior weight."""

    @property
    def power(self) -> float:
        raise NotImplementedError

    def own_fisher(self, eta: OnDevice) -> Derivatives:
        yield (weight := self.xp.exp((2 - self.power) * self.link.log_mean(eta)))
        yield (2 - self.power) * weight

    def own_derivatives(self, y: OnDevice, eta: OnDevice) -> Derivatives:
        above, below = self.power - 1, 2 - self.power
        fisher, ratio = next(self.own_fisher(eta)), y / (self.link.mean(eta) + (y == 0))
        yield fisher * (ratio - 1)
        yield fisher * (below + above * ratio)
        yield fisher * (below * below - above * above * ratio)


class Gamma(PowerVariance):
    canonical_link = "inverse"
    power = 2.0

    def unit_deviance(self, y: OnDevice, mean: OnDevice) -> OnDevice:
        ratio = y / mean
        return 2 * ((ratio - 1) - self.xp.log(ratio))

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        return stirling(self.device, w / scale) + self.xp.log(w / scale / y)

    def draw(self, random: Generator, mean: Floats, w: Floats, scale: float) -> Floats | None:
        return random.gamma(w / scale, mean * scale / w)


class InverseGaussian(PowerVariance):
    canonical_link = "inverse_square"
    normal_scale = True
    power = 3.0

    def unit_deviance(self, y: OnDevice, mean: OnDevice) -> OnDevice:
        return (y / mean - 1) ** 2 / y

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        return -(self.xp.log(2 * math.pi * scale / w) + 3 * self.xp.log(y)) / 2

    def draw(self, random: Generator, mean: Floats, w: Floats, scale: float) -> Floats | None:
        return random.wald(mean, w / scale)


class Quasi(Likelihood):
    """A quasi-family has no likelihood. REML takes the extended quasi-likelihood in its place."""

    normal_scale = True

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        return -self.xp.log(scale / w) / 2

    def draw(self, random: Generator, mean: Floats, w: Floats, scale: float) -> Floats | None:
        return None


class QuasiPoisson(Quasi, Poisson):
    pass


class QuasiBinomial(Quasi, Binomial):
    pass
