"""A problem's solution as a derivation, step by step: what `exactgam solve --steps` prints.

`steps`, here, chooses the sections. Those of a direct solve are written in `direct`, and those of
an iteration in `iterative`.
"""

import math
from dataclasses import dataclass

from exactgam.display.document import Block, Document, Paragraph
from exactgam.errors import InputError, LimitError
from exactgam.io.problem_files import Source
from exactgam.limits import MAX_STEPS_ENTRIES
from exactgam.problem import Options, Problem
from exactgam.reference.verify.claims.text import decimal
from exactgam.reference.verify.derivation.iterative import IterativeWriter
from exactgam.reference.verify.sheets import Normal, read_sheet
from exactgam.reference.verify.truths.working import Effort, Working, changed
from exactgam.result import Status


@dataclass(frozen=True, repr=False)
class Derivation(Document):
    """The steps of a solve, and the status that it ended in."""

    status: Status = "ok"


def _at_chosen_lambda(problem: Problem, digits: int) -> tuple[Problem, list[Block]]:
    if not (problem.options and (problem.options.select or problem.options.target_edf)):
        return problem, []
    result = Working(problem, Effort(digits + 2), frozenset()).solved
    if result.lambdas is None:
        raise InputError(f"no λ can be chosen, so there are no steps: {result.message}")
    lambdas = [lam if lam == math.inf else decimal(lam, digits) for lam in result.lambdas]
    remark = Paragraph(f"{result.message}. The steps are at that λ, to {digits} digits.")
    return changed(problem, {"select": None, "target_edf": None, "lambda": lambdas}), [remark]


def steps(source: Source, *, digits: int = 10, **options: object) -> Derivation:
    """The derivation of a problem's answer, from a problem or anything else that `verify` reads.

    A value is a fraction where that is short, and otherwise has `digits` digits. `options` are
    fields of `Options`, laid over the problem's own.

    >>> print(steps({"matrices": {"H": [[4]], "b": [2]}}))
    The normal equations
    --------------------
      H = [ 4 ]
      b = (2)
      θ̂ = (1/2)
    """
    sheet = read_sheet(source)[0].changed(options)
    problem = sheet.posed()
    size = sum(term.size for term in problem.explicit().terms)
    if max(problem.rows, size) * max(size, 1) > MAX_STEPS_ENTRIES:
        raise LimitError(f"the steps would show a matrix of over {MAX_STEPS_ENTRIES:,} entries")
    problem, blocks = _at_chosen_lambda(problem, digits)
    writer, asked = IterativeWriter(problem, digits), problem.options or Options()
    linear = problem.least_squares and problem.terms
    if isinstance(sheet, Normal):
        blocks += writer.given_equations()
    else:
        blocks += writer.bases()
        blocks += writer.normal_equations() if linear else writer.scoring()
        blocks += writer.solution()
        blocks += writer.reinsch()
    if linear and (len(problem.terms) > 1 or asked.method == "backfit"):
        blocks += writer.backfitting(not isinstance(sheet, Normal) or sheet.square is not None)
    return Derivation(blocks, Working(problem, Effort(digits), frozenset()).solved.status)
