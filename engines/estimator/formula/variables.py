"""A formula's variables: columns, and arithmetic on them from a fixed list of operations."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.formula.syntax import Node
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_NESTING

_FUNCTIONS = ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos")

_OPERATIONS: dict[tuple[str, int], Callable[..., Any]] = {
    **{(name, 1): getattr(np, name) for name in _FUNCTIONS},
    **dict.fromkeys([("I", 1), ("(", 1), ("+", 1)], operator.pos),
    ("-", 1): operator.neg,
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): operator.truediv,
    ("^", 2): operator.pow,
    ("<", 2): operator.lt,
    ("<=", 2): operator.le,
    (">", 2): operator.gt,
    (">=", 2): operator.ge,
    ("==", 2): operator.eq,
    ("!=", 2): operator.ne,
}

_REASONS = {
    "t2": "it is another kind of tensor product than te() and ti(), with other penalties",
    "lo": "it is a loess smooth, and every smooth here is a penalised basis",
    "Surv": "it is for survival models",
    "poly": "for the same model, write out the powers, as in x + I(x^2)",
    "bs": 'for the same model, use s(x, bs="bs", fx=TRUE) with the same knots',
    **dict.fromkeys(
        ["s", "te", "ti", "ns", "offset", "factor", "ordered"], "it must be a term of its own"
    ),
}


def _is_label_test(node: Node) -> bool:
    return node.calls("==", "!=") and [a.kind for a in node.arguments] == ["name", "text"]


def _names(node: Node, depth: int = 0) -> Iterator[str]:
    """The columns that an expression reads. It refuses what `_value` could not compute."""
    if depth > MAX_NESTING:
        raise LimitError(f"an expression nests deeper than the limit of {MAX_NESTING}")
    if node.text == ".":
        raise InputError("'.' is not supported: name each column")
    if node.kind == "text":
        raise InputError(f"{node.text} is quoted text: a column's name goes in `backticks`")
    if node.kind == "name":
        yield node.head
    elif _is_label_test(node):
        yield node.arguments[0].head
    elif node.kind == "call":
        if node.keywords or (node.head, len(node.arguments)) not in _OPERATIONS:
            known = f"a column can be transformed by I(), {', '.join(_FUNCTIONS)} and arithmetic"
            raise InputError(f"{node.text:.60} is not supported: {_REASONS.get(node.head, known)}")
        for argument in node.arguments:
            yield from _names(argument, depth + 1)


def _value(node: Node, table: Table) -> Any:
    if node.kind == "number":
        return np.float64(node.head)
    if node.kind == "name":
        values = table.numeric(node.head)
    elif _is_label_test(node):
        values = table.matches(*(side.head for side in node.arguments)) == (node.head == "==")
    else:
        operation = _OPERATIONS[node.head, len(node.arguments)]
        values = operation(*(_value(argument, table) for argument in node.arguments))
    return values.astype(np.float64, copy=False)


@dataclass(frozen=True)
class Variable:
    """An expression in the columns `inputs`. It is `declared` a factor by factor() or ordered()."""

    node: Node
    inputs: tuple[str, ...]
    declared: bool = False
    ordered: bool = False

    @classmethod
    def read(cls, node: Node) -> "Variable":
        ordered = node.calls("ordered", "as.ordered")
        declared = (ordered or node.calls("factor", "as.factor")) and len(node.arguments) == 1
        if declared and node.keywords:
            raise InputError(f"{node.head}() takes one column and no options")
        node = node.arguments[0] if declared else node
        if not (inputs := tuple(_names(node))):
            raise InputError(f"{node.text:.60} names no column")
        return cls(node, inputs, declared, ordered)

    @property
    def name(self) -> str:
        """The name of its column."""
        return self.node.head if self.node.kind == "name" else self.node.text

    def is_factor(self, table: Table) -> bool:
        return self.declared or table.is_factor(self.name)

    def is_ordered(self, table: Table) -> bool:
        """Whether it is a factor whose first level the others are compared with."""
        return self.ordered or table.is_ordered(self.name)

    def add_to(self, table: Table) -> Table:
        """The table with this variable as a column."""
        if self.node.kind == "name":
            return table
        with np.errstate(all="ignore"):  # A value that is not finite is refused later, by its row.
            return table.with_column(self.name, _value(self.node, table))
