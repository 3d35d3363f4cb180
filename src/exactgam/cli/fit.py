"""`exactgam fit`: a formula fitted to a table."""

import io
import re
import sys
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from exactgam.errors import InputError, printable

if TYPE_CHECKING:
    from exactgam.engines.arithmetic.arrays import Floats

_HEADER = "predicted,link_standard_error,band_low,band_high\n"
_PREDICTIONS = re.compile(_HEADER.encode() + rb"[-+.,0-9aefin\n]*")
"""A file of predictions as it was written: the header, and then nothing but numbers."""


def _check_outputs(outputs: dict[str, Path | None], tables: Iterable[Path | None]) -> None:
    """Refuse a bad path before the fit, which may be long."""
    from exactgam.io import safe_write
    from exactgam.io.tables import file_and_sheet

    safe_write.check_apart(outputs.values(), [file_and_sheet(path)[0] for path in tables if path])
    for path in filter(None, [outputs["plot"], outputs["qq_plot"]]):
        from exactgam.engines.estimator.inference import plots

        plots.check_path(path)
    if saved := outputs["save"]:
        from exactgam.engines.estimator import storage

        safe_write.check_writable(saved, storage.MARKER)
    if posed := outputs["problem"]:
        from exactgam.io import problem_files

        if posed.suffix.lower() == ".toml":
            raise InputError(f"{posed}: problem files are written as JSON")
        safe_write.check_writable(posed, problem_files.MARKER)
    if predicted := outputs["predictions"]:
        safe_write.check_writable(predicted, _PREDICTIONS)


def _lines(columns: "Sequence[Floats]") -> bytes:
    import pyarrow as pa
    from pyarrow import csv

    buffer, table = io.BytesIO(), pa.table(list(columns), _HEADER.split(","))
    csv.write_csv(table, buffer, csv.WriteOptions(include_header=False))
    return buffer.getvalue()


def _knots(options: Iterable[str]) -> dict[str, list[float]]:
    found = {}
    for option in options:
        name, _, numbers = option.rpartition("=")
        try:
            found[name] = list(map(float, numbers.split(",")))
        except ValueError:
            name = ""
        if not name:
            raise InputError(f"--knots {option}: write a variable and its knots, as in hour=0,24")
    return found


