"""Each link and family in `Ball`s, for one row of unit prior weight.

The score and the weights are those that `families.likelihood` defines. Each follows from
a = μ′/μ, b = μ′/(1 − μ) and c = μ″/μ′, since a′ = a(c − a) and b′ = b(c + b).
"""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

from exactgam.engines.arithmetic.arrays import EPSILON
from exactgam.engines.certificate.balls import (
    ONE,
    TINY,
    TWO,
    Ball,
    exp,
    inverse,
    log,
    mean_decay,
    mills,
    sqrt,
    where,
)
from exactgam.engines.certificate.gammas import digamma, log_gamma, trigamma
from exactgam.engines.families import Likelihood, exponential, links, parametric
from exactgam.engines.families.special import Namespace


class Mean:
    """μ at some η, and the ratios a, b and c. The rest follows, unless a link has a better form."""

    mean: Ball
    a: Ball
    c: Ball

    def __init__(self, xp: Namespace) -> None:
        self.xp = xp

    @cached_property
    def b(self) -> Ball:
        return self.a * self.mean * inverse(self.xp, ONE - self.mean)

    @cached_property
    def log_mean(self) -> Ball:
        return log(self.xp, self.mean)

    @cached_property
    def log_complement(self) -> Ball:
        return log(self.xp, ONE - self.mean)


def _power(exponent: float, xp: Namespace, eta: Ball) -> Mean:
    """μ = η^`exponent`, for η > 0."""
    own, reciprocal = Mean(xp), inverse(xp, eta)
    base = eta if exponent > 0 else reciprocal
    own.mean = base * base if exponent == 2 else sqrt(xp, base) if exponent == -0.5 else base
    own.a, own.c = reciprocal * Ball(exponent), reciprocal * Ball(exponent - 1)
    return own


def _log(xp: Namespace, eta: Ball) -> Mean:
    own = Mean(xp)
    own.mean, own.log_mean, own.a, own.c = exp(xp, eta), eta, ONE, ONE
    return own


def _folded(eta: Ball) -> Ball:
    """±η, whichever has a midpoint that is not negative."""
    return Ball(abs(eta.mid), eta.rad, eta.swing)


def _unfolded(xp: Namespace, eta: Ball, large: Ball, small: Ball) -> tuple[Ball, Ball]:
    """A function of μ and the same of 1 − μ, given it at the larger and at the smaller of them."""
    rising = eta.mid >= 0
    return where(xp, rising, large, small), where(xp, rising, small, large)


def _logit(xp: Namespace, eta: Ball) -> Mean:
    own, x = Mean(xp), _folded(eta)
    odds = exp(xp, -x)
    large, log_large = inverse(xp, ONE + odds), -log(xp, ONE + odds)
    own.mean, own.a = _unfolded(xp, eta, large, odds * large)
    own.log_mean, own.log_complement = _unfolded(xp, eta, log_large, log_large - x)
    own.b, own.c = own.mean, own.a - own.mean
    return own


def _probit(xp: Namespace, eta: Ball) -> Mean:
    own, x = Mean(xp), _folded(eta)
    peak = Ball(1 / math.sqrt(2 * math.pi), 2 * EPSILON)
    exponent, ratio = x * x * Ball(-0.5), mills(xp, x)
    density = exp(xp, exponent) * peak
    large = ONE - (small := density * ratio)
    own.mean, own.c = where(xp, eta.mid >= 0, large, small), -eta
    own.a, own.b = _unfolded(xp, eta, density * inverse(xp, large), inverse(xp, ratio))
    logs = log(xp, large), exponent + log(xp, ratio * peak)
    own.log_mean, own.log_complement = _unfolded(xp, eta, *logs)
    return own


def _cloglog(xp: Namespace, eta: Ball) -> Mean:
    own, hazard = Mean(xp), exp(xp, eta)
    complement = exp(xp, -hazard)
    own.mean = where(xp, hazard.mid <= 0.5, hazard * mean_decay(hazard), ONE - complement)
    own.a, own.b, own.c = hazard * complement * inverse(xp, own.mean), hazard, ONE - hazard
    own.log_complement = -hazard
    return own


MEANS: dict[type[links.Link], Callable[[Namespace, Ball], Mean]] = {
    links.Identity: partial(_power, 1.0),
    links.Sqrt: partial(_power, 2.0),
    links.Inverse: partial(_power, -1.0),
    links.InverseSquare: partial(_power, -0.5),
    links.Log: _log,
    links.Logit: _logit,
    links.Probit: _probit,
    links.Cloglog: _cloglog,
}


class Observed(NamedTuple):
    """The response y, 1 − y to full precision, the family's parameter, and its formulas."""

    y: Ball
    rest: Ball
    parameter: Ball
    likelihood: Likelihood


class Row(NamedTuple):
    """`residual` is Pearson's, up to its sign. `newton` is None where it is the Fisher weight."""

    score: Ball
    fisher: Ball
    newton: Ball | None
    deviance: Ball
    residual: Ball


def least_squares(residual: Ball) -> Row:
    """The Gaussian family under the identity link, given y − η."""
    return Row(residual, ONE, None, residual * residual, residual)


def _is_zero(y: Ball) -> object:
    return (y.mid == 0) & (y.rad == 0)


def _log_ratio(xp: Namespace, y: Ball, log_mean: Ball) -> Ball:
    """y·log(y/μ), which is 0 at y = 0."""
    return y * (log(xp, where(xp, _is_zero(y), ONE, y)) - log_mean)


