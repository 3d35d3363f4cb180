"""The proof that the minimiser lies near a point that Newton's method found.

Write θ = θ̃ + Tφ and Z = XT, and treat each row of a penalty's root as one more row of data. Let g
be half the gradient at φ = 0, and let half the Hessian be at least γI wherever ‖φ‖ ≤ ρ. If
‖g‖ < γρ/2, the objective is higher on that ball's edge than at its centre. So the ball holds
exactly one minimiser, and ‖φ‖ ≤ ‖g‖/γ there. Each row's formulas are evaluated in Arb, over all the
η that the ball allows it.

T makes H at the Fisher weights the identity to within a proven δ. So no inverse is needed: a row's
variance is ‖z‖², and the EDF is tr G, each within a factor 1/(1 ± δ).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from flint import arb, ctx, fmpq
from scipy.linalg import LinAlgError, cholesky, eigvalsh

from exactgam.auditing.arrays import Floats
from exactgam.auditing.solving.newton import Point
from exactgam.auditing.solving.observations import CHUNK_ROWS, Chunk, Formulas
from exactgam.auditing.solving.rounding import (
    SLACK,
    TINY,
    UNIT,
    Product,
    Split,
    norms,
    tree_depth,
    tree_sum,
)
from exactgam.reference import families

_BITS = 100
_RUN = 256
"""BLAS sums this many rows at a time, so that no entry of a Gram matrix is rounded more often."""

_SENSITIVITY = 10
"""How many times the effect of one other rounding of the penalties is added to each radius."""


class Enclosed(NamedTuple):
    """Values that are each proven to lie within `rad` of `mid`."""

    mid: Floats
    rad: Floats

    @classmethod
    def of(cls, balls: list[arb]) -> Self:
        mid = np.array([float(ball) for ball in balls])
        rad = np.array([float(ball.rad()) for ball in balls])
        return cls(mid, (rad + 2 * UNIT * abs(mid)) * SLACK + TINY)

    def times(self, other: "Enclosed") -> "Enclosed":
        mid = self.mid * other.mid
        rad = abs(self.mid) * other.rad + self.rad * (abs(other.mid) + other.rad)
        return Enclosed(mid, (rad + UNIT * abs(mid)) * SLACK + TINY**2)

    def root(self) -> "Enclosed":
        """The square roots of values that are known not to be negative."""
        mid = np.sqrt(np.maximum(self.mid, 0))
        rad = np.minimum(self.rad / np.maximum(mid, TINY), np.sqrt(self.rad))
        return Enclosed(mid, (rad + UNIT * mid) * SLACK)


def exactly(values: Floats) -> Enclosed:
    return Enclosed(values, np.zeros_like(values))


@dataclass(frozen=True)
class Truth:
    """The right answer. The variances are of η at each row, and of θ, for a scale of 1."""

    coefficients: Enclosed
    fitted: Enclosed
    variances: Enclosed
    coefficient_variances: Floats
    edf: arb
    pearson: arb


class _Sums(NamedTuple):
    """Over some rows: minus g, a lower bound on half the Hessian, and the Fisher information.

    `errors` bounds the error of each, in the sum of its singular values.
    """

    descent: Floats
    least: Floats
    fisher: Floats
    errors: Floats

    def plus(self, other: "_Sums") -> "_Sums":
        descent, least, fisher, errors = (a + b for a, b in zip(self, other, strict=True))
        # The gradient's partial sums are far larger than it is, so each rounding is measured.
        sizes = [np.linalg.norm(descent), *(_nuclear(part) for part in (least, fisher))]
        return _Sums(descent, least, fisher, errors + UNIT * np.array(sizes))


def _nuclear(matrix: Floats) -> float:
    """A bound on the sum of the singular values of any matrix with entries no larger than these."""
    return float(norms(matrix).sum())


def _gram(z: Floats, weights: Floats) -> Floats:
    scaled = z * weights[:, None]
    total = np.zeros((z.shape[1], z.shape[1]))
    for start in range(0, len(z), _RUN):
        total += z[start : start + _RUN].T @ scaled[start : start + _RUN]
    return total


def _sums(z: Floats, error: Floats, score: Enclosed, weight: Enclosed, fisher: Enclosed) -> _Sums:
    """The sums for rows that are each within `error` of z. Of `weight` only the least is used."""
    length = norms(z)
    roundings = (min(len(z), _RUN) + len(z) // _RUN + 2) * UNIT
    square = roundings * length**2 + error * (2 * length + error)
    least = np.nextafter(weight.mid - weight.rad, -np.inf)
    errors = [
        abs(score.mid) @ (error + (tree_depth(len(z)) + 1) * UNIT * length)
        + score.rad @ (length + error),
        abs(least) @ square,
        abs(fisher.mid) @ square + fisher.rad @ (length + error) ** 2,
    ]
    descent = tree_sum(z * score.mid[:, None]) if len(z) else np.zeros(z.shape[1])
    bounds = np.array(errors) + TINY * len(z)
    return _Sums(descent, _gram(z, least), _gram(z, fisher.mid), bounds)


def _in_balls(
    formulas: Formulas, chunk: Chunk, eta: Product, reach: Floats
) -> tuple[list[Enclosed], Enclosed]:
    """The score at the centre; over the ball, both weights, the mean and Pearson's statistic."""
    found: list[arb] = []
    pearson, zero = arb(0), arb(0)
    family, link, parameter = formulas
    row = families.formulas(family.name, link, None if parameter is None else arb(parameter))
    exact = {value: fmpq(*value.as_integer_ratio()) for value in set(chunk.y.tolist())}
    columns = (chunk.y, chunk.w, chunk.offset, eta.high.ravel(), eta.low.ravel(), eta.error, reach)
    for value, w, offset, high, low, error, radius in zip(
        *(c.tolist() for c in columns), strict=True
    ):
        y, centre = exact[value], arb(high, error) + low + offset
        box = centre + arb(zero, radius)
        if row.edges and not row.inside(box):
            box = arb("nan")
        mean = row.mean(box)
        found += (row.newton(y, centre)[0], row.newton(y, box)[1], row.fisher(box), mean)
        residual = mean - y
        pearson += residual * residual * w / row.variance(box)
    mid, rad = Enclosed.of(found)
    return [Enclosed(mid[k::4], rad[k::4]) for k in range(4)], Enclosed.of([pearson])


