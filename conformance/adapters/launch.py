"""Serves a Python function on standard input and output, in any interpreter from 3.9 on.

launch.py module:function          a function of the user's; `file.py:function` also works
launch.py .additive.pygam:fit      an adapter under this folder
launch.py module:factory ARGUMENT  the function that `factory(ARGUMENT)` returns
launch.py                          the pickled function in the first request
"""

from __future__ import annotations

import base64
import functools
import importlib
import importlib.util
import json
import os
import pickle
import sys
from types import ModuleType
from typing import Any

HERE = os.path.dirname(os.path.realpath(__file__))
PACKAGE = "exactgam_adapters"


def load_file(name: str, path: str) -> ModuleType:
    """Import a file under the given name."""
    spec: Any = importlib.util.spec_from_file_location(name, path)
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def find(target: str, *arguments: str) -> Any:
    """The function that the command line names."""
    home, _, name = target.rpartition(":")
    if home.endswith(".py"):
        sys.path.insert(0, os.path.dirname(os.path.abspath(home)))
        module = load_file(os.path.basename(home)[:-3], home)
    else:
        if not home.startswith((".", "exactgam.")):
            sys.path.insert(0, os.getcwd())
        module = importlib.import_module(home, PACKAGE)
    function = functools.reduce(getattr, name.split("."), module)
    if not callable(function):
        raise TypeError(f"{target} is not a function")
    return function(*arguments) if arguments else function


def main() -> None:
    """Answer requests until the input ends."""
    # The adapters are named after their libraries, so this folder must not be on the path.
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != HERE]
    # Links stay unresolved, since `serving` finds the audit's files from its own path.
    load_file(PACKAGE, os.path.join(os.path.dirname(os.path.abspath(__file__)), "__init__.py"))
    serving = importlib.import_module(".serving", PACKAGE)
    # The protocol keeps the real streams. What a library prints goes to standard error.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    greeting = json.loads(requests.readline())
    try:
        if sys.argv[1:]:
            function = find(*sys.argv[1:])
        else:
            sys.path[:] = greeting["path"]
            function = pickle.loads(base64.b64decode(greeting["function"]))
        said = serving.encode(serving.description_of(function) | greeting.get("description", {}))
    except Exception as error:
        own = type(error).__module__.startswith("exactgam")
        sys.exit(str(error) if own else f"{type(error).__name__}: {error}")
    print(said, file=replies)
    for request in map(json.loads, requests):
        print(serving.answer(function, request) if request["op"] == "fit" else said, file=replies)


if __name__ == "__main__":
    main()
