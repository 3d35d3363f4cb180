"""The grammar of R's formulas, read into a tree. Nothing here or later runs the text as code."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, cast

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_FORMULA_LENGTH, MAX_NESTING
from exactgam.values.numbers import UNSIGNED, shown

_TOKEN = re.compile(
    rf"""\s*(?:(?P<number>{UNSIGNED})L?(?![\w.])
    |(?P<name>(?:[^\W\d]|\.)[\w.\u0300-\u036f]*|`[^`]+`)
    |(?P<text>"[^"]*"|'[^']*')
    |(?P<sign>\*\*|[<>=!]=|[-+*/^:~(),=<>])
    |(?P<other>\S[\w.]*))""",
    re.VERBOSE,
)

_BINDING = {"~": 1, "+": 3, "-": 3, "*": 4, "/": 4, ":": 5, "^": 7, "**": 7}
_BINDING |= dict.fromkeys(["<", "<=", ">", ">=", "==", "!="], 2)
_UNARY = 6


@dataclass(frozen=True, eq=False)
class Node:
    """A number, a name, quoted text, or a call of `head`. Operators and "(" are calls too.

    `text` is the node as it was written, with its spacing made regular.
    """

    kind: Literal["number", "name", "text", "call"]
    head: str
    text: str
    arguments: tuple["Node", ...] = ()
    keywords: Mapping[str, "Node"] = field(default_factory=dict)

    def calls(self, *heads: str) -> bool:
        """Whether this is a call of one of `heads`."""
        return self.kind == "call" and self.head in heads


def _tokens(formula: str) -> Iterator[tuple[str, str, int]]:
    for match in _TOKEN.finditer(formula.rstrip()):
        kind = match.lastgroup or ""
        yield kind, match[kind], match.start(kind)
    yield "end", "", len(formula)


class _Parser:
    def __init__(self, formula: str) -> None:
        self.tokens = list(_tokens(formula))[::-1]

    def unexpected(self, wanted: str) -> InputError:
        kind, word, place = self.tokens[-1]
        found = "its end" if kind == "end" else f"{shown(word)} at character {place + 1}"
        hint = "; put a name with spaces or signs in `backticks`" * (kind in ("name", "other"))
        return InputError(f"expected {wanted} but found {found}{hint}")

    def accept(self, sign: str) -> bool:
        if found := self.tokens[-1][:2] == ("sign", sign):
            self.tokens.pop()
        return found

    def expression(self, depth: int, floor: int = 0) -> Node:
        """The longest expression whose operators bind more tightly than `floor`."""
        if depth > MAX_NESTING:
            raise LimitError(f"it nests deeper than the limit of {MAX_NESTING}")
        left = self.operand(depth + 1)
        while self.tokens[-1][0] == "sign" and _BINDING.get(self.tokens[-1][1], 0) > floor:
            sign = self.tokens.pop()[1].replace("**", "^")
            right = self.expression(depth + 1, _BINDING[sign] - (sign == "^"))
            gap = "" if sign in "^:/" else " "
            left = Node("call", sign, f"{left.text}{gap}{sign}{gap}{right.text}", (left, right))
        return left

    def operand(self, depth: int) -> Node:
        kind, word, _ = self.tokens[-1]
        if self.accept("-") or self.accept("+"):
            inner = self.expression(depth, _UNARY)
            return Node("call", word, word + inner.text, (inner,))
        if self.accept("("):
            inner = self.expression(depth)
            if not self.accept(")"):
                raise self.unexpected("')'")
            return Node("call", "(", f"({inner.text})", (inner,))
        if kind not in ("number", "name", "text"):
            raise self.unexpected("a name, a number or a bracket")
        self.tokens.pop()
        if kind == "number":
            return Node("number", word, word)
        if kind == "text":
            return Node("text", word[1:-1], word)
        return self.call(word, depth) if self.accept("(") else Node("name", word.strip("`"), word)

    def call(self, head: str, depth: int) -> Node:
        arguments: list[Node] = []
        keywords: dict[str, Node] = {}
        while not self.accept(")"):
            if (arguments or keywords) and not self.accept(","):
                raise self.unexpected("',' or ')'")
            node = self.expression(depth)
            if node.kind != "name" or not self.accept("="):
                arguments.append(node)
            elif node.head in keywords:
                raise InputError(f"{head}() is given {node.head} twice")
            else:
                keywords[node.head] = self.expression(depth)
        texts = [node.text for node in arguments] + [f"{k}={v.text}" for k, v in keywords.items()]
        return Node("call", head, f"{head}({', '.join(texts)})", tuple(arguments), keywords)


def parse(formula: str) -> tuple[Node | None, Node]:
    """The two sides of `response ~ terms`. The left may be empty."""
    if len(formula) > MAX_FORMULA_LENGTH:
        raise LimitError(f"it is longer than the limit of {MAX_FORMULA_LENGTH:,} characters")
    if re.match(r"\s*list\s*\(", formula):
        raise InputError("a list of formulas is a location-scale model, which is not supported")
    parser, left = _Parser(formula), None
    if not parser.accept("~"):
        left = parser.expression(0, _BINDING["~"])
        if not parser.accept("~"):
            raise parser.unexpected("'~', as in y ~ s(x),")
    right = parser.expression(0, _BINDING["~"])
    if parser.tokens[-1][0] != "end":
        raise parser.unexpected("'+' or the end")
    return left, right


Argument: TypeAlias = "bool | int | float | str | list[Argument] | None"
"""What an argument such as `k=` or `bs=` can be."""

_TRUTH = {"TRUE": True, "T": True, "True": True, "FALSE": False, "F": False, "False": False}
_CONSTANTS: dict[str, Argument] = {
    **_TRUTH,
    "NA": None,
    "NULL": None,
    "None": None,
    "Inf": math.inf,
}


def literal(node: Node) -> Argument:
    """An argument's value: a number, text, a constant, or a list of them in c() or list().

    >>> literal(parse('~ c(-1, 2.5, "cr", TRUE)')[1])
    [-1, 2.5, 'cr', True]
    """
    if node.calls("c", "list") and not node.keywords:
        return [literal(argument) for argument in node.arguments]
    negated = node.calls("-") and [argument.kind for argument in node.arguments] == ["number"]
    if negated or node.kind == "number":
        value = float(node.text)
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if node.kind == "call":
        raise InputError(f"{node.text:.60} must be a plain value, or a list of them in c()")
    return _CONSTANTS.get(node.head, node.head) if node.kind == "name" else node.head


def listed(value: object) -> list[Argument]:
    """A value as a list: nothing for NULL, and one entry for a single value."""
    if isinstance(value, list | tuple | range):
        return list(value)
    return [] if value is None else [cast("Argument", value)]
