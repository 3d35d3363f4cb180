"""Why an answer is wrong. A cause is named only if a fit with that fault gives the same answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh

from exactgam.auditing.arrays import Floats, dense
from exactgam.auditing.grading import TOLERANCE, Grader
from exactgam.auditing.outcome import Finding, Grade, Quantity, listed, percent
from exactgam.auditing.solution import Solution
from exactgam.auditing.solving import coordinates, newton
from exactgam.auditing.solving.newton import Objective, Point
from exactgam.auditing.solving.penalties import Roots

_EXPLAINED = 1e-2
"""A fault must leave no more than this share of the error that it is to explain."""

_MOST_ITERATES = 8

Suspect = tuple[Finding, Objective, Floats | None]
"""A fault, with the objective and the space of coefficients that it would lead to."""


@dataclass(frozen=True)
class Diagnosis:
    """The search for the causes of one fit's errors."""

    solution: Solution
    grader: Grader
    point: Point

    def _explains(self, means: Floats) -> bool:
        found, distance = self.grader.found_fitted, self.grader.distance
        return distance(found, means) <= _EXPLAINED * min(distance(found, self.point.mean), 1)

    def _dropped(self, theta: Floats) -> Iterator[Suspect]:
        fit, confounded = self.solution.fit, self.solution.confounded
        sizes, rank = abs(theta) * confounded.lengths, len(confounded.kept)
        used = sizes > 1e-6 * max(sizes.max(), abs(self.point.theta * confounded.lengths).max())
        if 0 < used.sum() < rank:
            names = listed(self.solution.labels(~used / confounded.lengths))
            text = f"it dropped {len(used) - used.sum()} of the {len(used)} columns, from {names}, "
            text += "though the data determine them."
            yield (
                Finding("dropped_columns", text + self._units()),
                self.point.objective,
                np.eye(len(used))[:, used],
            )
        if (
            fit.answers.covariance is not None
            and np.isfinite(v := dense(fit.answers.covariance)).all()
        ):
            values, vectors = eigh(v * confounded.lengths * confounded.lengths[:, None])
            space = vectors[:, values > 1e-13 * values[-1]] / confounded.lengths[:, None]
            if 0 < space.shape[1] < rank:
                text = f"it took the rank for {space.shape[1]}, where it is {rank}."
                yield Finding("lost_rank", text + self._units()), self.point.objective, space

    def _units(self) -> str:
        """Advice, if one column is so much longer than the others that it may have hidden them."""
        lengths = self.solution.confounded.lengths
        if (ratio := lengths.max() / np.median(lengths)) < 1e5:
            return ""
        label = self.solution.fit.label_of(int(lengths.argmax()))
        return f" The column of {label} is {ratio:.0e} times as large as most: rescale it."

    def _penalties(self, theta: Floats) -> Iterator[Suspect]:
        """Suspect another λ, or an added ridge.

        Either fault would leave the true objective with a gradient of known form at the library's
        θ. So its size is estimated by regressing the actual gradient on that form.
        """
        fit, objective = self.solution.fit, self.point.objective
        if (there := newton.expand(objective, theta)) is None:
            return
        roots, basis, count = objective.roots, there.objective.basis, len(objective.lambdas)
        root = roots.weighted(objective.lambdas)
        owned = np.equal.outer(roots.owner, np.arange(count))
        pulls = basis.T @ (root.T @ (owned * (root @ theta)[:, None]))

        def amounts(causes: Floats) -> Floats | None:
            """That regression. None unless it fits well, with 3 or more residual dimensions."""
            found = np.linalg.lstsq(causes, there.descent, rcond=None)[0].astype(float)
            left = np.linalg.norm(there.descent - causes @ found) / np.linalg.norm(there.descent)
            return found if left < 0.1 and len(causes) >= causes.shape[1] + 3 else None

        groups = [*np.eye(count)[:, :, None], np.ones((count, 1)), np.eye(count)] if count else []
        for group in groups:
            if (found := amounts(pulls @ group)) is not None and (
                factors := 1 + group @ found
            ).min() >= 0:
                changes = [
                    f"{factor:.5g} times the stated one on {fit.label_of(penalty.first)}"
                    for factor, penalty in zip(factors, fit.penalties, strict=True)
                    if abs(factor - 1) > 1e-5
                ]
                text = f"it is the fit for another λ: {listed(changes)}."
                yield (
                    Finding("other_lambda", text),
                    replace(objective, lambdas=objective.lambdas * factors),
                    None,
                )
        for on, name in ((np.ones(len(theta)), "every"), (root.any(0), "each penalised")):
            if (found := amounts(basis.T @ (on * theta)[:, None])) is not None and found[0] > 0:
                rows = np.vstack([roots.rows, np.diag(on).astype(float)])
                ridged = Roots(rows, np.append(roots.owner, [count] * len(theta)), rows)
                changed = replace(
                    objective, roots=ridged, lambdas=np.append(objective.lambdas, found)
                )
                yield (
                    Finding("ridge", f"it adds a ridge of {found[0]:.4g} to {name} coefficient."),
                    changed,
                    None,
                )

    def _inputs(self) -> Iterator[Suspect]:
        objective, rows = self.point.objective, self.solution.rows
        if np.any(rows.w != 1):
            changed = replace(objective, rows=replace(rows, w=np.ones_like(rows.w)))
            yield Finding("weights_ignored", "it ignores the weights."), changed, None
        if rows.offset.any():
            changed = replace(objective, rows=replace(rows, offset=np.zeros_like(rows.offset)))
            yield Finding("offset_ignored", "it ignores the offset."), changed, None

    def _stopped_early(self) -> Finding | None:
        """Whether the fit is an iterate of Fisher scoring from one of the usual starts."""
        rows, objective = self.solution.rows, self.point.objective
        space = np.eye(len(self.point.theta))[:, self.solution.confounded.kept]
        starts = [rows.y, rows.y + 0.1, (rows.y + rows.y.mean()) / 2]
        if self.solution.fit.distribution.trials:
            starts = [(rows.w * rows.y + 0.5) / (rows.w + 1), (rows.y + 0.5) / 2]
        link = rows.likelihood.link
        for eta in map(link.link, starts):
            for steps in range(1, _MOST_ITERATES + 1):
                if not (np.isfinite(eta).all() and rows.likelihood.room(eta).min() > 0):
                    break
                model, penalty = (
                    coordinates.working_model(rows, eta),
                    objective.roots.weighted(objective.lambdas),
                )
                eta = rows.predictor(coordinates.whitening(model, penalty, space)[1])
                if self._explains(link.mean(eta)):
                    return Finding("early_stopping", f"it stopped early, at step {steps} of IRLS.")
                if self.grader.distance(link.mean(eta), self.point.mean) < TOLERANCE / 10:
                    break
        if self.solution.fit.answers.converged is False:
            return Finding("early_stopping", "the library itself says that it did not converge.")
        return None

    def _other_problem(self) -> Finding | None:
        theta = self.solution.fit.answers.coefficients
        families = [self._inputs()]
        if theta is not None and np.isfinite(theta).all():
            families = [self._dropped(theta), *families, self._penalties(theta)]
        for finding, objective, space in (suspect for family in families for suspect in family):
            if (other := self.solution.refit(objective, space)) and self._explains(other.mean):
                return finding
        return self._stopped_early()

    def _consistent(self) -> bool:
        """Whether the library's fitted values are those that its coefficients give."""
        predicted = self.grader.predicted
        return (
            predicted is None
            or self.grader.distance(predicted, self.grader.found_fitted) <= TOLERANCE
        )

    def _other_design(self) -> Finding:
        text = "its fitted values are not the design times its coefficients."
        found, right = (len(np.unique(v)) for v in (self.grader.found_fitted, self.point.mean))
        if found > 0.9 * right:
            return Finding("other_design", text)
        text += f" They take {found:,} values in place of {right:,}, as when x is binned."
        return Finding("binning", text)

    def _altered_coefficients(self, theta: Floats) -> Finding:
        change = self.solution.confounded.canonical(theta) - self.point.theta
        spread = np.sqrt(self.grader.truth.coefficient_variances * (self.grader.right.scale or 1))
        off = np.flatnonzero(~(abs(change) <= TOLERANCE * spread) & (spread > 0))
        names = listed(list(dict.fromkeys(map(self.solution.fit.label_of, off.tolist()))))
        text = f"its fitted values are right, but the coefficients of {names} do not give them."
        ratios = change[off] / self.point.theta[off]
        if len(off) and np.ptp(ratios) < _EXPLAINED * abs(ratios[0]):
            text += f" They are {1 + np.median(ratios):.5g} times what they should be."
        return Finding("altered_coefficients", text)

    def _covariance(self, grades: dict[Quantity, Grade], right_errors: Floats) -> Finding | None:
        """Whether every variance is off by one factor."""
        errors = self.grader.found_standard_errors
        assert errors is not None
        ratios = (errors[right_errors > 0] / right_errors[right_errors > 0]) ** 2
        ratio, scale = float(np.median(ratios)), grades.get("scale")
        close = _EXPLAINED * abs(ratio - 1)
        if not np.ptp(ratios) < close:
            return None
        if scale and abs(scale.found / scale.right - ratio) < close:
            text = f"its scale is off by {percent(abs(ratio - 1))}, and its covariance with it."
            return Finding("wrong_scale", text)
        text = f"its covariance is {ratio:.5g} times what it should be."
        return Finding("scaled_covariance", text)

    def cause(self, grades: dict[Quantity, Grade], right_errors: Floats | None) -> Finding | None:
        """`right_errors` are the standard errors under the library's own conventions."""
        wrong = {key for key, grade in grades.items() if grade.verdict == "wrong"} - {"criterion"}
        moved = self.grader.distance(self.grader.found_fitted, self.point.mean) > TOLERANCE / 1000
        if moved and wrong & {"fitted", "coefficients", "edf"} and (found := self._other_problem()):
            return found
        if "fitted" in wrong:
            return None if self._consistent() else self._other_design()
        theta = self.solution.fit.answers.coefficients
        if "coefficients" in wrong and theta is not None and not self._consistent():
            return self._altered_coefficients(theta)
        if "standard_errors" not in wrong or right_errors is None:
            return None
        alone = Finding(
            "wrong_covariance", "its fit is right, but its covariance is not that fit's."
        )
        return self._covariance(grades, right_errors) or (alone if len(wrong) == 1 else None)
