"""From the failures with one symptom to their causes.

Cases with one diagnosis have one cause. Otherwise the plainest case is shrunk and its features are
tried, and the other cases that have the blamed features are counted with it. The rest start again.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from exactgam.conformance.records.runs import rank
from exactgam.conformance.running.apply_checks import Evidence, Examiner
from exactgam.conformance.running.experiments import Blame, Experiments
from exactgam.conformance.running.features import Features, present, principal
from exactgam.conformance.running.symptoms import symptom

MOST_CAUSES = 7
"""Causes that are told apart within one symptom. Any further cases are left unsettled."""

READABLE_ROWS = 400
"""An example with more rows is shown only if no smaller one is as ordinary."""

_BRIEF_ROWS = 100
"""An example with more rows must be three times as bad as a shorter one to be preferred."""

_EXAMPLES_TRIED = 3

_OF_ANY_DATA = frozenset({"many_rows", "ties"})
"""The features that ordinary data bring with them."""

_OF_THE_METHOD = frozenset({"backfit", "selection", "target_edf", "estimated_parameter"})
"""Each brings in an iteration, whose errors could pass for the fault."""


@dataclass(frozen=True)
class Cause:
    """The cases of one finding, with what the experiments on them showed."""

    symptom: str
    cases: tuple[Evidence, ...]
    smallest: Evidence
    blamed: Features = frozenset()
    settled: bool = True
    follows: tuple[str, ...] = ()
    threshold: str | None = None
    example: Evidence | None = None
    """The same fault where it is worst on the most ordinary data, if that is not `smallest`."""


def _prominence(item: Evidence) -> tuple[int, int, float]:
    """Least for the most ordinary level, and there for a readable case with a great error."""
    shown, rows = item.grade.comparison, item.problem.rows
    digits = (shown.digits or 0.0) if shown else math.log10(rows)
    if shown and shown.in_errors:
        digits = 1 - math.log10(shown.in_errors)
    digits += (rows > _BRIEF_ROWS) / 2 + (not item.problem.lambdas)  # a GAM has a smooth
    digits += 2 * bool(item.reply.warnings)  # a silent failure says more
    return rank(item.outcome.level), max(rows, READABLE_ROWS), digits


def unexamined(key: str, evidence: Sequence[Evidence]) -> list[Cause]:
    """One cause for a whole symptom, of which nothing is claimed."""

    def size(item: Evidence) -> tuple[bool, int, int]:
        features = present(item.problem, item.outcome.regimes)
        return symptom(item) != key, len(features), item.problem.rows

    return [Cause(key, tuple(evidence), min(evidence, key=size))]


def causes(examiner: Examiner, key: str, evidence: Sequence[Evidence]) -> list[Cause]:
    """The causes behind one symptom."""
    experiments = Experiments(examiner, key)
    left = sorted(evidence, key=lambda item: (symptom(item) != key, *experiments.size(item)))
    if left[0].grade.diagnosis:
        return _diagnosed(experiments, key, left)
    found: list[Cause] = []
    while left and len(found) < MOST_CAUSES:
        found.append(_first_cause(experiments, key, left))
        counted = {id(item) for item in found[-1].cases}
        left = [item for item in left if id(item) not in counted]
    return found + ([Cause(key, tuple(left), left[0], settled=False)] if left else [])


def _diagnosed(experiments: Experiments, key: str, cases: list[Evidence]) -> list[Cause]:
    """The one cause of the cases with a diagnosis. Each of them has been shown to have it."""
    first = cases[0]
    if first.grade.verdict == "refused":  # what a library owned up to needs no tracing
        return unexamined(key, cases)
    smallest = experiments.shrunk(first)
    if first.grade.verdict != "wrong":
        return [Cause(key, tuple(cases), smallest)]
    smallest, blamed, _ = experiments.blame(smallest)
    if (
        len({e.outcome.case for e in cases}) == 1
        and first.sketch
        and not experiments.recurred(first)
    ):
        # A diagnosis that fits one problem and none of its neighbours may be chance.
        plain = tuple(replace(e, grade=replace(e.grade, diagnosis=None)) for e in cases)
        return [Cause(symptom(plain[0]), plain, plain[0], settled=False)]
    blamed = blamed.intersection(*map(experiments.features, cases))
    example = min([smallest, *(e for e in cases if symptom(e) == key)], key=_prominence)
    example = next(experiments.grown(smallest, blamed, rank(example.outcome.level)), example)
    threshold = experiments.threshold(smallest, blamed)
    return [Cause(key, tuple(cases), smallest, blamed, threshold=threshold, example=example)]


def _first_cause(experiments: Experiments, key: str, cases: list[Evidence]) -> Cause:
    """The cause of the first of some cases, with those of the others that it accounts for."""
    blame = experiments.blame(experiments.shrunk(cases[0]))
    smallest, blamed = blame.evidence, blame.blamed
    kept = principal(experiments.features(smallest))
    alike = [item for item in cases[1:] if (blamed or kept) <= experiments.features(item)]
    example = next(_examples(experiments, blame, [cases[0], *alike]), smallest)
    # A case that is more ordinary than any that was shown to be this fault may be another.
    alike = [item for item in alike if rank(item.outcome.level) >= rank(example.outcome.level)]
    # Some keys need a feature to be graded at all, as a choice of λ needs one to be made.
    self_evident = smallest.grade.verdict == "wrong" and not smallest.grade.comparison
    settled = bool(blamed) or kept <= _OF_THE_METHOD or self_evident or smallest.sketch is None
    threshold = experiments.threshold(smallest, blamed)
    mine = (cases[0], *alike)
    return Cause(key, mine, smallest, blamed, settled, blame.follows, threshold, example)


def _examples(experiments: Experiments, blame: Blame, drawn: list[Evidence]) -> Iterator[Evidence]:
    """More prominent cases of the same fault, level by level. The first drawn one was shrunk."""
    smallest, blamed = blame.evidence, blame.blamed
    own = experiments.features(smallest)

    def is_same(item: Evidence) -> bool:
        extra = experiments.features(item) - own
        if extra & _OF_THE_METHOD:
            return False
        if blamed:
            return experiments.is_same_fault(item, blamed)
        # With nothing blamed there is no cure to try, so no possible cause may be added.
        same_error = item.grade.verdict != "wrong"
        return same_error or item is drawn[0] or extra <= _OF_ANY_DATA

    better = sorted((e for e in drawn if _prominence(e) < _prominence(smallest)), key=_prominence)
    everyday = [item for item in better if rank(item.outcome.level) == 0]
    tried = _EXAMPLES_TRIED if blamed else None
    grown = experiments.grown(smallest, blamed or principal(own), rank(smallest.outcome.level))
    others = islice(better, len(everyday), tried and len(everyday) + tried)
    return filter(is_same, chain(everyday[:tried], grown, others))
