"""Pose one case and apply every check that has something to say about the reply."""

import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from exactgam.conformance.cases.generate import build, case_id
from exactgam.conformance.cases.regimes import regimes
from exactgam.conformance.cases.sketch import AXES, Sketch
from exactgam.conformance.checks import CHECKS
from exactgam.conformance.checks.check import FIT, Check, holds
from exactgam.conformance.grading.diagnosis import Suspects
from exactgam.conformance.grading.grade_reply import Grade, Trial
from exactgam.conformance.running.records import FAILING, Comparison, Outcome
from exactgam.conformance.subjects.protocol import Reply
from exactgam.conformance.subjects.subject import Subject
from exactgam.conformance.truth import SENSITIVITY_FACTOR, TOO_WIDE
from exactgam.errors import ExactgamError
from exactgam.problem import Problem
from exactgam.reference.arithmetic.balls import Undecided

_BEYOND_US = (ExactgamError, ArithmeticError)
"""The reference could not settle a case: its balls stay wide, or a reply is past its limits."""

_JUDGES = [check for check in CHECKS.values() if check.judge]


@dataclass(frozen=True)
class Evidence:
    """An outcome that belongs in a finding, with all that is needed to shrink and to show it."""

    outcome: Outcome
    grade: Grade
    problem: Problem
    reply: Reply
    fitted: Comparison | None
    owner: str | None = None
    sketch: Sketch | None = None


@dataclass
class Examined:
    """The outcomes of some cases, and the evidence for those that call for a finding."""

    outcomes: list[Outcome]
    evidence: list[Evidence]

    def extend(self, other: "Examined") -> None:
        """Add another's outcomes and evidence to these."""
        self.outcomes += other.outcomes
        self.evidence += other.evidence

    @property
    def diagnosed(self) -> set[str]:
        """The names of the variants in any diagnosis."""
        diagnoses = filter(None, (item.grade.diagnosis for item in self.evidence))
        return {name for diagnosis in diagnoses for name in diagnosis.name.split("+")}

    def concerning(self, checks: Collection[str]) -> "Examined":
        """Those of some checks, and the failures of a fit, which keep any check from judging."""
        unfit = {e.outcome for e in self.evidence if e.grade.topic in ("fitted", "status")}

        def kept(outcome: Outcome) -> bool:
            return outcome.check in checks or (outcome.failed and outcome in unfit)

        evidence = [item for item in self.evidence if kept(item.outcome)]
        return Examined(list(filter(kept, self.outcomes)), evidence)


@dataclass(frozen=True)
class Examiner:
    """A subject and the digits that it is held to. `suspects` steers diagnosis, to save time."""

    subject: Subject
    digits: int
    suspects: Suspects = field(default_factory=Suspects)

    def sketch(self, owner: Check, sketch: Sketch) -> Examined:
        """Examine a sketch as a case of the check `owner`."""
        can, examined = self.subject.describe().capabilities, Examined([], [])
        plain = replace(sketch, **{axis: AXES[axis].values[0] for axis in owner.twist})
        if plain != sketch:
            if not (problem := build(plain, can)):
                return examined
            examined = self.problem(problem, CHECKS["solve.fitted"])
            if not examined.outcomes or examined.outcomes[0].verdict not in ("pass", "convention"):
                return _sourced(examined, owner, sketch)
        if problem := build(sketch, can):
            examined.extend(self.problem(problem, owner))
        return _sourced(examined, owner, sketch)

    @np.errstate(all="ignore")  # a reply may hold any double, and is then simply wrong
    def problem(self, problem: Problem, owner: Check | None = None) -> Examined:
        """Examine a problem: as a case of `owner`, or with every judge if it has none."""
        description, reply = self.subject.describe(), self.subject.fit(problem)
        trial = Trial(problem, reply, description, self.digits, self.suspects)
        if reply.status == "unsupported":
            grades = [(owner or _fit_check(trial, None), Grade("unsupported", "status"))]
        else:
            grades = list(_grades(trial, owner))
        solved = trial.truth if reply.status != "unsupported" else None
        lambdas = (solved.problem if solved else problem).lambdas
        shared = {
            "case": case_id(problem),
            "regimes": regimes(problem, solved.system.unique if solved else None),
            "lam": max((float(lam) for lam in lambdas if lam < sys.float_info.max), default=None),
            "condition": solved and solved.condition,
        }
        examined = Examined([], [])
        fitted = next((g.comparison for _, g in grades if g.topic == "fitted"), None)
        for check, grade in grades:
            outcome = Outcome(
                **shared,
                check=check.name,
                stage=check.stage,
                group=check.group,
                verdict=grade.verdict,
                failed=grade.verdict in FAILING or (grade.unwarranted and description.strict),
                digits=grade.comparison and grade.comparison.digits,
                message=grade.message,
            )
            examined.outcomes.append(outcome)
            if outcome.failed or grade.diagnosis or grade.unwarranted:
                examined.evidence.append(Evidence(outcome, grade, problem, reply, fitted))
        return examined


