"""A subject is the implementation under test. This is the one face that the checks see."""

import json
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Self

from exactgam.conformance.adapters.serving import answer, description_of, encode
from exactgam.conformance.subjects import interrupts
from exactgam.conformance.subjects.protocol import Description, Reply, decode, read_reply
from exactgam.conformance.subjects.wire import fit_request
from exactgam.errors import InputError, SetupError
from exactgam.problem import Options, Problem


class Broken(Exception):
    """The subject gave no answer. `reply` says whether it crashed or hung."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.message)
        self.reply = reply


class Subject(ABC):
    """An implementation that answers the protocol. Close it, or use it in a `with` block."""

    @abstractmethod
    def _description_line(self) -> str | bytes:
        """The answer to `describe`. Raises `Broken` if there is none."""

    @abstractmethod
    def _reply_line(self, request: str) -> str | bytes:
        """The answer to a `fit` request. Raises `Broken` if there is none."""

    def close(self) -> None:  # noqa: B027 (a subject may hold nothing)
        """Release whatever the subject holds."""

    @cached_property
    def _description(self) -> Description:
        try:
            return Description.parse(decode(self._description_line()))
        except Broken as error:
            raise SetupError(f"the subject did not start: {error}") from None
        except InputError as error:
            self.close()
            raise SetupError(f"the answer to `describe` is invalid: {error}") from None

    def describe(self) -> Description:
        """What the subject says of itself. Raises `SetupError` if it cannot be started."""
        return self._description

    def fit(self, problem: Problem, options: Options | None = None, tighten: bool = False) -> Reply:
        """The subject's answer. Whatever the subject does, this returns."""
        interrupts.raise_if_requested()
        try:
            can, options = self.describe().capabilities, options or problem.options
        except SetupError as error:
            return Reply(status="crashed", message=str(error))
        if lacking := can.lacks(problem, options):
            return Reply(status="unsupported", message=f"the subject does not declare {lacking}")
        try:
            line = self._reply_line(
                fit_request(can.restated(problem), options, bool(can.constraints), tighten)
            )
        except Broken as broken:
            return broken.reply
        return read_reply(line, problem, can)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class FunctionSubject(Subject):
    """A Python function called in this process: quick, but nothing stops it if it hangs."""

    def __init__(
        self, function: Callable[..., Any], description: Mapping[str, Any] | None = None
    ) -> None:
        self._function = function
        self._said = description_of(function) | dict(description or {})

    def _description_line(self) -> str:
        return encode(self._said)

    def _reply_line(self, request: str) -> str:
        try:
            return answer(self._function, json.loads(request))
        except SystemExit:
            raise Broken(Reply(status="crashed", message=traceback.format_exc(-1))) from None
