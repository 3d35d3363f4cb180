"""The penalised deviance of a model on its rows, held as its latest quadratic expansion."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats, Numbers
from exactgam.engines.arithmetic.double_double import rounded, to_double, to_double_double
from exactgam.engines.data import passes
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Rows
from exactgam.engines.design.coordinates import Coordinates
from exactgam.engines.design.kernel_plan import Layout
from exactgam.engines.solvers.factorisations import Cholesky, Failure, Quadratic, Revealing, System
from exactgam.problem import Model
from exactgam.terms import Linear

ACCURATE = 2e3
"""The limit for `System.within` at which doubles give a fit and its EDF to 12 digits."""

USABLE = 1e9
"""The limit at which they still steer an iteration."""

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
        return np.sqrt(self.system.penalty) * to_double(self.theta)

    @property
    def penalty(self) -> float:
        return float(self.roughness @ self.roughness)


class Objective:
    """The `first` and the latest expansion of the deviance, and the precision that they need."""

    def __init__(self, model: Model, rows: Rows, progress: Progress | None = None) -> None:
        self.rows, self.progress, self.passes = rows, progress, 0
        self.gaussian = model.least_squares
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
        if self.gaussian:
            offset = means[model.offset] if model.offset else 0.0
            origin = self.mean if model.intercept else offset
            self.response = replace(self.response, y_origin=origin, offset_origin=offset)
        self.layout = Layout(model, {name: means[name] for name in linear})
        self.coordinates = Coordinates(model, self.layout)
        self.lag = 0.0 if self.gaussian else 1.0  # See `passes.expansion`.
        self.stride = 0.0  # The furthest that the latest step moved an η.
        self.precise = self.n <= self.coordinates.size
        self.first = self.quadratic = self._first()

    def report(self, message: str) -> None:
        """Tell the user how the fit is getting on."""
        if self.progress:
            self.progress(message)

    def sum(self, task: Callable[..., Any], *arguments: Any, merge: Any = passes.add) -> Any:
        """One pass: task(response, reader, *arguments, chunk), merged over the chunks."""
        self.passes += 1
        self.report(f"pass {self.passes} over {self.all_rows:,} rows")
        reader = self.layout.reader
        return self.rows.fold(partial(task, self.response, reader, *arguments), merge, reader.plan)

    def raw(self, theta: Numbers) -> Numbers:
        """The raw coefficients, in the precision of the fit."""
        return self.coordinates.to_raw(to_double_double(theta) if self.precise else theta)

    def _quadratic(
        self, origin: Numbers, products: Numbers, deviance: float, spread: float | None = None
    ) -> Quadratic:
        pull_back, origin = (
            self.coordinates.pull_back,
            to_double_double(origin) if self.precise else origin,
        )
        score = pull_back(products[0])
        if products.shape[0] == 1:
            return replace(self.first, origin=origin, deviance=deviance, score=score)
        raw = products[1:] + products[1:].T
        gram, magnitudes = pull_back(pull_back(raw).T), self.coordinates.magnitudes(raw)
        return Quadratic(origin, deviance, score, gram, magnitudes, self.n, spread)

    def _first(self) -> Quadratic:
        zeros = np.zeros(self.coordinates.size)
        if self.gaussian:
            products, deviance = self.sum(passes.least_squares, self.precise, None)
            self._intercept_row = products[1] + products[1:, 0]
            quadratic = self._quadratic(zeros, products, deviance)
        else:
            quadratic = self.expand(zeros)
        if not quadratic.finite:
            raise Failure("non_finite", "the sums over the rows overflow")
        return quadratic

    def column_means(self) -> Numbers:
        """The unweighted mean of each raw column, in a model with an intercept."""
        if self.gaussian and not self.response.weights:
            sums = self._intercept_row
        else:
            task = partial(passes.column_sums, self.layout.reader, self.precise)
            (sums,) = self.rows.fold(task, passes.add, self.layout.reader.plan)
        return (
            sums * rounded([Fraction(1, self.all_rows)]) if self.precise else sums / self.all_rows
        )

    def expand(self, theta: Numbers, fisher: bool = False) -> Quadratic:
        """The expansion at θ, with the residuals recomputed from the rows."""
        c = self.raw(theta)
        if self.gaussian:
            return self._quadratic(theta, *self.sum(passes.least_squares, self.precise, c))
        products, (deviance, scores, weights) = self.sum(
            passes.expansion, self.precise, c, self.lag, fisher
        )
        return self._quadratic(theta, products, float(deviance), float(scores**2 / weights))

    def use_double_double(self) -> None:
        """Work in double-double from now on."""
        if not self.precise:
            self.precise, started = True, self.quadratic is not self.first
            if self.gaussian or not started:
                self.first = self._first()
            self.quadratic = self.expand(self.quadratic.origin) if started else self.first

    def factorise(self, penalty: Floats, limit: float = USABLE, fisher: bool = False) -> System:
        """The Hessian of the latest expansion, in double-double if doubles exceed `limit`."""
        quadratic = self.expand(self.quadratic.origin, fisher=True) if fisher else self.quadratic
        if self.precise or not len(penalty):
            return Revealing(replace(quadratic, gram=to_double_double(quadratic.gram)), penalty)
        try:
            if (system := Cholesky(quadratic, penalty)).within(limit):
                return system
        except np.linalg.LinAlgError:
            pass
        self.use_double_double()
        return self.factorise(penalty, limit, fisher)

    def newton(self, penalty: Floats, limit: float = USABLE) -> Solution:
        """The minimiser of the latest expansion plus the penalty."""
        system = self.factorise(penalty, limit)
        return Solution(*system.solve(self.quadratic), system)

    def refine(self, solution: Solution) -> None:
        """Expand a Gaussian deviance afresh at a solution, and check it against the old sums."""
        solution.system.check()
        old, self.quadratic = self.quadratic, self.expand(solution.theta)
        if not self.quadratic.finite:
            raise Failure("non_finite", "the residuals overflow")
        scale = max(old.deviance, self.first.deviance, solution.deviance)
        if abs(self.quadratic.deviance - solution.deviance) > 1e-6 * scale:
            raise Failure("cache_drift", "the residuals from the rows disagree with their sums")
