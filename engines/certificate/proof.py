"""From the evidence of one pass to bounds on a fit's errors.

Write the coefficients as θ + Kφ, for the computed θ and root K of H⁻¹. Let g be half the gradient
at φ = 0, and let half the Hessian be at least γI wherever ‖φ‖ ≤ ρ. If ‖g‖ < γρ/2, that ball holds
exactly one minimiser, at ‖φ‖ ≤ ‖g‖/γ. There KᵀHK is within δ of the identity, which brackets each
variance and the EDF. docs/mathematics.md gives the argument in full.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic import roots
from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.arithmetic.roots import AnyRoot
from exactgam.engines.certificate import columns, evidence, formulas
from exactgam.engines.certificate.balls import TINY
from exactgam.engines.certificate.boxes import (
    ILL_CONDITIONED,
    SMALL,
    Box,
    Unproven,
    norm,
    require,
)
from exactgam.engines.certificate.columns import at_a_row
from exactgam.engines.certificate.evidence import FLOOR, SLACK, SUM_ERROR, Peaks, Probe, Totals
from exactgam.engines.certificate.hessians import Frame, Whitened
from exactgam.engines.certificate.null_space import least_nullity
from exactgam.engines.certificate.shapes import Inequalities
from exactgam.engines.certificate.terms import values
from exactgam.engines.certificate.terms.enclosure import Enclosure, enclose
from exactgam.engines.data import passes
from exactgam.engines.data.rows import Rows
from exactgam.engines.design.pieces import Table
from exactgam.engines.design.thin_plate import Construction
from exactgam.engines.fitting import Fit
from exactgam.engines.solvers.error_bound import Sums
from exactgam.engines.solvers.shapes import Face
from exactgam.result import Certificate

_MOST_DENSE = 2000
"""With shapes or a null space the proof is dense, even where the fit has eliminated a factor."""

_SCORE_ERROR = 2.0**-74
"""The error of Σsb in doubles, against Σ|s| times the bound on the term of b: see `cpu_sums`."""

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


class _Roughness(NamedTuple):
    """The computed √D·v, and how far the root of the exact penalty is from one near D, there."""

    values: Floats
    spill: float


def _frame(fit: Fit, rule: Rule | None) -> Frame:
    """K, whose columns must be all but those of a null space that the terms account for."""
    system, layout = fit.system, fit.objective.layout
    shaped = any(getattr(term, "shape", None) for term in fit.model.terms)
    small = not layout.groups or layout.size <= _MOST_DENSE
    require(small or not shaped, f"a shape stands beside over {_MOST_DENSE:,} coefficients")
    frame = Frame((system.whole if isinstance(system, Face) else system).root, shaped)
    dropped = fit.objective.coordinates.size - frame.rank
    require(small or not dropped, f"it is singular, and has over {_MOST_DENSE:,} coefficients")
    require(
        not dropped or dropped <= least_nullity(layout),
        "the problem is singular, or within rounding of it, and not by its terms alone",
    )
    return Frame(rule(frame.thin)) if rule and not frame.groups else frame


class Proof:
    """The minimiser is at ‖φ‖ ≤ `distance`, and there ‖KᵀHK − I‖ ≤ `delta`.

    Standard errors come from the raw root `shown`, by default `Fit.raw_root`. If that has been
    moved by a `rule`, the rule must be given too.
    """

    def __init__(self, fit: Fit, shown: AnyRoot | None = None, rule: Rule | None = None) -> None:
        _check_kind(fit)
        objective, self.frame = fit.objective, _frame(fit, rule)
        coordinates, layout = objective.coordinates, objective.layout
        self.fit, self.theta = fit, to_double_double(fit.solution.theta)
        self.root, self.raw_root = self.frame.thin, coordinates.to_raw(self.frame.thin)
        self.shown = roots.thin(fit.raw_root() if shown is None else shown)
        self.comparable = not (rule and self.frame.groups)
        self.extent = values.extent(layout, objective.rows, objective.all_rows <= _FEW_ROWS)
        self.enclosures = _enclosures(fit, self.extent)
        errors = [0.0, *(own.error for own in self.enclosures)]
        # D sums the penalties' diagonals, and √D·v is taken in doubles.
        terms = int(np.count_nonzero(coordinates.penalties, axis=0).max(initial=0))
        self.form_error = float(np.max(errors)) + (terms + 16) * EPSILON
        self.shrinkage, self.roughness = self._rough(self.root), self._rough(self.theta)
        self.columns = own = columns.columns_of(fit, self.enclosures, self.extent)
        self.leverage = at_a_row(own.working, self.root.hi, coordinates.groups)
        self.sum_error = 2 * own.error + (objective.all_rows + 8 * layout.size + 1024) * DD_EPSILON
        require(self.sum_error + self.form_error + objective.all_rows * EPSILON < SMALL)
        alike = self.comparable and not fit.on_face and self.shown.shape == self.raw_root.shape
        task = partial(evidence.gather, self._probe(own, self.root, self.shown if alike else None))
        found = objective.rows.fold(task, evidence.Evidence.merge, layout.compact_reader.plan)
        self.totals, self.peaks = Totals(*found.totals.hi), Peaks(*found.peaks)
        self.comparable = alike or fit.on_face
        self._locate(found)

    def _rough(self, vectors: DoubleDouble) -> _Roughness:
        spills = [np.zeros(int(self.fit.model.intercept)), *(own.spill for own in self.enclosures)]
        found = (np.sqrt(self.fit.system.penalty) * vectors.hi.T).T
        return _Roughness(found, norm(np.concatenate(spills) @ abs(vectors.hi)))

    def _probe(self, own: columns.Columns, root: DoubleDouble, shown: Numbers | None) -> Probe:
        """The probe of ‖z‖ for a thin root, with the raw one that is `shown` in its place."""
        fit, objective = self.fit, self.fit.objective
        coordinates, layout = objective.coordinates, objective.layout
        working = partial(at_a_row, groups=coordinates.groups)
        raw = partial(at_a_row, groups=layout.groups)
        require(
            own.in_range(working(own.working, root.hi)),
            "some numbers are too large or too small for a proof in double-double",
        )
        require(own.error < SMALL)
        exact = coordinates.to_raw(self.theta)
        raw_root = self.raw_root if root is self.root else coordinates.to_raw(root)
        errors, precise = own.error * own.working + own.shift, objective.precise
        drift = working(own.shift, root.hi) + raw(own.drift, raw_root.hi)
        rough, shown = raw(own.rough, raw_root.hi), raw_root.hi if shown is None else shown
        in_doubles, spread = isinstance(shown, np.ndarray), shown
        leak = working(errors, root.hi) + raw(own.drift, raw_root.hi) + in_doubles * rough
        leak += raw(own.raw, (raw_root - shown).hi)
        if in_doubles and (not self.frame.groups or shown.shape[0] == shown.shape[1]):
            spread = shown @ shown.T
        lengths = np.maximum(*(np.linalg.norm(to_double(k), axis=1) for k in (shown, raw_root)))
        roundings = root.shape[1] + 2 * own.steps + len(layout.reader.plan.slots) ** 2 + 16
        blur = working(errors, self.theta.hi) + raw(own.drift, exact.hi)
        return Probe(
            objective.response,
            layout.compact_reader,
            columns.support(layout),
            objective.gaussian,
            exact=exact,
            blur=SLACK * blur + FLOOR,
            used=fit.predictor.coefficients,
            evaluation=own.evaluation,
            spread=spread,
            sizes=np.column_stack([sizes := own.raw * lengths, sizes * own.grain * (not precise)]),
            rounding=roundings * EPSILON,
            leak=SLACK * leak + FLOOR,
            precise=precise,
            drift=SLACK * (drift + (not precise) * rough) + FLOOR,
            gaps=tuple(
                (*gap[:3], *(SLACK * raw(gap.drift, c.hi) for c in (exact, raw_root)))
                for gap in own.gaps
            ),
        )

    def _form_doubt(
        self, left: float, left_spill: float, right: float, right_spill: float
    ) -> float:
        """How far uᵀPv is from the product of two `_Roughness`, given their norms and spills."""
        crossed = left * right_spill + left_spill * (right + right_spill)
        return self.form_error * left * right + crossed

    def _sums_error(self, sums: Sums) -> float:
        """What summing in doubles adds to the error of KᵀGK, as a sum of singular values."""
        if self.fit.objective.precise:
            return 0.0
        return float(sums._errors[1] @ (self.raw_root.hi**2).sum(axis=1))

    def _whitened(self, gram: DoubleDouble, weight: float) -> tuple[Whitened, float]:
        """Kᵀ(G + D)K for weights whose sizes sum to `weight`, and the error of that product."""
        found, (shrinkage, spill) = self.frame.whiten(gram, self.fit.system.penalty), self.shrinkage
        error = self.sum_error * (weight * self.leverage**2 + norm(shrinkage) ** 2)
        return found, error + spill * (
            2 * min(norm(shrinkage), _PART) + spill
        ) + 2 * EPSILON * found.norm()

    def _curvature(self, found: evidence.Evidence) -> tuple[float, float, float]:
        """The least and the greatest eigenvalue of half the Hessian at φ = 0, and its slope."""
        totals, objective = self.totals, self.fit.objective
        quadratic = objective.first if objective.gaussian else None
        sums = quadratic.sums if quadratic else self._sums(found.products[1:])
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
        return Sums(objective.coordinates, half, objective._on_gpu, objective.n)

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
        error += self._form_doubt(min(norm(shrinkage), _PART), spill, size, own)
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
            extent = np.maximum(self.extent, values.extent(layout, rows, few=False))
            try:
                probe = self._probe(
                    columns.columns_of(self.fit, self.enclosures, extent), self.root, None
                )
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
        trace, size = math.fsum((shrinkage**2).sum(axis=1)), norm(shrinkage)
        doubt = (
            self._form_doubt(size, spill, size, spill) + (shrinkage.shape[1] + 2) * EPSILON * trace
        )
        most, top = trace + doubt, 1 + self.delta
        error = most * self.stretch + min(most, math.sqrt(most * top)) * self.misfit
        return trace, SLACK * (doubt + (error + min(most, top) * self.swing) / (1 - self.delta))

    def _lengths(self) -> tuple[float, float]:
        """A bound on ‖z‖ for the root that standard errors come from, and one on its error."""
        if not (self.shapes and self.fit.on_face):
            return self.peaks.length, self.peaks.length_error
        objective, own = self.fit.objective, self.columns
        root = Box.of(self.root) @ self.shapes.along
        task = partial(evidence.peaks, self._probe(own, root.mid, self.shown))
        found = Peaks(*objective.rows.fold(task, passes.larger, objective.layout.reader.plan))
        error = norm((own.working + own.shift) @ root.rad) + self.shapes.turn * self.peaks.length
        return found.length + error, found.length_error + error

    def _se_error(self, spent: float, error: float) -> float:
        """A standard error is σ·‖z‖, to within a factor 1/√(1 ± δ)."""
        if (scale := self.fit.scale) is None or not self.comparable:
            return math.nan
        sigma, miss, totals = math.sqrt(scale), 0.0, self.totals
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
        return float(sigma * length_error + factor * longest + FLOOR)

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


def certify(fit: Fit, new: Rows | None = None, as_solved: bool = False) -> Bounds | str:
    """The certificate of a fit and of its predictions at `new` rows, or why none can be proven."""
    found = prove(fit, new)[0]
    shared = not (as_solved or fit.system.null is None)
    return replace(found, se_error=None) if shared and isinstance(found, Bounds) else found
