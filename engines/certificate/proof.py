"""From the evidence of one pass to bounds on a fit's errors.

Write the coefficients as θ + Kφ, for the computed θ and root K of H⁻¹. Let g be half the gradient
at φ = 0, and let half the Hessian be at least γI wherever ‖φ‖ ≤ ρ. If ‖g‖ < γρ/2, that ball holds
exactly one minimiser, at ‖φ‖ ≤ ‖g‖/γ. There KᵀHK is within δ of the identity, which brackets each
variance and the EDF. docs/mathematics.md gives the argument in full.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from exactgam.engines.arithmetic.arrays import EPSILON, Floats
from exactgam.engines.arithmetic.blocked.roots import AnyRoot
from exactgam.engines.arithmetic.double_double import DoubleDouble
from exactgam.engines.certificate import columns, evidence
from exactgam.engines.certificate.balls import TINY
from exactgam.engines.certificate.boxes import (
    ILL_CONDITIONED,
    SMALL,
    Box,
    Unproven,
    norm,
    require,
)
from exactgam.engines.certificate.evidence import FLOOR, SLACK, SUM_ERROR, Peaks, Totals
from exactgam.engines.certificate.hessians import Whitened
from exactgam.engines.certificate.setting import Rule, Setting
from exactgam.engines.certificate.shapes import Inequalities
from exactgam.engines.certificate.terms import values
from exactgam.engines.data import passes
from exactgam.engines.data.rows import Rows
from exactgam.engines.fitting import Fit
from exactgam.engines.solvers.error_bound import Sums
from exactgam.result import Certificate

_SCORE_ERROR = 2.0**-74
"""The error of Σsb in doubles, against Σ|s| times the bound on the term of b: see `cpu_sums`."""

_PART = 1.25
"""Once ‖KᵀHK − I‖ < ¼, this bounds the norms of the roots of its two parts."""

_TOO_FAR = "no minimiser is proven to lie near the fit"


@dataclass(frozen=True)
class Bounds(Certificate):
    """An engine's certificate. Each error is the greatest over the rows, and None is not proven.

    `se_error` is that of the standard errors of η at the training rows, and `predicted_error` that
    of the means at the rows of `predict`.
    """

    fitted_error: float
    objective_gap: float
    edf_error: float | None = None
    se_error: float | None = None
    predicted_error: float | None = None


def _finite(bound: float) -> float | None:
    return float(SLACK * bound) if math.isfinite(SLACK * bound) else None


class Proof(Setting):
    """The minimiser is at ‖φ‖ ≤ `distance`, and there ‖KᵀHK − I‖ ≤ `delta`."""

    def __init__(self, fit: Fit, shown: AnyRoot | None = None, rule: Rule | None = None) -> None:
        super().__init__(fit, shown, rule)
        if not fit.on_face and self.shown is not None and self.shown.shape != self.raw_root.shape:
            self.shown = None
        probe = self.probe(self.columns, self.root, None if fit.on_face else self.shown)
        found = fit.objective.rows.fold(
            partial(evidence.gather, probe), evidence.Evidence.merge, probe.reader.plan
        )
        self.totals, self.peaks = Totals(*found.totals.hi), Peaks(*found.peaks)
        self._locate(found)

    def _sums_error(self, sums: Sums) -> float:
        """What summing in doubles adds to the error of KᵀGK, as a sum of singular values."""
        if self.fit.objective.precise:
            return 0.0
        return float(sums.errors[1] @ (self.raw_root.hi**2).sum(axis=1))

    def _whitened(self, gram: DoubleDouble, weight: float) -> tuple[Whitened, float]:
        """Kᵀ(G + D)K for weights whose sizes sum to `weight`, and the error of that product."""
        found, (shrinkage, spill) = self.frame.whiten(gram, self.fit.system.penalty), self.shrinkage
        error = self.sum_error * (weight * self.leverage**2 + norm(shrinkage) ** 2)
        error += spill * (2 * min(norm(shrinkage), _PART) + spill)
        return found, error + 2 * EPSILON * found.norm()

    def _curvature(self, found: evidence.Evidence) -> tuple[float, float, float]:
        """The least and the greatest eigenvalue of half the Hessian at φ = 0, and its slope."""
        totals, objective = self.totals, self.fit.objective
        sums = objective.first.sums if objective.gaussian else self._sums(found.products[1:])
        assert sums is not None
        fisher, error = self._whitened(sums.gram, totals.fisher)
        moved = math.sqrt(totals.fisher_drift)
        error += self._sums_error(sums) + moved * (2 * _PART + moved)
        # Of the error in KᵀHK, the misfit is bounded in Frobenius' norm and the stretch is not.
        self.misfit = SLACK * (fisher.shifted(1.0).norm() + error)
        self.stretch = SLACK * self.form_error * min(norm(self.shrinkage.values), _PART) ** 2
        self.defect = self.misfit + self.stretch + SLACK * totals.fisher_error
        require(self.defect < 0.25, ILL_CONDITIONED if error > 0.1 else _TOO_FAR)
        if not found.newton:
            return 1 - self.defect, 1 + self.defect, totals.fisher_slope
        zero = found.products[1:] * 0.0
        rising, falling = (zero + own for own in found.newton)
        newton, error = self._whitened(self._sums(rising - falling).gram, totals.newton)
        error += self._sums_error(self._sums(rising + falling)) + self.stretch
        error = SLACK * (error + totals.newton_drift + totals.newton_error)
        return newton.least_eigenvalue() - error, newton.norm() + error, totals.newton_slope

    def _sums(self, half: DoubleDouble) -> Sums:
        objective = self.fit.objective
        return Sums(objective.coordinates, half, objective.on_gpu, objective.n)

    def _gradient(self, found: evidence.Evidence) -> tuple[Floats, float]:
        """Half the gradient at φ = 0, and a bound on its error."""
        totals, (shrinkage, spill), (roughness, own) = self.totals, self.shrinkage, self.roughness
        objective, size = self.fit.objective, norm(roughness)
        scores = objective.coordinates.pull_back(found.products[0])
        gradient = self.frame.pull(self.theta * self.fit.system.penalty - scores)
        squares = np.sqrt((1 + self.defect) * totals.score_squares)
        error = float(np.fmin(squares, totals.score_error)) + totals.score_drift
        error += self.sum_error * (self.leverage * totals.scores + norm(shrinkage) * size)
        if not objective.precise:
            greatest = self.columns.raw.copy()
            for term in objective.layout.columns:
                greatest[term] = greatest[term].max()
            error += _SCORE_ERROR * totals.scores * norm(greatest @ abs(self.raw_root.hi))
        error += self.form_doubt(min(norm(shrinkage), _PART), spill, size, own)
        return gradient, error + EPSILON * norm(gradient)

    def _locate(self, found: evidence.Evidence) -> None:
        totals, fit = self.totals, self.fit
        require(
            math.isfinite(totals.scores + totals.fisher_error + totals.newton_error),
            "a mean is too near the end of its range, or a value overflows",
        )
        least, most, slope = self._curvature(found)
        require(least > SMALL, _TOO_FAR)
        gradient, error = self._gradient(found)
        self.shapes, offset = None, 0.0
        if any(getattr(term, "shape", None) for term in fit.model.terms):
            self.shapes = Inequalities(fit, self.enclosures, self.root, gradient)
            offset = self.shapes.offset
        self.rank = self.shapes.along.shape[1] if self.shapes else self.frame.rank
        size = self.shapes.residual if self.shapes else norm(gradient)
        size = SLACK * (size + error + 2 * most * offset)
        radius = offset + 4 * size / least
        require(radius * slope < least / 4 and radius * self.peaks.haste < 0.5, _TOO_FAR)
        self.distance = offset + size / (least - SLACK * radius * slope)
        self.excess = size * self.distance
        if self.shapes:
            change = size + 2 * most * self.distance
            self.shapes.confirm(self.distance, change)
            self.excess = 2 * (self.shapes.work + change * self.distance)
        # The part of δ that the weights give bounds the sum of the singular values too.
        self.swing = SLACK * (totals.fisher_error + self.distance * totals.fisher_slope)
        self.delta = self.misfit + self.stretch + self.swing
        require(self.delta < 0.5)

    def _mean_error(self, peaks: Peaks) -> float:
        """The error of the reported means of some rows."""
        near = self.distance * peaks.haste < 0.5
        slope = peaks.mean_slope + TINY  # It may have underflowed, and the distance may be huge.
        return peaks.mean_error + self.distance * slope if near else math.nan

    def predicted_error(self, rows: Rows) -> float | None:
        """A bound on the error of the means at new rows, if one is proven."""
        layout = self.fit.objective.layout
        with np.errstate(all="ignore"):
            try:
                extent = np.maximum(self.extent, values.extent(layout, rows, few=False))
                probe = self.probe(
                    columns.columns_of(self.fit, self.enclosures, extent), self.root, None
                )
            except Unproven:
                return None
            peaks = rows.fold(partial(evidence.peaks, probe), passes.larger, probe.reader.plan)
            return _finite(self._mean_error(Peaks(*peaks)))

    def _objective_gap(self) -> float:
        deviance, (roughness, spill) = self.fit.deviance, self.roughness
        gap = self.excess + abs(deviance - self.totals.deviance) + self.totals.deviance_error
        penalty, size = math.fsum(roughness**2), norm(roughness)
        gap += abs(self.fit.solution.penalty - penalty) + self.form_doubt(size, spill, size, spill)
        return float(gap + EPSILON * (abs(deviance) + 4 * penalty))

    def _spent(self) -> tuple[float, float]:
        """tr H⁻¹P, by which the EDF falls short of H's rank, and its error."""
        shrinkage, spill = self.shrinkage
        if self.shapes and self.fit.on_face:
            on_face = Box.of(shrinkage) @ self.shapes.along
            shrinkage, turn = on_face.mid.hi, self.shapes.turn
            spill += _PART * turn + norm(on_face.rad) + EPSILON * norm(shrinkage)
        trace, size = math.fsum((shrinkage**2).sum(axis=1)), norm(shrinkage)
        doubt = self.form_doubt(size, spill, size, spill)
        doubt += (shrinkage.shape[1] + 2) * EPSILON * trace
        most, top = trace + doubt, 1 + self.delta
        error = most * self.stretch + min(most, math.sqrt(most * top)) * self.misfit
        return trace, SLACK * (doubt + (error + min(most, top) * self.swing) / (1 - self.delta))

    def _lengths(self) -> tuple[float, float]:
        """A bound on ‖z‖ for the root that standard errors come from, and one on its error."""
        if not (self.shapes and self.fit.on_face):
            return self.peaks.length, self.peaks.length_error
        objective, own = self.fit.objective, self.columns
        root = Box.of(self.root) @ self.shapes.along
        task = partial(evidence.peaks, self.probe(own, root.mid, self.shown))
        found = Peaks(
            *objective.rows.fold(task, passes.larger, objective.layout.compact_reader.plan)
        )
        error = norm((own.working + own.shift) @ root.rad) + self.shapes.turn * self.peaks.length
        return found.length + error, found.length_error + error

    def _se_error(self, spent: float, error: float) -> float:
        """A standard error is σ·‖z‖, to within a factor 1/√(1 ± δ)."""
        if (sigma := self.fit.deviation) is None or self.shown is None:
            return math.nan
        if not sigma * max(self.leverage, norm(self.raw_root.hi)) < 1e150:
            return math.nan  # An estimator's variances might overflow.
        miss, totals = 0.0, self.totals
        if not self.fit.model.distribution.known_scale:
            freedom = self.fit.objective.n - self.rank + spent
            if not 2 * (error := error + 2 * EPSILON * abs(freedom)) < freedom:
                return math.nan
            length = np.sqrt(totals.pearson)
            noise = np.sqrt(totals.pearson_error) + self.distance * np.sqrt(totals.pearson_slope)
            noise += SUM_ERROR * length + FLOOR * (1 + self.distance)
            miss = abs(sigma - length / math.sqrt(freedom))
            miss += (noise + length * error / freedom) / math.sqrt(freedom - error)
        relative = self.delta + 8 * EPSILON  # 1/√(1 − δ) ≤ 1 + δ for δ ≤ ½.
        longest, length_error = self._lengths()
        factor = miss * (1 + relative) + sigma * relative
        # An estimator scales the root before it squares it, and those products may underflow.
        lost = 1e-160 * math.sqrt(self.rank + 2) * (1 + self.columns.raw.sum())
        return float(sigma * length_error + factor * longest + lost + FLOOR)

    def bounds(self, new: Rows | None = None) -> Bounds:
        """The certificate, with that of the predictions at `new` rows."""
        error, gap = _finite(self._mean_error(self.peaks)), _finite(self._objective_gap())
        if error is None or gap is None:
            raise Unproven("the bounds overflow")
        spent, doubt = self._spent()
        edf = self.rank - spent
        edf_error = _finite(abs(self.fit.edf - edf) + doubt + 2 * EPSILON * abs(edf) + FLOOR)
        predicted = None if new is None else self.predicted_error(new)
        return Bounds(error, gap, edf_error, _finite(self._se_error(spent, doubt)), predicted)


def prove(
    fit: Fit, new: Rows | None = None, shown: AnyRoot | None = None, rule: Rule | None = None
) -> tuple[Bounds | str, Proof | None]:
    """`certify`, with the proof itself, which can bound more predictions."""
    with np.errstate(all="ignore"):
        try:
            proof = Proof(fit, shown, rule)
            return proof.bounds(new), proof
        except Unproven as reason:
            return str(reason), None


def certify(fit: Fit, new: Rows | None = None) -> Bounds | str:
    """The certificate of a fit and of its predictions at `new` rows, or why none can be proven."""
    return prove(fit, new)[0]