def _binomial(at: Mean, observed: Observed, canonical: bool) -> Row:
    xp, (y, rest, *_) = at.xp, observed
    success, failure, fisher = y * at.a, rest * at.b, at.a * at.b
    newton = None if canonical else success * (at.a - at.c) + failure * (at.b + at.c)
    half = _log_ratio(xp, y, at.log_mean) + _log_ratio(xp, rest, at.log_complement)
    score = success - failure
    return Row(score, fisher, newton, half * TWO, score * inverse(xp, sqrt(xp, fisher)))


def _positive(at: Mean, y: Ball, ratio: Ball, growth: Ball, deviance: Ball, canonical: bool) -> Row:
    """A family of positive means, given μ/V and μV′/V."""
    factor, difference = at.a * ratio, y - at.mean
    score, fisher = difference * factor, at.a * at.mean * factor
    newton = None if canonical else fisher - score * (at.c - at.a * growth)
    residual = difference * sqrt(at.xp, ratio) * inverse(at.xp, sqrt(at.xp, at.mean))
    return Row(score, fisher, newton, deviance, residual)


def _gaussian(at: Mean, observed: Observed, canonical: bool) -> Row:
    difference = observed.y - at.mean
    return _positive(at, observed.y, at.mean, Ball(0.0), difference * difference, canonical)


def _poisson(at: Mean, observed: Observed, canonical: bool) -> Row:
    half = _log_ratio(at.xp, y := observed.y, at.log_mean) - (y - at.mean)
    return _positive(at, y, ONE, ONE, half * TWO, canonical)


def _gamma(at: Mean, observed: Observed, canonical: bool) -> Row:
    ratio = inverse(at.xp, at.mean)
    half = (share := observed.y * ratio) - ONE - log(at.xp, share)
    return _positive(at, observed.y, ratio, TWO, half * TWO, canonical)


def _inverse_gaussian(at: Mean, observed: Observed, canonical: bool) -> Row:
    y, reciprocal = observed.y, inverse(at.xp, at.mean)
    excess = y * reciprocal - ONE
    deviance = excess * excess * inverse(at.xp, y)
    return _positive(at, y, reciprocal * reciprocal, Ball(3.0), deviance, canonical)


def _negative_binomial(at: Mean, observed: Observed, canonical: bool) -> Row:
    xp, (y, _, theta, _) = at.xp, observed
    reciprocal = inverse(xp, at.mean + theta)
    half = _log_ratio(xp, y, at.log_mean) - (y + theta) * log(xp, (y + theta) * reciprocal)
    return _positive(at, y, ratio := theta * reciprocal, TWO - ratio, half * TWO, canonical)


def _tweedie(at: Mean, observed: Observed, canonical: bool) -> Row:
    xp, (y, _, power, _) = at.xp, observed
    above, below = power - ONE, TWO - power
    ratio = exp(xp, -(above * at.log_mean))
    own = where(xp, _is_zero(y), Ball(0.0), exp(xp, below * log(xp, y)))
    half = ((y * below + at.mean * above) * ratio - own) * inverse(xp, above * below)
    return _positive(at, y, ratio, power, half * TWO, canonical)


def _beta(at: Mean, observed: Observed, canonical: bool) -> Row:
    """The deviance is twice the loss less its least value. The loss has a curvature of 4φ or more
    in μ, so at any μ it is within its squared slope over 8φ of that value."""
    xp, (y, rest, phi, likelihood) = at.xp, observed
    assert isinstance(likelihood, parametric.Beta)
    odds = log(xp, y) - log(xp, rest)

    def slope(a: Ball, b: Ball) -> Ball:
        return phi * (odds - digamma(xp, a) + digamma(xp, b))

    complement, best = exp(xp, at.log_complement), Ball(likelihood.best(y.mid)[0])
    a, b, best_a, best_b = (phi * share for share in (at.mean, complement, best, ONE - best))
    half = (log_gamma(xp, a) - log_gamma(xp, best_a)) + (log_gamma(xp, b) - log_gamma(xp, best_b))
    left = slope(best_a, best_b)
    half += Ball(0.0, (abs(left.mid) + left.rad) ** 2 / (4 * phi.mid)) - (a - best_a) * odds
    rate = at.a * at.mean
    score, fisher = (
        slope(a, b) * rate,
        (trigamma(xp, a) + trigamma(xp, b)) * (phi * rate) * (phi * rate),
    )
    residual = (y - at.mean) * sqrt(xp, (ONE + phi) * inverse(xp, at.mean * complement))
    return Row(score, fisher, fisher - score * at.c, half * TWO, residual)


ROWS: dict[type[Likelihood], Callable[[Mean, Observed, bool], Row]] = {
    exponential.Gaussian: _gaussian,
    exponential.Binomial: _binomial,
    exponential.QuasiBinomial: _binomial,
    exponential.Poisson: _poisson,
    exponential.QuasiPoisson: _poisson,
    exponential.Gamma: _gamma,
    exponential.InverseGaussian: _inverse_gaussian,
    parametric.NegativeBinomial: _negative_binomial,
    parametric.Tweedie: _tweedie,
    parametric.Beta: _beta,
}


def row(likelihood: Likelihood, at: Mean, y: Ball, rest: Ball) -> Row:
    """The formulas of a family that is in `ROWS`."""
    parameter = Ball(likelihood.parameter, EPSILON * likelihood.parameter + TINY)
    return ROWS[type(likelihood)](
        at, Observed(y, rest, parameter, likelihood), likelihood.canonical
    )
