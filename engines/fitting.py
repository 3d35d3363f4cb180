"""Fit a model to rows: the one path that every device, scheduler and interface takes."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from exactgam.display.progress import Progress
from exactgam.engines.arithmetic.arrays import Flags, Floats
from exactgam.engines.arithmetic.blocked.roots import AnyRoot
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.arithmetic.threads import one_blas_thread
from exactgam.engines.data import passes
from exactgam.engines.data.rows import Rows
from exactgam.engines.predictor import Predictor
from exactgam.engines.solvers import family_passes, separation, whitening
from exactgam.engines.solvers.backfit import Backfitting
from exactgam.engines.solvers.factorisations import Failure, System
from exactgam.engines.solvers.minimiser import leave_basin, minimise, misfit
from exactgam.engines.solvers.objective import ACCURATE, Objective, Solution
from exactgam.engines.solvers.selection import Choice, Chosen, choose, head_start
from exactgam.engines.solvers.shapes import Shapes
from exactgam.errors import InputError
from exactgam.problem import Model, Options

SEPARATED = (
    "the search for λ ran to separation: the criterion falls for ever as some means go to the end "
    "of their range, so the fit interpolates those rows. Give λ, or use fewer basis functions"
)


@dataclass(frozen=True)
class Fit:
    """A fitted model. Its statistics are defined in `exactgam.result.Values`.

    `model` carries the λ and the family's parameter that were used; `objective.model` is the model
    as it was posed. `system` is H at the Fisher weights. A `shortfall` says why the solution may
    not be the minimiser. `scale`, `log_likelihood` and `null_deviance` may each read the rows.

    Where shape constraints bind, both systems are H on their face, and `held` is what that takes
    from each coordinate's EDF. Where the squares of y underflow, all that rests on the scale is
    read off the `magnified` fit, of y times a power of two.
    """

    model: Model
    objective: Objective
    solution: Solution
    system: System
    shortfall: str | None = None
    objectives: list[float] | None = None
    choice: Choice | None = None
    chosen: Chosen | None = None
    held: Floats | None = None
    known_pearson: float | None = None
    magnified: "Fit | None" = None

    @property
    def message(self) -> str | None:
        """Why the fit has not `converged`."""
        return self.shortfall or (SEPARATED if self.chosen and self.chosen.separated else None)

    @property
    def converged(self) -> bool:
        """False if backfitting fell short, or if the search for λ ran to separation."""
        return self.message is None

    @property
    def on_face(self) -> bool:
        """Whether a shape constraint holds with equality."""
        return self.held is not None

    @property
    def information(self) -> Floats:
        """G at the Fisher weights, in working coordinates."""
        objective = self.objective
        own = objective.quadratic if objective.likelihood.canonical else objective.fisher
        return to_double(own.gram)

    @cached_property
    def predictor(self) -> Predictor:
        objective, layout = self.objective, self.objective.layout
        centred = np.zeros(layout.size)
        for block, own in zip(objective.coordinates.blocks, layout.columns, strict=True):
            centred[own] = block.centred
        centres = objective.column_means() * centred if centred.any() else centred
        c = objective.raw(self.solution.theta)
        return Predictor(self.model, layout, objective.response, c, centres)

    @property
    def coefficients(self) -> list[Floats]:
        """For each term, in its declared basis."""
        coordinates, theta = self.objective.coordinates, self.solution.theta
        blocks = zip(coordinates.blocks, coordinates.columns, strict=True)
        return [block.coefficients(theta[own]) for block, own in blocks]

    @property
    def deviance(self) -> float:
        return self.solution.deviance

    @property
    def edf(self) -> float:
        return self.system.edf

    @property
    def residual_df(self) -> float:
        return self.system.residual_df(self.objective.n)

    @property
    def coordinate_edf(self) -> Floats:
        """The diagonal of F = H⁻¹G. A direction that terms share counts for one of them only."""
        system = self.system
        if self.held is None:
            return system.coordinate_edf
        return np.asarray(1 - self.held - system.shrunk.diagonal())

    @property
    def term_edf(self) -> list[float]:
        each = self.coordinate_edf
        return [float(each[own].sum()) for own in self.objective.coordinates.columns]

    @property
    def variance_trace(self) -> float:
        return self.system.variance_trace

    @property
    def gcv(self) -> float | None:
        df = self.residual_df
        return self.objective.n * (self.deviance / df) / df if df > 0 else None

    @property
    def ubre(self) -> float:
        return (self.deviance + 2 * self.edf) / self.objective.n - 1

    @cached_property
    def pearson(self) -> float:
        """Σw(y − μ)²/V(μ)."""
        if self.objective.gaussian:
            return self.deviance
        if self.known_pearson is not None:
            return self.known_pearson
        return float(self.objective.sum(family_passes.pearson, self.predictor.coefficients)[0])

    @cached_property
    def scale(self) -> float | None:
        if self.model.distribution.known_scale:
            return 1.0
        if self.magnified and (deviation := self.deviation):
            return max(deviation**2, math.ulp(0.0))
        return self.pearson / self.residual_df if self.residual_df > 0 else None

    @property
    def deviation(self) -> float | None:
        """The square root of the scale, with all its digits even where the scale has lost them."""
        own = self.magnified or self
        return own.scale and math.sqrt(own.scale) / own.objective.response.magnification

    def saturated(self, scale: float) -> float:
        """The log-likelihood at this scale of the model that fits every row as well as it can."""
        objective, points = self.objective, [(self.objective.parameter, scale)]
        if objective.gaussian and not self.model.weights:  # Then every row has the same.
            return objective.n * float(
                objective.likelihood.saturated(np.ones(1), np.ones(1), scale)[0]
            )
        return float(objective.log_likelihoods(None, points)[0])

    @cached_property
    def log_likelihood(self) -> float | None:
        """At the scale deviance/n, where the family has one to estimate."""
        if own := self.magnified:
            gain = own.objective.n * math.log(own.objective.response.magnification)
            return None if own.log_likelihood is None else own.log_likelihood + gain
        family = self.model.distribution
        scale = 1.0 if family.known_scale else self.deviance / self.objective.n
        if scale == 0 or not family.has_likelihood:
            return None
        return self.saturated(scale) - self.deviance / (2 * scale)

    @property
    def aic(self) -> float | None:
        if self.log_likelihood is None:
            return None
        posed = self.objective.model
        others = (not posed.distribution.known_scale) + posed.estimates_parameter
        return 2 * (self.edf + others - self.log_likelihood)

    @cached_property
    def null_deviance(self) -> float | None:
        """The deviance of the same model with no terms, if it has an intercept."""
        objective, model = self.objective, self.model
        if not model.intercept:
            return None
        if objective.gaussian:
            return objective.first.deviance
        if model.offset:
            return fit(model.model_copy(update={"terms": ()}), objective.rows).deviance
        return objective.constant_deviance()

    def raw_root(self, digits: int = 12, root: AnyRoot | None = None) -> AnyRoot:
        """K with KKᵀ = H⁻¹ over the raw coefficients, in double-double if doubles lose `digits`.

        Another `root`, in working coordinates, may take the place of that of H⁻¹.
        """
        return self.objective.raw_root(self.system.root if root is None else root, digits)

    def _null_mix(self, null: DoubleDouble) -> DoubleDouble:
        """Working coordinates in general position in a null space, each vector of it at size 1."""
        sizes = np.sqrt(self.objective.quadratic.magnitudes @ null.hi**2 / self.objective.weight)
        shares = np.random.default_rng(0).uniform(0.5, 1.0, len(sizes))
        return null @ (shares / np.where(sizes > 0, sizes, 1.0))

    @cached_property
    def null_direction(self) -> DoubleDouble | None:
        """Where H is singular, raw coefficients in its null space, in general position there."""
        if (null := self.system.null) is None:
            return None
        direction: DoubleDouble = self.objective.coordinates.to_raw(self._null_mix(null))
        return direction

    @property
    def undetermined(self) -> list[Flags]:
        """For each term, the `coefficients` that a null direction may move."""
        coordinates = self.objective.coordinates
        if (null := self.system.null) is None:
            return [np.zeros(term.size, dtype=bool) for term in self.model.terms]
        # An entry is rounding if its effect on the rows is, whatever the units of its column.
        sizes = np.sqrt(self.objective.quadratic.magnitudes)[:, None] * abs(null.hi)
        step = self._null_mix(null * (sizes >= 1e-24 * sizes.max(axis=0)))
        blocks = zip(coordinates.blocks, coordinates.columns, strict=True)
        return [block.moved(step[own]) for block, own in blocks]

    @cached_property
    def unique(self) -> bool | None:
        """None within rounding of a singular problem."""
        return True if self.null_direction is None else (False if self.leak <= 1e-26 else None)

    @cached_property
    def leak(self) -> float:
        """How far the null direction, of size 1, moves a row of positive weight."""
        if self.null_direction is None:
            return 0.0
        objective = self.objective

        def move(direction: DoubleDouble) -> float:
            return float(objective.sum(separation.extremes, direction, merge=passes.larger)[0])

        # A column of no size must vanish on the rows. Otherwise its squares have underflowed.
        unseen = (objective.quadratic.magnitudes == 0) & (self.system.penalty == 0)
        if unseen.any():
            probe = to_double_double(np.random.default_rng(0).uniform(0.5, 1, len(unseen)) * unseen)
            if move(objective.coordinates.to_raw(probe)) > 0:
                return math.inf
        return move(self.null_direction)


@contextmanager
def _quiet(size: int) -> Iterator[None]:
    """Leave overflow to the statuses, and keep BLAS's threads from spinning on modest matrices.

    They would take the cores from the passes. The smallest matrices never wake them.
    """
    limit = one_blas_thread() if 64 <= size < 600 else nullcontext()
    with limit, np.errstate(all="ignore"):
        yield


def fit(
    model: Model,
    rows: Rows,
    options: Options | None = None,
    choice: Choice | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Fit a model whose knots and levels are explicit, or raise a `Failure` with its status.

    `choice` is a finer way to say how λ is chosen than `options` has.
    """
    choice = choice or Choice.of(model, options)
    model = choice.prepare(model) if choice else model
    size = sum(term.size for term in model.terms)
    if size >= 600:  # The largest factor is likely to be eliminated.
        size = max(size - max(term.size * bool(term.level_columns) for term in model.terms), 64)
    with _quiet(size):
        objective = Objective(model, rows, progress)
        larger = objective.magnified()
        magnified = _solve(larger, options, choice, None) if larger else None
        return _solve(objective, options, choice, magnified)


