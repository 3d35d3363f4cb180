"""The minimiser of deviance + Σ λ‖Eθ‖², by Newton's method in doubles. Nothing here is proven."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve, cholesky, solve_triangular

from exactgam.auditing.arrays import Floats
from exactgam.auditing.solving.observations import Chunk, Observations
from exactgam.auditing.solving.penalties import Roots
from exactgam.auditing.solving.rounding import UNIT, Split

_MOST_STEPS = 100
_MOST_HALVINGS = 40
_SAFE_GROWTH = 1e4


@dataclass(frozen=True)
class Objective:
    """Rows and penalties. θ ranges over the span of `basis`, for which TᵀHT is not far from I.

    `lengths` are those of the design's weighted columns. A `rough` objective is minimised to about
    seven digits, which takes a third of the work.
    """

    rows: Observations
    roots: Roots
    lambdas: Floats
    basis: Floats
    lengths: Floats
    rough: bool = True

    def value(self, theta: Floats) -> float:
        """Its value in plain doubles, and infinity outside its domain."""
        rows, root = self.rows, self.roots.weighted(self.lambdas) @ theta
        eta = rows.predictor(theta)
        value = float(rows.w @ rows.likelihood.deviance(rows.y, eta) + root @ root)
        return value if math.isfinite(value) and rows.likelihood.room(eta).min() > 0 else math.inf


@dataclass(frozen=True)
class Point:
    """The objective near θ, in the coordinates φ of θ + Tφ, where T is `objective.basis`.

    `fisher` and `observed` are TᵀGT at the two kinds of weight, and `penalty` is TᵀPT. T makes
    `fisher` + `penalty` the identity. `descent` is minus half the gradient.
    """

    objective: Objective
    theta: Floats
    eta: Floats
    deviance: float
    roughness: float
    descent: Floats
    fisher: Floats
    observed: Floats
    penalty: Floats

    @property
    def value(self) -> float:
        return self.deviance + self.roughness

    @property
    def edf(self) -> float:
        return float(np.trace(self.fisher))

    @cached_property
    def mean(self) -> Floats:
        mean: Floats = self.objective.rows.likelihood.mean(self.eta)
        return mean

    @cached_property
    def pearson(self) -> float:
        rows = self.objective.rows
        return float(rows.w @ rows.likelihood.pearson(rows.y, self.eta))

    @cached_property
    def step(self) -> Floats:
        """Newton's step in φ, or Fisher scoring's where the objective is not convex."""
        try:
            step: Floats = cho_solve(cho_factor(self.observed + self.penalty), self.descent)
        except LinAlgError:
            return self.descent
        return step

    @cached_property
    def noise(self) -> float:
        """The length of step that the rounding of θ and of η can cause."""
        rows, objective = self.objective.rows, self.objective
        weight = rows.w * next(rows.likelihood.fisher(self.eta))
        stiff = abs(objective.roots.weighted(objective.lambdas)) @ abs(self.theta)
        return 4 * UNIT * math.sqrt(weight @ self.eta**2 + self.pearson + stiff @ stiff)

    @cached_property
    def stepped(self) -> Floats:
        """θ after the step."""
        return self.theta + self.objective.basis @ self.step

    @cached_property
    def move(self) -> float:
        """How far the step moves any η, relative to the largest η."""
        rows = self.objective.rows
        change = rows.predictor(self.objective.basis @ self.step) - rows.offset
        return float(abs(change).max() / (abs(self.eta).max() or 1))


def _gram(z: Floats, weights: Floats) -> Floats:
    if weights.min() < 0:
        return z.T @ (z * weights[:, None])
    scaled = z * np.sqrt(weights)[:, None]
    return scaled.T @ scaled  # NumPy sees that this is symmetric, and does half the work.


def expand(objective: Objective, theta: Floats) -> Point | None:
    """The objective near θ, from one pass over the rows. None where it is not finite."""
    basis, formulas = objective.basis, objective.rows.formulas

    # Forming XT in plain doubles multiplies the rounding by this, and forming TᵀGT by its square.
    growth = np.linalg.norm(basis * objective.lengths[:, None], axis=0).max()
    plain = growth < _SAFE_GROWTH
    raw = plain and objective.rough

    def task(chunk: Chunk) -> tuple[Floats, list[Floats]]:
        likelihood, z = formulas.in_doubles(), chunk.x
        if raw:
            eta = z @ theta + chunk.offset
        else:
            split = Split(z)
            eta, z = split.dot(theta) + chunk.offset, z @ basis if plain else split.accurate(basis)
        inside = likelihood.room(eta).min() > 0
        deviance = chunk.w @ likelihood.deviance(chunk.y, eta) if inside else np.inf
        score, weight = (chunk.w * v for v in islice(likelihood.derivatives(chunk.y, eta), 2))
        fisher = _gram(z, chunk.w * next(likelihood.fisher(eta)))
        observed = fisher if likelihood.canonical else _gram(z, weight)
        return eta, [np.array(deviance), score @ z, fisher, observed]

    etas, sums = [], [np.zeros(())] * 4
    for eta, parts in objective.rows.map(task, "solving"):
        etas.append(eta)
        sums = [a + b for a, b in zip(sums, parts, strict=True)]
    deviance, descent, fisher, observed = sums
    if raw:
        descent, fisher, observed = (
            descent @ basis,
            basis.T @ fisher @ basis,
            basis.T @ observed @ basis,
        )
    split, root = Split(objective.roots.rows), np.sqrt(objective.lambdas[objective.roots.owner])
    stiff, residual = split.accurate(basis) * root[:, None], split.dot(theta) * root
    penalty = stiff.T @ stiff
    if not all(np.isfinite(part).all() for part in (*sums, residual)):
        return None
    hessian = fisher + penalty
    try:
        factor = cholesky(hessian)
    except LinAlgError:  # The weights have moved far since T was chosen. The next T will do better.
        factor = cholesky(hessian + np.eye(len(hessian)) * (1e-12 * np.trace(hessian) + 1e-300))
    change = solve_triangular(factor, np.eye(len(factor)))
    return Point(
        replace(objective, basis=basis @ change),
        theta,
        np.concatenate(etas),
        float(deviance),
        float(residual @ residual),
        (descent - residual @ stiff) @ change,
        change.T @ fisher @ change,
        change.T @ observed @ change,
        change.T @ penalty @ change,
    )


def descend(point: Point) -> Iterator[Point]:
    """Newton's iterates after a point. They end at the minimiser, or where no step helps."""
    before = math.inf
    for _ in range(_MOST_STEPS):
        size = float(np.linalg.norm(point.step))
        # Where the data are separated the steps shrink too, but each still moves some η by 1.
        settled = size <= point.noise and point.move < 1e-3
        if settled or point.move < (1e-7 if point.objective.rough or size > before / 2 else 1e-14):
            return
        step, before = point.objective.basis @ point.step, size
        for halvings in range(_MOST_HALVINGS):
            trial = expand(point.objective, point.theta + step / 2**halvings)
            if trial and (trial.value <= point.value * (1 + 1e-10) or point.move < 1e-6):
                break
        else:
            return
        yield (point := trial)


def last(point: Point) -> Point:
    """The last of Newton's iterates from a point."""
    return deque(chain([point], descend(point)), maxlen=1)[0]


def polished(point: Point) -> Point:
    """A rough minimiser, taken to the full precision of doubles."""
    finer = expand(replace(point.objective, rough=False), point.stepped)
    return point if finer is None else last(finer)
