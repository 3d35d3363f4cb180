"""A model formula, read as mgcv reads one: `wage ~ s(age, k=10) + te(a, b) + education`."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from exactgam.engines.estimator.data.survey import Extent
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.formula import syntax
from exactgam.engines.estimator.formula.design import Part, each, smoothing, within
from exactgam.engines.estimator.formula.smooths import Smooth, multiplied
from exactgam.engines.estimator.formula.syntax import Node
from exactgam.engines.estimator.formula.variables import Variable
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_COEFFICIENTS
from exactgam.terms import Factor, Linear
from exactgam.values.numbers import shown

Product = tuple[Node, ...]
"""A term as it was written: one node, or the two sides of an interaction."""


def _summands(node: Node) -> list[tuple[bool, Node]]:
    """The operands of a chain of + and −, and whether each is added."""
    found = []
    while node.calls("+", "-") and len(node.arguments) == 2:
        found.append((node.head == "+", node.arguments[1]))
        node = node.arguments[0]
    signed = node.calls("+", "-")
    return [(node.head == "+", node.arguments[0]) if signed else (True, node), *found[::-1]]


def _key(term: Product) -> frozenset[str]:
    return frozenset(node.head if node.kind == "name" else node.text for node in term)


def _sum(summands: list[tuple[bool, Node]]) -> list[Product]:
    terms: dict[frozenset[str], Product] = {}
    for added, node in summands:
        for term in _expand(node):
            if added:
                terms.setdefault(_key(term), term)
            else:
                terms.pop(_key(term), None)
    return list(terms.values())


def _expand(node: Node) -> list[Product]:
    """The terms of an expression, where a*b is a + b + a:b."""
    if node.calls("("):
        return _sum(_summands(node.arguments[0]))
    if node.calls("/", "^", "~", "-", "+"):
        raise InputError(f"{node.text:.60} is not supported: for arithmetic, put it in I()")
    if not node.calls("*", ":"):
        return [(node,)]
    if node.arguments[0].calls("*", ":") and node.arguments[0].arguments[0].calls("*", ":"):
        raise InputError("an interaction has at most two variables")
    left, right = map(_expand, node.arguments)
    if len(left) * len(right) > MAX_COEFFICIENTS:
        raise LimitError(f"it has more than the limit of {MAX_COEFFICIENTS:,} terms")
    crossed = [tuple({_key((n,)): n for n in a + b}.values()) for a, b in product(left, right)]
    if any(len(term) > 2 for term in crossed):
        raise InputError("an interaction has at most two variables")
    return [*left, *right, *crossed] if node.head == "*" else crossed


class Parametric:
    """A straight line or a factor, or the interaction of two."""

    size, factors = 1, ()

    def __init__(self, nodes: Product) -> None:
        if any(node.calls("s", "te") for node in nodes):
            raise InputError("a smooth cannot be crossed: use by= or te()")
        self.variables = [Variable.read(node) for node in nodes]
        self.label = ":".join(variable.name for variable in self.variables)

    def part(self, table: Table, _: Mapping[str, Extent]) -> Part:
        x, *by = sorted(self.variables, key=lambda variable: variable.is_factor(table))
        if x.is_factor(table):
            term: Factor | Linear = Factor(x=x.name, levels=table.levels(x.name))
        else:
            term = Linear(x=x.name)
        return Part(self.label, multiplied(term, by[0] if by else None, table))


class Formula:
    """`responses` holds one variable, the two of cbind(successes, failures), or none."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise InputError(f"a formula must be text, not {shown(text)}")
        self.text, self.intercept = text, True
        self.terms: list[Smooth | Parametric] = []
        self.offsets: list[Variable] = []
        with within("formula"):
            left, right = syntax.parse(text)
            pair = left and left.calls("cbind") and len(left.arguments) == 2 and not left.keywords
            sides = () if left is None else left.arguments if pair else (left,)
            self.responses = [Variable.read(node) for node in sides]
            summands = []
            for added, node in _summands(right):
                if node.text in ("0", "1"):
                    self.intercept = added == (node.text == "1")
                else:
                    summands.append((added, node))
            for term in _sum(summands):
                self._add(term)
            self._check()

    def _add(self, term: Product) -> None:
        node = term[0]
        if len(term) == 1 and node.calls("s", "te"):
            with within(node.text):
                self.terms.append(Smooth(node))
        elif len(term) == 1 and node.calls("offset") and len(node.arguments) == 1:
            self.offsets.append(Variable.read(node.arguments[0]))
        else:
            self.terms.append(Parametric(term))

    def _check(self) -> None:
        if not (self.terms or self.intercept):
            raise InputError("a model needs an intercept or a term")
        columns = set(self.columns())
        for variable in self.predictors + self.responses:
            if variable.node.kind != "name" and variable.name in columns:
                raise InputError(f"{variable.name} is both a column and an expression")
        used = {variable.name for term in self.terms for variable in term.variables}
        if len(self.responses) == 1 and self.responses[0].name in used:
            raise InputError(f"{self.responses[0].name} is both the response and a predictor")

    @property
    def predictors(self) -> list[Variable]:
        """The variables that a prediction needs."""
        return [variable for term in self.terms for variable in term.variables] + self.offsets

    def columns(self, response: bool = True) -> list[str]:
        """The columns of the data that it reads."""
        variables = self.responses * response + self.predictors
        return list(dict.fromkeys(name for variable in variables for name in variable.inputs))

    @property
    def factors(self) -> set[str]:
        """The columns that are factors even if they hold numbers."""
        declared = {variable.name for variable in self.predictors if variable.declared}
        return declared.union(*(term.factors for term in self.terms))


@dataclass(frozen=True)
class FormulaDesign:
    """A formula's terms. `lam`, one value or one for each penalty, fixes the λ left free."""

    formula: Formula
    lam: Any

    @property
    def intercept(self) -> bool:
        return self.formula.intercept

    @property
    def size(self) -> int:
        return sum(term.size for term in self.formula.terms)

    def parts(self, table: Table, extents: Mapping[str, Extent]) -> list[Part]:
        parts: dict[str, Part] = {}
        for term in self.formula.terms:
            with within(term.label):
                label = term.label
                while label in parts:
                    label += "′"
                parts[label] = term.part(table, extents)._replace(label=label)
        count = sum(len(part.fixed) for part in parts.values())
        given = iter(each("lam", self.lam, count, "penalties"))
        return [_fix(part, [next(given) for _ in part.fixed]) for part in parts.values()]


def _fix(part: Part, given: list[Any]) -> Part:
    triples = list(zip(part.term.lambdas, part.fixed, given, strict=True))
    lambdas = tuple(own if fixed else smoothing("lam", new) for own, fixed, new in triples)
    flags = tuple(fixed or new is not None for _, fixed, new in triples)
    return Part(part.label, part.term.with_lambdas(lambdas), flags)
