"""The Gaussian, Gamma and inverse Gaussian families. A row's variance is V(μ)·scale/w."""

from flint import arb, fmpq

from exactgam.reference.arithmetic.jets import Real
from exactgam.reference.families.base import ExponentialFamily


class Gaussian(ExponentialFamily):
    """V = 1. Under the identity link a fit needs only the normal equations, and not these."""

    separable = True

    def variance_function(self, mu: Real) -> tuple[Real, Real]:
        return arb(1), arb(0)

    def loss_at(self, y: fmpq, mu: Real) -> Real:
        return (y - mu) * (y - mu) / 2

    def least_loss(self, y: fmpq) -> arb:
        return arb(0)

    def saturated(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        return -(2 * arb.pi() * scale / w).log() / 2


class Gamma(ExponentialFamily):
    """V = μ². A row has the shape w/scale."""

    separable = infinite_at_edge = True

    def variance_function(self, mu: Real) -> tuple[Real, Real]:
        return mu * mu, 2 * mu

    def loss_at(self, y: fmpq, mu: Real) -> Real:
        return y / mu + mu.log()

    def least_loss(self, y: fmpq) -> arb:
        return 1 + arb(y).log()

    def saturated(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        shape = w / scale
        return shape * (shape.log() - 1) - shape.lgamma() - arb(y).log()


class GammaInverse(Gamma):
    def loss(self, y: fmpq, eta: Real) -> Real:
        return y * eta - eta.log()

    def newton(self, y: fmpq, eta: Real) -> tuple[Real, Real]:
        mu = 1 / eta
        return mu - y, mu * mu

    def fisher(self, eta: Real) -> Real:
        return 1 / (eta * eta)

    def fisher_slope(self, eta: arb) -> arb:
        return -2 / (eta * eta * eta)

    def slope(self, y: fmpq, eta: arb) -> arb:
        return self.fisher_slope(eta)


class GammaLog(Gamma):
    def loss(self, y: fmpq, eta: Real) -> Real:
        return y * (-eta).exp() + eta

    def newton(self, y: fmpq, eta: Real) -> tuple[Real, Real]:
        ratio = y * (-eta).exp()
        return ratio - 1, ratio

    def fisher(self, eta: Real) -> Real:
        return arb(1)

    def fisher_slope(self, eta: arb) -> arb:
        return arb(0)

    def slope(self, y: fmpq, eta: arb) -> arb:
        return -y * (-eta).exp()


class InverseGaussian(ExponentialFamily):
    """V = μ³."""

    separable = True

    def variance_function(self, mu: Real) -> tuple[Real, Real]:
        return mu * mu * mu, 3 * mu * mu

    def loss_at(self, y: fmpq, mu: Real) -> Real:
        ratio = y / mu - 1
        return ratio * ratio / (2 * y)

    def least_loss(self, y: fmpq) -> arb:
        return arb(0)

    def saturated(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        return -(2 * arb.pi() * scale * y**3 / w).log() / 2
