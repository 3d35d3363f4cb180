"""Serves the protocol from a Python function, with nothing but the standard library.

The function takes the problem, and the options as a second argument when a request has any. It
returns a reply as a mapping or a dataclass, and may hold its description in `function.description`.
The key `model` takes a fitted model, or (model, X, y, weights, offset), and sends its `matrices`.
"""

from __future__ import annotations

import dataclasses
import dis
import functools
import importlib.util
import json
import os
import platform
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType, ModuleType
from typing import Any


def encode(message: Any) -> str:
    """One line of JSON. Arrays, dataclasses and other types of number are converted."""
    return json.dumps(message, default=_plain)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return float(value)


def description_of(function: Callable[..., Any]) -> dict[str, Any]:
    """The function's `description`, with a name and a version filled in."""
    name = getattr(function, "__name__", type(function).__name__)
    usual = {
        "name": name,
        "version": "unknown",
        "environment": f"Python {platform.python_version()}",
    }
    return {**usual, **getattr(function, "description", {})}


@functools.cache
def fit_writer() -> ModuleType:
    """The audit's module that reads a fitted model's matrices. It needs nothing else of ours."""
    here = os.path.dirname(os.path.abspath(__file__))
    path = os.path.normpath(os.path.join(here, "../../auditing/libraries/python_models.py"))
    spec = importlib.util.spec_from_file_location("exactgam_python_models", path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]


def is_refusal(error: BaseException, library: str | None = None) -> bool:
    """Whether an error is a message for the user, rather than an accident. `serve.R` has the same.

    It is one if the library raised it with `raise`, if the adapter raised a `ValueError`, or if it
    says that a matrix is singular. The library is by default the package that the adapter called.
    """
    trace = error.__traceback__
    assert trace
    packages = [_package(frame) for frame, _ in traceback.walk_tb(trace)][1:] or [""]
    library = library or next((name for name in packages if name != packages[0]), None)
    while trace.tb_next:
        trace = trace.tb_next
    raised = dis.opname[trace.tb_frame.f_code.co_code[trace.tb_lasti]] == "RAISE_VARARGS"
    if raised and packages[-1] == packages[0] != library:
        return isinstance(error, ValueError)
    own_class = type(error).__module__.partition(".")[0] == library
    return (raised and packages[-1] == library) or own_class or "LinAlg" in type(error).__name__


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """A list that holds the text of each warning in the block, once the block has ended."""
    texts: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield texts
        finally:
            texts += dict.fromkeys(f"{w.category.__name__}: {w.message}" for w in caught)


def answer(function: Callable[..., Any], request: dict[str, Any]) -> str:
    """The reply to a `fit` request, with any warnings. `NotImplementedError` is `unsupported`."""
    arguments = [request[key] for key in ("problem", "options") if key in request]
    try:
        with collected_warnings() as warned:
            reply = function(*arguments)
        if isinstance(reply, dict):
            reply = {"status": "ok", "warnings": warned, **reply}
            if "model" in reply:
                given = reply.pop("model")
                arguments = list(given) if type(given) is tuple else [given]
                reply["matrices"] = fit_writer().plain(fit_writer().fit_record(*arguments))
        return encode(reply)
    except NotImplementedError as error:
        return encode({"status": "unsupported", "message": str(error)})
    except Exception as error:
        if is_refusal(error):
            message = f"{type(error).__name__}: {error}"
            return encode({"status": "refused", "message": message, "warnings": warned})
        return encode(
            {"status": "crashed", "message": traceback.format_exc(-3), "warnings": warned}
        )
