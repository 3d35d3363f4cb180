"""Each family and link, for one row of unit weight, as functions of the linear predictor η.

Written against a device's array namespace. The score is −½ ∂deviance/∂η, and the (Newton) weight is
−∂score/∂η; the Fisher weight is its expectation.
"""

import math
from typing import Any

from exactgam.engines.arithmetic.arrays import OnDevice
from exactgam.engines.devices import Device
from exactgam.families import FamilyName, LinkName

Triple = tuple[OnDevice, OnDevice, OnDevice]


class Likelihood:
    """The interface, with the defaults of a canonical link and a scale of 1."""

    canonical = True
    known_scale = True
    positive = False
    """Whether η must be positive."""
    bounds: tuple[float, float] = (-math.inf, math.inf)
    """A response at one of these can drive η to infinity."""

    def __init__(self, device: Device) -> None:
        self.device, self.xp = device, device.xp

    def mean(self, eta: OnDevice) -> OnDevice:
        """μ."""
        raise NotImplementedError

    def start(self, y: OnDevice) -> OnDevice:
        """A finite η whose mean is near y."""
        raise NotImplementedError

    def point(self, y: OnDevice, eta: OnDevice) -> Triple:
        """The deviance, the score and the weight."""
        raise NotImplementedError

    def slope(self, y: OnDevice, eta: OnDevice) -> OnDevice:
        """∂weight/∂η."""
        raise NotImplementedError

    def fisher(self, y: OnDevice, eta: OnDevice) -> tuple[OnDevice, OnDevice]:
        """The Fisher weight and its slope."""
        return self.point(y, eta)[2], self.slope(y, eta)

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        """The log-likelihood at μ = y of a row with positive weight w."""
        raise NotImplementedError

    def _y_log_y(self, y: OnDevice) -> OnDevice:
        return y * self.xp.log(y + (y == 0))

    def _stirling(self, k: OnDevice) -> OnDevice:
        """k log k − k − log k!, by Stirling's series where the three would cancel."""
        direct = self._y_log_y(k) - k - self.device.special.gammaln(k + 1)
        series = 1 / 12 - (1 / 360 - (1 / 1260 - 1 / 1680 / k**2) / k**2) / k**2
        return self.xp.where(k > 30, -self.xp.log(2 * math.pi * k) / 2 - series / k, direct)


class Gaussian(Likelihood):
    known_scale = False

    def mean(self, eta: OnDevice) -> OnDevice:
        return eta

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        return -self.xp.log(2 * math.pi * scale / w) / 2


class Binomial(Likelihood):
    bounds = (0.0, 1.0)

    def _deviance(self, y: OnDevice, log_mu: OnDevice, log_rest: OnDevice) -> OnDevice:
        return 2 * (self._y_log_y(y) + self._y_log_y(1 - y) - y * log_mu - (1 - y) * log_rest)

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        return self._stirling(w * y) + self._stirling(w * (1 - y)) - self._stirling(w)


class Logit(Binomial):
    def mean(self, eta: OnDevice) -> OnDevice:
        return 1 / (1 + self.xp.exp(-eta))

    def start(self, y: OnDevice) -> OnDevice:
        return self.xp.log((y + 0.2) / (1.2 - y))

    def point(self, y: OnDevice, eta: OnDevice) -> Triple:
        xp = self.xp
        mu, rest, softplus = self.mean(eta), self.mean(-eta), xp.log1p(xp.exp(-abs(eta)))
        deviance = self._deviance(y, xp.minimum(eta, 0) - softplus, xp.minimum(-eta, 0) - softplus)
        return deviance, y * rest - (1 - y) * mu, mu * rest

    def slope(self, y: OnDevice, eta: OnDevice) -> OnDevice:
        mu, rest = self.mean(eta), self.mean(-eta)
        return mu * rest * (rest - mu)


