"""The referee for λ: the criteria at any λ, the optimum, and the gap between the two."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from functools import cached_property
from typing import Literal, get_args

from flint import arb

from exactgam.errors import InputError
from exactgam.problem import Criterion, Options, Problem
from exactgam.reference.arithmetic.balls import Imprecise, Undecided, certified
from exactgam.reference.arithmetic.linalg import Scalar, nonzeros
from exactgam.reference.fits.deviance import NoMinimiser
from exactgam.reference.model.normal_equations import Data
from exactgam.reference.selection.criteria import LIKELIHOODS, Criteria
from exactgam.reference.selection.global_optimum import Curve
from exactgam.reference.selection.landscape import Lambdas, Landscape
from exactgam.reference.selection.local_search import Point, Search, exp
from exactgam.reference.selection.targets import Targets
from exactgam.result import Enclosure, Value
from exactgam.values.schema import suggestion

Scope = Literal["global", "local"]

_GLOBAL = "λ is the proven global minimum of {name} on [0, ∞]"
_LOCAL = "λ is the best local minimum of {name} that a search found; it is not proven to be global"
_NEARBY = "λ is where {name} stops falling from the given λ; it is local, and not proven"
_FALLING = "a local search for the least {name} ran off towards λ = 0, and found no minimum"
_PERFECT = "the unpenalised functions fit the response exactly, so every λ gives the same fit"
_TARGETS = "λ is proven to give each term its target EDF"
_NEAR_TARGETS = "λ gives each term its target EDF to about 12 digits"
_BESIDE_TARGETS = "the other λ are a local minimum of {name} that a search found"
_MOST_TURNS = 100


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
    ml: Score
    loocv: Score | None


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


def _ball(value: Scalar | float | None) -> Scalar | float | None:
    return value if value is None or isinstance(value, float) else arb(value)


class Referee:
    """One way of choosing λ for one problem. Its answers are in balls, at the current precision."""

    def __init__(self, data: Data, options: Options) -> None:
        options.check_selection(data.problem)
        self.landscape, self.given = Landscape(data, options), data.problem.lambdas
        self.name = (options.select or self.landscape.estimator).removesuffix("_per_term")
        self.targets = Targets(self.landscape, options.target_edf or ())
        held = {*(options.fixed or ()), *self.targets.places}
        self.free = [k for k in range(len(self.given)) if options.select and k not in held]
        self.shared = options.select == "gcv"
        self.groups = [self.free] if self.shared and self.free else [[k] for k in self.free]
        self._found: dict[Hashable, Lambdas] = {}

    def _with_free(self, lam: Fraction | float | arb) -> Lambdas:
        return [lam if k in self.free else given for k, given in enumerate(self.given)]

    @cached_property
    def _perfect(self) -> bool:
        return self.landscape.interpolates(self._with_free(1))

    @cached_property
    def curve(self) -> Curve | None:
        """The criterion along λ, where one value serves all penalties of a least squares model."""
        single = (
            self.landscape.exact and len(self.groups) == 1 and len(self.free) == len(self.given)
        )
        if not (single and self.landscape.data.problem.least_squares) or self.name == "loocv":
            return None
        return None if self._perfect else Curve(self.landscape, self.name)

    @cached_property
    def _search(self) -> Search:
        return Search(self.landscape, self.name, self.groups, self.given)

    def value(self, lambdas: Lambdas) -> Scalar | float | None:
        """The criterion at these λ. At λ = 0 it is the limit, and None where that is not known."""
        if self.curve and not any(lambdas):
            return self.curve.at_zero()
        criteria = self.landscape.at(lambdas)
        jumps = self.name in LIKELIHOODS and any(lambdas[k] == 0 for k in self.free)
        return None if jumps else _ball(criteria.value(self.name))

    def _at(self, lambdas: Lambdas, scope: Scope, message: str) -> Optimum:
        return Optimum(list(lambdas), self.value(lambdas), scope, message.format(name=self.name))

    def _best(self, rivals: Sequence[Lambdas], found: Lambdas) -> Lambdas:
        """The search moves in doubles, so a λ that it started from may still be the better."""
        best, least = found, self.value(found) if rivals else None
        for rival in rivals:
            try:
                value = self.value(rival)
            except NoMinimiser:
                continue
            if value is not None and (least is None or not value > least):
                best, least = rival, value
        return best

    def _settle(self, search: Search, point: Point) -> Lambdas:
        if self.landscape.axis:
            self.landscape.start = arb(point[-1])
        return search.lambdas(point)

    def _meet_targets(self) -> Lambdas:
        """The targets' λ and all else that is chosen take turns, until neither moves."""
        landscape, places = self.landscape, self.targets.places
        if not (self.free or landscape.axis):
            return self.targets.meet(self.given)
        if "targets" not in self._found:
            lambdas: Lambdas = [
                exp(landscape.centres[k]) if k in self.free else lam
                for k, lam in enumerate(self.given)
            ]
            for turn in range(_MOST_TURNS):
                parameter = landscape.axis and landscape.axis.value(landscape.start.mid())
                met = list(map(rounded, self.targets.meet(lambdas, parameter)))
                if turn and all(math.isclose(met[k], lambdas[k], rel_tol=1e-12) for k in places):
                    break
                search = Search(landscape, self.name, self.groups, met)
                start = search.point(met)
                again = turn or not self.free
                end = search.polish(search.descend(start)) if again else search.explore([start])
                lambdas = self._settle(search, end)
            else:
                raise Undecided(f"the target EDFs and {self.name} did not settle on the same λ")
            self._found["targets"] = met
        found = self._found["targets"]
        return found if landscape.axis else self.targets.meet(found)

    def optimum(self, starts: Sequence[Lambdas] = (), nearby: bool = False) -> Optimum:
        """The global optimum if it can be proven, or the best that searches from `starts` find."""
        if self.targets.places:
            notes = [_NEAR_TARGETS if self.landscape.axis else _TARGETS]
            message = "; ".join(notes + [_BESIDE_TARGETS] * bool(self.free))
            return self._at(self._meet_targets(), "local", message)
        if self._perfect or not self.free:
            message = _PERFECT if self.free else "the model has no λ to choose"
            return self._at(self._with_free(math.inf), "global", message)
        if self.curve and not nearby:
            try:
                lam, value = self.curve.minimum()
            except Undecided:
                self.curve = None
            else:
                message = _GLOBAL.format(name=self.name)
                return Optimum(list(self._with_free(lam)), _ball(value), "global", message)
        if (key := (tuple(map(tuple, starts)), nearby)) not in self._found:
            search, points = self._search, list(map(self._search.point, starts))
            ends = map(search.descend, points) if nearby else [search.explore(points)]
            self._found[key] = self._settle(search, min(ends, key=search.value))
        best = self._best(starts, self._found[key])
        message = _FALLING if self._search.runs_off(best) else _NEARBY if nearby else _LOCAL
        return self._at(best, "local", message)


