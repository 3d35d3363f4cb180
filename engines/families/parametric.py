"""The families that have a parameter of their own: negative binomial, Tweedie and beta.

They need no derivatives in that parameter, since the search takes those by differences.
"""

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from exactgam.engines.arithmetic.arrays import Floats, OnDevice
from exactgam.engines.families.exponential import Poisson, PowerVariance
from exactgam.engines.families.likelihood import Likelihood, chain, chain_fisher
from exactgam.engines.families.links import Derivatives
from exactgam.engines.families.special import (
    divergence,
    polynomial,
    stirling,
    tabulated,
    tetragamma,
    trigamma,
)

_QUADRATURE = (np.transpose(np.polynomial.legendre.leggauss(5)) / 2 + (0.5, 0)).tolist()
"""The nodes and weights of Gauss–Legendre quadrature on [0, 1]."""

_FEW_EVENTS = 60
"""Up to this size of its exponent, the Tweedie series as a polynomial loses about one digit."""


class NegativeBinomial(Poisson):
    """V(μ) = μ + μ²/θ. A prior weight multiplies the row's log-likelihood."""

    canonical_link = None

    def unit_deviance(self, y: OnDevice, mean: OnDevice) -> OnDevice:
        # Two terms that are both positive, and both accurate however large θ is.
        xp, theta, residual = self.xp, self.parameter, y - mean
        log_ratio = xp.copysign(xp.log1p(abs(residual) / (xp.minimum(y, mean) + theta)), residual)
        total = mean + theta
        first = divergence(self.device, y, mean / total * (y + theta))
        return 2 * (first + theta * (residual / total - log_ratio))

    def own_derivatives(self, y: OnDevice, eta: OnDevice) -> Derivatives:
        theta, mean = self.parameter, self.link.mean(eta)
        inverse = 1 / (mean + theta)
        yield (y - mean) * (share := theta * inverse)
        yield (weight := (y + theta) * share * (mean * inverse))
        yield weight * (2 * share - 1)

    def own_fisher(self, eta: OnDevice) -> Derivatives:
        mean = self.link.mean(eta)
        yield (weight := mean * (share := self.parameter / (mean + self.parameter)))
        yield weight * share

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        part, theta = partial(stirling, self.device), self.parameter

        def at(count: OnDevice) -> OnDevice:
            return part(count) + (part(theta) - part(count + theta)) - self.xp.log1p(count / theta)

        return w * tabulated(self.device, at, y)

    def draw(self, random: Generator, mean: Floats, w: Floats, scale: float) -> Floats | None:
        return random.poisson(random.gamma(self.parameter * w, mean / self.parameter)) / w


