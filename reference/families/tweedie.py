"""The Tweedie family for 1 < p < 2: a Poisson number of Gamma variables, added up.

With φ = scale/w and α = (2 − p)/(p − 1), the log-density of y > 0 is log W − log y − loss/φ, where

    W = Σⱼ exp(jz)/(j!·Γ(jα)) over j ≥ 1,    z = α·log(y/(p − 1)) − log(2 − p) − (1 + α)·log φ.

The series is that of Dunn and Smyth (2005), "Series evaluation of Tweedie exponential dispersion
model densities". The logarithm of its terms is concave in j. So past the greatest term the ratio of
one term to the one before only falls, and a geometric series bounds what is left out.
"""

from functools import cached_property

from flint import arb, arb_poly, ctx, fmpq

from exactgam.reference.arithmetic.balls import Imprecise
from exactgam.reference.arithmetic.jets import Jet, Real, as_jet, digamma
from exactgam.reference.families.base import ExponentialFamily, OutOfReach

_BLOCK = 32
"""So many terms are summed at once, as a polynomial in exp z that all rows share."""

_MOST_BLOCKS = 4000
_FURTHEST_PEAK = 10**6
"""The limit on the index j of the series' greatest term. The sum needs a multiple of √j terms."""


class Tweedie(ExponentialFamily):
    """V = μᵖ, where p is the parameter."""

    def variance_function(self, mu: Real) -> tuple[Real, Real]:
        lower = (mu.log() * (self.parameter - 1)).exp()
        return lower * mu, self.parameter * lower

    def loss_at(self, y: fmpq, mu: Real) -> Real:
        p = self.parameter
        return (mu.log() * (1 - p)).exp() * (mu / (2 - p) + y / (p - 1))

    def least_loss(self, y: fmpq) -> Real:
        return self.loss_at(y, arb(y)) if y else arb(0)

    @cached_property
    def _series(self) -> "_Series":
        return _Series((2 - self.parameter) / (self.parameter - 1))

    def normaliser(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        if not y:
            return arb(0)
        p, alpha = self.parameter, self._series.alpha
        z = alpha * (y / (p - 1)).log() - (2 - p).log() - (1 + alpha) * (scale / w).log()
        return self._series.log_sum(z) - arb(y).log()

    def saturated(self, y: fmpq, w: fmpq, scale: Real) -> Real:
        return self.normaliser(y, w, scale) - w * self.least_loss(y) / scale


class TweedieLog(Tweedie):
    def newton(self, y: fmpq, eta: Real) -> tuple[Real, Real]:
        p = self.parameter
        observed, expected = y * (eta * (1 - p)).exp(), self.fisher(eta)
        return observed - expected, (p - 1) * observed + (2 - p) * expected

    def fisher(self, eta: Real) -> Real:
        return (eta * (2 - self.parameter)).exp()


class _Series:
    """W(z) at one α, with its derivatives in z and α. It belongs to one precision."""

    def __init__(self, alpha: Real) -> None:
        self.alpha, self._a = alpha, as_jet(alpha).value
        self._blocks: dict[int, list[arb_poly]] = {}

    def _block(self, k: int) -> list[arb_poly]:
        """The terms from j = 32k + 1 of W, W_z and W_zz, and of W_α, W_zα and W_αα if α varies."""
        if k not in self._blocks:
            rows = []
            for j in range(k * _BLOCK + 1, (k + 1) * _BLOCK + 1):
                term = (-arb(j + 1).lgamma() - (j * self._a).lgamma()).exp()
                factors: list[Real] = [1, j, j * j]
                if isinstance(self.alpha, Jet):
                    psi, change = digamma(j * self._a)
                    slope = -j * psi
                    factors += [slope, j * slope, slope * slope - j * j * change]
                rows.append([term * factor for factor in factors])
            self._blocks[k] = [arb_poly(list(column)) for column in zip(*rows, strict=True)]
        return self._blocks[k]

    def _term(self, j: int, x: arb) -> arb:
        k, place = divmod(j - 1, _BLOCK)
        return self._block(k)[0][place] * x**j

    def _sums(self, z: arb, count: int) -> list[arb]:
        """The first `count` of the six sums, outwards from the block of the greatest term.

        As |ψ(x)| ≤ 1 + x + 1/x and ψ′(x) ≤ 1/x + 1/x², no factor of term j passes `most`·j⁴.
        """
        a, x = self._a, z.exp()
        peak = ((z - a * a.log()) / (1 + a)).exp()
        if not peak.rad() < 1 + peak.mid() / 100:
            raise Imprecise
        if not peak < _FURTHEST_PEAK:
            raise OutOfReach("the Tweedie series needs too many terms at so small a scale")
        most = (2 + a + 1 / a) ** 2 * 2
        sums, centre, left_out = [arb(0)] * count, int(float(peak)) // _BLOCK, arb(0)
        for way, k in ((1, centre), (-1, centre - 1)):
            while k >= 0:
                power = x ** (k * _BLOCK + 1)
                sums = [s + power * part(x) for s, part in zip(sums, self._block(k), strict=False)]
                j = (k + 1) * _BLOCK if way > 0 else k * _BLOCK + 1
                last = self._term(j, x)
                ratio = last / self._term(j - way, x) * (arb(j + 1) / j) ** 4
                rest = most * j**4 * last * ratio / (1 - ratio)
                if ratio < 1 and rest < sums[0] * arb(2) ** -ctx.prec:
                    left_out += rest
                    break
                if abs((k := k + way) - centre) > _MOST_BLOCKS or not sums[0] > 0:
                    raise Imprecise
        return [s + arb(0, left_out.abs_upper()) for s in sums]

    def log_sum(self, z: Real) -> Real:
        """log W."""
        if not isinstance(z, Jet):
            return self._sums(z, 1)[0].log()
        value, by_z, by_zz, *others = self._sums(z.value, 6 if isinstance(self.alpha, Jet) else 3)
        total = z.chain(value, by_z, by_zz)
        if others:
            by_a, by_za, by_aa = others
            mixed = Jet(arb(0), arb(0), 2 * by_za * z.first * self.alpha.first)
            total += self.alpha.chain(arb(0), by_a, by_aa) + mixed
        return total.log()
