"""Each family and link in balls, for one row of unit weight, as functions of the predictor η.

The loss is half the deviance, less a term in y alone. It is strictly convex in η for every pair
here. The score is minus its slope, the weight is its curvature, and Fisher's weight is the weight
at y = μ. The response y is an exact rational.
"""

import math
from collections.abc import Sequence

from flint import arb, fmpq

from exactgam.families import FamilyName, LinkName


def _y_log_y(y: fmpq) -> arb:
    return y * arb(y).log() if y else arb(0)


class Family:
    """The interface, with the defaults of a canonical link and a scale of 1."""

    known_scale = True
    positive = False
    """Whether the loss is defined only for η > 0."""

    def mean(self, eta: arb) -> arb:
        """μ."""
        raise NotImplementedError

    def variance(self, eta: arb) -> arb:
        """V(μ)."""
        raise NotImplementedError

    def start(self, y: fmpq) -> arb:
        """A finite η whose mean is y, or near it."""
        raise NotImplementedError

    def loss(self, y: fmpq, eta: arb) -> arb:
        raise NotImplementedError

    def least_loss(self, y: fmpq) -> arb:
        """The infimum of the loss over η."""
        raise NotImplementedError

    def newton(self, y: fmpq, eta: arb) -> tuple[arb, arb]:
        """The score and the weight."""
        raise NotImplementedError

    def slope(self, y: fmpq, eta: arb) -> arb:
        """∂weight/∂η."""
        raise NotImplementedError

    def fisher(self, eta: arb) -> arb:
        """Fisher's weight."""
        return self.newton(fmpq(0), eta)[1]

    def fisher_slope(self, eta: arb) -> arb:
        return self.slope(fmpq(0), eta)

    def saturated(self, y: fmpq, w: fmpq, scale: arb) -> arb:
        """The log-likelihood at μ = y of a row of weight w > 0."""
        raise NotImplementedError

    def escape(self, y: fmpq) -> int:
        """1 or −1 if the loss keeps falling as η goes to that infinity, and otherwise 0."""
        return 0

    def linked(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> list[list[fmpq]]:
        """Rational vectors that a rational subspace holds just if it holds link(y) − offset."""
        raise NotImplementedError


class Binomial(Family):
    """y is the share of successes in w trials."""

    def variance(self, eta: arb) -> arb:
        return self.mean(eta) * self.mean(-eta)

    def least_loss(self, y: fmpq) -> arb:
        return -_y_log_y(y) - _y_log_y(1 - y)

    def saturated(self, y: fmpq, w: fmpq, scale: arb) -> arb:
        if self.escape(y):
            return arb(0)
        ways = arb(w + 1).lgamma() - arb(w * y + 1).lgamma() - arb(w - w * y + 1).lgamma()
        return ways - w * self.least_loss(y)

    def escape(self, y: fmpq) -> int:
        return int(y == 1) - int(y == 0)


class Logit(Binomial):
    def mean(self, eta: arb) -> arb:
        return 1 / (1 + (-eta).exp())

    def start(self, y: fmpq) -> arb:
        return arb((2 * y + 1) / (3 - 2 * y)).log()

    def loss(self, y: fmpq, eta: arb) -> arb:
        if eta > 0:
            return (-eta).exp().log1p() + (1 - y) * eta
        return eta.exp().log1p() - y * eta

    def newton(self, y: fmpq, eta: arb) -> tuple[arb, arb]:
        odds = eta.exp()
        rest = 1 / (1 + odds)
        mu = odds * rest
        return rest if y == 1 else y - mu, mu * rest

    def slope(self, y: fmpq, eta: arb) -> arb:
        return -self.variance(eta) * (eta / 2).tanh()

    def linked(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> list[list[fmpq]]:
        return [list(offset), *_exponents([value / (1 - value) for value in y])]


def _mills(eta: arb) -> arb:
    """φ(η)/Φ(η), the slope of log Φ."""
    return (2 / arb.pi()).sqrt() * (-eta * eta / 2).exp() / (-eta / arb(2).sqrt()).erfc()


def _sides(y: fmpq) -> list[tuple[fmpq, int]]:
    """The shares of successes and failures that are not zero, each with the sign of its η."""
    return [(share, sign) for share, sign in ((y, 1), (1 - y, -1)) if share]


class Probit(Binomial):
    def mean(self, eta: arb) -> arb:
        return (-eta / arb(2).sqrt()).erfc() / 2

    def start(self, y: fmpq) -> arb:
        return arb(2).sqrt() * arb(y - fmpq(1, 2)).erfinv()

    def _log_mean(self, eta: arb) -> arb:
        return (-self.mean(-eta)).log1p() if eta > 0 else self.mean(eta).log()

    def loss(self, y: fmpq, eta: arb) -> arb:
        return -sum(share * self._log_mean(sign * eta) for share, sign in _sides(y))

    def newton(self, y: fmpq, eta: arb) -> tuple[arb, arb]:
        score = weight = arb(0)
        for share, sign in _sides(y):
            m = _mills(t := sign * eta)
            score, weight = score + sign * share * m, weight + share * m * (m + t)
        return score, weight

    def slope(self, y: fmpq, eta: arb) -> arb:
        total = arb(0)
        for share, sign in _sides(y):
            m = _mills(t := sign * eta)
            total += sign * share * m * (1 - (m + t) * (2 * m + t))
        return total

    def fisher(self, eta: arb) -> arb:
        return _mills(eta) * _mills(-eta)

    def fisher_slope(self, eta: arb) -> arb:
        up, down = _mills(eta), _mills(-eta)
        return up * down * (down - up - 2 * eta)

    def linked(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> list[list[fmpq]]:
        """Enough, and also needed unless normal quantiles obey some unknown rational relation."""
        levels = {max(value, 1 - value) for value in y}
        return [list(offset), *([fmpq((v == p) - (v == 1 - p)) for v in y] for p in levels)]


class Poisson(Family):
    def mean(self, eta: arb) -> arb:
        return eta.exp()

    variance = mean

    def start(self, y: fmpq) -> arb:
        return arb(y + fmpq(1, 10)).log()

    def loss(self, y: fmpq, eta: arb) -> arb:
        return eta.exp() - y * eta

    def least_loss(self, y: fmpq) -> arb:
        return y - _y_log_y(y)

    def newton(self, y: fmpq, eta: arb) -> tuple[arb, arb]:
        mu = eta.exp()
        return y - mu, mu

    def slope(self, y: fmpq, eta: arb) -> arb:
        return eta.exp()

    def saturated(self, y: fmpq, w: fmpq, scale: arb) -> arb:
        return -w * (self.least_loss(y) + arb(y + 1).lgamma())

    def escape(self, y: fmpq) -> int:
        return -int(y == 0)

    def linked(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> list[list[fmpq]]:
        return [list(offset), *_exponents(y)]


class Gamma(Family):
    """A row of weight w has the shape w/scale."""

    known_scale = False

    def variance(self, eta: arb) -> arb:
        return self.mean(eta) * self.mean(eta)

    def least_loss(self, y: fmpq) -> arb:
        return 1 + arb(y).log()

    def saturated(self, y: fmpq, w: fmpq, scale: arb) -> arb:
        shape = w / scale
        return shape * (shape.log() - 1) - shape.lgamma() - arb(y).log()


class GammaInverse(Gamma):
    positive = True

    def mean(self, eta: arb) -> arb:
        return 1 / eta

    def start(self, y: fmpq) -> arb:
        return arb(1 / y)

    def loss(self, y: fmpq, eta: arb) -> arb:
        return y * eta - eta.log()

    def newton(self, y: fmpq, eta: arb) -> tuple[arb, arb]:
        mu = 1 / eta
        return mu - y, mu * mu

    def slope(self, y: fmpq, eta: arb) -> arb:
        return -2 / (eta * eta * eta)

    def linked(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> list[list[fmpq]]:
        return [[1 / value - shift for value, shift in zip(y, offset, strict=True)]]


class GammaLog(Gamma):
    def mean(self, eta: arb) -> arb:
        return eta.exp()

    def start(self, y: fmpq) -> arb:
        return arb(y).log()

    def loss(self, y: fmpq, eta: arb) -> arb:
        return y * (-eta).exp() + eta

    def newton(self, y: fmpq, eta: arb) -> tuple[arb, arb]:
        ratio = y * (-eta).exp()
        return ratio - 1, ratio

    def slope(self, y: fmpq, eta: arb) -> arb:
        return -y * (-eta).exp()

    def fisher(self, eta: arb) -> arb:
        return arb(1)

    def fisher_slope(self, eta: arb) -> arb:
        return arb(0)

    def linked(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> list[list[fmpq]]:
        return [list(offset), *_exponents(y)]


def _exponents(values: Sequence[fmpq]) -> list[list[fmpq]]:
    """The vectors e with log(values) = Σ e·log b, over coprime integers b.

    These logarithms and 1 are independent over the rationals, by Lindemann's theorem.
    """
    base = _coprime_base([int(part) for value in values for part in (value.p, value.q)])
    return [[fmpq(_power(b, int(v.p)) - _power(b, int(v.q))) for v in values] for b in base]


def _coprime_base(numbers: list[int]) -> list[int]:
    """Coprime integers above 1, such that each of the numbers is a product of their powers."""
    base: list[int] = []
    waiting = list(set(numbers))
    while waiting:
        if (number := waiting.pop()) == 1:
            continue
        if other := next((b for b in base if math.gcd(b, number) > 1), None):
            base.remove(other)
            common = math.gcd(other, number)
            waiting += [common, other // common, number // common]
        else:
            base.append(number)
    return base


def _power(factor: int, number: int) -> int:
    power = 0
    while number % factor == 0:
        power, number = power + 1, number // factor
    return power


FAMILIES: dict[tuple[FamilyName, LinkName], Family] = {
    ("binomial", "logit"): Logit(),
    ("binomial", "probit"): Probit(),
    ("poisson", "log"): Poisson(),
    ("gamma", "inverse"): GammaInverse(),
    ("gamma", "log"): GammaLog(),
}
