"""Backfitting over the rows, accelerated by GMRES, and Newton's method around it.

A sweep refits each spline in turn, together with all the dense terms. One spline needs one sweep.
"""

import math
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import EPSILON, Floats
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.data.rows import Chunk
from exactgam.engines.fitting import Fit
from exactgam.engines.smoothing_spline.joint import Block, Dense, Part, Spline
from exactgam.engines.solvers.backfit import DEFAULT_SWEEPS
from exactgam.engines.solvers.factorisations import Failure
from exactgam.engines.solvers.family_passes import deviances, misfit_of, stride_of
from exactgam.engines.solvers.newton import Step, iterate

_RESTART = 60


class Outcome(NamedTuple):
    """Each spline's latest fit, with the deviance, Pearson's statistic and the splines' penalty.

    The last part's θ goes with them all. `shortfall` says why they may not be the minimiser.
    """

    parts: list[Part]
    deviance: float
    pearson: float
    penalty: float
    shortfall: str | None


class _Step(Step):
    """From the η of the `sweeps` to the fit of the working response there."""

    def __init__(self, sweeps: "Sweeps") -> None:
        self.sweeps, self.bounded = sweeps, sweeps.likelihood.bounded
        self.value = self.target = sweeps.deviance(sweeps.eta) + sweeps.penalty
        eta, self.penalty = sweeps.working_fit()
        self.change = eta - sweeps.eta

    def measure(self) -> tuple[float, float]:
        sweeps = self.sweeps
        size, reach = stride_of(sweeps.likelihood, sweeps.eta, self.change, sweeps.prior).tolist()
        return size if sweeps.left >= 3 else 0.0, reach  # With no sweeps left, this is the last.

    def attempt(self, share: float, ceiling: float) -> bool:
        sweeps = self.sweeps
        # The penalty is convex, so this bounds it from above.
        penalty = sweeps.penalty + share * (self.penalty - sweeps.penalty)
        value = sweeps.deviance(eta := sweeps.eta + share * self.change) + penalty
        if taken := math.isfinite(value) and value <= ceiling:
            sweeps.eta, sweeps.penalty = eta, penalty
        return taken


