"""A library's answers beside the proven ones."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from exactgam.auditing.arrays import Floats, dense
from exactgam.auditing.fit_file import FitFile
from exactgam.auditing.outcome import Grade, Quantity, Right
from exactgam.auditing.solving.coordinates import SINGULAR, Confounding
from exactgam.auditing.solving.observations import Observations
from exactgam.auditing.solving.proof import Enclosed, Truth, exactly
from exactgam.auditing.solving.rounding import UNIT

TOLERANCE = 1e-3
"""The error that passes: this share of a standard error, or of the value itself."""

_PERFECT = 1e-10
"""Residuals this small beside y are rounding, and give no standard errors to measure in."""


@dataclass(frozen=True)
class Grader:
    """Grades one fit file. `digits` asks for that many, beside the usual tolerance."""

    fit: FitFile
    rows: Observations
    truth: Truth
    eta: Floats
    digits: int | None

    @cached_property
    def scale(self) -> Enclosed | None:
        """The right scale. None where the fit is perfect or leaves no degree of freedom."""
        if self.fit.known_scale:
            return exactly(np.array([self.fit.known_scale]))
        rows, spare = self.rows, len(self.eta) - self.truth.edf
        weights = rows.w * next(rows.likelihood.fisher(self.eta))
        rounding = (100 * UNIT) ** 2 * float(weights @ self.eta**2)
        if not (spare > 1e-6 and self.truth.pearson > rounding):
            return None
        return Enclosed.of([self.truth.pearson / spare])

    @cached_property
    def standard_errors(self) -> Enclosed | None:
        """The right standard errors of η."""
        return self.scale and self.truth.variances.times(self.scale).root()

    @cached_property
    def right(self) -> Right:
        truth, errors = self.truth, self.standard_errors
        return Right(
            truth.coefficients.mid.tolist(),
            truth.fitted.mid.tolist(),
            errors and errors.mid.tolist(),
            float(truth.edf),
            self.scale and float(self.scale.mid[0]),
        )

    @cached_property
    def predicted(self) -> Floats | None:
        """The means that the library's coefficients give."""
        theta, link = self.fit.answers.coefficients, self.rows.likelihood.link
        return None if theta is None else link.mean(self.rows.predictor(theta))

    @cached_property
    def found_fitted(self) -> Floats:
        fitted = self.fit.answers.fitted
        found = self.predicted if fitted is None else fitted[self.rows.rows]
        assert found is not None
        return found

    @cached_property
    def found_standard_errors(self) -> Floats | None:
        answers = self.fit.answers
        if answers.standard_errors is not None:
            return answers.standard_errors[self.rows.rows]
        if answers.covariance is None:
            return None
        return np.sqrt(np.maximum(self.rows.variances(dense(answers.covariance)), 0))

    @cached_property
    def _mean_errors(self) -> Floats | None:
        """The standard errors of the means.

        Libraries clip a mean a little inside its range. The errors have a floor that allows for it.
        """
        if self.standard_errors is None:
            return None
        mean, slope = self.truth.fitted.mid, next(self.rows.likelihood.link.slopes(self.eta))
        floor = 1e-12 * np.ptp(mean) + 8 * UNIT * abs(mean).max()
        errors: Floats = np.maximum(self.standard_errors.mid * abs(slope), floor / TOLERANCE)
        return errors

    def distance(self, means: Floats, others: Floats) -> float:
        """How far apart two sets of means are at most, in standard errors."""
        unit = self._mean_errors
        unit = abs(self.truth.fitted.mid).max() * _PERFECT / TOLERANCE if unit is None else unit
        return float(np.nan_to_num(abs(means - others) / unit, nan=math.inf).max())

    def _grade(self, found: Floats, right: Enclosed, size: Floats, unit: Floats | None) -> Grade:
        """Digits are counted against `size`. The tolerance is a share of `unit`, or of `size`."""
        error = np.nan_to_num(abs(found - right.mid), nan=math.inf, posinf=math.inf)
        least, most = error - right.rad, error + right.rad
        allowed = TOLERANCE * (size if unit is None else unit)
        if self.digits:
            allowed = np.minimum(allowed, size * 10.0**-self.digits)
        shares = most / (size if unit is None else unit)
        worst = int(np.argmax(shares))
        return Grade(
            "wrong"
            if (least > allowed).any()
            else "right"
            if (most <= allowed).all()
            else "undecided",
            float(np.clip(-np.log10((most / size).max()), 0, 16)) + 0.0,
            float(shares[worst]),
            unit is not None,
            float(found[worst]),
            float(right.mid[worst]),
        )

    def _vector(self, found: Floats, right: Enclosed, size: Floats, unit: Floats | None) -> Grade:
        """Grade a vector in the standard errors `unit`. If there are none, only rounding passes."""
        if unit is not None:
            return self._grade(found, right, size, unit)
        grade = self._grade(found, right, size, size * _PERFECT / TOLERANCE * 100)
        return replace(
            grade, error=grade.error * _PERFECT / TOLERANCE * 100, in_standard_errors=False
        )

    def fit_grades(self, confounded: Confounding) -> dict[Quantity, Grade]:
        """The grades of the fitted values and, if there are any, of the coefficients."""
        right, theta = self.truth.fitted, self.fit.answers.coefficients
        size = np.full(len(self.eta), abs(right.mid).max() or 1.0)
        fitted = self._vector(self.found_fitted, right, size, self._mean_errors)
        if theta is None:
            return {"fitted": fitted}
        return {"fitted": fitted, "coefficients": self._coefficients(theta, confounded)}

    def _coefficients(self, theta: Floats, confounded: Confounding) -> Grade:
        """Digits are counted as if every column of the design had the same length."""
        kept, lengths, (mid, rad) = confounded.kept, confounded.lengths, self.truth.coefficients
        # The confounded directions are known only to within the threshold that found them.
        rad = rad + SINGULAR * (abs(theta * lengths)[confounded.fixed]).sum() / lengths
        size = (abs(mid * lengths).max() or 1.0) / lengths[kept]
        unit = self.scale and np.sqrt(self.scale.mid * self.truth.coefficient_variances[kept])
        # A huge λ leaves a coefficient a standard error that is below any library's rounding.
        unit = None if unit is None else np.maximum(unit, size * _PERFECT / TOLERANCE)
        return self._vector(
            confounded.canonical(theta)[kept], Enclosed(mid[kept], rad[kept]), size, unit
        )

    def relative(self, found: Floats | float, right: Enclosed) -> Grade:
        """For values that are each measured against themselves."""
        size = np.maximum(abs(right.mid), max(abs(right.mid).max() * 1e-12, 1e-100))
        return self._grade(np.atleast_1d(found), right, size, None)

    def statistics(self) -> dict[Quantity, tuple[Floats | float, Enclosed]]:
        """The standard errors, EDF and scale that the library gave, each with its right value."""
        answers = self.fit.answers
        pairs: dict[Quantity, tuple[Floats | float | None, Enclosed | None]] = {
            "standard_errors": (self.found_standard_errors, self.standard_errors),
            "edf": (answers.edf, Enclosed.of([self.truth.edf])),
            "scale": (answers.scale, None if self.fit.known_scale else self.scale),
        }
        return {k: (a, b) for k, (a, b) in pairs.items() if a is not None and b is not None}
