"""Variants in which an input is rounded or left out."""

from collections.abc import Callable, Iterable
from fractions import Fraction

import numpy as np

from exactgam.conformance.cases.rearrange import following_data
from exactgam.conformance.grading.exact import Variant
from exactgam.errors import InputError
from exactgam.problem import Problem
from exactgam.values.columns import Column, rationals

Change = Callable[[Problem], Problem]
Columns = Callable[[Problem], Iterable[str | None]]
Rounding = Callable[[float], float]


def _single(value: float) -> float:
    return float(np.float32(value))


def _covariates(problem: Problem) -> list[str | None]:
    return [name for term in problem.terms for name in term.numeric_inputs]


def _smoothed(problem: Problem) -> list[str | None]:
    return [name for term in problem.terms if term.term_penalties for name in term.numeric_inputs]


def _rounded(columns: Columns, rounding: Rounding) -> Change:
    def change(problem: Problem) -> Problem:
        names = set(columns(problem))

        def column(name: str, values: Column) -> Column:
            if name not in names:
                return values
            return tuple(Fraction(rounding(float(value))) for value in rationals(values))

        data = {name: column(name, values) for name, values in problem.data.items()}
        if all(tuple(data[name]) == tuple(problem.data[name]) for name in data):
            return problem
        try:
            return problem.replace(data=data, terms=following_data(problem), options=None)
        except InputError:
            return problem

    return change


def _without(key: str) -> Change:
    return lambda problem: problem.replace(**{key: None}) if getattr(problem, key) else problem


def _weights(problem: Problem) -> list[str | None]:
    return [problem.weights]


def _rounding(name: str, summary: str, columns: Columns, rounding: Rounding) -> Variant:
    # A solver that drops a nearly dependent column also takes close values for equal.
    near = ("near_ties", "near_concurvity")
    return Variant(name, summary, _rounded(columns, rounding), mimicked_in=near)


VARIANTS = (
    Variant("weights_ignored", "the weights are ignored", _without("weights")),
    Variant("offset_ignored", "the offset is ignored", _without("offset")),
    Variant("weights_squared", "each weight is squared", _rounded(_weights, lambda w: w * w)),
    Variant("weights_rooted", "the roots of the weights are used", _rounded(_weights, np.sqrt)),
    _rounding("float32_weights", "the weights are rounded to float32", _weights, _single),
    _rounding("float32_response", "y is rounded to float32", lambda p: [p.response], _single),
    _rounding("float32_x", "x is rounded to float32", _covariates, _single),
    _rounding(
        "float32_inputs",
        "the data are rounded to float32",
        lambda p: [*_covariates(p), p.response, p.weights, p.offset],
        _single,
    ),
    _rounding(
        "x_six_digits",
        "a smooth's x is rounded to 6 significant digits",
        _smoothed,
        lambda x: float(f"{x:.6g}"),
    ),
)
