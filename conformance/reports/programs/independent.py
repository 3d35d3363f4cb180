"""A few lines of linear algebra that bear a finding out, so that nobody need trust us.

For a wrong value they give the right one, and for a wrong λ the criterion at a better one. For an
error they show that the problem has a fit, and for a fit that is claimed, that there is none. They
read the data that one of our adapters' snippets defines. The Python form is run here first, and
the lines are offered only if it prints what it should.
"""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import null_space, qr
from scipy.optimize import linprog

from exactgam.conformance.records.runs import Comparison, Finding
from exactgam.conformance.reports.programs import design, formulas
from exactgam.conformance.reports.programs.lines import Line, both, loop, numbers, printing, source
from exactgam.conformance.truth import Truth
from exactgam.errors import ExactgamError
from exactgam.problem import Problem

_CLOSER = 30
"""How many times closer to the right value than the library these lines must come."""

_OF_B_AND_E = ("fitted", "edf", "rss", "scale", "gcv", "ubre", "standard_errors", "log_likelihood")

_NEARLY = 1e8
"""A λ of 0 or ∞ is stood in for by one that is this many times smaller or larger than usual."""


@dataclass(frozen=True)
class Check:
    """Lines under a heading, and a test of the `count` numbers that they print."""

    heading: str
    lines: Sequence[Line]
    holds: Callable[[Sequence[float]], bool]
    count: int = 1

    def source(self, language: str) -> str:
        """The heading as a comment, and the lines."""
        return f"# {self.heading}\n{source(self.lines, language)}"


def _run(lines: Sequence[Line], problem: Problem) -> dict[str, Any]:
    """The names that some lines define, after those of a snippet. `printed` is what they print."""

    def column(term: Any, table: Any) -> Any:
        if not term.level_columns:
            return table[term.x]
        return [list(term.levels).index(level) for level in table[term.x]]

    data: dict[str, Any] = {"y": problem.data[problem.response]}
    for table, suffix in ((problem.data, ""), (problem.predict, "_new")):
        if table:
            data["offset" + suffix] = table[problem.offset] if problem.offset else 0
        if table and all(map(design.is_plain, problem.terms)):
            data["X" + suffix] = np.column_stack([column(t, table) for t in problem.terms])
    data["w"] = problem.data[problem.weights] if problem.weights else 1
    printed: list[float] = []
    names = {name: np.array(value, dtype=float) for name, value in data.items()}
    scope = {"np": np, "printed": printed, "print": lambda *values: printed.extend(values), **names}
    with warnings.catch_warnings(action="ignore"):
        exec(source(lines, "python"), scope)  # the source holds our own words and numbers alone
    return scope


def _matrices(problem: Problem) -> Iterator[list[Line]]:
    """Ways to define B and E, the most readable first."""
    limits = [100 * _NEARLY * unit for unit in Truth(problem).unit_lambdas]
    pairs = list(zip(problem.lambdas, limits, strict=True))
    if any(lam > 2 * limit for lam, limit in pairs):
        note = Line(*["# A smaller lambda, which doubles can solve, gives the same fit."] * 2)
        capped = problem.with_lambdas(min(lam, float(f"{limit:.1g}")) for lam, limit in pairs)
        yield from ([note, *lines] for lines in _matrices(capped))
    if all(map(design.is_plain, problem.terms)) and math.inf not in problem.lambdas:
        lines = [*design.design(problem), design.penalty(problem), formulas.response(problem)]
        scope = _run(lines, problem)
        root = scope["E"] / (np.abs(scope["E"]).max(axis=1, keepdims=True) + 1e-300)
        stacked = np.vstack([root, scope["B"][scope["w"] > 0]])
        r, order = qr(stacked / (np.abs(stacked).max(axis=0) + 1e-300), mode="r", pivoting=True)
        kept = sorted(order[: np.count_nonzero(np.abs(np.diag(r)) > 1e-12)].tolist())
        if len(kept) < len(order):
            yield [*lines, design.keeping(kept, "BEN"[: 2 + bool(problem.predict)])]
        yield lines
    if problem.rows * sum(term.size for term in problem.terms) <= design.MOST_NUMBERS:
        yield [*design.written_out(problem), formulas.response(problem)]


def _entry(at: int) -> Line:
    return Line(f"print(np.ravel(right)[{at}])", printing(Line("", f"right[{at + 1}]")).r)


def _value(problem: Problem, shown: Comparison, own: Line | None = None) -> Iterator[Check]:
    """The right value of the entry that is furthest off, in the stated basis or in an `own` one."""
    at, key = shown.worst, shown.quantity
    exact, got = shown.exact[at], shown.got[at]
    if exact is None or got is None:
        return
    closer = min(abs(got - exact) / _CLOSER, 1e-3 * abs(exact)) if math.isfinite(got) else 0
    allowed = max(shown.allowed[at], closer)
    solution = list(formulas.solution(problem))
    if key == "predicted":
        ways = [[*solution, *formulas.prediction(problem), _entry(at)]]
    elif key == "term_edf":
        ways = [[*solution, *formulas.term_edf(problem, design.blocks(problem)[at]), _entry(0)]]
    elif key == "concurvity":
        ways = [[*formulas.concurvity(design.blocks(problem)[at]), _entry(0)]]
    else:
        rights = (both(f"right = {one}") for one in formulas.expressions(problem, key))
        ways = [[*solution, *formulas.defining(problem, right), _entry(at)] for right in rights]
    heading = "The right value, " + (
        "from its basis and lambda." if own else "without the library."
    )
    for matrices in [[own, formulas.response(problem)]] if own else _matrices(problem):
        for steps in ways:
            yield Check(heading, matrices + steps, lambda out: abs(out[0] - exact) <= allowed)