def _sourced(examined: Examined, owner: Check, sketch: Sketch) -> Examined:
    evidence = [replace(item, owner=owner.name, sketch=sketch) for item in examined.evidence]
    return Examined(examined.outcomes, evidence)


def _fit_check(trial: Trial, owner: Check | None) -> Check:
    """The check under whose name a case's status and fitted values are graded."""
    no_minimiser = CHECKS["convergence.no_minimiser"]
    if trial.reply.status != "unsupported" and not trial.truth.exists:
        return no_minimiser
    if owner and not owner.judge and owner is not no_minimiser:
        return owner
    if trial.options.method == "backfit":
        return CHECKS["uniqueness.any_start"]
    return CHECKS.get(f"families.{trial.problem.family}", CHECKS["solve.fitted"])


def _out_of_budget(trial: Trial) -> bool:
    return trial.reply.status == "budget_exhausted" and trial.options.method == "backfit"


def _fit_grade(trial: Trial) -> Grade | None:
    reply, truth = trial.reply, trial.truth
    if reply.status in ("crashed", "timeout"):
        return Grade(reply.status, "status", message=reply.message)
    if not truth.exists:
        flagged = reply.status != "ok" or reply.warnings
        return holds("minimiser", None if flagged else "no minimiser exists, yet the status is ok")
    if _out_of_budget(trial):
        return None
    if reply.status != "ok":
        posed = truth.sensitivity("fitted") <= TOO_WIDE / SENSITIVITY_FACTOR * truth.scales.fitted
        # Running out of iterations and saying so is worth no finding, unless the subject is strict.
        posed = posed and (reply.status != "budget_exhausted" or trial.description.strict)
        status = None if reply.status == "refused" else reply.status
        message = ": ".join(part for part in (status, reply.message) if part)
        return Grade("refused", "status", message=message, unwarranted=posed)
    if not trial.knows_lambdas:
        raise Undecided("the subject chose λ, but reports neither `lambdas` nor `terms`")
    if not trial.valid_lambdas:
        return holds("lambdas", "a reported λ is missing, negative or not a number")
    return trial.grade("fitted")


def _grades(trial: Trial, owner: Check | None) -> Iterator[tuple[Check, Grade]]:
    """The fit's grade, and then each judge's, skipping those that an earlier fault would spoil."""
    try:
        check, grade = _fit_check(trial, owner), _fit_grade(trial)
    except _BEYOND_US as error:
        yield owner or CHECKS["solve.fitted"], Grade("undecided", "fitted", message=str(error))
        return
    if grade:
        yield check, grade
    if (trial.reply.status != "ok" and not _out_of_budget(trial)) or not trial.truth.exists:
        return
    spoilt = {FIT} if _out_of_budget(trial) or (grade and not grade.understood) else set()
    for check in _JUDGES:
        if spoilt & set(check.needs) or (check.costly and owner not in (None, check)):
            continue
        try:
            grade = check.judge and check.judge(trial)
        except _BEYOND_US as error:
            grade = Grade("undecided", check.name, message=str(error))
        if grade:
            yield check, grade
            spoilt |= set() if grade.understood else {check.name}
