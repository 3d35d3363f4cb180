"""Named cases: each once showed a fault in some library, and is posed in every run."""

from exactgam.conformance.cases.sketch import Recipe, families_where
from exactgam.conformance.checks.check import Check

_ONE: Recipe = {"terms": (1,), "weights": (None,), "offset": (False,), "spare": range(8, 14)}
_NOT_GAUSSIAN = families_where(
    lambda family, link: link == family.links[0] and not family.quadratic
)
_ANALYST: Recipe = {**_ONE, "units": ("percent",), "many": (150,), "size": (8,)}
_FOUR: Recipe = {**_ANALYST, "basis": ("bspline",), "size": (4,)}
_LINE_AND_SMOOTH: Recipe = {
    **_ANALYST,
    "many": (300,),
    "terms": (2,),
    "basis": ("linear",),
    "second": ("bspline", "natural"),
}
_CHOSEN: Recipe = {
    **_ANALYST,
    "size": (10,),
    "basis": ("bspline", "natural", "smoothing"),
    "select": ("gcv", "gcv_per_term", "reml"),
}

NAMED: dict[str, Recipe] = {
    "degree 7 with derivative 0": {
        **_ONE,
        "basis": ("bspline",),
        "degree": (7,),
        "penalty": (("derivative", 0),),
    },
    "a cyclic term on a constant column": {**_ONE, "basis": ("cyclic",), "ties": ("all",)},
    "a cubic B-spline of four functions": {**_FOUR, "penalty": (("derivative", 2),)},
    "a P-spline of four functions": {**_FOUR, "penalty": (("difference", 2),)},
    "a natural spline with three knots": {**_ANALYST, "basis": ("natural",), "size": (3,)},
    "a smoothing spline that interpolates": {**_ONE, "basis": ("smoothing",), "lam": (0.0,)},
    "a ridge on B-splines": {**_ANALYST, "basis": ("bspline",), "penalty": (("difference", 0),)},
    "levels numbered 1, 2 and 9": {
        **_ONE,
        "basis": ("factor",),
        "size": (3,),
        "codes": ("numbers",),
        "predict": ("inside",),
    },
    "a curve and a constant for each level": {
        **_ONE,
        "basis": ("bspline", "natural"),
        "by": ("factor",),
        "main_effect": (True,),
    },
    "another family on given columns alone": {
        **_ONE,
        "basis": ("matrix",),
        "family": _NOT_GAUSSIAN,
        "spare": range(20, 30),
    },
    "a population as a straight line, and a smooth": {**_LINE_AND_SMOOTH, "units": ("population",)},
    "a timestamp as a straight line, and a smooth": {**_LINE_AND_SMOOTH, "units": ("timestamp",)},
    "λ chosen for a response in small units": {**_CHOSEN, "y_scale": (1e-5,)},
    "λ chosen for a covariate in large units": {**_CHOSEN, "units": ("income",)},
    "λ chosen for a covariate in small units": {**_CHOSEN, "units": ("concentration",)},
}

CHECKS = (
    Check(
        "coverage.named",
        "solve",
        "agreement",
        "Problems on which some library once failed are right.",
        tuple(NAMED.values()),
        cases=len(NAMED),
        also=("selection.optimum",),
    ),
)
