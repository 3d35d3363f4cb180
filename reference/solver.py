"""The reference's entry points."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Literal

from exactgam.problem import Options, Problem
from exactgam.reference.gaussian import GaussianFit
from exactgam.reference.system import System
from exactgam.reference.values import to_sympy
from exactgam.result import Result

Arithmetic = Literal["auto", "rational", "balls"]


def evaluate(
    problem: Problem,
    options: Options | None = None,
    *,
    digits: int = 30,
    keys: Iterable[str] | None = None,
    arithmetic: Arithmetic = "auto",
) -> Result:
    """`solve` without SymPy: a rational is FLINT's `fmpq`. Only the named `keys` are worked out."""
    fit = GaussianFit(System(problem))
    names = [f.name for f in fields(Result)] if keys is None else keys
    return Result("ok", **{name: getattr(fit, name) for name in names if hasattr(type(fit), name)})


def solve(problem: Problem, options: Options | None = None, *, digits: int = 30) -> Result:
    """The exact answer, as SymPy numbers, or as enclosures that are certain to `digits` digits."""
    result: Result = to_sympy(evaluate(problem, options, digits=digits))
    return result
