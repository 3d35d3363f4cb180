"""A run's work, cut into units that are independent and can be pickled and sent anywhere."""

import copy
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from exactgam.conformance.cases.generate import draw
from exactgam.conformance.cases.sketch import menu
from exactgam.conformance.checks import CHECKS
from exactgam.conformance.checks.check import Check
from exactgam.conformance.grading.apply_checks import Examined, Examiner
from exactgam.conformance.grading.diagnosis import Suspects
from exactgam.conformance.specs import Spec
from exactgam.conformance.subjects.protocol import Capabilities
from exactgam.conformance.subjects.subject import Subject

DRAWS_PER_CASE = 5
"""A sketch that cannot be built, or that is unsupported, is replaced up to this many times."""

IDLE_SECONDS = 30.0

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


class _Workbench:
    """The subject that this process keeps open from unit to unit.

    It is closed when another run's unit arrives or none has for a while, since a worker that
    belongs to someone else's executor is never told that the run is over.
    """

    def __init__(self) -> None:
        # FLINT's precision and a subject's pipes belong to the process, so its threads take turns.
        self._turn = threading.RLock()
        self._open: dict[str, Subject] = {}
        self._idle: threading.Timer | None = None

    def work(self, unit: "Unit") -> Any:
        with self._turn:
            if self._idle:
                self._idle.cancel()
            if unit.run not in self._open:
                self.close()
                self._open[unit.run] = unit.spec.open(unit.timeout)
            # What one unit comes to suspect must not reach another, which may run anywhere.
            examiner = Examiner(self._open[unit.run], unit.digits, copy.deepcopy(unit.suspects))
            try:
                return unit.task(examiner)
            finally:
                self._idle = threading.Timer(IDLE_SECONDS, self.close)
                self._idle.daemon = True
                self._idle.start()

    def close(self) -> None:
        with self._turn:
            if self._idle:
                self._idle.cancel()
            while self._open:
                self._open.popitem()[1].close()


WORKBENCH = _Workbench()


@dataclass(frozen=True)
class Unit:
    """A task with the means to open its subject. Calling it does the work in this process."""

    run: str
    spec: Spec
    timeout: float
    digits: int
    task: Callable[[Examiner], Any]
    suspects: Suspects

    def __call__(self) -> Any:
        return WORKBENCH.work(self)
