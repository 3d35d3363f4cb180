"""The binomial family: y is the share of successes in w trials.

The loss is −y·log μ − (1 − y)·log(1 − μ). Each link gives the two logarithms as functions of η,
because 1 − μ would lose every digit in a tail.
"""

from flint import arb, fmpq

from exactgam.reference.arithmetic.jets import Real
from exactgam.reference.families.base import Formulas, QuasiLikelihood, y_log_y


class Binomial(Formulas):
    """The formulas under a link that stays clear of the tails: identity or log."""

    def log_chance(self, eta: Real, success: bool) -> Real:
        """log μ for a success, and log(1 − μ) for a failure."""
        mu = self.mean(eta)
        return mu.log() if success else (-mu).log1p()

    def log_slopes(self, eta: Real, success: bool) -> tuple[Real, Real]:
        """The first two derivatives of `log_chance` in η."""
        mu, slope, curvature = self.link.inverse(eta)
        chance = mu if success else mu - 1
        ratio = slope / chance
        return ratio, curvature / chance - ratio * ratio

    def loss(self, y: fmpq, eta: Real) -> Real:
        return -sum(share * self.log_chance(eta, success) for share, success in _outcomes(y))

    def least_loss(self, y: fmpq) -> arb:
        return -y_log_y(y) - y_log_y(1 - y)

    def newton(self, y: fmpq, eta: Real) -> tuple[Real, Real]:
        score = weight = arb(0)
        for share, success in _outcomes(y):
            slope, curvature = self.log_slopes(eta, success)
            score, weight = score + share * slope, weight - share * curvature
        return score, weight

    def fisher(self, eta: Real) -> Real:
        return -self.log_slopes(eta, True)[0] * self.log_slopes(eta, False)[0]

    def variance(self, eta: Real) -> Real:
        return (self.log_chance(eta, True) + self.log_chance(eta, False)).exp()

    def saturated(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        if not 0 < y < 1:
            return arb(0)
        ways = arb(w + 1).lgamma() - arb(w * y + 1).lgamma() - arb(w - w * y + 1).lgamma()
        return ways - w * self.least_loss(y)

    def start(self, y: fmpq) -> arb:
        return self.link.predictor(arb((2 * y + 1) / 4))


def _outcomes(y: fmpq) -> list[tuple[fmpq, bool]]:
    """The shares of successes and of failures, where they are not zero."""
    return [(share, success) for share, success in ((y, True), (1 - y, False)) if share]


class Logit(Binomial):
    def loss(self, y: fmpq, eta: Real) -> Real:
        if eta > 0:
            return (-eta).exp().log1p() + (1 - y) * eta
        return eta.exp().log1p() - y * eta

    def newton(self, y: fmpq, eta: Real) -> tuple[Real, Real]:
        odds = eta.exp()
        rest = 1 / (1 + odds)
        mu = odds * rest
        return rest if y == 1 else y - mu, mu * rest

    def fisher(self, eta: Real) -> Real:
        return self.newton(0, eta)[1]

    variance = fisher

    def fisher_slope(self, eta: arb) -> arb:
        return -self.fisher(eta) * (eta / 2).tanh()

    def slope(self, y: fmpq, eta: arb) -> arb:
        return self.fisher_slope(eta)


class Probit(Binomial):
    def log_chance(self, eta: Real, success: bool) -> Real:
        t = eta if success else -eta
        return (-self.mean(-t)).log1p() if t > 0 else self.mean(t).log()

    def log_slopes(self, eta: Real, success: bool) -> tuple[Real, Real]:
        t = eta if success else -eta
        mu, density, _ = self.link.inverse(t)
        ratio = density / mu
        return ratio if success else -ratio, -ratio * (ratio + t)


class CLogLog(Binomial):
    def log_chance(self, eta: Real, success: bool) -> Real:
        rate = eta.exp()
        if not success:
            return -rate
        return (-(-rate).exp()).log1p() if eta > 0 else self.mean(eta).log()

    def log_slopes(self, eta: Real, success: bool) -> tuple[Real, Real]:
        rate = eta.exp()
        if not success:
            return -rate, -rate
        ratio = rate / rate.expm1()
        return ratio, ratio * (1 - rate - ratio)


class QuasiBinomial(QuasiLikelihood, Binomial):
    """The binomial deviance, with an unknown scale."""


class QuasiLogit(QuasiLikelihood, Logit):
    """The same under the logit link."""


class QuasiProbit(QuasiLikelihood, Probit):
    """The same under the probit link."""


class QuasiCLogLog(QuasiLikelihood, CLogLog):
    """The same under the cloglog link."""
