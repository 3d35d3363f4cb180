"""Checks of the terms that a subject must declare: thin plates, shapes and the rest."""

import math
from collections.abc import Iterator

import numpy as np

from exactgam.conformance.cases.facts import Floats
from exactgam.conformance.cases.sketch import AXES, LARGE, ORDINARY, PENALTIES, TINY, Recipe
from exactgam.conformance.checks.check import Check
from exactgam.conformance.checks.everyday import EVERYDAY
from exactgam.conformance.checks.fits import OTHER_FAMILY
from exactgam.conformance.grading.grade_reply import Trial
from exactgam.conformance.grading.grades import Grade, at_most, worst
from exactgam.terms import BSpline, Natural, Shape

_SIGNS: dict[Shape, tuple[int, int]] = {
    "increasing": (1, 1),
    "decreasing": (1, -1),
    "convex": (2, 1),
    "concave": (2, -1),
}
"""For each shape, the order of the differences that it governs, and their sign."""


def _violation(x: Floats, f: Floats, shape: Shape) -> float:
    """How far the points would have to move, at least, to have the shape."""
    order, sign = _SIGNS[shape]
    x, first = np.unique(x, return_index=True)
    f = sign * f[first]
    if order == 1:
        return float(np.max(np.maximum.accumulate(f) - f)) / 2
    worst_gap, step = 0.0, 1
    while 2 * step < len(x):  # Chords of every length, so that a gentle bend adds up.
        left, middle, right = slice(None, -2 * step), slice(step, -step), slice(2 * step, None)
        share = (x[middle] - x[left]) / (x[right] - x[left])
        above = f[middle] - (1 - share) * f[left] - share * f[right]
        worst_gap, step = float(np.max([worst_gap, *above])), 2 * step
    return worst_gap / 2


def _curves(trial: Trial, index: int, x: str) -> Iterator[tuple[Floats, Floats]]:
    """The points (x, f) that a reply gives of one term's curve, up to a constant."""
    problem, reply = trial.problem, trial.reply
    given = [(problem.data, reply.components[index])] if reply.components else []
    if len(problem.terms) == 1 and problem.least_squares and not problem.offset:
        given += [
            (problem.data, reply.fitted or []),
            (problem.predict or {}, reply.predicted or []),
        ]
    for table, values in given:
        if values and (trial.truth.system.unique or None not in values):
            yield np.array(table[x], dtype=float), np.array(values, dtype=float)


def _has_its_shape(trial: Trial) -> Grade | None:
    grades: list[Grade | None] = []
    for index, term in enumerate(trial.problem.terms):
        if isinstance(term, BSpline | Natural) and term.shape and not term.by:
            for x, f in _curves(trial, index, term.x):
                size = (
                    trial.truth.scales.fitted if trial.problem.least_squares else max(np.ptp(f), 1)
                )
                limit = 10.0**-trial.digits * size + 16 * math.ulp(np.abs(f).max())
                for shape in term.shape:
                    fault = f"the fit is not {shape}: it is {{value:.3g}} from any curve that is"
                    grades.append(at_most("shape", _violation(x, f, shape), limit, fault))
    return worst(grades)


_ONE: Recipe = {"terms": (1,), "spare": range(6, 14)}
_CURVE: Recipe = {**_ONE, "basis": ("bspline", "natural"), "size": (4, 5, 6)}
_RIDGE: Recipe = {**_CURVE, "basis": ("bspline",), "penalty": PENALTIES[12:16]}
_PLATE: Recipe = {**_ONE, "basis": ("thin_plate",), "penalty": PENALTIES[:1]}
_TENSOR: Recipe = {**_ONE, "basis": ("tensor",)}
_ENDS: Recipe = {
    "lam": (1.0, TINY[1], LARGE[3], math.inf),
    "second_lam": (*ORDINARY, 0.0, math.inf),
}
_ON_EVERYDAY: Recipe = {**EVERYDAY, "terms": (1,), "many": (40,), "size": (5, 6, 7)}
_SHAPED: Recipe = {
    **_CURVE,
    "size": (5, 6, 7, 8),
    "penalty": PENALTIES[:2],
    "shape": AXES["shape"].values[1:],
    "offset": (False,),
    "predict": ("grid", None),
}


def _check(name: str, summary: str, cases: int, *recipes: Recipe) -> Check:
    return Check(f"terms.{name}", "solve", "agreement", summary, recipes, cases)


CHECKS = (
    _check(
        "constraint",
        "A term sums to zero before it is penalised, level by level, if its constraint says so.",
        15,
        _RIDGE,
        {**_CURVE, "by": ("factor",)},
        {**_CURVE, "by": ("factor",), "main_effect": (True,)},
        {**_RIDGE, "unconstrained": (True,)},
        {**_CURVE, "by": ("factor",), "unconstrained": (True,)},
    ),
    _check(
        "thin_plate",
        "Thin plate splines are right in up to three variables, of any order, truncated or full.",
        18,
        {**_PLATE, "penalty": PENALTIES[:12:4], "predict": ("inside", "outside")},
        {**_PLATE, "variables": (2,), "predict": ("inside", "outside")},
        {**_PLATE, "variables": (2, 3), "penalty": PENALTIES[:12:4], "size": (4, 5)},
        {**_PLATE, "variables": (1, 2), "extra": ("full_rank",)},
        {**_PLATE, **_ENDS, "variables": (1, 2), "x_shift": (0.0, 1e6), "ties": (None, "some")},
        {**_ON_EVERYDAY, **_PLATE, "variables": (1, 2)},
    ),
    _check(
        "cyclic_bspline",
        "A cyclic P-spline's functions and its differences wrap around.",
        6,
        {**_ONE, "basis": ("cyclic_bspline",), "degree": (3, 2, 1), "predict": ("inside", "far")},
    ),
    _check(
        "margins",
        "Pure interactions, margins with nodes, and random or thin plate margins are as stated.",
        15,
        *(
            {**_TENSOR, "extra": (name,)}
            for name in ("interaction", "nodes", "random_margin", "crossed", "thin_plate_margin")
        ),
    ),
    _check(
        "by_levels",
        "An ordered `by` gives differences from its first level, and a random one shares each λ.",
        8,
        {**_CURVE, "by": ("ordered",), "second": ("natural", "bspline"), "terms": (1, 2)},
        {**_CURVE, "by": ("random",), "penalty": PENALTIES[:2]},
    ),
    _check(
        "penalties",
        "A second penalty, shrinkage of the null space and a shared λ are as stated.",
        16,
        {**_CURVE, **_ENDS, "extra": ("second_penalty",)},
        {**_CURVE, "extra": ("shrink",)},
        {**_ONE, **_ENDS, "basis": ("bspline", "natural", "tensor"), "extra": ("null_space",)},
        {**_CURVE, "terms": (2,), "shared_id": (True,), "by": (None, "factor")},
    ),
    Check(
        "terms.shape",
        "solve",
        "agreement",
        "A fit under a shape constraint has that shape, at its rows and between them.",
        (
            _SHAPED,
            {**_ON_EVERYDAY, **_SHAPED},
            {**_SHAPED, "terms": (2,), "second": ("natural", "bspline", "linear")},
            {**_SHAPED, "family": OTHER_FAMILY["family"], "spare": range(14, 22)},
        ),
        cases=20,
        judge=_has_its_shape,
        needs=(),
    ),
)