def fit(
    context: typer.Context,
    table: Annotated[
        Path,
        Argument(metavar="TABLE", help="A CSV, TSV, Excel or Parquet file, or Parquet folder."),
    ],
    formula: Annotated[
        str, Argument(metavar="FORMULA", help="As in mgcv: 'wage ~ s(age, k=10) + education'.")
    ],
    family: Annotated[
        str, Option(help="As in R: binomial, poisson, nb, tw, betar, 'Gamma(link=log)' and others.")
    ] = "gaussian",
    link: Annotated[str | None, Option(help="Such as log or probit, if not the default.")] = None,
    weights: Annotated[str | None, Option(metavar="COLUMN", help="Prior weights.")] = None,
    missing: Annotated[
        str, Option(help="raise, or drop to leave out the rows that have a missing value.")
    ] = "raise",
    select: Annotated[
        str | None, Option(help="Choose λ by reml (the default), ml, gcv, ubre or loocv.")
    ] = None,
    gamma: Annotated[float, Option(help="Above 1, the criterion chooses a smoother fit.")] = 1.0,
    df: Annotated[float | None, Option(help="Choose λ to give this total EDF.")] = None,
    shrink: Annotated[
        bool, Option("--shrink", help="Let smooths shrink to zero: mgcv's select=TRUE.")
    ] = False,
    knots: Annotated[
        list[str] | None,
        Option(metavar="NAME=A,B,…", help="A variable's knots, or just its two ends. Repeatable."),
    ] = None,
    method: Annotated[str, Option(help="direct or backfit.")] = "direct",
    max_sweeps: Annotated[int | None, Option(help="Backfitting: the most sweeps.")] = None,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask cluster, to read and fit Parquet on.")
    ] = None,
    certify: Annotated[bool, Option("--certify", help="Prove bounds on the fit's errors.")] = False,
    concurvity: Annotated[bool, Option("--concurvity", help="Print concurvity indices.")] = False,
    check_k: Annotated[bool, Option("--check-k", help="Print the check of each k.")] = False,
    plot: Annotated[Path | None, Option(help="Write the partial effects as PNG or SVG.")] = None,
    residuals: Annotated[
        bool, Option("--residuals", help="Add the partial residuals to --plot.")
    ] = False,
    qq_plot: Annotated[Path | None, Option(help="Write a QQ plot as PNG or SVG.")] = None,
    save: Annotated[Path | None, Option(help="Write the model, for GAM.load.")] = None,
    problem: Annotated[Path | None, Option(help="Write the problem, for exactgam solve.")] = None,
    predictions: Annotated[
        Path | None, Option(help="Write a CSV of each row's prediction and band.")
    ] = None,
    new: Annotated[
        Path | None, Option(help="A table of rows to predict, in place of TABLE's own.")
    ] = None,
    level: Annotated[float, Option(help="The coverage of bands.")] = 0.95,
    quiet: Annotated[bool, Option("--quiet", help="Report no progress.")] = False,
) -> None:
    """Fit a formula to a table and print a summary. Exits with 1 if the fit falls short."""
    from exactgam import cluster
    from exactgam.engines.data.dask_rows import in_turn, is_lazy
    from exactgam.engines.estimator.data.missing import drops
    from exactgam.engines.estimator.data.reading import read_file
    from exactgam.engines.estimator.data.table import table_of
    from exactgam.engines.estimator.estimator import Estimator
    from exactgam.engines.estimator.formula.reader import read_formula
    from exactgam.engines.estimator.inference.effects import check_level
    from exactgam.engines.estimator.inference.summary import table_text
    from exactgam.engines.estimator.outcomes import FitError
    from exactgam.io import safe_write

    check_level(level)
    drop = drops(missing)
    if new and not predictions:
        raise InputError("--new needs --predictions FILE, to say where the results go")
    outputs = {"plot": plot, "save": save, "problem": problem, "predictions": predictions}
    if residuals and not plot:
        raise InputError("--residuals needs --plot FILE, to draw them in")
    _check_outputs(outputs | {"qq_plot": qq_plot}, [table, new])
    frame = read_file(table, formula, weights, spread=scheduler is not None)
    if scheduler is not None and not is_lazy(frame):
        raise InputError(
            "--scheduler is for Parquet: any other table is read whole, and fitted here"
        )
    if problem and is_lazy(frame):
        raise InputError(f"--problem needs every row in memory, and {table} is read in pieces")
    targets = read_file(new, formula, response=False) if new else frame
    if new and not (drop or is_lazy(targets)):
        # A bad cell is named before the fit.
        table_of(targets, None, read_formula(formula).factors)
    context.with_resource(cluster.connected(scheduler))
    model = Estimator(
        formula=formula,
        family=family,
        link=link,
        select=select,
        gamma=gamma,
        df=df,
        shrink=shrink,
        knots=_knots(knots) if knots else None,
        device=device,
        method=method,
        max_sweeps=max_sweeps,
        missing=missing,
        certify=certify,
        progress=not quiet,
    )
    try:
        with warnings.catch_warnings():
            # The summary says if the fit is not unique or has not converged.
            warnings.filterwarnings("ignore", category=UserWarning, module=__name__)
            model.fit(frame, sample_weight=weights)
    except FitError as error:
        print(f"no fit: {printable(str(error))}", file=sys.stderr)
        raise typer.Exit(1) from None
    print(model.summary())
    if save:
        model.save(save)
    if concurvity:
        print(table_text("concurvity", model.concurvity(frame)))
    if check_k:
        print(table_text("check of k", model.check_k()))
    if plot:
        model.plot(plot, level=level, residuals=residuals)
    if qq_plot:
        model.qq_plot(qq_plot, level=level)
    if problem:
        from exactgam.io import problem_files

        problem_files.save(model.problem(frame, sample_weight=weights), problem)
    if predictions:
        band = model.band(targets, level=level)
        safe_write.write(predictions, _HEADER, _PREDICTIONS, map(_lines, in_turn(band)))
    raise typer.Exit(not model.converged_)
