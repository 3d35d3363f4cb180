"""One cause is one finding, whatever its symptoms, and in whichever variant of a library.

Two findings have one cause if they have one diagnosis or one error message, if one could not be
told apart from the other's diagnosis, or if both are blamed on the same strain on the arithmetic.
Small errors of unknown cause are one finding too. The rules read only the records, so they serve
within a run and across runs alike.
"""

import math
from collections.abc import Collection, Sequence
from typing import Literal, TypeVar

from exactgam.conformance.grading.admissions import CRITERIA
from exactgam.conformance.grading.variants import SIZED, VARIANTS
from exactgam.conformance.records.runs import FAILING, STAGES, Finding, Run, rank
from exactgam.conformance.running.features import made_specific
from exactgam.families import FAMILIES
from exactgam.result import KEYS

RunT = TypeVar("RunT", bound=Run)
Kind = Literal["fault", "refusal", "admitted", "documented", "rounding", "adapter"]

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
    # A small λ strains a solve only by leaving the design's own want of rank uncovered.
    **dict.fromkeys(("tiny_lambda", "zero_lambda"), "rank"),
    **{
        name: name
        for name in (
            *("shifted_x", "scaled_x", "shifted_y", "scaled_y", "near_ties", "wide"),
            "repeated_knots",
            *("zero_weights", "scaled_weights", "uneven_weights"),
        )
    },
}
"""The features that spoil a fit in the same way whatever its terms, with the way's name."""

FITTED_CONSTANTS = frozenset(family.of(1.0).name for family in SIZED)
"""The diagnoses whose size is fitted to the answer."""

_SMALL_DIGITS = 4
_FAR_WORSE = 2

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
    return "fault"


def harm(finding: Finding) -> float:
    """About log₁₀ of the relative error that a user meets, by which findings are ranked.

    Ten standard errors count as an error of 100%. Each level beyond `everyday` counts as three
    digits, a statistic as half a digit less than the fit, and an error that cannot be missed as 1%.
    """
    example, size = finding.grown or finding, -2.0
    shown = next(iter(example.comparisons), None)
    if shown and shown.in_errors:
        size = min(math.log10(shown.in_errors) - 1, 0.5)
    elif shown and shown.digits is not None:
        size = -shown.digits - 0.5 * (shown.quantity not in ("fitted", "predicted"))
    return size - 3 * rank(example.level) - 100 * (kind(finding) != "fault")


def _strain(finding: Finding, features: Collection[str]) -> frozenset[str]:
    # A linear term's column is x itself, which a shift makes large just as other units do.
    ways = _STRAINS | ({"shifted_x": "scaled_x"} if "linear" in features else {})
    if finding.topic in ("choice", "scale"):  # the scale is in the units of w·y²
        ways |= {"scaled_weights": "scaled_y"}
    if finding.topic == "concurvity":  # read off the design alone, whose rank ties lower too
        ways = {name: f"{way} of the design" for name, way in (ways | {"ties": "rank"}).items()}
    return frozenset(ways[name] for name in features if name in ways)


def _structure(features: Collection[str]) -> frozenset[str]:
    """The features that are no strain. Any family but the plainest stands for iterating at all."""
    return frozenset("family" if name in FAMILIES else name for name in features) - set(_STRAINS)


def _symptom(finding: Finding) -> str:
    return finding.id.removesuffix(":" + "+".join(finding.blamed))


def _is_slight(finding: Finding) -> bool:
    """Whether it is an error with no diagnosis that leaves four digits even at its worst."""
    shown = next(iter((finding.grown or finding).comparisons), None)
    plain = not finding.diagnosis and finding.topic in KEYS
    return bool(plain and shown and (shown.digits or 0) >= _SMALL_DIGITS)


def _is_chance(named: Finding, other: Finding) -> bool:
    """Whether a diagnosis may only mimic the cause of another finding."""
    assert named.diagnosis
    if named.diagnosis.name == "last_places":
        return "shifted_y" in other.blamed
    if named.diagnosis.name in FITTED_CONSTANTS:  # digits that a strain costs can look like one
        return set() < _strain(other, other.blamed) <= _strain(named, named.regimes)
    if named.verdict != other.verdict or named.topic != other.topic:
        return False
    if named.diagnosis.name == "local_optimum":  # a search that stops anywhere stops there too
        return not other.blamed
    if not VARIANTS.keys() & named.diagnosis.name.split("+"):
        return False  # the error went when its cause was taken out of the library
    few = _FEW * len(named.cases) <= len(other.cases)
    return few and set() < set(other.blamed) <= set(named.regimes)


