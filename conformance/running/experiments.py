"""Experiments on one failure: the subject is posed changed problems, to see when it recurs.

A failure is *shrunk* to its plainest problem. A feature is *blamed* if the fault goes when that
feature alone goes, on other data too. One that has a size is bisected for its *threshold*. Another
case is the *same fault* only if it has the blamed features, and is cured by losing one of them.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from exactgam.conformance.cases.generate import build, case_id, plainest
from exactgam.conformance.cases.grow import more_ordinary
from exactgam.conformance.cases.levels import level
from exactgam.conformance.cases.regimes import regimes
from exactgam.conformance.cases.shrink import Spent, shrink, simplifications
from exactgam.conformance.cases.sketch import Sketch
from exactgam.conformance.checks import CHECKS
from exactgam.conformance.records.runs import GRADED, rank
from exactgam.conformance.running.apply_checks import Evidence, Examined, Examiner
from exactgam.conformance.running.features import CONDITIONS, Features, present, principal
from exactgam.conformance.running.symptoms import is_value, symptom
from exactgam.problem import Problem

_SHRINKING_FITS = {"timeout": 3, "convention": 8, "undecided": 8, "choice": 8}
"""The fits that the search for fewer rows and plainer numbers may take, if not `_USUAL_FITS`."""
_USUAL_FITS = 20

_DECISIVE = 1.5
"""The digits that a cure must gain. An error that only slips under the allowance has not gone."""

_OTHER_SEEDS = (5, 6, 7)

_THRESHOLDS = {
    "large_lambda": ("lam", "from λ ≈ {}"),
    "tiny_lambda": ("lam", "below λ ≈ {}"),
    "shifted_x": ("x_shift", "once about {} is added to x"),
    "shifted_y": ("y_shift", "once about {} is added to y"),
    "scaled_x": ("x_scale", "once x is multiplied by about {}"),
    "scaled_y": ("y_scale", "once y is multiplied by about {}"),
    "scaled_weights": ("w_scale", "once the weights are multiplied by about {}"),
    "near_ties": ("gap", "once two x are within about {} of their usual spacing"),
    "near_concurvity": ("apart", "once two columns differ by about {}"),
}
"""For each feature that has a size: the axis that sets it, and the words for its threshold."""


class _Change(NamedTuple):
    """What became of a failure on a changed problem. It may neither recur nor be seen to go."""

    sketch: Sketch
    lost: Features
    gained: Features
    again: Evidence | None
    gain: float
    diagnosed: set[str]

    @property
    def gone(self) -> bool:
        return self.gain >= _DECISIVE


class Blame(NamedTuple):
    """A failing case that can lose no feature, and those that it was seen to need.

    `follows` names the subject's known faults that it could not be told apart from.
    """

    evidence: Evidence
    blamed: Features = frozenset()
    follows: tuple[str, ...] = ()


class Experiments:
    """Experiments with one subject on the failures that have one symptom."""

    def __init__(self, examiner: Examiner, wanted: str) -> None:
        self._examiner, self._wanted = examiner, wanted
        self._can = examiner.subject.describe().capabilities
        plain = build(plainest(self._can), self._can)
        self._always = present(plain, regimes(plain)) if plain else frozenset()
        self._tried: dict[tuple[str, str | None], Examined] = {}
        self._features: dict[str, Features] = {}

    def features(self, evidence: Evidence) -> Features:
        """A case's features, but for those that the subject's plainest problem has too."""
        if (case := evidence.outcome.case) not in self._features:
            found = present(evidence.problem, evidence.outcome.regimes)
            self._features[case] = found - self._always
        return self._features[case]

    def size(self, evidence: Evidence) -> tuple[int, int]:
        """What shrinking makes least: the number of features, and then of rows."""
        return len(self.features(evidence)), evidence.problem.rows

    def _seen_unsolved(self, problem: Problem) -> Features:
        """The features that can be read off a problem. Only a solve tells if it is singular."""
        return present(problem, regimes(problem)) - self._always

    def _changed(self, evidence: Evidence, sketch: Sketch, problem: Problem) -> _Change:
        if (key := (case_id(problem), evidence.owner)) not in self._tried:
            self._tried[key] = self._examiner.problem(problem, CHECKS.get(evidence.owner or ""))
        examined, before = self._tried[key], self.features(evidence)
        names = examined.outcomes[0].regimes if examined.outcomes else regimes(problem)
        after = present(problem, names) - self._always
        same = (e for e in examined.evidence if symptom(e) == self._wanted)
        again = next((replace(e, sketch=sketch, owner=evidence.owner) for e in same), None)
        gain = -math.inf if again else _gain(evidence, examined)
        lost = principal(before) - after
        return _Change(sketch, lost, after - before, again, gain, examined.diagnosed)

    def _posed(self, evidence: Evidence, sketch: Sketch) -> _Change | None:
        problem = build(sketch, self._can)
        return self._changed(evidence, sketch, problem) if problem else None

    def _without(self, evidence: Evidence, features: Features) -> Iterator[_Change]:
        """What becomes of a failure under each simplification that takes one of these away."""
        for sketch in simplifications(evidence.sketch, self._can) if evidence.sketch else ():
            problem = build(sketch, self._can)
            if problem and not features <= self._seen_unsolved(problem):
                change = self._changed(evidence, sketch, problem)
                yield from [change] * bool(change.lost & features)

    def recurred(self, first: Evidence) -> bool:
        """Whether any experiment so far has shown the symptom on another problem."""
        seen = (item for examined in self._tried.values() for item in examined.evidence)
        return any(
            symptom(e) == self._wanted and e.outcome.case != first.outcome.case for e in seen
        )

    def _stripped(self, evidence: Evidence) -> Evidence:
        """The case without the features that it can lose, one at a time."""
        for change in self._without(evidence, principal(self.features(evidence))):
            if change.again and not change.gained:
                return self._stripped(change.again)
        if evidence.sketch and evidence.sketch.units:  # rows can be taken only from plain data
            plain = replace(evidence.sketch, units=None, x_scale=1.0, many=40, spare=12)
            if (last := self._posed(evidence, plain)) and last.again and not last.gained:
                return self._stripped(last.again)
        return evidence

    def shrunk(self, evidence: Evidence) -> Evidence:
        """The plainest failing case found that has no feature that the first lacks."""
        grade = evidence.grade
        start = evidence if grade.verdict == "timeout" else self._stripped(evidence)
        if start.sketch is None:
            return start
        fits = _SHRINKING_FITS.get(grade.topic) or _SHRINKING_FITS.get(grade.verdict, _USUAL_FITS)
        limit, found = len(self._tried) + fits, [start]

        def fails(sketch: Sketch) -> bool:
            problem = build(sketch, self._can)
            if not problem or not self._seen_unsolved(problem) <= self.features(start):
                return False
            if len(self._tried) >= limit:
                raise Spent
            change = self._changed(start, sketch, problem)
            found.extend(filter(None, [again := None if change.gained else change.again]))
            return bool(again)

        shrink(start.sketch, self._can, fails)
        return min(found[::-1], key=self.size)

    def blame(self, evidence: Evidence) -> Blame:
        """Take each feature of a shrunk case away, and go on from any plainer case that fails."""
        if evidence.sketch is None or evidence.grade.verdict == "timeout":
            return Blame(evidence)
        evidence = self._stripped(evidence)
        features = principal(self.features(evidence))
        changes = list(self._without(evidence, features))
        # Other units bring other data, so a fault that goes with them is not traced to a feature.
        units, blamed = evidence.sketch and evidence.sketch.units, set()
        cures = [change for change in changes if change.gone and change.sketch.units == units]
        for name in sorted(features.difference(*(c.lost for c in changes if c.again))):
            own = sorted((cure for cure in cures if name in cure.lost), key=lambda c: len(c.lost))
            if not own:
                continue
            # A condition cannot go alone. It is blamed if it is all that its cures share.
            rivals = own if name in CONDITIONS else own[:1]
            if features.intersection(*(cure.lost for cure in rivals)) != {name}:
                continue
            repeated = False
            for failing, cured in self._on_other_data(evidence, own[0].sketch, name):
                if cured.again and not cured.gained:
                    return self.blame(cured.again)
                repeated |= bool(failing.again and cured.gone)
                if repeated and name in _THRESHOLDS:
                    break
            # A change of size leaves the data as they were, so its cure is no matter of luck.
            blamed |= {name} if repeated or name in _THRESHOLDS else set()
        return Blame(evidence, frozenset(blamed), self._follows(evidence, cures))

    def _on_other_data(
        self, evidence: Evidence, cure: Sketch, name: str
    ) -> Iterator[tuple[_Change, _Change]]:
        """The failing sketch and its cure, each with other draws of the data."""
        assert evidence.sketch
        recurrences = 0
        for seed in _OTHER_SEEDS:
            failing = self._posed(evidence, replace(evidence.sketch, seed=seed))
            cured = failing and self._posed(evidence, replace(cure, seed=seed))
            if failing and cured and name in cured.lost:
                yield failing, cured
                if (recurrences := recurrences + bool(failing.again)) == 2:
                    return

    def _follows(self, evidence: Evidence, cures: list[_Change]) -> tuple[str, ...]:
        """The known faults that move the failing value about as far, and went with every cure."""
        if evidence.grade.verdict != "wrong" or evidence.grade.diagnosis or not is_value(evidence):
            return ()
        trial = self._examiner.trial(evidence.problem, evidence.reply)
        trial.grade("fitted")
        # A fault that this very fit was seen to have is allowed for already.
        excluded = set() if cures else {variant.name for variant in trial.made.variants}
        names = trial.faults_as_large(evidence.grade.topic)
        return tuple(sorted(names.difference(excluded, *(cure.diagnosed for cure in cures))))

    def is_same_fault(self, other: Evidence, blamed: Features) -> bool:
        """Whether another failing case has the blamed features, and is cured by losing one."""
        if not blamed <= self.features(other):
            return False
        changes = self._without(other, blamed)
        alone = (c for c in changes if len(c.lost) == 1 or c.lost & blamed & CONDITIONS.keys())
        return next((change.gone for change in alone if change.gone or change.again), False)

    def threshold(self, evidence: Evidence, features: Features) -> str | None:
        """The power of ten at which the first blamed feature with a size starts to matter."""
        for feature, (axis, words) in _THRESHOLDS.items():
            if feature in features and evidence.sketch:
                size, resized = _sized(evidence.sketch, axis)
                if size and (found := self._first_failure(evidence, size, resized)):
                    power, problem = found
                    if axis == "lam":  # the sketch's λ is in other units than the problem's
                        pick = max if feature == "large_lambda" else min
                        power = round(math.log10(pick(x for x in problem.lambdas if 0 < x < 1e300)))
                    return words.format(f"1e{power}")
        return None

    def _first_failure(
        self, evidence: Evidence, size: float, resized: Callable[[float], Sketch]
    ) -> tuple[int, Problem] | None:
        """A power of ten at which it fails, next to one at which it was seen not to."""
        good, bad, failing, seen_good = 0, round(math.log10(size)), evidence.problem, False
        while abs(bad - good) > 1:
            middle = (good + bad) // 2
            if not (change := self._posed(evidence, resized(10.0**middle))):
                return None
            if change.again:
                bad, failing = middle, change.again.problem
            else:
                good, seen_good = middle, change.gain > -math.inf
        return (bad, failing) if seen_good else None

    def grown(self, evidence: Evidence, features: Features, beat: int) -> Iterator[Evidence]:
        """Failing cases like this one that have the features, at a level of rank under `beat`."""
        if evidence.sketch is None or evidence.grade.verdict == "timeout":
            return
        for sketch in more_ordinary(evidence.sketch, self._can):
            problem = build(sketch, self._can)
            promising = problem and features - {"singular"} <= self._seen_unsolved(problem)
            if problem and promising and rank(level(problem)) < beat:
                yield from filter(None, [self._changed(evidence, sketch, problem).again])


def _gain(failure: Evidence, examined: Examined) -> float:
    """The digits by which what failed is better, if it is now right or has another known cause.

    It is ∞ where there are no digits to count, and −∞ if it was not seen to be right.
    """
    grade, before, outcomes = failure.grade, failure.outcome.digits, examined.outcomes
    if grade.verdict != "wrong":  # an error is gone once there is an answer
        answered = outcomes and outcomes[0].verdict in (*GRADED, "undecided")
        return math.inf if answered else -math.inf
    if grade.topic == "fitted":
        outcomes = outcomes[:1]
    elif grade.topic == "predicted":  # new rows inside the domain and outside it have a check each
        outcomes = [o for o in outcomes if o.check in ("prediction.inside", "prediction.outside")]
    else:
        outcomes = [o for o in outcomes if o.check == failure.outcome.check]
    explained = {e.outcome for e in examined.evidence if e.grade.understood}
    gains = (
        math.inf if o in explained or before is None or o.digits is None else o.digits - before
        for o in outcomes
        if o in explained or o.verdict == "pass"
    )
    return max(gains, default=-math.inf)


def _sized(sketch: Sketch, axis: str) -> tuple[float, Callable[[float], Sketch]]:
    """The present value on an axis, and a function that gives the sketch with another."""
    finite = [term.lam for term in sketch.terms if 0 < term.lam < math.inf]
    furthest = max(finite, key=lambda lam: abs(math.log(lam)), default=0.0)

    def resized(value: float) -> Sketch:
        terms = tuple(replace(t, lam=value) if t.lam == furthest else t for t in sketch.terms)
        changes: dict[str, Any] = {"terms": terms} if axis == "lam" else {axis: value}
        return replace(sketch, **changes)

    return furthest if axis == "lam" else getattr(sketch, axis), resized
