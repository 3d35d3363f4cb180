"""From a recipe to problems: Hypothesis draws sketches, and a sketch is built for a subject."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from hypothesis import given, settings
from hypothesis import strategies as st

from exactgam.conformance.cases import build_data, build_terms
from exactgam.conformance.cases.rearrange import REARRANGEMENTS
from exactgam.conformance.cases.regimes import dimension
from exactgam.conformance.cases.sketch import Recipe, Shape, Sketch, axes
from exactgam.conformance.subjects.protocol import Capabilities
from exactgam.conformance.subjects.wire import fit_request
from exactgam.errors import InputError
from exactgam.problem import Problem

MAX_KNOTS = 64
"""The most rows under a smoothing spline, whose exact answer takes a dense solve."""

_BYTES = 1024
_PLACES = {
    "one": (0.375,),
    "inside": (0.375, 0.0, 1.0, 0.8125, 0.125),
    "outside": (1.25, -0.125, 0.5, 1 + 2.0**-30),
    "far": (4.0, -3.0),
    "remote": (2048.0, -2048.0),
}
"""Where to predict, with each column's range taken as [0, 1]."""


def sketches(menu: Recipe) -> st.SearchStrategy[Sketch]:
    """The sketches that a menu allows."""

    def choices(of: type[Shape | Sketch]) -> st.SearchStrategy[tuple[Any, ...]]:
        return st.tuples(*(st.sampled_from(menu[name]) for name in axes(of)))

    def assemble(drawn: tuple[Any, ...]) -> Sketch:
        terms, own, *each = drawn
        return Sketch(tuple(Shape(*shape) for shape in each[:terms]), *own)

    most = [choices(Shape)] * max(menu["terms"])
    return st.tuples(st.sampled_from(menu["terms"]), choices(Sketch), *most).map(assemble)


def draw(menu: Recipe, key: str, first: int = 0) -> Iterator[Sketch]:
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

    def first(of: type[Shape | Sketch]) -> dict[str, Any]:
        return {name: axis.plainest(can) for name, axis in axes(of).items()}

    return Sketch(shapes=(Shape(**first(Shape)),), **first(Sketch))


def case_id(problem: Problem) -> str:
    """A name for the problem and its options that depends on nothing else."""
    return hashlib.sha256(fit_request(problem, problem.options).encode()).hexdigest()[:12]


def build(sketch: Sketch, can: Capabilities) -> Problem | None:
    """The sketch's problem, in doubles; None if it is invalid or past the subject's abilities."""
    if can.knots == "data":
        knotted = (
            replace(s, basis="smoothing") if s.basis == "natural" else s for s in sketch.shapes
        )
        sketch = replace(sketch, shapes=tuple(knotted))
    first = sketch.shapes[0]
    if can.same_terms:
        alike = (replace(first, lam=shape.lam) for shape in sketch.shapes)
        sketch = replace(sketch, shapes=tuple(alike))
    if can.lambdas == "shared":
        # The derivative's order sets λ's units, so it is shared too.
        shared: dict[str, Any] = {
            "lam": first.lam,
            "second_lam": first.lam,
            "penalty": first.penalty,
        }
        sketch = replace(sketch, shapes=tuple(replace(s, **shared) for s in sketch.shapes))
    rows = _rows(sketch, can)
    if rows > MAX_KNOTS and any(shape.basis == "smoothing" for shape in sketch.shapes):
        return None
    try:
        problem = _problem(sketch, can, rows)
    except InputError:
        return None
    return problem if _within(problem, can) else None


def _rows(sketch: Sketch, can: Capabilities) -> int:
    functions = 1 + sum(build_terms.width(shape, can) - 1 for shape in sketch.shapes)
    if sketch.wide:
        return max(min(2 + sketch.spare // 2, functions - 1), can.min_rows, 2)
    rows = functions + 1 + sketch.spare + sketch.many
    # Rows without weight are extra, so that they do not leave too few by accident.
    rows += {"one": 1, "end": 1, "some": rows // 3 + 1}.get(sketch.zeros or "", 0)
    return max(rows, can.min_rows, can.min_distinct)


def _problem(sketch: Sketch, can: Capabilities, rows: int) -> Problem:
    data: dict[str, list[Any]] = {}
    terms = [
        build_terms.term(shape, build_terms.Site(sketch, can, rows, data, index))
        for index, shape in enumerate(sketch.shapes)
    ]
    family, link = sketch.family
    file = {"response": "y", "family": family, "link": link, "intercept": sketch.intercept}
    predict = sketch.predict and {
        name: [_place(column, place, row) for row, place in enumerate(_PLACES[sketch.predict])]
        for name, column in data.items()
    }
    if sketch.offset:
        unit = sketch.y_scale if family == "gaussian" else 2.0**-6 if link == "inverse" else 0.25
        data["o"] = [int(16 * u) / 8 * unit for u in build_data.uniforms(sketch, "offset", rows)]
        file["offset"] = "o"
        if predict:
            predict["o"] = [data["o"][row % rows] for row in range(len(predict["x"]))]
    if weights := build_data.weights(sketch, rows):
        data["w"], file["weights"] = weights, "w"
    data["y"] = build_data.response(sketch, build_data.covariate(sketch, 0, rows), weights)
    problem = Problem.parse(file | {"terms": terms, "data": data, "predict": predict}).explicit()
    if sketch.rearranged:
        problem = REARRANGEMENTS[sketch.rearranged](problem)
    options = _options(sketch, problem)
    return problem.replace(options=options) if options else problem


def _place(column: list[Any], place: float, row: int) -> Any:
    if isinstance(column[0], str):
        return column[row % len(column)]
    low, high = min(column), max(column)
    return high if place == 1 else low + (high - low) * place


def _options(sketch: Sketch, problem: Problem) -> dict[str, Any]:
    if sketch.select and not problem.lambdas:
        raise InputError("there is no λ to choose")
    start = [
        [
            int(8 * u - 4) * sketch.y_scale
            for u in build_data.uniforms(sketch, f"start{j}", term.size)
        ]
        for j, term in enumerate(problem.terms if sketch.start else ())
    ]
    options = {
        "method": sketch.method,
        "start": start or None,
        "order": sketch.order and list(reversed(range(len(problem.terms)))),
        "tolerance": sketch.tolerance and sketch.tolerance * sketch.y_scale,
        "max_sweeps": sketch.sweeps,
    }
    options = (options if sketch.method else {}) | {"select": sketch.select}
    return {name: value for name, value in options.items() if value is not None}


def _within(problem: Problem, can: Capabilities) -> bool:
    curves = [name for term in problem.terms if term.penalised for name in term.numeric_inputs]
    distinct = min((len(set(problem.data[name])) for name in curves), default=problem.rows)
    return (
        distinct >= can.min_distinct
        and (can.ties or distinct == problem.rows)
        and (can.wide or problem.rows >= dimension(problem))
    )
