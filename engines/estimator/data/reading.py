"""What `fit` and `predict` are given, as a table with every column that the model reads."""

import os
from collections.abc import Callable, Collection, Container
from functools import lru_cache, partial
from typing import Any

import numpy as np

from exactgam.engines.data.dask_rows import Blocks, is_dask
from exactgam.engines.estimator.data.missing import NONE, NOTHING_LEFT, complete, counting_all_rows
from exactgam.engines.estimator.data.sources import (
    column_names,
    frame_keys,
    last_row,
    name_of,
    on_gpu,
)
from exactgam.engines.estimator.data.table import NoRows, Table, table_of
from exactgam.engines.estimator.formula.reader import Formula, read_formula
from exactgam.errors import InputError
from exactgam.problem import Model
from exactgam.values import dates
from exactgam.values.doubles import FileColumns
from exactgam.values.meaning import Use, check_labels
from exactgam.values.numbers import shown
from exactgam.values.totals import check_not_totals

_TWO_OFFSETS = "offsets"
"""The name of the offset if it adds one that was passed to those of the formula."""


def _unused(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


@lru_cache(maxsize=64)
def _outline(family: str, link: str | None, y: str, w: str | None, offset: str | None) -> Model:
    given = {"family": family, "response": y, "weights": w, "offset": offset, "terms": ()}
    return Model.parse(given | ({} if link is None else {"link": link}))


def one_column(y: Any) -> Any:
    """A response of shape (n, 1) as a vector, with scikit-learn's warning. A mask is kept."""
    if isinstance(y, list) and y and isinstance(y[0], list):
        y = np.array(y, dtype=object)
    if getattr(y, "ndim", len(getattr(y, "shape", "1"))) == 1:
        return y
    from sklearn.utils import column_or_1d

    vector, keys = column_or_1d(y, warn=True), frame_keys(y)
    return y[keys[0]] if keys else y[:, 0] if np.ma.isMaskedArray(y) or is_dask(y) else vector


def _combined(table: Table, name: str, parts: list[Any], operation: Callable[..., Any]) -> Table:
    """The table with a column that is the sum, or the product, of `parts`."""
    total = None
    for part in parts:
        table = table.with_column(name, part)
        total = table.numeric(name) if total is None else operation(total, table.numeric(name))
    return table.with_column(name, total) if len(parts) > 1 else table


def _offsets(table: Table, formula: Formula | None, given: Any) -> list[Any]:
    own = [table.columns[variable.name] for variable in formula.offsets] if formula else []
    return own if given is None else [*own, given]


def _proportion(table: Table, formula: Formula) -> tuple[Table, str, Any]:
    """cbind(successes, failures) as a share of the trials, and the trials."""
    names = [variable.name for variable in formula.responses]
    if any(extent.low < 0 for extent in table.check_finite(names).values()):
        raise InputError("the counts in cbind() must not be negative")
    successes, failures = (table.numeric(name).astype(np.float64) for name in names)
    trials, name = successes + failures, _unused(f"share of {names[0]}", table.columns)
    return table.with_column(name, successes / (trials + (trials == 0))), name, trials


def _numeric_response(table: Table, name: str, trials: bool) -> tuple[Table, str]:
    """The response. Where the family counts successes, the later of two labels is one."""
    if not (trials and table.is_factor(name)):
        return table, name
    check_labels(name, levels := table.levels(name), _use(table, name, None), table.size)
    if len(levels) != 2:
        raise InputError(f"a binomial response needs 2 labels, and {name} has {len(levels)}")
    later = _unused(f"{name} == {shown(levels[1])}", table.columns)
    return table.with_column(later, table.matches(name, levels[1])), later


def _use(table: Table, name: str, formula: Formula | None) -> Use:
    labels = table.about(name).labels
    declared = formula and any(v.declared and v.name == name for v in formula.predictors)
    if declared or (labels is not None and labels.categorical):
        return "factor"
    return "groups" if formula and name in formula.factors else "any"


def _with_variables(table: Table, formula: Formula | None, response: bool) -> Table:
    for variable in formula.predictors + formula.responses * response if formula else ():
        table = variable.add_to(table)
    return table


def _own_response(X: Any, y: Any, formula: Formula | None) -> bool:
    """Whether the response is the formula's, from the columns of X. If not, it is y."""
    if not (formula and formula.responses):
        if y is None:
            raise InputError("GAM requires y to be passed, but the target y is None")
        return False
    held = set(map(name_of, frame_keys(X) or ()))
    if y is None or all(name in held for v in formula.responses for name in v.inputs):
        return True
    if len(formula.responses) > 1 or formula.responses[0].node.kind != "name":
        raise InputError(
            "the formula works out its own response, which y cannot stand for: "
            "put the columns that it reads in X, and pass no y"
        )
    return False


def _check_same(table: Table, response: str, y: str) -> None:
    """Refuse a y that was passed beside the formula's own response, and is not that response."""
    gap = _unused("gap", table.columns)
    difference = table.numeric(response).astype(np.float64) - table.numeric(y).astype(np.float64)
    extents = table.with_column(gap, difference).check_finite([response, y, gap])
    size, error = (max(map(abs, extents[name][:2])) for name in (response, gap))
    if error > 1e-12 * size:
        raise InputError(f"y differs from the formula's response, {response}: pass no y")


def training_table(
    X: Any,
    y: Any,
    weights: Any,
    offset: Any,
    formula: Formula | None,
    family: str,
    link: str | None,
    drop: bool = False,
) -> tuple[Table, list[str], Model]:
    """The table, the columns of X that predict, and a model with no terms yet.

    With `drop`, the rows that have a missing value are left out, and listed in `Table.dropped`.
    """
    own, dropped = _own_response(X, y, formula), NONE
    named = [weights] if formula and isinstance(weights, str) else []
    names = list(dict.fromkeys(formula.columns(own) + named)) if formula else None
    beside = {"y": y if y is None else one_column(y), "weights": weights, "offset": offset}
    if drop:
        X, beside, dropped = complete(X, names, beside)
        if X is None:
            raise InputError(NOTHING_LEFT)
    with counting_all_rows(dropped):
        table = table_of(X, names, formula.factors if formula else ())
        features = formula.columns(False) if formula else list(table.columns)
        for name in features:
            if table.about(name).labels is not None:
                check_labels(name, table.levels(name), _use(table, name, formula), table.size)
        table = _with_variables(table, formula, own)
        beside |= {"weights": table.columns[weights]} if named else {}
        table, outline = _with_roles(table, formula, own, beside, family, link)
        # An array has no row names, and so no row of totals.
        if frame_keys(X) is not None:
            read = [table.columns[n] for n in (names or features) + [outline.response] * (not own)]
            numeric = [column for column in read if isinstance(column, np.ndarray)]
            check_not_totals(numeric, partial(last_row, X))
    table.dropped = dropped
    return table, features, outline


def _with_roles(
    table: Table,
    formula: Formula | None,
    own: bool,
    beside: dict[str, Any],
    family: str,
    link: str | None,
) -> tuple[Table, Model]:
    """The table with a column each for the response, the weights and the offset."""
    counts = _outline(family, link, "y", None, None).distribution.trials
    factors = [] if beside["weights"] is None else [beside["weights"]]
    response = y = _unused("y", table.columns)
    if beside["y"] is not None:
        table, y = _numeric_response(table.with_column(y, beside["y"]), y, counts)
        response = y
    if formula and own:
        if len(formula.responses) == 1:
            table, response = _numeric_response(table, formula.responses[0].name, counts)
        elif not counts:
            raise InputError("cbind(successes, failures) needs the binomial family")
        else:
            table, response, trials = _proportion(table, formula)
            factors.append(trials)
        if beside["y"] is not None:
            _check_same(table, response, y)
    offsets = _offsets(table, formula, beside["offset"])
    two = beside["offset"] is not None and len(offsets) > 1
    names = []
    for name, parts, operation in (
        ("weights", factors, partial(np.multiply, dtype=np.float64)),
        (_TWO_OFFSETS if two else "offset", offsets, partial(np.add, dtype=np.float64)),
    ):
        names.append(_unused(name, table.columns) if parts else None)
        table = _combined(table, names[-1] or "", parts, operation)
    return table, _outline(family, link, response, *names)


def observed_response(X: Any, y: Any, formula: Formula | None, model: Model) -> Any:
    """The numbers that the model's means estimate at some rows: log(y), a share, or 0 and 1."""
    responses = formula.responses if formula else []
    names = [name for variable in responses for name in variable.inputs]
    worked_out = [variable.node.kind for variable in responses] not in ([], ["name"])
    checkable = worked_out and set(names) <= set(map(name_of, frame_keys(X) or ()))
    if y is not None and not checkable and (on_gpu(y) or np.asarray(y).dtype.kind in "biuf"):
        return y
    own = _own_response(X, y, formula)
    table = table_of(X, names if own else [])
    for variable in responses if own else ():
        table = variable.add_to(table)
    beside = {"y": y if y is None else one_column(y), "weights": None, "offset": None}
    bare = formula and formula.without((), offsets=False)
    table, outline = _with_roles(table, bare, own, beside, model.family, model.link)
    # A response of two labels is named after the success. These rows must have the fit's success.
    if " == " in outline.response and outline.response != model.response:
        raise InputError(f"the fit modelled {model.response}, and these rows {outline.response}")
    return table.numeric(outline.response)


def _as_fitted(features: list[str], keyed: bool, own: list[str]) -> list[str]:
    """The feature that each column of new data stands for. `own` are the columns' own names.

    A `keyed` frame whose names are those of the features is matched by name, and any other by
    position.
    """
    if keyed and set(features) <= set(own) and len(own) == len(features):
        return own
    if len(own) != len(features):
        wanted = f"GAM is expecting {len(features)} features as input"
        raise InputError(f"X has {len(own)} features, but {wanted}")
    for name, feature in zip(own, features, strict=True):
        if name != feature and name in features and own != list(map(name_of, range(len(own)))):
            raise InputError(f"column {name!r} stands where the fit had {feature!r}")
    return features


def new_table(
    X: Any,
    offset: Any,
    formula: Formula | None,
    names: list[str],
    named: bool,
    model: Model,
    *,
    needs_offset: bool = True,
    drop: bool = False,
    dated: Collection[str] = (),
) -> Table:
    """The table for a prediction.

    `names` are the features, of which those in `dated` were dates; `named` says that their names
    were text. Pass `needs_offset=False` for a result that ignores the offset, such as an effect.
    """
    factors = {column.name for term in model.terms for column in term.level_columns}
    wanted = formula.columns(False) if formula else names if named and column_names(X) else None
    rename = partial(_as_fitted, names, frame_keys(X) is not None) if wanted is None else None
    if model.offset is None and offset is not None:
        raise InputError("the model was fitted without an offset")
    all_in_formula = formula and formula.offsets and _TWO_OFFSETS not in (model.offset or "")
    if model.offset and offset is None and needs_offset and not all_in_formula:
        raise InputError("the model was fitted with an offset: pass one here too, or offset=0")
    dropped = NONE
    if drop:
        X, beside, dropped = complete(X, wanted, {"offset": offset}, rename)
        if X is None:
            return NoRows(dropped)
        offset, rename = beside["offset"], None
    with counting_all_rows(dropped):
        table = table_of(X, wanted, factors.union(formula.factors if formula else ()), rename)
        for name in table.dates:
            if name not in dated and name not in factors:
                raise InputError(
                    f"column {name!r} holds dates, and held plain numbers in the fit: "
                    f"if those were {dates.SCALE}, give them as numbers here too"
                )
        table = _with_variables(table, formula, False)
        if model.offset:
            parts = _offsets(table, formula, offset) or [0.0]
            table = _combined(table, model.offset, parts, partial(np.add, dtype=np.float64))
    table.dropped = dropped
    return table


def read_file(
    path: str | os.PathLike[str],
    formula: str,
    weights: str | None = None,
    response: bool = True,
    spread: bool = False,
) -> FileColumns | Blocks:
    """The columns of a CSV, TSV, Excel or Parquet file that a formula reads.

    A Parquet folder or large file comes as `Blocks`, and with `spread` so does any Parquet file.
    Without the `response` the rows are for a prediction, and no empty one is skipped.
    """
    from exactgam import cluster
    from exactgam.io import parquet_parts, tables

    path = os.fspath(path)
    names = list(
        dict.fromkeys([*read_formula(formula).columns(response), *filter(None, [weights])])
    )
    if (pieces := parquet_parts.pieces(path, len(names), spread)) is None:
        return tables.read(path, names, every_row=not response)
    cluster.require("dask.array", f"{path} is read in pieces, which")
    return Blocks([partial(piece.read, names) for piece in pieces], [p.rows for p in pieces])
