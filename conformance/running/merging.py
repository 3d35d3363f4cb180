"""One cause is one finding, whatever its symptoms, and in whichever variant of a library.

Two findings have one cause if they have one diagnosis or one error message, if one could not be
told apart from the other's diagnosis, or if both are blamed on the same strain on the arithmetic.
The rules read only the records, so they serve within a run and across runs alike.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Literal

from exactgam.conformance.records.runs import STAGES, Finding, rank
from exactgam.families import FAMILIES

Kind = Literal["fault", "unsettled", "refusal", "admitted", "documented", "rounding", "adapter"]

OF_THE_ADAPTER = ("malformed reply", "the adapter failed")
"""How a message begins if the failure is not the library's."""

_KINDS: dict[str, Kind] = {
    "warned": "admitted",
    "outside_contract": "documented",
    "last_places": "rounding",
    "stopping_rule": "rounding",
}

_STRAINS = {
    **dict.fromkeys(("singular", "exact_concurvity", "near_concurvity"), "rank"),
    **dict.fromkeys(("saturated", "exact_fit"), "no residuals"),
    **dict.fromkeys(("large_lambda", "infinite_lambda", "mixed_lambda"), "large λ"),
    **dict.fromkeys(("tiny_lambda", "zero_lambda"), "small λ"),
    **{
        name: name
        for name in (
            *("shifted_x", "scaled_x", "shifted_y", "scaled_y", "near_ties", "wide"),
            *("zero_weights", "scaled_weights", "uneven_weights"),
        )
    },
}
"""The features that spoil a fit in the same way whatever its terms, with the way's name."""

_FEW = 3
"""A diagnosis may be chance if another symptom of its cause has this many times as many cases."""


def kind(finding: Finding) -> Kind:
    """What a finding is to the library's maintainer. Only a `fault` counts among the harmful.

    An error message harms no one who is given it on unusual data, so there it is a `refusal`.
    """
    named = finding.diagnosis
    if finding.verdict == "crashed" and (finding.message or "").startswith(OF_THE_ADAPTER):
        return "adapter"
    if named and (named.declared or named.name in _KINDS):
        return _KINDS.get(named.name, "documented")
    if not finding.failed and (finding.grown or finding).level != "everyday":
        return "refusal"
    return "fault" if finding.settled or finding.verdict != "wrong" else "unsettled"


def harm(finding: Finding) -> float:
    """About log₁₀ of the relative error that a user meets, by which findings are ranked.

    Ten standard errors count as an error of 100%. Each level beyond `everyday` counts as three
    digits, a statistic as half a digit less than the fit, and an error that cannot be missed as 1%.
    """
    example, size = finding.grown or finding, -2.0
    shown = next(iter(example.comparisons), None)
    if shown and shown.standard_errors:
        size = min(math.log10(shown.standard_errors) - 1, 0.5)
    elif shown and shown.digits is not None:
        size = -shown.digits - 0.5 * (shown.quantity not in ("fitted", "predicted"))
    return size - 3 * rank(example.level) - {"fault": 0, "unsettled": 50}.get(kind(finding), 100)


def symptoms(finding: Finding) -> list[Finding]:
    """A finding as it was before any was merged into it, and then those that were."""
    theirs = {case for other in finding.also for case in other.cases}
    own = tuple(case for case in finding.cases if case not in theirs)
    return [finding.model_copy(update={"also": (), "cases": own}), *finding.also]


def _strain(features: Iterable[str]) -> frozenset[str]:
    return frozenset(_STRAINS[name] for name in features if name in _STRAINS)


def _structure(finding: Finding) -> frozenset[str]:
    """The other blamed features. Any family but the plainest stands for iterating at all."""
    others = (name for name in finding.blamed if name not in _STRAINS)
    return frozenset("family" if name in FAMILIES else name for name in others)


def _symptom(finding: Finding) -> str:
    return finding.id.removesuffix(":" + "+".join(finding.blamed))


def _is_traced(finding: Finding) -> bool:
    return kind(finding) in ("fault", "refusal", "unsettled")


def _explains(one: Finding, other: Finding) -> bool:
    """Whether `other` is a symptom of the cause of `one`."""
    if one.diagnosis and other.diagnosis:
        return one.diagnosis.name == other.diagnosis.name
    if other.diagnosis:
        return other.diagnosis.name == "last_places" and "shifted_y" in one.blamed
    if one.diagnosis and set(other.follows) & set(one.diagnosis.name.split("+")):
        return True
    same_symptom = _symptom(one) == _symptom(other)
    if same_symptom and (one.verdict != "wrong" or one.blamed == other.blamed):
        return True
    if not (_is_traced(one) and _is_traced(other) and one.blamed):
        return False
    if not other.blamed:  # it needs no more than a known cause does, as far as can be told
        return not other.settled and set(one.blamed) <= set(other.regimes)
    if _strain(one.blamed) != _strain(other.blamed):
        return False
    if _strain(one.blamed):
        # A search for λ is a program of its own, and cannot spoil a fit at a given λ.
        return ("selection" in one.regimes) == ("selection" in other.regimes) or (
            "selection" in other.regimes and _structure(one) <= _structure(other)
        )
    return (same_symptom or one.topic == "fitted") and _structure(one) <= _structure(other)


def by_cause(findings: Sequence[Finding]) -> list[list[int]]:
    """The places of the findings with each cause. The first of each is the one to show.

    A finding joins the first cause whose lead, or a symptom like it, accounts for it. Leads are
    taken in turn, the named and then the most harmful first, so that no chain joins two causes.
    """

    def precedence(place: int) -> tuple[bool, float]:
        finding = findings[place]
        others = (f for f in findings if not f.diagnosis and _explains(finding, f))
        rival = max((len(f.cases) for f in others), default=0)
        named = finding.diagnosis and finding.failed and _FEW * len(finding.cases) > rival
        return not named, -harm(finding)

    groups: list[list[int]] = []
    for place in sorted(range(len(findings)), key=precedence):
        this = findings[place]
        home = next(
            (
                group
                for group in groups
                if _explains(lead := findings[group[0]], this)
                or (_explains(this, lead) and not this.diagnosis)
                or any(findings[k].id == this.id for k in group)
            ),
            None,
        )
        if home is None:
            groups.append([place])
        else:
            home.append(place)
    return groups


def merged(findings: Sequence[Finding]) -> list[tuple[Finding, list[int]]]:
    """One finding for each cause, in stage order, with the places of those that it stands for."""
    found = []
    for group in by_cause(findings):
        lead, *others = members = [findings[place] for place in group]
        whole = {
            "also": tuple(others),
            "cases": tuple(dict.fromkeys(case for member in members for case in member.cases)),
            "failed": any(member.failed for member in members),
        }
        found.append((lead.model_copy(update=whole), group))
    return sorted(found, key=lambda pair: (not pair[0].failed, STAGES.index(pair[0].stage)))