def _solve(
    objective: Objective, options: Options | None, choice: Choice | None, magnified: Fit | None
) -> Fit:
    # The coordinates that an infinite λ weights are gone already.
    model, given = objective.model, objective.model.lambdas
    lambdas = np.array([0.0 if (own := float(lam)) == math.inf else own for lam in given])
    shaped = any(getattr(term, "shape", None) for term in model.terms)
    backfit = options is not None and options.method == "backfit"
    if magnified:
        chosen = magnified.chosen
    elif shaped or backfit:
        chosen = choose(objective, choice, lambdas) if choice else None
    else:
        chosen = _into_basin(objective, choice, lambdas)
    if chosen:
        lambdas = chosen.lambdas
        both = zip(chosen.changed, lambdas.tolist(), given, strict=True)
        model = model.with_lambdas(new if changed else old for changed, new, old in both)
    if model.estimates_parameter:
        model = model.model_copy(update={"family_parameter": Fraction(objective.parameter or 0)})
    penalty = lambdas @ objective.coordinates.penalties
    if shaped:
        if backfit:
            raise InputError("backfitting cannot keep a shape: use the direct method")
        fitted = _shaped(model, objective, penalty)
    elif options and backfit:
        fitted = _backfit(model, objective, penalty, options)
    else:
        fitted = _direct(model, objective, penalty)
    fitted = replace(fitted, choice=choice, chosen=chosen, magnified=magnified)
    if fitted.leak > 1e-9:
        raise Failure("rank_failed", "a direction rests on rows that are lost in the sums")
    return fitted


