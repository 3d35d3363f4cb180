"""The penalised deviance of a model on its rows, held as its latest quadratic expansion."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from exactgam.display.progress import Progress
from exactgam.engines import devices
from exactgam.engines.arithmetic import memory
from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Flags, Floats, Numbers
from exactgam.engines.arithmetic.blocked.roots import AnyRoot
from exactgam.engines.arithmetic.blocked.structured import diagonal_matrix
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.data import passes
from exactgam.engines.data.moments import Survey
from exactgam.engines.data.passes import Response
from exactgam.engines.data.rows import Rows
from exactgam.engines.design.coordinates import Coordinates
from exactgam.engines.design.layout import Layout
from exactgam.engines.families import Likelihood
from exactgam.engines.solvers import elimination, family_passes, subspaces
from exactgam.engines.solvers.error_bound import ACCURATE as ACCURATE
from exactgam.engines.solvers.error_bound import USABLE as USABLE
from exactgam.engines.solvers.error_bound import Sums
from exactgam.engines.solvers.factorisations import (
    Cholesky,
    Failure,
    PreciseCholesky,
    Quadratic,
    Revealing,
    System,
)
from exactgam.engines.solvers.family_passes import Start
from exactgam.limits import MAX_COEFFICIENTS
from exactgam.problem import Model
from exactgam.terms import Linear

_REVEALED = 600
"""Up to this many coefficients, a fit that needs double-double rows is quick enough dense."""


@dataclass(frozen=True)
class Solution:
    """Working coordinates θ with their deviance, and the factorised Hessian there.

    `newton` is false where the true Hessian is not positive definite, and `system` is a stand-in.
    """

    theta: Numbers
    deviance: float
    system: System
    newton: bool = True

    @property
    def roughness(self) -> Floats:
        """√D·θ."""
        return np.sqrt(self.system.penalty) * to_double(self.theta)

    @property
    def penalty(self) -> float:
        return float(self.roughness @ self.roughness)


def _origins(names: list[str], means: Floats, logs: Floats) -> dict[str, float]:
    """Where each linear column is measured from: its mean, unless a few huge values make that.

    Such rows can lose their weight as the fit proceeds, and the others must keep their digits.
    """
    swamped = np.log(abs(means) + 1e-300) > logs + 7 if len(logs) else False
    return dict(zip(names, np.where(swamped, 0.0, means).tolist(), strict=True))


def _first_guess(model: Model) -> float | None:
    """The family's parameter or, where it is estimated, a value to start from."""
    if (declared := model.distribution.parameter) is None or model.family_parameter is not None:
        return None if model.family_parameter is None else float(model.family_parameter)
    low, high = map(float, declared.search)
    return 1.0 if low < 1 < high else (low + high) / 2


def _check_memory(layout: Layout) -> None:
    """Refuse a fit whose matrices will not fit in memory."""
    if (size := layout.size) < 500:
        return
    threads = devices.get("cpu").threads
    if (groups := layout.groups) is None:
        memory.require_dense(size, "this fit", threads)
    else:
        memory.require(8 * 20 * size * groups.reach, f"with {size:,} coefficients, this fit")


