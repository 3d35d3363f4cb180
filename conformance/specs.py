"""How a subject is named. A spec can be pickled, so each worker opens a subject of its own."""

import base64
import json
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib.machinery import PathFinder

from exactgam.conformance.subjects.libraries import (
    ALIASES,
    LAUNCHER,
    LIBRARIES,
    R_SERVER,
    Library,
    PythonLibrary,
    RLibrary,
    newest_release,
)
from exactgam.conformance.subjects.own_engines import DEVICES
from exactgam.conformance.subjects.process import START_TIMEOUT, ProcessSubject
from exactgam.conformance.subjects.subject import FunctionSubject, Subject
from exactgam.conformance.subjects.wire import DESCRIBE
from exactgam.errors import InputError
from exactgam.values.schema import suggestion

Adapter = Callable[..., object]
"""`fit(problem)` or `fit(problem, options)`, which returns the keys of a reply."""

TIMEOUT = 20.0
"""Seconds that one fit may take."""

INSTALL_TIMEOUT = 900.0
"""Seconds for uv to build a library's environment."""

COMPILE_TIMEOUT = 300.0
"""The least time that our engines get for a fit, as any fit may be the first to need a kernel."""

_VERSIONED = re.compile(r"([^<>=!~]*)((?:(?:[<>]=?|[=!~]=)[\w.*+!]+,?)*)")
_FUNCTION = re.compile(r".+:[\w.]+")


@dataclass(frozen=True)
class Spec:
    """A recipe for a subject. `arguments` name it again after `exactgam check`, if any can."""

    label: str
    arguments: tuple[str, ...] | None

    @property
    def title(self) -> str:
        """The label, with the interpreter if one was named."""
        return f"{self.label} in {self.python}" if self.python else self.label

    @property
    def python(self) -> str | None:
        """The interpreter that was named for it."""
        words = self.arguments or ()
        return words[2] if words[1:2] == ("--python",) else None

    def open(self, timeout: float = TIMEOUT) -> Subject:
        """A new subject, which gives each fit `timeout` seconds."""
        raise NotImplementedError


Named = str | Adapter | Spec
"""A subject as a caller names it."""


@dataclass(frozen=True)
class _Process(Spec):
    command: tuple[str, ...]
    start_timeout: float = START_TIMEOUT
    least_timeout: float = 0.0
    greeting: str = DESCRIBE

    def open(self, timeout: float = TIMEOUT) -> Subject:
        timeout = max(timeout, self.least_timeout)
        start = max(timeout, self.start_timeout)
        return ProcessSubject(self.command, timeout, start, greeting=self.greeting)


@dataclass(frozen=True)
class _Library(Spec):
    library: Library
    version: str

    def open(self, timeout: float = TIMEOUT) -> Subject:
        command = (*self.library.interpreter(self.version, self.python), *self.library.arguments)
        remedy = self.library.install_line(self.version, self.python)
        greeting = DESCRIBE
        unpinned = not (self.version or self.python)
        if unpinned and isinstance(self.library, PythonLibrary):
            newest = newest_release(self.library.distribution)
            said = {"newest": newest and newest.version}
            greeting = json.dumps({"op": "describe", "description": said})
        return ProcessSubject(command, timeout, max(timeout, INSTALL_TIMEOUT), remedy, greeting)


@dataclass(frozen=True)
class _InProcess(Spec):
    function: Adapter
    description: Mapping[str, object] | None

    def open(self, timeout: float = TIMEOUT) -> Subject:
        return FunctionSubject(self.function, self.description)


def from_command(command: str | Iterable[str]) -> Spec:
    """A process in any language. Text is split into words as a shell would, but no shell runs."""
    try:
        words = tuple(shlex.split(command) if isinstance(command, str) else map(str, command))
    except ValueError as error:
        raise InputError(f"the command {command!r:.100} cannot be read: {error}") from None
    if not words:
        raise InputError("the command is empty")
    return _Process(shlex.join(words), ("--command", shlex.join(words)), words)


def from_function(
    function: Adapter,
    description: Mapping[str, object] | None = None,
    *,
    isolate: bool = True,
) -> Spec:
    """A Python function `fit(problem)`, or `fit(problem, options)` if it declares options.

    It is copied into a child process. With `isolate=False` it is called in this one, where a
    debugger can follow it but nothing stops a hang.
    """
    label = getattr(function, "__name__", type(function).__name__)
    if not isolate:
        return _InProcess(label, None, function, description)
    greeting = {
        "op": "describe",
        "path": sys.path,
        "function": base64.b64encode(_pickled(function)).decode(),
        "description": dict(description or {}),
    }
    return _Process(label, None, (sys.executable, LAUNCHER), greeting=json.dumps(greeting))


def _pickled(function: Adapter) -> bytes:
    import cloudpickle

    # A module that is on no path, such as a test file, cannot be imported by the child.
    module = sys.modules.get(getattr(function, "__module__", ""))
    unreachable = module and not PathFinder.find_spec(module.__name__.partition(".")[0])
    if unreachable:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(function))
    except Exception as error:
        raise InputError(
            f"the function cannot be sent to a child process ({error}): "
            "name it as module:function, or pass isolate=False"
        ) from None
    finally:
        if unreachable:
            cloudpickle.unregister_pickle_by_value(module)


def library_named(name: str) -> tuple[str, str] | None:
    """The key in `LIBRARIES` and the version bounds of a name such as `pyGAM==0.10.1`."""
    if match := _VERSIONED.fullmatch(name.replace(" ", "")):
        key = match[1].lower().replace("_", "-")
        if (key := ALIASES.get(key, key)) in LIBRARIES:
            return key, match[2]
    return None


def from_name(name: str, python: str | None = None) -> Spec:
    """An engine, a library with an optional version, `module:function`, or an adapter `file.R`.

    `python` is the interpreter for a Python library or function. Without it a library gets an
    environment of its own, and a function runs in this one.

    >>> from_name("pyGAM == 0.10.1").label
    'pygam==0.10.1'
    """
    arguments = (name, "--python", python) if python else (name,)
    if name in DEVICES:
        command = (
            sys.executable,
            LAUNCHER,
            "exactgam.conformance.subjects.own_engines:adapter",
            name,
        )
        return _Process(name, (name,), command, least_timeout=COMPILE_TIMEOUT)
    if named := library_named(name):
        library, version = LIBRARIES[named[0]], named[1]
        if version and (python or isinstance(library, RLibrary)):
            raise InputError(f"{name}: the installed version is the one checked, so name none")
        words = (name,) if isinstance(library, RLibrary) else arguments
        return _Library("".join(named), words, library, version)
    if name.endswith((".R", ".r")):
        return _Process(name, (name,), ("Rscript", *R_SERVER, name))
    if _FUNCTION.fullmatch(name):
        return _Process(name, arguments, (python or sys.executable, LAUNCHER, name))
    if name.endswith(".py"):
        raise InputError(f"name the function too, as in {name:.60}:fit")
    if name.endswith((".toml", ".json")):
        raise InputError(f"to grade one problem file, use --replay {name:.60}")
    known = [*DEVICES, *LIBRARIES, "module:function"]
    raise InputError(f"unknown implementation {name!r:.60}: {suggestion(name, known)}")


def as_spec(subject: Named) -> Spec:
    """The spec of a name or a function."""
    if isinstance(subject, Spec):
        return subject
    return from_name(subject) if isinstance(subject, str) else from_function(subject)


def expand(names: Iterable[str]) -> list[str]:
    """The names with `all` written out as every library, each name once."""
    return list(
        dict.fromkeys(n for name in names for n in (LIBRARIES if name == "all" else [name]))
    )
