"""Where a run's units of work are done: in this process, in worker processes, or on an executor."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from itertools import islice
from typing import Self, TypeVar

from exactgam.conformance.subjects import interrupts
from exactgam.errors import SetupError

Result = TypeVar("Result")

MOST_LOST = 5
"""After this many lost units the workers themselves are at fault, and the run is given up."""

_IN_FLIGHT = 64
_POLL_SECONDS = 0.1


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed outright."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


def _death(future: Future[Result]) -> BaseException | None:
    """Wait for a unit, and give the error that says that its worker died, if it did."""
    while not (wait([future], _POLL_SECONDS).done or future.cancelled()):
        interrupts.raise_if_requested()
    error = future.exception()
    # Dask is optional, so its error is known by name.
    died = isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"
    return error if died else None


class Workers:
    """`jobs` processes of our own, unless an `executor` is given. Use it in a `with` block."""

    def __init__(self, jobs: int = 1, executor: Executor | None = None) -> None:
        self._jobs, self._executor = jobs, executor
        self._pool: ProcessPoolExecutor | None = None
        self._other_children = set(multiprocessing.active_children())
        self._lost = 0

    def __enter__(self) -> Self:
        if self._executor is None and self._jobs > 1:
            self._start_pool()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._pool:
            if failure:
                for worker in set(multiprocessing.active_children()) - self._other_children:
                    worker.terminate()
            self._pool.shutdown(cancel_futures=True)

    def _start_pool(self) -> None:
        if self._pool:
            self._pool.shutdown()
        context = multiprocessing.get_context("spawn")
        self._executor = self._pool = ProcessPoolExecutor(self._jobs, context, _start_worker)

    def _submit(self, unit: Callable[[], Result]) -> Future[Result]:
        assert self._executor
        try:
            return self._executor.submit(unit)
        except BrokenExecutor as error:
            failed: Future[Result] = Future()
            failed.set_exception(error)
            return failed

    def results(self, units: Iterable[Callable[[], Result]]) -> Iterator[Result | None]:
        """Each unit's result, in their order, so that a run does not depend on who is quicker.

        A unit whose worker dies is tried once more, alone. If that kills it too, it gives None.
        """
        if self._executor is None:
            yield from (unit() for unit in units)
            return
        waiting: deque[tuple[Callable[[], Result], Future[Result]]] = deque()
        units = iter(units)
        try:
            while True:
                waiting += ((u, self._submit(u)) for u in islice(units, _IN_FLIGHT - len(waiting)))
                if not waiting:
                    return
                unit, future = waiting.popleft()
                if death := _death(future):
                    yield self._alone(unit, death)
                    if isinstance(death, BrokenExecutor):  # it took the waiting units with it
                        waiting = deque(
                            (u, self._submit(u) if _death(f) else f) for u, f in waiting
                        )
                else:
                    yield future.result()
        finally:
            for _, future in waiting:
                future.cancel()

    def _alone(self, unit: Callable[[], Result], death: BaseException) -> Result | None:
        if isinstance(death, BrokenExecutor):  # Dask has already tried its unit several times
            self._start_pool()
            if not _death(future := self._submit(unit)):
                return future.result()
            self._start_pool()
        self._lost += 1
        if self._lost == MOST_LOST:
            raise SetupError(f"the worker processes keep dying: {death}")
        return None
