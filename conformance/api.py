"""`exactgam.check`: grade some subjects, hold them to a baseline, and write the report."""

import os
import platform
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial, reduce
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from exactgam.conformance import specs
from exactgam.conformance.baselines import baseline_files, regressions
from exactgam.conformance.baselines.baseline import Baseline
from exactgam.conformance.checks import chosen
from exactgam.conformance.records import text
from exactgam.conformance.records.entries import Entry, Report
from exactgam.conformance.records.runs import Finding, Progress, Run
from exactgam.conformance.reports import folder, saved
from exactgam.conformance.running import campaign
from exactgam.conformance.subjects import interrupts
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.errors import InputError, SetupError
from exactgam.io import problem_files, safe_write
from exactgam.problem import Problem

if TYPE_CHECKING:
    from exactgam.engines.estimator.results import Data

File = str | os.PathLike[str]

_LONGEST_MESSAGE = 3000
_LONGEST_NOTE = 160
_MOST_WARNINGS = 20


class CheckOptions(TypedDict, total=False):
    """The keywords of `check` that `conformance_tests` passes on."""

    out: File | None
    seed: int
    digits: int | None
    profile: str | None
    budget: float | None
    level: str | None
    timeout: float
    python: str | None
    baseline: File | None
    write_baseline: File | None
    against: File | None
    replay: File | Problem | None
    jobs: int
    executor: Executor | None
    progress: Callable[[Progress], None] | None


