"""A file's `claims` as a flat list, and the way from each one to its true value.

True values form a tree. A node is a mapping or a record, a list, a function whose arguments are
the claim's `given` table, or at the end a value or a `Rule`.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from exactgam.errors import InputError
from exactgam.reference.arithmetic.balls import certified
from exactgam.reference.verify.claims.judging import is_enclosure, nested
from exactgam.reference.verify.claims.text import claim_text
from exactgam.result import Enclosure
from exactgam.values.numbers import shown
from exactgam.values.schema import suggestion

ALIASES = {
    "theta": "coefficients",
    "θ": "coefficients",
    "γ": "gamma",
    "β": "beta",
    "η": "eta",
    "μ": "mu",
    "λ": "lambda",
    "Ω": "Omega",
    "omega": "Omega",
    "sweeps": "sweep",
}

_LONGEST_GIVEN = 30
_ABSENT = "nothing: what it belongs to is undetermined"


@dataclass(frozen=True, eq=False)
class PathStep:
    """One key on the way to a claim, with its `given` table and its place in a list of tables."""

    key: str
    given: Mapping[str, Any]
    entry: int | None = None

    @property
    def name(self) -> str:
        return ALIASES.get(self.key, self.key)

    def __str__(self) -> str:
        given = ", ".join(f"{key} = {claim_text(value)}" for key, value in self.given.items())
        if 0 < len(given) <= _LONGEST_GIVEN:
            return f"{self.key}({given})"
        return self.key if self.entry is None else f"{self.key}[{self.entry}]"


@dataclass(frozen=True, eq=False)
class Claim:
    """A claimed value, the way to it, and any γ that its table, or an outer one, claims."""

    path: tuple[PathStep, ...]
    value: Any
    gamma: Any = None

    @property
    def label(self) -> str:
        return ".".join(map(str, self.path))

    @property
    def name(self) -> str:
        """The last key that is not an index."""
        return next((s.name for s in reversed(self.path) if not s.key.isdecimal()), "")


RightAnswer = tuple[Any, str | None]
"""A right answer, and a remark to make of a claim that gives it."""


class Rule:
    """A quantity whose right answers depend on the claim. The first is the one to show."""

    def __init__(self, answers: Callable[[Claim], Iterator[RightAnswer]]) -> None:
        self.answers = answers


def _is_table(value: Any) -> bool:
    return isinstance(value, Mapping) and not is_enclosure(value)


def flatten(
    table: Mapping[Any, Any], path: tuple[PathStep, ...] = (), gamma: Any = None
) -> list[Claim]:
    """Every claim in a table, in the order written.

    >>> [claim.label for claim in flatten({"edf": 2, "sweep": {"1": {"theta": [1, 1]}}})]
    ['edf', 'sweep.1.theta']
    """
    gamma = table.get("gamma", table.get("γ", gamma))
    claims = []
    for key, value in table.items():
        value = nested(value)
        repeated = isinstance(value, list) and value and all(map(_is_table, value))
        if not (repeated or _is_table(value)):
            claims.append(Claim((*path, PathStep(str(key), {})), value, gamma))
            continue
        for entry, inner in enumerate(value) if repeated else [(None, value)]:
            given = inner.get("given", {})
            if not isinstance(given, Mapping):
                raise InputError(f"claims: {key!s:.40}.given must be a table, not {shown(given)}")
            rest = {k: v for k, v in inner.items() if k != "given"}
            named = {str(k): v for k, v in given.items()}
            if not rest:
                raise InputError(f"claims: the table {shown(key)} claims nothing")
            claims += flatten(rest, (*path, PathStep(str(key), named, entry)), gamma)
    return claims


class Counted:
    """A sequence with no last entry, such as the sweeps."""

    def __init__(self, entry: Callable[[int], Any], first: int = 0) -> None:
        self.entry, self.first = entry, first


def _keys(node: Any) -> Mapping[str, Any] | None:
    if is_dataclass(node) and not isinstance(node, Enclosure):
        return {field.name: getattr(node, field.name) for field in fields(node)}
    return node if isinstance(node, Mapping) else None


def _index(node: Any, index: int) -> Any:
    if isinstance(node, Counted):
        return node.entry(index)
    if not isinstance(node := nested(node), list) or index >= len(node):
        raise InputError(f"there is no entry {index}; entries are counted from 0")
    return node[index]


def _child(node: Any, step: PathStep) -> Any:
    if isinstance(node, Rule):
        raise InputError("this is claimed whole, with no keys under it")
    if (keys := _keys(node)) is None:
        if node is None or node is _ABSENT:
            return _ABSENT
        if not step.key.isdecimal() or len(step.key) > 9:
            raise InputError(f"expected a value or a whole number, not the key {shown(step.key)}")
        return _index(node, int(step.key))
    if step.name not in keys:
        raise InputError(f"unknown key {shown(step.key)}: {suggestion(step.key, keys)}")
    return keys[step.name]


def _check_given(function: Callable[..., Any], given: Mapping[str, Any]) -> None:
    parameters = inspect.signature(function).parameters
    if any(p.kind is p.VAR_KEYWORD for p in parameters.values()):
        return
    for key in given:
        if key not in parameters:
            raise InputError(f"unknown given {shown(key)}: {suggestion(key, parameters)}")
    for key, parameter in parameters.items():
        if parameter.default is parameter.empty and key not in given:
            raise InputError(f"this needs `given = {{ {key} = … }}`")


class Truths:
    """A tree of true values at one precision. Each node is worked out once.

    `indices` has the index that each table in a list of tables, such as a sweep, stands for.
    """

    def __init__(self, root: Any, digits: int) -> None:
        self.digits = digits
        self._known: dict[tuple[PathStep, ...], Any] = {(): root}
        self.indices: dict[tuple[PathStep, ...], int] = {}

    def _node(self, path: tuple[PathStep, ...]) -> Any:
        if path not in self._known:
            step = path[-1]
            node = _child(self._node(path[:-1]), step)
            if callable(function := node):
                _check_given(function, step.given)
                node = certified(lambda: function(**step.given), self.digits)
            elif step.given:
                raise InputError(f"{shown(step.key)} takes no `given`")
            if step.entry is not None and isinstance(node, list | Counted):
                self.indices[path] = step.entry + getattr(node, "first", 0)
                node = _index(node, self.indices[path])
            self._known[path] = node
        return self._known[path]

    def answers(self, claim: Claim) -> Iterator[RightAnswer]:
        """The right answers to a claim."""
        node = self._node(claim.path)
        if isinstance(node, Rule):
            return node.answers(claim)
        first = node[0] if isinstance(node, list) and node else node
        if claim.value is not None and (keys := _keys(first)) is not None:
            raise InputError(f"this is a table of claims: {suggestion(None, keys)} under it")
        if isinstance(node, Counted):
            raise InputError(
                "this is a table of claims: give a number under it, as in sweep.1 or irls.1"
            )
        return iter([("a table" if _keys(first) else node, None)])