class Objective:
    """The `first` and the latest expansion of the deviance, and the precision that they need.

    `gaussian` stands for least squares: the Gaussian family under the identity link. `n` counts the
    rows of positive weight, `weight` sums the prior weights, and `mean` is that of y.
    """

    rough = False
    """While this is set, Gram matrices are summed in plain doubles, and may only steer."""

    def __init__(self, model: Model, rows: Rows, progress: Progress | None = None) -> None:
        self.model, self.rows, self.progress, self.passes = model, rows, progress, 0
        self.gaussian = model.least_squares
        self.response = replace(Response.of(model), parameter=_first_guess(model))
        linear = [term.x for term in model.terms if isinstance(term, Linear)]
        names = (model.response, model.offset or model.response, *linear)
        task = partial(passes.totals, self.response, names, bool(linear) and not self.gaussian)
        self.layout = Layout(model)
        _check_memory(self.layout)
        survey = Survey.of(self.layout)
        tasks = partial(passes.together, (task, passes.on_gpu, survey.task))
        totals, self.on_gpu, *moments = rows.fold(tasks, passes.add)
        if not np.isfinite(totals).all():
            raise Failure("non_finite", "the sums over the rows overflow")
        self.all_rows, self.n, self.weight = int(totals[0]), int(totals[1]), float(totals[2])
        means = totals[3:] / self.weight
        typical, self.mean, offset = means[:3].tolist()
        if self.gaussian:
            offset = offset if model.offset else 0.0
            origin = self.mean if model.intercept else offset
            self.response = replace(self.response, y_origin=origin, offset_origin=offset)
        origins = _origins(linear, means[3 : 1 + len(names)], means[3 + len(names) :])
        self.layout.measure_from(origins)
        survey.store(moments)
        self.coordinates = Coordinates(model, self.layout)
        self.start = Start(float(not self.gaussian), typical or 0.1)
        self.remote = False  # Whether an expansion has met an |η| beyond `family_passes.REMOTE`.
        self._large = self.layout.groups is not None and self.coordinates.size > _REVEALED
        self._dependent: Flags | bool = False
        self.precise = self.n <= self.coordinates.size and not self._large
        self._balanced = self.precise
        if self._large and not self.gaussian:  # Only its sizes are read once the fit has moved on.
            self.quadratic = self._first()
            sizes = diagonal_matrix(self.quadratic.gram.diagonal())
            self.first = replace(self.quadratic, gram=sizes, sums=None, excess=None)

    @cached_property
    def first(self) -> Quadratic:
        """The expansion at the start. A `sample.Sample` may supply an estimate in its place."""
        return self._first()

    @cached_property
    def quadratic(self) -> Quadratic:
        """The latest expansion."""
        return self.first

    @cached_property
    def fisher(self) -> Quadratic:
        """The latest expansion at the Fisher weights."""
        return self.first

    @property
    def parameter(self) -> float | None:
        """The family's parameter, at which the deviance is taken."""
        return self.response.parameter

    @property
    def likelihood(self) -> Likelihood:
        """The family's formulas, on the host."""
        return self.response.likelihood(devices.get("cpu"))

    def magnified(self) -> "Objective | None":
        """Least squares with y multiplied by a power of two, if its squares could underflow."""
        bits = math.log2(self.start.typical) + (math.log2(self.weight) - math.log2(self.n)) / 2
        if not (self.gaussian and bits < -400 and self.first.deviance < 2.0**-700):
            return None
        larger = Objective(self.model, self.rows, self.progress)
        larger.response = replace(larger.response, magnification=2.0 ** min(round(-bits), 1000))
        return larger

    def report(self, message: str) -> None:
        """Tell the user how the fit is getting on."""
        if self.progress:
            self.progress(message)

    def sum(self, task: Callable[..., Any], *arguments: Any, merge: Any = passes.add) -> Any:
        """One pass: task(response, reader, *arguments, chunk), merged over the chunks."""
        self.passes += 1
        self.report(f"pass {self.passes} over {self.all_rows:,} rows")
        reader = self.layout.compact_reader
        return self.rows.fold(partial(task, self.response, reader, *arguments), merge, reader.plan)

    def raw(self, theta: Numbers) -> Numbers:
        """The raw coefficients, in the precision of the fit."""
        raw = self.coordinates.to_raw(to_double_double(theta))
        return raw if self.precise else raw.hi

    def raw_root(self, root: AnyRoot, digits: int = 12) -> AnyRoot:
        """A covariance's root over the raw coefficients, in the precision that `digits` need."""
        assert self.quadratic.sums is not None
        return self.quadratic.sums.raw_root(root, digits)

    def _quadratic(
        self, origin: Numbers, products: DoubleDouble, deviance: float, spread: float | None = None,
        precise: bool = False,
    ) -> Quadratic:  # fmt: skip
        coordinates, precise = self.coordinates, precise or self.precise
        sums = None
        if products.shape[0] > 1:
            sums = Sums(coordinates, products[1:], self.on_gpu, self.n)
        if sums and not self._balanced:
            coordinates.balance(sums.diagonal)
            self._balanced = True
        score = coordinates.pull_back(products[0])
        origin, slope = (to_double_double(origin), score) if precise else (origin, score.hi)
        if sums is None:
            return replace(
                self.first, origin=origin, deviance=deviance, score=slope, precise_score=score
            )
        magnitudes = coordinates.magnitudes(sums.raw, precise)
        if precise:
            gram: Numbers = sums.gram
        else:  # Least squares will need these same sums in double-double at the end.
            gram = sums.gram.hi if self.gaussian else coordinates.rough_gram(sums.raw.hi)
        return Quadratic(
            origin, deviance, slope, gram, magnitudes, self.n, spread, None, sums, score
        )

    def _first(self) -> Quadratic:
        zeros = np.zeros(self.coordinates.size)
        if self.gaussian:
            products, deviance = self.sum(passes.least_squares, self.precise, None)
            quadratic = self._quadratic(zeros, products, deviance)
        else:
            quadratic = self.expand(zeros)
        if not quadratic.finite:
            raise Failure("non_finite", "the sums over the rows overflow")
        return quadratic

    def column_means(self) -> Numbers:
        """The unweighted mean of each raw column, in a model with an intercept."""
        if self.gaussian and not self.response.weights:
            assert self.first.sums is not None
            sums = self.first.sums.first_column
        else:
            task = partial(passes.column_sums, self.layout.reader, self.precise)
            (sums,) = self.rows.fold(task, passes.add, self.layout.reader.plan)
        return sums / self.all_rows if self.precise else sums.hi / self.all_rows

    def expand(self, theta: Numbers, fisher: bool = False) -> Quadratic:
        """The expansion at θ, with the residuals recomputed from the rows."""
        if self.gaussian and self.precise:
            return self._expand_exactly(theta)
        c = self.raw(theta)
        if self.gaussian:
            return self._quadratic(theta, *self.sum(passes.least_squares, self.precise, c))
        products, (deviance, scores, weights, remote), excess = self.sum(
            family_passes.expansion, self.precise, self.rough, c, self.start, fisher
        )
        self.remote |= bool(remote)
        quadratic = self._quadratic(
            theta, products, float(deviance), float(scores / weights * scores)
        )
        if not isinstance(excess, float):
            quadratic = replace(quadratic, excess=self.quadratic_of(excess).gram)
        if fisher:
            self.fisher = quadratic
        return quadratic

    def _expand_exactly(self, theta: Numbers) -> Quadratic:
        """A least-squares expansion, whose residuals keep their digits however small they are."""
        names = (self.response.y, *filter(None, [self.response.offset]))
        misfit, c = self.layout.reader_with(names), self.coordinates.to_raw(to_double_double(theta))
        return self._quadratic(theta, *self.sum(passes.exact_residuals, self.precise, misfit, c))

    def constant_deviance(self) -> float:
        """The deviance if every mean is that of y."""
        return float(self.sum(family_passes.constant_deviance, self.mean)[0])

    def log_likelihoods(self, theta: Numbers | None, points: family_passes.Points) -> Floats:
        """The log-likelihood at θ, or else the saturated one, for each parameter and scale."""
        c = None if theta is None else self.raw(theta)
        return np.asarray(self.sum(family_passes.log_likelihoods, c, points)[0])

    def quadratic_of(self, products: DoubleDouble) -> Quadratic:
        """Any sums that `Chunk.products` gave with weights, in working coordinates."""
        return self._quadratic(np.zeros(self.coordinates.size), products, 0.0, precise=True)

    def move(self, theta: Numbers, parameter: float | None) -> None:
        """Expand the deviance at θ and this value of the parameter, or `restart` if that fails."""
        self.response = replace(self.response, parameter=parameter)
        self.start = self.start._replace(share=0.0)
        self.quadratic = self.expand(theta)
        if not self.quadratic.finite:
            self.restart()

    def restart(self) -> None:
        """Go back to means near the data, from which Newton's method can begin on any model."""
        self.start = self.start._replace(share=1.0)
        self.quadratic = self.expand(np.zeros(self.coordinates.size))

    def use_double_double(self) -> None:
        """Evaluate the rows in double-double from now on."""
        if not self.precise:
            self.precise, started = True, self.quadratic is not self.first
            self.coordinates.balance(None)
            if self.gaussian or not started:
                self.first = self._first()
            self.quadratic = self.expand(self.quadratic.origin) if started else self.first

    def factorise(self, penalty: Floats, limit: float = USABLE, fisher: bool = False) -> System:
        """The Hessian of the latest expansion, in the least precision that errs within `limit`.

        Only a search may rest on an estimate. Below `USABLE` a bound decides: see `error_bound`.
        """
        quadratic = self.expand(self.quadratic.origin, fisher=True) if fisher else self.quadratic
        if self.layout.groups and (self._large or not self.precise):
            if system := self._eliminated(quadratic, penalty, limit):
                return system
            if self.precise and len(penalty) > (MAX_COEFFICIENTS if limit < USABLE else 2000):
                raise Failure("rank_failed", "the design is too ill-conditioned to resolve")
        if self.precise or not len(penalty):
            return Revealing(quadratic, penalty)
        if not self.layout.groups:
            with suppress(np.linalg.LinAlgError):
                if limit >= USABLE and (rough := Cholesky(quadratic, penalty)).error <= limit:
                    return rough
            with suppress(np.linalg.LinAlgError):
                if (fine := PreciseCholesky(quadratic, penalty, limit)).error <= limit:
                    return fine
        self.use_double_double()
        return self.factorise(penalty, limit, fisher)

    def _eliminated(self, quadratic: Quadratic, penalty: Floats, limit: float) -> System | None:
        """`factorise` for a large factor, at the present precision of the rows."""
        free = (penalty == 0) & self._large
        absent = free & (quadratic.gram.diagonal() == 0)
        with suppress(np.linalg.LinAlgError):
            if limit >= USABLE:
                system = elimination.rough(quadratic, penalty, absent | (free & self._dependent))
                if system.error <= limit:
                    return system
        with suppress(np.linalg.LinAlgError):
            system = elimination.PreciseEliminated(quadratic, penalty, absent, limit, self.precise)
            if system.error <= limit:
                self._dependent = system.dropped
                return system
        return None

    def newton(self, penalty: Floats, limit: float = USABLE) -> Solution:
        """The minimiser of the latest expansion plus the penalty."""
        system, q = self.factorise(penalty, limit), self.quadratic
        theta, deviance = system.solve(q)
        if q.excess is None or (true := subspaces.less(system, q.excess)) is None:
            return Solution(theta, deviance, system, newton=q.excess is None)
        theta = theta + true.root @ ((q.excess @ (theta - q.origin)) @ true.root)
        lost = float(to_double((theta - q.origin) @ (q.excess @ (theta - q.origin))))
        return Solution(theta, max(q.at(theta) - lost, 0.0), true)

    def settles(self, solution: Solution) -> bool:
        """Whether a least-squares solution needs no second reading of the rows.

        Its coefficients come from sums that are all but exact. Its deviance is a difference from
        the sum of squares that was read, and so must not be much smaller than that.
        """
        exact = isinstance(solution.system, PreciseCholesky | elimination.PreciseEliminated)
        return exact and solution.deviance > self.quadratic.deviance / 200

    def refine(self, solution: Solution) -> None:
        """Expand a Gaussian deviance afresh at a solution, and check it against the old sums."""
        solution.system.check()
        # A rounding of each η moves the deviance by about ε·|y|/(|residual|·√n) of itself.
        close = 1e5 * self.n * solution.deviance < self.first.deviance
        expand = self._expand_exactly if close else self.expand
        old, self.quadratic = self.quadratic, expand(solution.theta)
        if not self.quadratic.finite:
            raise Failure("non_finite", "the residuals overflow")
        # The old sums gave this deviance as a difference of terms, whose size sets its rounding.
        change = abs(to_double(solution.theta - old.origin))
        terms = float(np.sqrt(old.magnitudes) @ change) ** 2
        rounding = 1e4 * (DD_EPSILON if self.precise else EPSILON) * terms
        scale = max(old.deviance, self.first.deviance, solution.deviance)
        if abs(self.quadratic.deviance - solution.deviance) > 1e-6 * scale + rounding:
            raise Failure("cache_drift", "the residuals from the rows disagree with their sums")
