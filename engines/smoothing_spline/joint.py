"""One smoothing spline and the dense terms, solved together through a Schur complement.

The dense terms include every spline's straight line, so a spline's own part is only its curvature.
With S the smoother and M = W(I − S), their coefficients solve (BᵀMB + D)θ = BᵀMy.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    concatenate,
    to_double,
    to_double_double,
)
from exactgam.engines.data.rows import Chunk
from exactgam.engines.fitting import Fit
from exactgam.engines.smoothing_spline.smoother import Knots, Smoothed, Smoother
from exactgam.engines.solvers.factorisations import Failure, Revealing

_TOO_SMALL = "λ is too small to tell a spline from the other terms"


class Spline(NamedTuple):
    """The smoothing spline that is term number `term`."""

    term: int
    knots: Knots
    lam: float


class Dense:
    """The dense terms' design B in working coordinates, at the weights `w`.

    Products are in double-double, or in doubles if not `precise` and H is well conditioned.
    """

    def __init__(self, lines: Fit, rows: Chunk, w: Floats) -> None:
        objective, self.rows, self.w = lines.objective, rows, w
        self.coordinates, self.reader = objective.coordinates, objective.layout.reader
        self.penalty, self.intercept = lines.system.penalty, int(lines.model.intercept)
        half, pull_back = rows.products(self.reader, w, w, True)[1:], self.coordinates.pull_back
        self.gram = pull_back(pull_back(half + half.T).T)
        magnitudes = self.coordinates.magnitudes(half + half.T)
        quadratic = replace(objective.first, gram=self.gram, magnitudes=magnitudes)
        self.system, self.delicate = Revealing(quadratic, self.penalty), objective.precise

    def values(self, theta: DoubleDouble, precise: bool = True) -> Floats:
        """Bθ."""
        c = self.coordinates.to_raw(theta)
        return np.asarray(self.rows.dot(self.reader, c if precise or self.delicate else c.hi))

    def pull(self, u: Floats, precise: bool) -> DoubleDouble:
        """Bᵀu."""
        raw = self.rows.products(self.reader, u, None, precise or self.delicate)[0]
        return self.coordinates.pull_back(to_double_double(raw))

    def solve(self, y: Floats, precise: bool) -> DoubleDouble:
        """The dense terms' own fit to y."""
        size = np.array([(self.w * y * y).sum()])
        return self.system.apply_inverse(self.pull(self.w * y, precise)[:, None], size)[:, 0]


class Part(NamedTuple):
    """A block's fit: the dense coefficients, the spline, and the residual at each row."""

    theta: DoubleDouble
    smoothed: Smoothed
    residuals: Floats


class Freedom(NamedTuple):
    """A fit's EDF, n − EDF, what D takes from each dense coordinate's EDF, and diag(B H⁻¹ Bᵀ).

    n − EDF is NaN where the dense terms leave so little of it that cancellation takes its digits.
    """

    edf: float
    residual_df: float
    shrunk: Floats
    variances: Floats


