"""Requests as they are sent. Every real is a double written in full, so all readers agree on it."""

import math
from fractions import Fraction
from typing import Any

from exactgam.problem import Options, Problem
from exactgam.terms import BaseTerm, Indicators
from exactgam.values import json_text
from exactgam.values.columns import holds_text
from exactgam.values.levels import sorted_levels
from exactgam.values.schema import Record

DESCRIBE = '{"op": "describe"}'

Plain = dict[str, Any]

_LEADING_KEYS = ("by", "by_levels", "lambda", "penalty", "x", "levels", "basis")
"""The order in which the first protocol wrote a term's keys. The names of cases depend on it."""


def _wire_term(term: BaseTerm, problem: Problem, constraints: bool) -> Plain:
    sent: Plain = plain_data(term)
    if isinstance(term, Indicators) and term.levels == sorted_levels(problem.data[term.x]):
        del sent["levels"]
    column = problem.data[term.by] if term.by else ()
    if term.by and holds_text(term.by, column) and term.by_levels == sorted_levels(column):
        del sent["by_levels"]
    if "penalties" in sent:
        sent.pop("lambda", None)
    if "margins" in sent:
        sent["margins"] = [_wire_term(m, problem, constraints) for m in term.marginals]
    if not constraints:
        del sent["constraint"]
        sent.get("penalty", {}).pop("rounded", None)
    leading = [key for key in _LEADING_KEYS if key != "x" or term.basis != "linear"]
    return {key: sent[key] for key in (*leading, *sent) if key in sent}


def wire_problem(problem: Problem, constraints: bool = True) -> Plain:
    """The problem as plain data, with explicit knots and each real rounded to a double.

    Without `constraints` no term has that key, as in the first version of the protocol.
    """
    problem = problem.explicit()
    plain: Plain = plain_data(problem.model_copy(update={"claims": None, "options": None}))
    return plain | {"terms": [_wire_term(term, problem, constraints) for term in problem.terms]}


def in_doubles(problem: Problem) -> Problem:
    """The problem that a subject receives: the one to grade, if `problem` holds 0.1 or 1/3."""
    return Problem.parse(wire_problem(problem) | {"options": problem.options})


def fit_request(
    problem: Problem,
    options: Options | None = None,
    constraints: bool = True,
    tighten: bool = False,
) -> str:
    """The line that asks for a fit. `options` is left out where all are at their defaults."""
    request: Plain = {"op": "fit", "problem": wire_problem(problem, constraints)}
    if options and options != Options():
        request["options"] = plain_data(options)
    if tighten:
        request["options"] = request.get("options", {}) | {"tighten": True}
    return json_text.dumps(request, single=json_text.exact)


def canonical_request(problem: Problem) -> str:
    """The request that names a case. It states constraints only if some term has one."""
    parts = (part for term in problem.terms for part in (term, *term.marginals))
    return fit_request(problem, problem.options, any(part.sums_to_zero for part in parts))


def plain_data(value: Any) -> Any:
    """Records, tuples and arrays as dicts and lists, with each rational rounded to a double."""
    if isinstance(value, Record):
        fields = type(value).model_fields
        return {fields[k].alias or k: plain_data(entry) for k, entry in value if entry is not None}
    if isinstance(value, dict):
        return {key: plain_data(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [plain_data(entry) for entry in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Fraction):
        return float(value)
    return "inf" if value == math.inf else value
