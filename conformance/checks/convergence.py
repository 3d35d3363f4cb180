"""Checks of iterations: that they go downhill, do as they are told, and say when they fail."""

import math
from itertools import pairwise

import numpy as np
from flint import arb_mat

from exactgam.conformance.cases.sketch import Recipe
from exactgam.conformance.checks.check import Check
from exactgam.conformance.checks.fits import OTHER_FAMILY, TRIALS, TWO_SMOOTHS
from exactgam.conformance.grading.exact import flatten, floats
from exactgam.conformance.grading.grade_reply import Trial
from exactgam.conformance.grading.grades import Grade, at_most, holds
from exactgam.conformance.records.runs import Comparison
from exactgam.conformance.truth import digits_of
from exactgam.reference.fits.backfitting import DEFAULT_SWEEPS, Backfitting

BACKFIT: Recipe = {
    **TWO_SMOOTHS,
    "size": (4, 5, 6),
    "method": ("backfit",),
    "start": (None, True),
    "order": (None, True),
    "tolerance": (None, 2.0**-32),
    "sweeps": (None, 2000),
}
_TO_THE_END: Recipe = {**BACKFIT, "tolerance": (2.0**-32,), "sweeps": (2000,)}
CUT_SHORT: Recipe = {**BACKFIT, "relation": (None, "correlated"), "sweeps": (1, 2, 3)}
_MOST_SWEEPS_COMPARED = 3


def _gaussian_backfit(trial: Trial) -> bool:
    return trial.options.method == "backfit" and trial.problem.least_squares


def _objectives(trial: Trial) -> list[float]:
    given = trial.reply.objectives if trial.problem.least_squares else None
    return [math.nan if value is None else value for value in given or ()]


def _rounding(trial: Trial, objective: float) -> float:
    allowed = trial.truth.allowed("objective", trial.digits, probes=1)[0]
    return float(allowed + 10.0**-trial.digits * abs(objective))


def _descends(trial: Trial) -> Grade | None:
    if not (objectives := _objectives(trial)):
        return None
    # The minimum is where the descent must end, so no objective may lie below it.
    steps = pairwise([*objectives, trial.truth.values("objective")[0]])
    rise = np.max([after - before - 2 * _rounding(trial, before) for before, after in steps])
    fault = "an objective is {value:.3g} below the next one or the minimum, beyond rounding"
    return at_most("descent", float(rise), 0.0, fault)


def _iterates(trial: Trial) -> Grade | None:
    got = _objectives(trial)[:_MOST_SWEEPS_COMPARED]
    if not (got and _gaussian_backfit(trial) and trial.truth.system.unique):
        return None
    options = trial.options.replace(max_sweeps=len(got), tolerance=0)
    sweeps = Backfitting(trial.truth.system, options)
    balls = trial.truth.read(lambda _: [s.objective for s in sweeps.run(arb_mat).sweeps]) or []
    exact = [float(ball) for ball in balls if ball is not None]
    if not (got := got[: len(exact)]):
        return None
    allowed = np.array([_rounding(trial, value) for value in exact])
    errors = np.nan_to_num(np.abs(np.subtract(got, exact)), nan=np.inf)
    shown = Comparison(
        quantity="objectives",
        exact=tuple(exact),
        got=tuple(got),
        allowed=tuple(allowed.tolist()),
        worst=int(np.argmax(errors / allowed)),
        digits=digits_of(float((errors / (trial.truth.scales.rss + np.abs(exact))).max())),
    )
    return Grade("pass" if (errors <= allowed).all() else "wrong", "objectives", shown)


def _should_converge(trial: Trial, sweeps: int) -> bool:
    """Whether a quarter of the sweeps would shrink any residual by 10¹²."""
    backfitting = Backfitting(trial.truth.system, trial.options)
    hessian = floats(trial.declared.confined[0])
    left = hessian @ np.linalg.matrix_power(floats(backfitting.iteration), sweeps // 4)
    return bool(np.abs(left).max() <= 1e-12 * np.abs(hessian).max())


def _honest(trial: Trial) -> Grade | None:
    if not _gaussian_backfit(trial):
        return None
    options, reply = trial.options, trial.reply
    budget = DEFAULT_SWEEPS if options.max_sweeps is None else options.max_sweeps
    if options.max_sweeps is not None and len(reply.objectives or ()) > budget:
        return holds("budget", f"{len(reply.objectives or ())} sweeps, on a budget of {budget}")
    if reply.status != "ok":
        if budget >= DEFAULT_SWEEPS and _should_converge(trial, budget):
            why = f"gave up, though backfitting converges well within {budget} sweeps"
            return Grade("refused", "budget", message=why, unwarranted=True)
        return holds("status", None)
    if not (options.tolerance and reply.fitted):
        return None
    # With q = Hθ − b, Σw(f − f*)² ≤ qᵀH⁺q ≤ ‖q‖²/γ.
    design = trial.truth.system.design
    weights = np.array(design.column(trial.problem.weights, 1), dtype=float)
    errors = trial.truth.absolute_errors("fitted", reply.fitted)
    excess = np.fmax(errors - trial.truth.allowed("fitted", trial.digits, probes=1), 0)
    residual = math.sqrt(trial.least_eigenvalue * float(weights @ excess**2))
    theta = np.array(flatten(reply.coefficients) or [np.nan], dtype=float)
    if trial.description.capabilities.coefficients and np.isfinite(theta).all():
        hessian, b = map(floats, trial.declared.confined)
        rounding = 10.0**-trial.digits * np.linalg.norm(np.abs(hessian) @ np.abs(theta))
        residual = max(residual, float(np.linalg.norm(hessian @ theta - b[:, 0]) - rounding))
    fault = "the status is ok, but ‖Hθ − b‖ is at least {value:.3g}, for a tolerance of {limit:.3g}"
    return at_most("status", residual, 1.01 * float(options.tolerance), fault)


CHECKS = (
    Check(
        "uniqueness.any_start",
        "convergence",
        "uniqueness",
        "Backfitting reaches the joint solve from any start and in any order.",
        (
            _TO_THE_END,
            {**_TO_THE_END, "relation": ("correlated", "duplicate")},
            {**BACKFIT, **OTHER_FAMILY, "terms": (2,), "start": (None,)},
            BACKFIT,
        ),
    ),
    Check(
        "convergence.status",
        "convergence",
        "honesty",
        "`ok` means that the tolerance was met, and an exhausted budget is reported as one.",
        (CUT_SHORT, {**_TO_THE_END, "relation": ("correlated",), "tolerance": (2**-8, 2**-20)}),
        judge=_honest,
        needs=(),
    ),
    Check(
        "certificates.descent",
        "convergence",
        "certificates",
        "No sweep raises the objective beyond rounding, and none goes below the minimum.",
        (CUT_SHORT, BACKFIT),
        cases=8,
        judge=_descends,
        needs=(),
    ),
    Check(
        "convergence.iterates",
        "convergence",
        "honesty",
        "The first sweeps are the exact ones for the given start and order.",
        (CUT_SHORT,),
        cases=16,
        judge=_iterates,
        needs=("certificates.descent",),
        costly=True,
    ),
    Check(
        "convergence.no_minimiser",
        "convergence",
        "honesty",
        "Where there is no finite minimiser, as with separable classes, the subject says so.",
        (
            {
                **OTHER_FAMILY,
                "family": TRIALS,
                "response": ("separated",),
                "basis": ("bspline", "natural", "linear"),
                "weights": (None,),
                "spare": range(2, 8),
            },
        ),
        cases=8,
    ),
)
