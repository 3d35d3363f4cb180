"""A formula's unpenalised terms, as in R's lm: lines, factors, their interactions, and ns()."""

from collections.abc import Container, Sequence
from fractions import Fraction

from exactgam.engines.estimator.formula import knots
from exactgam.engines.estimator.formula.arguments import KEYWORDS, numbers
from exactgam.engines.estimator.formula.design import Part, TrainingData, whole
from exactgam.engines.estimator.formula.smooths import multiplied
from exactgam.engines.estimator.formula.syntax import Node, literal
from exactgam.engines.estimator.formula.variables import Variable
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_DENSE_KNOTS
from exactgam.terms import BaseTerm, Factor, Linear, Natural
from exactgam.values.schema import suggestion


class Parametric:
    """A straight line or a factor, or the interaction of two."""

    size, factors = 1, ()

    def __init__(self, nodes: Sequence[Node]) -> None:
        if any(node.calls(*KEYWORDS, "ns") for node in nodes):
            raise InputError("a smooth cannot be crossed: use by=, te() or ti()")
        self.variables = [Variable.read(node) for node in nodes]
        self.label = ":".join(variable.name for variable in self.variables)
        self.names = frozenset(variable.name for variable in self.variables)

    def part(
        self, survey: TrainingData, spanned: Container[frozenset[str]], intercept: bool
    ) -> Part:
        """The term. `spanned` holds the variables of each parametric term, and ∅ for a constant.

        R's rule keeps the coefficients unique: a factor loses its first level where the term that
        is left without it is in the model. Beside an intercept, a lone factor is centred instead.
        """
        table = survey.table
        x, *rest = sorted(self.variables, key=lambda variable: variable.is_factor(table))
        by = rest[0] if rest else None
        term: BaseTerm = Linear(x=x.name)
        if x.is_factor(table):
            levels = table.levels(x.name)
            if intercept and not by:
                return Part(self.label, Factor(x=x.name, levels=levels))
            skip = int(self.names - {x.name} in spanned and len(levels) > 1)
            term = Factor(x=x.name, levels=levels[skip:], reference=levels[:skip] or None)
        term = multiplied(term, by, table, contrasts=frozenset([x.name]) in spanned)
        return Part(self.label, term.model_copy(update={"constraint": "none"}))


class NaturalSpline:
    """ns(x, df) of R's splines package: unpenalised, with knots at quantiles of all the rows."""

    factors = ()
    _KEYWORDS = ("df", "knots", "Boundary.knots")

    def __init__(self, call: Node) -> None:
        for key in call.keywords:
            if key not in self._KEYWORDS:
                raise InputError(f"{key}= is not supported: {suggestion(key, self._KEYWORDS)}")
        if not 1 <= len(call.arguments) <= 2 - ("df" in call.keywords):
            raise InputError("it takes one variable and a df, as in ns(age, 4)")
        given = dict(zip(["df"], call.arguments[1:], strict=False)) | dict(call.keywords)
        df, inner, ends = (literal(given[key]) if key in given else None for key in self._KEYWORDS)
        self.variables = [Variable.read(call.arguments[0])]
        self.label = f"ns({self.variables[0].name})"
        self.inner, self.ends = numbers("knots", inner), numbers("Boundary.knots", ends)
        self.size = len(self.inner) + 1 if df is None else whole("df", df, 1)
        if len(self.ends) not in (0, 2) or (self.inner and self.size != len(self.inner) + 1):
            raise InputError("it needs df − 1 knots, and two Boundary.knots, if they are given")
        if self.size >= MAX_DENSE_KNOTS:
            raise LimitError(f"it is past the limit of {MAX_DENSE_KNOTS:,} knots")

    def part(
        self, survey: TrainingData, spanned: Container[frozenset[str]], intercept: bool
    ) -> Part:
        """The term, which is centred, and so needs another term to give the constant."""
        name = self.variables[0].name
        survey.table.numeric(name)
        if frozenset() not in spanned:
            raise InputError("it needs an intercept, or a factor before it")
        low, high = self.ends or survey.extents[name][:2]
        inner = self.inner or knots.row_quantiles(survey.table, name, (low, high), self.size)
        if len({low, *inner, high}) <= self.size:
            raise InputError(f"{name} has too many ties for {self.size} df: some knots coincide")
        places = tuple(map(Fraction, (low, *sorted(inner), high)))
        keys = {"x": name, "knots": places, "penalties": [], "constraint": "sum_to_zero"}
        return Part(self.label, Natural.parse(keys))
