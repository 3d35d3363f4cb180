"""A diagnosis with a fitted constant is a claim about the subject, and is tested on new problems.

A ridge of some size can match almost any small error in a fit with one free direction. If it is
really there, the same size also predicts the subject's answers for another y and other λ.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

from exactgam.conformance.cases.rearrange import following_data, take_rows
from exactgam.errors import InputError
from exactgam.problem import Problem

_LAMBDA_FACTORS = (Fraction(37, 10), Fraction(10, 29))
"""They are no powers of two, so that the subject's rounding errors change too."""


def _inner_row(problem: Problem) -> int | None:
    """A row that can go without changing the range or the levels of any column."""
    factors = {column.name for term in problem.terms for column in term.level_columns}

    def spare(name: str, row: int) -> bool:
        column = list(problem.data[name])
        return column.count(column[row]) > 1 or (
            name not in factors and min(column) < column[row] < max(column)
        )

    rows = range(problem.rows)
    return next((row for row in rows if all(spare(n, row) for n in problem.predictors)), None)


def _moved(problem: Problem, shift: int, factor: Fraction) -> Problem:
    """The problem with other λ, and with each response and its weight moved to another row."""
    order = [(row + shift) % problem.rows for row in reversed(range(problem.rows))]
    moved = take_rows(problem, order)
    names = [problem.response, *filter(None, [problem.weights])]
    changed = problem.replace(data=problem.data | {name: moved[name] for name in names})
    return changed.with_lambdas(
        lam if lam == math.inf else float(lam * factor) for lam in problem.lambdas
    )


def fresh_problems(problem: Problem, other_rows: bool) -> Iterator[Problem]:
    """Two problems like this one. With `other_rows`, the second also has a row less if it can."""
    first, second = (_moved(problem, *step) for step in enumerate(_LAMBDA_FACTORS))
    yield first
    if other_rows and (gone := _inner_row(second)) is not None:
        data = take_rows(second, [row for row in range(second.rows) if row != gone])
        try:
            second = second.replace(data=data, terms=following_data(second)).explicit()
        except InputError:
            return
    yield second
