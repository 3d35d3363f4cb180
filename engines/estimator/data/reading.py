"""What `fit` and `predict` are given, as a table with every column that the model reads."""

from collections.abc import Callable, Container
from functools import lru_cache, partial
from typing import Any

import numpy as np

from exactgam.engines.data.dask_rows import Blocks
from exactgam.engines.estimator.data.table import Table, column_names, table_of
from exactgam.engines.estimator.formula.reader import Formula
from exactgam.errors import InputError
from exactgam.problem import Model
from exactgam.terms import Indicators
from exactgam.values.numbers import shown


def _unused(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


@lru_cache(maxsize=64)
def _outline(family: str, link: str | None, y: str, w: str | None, offset: str | None) -> Model:
    given = {"family": family, "response": y, "weights": w, "offset": offset, "terms": ()}
    return Model.parse(given | ({} if link is None else {"link": link}))


def one_column(y: Any) -> Any:
    """A response of shape (n, 1) as a vector, with scikit-learn's warning."""
    if getattr(y, "ndim", len(getattr(y, "shape", "1"))) == 1:
        return y
    from sklearn.utils import column_or_1d

    return column_or_1d(y, warn=True)


def _combined(table: Table, name: str, parts: list[Any], operation: Any) -> Table:
    """The table with a column that is the sum, or the product, of `parts`."""
    total = None
    for part in parts:
        table = table.with_column(name, part)
        total = table.numeric(name) if total is None else operation(total, table.numeric(name))
    return table.with_column(name, total) if len(parts) > 1 else table


def _offsets(table: Table, formula: Formula | None, given: Any) -> list[Any]:
    own = [table.numeric(variable.name) for variable in formula.offsets] if formula else []
    return own if given is None else [*own, given]


def _proportion(table: Table, formula: Formula) -> tuple[Table, str, Any]:
    """cbind(successes, failures) as a share of the trials, and the trials."""
    names = [variable.name for variable in formula.responses]
    if any(extent.low < 0 for extent in table.check_finite(names).values()):
        raise InputError("the counts in cbind() must not be negative")
    successes, failures = (table.numeric(name).astype(np.float64) for name in names)
    trials, name = successes + failures, _unused(f"share of {names[0]}", table.columns)
    return table.with_column(name, successes / (trials + (trials == 0))), name, trials


def _indicator(table: Table, name: str) -> tuple[Table, str]:
    """A response with two labels as 1 for the later of them."""
    if len(levels := table.levels(name)) != 2:
        raise InputError(f"a binomial response needs 2 labels, and {name} has {len(levels)}")
    later = _unused(f"{name} == {shown(levels[1])}", table.columns)
    return table.with_column(later, table.matches(name, levels[1])), later


def _by_formula(X: Any, formula: Formula, response: bool, extra: list[str], own: set[str]) -> Table:
    table = table_of(X, dict.fromkeys(formula.columns(response) + extra), formula.factors | own)
    for variable in formula.predictors + formula.responses * response:
        table = variable.add_to(table)
    return table


def training_table(
    X: Any, y: Any, weights: Any, offset: Any, formula: Formula | None, family: Any, link: Any
) -> tuple[Table, list[str], Model]:
    """The table, the columns of X that predict, and a model with no terms yet."""
    if y is None and not (formula and formula.responses):
        raise InputError("GAM requires y to be passed, but the target y is None")
    if not isinstance(family, str) or not isinstance(link, str | None):
        raise InputError("give the family and the link by name, such as 'binomial' and 'probit'")
    if formula:
        named = [weights] if isinstance(weights, str) else []
        table, features = _by_formula(X, formula, y is None, named, set()), formula.columns(False)
        weights = table.numeric(weights) if named else weights
    else:
        table = table_of(X)
        features = list(table.columns)
    factors = [] if weights is None else [weights]
    if not formula or y is not None:
        response = _unused("y", table.columns)
        table = table.with_column(response, one_column(y))
    elif len(formula.responses) == 1:
        response = formula.responses[0].name
    elif family != "binomial":
        raise InputError("cbind(successes, failures) needs the binomial family")
    else:
        table, response, trials = _proportion(table, formula)
        factors.append(trials)
    if family == "binomial" and table.is_factor(response):
        table, response = _indicator(table, response)
    names = []
    for name, parts, operation in (
        ("weights", factors, np.multiply),
        ("offset", _offsets(table, formula, offset), np.add),
    ):
        names.append(_unused(name, table.columns) if parts else None)
        table = _combined(table, names[-1] or "", parts, operation)
    return table, features, _outline(family, link, response, *names)


def new_table(
    X: Any, offset: Any, formula: Formula | None, names: list[str], named: bool, model: Model
) -> Table:
    """The table for a prediction. The features are found by position unless both have names."""
    factors = {term.x for term in model.terms if isinstance(term, Indicators)}
    factors.update(term.by for term in model.terms if term.by and term.by_levels)

    def by_position(count: int) -> list[str]:
        if count != len(names):
            wanted = f"GAM is expecting {len(names)} features as input"
            raise InputError(f"X has {count} features, but {wanted}")
        return names

    if formula:
        table = _by_formula(X, formula, False, [], factors)
    elif named and column_names(X):
        table = table_of(X, names, factors)
    else:
        table = table_of(X, None, factors, by_position)
    if model.offset is None:
        if offset is not None:
            raise InputError("the model was fitted without an offset")
        return table
    return _combined(table, model.offset, _offsets(table, formula, offset) or [0.0], np.add)


def _settled(read: Callable[[], Any], factors: set[str]) -> Any:
    """A file's frame, in which 0.1 is the level that Python's 0.1 is, and may be a number too."""
    frame = read()
    for name in factors & set(frame.columns):
        levels = frame[name].cat.categories
        if all(not isinstance(level, str) and abs(level) <= 2**53 for level in levels):
            frame[name] = frame[name].astype(np.float64)
    return frame


def read_file(
    path: Any, formula: str, weights: str | None = None, response: bool = True, spread: bool = False
) -> Any:
    """The columns of a CSV, TSV, Excel or Parquet file that a formula reads, as a frame.

    A Parquet folder or large file comes as `Blocks` of frames, and with `spread` so does any.
    """
    from exactgam import cluster
    from exactgam.io import parquet_parts, tables

    parsed = Formula(formula)
    names = list(dict.fromkeys([*parsed.columns(response), *filter(None, [weights])]))
    factors = parsed.factors
    if (pieces := parquet_parts.pieces(path, len(names), spread)) is None:
        return _settled(partial(tables.read(path, names).frame, factors), factors)
    cluster.require("dask.array", f"{path} is read in pieces, which")
    blocks = [partial(_settled, partial(piece.frame, names, factors), factors) for piece in pieces]
    return Blocks(blocks, [piece.rows for piece in pieces])
