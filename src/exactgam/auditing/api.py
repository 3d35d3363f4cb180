"""`exactgam.audit`: whether a fit that a user already has is right."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from exactgam.auditing import description, fit_file, libraries
from exactgam.auditing.arrays import Floats
from exactgam.auditing.conventions import MEANINGS, Reading, Readings
from exactgam.auditing.diagnosis import Diagnosis
from exactgam.auditing.fit_file import FitFile
from exactgam.auditing.grading import Grader
from exactgam.auditing.outcome import Audit, Choice, Finding, Grade, Quantity, listed, percent
from exactgam.auditing.solution import Solution
from exactgam.auditing.solving import banded
from exactgam.auditing.solving.coordinates import Confounding
from exactgam.auditing.solving.criteria import Judge
from exactgam.auditing.solving.newton import Point
from exactgam.auditing.solving.proof import exactly, prove
from exactgam.auditing.solving.separation import Separation
from exactgam.display.progress import Progress
from exactgam.errors import InputError, within
from exactgam.limits import MAX_AUDIT_COEFFICIENTS, MAX_AUDIT_DIGITS

_DECIDING: tuple[Quantity, ...] = ("fitted", "coefficients", "standard_errors", "edf", "scale")
"""The criterion decides nothing: libraries differ in its constant, and it is not proven."""

_UNPROVEN = (
    "No minimiser could be proven. The problem may be too near singular, or the fit may lie at the "
    "edge of the range that its link allows."
)


def audit(
    model: object,
    X: object = None,
    y: ArrayLike | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    digits: int | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Solve a fitted model's own problem with a proof, and grade the model's answers against that.

    `model` is the path of an `.rds` or a fit file, a mapping with a fit file's keys, or a fitted
    model of a Python library. The last needs the `X`, `y`, `sample_weight` and `offset` that it was
    fitted to, unless it keeps them. An answer is right within 0.1% of a standard error, or of
    itself; `digits` also asks for that many digits. `progress` is given messages on a long audit.

    >>> fit = {"design": [[1, 0], [1, 1], [1, 2]], "response": [0, 2, 1]}
    >>> audit(fit | {"answers": {"coefficients": [0.5, 0.5]}}).verdict
    'right'
    >>> audit(fit | {"answers": {"coefficients": [1, 0]}}).causes[0].name
    'dropped_columns'
    """
    if digits is not None and not 1 <= digits <= MAX_AUDIT_DIGITS:
        raise InputError(f"digits must be from 1 to {MAX_AUDIT_DIGITS}")
    report = progress or (lambda message: None)
    stored = isinstance(model, str | os.PathLike | Mapping | FitFile)
    if stored and any(given is not None for given in (X, y, sample_weight, offset)):
        raise InputError(
            "a file or a mapping holds its own data, so give no X, y, weights or offset"
        )
    if not isinstance(model, str | os.PathLike):
        if not stored:
            model = libraries.record(model, X, y, sample_weight, offset)
        return _audit(model if isinstance(model, FitFile) else FitFile.parse(model), digits, report)
    path = Path(model)
    with within(path):
        if path.suffix.lower() != ".rds":
            return _audit(fit_file.read(path), digits, report)
        with libraries.converted(path, report) as written:
            return _audit(fit_file.read(written), digits, report)


@np.errstate(all="ignore")  # A library's answers may be anything, and are graded as they are.
def _audit(fit: FitFile, digits: int | None, progress: Progress) -> Audit:
    n, p = fit.design.shape
    model = ", ".join(filter(None, [fit.description, f"{fit.family} ({fit.link_name})"]))
    subject = f"{fit.library}: {model}, {n:,} rows, {p:,} coefficients.".removeprefix(": ")
    solution = Solution(fit, progress)
    if p > MAX_AUDIT_COEFFICIENTS:
        return _banded(subject, solution, digits)
    if isinstance(point := solution.found, Separation):
        text = (
            f"the data are separated by {listed(solution.labels(point.direction))}. The fit goes "
            f"on improving as {point.rows:,} of the fitted values run to the end of their range. "
            "Those coefficients and their standard errors show only where the library stopped."
        )
        return Audit(subject, "no_minimiser", causes=[Finding("separation", text)])
    if point is None or (truth := prove(point)) is None:
        return Audit(subject, "undecided", notes=[_UNPROVEN])
    return _graded(subject, solution, point, Grader(fit, solution.rows, truth, point.eta, digits))


def _verdict(grades: dict[Quantity, Grade]) -> Literal["right", "wrong", "undecided"]:
    verdicts = {grades[key].verdict for key in _DECIDING if key in grades}
    return "wrong" if "wrong" in verdicts else "undecided" if "undecided" in verdicts else "right"


def _banded(subject: str, solution: Solution, digits: int | None) -> Audit:
    fit, rows = solution.fit, solution.rows
    if (truth := banded.prove(fit, rows)) is None:
        return Audit(subject, "undecided", notes=[_UNPROVEN])
    grader, size = Grader(fit, rows, truth, truth.fitted.mid, digits), fit.design.shape[1]
    unique = Confounding(np.empty((size, 0)), np.arange(0), np.arange(size), np.ones(size))
    grades = grader.fit_grades(unique)
    grades |= {key: grader.relative(*pair) for key, pair in grader.statistics().items()}
    note = (
        "The best fit is proven to be unique. The design was taken on trust. In a model of this "
        "size λ is not judged, and no cause or convention is looked for."
    )
    return Audit(subject, _verdict(grades), grades, notes=[note], right=grader.right)


