"""Other definitions of the EDF, the scale and the covariance, and which of them a library follows.

These values are in doubles. They are compared with a library's only after the proven ones.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from exactgam.auditing.arrays import Floats
from exactgam.auditing.fit_file import Convention
from exactgam.auditing.solution import Solution
from exactgam.auditing.solving.criteria import Judge, ScaleProfile
from exactgam.auditing.solving.newton import Point
from exactgam.auditing.solving.observations import Observations

MEANINGS: dict[Convention, str] = {
    "observed_information": "it uses the observed information in place of Fisher's",
    "observed_hessian": "its H has the observed information, and its G has Fisher's",
    "observed_edf": "its EDF has the observed information in G, and Fisher's in H",
    "frequentist_covariance": "its covariance is the frequentist scale·H⁻¹GH⁻¹",
    "fletcher_scale": "its scale is Fletcher's correction of Pearson's",
    "deviance_scale": "its scale is the deviance over n − EDF",
    "reml_scale": "its scale is the one that minimises REML",
    "ml_scale": "its scale is the one that minimises ML",
    "working_scale": "its scale is that of the working model at the observed weights",
    "count_zero_weights": "it counts rows of zero weight in n",
    "frequency_weights": "it takes a weight for a number of repeated rows",
}

_CERTAIN = 1e-6
"""A definition that the library does not declare is named only if it agrees this closely."""

_SAMPLE = 500


class Reading(NamedTuple):
    """A set of conventions: one for each part of the definitions, or None for exactgam's own."""

    information: Convention | None = None
    scale: Convention | None = None
    rows: Convention | None = None
    covariance: Convention | None = None

    def bearing_on(self, quantity: str) -> list[Convention]:
        """The choices that the EDF, the scale or the standard errors depend on."""
        return list(filter(None, self[: {"edf": 1, "scale": 3}.get(quantity, 4)]))


@dataclass(frozen=True)
class Readings:
    """A minimiser's statistics under any reading."""

    solution: Solution
    point: Point

    def _matrices(self, reading: Reading) -> tuple[Floats, Floats]:
        """H⁻¹ and G."""
        point, name = self.point, reading.information
        inner = point.observed if name in ("observed_information", "observed_hessian") else None
        outer = point.observed if name in ("observed_information", "observed_edf") else point.fisher
        return self._observed_inverse if inner is not None else np.eye(len(outer)), outer

    @cached_property
    def _observed_inverse(self) -> Floats:
        return np.asarray(np.linalg.inv(self.point.observed + self.point.penalty), np.float64)

    def edf(self, reading: Reading) -> float:
        return float(np.vdot(*self._matrices(reading)))

    def covariance(self, reading: Reading) -> Floats:
        """The covariance of φ, for a scale of 1."""
        inverse, gram = self._matrices(reading)
        return np.asarray(inverse @ gram @ inverse if reading.covariance else inverse, float)

    def scale(self, reading: Reading) -> float:
        fit, rows, point = self.solution.fit, self.solution.rows, self.point
        if fit.known_scale:
            return fit.known_scale
        counts = {"count_zero_weights": len(fit.response), "frequency_weights": rows.w.sum()}
        spare = np.float64(counts.get(reading.rows or "", len(rows.y)) - self.edf(reading))
        match reading.scale:
            case None:
                return float(point.pearson / spare)
            case "deviance_scale":
                return float(point.deviance / spare)
            case "fletcher_scale":
                return float(point.pearson / spare / (1 + self._skewness(reading.rows)))
            case "working_scale":
                score, weight = islice(rows.likelihood.derivatives(rows.y, point.eta), 2)
                return float(rows.w @ (score**2 / weight) / spare)
        spared = Judge(fit, point, self.solution.confounded).spared
        spared *= reading.scale == "reml_scale"
        repeats = reading.rows == "frequency_weights"
        return ScaleProfile(fit, rows, point.value, spared, repeats).best()

    def _skewness(self, count: Convention | None) -> float:
        """The mean of V′(μ)(y − μ)/V(μ), kept above −0.9. See Fletcher (2012)."""
        rows, eta = self.solution.rows, self.point.eta
        if count == "count_zero_weights":
            rows = Observations.of(self.solution.fit, rows.progress, zero_weights=True)
            eta = rows.predictor(self.point.theta)
        # V = (dμ/dη)²/w for the Fisher weight w, and so V′/V follows from their slopes in η.
        link = rows.likelihood.link
        weight, change = islice(rows.likelihood.fisher(eta), 2)
        slope, curvature = islice(link.slopes(eta), 2)
        terms = (2 * curvature / slope - change / weight) * (rows.y - link.mean(eta)) / slope
        weights = rows.w if count == "frequency_weights" else None
        return max(-0.9, float(np.average(terms, weights=weights)))

    def variances(self, reading: Reading, rows: Observations) -> Floats:
        """The variance of η at some rows, for a scale of 1."""
        return rows.variances(self.covariance(reading), self.point.objective.basis)

    def _candidates(self, allowed: set[Convention]) -> list[Reading]:
        fit, rows = self.solution.fit, self.solution.rows
        names = [name for name in MEANINGS if name in allowed]
        information = [
            n for n in names if n.startswith("observed") and not rows.likelihood.canonical
        ]
        scales = [n for n in names if n.endswith("scale") and not fit.known_scale]
        counts = [n for n in names if n.endswith("weights") and not fit.known_scale]
        counts = [] if fit.weights is None else counts
        covariances = [n for n in names if n.endswith("covariance")]
        parts = ([None, *part] for part in (information, scales, counts, covariances))
        return [Reading(*choices) for choices in product(*parts)]

    def recognise(self, standard_errors: Floats | None) -> Reading:
        """The reading that the library's answers follow best. A simpler one wins a near tie."""
        fit, rows = self.solution.fit, self.solution.rows
        sample = rows.take(places := rows.spread(_SAMPLE))
        variances = cache(
            lambda information, covariance: self.variances(
                Reading(information, None, None, covariance), sample
            )
        )

        @cache
        def errors(reading: Reading) -> list[float]:
            scale = self.scale(reading)
            pairs = [(fit.answers.edf, self.edf(reading)), (fit.answers.scale, scale)]
            ratios = [np.float64(found) / right for found, right in pairs if found is not None]
            if standard_errors is not None:
                right = np.sqrt(scale * variances(reading.information, reading.covariance))
                ratios.append(standard_errors[places][right != 0] / right[right != 0])
            return [float(np.nan_to_num(abs(r - 1), nan=1).max(initial=0)) for r in ratios]

        def misfit(reading: Reading) -> float:
            return sum(math.log(e + _CERTAIN / 10) for e in errors(reading)) + len(
                list(filter(None, reading))
            )

        if max(errors(Reading()), default=0) < _CERTAIN / 10:
            return Reading()
        best = min(self._candidates(set(fit.conventions)), key=misfit)
        if max(errors(best)) < 100 * _CERTAIN:
            return best
        certain = [r for r in self._candidates(set(MEANINGS)) if max(errors(r)) < _CERTAIN]
        return min([best, *certain], key=misfit)
