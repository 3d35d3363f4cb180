"""The referee for λ: the criteria at any λ, the optimum, and the gap between the two."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import MAX_PREC, Decimal, localcontext
from functools import cached_property
from typing import Any, Literal, get_args

from flint import arb

from exactgam.errors import InputError
from exactgam.problem import Criterion, Problem
from exactgam.reference.arithmetic.balls import Undecided, certified
from exactgam.reference.arithmetic.linalg import is_zero
from exactgam.reference.fits.deviance import NoMinimiser
from exactgam.reference.model.normal_equations import Data
from exactgam.reference.selection.criteria import Lambdas, Landscape
from exactgam.reference.selection.global_optimum import Curve
from exactgam.reference.selection.local_search import Search
from exactgam.result import Enclosure, Value
from exactgam.values.schema import suggestion

Scope = Literal["global", "local"]

_GLOBAL = "λ is the proven global minimum of {name} on [0, ∞]"
_LOCAL = "λ is the best local minimum of {name} that a search found; it is not proven to be global"
_NEARBY = "λ is where {name} stops falling from the given λ; it is local, and not proven"
_FALLING = "a local search for the least {name} ran off towards λ = 0, and found no minimum"
_PERFECT = "the unpenalised functions fit the response exactly, so every λ gives the same fit"


@dataclass(frozen=True)
class Score:
    """A criterion's value, and its derivative by each log λ. Both are None if it has no value."""

    value: Value
    gradient: list[Value] | None


@dataclass(frozen=True)
class Scores:
    """The criteria at a problem's λ, with the scale φ at which REML is least."""

    gcv: Score
    ubre: Score
    reml: Score
    reml_scale: Value


@dataclass(frozen=True)
class Optimum:
    """The best λ by a criterion, and the value there. `message` says what is proven.

    A λ is an `Enclosure`, a `Fraction` or `math.inf`. A global optimum at λ = 0 has the criterion's
    limit as its value, which for REML may be `-math.inf`.
    """

    lambdas: list[Value]
    value: Value
    scope: Scope
    message: str


@dataclass(frozen=True)
class Gap:
    """The criterion at a problem's λ, less that at `optimum`.

    Where the optimum is global this encloses the true gap. Where it is local, `gap.low` is still a
    proven lower bound on the true gap, since `optimum.lambdas` does that much better.
    """

    value: Value
    optimum: Optimum
    gap: Value


def _ball(value: Any) -> Any:
    return value if value is None or isinstance(value, float) else arb(value)


class Referee:
    """One criterion on one problem. Its answers are in balls, at the current precision."""

    def __init__(self, data: Data, criterion: Criterion) -> None:
        if criterion not in (known := get_args(Criterion)):
            raise InputError(f"no criterion {criterion!r:.40}: {suggestion(criterion, known)}")
        self.landscape, self.count = Landscape(data), len(data.omegas)
        self.name, self.shared = criterion.removesuffix("_per_term"), criterion == "gcv"
        self._found: dict[Any, list[Any]] = {}

    @cached_property
    def _perfect(self) -> bool:
        return self.landscape.interpolates([1] * self.count)

    @cached_property
    def curve(self) -> Curve | None:
        """The criterion along λ, if there is only one λ and the model is Gaussian."""
        single = self.count == 1 or (self.shared and self.count)
        if not single or self.landscape.data.problem.family != "gaussian" or self._perfect:
            return None
        return Curve(self.landscape, self.name)

    @cached_property
    def _search(self) -> Search:
        return Search(self.landscape, self.name, self.shared)

    def value(self, lambdas: Lambdas) -> Any:
        """The criterion at these λ. At λ = 0 it is the limit, and None where that is not known."""
        if self.curve and not any(lambdas):
            return self.curve.at_zero()
        criteria = self.landscape.at(lambdas)
        return None if self.name == "reml" and 0 in lambdas else _ball(getattr(criteria, self.name))

    def _at(self, lambdas: Lambdas, scope: Scope, message: str) -> Optimum:
        return Optimum(list(lambdas), self.value(lambdas), scope, message.format(name=self.name))

    def _best(self, rivals: Sequence[Lambdas], found: Lambdas) -> Lambdas:
        """The search moves in doubles, so a λ that it started from may still be the better."""
        best, least = found, self.value(found)
        for rival in rivals:
            try:
                value = self.value(rival)
            except NoMinimiser:
                continue
            if value is not None and (least is None or not value > least):
                best, least = rival, value
        return best

    def optimum(self, starts: Sequence[Lambdas] = (), nearby: bool = False) -> Optimum:
        """The global optimum if it can be proven, or the best that searches from `starts` find."""
        if self._perfect or not self.count:
            message = _PERFECT if self.count else "the model has no λ to choose"
            return self._at([math.inf] * self.count, "global", message)
        if self.curve and not nearby:
            try:
                lam, value = self.curve.minimum()
            except Undecided:
                self.curve = None
            else:
                message = _GLOBAL.format(name=self.name)
                return Optimum([lam] * self.count, _ball(value), "global", message)
        if (key := (tuple(map(tuple, starts)), nearby)) not in self._found:
            search, points = self._search, list(map(self._search.point, starts))
            ends = map(search.descend, points) if nearby else [search.explore(points)]
            self._found[key] = search.lambdas(min(ends, key=search.value))
        best = self._best(starts, self._found[key])
        message = _FALLING if self._search.runs_off(best) else _NEARBY if nearby else _LOCAL
        return self._at(best, "local", message)


