"""Local scoring: Fisher scoring whose weighted additive fits are solved directly or by backfitting.

The first step regresses on the linked response, and each later one on the working response
z = η + score/weight of the iterate before. A step is halved until the objective does not rise.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

from flint import arb, arb_mat, fmpq, fmpq_mat

from exactgam.errors import InputError
from exactgam.problem import Options, Problem
from exactgam.reference.arithmetic.balls import at_most, certified, sqrt
from exactgam.reference.arithmetic.linalg import (
    Scalar,
    Subspace,
    column,
    inner,
    pivots,
    take,
)
from exactgam.reference.arithmetic.to_sympy import to_sympy
from exactgam.reference.fits.backfitting import DEFAULT_SWEEPS, DEFAULT_TOLERANCE
from exactgam.reference.fits.deviance import Deviance
from exactgam.reference.fits.generalised import GeneralisedFit
from exactgam.reference.fits.inference import declared_rows
from exactgam.reference.fits.interval_newton import Objective
from exactgam.reference.model.normal_equations import System
from exactgam.result import Certificate, Status, Value
from exactgam.values.numbers import to_fmpq

_INNER_FALL = 10
"""Backfitting goes on until the working problem's residual is this many times smaller."""


@dataclass(frozen=True)
class Iteration:
    """One step: its working problem, its inner sweeps, the share of it taken, and where it ends.

    `response` is z less the offset. It and `weights` list the rows of positive prior weight.
    """

    response: list[Value]
    weights: list[Value]
    sweeps: int
    length: Value
    intercept: Value
    coefficients: list[list[Value]]
    deviance: Value
    objective: Value
    residual_norm: Value


@dataclass(frozen=True)
class Scoring:
    """The steps of a run, and how far the last one is from the minimiser."""

    status: Status
    iterations: list[Iteration]
    certificate: Certificate


class _Iterate(GeneralisedFit):
    """Given coefficients on the deviance's space, in place of the minimiser."""

    def __init__(self, minimiser: GeneralisedFit, deviance: Deviance, theta: arb_mat) -> None:
        super().__init__(minimiser.system, minimiser.deviance, minimiser.family_parameter)
        self.theta, self.eta = deviance.space.lift(theta), deviance.predictor(theta)

    @cached_property
    def rss(self) -> Scalar:
        return 2 * (self.loss - self.deviance.least_loss(self.family))

    @cached_property
    def log_likelihood(self) -> Scalar | None:
        """None where the scale may be zero, as it is at the minimiser."""
        unbounded = not self.family.known_scale and self.deviance.interpolates
        return None if unbounded else super().log_likelihood