def rounded(lam: Fraction | float | arb) -> Fraction | float:
    """λ to 17 digits, if it is a ball."""
    if not isinstance(lam, arb):
        return lam
    if lam.rel_accuracy_bits() < 64:
        raise Imprecise
    return Fraction(lam.mid().str(17, radius=False))


def _selecting(problem: Problem, criterion: Criterion) -> Options:
    """The problem's own `gamma`, `fixed` and `target_edf`, with this criterion."""
    if criterion not in (known := get_args(Criterion)):
        raise InputError(f"no criterion {criterion!r:.40}: {suggestion(criterion, known)}")
    return (problem.options or Options()).replace(select=criterion)


def criteria(problem: Problem, *, loocv: bool = False, digits: int = 30) -> Scores:
    """GCV, UBRE, REML and ML at the problem's λ, with their gradients in log λ, as enclosures.

    `loocv` asks for leave-one-out CV too, which costs a pass over the rows. `gamma` is taken from
    the problem's options. ML estimates a family's parameter for itself, and REML for the others.

    >>> data = {"x": [0, 1, 2, 3], "y": [1, 3, 2, 6]}
    >>> term = {"basis": "natural", "x": "x", "lambda": 1}
    >>> problem = Problem.parse({"data": data, "response": "y", "terms": [term]})
    >>> round(float(criteria(problem).gcv.value), 4)
    4.8889
    """
    data = Data(problem)
    usual, by_ml = (Landscape(data, _selecting(problem, name)) for name in ("reml", "ml"))

    def score(at: Criteria, name: str) -> Score:
        return Score(_ball(at.value(name)), at.gradient(name))

    def scores() -> Scores:
        at = usual.at(problem.lambdas)
        return Scores(
            gcv=score(at, "gcv"),
            ubre=score(at, "ubre"),
            reml=score(at, "reml"),
            reml_scale=_ball(at.scale("reml")),
            ml=score(by_ml.at(problem.lambdas) if by_ml.axis else at, "ml"),
            loocv=score(at, "loocv") if loocv else None,
        )

    answer: Scores = certified(scores, digits, data.design.size)
    return answer


