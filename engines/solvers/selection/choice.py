"""Which λ are to be chosen and how, and the function that chooses them."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from exactgam.engines.arithmetic.arrays import Flags, Floats
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.objective import Objective
from exactgam.engines.solvers.sample import draw
from exactgam.engines.solvers.selection.criteria import Score
from exactgam.engines.solvers.selection.sampled import optimise_on
from exactgam.engines.solvers.selection.scale import FINE
from exactgam.engines.solvers.selection.scan import optimise
from exactgam.engines.solvers.selection.search import MAX_STEPS, Search
from exactgam.engines.solvers.selection.targets import Target, match
from exactgam.errors import InputError
from exactgam.problem import Criterion, Model, Options


@dataclass(frozen=True)
class Choice:
    """How λ is chosen. `criterion`, `gamma` and `fixed` are as in `Options`.

    `targets` pairs a term's position with the EDF that it is to have. With `df`, no criterion is
    used: the λ that are free keep the ratios that they have in the model, and give that total EDF.
    """

    criterion: Criterion = "reml"
    df: float | None = None
    fixed: frozenset[int] = frozenset()
    gamma: float = 1.0
    targets: tuple[tuple[int, float], ...] = ()

    @classmethod
    def of(cls, model: Model, options: Options | None) -> Self | None:
        """What the options ask for, or None if there is nothing to choose or estimate."""
        options = options or Options()
        if not (options.select or options.target_edf or model.estimates_parameter):
            return None
        options.check_selection(model)
        fixed = (options.fixed or ()) if options.select else range(len(model.lambdas))
        targets = tuple((target.term, float(target.edf)) for target in options.target_edf or ())
        return cls(
            options.select or "reml", None, frozenset(fixed), float(options.gamma or 1), targets
        )

    def targeted(self, model: Model) -> list[int]:
        """The position in `Model.lambdas` of each target's λ."""
        own = (
            {placed.term: placed.lambda_index for placed in model.penalties} if self.targets else {}
        )
        return [own[term] for term, _ in self.targets]

    def prepare(self, model: Model) -> Model:
        """The model with no λ of 0 or ∞ among those to be chosen: these would alter its basis."""
        kept = self.fixed.difference(self.targeted(model))
        given = list(enumerate(model.lambdas))
        ratios = self.df is not None
        new = [lam if k in kept or (ratios and 0 < lam < math.inf) else 1 for k, lam in given]
        return model if new == [lam for _, lam in given] else model.with_lambdas(new)

    def score(self, objective: Objective) -> Score:
        """The criterion for these rows."""
        known = objective.model.distribution.known_scale
        floor = 1e-30 * objective.first.deviance + 1e-150
        return Score(self.criterion, objective.n, known, self.gamma, floor)


class Chosen(NamedTuple):
    """Every λ, and which of them `changed`. The criterion chose those that are `selected`.

    If the search ran to separation, the criterion has no minimum and the λ are where it stopped.
    """

    lambdas: Floats
    changed: Flags
    selected: Flags
    separated: bool


def _settle_parameter(search: Search) -> None:
    """With λ held, go on to where the slope in τ vanishes, past what the values can resolve."""
    here = search.evaluate(search.start)
    curvature = search.exact_hessian(here)[0, 0]
    for _ in range(5):
        slope = here.jet.gradient[0]
        x = search.inside(here.x - slope / curvature)
        if not (curvature > 0 and 1e-13 < abs(x - here.x)[0] < 0.01):
            return
        there = search.attempt(x, True, here)
        if there is None or not abs(there.jet.gradient[0]) < abs(slope):
            search.resume(here)
            return
        here = there


def _targets(objective: Objective, choice: Choice, lambdas: Floats, free: Flags) -> list[Target]:
    coordinates, model = objective.coordinates, objective.model
    targets = [
        Target(f"{model.terms[j].label} ", coordinates.columns[j], edf, coordinates.penalties[k])
        for (j, edf), k in zip(choice.targets, choice.targeted(model), strict=True)
    ]
    if choice.df is not None and free.any():
        targets.append(Target("", slice(None), choice.df, (lambdas * free) @ coordinates.penalties))
    return targets


def choose(objective: Objective, choice: Choice, lambdas: Floats) -> Chosen:
    """Choose the λ that are not fixed. An estimated parameter is left in the objective.

    Targets and the criterion take turns, each with the other's λ held, until neither moves.
    """
    plain = choice.targets or choice.df is not None or choice.criterion == "loocv"
    sample = None if plain or objective.start.pooled else draw(objective)
    penalties, score = objective.coordinates.penalties, choice.score(objective)
    estimates, targeted = objective.model.estimates_parameter, choice.targeted(objective.model)
    changed = np.array([k in targeted or k not in choice.fixed for k in range(len(lambdas))], bool)
    free = changed & penalties.any(axis=1)
    if any(free[k] for k in objective.coordinates.tied):
        raise InputError(
            "λ cannot be chosen for three or more penalties of a term that have no common "
            "eigenvectors: give their values"
        )
    for k in targeted:
        free[k] = False
    targets, selected = _targets(objective, choice, lambdas, free), free & (choice.df is None)
    own = penalties.compress(selected, axis=0)
    if choice.criterion == "gcv" and len(own):
        own = own.sum(axis=0, keepdims=True)
    given, lambdas, separated = lambdas, lambdas.copy(), False
    search, best = Search(objective, score, np.zeros(penalties.shape[1]), own), None
    rho: Floats | None = None

    def hold(x: Floats) -> None:
        lambdas[selected] = np.exp(x[: len(own)])

    hold(search.start)
    for _ in range(MAX_STEPS):
        if targets:
            lambdas[targeted], lambdas[free & ~selected] = 0.0, 0.0
            earlier, rho = rho, match(objective, targets, lambdas @ penalties, rho)
            lambdas[targeted] = np.exp(rho[: len(targeted)])
            lambdas[free & ~selected] = given[free & ~selected] * np.exp(rho[-1])
            if earlier is not None and abs(rho - earlier).max() < 1e-7:
                break
        search.base = (lambdas * ~selected).dot(penalties)
        if sample and (found := optimise_on(sample, search)) is not None:
            hold(found)
            break
        if not len(search.start):
            break
        if best is None:
            best, separated = optimise(search)
        else:
            search.resume(best := search.descend(search.first(best.x)))
        hold(best.x)
        if estimates:  # The search's last short step has moved it.
            objective.move(
                objective.newton(search.penalty(best.x)).theta, search.parameter_at(best.x)
            )
        if not targets:
            break
    else:
        raise Failure("budget_exhausted", "the λ of the EDF targets and the others did not settle")
    if estimates and not targets and not (len(own) and objective.n > 10_000):
        _settle_parameter(Search(objective, score, lambdas @ penalties, own[:0], FINE))
    return Chosen(lambdas, changed, selected, separated)


def head_start(objective: Objective, penalty: Floats) -> None:
    """Where no λ is chosen, bring a large fit to its minimiser in few passes."""
    if sample := draw(objective):
        none = np.zeros((0, len(penalty)))
        optimise_on(sample, Search(objective, Choice().score(objective), penalty, none))
