"""The penalised deviance of a model on its rows, and Newton's method for its minimiser."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from exactgam.engines import passes
from exactgam.engines.arrays import Floats, Numbers
from exactgam.engines.coordinates import Coordinates
from exactgam.engines.layout import Layout
from exactgam.engines.passes import Response
from exactgam.engines.rows import Chunk, Rows
from exactgam.engines.systems import Cholesky, Failure, Quadratic, Revealing, System
from exactgam.engines.wide import Wide, narrow, rounded, widen
from exactgam.problem import Model
from exactgam.terms import Linear

ACCURATE = 2e3
"""The limit for `System.within` at which doubles give a fit and its EDF to 12 digits."""

USABLE = 1e9
"""The limit at which they still steer an iteration."""

MAX_STEPS = 400

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Solution:
    """Working coordinates θ with their deviance, and the factorised Hessian there."""

    theta: Numbers
    deviance: float
    system: System

    @property
    def roughness(self) -> Floats:
        """√D·θ."""
        return np.sqrt(self.system.penalty) * narrow(self.theta)

    @property
    def penalty(self) -> float:
        return float(self.roughness @ self.roughness)


class Objective:
    """Holds the latest quadratic expansion of the deviance, and the precision that it needs."""

    def __init__(self, model: Model, rows: Rows, progress: Progress | None = None) -> None:
        self.rows, self.progress, self.passes = rows, progress, 0
        self.gaussian = model.family == "gaussian"
        self.response = Response(
            model.family, model.link, model.response, model.weights, model.offset
        )
        linear = [term.x for term in model.terms if isinstance(term, Linear)]
        names = (model.response, *filter(None, [model.offset]), *linear)
        (totals,) = rows.fold(partial(passes.totals, self.response, names), passes.add)
        if not np.isfinite(totals).all():
            raise Failure("non_finite", "the sums over the rows overflow")
        self.all_rows, self.n, self.weight = int(totals[0]), int(totals[1]), float(totals[2])
        means = dict(zip(names, (totals[3:] / self.weight).tolist(), strict=True))
        self.mean = means[model.response]
        if self.gaussian and model.intercept:
            offset = means[model.offset] if model.offset else 0.0
            self.response = replace(self.response, y_origin=self.mean, offset_origin=offset)
        self.layout = Layout(model, {name: means[name] for name in linear})
        self.coordinates = Coordinates(model, self.layout)
        self.wide = self.n <= self.coordinates.size
        self.first = self.quadratic = self._first(None)

    def sum(self, task: Callable[..., tuple[Any, ...]], *arguments: Any) -> tuple[Any, ...]:
        """One pass: the sum over chunks of task(response, reader, *arguments, chunk)."""
        self.passes += 1
        if self.progress:
            self.progress(f"pass {self.passes} over {self.all_rows:,} rows")
        reader = self.layout.reader
        bound: Callable[[Chunk], Any] = partial(task, self.response, reader, *arguments)
        return self.rows.fold(bound, passes.add, reader.plan)

    def _quadratic(self, origin: Numbers, products: Numbers, deviance: float) -> Quadratic:
        pull_back, origin = self.coordinates.pull_back, widen(origin) if self.wide else origin
        if products.shape[0] == 1:
            return replace(
                self.first, origin=origin, deviance=deviance, score=pull_back(products[0])
            )
        raw = products[1:] + products[1:].T
        gram, magnitudes = pull_back(pull_back(raw).T), self.coordinates.magnitudes(raw)
        return Quadratic(origin, deviance, pull_back(products[0]), gram, magnitudes, self.n)

    def _first(self, mean: float | None) -> Quadratic:
        products, deviance = self.sum(passes.first_expansion, self.wide, mean)
        self._intercept_row = products[1] + products[1:, 0]
        quadratic = self._quadratic(np.zeros(self.coordinates.size), products, deviance)
        if not _finite(quadratic):
            raise Failure("non_finite", "the sums over the rows overflow")
        return quadratic

    def column_means(self) -> Numbers:
        """The unweighted mean of each raw column, in a model with an intercept."""
        if self.gaussian and not self.response.weights:
            sums = self._intercept_row
        else:
            task = partial(passes.column_sums, self.layout.reader, self.wide)
            (sums,) = self.rows.fold(task, passes.add, self.layout.reader.plan)
        return sums * rounded([Fraction(1, self.all_rows)]) if self.wide else sums / self.all_rows

    def expand(self, theta: Numbers, fisher: bool = False) -> Quadratic:
        """The expansion at θ, with the residuals recomputed from the rows."""
        c = self.coordinates.to_raw(widen(theta) if self.wide else theta)
        return self._quadratic(theta, *self.sum(passes.expansion, self.wide, c, fisher))

    def widen(self) -> None:
        """Work in double-double from now on."""
        if not self.wide:
            self.wide, started = True, self.quadratic is not self.first
            if self.gaussian or not started:
                self.first = self._first(None)
            self.quadratic = self.expand(self.quadratic.origin) if started else self.first

    def factorise(self, penalty: Floats, limit: float = USABLE, fisher: bool = False) -> System:
        """The Hessian of the latest expansion, in double-double if doubles exceed `limit`."""
        quadratic = self.expand(self.quadratic.origin, fisher=True) if fisher else self.quadratic
        if self.wide or not len(penalty):
            return Revealing(replace(quadratic, gram=widen(quadratic.gram)), penalty)
        try:
            if (system := Cholesky(quadratic, penalty)).within(limit):
                return system
        except np.linalg.LinAlgError:
            pass
        self.widen()
        return self.factorise(penalty, limit, fisher)

    def newton(self, penalty: Floats, limit: float = USABLE) -> Solution:
        """The minimiser of the latest expansion plus the penalty."""
        system = self.factorise(penalty, limit)
        return Solution(*system.solve(self.quadratic), system)

    def refine(self, solution: Solution) -> None:
        """Expand a Gaussian deviance afresh at a solution, and check it against the old sums."""
        old, self.quadratic = self.quadratic, self.expand(solution.theta)
        if not _finite(self.quadratic):
            raise Failure("non_finite", "the residuals overflow")
        scale = max(old.deviance, self.first.deviance)
        if abs(self.quadratic.deviance - solution.deviance) > 1e-6 * scale:
            raise Failure("cache_drift", "the residuals from the rows disagree with their sums")

    def _distance(self, step: Numbers) -> float:
        """The root mean square change in η, at the first weights, relative to a unit of η."""
        first, inverse = self.first, self.response.link == "inverse"
        if self.wide and not isinstance(first.gram, Wide):
            self.first = first = self._first(None)
        unit = first.deviance if inverse else max(first.deviance, self.weight)
        return math.sqrt(max(float(narrow(step @ (first.gram @ step))), 0.0) / unit)

    def _value(self, quadratic: Quadratic, penalty: Floats) -> float:
        if not _finite(quadratic):
            return math.inf
        return quadratic.deviance + float(penalty @ narrow(quadratic.origin) ** 2)

    def _enter(self, theta: Numbers, penalty: Floats) -> Quadratic:
        """The first true expansion. If the deviance is not finite at θ, try a constant mean."""
        quadratic = self.expand(theta)
        for attempt in range(12):
            if _finite(quadratic):
                return quadratic
            self.first = self.quadratic = self._first(self.mean / 8**attempt)
            quadratic = self.expand(self.newton(penalty).theta)
        raise Failure("non_finite", "no start was found at which the deviance is finite")

    def advance(self, theta: Numbers, penalty: Floats) -> bool:
        """Expand at θ, or part of the way there if the objective would rise; True if at θ."""
        if self.quadratic is self.first:
            self.quadratic = self._enter(theta, penalty)
            return False
        origin, value = self.quadratic.origin, self._value(self.quadratic, penalty)
        # A short Newton step needs no test, and rounding would swamp one.
        ceiling = value if self._distance(theta - origin) > 1e-5 else 2 * value + 1
        for halvings in range(200):
            trial = self.expand(origin + (theta - origin) * 0.5**halvings if halvings else theta)
            if self._value(trial, penalty) <= ceiling + 1e-13 * abs(ceiling):
                self.quadratic = trial
                return halvings == 0
        raise Failure("non_finite", "no step lowers the deviance")

    def _recedes(self, step: Numbers, penalty: Floats) -> bool:
        """Whether the step's unpenalised part lowers the deviance for ever."""
        reader, c = self.layout.reader, self.coordinates.to_raw(step * (penalty == 0))
        task = partial(passes.recession, self.response, reader, c)
        move, harm = self.rows.fold(task, passes.larger, reader.plan)
        return bool(move > 1e-3 and harm <= 1e-13 * move)

    def minimise(
        self,
        penalty: Floats,
        limit: float = ACCURATE,
        tolerance: float = 1e-14,
        inner: Callable[[Solution], Solution] | None = None,
    ) -> Solution:
        """The minimiser. `inner` replaces each Newton point, as in local scoring."""
        if self.gaussian:
            solution = self.newton(penalty, limit)
            self.refine(solution)
            return Solution(*solution.system.solve(self.quadratic), solution.system)
        last, bound = math.inf, USABLE
        for count in range(MAX_STEPS):
            solution = self.newton(penalty, bound)
            solution = inner(solution) if inner else solution
            step = solution.theta - self.quadratic.origin
            distance = math.inf if self.quadratic is self.first else self._distance(step)
            # After a whole step this short, what remains is rounding.
            settled = last <= 1e-9 or (last <= 1e-6 and distance > last / 2)
            if distance <= tolerance or settled:
                if solution.system.within(limit):
                    return solution
                last, bound = math.inf, limit
                continue
            if count >= 8 and count % 2 == 0 and self._recedes(step, penalty):
                raise Failure("no_minimiser", "the data are separated: no finite fit is best")
            last = distance if self.advance(solution.theta, penalty) else math.inf
        raise Failure("budget_exhausted", f"Newton's method took more than {MAX_STEPS} steps")


def _finite(quadratic: Quadratic) -> bool:
    total = quadratic.deviance + quadratic.magnitudes.sum() + narrow(quadratic.score).sum()
    return math.isfinite(total)
