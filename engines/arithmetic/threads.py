"""Work on many threads, with a result that is the same bit for bit for any number of them."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TYPE_CHECKING, TypeVar

import numpy as np

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

Summary = TypeVar("Summary")


def cores() -> int:
    """`EXACTGAM_THREADS`, or else the cores that this process may use."""
    from joblib import cpu_count

    return max(1, int(os.environ.get("EXACTGAM_THREADS") or cpu_count()))


@cache
def _thread_pools() -> "ThreadpoolController":
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """A block in which BLAS uses one thread. Its others would take the cores from ours."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    """Threads are kept, with their work arrays. A forked `process` inherits none of them."""
    return ThreadPoolExecutor(threads, "exactgam")


def merged(
    work: Callable[[int], Summary],
    merge: Callable[[Summary, Summary], Summary],
    count: int,
    threads: int,
) -> Summary:
    """Merge work(0), …, work(count − 1) in pairs, then pairs of pairs, and so on.

    Each thread takes the next piece of work when it is free, and whichever finishes the second of
    a pair merges it. Of several errors, that of the earliest piece is raised.

    >>> merged(str, lambda a, b: f"({a}{b})", 5, threads=3)
    '(((01)(23))4)'
    """
    if count == 1:
        with np.errstate(all="ignore"):  # A fit reports overflow by its status.
            return work(0)
    left, lock = list(range(count))[::-1], threading.Lock()
    waiting: dict[tuple[int, int], Summary] = {}
    errors: dict[int, Exception] = {}

    def climb(index: int) -> None:
        summary = work(index)
        for level in range((count - 1).bit_length()):
            own, other = index >> level, (index >> level) ^ 1
            if other << level < count:
                with lock:
                    if (level, other) not in waiting:
                        waiting[level, own] = summary
                        return
                if other < own:
                    summary = merge(waiting.pop((level, other)), summary)
                else:
                    summary = merge(summary, waiting.pop((level, other)))
        waiting[-1, 0] = summary

    def take() -> int | None:
        with lock:
            return left.pop() if left and not errors else None

    def run() -> None:
        with np.errstate(all="ignore"):
            for index in iter(take, None):
                try:
                    climb(index)
                except Exception as error:
                    errors[index] = error

    helpers = [_pool(os.getpid(), threads - 1).submit(run) for _ in range(min(threads, count) - 1)]
    try:
        run()
    finally:  # After an interrupt, too, no thread may be left at work.
        with lock:
            left.clear()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    if errors:
        raise errors[min(errors)]
    return waiting.pop((-1, 0))
