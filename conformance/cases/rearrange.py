"""Other ways to write a problem that leave its fitted function as it is."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from exactgam.problem import Problem
from exactgam.terms import Natural, Term


def following_data(problem: Problem) -> list[Term]:
    """The terms, with a smoothing spline's knots left to follow whatever data it is given."""
    return [
        term.model_copy(update={"knots": None})
        if isinstance(term, Natural) and set(term.knots or ()) == set(problem.data[term.x])
        else term
        for term in problem.terms
    ]


def take_rows(problem: Problem, rows: Sequence[int]) -> dict[str, list[Any]]:
    """The data of these rows, in this order."""
    return {name: [column[row] for row in rows] for name, column in problem.data.items()}


def _other_row_order(problem: Problem) -> Problem:
    rows = range(problem.rows)
    return problem.replace(data=take_rows(problem, [*rows[::-2], *rows[-2::-2]]))


def _other_term_order(problem: Problem) -> Problem:
    return problem.replace(terms=problem.terms[::-1])


def _repeats(problem: Problem) -> Problem:
    """Each row as often as its whole weight says, and no weights."""
    counts = problem.data[problem.weights] if problem.weights else [1] * problem.rows
    rows = [row for row, count in enumerate(counts) for _ in range(int(count))]
    return problem.replace(data=take_rows(problem, rows), weights=None)


def _padding(problem: Problem) -> Problem:
    """Two more rows of zero weight, between the others and with a response that fits badly."""
    data = take_rows(problem, [*range(problem.rows), 0, 0])
    weights = problem.weights or "w"
    data[weights] = [*problem.data.get(weights, [1] * problem.rows), 0, 0]
    response = problem.data[problem.response]
    data[problem.response][-2:] = max(response), min(response)
    for name in {name for term in problem.terms for name in term.numeric_inputs}:
        x = sorted(problem.data[name])
        data[name][-2:] = (Fraction(float(a + b) / 2) for a, b in (x[:2], x[-2:]))
    # A smoothing spline gains a knot at each new x, where its fit has no use for one.
    return problem.replace(data=data, weights=weights, terms=following_data(problem)).explicit()


REARRANGEMENTS: dict[str, Callable[[Problem], Problem]] = {
    "rows": _other_row_order,
    "terms": _other_term_order,
    "repeats": _repeats,
    "padding": _padding,
}
