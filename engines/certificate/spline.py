"""The certificate of one least-squares smoothing spline, in O(n) time.

For any numbers ρ, the curve g(x) = α + βx + Σρⱼ(x − xⱼ)₊³/6λ is the exact smoothing spline of the
data g + ρ/w, if Σρ and Σρx are zero. The smoother supplies ρ, g is summed in double-double, and the
distance of those data from y bounds that of g from the minimiser. See docs/certificate.md.
"""

import math

import numpy as np

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats, Integers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double_double
from exactgam.engines.arithmetic.simd import add_product, kernel, plus, times
from exactgam.engines.certificate.columns import RANGE
from exactgam.engines.certificate.evidence import FLOOR, SLACK
from exactgam.engines.certificate.proof import Bounds
from exactgam.engines.smoothing_spline.smoother import Knots, Smoother
from exactgam.engines.solvers.factorisations import Failure

_ROUNDS = 6
"""The most corrections of ρ. Each gains about as many digits as the first gave."""


@kernel
def _cubes(gaps: Floats, gaps_lo: Floats, rho: Floats, rho_lo: Floats, out: Floats) -> None:
    """Write Σρⱼ(x − xⱼ)₊³ at each row as two parts. Gap i lies before row i.

    One more column gets the high parts of Σρ and of Σρⱼ(x − xⱼ) at the last row.
    """
    sh = sl = mh = ml = bh = bl = ah = al = 0.0  # The sums of the powers 0 to 3.
    for i in range(len(rho)):
        h, hl = gaps[i], gaps_lo[i]
        ph, pl = times(h, hl, sh, sl)
        th, tl = add_product(ph, pl, 3.0, 0.0, mh, ml)
        th, tl = times(h, hl, th, tl)
        th, tl = add_product(th, tl, 3.0, 0.0, bh, bl)
        ah, al = add_product(ah, al, h, hl, th, tl)
        th, tl = plus(ph, pl, 2.0 * mh, 2.0 * ml)
        bh, bl = add_product(bh, bl, h, hl, th, tl)
        mh, ml = plus(mh, ml, ph, pl)
        sh, sl = plus(sh, sl, rho[i], rho_lo[i])
        out[0, i], out[1, i] = ah, al
    out[0, len(rho)], out[1, len(rho)] = sh, mh


class _Dual:
    """ρ and the line α + βt for rows that are sorted by t, the distance from the first."""

    def __init__(self, x: DoubleDouble, z: DoubleDouble, w: Floats, lam: float) -> None:
        self.z, self.w, self.lam, self.t = z, w, lam, x - x[:1]
        self.gaps = x - x.map(lambda part: np.append(part[0], part[:-1]))
        self.ends = np.flatnonzero(w)[[0, -1]]
        self.divisor = np.where(w > 0, w, 1.0)
        self.rho, self.line = to_double_double(np.zeros(len(w))), to_double_double(np.zeros(2))
        self.curve, self.moments = self.rho, [0.0, 0.0]
        self.misfit = z.hi * (w > 0)

    def add(self, residuals: Floats) -> None:
        """Add w·residuals to ρ, cancel its moments at two rows, and choose the best line."""
        w, t, (first, last) = self.w, self.t, self.ends
        self.rho = rho = self.rho + w * residuals
        total = rho @ np.ones((len(w), 1))
        share = (rho @ t[:, None] - total * t[first]) / (t[last] - t[first])
        rho[[last]], rho[[first]] = rho[[last]] - share, rho[[first]] - (total - share)
        out = np.empty((2, len(w) + 1))
        _cubes(self.gaps.hi, self.gaps.lo, rho.hi, rho.lo, out)
        bend, self.moments = DoubleDouble(*out[:, :-1]) / 6.0 / self.lam, out[:, -1].tolist()
        target = self.z - rho / self.divisor - bend
        centre = np.average(t.hi, weights=w)
        centred = t.hi - centre
        rest = (target - (t * self.line[1:] + self.line[:1])).hi
        slope = (w * centred) @ rest / ((w * centred) @ centred)
        self.line += np.array([np.average(rest, weights=w) - slope * centre, slope])
        line = t * self.line[1:] + self.line[:1]
        self.curve, self.misfit = bend + line, (target - line).hi * (w > 0)

    def norm(self, values: Floats) -> float:
        """An upper bound on √(Σw·values²), but for its relative rounding."""
        return float(np.linalg.norm(np.sqrt(self.w) * values)) + FLOOR


