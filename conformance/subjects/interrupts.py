"""Ctrl-C as a request that a run looks at between fits, rather than an exception at any moment.

Python drops an exception that is raised inside a finaliser or a callback of the garbage collector,
and Hypothesis installs such a callback. An exception inside Hypothesis can also leave it unusable.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_signals: list[int] = []


def raise_if_requested() -> None:
    """Raise `KeyboardInterrupt` if the user has asked to stop. Call it wherever that is safe."""
    if _signals:
        raise KeyboardInterrupt


def _note(number: int, _frame: object) -> None:
    _signals.append(number)
    if len(_signals) > 1:  # a second Ctrl-C does not wait
        raise KeyboardInterrupt


@contextmanager
def as_requests() -> Iterator[None]:
    """Turn each signal that would raise `KeyboardInterrupt` into a request, within the block."""
    numbers = [
        number
        for number in (signal.SIGINT, signal.SIGTERM)
        if threading.current_thread() is threading.main_thread()
        and signal.getsignal(number) is signal.default_int_handler
    ]
    for number in numbers:
        signal.signal(number, _note)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.default_int_handler)
        if numbers:
            _signals.clear()
