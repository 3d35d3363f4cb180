"""One reply beside the truth. Checks ask a trial to grade what they are about."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exactgam.conformance.grading import diagnosis
from exactgam.conformance.grading.exact import flatten, floats
from exactgam.conformance.grading.variants import VARIANTS
from exactgam.conformance.running.records import Comparison, Diagnosis, Verdict
from exactgam.conformance.subjects.protocol import Description, Reply
from exactgam.conformance.truth import Truth
from exactgam.problem import Options, Problem
from exactgam.reference.arithmetic.linalg import generalised_inverse
from exactgam.reference.declared import Declared
from exactgam.reference.fits.backfitting import DEFAULT_TOLERANCE

_LEAST_BACKFIT_DIGITS = 4


@dataclass(frozen=True)
class Grade:
    """A verdict on one `topic`, such as a result key, with its evidence.

    A refusal is `unwarranted` if the case is well posed.
    """

    verdict: Verdict
    topic: str
    comparison: Comparison | None = None
    diagnosis: Diagnosis | None = None
    message: str | None = None
    unwarranted: bool = False

    @property
    def understood(self) -> bool:
        """Whether the answer is right, if only for a named other problem."""
        return self.verdict == "pass" or self.diagnosis is not None


class Trial:
    """A subject's reply to a problem."""

    def __init__(
        self,
        problem: Problem,
        reply: Reply,
        description: Description,
        digits: int,
        suspects: diagnosis.Suspects | None = None,
    ) -> None:
        self.problem, self.reply, self.description = problem, reply, description
        self.digits, self.suspects = digits, suspects or diagnosis.Suspects()
        self.options = problem.options or Options()

    @property
    def valid_lambdas(self) -> bool:
        """Whether the λ that were reported, if any, are all there and not negative."""
        return all(lam is not None and lam >= 0 for lam in self.reply.lambdas or ())

    @property
    def knows_lambdas(self) -> bool:
        """Whether the λ are known: given, reported, or a single one that the fit gives away."""
        single = self.options.select == "gcv" or len(self.problem.lambdas) == 1
        reported = self.reply.lambdas or self.reply.terms or (single and self.reply.fitted)
        return bool(reported or not self.options.select)

    @cached_property
    def truth(self) -> Truth:
        """The exact answer at the terms and λ that the subject says it used."""
        solved = self.reply.solved(self.problem)
        if self.options.select and self.reply.lambdas and self.valid_lambdas:
            return Truth(solved.with_lambdas(self.reply.lambdas))  # type: ignore[arg-type]
        if self.options.select and self.reply.terms is None and self.reply.fitted:
            return _at_recovered_lambda(Truth(solved), self.reply.fitted)
        return Truth(solved)

    @cached_property
    def assumed(self) -> Truth:
        """The truth under the declared conventions, and then under each diagnosis as it is made."""
        declared = [VARIANTS[name] for name in self.description.conventions if name in VARIANTS]
        return diagnosis.under(self.truth, declared) if declared else self.truth

    @cached_property
    def declared(self) -> Declared:
        """The equations in the declared bases, in which a tolerance is stated."""
        return Declared(self.truth.system)

    @cached_property
    def least_eigenvalue(self) -> float:
        """γ: the least eigenvalue of H that is not zero, in the declared bases."""
        inverse = floats(generalised_inverse(self.declared.confined[0]))
        return 1 / float(np.linalg.norm(inverse, 2)) if inverse.any() else math.inf

    @cached_property
    def promised_digits(self) -> float:
        """The digits to which coefficients and what they give are held.

        A backfit that has met its tolerance may be tolerance/γ from the minimiser.
        """
        if self.options.method != "backfit":
            return self.digits
        tolerance = self.options.tolerance
        if tolerance is None:
            tolerance = float(DEFAULT_TOLERANCE) * np.linalg.norm(floats(self.declared.confined[1]))
        data = self.truth.system.data
        rows = (floats(design.matrix) for design in (data.design, data.new) if design)
        reach = 1 + 4 * max(np.linalg.norm(matrix, axis=1).max() for matrix in rows)
        slack = reach * float(tolerance) / self.least_eigenvalue
        return -math.log10(10.0**-self.digits + 4 * slack / self.truth.scales.components)

    def returned(self, quantity: str) -> list[float | None] | None:
        """A reply's entries. A null where nothing is in doubt counts as NaN."""
        got = flatten(getattr(self.reply, quantity))
        if got and None in got and quantity != "concurvity" and not self.truth.nearly_singular:
            return [math.nan if value is None else value for value in got]
        return got

    def grade(self, quantity: str) -> Grade | None:
        """The verdict on a result key; None if it was not returned or is not determined."""
        got, digits = self.returned(quantity), self.promised_digits
        if got is None or digits < min(_LEAST_BACKFIT_DIGITS, self.digits):
            return None
        if not (stated := self.truth.compare(quantity, got, digits)):
            return None
        if stated[0] != "wrong":
            return Grade(stated[0], quantity, stated[1])
        return self._diagnosed(quantity, got, stated[1])

    def _diagnosed(
        self, quantity: str, got: Sequence[float | None], stated: Comparison
    ) -> Grade | None:
        digits, verdict, shown = self.promised_digits, "wrong", stated
        if self.assumed is not self.truth:
            if not (compared := self.assumed.compare(quantity, got, digits)):
                return None
            verdict = compared[0]
            if all(v.name in self.description.conventions for v in self.assumed.variants):
                shown = compared[1]
        if verdict == "undecided":
            return Grade("undecided", quantity, shown)
        if verdict == "wrong":
            found = self.suspects.explain(self.assumed, quantity, got, digits)
            if not found:
                return Grade("wrong", quantity, shown)
            self.assumed = found
        named = diagnosis.diagnosis(self.assumed, quantity, got, self.description.conventions)
        if named.declared:
            return Grade("convention", quantity, stated, named)
        return Grade("wrong", quantity, shown, named)


def _at_recovered_lambda(truth: Truth, fitted: Sequence[float | None]) -> Truth:
    """The truth at the one shared λ that comes closest to a fit whose λ was not reported."""

    def at(lam: float) -> Truth:
        return truth.at([lam] * len(truth.problem.lambdas))

    rungs = [truth.unit_lambdas[0] * 10.0**power for power in range(-14, 31, 2)]
    nearest = min(rungs, key=lambda lam: at(lam).relative_error("fitted", fitted))
    refined = diagnosis.fitted_size(at, fitted, 2 * nearest, nearest) or nearest
    return min(map(at, (refined, nearest)), key=lambda t: t.relative_error("fitted", fitted))
