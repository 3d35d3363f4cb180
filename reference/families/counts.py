"""The Poisson and negative binomial families. A weight multiplies the row's log-likelihood."""

from flint import arb, fmpq

from exactgam.reference.arithmetic.jets import Real
from exactgam.reference.families.base import ExponentialFamily, QuasiLikelihood, y_log_y


class Poisson(ExponentialFamily):
    """V = μ."""

    def variance_function(self, mu: Real) -> tuple[Real, Real]:
        return mu, arb(1)

    def loss_at(self, y: fmpq, mu: Real) -> Real:
        return mu - y * mu.log()

    def least_loss(self, y: fmpq) -> arb:
        return y - y_log_y(y)

    def saturated(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        return -w * (self.least_loss(y) + arb(y + 1).lgamma())

    def start(self, y: fmpq) -> arb:
        return self.link.predictor(arb(y + fmpq(1, 10)))


class PoissonLog(Poisson):
    def loss(self, y: fmpq, eta: Real) -> Real:
        return eta.exp() - y * eta

    def newton(self, y: fmpq, eta: Real) -> tuple[Real, Real]:
        mu = eta.exp()
        return y - mu, mu

    def fisher(self, eta: Real) -> Real:
        return eta.exp()

    fisher_slope = fisher

    def slope(self, y: fmpq, eta: arb) -> arb:
        return eta.exp()


class QuasiPoisson(QuasiLikelihood, Poisson):
    """Poisson's deviance, with an unknown scale."""


class QuasiPoissonLog(QuasiLikelihood, PoissonLog):
    """The same under the log link."""


class NegativeBinomial(ExponentialFamily):
    """V = μ + μ²/θ, where θ is the parameter."""

    def variance_function(self, mu: Real) -> tuple[Real, Real]:
        ratio = mu / self.parameter
        return mu * (1 + ratio), 1 + 2 * ratio

    def loss_at(self, y: fmpq, mu: Real) -> Real:
        return (y + self.parameter) * (mu / self.parameter).log1p() - y * mu.log()

    def least_loss(self, y: fmpq) -> Real:
        return self.loss_at(y, arb(y)) if y else arb(0)

    def normaliser(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        theta = self.parameter
        return w * ((y + theta).lgamma() - theta.lgamma() - arb(y + 1).lgamma() - y * theta.log())

    def saturated(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        return self.normaliser(y, w, scale) - w * self.least_loss(y)


class NegativeBinomialLog(NegativeBinomial):
    def newton(self, y: fmpq, eta: Real) -> tuple[Real, Real]:
        mu = eta.exp()
        share = 1 / (1 + mu / self.parameter)
        return (y - mu) * share, mu * share * share * (1 + y / self.parameter)

    def slope(self, y: fmpq, eta: arb) -> arb:
        mu = eta.exp()
        return self.newton(y, eta)[1] * (self.parameter - mu) / (self.parameter + mu)
