"""What a conformance run found, as records that are saved to JSON and read back."""

from collections import Counter
from typing import Any, Literal, get_args

from pydantic import ConfigDict

from exactgam.conformance.subjects.protocol import Snippet
from exactgam.problem import Problem
from exactgam.values.schema import Record

Verdict = Literal[
    "pass", "wrong", "convention", "refused", "crashed", "timeout", "unsupported", "undecided"
]
Stage = Literal[
    "basis",
    "penalty",
    "solve",
    "prediction",
    "edf",
    "covariance",
    "criteria",
    "selection",
    "families",
    "convergence",
]
Group = Literal["agreement", "uniqueness", "certificates", "concurvity", "invariance", "honesty"]
Level = Literal["everyday", "hard", "extreme"]

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
STAGES: tuple[Stage, ...] = get_args(Stage)
"""In order: a fault at one stage spoils the later ones, so a report names the first."""
GROUPS: tuple[Group, ...] = get_args(Group)
LEVELS: tuple[Level, ...] = get_args(Level)
"""From the data that an analyst has to the limits of doubles."""

FAILING: frozenset[Verdict] = frozenset({"wrong", "crashed", "timeout"})
GRADED: frozenset[Verdict] = frozenset({"pass", "wrong", "convention"})
"""The verdicts in which an answer was compared with the truth and judged."""


def rank(name: Level | None) -> int:
    """0 for the most ordinary level."""
    return LEVELS.index(name or "hard")


class _Saved(Record):
    # A subject's NaN is evidence, so it is kept, as the JSON string "NaN".
    model_config = ConfigDict(ser_json_inf_nan="strings")


class CheckInfo(_Saved):
    """A check, with the property that it holds a subject to."""

    name: str
    stage: Stage
    group: Group
    summary: str


class Outcome(_Saved):
    """The verdict of one check on one case.

    - `case`: a hash of the problem, so that equal ids mean equal problems in any run
    - `failed`: whether it fails the run, as a refusal by one of our own engines also does
    - `digits`: −log₁₀(error / scale), from 0 to 16, where numbers were compared
    - `lam`: the largest finite λ of the problem that was solved
    - `condition`: about log₁₀ cond(H) on its range. It is for plots, and excuses no error.
    - `level`: how ordinary the problem is. Reports of format 1 have none.
    - `finding`: the `id` of the finding that this outcome belongs to
    - `message`: what went wrong or, for `undecided`, why nothing could be decided
    """

    case: str
    check: str
    stage: Stage
    group: Group
    verdict: Verdict
    failed: bool = False
    digits: float | None = None
    regimes: tuple[str, ...] = ()
    lam: float | None = None
    condition: float | None = None
    level: Level | None = None
    finding: str | None = None
    message: str | None = None


class Comparison(_Saved):
    """The right values of one quantity, rounded to doubles, beside the subject's.

    A scalar is one entry, per-term lists are joined end to end, and None is an undetermined value.
    `worst` indexes the entry that is furthest past its allowed error. The greatest error is also
    given as a `share` of the quantity's scale and, where the fit has them, in `standard_errors`.

    For a choice of λ the quantity is its criterion. `lambdas` and `edf` are then those of the
    subject's choice and of the better one, and `standard_errors` is how far apart their fits are.
    """

    quantity: str
    exact: tuple[float | None, ...]
    got: tuple[float | None, ...]
    allowed: tuple[float, ...]
    worst: int = 0
    digits: float | None = None
    share: float | None = None
    standard_errors: float | None = None
    lambdas: tuple[tuple[float, ...], tuple[float, ...]] | None = None
    edf: tuple[float, float] | None = None

    @property
    def in_errors(self) -> float | None:
        """`standard_errors`, unless so many say only that the right fit has almost no residuals."""
        return self.standard_errors if (self.standard_errors or 0) < 1e4 else None


class Diagnosis(_Saved):
    """The named other problem that the subject really solves, and to how many digits."""

    name: str
    summary: str
    digits: float
    declared: bool = False


