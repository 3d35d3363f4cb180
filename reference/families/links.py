"""The links, in balls. A new link is one class here."""

import math
from collections.abc import Sequence

from flint import arb, fmpq

from exactgam.reference.arithmetic.jets import Real

Derivatives = tuple[Real, Real, Real]
"""A function's value, and its first two derivatives."""

Vectors = list[list[fmpq]]


class Link:
    """η = g(μ)."""

    def predictor(self, mu: arb) -> arb:
        """g(μ)."""
        raise NotImplementedError

    def mean(self, eta: Real) -> Real:
        """μ = g⁻¹(η)."""
        return self.inverse(eta)[0]

    def inverse(self, eta: Real) -> Derivatives:
        """μ, with its derivatives in η."""
        raise NotImplementedError

    def parts(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> Vectors:
        """Rational vectors such that g(y) − offset is a real combination of them.

        So a subspace that holds them all holds g(y) − offset. The converse is true of a rational
        subspace if the multipliers are linearly independent over the rationals. That is a theorem
        for each link here but probit and cloglog.
        """
        return [list(offset), *([fmpq(v == level) for v in y] for level in set(y))]


class Identity(Link):
    def predictor(self, mu: arb) -> arb:
        return mu

    def inverse(self, eta: Real) -> Derivatives:
        return eta, arb(1), arb(0)

    def parts(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> Vectors:
        return _rational(y, offset, 1)


class Log(Link):
    def predictor(self, mu: arb) -> arb:
        return mu.log()

    def inverse(self, eta: Real) -> Derivatives:
        mu = eta.exp()
        return mu, mu, mu

    def parts(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> Vectors:
        return [list(offset), *_exponents(y)]


class Sqrt(Link):
    def predictor(self, mu: arb) -> arb:
        return mu.sqrt()

    def inverse(self, eta: Real) -> Derivatives:
        return eta * eta, 2 * eta, arb(2)

    def parts(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> Vectors:
        """√y = r·√s for a rational r. Roots of s whose ratios are not squares are independent."""
        vectors = {fmpq(1): [-shift for shift in offset]}
        for i, value in enumerate(y):
            s = next((s for s in vectors if _is_square(value / s)), value)
            vectors.setdefault(s, [fmpq(0)] * len(y))[i] += (value / s).sqrt()
        return list(vectors.values())


class Inverse(Link):
    def predictor(self, mu: arb) -> arb:
        return 1 / mu

    def inverse(self, eta: Real) -> Derivatives:
        mu = 1 / eta
        return mu, -mu * mu, 2 * mu * mu * mu

    def parts(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> Vectors:
        return _rational(y, offset, -1)


class InverseSquare(Link):
    def predictor(self, mu: arb) -> arb:
        return 1 / (mu * mu)

    def inverse(self, eta: Real) -> Derivatives:
        slope = (mu := eta.rsqrt()) / (-2 * eta)
        return mu, slope, -3 * slope / (2 * eta)

    def parts(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> Vectors:
        return _rational(y, offset, -2)


class Logit(Link):
    def predictor(self, mu: arb) -> arb:
        return (mu / (1 - mu)).log()

    def mean(self, eta: Real) -> Real:
        return 1 / (1 + (-eta).exp())

    def inverse(self, eta: Real) -> Derivatives:
        mu, rest = self.mean(eta), self.mean(-eta)
        return mu, mu * rest, mu * rest * (rest - mu)

    def parts(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> Vectors:
        return [list(offset), *_exponents([value / (1 - value) for value in y])]


class Probit(Link):
    def predictor(self, mu: arb) -> arb:
        return arb(2).sqrt() * (2 * mu - 1).erfinv()

    def mean(self, eta: Real) -> Real:
        return (-eta / arb(2).sqrt()).erfc() / 2

    def inverse(self, eta: Real) -> Derivatives:
        density = (-eta * eta / 2).exp() / (2 * arb.pi()).sqrt()
        return self.mean(eta), density, -eta * density

    def parts(self, y: Sequence[fmpq], offset: Sequence[fmpq]) -> Vectors:
        """One vector for each pair ±Φ⁻¹(p). These are not known to be independent."""
        levels = {max(value, 1 - value) for value in y}
        return [list(offset), *([fmpq((v == p) - (v == 1 - p)) for v in y] for p in levels)]


class CLogLog(Link):
    def predictor(self, mu: arb) -> arb:
        return (-(-mu).log1p()).log()

    def inverse(self, eta: Real) -> Derivatives:
        rate = eta.exp()
        slope = rate * (-rate).exp()
        return -(-rate).expm1(), slope, slope * (1 - rate)


LINKS: dict[str, Link] = {
    "identity": Identity(),
    "log": Log(),
    "sqrt": Sqrt(),
    "inverse": Inverse(),
    "inverse_square": InverseSquare(),
    "logit": Logit(),
    "probit": Probit(),
    "cloglog": CLogLog(),
}


def _rational(y: Sequence[fmpq], offset: Sequence[fmpq], power: int) -> Vectors:
    return [[value**power - shift for value, shift in zip(y, offset, strict=True)]]


def _is_square(value: fmpq) -> bool:
    return bool(value.p.is_square() and value.q.is_square())


def _exponents(values: Sequence[fmpq]) -> Vectors:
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
