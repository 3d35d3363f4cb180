"""Solving one problem with any engine: the function behind `exactgam solve`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from exactgam import files
from exactgam.errors import InputError
from exactgam.numbers import shown
from exactgam.problem import Options, Problem
from exactgam.result import Result
from exactgam.schema import suggestion

ENGINES = ("reference", "cpu", "cuda")

Source = Problem | str | Path | Mapping[str, Any]


def pose(source: Source, engine: str, options: Mapping[str, Any]) -> Problem:
    """The problem for an engine, with `options` laid over its own."""
    if engine not in ENGINES:
        raise InputError(f"unknown engine {shown(engine)}: {suggestion(engine, ENGINES)}")
    if not isinstance(source, Problem | str | Path | Mapping):
        raise InputError(f"expected a problem, a path or a mapping but found {shown(source)}")
    problem = source
    if not isinstance(problem, Problem):
        problem = files.load(problem, doubles=engine != "reference")
    if not options:
        return problem
    return problem.with_options((problem.options or Options()).replace(**options))


def solve(
    problem: Source,
    engine: str = "reference",
    *,
    digits: int = 30,
    symbolic: bool = True,
    **options: Any,
) -> Result:
    """Solve a problem, a problem file, or a mapping with a file's keys.

    The reference gives rationals, or enclosures that are certain to `digits` digits; `cpu` and
    `cuda` give floats. Rationals are SymPy's, or FLINT's (which load faster) without `symbolic`.
    `options` are fields of `Options`, such as `method="backfit"` or `select="reml"`.
    """
    posed = pose(problem, engine, options)
    if engine == "reference":
        from exactgam import reference

        return (reference.solve if symbolic else reference.evaluate)(posed, digits=digits)
    from exactgam import engines

    return engines.solve(posed, device=engine)