def criteria(problem: Problem, *, digits: int = 30) -> Scores:
    """GCV, UBRE and REML at the problem's λ, with their gradients in log λ, as enclosures."""
    landscape = Landscape(Data(problem))

    def scores() -> Scores:
        at = landscape.at(problem.lambdas)
        each = (
            Score(_ball(getattr(at, name)), getattr(at, f"{name}_gradient"))
            for name in ("gcv", "ubre", "reml")
        )
        return Scores(next(each), next(each), next(each), _ball(at.reml_scale))

    answer: Scores = certified(scores, digits, landscape.data.design.size)
    return answer


def optimum(problem: Problem, criterion: Criterion, *, digits: int = 30) -> Optimum:
    """The λ that minimise a criterion: proven global for one λ in a Gaussian model, else local."""
    data = Data(problem)
    answer: Optimum = certified(Referee(data, criterion).optimum, digits, data.design.size)
    return answer


def gap(
    problem: Problem,
    criterion: Criterion,
    *,
    rivals: Iterable[Iterable[Any]] = (),
    nearby: bool = False,
    digits: int = 30,
) -> Gap:
    """How far the criterion at the problem's λ is above its optimum.

    `rivals` are other λ to search from. With `nearby` the search only goes downhill from the
    problem's λ and from those, so it finds no gap at a local minimum.
    """
    data = Data(problem)
    referee = Referee(data, criterion)
    starts = [problem.lambdas, *(problem.with_lambdas(rival).lambdas for rival in rivals)]
    if referee.shared:
        starts = [_shared(data, lambdas) for lambdas in starts]

    def both() -> tuple[Any, Optimum]:
        return referee.value(starts[0]), referee.optimum(starts, nearby)

    value, best = certified(both, digits, data.design.size)
    return Gap(value, best, _difference(value, best.value))


def _shared(data: Data, lambdas: Lambdas) -> tuple[Any, ...]:
    """The one λ, for every penalty. That of a penalty which is zero does not count."""
    pairs = zip(lambdas, data.omegas, strict=True)
    values = {lam for lam, omega in pairs if not is_zero(omega.matrix)}
    if len(values) > 1:
        raise InputError("gcv shares one λ between all penalties: for several, use gcv_per_term")
    return (*(values or [1]),) * len(lambdas)


def _difference(a: Value, b: Value) -> Value:
    if a is None or b is None:
        return None
    if isinstance(a, float) or isinstance(b, float):
        return Enclosure(Decimal(0), Decimal(0)) if a == b else float(a) - float(b)
    with localcontext(prec=MAX_PREC):
        return Enclosure(a.mid - b.mid, a.rad + b.rad)