def _graded(subject: str, solution: Solution, point: Point, grader: Grader) -> Audit:
    fit = solution.fit
    grades = grader.fit_grades(solution.confounded)
    statistics, followed, right_errors = _statistics(solution, point, grader)
    grades |= statistics
    choice = None
    if fit.criterion and grader.scale:
        judge = Judge(fit, point, solution.confounded)
        choice = _choice(judge, grader)
        if fit.answers.score is not None and not len(solution.confounded.fixed):
            own = grades.get("edf") and grades["edf"].verdict == "convention"
            score = exactly(np.array([judge.value(point, grades["edf"].right if own else None)]))
            grades["criterion"] = replace(grader, digits=None).relative(fit.answers.score, score)
    conventions = [found for found in followed if found.name in fit.conventions]
    causes = [found for found in followed if found.name not in fit.conventions]
    if _verdict(grades) != "wrong":
        causes = []
    elif grades["fitted"].verdict == "wrong" or not causes:
        cause = Diagnosis(solution, grader, point).cause(grades, right_errors)
        causes = [cause] if cause else []
    confounded, bases = description.confounded_terms(solution), description.bases(solution, point)
    notes = [
        description.uniqueness(solution, confounded),
        description.trust(solution, point, bases),
    ]
    if not grader.scale:
        notes.append("The fit leaves no residual, so the scale and standard errors are not graded.")
    return Audit(
        subject,
        _verdict(grades),
        grades,
        causes,
        conventions + _binning(solution, point, grader),
        confounded,
        choice,
        bases,
        notes,
        grader.right,
        description.curves(solution, point, grader.right.scale or 0),
    )


def _statistics(
    solution: Solution, point: Point, grader: Grader
) -> tuple[dict[Quantity, Grade], list[Finding], Floats | None]:
    """Grades of the standard errors, EDF and scale, and the other definitions that they follow.

    The last value is the right standard errors under those definitions.
    """
    pairs, readings = grader.statistics(), Readings(solution, point)
    grades = {key: grader.relative(*pair) for key, pair in pairs.items()}
    errors = grader.standard_errors and grader.standard_errors.mid
    if errors is None or (reading := readings.recognise(grader.found_standard_errors)) == Reading():
        return grades, [], errors

    def values(reading: Reading) -> dict[Quantity, Floats]:
        scale, variances = readings.scale(reading), grader.truth.variances.mid
        if reading.information or reading.covariance:
            variances = readings.variances(reading, solution.rows)
        scalars: dict[Quantity, float] = {"edf": readings.edf(reading), "scale": scale}
        return {k: np.array([v]) for k, v in scalars.items()} | {
            "standard_errors": np.sqrt(scale * variances)
        }

    theirs, explained = values(reading), set()
    for key, (found, _) in pairs.items():
        names, grade = set(reading.bearing_on(key)), grader.relative(found, exactly(theirs[key]))
        if names and grade.verdict == "right" and grade.error < grades[key].error:
            explained |= names
            if names <= set(solution.fit.conventions):
                grades[key] = replace(grade, verdict="convention")
        elif names and names <= set(solution.fit.conventions) and grades[key].verdict != "right":
            grades[key] = grade
    followed = []
    for part, name in reading._asdict().items():
        if name in explained:
            without = values(reading._replace(**{part: None}))
            shifts = {key: np.nanmax(abs(theirs[key] / without[key] - 1)) for key in theirs}
            sizes = [f"the standard errors by up to {percent(shifts['standard_errors'])}"]
            sizes += [f"the EDF by {percent(shifts['edf'])}"] * bool(shifts["edf"])
            followed.append(Finding(name, f"{MEANINGS[name]}, which moves {listed(sizes)}."))
    return grades, followed, theirs["standard_errors"]


def _choice(judge: Judge, grader: Grader) -> Choice | None:
    if not any(penalty.chosen for penalty in judge.fit.penalties):
        return None
    name, value = judge.fit.criterion or "", judge.value(judge.point)
    if (rival := judge.better()) is None:
        return Choice(name, value)
    moves = grader.distance(rival.mean, judge.point.mean)
    return Choice(
        name, value, value - judge.value(rival), rival.objective.lambdas.tolist(), moves, rival.edf
    )


def _binning(solution: Solution, point: Point, grader: Grader) -> list[Finding]:
    """How far the library's rounding of the covariates has moved the fit."""
    if (design := solution.fit.unbinned_design) is None:
        return []
    other = solution.refit(replace(point.objective, rows=replace(solution.rows, design=design)))
    if other is None or (moves := grader.distance(other.mean, point.mean)) < 1e-8:
        return []
    text = f"it bins the covariates, which moves the fitted values by up to {moves:.2g} s.e."
    return [Finding("binning", text)]