def _spares_the_fit(diagnosis: str) -> bool:
    """Whether a diagnosis is of a statistic alone. Such a variant lists the keys it shows in."""
    variants = (VARIANTS.get(name) for name in diagnosis.split("+"))
    return all(variant and variant.shows_in for variant in variants)


def _of_one_formula(diagnoses: Collection[str]) -> bool:
    """Whether some diagnoses all change the formula of one key, and nothing else."""
    keys = [set(VARIANTS[name].shows_in) if name in VARIANTS else set() for name in diagnoses]
    return all(len(own) == 1 and own == keys[0] for own in keys)


def _follows(named: Finding, other: Finding) -> bool:
    """Whether a finding with no diagnosis may be what a named fault does where it does not fit."""
    assert named.diagnosis
    if set(other.follows) & set(named.diagnosis.name.split("+")):
        return True
    if _is_slight(other) and f"`{named.diagnosis.name}`" in (other.message or ""):
        return True  # it is what rounding leaves of an error that the right values allow for
    if other.topic == "minimiser":  # under a ridge on the fit there is always one
        return "ridge" in named.diagnosis.name and named.topic == "fitted" and not named.blamed
    if harm(other) > harm(named) + _FAR_WORSE:
        return False  # without an experiment, a grave fault is not hidden under a mild one
    strain, worst = _strain(other, other.blamed), named.grown or named
    same_key = other.topic in (named.topic, worst.topic)
    if _spares_the_fit(named.diagnosis.name):
        # Shrinking leaves a problem only the features that its failure needs.
        needed = set() < set(named.blamed) <= set(other.regimes)
        return needed and (same_key or other.topic == "choice")
    at_its_worst = same_key and set() < strain <= _strain(worst, worst.regimes)
    # Columns that nearly coincide are another matter than a rank that zero weights take away.
    if "near_concurvity" in other.blamed and "zero_weights" in worst.regimes:
        at_its_worst = at_its_worst and "near_concurvity" in worst.regimes
    return at_its_worst or (_is_slight(other) and not other.settled) or _needs_no_more(named, other)


def _needs_no_more(one: Finding, other: Finding) -> bool:
    """Whether what `one` is blamed on is enough to account for `other`."""
    # A search for λ is a program of its own, and cannot spoil a fit at a given λ.
    more = _structure(other.blamed) - _structure(one.blamed) - {"selection"}
    if one.topic == "choice" != other.topic and (more or "selection" not in other.regimes):
        return False
    # A criterion is worked out after the fit, so only a wrong fit can be behind a wrong one.
    if (one.topic in CRITERIA) != (other.topic in CRITERIA) and one.topic != "fitted":
        return False
    if any(f.verdict == "wrong" and not f.comparisons for f in (one, other)):
        return False  # a false claim, such as of convergence, is no matter of arithmetic
    # Where the blame is open or rests on a slight error, any feature that was kept may matter.
    open_ = _is_slight(other) or not other.settled
    features = other.regimes if open_ else other.blamed
    if strain := _strain(one, one.blamed):
        # An error stands for a wrong value only if they need the very same strain.
        exactly = one.verdict != "wrong" and other.verdict == "wrong"
        return strain == _strain(other, features) if exactly else strain <= _strain(other, features)
    downstream = _symptom(one) == _symptom(other) or (one.topic == "fitted" and not one.diagnosis)
    structure = set() < _structure(one.blamed) <= _structure(features)
    return downstream and structure and not _strain(other, other.blamed)


def _explains(one: Finding, other: Finding) -> bool:
    """Whether `other` is a symptom of the cause of `one`, or cannot be told apart from it."""
    if one.diagnosis and other.diagnosis:
        names = {one.diagnosis.name, other.diagnosis.name}
        return len(names) == 1 or (one.failed and other.failed and _of_one_formula(names))
    if other.diagnosis:
        return _is_chance(other, one)
    if _symptom(one) == _symptom(other) and (one.verdict != "wrong" or one.blamed == other.blamed):
        return True
    if not {kind(one), kind(other)} <= {"fault", "refusal"}:
        return False
    if one.diagnosis:
        return _follows(one, other)
    slight = all(_is_slight(f) and not _strain(f, f.blamed) for f in (one, other))
    return slight or _needs_no_more(one, other)


def _has_the_cause(group: Sequence[Finding], this: Finding) -> bool:
    lead = group[0]
    if lead.verdict == "wrong" != this.verdict and harm(this) > harm(lead) + _FAR_WORSE:
        return False
    if _explains(lead, this) or (not lead.diagnosis and _explains(this, lead)):
        return True
    parts = (part for member in group for part in (member, *member.also))
    return any((part.id, part.blamed) == (this.id, this.blamed) for part in parts)


