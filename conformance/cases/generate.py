"""From a recipe to problems: Hypothesis draws sketches, and a sketch is built for a subject."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from hypothesis import given, settings
from hypothesis import strategies as st

from exactgam.conformance.cases import build_data, build_terms
from exactgam.conformance.cases.build_terms import TermFile
from exactgam.conformance.cases.facts import MANY_ROWS, dimension
from exactgam.conformance.cases.rearrange import REARRANGEMENTS
from exactgam.conformance.cases.responses import response
from exactgam.conformance.cases.sketch import (
    Menu,
    Sketch,
    TermSketch,
    axes,
    is_least_squares,
    is_limited,
    suits,
)
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.conformance.subjects.wire import canonical_request
from exactgam.errors import InputError
from exactgam.families import FAMILIES
from exactgam.problem import Problem

MAX_KNOTS = 64
"""The most rows under a spline with a knot at each, whose exact answer takes a dense solve."""

_BYTES = 1024
_PLACES = {
    "one": (0.375,),
    "inside": (0.375, 0.0, 1.0, 0.8125, 0.125),
    "grid": tuple(step / 64 for step in range(65)),
    "training": (0.0,) * 6,
    "fine": tuple(step / 300 for step in range(-20, 321)),
    "outside": (1.25, -0.125, 0.5, 1 + 2.0**-30),
    "far": (4.0, -3.0),
    "remote": (2048.0, -2048.0),
}
"""Where to predict, with each column's range taken as [0, 1]. `training` takes the first rows."""

_PARAMETERS = {"middle": (0.5, 4.0), "low": (0.125, 0.5), "high": (0.875, 50.0)}
"""A family's parameter: its place in a bounded range, or its height above the only bound."""


def sketches(menu: Menu) -> st.SearchStrategy[Sketch]:
    """The sketches that a menu allows."""

    def choices(of: type[TermSketch | Sketch]) -> st.SearchStrategy[tuple[Any, ...]]:
        return st.tuples(*(st.sampled_from(menu[name]) for name in axes(of)))

    def assemble(drawn: tuple[Any, ...]) -> Sketch:
        number, own, *each, second = drawn
        first, *others = (TermSketch(*term) for term in each[:number])
        if second:
            others = [replace(t, basis=second, by=None, extra=None, shape=None) for t in others]
        return Sketch((first, *others), *own)

    terms = [choices(TermSketch)] * max(menu["terms"])
    number, second = st.sampled_from(menu["terms"]), st.sampled_from(menu["second"])
    return st.tuples(number, choices(Sketch), *terms, second).map(assemble)


def draw(menu: Menu, key: str, first: int = 0) -> Iterator[Sketch]:
    """Sketch number `first` and those after it. Each depends on the key and its number alone.

    Hypothesis is fed hashed bytes rather than left to explore: its own search starts near the
    plainest example and depends on which modules are loaded, so a seed would not fix the cases.
    """
    drawn: list[Sketch] = []

    @settings(database=None, deadline=None)
    @given(sketches(menu))
    def keep(sketch: Sketch) -> None:
        drawn.append(sketch)

    feed = keep.hypothesis.fuzz_one_input  # type: ignore[attr-defined]
    for number in count(first):
        feed(hashlib.shake_128(f"{key} {number}".encode()).digest(_BYTES))
        yield drawn.pop()


def plainest(can: Capabilities) -> Sketch:
    """The sketch with the plainest value that the subject can take on every axis."""

    def first(of: type[TermSketch | Sketch]) -> dict[str, Any]:
        return {name: axis.plainest(can) for name, axis in axes(of).items()}

    return Sketch(terms=(TermSketch(**first(TermSketch)),), **first(Sketch))


def case_id(problem: Problem) -> str:
    """A name for the problem and its options that depends on nothing else."""
    return hashlib.sha256(canonical_request(problem).encode()).hexdigest()[:12]


def build(sketch: Sketch, can: Capabilities) -> Problem | None:
    """The sketch's problem, in doubles; None if it is invalid or past the subject's abilities."""
    sketch = replace(sketch, terms=_as_the_subject_needs(sketch.terms, can))
    rows = _rows(sketch, can)
    if can.knots == "data" or any(term.basis == "smoothing" for term in sketch.terms):
        rows = min(rows, MANY_ROWS + 4) if sketch.units else rows
        if rows > MAX_KNOTS:
            return None
    try:
        problem = _problem(sketch, can, rows)
    except InputError:
        return None
    return problem if _within(problem, can) else None


def _as_the_subject_needs(
    terms: tuple[TermSketch, ...], can: Capabilities
) -> tuple[TermSketch, ...]:
    if can.knots == "data":
        terms = tuple(replace(t, basis="smoothing") if t.basis == "natural" else t for t in terms)
    first = terms[0]
    if can.same_terms:
        terms = tuple(replace(first, lam=term.lam) for term in terms)
    if can.lambdas == "shared":
        # The derivative's order sets λ's units, so it is shared too.
        lam, penalty = first.lam, first.penalty
        terms = tuple(replace(term, lam=lam, second_lam=lam, penalty=penalty) for term in terms)
    return terms