class Tweedie(PowerVariance):
    """V(μ) = μᵖ for 1 < p < 2: a Poisson number of Gamma variables, added up."""

    @property
    def power(self) -> float:
        return self.parameter

    def start(self, y: OnDevice, typical: float) -> OnDevice:
        return (2 * y + typical) / 3

    def deviance(self, y: OnDevice, eta: OnDevice) -> OnDevice:
        xp, below, above = self.xp, 2 - self.power, self.power - 1
        log_y, log_mean = xp.log(y + (y == 0)), self.link.log_mean(eta)
        log_ratio = log_mean - log_y
        rise = xp.expm1(below * log_ratio) / below + xp.expm1(-above * log_ratio) / above
        at_zero = xp.exp(below * log_mean) / below
        return 2 * xp.where(y == 0, at_zero, xp.exp(below * log_y) * rise)

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        positive, found = y > 0, self.xp.zeros(len(y))
        if positive.any():
            events = (y ** (2 - self.power) * w)[positive] / (scale * (2 - self.power))
            found[positive] = self._log_series(events) - self.xp.log(y[positive])
        return found

    def draw(self, random: Generator, mean: Floats, w: Floats, scale: float) -> Floats | None:
        below, above = 2 - self.power, self.power - 1
        events = random.poisson(np.minimum(mean**below * w / (scale * below), 1e18))
        return random.gamma(events * below / above, scale / w * above * mean**above)

    def _log_series(self, events: OnDevice) -> OnDevice:
        """log(y·density) at μ = y, where the Poisson count j has the mean `events`.

        The density sums over j, and its terms form a bell around `events`. A wide bell is sampled
        at every few j, which loses under 10⁻¹⁸ if the step is well inside a standard deviation. So
        no row needs more than a few dozen terms (compare Dunn and Smyth, 2005).
        """
        xp, found = self.xp, self.xp.empty(len(events))
        few = events * (1 + self._shape) <= _FEW_EVENTS
        # Beyond 2⁵³ the counts are not whole numbers, and the density is the normal limit's.
        normal = events > 1e15
        found[normal] = xp.log(events[normal] * (2 - self.power) / (2 * math.pi)) / 2
        for rows, method in ((few, self._power_series), (~few & ~normal, self._sampled)):
            if rows.any():
                found[rows] = method(events[rows])
        return found

    @property
    def _shape(self) -> float:
        """That of each Gamma variable."""
        return (2 - self.power) / (self.power - 1)

    def _log_term(self, j: OnDevice, events: OnDevice) -> OnDevice:
        xp, part, shape = self.xp, partial(stirling, self.device), self._shape
        peak = tabulated(self.device, lambda j: part(j) + part(j * shape) + xp.log(j * shape), j)
        excess = (events - j) / j
        log_ratio = xp.where(excess > -0.5, xp.log1p(excess), xp.log(events / j))
        return peak - (1 + shape) * j * (excess - log_ratio)

    def _power_series(self, events: OnDevice) -> OnDevice:
        """The sum as a polynomial with positive coefficients, scaled to the greatest `events`."""
        xp, rate, top = self.xp, 1 + self._shape, float(events.max())
        count = int(top + 9 * math.sqrt(top / rate) + 30 / rate) + 2
        logs = self.device.host(self._log_term(xp.arange(1.0, count + 1), xp.full(1, top)))
        log_z = rate * xp.log(events / top)
        total = polynomial(np.exp(logs - logs[0]).tolist(), xp.exp(log_z))
        return float(logs[0]) + rate * (top - events) + log_z + xp.log(total)

    def _sampled(self, events: OnDevice) -> OnDevice:
        """The sum over the bell, for a few thousand rows at a time."""
        xp, parts = self.xp, []
        deviation = xp.sqrt(events / (1 + self._shape))
        step = xp.maximum(xp.floor(deviation / 1.6) - 1, 1)
        reach = int(((9 * deviation + 14 / (1 + self._shape)) / step).max()) + 2
        for begin in range(0, len(events), 1 << 12):
            own, by = events[begin:][: 1 << 12, None], step[begin:][: 1 << 12, None]
            j = xp.rint(own) + by * xp.arange(-reach, reach + 1)
            logs = xp.where(j >= 1, self._log_term(xp.maximum(j, 1), own), -math.inf)
            top = logs.max(axis=1)
            parts.append(top + xp.log((xp.exp(logs - top[:, None]) * by).sum(axis=1)))
        return xp.concatenate(parts)


