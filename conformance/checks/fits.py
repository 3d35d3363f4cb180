"""Checks of the fitted values. Each isolates one stage or one kind of hard problem."""

import math

from exactgam.conformance.cases.sketch import (
    LARGE,
    ORDINARY,
    PENALTIES,
    SMOOTHS,
    TINY,
    Recipe,
    every_basis,
    families_where,
    is_least_squares,
    is_limited,
)
from exactgam.conformance.checks.check import Check
from exactgam.families import Family


def _well_behaved(family: Family, link: str) -> bool:
    """Whether the objective is convex, no parabola, and draws no fit to the edge of its range."""
    pair = family.name, link
    edge = is_limited(pair) and family.response.closed
    return link in family.convex and not (is_least_squares(pair) or edge)


ONE_SMOOTH: Recipe = {"terms": (1,), "basis": ("bspline", *SMOOTHS)}
TWO_SMOOTHS: Recipe = {
    "terms": (2, 2, 3),
    "basis": ("bspline", "bspline", "natural", "natural", "cyclic", "linear", "functions"),
}
OTHER_FAMILY: Recipe = {
    "terms": (1, 1, 2),
    "basis": ("bspline", "natural", "cyclic", "bspline", "natural", "linear", "factor", "random"),
    "size": (4, 5, 6),
    "spare": range(10, 20),
    "family": families_where(_well_behaved),
}
TRIALS = families_where(lambda family, link: family.trials and _well_behaved(family, link))
KNOWN_SCALE = families_where(
    lambda family, link: family.known_scale and _well_behaved(family, link)
)
LADDER = (*TINY, *ORDINARY[:2], *LARGE)
DEGREES = (2, 1, 4, 5, 3, 0, 7)
ZEROS = ("one", "end", "some", "most")
TIES = ("one", "some", "end", "most", "all")
GAPS = (2.0**-10, 2.0**-20, 2.0**-30)

_PLAIN: Recipe = {"terms": (1,), "weights": (None,), "offset": (False,)}
_UNPENALISED: Recipe = {**_PLAIN, "lam": (0.0,), "second_lam": (0.0,), "spare": range(8, 20)}
_FEW_FUNCTIONS: Recipe = {"terms": (1, 2), "basis": ("bspline", "natural", "cyclic")}
_SPLINE: Recipe = {**_PLAIN, "basis": ("bspline",)}

_KNOTS: Recipe = {**_FEW_FUNCTIONS, **_PLAIN, "lam": (0.0, 1.0, 1.0), "size": (6, 7, 8)}


def _lambdas(*values: float) -> Recipe:
    return {"lam": values, "second_lam": values}