def check(
    *subjects: specs.Named,
    out: File | None = None,
    seed: int = 0,
    digits: int | None = None,
    profile: str | None = None,
    budget: float | None = None,
    checks: Iterable[str] | None = None,
    level: str | None = None,
    timeout: float = specs.TIMEOUT,
    python: str | Sequence[str] | None = None,
    baseline: File | None = None,
    write_baseline: File | None = None,
    against: File | None = None,
    replay: File | Problem | None = None,
    data: "Data | File | None" = None,
    formula: str | None = None,
    family: str | None = None,
    link: str | None = None,
    weights: str | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Report:
    """Pose generated problems to each subject, and compare its answers with the exact ones.

    A subject is a name as `exactgam check` takes it, a function or a `Spec`; the default is `cpu`.
    The keywords are that command's options, and files are written only if `out` names a folder.
    With `data` and a `formula`, the subjects are graded on that model, and not on generated cases.
    After Ctrl-C the report holds what was finished. A subject that cannot start is listed in
    `not_run`, or raises `SetupError` if no other ran either.

    >>> def interpolate(problem):
    ...     return {"fitted": problem["data"]["y"]}
    >>> term = {"basis": "linear", "x": "x"}
    >>> line = {"response": "y", "terms": [term], "data": {"x": [0, 1, 2], "y": [1, 3, 2]}}
    >>> report = check(specs.from_function(interpolate, isolate=False), replay=Problem.parse(line))
    >>> report, report.runs[0].findings[0].comparisons[0].exact
    (<Report: interpolate failed>, (1.5, 2.0, 2.5))
    """
    named = _specs(subjects or ["cpu"], [python] if isinstance(python, str) else python or ())
    checks = [checks] if isinstance(checks, str) else list(checks or ())
    asked = {one.name for one in chosen(checks)} if checks else None
    profile = profile or ("default" if budget is None else "thorough")
    model = {"formula": formula, "family": family, "link": link, "weights": weights}
    if (data is None) != (formula is None) or (data is None and any(model.values())):
        raise InputError("a table and a formula come together, with any family, link and weights")
    if replay is not None and data is not None:
        raise InputError("give a problem to replay or a table, but not both")
    given = replay if data is None else data
    if given is not None and (checks or level or baseline or write_baseline or against):
        raise InputError(
            "a replay or table is one problem: it takes no checks, level, baseline or saved report"
        )
    if write_baseline and checks:
        raise InputError("a baseline is written from a run of every check: choose none")
    source = given if isinstance(given, str | os.PathLike) else None
    files = _Files(*map(_path, (out, write_baseline, baseline, against, source)))
    files.check()
    known = baseline_files.load(files.baseline) if files.baseline else Baseline()
    earlier = _earlier(files.against, seed) if files.against else None

    problem: Problem | Callable[[Capabilities], Iterable[Problem]] | None = None
    settings: dict[str, object] = {"digits": digits, "timeout": timeout}
    if data is not None and formula is not None:
        from exactgam.conformance import own_data  # it loads the estimator, which takes a while

        fitted = own_data.fitted_problem(data, formula, family or "gaussian", link, weights)
        problem, settings = partial(own_data.posed, fitted), settings | {"data": source, **model}
    elif replay is not None:
        problem = replay if isinstance(replay, Problem) else problem_files.load(Path(replay))
        settings["replay"] = source
    else:
        settings |= {"seed": seed, "profile": profile, "budget": budget, "checks": checks}
    words = _words(settings | {"level": level, "baseline": baseline, "against": against})

    def grade(spec: specs.Spec) -> Run:
        if problem:
            return campaign.replay(spec, problem, digits=digits, timeout=timeout)
        return campaign.check(
            spec,
            seed=seed,
            digits=digits,
            profile=profile,
            budget=budget,
            jobs=jobs,
            checks=checks,
            level=level,
            timeout=timeout,
            executor=executor,
            progress=progress,
        )

    def judged(entry: Entry) -> Entry:
        # At one level a check may have no case, and a known failure need not show.
        posed = {outcome.check for outcome in entry.outcomes} if level else asked
        entry = known.judged(entry, posed, find_stale=not level)
        return entry if earlier is None else regressions.compared(entry, earlier, posed)

    entries: list[Entry] = []
    not_run = dict.fromkeys((spec.title for spec in named), "the run was stopped before its turn")
    with interrupts.as_requests():
        try:
            for spec in named:
                try:
                    done = grade(spec)
                except SetupError as error:
                    not_run[spec.title] = str(error)
                    continue
                if done.interrupted and not done.outcomes:
                    raise KeyboardInterrupt  # an empty run is not worth a report
                entries.append(_entry(done, spec, words))
                not_run.pop(spec.title, None)
                if done.interrupted:
                    break
            known = files.write_baseline(known, entries)
        finally:
            # Whatever stops one subject, those before it keep their report.
            reasons = {_local(name): _said(why) for name, why in not_run.items()}
            report = files.write_report(Report(tuple(map(judged, entries)), reasons))
    if not entries:
        raise SetupError("\n".join(f"{name}: {why}" for name, why in not_run.items()))
    return report


def _path(file: File | None) -> Path | None:
    return None if file is None else Path(file)


@dataclass(frozen=True)
class _Files:
    """What a run writes, and then what it reads."""

    out: Path | None
    new_baseline: Path | None
    baseline: Path | None
    against: Path | None
    source: Path | None

    @property
    def _inputs(self) -> list[Path | None]:
        return [self.against and saved.located(self.against), self.source]

    def check(self) -> None:
        """Refuse, before any work, outputs that cannot be written or would replace an input."""
        pages = folder.files(self.out) if self.out else []
        safe_write.check_apart(pages, [self.baseline])
        safe_write.check_apart([*pages, self.new_baseline], self._inputs)
        if self.out:
            folder.check_writable(self.out)
        if self.new_baseline:
            baseline_files.existing(self.new_baseline)

    def write_baseline(self, known: Baseline, entries: list[Entry]) -> Baseline:
        """Write the baseline that the whole runs meet, if one was asked for, and return it."""
        if self.new_baseline and (whole := [entry for entry in entries if entry.whole]):
            # The file is read only now, since its reasons may be edited during a long run.
            known = baseline_files.existing(self.new_baseline).joined(known)
            known = reduce(Baseline.updated, whole, known)
            baseline_files.save(known, self.new_baseline)
        return known

    def write_report(self, report: Report) -> Report:
        """Write the report, if a folder was named, and return it with where it went."""
        if not (self.out and report.runs):
            return report
        destination = folder.destination(report, self.out)
        safe_write.check_apart(folder.files(destination), self._inputs)
        folder.write(report, destination, keep=filter(None, [self.source]))
        return replace(report, folder=destination)


def _specs(subjects: Sequence[specs.Named], pythons: Sequence[str]) -> list[specs.Spec]:
    """Each subject once, or once for each interpreter if it takes one."""
    found = []
    interpreters: Sequence[str | None] = pythons or [None]
    for subject in subjects:
        if isinstance(subject, str):
            names = specs.expand([subject])
            found += [specs.from_name(name, python) for name in names for python in interpreters]
        else:
            found.append(specs.as_spec(subject))
    if pythons and not any(spec.python for spec in found):
        raise InputError("an interpreter is for a Python library or a module:function: name one")
    return list({spec.arguments or id(spec): spec for spec in found}.values())


def _earlier(path: Path, seed: int) -> Report:
    report = saved.load(path)
    if seed not in (seeds := {entry.seed for entry in report.runs}) and seeds:
        raise InputError(f"{path} was made with the seed {min(seeds)}: use the same one")
    return report


def _words(options: Mapping[str, object]) -> tuple[str, ...]:
    """The command line's options for these arguments, but for those at their defaults."""
    defaults = {"timeout": specs.TIMEOUT, "profile": "default"}
    words = []
    for key, value in options.items():
        if value not in (None, [], defaults.get(key)):
            words += [f"--{key}", ",".join(value) if isinstance(value, list) else str(value)]
    return tuple(words)


def _local(word: str) -> str:
    return text.relative_to(word, os.getcwd())


def _said(message: str, most: int = _LONGEST_MESSAGE) -> str:
    """What a subject said, with no path of this machine in it."""
    return text.clipped(text.without_paths(message), most)


def _cleaned(finding: Finding) -> Finding:
    return finding.replace(
        title=_said(finding.title),
        message=finding.message and _said(finding.message),
        warnings=tuple(map(_said, finding.warnings[:_MOST_WARNINGS])),
        grown=finding.grown and _cleaned(finding.grown),
    )


def _entry(done: Run, spec: specs.Spec, words: tuple[str, ...]) -> Entry:
    """A run as a report holds it, with the command that repeats it."""
    outcomes = []
    for outcome in done.outcomes:
        if outcome.message:
            # A finding keeps one whole message, so only an undecided outcome in it needs its own.
            needed = not outcome.finding or outcome.verdict == "undecided"
            note = _said(outcome.message, _LONGEST_NOTE) if needed else None
            outcome = outcome.model_copy(update={"message": note})
        outcomes.append(outcome)
    machine = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    return Entry.model_construct(**dict(done)).model_copy(
        update={
            "subject": _local(done.subject),
            "outcomes": tuple(outcomes),
            "findings": tuple(map(_cleaned, done.findings)),
            "broken": done.broken and _said(done.broken),
            "arguments": spec.arguments and tuple(map(_local, spec.arguments)),
            "settings": tuple(map(_local, words)),
            "date": datetime.now(UTC).date().isoformat(),
            "environment": f"exactgam {version('exactgam')}, {machine}",
        }
    )