class Beta(Likelihood):
    """Shapes μφ and (1 − μ)φ. A prior weight multiplies the row's log-likelihood.

    It is no exponential family in μ, so the μ that fits a row best is not y.
    """

    def _log_density(self, y: OnDevice, mean: OnDevice, complement: OnDevice) -> OnDevice:
        """In Stirling's form, in which nothing of the size of φ cancels."""
        xp, phi, device = self.xp, self.parameter, self.device
        gammas = stirling(device, phi * mean) + stirling(device, phi * complement)
        apart = divergence(device, mean, y) + divergence(device, complement, 1 - y)
        odds = xp.log(phi * (mean / y) * (complement / (1 - y)))
        return gammas - stirling(device, phi) + odds - phi * apart

    def best(self, y: OnDevice) -> tuple[OnDevice, OnDevice]:
        """The μ and 1 − μ of greatest density. Their shapes a and b solve ψ(a) − ψ(b) = logit y."""
        xp, phi, digamma = self.xp, self.parameter, self.device.special.digamma
        target = xp.log(y / (1 - y))
        # ψ(a) is about log(a − ½) for a large a, and −1/a for a small one.
        lift = 1 / (2 + abs(target) * xp.exp(-phi * xp.minimum(y, 1 - y)) / 2)
        odds = (phi * y + lift) / (phi * (1 - y) + lift)
        for _ in range(100):
            a, b = phi * odds / (1 + odds), phi / (1 + odds)
            curvature = (trigamma(a, rough=True) + trigamma(b, rough=True)) * (a * b / phi)
            step = xp.clip((target - digamma(a) + digamma(b)) / curvature, -1, 1)
            odds = odds * xp.exp(step)
            if not float(abs(step).max()) > 1e-6 / (1 + phi) ** 0.25:
                break  # The error left is about the square of this.
        return odds / (1 + odds), 1 / (1 + odds)

    def log_likelihood(self, y: OnDevice, w: OnDevice, eta: OnDevice, scale: float) -> OnDevice:
        return w * self._log_density(y, self.link.mean(eta), self.link.complement(eta))

    def saturated(self, y: OnDevice, w: OnDevice, scale: float) -> OnDevice:
        return w * self._log_density(y, *self.best(y))

    def deviance(self, y: OnDevice, eta: OnDevice) -> OnDevice:
        (best, best_rest), mean, rest = (
            self.best(y),
            self.link.mean(eta),
            self.link.complement(eta),
        )
        found = 2 * (self._log_density(y, best, best_rest) - self._log_density(y, mean, rest))
        # A small difference has cancelled, so there the score is integrated from μ to the best.
        near = found < 0.02
        y, mean, rest = y[near], mean[near], rest[near]
        gap = self.xp.where(mean < 0.5, best[near] - mean, rest - best_rest[near])
        scores = (w * self._score(y, mean + t * gap, rest - t * gap) for t, w in _QUADRATURE)
        found[near] = self.xp.maximum(2 * gap * sum(scores), 0)
        return found

    def _score(self, y: OnDevice, mean: OnDevice, complement: OnDevice) -> OnDevice:
        """With respect to μ."""
        phi, special = self.parameter, self.link.special
        apart = special.digamma(phi * complement) - special.digamma(phi * mean)
        return phi * (self.xp.log(y / (1 - y)) + apart)

    def _in_mean(self, y: OnDevice | None, eta: OnDevice) -> Derivatives:
        """With respect to μ: the score if y is given, and then the weight and its slope."""
        phi, mean, complement = self.parameter, self.link.mean(eta), self.link.complement(eta)
        if y is not None:
            yield self._score(y, mean, complement)
        a, b = phi * mean, phi * complement
        yield phi**2 * (trigamma(a) + trigamma(b))
        yield phi**3 * (tetragamma(a) - tetragamma(b))

    def derivatives(self, y: OnDevice, eta: OnDevice) -> Derivatives:
        return chain(self._in_mean(y, eta), self.link.slopes(eta))

    def fisher(self, eta: OnDevice) -> Derivatives:
        return chain_fisher(self._in_mean(None, eta), self.link.slopes(eta))

    def pearson(self, y: OnDevice, eta: OnDevice) -> OnDevice:
        mean = self.link.mean(eta)
        return (y - mean) ** 2 * (1 + self.parameter) / (mean * self.link.complement(eta))

    def draw(self, random: Generator, mean: Floats, w: Floats, scale: float) -> Floats | None:
        if (w != 1).any():
            return None
        found = random.beta(self.parameter * mean, self.parameter * (1 - mean))
        return np.clip(found, 1e-300, np.nextafter(1, 0))
