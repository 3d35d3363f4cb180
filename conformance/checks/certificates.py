"""Checks of claimed error bounds. They are judged whether or not the fit is right."""

import numpy as np

from exactgam.conformance.cases.sketch import AXES, PENALTIES, Recipe, families_where
from exactgam.conformance.checks.check import FIT, Check
from exactgam.conformance.checks.convergence import CUT_SHORT
from exactgam.conformance.checks.fits import LADDER, OTHER_FAMILY
from exactgam.conformance.grading.exact import flatten
from exactgam.conformance.grading.grade_reply import Trial
from exactgam.conformance.grading.grades import Grade, at_most, worst

USEFUL = 1e6
"""How many times the allowed error a direct solve's bound may be."""

_OF_THE_FIT = {"fitted_error": "fitted", "objective_gap": "objective"}
_BOUNDED = _OF_THE_FIT | {
    "edf_error": "edf",
    "se_error": "standard_errors",
    "predicted_error": "predicted",
}
_ONE: Recipe = {"terms": (1,), "spare": range(6, 14), "predict": ("inside",)}
_CURVE: Recipe = {**_ONE, "basis": ("bspline", "natural"), "size": (5, 6)}
_RECIPES: tuple[Recipe, ...] = (
    {},
    {"lam": LADDER},
    {"y_shift": (1e9,)},
    CUT_SHORT,
    {**CUT_SHORT, "relation": ("correlated",)},
    {**OTHER_FAMILY, "predict": ("inside",)},
    {**_ONE, "basis": ("thin_plate",), "penalty": PENALTIES[:1], "variables": (1, 1, 2)},
    {**_ONE, "basis": ("tensor",), "extra": ("interaction",)},
    {**_CURVE, "by": ("random",), "penalty": PENALTIES[:2]},
    {**_CURVE, "extra": ("shrink", "null_space")},
    {**_CURVE, "penalty": PENALTIES[:2], "shape": AXES["shape"].values[1:]},
    {**OTHER_FAMILY, "family": families_where(lambda family, link: link not in family.convex)},
)


def _claims(trial: Trial, bounded: dict[str, str]) -> list[tuple[str, str, float]]:
    """Each claim that can be tested: its name, the quantity that it bounds, and the bound."""
    bounds = dict(trial.reply.certificate or {})
    return [
        (name, quantity, bounds[name])
        for name, quantity in bounded.items()
        if bounds.get(name) is not None and getattr(trial.reply, quantity) is not None
    ]


def _same_minimiser(trial: Trial) -> bool:
    """Where there may be other local minimisers, whether the reply is at the reference's."""
    errors = trial.truth.absolute_errors("fitted", flatten(trial.reply.fitted) or [])
    return bool(np.all(errors <= trial.truth.allowed("fitted", trial.digits, probes=0)))


def _sound(trial: Trial) -> Grade | None:
    claims = _claims(trial, _BOUNDED)
    if not (trial.problem.convex or (claims and trial.reply.fitted and _same_minimiser(trial))):
        return None
    grades: list[Grade | None] = []
    for name, quantity, bound in claims:
        got = flatten(getattr(trial.reply, quantity)) or []
        errors = trial.truth.absolute_errors(quantity, got)
        # The error is rounded to a double, and the exact value is a ball, however narrow.
        doubt = 2.0**-120 * max(np.nanmax(np.abs([0, *trial.truth.values(quantity)])), 2.0**-70)
        error = max(float(np.nanmax([0, *errors])) * (1 - 2.0**-50) - doubt, 0.0)
        fault = f"`{name}` claims {{limit:.3g}}, but the true error is {{value:.3g}}"
        grades.append(at_most(name, error, bound, fault))
    return worst(grades)


def _useful(trial: Trial) -> Grade | None:
    if trial.options.method != "direct" or not trial.problem.least_squares:
        return None
    grades: list[Grade | None] = []
    for name, quantity, bound in _claims(trial, _OF_THE_FIT):
        limit = USEFUL * float(np.nanmax(trial.truth.allowed(quantity, trial.digits, probes=0)))
        if not bound <= limit:
            limit = USEFUL * float(np.nanmax(trial.truth.allowed(quantity, trial.digits)))
        fault = f"`{name}` is {{value:.3g}}, too loose to be of use: the limit is {{limit:.3g}}"
        grades.append(at_most(f"wide_{name}", bound, limit, fault))
    return worst(grades)


CHECKS = (
    Check(
        "certificates.sound",
        "convergence",
        "certificates",
        "A claimed bound holds against the exact error, converged or not.",
        _RECIPES,
        cases=48,
        judge=_sound,
        needs=(),
    ),
    Check(
        "certificates.useful",
        "convergence",
        "certificates",
        "A direct least-squares solve bounds its fit within 10⁶ times the allowed error.",
        _RECIPES[:3],
        cases=6,
        judge=_useful,
        needs=(FIT, "certificates.sound"),
    ),
)
