"""What the reference needs of a family: formulas for one row, in balls.

They take the response y, an exact rational, and the linear predictor η. All but `saturated` and
`normaliser` are for a prior weight of 1. η, the scale and the family's parameter may be `Jet`s, and
the formulas then give their own derivatives.
"""

from functools import cached_property

from flint import arb, fmpq

from exactgam import families
from exactgam.reference.arithmetic.balls import Undecided
from exactgam.reference.arithmetic.jets import Jet, Real, as_jet
from exactgam.reference.families.links import LINKS, Derivatives


class OutOfReach(Undecided):
    """A likelihood that would take too long to work out. The fit itself does not need it."""


class Formulas:
    """One family under one link, at one value of its parameter.

    The *loss* is half the unit deviance, less a term that is free of η. The *score* is minus its
    slope in η, and the *Newton weight* is its curvature. The *Fisher weight* is the expected Newton
    weight. A row of prior weight w has the log-likelihood `normaliser` − w·loss/scale.
    """

    separable = False
    """Whether `saturated` is a term in y and w plus a term in w and the scale. It saves time."""

    infinite_at_edge = False
    """Whether every row's loss tends to infinity at each finite end of `domain`. It saves time."""

    least_at_response = True
    """Whether a row's loss is least at μ = y."""

    def __init__(self, declared: families.Family, link: str, parameter: Real | None) -> None:
        self.declared, self.link_name, self.link = declared, link, LINKS[link]
        self.known_scale, self.convex = declared.known_scale, link in declared.convex
        self.domain = declared.predictors(link)
        self.parameter: Real = parameter

    def loss(self, y: fmpq, eta: Real) -> Real:
        raise NotImplementedError

    def least_loss(self, y: fmpq) -> Real:
        """The infimum of the loss over all means."""
        raise NotImplementedError

    def newton(self, y: fmpq, eta: Real) -> tuple[Real, Real]:
        """The score and the Newton weight."""
        raise NotImplementedError

    def fisher(self, eta: Real) -> Real:
        """The Fisher weight."""
        raise NotImplementedError

    def variance(self, eta: Real) -> Real:
        """The variance of y at a scale of 1, which Pearson's statistic divides by."""
        raise NotImplementedError

    def saturated(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        """The log-likelihood of a row of weight w > 0, at the mean that makes it greatest."""
        raise NotImplementedError

    def normaliser(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        """The part of a row's log-likelihood that is free of η."""
        return self.saturated(y, w, scale) + w * self.least_loss(y) / scale

    def deviance(self, y: fmpq, eta: Real) -> Real:
        """The unit deviance."""
        return 2 * (self.loss(y, eta) - self.least_loss(y))

    def mean(self, eta: Real) -> Real:
        """μ."""
        return self.link.mean(eta)

    def slope(self, y: fmpq, eta: arb) -> arb:
        """The derivative of the Newton weight in η."""
        return as_jet(self.newton(y, Jet(eta, arb(1)))[1]).first

    def fisher_slope(self, eta: arb) -> arb:
        """The derivative of the Fisher weight in η."""
        return as_jet(self.fisher(Jet(eta, arb(1)))).first

    def start(self, y: fmpq) -> arb:
        """An η inside `domain` whose mean is y, or is near it where y is no possible mean."""
        return self.link.predictor(arb(y if self.is_mean(y) else self._some_mean))

    @cached_property
    def _means(self) -> tuple[fmpq | None, fmpq | None]:
        """The ends of the means that both the family and the link allow; None is infinite."""
        own, linked = self.declared.means, families.LINKS[self.link_name].means
        return finite_end(max(own.low, linked.low)), finite_end(min(own.high, linked.high))

    @cached_property
    def _some_mean(self) -> fmpq:
        low, high = self._means
        return (low or 0) + fmpq(1, 10) if high is None else ((low or 0) + high) / 2

    def is_mean(self, y: fmpq) -> bool:
        """Whether some η gives the mean y."""
        low, high = self._means
        return (low is None or y > low) and (high is None or y < high)

    def escape(self, y: fmpq) -> int:
        """+1 or −1 if this row's loss keeps falling as η goes to +∞ or to −∞, and otherwise 0."""
        if self.is_mean(y):
            return 0
        above = self._means[1] is not None and y >= self._means[1]
        rising = above == families.LINKS[self.link_name].increasing
        end = finite_end(self.domain.high if rising else self.domain.low)
        return 0 if end is not None else 1 if rising else -1

    @cached_property
    def edges(self) -> list[tuple[int, fmpq]]:
        """The finite ends of `domain`, as pairs (sign, end) with sign·(η − end) > 0 inside it."""
        ends = (1, finite_end(self.domain.low)), (-1, finite_end(self.domain.high))
        return [(sign, end) for sign, end in ends if end is not None]

    def inside(self, eta: Real) -> bool:
        """Whether η is proven to lie in `domain`."""
        return all(sign * (eta - end) > 0 for sign, end in self.edges)

    def outside(self, eta: arb | fmpq) -> bool:
        """Whether η is proven not to lie in `domain`."""
        return any(sign * (eta - end) <= 0 for sign, end in self.edges)


class ExponentialFamily(Formulas):
    """A family whose loss has the slope (μ − y)/V(μ) in μ, under any link.

    A subclass gives `variance_function`, `loss_at`, `least_loss` and `saturated`.
    """

    def variance_function(self, mu: Real) -> tuple[Real, Real]:
        """V(μ) and V′(μ)."""
        raise NotImplementedError

    def loss_at(self, y: fmpq, mu: Real) -> Real:
        """The loss, as a function of the mean."""
        raise NotImplementedError

    def loss(self, y: fmpq, eta: Real) -> Real:
        return self.loss_at(y, self.mean(eta))

    def variance(self, eta: Real) -> Real:
        return self.variance_function(self.mean(eta))[0]

    def newton(self, y: fmpq, eta: Real) -> tuple[Real, Real]:
        mean: Derivatives = self.link.inverse(eta)
        mu, slope, curvature = mean
        variance, change = self.variance_function(mu)
        score, square = (y - mu) / variance, slope * slope
        return score * slope, square * (1 + score * change) / variance - score * curvature

    def fisher(self, eta: Real) -> Real:
        mu, slope, _ = self.link.inverse(eta)
        return slope * slope / self.variance_function(mu)[0]


class QuasiLikelihood(Formulas):
    """No likelihood. REML and ML take −½·log(scale/w) for the saturated one, as mgcv does."""

    separable = True

    def saturated(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        return -(scale / w).log() / 2


def finite_end(end: families.Real) -> fmpq | None:
    """The end of an interval as a rational, or None if it is infinite."""
    return None if abs(end) == float("inf") else fmpq(*end.as_integer_ratio())


def y_log_y(y: fmpq) -> arb:
    """y·log y, which is 0 at 0."""
    return y * arb(y).log() if y else arb(0)
