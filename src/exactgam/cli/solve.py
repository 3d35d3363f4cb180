"""`exactgam solve`: one problem, one engine."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from exactgam.errors import InputError


def solve(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A problem file, in JSON or TOML.")],
    engine: Annotated[str, Option(help="reference (exact), cpu or cuda.")] = "reference",
    as_json: Annotated[bool, Option("--json", help="Print every value in full, as JSON.")] = False,
    steps: Annotated[bool, Option("--steps", help="Print the reference's derivation.")] = False,
    form: Annotated[
        str | None, Option("--format", help="The steps as text, markdown or latex.")
    ] = None,
    digits: Annotated[
        int | None, Option(min=1, help="Digits to certify and print. [default: 30 and 12]")
    ] = None,
    select: Annotated[
        str | None, Option(help="Choose λ by gcv, gcv_per_term, ubre, reml, ml or loocv.")
    ] = None,
    gamma: Annotated[
        str | None, Option(help="Count the EDF so many times in choosing λ, as in 1.4.")
    ] = None,
    report: Annotated[
        str | None, Option(help="More result keys to work out, as in reml,term_p_values.")
    ] = None,
    method: Annotated[str | None, Option(help="direct or backfit.")] = None,
    order: Annotated[
        str | None, Option(help="Backfitting: the order of the terms, from 0, as in 1,0.")
    ] = None,
    tolerance: Annotated[
        str | None, Option(help="Backfitting: stop once ‖Hθ − b‖ is at most this.")
    ] = None,
    max_sweeps: Annotated[int | None, Option(help="Backfitting: the most sweeps.")] = None,
) -> None:
    """Solve one problem, exactly by default. Exits with 1 if the status is not ok."""
    from exactgam.display.result_text import result_text
    from exactgam.solving import pose_and_solve

    sweeping = {
        "order": None if order is None else order.split(","),
        "tolerance": tolerance,
        "max_sweeps": max_sweeps,
    }
    if method is None and any(value is not None for value in sweeping.values()):
        method = "backfit"
    given = {"select": select, "gamma": gamma, "method": method, **sweeping}
    given["report"] = None if report is None else report.split(",")
    options = {key: value for key, value in given.items() if value is not None}
    if steps or form:
        if as_json or engine != "reference":
            raise InputError("--steps shows the reference at work: drop --json and --engine")
        from exactgam.display.document import writer
        from exactgam.reference import verify

        write = writer(form or "text")
        derivation = verify.steps(file, digits=digits or 10, **options)
        print(write(derivation))
        raise typer.Exit(derivation.status != "ok")
    problem, result = pose_and_solve(file, engine, digits or 30, options)
    if as_json:
        print(json.dumps(result.to_json()))
    else:
        labels = [term.label for term in problem.terms]
        print(result_text(result.shown(), labels, problem.intercept, digits or 12))
    raise typer.Exit(result.status != "ok")
