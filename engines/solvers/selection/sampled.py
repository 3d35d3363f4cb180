"""The search of a large fit, which runs on a `Sample` between a few passes over all the rows.

A *round* expands the whole deviance, anchors the sample there, and finds the optimum of that
stand-in. Its error is the sample's noise times the square of the move, so about three rounds leave
only rounding. The criterion also depends on how the weights move, which the expansion does not
give. So the stand-in is corrected to have the exact criterion's gradient, near the optimum.
"""

import math
from dataclasses import replace

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.solvers import family_passes
from exactgam.engines.solvers.elimination import Restriction
from exactgam.engines.solvers.factorisations import Failure, System
from exactgam.engines.solvers.minimiser import advance, stride
from exactgam.engines.solvers.objective import Solution
from exactgam.engines.solvers.sample import Sample
from exactgam.engines.solvers.selection.approach import approach
from exactgam.engines.solvers.selection.jets import Jet
from exactgam.engines.solvers.selection.scan import deeper
from exactgam.engines.solvers.selection.search import Search, Trial

_ROUNDS = 10

_ENOUGH = 5e-13
"""How far above its minimum the criterion may be left, for each row."""


def _gains(slopes: Floats, trial: Trial) -> Floats:
    """What a Newton step in each variable would gain from these slopes, at a trial's curvature."""
    return np.asarray(slopes**2 / (abs(trial.jet.hessian.diagonal()) + abs(slopes) + 1e-300) / 2)


class _Gap:
    """The exact criterion less the stand-in's, as it goes on from one x at which both are known."""

    def __init__(self, exact: Trial, estimate: Trial) -> None:
        self.x, self.jet, point = exact.x, exact.jet + estimate.jet * -1.0, exact.point
        shrunk = (point.pull * point.drift).sum(axis=1) / (point.pull @ point.v + 1e-300)
        self.shrunk, self.activity = shrunk.clip(1e-3, 1 - 1e-9), point.activity
        self.gains = _gains(self.jet.gradient, exact)
        self.moved = 0.0  # The most that an η has moved since.
        self.motion = np.zeros(len(point.v))  # What the stand-in's ∂θ/∂τ lacks.
        if point.neighbours:
            score = point.trace_gradient[2] - estimate.point.trace_gradient[2]
            self.motion = to_double(point.solution.system.root @ point.whitened(score))

    def __call__(self, x: Floats) -> Jet:
        """It is quadratic in τ. In each ρ it levels off, as one coordinate so `shrunk` would."""
        count, q, moves, gradient = len(self.shrunk), self.shrunk, x - self.x, self.jet.gradient
        grown = np.exp(moves[:count])
        total = 1 - q + q * grown
        value = self.jet.value + float(gradient[:count] @ ((grown - 1) / total))
        slopes = gradient[:count] * grown / total**2
        jet = Jet(value, slopes, np.diag(slopes * (1 - 2 * q * grown / total)))
        if len(x) == count:
            return jet
        first, second, move = map(float, (gradient[-1], self.jet.hessian[-1, -1], moves[-1]))
        value = (first + second * move / 2) * move
        return jet.extended(first + second * move, 0.0, second) + value

    def left(self, best: Trial, information: float) -> float:
        """An estimate, on the high side, of how far the exact minimum is below that at `best`.

        The gap's slopes are the sample's noise, and change by about their own size when some
        variable or a typical η moves by 1. In τ, the first order in η is allowed for.
        """
        count, squares = len(self.shrunk), np.minimum((best.x - self.x) ** 2, 1)
        active = np.maximum(self.activity, best.point.activity).clip(max=1)
        typical = (self.moved / 30) ** 2
        # The slopes may all be small by chance. Their usual size falls as the information grows.
        gains = np.maximum(self.gains, _gains(self(best.x).gradient, best))
        noise = max(gains[:count].sum(), 0.3 / information)
        in_rho = noise * ((squares[:count] * active).max() + typical) if count else 0.0
        return float(in_rho + gains[count:] @ (squares[count:] + typical**2))


