"""From failing cases to findings: one for each cause, shown on a shrunk problem.

Cases have one cause if they have one diagnosis or one error message. Otherwise a case is shrunk,
the hard features that it could not lose are taken for its cause, and every other case that fails
in the same way and has those features is counted with it.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from exactgam.conformance.cases.generate import build, case_id, plainest
from exactgam.conformance.cases.regimes import REGIMES, regimes
from exactgam.conformance.cases.shrink import Spent, shrink
from exactgam.conformance.cases.sketch import Sketch
from exactgam.conformance.checks import CHECKS
from exactgam.conformance.grading.apply_checks import Evidence, Examined, Examiner
from exactgam.conformance.grading.diagnosis import Suspects
from exactgam.conformance.grading.grade_reply import Trial
from exactgam.conformance.grading.scales import Scales
from exactgam.conformance.grading.variants import VARIANTS
from exactgam.conformance.reports.text import without_paths
from exactgam.conformance.running.records import STAGES, Diagnosis, Finding
from exactgam.conformance.subjects.protocol import Description, Reply
from exactgam.io import problem_files
from exactgam.result import jsonable

MOST_SHRUNK = 8
"""Causes that are told apart within one symptom. Any further cases make one more finding."""

_CALLS = {"timeout": 3, "crashed": 30, "convention": 15}
_USUAL_CALLS = 60
_COSTLY_CALLS = 12
_SAMPLED = 5
_FEW = 3


@dataclass(frozen=True)
class Cause:
    """The cases of one finding, the smallest problem found, and the hard features that it kept."""

    symptom: str
    cases: tuple[Evidence, ...]
    smallest: Evidence
    features: frozenset[str] = frozenset()


def _error_line(message: str | None) -> str:
    """The line of a message that names the error."""
    lines = (message or "").strip().splitlines() or [""]
    named = [line for line in lines if re.match(r"[\w.]*(Error|Exception)\b", line)]
    return without_paths((named[-1] if named else lines[0]).strip())


def symptom(evidence: Evidence) -> str:
    """What failures must share to have one cause. It begins the finding's id."""
    grade = evidence.grade
    if grade.diagnosis:
        return f"{grade.verdict}:{grade.diagnosis.name}"
    if grade.verdict in ("crashed", "refused"):
        words = re.findall(r"\b[^\W\d]{2,}\b", _error_line(grade.message))
        return f"{grade.verdict}:{'_'.join(words[:6]).lower()}"
    return "timeout" if grade.verdict == "timeout" else f"wrong:{grade.topic}"


def grouped(evidence: Iterable[Evidence]) -> dict[str, list[Evidence]]:
    """The evidence by symptom."""
    groups: dict[str, list[Evidence]] = defaultdict(list)
    for item in evidence:
        groups[symptom(item)].append(item)
    return dict(groups)


def by_symptom(
    examined: Examined, description: Description, digits: int
) -> dict[str, list[Evidence]]:
    """The evidence by symptom, in the light of the whole run.

    A case with no diagnosis is given any other case's that explains it. A diagnosis is dropped if
    another explains its cases as well.
    """

    def explanation(item: Evidence, names: Iterable[str]) -> Diagnosis | None:
        suspects = Suspects(set(names), exhaustive=False)
        trial = Trial(item.problem, item.reply, description, digits, suspects)
        grade = trial.grade(item.grade.topic) if suspects.names and _is_value(item) else None
        return grade.diagnosis if grade and grade.verdict == "wrong" else None

    known = {name for name in examined.diagnosed if name in VARIANTS} - {*description.conventions}
    groups = grouped(
        replace(item, grade=replace(item.grade, diagnosis=explanation(item, known)))
        if not item.grade.diagnosis
        else item
        for item in examined.evidence
    )
    diagnosed = [key for key, items in groups.items() if items[0].grade.diagnosis]
    for key in sorted(diagnosed, key=lambda key: len(groups[key])):
        verdict = groups[key][0].grade.verdict
        others = [k for k in diagnosed if k != key and k in groups and k.startswith(verdict)]
        # A combination needs no finding of its own once each of its parts has one.
        shown = set(_names(key)) <= {name for other in others for name in _names(other)}
        for other in sorted(others, key=lambda other: -len(groups[other])):
            names, sample = _names(other), groups[key][:_SAMPLED]
            part = shown and set(names) < set(_names(key))
            if part or all(explanation(item, names) for item in sample):
                groups[other] += groups.pop(key)
                break
    return groups


