"""A subject in a process of its own. A crash, a hang or bad output costs one case and a restart."""

import os
import time
from collections.abc import Sequence
from typing import Literal

from exactgam.conformance.subjects.child import Child, Ended
from exactgam.conformance.subjects.protocol import Reply, decode
from exactgam.conformance.subjects.subject import Broken, Subject
from exactgam.conformance.subjects.wire import DESCRIBE
from exactgam.errors import InputError

START_TIMEOUT = 120.0
"""Seconds from starting a process to its description."""

FIRST_FIT_FACTOR = 3
"""How many times the usual limit the first fit may take, since it may import and compile."""


def environment() -> dict[str, str]:
    """Ours, with one BLAS thread by default: the problems are tiny and the workers are many."""
    threads = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
    return {**dict.fromkeys(threads, "1"), **os.environ}


def _kind(line: bytes) -> Literal["reply", "description", "stray"]:
    try:
        message = decode(line)
    except InputError:
        return "stray"
    return "reply" if "status" in message else "description" if "name" in message else "stray"


class ProcessSubject(Subject):
    """A command that speaks the protocol. It is started when it is first needed.

    `remedy` ends the message given when the command cannot be started.
    """

    def __init__(
        self,
        command: Sequence[str],
        timeout: float,
        start_timeout: float = START_TIMEOUT,
        remedy: str = "",
        greeting: str = DESCRIBE,
    ) -> None:
        self._command = command
        self._timeout = timeout
        self._start_timeout = start_timeout
        self._remedy = remedy
        self._greeting = greeting
        self._child: Child | None = None
        self._said = b""
        self._warm = False

    def _running(self) -> Child:
        if self._child:
            return self._child
        try:
            self._child = child = Child(self._command, environment())
        except OSError as error:
            message = f"cannot run {self._command[0]!r}: {error.strerror}"
            raise self._broken("crashed", message, self._remedy) from None
        child.send(self._greeting)
        deadline, stray = time.monotonic() + self._start_timeout, b""
        try:
            while _kind(line := child.receive(deadline)) == "stray":
                # A banner is harmless, but a process that only ever chatters is not waited for.
                deadline, stray = min(deadline, time.monotonic() + self._timeout), stray or line
        except (Ended, TimeoutError) as error:
            message = str(error) or "the process did not answer `describe` in time"
            if stray:
                message += f", after printing {stray.decode(errors='replace').strip()!r:.100}"
            raise self._broken("crashed", message, self._remedy) from None
        self._said = line
        return child

    def _description_line(self) -> bytes:
        self._running()
        return self._said

    def _reply_line(self, request: str) -> bytes:
        child = self._running()
        seconds = self._timeout * (1 if self._warm else FIRST_FIT_FACTOR)
        self._warm = True
        lines: list[bytes] = []
        try:
            _collect(child, request, time.monotonic() + seconds, lines)
        except (Ended, TimeoutError) as error:
            if "reply" not in map(_kind, lines):
                status: Literal["crashed", "timeout"] = "crashed" if str(error) else "timeout"
                raise self._broken(status, str(error) or f"no reply in {seconds:g} s") from None
            self._stop()
        except BaseException:
            self._stop()  # interrupted in mid-request: its reply must not go to the next case
            raise
        replies = [line for line in lines if _kind(line) == "reply"]
        if len(replies) > 1:
            raise self._broken("crashed", f"malformed reply: {len(replies)} answers to one request")
        if not replies:
            self._stop()
        return (replies or lines)[-1]

    def _broken(self, status: Literal["crashed", "timeout"], why: str, remedy: str = "") -> Broken:
        child = self._child
        self._stop()
        parts = (why, child.errors if child else "", remedy)
        return Broken(Reply(status=status, message="\n".join(filter(None, parts))))

    def _stop(self, grace: float = 0.0) -> None:
        child, self._child = self._child, None
        if child:
            child.stop(grace)

    def close(self) -> None:
        self._stop(grace=1.0)


def _collect(child: Child, request: str, deadline: float, lines: list[bytes]) -> None:
    """Gather into `lines` all that the child prints for one request.

    Once it has begun to answer it is asked to describe itself. The description marks the end of
    this case's output, so that no line, however late, is taken as the answer to the next case.
    """
    child.begin_case()
    child.send(request)
    lines.append(child.receive(deadline))
    child.send(DESCRIBE)
    while _kind(line := child.receive(deadline)) != "description":
        lines.append(line)
