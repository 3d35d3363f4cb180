"""From the failures with one symptom to their causes, and from all symptoms to one list.

Cases have one cause if they have one diagnosis or one error message. Otherwise the plainest case
is shrunk, the features that it cannot lose are taken for its cause, and every other case with
the same symptom and those features is counted with it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from exactgam.conformance.records.runs import STAGES
from exactgam.conformance.running.apply_checks import Evidence, Examiner
from exactgam.conformance.running.experiments import Experiments, hard_features, rank
from exactgam.conformance.running.symptoms import is_value, symptom

MOST_CAUSES = 8
"""Causes that are told apart within one symptom. Any further cases make one more finding."""

READABLE_ROWS = 400
"""An example with more rows is shown only if no smaller one is as ordinary."""

_NUMERICAL = frozenset({"zero_lambda", "large_lambda", "near_concurvity", "zero_weights"})
"""Features that spoil a solve in the same way, whatever the terms are."""

_FEW = 3
"""A diagnosis may be chance if a cause that covers its cases has this many times as many."""


@dataclass(frozen=True)
class Cause:
    """The cases of one finding, with what the experiments on them showed."""

    symptom: str
    cases: tuple[Evidence, ...]
    smallest: Evidence
    features: frozenset[str] = frozenset()
    blamed: frozenset[str] = frozenset()
    threshold: str | None = None
    grown: Evidence | None = None
    rivals: tuple[frozenset[str], ...] = ()
    """The features of the symptom's other causes. A case that has them is no example of this."""

    @property
    def most_ordinary(self) -> Evidence:
        """Of its cases at the most ordinary level, the readable one with the greatest error."""

        def order(item: Evidence) -> tuple[int, int, float]:
            shown = item.grade.comparison
            error = -(shown.digits or 0.0) if shown else -item.problem.rows
            return rank(item.outcome.level), max(item.problem.rows, READABLE_ROWS), -error

        alike = (e for e in self.cases if symptom(e) == symptom(self.smallest))
        examples = (
            item
            for item in (*filter(None, [self.grown]), *alike)
            if self.blamed <= set(item.outcome.regimes)
            and not any(rival <= set(item.outcome.regimes) for rival in self.rivals)
        )
        return min([self.smallest, *examples], key=order)


def unexamined(key: str, evidence: Sequence[Evidence]) -> list[Cause]:
    """One cause for a whole symptom, for a run that ends before its experiments."""

    def size(item: Evidence) -> tuple[bool, int, int]:
        return symptom(item) != key, len(hard_features(item.outcome.regimes)), item.problem.rows

    return [Cause(key, tuple(evidence), min(evidence, key=size))]


def causes(examiner: Examiner, key: str, evidence: Sequence[Evidence]) -> list[Cause]:
    """The causes behind one symptom."""
    experiments = Experiments(examiner, key)
    left = sorted(evidence, key=lambda item: (symptom(item) != key, *experiments.size(item)))
    named = left[0].grade.diagnosis or left[0].grade.verdict != "wrong"
    found: list[Cause] = []
    while left and len(found) < MOST_CAUSES:
        smallest, features, blamed = experiments.ablated(experiments.shrunk(left[0]))
        features = frozenset() if named else features
        mine = tuple(item for item in left if features <= set(item.outcome.regimes))
        left = [item for item in left if not features <= set(item.outcome.regimes)]
        # What is said of a cause must hold for all its cases.
        blamed = blamed.intersection(*(item.outcome.regimes for item in mine))
        cause = Cause(
            key, mine, smallest, features, blamed, experiments.threshold(smallest, blamed)
        )
        grown = experiments.grown(
            smallest, features | blamed, rank(cause.most_ordinary.outcome.level)
        )
        found.append(replace(cause, grown=grown))
    found = [
        replace(one, rivals=tuple(c.features for c in found if not c.features <= one.features))
        for one in found
    ]
    first = evidence[0]
    alone = len({item.outcome.case for item in evidence}) == 1 and not experiments.recurred(first)
    if alone and first.sketch and first.grade.diagnosis and first.grade.verdict == "wrong":
        # A diagnosis that fits one problem and none of its neighbours may be chance.
        plain = tuple(replace(e, grade=replace(e.grade, diagnosis=None)) for e in evidence)
        return [Cause(symptom(plain[0]), plain, plain[0], experiments.features(first))]
    if left:
        found.append(Cause(f"{key}:other", tuple(left), left[0]))
    return found


def merged(found: Iterable[Cause]) -> list[Cause]:
    """The causes in stage order. Wrong values that need the very same features have one cause."""
    kept: dict[object, Cause] = {}
    for cause in sorted(found, key=_place):
        compared = cause.features and is_value(cause.smallest)
        key: object = cause.features if compared else (cause.symptom, cause.features)
        kept[key] = _joined(kept[key], cause) if key in kept else cause
    for key in list(kept):
        cause = kept[key]
        if (wider := next((k for k, c in kept.items() if _part_of(cause, c)), None)) is not None:
            kept[wider] = _joined(kept[wider], kept.pop(key))
    return list(kept.values())


def _joined(cause: Cause, other: Cause) -> Cause:
    grown = cause.grown or (other.grown if other.symptom == cause.symptom else None)
    return replace(cause, cases=cause.cases + other.cases, grown=grown)


def _part_of(part: Cause, cause: Cause) -> bool:
    """Whether `part` is `cause` with needless features, or a diagnosis that fits it by chance."""
    grade = part.smallest.grade
    if part is cause:
        return False
    if part.symptom == cause.symptom:
        return cause.features < part.features or bool(cause.blamed & part.blamed & _NUMERICAL)
    named = cause.smallest.grade
    if named.diagnosis and named.verdict == grade.verdict == "wrong" and not grade.diagnosis:
        # A known fault that comes with just these features also explains a near miss of it.
        return grade.topic in (named.topic, "choice") and frozenset() < cause.blamed <= part.blamed
    if not grade.diagnosis:
        values = is_value(part.smallest) and is_value(cause.smallest)
        return values and frozenset() < cause.features < part.features
    return bool(
        (grade.verdict, grade.topic) == ("wrong", cause.smallest.grade.topic)
        and cause.features
        and _FEW * len(part.cases) <= len(cause.cases)
        and all(cause.features <= set(item.outcome.regimes) for item in part.cases)
    )


def _place(cause: Cause) -> tuple[bool, int, int]:
    stage = min(STAGES.index(item.outcome.stage) for item in cause.cases)
    return not cause.smallest.outcome.failed, stage, cause.smallest.grade.topic != "fitted"
