"""The certificate of one least-squares smoothing spline, in O(n) time.

For any numbers ρ, the curve g(x) = α + βx + Σρⱼ(x − xⱼ)₊³/6λ is the exact smoothing spline of the
data g + ρ/w, if Σρ and Σρx are zero. The smoother supplies ρ, g is summed in double-double, and the
distance of those data from y bounds that of g from the minimiser. The steps that the comments cite
are those of docs/spline-certificate.md.
"""

import math
from dataclasses import dataclass

import numpy as np

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double_double
from exactgam.engines.arithmetic.simd import add_product, kernel, plus, times
from exactgam.engines.certificate.columns import RANGE
from exactgam.engines.certificate.evidence import FLOOR, SLACK
from exactgam.engines.certificate.proof import Bounds
from exactgam.engines.smoothing_spline.certificate.variances import ROUNDINGS, variances
from exactgam.engines.smoothing_spline.smoother import Curve, Knots, Smoother
from exactgam.engines.solvers.factorisations import Failure

_ROUNDS = 6
"""The most corrections of ρ. Each gains about as many digits as the first gave."""


@kernel
def _cubes(gaps: Floats, gaps_lo: Floats, rho: Floats, rho_lo: Floats, out: Floats) -> None:
    """Write Σρⱼ(x − xⱼ)ᵏ over the rows so far, as `out`[part, k]. Gap i lies before row i."""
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
        out[0, 0, i], out[0, 1, i], out[0, 2, i], out[0, 3, i] = sh, mh, bh, ah
        out[1, 0, i], out[1, 1, i], out[1, 2, i], out[1, 3, i] = sl, ml, bl, al


def _gaps(x: DoubleDouble) -> DoubleDouble:
    return x - x.map(lambda part: np.append(part[0], part[:-1]))


class _Dual:
    """ρ, and the line α + βt, for rows that are sorted by t, the distance from the first.

    They start from a `guess` at the fit. The `misfit` is then smoothed, and the result added, until
    it is only rounding. None of that needs to be accurate.
    """

    def __init__(self, knots: Knots, z: DoubleDouble, w: Floats, lam: float, guess: Floats) -> None:
        self.x = x = to_double_double(knots.x)[knots.index]
        self.z, self.w, self.t, self.gaps = z, w, x - x[:1], _gaps(x)
        self.flexibility = to_double_double(1.0) / 6.0 / lam if lam < math.inf else x[0] * 0.0
        self.ends, self.divisor = np.flatnonzero(w)[[0, -1]], np.where(w > 0, w, 1.0)
        self.rho, self.line = to_double_double(np.zeros(len(w))), to_double_double(np.zeros(2))
        self.sums = DoubleDouble(*(out := np.empty((2, 4, len(w)))))
        self.smoother, self.length, last = Smoother(knots, w), self.norm(z.hi), self.ends[1]
        self._add((z - guess).hi, out)
        self._move(guess[0], (guess[last] - guess[0] - self.bend.hi[last]) / self.t.hi[last])
        before = math.inf
        for count in range(_ROUNDS):
            means, apart = self.smoother.means(self.misfit)
            fit = self.smoother(means, lam, precise=count > 0)
            self._add(apart + fit.residuals[knots.index], out)
            self._move(fit.values[0], fit.slopes[0])
            if not 4 * EPSILON * self.length < (size := self.norm(self.misfit)) < before / 2:
                break
            before = size

    def _add(self, residuals: Floats, out: Floats) -> None:
        """Add w·residuals to ρ, and cancel its moments at two rows."""
        w, t, (first, last) = self.w, self.t, self.ends
        self.rho = rho = self.rho + np.where(w > 0, w * residuals, 0.0)
        total = rho @ np.ones((len(w), 1))
        share = (rho @ t[:, None] - total * t[first]) / (t[last] - t[first])
        rho[[last]], rho[[first]] = rho[[last]] - share, rho[[first]] - (total - share)
        _cubes(self.gaps.hi, self.gaps.lo, rho.hi, rho.lo, out)
        self.bend, self.residuals = self.sums[3] * self.flexibility, rho / self.divisor

    def _move(self, level: float, slope: float) -> None:
        """Add these to α and β."""
        self.line += np.array([level, slope])
        self.curve = self.bend + (self.t * self.line[1] + self.line[0])
        self.misfit = (self.z - self.residuals - self.curve).hi * (self.w > 0)

    def norm(self, values: Floats) -> float:
        """An upper bound on √(Σw·values²), but for its relative rounding."""
        return float(np.linalg.norm(np.sqrt(self.w) * values)) + FLOOR


