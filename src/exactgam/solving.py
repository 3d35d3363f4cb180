"""Solving one problem with any engine: the function behind `exactgam solve`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from exactgam.errors import InputError
from exactgam.io import problem_files
from exactgam.io.problem_files import Source
from exactgam.limits import MAX_EXACT_TABLE_ROWS
from exactgam.problem import Options, Problem
from exactgam.result import Result
from exactgam.values.columns import is_array
from exactgam.values.numbers import shown
from exactgam.values.schema import suggestion

ENGINES = ("reference", "cpu", "cuda")

_ROUNDED = "the table is large and was read as doubles: the answer and its bounds are for those"


def solve(
    problem: Source, engine: str = "reference", *, digits: int = 30, **options: object
) -> Result:
    """Minimise deviance + Σ λθᵀΩθ for a `Problem`, a problem file, or a mapping with a file's keys.

    The reference gives SymPy's rationals, or enclosures that are certain to `digits` digits; `cpu`
    and `cuda` give floats. `options`, such as `method="backfit"` or `select="reml"`, are fields of
    `Options` and override the problem's own.

    >>> data = {"x": [0, 1, 2], "y": [1, 0, 2]}
    >>> spline = {"basis": "natural", "x": "x", "lambda": 1}
    >>> solve({"data": data, "response": "y", "terms": [spline]}).edf
    21/10
    """
    result = pose_and_solve(problem, engine, digits, options)[1]
    if engine == "reference":
        from exactgam.reference.arithmetic.to_sympy import to_sympy

        result = to_sympy(result)
    return result


def pose_and_solve(
    source: Source, engine: str, digits: int, options: Mapping[str, object]
) -> tuple[Problem, Result]:
    """The problem and its answer, whose rationals stay FLINT's so that SymPy need not load."""
    if engine not in ENGINES:
        raise InputError(f"unknown engine {shown(engine)}: {suggestion(engine, ENGINES)}")
    if isinstance(source, Problem):
        problem = source
    else:
        problem = problem_files.load(source, doubles=engine != "reference")
    if options:
        problem = problem.with_options((problem.options or Options()).replace(**options))
    if engine == "reference":
        from exactgam import reference

        return problem, _noted(reference.evaluate(problem, digits=digits), _restored(problem))
    from exactgam import engines

    result = engines.solve(problem, device=engine)
    origin = source.get("data") if isinstance(source, Mapping) else source
    large = problem.rows > MAX_EXACT_TABLE_ROWS
    if large and isinstance(origin, str | Path) and is_array(problem.data[problem.response]):
        result = _noted(result, _ROUNDED)
    return problem, _noted(result, _restored(problem))


def _restored(problem: Problem) -> str | None:
    """A note on the penalties that were taken to be rounded, if any were."""
    notes = (
        f"a penalty of {term.label} was rounded, and is restored to rank "
        f"{penalty.form.exact_matrix().rank()} by a relative change of {change:.1g}"
        for term in problem.terms
        for penalty in term.term_penalties
        if (change := penalty.form.change)
    )
    return "; ".join(notes) or None


def _noted(result: Result, note: str | None) -> Result:
    return (
        replace(result, message="; ".join(filter(None, [result.message, note]))) if note else result
    )
