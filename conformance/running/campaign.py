"""A conformance run: the smoke test, the checks, and then a shrunk problem for each cause."""

import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Literal

from exactgam.conformance.cases.pairs import uncovered
from exactgam.conformance.cases.regimes import REGIMES
from exactgam.conformance.checks import CHECKS, chosen
from exactgam.conformance.checks.check import Check
from exactgam.conformance.grading.diagnosis import Suspects
from exactgam.conformance.records.runs import GRADED, LEVELS, Level, Outcome, Progress, Run
from exactgam.conformance.running import causes, merging, symptoms
from exactgam.conformance.running.apply_checks import Examined, Examiner
from exactgam.conformance.running.batches import batches
from exactgam.conformance.running.findings import findings
from exactgam.conformance.running.smoke import smoke_test
from exactgam.conformance.running.work_units import WORKBENCH, Result, Unit
from exactgam.conformance.running.workers import Workers
from exactgam.conformance.specs import TIMEOUT, Named, Spec, as_spec
from exactgam.conformance.subjects import interrupts
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.conformance.subjects.protocol import Description
from exactgam.conformance.subjects.wire import in_doubles
from exactgam.errors import InputError
from exactgam.problem import Problem
from exactgam.values.schema import suggestion

DEFAULT_DIGITS = 6
DEFAULT_BUDGET = 600.0

PROFILES = {"quick": 0.2, "default": 1.0, "thorough": 1.0}
"""The share of each check's cases in a round. `thorough` adds rounds until its time is spent."""

LOST = "the worker process died, and died again when the cases were tried alone"


