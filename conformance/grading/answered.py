"""Which problem a reply answers: the one that was posed, with all that the subject chose itself."""

import math
from contextlib import suppress
from functools import cached_property

import numpy as np

from exactgam.conformance.grading import diagnosis
from exactgam.conformance.grading.exact import flatten
from exactgam.conformance.grading.rounded_design import with_exact_rank
from exactgam.conformance.subjects.capabilities import constraint_matters
from exactgam.conformance.subjects.protocol import Description, Reply
from exactgam.conformance.truth import Truth
from exactgam.errors import ExactgamError, InputError
from exactgam.problem import Options, Problem
from exactgam.reference.arithmetic.balls import Undecided

MOST_EXTRA_COEFFICIENTS = 150
"""How far reported `terms` may outgrow the problem's, since the reference must then solve them."""


class Answered:
    """A reply, and the truth at the terms, matrices, λ and parameter that it reports."""

    def __init__(
        self, problem: Problem, reply: Reply, description: Description, digits: int
    ) -> None:
        self.problem, self.reply, self.description = problem, reply, description
        self.digits, self.can = digits, description.capabilities

    @cached_property
    def unusable_matrices(self) -> str | None:
        """Why the reply's own matrices state no problem, if they do not."""
        try:
            _ = self.reply.matrices and self._solved
        except InputError as error:
            return str(error)
        except Undecided:
            pass
        return None

    @cached_property
    def options(self) -> Options:
        """The options that were asked for, with any `fixed` counted among the reply's own λ."""
        own = self.reply.matrices is not None and not self.unusable_matrices
        return (self._solved if own else self.problem).options or Options()

    @property
    def chooses_lambdas(self) -> bool:
        """Whether the subject was asked to replace the problem's λ."""
        return bool(self.options.select or self.options.target_edf)

    @property
    def invalid(self) -> str | None:
        """What is wrong with the λ or the family's parameter that were reported, if anything."""
        if not all(lam is not None and lam >= 0 for lam in self.reply.lambdas or ()):
            return "a reported λ is missing, negative or not a number"
        estimate, parameter = self.reply.family_parameter, self.problem.distribution.parameter
        if estimate is not None and parameter and estimate not in parameter.allowed:
            return f"the reported {parameter.name} is {estimate}, and must be {parameter.allowed}"
        return None

    @property
    def unknown(self) -> str | None:
        """Why the reply does not tell which problem it answers, or None if it does."""
        reply, single = self.reply, self.options.select == "gcv" or len(self.problem.lambdas) == 1
        if reply.matrices is not None:
            return None
        if self.chooses_lambdas and not (reply.lambdas or reply.terms or (single and reply.fitted)):
            return "the subject chose λ, but reports neither `lambdas` nor `terms`"
        if self.problem.estimates_parameter and reply.family_parameter is None:
            return "the subject estimated the family's parameter, but does not report it"
        return None

    @cached_property
    def _solved(self) -> Problem:
        solved = self.reply.solved(self.problem)
        sizes = [sum(term.size for term in p.explicit().terms) for p in (solved, self.problem)]
        if sizes[0] > sizes[1] + MOST_EXTRA_COEFFICIENTS:
            raise Undecided("the reported terms have too many coefficients to solve exactly")
        if self.reply.matrices is not None:
            return with_exact_rank(solved)
        if self.reply.lambdas and self.chooses_lambdas and not self.invalid:
            return solved.with_lambdas(lam or 0.0 for lam in self.reply.lambdas)
        return solved

    def _truth_of(self, solved: Problem) -> Truth:
        reply, estimated = self.reply, solved.estimates_parameter and not self.invalid
        truth = Truth(solved, estimate=reply.family_parameter if estimated else None)
        if reply.status != "ok" or not reply.fitted or self.unknown or self.invalid:
            return truth
        if self.chooses_lambdas and not (reply.lambdas or reply.terms or reply.matrices):
            return _at_recovered_lambda(truth, reply.fitted)
        if solved.convex or not truth.exists or self._misfit(truth) <= 10.0**-self.digits:
            return truth
        with suppress(ExactgamError, ArithmeticError):  # Any local minimiser is a right answer.
            other = truth.from_means([math.nan if mean is None else mean for mean in reply.fitted])
            return min(truth, other, key=self._misfit)
        return truth

    @cached_property
    def truth(self) -> Truth:
        """The exact answer at the terms, λ and parameter that the subject says it used.

        A subject that is sent no `constraint` may take either, and is graded under the closer.
        """
        stated = self._truth_of(self._solved)
        if self.can.constraints or self.unknown or self.reply.status != "ok":
            return stated
        others = (_with_constraint(self._solved, name) for name in (None, "none"))
        rivals = [self._truth_of(p) for p in others if _constraints_matter(p, self._solved)]
        for rival in rivals:
            for key in ("fitted", "components", "intercept", "coefficients", "term_edf"):
                old, new = (self._misfit(truth, key) for truth in (stated, rival))
                if max(old, new) > max(10.0**-self.digits, diagnosis.LEAST_GAIN * min(old, new)):
                    return rival if new < old else stated
            if self.reply.unique == rival.system.unique != stated.system.unique:
                return rival
        return stated

    def _misfit(self, truth: Truth, key: str = "fitted") -> float:
        """The relative error in one key: 0 if it is not given, or not determined."""
        if not truth.exists:
            return math.inf
        got = flatten(getattr(self.reply, key))
        return float(np.nan_to_num(truth.relative_error(key, got), posinf=np.inf)) if got else 0.0


def _with_constraint(problem: Problem, constraint: str | None) -> Problem:
    return problem.replace(terms=[term.replace(constraint=constraint) for term in problem.terms])


def _constraints_matter(one: Problem, other: Problem) -> bool:
    """Whether two problems that differ only in their constraints can have different fits."""
    changed = (a for a, b in zip(one.terms, other.terms, strict=True) if a != b)
    return any(constraint_matters(term, one.intercept) for term in changed)


def _at_recovered_lambda(truth: Truth, fitted: diagnosis.Answer) -> Truth:
    """The truth at the one shared λ that comes closest to a fit whose λ was not reported."""

    def at(lam: float) -> Truth:
        return truth.at([lam] * len(truth.problem.lambdas))

    rungs = [truth.unit_lambdas[0] * 10.0**power for power in range(-14, 31, 2)]
    nearest = min(rungs, key=lambda lam: diagnosis.error(at(lam), "fitted", fitted))
    refined = diagnosis.fitted_size(at, fitted, 2 * nearest, nearest) or nearest
    return min(map(at, (refined, nearest)), key=lambda t: diagnosis.error(t, "fitted", fitted))