def _least_eigenvalue(matrix: Floats) -> float:
    """A proven lower bound on a nearly symmetric matrix's quadratic form at unit vectors."""
    shift = 0.9 * float(eigvalsh(matrix)[0])
    try:
        factor = cholesky(shifted := matrix - shift * np.eye(len(matrix)))
    except LinAlgError:
        return 0.0
    rounding = (len(matrix) + 3) * UNIT * (np.sum(factor**2) + np.linalg.norm(shifted))
    return shift - float(np.linalg.norm(shifted - factor.T @ factor) + rounding) * SLACK


def _penalty_sums(point: Point, rows: Floats) -> _Sums:
    split, objective = Split(rows), point.objective
    # A diagonal penalty's root is rounded once, which is as if each row's λ were rounded twice.
    lambdas = Enclosed(own := objective.lambdas[objective.roots.owner], 2 * UNIT * SLACK * own)
    value, error = split.times(point.theta[:, None]).rounded()
    score = Enclosed(-value.ravel(), error).times(lambdas)
    return _sums(*split.times(objective.basis).rounded(), score, lambdas, lambdas)


def _attempt(point: Point, radius: float, penalty: _Sums, shaken: Floats) -> Truth | float:
    """The truth if the ball of this radius holds it, and otherwise a radius that might."""
    theta, basis, rows = point.theta, point.objective.basis, point.objective.rows
    formulas, size = rows.formulas, basis.shape[1]

    def task(chunk: Chunk) -> tuple[_Sums, Enclosed, Floats]:
        split, w = Split(chunk.x), exactly(chunk.w)
        z, error = split.times(basis).rounded()
        length, square = norms(z), np.einsum("ij,ij->i", z, z)
        with ctx.workprec(_BITS):
            reach = radius * (length + error) * SLACK
            values, pearson = _in_balls(formulas, chunk, split.times(theta[:, None]), reach)
        *weighted, mean = values
        square_error = (size + 1) * UNIT * length**2 + error * (2 * length + error)
        sums = _sums(z, error, *(value.times(w) for value in weighted))
        return sums, pearson, np.array([*mean, square, square_error])

    data, pearson, by_row = None, arb(0), []
    for sums, part, columns in rows.map(task, "proving"):
        data = sums if data is None else data.plus(sums)
        with ctx.workprec(_BITS):
            pearson += arb(float(part.mid[0]), float(part.rad[0]))
        by_row.append(columns)
    assert data is not None
    total = data.plus(penalty)
    if not all(np.isfinite(part).all() for part in total):
        return math.inf
    descent_error, least_error, fisher_error = total.errors * SLACK
    gamma = _least_eigenvalue(total.least) - least_error
    delta = (np.linalg.norm(total.fisher - np.eye(size)) + fisher_error) * SLACK + shaken[1]
    if not (gamma > 0 and delta < 0.5):
        return math.inf
    distance = (np.linalg.norm(total.descent) + descent_error) * SLACK / gamma + shaken[0]
    if not 2 * distance * SLACK < radius:
        return float(4 * distance)
    mean, mean_error, square, square_error = np.hstack(by_row)
    inverse = Enclosed(np.ones(1), np.array([delta / (1 - delta) * SLACK]))
    with ctx.workprec(_BITS):
        trace = sum(map(arb, np.diag(data.fisher).tolist()), arb(0, data.errors[2] * SLACK))
        edf = trace * arb(1, inverse.rad[0])
    return Truth(
        Enclosed(theta, distance * norms(basis) * SLACK),
        Enclosed(mean, mean_error),
        Enclosed(square, square_error * SLACK).times(inverse),
        np.einsum("ij,ij->i", basis, basis),
        edf,
        pearson,
    )


def prove(point: Point) -> Truth | None:
    """The right answer, or None if no ball around the point can be proven to hold it."""
    roots, rows = point.objective.roots, point.objective.rows
    penalty, other = _penalty_sums(point, roots.rows), _penalty_sums(point, roots.shaken)
    changes = (other.descent - penalty.descent, other.fisher - penalty.fisher)
    shaken = _SENSITIVITY * np.array([np.linalg.norm(change) for change in changes])
    # The bound on g counts each row's rounding in full, which the step's noise does not.
    depth = tree_depth(min(len(rows.y), CHUNK_ROWS))
    rounding = (depth + 6) * UNIT * math.sqrt(point.pearson * len(point.descent))
    least = max(float(eigvalsh(point.observed + point.penalty)[0]), 1e-6)
    gradient = np.linalg.norm(point.descent) + point.noise + rounding + penalty.errors[0]
    radius = float(3 * (gradient / least + shaken[0]) + TINY**0.5)
    for _ in range(3):
        found = _attempt(point, radius, penalty, shaken)
        if isinstance(found, Truth):
            return found
        if (radius := found) == math.inf:
            break
    return None