def _into_basin(objective: Objective, choice: Choice | None, lambdas: Floats) -> Chosen | None:
    """Choose any λ, and leave the objective near the lowest minimiser that is found."""
    penalties = objective.coordinates.penalties
    if choice is None:
        head_start(objective, penalty := lambdas @ penalties)
        leave_basin(objective, penalty)
        return None
    chosen = choose(objective, choice, lambdas)
    if leave_basin(objective, chosen.lambdas @ penalties):
        return choose(objective, choice, lambdas)
    return chosen


def _finish(model: Model, objective: Objective, solution: Solution) -> Fit:
    system = solution.system
    system.check()
    if not objective.likelihood.canonical:
        system = objective.factorise(system.penalty, ACCURATE, fisher=True)
    system = whitening.corrected(objective, system)
    if not math.isfinite(solution.deviance + solution.penalty + system.edf):
        raise Failure("non_finite", "the solution overflows")
    return Fit(model, objective, solution, system)


def _direct(model: Model, objective: Objective, penalty: Floats) -> Fit:
    solution = minimise(objective, penalty)
    if objective.gaussian or solution.deviance > 1e-4 * objective.first.deviance:
        return _finish(model, objective, solution)
    deviance, pearson = misfit(objective, solution)
    fitted = _finish(model, objective, replace(solution, deviance=deviance))
    return replace(fitted, known_pearson=pearson)


def _shaped(model: Model, objective: Objective, penalty: Floats) -> Fit:
    shapes = Shapes(objective)
    if not len(shapes.held):  # An infinite λ has left only functions that have the shape.
        return _direct(model, objective, penalty)
    if not objective.gaussian:
        objective.restart()  # The search for λ may have left a θ that lacks the shape.
    fitted = _finish(model, objective, minimise(objective, penalty, inner=shapes))
    if not shapes.held.any():
        return fitted
    system, held = shapes.face(fitted.system)
    own = (
        system
        if fitted.system is fitted.solution.system
        else shapes.face(fitted.solution.system)[0]
    )
    held = held + (fitted.system.sensitivity == 0)
    return replace(fitted, solution=replace(fitted.solution, system=own), system=system, held=held)


def _backfit(model: Model, objective: Objective, penalty: Floats, options: Options) -> Fit:
    sweeps = Backfitting(model, objective, options)
    if objective.gaussian:
        solution = sweeps(objective.newton(penalty))
        objective.refine(solution)
        solution = replace(solution, deviance=objective.quadratic.deviance)
    else:
        solution = minimise(objective, penalty, inner=sweeps)
    return replace(
        _finish(model, objective, solution),
        shortfall=None if sweeps.converged else "backfitting ran out of sweeps",
        objectives=sweeps.objectives if objective.gaussian else None,
    )
