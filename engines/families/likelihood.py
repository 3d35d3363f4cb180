"""A family under a link, for one row of unit prior weight.

The *score* is −½ ∂deviance/∂η. The *Newton weight* is −∂score/∂η, and the *Fisher weight* is its
expectation. The *slope* of a weight is its derivative in η.
"""

import math
from typing import ClassVar

from numpy.random import Generator

from exactgam.engines.arithmetic.arrays import Floats, OnDevice
from exactgam.engines.devices import Device
from exactgam.engines.families.links import LINKS, Derivatives, Log
from exactgam.engines.families.special import Namespace
from exactgam.families import Family


def chain(own: Derivatives, inner: Derivatives) -> Derivatives:
    """The score, weight and slope in η, from their `own` in a variable v and v's derivatives."""
    score, first = next(own), next(inner)
    yield score * first
    weight, second = next(own), next(inner)
    yield weight * first * first - score * second
    yield (next(own) * first * first + 3 * weight * second) * first - score * next(inner)


def chain_fisher(own: Derivatives, inner: Derivatives) -> Derivatives:
    """As `chain`, for the Fisher weight and its slope."""
    weight, first = next(own), next(inner)
    yield weight * first * first
    yield (next(own) * first * first + 2 * weight * next(inner)) * first


class Likelihood:
    """A new family needs only `variance`, `unit_deviance` and `saturated`.

    They may read `self.parameter`, and use `self.xp`, which is NumPy or CuPy. All else follows, and
    the built-in families override it with forms that are quicker or keep more digits in the tails.

    >>> import numpy as np
    >>> from exactgam.engines import devices
    >>> from exactgam.families import FAMILIES
    >>> class Counts(Likelihood):
    ...     def variance(self, mean):
    ...         return mean, 1.0, 0.0
    >>> counts = Counts(FAMILIES["poisson"], "log", None, devices.get("cpu"))
    >>> score, weight, slope = counts.derivatives(np.array([3.0]), np.array([0.0]))
    >>> score, weight
    (array([2.]), array([1.]))
    """

    canonical_link: ClassVar[str | None] = None
    """The link, if any, under which the Newton and Fisher weights are the same."""

    normal_scale: ClassVar[bool] = False
    """Whether `saturated` is −½ log(scale) and a constant. REML's scale then has a closed form."""

    def __init__(self, family: Family, link: str, parameter: float | None, device: Device) -> None:
        self.family, self.device = family, device
        self.xp: Namespace = device.xp
        self.parameter = math.nan if parameter is None else parameter
        self.link, self.canonical = LINKS[link](device), link == self.canonical_link
        predictors = family.predictors(link)
        self.low, self.high = float(predictors.low), float(predictors.high)
        self.bounded = math.isfinite(self.low) or math.isfinite(self.high)

    def variance(self, mean: OnDevice) -> tuple[OnDevice | float, ...]:
        """The variance function V(μ) and its first two derivatives."""
        raise NotImplementedError

    def unit_deviance(self, y: OnDevice, mean: OnDevice) -> OnDevice:
        """The deviance in terms of μ."""
        raise NotImplementedError

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        """The greatest log-likelihood of a row with prior weight w > 0, over all μ."""
        raise NotImplementedError

    def start(self, y: OnDevice, typical: float) -> OnDevice:
        """A mean near y, strictly inside the range. `typical` is the mean of |y| over all rows."""
        if self.family.means.high < math.inf:
            return (y + 2 * min(typical, 0.999)) / 3
        return self.xp.where(y > 0, y, typical / 10)

    def deviance(self, y: OnDevice, eta: OnDevice) -> OnDevice:
        """The deviance in terms of η."""
        return self.unit_deviance(y, self.link.mean(eta))

    def derivatives(self, y: OnDevice, eta: OnDevice) -> Derivatives:
        """The score, the Newton weight and its slope."""
        mean = self.link.mean(eta)
        (v, first, second), residual = self.variance(mean), y - mean
        weight = (1 + residual * first / v) / v
        slope = (residual * second / v - 2 * first * weight) / v
        return chain(iter((residual / v, weight, slope)), self.link.slopes(eta))

    def fisher(self, eta: OnDevice) -> Derivatives:
        """The Fisher weight and its slope."""
        v, first, _ = self.variance(self.link.mean(eta))
        return chain_fisher(map(self.xp.asarray, (1 / v, -first / v / v)), self.link.slopes(eta))

    def pearson(self, y: OnDevice, eta: OnDevice) -> OnDevice:
        """(y − μ)²/V(μ). This form holds where μ has rounded to the end of its range."""
        score, weight = next(self.derivatives(y, eta)), next(self.fisher(eta))
        return self.xp.where(weight == 0, 0.0, score * (score / weight))

    def log_likelihood(self, y: OnDevice, w: OnDevice, eta: OnDevice, scale: float) -> OnDevice:
        """The log-likelihood of a row with prior weight w > 0."""
        return self.saturated(y, w, scale) - w * self.deviance(y, eta) / (2 * scale)

    def draw(self, random: Generator, mean: Floats, w: Floats, scale: float) -> Floats | None:
        """Random responses on the host, for weights w > 0. None if the family defines none."""
        return None

    def room(self, eta: OnDevice) -> OnDevice:
        """How far η is inside the range that the link and family allow: positive where it is."""
        return self.xp.minimum(eta - self.low, self.high - eta)

    def mean(self, eta: OnDevice) -> OnDevice:
        """μ, and NaN where η gives no mean in the family's range."""
        mean = self.link.mean(eta)
        return self.xp.where(self.room(eta) > 0, mean, math.nan) if self.bounded else mean

    def nearest_mean(self, eta: OnDevice) -> OnDevice:
        """μ, and for an η beyond its range the limit of μ at that end. It suits a band's ends."""
        return self.link.mean(self.xp.clip(eta, self.low, self.high))

    def pull(self, y: OnDevice) -> OnDevice:
        """+1 where the deviance falls for ever as η rises, −1 where it does as η falls, else 0."""
        ends = self.link.mean(self.xp.array([self.low, self.high])).tolist()
        sign, pull = math.copysign(1, ends[1] - ends[0]), self.xp.zeros(len(y))
        if self.low == -math.inf:
            pull -= sign * y <= sign * ends[0]
        if self.high == math.inf:
            pull += sign * y >= sign * ends[1]
        return pull


class InLogMean(Likelihood):
    """A family of positive means, with its derivatives taken in log μ, where none overflows."""

    def own_derivatives(self, y: OnDevice, eta: OnDevice) -> Derivatives:
        """`derivatives` with respect to log μ."""
        raise NotImplementedError

    def own_fisher(self, eta: OnDevice) -> Derivatives:
        """`fisher` with respect to log μ."""
        raise NotImplementedError

    def derivatives(self, y: OnDevice, eta: OnDevice) -> Derivatives:
        found = self.own_derivatives(y, eta)
        if not isinstance(self.link, Log):
            found = chain(found, self.link.log_mean_slopes(eta))
            if self.canonical:  # The chain rule would reach the Fisher weight by cancellation.
                yield next(found)
                found = self.fisher(eta)
        yield from found

    def fisher(self, eta: OnDevice) -> Derivatives:
        own = self.own_fisher(eta)
        return (
            own if isinstance(self.link, Log) else chain_fisher(own, self.link.log_mean_slopes(eta))
        )
