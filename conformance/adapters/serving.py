"""Serves the protocol from a Python function, with nothing but the standard library.

The function takes the problem, and the options as a second argument when a request has any. It
returns a reply as a mapping or a dataclass, and may hold its description in `function.description`.
"""

from __future__ import annotations

import dataclasses
import json
import traceback
from collections.abc import Callable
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
    return {"name": name, "version": "unknown", **getattr(function, "description", {})}


def answer(function: Callable[..., Any], request: dict[str, Any]) -> str:
    """The reply to a `fit` request. `NotImplementedError` is unsupported, any other a crash."""
    try:
        arguments = [request[key] for key in ("problem", "options") if key in request]
        reply = function(*arguments)
        return encode({"status": "ok", **reply} if isinstance(reply, dict) else reply)
    except NotImplementedError as error:
        return encode({"status": "unsupported", "message": str(error)})
    except Exception:
        return encode({"status": "crashed", "message": traceback.format_exc(-3)})
