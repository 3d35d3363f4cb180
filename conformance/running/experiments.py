"""Experiments on one failure: the subject is posed changed problems, to see when it recurs.

A failure is *shrunk* to its plainest problem, and each feature left is taken away in turn, to see
which to blame. A feature that has a size is bisected for its *threshold*. Last, the failure is
*grown*: tried on the most ordinary problems that have the blamed features.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from exactgam.conformance.cases.generate import build, case_id, plainest
from exactgam.conformance.cases.grow import more_ordinary
from exactgam.conformance.cases.levels import level
from exactgam.conformance.cases.regimes import REGIMES, regimes
from exactgam.conformance.cases.shrink import Spent, shrink
from exactgam.conformance.cases.sketch import AXES, Sketch, TermSketch, axes
from exactgam.conformance.checks import CHECKS
from exactgam.conformance.records.runs import LEVELS, Level
from exactgam.conformance.running.apply_checks import Evidence, Examined, Examiner
from exactgam.conformance.running.symptoms import symptom
from exactgam.problem import Problem

_SHRINKING_FITS = {"timeout": 3, "crashed": 30, "convention": 15, "undecided": 10, "choice": 12}
"""The fits that shrinking may take, by topic or verdict, where it is not `_USUAL_FITS`."""
_USUAL_FITS = 50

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


def hard_features(names: Iterable[str]) -> frozenset[str]:
    """The regimes that are rare enough to be named as a cause."""
    return frozenset(name for name in names if not REGIMES[name].incidental)


def rank(name: Level | None) -> int:
    """0 for the most ordinary level."""
    return LEVELS.index(name or "hard")


class Ablated(NamedTuple):
    """A failing case whose features have been taken away in turn.

    The fault was never seen without any of `features`. It was seen to go with each of `blamed`.
    """

    evidence: Evidence
    features: frozenset[str]
    blamed: frozenset[str]


class Experiments:
    """Experiments with one subject on the failures that have one symptom."""

    def __init__(self, examiner: Examiner, wanted: str) -> None:
        self._examiner, self._wanted = examiner, wanted
        self._can = examiner.subject.describe().capabilities
        plain = build(plainest(self._can), self._can)
        self._always = frozenset(regimes(plain) if plain else ())
        self._tried: dict[tuple[str, str | None], Examined] = {}

    def features(self, evidence: Evidence) -> frozenset[str]:
        """A case's hard features, but for those that the subject's plainest problem has too."""
        return hard_features(evidence.outcome.regimes) - self._always

    def size(self, evidence: Evidence) -> tuple[int, int]:
        """What shrinking makes least: the number of features, and then of rows."""
        return len(self.features(evidence)), evidence.problem.rows

    def _examined(self, problem: Problem, like: Evidence) -> Examined:
        if (key := (case_id(problem), like.owner)) not in self._tried:
            self._tried[key] = self._examiner.problem(problem, CHECKS.get(like.owner or ""))
        return self._tried[key]

    def _recurs(self, sketch: Sketch, problem: Problem, like: Evidence) -> Evidence | None:
        same = (e for e in self._examined(problem, like).evidence if symptom(e) == self._wanted)
        return next((replace(e, sketch=sketch, owner=like.owner) for e in same), None)

    def recurred(self, first: Evidence) -> bool:
        """Whether any experiment so far has shown the symptom on another problem."""
        seen = (item for examined in self._tried.values() for item in examined.evidence)
        return any(
            symptom(e) == self._wanted and e.outcome.case != first.outcome.case for e in seen
        )

    def _is_gone(self, problem: Problem, like: Evidence) -> bool:
        """Whether what failed was graded, and is right or has a known cause of another kind."""
        examined = self._examined(problem, like)
        explained = {e.outcome for e in examined.evidence if e.grade.diagnosis}
        of_fit = like.grade.topic in ("fitted", "status")
        same = [o for o in examined.outcomes if o.check == like.outcome.check]
        graded = examined.outcomes[:1] if of_fit else same
        return any(o.verdict in ("pass", "convention") or o in explained for o in graded)

    def shrunk(self, evidence: Evidence) -> Evidence:
        """The plainest failing case found that has no hard feature that the first lacks."""
        if evidence.sketch is None:
            return evidence
        grade, allowed, found = evidence.grade, self.features(evidence), [evidence]
        fits = _SHRINKING_FITS.get(grade.topic) or _SHRINKING_FITS.get(grade.verdict, _USUAL_FITS)
        limit = len(self._tried) + fits

        def fails(sketch: Sketch) -> bool:
            problem = build(sketch, self._can)
            if not problem or not hard_features(regimes(problem)) - self._always <= allowed:
                return False
            if len(self._tried) >= limit:
                raise Spent
            found.extend(filter(None, [again := self._recurs(sketch, problem, evidence)]))
            return bool(again)

        shrink(evidence.sketch, self._can, fails)
        return min(found[::-1], key=self.size)

    def _simplifications(self, sketch: Sketch) -> Iterator[Sketch]:
        """The sketch without one term, with one choice at its plainest, or with more rows."""
        terms = sketch.terms
        for j, term in enumerate(terms):
            if len(terms) > 1:
                yield replace(sketch, terms=terms[:j] + terms[j + 1 :])
            for name, axis in axes(TermSketch).items():
                plainer = replace(term, **{name: axis.plainest(self._can)})
                yield replace(sketch, terms=(*terms[:j], plainer, *terms[j + 1 :]))
        for name, axis in axes(Sketch).items():
            yield replace(sketch, **{name: axis.plainest(self._can)})
        yield replace(sketch, spare=AXES["spare"].values[-1])

    def ablated(self, evidence: Evidence) -> Ablated:
        """The case without the features that it does not need, and what each of the rest does."""
        features = self.features(evidence)
        if evidence.sketch is None or evidence.grade.verdict == "timeout":
            return Ablated(evidence, features, frozenset())
        blamed: set[str] = set()
        needless: set[str] = set()
        for sketch in self._simplifications(evidence.sketch):
            problem = build(sketch, self._can) if sketch != evidence.sketch else None
            if not problem or not (lost := features - set(regimes(problem))):
                continue
            if again := self._recurs(sketch, problem, evidence):
                if self.features(again) < features:
                    return self.ablated(again)
                needless |= lost
            elif self._is_gone(problem, evidence):
                blamed |= lost
        if features - needless - {"many_rows"}:
            needless.add("many_rows")  # everyday units come with many rows, and go with them
        return Ablated(evidence, features - needless, frozenset(blamed - needless))

    def threshold(self, evidence: Evidence, features: frozenset[str]) -> str | None:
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
            sketch = resized(10.0 ** (middle := (good + bad) // 2))
            if not (problem := build(sketch, self._can)):
                return None
            if self._recurs(sketch, problem, evidence):
                bad, failing = middle, problem
            else:
                good, seen_good = middle, self._is_gone(problem, evidence)
        return (bad, failing) if seen_good else None

    def grown(self, evidence: Evidence, features: frozenset[str], beat: int) -> Evidence | None:
        """A failing case with the same blamed features, at a level of lower rank than `beat`."""
        if evidence.sketch is None or evidence.grade.verdict == "timeout":
            return None
        for sketch in more_ordinary(evidence.sketch, self._can):
            problem = build(sketch, self._can)
            promising = (
                problem and features <= set(regimes(problem)) and rank(level(problem)) < beat
            )
            if problem and promising and (again := self._recurs(sketch, problem, evidence)):
                return again
        return None


def _sized(sketch: Sketch, axis: str) -> tuple[float, Callable[[float], Sketch]]:
    """The present value on an axis, and a function that gives the sketch with another."""
    finite = [term.lam for term in sketch.terms if 0 < term.lam < math.inf]
    furthest = max(finite, key=lambda lam: abs(math.log(lam)), default=0.0)

    def resized(value: float) -> Sketch:
        terms = tuple(replace(t, lam=value) if t.lam == furthest else t for t in sketch.terms)
        changes: dict[str, Any] = {"terms": terms} if axis == "lam" else {axis: value}
        return replace(sketch, **changes)

    return furthest if axis == "lam" else getattr(sketch, axis), resized