def optimum(problem: Problem, criterion: Criterion, *, digits: int = 30) -> Optimum:
    """The λ that minimise a criterion: proven global for one λ under least squares, else local.

    >>> data = {"x": [0, 1, 2, 3, 4, 5], "y": [0, 3, 5, 5, 4, 0]}
    >>> term = {"basis": "natural", "x": "x", "lambda": 1}
    >>> optimum(Problem.parse({"data": data, "response": "y", "terms": [term]}), "reml").scope
    'global'
    """
    data = Data(problem)
    referee = Referee(data, _selecting(problem, criterion))
    answer: Optimum = certified(referee.optimum, digits, data.design.size)
    return answer


def gap(
    problem: Problem,
    criterion: Criterion,
    *,
    rivals: Iterable[Iterable[Fraction | float]] = (),
    nearby: bool = False,
    digits: int = 30,
) -> Gap:
    """How far the criterion at the problem's λ is above its optimum.

    `rivals` are other λ to search from. With `nearby` the search only goes downhill from the
    problem's λ and from those, so it finds no gap at a local minimum.

    >>> data = {"x": [0, 1, 2, 3, 4, 5], "y": [0, 3, 5, 5, 4, 0]}
    >>> term = {"basis": "natural", "x": "x", "lambda": 1000}
    >>> gap(Problem.parse({"data": data, "response": "y", "terms": [term]}), "reml").gap.low > 1
    True
    """
    data = Data(problem)
    referee = Referee(data, _selecting(problem, criterion))
    starts: list[Lambdas] = [problem.lambdas]
    starts += [problem.with_lambdas(rival).lambdas for rival in rivals]
    if referee.shared:
        starts = [_shared(referee, lambdas) for lambdas in starts]

    def both() -> tuple[Value, Optimum]:
        return referee.value(starts[0]), referee.optimum(starts, nearby)

    value, best = certified(both, digits, data.design.size)
    return Gap(value, best, _difference(value, best.value))


def _shared(referee: Referee, lambdas: Lambdas) -> Lambdas:
    """The one value of the λ that gcv chooses. That of a penalty which is zero does not count."""
    values = {lambdas[k] for k in referee.free if nonzeros(referee.landscape.omegas[k])}
    if len(values) > 1:
        raise InputError("gcv shares one λ between all penalties: for several, use gcv_per_term")
    value = values.pop() if values else 1
    return [value if k in referee.free else lam for k, lam in enumerate(lambdas)]


def _difference(a: Value, b: Value) -> Value:
    if a is None or b is None:
        return None
    if isinstance(a, float) or isinstance(b, float):
        return Enclosure(Decimal(0), Decimal(0)) if a == b else float(a) - float(b)
    with localcontext(prec=MAX_PREC):
        return Enclosure(a.mid - b.mid, a.rad + b.rad)
