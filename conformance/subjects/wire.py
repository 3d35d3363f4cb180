"""Requests as they are sent. Every real is a double written in full, so all readers agree on it."""

import json
import math
from decimal import Decimal
from fractions import Fraction
from typing import Any

from exactgam.problem import Options, Problem
from exactgam.values.columns import holds_text
from exactgam.values.levels import sorted_levels
from exactgam.values.schema import Record

DESCRIBE = '{"op": "describe"}'


def wire_problem(problem: Problem) -> dict[str, Any]:
    """The problem as plain data, with explicit knots and each real rounded to a double."""
    plain: dict[str, Any] = plain_data(
        problem.explicit().model_copy(update={"claims": None, "options": None})
    )
    for term, sent in zip(problem.terms, plain["terms"], strict=True):
        if "levels" in sent and dict(term)["levels"] == sorted_levels(problem.data[sent["x"]]):
            del sent["levels"]
        column = problem.data[term.by] if term.by else ()
        if term.by and holds_text(term.by, column) and term.by_levels == sorted_levels(column):
            del sent["by_levels"]
    return plain


def in_doubles(problem: Problem) -> Problem:
    """The problem that a subject receives: the one to grade, if `problem` holds 0.1 or 1/3."""
    return Problem.parse(wire_problem(problem) | {"options": problem.options})


def fit_request(problem: Problem, options: Options | None = None) -> str:
    """The line that asks for a fit. `options` is left out where all are at their defaults."""
    request = {"op": "fit", "problem": wire_problem(problem)}
    if options and options != Options():
        request["options"] = plain_data(options)
    return exact_json(request)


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


def exact_json(value: Any) -> str:
    """JSON in which each double has its full decimal expansion."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)}: {exact_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(exact_json, value)) + "]"
    if isinstance(value, float):
        digits = format(Decimal(value), "f")
        return digits if "." in digits else digits + ".0"
    return json.dumps(value)
