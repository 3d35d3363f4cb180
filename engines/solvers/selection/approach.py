"""Bring a non-Gaussian fit near the optimum in few passes, by searching between them.

Each pass gives a working model, and λ is chosen on its p × p sums. That model is poor for the few
rows whose η is least certain, as in the tail of a skewed x, and those alone would call for many
more passes. So a large fit keeps them aside, and treats them exactly while it searches.
"""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double
from exactgam.engines.data import passes
from exactgam.engines.data.inputs import Encoded
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Chunk, TableRows
from exactgam.engines.design.kernel_plan import Reader
from exactgam.engines.solvers.factorisations import Cholesky, Failure, Quadratic, System
from exactgam.engines.solvers.minimiser import advance
from exactgam.engines.solvers.objective import USABLE, Objective, Solution
from exactgam.engines.solvers.selection.derivatives import spread
from exactgam.engines.solvers.selection.jets import Jet
from exactgam.engines.solvers.selection.search import Search, Trial

_Uncertain = tuple[list[Encoded], DoubleDouble]


def _uncertain(
    response: Response, reader: Reader, c: Numbers, m: Numbers, share: float, chunk: Chunk
) -> _Uncertain:
    """The share of the rows whose η varies most, and how the others' weights move log det H."""
    likelihood, y, w = response.read(chunk)
    variances = passes.variance(reader, m, chunk) * (w > 0)
    *_, slope = likelihood.derivatives(y, response.linear(reader, c, chunk))
    count, moved = math.ceil(share * chunk.size), response.weighted(chunk, w, slope * variances)
    picked = chunk.xp.argpartition(variances, -count)[-count:]
    moved[picked] = 0
    return [chunk.picked(picked)], chunk.products(reader, moved, None, False)[0]


def _joined(parts: list[Encoded]) -> TableRows:
    """One table. A part that lacks a column of low parts has zeros there."""
    keys = dict.fromkeys(key for part in parts for key in part)
    zeros = [np.zeros(len(next(iter(part.values())))) for part in parts]
    return TableRows(
        {key: np.concatenate([*map(dict.get, parts, [key] * len(parts), zeros)]) for key in keys}
    )


class _Focused(Objective):
    """A stand-in for an objective: exact on some of its rows, and its working model on the rest."""

    def __init__(self, whole: Objective, rows: TableRows) -> None:
        vars(self).update(vars(whole), rows=rows, progress=None)
        every, own = whole.quadratic, super().expand(whole.quadratic.origin)
        deviance, score = every.deviance - own.deviance, every.score - own.score
        gram = _curvature(every) - _curvature(own)
        self._rest = replace(every, deviance=deviance, score=score, gram=gram, excess=None)

    def expand(self, theta: Numbers, fisher: bool = False) -> Quadratic:
        own, rest = super().expand(theta), self._rest
        score = own.score + rest.score - rest.gram @ (theta - rest.origin)
        deviance, gram = own.deviance + rest.at(theta), _curvature(own) + rest.gram
        return replace(rest, origin=theta, deviance=deviance, score=score, gram=gram)

    def factorise(self, penalty: Floats, limit: float = USABLE, fisher: bool = False) -> System:
        with suppress(np.linalg.LinAlgError):
            return Cholesky(self.quadratic, penalty)
        raise Failure("rank_failed", "the stand-in is singular")

    def use_double_double(self) -> None:
        raise Failure("rank_failed", "the stand-in has only doubles")

    def restart(self) -> None:
        raise Failure("non_finite", "the stand-in has no start of its own")


def _curvature(quadratic: Quadratic) -> Numbers:
    excess = quadratic.excess
    return quadratic.gram - (excess.hi if isinstance(excess, DoubleDouble) else 0.0)


class _FocusedSearch(Search):
    """REML or ML on a `_Focused` objective, with the family's parameter held."""

    def __init__(self, search: Search, rows: TableRows, moved: DoubleDouble) -> None:
        count = len(search.penalties)
        vars(self).update(vars(search), parameter=None, profiled=False, noise=search.noise)
        self.objective, self._moved = _Focused(search.objective, rows), moved
        self.low, self.high = search.low[:count], search.high[:count]

    def at(self, x: Floats, solution: Solution, exact: bool = True) -> Trial:
        _, jet, point, _ = super().at(x, solution, exact)
        # The jet's value is counted from the latest expansion, and must be from a fixed point.
        back = self.objective.coordinates.pull_back(self._moved.hi) @ to_double(
            point.expansion.origin
        )
        return Trial(x, jet + (point.along(self._moved) + float(back)) * 0.5, point)


class _Approach:
    def __init__(self, search: Search) -> None:
        self.search, self.objective = search, search.objective
        self.kept: tuple[TableRows, DoubleDouble] | None = None

    def keep_uncertain(self, solution: Solution) -> None:
        """One pass, which is worth its cost only in a large fit."""
        objective, size = self.objective, len(self.search.base)
        large = objective.n > max(20_000, 4 * size**2)
        large &= not (objective.precise or objective.layout.groups)
        if self.kept or not (large and self.search.score.marginal and len(self.search.penalties)):
            return
        m = spread(objective, solution.system, solution.system.root)
        share = min(1 / 64, 30_000 / objective.all_rows)
        parts, moved = objective.sum(_uncertain, objective.raw(solution.theta), m, share)
        self.kept = _joined(parts), moved

    def focused(self, x: Floats, solution: Solution) -> tuple[Floats, Solution]:
        """The optimum of the stand-in, or else what was given."""
        count = len(self.search.penalties)
        if self.kept and not self.objective.precise:
            with suppress(Failure):
                search = _FocusedSearch(self.search, *self.kept)
                rho = search.descend(search.evaluate(x[:count], gain=math.inf)).x
                return np.append(rho, x[count:]), search.solve(rho, 1e-5)
        return x, solution


def _parameter_step(search: Search, solution: Solution) -> float:
    """Newton's step in τ towards the greatest likelihood at a solution's θ."""
    held = Jet(solution.deviance, np.zeros(1), np.zeros((1, 1)))
    jet = search.profile(held, 0, solution.theta, solution.deviance, rough=True)
    slope, curvature = float(jet.gradient[0]), abs(float(jet.hessian[0, 0]))
    return -slope / max(curvature, abs(slope) / 2, 1e-300) if math.isfinite(slope) else 0.0


def approach(search: Search) -> Floats:
    """An x near the optimum. The objective is left expanded near the fit there."""
    x, objective, state = search.start.copy(), search.objective, _Approach(search)
    many = objective.n > 20 * len(search.base)
    for _ in range(10 if not objective.gaussian and (many or search.parameter) else 0):
        before = x.copy()
        if many and len(search.penalties) and not (objective.start.share or state.kept):
            with suppress(Failure):
                x = search.descend(search.first(x, exact=False), exact=False).x
        solution = objective.newton(search.penalty(x))
        gain, here = search.gain(solution)
        far = bool(objective.start.share) or gain > here / 10
        if not far and gain < here / 20:
            state.keep_uncertain(solution)
            x, solution = state.focused(x, solution)
        if search.parameter and not far:
            x[-1] += _parameter_step(search, solution)
            x = search.inside(x)
            objective.move(solution.theta, search.parameter_at(x))
        else:
            advance(objective, solution)
        # After a step that gains so little, another would hardly change the working model's λ.
        settled = gain < max(here / objective.n * len(search.base) / 10, 1e-300)
        if settled and not far and not (search.parameter and abs(x[-1] - before[-1]) > 0.1):
            break
    return x