def _is_value(evidence: Evidence) -> bool:
    """Whether what failed is a value of the minimiser, which a variant could explain."""
    topic = evidence.grade.topic
    return topic in Reply.model_fields and hasattr(Scales, topic)


def _names(key: str) -> list[str]:
    return key.partition(":")[2].split("+")


def _features(names: Iterable[str], plain: frozenset[str] = frozenset()) -> frozenset[str]:
    return frozenset(name for name in names if not REGIMES[name].incidental) - plain


def _shrunk(examiner: Examiner, evidence: Evidence, plain: frozenset[str]) -> Evidence:
    """The plainest case found with the same symptom and no hard feature that the first lacks."""
    if evidence.sketch is None or evidence.owner is None:
        return evidence
    can, owner = examiner.subject.describe().capabilities, CHECKS[evidence.owner]
    allowed, wanted = _features(evidence.outcome.regimes, plain), symptom(evidence)
    budget = _CALLS.get(evidence.grade.verdict, _USUAL_CALLS)
    budget = min(budget, _COSTLY_CALLS) if evidence.grade.topic == "choice" else budget
    tried: dict[str, bool] = {}
    found = [evidence]

    def fails(sketch: Sketch) -> bool:
        problem = build(sketch, can)
        if not problem or not _features(regimes(problem), plain) <= allowed:
            return False
        if (case := case_id(problem)) not in tried:
            if len(tried) >= budget:
                raise Spent
            examined = examiner.problem(problem, owner)
            same = [item for item in examined.evidence if symptom(item) == wanted]
            found.extend(same[:1])
            tried[case] = bool(same)
        return tried[case]

    shrink(evidence.sketch, can, fails)
    return min(found[::-1], key=lambda item: _size(item, plain))


def _size(evidence: Evidence, plain: frozenset[str]) -> tuple[int, int]:
    return len(_features(evidence.outcome.regimes, plain)), evidence.problem.rows


def causes(examiner: Examiner | None, key: str, evidence: Sequence[Evidence]) -> list[Cause]:
    """The causes behind one symptom. Without an examiner nothing is shrunk or told apart."""
    plain: frozenset[str] = frozenset()
    if examiner:
        can = examiner.subject.describe().capabilities
        plain = _features(regimes(problem)) if (problem := build(plainest(can), can)) else plain
    left = sorted(evidence, key=lambda item: (symptom(item) != key, *_size(item, plain)))
    if not examiner:
        return [Cause(key, tuple(left), left[0])]
    if left[0].grade.diagnosis or left[0].grade.verdict in ("crashed", "refused", "timeout"):
        return [Cause(key, tuple(left), _shrunk(examiner, left[0], plain))]
    found: list[Cause] = []
    while left and len(found) < MOST_SHRUNK:
        smallest = _shrunk(examiner, left[0], plain)
        features = _features(smallest.outcome.regimes, plain)
        mine = [item for item in left if features <= set(item.outcome.regimes)]
        left = [item for item in left if not features <= set(item.outcome.regimes)]
        found.append(Cause(key, tuple(mine), smallest, features))
    if left:
        found.append(Cause(key, tuple(left), left[0], _features(left[0].outcome.regimes, plain)))
    return found


def merged(found: Iterable[Cause]) -> list[Cause]:
    """The causes in stage order. Wrong values that need the very same hard features have one."""
    kept: dict[object, Cause] = {}
    for cause in sorted(found, key=_place):
        compared = cause.features and _is_value(cause.smallest)
        key: object = cause.features if compared else (cause.symptom, cause.features)
        kept[key] = _joined(kept[key], cause) if key in kept else cause
    for key, cause in list(kept.items()):
        if (wider := next((k for k, c in kept.items() if _part_of(cause, c)), None)) is not None:
            kept[wider] = _joined(kept[wider], kept.pop(key))
    return list(kept.values())