def check(
    subject: Named,
    *,
    seed: int = 0,
    digits: int | None = None,
    profile: str = "default",
    budget: float | None = None,
    jobs: int = 1,
    checks: Iterable[str] | None = None,
    level: str | None = None,
    timeout: float = TIMEOUT,
    executor: Executor | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Run:
    """Grade a subject: a name as `exactgam check` takes it, a function, or a `Spec`.

    `checks` names checks, topics, stages or groups. `budget` is the thorough profile's seconds, and
    `timeout` those of one fit. The work is spread over `jobs` processes, or over `executor`; the
    outcome is the same either way. Ctrl-C returns what was finished, marked as `interrupted`.
    """
    if profile not in PROFILES:
        raise InputError(f"there is no profile {profile!r}: {suggestion(profile, list(PROFILES))}")
    if not (levels := [name for name in LEVELS if level in (None, name)]):
        raise InputError(f"there is no level {level!r}: {suggestion(level, LEVELS)}")
    if budget is not None and profile != "thorough":
        raise InputError("a time budget needs the thorough profile")
    for name, value in {"jobs": jobs, "timeout": timeout, "budget": budget}.items():
        if value is not None and not value > 0:
            raise InputError(f"{name} must be positive, not {value}")
    campaign = _Campaign(as_spec(subject), chosen(checks), digits, timeout, progress)
    with campaign.running():
        campaign.smoke_test()
        if not campaign.broken:
            with Workers(jobs, executor) as workers:
                seconds = (budget or DEFAULT_BUDGET) if profile == "thorough" else 0.0
                campaign.examine(workers, seed, PROFILES[profile], seconds, levels)
                campaign.find_causes(workers)
    return campaign.record(seed, profile)


def replay(
    subject: Named,
    problem: Problem | Callable[[Capabilities], Iterable[Problem]],
    *,
    digits: int | None = None,
    timeout: float = TIMEOUT,
) -> Run:
    """Grade a subject on one problem, such as a finding's, with every check that applies.

    In place of the problem, a function may give some for the subject's capabilities.
    """
    campaign = _Campaign(as_spec(subject), chosen(None), digits, timeout, None)
    with campaign.running():
        campaign.describe()
        can = campaign.description.capabilities
        for one in [problem] if isinstance(problem, Problem) else problem(can):
            task = partial(Examiner.problem, problem=in_doubles(one))
            campaign.examined.extend(campaign.unit(task)())
    return campaign.record(0, "replay")


def _lost(check: Check, cases: int, key: str) -> Examined:
    """The cases of a batch that killed its worker. They were never built, so `key` names them."""
    place = {"check": check.name, "stage": check.stage, "group": check.group}
    outcome = Outcome.parse({"case": "", "verdict": "undecided", "message": LOST, **place})
    return Examined([outcome.replace(case=f"lost-{key}-{k}") for k in range(cases)], [])


class _Campaign:
    """The state of one run, which can be made into a record at any moment."""

    def __init__(
        self,
        spec: Spec,
        checks: Sequence[Check],
        digits: int | None,
        timeout: float,
        progress: Callable[[Progress], None] | None,
    ) -> None:
        if digits is not None and not 1 <= digits <= 15:
            raise InputError(f"digits must be from 1 to 15, not {digits}")
        self.spec, self.checks, self.timeout, self.progress = spec, checks, timeout, progress
        self.asked_digits, self.id, self.started = digits, uuid.uuid4().hex, time.monotonic()
        self.description = Description(name=spec.label[:200], version="")
        self.examined = Examined([], [])
        self.causes: dict[str, list[causes.Cause]] = {}
        self.suspects = Suspects()
        self.broken: str | None = None
        self.interrupted = False

    @property
    def digits(self) -> int:
        return self.asked_digits or self.description.digits or DEFAULT_DIGITS

    @contextmanager
    def running(self) -> Iterator[None]:
        """A block in which Ctrl-C ends the work, but not the campaign's record."""
        try:
            with interrupts.as_requests():
                yield
        except KeyboardInterrupt:
            self.interrupted = True
        finally:
            WORKBENCH.close()

    def unit(self, task: Callable[[Examiner], Result]) -> Unit[Result]:
        return Unit(self.id, self.spec, self.timeout, self.digits, task, self.suspects)

    def _report(
        self, activity: Literal["smoke test", "checking", "shrinking"], done: int, total: int
    ) -> None:
        interrupts.raise_if_requested()
        if self.progress:
            failures = len({e.outcome.case for e in self.examined.evidence if e.outcome.failed})
            name = self.spec.label
            self.progress(
                Progress(subject=name, activity=activity, done=done, total=total, failures=failures)
            )

    def describe(self) -> None:
        self.description = self.unit(lambda examiner: examiner.subject.describe())()

    def smoke_test(self) -> None:
        self._report("smoke test", 0, 1)
        self.describe()
        self.broken, examined = self.unit(smoke_test)()
        self.suspects = Suspects(examined.diagnosed)
        if self.broken:
            self.examined = examined

    def examine(
        self, workers: Workers, seed: int, share: float, seconds: float, levels: Sequence[Level]
    ) -> None:
        """Run rounds of batches: the first in full, and more while there are seconds left."""
        can, done, total = self.description.capabilities, 0, 0
        names = {check.name for check in self.checks}
        for round in count():
            work = list(batches(self.checks, can, share, seed, round, levels))
            total += sum(batch.cases for batch in work)
            for batch, result in zip(work, workers.results(map(self.unit, work)), strict=False):
                examined = result or _lost(CHECKS[batch.check], batch.cases, str(done))
                self.examined.extend(examined.concerning(names))
                done += batch.cases
                self._report("checking", done, total)
                if round and time.monotonic() - self.started > seconds:
                    return
            if not work or time.monotonic() - self.started > seconds:
                return

    def find_causes(self, workers: Workers) -> None:
        """Experiment on the failures of each symptom."""
        groups = symptoms.regrouped(self.examined, self.description, self.digits)
        self.causes = {key: causes.unexamined(key, items) for key, items in groups.items()}
        self.suspects = Suspects(self.suspects.names | self.examined.diagnosed, exhaustive=False)
        tasks = (partial(causes.causes, key=key, evidence=items) for key, items in groups.items())
        results = workers.results(map(self.unit, tasks))
        for done, key in enumerate(groups):
            self._report("shrinking", done, len(groups))
            if found := next(results):
                self.causes[key] = found

    def record(self, seed: int, profile: str) -> Run:
        if not self.causes:
            groups = symptoms.grouped(self.examined.evidence)
            self.causes = {key: causes.unexamined(key, items) for key, items in groups.items()}
        every = [cause for each in self.causes.values() for cause in each]
        merged = merging.merged(findings(every))
        ids = {
            (item.outcome.case, item.outcome.check): record.id
            for record, places in merged
            for place in places
            for item in every[place].cases
        }
        outcomes = {(outcome.case, outcome.check): outcome for outcome in self.examined.outcomes}
        graded = {o.case: o.regimes for o in outcomes.values() if o.verdict in GRADED}
        reached = Counter(name for regimes in graded.values() for name in regimes)
        names = {check.name for check in self.checks} | {name for _, name in outcomes}
        can = self.description.capabilities
        # Only a whole round of the check that poses the pairs is meant to cover them.
        covering = PROFILES.get(profile) == 1 and any(check.covers_pairs for check in self.checks)
        return Run(
            subject=self.spec.label,
            name=self.description.name,
            hardware=self.description.hardware,
            library=self.description.library,
            runtime=self.description.runtime,
            conventions=self.description.conventions,
            sources=self.description.sources,
            version=self.description.version or None,
            seed=seed,
            digits=self.digits,
            profile=profile,
            seconds=round(time.monotonic() - self.started, 1),
            checks=tuple(check.info for check in CHECKS.values() if check.name in names),
            outcomes=tuple(
                outcome.model_copy(update={"finding": ids[key]}) if key in ids else outcome
                for key, outcome in outcomes.items()
            ),
            findings=tuple(record for record, _ in merged),
            regimes={name: reached[name] for name in REGIMES},
            own_basis=can.matrices,
            uncovered=tuple(uncovered(can, outcomes.values()) if covering else ()),
            broken=self.broken,
            interrupted=self.interrupted,
        )