class Sweeps:
    """Minimises over the splines and the dense terms, starting from `lines`, the latter's fit.

    `eta` and `penalty` are those of Newton's latest iterate, and `left` counts the sweeps left.
    Once minimised, `newton` is the first spline's block at Newton's weights.
    """

    eta: Floats
    penalty: float
    newton: Block

    def __init__(self, lines: Fit, rows: Chunk, splines: list[Spline], budget: int | None) -> None:
        self.lines, self.rows, self.splines = lines, rows, splines
        self.left = math.inf if len(splines) == 1 else DEFAULT_SWEEPS if budget is None else budget
        self.response = lines.objective.response
        self.likelihood, self.y, self.prior = self.response.read(rows)
        self.offset = self.response.offsets(rows)
        # The first spline is refitted before it is read, so a sweep's state leaves it out.
        self.ends = np.cumsum([0, *(len(spline.knots) for spline in splines[1:])])
        self.state = np.zeros(self.ends[-1])

    def _weigh(self, w: Floats) -> None:
        self.dense = Dense(self.lines, self.rows, w)
        self.blocks = [Block(self.dense, spline) for spline in self.splines]

    def _sweep(self, y: Floats, state: Floats, precise: bool = True) -> tuple[list[Part], Floats]:
        values = np.split(state, self.ends[1:-1])
        curves = [own[block.index] for own, block in zip(values, self.blocks[1:], strict=False)]
        parts, curves = [], [np.zeros(len(y)), *curves]
        for j, block in enumerate(self.blocks):
            parts.append(block.solve(y - sum(curves[:j] + curves[j + 1 :]), precise))
            curves[j] = parts[j].smoothed.values[block.index]
        return parts, np.concatenate([[], *(part.smoothed.values for part in parts[1:])])

    def _rest(self, state: Floats) -> Floats:
        """(I − T)·state, where T is the sweep's linear part. A correction needs only doubles."""
        self.left -= 1
        return state - self._sweep(self.y * 0.0, state, precise=False)[1]

    def _settle(self, y: Floats, state: Floats, reduction: float) -> tuple[list[Part], Floats]:
        """Sweep until the change has shrunk by `reduction`, or only rounding is left of it."""
        from scipy.sparse.linalg import LinearOperator, gmres

        operator = LinearOperator((len(state),) * 2, self._rest, dtype=np.float64)
        last, goal = math.inf, EPSILON * self._size(y, state) * math.sqrt(len(state))
        while True:
            self.left -= 1
            parts, after = self._sweep(y, state)
            change = float(np.linalg.norm(after - state))
            goal = max(goal, reduction * change) if last == math.inf else goal
            # Near the goal, a cycle that does not halve the change has met the rounding.
            stalled = not change < last * (0.5 if change < 1e3 * goal else 0.999)
            if change <= goal or stalled or self.left < 3:
                return parts, after
            steps = int(min(_RESTART, self.left - 2))
            step, _ = gmres(
                operator, after - state, rtol=1e-10, atol=goal / 2, restart=steps, maxiter=1
            )
            state, last = state + step, change

    def _size(self, y: Floats, state: Floats) -> float:
        typical = math.sqrt(np.average(y * y, weights=self.dense.w))
        return max(typical, float(abs(state).max(initial=0.0)))

    def _solve(self, y: Floats) -> tuple[list[Part], str | None]:
        """A small change proves nothing where sweeps are slow, so two starts must agree."""
        parts, state = self._settle(y, self.state, 0.0)
        size = self._size(y, state)
        if not (len(state) and size):
            return parts, None
        if self.left > 0:
            elsewhere = state + size * np.random.default_rng(0).standard_normal(len(state))
            apart = abs(self._settle(y, elsewhere, 0.0)[1] - state).max() / size
            if apart <= 1e-12:
                return parts, None
            if self.left >= 3:
                return parts, f"backfitting stalls: two starts differ by {apart:.0e} of the fit"
        return parts, "backfitting ran out of sweeps"

    def _penalty(self, parts: list[Part]) -> float:
        return sum(part.smoothed.penalty for part in parts)

    def _linear(self, parts: list[Part]) -> Floats:
        curves = (p.smoothed.values[b.index] for p, b in zip(parts, self.blocks, strict=True))
        return np.asarray(self.dense.values(parts[-1].theta) + sum(curves) + self.offset)

    def weighted(self, values: Floats) -> Floats:
        """The values times the prior weights."""
        return np.asarray(self.response.weighted(self.rows, self.prior, values))

    def deviance(self, eta: Floats) -> float:
        """The deviance at these η."""
        return float(self.weighted(deviances(self.likelihood, self.y, eta)).sum())

    def _misfit(self, parts: list[Part]) -> tuple[float, float]:
        """The deviance and Pearson's statistic, from the filter's own residuals."""
        residuals = parts[-1].residuals
        if self.lines.objective.gaussian:
            return (float(self.weighted(residuals**2).sum()),) * 2
        residuals = np.where(self.dense.w > 0, residuals, np.inf)
        deviance, pearson = misfit_of(self.likelihood, self.y, self._linear(parts), residuals)
        return float(self.weighted(deviance).sum()), float(self.weighted(pearson).sum())

    def _expand(self) -> Floats:
        """Take Newton's weights at `eta`, and return the working response."""
        score, weight, _ = self.likelihood.derivatives(self.y, self.eta)
        self._weigh(self.weighted(weight))
        return np.where(self.dense.w > 0, self.eta - self.offset + score / weight, 0.0)

    def working_fit(self) -> tuple[Floats, float]:
        """The η and the penalty that minimise the working model at `eta`."""
        parts, self.state = self._settle(self._expand(), self.state, 1e-6)
        dense = float(self.dense.penalty @ parts[-1].theta.hi ** 2)
        return self._linear(parts), self._penalty(parts) + dense

    def _begin(self, near: Floats | None) -> None:
        """Start from the working model's fit at `near`, if that is better than the lines."""
        eta, penalty = self.lines.predictor.linear(self.rows), self.lines.solution.penalty
        if near is not None:
            self.eta = near
            self.eta, self.penalty = self.working_fit()
            if self.deviance(self.eta) + self.penalty < self.deviance(eta) + penalty:
                return
        self.eta, self.penalty = eta, penalty

    def minimise(self, near: Floats | None = None) -> Outcome:
        """The fit, or the latest iterate if the sweeps fall short. `near` is a guess at η."""
        if self.lines.objective.gaussian:
            self._weigh(self.prior)
            parts, shortfall = self._solve(self.y - self.offset)
        else:
            self._begin(near)
            iterate(lambda _: _Step(self), 1e-8).attempt(1.0, math.inf)
            parts, shortfall = self._solve(self._expand())
        self.newton, (deviance, pearson) = self.blocks[0], self._misfit(parts)
        self.dense.system.check()
        if not math.isfinite(deviance):
            raise Failure("non_finite", "the deviance overflows")
        return Outcome(parts, deviance, pearson, self._penalty(parts), shortfall)

    def log_determinant(self, parts: list[Part]) -> float:
        """REML's determinants, less a constant, if there is one spline."""
        system, gram = self.lines.system, self.newton.dense.gram
        root, penalty = system.root, system.penalty
        whitened = to_double(root.T @ (gram @ root + root * penalty[:, None]))
        dense = system.log_determinant + np.linalg.slogdet(whitened).logabsdet
        dense -= np.log(penalty[penalty > 0]).sum()
        return float(dense) + self.newton.log_determinant(parts[0])

    def fisher(self, parts: list[Part]) -> Block:
        """The first spline's block at the Fisher weights."""
        if self.likelihood.canonical:
            return self.newton
        w = self.weighted(next(self.likelihood.fisher(self._linear(parts))))
        return Block(Dense(self.lines, self.rows, w), self.splines[0])