def _choice(problem: Problem, shown: Comparison) -> Iterator[Check]:
    """The criterion and the EDF at the subject's λ, and at the better one."""
    name, (got,), (least,) = shown.quantity.removeprefix("least_"), shown.got, shown.exact
    criterion = next(iter(formulas.expressions(problem, name)), None)
    if not (criterion and shown.lambdas and all(map(design.is_plain, problem.terms))):
        return
    gap, usual = (got or 0.0) - (least or 0.0), Truth(problem).unit_lambdas
    given, better = (
        numbers(
            {0.0: unit / _NEARLY, math.inf: unit * _NEARLY}.get(lam, lam)
            for lam, unit in zip(lambdas, usual, strict=True)
        )
        for lambdas in shown.lambdas
    )
    pair = both(f"{criterion}, edf")
    last = formulas.defining(problem, printing(Line(f"[{pair.python}]", f"c({pair.r})")))
    steps = [design.penalty(problem, varying=True), *formulas.solution(problem), *last]
    each = Line(f"lam in {given.python}, {better.python}", f"lam in list({given.r}, {better.r})")
    yield Check(
        f"Without the library: {name.upper()}{', less a constant,' * (name == 'reml')} and the EDF"
        " at its lambda, and then at a better one.",
        [*design.design(problem), formulas.response(problem), *loop(each, steps)],
        lambda printed: abs(printed[0] - printed[2] - gap) <= gap / 4,
        count=4,
    )


def _a_fit(problem: Problem) -> Iterator[Check]:
    """The first fitted value, which shows that there is an answer to give."""
    if not (truth := Truth(problem)).exists:
        yield from _no_fit(problem)
        return
    fitted, allowed = truth.values("fitted"), 1e-4 * truth.scales.fitted
    heading = f"Without the library, the model has a fit: its first value is {fitted[0]:.6g}."
    # These lines halve no step, so they may need a start that is close.
    for near in (None, numbers(float(f"{mean:.3g}") for mean in fitted)):
        steps = [*formulas.solution(problem, near), both("right = mu"), _entry(0)]
        for matrices in _matrices(problem):
            yield Check(heading, matrices + steps, lambda out: abs(out[0] - fitted[0]) <= allowed)


def _no_fit(problem: Problem) -> Iterator[Check]:
    """A direction in which the likelihood rises for ever, and which the penalty does not feel."""
    top = 1 if problem.distribution.trials else -1
    for matrices in _matrices(problem):
        scope = _run(matrices, problem)
        free = null_space(np.vstack([scope["E"], 0 * scope["B"]]), 1e-9)
        y, moves = scope["y"], scope["B"] @ free
        signs = 1.0 * (y == top) - (y == 0)
        gains, still = (signs[:, None] * moves)[signs != 0], moves[signs == 0]
        limits = {"A_ub": -gains, "b_ub": 0 * gains[:, 0], "A_eq": still, "b_eq": 0 * still[:, 0]}
        b = numbers(free @ linprog(-gains.sum(axis=0), **limits, bounds=(-1, 1)).x)
        towards = f"(m > 0) & (y == {top}) | (m < 0) & (y == 0)"
        steps = [
            Line(f"b = np.array({b.python})", f"b <- {b.r}"),
            Line("m = np.round(B @ b, 7)", "m <- round(c(B %*% b), 7)"),
            printing(
                Line(
                    f"[np.sum({towards}), np.sum(m != 0), np.round(np.sum((E @ b) ** 2), 7)]",
                    f"c(sum({towards}), sum(m != 0), round(sum((E %*% b)^2), 7))",
                )
            ),
        ]
        yield Check(
            "Without the library, there is no best fit. Along b: the rows that move towards their "
            "y, all the rows that move, and the penalty.",
            matrices + steps,
            lambda printed: 0 == printed[2] < printed[0] == printed[1],
            count=3,
        )


def check(finding: Finding, own_basis: bool = False) -> Check | None:
    """Lines that bear the finding out, if they can be written and do.

    A basis that is the library's own is not in the finding, so lines for it are not tried here.
    """
    snippet, shown = finding.snippet, next(iter(finding.comparisons), None)
    ours = snippet and ("X = np.column_stack(" in snippet.setup or "d <- data.f" in snippet.setup)
    problem = finding.graded().explicit().replace(options=None)
    if not (snippet and ours and formulas.is_known(problem)):
        return None
    if own_basis:
        readable = "library(mgcv)" in snippet.setup and shown and shown.quantity in _OF_B_AND_E
        return next(_value(problem, shown, design.OF_MGCV), None) if shown and readable else None
    if not shown or shown.quantity != "predicted":
        problem = problem.replace(predict=None)
    if shown:
        candidates = (_choice if finding.topic == "choice" else _value)(problem, shown)
    else:
        candidates = _no_fit(problem) if finding.topic == "minimiser" else _a_fit(problem)
    # A matrix may be singular in doubles, or a level new.
    failures = (ValueError, IndexError, ArithmeticError, ExactgamError)
    with suppress(*failures):
        for candidate in candidates:
            with suppress(*failures):
                if candidate.holds(_run(candidate.lines, problem)["printed"]):
                    return candidate
    return None
