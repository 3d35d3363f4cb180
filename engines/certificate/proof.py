"""From the evidence of one pass to bounds on a fit's errors.

Write the coefficients as θ + Kφ, for the computed θ and root K of H⁻¹. Let g be half the gradient
at φ = 0, and let half the Hessian be at least γI wherever ‖φ‖ ≤ ρ. If ‖g‖ < γρ/2, that ball holds
exactly one minimiser, at ‖φ‖ ≤ ‖g‖/γ. There KᵀHK is within δ of the identity, which brackets each
variance and the EDF. docs/certificate.md gives the argument in full.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double_double
from exactgam.engines.certificate import columns, evidence, formulas
from exactgam.engines.certificate.balls import TINY
from exactgam.engines.certificate.evidence import FLOOR, SLACK, SUM_ERROR, Peaks, Probe, Totals
from exactgam.engines.certificate.null_space import least_nullity
from exactgam.engines.data import passes
from exactgam.engines.data.rows import Rows
from exactgam.engines.fitting import Fit
from exactgam.result import Certificate

_SMALL = 1e-6
"""The proof needs every relative error to be below this."""

_MOST_ELIMINATED = 2000
"""The proof is dense. Past this size it would cost far more than a fit that eliminates a factor."""

_TOO_FAR = "no minimiser is proven to lie near the fit"
_ILL_CONDITIONED = "the problem is too ill-conditioned for a proof in double-double"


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


class _Unproven(Exception):
    """The reason why there is no certificate."""


def _norm(values: Floats) -> float:
    return float(np.linalg.norm(values)) + FLOOR


def _finite(bound: float) -> float | None:
    return float(SLACK * bound) if math.isfinite(SLACK * bound) else None


def _obstacle(fit: Fit) -> str | None:
    """Why the proof does not apply to this kind of fit."""
    likelihood, layout = fit.objective.likelihood, fit.objective.layout
    if type(likelihood) not in formulas.ROWS or type(likelihood.link) not in formulas.MEANS:
        return f"the formulas of the {fit.model.family} family have no proven error"
    if any(getattr(term, "shape", None) for term in fit.model.terms):
        return "a term has a shape constraint"
    if layout.groups and layout.size > _MOST_ELIMINATED:
        return (
            f"a large factor was eliminated, and there are over {_MOST_ELIMINATED:,} coefficients"
        )
    if reason := columns.obstacle(fit):
        return reason
    dropped = fit.objective.coordinates.size - fit.system.root.shape[1]
    if dropped and dropped > least_nullity(layout):
        return "the problem is singular, or within rounding of it, and not by its terms alone"
    return None


def _least_eigenvalue(matrix: Floats) -> float:
    """A lower bound on the least eigenvalue of a matrix that is positive definite, or else NaN."""
    try:
        shift = 0.9 * float(np.linalg.eigvalsh(matrix).min(initial=1.0))
        shifted = matrix - shift * np.eye(len(matrix))
        factor = np.asarray(np.linalg.cholesky(shifted), np.float64)
    except np.linalg.LinAlgError:
        return math.nan
    rounding = (len(matrix) + 4) * EPSILON * (_norm(factor) ** 2 + _norm(shifted))
    return shift - SLACK * (_norm(shifted - factor @ factor.T) + rounding)


class _Proof:
    """The minimiser is at ‖φ‖ ≤ `distance`, and there ‖KᵀHK − I‖ ≤ `delta`."""

    def __init__(self, fit: Fit, as_solved: bool) -> None:
        objective, system = fit.objective, fit.system
        coordinates, layout = objective.coordinates, objective.layout
        self.fit, self.theta = fit, to_double_double(fit.solution.theta)
        self.root = to_double_double(system.root)
        self.raw_root = coordinates.to_raw(self.root).map(np.asarray)
        self.precise = as_solved and isinstance(fit.raw_root(), DoubleDouble)
        self.shrinkage = np.sqrt(system.penalty)[:, None] * self.root.hi
        self.rounding = (layout.size + len(coordinates.penalties) + 16) * EPSILON
        errors = [0.0, *(block.error for block in coordinates.blocks)]
        self.penalty_error = float(np.max(errors)) + 3 * self.rounding
        self.extent = columns.extent(layout.reader, objective.rows)
        probe, row_error, self.leverage = self.probe(self.extent)
        self.sum_error = 2 * row_error + (objective.all_rows + 4 * layout.size + 1024) * DD_EPSILON
        if not self.sum_error + self.penalty_error + objective.all_rows * EPSILON < _SMALL:
            raise _Unproven(_ILL_CONDITIONED)
        task = partial(evidence.gather, probe)
        found = objective.rows.fold(task, evidence.Evidence.merge, layout.reader.plan)
        self.totals, self.peaks = Totals(*found.totals.hi), Peaks(*found.peaks)
        self._locate(found)

    def probe(self, extent: Floats) -> tuple[Probe, float, float]:
        """For rows within an `extent`: the probe, a column's error, and a bound on every ‖z‖."""
        fit, objective, root = self.fit, self.fit.objective, self.raw_root
        own, layout = columns.columns_of(fit, extent), objective.layout
        leverage = float(np.linalg.norm(own.working @ abs(self.root.hi)))
        if not own.in_range(leverage):
            raise _Unproven("some numbers are too large or too small for a proof in double-double")
        if not own.error < _SMALL:
            raise _Unproven(_ILL_CONDITIONED)
        roundings = layout.size + 2 * own.steps + len(layout.reader.plan.slots) ** 2 + 16
        # A root in doubles is also taken to the raw coefficients in doubles.
        rough = not isinstance(fit.system.root, DoubleDouble)
        probe = Probe(
            objective.response,
            layout.reader,
            layout.reader if self.precise else columns.support(layout),
            objective.gaussian,
            exact=objective.coordinates.to_raw(self.theta),
            blur=own.error * float(own.working @ abs(self.theta.hi)) + FLOOR,
            used=fit.predictor.coefficients,
            evaluation=own.evaluation,
            spread=root if self.precise else root.hi @ root.hi.T,
            sizes=own.raw * np.linalg.norm(root.hi, axis=1),
            rounding=roundings * EPSILON,
            leak=(own.error + rough * 3 * self.rounding) * leverage + 1e-150,
        )
        return probe, own.error, leverage

    def _whitened(self, half: DoubleDouble, weight: float) -> tuple[Floats, float]:
        """Kᵀ(G + D)K for weights whose sizes sum to `weight`, and a bound on its error."""
        half = self.raw_root.T @ (half @ self.raw_root)
        data = (half + half.T).hi
        error = self.sum_error * weight * self.leverage**2 + 4 * EPSILON * _norm(data)
        error += self.penalty_error * _norm(self.shrinkage) ** 2
        return data + self.shrinkage.T @ self.shrinkage, error

    def _locate(self, found: evidence.Evidence) -> None:
        totals, roughness = self.totals, self.fit.solution.roughness
        if not math.isfinite(totals.scores + totals.fisher_error + totals.newton_error):
            raise _Unproven("a mean is too near the end of its range, or a value overflows")
        fisher, error = self._whitened(found.products[1:], totals.fisher)
        self.misfit = SLACK * (_norm(fisher - np.eye(len(fisher))) + error)
        defect = self.misfit + SLACK * totals.fisher_error
        if not defect < 0.25:
            raise _Unproven(_ILL_CONDITIONED if error > 0.1 else _TOO_FAR)
        least, slope = 1 - defect, totals.fisher_slope
        if found.newton is not None:
            newton, error = self._whitened(found.newton, totals.newton)
            least = _least_eigenvalue(newton) - SLACK * (error + totals.newton_error)
            slope = totals.newton_slope
        gradient = _norm((found.products[0] @ self.raw_root).hi - roughness @ self.shrinkage)
        squares = np.sqrt((1 + defect) * totals.score_squares)
        gradient += float(np.fmin(squares, totals.score_error))
        gradient += self.sum_error * self.leverage * totals.scores
        gradient += self.penalty_error * _norm(self.shrinkage) * _norm(roughness)
        gradient *= SLACK
        radius = 4 * gradient / least
        if not (least > _SMALL and radius * slope < least / 4 and radius * self.peaks.haste < 0.5):
            raise _Unproven(_TOO_FAR)
        self.distance = gradient / (least - SLACK * radius * slope)
        self.excess = gradient * self.distance
        # The part of δ that the weights give bounds the sum of the singular values too.
        self.drift = SLACK * (totals.fisher_error + self.distance * totals.fisher_slope)
        self.delta = self.misfit + self.drift
        if not self.delta < 0.5:
            raise _Unproven(_ILL_CONDITIONED)

    def mean_error(self, peaks: Peaks) -> float:
        """The error of the reported means of some rows."""
        near = self.distance * peaks.haste < 0.5
        slope = peaks.mean_slope + TINY  # It may have underflowed, and the distance may be huge.
        return peaks.mean_error + self.distance * slope if near else math.nan

    def predicted_error(self, rows: Rows) -> float:
        """The same for new rows."""
        reader = self.fit.objective.layout.reader
        try:
            probe, *_ = self.probe(np.maximum(self.extent, columns.extent(reader, rows)))
        except _Unproven:
            return math.nan
        peaks = rows.fold(partial(evidence.peaks, probe), passes.larger, reader.plan)
        return self.mean_error(Peaks(*peaks))

    def objective_gap(self) -> float:
        deviance, penalty = self.fit.deviance, self.fit.solution.penalty
        gap = self.excess + abs(deviance - self.totals.deviance) + self.totals.deviance_error
        return float(gap + EPSILON * abs(deviance) + self.penalty_error * penalty)

    def _spent(self, start: int) -> tuple[float, float]:
        """`start` + tr H⁻¹D, and its error. The EDF is H's rank less that trace."""
        trace = float((self.shrinkage**2).sum(axis=0).sum())
        error = trace * (self.misfit + self.penalty_error) + min(trace, 1 + self.delta) * self.drift
        error /= 1 - self.delta
        return start + trace, SLACK * (error + 2 * EPSILON * abs(start + trace) + FLOOR)

    def edf_error(self) -> float:
        negated, error = self._spent(-self.root.shape[1])
        return abs(self.fit.edf + negated) + error

    def se_error(self) -> float:
        """A standard error is σ·‖z‖, to within a factor 1/√(1 ± δ)."""
        if (scale := self.fit.scale) is None:
            return math.nan
        sigma, miss, totals = math.sqrt(scale), 0.0, self.totals
        if not self.fit.model.distribution.known_scale:
            freedom, error = self._spent(self.fit.objective.n - self.root.shape[1])
            if not 2 * error < freedom:
                return math.nan
            length = np.sqrt(totals.pearson)
            noise = np.sqrt(totals.pearson_error) + self.distance * np.sqrt(totals.pearson_slope)
            noise += SUM_ERROR * length + FLOOR * (1 + self.distance)
            miss = abs(sigma - length / math.sqrt(freedom))
            miss += (noise + length * error / freedom) / math.sqrt(freedom - error)
        relative = self.delta + 8 * EPSILON  # 1/√(1 − δ) ≤ 1 + δ for δ ≤ ½.
        factor = miss * (1 + relative) + sigma * relative
        return float(sigma * self.peaks.length_error + factor * self.peaks.length + FLOOR)


def certify(fit: Fit, new: Rows | None = None, as_solved: bool = False) -> Bounds | str:
    """The certificate of a fit and of its predictions at `new` rows, or why none can be proven.

    With `as_solved`, standard errors are taken to come from `Fit.raw_root` at its default
    of 12 digits. Otherwise their bound also holds if they are computed in doubles, and a singular
    fit has none, since it may have been given another root.
    """
    if reason := _obstacle(fit):
        return reason
    with np.errstate(all="ignore"):
        try:
            proof = _Proof(fit, as_solved)
        except _Unproven as unproven:
            return str(unproven)
        error, gap = _finite(proof.mean_error(proof.peaks)), _finite(proof.objective_gap())
        if error is None or gap is None:
            return "the bounds overflow"
        predicted = None if new is None else _finite(proof.predicted_error(new))
        se_error = _finite(proof.se_error()) if as_solved or fit.system.null is None else None
        return Bounds(error, gap, _finite(proof.edf_error()), se_error, predicted)