class _StandIn(Search):
    """The criterion of the `whole` search on its sample, with the `gap` added once it is known."""

    def __init__(self, whole: Search, sample: Sample) -> None:
        super().__init__(sample, whole.score, whole.base, whole.penalties)
        self.whole = whole
        self.gap: _Gap | None = None

    def _normals(self, system: System) -> Floats | Restriction | None:
        return self.whole._normals(system)

    def at(self, x: Floats, solution: Solution, exact: bool = True) -> Trial:
        trial = super().at(x, solution, exact)
        return trial._replace(jet=trial.jet + self.gap(x)) if exact and self.gap else trial

    def _corrected(self, x: Floats, solution: Solution) -> Trial:
        """The trial at the anchor, once the gap is measured there. That reads all the rows."""
        estimate = super().at(x, solution)
        self.whole.profile.follow(self.profile)
        exact = self.whole.at(x, solution)
        if not (exact.jet.finite and estimate.jet.finite):
            raise Failure("non_finite", "the criterion has no value")
        self.gap = _Gap(exact, estimate)
        self._trodden.clear()  # Those descents were on another criterion.
        # Slight overdispersion, for one, is lost in a sample's noise.
        if self.parameter and abs(self.gap.jet.hessian[-1, -1]) > exact.jet.hessian[-1, -1] / 2:
            raise Failure("non_finite", "the sample says too little of the family's parameter")
        return estimate._replace(jet=estimate.jet + self.gap(x))

    def minimum(self, x: Floats, solution: Solution, stale: bool, count: int, near: bool) -> Trial:
        """The optimum in round `count`, from the anchor, which may be `near` its own fit.

        The first round starts on the working model alone, and the second scans for other basins.
        """
        here = self._corrected(x, solution) if stale else None
        if not count and len(self.penalties):
            x, here = self.descend(self.at(x, solution, exact=False), exact=False).x, None
        best = self.descend(here if here and near else self.first(x))
        if count == 1:
            if self.separates(best):
                raise Failure("no_minimiser", "only all the rows can show separation")
            while other := deeper(self, best, False):
                best = other
            self.resume(best)
        return best

    def fit(self, x: Floats, anchor: Floats) -> Solution:
        """The fit at x, as closely as the search has placed that, given the `anchor`'s x."""
        solution = self.solve(x, max(math.sqrt(self.noise), 5e-5))
        if not (self.gap and self.parameter):
            return solution
        return replace(solution, theta=solution.theta + self.gap.motion * (x - anchor)[-1])


def _pilot(search: Search, sample: Sample) -> Floats:
    """Expand the whole at a fit to the sample alone, and return an x to search from."""
    whole, caution = search.objective, search.objective.n / sample.size
    # The weights claim all n rows, so γ must have the fit smoothed as the few real ones call for.
    score = replace(search.score, name="reml", gamma=search.score.gamma * caution)
    x, count = approach(Search(sample, score, search.base, search.penalties)), len(search.penalties)
    if sample.start.share:
        raise Failure("non_finite", "the sample's fit has not left its start")
    whole.move(sample.newton(search.penalty(x)).theta, search.parameter_at(x))
    x[:count] = np.minimum(x[:count] - math.log(caution), search.start[:count] + 4)
    return search.inside(x)


def _rounds(search: Search, sample: Sample) -> tuple[Floats, Solution, float]:
    """The optimum, the stand-in's fit there, and the most that the last round moved an η."""
    whole, x, own = search.objective, _pilot(search, sample), _StandIn(search, sample)
    stale = bool(search.parameter)  # The first round is too far off to measure the gap in ρ.
    enough, known = _ENOUGH * whole.n, search.score.known_scale
    for count in range(_ROUNDS):
        if whole.start.share or whole.precise:
            break
        sample.anchor()
        anchor, solution = sample.quadratic.origin, sample.newton(search.penalty(x))
        gain, here = own.gain(solution)
        here = max(here, 1e-300)
        gain *= whole.n / here
        # A round leaves about a millionth of its gain, so it need not search more closely.
        own.noise = max(min(1e-6 * gain, 1e-2), search.noise / 30)
        best = own.minimum(x, solution, stale, count, near=gain < 1e-3) if len(x) else None
        before, x = x, best.x if best else x
        solution = own.fit(x, before)
        moved = stride(sample, anchor, solution.theta - anchor)[0]
        # The anchor's weights were not the fit's, and the search did not check its last step.
        left, stale = moved**2 / 300, best is not None
        if best and own.gap:
            own.gap.moved += moved
            inside = (search.low < x) & (x < search.high)
            left += float(_gains(best.jet.gradient, best) @ inside) / 100
            stale = own.gap.left(best, min(here, whole.n) if known else whole.n) > enough
        if count and left <= enough and moved <= 0.01 and not stale:
            return x, solution, moved
        if search.parameter:
            whole.move(solution.theta, search.parameter_at(x))
        else:
            advance(whole, solution)
    raise Failure("budget_exhausted", "the rounds on a sample did not settle")


def optimise_on(sample: Sample, search: Search) -> Floats | None:
    """The optimum, with the objective expanded at its fit; or None, with it back at the start."""
    whole, guess = search.objective, search.objective.response
    try:
        whole.rough = True
        x, solution, moved = _rounds(search, sample)
    except Failure:
        whole.rough, whole.response = False, guess
        whole.restart()
        return None
    whole.rough, theta = False, solution.theta
    whole.response = replace(whole.response, parameter=search.parameter_at(x))
    if moved > 1e-6:  # One step with the exact score and this Hessian leaves only rounding.
        (score,) = whole.sum(family_passes.score, whole.raw(theta))
        slope = to_double(whole.coordinates.pull_back(score)) - solution.system.penalty * theta
        theta = theta + solution.system.root @ (slope @ solution.system.root)
    whole.move(theta, whole.parameter)
    return x
