"""Checks of what a subject says about a minimiser that may not be unique."""

from typing import Any

import numpy as np

from exactgam.conformance.checks.check import Check
from exactgam.conformance.checks.fits import GAPS, TWO_SMOOTHS
from exactgam.conformance.grading.exact import flatten
from exactgam.conformance.grading.grade_reply import Trial
from exactgam.conformance.grading.grades import Grade, at_most, holds
from exactgam.reference.model.normal_equations import System

_SINGULAR = (
    {**TWO_SMOOTHS, "relation": ("duplicate", "same", "affine")},
    {"lam": (0.0,), "ties": ("most",)},
    {"lam": (0.0, 1.0), "zeros": ("most",)},
    {"wide": (True,), "spare": (0, 2), "terms": (2, 3)},
    {**TWO_SMOOTHS, "relation": ("duplicate",), "apart": GAPS},
)

_ALWAYS_RETURNED = ("fitted", "predicted", "components", "objective", "edf")
_WITNESS_DIGITS = 6


def _verdict(trial: Trial) -> Grade | None:
    said, unique = trial.reply.unique, trial.assumed.system.unique
    if said is None:
        evasive = trial.description.strict and not trial.truth.nearly_singular
        return holds("unique", "no verdict, on a problem far from singular") if evasive else None
    right = said in (unique, trial.truth.system.unique)
    truly = "unique" if unique else "not unique"
    return holds("unique", None if right else f"the minimiser is {truly}, but `unique` is {said}")


def _witness(trial: Trial) -> Grade | None:
    system, got = trial.truth.system, flatten(trial.reply.witness)
    if not got or system.unique:
        return None
    witness, terms = np.array(got, dtype=float), range(len(trial.problem.terms))
    if not np.isfinite(witness).all():
        return holds("witness", "the witness is not finite")
    columns = [
        [float(value) for j in terms for value in system.data.component(j, direction)]
        for direction in system.null_directions
    ]
    span = np.array([np.array(c) / np.abs(c).max() for c in columns if any(c)]).T
    if not span.size:
        return None  # no null direction shows at the training rows
    if not witness.any():
        return holds("witness", "the witness is zero, though a null direction shows at these rows")
    distance = np.abs(witness - span @ np.linalg.lstsq(span, witness, rcond=None)[0]).max()
    return at_most(
        "witness",
        float(distance / np.abs(witness).max()),
        10.0 ** -min(trial.digits, _WITNESS_DIGITS),
        "the witness is {value:.2g} of its size away from every null direction",
    )


def _drift(system: System, quantity: str) -> Any:
    """How far each entry moves along ker H, for a move of 1 in the greatest of its kind."""
    data, terms = system.data, range(len(system.data.spaces))
    moves = []
    for direction in system.null_directions:
        parts = [float(value) for j in terms for value in data.component(j, direction)]
        design = {"fitted": data.design, "predicted": data.new}.get(quantity)
        values = list(map(float, design.times(direction))) if design else parts
        moves.append(np.abs(values) / (np.abs([*values, *parts]).max() or 1))
    return np.max(moves, axis=0)


def _determined(trial: Trial) -> Grade | None:
    if not trial.description.strict or trial.reply.unique is None:
        return None
    for quantity in _ALWAYS_RETURNED:
        balls = trial.truth.balls(quantity) or []
        got = flatten(getattr(trial.reply, quantity)) or [None] * len(balls)
        for row, (ball, value) in enumerate(zip(balls, got, strict=False)):
            if ball is not None and value is None:
                return holds("nulls", f"entry {row} of `{quantity}` is null, but is determined")
            # No one is asked to see a drift that is within rounding of none.
            if (
                ball is None
                and value is not None
                and _drift(trial.truth.system, quantity)[row] > 1e-6
            ):
                return holds("nulls", f"entry {row} of `{quantity}` is given, but not determined")
    return holds("nulls", None)


CHECKS = (
    Check(
        "uniqueness.verdict",
        "solve",
        "uniqueness",
        "A true or false `unique` equals the exact verdict.",
        _SINGULAR,
        cases=30,
        judge=_verdict,
        needs=(),
    ),
    Check(
        "uniqueness.witness",
        "solve",
        "uniqueness",
        "A witness is a null direction of H.",
        _SINGULAR[:4],
        cases=8,
        judge=_witness,
        needs=("uniqueness.verdict",),
    ),
    Check(
        "uniqueness.nulls",
        "solve",
        "uniqueness",
        "A strict subject gives a value if the problem determines it, and null if not.",
        _SINGULAR[:4],
        cases=8,
        judge=_determined,
        needs=("uniqueness.verdict",),
    ),
)
