"""log Γ and its first two derivatives in `Ball`s, for x > 0.

Each is taken at z = x + 12 from Stirling's series, which for a real z errs by less than its first
omitted term: here by under 10⁻¹⁷ of the whole. The recurrence then leads back to x.
"""

import math

from exactgam.engines.arithmetic.arrays import EPSILON, OnDevice
from exactgam.engines.certificate.balls import TINY, Ball, least_of, log, nearest, polynomial
from exactgam.engines.families.special import Namespace

_STEPS = 12
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510)
_PSI = [b / (2 * k) for k, b in enumerate(_BERNOULLI, 1)]
_LOG_GAMMA = [b / (2 * k * (2 * k - 1)) for k, b in enumerate(_BERNOULLI, 1)]


def _moved(x: Ball, mid: OnDevice, rounding: OnDevice, slope: OnDevice) -> Ball:
    """A function of a ball, from its value at the midpoint and a bound on its slope."""
    return Ball(mid, x.rad * slope + rounding + TINY, x.swing * slope)


def log_gamma(xp: Namespace, x: Ball) -> Ball:
    """log Γ(x) − log √(2π). Its slope lies between log x − 1/x and log x."""
    least, z, rising = least_of(xp, x), nearest(x.mid + _STEPS), x.mid * 1.0
    for k in range(1, _STEPS):
        rising *= x.mid + k
    series = polynomial(_LOG_GAMMA, 1 / (z.mid * z.mid)) / z.mid
    rising = xp.where(rising > 1e-280, rising, math.nan)
    found = (z - Ball(0.5)) * log(xp, z) - z + Ball(series, EPSILON)
    found -= log(xp, Ball(rising, 2 * _STEPS * EPSILON * rising))
    return _moved(x, found.mid, found.rad, 2 * x.mid + 2 / least)


def digamma(xp: Namespace, x: Ball) -> Ball:
    """ψ(x). Its slope is under 1/x + 1/x²."""
    least, z = least_of(xp, x), nearest(x.mid + _STEPS)
    inverse = 1 / z.mid
    rest = inverse * (0.5 + inverse * polynomial(_PSI, inverse * inverse))
    for k in reversed(range(_STEPS)):  # Every term is positive.
        rest += 1 / (x.mid + k)
    found = log(xp, z) - Ball(rest, (_STEPS + 12) * EPSILON * rest)
    return _moved(x, found.mid, found.rad, (1 + 1 / least) / least)


def trigamma(xp: Namespace, x: Ball) -> Ball:
    """ψ′(x). Its slope is under 1/x² + 2/x³ in size."""
    least, inverse = least_of(xp, x), 1 / (x.mid + _STEPS)
    found = inverse * (1 + inverse * (0.5 + inverse * polynomial(_BERNOULLI, inverse * inverse)))
    for k in reversed(range(_STEPS)):
        found += 1 / ((x.mid + k) * (x.mid + k))
    return _moved(x, found, (_STEPS + 12) * EPSILON * found, (1 + 2 / least) / least / least)