def _solved(knots: Knots, order: Integers, z: DoubleDouble, w: Floats, lam: float) -> _Dual:
    """Smooth the misfit again and again, until it is rounding or stops falling."""
    index = knots.index[order]
    dual = _Dual(to_double_double(knots.x)[index], z, w, lam)
    smoother, before = Smoother(Knots(knots.x, index), w), math.inf
    for _ in range(_ROUNDS):
        means, apart = smoother.means(dual.misfit)
        dual.add(apart + smoother(means, lam).residuals[index])
        size = dual.norm(dual.misfit)
        if not 64 * EPSILON * dual.norm(z.hi) < size < before / 2:
            break
        before = size
    return dual


def certify(
    knots: Knots, y: DoubleDouble, offset: DoubleDouble, w: Floats, lam: float,
    fitted: Floats, objective: float,
) -> Bounds | str:  # fmt: skip
    """Bounds on the errors of the `fitted` values and the `objective` that were reported."""
    x, n, order = to_double_double(knots.x), len(w), np.argsort(knots.index, kind="stable")
    span = float((x[-1] - x[0]).hi)
    sizes = np.array([span, w.max(), w[w > 0].min(), math.sqrt(lam)])
    if not ((sizes > 1 / RANGE) & (sizes < RANGE)).all():
        return "λ, a weight or the range of x is too large or too small for a proof"
    y, offset, w, fitted = y[order], offset[order], w[order], fitted[order]
    level = float(np.average((y - offset).hi, weights=w))
    try:
        dual = _solved(knots, order, z := y - offset - level, w, lam)
    except Failure as failure:
        return str(failure)

    # Each x is within `moved` of where the gaps put it, and each sum is rounded n + 64 times.
    moved = 4 * (n + 1) * DD_EPSILON * float(abs(x.hi).max()) * bool(x.lo.any())
    apart = float((dual.t[dual.ends[1]] - dual.t[dual.ends[0]]).hi)
    if not moved + DD_EPSILON * span < 1e-6 * apart:
        return "the values of x are too close for a proof in double-double"
    relative, mass = 2 * (n + 64) * DD_EPSILON + 8 * moved / span, float(abs(dual.rho.hi).sum())
    blur = relative * (mass * span**3 / lam / 6 + float(abs(dual.line.hi) @ [1, span])) + FLOOR
    inputs = 8 * DD_EPSILON * (abs(y.hi) + abs(offset.hi) + abs(level))
    residuals = (dual.rho / dual.divisor).hi
    misfit = dual.norm(abs(dual.misfit) + blur + inputs + 3 * EPSILON * abs(residuals))

    # The greatest slope and value of any curve v with Σwv² + λ∫v″² = 1.
    at_ends = float((w[dual.ends] ** -0.5).sum())
    slope = at_ends / apart + math.sqrt(span / lam)
    value = at_ends + span * slope
    total, moment = (abs(part) + FLOOR / RANGE**4 for part in dual.moments)
    distance = (
        misfit + (total + relative * mass) * value + (moment + relative * mass * span) * slope
    )
    errors = abs((dual.curve + level + offset - fitted).hi) + 2 * (blur + inputs)
    errors += 8 * DD_EPSILON * abs(dual.curve.hi) + distance * np.minimum(w**-0.5, value)

    # The minimum is Σw·r·z for the exact residuals r, which are within 2·distance of ρ/w.
    length = dual.norm(z.hi)
    gap = abs(objective - float((dual.rho @ z).hi)) + 2 * distance * length
    gap += (dual.norm(residuals) + 2 * distance) * (4 * EPSILON * length + dual.norm(inputs))
    if not math.isfinite(SLACK * (errors.max() + gap)):
        return "the bounds overflow"
    return Bounds(SLACK * float(errors.max()), SLACK * gap)