class Block:
    """A spline with the dense terms. Set-up smooths each dense column; a solve costs O(n).

    `root` is C with Cᵀ(BᵀMB + D)C = I, over the directions that are neither null nor this spline's
    own line.
    """

    def __init__(self, dense: Dense, spline: Spline) -> None:
        self.dense, self.lam = dense, spline.lam
        self.smoother, self.index = Smoother(spline.knots, dense.w), spline.knots.index
        every = np.arange(len(dense.penalty))
        self._own = dense.coordinates.columns[spline.term]
        line = np.append(every[: dense.intercept], every[self._own])
        seen = to_double(dense.system.root.T @ dense.gram[:, line])
        self.root = dense.system.root @ np.linalg.qr(seen, mode="complete").Q[:, 2:]
        self.rounds, self._log_determinant = 0, -np.linalg.slogdet(seen.T @ seen).logabsdet
        while self.root.shape[1] and not self._normalise():
            if self.rounds == 6:
                raise Failure("rank_failed", _TOO_SMALL)

    def _normalise(self) -> bool:
        """Bring `root` nearer its definition, by about 14 digits; True once it is there."""
        root, self.rounds = self.root, self.rounds + 1
        pulls = [self._pull(column)[None] for column in self.columns(root)]
        rough = np.sqrt(self.dense.penalty)[:, None] * root.hi
        schur = to_double(concatenate(pulls) @ root) + rough.T @ rough
        values, vectors = np.linalg.eigh(schur)
        scales = np.maximum(values, 1e-14 * values[-1])
        self.root = root @ (vectors / np.sqrt(scales))
        self._log_determinant += np.log(scales).sum()
        # The two triangles are rounded apart, so their difference shows what rounding cost.
        return bool(max(values[-1] / 100, 1e12 * abs(schur - schur.T).max()) < values[0])

    def columns(self, root: DoubleDouble) -> Iterator[Floats]:
        """B times each column."""
        return map(self.dense.values, (root[:, k] for k in range(root.shape[1])))

    @cached_property
    def line(self) -> Floats:
        """At the knots, the working column of the spline's own slope."""
        unit = np.eye(1, len(self.dense.penalty), self._own.start)[0]
        return self.smoother.means(self.dense.values(to_double_double(unit)))[0]

    def _smooth(self, y: Floats, precise: bool = True) -> tuple[Smoothed, Floats]:
        means, apart = self.smoother.means(y)
        return self.smoother(means, self.lam, precise), apart

    def _pull(self, y: Floats, precise: bool = True) -> DoubleDouble:
        """BᵀMy. The scatter within knots goes apart, since at a tiny λ it would swamp the rest."""
        smoothed, apart = self._smooth(y, precise)
        smoother, w = self.smoother, self.dense.w
        between = w * smoothed.residuals[self.index]
        if not smoother.knots.tied:
            return self.dense.pull(between, precise)
        rounding = smoother.shares * smoother.knots.sums(w * apart)[self.index]
        return self.dense.pull(w * apart, precise) + self.dense.pull(between - rounding, precise)

    def _step(self, rest: Floats, theta: DoubleDouble, precise: bool = True) -> DoubleDouble:
        """The best change in θ, where `rest` is y − Bθ."""
        return self.root @ ((self._pull(rest, precise) - theta * self.dense.penalty) @ self.root)

    def _polish(self, part: Part, rest: Floats) -> Part:
        """Across a near tie the rounding of `rest` is a steep slope. One more step takes it out."""
        step, own = self._step(rest, part.theta), part.smoothed
        less, apart = self._smooth(self.dense.values(step))
        own = own._replace(values=own.values - less.values, slopes=own.slopes - less.slopes)
        return Part(part.theta + step, own, part.residuals - apart - less.residuals[self.index])

    def solve(self, y: Floats, precise: bool) -> Part:
        """The joint fit to y. An ill-conditioned block repeats the step, which must die away."""
        dense, delicate = self.dense, self.rounds > 1
        precise = precise or delicate
        if len(dense.penalty) == 2:  # The spline is alone, and keeps its own straight line.
            smoothed, apart = self._smooth(y, precise)
            theta = to_double_double(np.zeros(2))
            return Part(theta, smoothed, apart + smoothed.residuals[self.index])
        theta = dense.solve(y, precise)
        before = values = dense.values(theta, precise)
        for _ in range(self.rounds + delicate):
            theta = theta + self._step(y - values, theta, precise)
            before, values = values, dense.values(theta, precise)
        if delicate and abs(values - before).max() > 1e-12 * (abs(y) + abs(values)).max():
            raise Failure("rank_failed", _TOO_SMALL)
        smoothed, apart = self._smooth(y - values, precise)
        part = Part(theta, smoothed, apart + smoothed.residuals[self.index])
        steep = self.smoother.to_unit(self.lam) < 1e-6 * self.smoother.gaps.max() ** 3
        return self._polish(part, y - values) if self.rounds and steep else part

    def log_determinant(self, part: Part) -> float:
        """What the spline adds to the dense terms' log det H, less that of its own penalty."""
        return float(self._log_determinant + part.smoothed.log_determinant)

    def _added(self, root: DoubleDouble) -> Floats:
        added = np.zeros(len(self.index))
        for column in self.columns(root):
            smoothed, apart = self._smooth(column)
            added += (apart + smoothed.residuals[self.index]) ** 2
        return added

    @cached_property
    def freedom(self) -> Freedom:
        """The hat matrix is S + EEᵀW, with E = (I − S)BC."""
        alone, added = self._smooth(self.dense.w * 0)[0], self._added(self.root)
        gain, tied = float((self.dense.w * added).sum()), self.smoother.rows - self.smoother.seen
        # Three times the columns round differently, which shows what their rounding costs.
        again = float(self.dense.w @ self._added(self.root * 3.0)) / 9 if self.rounds > 1 else gain
        if abs(again - gain) > 1e-12 * (alone.edf + gain):
            raise Failure("rank_failed", _TOO_SMALL)
        shrunk = self.dense.penalty * (self.root.hi**2).sum(axis=1)
        variances = alone.variances[self.index] + added
        rest = tied + alone.spare - gain
        return Freedom(alone.edf + gain, rest if rest >= 1e-3 * gain else np.nan, shrunk, variances)
