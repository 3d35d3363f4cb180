"""From the evidence of one pass to bounds on a fit's errors.

Write the coefficients as θ + Kφ, for the computed θ and root K of H⁻¹. Let g be half the gradient
at φ = 0, and let half the Hessian be at least γI wherever ‖φ‖ ≤ ρ. If ‖g‖ < γρ/2, that ball holds
exactly one minimiser, at ‖φ‖ ≤ ‖g‖/γ. There KᵀHK is within δ of the identity, which brackets each
variance and the EDF. docs/mathematics.md gives the argument in full.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double_double
from exactgam.engines.certificate import columns, evidence, formulas
from exactgam.engines.certificate.balls import TINY
from exactgam.engines.certificate.boxes import (
    ILL_CONDITIONED,
    SMALL,
    Box,
    Unproven,
    norm,
    require,
    shortfall,
)
from exactgam.engines.certificate.evidence import FLOOR, SLACK, SUM_ERROR, Peaks, Probe, Totals
from exactgam.engines.certificate.null_space import least_nullity
from exactgam.engines.certificate.shapes import Inequalities
from exactgam.engines.certificate.terms import values
from exactgam.engines.certificate.terms.enclosure import Enclosure, enclose
from exactgam.engines.data import passes
from exactgam.engines.data.rows import Rows
from exactgam.engines.design.pieces import Table
from exactgam.engines.design.thin_plate import Construction
from exactgam.engines.fitting import Fit
from exactgam.engines.solvers.shapes import Face
from exactgam.result import Certificate

_MOST_ELIMINATED = 2000
"""The proof is dense. Past this size it would cost far more than a fit that eliminates a factor."""

_FEW_ROWS = 20_000
"""Up to this many rows, it is worth seeing whether each is a knot of a thin plate spline."""

_PART = 1.25
"""Once ‖KᵀHK − I‖ < ¼, this bounds the norms of the roots of its two parts."""

_TOO_FAR = "no minimiser is proven to lie near the fit"

Rule = Callable[[Numbers], Numbers]
"""A map along ker H, which picks one of the equally good fits."""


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


def _check_kind(fit: Fit) -> None:
    """Decline a kind of fit that the proof does not apply to."""
    likelihood, layout = fit.objective.likelihood, fit.objective.layout
    require(
        type(likelihood) in formulas.ROWS and type(likelihood.link) in formulas.MEANS,
        f"the formulas of the {fit.model.family} family have no proven error",
    )
    require(
        not layout.groups or layout.size <= _MOST_ELIMINATED,
        f"a large factor was eliminated, and there are over {_MOST_ELIMINATED:,} coefficients",
    )
    for own in layout.bases:
        for basis in (margin.basis for margin in own.own):
            table, label = basis.functions, own.term.label
            known = isinstance(basis.source, Construction) or (
                basis.source is None and isinstance(table, Table | None)
            )
            require(known, f"the functions of {label} are computed with no proven error")
            jumps = basis.periodic and isinstance(table, Table) and not table.degree
            require(not jumps, f"rounding could wrap a row of {label} across a jump")


def _enclosures(fit: Fit, extent: Floats) -> list[Enclosure]:
    found = []
    for j, rows in enumerate(values.seen(fit.objective.layout, extent)):
        try:
            found.append(enclose(fit, j, rows))
        except Unproven as reason:
            raise Unproven(f"in {fit.model.terms[j].label}, {reason}") from None
    return found


def _least_eigenvalue(matrix: Floats) -> float:
    """A lower bound on the least eigenvalue of a matrix that is positive definite, or else NaN."""
    shift = 0.9 * float(np.linalg.eigvalsh(matrix).min(initial=1.0))
    return shift - shortfall(matrix - shift * np.eye(len(matrix)))


def _squared_norm(sizes: Floats) -> float:
    """A bound on ‖A‖₂² for A ≥ 0: the greatest ratio in AᵀAv to a positive v, for any v."""
    vector = np.ones(sizes.shape[1])
    for _ in range(3):
        before = vector + 1e-6 * vector.max(initial=0.0) + FLOOR
        vector = (sizes @ before) @ sizes
    return float((vector / before).max(initial=0.0)) + FLOOR


class _Roughness(NamedTuple):
    """The computed √D·v, and how far the root of the exact penalty is from one near D, there."""

    values: Floats
    spill: float


class Proof:
    """The minimiser is at ‖φ‖ ≤ `distance`, and there ‖KᵀHK − I‖ ≤ `delta`.

    With `as_solved`, standard errors are taken to come from `Fit.raw_root` at its default of 12
    digits. Otherwise their bound also holds if they are computed in doubles.
    """

    def __init__(self, fit: Fit, as_solved: bool = False, rule: Rule | None = None) -> None:
        _check_kind(fit)
        objective, system = fit.objective, fit.system
        coordinates, layout = objective.coordinates, objective.layout
        root = (system.whole if isinstance(system, Face) else system).root
        dropped = coordinates.size - root.shape[1]
        require(
            not dropped or dropped <= least_nullity(layout),
            "the problem is singular, or within rounding of it, and not by its terms alone",
        )
        self.fit, self.theta, self._rule = fit, to_double_double(fit.solution.theta), rule
        self.root = to_double_double(rule(root) if rule else root)
        self.raw_root = coordinates.to_raw(self.root).map(np.asarray)
        self.precise = as_solved and isinstance(fit.raw_root(), DoubleDouble)
        self.rounding = (layout.size + coordinates.size + 16) * EPSILON
        self.extent = values.extent(layout, objective.rows, objective.all_rows <= _FEW_ROWS)
        self.enclosures = _enclosures(fit, self.extent)
        errors = [0.0, *(own.error for own in self.enclosures)]
        self.form_error = float(np.max(errors)) + (len(coordinates.penalties) + 8) * EPSILON
        self.shrinkage, self.roughness = self._rough(self.root), self._rough(self.theta)
        probe, self.columns = self._probe(self.extent, self.root, self.raw_root)
        self.leverage = norm(self.columns.working @ abs(self.root.hi))
        self.drift = self.columns.moved(self.root.hi, self.raw_root.hi)
        self.sum_error = 2 * self.columns.error
        self.sum_error += (objective.all_rows + 4 * layout.size + 1024) * DD_EPSILON
        require(self.sum_error + self.form_error + objective.all_rows * EPSILON < SMALL)
        task = partial(evidence.gather, probe)
        found = objective.rows.fold(task, evidence.Evidence.merge, layout.reader.plan)
        self.totals, self.peaks = Totals(*found.totals.hi), Peaks(*found.peaks)
        self._locate(found)

    def _rough(self, vectors: DoubleDouble) -> _Roughness:
        spills = np.concatenate(
            [[0.0] * self.fit.model.intercept, *(e.spill for e in self.enclosures)]
        )
        found = (np.sqrt(self.fit.system.penalty) * vectors.hi.T).T
        return _Roughness(found, norm(spills @ abs(vectors.hi)) + 4 * EPSILON * norm(found))

    def _probe(
        self, extent: Floats, root: DoubleDouble, raw_root: DoubleDouble
    ) -> tuple[Probe, columns.Columns]:
        """The probe of ‖z‖ for a root, and the bounds on the columns, for rows within an extent."""
        fit, objective = self.fit, self.fit.objective
        own, layout = columns.columns_of(fit, self.enclosures, extent), objective.layout
        leverage = float(np.linalg.norm(own.working @ abs(root.hi)))
        in_range = own.in_range(leverage)
        require(in_range, "some numbers are too large or too small for a proof in double-double")
        require(own.error < SMALL)
        roundings = layout.size + 2 * own.steps + len(layout.reader.plan.slots) ** 2 + 16
        # A root in doubles is also taken to the raw coefficients in doubles.
        rough = self._rule is not None or not isinstance(fit.system.root, DoubleDouble)
        leak = (own.error + rough * 2 * self.rounding) * leverage + own.moved(root.hi, raw_root.hi)
        exact = objective.coordinates.to_raw(self.theta)
        blur = own.error * float(own.working @ abs(self.theta.hi)) + FLOOR
        probe = Probe(
            objective.response,
            layout.reader,
            layout.reader if self.precise else columns.support(layout),
            objective.gaussian,
            exact=exact,
            blur=SLACK * (blur + own.moved(self.theta.hi, exact.hi)),
            used=fit.predictor.coefficients,
            evaluation=own.evaluation,
            spread=raw_root if self.precise else raw_root.hi @ raw_root.hi.T,
            sizes=own.raw * np.linalg.norm(raw_root.hi, axis=1),
            rounding=roundings * EPSILON,
            leak=SLACK * (leak + (not self.precise) * norm(own.rough @ abs(raw_root.hi)) + FLOOR),
        )
        return probe, own

    def _form_doubt(
        self, left: float, left_spill: float, right: float, right_spill: float
    ) -> float:
        """How far uᵀPv is from the product of two `_Roughness`, given their norms and spills."""
        crossed = left * right_spill + left_spill * (right + right_spill)
        return self.form_error * left * right + crossed

    def _whitened(self, half: DoubleDouble, weight: float) -> tuple[Floats, float]:
        """KᵀGK for weights whose sizes sum to `weight`, and a bound on its rounding."""
        half = self.raw_root.T @ (half @ self.raw_root)
        data = (half + half.T).hi
        return data, self.sum_error * weight * self.leverage**2 + 2 * EPSILON * norm(data)

    def _curvature(self, found: evidence.Evidence) -> tuple[float, float, float]:
        """The least and the greatest eigenvalue of half the Hessian at φ = 0, and its slope."""
        totals, (shrinkage, spill) = self.totals, self.shrinkage
        penalty, part = shrinkage.T @ shrinkage, min(norm(shrinkage), _PART)
        # Of the two parts of the error in KᵀHK, the second is bounded in Frobenius' norm.
        self.stretch = self.form_error * part**2 + self.rounding * _squared_norm(abs(shrinkage))
        spilt = spill * (2 * part + spill) + EPSILON * norm(penalty)
        fisher, error = self._whitened(found.products[1:], totals.fisher)
        moved = self.drift * math.sqrt(totals.fisher)
        error += spilt + moved * (2 * _PART + moved)
        self.misfit = SLACK * (norm(fisher + penalty - np.eye(len(fisher))) + error)
        self.defect = self.misfit + SLACK * (self.stretch + totals.fisher_error)
        require(self.defect < 0.25, ILL_CONDITIONED if error > 0.1 else _TOO_FAR)
        if found.newton is None:
            return 1 - self.defect, 1 + self.defect, totals.fisher_slope
        newton, error = self._whitened(found.newton, totals.newton)
        error += spilt + self.stretch + 2 * self.drift * self.peaks.length * totals.newton
        error = SLACK * (error + totals.newton_error)
        require(error < math.inf, _TOO_FAR)
        newton += penalty
        return _least_eigenvalue(newton) - error, norm(newton) + error, totals.newton_slope

    def _gradient(self, found: evidence.Evidence) -> tuple[Floats, float]:
        """Half the gradient at φ = 0, and a bound on its error."""
        totals, (shrinkage, spill), (roughness, own) = self.totals, self.shrinkage, self.roughness
        scores = (found.products[0] @ self.raw_root).hi
        gradient = roughness @ shrinkage - scores
        error = float(
            np.fmin(np.sqrt((1 + self.defect) * totals.score_squares), totals.score_error)
        )
        error += (self.sum_error * self.leverage + self.drift) * totals.scores
        error += self._form_doubt(min(norm(shrinkage), _PART), spill, norm(roughness), own)
        error += (len(roughness) + 2) * EPSILON * norm(abs(roughness) @ abs(shrinkage))
        return gradient, error + EPSILON * (norm(scores) + norm(gradient))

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
        self.delta = self.misfit + SLACK * self.stretch + self.swing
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
            extent = np.maximum(self.extent, values.extent(layout, rows, few=False))
            try:
                probe, _ = self._probe(extent, self.root, self.raw_root)
            except Unproven:
                return None
            peaks = rows.fold(partial(evidence.peaks, probe), passes.larger, layout.reader.plan)
            return _finite(self._mean_error(Peaks(*peaks)))

    def _objective_gap(self) -> float:
        deviance, (roughness, spill) = self.fit.deviance, self.roughness
        gap = self.excess + abs(deviance - self.totals.deviance) + self.totals.deviance_error
        penalty, size = math.fsum(roughness**2), norm(roughness)
        gap += abs(self.fit.solution.penalty - penalty) + self._form_doubt(size, spill, size, spill)
        return float(gap + EPSILON * (abs(deviance) + 4 * penalty))

    def _spent(self) -> tuple[float, float]:
        """tr H⁻¹P, by which the EDF falls short of H's rank, and its error."""
        shrinkage, spill = self.shrinkage
        if self.shapes and self.fit.on_face:
            on_face = Box.of(shrinkage) @ self.shapes.along
            shrinkage, turn = on_face.mid.hi, self.shapes.turn
            spill += _PART * turn + norm(on_face.rad) + EPSILON * norm(shrinkage)
        trace, size = math.fsum((shrinkage**2).sum(axis=0)), norm(shrinkage)
        doubt = self._form_doubt(size, spill, size, spill) + self.rounding * trace
        most, top = trace + doubt, 1 + self.delta
        error = most * self.stretch + min(most, math.sqrt(most * top)) * self.misfit
        return trace, SLACK * (doubt + (error + min(most, top) * self.swing) / (1 - self.delta))

    def _lengths(self) -> tuple[float, float]:
        """A bound on ‖z‖ for the root that standard errors come from, and one on its error."""
        if not (self.shapes and self.fit.on_face):
            return self.peaks.length, self.peaks.length_error
        objective, root = self.fit.objective, self.fit.system.root
        root = to_double_double(self._rule(root) if self._rule else root)
        probe, own = self._probe(self.extent, root, objective.coordinates.to_raw(root))
        task = partial(evidence.peaks, probe)
        found = Peaks(*objective.rows.fold(task, passes.larger, objective.layout.reader.plan))
        apart = (Box.of(self.root) @ self.shapes.along - root).size
        error = norm((own.working + own.shift) @ apart) + self.shapes.turn * self.peaks.length
        return found.length + error, found.length_error + error

    def _se_error(self, spent: float, error: float) -> float:
        """A standard error is σ·‖z‖, to within a factor 1/√(1 ± δ)."""
        if (scale := self.fit.scale) is None:
            return math.nan
        sigma, miss, totals = math.sqrt(scale), 0.0, self.totals
        if not self.fit.model.distribution.known_scale:
            freedom = self.fit.objective.n - self.fit.system.root.shape[1] + spent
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
        return float(sigma * length_error + factor * longest + FLOOR)

    def bounds(self, new: Rows | None = None) -> Bounds:
        """The certificate, with that of the predictions at `new` rows."""
        error, gap = _finite(self._mean_error(self.peaks)), _finite(self._objective_gap())
        if error is None or gap is None:
            raise Unproven("the bounds overflow")
        spent, doubt = self._spent()
        edf = self.fit.system.root.shape[1] - spent
        edf_error = _finite(abs(self.fit.edf - edf) + doubt + 2 * EPSILON * abs(edf) + FLOOR)
        predicted = None if new is None else self.predicted_error(new)
        return Bounds(error, gap, edf_error, _finite(self._se_error(spent, doubt)), predicted)


def prove(
    fit: Fit, new: Rows | None = None, as_solved: bool = False, rule: Rule | None = None
) -> tuple[Bounds | str, Proof | None]:
    """`certify`, with the proof itself, which can bound more predictions."""
    with np.errstate(all="ignore"):
        try:
            proof = Proof(fit, as_solved, rule)
            return proof.bounds(new), proof
        except Unproven as reason:
            return str(reason), None


def certify(fit: Fit, new: Rows | None = None, as_solved: bool = False) -> Bounds | str:
    """The certificate of a fit and of its predictions at `new` rows, or why none can be proven."""
    return prove(fit, new, as_solved)[0]
