"""A fitted model in words and tables."""

import textwrap
from collections.abc import Iterator
from decimal import ROUND_CEILING, Context, Decimal
from itertools import product

import numpy as np

from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.estimator.data.notes import data_notes
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.inference.concurvity import Concurvity
from exactgam.engines.estimator.inference.effects import factors_of, level_name
from exactgam.engines.estimator.inference.significance import FTest, f_test
from exactgam.errors import printable
from exactgam.result import Certificate
from exactgam.terms import Factor, Linear

_MOST_LEVELS = 20


class Summary(str):
    """Text that shows as itself at a prompt."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def term_tests(fitted: Fitted) -> dict[str, FTest | None]:
    """For each term, the test that it is zero; None if it adds nothing or the fit is exact."""
    scale, rest = fitted.statistics.scale, fitted.test_df
    return {
        label: f_test(wald, rank, scale, rest) if rank and scale else None
        for label, (wald, rank) in zip(fitted.labels, fitted.details.tests, strict=True)
    }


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


def _p_value(test: FTest | None) -> str:
    return "-" if test is None else "<1e-16" if test.p_value < 1e-16 else f"{test.p_value:.3g}"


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
    yield ["term", "EDF", "test df", "χ²" if known else "F", "p-value", "λ"]
    tests = term_tests(fitted).items()
    for (label, test), term, edf in zip(tests, fitted.model.terms, fitted.details.edf, strict=True):
        size = test and test.statistic * (test.df if known else 1)
        lambdas = [_number(float(lam), 4) for lam in term.lambdas]
        shown = ", ".join(lambdas if len(lambdas) <= 6 else [*lambdas[:5], "…"])
        cells = [f"{edf + 1e-9:.3f}", _number(test and test.df), _number(size, 4), _p_value(test)]
        yield [label, *cells, shown]


def _contrasts(fitted: Fitted) -> Iterator[tuple[str, dict[int, float]]]:
    """Slopes, and each level of a factor against its first, as sums of raw coefficients."""
    model = fitted.model
    for label, term, own in zip(
        fitted.labels, model.terms, fitted.predictor.layout.columns, strict=True
    ):
        levels = factors_of(term)
        plain = isinstance(term, Factor) and not term.by
        if not (plain or isinstance(term, Linear)) or term.size > _MOST_LEVELS:
            continue
        cells = [", ".join(map(level_name, cell)) for cell in product(*levels.values())]
        spreads = abs(to_double(fitted.details.root)[own]).max(axis=1, initial=0)
        for k, cell in enumerate(cells):
            if spreads[k] < 1e-12 * spreads.max():
                continue  # The reference level, which is held at zero.
            if not (plain and model.intercept):
                yield f"{label}[{cell}]" if levels else label, {own.start + k: 1.0}
            elif k:
                yield f"{label}[{cell} − {cells[0]}]", {own.start + k: 1.0, own.start: -1.0}


def _coefficient_rows(fitted: Fitted) -> Iterator[list[str]]:
    predictor, root, scale = fitted.predictor, fitted.details.root, fitted.statistics.scale
    found = []
    if fitted.model.intercept:
        found.append(("intercept", predictor.intercept, root[0] + predictor.centres @ root))
    for name, weights in _contrasts(fitted):
        value, spread = (
            sum(numbers[k] * weight for k, weight in weights.items())
            for numbers in (predictor.coefficients, root)
        )
        found.append((name, float(to_double(value)), spread))
    yield ["coefficient", "estimate", "std. error"]
    for name, value, spread in found:
        error = None if scale is None else np.sqrt(scale) * np.linalg.norm(to_double(spread))
        yield [name, _number(value), _number(error, 4)]


def _certificate(proof: Certificate | str) -> str:
    if isinstance(proof, str):
        return f"No certificate: {proof}."
    error, gap = (
        f"{Context(2, ROUND_CEILING).plus(Decimal(bound)):g}"
        for bound in (proof.fitted_error, proof.objective_gap)
    )
    return f"Proven at these λ: fitted values err by at most {error}, the objective by {gap}."


def _lines(fitted: Fitted, formula: str | None) -> Iterator[str]:
    model, s = fitted.model, fitted.statistics
    yield printable(" ".join((formula or "").split()) or f"GAM for {model.response}")
    yield f"{model.family} family, {model.link} link, {s.n:,} rows, {s.selection}"
    if formula and not formula.lstrip().lstrip("`").startswith(model.response):
        yield printable(f"response: {model.response}")
    yield from data_notes(s.dropped, s.dates)
    for rows in (list(_term_rows(fitted)), list(_coefficient_rows(fitted))):
        yield from _table(rows) if len(rows) > 1 else ()
    explained = f"{1 - s.deviance / s.null_deviance:.1%}" if s.null_deviance else "-"
    criterion = ("GCV", s.gcv) if fitted.test_df is not None else ("UBRE", s.ubre)
    figures = [("deviance", s.deviance), ("scale", s.scale), criterion, ("AIC", s.aic)]
    yield ""
    yield f"EDF {s.edf:.3f}, deviance explained {explained}"
    yield ", ".join(f"{name} {_number(value, 7)}" for name, value in figures)
    if model.lambdas:
        yield "Tests and standard errors are approximate: they take λ as given."
    if not s.converged:
        yield "NOT CONVERGED: backfitting ran out of sweeps, so this is not the minimiser."
    if note := non_uniqueness(fitted):
        yield textwrap.fill(printable(note), 100)
    if s.certificate is not None:
        yield printable(_certificate(s.certificate))


def summary(fitted: Fitted, formula: str | None) -> Summary:
    """The terms with their tests, the parametric coefficients, and the fit's statistics."""
    return Summary("\n".join(_lines(fitted, formula)))


def concurvity_text(indices: dict[str, Concurvity]) -> str:
    """A table of concurvity indices."""
    rows = [[label, *(f"{value:.4f}" for value in own)] for label, own in indices.items()]
    return "\n".join(_table([["concurvity", *Concurvity._fields], *rows]))
