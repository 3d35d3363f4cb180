"""Checks of what is reported beside the fitted values. They judge every case that has it."""

import math
from copy import copy
from dataclasses import replace

from exactgam.conformance.cases.regimes import regimes
from exactgam.conformance.cases.sketch import Recipe
from exactgam.conformance.checks.check import FIT, Check, Judge, agrees
from exactgam.conformance.checks.fits import ONE_SMOOTH, OTHER_FAMILY, TRIALS, TWO_SMOOTHS, ZEROS
from exactgam.conformance.grading.diagnosis import Suspects
from exactgam.conformance.grading.grade_reply import Trial
from exactgam.conformance.grading.grades import Grade, worst
from exactgam.conformance.grading.scales import Scales

_WEIGHTED: Recipe = {"weights": ("whole", "decimal")}
_STATISTICS: tuple[Recipe, ...] = (
    {},
    _WEIGHTED,
    {"zeros": ZEROS[:3]},
    OTHER_FAMILY,
    {"y_shift": (1e6, 1e9)},
)
_BEYOND = ("outside", "outside", "far")


def _predicted(outside: bool) -> Judge:
    def judge(trial: Trial) -> Grade | None:
        if trial.reply.predicted is None:
            return None
        beyond = "extrapolation" in regimes(trial.truth.problem)
        return trial.grade("predicted") if beyond == outside else None

    return judge


def _coefficients(trial: Trial) -> Grade | None:
    declared = trial.description.capabilities.coefficients
    return trial.grade("coefficients") if declared else None


def _concurvity(trial: Trial) -> Grade | None:
    # The index depends on the rank of a design, which doubles cannot tell in these regimes.
    unclear = {"wide", "near_ties", "near_concurvity", "shifted_x"}
    if trial.reply.concurvity is None or unclear & set(regimes(trial.truth.problem)):
        return None
    return trial.grade("concurvity")


def _other_ways(trial: Trial) -> Grade | None:
    grades: list[Grade | None] = []
    for name, fitted in trial.reply.other_ways.items() if not trial.chooses_lambdas else ():
        # Only known faults may explain another route, since a search would fit one by chance.
        route = copy(trial)
        route.suspects = Suspects(set(trial.suspects.names), exhaustive=False)
        grade = route.grade("fitted", [math.nan if value is None else value for value in fitted])
        if grade and grade.comparison:
            shown = grade.comparison.replace(quantity=f"way:{name}")
            grades.append(replace(grade, topic=shown.quantity, comparison=shown))
    return worst(grades)


def _raised(trial: Trial) -> Grade | None:
    """A call for one key that raised. It is unwarranted if the problem determines that key."""
    grades: list[Grade | None] = []
    for key, message in trial.reply.errors.items():
        known = key.startswith("way:") or (
            hasattr(Scales, key) and any(trial.truth.balls(key) or ())
        )
        grades.append(Grade("refused", key, message=message, unwarranted=bool(known)))
    return max(grades, key=lambda grade: bool(grade and grade.unwarranted), default=None)


CHECKS = (
    Check(
        "solve.other_ways",
        "solve",
        "agreement",
        "The fit is the same by each route: another solver, another argument, or a second fit.",
        ({}, _WEIGHTED),
        cases=6,
        judge=_other_ways,
    ),
    Check(
        "solve.extra_calls",
        "solve",
        "honesty",
        "After a good fit, asking for one of its statistics raises no error.",
        cases=2,
        judge=_raised,
    ),
    Check(
        "solve.components",
        "solve",
        "agreement",
        "The intercept and each term's values are right, centred by their unweighted mean.",
        ({"terms": (2, 3)}, _WEIGHTED),
        cases=12,
        judge=agrees("components", "intercept"),
    ),
    Check(
        "solve.coefficients",
        "solve",
        "agreement",
        "The coefficients are right, if they are in the declared bases.",
        cases=8,
        judge=_coefficients,
        needs=(FIT, "solve.components"),
    ),
    Check(
        "solve.objective",
        "solve",
        "agreement",
        "The deviance, the penalty and their sum are right.",
        _STATISTICS,
        cases=12,
        judge=agrees("rss", "penalty", "objective"),
    ),
    Check(
        "prediction.inside",
        "prediction",
        "agreement",
        "Predictions are right for one row alone and for a batch, end points included.",
        ({"predict": ("one", "inside")}, {"predict": ("one", "inside"), "offset": (True,)}),
        judge=_predicted(outside=False),
    ),
    Check(
        "prediction.outside",
        "prediction",
        "agreement",
        "Outside its domain a term follows its tangent, a cyclic one wraps, and means stay finite.",
        (
            {**ONE_SMOOTH, "predict": _BEYOND},
            {"predict": _BEYOND},
            {"predict": _BEYOND, "basis": ("cyclic", "tensor"), "terms": (1,)},
            {"predict": _BEYOND, "basis": ("bspline",), "degree": (1, 2, 0), "terms": (1, 2)},
            {**OTHER_FAMILY, "predict": ("remote",), "family": TRIALS},
        ),
        cases=50,
        judge=_predicted(outside=True),
    ),
    Check(
        "edf.total",
        "edf",
        "agreement",
        "The effective degrees of freedom are tr(H⁻¹G).",
        _STATISTICS,
        cases=12,
        judge=agrees("edf"),
    ),
    Check(
        "edf.terms",
        "edf",
        "agreement",
        "Each term has its share of the EDF, with fewer rows than coefficients too.",
        ({"terms": (2, 3)}, {"wide": (True,), "spare": range(6, 13), "size": range(8, 11)}),
        cases=12,
        judge=agrees("term_edf"),
        needs=(FIT, "edf.total"),
    ),
    Check(
        "edf.variance",
        "edf",
        "agreement",
        "The variance trace is tr((H⁻¹G)²).",
        cases=8,
        judge=agrees("variance_trace"),
        needs=(FIT, "edf.total"),
    ),
    Check(
        "covariance.scale",
        "covariance",
        "agreement",
        "The scale is Pearson's statistic over n − EDF, where it is not known.",
        _STATISTICS,
        cases=12,
        judge=agrees("scale"),
        needs=(FIT, "edf.total", "solve.objective"),
    ),
    Check(
        "covariance.standard_errors",
        "covariance",
        "agreement",
        "Standard errors of the linear predictor come from scale·H⁻¹.",
        _STATISTICS,
        cases=12,
        judge=agrees("standard_errors"),
        needs=(FIT, "edf.total", "solve.objective", "covariance.scale"),
    ),
    Check(
        "concurvity.index",
        "covariance",
        "concurvity",
        "A term's worst concurvity is its greatest R² on the other terms.",
        ({**TWO_SMOOTHS, "relation": (None, "correlated", "duplicate")},),
        cases=12,
        judge=_concurvity,
    ),
    Check(
        "criteria.gcv",
        "criteria",
        "agreement",
        "GCV and UBRE have their stated values.",
        _STATISTICS,
        cases=12,
        judge=agrees("gcv", "ubre"),
        needs=(FIT, "edf.total", "solve.objective", "covariance.scale"),
    ),
    Check(
        "criteria.likelihood",
        "criteria",
        "agreement",
        "The log-likelihood, AIC and REML score have their stated values.",
        _STATISTICS,
        cases=12,
        judge=agrees("log_likelihood", "aic", "reml"),
        needs=(FIT, "edf.total", "solve.objective", "covariance.scale"),
    ),
)
