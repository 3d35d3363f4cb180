"""The first sorting of failures: by diagnosis, by error message, or else by the key that is off."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from exactgam.conformance.grading.diagnosis import Suspects
from exactgam.conformance.grading.grade_reply import Trial
from exactgam.conformance.grading.scales import Scales
from exactgam.conformance.grading.variants import VARIANTS
from exactgam.conformance.records.runs import Diagnosis
from exactgam.conformance.records.text import without_paths
from exactgam.conformance.running.apply_checks import Evidence, Examined
from exactgam.conformance.subjects.protocol import Description, Reply

_SAMPLED = 5
"""The cases of one diagnosis that another must explain before it takes their place."""


def error_line(message: str | None) -> str:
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
        words = re.findall(r"\b[^\W\d]{2,}\b", error_line(grade.message))
        return f"{grade.verdict}:{'_'.join(words[:6]).lower()}"
    return "timeout" if grade.verdict == "timeout" else f"wrong:{grade.topic}"


def is_value(evidence: Evidence) -> bool:
    """Whether what failed is a value of the minimiser, which a variant could explain."""
    topic = evidence.grade.topic
    return topic in Reply.model_fields and hasattr(Scales, topic)


def grouped(evidence: Iterable[Evidence]) -> dict[str, list[Evidence]]:
    """The evidence by symptom."""
    groups: dict[str, list[Evidence]] = defaultdict(list)
    for item in evidence:
        groups[symptom(item)].append(item)
    return dict(groups)


def _variants_in(key: str) -> list[str]:
    return key.partition(":")[2].split("+")


def regrouped(
    examined: Examined, description: Description, digits: int
) -> dict[str, list[Evidence]]:
    """The evidence by symptom, in the light of the whole run.

    A case with no diagnosis is given any other case's that explains it. A diagnosis is dropped if
    another explains its cases as well.
    """

    def explanation(item: Evidence, names: Iterable[str]) -> Diagnosis | None:
        suspects = Suspects(set(names), exhaustive=False)
        if not (suspects.names and item.grade.verdict == "wrong" and is_value(item)):
            return None
        trial = Trial(item.problem, item.reply, description, digits, suspects)
        grade = trial.grade(item.grade.topic)
        named = grade.diagnosis if grade and grade.verdict == "wrong" else None
        return None if named and named.name in item.reply.without else named

    known = {name for name in examined.diagnosed if name in VARIANTS} - {*description.conventions}
    groups = grouped(
        item
        if item.grade.diagnosis
        else replace(item, grade=replace(item.grade, diagnosis=explanation(item, known)))
        for item in examined.evidence
    )
    diagnosed = [key for key, items in groups.items() if items[0].grade.diagnosis]
    for key in sorted(diagnosed, key=lambda key: len(groups[key])):
        verdict, own = groups[key][0].grade.verdict, set(_variants_in(key))
        others = [k for k in diagnosed if k != key and k in groups and k.startswith(verdict)]
        # A combination needs no finding of its own once each of its parts has one.
        covered = own <= {name for other in others for name in _variants_in(other)}
        for other in sorted(others, key=lambda other: -len(groups[other])):
            names = _variants_in(other)
            is_part = covered and set(names) < own
            if is_part or all(explanation(item, names) for item in groups[key][:_SAMPLED]):
                groups[other] += groups.pop(key)
                break
    return groups
