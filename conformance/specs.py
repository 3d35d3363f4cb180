"""How a subject is named. A spec can be pickled, so each worker opens a subject of its own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from exactgam.conformance.subject import FunctionSubject, Subject

TIMEOUT = 20.0
"""Seconds that one fit may take."""


@dataclass(frozen=True)
class Spec:
    """A recipe for a subject. `arguments` name it again after `exactgam check`, if any can."""

    label: str
    arguments: tuple[str, ...] | None

    def open(self, timeout: float = TIMEOUT) -> Subject:
        """A new subject, which gives each fit `timeout` seconds."""
        raise NotImplementedError


@dataclass(frozen=True)
class _InProcess(Spec):
    function: Callable[..., Any]
    description: Mapping[str, Any] | None

    def open(self, timeout: float = TIMEOUT) -> Subject:
        return FunctionSubject(self.function, self.description)


def from_function(
    function: Callable[..., Any],
    description: Mapping[str, Any] | None = None,
    *,
    isolate: bool = True,
) -> Spec:
    """A Python function `fit(problem)`, or `fit(problem, options)` if it declares options."""
    return _InProcess(getattr(function, "__name__", "function"), None, function, description)