def _rows(sketch: Sketch, can: Capabilities) -> int:
    functions = 1 + sum(build_terms.width(term, can) - 1 for term in sketch.terms)
    if sketch.wide:
        return max(min(2 + sketch.spare // 2, functions - 1), can.min_rows, 2)
    rows = functions + 1 + sketch.spare + sketch.many
    # Rows without weight are extra, so that they do not leave too few by accident.
    rows += {"one": 1, "end": 1, "some": rows // 3 + 1}.get(sketch.zeros or "", 0)
    least = max(can.min_rows, can.min_distinct, MANY_ROWS if sketch.units else 0)
    return min(max(rows, least), can.max_rows)


def _terms(sketch: Sketch, site: build_data.Site) -> list[TermFile]:
    terms = [build_terms.build_term(t, replace(site, index=j)) for j, t in enumerate(sketch.terms)]
    parts = [part for term in terms for part in (term, *term.get("margins", ()))]
    weighted = [p for part in parts for p in (part, *part.get("penalties", ())) if "lambda" in p]
    # In everyday units each term's λ has its own size, so sharing one must be done here.
    if weighted and (sketch.shared_id or (sketch.units and site.can.lambdas == "shared")):
        lam = weighted[0]["lambda"]
        for penalty in weighted:
            penalty["lambda"] = lam[0] if isinstance(lam, list) else lam
            penalty |= {"id": "shared"} if sketch.shared_id else {}
    if sketch.main_effect and terms[0].get("by") in site.factors:
        free = {} if "sum_to_zero" in site.can.constraints else {"constraint": "none"}
        terms.append({"basis": "factor", "x": terms[0]["by"]} | free)
    return terms


def _parameter(sketch: Sketch, can: Capabilities) -> float | None:
    parameter = FAMILIES[sketch.family[0]].parameter
    if parameter is None or (sketch.parameter == "estimated" and sketch.family[0] in can.estimates):
        return None
    place, height = _PARAMETERS.get(sketch.parameter, _PARAMETERS["middle"])
    ends = (parameter.allowed.low, parameter.allowed.high)
    low, high = map(float, ends if math.isfinite(ends[0]) else parameter.search)
    return low + ((high - low) * place if math.isfinite(high) else height)


def _problem(sketch: Sketch, can: Capabilities, rows: int) -> Problem:
    weights = build_data.weights(sketch, rows)
    if can.weights and FAMILIES[sketch.family[0]].trials and is_limited(sketch.family):
        # Single trials would draw the fit to the edge of the link's range.
        weights = [8 * weight for weight in weights or [1.0] * rows]
    site = build_data.Site(sketch, can, rows, sum(weights) if weights else rows)
    terms, data = _terms(sketch, site), site.data
    family, link = sketch.family
    file = {"response": "y", "family": family, "link": link, "intercept": sketch.intercept}
    file["family_parameter"] = _parameter(sketch, can)
    places = _PLACES[sketch.predict] if sketch.predict else ()
    predict = {name: site.new_rows(name, places) for name in data}
    y = response(site, weights)
    if sketch.offset:
        unit = 2.0**-6 if is_limited(sketch.family) else 0.25
        unit = sketch.y_scale if is_least_squares(sketch.family) else unit
        data["o"] = [int(16 * u) / 8 * unit for u in build_data.uniforms(sketch, "offset", rows)]
        file["offset"], predict["o"] = "o", [data["o"][row % rows] for row in range(len(places))]
    if weights:
        data["w"], file["weights"] = weights, "w"
    data["y"] = y
    tables = {"data": data, "predict": predict if places else None}
    problem = Problem.parse(file | {"terms": terms} | tables).explicit()
    if sketch.rearranged:
        problem = REARRANGEMENTS[sketch.rearranged](problem)
    options = _options(sketch, problem, can)
    return problem.replace(options=options) if options else problem


def _backfitting(sketch: Sketch, problem: Problem) -> dict[str, Any]:
    start = [
        [
            int(8 * u - 4) * sketch.y_scale
            for u in build_data.uniforms(sketch, f"start{j}", term.size)
        ]
        for j, term in enumerate(problem.terms if sketch.start else ())
    ]
    return {
        "method": sketch.method,
        "start": start or None,
        "order": sketch.order and list(reversed(range(len(problem.terms)))),
        "tolerance": sketch.tolerance and sketch.tolerance * sketch.y_scale,
        "max_sweeps": sketch.sweeps,
    }


def _options(sketch: Sketch, problem: Problem, can: Capabilities) -> dict[str, Any]:
    if sketch.select and not problem.lambdas:
        raise InputError("there is no λ to choose")
    only_way = can.lambdas == "own" and not problem.estimates_parameter
    if not (only_way or suits(sketch.family, sketch.select, problem.estimates_parameter)):
        raise InputError("the criterion is not one for this family")
    options = _backfitting(sketch, problem) if sketch.method else {}
    if sketch.select:
        fixed = [0] if sketch.fixed and len(problem.lambdas) > 1 else None
        options |= {"select": sketch.select, "gamma": sketch.gamma, "fixed": fixed}
    options["target_edf"] = sketch.target_edf and [{"term": 0, "edf": sketch.target_edf}]
    options["report"] = [key for key in sketch.report if key in can.reports] or None
    return {name: value for name, value in options.items() if value is not None}


def _within(problem: Problem, can: Capabilities) -> bool:
    curves = [name for t in problem.terms if t.term_penalties for name in t.numeric_inputs]
    distinct = min((len(set(problem.data[name])) for name in curves), default=problem.rows)
    constraints = {term.constraint for term in problem.terms if term.holds_constant}
    return (
        distinct >= can.min_distinct
        and (can.ties or distinct == problem.rows)
        and (can.wide or problem.rows >= dimension(problem))
        and len(problem.terms) <= (can.max_terms or len(problem.terms))
        and ("sum_to_zero" not in constraints or "sum_to_zero" in can.constraints)
        and not can.lacks(problem, problem.options)
    )
