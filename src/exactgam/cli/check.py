"""`exactgam check`, which grades implementations, and `exactgam report`, which merges reports."""

import os
import signal
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from exactgam.errors import SetupError, printable

DEFAULT_FOLDER = Path("exactgam-report")
INTERRUPTED = 130

Out = Annotated[
    Path | None, Option(metavar="DIR", help=f"The report's folder. [default: {DEFAULT_FOLDER}]")
]


def _file(help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = Option(metavar="FILE", help=help)
    return option


def check(
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="[NAME]...",
            help="An engine, a library (pygam, pygam==0.10.1), all, module:function or file.R. "
            "[default: cpu]",
        ),
    ] = None,
    command: Annotated[
        list[str] | None, Option(metavar="CMD", help="A process that speaks the protocol.")
    ] = None,
    python: Annotated[
        list[str] | None,
        Option(metavar="INTERPRETER", help="A Python that has the library. Each gets a run."),
    ] = None,
    out: Out = None,
    seed: Annotated[int, Option(metavar="N", help="The same seed poses the same cases.")] = 0,
    digits: Annotated[
        int | None, Option(metavar="N", help="Digits to demand. [default: 6; 12 for our engines]")
    ] = None,
    checks: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Only these checks, topics, stages or groups, with commas."),
    ] = None,
    level: Annotated[
        str | None, Option(metavar="NAME", help="Only the everyday, hard or extreme cases.")
    ] = None,
    profile: Annotated[
        str | None, Option(metavar="NAME", help="quick, default or thorough.")
    ] = None,
    budget: Annotated[
        float | None,
        Option(metavar="SECONDS", help="Run the thorough profile this long for each subject."),
    ] = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="The limit on one fit. [default: 20]")
    ] = None,
    jobs: Annotated[
        int | None,
        Option("--jobs", "-j", metavar="N", help="Processes to use. [default: 1; up to 4 for cpu]"),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask cluster to use, in place of --jobs.")
    ] = None,
    baseline: Annotated[Path | None, _file("Known failures, which then fail nothing.")] = None,
    write_baseline: Annotated[
        Path | None, _file("Write or refresh a baseline from this run.")
    ] = None,
    against: Annotated[
        Path | None, _file("A saved report.json: fail on digits or answers lost since.")
    ] = None,
    replay: Annotated[
        Path | None, _file("Grade this one problem file. It writes no report without --out.")
    ] = None,
    data: Annotated[
        Path | None,
        Option(metavar="TABLE", help="Grade on this table. It writes no report without --out."),
    ] = None,
    formula: Annotated[
        str | None, Option(metavar="F", help="The model for --data, as `exactgam fit` takes it.")
    ] = None,
    family: Annotated[str | None, Option(metavar="NAME", help="Its family.")] = None,
    link: Annotated[str | None, Option(metavar="NAME", help="Its link.")] = None,
    weights: Annotated[str | None, Option(metavar="COLUMN", help="Its prior weights.")] = None,
    listing: Annotated[
        bool, Option("--list", help="List the known names and the checks, and stop.")
    ] = False,
) -> None:
    """Grade implementations against exact answers, and write a report.

    Exits with 1 if a check fails or too little was graded, and with 2 if a subject cannot run.
    """
    from exactgam import cluster
    from exactgam.conformance import api, specs
    from exactgam.conformance.reports.formats import terminal
    from exactgam.conformance.reports.layout import Layout

    if listing:
        terminal.list_names()
        return
    # A CI server cancels a job with SIGTERM, which should keep a partial report as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    out = out or (None if replay or data else DEFAULT_FOLDER)
    if jobs is None:
        # Only our own engine is known to be safe to run several times over.
        ours = not command and (names or ["cpu"]) == ["cpu"]
        jobs = min(os.cpu_count() or 1, 4) if ours else 1
    with cluster.connected(scheduler) as client, terminal.progress() as progress:
        report = api.check(
            *(names or ()),
            *map(specs.from_command, command or ()),
            out=out,
            seed=seed,
            digits=digits,
            profile=profile,
            level=level,
            budget=budget,
            checks=[name.strip() for listed in checks or () for name in listed.split(",")],
            timeout=specs.TIMEOUT if timeout is None else timeout,
            python=python,
            baseline=baseline,
            write_baseline=write_baseline,
            against=against,
            replay=replay,
            data=data,
            formula=formula,
            family=family,
            link=link,
            weights=weights,
            jobs=jobs,
            executor=client and client.get_executor(pure=False),
            progress=progress,
        )
    by_check = bool(replay or data or checks)
    terminal.summarise(Layout(report, report.folder or Path()), bool(out), by_check)
    if report.folder != out:
        print(printable(f"The fuller report in {out} was left as it is."))
    if write_baseline and any(run.whole for run in report.runs):
        print(printable(f"Baseline: {write_baseline}"))
    if any(run.interrupted for run in report.runs):
        raise typer.Exit(INTERRUPTED)
    if report.not_run:
        raise SetupError(
            "\n".join(f"{name} did not run: {why}" for name, why in report.not_run.items())
        )
    raise typer.Exit(not report.passed)


def report(
    reports: Annotated[
        list[Path], Argument(metavar="REPORT...", help="Saved report.json files, or their folders.")
    ],
    out: Out = None,
) -> None:
    """Write saved reports again, as one. Exits with 0 whatever verdicts they hold."""
    from exactgam.conformance.reports import folder, saved
    from exactgam.conformance.reports.formats import terminal
    from exactgam.conformance.reports.layout import Layout

    merged, chosen, out = saved.merge(map(saved.load, reports)), bool(out), out or DEFAULT_FOLDER
    if saved.located(out).resolve() not in {saved.located(path).resolve() for path in reports}:
        folder.check_nothing_lost(merged, out, renewable=chosen)
    folder.write(merged, out)
    terminal.print_results(Layout(merged, out), saved=True)
