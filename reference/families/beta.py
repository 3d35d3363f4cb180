"""The beta family, with the shapes μφ and (1 − μ)φ for the parameter φ.

It is not an exponential family in μ, and a row's likelihood is greatest at a mean that is not y.
A weight multiplies the row's log-likelihood.
"""

from flint import arb, fmpq

from exactgam.reference.arithmetic.jets import Jet, Real, digamma
from exactgam.reference.arithmetic.minimum import local_minimum
from exactgam.reference.families.base import Formulas
from exactgam.reference.families.links import LINKS


class Beta(Formulas):
    """The loss is minus the part of the log-density that depends on μ."""

    least_at_response = False

    def _loss_at(self, y: fmpq, mu: Real) -> Real:
        a, b = mu * self.parameter, (1 - mu) * self.parameter
        return a.lgamma() + b.lgamma() - a * arb(y).log() - b * arb(1 - y).log()

    def _moments(self, mu: Real) -> tuple[Real, Real]:
        """The mean and the variance of logit y."""
        (a, da), (b, db) = digamma(mu * self.parameter), digamma((1 - mu) * self.parameter)
        return a - b, da + db

    def loss(self, y: fmpq, eta: Real) -> Real:
        return self._loss_at(y, self.mean(eta))

    def least_loss(self, y: fmpq) -> arb:
        """The loss is convex in μ, so a local minimum is the least."""
        logit = LINKS["logit"]

        def loss(eta: Jet) -> Jet:
            return self._loss_at(y, logit.mean(eta))

        return self._loss_at(y, logit.mean(local_minimum(loss, logit.predictor(arb(y)))))

    def newton(self, y: fmpq, eta: Real) -> tuple[Real, Real]:
        phi, (mu, slope, curvature) = self.parameter, self.link.inverse(eta)
        expected, spread = self._moments(mu)
        score = phi * (arb(y / (1 - y)).log() - expected)
        return score * slope, spread * phi * phi * slope * slope - score * curvature

    def fisher(self, eta: Real) -> Real:
        phi, (mu, slope, _) = self.parameter, self.link.inverse(eta)
        return self._moments(mu)[1] * phi * phi * slope * slope

    def variance(self, eta: Real) -> Real:
        mu = self.mean(eta)
        return mu * (1 - mu) / (1 + self.parameter)

    def normaliser(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        return w * (self.parameter.lgamma() - arb(y * (1 - y)).log())

    def saturated(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        return self.normaliser(y, w, scale) - w * self.least_loss(y)
