"""A fitted model in words and tables."""

import textwrap
from collections.abc import Iterator, Mapping
from decimal import ROUND_CEILING, Context, Decimal

import numpy as np

from exactgam.engines.certificate import Bounds
from exactgam.engines.estimator.data.notes import data_notes
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.formula.bases import basis_name
from exactgam.engines.estimator.inference.coefficients import coefficients
from exactgam.engines.estimator.inference.concurvity import Concurvity
from exactgam.engines.estimator.inference.diagnostics import BasisCheck
from exactgam.errors import printable

_MOST_LEVELS = 20
"""A factor with more levels has its coefficients left out of the text."""


class Summary(str):
    """Text that shows as itself at a prompt."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def non_uniqueness(fitted: Fitted) -> str | None:
    """What the data leave undetermined, with the terms concerned."""
    statistics = fitted.statistics
    if statistics.unique:
        return None
    names = ", ".join(fitted.labels[j] for j in statistics.shared)
    head = "The fit is not unique" if statistics.unique is False else "The fit may not be unique"
    if fitted.loose is None:
        return (
            f"{head}: an unpenalised effect is shared by {names}. Fitted values, predictions and "
            "the total EDF are determined. The shared effect is given to the simplest term."
        )
    return (
        f"{head}: the data do not determine {names}. Fitted values and the total EDF are "
        "determined, but predictions at other rows may not be. What these terms share is given "
        "to the simplest and earliest."
    )


def _number(value: float | None, digits: int = 6) -> str:
    return "-" if value is None or np.isnan(value) else f"{value:.{digits}g}"


def _p_value(p: float | None) -> str:
    return "<1e-16" if p is not None and p < 1e-16 else _number(p, 3)


def _table(rows: list[list[str]]) -> Iterator[str]:
    """The first column to the left and the rest to the right, after an empty line."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield ""
    for first, *rest in rows:
        cells = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        yield "  ".join([first.ljust(widths[0]), *cells]).rstrip()


def _term_rows(fitted: Fitted) -> Iterator[list[str]]:
    known = fitted.test_df is None
    yield ["term", "basis", "EDF", "test df", "χ²" if known else "F", "p-value", "λ"]
    lambdas = [term.lambdas for term in fitted.model.terms]
    for place in fitted.shown:
        term, test = fitted.model.terms[place.term], fitted.details.tests[place]
        size = test and test.statistic * (test.df if known else 1)
        count, level = len(term.term_penalties), place.level or 0
        own = lambdas[place.term][level * count : (level + 1) * count]
        # The 1e-9 keeps an EDF of 0 from printing as -0.000.
        name = "ss" if fitted.is_spline(place.term) else basis_name(term)
        cells = [name, f"{fitted.edf(place) + 1e-9:.3f}", _number(test and test.df, 4)]
        cells += [_number(size, 4), _p_value(test and test.p_value)]
        yield [fitted.label(place), *cells, ", ".join(_number(float(lam), 4) for lam in own)]


def _coefficient_rows(fitted: Fitted) -> Iterator[list[str]]:
    yield [
        "coefficient",
        "estimate",
        "std. error",
        "z" if fitted.test_df is None else "t",
        "p-value",
    ]
    for name, estimate, error, ratio, p in coefficients(fitted, _MOST_LEVELS):
        yield [name, _number(estimate), _number(error, 4), _number(ratio, 4), _p_value(p)]


def _certificate(proof: Bounds | str) -> str:
    if isinstance(proof, str):
        return f"No certificate: {proof}."
    bounds = {
        "fitted values err by at most": proof.fitted_error,
        "the objective by": proof.objective_gap,
        "the EDF by": proof.edf_error,
        "standard errors by": proof.se_error,
    }
    proven = (
        f"{words} {Context(2, ROUND_CEILING).plus(Decimal(bound)):g}"
        for words, bound in bounds.items()
        if bound is not None
    )
    return f"Proven at these λ: {', '.join(proven)}."


def extreme_levels(fitted: Fitted) -> str | None:
    """The levels whose coefficients are infinite, if there are any."""
    if not (extremes := fitted.statistics.extremes):
        return None
    named = [f"{own.value:g} wherever {own}" for own in extremes[:5]]
    more = f", and likewise in {len(extremes) - 5:,} more levels" * (len(extremes) > 5)
    return (
        f"The response is {', and '.join(named)}{more}. The fit is the limit in which the linear "
        "predictor is infinite there, and those rows have no say in the rest."
    )


def _heading(fitted: Fitted, formula: str | None) -> Iterator[str]:
    model, s = fitted.model, fitted.statistics
    yield " ".join((formula or "").split()) or f"GAM for {model.response}"
    family = f"{model.family} family"
    if (parameter := model.distribution.parameter) and model.family_parameter is not None:
        how = "estimated" if s.estimated_parameter else "given"
        family += f" ({parameter.name} = {float(model.family_parameter):.5g}, {how})"
    yield f"{family}, {model.link} link, {s.n:,} rows, {s.selection}"
    if formula and not formula.lstrip().lstrip("`").startswith(model.response):
        yield f"response: {model.response}"
    yield from data_notes(s.dropped, s.dates)


def _notes(fitted: Fitted) -> Iterator[str | None]:
    model, s = fitted.model, fitted.statistics
    if model.lambdas:
        yield "Tests and standard errors are approximate: they take λ as given."
    if s.shape_binds:
        yield "A shape binds. Standard errors and tests take that as given, and so are too sure."
    if not model.convex:
        yield "With this family and link the objective is not convex: the minimum may be local."
    if not s.converged:
        yield f"NOT CONVERGED: {s.shortfall}."
    yield extreme_levels(fitted)
    yield non_uniqueness(fitted)
    if s.certificate is not None:
        yield _certificate(s.certificate)


def _lines(fitted: Fitted, formula: str | None) -> Iterator[str]:
    s = fitted.statistics
    yield from map(printable, _heading(fitted, formula))
    for rows in (list(_term_rows(fitted)), list(_coefficient_rows(fitted))):
        yield from _table(rows) if len(rows) > 1 else ()
    explained = f"{1 - s.deviance / s.null_deviance:.1%}" if s.null_deviance else "-"
    criterion = ("GCV", s.gcv) if fitted.test_df is not None else ("UBRE", s.ubre)
    figures = [("deviance", s.deviance), ("scale", s.scale), criterion, ("AIC", s.aic)]
    yield ""
    yield f"EDF {s.edf:.3f}, deviance explained {explained}"
    yield ", ".join(f"{name} {_number(value, 7)}" for name, value in figures)
    yield from (textwrap.fill(printable(note), 100) for note in _notes(fitted) if note)


def summary(fitted: Fitted, formula: str | None) -> Summary:
    """The terms with their tests, the parametric coefficients, and the fit's statistics."""
    return Summary("\n".join(_lines(fitted, formula)))


def table_text(title: str, records: Mapping[str, Concurvity | BasisCheck]) -> str:
    """A table with a row of figures for each term."""
    rows = [[label, *(_number(value, 4) for value in own)] for label, own in records.items()]
    if not rows:
        return f"\n{title}: the model has no such term"
    return "\n".join(_table([[title, *next(iter(records.values()))._fields], *rows]))
