"""Choosing λ: by a proof where there is one, and otherwise by a search."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from flint import arb

from exactgam.limits import MAX_SUBDIVISION_WORK, MAX_SURFACE_WORK
from exactgam.problem import Options
from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.linalg import Scalar
from exactgam.reference.fits.deviance import NoMinimiser
from exactgam.reference.model.normal_equations import Data
from exactgam.reference.selection.criteria import LIKELIHOODS
from exactgam.reference.selection.global_optimum import Curve
from exactgam.reference.selection.landscape import Lambdas, Landscape
from exactgam.reference.selection.local_search import Point, Search, exp
from exactgam.reference.selection.targets import Targets
from exactgam.result import Value

if TYPE_CHECKING:
    from exactgam.reference.selection.branch_and_bound import Surface

Scope = Literal["global", "local"]

_GLOBAL = "λ is the proven global minimum of {name} on [0, ∞]"
_LOCAL = "λ is the best local minimum of {name} that a search found; it is not proven to be global"
_NEARBY = "λ is where {name} stops falling from the given λ; it is local, and not proven"
_FALLING = "a local search for the least {name} ran off towards λ = 0, and found no minimum"
_PERFECT = "the unpenalised functions fit the response exactly, so every λ gives the same fit"
_TARGETS = "λ is proven to give each term its target EDF"
_NEAR_TARGETS = "λ gives each term its target EDF to about 12 digits"
_BESIDE_TARGETS = "the other λ are a local minimum of {name} that a search found"
_WITHIN = "{name} at λ is proven to be within {size} of its global minimum"
_MOST_TURNS = 100
_MOST_BOUNDED = 3


@dataclass(frozen=True)
class Optimum:
    """The best λ by a criterion, and the value there. `message` says what is proven.

    A λ is an `Enclosure`, a `Fraction` or `math.inf`. A global optimum at λ = 0 has the criterion's
    limit as its value, which for REML may be `-math.inf`. No λ does better than `lower_bound`.
    """

    lambdas: list[Value]
    value: Value
    scope: Scope
    message: str
    lower_bound: Value = None


def as_ball(value: Scalar | float | None) -> Scalar | float | None:
    return value if value is None or isinstance(value, float) else arb(value)


class Chooser:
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
        everything = len(self.free) == len(self.given)
        self.provable = everything and data.problem.least_squares and self.name != "loocv"
        """Whether the criterion is a function of polynomials in the λ, as the proofs need."""
        self._found: dict[Hashable, Lambdas] = {}
        self._bounds: dict[Hashable, tuple[Lambdas, Surface, float] | None] = {}

    def _with_free(self, lam: Fraction | float | arb) -> Lambdas:
        return [lam if k in self.free else given for k, given in enumerate(self.given)]

    @cached_property
    def _perfect(self) -> bool:
        return self.landscape.interpolates(self._with_free(1))

    @cached_property
    def curve(self) -> Curve | None:
        """The criterion along λ, where one value serves all penalties of a least squares model."""
        if not (self.provable and self.landscape.exact and len(self.groups) == 1):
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
        return None if jumps else as_ball(criteria.value(self.name))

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

    def _bounded(self, found: Lambdas, effort: float) -> tuple[Lambdas, "Surface", float] | None:
        """The best λ and a level that no λ goes below, within this share of the limits on work."""
        landscape, search, count = self.landscape, self._search, len(self.given)
        if not (self.provable and len(self.groups) == count <= _MOST_BOUNDED):
            return None
        from exactgam.reference.selection.branch_and_bound import Surface

        if landscape.data.design.size**3 > effort * MAX_SURFACE_WORK:
            return None
        if (surface := Surface(landscape, self.name)).work > effort * MAX_SURFACE_WORK:
            return None
        best = search.point(found)

        def level() -> float:
            value = self.value(search.lambdas(best))
            return math.inf if value is None else float(surface.level(value))

        def improve(corner: Point) -> float:
            nonlocal best
            best = min(
                best, search.polish(search.descend(search.within_range(corner))), key=search.value
            )
            return level()

        try:
            lower = surface.lower_bound(level(), improve, effort * MAX_SUBDIVISION_WORK)
        except (Undecided, FloatingPointError):
            return None
        return found if best == search.point(found) else search.lambdas(best), surface, lower

    def _proven(self, found: Lambdas, effort: float) -> Optimum | None:
        """The optimum with a lower bound on the criterion at every λ, where one can be proven."""
        if (key := tuple(found)) not in self._bounds:
            self._bounds[key] = self._bounded(found, effort)
        if not (bounded := self._bounds[key]) or (value := self.value(bounded[0])) is None:
            return None
        best, surface, lower = bounded
        if not math.isfinite(excess := float((surface.level(value) - lower).upper())):
            return None
        near = excess <= surface.tolerance
        size = f"{surface.tolerance if near else 1.1 * excess:.2g}"
        size += "" if surface.likelihood else ", on a log scale,"
        message = (_WITHIN if near else f"{_LOCAL}, but {_WITHIN}").format(
            name=self.name, size=size
        )
        scope: Scope = "global" if near else "local"
        return Optimum(list(best), value, scope, message, surface.value(lower))

    def optimum(
        self, starts: Sequence[Lambdas] = (), nearby: bool = False, effort: float = 0
    ) -> Optimum:
        """The global optimum if it can be proven, or the best that searches from `starts` find.

        `effort` is the share of the limits on work that branch and bound may take.
        """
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
                value = as_ball(value)
                return Optimum(list(self._with_free(lam)), value, "global", message, value)
        if (key := (tuple(map(tuple, starts)), nearby)) not in self._found:
            search, points = self._search, list(map(self._search.point, starts))
            ends = map(search.descend, points) if nearby else [search.explore(points)]
            self._found[key] = self._settle(search, min(ends, key=search.value))
        best = self._best(starts, self._found[key])
        if effort and not nearby and (proven := self._proven(best, effort)):
            return proven
        message = _FALLING if self._search.runs_off(best) else _NEARBY if nearby else _LOCAL
        return self._at(best, "local", message)


def rounded(lam: Fraction | float | arb) -> Fraction | float:
    """λ to 17 digits, if it is a ball."""
    if not isinstance(lam, arb):
        return lam
    if lam.rel_accuracy_bits() < 64:
        raise Imprecise
    return Fraction(lam.mid().str(17, radius=False))
