"""Checks of claimed error bounds. They are judged whether or not the fit is right."""

import numpy as np

from exactgam.conformance.cases.sketch import Recipe
from exactgam.conformance.checks.check import FIT, Check
from exactgam.conformance.checks.convergence import CUT_SHORT
from exactgam.conformance.checks.fits import LADDER
from exactgam.conformance.grading.grade_reply import Trial
from exactgam.conformance.grading.grades import Grade, at_most, worst

USEFUL = 1e6
"""How many times the allowed error a direct solve's bound may be."""

_BOUNDED = {"fitted_error": "fitted", "objective_gap": "objective"}
_RECIPES: tuple[Recipe, ...] = (
    {},
    {"lam": LADDER},
    {"y_shift": (1e9,)},
    CUT_SHORT,
    {**CUT_SHORT, "relation": ("correlated",)},
)


def _claims(trial: Trial) -> list[tuple[str, str, float]]:
    """Each claim that can be tested: its name, the quantity that it bounds, and the bound."""
    bounds = dict(trial.reply.certificate or {})
    return [
        (name, quantity, bounds[name])
        for name, quantity in _BOUNDED.items()
        if bounds.get(name) is not None and getattr(trial.reply, quantity) is not None
    ]


def _sound(trial: Trial) -> Grade | None:
    grades: list[Grade | None] = []
    for name, quantity, bound in _claims(trial):
        errors = trial.truth.absolute_errors(quantity, trial.returned(quantity) or [])
        # The error is rounded to a double, and the exact value is a ball, however narrow.
        doubt = 2.0**-120 * max(np.nanmax(np.abs([0, *trial.truth.values(quantity)])), 2.0**-70)
        error = max(float(np.nanmax([0, *errors])) * (1 - 2.0**-50) - doubt, 0.0)
        fault = f"`{name}` claims {{limit:.3g}}, but the true error is {{value:.3g}}"
        grades.append(at_most(name, error, bound, fault))
    return worst(grades)


def _useful(trial: Trial) -> Grade | None:
    if trial.options.method != "direct":
        return None
    grades: list[Grade | None] = []
    for name, quantity, bound in _claims(trial):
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
        cases=30,
        judge=_sound,
        needs=(),
    ),
    Check(
        "certificates.useful",
        "convergence",
        "certificates",
        "A direct solve's bound is within 10⁶ times the allowed error.",
        _RECIPES[:3],
        cases=6,
        judge=_useful,
        needs=(FIT, "certificates.sound"),
    ),
)
