"""A child process that is spoken to in lines, and that can never block or outlive its parent."""

import contextlib
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from typing import IO

import psutil

from exactgam.conformance.subjects import interrupts

MAX_OUTPUT = 32 * 2**20
"""Bytes that the child may write to standard output in one case."""

_LINE_COST = 4096
"""The least that a line counts for, so that a flood of short lines ends as soon as a long one."""

_ERROR_TAIL = 2000
_POLL = 0.05


class Ended(Exception):
    """The child exited, closed its output or flooded it. The message says which."""


class Child:
    """A running command. A thread tends each of its pipes, so a full pipe never stops the run."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        self._guard = _guard(self._process.pid) if os.name == "posix" else None
        self._requests: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._written = 0
        self._errors = b""
        self._error_reader = threading.Thread(
            target=self._read_errors, args=[self._process.stderr], daemon=True
        )
        self._error_reader.start()
        threading.Thread(target=self._write, args=[self._process.stdin], daemon=True).start()
        threading.Thread(target=self._read, args=[self._process.stdout], daemon=True).start()

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while (line := self._requests.get()) is not None:
                pipe.write(line.encode() + b"\n")
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while line := pipe.readline(MAX_OUTPUT + 1):
                self._written += max(len(line), _LINE_COST)
                if self._written > MAX_OUTPUT:
                    break
                self._lines.put(line)
        self._lines.put(b"")

    def _read_errors(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 2**16):
                self._errors = (self._errors + chunk)[-_ERROR_TAIL:]

    def send(self, line: str) -> None:
        """Queue a line for the child's standard input."""
        self._requests.put(line)

    def begin_case(self) -> None:
        """Count output from zero, and forget old errors so that a failure shows only its own."""
        self._written = 0
        self._errors = b""

    @property
    def errors(self) -> str:
        """The end of what has come on standard error."""
        return self._errors.decode(errors="replace").strip()

    def receive(self, deadline: float) -> bytes:
        """The next line. Raises `Ended`, or `TimeoutError` at `deadline` on the monotonic clock."""
        while time.monotonic() < deadline:
            interrupts.raise_if_requested()
            try:
                if line := self._lines.get(timeout=_POLL):
                    return line
            except queue.Empty:
                # A grandchild may hold the pipe open after the child has died.
                if self._process.poll() is not None:
                    self._kill_group()
                continue
            raise Ended(self._why_ended())
        raise TimeoutError

    def _why_ended(self) -> str:
        if self._written > MAX_OUTPUT:
            return "the process flooded its standard output"
        try:
            status = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return "the process closed its standard output"
        if status < 0:
            return f"the process was ended by signal {-status} ({signal.strsignal(-status)})"
        return f"the process exited with status {status}"

    def _kill_group(self) -> None:
        if self._guard:
            self._guard.communicate(b"\n")
            self._guard = None

    def stop(self, grace: float = 0.0) -> None:
        """End the child and all that it started. It has `grace` seconds to exit by itself."""
        family = []
        if self._process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = psutil.Process(self._process.pid).children(recursive=True)
        self._requests.put(None)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        self._kill_group()
        self._process.kill()
        for member in family:  # those that left the group, and all of them on Windows
            with contextlib.suppress(psutil.Error):
                member.kill()
        self._process.wait()
        self._error_reader.join(1)


def _guard(group: int) -> subprocess.Popen[bytes]:
    """A shell that kills the group when its input ends, as it does even if we are killed."""
    return subprocess.Popen(
        ["/bin/sh", "-c", f"read line; kill -s KILL -- -{group}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