def _has_the_message(group: Sequence[Finding], this: Finding) -> bool:
    """An error that no other cause accounts for goes with the errors that have its message."""
    return group[0].verdict != "wrong" and any(member.id == this.id for member in group)


def _has_such_rounding(group: Sequence[Finding], this: Finding) -> bool:
    """Digits that a solve loses under one strain, it loses a few of under another."""
    lead = group[0]
    strained = _strain(lead, lead.blamed) and not lead.diagnosis
    return bool(strained) and _is_slight(this) and this.topic == lead.topic == "fitted"


def by_cause(findings: Sequence[Finding]) -> list[list[int]]:
    """The places of the findings with each cause. The first of each is the one to show.

    A finding joins the first cause that accounts for it. The named lead first, then wrong values,
    the settled, the most harmful, and among equals the earliest.
    """

    def precedence(place: int) -> tuple[float, ...]:
        this = findings[place]
        chance = this.diagnosis and any(_is_chance(this, f) for f in findings if not f.diagnosis)
        named = this.diagnosis and this.failed and not chance
        compound = len(_strain(this, this.blamed)) > 1
        doubtful = bool(chance) or not this.settled or this.topic in CRITERIA or compound
        ranks = (not named, kind(this) != "fault", this.verdict != "wrong", doubtful)
        # Of slight errors, the commonest is nearest to their cause.
        size = (1, -len(this.cases)) if _is_slight(this) else (0, -round(harm(this) / 2))
        return *ranks, *size, this.topic != "fitted", len(this.blamed), -len(this.cases) * ranks[2]

    groups: list[list[int]] = []
    for place in sorted(range(len(findings)), key=precedence):
        this = findings[place]
        # A strain that has other symptoms too is a cause in its own right.
        errors = (f for f in (*findings, *this.also) if f.verdict != "wrong" and not f.diagnosis)
        shared = any(_explains(this, error) for error in errors)
        homes = (
            group
            for test in (_has_the_cause, _has_the_message, *[_has_such_rounding] * (not shared))
            for group in groups
            if test([findings[k] for k in group], this)
        )
        if home := next(homes, None):
            home.append(place)
        else:
            groups.append([place])
    return groups


def adds_to(lead: Finding, other: Finding) -> bool:
    """Whether a merged finding is worth listing as a symptom.

    A diagnosis that gave way is no claim to repeat, and an error in the very formula that is named
    is that fault again, whatever else it was blamed on.
    """
    if other.diagnosis:
        named = lead.diagnosis and lead.diagnosis.name != other.diagnosis.name
        return other.verdict == "crashed" or bool(named and other.failed and lead.topic in CRITERIA)
    same_formula = lead.diagnosis and _spares_the_fit(lead.diagnosis.name)
    return not (same_formula and lead.topic == other.topic)


def merged(findings: Sequence[Finding]) -> list[tuple[Finding, list[int]]]:
    """One finding for each cause, in stage order, with the places of those that it stands for."""
    findings, found = list(map(made_specific, findings)), []
    for group in by_cause(findings):
        lead, *others = members = [findings[place] for place in group]
        whole = {
            "also": tuple(others),
            "cases": tuple(dict.fromkeys(case for member in members for case in member.cases)),
            "failed": any(member.failed for member in members),
        }
        found.append((lead.model_copy(update=whole), group))
    return sorted(found, key=lambda pair: (not pair[0].failed, STAGES.index(pair[0].stage)))


def merged_again(run: RunT) -> RunT:
    """A saved run with its symptoms merged by the present rules."""
    parts: list[Finding] = []
    places: dict[tuple[str, str], int] = {}
    for whole in run.findings:
        theirs = {case for other in whole.also for case in other.cases}
        own = tuple(case for case in whole.cases if case not in theirs) or whole.cases[:1]
        failed = whole.verdict in FAILING or (whole.failed and not whole.also)
        lead = whole.model_copy(update={"also": (), "cases": own, "failed": failed})
        places |= {(whole.id, case): len(parts) for case in whole.cases}
        for part in (lead, *whole.also):
            places |= {(whole.id, case): len(parts) for case in part.cases}
            parts.append(part)
    found = merged(parts)
    ids = {place: finding.id for finding, group in found for place in group}
    outcomes = tuple(
        o.model_copy(update={"finding": ids[places[o.finding, o.case]]}) if o.finding else o
        for o in run.outcomes
    )
    return run.model_copy(update={"findings": tuple(f for f, _ in found), "outcomes": outcomes})
