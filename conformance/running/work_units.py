"""A run's work, cut into units that are independent and can be pickled and sent anywhere."""

import copy
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from exactgam.conformance.grading.diagnosis import Suspects
from exactgam.conformance.running.apply_checks import Examiner
from exactgam.conformance.specs import Spec
from exactgam.conformance.subjects.subject import Subject

Result = TypeVar("Result")

IDLE_SECONDS = 30.0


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

    def work(self, unit: "Unit[Result]") -> Result:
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
class Unit(Generic[Result]):
    """A task with the means to open its subject. Calling it does the work in this process."""

    run: str
    spec: Spec
    timeout: float
    digits: int
    task: Callable[[Examiner], Result]
    suspects: Suspects

    def __call__(self) -> Result:
        return WORKBENCH.work(self)
