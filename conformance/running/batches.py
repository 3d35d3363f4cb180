"""A round of work: each check's cases, in batches that can be pickled and examined anywhere."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from exactgam.conformance.cases.generate import build, draw
from exactgam.conformance.cases.levels import level
from exactgam.conformance.cases.pairs import Covering, coverings
from exactgam.conformance.cases.sketch import Menu, menu
from exactgam.conformance.checks import CHECKS
from exactgam.conformance.checks.check import Check
from exactgam.conformance.records.runs import GRADED, LEVELS, Level
from exactgam.conformance.running.apply_checks import Examined, Examiner
from exactgam.conformance.subjects.capabilities import Capabilities

DRAWS_PER_CASE = 5
"""A sketch that cannot be built, or that is unsupported, is replaced up to this many times."""

MOST_TIMEOUTS = 2
"""A batch ends after this many, so that a subject that often hangs cannot hold a run for hours."""


@dataclass(frozen=True)
class Batch:
    """Some cases of one check, drawn from one menu. The key fixes them.

    Cases of other `levels` are passed over. A batch that `covers` pairs of features draws again
    until a case is graded. If none is, its `stand_ins` are examined.
    """

    check: str
    menu: Menu
    cases: int
    key: str
    levels: tuple[Level, ...] = LEVELS
    covers: bool = False
    stand_ins: tuple[Menu, ...] = ()

    def __call__(self, examiner: Examiner) -> Examined:
        can, examined = examiner.subject.describe().capabilities, Examined([], [])
        answered = timeouts = 0
        for sketch in islice(draw(self.menu, self.key), DRAWS_PER_CASE * self.cases):
            if self.levels != LEVELS and not (
                (problem := build(sketch, can)) and level(problem) in self.levels
            ):
                continue
            one = examiner.sketch(CHECKS[self.check], sketch)
            examined.extend(one)
            verdict = one.outcomes[0].verdict if one.outcomes else "unsupported"
            answered += verdict in GRADED if self.covers else verdict != "unsupported"
            timeouts += verdict == "timeout"
            if answered == self.cases or timeouts == MOST_TIMEOUTS:
                return examined
        for number, plainer in enumerate(self.stand_ins if examined.outcomes else ()):
            stand_in = replace(self, menu=plainer, key=f"{self.key} {number}", stand_ins=())
            examined.extend(replace(stand_in, covers=False)(examiner))
        return examined


def _recipes(check: Check, can: Capabilities, share: float, turn: int) -> dict[int, Covering]:
    """A check's recipes by number. A part of a round takes the pairs of features in turns."""
    if not check.covers_pairs:
        return {k: Covering(recipe, ()) for k, recipe in enumerate(check.recipes)}
    step = max(1, round(1 / share))
    return dict(islice(enumerate(coverings(can)), turn % step, None, step))


def batches(
    checks: Sequence[Check],
    can: Capabilities,
    share: float,
    seed: int,
    round: int,
    levels: Collection[Level] = LEVELS,
) -> Iterator[Batch]:
    """One round: `share` of each check's cases, and at least one from each recipe that can be met.

    Only cases of the given `levels` are posed.
    """
    wanted = tuple(name for name in LEVELS if name in levels)
    for check in checks:
        recipes = _recipes(check, can, share, seed + round)
        menus = {k: found for k, one in recipes.items() if (found := menu(one.recipe, can))}
        for k, choices in menus.items():
            if wanted == ("everyday",) and not any(choices["units"]):
                continue
            plainer = (menu(recipe, can) for recipe in recipes[k].stand_ins)
            yield Batch(
                check.name,
                choices,
                cases=max(1, int(share * check.cases / len(menus))),
                key=f"{seed} {check.name} {k} {round}",
                levels=wanted,
                covers=check.covers_pairs,
                stand_ins=tuple(filter(None, plainer)),
            )
