"""Pose one case and apply every check that has something to say about the reply."""

import math
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from exactgam.conformance.cases.generate import build, case_id
from exactgam.conformance.cases.levels import level
from exactgam.conformance.cases.regimes import regimes
from exactgam.conformance.cases.sketch import AXES, Sketch, is_limited
from exactgam.conformance.checks import CHECKS
from exactgam.conformance.checks.check import FIT, Check
from exactgam.conformance.grading.admissions import admission
from exactgam.conformance.grading.diagnosis import Suspects
from exactgam.conformance.grading.grade_reply import Trial
from exactgam.conformance.grading.grades import Grade, holds
from exactgam.conformance.records.runs import FAILING, Comparison, Diagnosis, Outcome
from exactgam.conformance.subjects.protocol import Reply
from exactgam.conformance.subjects.subject import Subject
from exactgam.conformance.truth import SENSITIVITY_FACTOR, TOO_LOOSE
from exactgam.errors import ExactgamError
from exactgam.problem import Problem

_BEYOND_US = (ExactgamError, ArithmeticError)
"""The reference could not settle a case: its balls stay wide, or a reply is past its limits."""

_UNNOTICED = 1e-3
"""As a share of a value's scale. For a fit it is a tenth of a standard error."""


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
        names = {*checks, *(other for name in checks for other in CHECKS[name].also)}

        def kept(outcome: Outcome) -> bool:
            return outcome.check in names or (outcome.failed and outcome in unfit)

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

    def trial(self, problem: Problem, reply: Reply) -> Trial:
        """A reply of this subject, ready to be graded."""
        description = self.subject.describe()
        return Trial(problem, reply, description, self.digits, self.suspects, self.subject.fit)

    def _allowing_for_tolerance(
        self, trial: Trial, owner: Check | None
    ) -> list[tuple[Check, Grade]]:
        """The grades, with each error that goes under tighter tolerances put down to them."""
        grades = list(_grades(trial, owner))
        doubted = {c.name for c, g in grades if g.verdict == "wrong" and not g.diagnosis}
        if not (doubted and trial.can.tightens) or trial.description.strict:
            return grades
        reply = self.subject.fit(trial.problem, tighten=True)
        if reply.status != "ok" or reply.fitted == trial.reply.fitted:
            return grades
        cured = {
            c.name for c, g in _grades(self.trial(trial.problem, reply), owner) if g.understood
        }
        return [(c, _stopped_early(g) if c.name in doubted & cured else g) for c, g in grades]

    @np.errstate(all="ignore")  # a reply may hold any double, and is then simply wrong
    def problem(self, problem: Problem, owner: Check | None = None) -> Examined:
        """Examine a problem: as a case of `owner`, or with every judge if it has none."""
        description, reply = self.subject.describe(), self.subject.fit(problem)
        trial = self.trial(problem, reply)
        if reply.status == "unsupported":
            grade = Grade("unsupported", "status", message=reply.message)
            grades = [(owner or _fit_check(trial, None), grade)]
        else:
            grades = self._allowing_for_tolerance(trial, owner)
        shared = _circumstances(trial)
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


def _circumstances(trial: Trial) -> dict[str, Any]:
    """What all the outcomes of one case share."""
    problem, lambdas, unique, condition = trial.problem, trial.problem.lambdas, None, None
    with suppress(*_BEYOND_US):
        if trial.reply.status != "unsupported":
            truth = trial.truth
            lambdas, unique = truth.problem.lambdas, truth.system.unique
            condition = truth.condition if truth.solved else None
    return {
        "case": case_id(problem),
        "regimes": regimes(problem, unique),
        "level": level(problem),
        "lam": max((float(lam) for lam in lambdas if lam < sys.float_info.max), default=None),
        "condition": condition,
    }


def _sourced(examined: Examined, owner: Check, sketch: Sketch) -> Examined:
    evidence = [replace(item, owner=owner.name, sketch=sketch) for item in examined.evidence]
    return Examined(examined.outcomes, evidence)


def _fit_check(trial: Trial, owner: Check | None) -> Check:
    """The check under whose name a case's status and fitted values are graded."""
    no_minimiser = CHECKS["convergence.no_minimiser"]
    if trial.reply.status not in ("unsupported", "crashed", "timeout") and not trial.truth.exists:
        return no_minimiser
    if owner and not owner.judge and owner is not no_minimiser:
        return owner
    if trial.options.method == "backfit":
        return CHECKS["uniqueness.any_start"]
    return CHECKS[
        "solve.fitted" if trial.problem.least_squares else f"families.{trial.problem.family}"
    ]


def _out_of_budget(trial: Trial) -> bool:
    return trial.reply.status == "budget_exhausted" and trial.options.method == "backfit"


def _no_minimiser(trial: Trial) -> Grade:
    problem, reply = trial.problem, trial.reply
    if reply.status != "ok" or admission("minimiser", reply.warnings):
        return holds("minimiser", None)
    if is_limited((problem.family, problem.link)) and problem.distribution.response.closed:
        reason = "the least value is at the edge of the link's range, which a library may allow"
        return Grade("undecided", "minimiser", message=reason)
    return holds("minimiser", "no minimiser exists, yet the status is ok and no warning says so")


def _is_due_a_fit(trial: Trial) -> bool:
    """Where no minimiser exists any error is honest, but for a subject that is strict."""
    with suppress(*_BEYOND_US):
        return trial.description.strict or trial.truth.exists
    return True


