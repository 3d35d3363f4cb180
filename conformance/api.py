"""`exactgam.check`: grade some subjects, hold them to a baseline, and write the report."""

import os
import platform
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial, reduce
from importlib.metadata import version
from pathlib import Path
from typing import Any

from exactgam.conformance import specs
from exactgam.conformance.checks import chosen
from exactgam.conformance.reports import folder, saved, text
from exactgam.conformance.reports.entries import Entry, Report
from exactgam.conformance.running import baseline_files, campaign, regressions
from exactgam.conformance.running.baseline import Baseline
from exactgam.conformance.running.records import Progress, Run
from exactgam.conformance.subjects import interrupts
from exactgam.errors import InputError, SetupError
from exactgam.io import problem_files, safe_write
from exactgam.problem import Problem

Subject = str | Callable[..., Any] | specs.Spec
File = str | os.PathLike[str]

_LONGEST_MESSAGE = 3000
_LONGEST_NOTE = 160


def check(
    *subjects: Subject,
    out: File | None = None,
    seed: int = 0,
    digits: int | None = None,
    profile: str | None = None,
    budget: float | None = None,
    checks: Iterable[str] | None = None,
    timeout: float = specs.TIMEOUT,
    python: str | Sequence[str] | None = None,
    baseline: File | None = None,
    write_baseline: File | None = None,
    against: File | None = None,
    replay: File | Problem | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Report:
    """Grade each subject: a name as `exactgam check` takes it, a function or a `Spec`.

    The default subject is `cpu`, and files are written only if `out` names a folder. The other
    arguments are that command's options. After Ctrl-C the report holds what was finished. A subject
    that cannot start is listed in `not_run`, or raises `SetupError` if no other ran either.
    """
    named = _specs(subjects or ["cpu"], [python] if isinstance(python, str) else python or ())
    checks = [checks] if isinstance(checks, str) else list(checks or ())
    asked = {one.name for one in chosen(checks)} if checks else None
    profile = profile or ("default" if budget is None else "thorough")
    if replay is not None and (checks or baseline or write_baseline or against):
        raise InputError(
            "a replay grades one problem: it takes no checks, baseline or saved report"
        )
    if write_baseline and checks:
        raise InputError("a baseline is written from a run of every check: choose none")
    inputs = [saved.located(against)] if against else []
    inputs += [Path(replay)] if replay and not isinstance(replay, Problem) else []
    _check_outputs(out, write_baseline, inputs, baseline)
    known = baseline_files.load(Path(baseline)) if baseline else Baseline()
    earlier = _earlier(Path(against), seed) if against else None

    options: dict[str, Any] = {"digits": digits, "timeout": timeout}
    grade: Callable[[specs.Spec], Run]
    if replay is None:
        options |= {"seed": seed, "profile": profile, "budget": budget, "checks": checks}
        grade = partial(campaign.check, jobs=jobs, executor=executor, progress=progress, **options)
    else:
        problem = replay if isinstance(replay, Problem) else problem_files.load(Path(replay))
        grade = partial(campaign.replay, problem=problem, **options)
    words = _words(options | {"replay": replay, "baseline": baseline, "against": against})

    entries: list[Entry] = []
    not_run = dict.fromkeys((spec.title for spec in named), "the run was stopped before its turn")

    def finish() -> Report:
        judged = (known.judged(entry, asked) for entry in entries)
        runs = (
            regressions.compared(e, earlier, asked) if earlier is not None else e for e in judged
        )
        report = Report(tuple(runs), {_local(name): _said(why) for name, why in not_run.items()})
        if out is not None and entries:
            report = replace(report, folder=folder.destination(report, Path(out)))
            _check_outputs(report.folder, None, inputs, baseline)
            folder.write(report, report.folder or Path(out), keep=inputs)
        return report

    with interrupts.as_requests():
        try:
            for spec in named:
                try:
                    done = grade(spec)
                except SetupError as error:
                    not_run[spec.title] = str(error)
                    continue
                if done.interrupted and not done.outcomes:
                    raise KeyboardInterrupt  # an empty run is not worth an earlier report
                entries.append(_entry(done, spec, words))
                not_run.pop(spec.title, None)
                if done.interrupted:
                    break
            if write_baseline and (whole := [entry for entry in entries if entry.whole]):
                # The file is read only now, since its reasons may be edited during a long run.
                known = baseline_files.existing(Path(write_baseline)).joined(known)
                known = reduce(Baseline.updated, whole, known)
                baseline_files.save(known, Path(write_baseline))
        finally:
            # Whatever stops one subject, those before it keep their report.
            report = finish()
    if not entries:
        raise SetupError("\n".join(f"{name}: {why}" for name, why in not_run.items()))
    return report


def _specs(subjects: Sequence[Subject], pythons: Sequence[str]) -> list[specs.Spec]:
    """Each subject once, or once for each interpreter if it takes one."""
    found = []
    for subject in subjects:
        if isinstance(subject, str):
            names = specs.expand([subject])
            found += [specs.from_name(name, p) for name in names for p in pythons or [None]]
        else:
            found.append(specs.as_spec(subject))
    if pythons and not any("--python" in (spec.arguments or ()) for spec in found):
        raise InputError("an interpreter is for a Python library or a module:function: name one")
    return list({spec.arguments or id(spec): spec for spec in found}.values())


def _check_outputs(
    out: File | None, write_baseline: File | None, inputs: list[Path], baseline: File | None
) -> None:
    """Refuse, before any work, outputs that cannot be written or would replace an input."""
    pages = folder.files(Path(out)) if out is not None else []
    safe_write.check_apart(pages, [Path(baseline) if baseline else None])
    safe_write.check_apart([*pages, Path(write_baseline) if write_baseline else None], inputs)
    if out is not None:
        folder.check_writable(Path(out))
    if write_baseline:
        baseline_files.existing(Path(write_baseline))


def _earlier(path: Path, seed: int) -> Report:
    report = saved.load(path)
    if seed not in (seeds := {entry.seed for entry in report.runs}) and seeds:
        raise InputError(f"{path} was made with the seed {min(seeds)}: use the same one")
    return report


def _words(options: dict[str, Any]) -> tuple[str, ...]:
    """The command line's options for these arguments, but for those at their defaults."""
    defaults = {"timeout": specs.TIMEOUT, "profile": "default"}
    given = {key: v for key, v in options.items() if v not in (None, [], defaults.get(key))}
    words = []
    for key, value in given.items():
        if not isinstance(value, Problem):
            words += [f"--{key}", ",".join(value) if isinstance(value, list) else str(value)]
    return tuple(words)


def _local(word: str) -> str:
    return text.relative_to(word, os.getcwd())


def _said(message: str, most: int = _LONGEST_MESSAGE) -> str:
    return text.clipped(text.without_paths(message), most)


def _entry(done: Run, spec: specs.Spec, words: tuple[str, ...]) -> Entry:
    """A run with its command, and with no path of this machine in what its subject said."""
    # A finding keeps one whole message, so its outcomes need none.
    outcomes = (
        o.model_copy(update={"message": None if o.finding else _said(o.message, _LONGEST_NOTE)})
        if o.message
        else o
        for o in done.outcomes
    )
    findings = (
        finding.replace(
            title=_said(finding.title),
            message=finding.message and _said(finding.message),
            warnings=tuple(_said(warning) for warning in finding.warnings[:5]),
        )
        for finding in done.findings
    )
    machine = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    fields: dict[str, Any] = dict(done) | {
        "subject": _local(done.subject),
        "outcomes": tuple(outcomes),
        "findings": tuple(findings),
        "broken": done.broken and _said(done.broken),
        "arguments": spec.arguments and tuple(map(_local, spec.arguments)),
        "settings": tuple(map(_local, words)),
        "date": datetime.now(UTC).date().isoformat(),
        "environment": f"exactgam {version('exactgam')}, {machine}",
    }
    return Entry.model_construct(**fields)
