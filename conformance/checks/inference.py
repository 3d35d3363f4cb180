"""Checks of the keys that are given on request. They judge every reply that has one."""

from exactgam.conformance.cases.sketch import Recipe
from exactgam.conformance.checks.check import FIT, Check, Judge, agrees
from exactgam.conformance.checks.everyday import EVERYDAY
from exactgam.conformance.checks.fits import OTHER_FAMILY
from exactgam.conformance.records.runs import Stage

_USUAL: Recipe = {
    "terms": (1, 2),
    "basis": ("bspline", "natural", "cyclic", "bspline", "natural", "linear", "random"),
    "size": (4, 5, 6),
    "spare": range(10, 20),
    "predict": ("inside", "outside"),
}
_SETTINGS: tuple[Recipe, ...] = (
    _USUAL,
    {**_USUAL, "family": OTHER_FAMILY["family"]},
    {**EVERYDAY, **_USUAL, "many": (40,)},
)
_CHOSEN: Recipe = {**_USUAL, "terms": (1,), "basis": ("bspline", "natural"), "select": ("reml",)}
_STATISTICS = (FIT, "edf.total", "solve.objective", "covariance.scale")


def _check(
    name: str,
    stage: Stage,
    summary: str,
    *keys: str,
    settings: tuple[Recipe, ...] = _SETTINGS,
    needs: tuple[str, ...] = _STATISTICS,
    judge: Judge | None = None,
) -> Check:
    recipes = tuple({**setting, "report": (keys,)} for setting in settings)
    return Check(name, stage, "agreement", summary, recipes, 6, judge or agrees(*keys), needs)


CHECKS = (
    _check(
        "prediction.terms",
        "prediction",
        "Each term's values and slopes at new rows are right.",
        "predicted_components",
        "derivatives",
        needs=(FIT, "solve.components"),
    ),
    _check(
        "covariance.bands",
        "covariance",
        "Standard errors at new rows, of single terms and of their slopes come from scale·H⁻¹.",
        "predicted_errors",
        "component_errors",
        "predicted_component_errors",
        "derivative_errors",
        needs=(*_STATISTICS, "covariance.standard_errors"),
    ),
    _check(
        "covariance.corrected",
        "covariance",
        "The standard errors, EDF and AIC that allow for the choice of λ have their stated values.",
        "corrected_errors",
        "corrected_edf",
        "corrected_aic",
        settings=({**EVERYDAY, **_CHOSEN, "many": (40,)},),
        needs=(*_STATISTICS, "covariance.standard_errors"),
    ),
    _check(
        "covariance.term_tests",
        "covariance",
        "Each term's test has its stated rank, statistic and p-value.",
        "term_test_df",
        "term_statistics",
        "term_p_values",
    ),
    _check(
        "covariance.components",
        "covariance",
        "Each variance component is scale/λ.",
        "variance_components",
        settings=(_USUAL,),
    ),
    _check(
        "criteria.marginal",
        "criteria",
        "REML, ML and leave-one-out CV have their stated values.",
        "reml",
        "ml",
        "loocv",
        judge=agrees("ml", "loocv"),
    ),
)
