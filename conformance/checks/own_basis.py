"""Checks of a basis that a reply brings with it. They need no definition of that basis."""

import numpy as np

from exactgam.conformance.cases.sketch import Recipe
from exactgam.conformance.checks.check import Check
from exactgam.conformance.checks.everyday import EVERYDAY
from exactgam.conformance.grading.grade_reply import Trial
from exactgam.conformance.grading.grades import Grade, at_most, holds

_LEAST_GRID = 256
_JUMP = 20
"""A step between two points of a fine grid is a jump if it is so many times those beside it."""


def _usable(trial: Trial) -> Grade | None:
    return None if trial.reply.matrices is None else holds("matrices", trial.unusable_matrices)


def _as_fitted(trial: Trial) -> Grade | None:
    problem, reply = trial.problem, trial.reply
    if reply.matrices is None or not (problem.predict and reply.predicted and reply.fitted):
        return None
    old, new = (
        zip(*(table[name] for name in problem.predictors), strict=True)
        for table in (problem.data, problem.predict)
    )
    fitted = dict(zip(old, reply.fitted, strict=True))
    pairs = [
        (fitted[row], got) for row, got in zip(new, reply.predicted, strict=True) if row in fitted
    ]
    if not pairs:
        return None
    gap = float(np.abs(np.diff(np.array(pairs, dtype=float))).max())
    limit = 2 * float(np.nanmax(trial.truth.allowed("fitted", trial.digits, probes=0)))
    fault = "a prediction at a training row is {value:.3g} from that row's fitted value"
    return at_most("training_rows", gap, limit, fault)


def _continuous(trial: Trial) -> Grade | None:
    problem, predicted = trial.problem, trial.reply.predicted or ()
    if trial.reply.matrices is None or len(predicted) < _LEAST_GRID or len(problem.predictors) > 1:
        return None
    if not problem.terms[0].numeric_inputs:
        return None
    order = np.argsort(np.array((problem.predict or {})[problem.predictors[0]], dtype=float))
    steps = np.abs(np.diff(np.array(predicted, dtype=float)[order]))
    beside = np.maximum(np.r_[steps[1], steps[:-1]], np.r_[steps[1:], steps[-2]])
    jump = float(np.max(steps - _JUMP * beside))
    fault = "the predictions jump by {value:.3g} between two neighbours on a fine grid"
    return at_most("continuity", jump, 1e-3 * trial.truth.scales.fitted, fault)


_ANY: Recipe = {**EVERYDAY, "many": (40,), "terms": (1, 2), "predict": ("training",)}
_EVEN: Recipe = {**_ANY, "units": ("percent", "year"), "terms": (1,), "offset": (False,)}

CHECKS = (
    Check(
        "basis.own_matrices",
        "basis",
        "agreement",
        "A reply's own design is finite, and each penalty spares as many functions as it claims.",
        (_ANY,),
        cases=2,
        judge=_usable,
        needs=(),
    ),
    Check(
        "basis.own_rows",
        "basis",
        "invariance",
        "In a library's own basis, a prediction at a training row is that row's fitted value.",
        (_ANY,),
        cases=6,
        judge=_as_fitted,
        needs=(),
    ),
    Check(
        "basis.own_continuity",
        "basis",
        "invariance",
        "In a library's own basis, a smooth has no jump, at its knots or at the ends of the data.",
        ({**_EVEN, "predict": ("fine",)},),
        cases=4,
        judge=_continuous,
        needs=(),
    ),
)
