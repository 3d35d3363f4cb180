"""Backfitting: block Gauss–Seidel on Hθ = b. It needs the p × p sums, not the rows."""

from dataclasses import replace

import numpy as np

from exactgam.engines.arithmetic import memory
from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    concatenate,
    rounded,
    to_double,
    to_double_double,
)
from exactgam.engines.solvers.factorisations import Quadratic, Revealing
from exactgam.engines.solvers.objective import Objective, Solution
from exactgam.problem import Model, Options

DEFAULT_SWEEPS = 5000


class Backfitting:
    """Sweeps over the terms, which share one budget over all steps of local scoring.

    A term is refitted together with the intercept, which is the same as centring it by its weights.
    """

    def __init__(self, model: Model, objective: Objective, options: Options) -> None:
        memory.require_dense(objective.coordinates.size, "backfitting")
        objective.use_double_double()
        self.objective, self.coordinates = objective, objective.coordinates
        self.intercept = np.arange(int(model.intercept))
        self.order = range(len(model.terms)) if options.order is None else options.order
        self.tolerance = options.tolerance
        self.budget = DEFAULT_SWEEPS if options.max_sweeps is None else options.max_sweeps
        self.objectives: list[float] = []
        self.converged = False
        self.theta = to_double_double(np.zeros(self.coordinates.size))
        blocks = zip(self.coordinates.blocks, self.coordinates.columns, strict=True)
        for (block, own), start in zip(blocks, options.start or (), strict=False):
            self.theta.hi[own] = block.from_declared @ rounded(start).hi

    def _update(self, q: Quadratic, penalty: Floats, own: np.ndarray) -> DoubleDouble:
        """The affine map from (θ, 1) to the best coordinates `own` with the others held."""
        part = replace(q, gram=q.gram[own][:, own], magnitudes=q.magnitudes[own])
        others = np.ones(len(penalty))
        others[own] = 0
        target = q.target[own]
        b = concatenate([-q.gram[own] * others, target[:, None]], axis=1)
        size = q.squared_residual + float(q.magnitudes @ to_double(q.origin) ** 2)
        return Revealing(part, penalty[own]).apply_inverse(b, np.append(q.magnitudes, size))

    def _gradient_norm(self, q: Quadratic, penalty: Floats, theta: DoubleDouble) -> float:
        """‖Hθ − b‖ over the declared coefficients."""
        residual = to_double(q.gram @ (theta - q.origin) - q.score + theta * penalty)
        blocks = zip(self.coordinates.blocks, self.coordinates.columns, strict=True)
        declared = [residual[own] @ block.from_declared for block, own in blocks]
        return float(np.linalg.norm(np.concatenate([[], *declared])))

    def __call__(self, direct: Solution) -> Solution:
        """Sweep on the latest expansion. Its minimiser, `direct`, only judges the result."""
        q, penalty = self.objective.quadratic, direct.system.penalty
        if direct.newton and q.excess is not None:
            q = replace(q, gram=q.gram - q.excess, excess=None)
        every = np.arange(len(penalty))
        groups = [self.intercept]
        groups += [
            np.append(self.intercept, every[self.coordinates.columns[j]]) for j in self.order
        ]
        updates = [(own, self._update(q, penalty, own)) for own in groups if len(own)]
        state = to_double_double(concatenate([self.theta, np.ones(1)]))
        theta = state[:-1]

        def sweep(steps: list[tuple[np.ndarray, DoubleDouble]]) -> None:
            for own, update in steps:
                best = update @ state
                state.hi[own], state.lo[own] = best.hi, best.lo

        def energy(delta: DoubleDouble) -> float:
            return float(to_double(delta @ (q.gram @ delta)) + penalty @ delta.hi**2)

        sweep(updates[: len(self.intercept)])
        scale, moved = self.objective.first.deviance / self.objective.n, np.inf
        while True:
            if self.tolerance is None:
                self.converged = (
                    moved <= 1e-32 * scale and energy(theta - direct.theta) <= 1e-25 * scale
                )
            else:
                self.converged = self._gradient_norm(q, penalty, theta) <= self.tolerance
            # Once a sweep changes nothing, the rest of the budget would change nothing either.
            if self.converged or moved == 0 or len(self.objectives) >= self.budget:
                break
            before = theta.map(np.copy)
            sweep(updates[len(self.intercept) :])
            moved = energy(theta - before)
            self.objectives.append(max(q.at(theta), 0.0) + float(penalty @ theta.hi**2))
            scale = scale or 1e-30 * self.objectives[0]  # A constant response has no scale.
        self.theta = theta.map(np.copy)
        return replace(direct, theta=self.theta, deviance=max(q.at(theta), 0.0))