def _fit_grade(trial: Trial) -> Grade | None:
    reply = trial.reply
    if reply.status == "timeout" or (reply.status == "crashed" and _is_due_a_fit(trial)):
        return Grade(reply.status, "status", diagnosis=trial.cause_of_error, message=reply.message)
    if not (truth := trial.truth).exists:
        return _no_minimiser(trial)
    if _out_of_budget(trial):
        return None
    if reply.status != "ok":
        posed = truth.sensitivity("fitted") <= TOO_LOOSE / SENSITIVITY_FACTOR * truth.scales.fitted
        # Running out of iterations and saying so is worth no finding, unless the subject is strict.
        posed = posed and (reply.status != "budget_exhausted" or trial.description.strict)
        status = None if reply.status == "refused" else reply.status
        message = ": ".join(part for part in (status, reply.message) if part)
        named = trial.cause_of_error if posed else None
        return Grade("refused", "status", diagnosis=named, message=message, unwarranted=posed)
    if trial.unknown:
        return Grade("undecided", "fitted", message=trial.unknown)
    if trial.invalid:
        return holds("lambdas", trial.invalid)
    if _own_programme(trial):
        return None
    grade = trial.grade("fitted")
    if grade and grade.comparison and grade.verdict == "wrong":
        size = truth.in_standard_errors(grade.comparison.got) if not grade.message else None
        return replace(
            grade, comparison=grade.comparison.model_copy(update={"standard_errors": size})
        )
    return grade


def _own_programme(trial: Trial) -> bool:
    """Whether the subject imposes a shape in its own way, so that the stated fit is not its aim."""
    shaped = any("shape" in term.features for term in trial.problem.terms)
    return shaped and trial.can.shape_programme == "own"


def _stopped_early(grade: Grade) -> Grade:
    """An error of the stopping rule. It is a fault only if a user would notice it."""
    shown, said = grade.comparison, "the error goes when the library's tolerances are tightened"
    if shown and shown.share is not None and not math.isfinite(shown.share):
        return grade  # stopping early gives a rough value, never a NaN
    size = shown.share if shown else None
    if shown and shown.standard_errors is not None:
        size = shown.standard_errors / 100
    if shown is None or size is None or size > _UNNOTICED:
        return replace(grade, message="; ".join(filter(None, [grade.message, said])))
    summary = "a small error comes from the stopping rule, and goes with tighter tolerances"
    named = Diagnosis(name="stopping_rule", summary=summary, digits=shown.digits or 0)
    return replace(grade, verdict="undecided", diagnosis=named, message=said)


def _fairly(trial: Trial, grade: Grade | None) -> Grade | None:
    """A grade, with a failure taken as a refusal if the library disowned it."""
    if not grade or trial.description.strict:
        return grade
    # Rounding on input that the library disclaims can pass for a local minimum.
    stuck = grade.topic == "choice" and grade.verdict == "wrong" and trial.reply.outside_contract
    if grade.diagnosis and not stuck:
        return grade
    wrong = grade.verdict == "wrong"
    failing = wrong or grade.unwarranted or grade.verdict == "crashed"
    lost = grade.topic == "fitted" and np.isnan(np.array(trial.reply.fitted, dtype=float)).any()
    admitted = (
        admission(topic, trial.reply.warnings) for topic in (grade.topic, "nan" * bool(lost))
    )
    if wrong and (said := next(filter(None, admitted), None)):
        name, summary = "warned", "the answer is off, and the library warned of it"
    elif failing and (said := trial.reply.outside_contract):
        name, summary = "outside_contract", "it fails on input that the library disclaims"
    else:
        return grade
    digits = (grade.comparison and grade.comparison.digits) or 0
    named = Diagnosis(name=name, summary=summary, digits=digits)
    message = said if wrong else grade.message
    return replace(grade, verdict="refused", diagnosis=named, message=message)


def _beyond_us(topic: str, error: Exception) -> Grade:
    return Grade("undecided", topic, message=f"the reference could not settle the case: {error}")


def _grades(trial: Trial, owner: Check | None) -> Iterator[tuple[Check, Grade]]:
    """The fit's grade, and then each judge's, skipping those that an earlier fault would spoil."""
    if trial.unusable_matrices:
        yield CHECKS["basis.own_matrices"], holds("matrices", trial.unusable_matrices)
        return
    try:
        check, grade = _fit_check(trial, owner), _fairly(trial, _fit_grade(trial))
    except _BEYOND_US as error:
        yield owner or CHECKS["solve.fitted"], _beyond_us("fitted", error)
        return
    if grade:
        yield check, grade
    if (trial.reply.status != "ok" and not _out_of_budget(trial)) or not trial.truth.exists:
        return
    if trial.unknown or trial.invalid:
        return
    unfit = (
        _out_of_budget(trial) or _own_programme(trial) or (grade and not trial.allows_for(grade))
    )
    spoilt, judged = {FIT} if unfit else set(), set()
    for check in CHECKS.values():
        wanted = not check.costly or owner in (None, check) or (owner and check.name in owner.also)
        if not check.judge or check.judge in judged or not wanted or spoilt & set(check.needs):
            continue
        judged.add(check.judge)
        try:
            grade = _fairly(trial, check.judge(trial))
        except _BEYOND_US as error:
            grade = _beyond_us(check.name, error)
        if grade:
            yield check, grade
            spoilt |= set() if trial.allows_for(grade) else {check.name}