@dataclass(frozen=True)
class Reported:
    """What a fit gave. `new` holds the x, the offset and the prediction of each new row.

    In its place, a `curve` with a constant to add stands for its values at every x in its range.
    """

    fitted: Floats
    objective: float
    edf: float | None = None
    errors: Floats | None = None
    new: tuple[Numbers, Numbers, Floats] | None = None
    curve: tuple[Curve, float] | None = None


class _Unproven(Exception):
    """The reason why there is no certificate."""


class _Proof:
    """Holds the rows in the order of x. The minimiser is within `distance` of the dual's curve."""

    def __init__(
        self, knots: Knots, y: Numbers, offset: Numbers, w: Floats, lam: float, fitted: Floats
    ) -> None:
        x, n = to_double_double(knots.x), len(w)
        self.span = span = float((x[-1] - x[0]).hi)
        sizes = np.array([span, w.max(), w[w > 0].min(), math.sqrt(lam) if lam < math.inf else 1])
        if not ((sizes > 1 / RANGE) & (sizes < RANGE)).all():
            raise _Unproven("λ, a weight or the range of x is too large or too small for a proof")
        if knots.tied:
            self.order = order = np.argsort(knots.index, kind="stable")
        else:
            self.order = order = np.empty(n, dtype=np.intp)
            order[knots.index] = np.arange(n)
        y, self.offset = (to_double_double(own)[order] for own in (y, offset))
        self.index, w, z = knots.index[order], w[order], y - self.offset
        self.level = level = float(np.average(z.hi, weights=w))
        self.fitted = fitted[order]
        guess = (self.fitted - self.offset - level).hi
        self.dual = dual = _Dual(Knots(knots.x, self.index), z - level, w, lam, guess)

        # Steps 1 and 6: each x is within `moved` of where the gaps put it, and g within `blur`.
        self.largest = float(abs(x.hi).max())
        self.moved = moved = 4 * (n + 1) * DD_EPSILON * self.largest * bool(x.lo.any()) + 1e-300
        apart = float((dual.t[dual.ends[1]] - dual.t[dual.ends[0]]).hi)
        if not moved + DD_EPSILON * span < 1e-6 * apart:
            raise _Unproven("the values of x are too close for a proof in double-double")
        relative, mass = 2 * (n + 64) * DD_EPSILON + 8 * moved / span, abs(dual.rho.hi).sum()
        self.size = float(mass * span**3 / lam / 6 + abs(dual.line.hi) @ [1, span])
        self.blur = relative * self.size + FLOOR
        self.inputs = 8 * DD_EPSILON * (abs(y.hi) + abs(self.offset.hi) + abs(level))
        self.inputs += 8 * DD_EPSILON * abs(dual.residuals.hi) + self.blur
        misfit = dual.norm(abs(dual.misfit) + self.inputs + 3 * EPSILON * abs(dual.residuals.hi))

        # Steps 2 and 5: the greatest slope and value of any curve v with ‖v‖ = 1, and the distance.
        at_ends = float((w[dual.ends] ** -0.5).sum())
        self.slope = at_ends / apart + math.sqrt(span / lam)
        value = at_ends + span * self.slope
        total, moment = abs(dual.sums.hi[:2, -1]) + FLOOR / RANGE**4
        self.leak = float(
            (total + relative * mass) * value + (moment + relative * mass * span) * self.slope
        )
        self.distance = misfit + self.leak

        # Steps 7 to 10: `deviations` are √diag(H⁻¹) at the rows, within a factor 1 ± `doubt`.
        self.doubt = 6 * EPSILON + (ROUNDINGS + 1) * n * DD_EPSILON
        self.doubt += 3 * moved * self.slope * math.sqrt(w.sum())
        found = variances(_gaps(x), dual.smoother.weights, lam)
        self.deviations = None
        if found is not None and self.doubt < 1e-6 and np.isfinite(found).all():
            self.deviations = np.sqrt(found)[self.index]
        self.reach = np.minimum(w**-0.5, value) if self.deviations is None else self.deviations

    def fitted_error(self) -> float:
        """Step 11."""
        errors = abs((self.dual.curve + self.level + self.offset - self.fitted).hi)
        return float((errors + 2 * self.inputs + self.distance * self.reach).max())

    def objective_gap(self, objective: float) -> float:
        """Step 12."""
        dual, distance = self.dual, self.distance
        at_curve = dual.rho @ (dual.z + dual.misfit)
        gap = abs(float((at_curve - objective).hi)) + distance * distance
        rounding = 2 * self.inputs + 2 * EPSILON * abs(dual.misfit)
        rounding += (len(rounding) + 4) * DD_EPSILON * (abs(dual.z.hi) + abs(dual.misfit))
        gap += float(abs(dual.rho.hi) @ rounding) + self.leak * (dual.length + 2 * distance)
        return gap + 2 * EPSILON * (abs(float(at_curve.hi)) + gap) + FLOOR

    def _edf(self, deviations: Floats) -> tuple[float, float]:
        """Step 14: the EDF, and a bound on its error."""
        edf = float((to_double_double(deviations * deviations) @ self.dual.w).hi)
        return edf, edf * (2 * self.doubt + 4 * EPSILON)

    def edf_error(self, edf: float | None) -> float:
        if self.deviations is None or edf is None:
            return math.nan
        own, error = self._edf(self.deviations)
        return abs(edf - own) + error

    def se_error(self, errors: Floats | None) -> float:
        """Step 15."""
        if self.deviations is None or errors is None:
            return math.nan
        dual, (edf, error) = self.dual, self._edf(self.deviations)
        rest = np.count_nonzero(dual.w) - edf
        if not error < 1e-6 * rest:
            return math.nan
        sigma = math.sqrt(abs(float((dual.rho @ dual.residuals).hi)) / rest)
        doubt = sigma * (self.doubt + error / rest + 8 * EPSILON)
        doubt += (2 * self.distance + FLOOR) / math.sqrt(rest)
        return float(
            (abs(errors[self.order] - sigma * self.deviations) + doubt * self.deviations).max()
        )

    def predicted_error(self, x: Numbers, offset: Numbers, predicted: Floats) -> float:
        """Step 13. From the row before, g goes to a new x as a cubic, or outside as a line."""
        dual, x, offset = self.dual, to_double_double(x), to_double_double(offset)
        # Complex numbers sort by one part and then the other.
        after = np.searchsorted(dual.x.hi + 1j * dual.x.lo, x.hi + 1j * x.lo, side="right")
        row, inside = np.maximum(after - 1, 0), 1.0 * ((after > 0) & (after < len(dual.w)))
        past, (s, m, b) = x - dual.x[row], (dual.sums[k][row] for k in range(3))
        slope = (b * 3.0 + past * inside * (m * 3.0 + past * s)) * dual.flexibility + dual.line[1]
        errors = abs((dual.curve[row] + past * slope + self.level + offset - predicted).hi)
        moved, apart = self.moved + 4 * DD_EPSILON * (self.largest + abs(x.hi)), abs(past.hi)
        errors += 2 * self.blur * (1 + 4 * apart / self.span) + 16 * self.size * moved / self.span
        errors += 8 * DD_EPSILON * (abs(self.level) + abs(offset.hi))
        errors += self.distance * (self.reach[row] + (apart + 2 * moved) * self.slope)
        return float(errors.max())

    def curve_error(self, curve: Curve, constant: float) -> float:
        """Step 16: the same, for every x between the first knot and the last."""
        dual, first = self.dual, np.flatnonzero(np.diff(self.index, prepend=-1))
        gaps, slopes = dual.gaps.hi[first], dual.sums[2][first] * 3.0 * dual.flexibility
        if dual.x.lo.any() and not gaps[1:].min() > 4 * EPSILON * self.largest:
            return math.nan
        widths = np.maximum(gaps, np.append(gaps[1:], 0.0))
        errors = abs((dual.curve[first] + self.level - constant - curve.values).hi).max()
        errors += (abs((slopes + dual.line[1] - curve.slopes).hi) * widths).max() / 4
        size = abs(curve.values).max() + (abs(curve.slopes) * widths).max()
        errors += EPSILON * (64 * size + 2 * abs(constant)) + 4 * self.blur
        errors += 8 * DD_EPSILON * abs(self.level)
        errors += self.distance * (self.reach[first] + widths * self.slope).max()
        moved = 2 * self.moved + 4 * DD_EPSILON * self.largest
        return float(errors + moved * self.slope * (dual.length + dual.norm(self.inputs)))


def certify(
    knots: Knots, y: Numbers, offset: Numbers, w: Floats, lam: float, reported: Reported
) -> Bounds | str:
    """Bounds on the errors of what was `reported`, or the reason why there are none.

    At least two knots must have weight.
    """
    with np.errstate(all="ignore"):
        try:
            proof = _Proof(knots, y, offset, w, lam, reported.fitted)
        except (Failure, _Unproven) as reason:
            return str(reason)
        main = proof.fitted_error(), proof.objective_gap(reported.objective)
        if not math.isfinite(SLACK * sum(main)):
            return "the bounds overflow"
        others = [proof.edf_error(reported.edf), proof.se_error(reported.errors), math.nan]
        if reported.new:
            others[2] = proof.predicted_error(*reported.new)
        elif reported.curve:
            others[2] = proof.curve_error(*reported.curve)
    found = (SLACK * bound if math.isfinite(SLACK * bound) else None for bound in others)
    return Bounds(SLACK * main[0], SLACK * main[1], *found)