class Probit(Binomial):
    canonical = False

    def mean(self, eta: OnDevice) -> OnDevice:
        return self.device.special.ndtr(eta)

    def start(self, y: OnDevice) -> OnDevice:
        return 2 * y - 1

    def _tail(self, eta: OnDevice) -> Triple:
        """log Φ(η) and its first two derivatives."""
        log_cdf = self.device.special.log_ndtr(eta)
        ratio = self.xp.exp(-(eta**2) / 2 - log_cdf) / math.sqrt(2 * math.pi)
        return log_cdf, ratio, -ratio * (ratio + eta)

    def point(self, y: OnDevice, eta: OnDevice) -> Triple:
        (log_mu, a, da), (log_rest, b, db) = self._tail(eta), self._tail(-eta)
        return self._deviance(y, log_mu, log_rest), y * a - (1 - y) * b, -y * da - (1 - y) * db

    def slope(self, y: OnDevice, eta: OnDevice) -> OnDevice:
        (_, a, da), (_, b, db) = self._tail(eta), self._tail(-eta)
        return y * (da * (2 * a + eta) + a) - (1 - y) * (db * (2 * b - eta) + b)

    def fisher(self, y: OnDevice, eta: OnDevice) -> tuple[OnDevice, OnDevice]:
        (_, a, da), (_, b, db) = self._tail(eta), self._tail(-eta)
        return a * b, da * b - a * db


class Poisson(Likelihood):
    bounds = (0.0, math.inf)

    def mean(self, eta: OnDevice) -> OnDevice:
        return self.xp.exp(eta)

    def start(self, y: OnDevice) -> OnDevice:
        return self.xp.log(y + 0.1)

    def point(self, y: OnDevice, eta: OnDevice) -> Triple:
        mu = self.mean(eta)
        # In the log of the ratio μ/y, large counts do not cancel.
        ratio = eta - self.xp.log(y + (y == 0))
        return 2 * self.xp.where(y == 0, mu, y * (self.xp.expm1(ratio) - ratio)), y - mu, mu

    def slope(self, y: OnDevice, eta: OnDevice) -> OnDevice:
        return self.mean(eta)

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        return w * self._stirling(y)


class Gamma(Likelihood):
    known_scale = False

    def _deviance(self, ratio: OnDevice) -> OnDevice:
        return 2 * ((ratio - 1) - self.xp.log(ratio))

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        return self._stirling(w / scale) + self.xp.log(w / scale / y)


class GammaLog(Gamma):
    canonical = False

    def mean(self, eta: OnDevice) -> OnDevice:
        return self.xp.exp(eta)

    def start(self, y: OnDevice) -> OnDevice:
        return self.xp.log(y)

    def point(self, y: OnDevice, eta: OnDevice) -> Triple:
        ratio = y * self.xp.exp(-eta)
        return self._deviance(ratio), ratio - 1, ratio

    def slope(self, y: OnDevice, eta: OnDevice) -> OnDevice:
        return -y * self.xp.exp(-eta)

    def fisher(self, y: OnDevice, eta: OnDevice) -> tuple[OnDevice, OnDevice]:
        return self.xp.ones_like(eta), self.xp.zeros_like(eta)


class GammaInverse(Gamma):
    positive = True

    def mean(self, eta: OnDevice) -> OnDevice:
        return 1 / eta

    def start(self, y: OnDevice) -> OnDevice:
        return 1 / y

    def point(self, y: OnDevice, eta: OnDevice) -> Triple:
        return self._deviance(y * eta), 1 / eta - y, 1 / eta**2

    def slope(self, y: OnDevice, eta: OnDevice) -> OnDevice:
        return -2 / eta**3


LIKELIHOODS: dict[tuple[FamilyName, LinkName], type[Any]] = {
    ("gaussian", "identity"): Gaussian,
    ("binomial", "logit"): Logit,
    ("binomial", "probit"): Probit,
    ("poisson", "log"): Poisson,
    ("gamma", "log"): GammaLog,
    ("gamma", "inverse"): GammaInverse,
}
