"""A model formula, read as mgcv reads one: `wage ~ s(age, k=10) + te(a, b) + education`."""

from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Self

from exactgam.engines.estimator.data.survey import Extent
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.formula import syntax
from exactgam.engines.estimator.formula.arguments import KEYWORDS, Smooth, top_level_knots
from exactgam.engines.estimator.formula.bases import AT_QUANTILES
from exactgam.engines.estimator.formula.design import (
    SAMPLE_ROWS,
    Part,
    TrainingData,
    each,
    lambda_numbers,
    smoothing,
)
from exactgam.engines.estimator.formula.parametric import NaturalSpline, Parametric
from exactgam.engines.estimator.formula.smooths import smooth_part
from exactgam.engines.estimator.formula.syntax import Node
from exactgam.engines.estimator.formula.variables import Variable
from exactgam.errors import InputError, LimitError, within
from exactgam.limits import MAX_COEFFICIENTS
from exactgam.terms import Factor, Lambda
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


class Formula:
    """A parsed formula, which never changes. `responses` holds one variable, cbind()'s two or none.

    `predictors` are the variables that a prediction needs, and `factors` the columns that are
    factors even if they hold numbers.

    >>> formula = Formula("log(wage) ~ s(age, k=6) + education")
    >>> [term.label for term in formula.terms], formula.columns()
    (['s(age)', 'education'], ['wage', 'age', 'education'])
    """

    def __init__(self, text: str) -> None:
        self.text, self.intercept = text, True
        self.terms: list[Smooth | Parametric | NaturalSpline] = []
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
            self._list_variables()
            self._check()

    def _add(self, term: Product) -> None:
        node = term[0]
        if len(term) == 1 and node.calls(*KEYWORDS):
            with within(node.text[:80]):
                self.terms.append(smooth := Smooth(node))
                if smooth.id is not None:
                    smooth.link(self.linked(smooth)[0])
        elif len(term) == 1 and node.calls("ns"):
            with within(node.text[:80]):
                self.terms.append(NaturalSpline(node))
        elif len(term) == 1 and node.calls("offset") and len(node.arguments) == 1:
            self.offsets.append(Variable.read(node.arguments[0]))
        else:
            self.terms.append(Parametric(term))

    def linked(self, smooth: Smooth) -> list[Smooth]:
        """The smooths that share their basis and λ with this one, itself included."""
        if smooth.id is None:
            return [smooth]
        return [
            other for other in self.terms if isinstance(other, Smooth) and other.id == smooth.id
        ]

    def without(self, left_out: Collection[int], offsets: bool, response: bool = True) -> Self:
        """The formula without the terms at these places, and with or without its other parts."""
        formula = copy(self)
        formula.terms = [term for j, term in enumerate(self.terms) if j not in left_out]
        formula.offsets, formula.responses = self.offsets * offsets, self.responses * response
        formula._list_variables()
        return formula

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

    def _list_variables(self) -> None:
        self.predictors = [x for term in self.terms for x in term.variables] + self.offsets
        declared = frozenset(x.name for x in self.predictors if x.declared)
        self.factors = declared.union(*(term.factors for term in self.terms))
        self._columns = [
            tuple(dict.fromkeys(name for x in variables for name in x.inputs))
            for variables in (self.predictors, self.responses + self.predictors)
        ]
        self.size = sum(term.size for term in self.terms)

    def columns(self, response: bool = True) -> list[str]:
        """The columns of the data that it reads."""
        return list(self._columns[response])


_recent = lru_cache(maxsize=64)(Formula)


def read_formula(text: object) -> Formula:
    """The formula of this text. Recent ones are kept, as a loop may fit one many times."""
    if not isinstance(text, str):
        raise InputError(f"a formula must be text, not {shown(text)}")
    return _recent(text)


@dataclass(frozen=True)
class FormulaDesign:
    """A formula's terms, with the parameters of `GAM` that bear on them."""

    formula: Formula
    lam: object
    knots: object
    shrink: bool

    @property
    def intercept(self) -> bool:
        return self.formula.intercept

    @property
    def size(self) -> int:
        return self.formula.size

    def parts(self, table: Table, extents: Mapping[str, Extent]) -> list[Part]:
        """The terms. A second term with the same label gets a prime."""
        terms = self.formula.terms
        smooths = [term for term in terms if isinstance(term, Smooth)]
        if table.size > SAMPLE_ROWS:
            requests = (request for smooth in smooths for request in smooth.requests)
            table = table.expecting(own.x for own in requests if own.basis in AT_QUANTILES)
        survey = TrainingData(table, extents, top_level_knots(self.knots, smooths))
        spanned = {term.names for term in terms if isinstance(term, Parametric)}
        spanned.update([frozenset()] * self.intercept)
        parts: dict[str, Part] = {}
        for term in terms:
            with within(label := term.label):
                if isinstance(term, Smooth):
                    part = smooth_part(term, survey, self.formula.linked(term), self.shrink)
                else:
                    part = term.part(survey, spanned, self.intercept)
            if isinstance(part.term, Factor) and not part.term.by:
                spanned.add(frozenset())
            while label in parts:
                label += "′"
            parts[label] = Part(label, *part[1:])
        return self._with_lambdas(list(parts.values()))

    def _with_lambdas(self, parts: list[Part]) -> list[Part]:
        """A λ that one term fixes is fixed for all that share it, and `lam` may fix the others."""
        if self.lam is None and not any(True in part.fixed for part in parts):
            return parts
        numbers = lambda_numbers(parts)
        fixed: dict[int, Lambda] = {}
        for part, own in zip(parts, numbers, strict=True):
            for k, lam, flag in zip(own, part.term.lambdas, part.fixed, strict=True):
                if flag and fixed.setdefault(k, lam) != lam:
                    raise InputError(f"{part.label}: a shared λ is given two values")
        count = len({k for own in numbers for k in own})
        for k, value in enumerate(each("lam", self.lam, count, "penalties")):
            if value is not None:
                fixed.setdefault(k, smoothing("lam", value))
        free = smoothing("lam", None)
        return [
            part._replace(
                term=part.term.with_lambdas(tuple(fixed.get(k, free) for k in own)),
                fixed=tuple(k in fixed for k in own),
            )
            for part, own in zip(parts, numbers, strict=True)
        ]