class Finding(_Saved):
    """Every outcome with one cause, shown on the smallest problem found that has it.

    - `id`: names the cause, such as `wrong:fitted:wide` or `wrong:ridge`
    - `check`, `stage`: the first that fail on `problem`
    - `topic`: the result key or property that failed
    - `problem`: the content of a problem file, options included, that `exactgam solve` replays
    - `level`: that of `problem`
    - `grown`: the same finding where it does most harm on the most ordinary problems found
    - `threshold`: the size from which a feature matters on `problem`, in words
    - `regimes`: the features that the problem kept when it was shrunk
    - `blamed`: those of them without which the fault was seen to go
    - `settled`: false if the problem kept features, and the experiments could blame none
    - `follows`: the subject's named faults that it could not be told apart from
    - `also`: the other symptoms of the same cause, each as a finding. `cases` counts theirs too.
    - `outside_contract`: where the library documents that it is unreliable for such input
    - `comparisons`: the failing quantity first, then the fitted values if they are another
    - `terms`: the terms that the subject reported, at which it was graded
    - `failed`: false for a declared convention, and for a third party's refusal
    """

    id: str
    title: str
    verdict: Verdict
    failed: bool
    check: str
    stage: Stage
    group: Group
    cases: tuple[str, ...]
    problem: dict[str, Any]
    regimes: tuple[str, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    diagnosis: Diagnosis | None = None
    message: str | None = None
    terms: tuple[dict[str, Any], ...] | None = None
    warnings: tuple[str, ...] = ()
    snippet: Snippet | None = None
    topic: str = ""
    level: Level | None = None
    threshold: str | None = None
    grown: "Finding | None" = None
    blamed: tuple[str, ...] = ()
    settled: bool = True
    follows: tuple[str, ...] = ()
    also: "tuple[Finding, ...]" = ()
    outside_contract: str | None = None

    def graded(self) -> Problem:
        """The problem at the terms that the subject said it used."""
        posed = Problem.parse(self.problem)
        if self.terms is None:
            return posed
        # Where the choice of λ is at fault, the right answer is a choice too.
        options = posed.options if self.stage == "selection" else None
        used = posed.replace(terms=self.terms, options=options)
        return posed if used.terms == posed.terms else used


class Run(_Saved):
    """One subject's run.

    - `subject`: how it was named to us; `name`, `hardware` and `conventions` are its own words
    - `library`: what it is a variant of; `runtime`: its language and what it was run with
    - `sources`: for each convention, where the library documents it
    - `own_basis`: it brings its own matrices, so its basis is taken on trust
    - `uncovered`: the pairs of its features that no graded case had
    - `checks`: every check that was asked for, in stage order, graded or not
    - `regimes`: for every regime, how many graded cases reached it
    - `broken`: why the smoke test found the adapter, not the library, at fault
    - `interrupted`: the run was stopped early, and holds what was finished
    """

    subject: str
    name: str | None = None
    version: str | None = None
    hardware: str | None = None
    library: str | None = None
    runtime: str | None = None
    conventions: tuple[str, ...] = ()
    sources: dict[str, str] = {}  # noqa: RUF012
    seed: int
    digits: int
    profile: str
    seconds: float = 0.0
    checks: tuple[CheckInfo, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    findings: tuple[Finding, ...] = ()
    regimes: dict[str, int] = {}  # noqa: RUF012
    own_basis: bool = False
    uncovered: tuple[str, ...] = ()
    broken: str | None = None
    interrupted: bool = False

    @property
    def cases(self) -> int:
        """The number of distinct problems that were posed."""
        return len({outcome.case for outcome in self.outcomes})

    @property
    def graded(self) -> bool:
        """Whether any answer was judged at all."""
        return any(outcome.verdict in GRADED for outcome in self.outcomes)

    @property
    def graded_cases(self) -> int:
        """The number of cases that were judged, with no verdict left undecided."""
        judged = {o.case for o in self.outcomes if o.verdict in GRADED or o.failed}
        return len(judged - {o.case for o in self.outcomes if o.verdict == "undecided"})

    @property
    def conclusive(self) -> bool:
        """Whether at least half of the cases that the subject supports were graded."""
        supported = {o.case for o in self.outcomes if o.verdict != "unsupported"}
        return self.graded and 2 * self.graded_cases >= len(supported)

    @property
    def undecided(self) -> dict[str, int]:
        """The number of cases that were left undecided for each reason, the commonest first."""
        reasons = {
            (o.case, (o.message or "no reason was recorded").partition(": ")[0]): None
            for o in self.outcomes
            if o.verdict == "undecided"
        }
        return dict(Counter(reason for _, reason in reasons).most_common())

    @property
    def passed(self) -> bool:
        """Whether the run finished and is conclusive, and nothing failed."""
        failed = any(outcome.failed for outcome in self.outcomes)
        return self.conclusive and not (failed or self.broken or self.interrupted)

    @property
    def first_failing_stage(self) -> Stage | None:
        """The earliest stage with a failure."""
        failing = {outcome.stage for outcome in self.outcomes if outcome.failed}
        return next((stage for stage in STAGES if stage in failing), None)

    def counts(self, check: str | None = None, group: Group | None = None) -> Counter[Verdict]:
        """How often each verdict was given: in all, in one check, or in one group."""
        return Counter(
            outcome.verdict
            for outcome in self.outcomes
            if check in (None, outcome.check) and group in (None, outcome.group)
        )


class Progress(Record):
    """How far a run has come. `total` may grow as findings appear."""

    subject: str
    activity: Literal["smoke test", "checking", "shrinking"]
    done: int
    total: int
    failures: int = 0