CHECKS = (
    Check(
        "basis.span",
        "basis",
        "agreement",
        "With λ = 0 the fit is the projection on the stated functions, for any number of knots.",
        ({**_UNPENALISED, "basis": every_basis, "size": range(2, 8)},),
    ),
    Check(
        "basis.degree",
        "basis",
        "agreement",
        "B-splines of every degree have the stated span, alone or side by side.",
        (
            {**_UNPENALISED, **_SPLINE, "degree": DEGREES, "penalty": PENALTIES[:8]},
            {
                **_SPLINE,
                "degree": DEGREES[:3],
                "terms": (2,),
                "penalty": PENALTIES[:8] + PENALTIES[12:16],
            },
        ),
        cases=28,
    ),
    Check(
        "basis.knots",
        "basis",
        "agreement",
        "Knots may lie on the data or on an end point, repeat, or span more or less than the data.",
        (
            {**_KNOTS, "knots": ("on_data", "wider")},
            {**_KNOTS, "knots": ("narrower",)},
            {**_KNOTS, **_SPLINE, "knots": ("repeated", "repeated", "at_end")},
        ),
        cases=30,
    ),
    Check(
        "penalty.strength",
        "penalty",
        "agreement",
        "One term at a moderate λ has the stated penalty, with no other factor.",
        ({**_PLAIN, "basis": every_basis}, {**ONE_SMOOTH, **_PLAIN}),
        cases=40,
    ),
    Check(
        "penalty.order",
        "penalty",
        "agreement",
        "Integrals and differences of every order are right, at every degree.",
        (
            {**_SPLINE, "degree": DEGREES, "penalty": PENALTIES, "size": range(5, 11)},
            {**_SPLINE, "penalty": PENALTIES, "lam": (1.0, 1e6, 1e12), "size": range(7, 13)},
        ),
        cases=48,
    ),
    Check(
        "penalty.null_space",
        "penalty",
        "invariance",
        "A constant or a straight line that the penalty spares comes back at any λ.",
        ({**ONE_SMOOTH, "response": ("line", "line", "constant"), "lam": (*ORDINARY, *LARGE)},),
        cases=32,
    ),
    Check(
        "solve.fitted",
        "solve",
        "agreement",
        "The fitted values are those of the joint solve, for any mix of terms.",
        ({}, {}, {"intercept": (False,)}, {"offset": (True,)}),
        cases=60,
    ),
    Check(
        "solve.interactions",
        "solve",
        "agreement",
        "Tensor products, `by` variables and random effects are solved as stated.",
        (
            {**_FEW_FUNCTIONS, "by": ("numeric", "factor"), "size": (4, 5)},
            {"terms": (1,), "basis": ("tensor",), **_lambdas(*ORDINARY, 1e-9, 1e12)},
            {"terms": (2,), "basis": ("random", "bspline", "natural")},
        ),
        cases=30,
    ),
    Check(
        "solve.weights",
        "solve",
        "agreement",
        "Weights reach the fit in full, whether they are uneven or zero.",
        ({"weights": ("decimal", "uneven")}, {"zeros": ZEROS}),
        cases=40,
    ),
    Check(
        "solve.ties",
        "solve",
        "agreement",
        "Tied x are fitted, down to three distinct values or one.",
        ({"ties": TIES}, {**ONE_SMOOTH, "ties": TIES}),
        cases=32,
    ),
    Check(
        "solve.near_ties",
        "solve",
        "agreement",
        "Values of x that almost coincide are not merged and cost no digits.",
        ({**ONE_SMOOTH, "gap": GAPS}, {"gap": GAPS, "lam": (*ORDINARY, *TINY)}),
    ),
    Check(
        "solve.wide",
        "solve",
        "agreement",
        "With fewer rows than coefficients the penalty still decides the fit.",
        ({"wide": (True,), "size": range(5, 13)}, {**ONE_SMOOTH, "wide": (True,), "lam": LADDER}),
        cases=40,
    ),
    Check(
        "solve.many_rows",
        "solve",
        "agreement",
        "With up to a thousand rows, no row is lost, no x is binned and no knot is dropped.",
        (
            {**_FEW_FUNCTIONS, "many": (1100,), "spacing": ("decimal",)},
            {**_FEW_FUNCTIONS, "many": (300,)},
            {"terms": (1,), "basis": ("smoothing",), "many": (40,), "spare": range(6, 12)},
        ),
        cases=6,
    ),
    Check(
        "solve.small_lambda",
        "solve",
        "agreement",
        "λ down to 10⁻¹², and 0, is taken at its value.",
        (_lambdas(*TINY, 0.0),),
        cases=32,
    ),
    Check(
        "solve.large_lambda",
        "solve",
        "agreement",
        "λ up to 10³⁰, and ∞, leaves the unpenalised functions alone.",
        ({**ONE_SMOOTH, "lam": (*LARGE, math.inf)}, _lambdas(*LARGE, math.inf)),
        cases=48,
    ),
    Check(
        "solve.mixed_lambda",
        "solve",
        "agreement",
        "A large λ on one term does not swamp a small one on another.",
        ({"terms": (2, 3), "basis": SMOOTHS, **_lambdas(*TINY, *TINY, 1.0, *LARGE)},),
        cases=32,
    ),
    Check(
        "solve.combined",
        "solve",
        "agreement",
        "Hard features are met several at a time.",
        (
            {
                **_lambdas(*LADDER),
                "x_shift": (0.0, 0.0, 1e9),
                "x_scale": (1.0, 1.0, 2.0**30, 2.0**-30),
                "y_shift": (0.0, 0.0, 1e9),
                "zeros": (None, None, None, *ZEROS),
                "ties": (None, None, None, *TIES[:3]),
                "wide": (False, False, True),
            },
        ),
        cases=48,
    ),
    Check(
        "concurvity.exact",
        "solve",
        "concurvity",
        "When terms share a variable the total fit is right, whichever split comes back.",
        (
            {**TWO_SMOOTHS, "relation": ("duplicate", "same", "affine")},
            {**TWO_SMOOTHS, "relation": ("duplicate", "affine"), "lam": LADDER},
        ),
        cases=40,
    ),
    Check(
        "concurvity.near",
        "solve",
        "concurvity",
        "Columns from 2⁻¹⁰ to 2⁻³⁰ apart are not taken for equal.",
        ({**TWO_SMOOTHS, "relation": ("duplicate",), "apart": (*GAPS, 2.0**-24)},),
        cases=32,
    ),
)