def _joined(cause: Cause, other: Cause) -> Cause:
    return replace(cause, cases=cause.cases + other.cases)


def _part_of(part: Cause, cause: Cause) -> bool:
    """Whether a cause is another with needless features, or a diagnosis that fits it by chance."""
    grade = part.smallest.grade
    if part.symptom == cause.symptom:
        return cause.features < part.features
    return bool(
        grade.diagnosis
        and (grade.verdict, grade.topic) == ("wrong", cause.smallest.grade.topic)
        and cause.features
        and _FEW * len(part.cases) <= len(cause.cases)
        and all(cause.features <= set(item.outcome.regimes) for item in part.cases)
    )


def _place(cause: Cause) -> tuple[bool, int, int]:
    stage = min(STAGES.index(item.outcome.stage) for item in cause.cases)
    return not cause.smallest.outcome.failed, stage, cause.smallest.grade.topic != "fitted"


_TITLES = {
    "crashed": "Crashes",
    "timeout": "Hangs",
    "refused": "Refuses a well-posed problem",
    "fitted": "The fitted values are wrong",
    "predicted": "Predictions are wrong",
    "choice": "The chosen λ is not the optimum",
    "minimiser": "A fit with no minimiser is reported as converged",
    "unique": "The verdict on uniqueness is wrong",
    "nulls": "Nulls are not where the problem leaves values open",
    "descent": "The objective does not descend to the minimum",
    "status": "Convergence is claimed before the tolerance is met",
    "budget": "The budget of sweeps is not kept",
    "fitted_error": "The bound on the fitted values is false",
    "objective_gap": "The bound on the objective is false",
    "wide_fitted_error": "The bound on the fitted values is too wide",
    "wide_objective_gap": "The bound on the objective is too wide",
}


def _title(cause: Cause) -> str:
    grade = cause.smallest.grade
    if named := grade.diagnosis:
        return f"{'As declared' if named.declared else 'Undeclared'}: {named.summary}"
    if grade.verdict != "wrong":
        return ": ".join(filter(None, [_TITLES[grade.verdict], _error_line(grade.message)[:120]]))
    title = _TITLES.get(grade.topic, f"`{grade.topic}` is wrong")
    features = [regime.summary for name, regime in REGIMES.items() if name in cause.features]
    return f"{title} with {' and '.join(features)}" if features else title


def _kept_exact(decimal: str) -> float | str:
    """A float if JSON writes it back as the same decimal, and otherwise the text."""
    return float(decimal) if Decimal(repr(float(decimal))) == Decimal(decimal) else decimal


def finding(cause: Cause) -> Finding:
    """The record of a cause."""
    smallest, grade, reply = cause.smallest, cause.smallest.grade, cause.smallest.reply
    counts = Counter(item.outcome.check for item in cause.cases)
    check = CHECKS[min(counts, key=lambda name: (STAGES.index(CHECKS[name].stage), -counts[name]))]
    comparisons = dict.fromkeys(filter(None, [grade.comparison, smallest.fitted]))
    terms = reply.terms and [t.model_dump(by_alias=True, exclude_none=True) for t in reply.terms]
    return Finding(
        id=":".join(filter(None, [cause.symptom, "+".join(sorted(cause.features))])),
        title=_title(cause),
        verdict=grade.verdict,
        failed=any(item.outcome.failed for item in cause.cases),
        check=check.name,
        stage=check.stage,
        group=check.group,
        cases=tuple(dict.fromkeys(item.outcome.case for item in cause.cases)),
        problem=json.loads(problem_files.dumps(smallest.problem), parse_float=_kept_exact),
        regimes=tuple(name for name in smallest.outcome.regimes if not REGIMES[name].incidental),
        comparisons=tuple(comparisons),
        diagnosis=grade.diagnosis,
        message=grade.message,
        terms=jsonable(terms) or None,
        warnings=reply.warnings,
        snippet=reply.snippet,
    )
