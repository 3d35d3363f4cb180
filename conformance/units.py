"""A run's work, cut into units that are independent and can be pickled and sent anywhere."""

import copy
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar

from exactgam.conformance.checks import CHECKS
from exactgam.conformance.checks.check import Check
from exactgam.conformance.diagnosis import Suspects
from exactgam.conformance.examine import Examined, Examiner
from exactgam.conformance.generate import draw
from exactgam.conformance.protocol import Capabilities
from exactgam.conformance.sketch import menu
from exactgam.conformance.specs import Spec
from exactgam.conformance.subject import Subject

DRAWS_PER_CASE = 5
"""A sketch that cannot be built, or that is unsupported, is replaced up to this many times."""

MOST_TIMEOUTS = 2
"""A batch ends after this many, so that a subject that often hangs cannot hold a run for hours."""


@dataclass(frozen=True)
class Batch:
    """Some cases from one recipe of one check. The seed and the round fix them."""

    check: str
    recipe: int
    cases: int
    seed: int
    round: int

    def __call__(self, examiner: Examiner) -> Examined:
        check, examined = CHECKS[self.check], Examined([], [])
        choices = menu(check.recipes[self.recipe], examiner.subject.describe().capabilities) or {}
        sketches = draw(choices, f"{self.seed} {self.check} {self.recipe} {self.round}")
        verdicts: list[str] = []
        for sketch in islice(sketches, DRAWS_PER_CASE * self.cases):
            one = examiner.sketch(check, sketch)
            examined.extend(one)
            verdicts += [o.verdict for o in one.outcomes[:1] if o.verdict != "unsupported"]
            if len(verdicts) == self.cases or verdicts.count("timeout") == MOST_TIMEOUTS:
                break
        return examined


def batches(
    checks: Sequence[Check], can: Capabilities, share: float, seed: int, round: int
) -> Iterator[Batch]:
    """One round of batches: `share` of each check's cases, from the recipes that can be met."""
    for check in checks:
        usable = [k for k, recipe in enumerate(check.recipes) if menu(recipe, can)]
        for recipe in usable:
            cases = max(1, int(share * check.cases / len(usable)))
            yield Batch(check.name, recipe, cases, seed, round)


@dataclass(frozen=True)
class Unit:
    """A task with the means to open its subject. Calling it does the work in this process.

    A process keeps one subject open from unit to unit, until another run's unit arrives.
    """

    run: str
    spec: Spec
    timeout: float
    digits: int
    task: Callable[[Examiner], Any]
    suspects: Suspects

    # FLINT's precision and a subject's pipes belong to the process, so its threads take turns.
    _turn: ClassVar[threading.Lock] = threading.Lock()
    _open: ClassVar[dict[str, Subject]] = {}

    def __call__(self) -> Any:
        with self._turn:
            if self.run not in self._open:
                self._close()
                self._open[self.run] = self.spec.open(self.timeout)
            # What one unit comes to suspect must not reach another, which may run anywhere.
            suspects = copy.deepcopy(self.suspects)
            return self.task(Examiner(self._open[self.run], self.digits, suspects))

    @classmethod
    def _close(cls) -> None:
        while cls._open:
            cls._open.popitem()[1].close()

    @classmethod
    def release(cls) -> None:
        """Close this process's subject."""
        with cls._turn:
            cls._close()
