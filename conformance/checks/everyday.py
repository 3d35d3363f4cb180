"""Checks on data as an analyst has them, and on every pair of a subject's features.

Each grades the fitted values of its own cases. The other checks grade the rest of each reply.
"""

from exactgam.conformance.cases.everyday_data import VARIABLES
from exactgam.conformance.cases.sketch import (
    SMOOTHS,
    Recipe,
    every_basis,
    families_where,
    is_limited,
)
from exactgam.conformance.checks.check import Check
from exactgam.conformance.checks.fits import OTHER_FAMILY

EVERYDAY: Recipe = {
    "units": tuple(VARIABLES),
    "many": (40, 150),
    "ties": (None, "some", "some"),
    "terms": (1, 2, 2, 3),
    "basis": ("bspline", "natural", "bspline", "natural", "smoothing", "cyclic"),
    "size": range(5, 11),
    "knots": ("on_data", "uniform", "clamped"),
    "predict": (None, "inside", "outside"),
    "offset": (False, False, True),
}
"""Smooths of covariates in natural units, on 50 to 200 rows."""

_ANY_BASIS: Recipe = {**EVERYDAY, "basis": lambda: (*SMOOTHS * 3, *every_basis())}
_Y_UNITS: Recipe = {"y_scale": (1e-5, 1e5)}
_GLM: Recipe = {**_ANY_BASIS, "family": OTHER_FAMILY["family"], "terms": (1, 2), "size": (5, 6, 7)}
_CLOSE: Recipe = {
    **EVERYDAY,
    "terms": (2,),
    "relation": ("correlated",),
    "units": ("percent",),
    "many": (40,),
}
_LARGE: Recipe = {**EVERYDAY, "basis": (*SMOOTHS * 4, "linear"), "terms": (1, 2), "size": (6, 8)}


def _everyday(name: str, summary: str, cases: int, *recipes: Recipe) -> Check:
    return Check(f"everyday.{name}", "solve", "agreement", summary, recipes, cases)


CHECKS = (
    _everyday(
        "units",
        "Terms in ages, years, incomes, concentrations, timestamps and populations are right.",
        27,
        *({**_ANY_BASIS, "units": (name,)} for name in VARIABLES),
        {**_ANY_BASIS, **_Y_UNITS},
        {**_ANY_BASIS, "y_shift": (1e3,)},
    ),
    _everyday(
        "parametric",
        "A straight line in large units, or a factor with rare and numbered levels, is right too.",
        12,
        *(
            {**EVERYDAY, "basis": ("linear",), "second": ("bspline", "natural"), "terms": (2,)}
            | {"units": (name,)}
            for name in ("population", "timestamp", "concentration")
        ),
        {**EVERYDAY, "second": ("factor",), "terms": (2,), "size": (5, 6), "codes": ("numbers",)},
        {**EVERYDAY, "second": ("random",), "terms": (2,), "codes": ("text", "numbers")},
        {**EVERYDAY, "terms": (1,), "by": ("factor",), "main_effect": (True,), "size": (5, 6)},
    ),
    _everyday(
        "correlated",
        "Two covariates that measure nearly one thing are fitted, and their concurvity is right.",
        4,
        {**_CLOSE, "basis": ("linear",), "second": ("bspline", "natural")},
        {**_CLOSE, "basis": ("bspline", "natural")},
    ),
    _everyday(
        "families",
        "Counts, shares and positive responses are fitted on everyday covariates.",
        12,
        _GLM,
        {**_GLM, "offset": (True,), "weights": ("whole", "decimal")},
        {**_GLM, "family": families_where(lambda f, link: is_limited((f.name, link)))},
    ),
    _everyday(
        "large",
        "The fit is as right on thousands of rows.",
        3,
        {**_LARGE, "many": (4900,), "terms": (1,), "ties": (None,), "offset": (False,)},
        {**_LARGE, "many": (1100,)},
        {**_GLM, **_LARGE, "family": _GLM["family"], "many": (1100,), "terms": (1,)},
    ),
    Check(
        "coverage.pairs",
        "solve",
        "agreement",
        "The fit is right for each pair of features, such as a term with a family or a criterion.",
        cases=1,
        covers_pairs=True,
        also=("selection.optimum",),
    ),
)