class LocalScoring:
    """The run that `options` describe. It is `ok` once ‖q‖ ≤ the tolerance.

    q is half the objective's gradient in the intercept and the declared coefficients. The default
    tolerance is 10⁻¹²·√Σ(first weights). A direct step counts as one sweep of the budget.
    Backfitting refits each term together with the intercept, and first starts from `start`.
    """

    def __init__(self, system: System, options: Options) -> None:
        options.check_fits(system.data.problem.terms)
        if system.data.shaped or not system.exact:
            raise InputError("local scoring needs declared coefficients, with no `shape`")
        if system.data.problem.estimates_parameter:
            raise InputError("local scoring needs the family's parameter: give `family_parameter`")
        self.system, self.options = system, options
        self.deviance, self._solvable = Deviance(system, system.free), Deviance(system)
        self._penalty = system.free.restrict(system.penalty)
        self._read = declared_rows(system) * system.free.basis
        self._metric = (self._read.transpose() * self._read).inv()

    def _block(self, coordinates: list[int]) -> Subspace:
        """The span of a largest subset of `coordinates` on which H is nonsingular."""
        hessian = self.system.free.restrict(self.system.data.gram) + self._penalty
        needed = pivots(take(hessian, coordinates, coordinates))
        return Subspace(hessian.nrows(), tuple(coordinates[k] for k in needed))

    @cached_property
    def _blocks(self) -> list[Subspace]:
        design, basis = self.system.design, self.system.free.basis
        every, ones = range(basis.ncols()), [0] * design.intercept
        if self.options.method == "direct" or not design.blocks:
            return [self._block(list(every))]
        owned = (design.blocks[j] for j in self.options.order or range(len(design.blocks)))
        return [
            self._block(ones + [k for k in every if any(basis[i, k] for i in b)]) for b in owned
        ]

    @cached_property
    def _start(self) -> fmpq_mat:
        given = [to_fmpq(c) for block in self.options.start or () for c in block]
        target = column([0] * (self._read.nrows() - len(given)) + given)
        return self._metric * self._read.transpose() * target

    def _square(self, q: arb_mat) -> arb:
        """‖q‖² over the declared coefficients."""
        return inner(q, arb_mat(self._metric) * q)

    def _refit(
        self, hessian: arb_mat, b: arb_mat, theta: arb_mat, limit: arb, budget: int
    ) -> tuple[arb_mat, int]:
        """Block Gauss–Seidel on Hθ = b, and the number of its sweeps."""
        updates = []
        for block in self._blocks:
            inverse = block.restrict(hessian).inv()
            updates.append((block.kept, inverse * block.reduce(b), inverse * block.reduce(hessian)))
        enough, sweeps = limit.max(self._square(b - hessian * theta) / _INNER_FALL**2), 0
        while sweeps < budget:
            for own, constant, rows in updates:
                # The block's old values do not enter, so neither do their radii.
                theta = _with(theta, own, [0] * len(own))
                theta = _with(theta, own, (constant - rows * theta).entries())
            sweeps += 1
            if len(updates) == 1 or at_most(self._square(b - hessian * theta), enough):
                break
        return theta, sweeps

    def _inside(self, theta: arb_mat) -> bool:
        edges = self.deviance.ranges.edges
        eta = self.deviance.predictor(theta) if edges else []
        return not any(at_most(sign * (e - end), 0) for sign, end in edges for e in eta)

    def _shorten(self, old: arb_mat, new: arb_mat, first: bool) -> tuple[arb_mat, fmpq]:
        """Halve the step until the objective does not rise. Return θ and the step's length.

        The first step has no iterate to improve on, and need only stay in the link's domain.
        """
        if first and self._inside(new):
            return new, fmpq(1)
        objective = Objective(self.deviance, self.deviance.family(), arb_mat(self._penalty)).value
        old = arb_mat(self.deviance.inside) if first else old
        before, length = objective(old), fmpq(1)
        while not self._inside(new) or not (first or at_most(objective(new), before)):
            new, length = (old + new) / 2, length / 2
        return new, length

    def run(self) -> tuple[Scoring, GeneralisedFit]:
        """The run at the current precision, and its last iterate as a fit."""
        minimiser = GeneralisedFit(self.system, self._solvable)
        deviance, family, options = self.deviance, minimiser.family, self.options
        theta, penalty = arb_mat(self._start), arb_mat(self._penalty)
        eta = list(map(family.start, deviance.y))
        scores = [arb(0)] * len(eta)
        limit = sum(deviance.weighted(list(map(family.fisher, eta)))) * DEFAULT_TOLERANCE**2
        if options.tolerance is not None:
            limit = arb(to_fmpq(options.tolerance) ** 2)
        budget = DEFAULT_SWEEPS if options.max_sweeps is None else options.max_sweeps
        iterations: list[Iteration] = []
        done = False
        while not done and (budget or not iterations):
            weights = list(map(family.fisher, eta))
            rows = zip(eta, deviance.offset, scores, weights, strict=True)
            response = [e - offset + score / weight for e, offset, score, weight in rows]
            b = deviance.pull([w * z for w, z in zip(weights, response, strict=True)])
            new, sweeps = self._refit(deviance.gram(weights) + penalty, b, theta, limit, budget)
            theta, length = self._shorten(theta, new, not iterations)
            fit, budget = _Iterate(minimiser, deviance, theta), budget - sweeps
            eta = fit.eta
            scores = [score for score, _ in map(family.newton, deviance.y, eta)]
            square = self._square(deviance.pull(scores) - penalty * theta)
            done = at_most(square, limit)
            iterations.append(
                Iteration(
                    response=response,
                    weights=deviance.weighted(weights),
                    sweeps=sweeps,
                    length=length,
                    intercept=fit.intercept,
                    coefficients=fit.coefficients,
                    deviance=fit.rss,
                    objective=fit.objective,
                    residual_norm=sqrt(square),
                )
            )
        status: Status = "ok" if done else "budget_exhausted"
        return Scoring(status, iterations, _distance(fit, minimiser)), fit


def _with(theta: arb_mat, places: Sequence[int], values: Sequence[Scalar]) -> arb_mat:
    changed = arb_mat(theta)
    for place, value in zip(places, values, strict=True):
        changed[place, 0] = value
    return changed


def _distance(fit: GeneralisedFit, minimiser: GeneralisedFit) -> Certificate:
    """The iterate's true errors, from the enclosure of the minimiser."""
    pairs = zip(fit.fitted, minimiser.fitted, strict=True)
    errors = (abs(a - b) for a, b in pairs if a is not None and b is not None)
    return Certificate(reduce(arb.max, errors), fit.objective - minimiser.objective)


def local_scoring(problem: Problem, options: Options | None = None, *, digits: int = 30) -> Scoring:
    """Run Fisher scoring on a problem that is not least squares, and enclose every iterate.

    With `method="backfit"` in `options`, each weighted additive fit is solved by backfitting.

    >>> counts = {"data": {"y": [1, 2, 6]}, "response": "y", "family": "poisson", "terms": []}
    >>> run = local_scoring(Problem.parse(counts))
    >>> run.status, round(float(run.iterations[-1].objective), 4)
    ('ok', 4.4987)
    """
    options = options or problem.options or Options()
    if problem.least_squares or options.select:
        raise InputError(
            "local scoring needs a family or link other than gaussian with identity, and fixed λ"
        )
    scoring = LocalScoring(system := System(problem), options)
    run: Scoring = to_sympy(certified(lambda: scoring.run()[0], digits, system.design.size))
    return run
