"""Minimise a quadratic deviance plus a diagonal penalty: Hθ = b with H = G + D.

There are three factorisations, each dearer and more accurate than the last. `Cholesky` in doubles
steers an iteration. `PreciseCholesky` works in double-double on the same sums, and finishes most
fits. `Revealing` takes rows that were read in double-double. It resolves all that a QR of the rows
would, and keeps exact dependence exact. `elimination` has their forms for a large factor.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from exactgam.engines.arithmetic import dense, double_double_kernels
from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats, Numbers
from exactgam.engines.arithmetic.blocked.roots import AnyRoot
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    cholesky,
    invert_upper,
    solve_lower,
    solve_upper,
    to_double,
    to_double_double,
)
from exactgam.engines.arithmetic.simd import two_sum
from exactgam.engines.solvers.error_bound import Sums
from exactgam.result import Status


class Failure(Exception):
    """A fit cannot go on. It is reported as a status, never as a number."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Quadratic:
    """The deviance near `origin`: at origin + δ it is deviance − 2·scoreᵀδ + δᵀ·gram·δ.

    `magnitudes` are the squared sizes on which the columns' rounding errors scale, and `rows`
    counts the rows of positive weight. `spread` is (Σ|score|)²/Σ weight over the rows, or None
    where the deviance is a sum of squares. Where some Newton weights are negative, `gram` has
    positive ones in their place, and the true curvature is less by `excess`.
    """

    origin: Numbers
    deviance: float
    score: Numbers
    gram: Numbers
    magnitudes: Floats
    rows: int
    spread: float | None = None
    excess: Numbers | None = None
    sums: Sums | None = None
    precise_score: DoubleDouble | None = None

    @cached_property
    def precise(self) -> "Quadratic":
        """The same in double-double, with `gram` taken afresh from the raw `sums`."""
        gram = to_double_double(self.gram) if self.sums is None else self.sums.gram
        origin, score = (
            to_double_double(self.origin),
            self.precise_score or to_double_double(self.score),
        )
        return replace(self, origin=origin, score=score, gram=gram)

    @property
    def finite(self) -> bool:
        return math.isfinite(self.deviance + self.magnitudes.sum() + to_double(self.score).sum())

    @cached_property
    def target(self) -> Numbers:
        """b, for which the minimiser solves Hθ = b."""
        return self.score + self.gram @ self.origin if to_double(self.origin).any() else self.score

    @property
    def squared_residual(self) -> float:
        """The squared size of the residuals, on which the rounding of the score scales."""
        return self.deviance if self.spread is None else self.spread

    def at(self, theta: Numbers) -> float:
        """The deviance at θ."""
        delta = theta - self.origin
        return float(to_double(delta @ (self.gram @ delta - 2 * self.score) + self.deviance))


def square_roots(matrices: Floats) -> tuple[Floats, Floats]:
    """The square root of a semi-definite matrix, or of each of a stack; and its pseudo-inverse."""
    values, vectors = np.linalg.eigh(matrices)
    sizes = np.sqrt(np.maximum(values, 0))[..., None, :]
    real = sizes > 1e-7 * sizes[..., -1:]
    inverses, turned = np.divide(1.0, sizes, out=0 * sizes, where=real), vectors.swapaxes(-1, -2)
    return (vectors * sizes) @ turned, (vectors * inverses) @ turned


class System:
    """A factorised H, on the `rank` coordinates that remain once a null space is dropped.

    H⁻¹ = KKᵀ with K = `root`, and `shrinkage` is √D·K. G has rank `data_rank` at most, and the EDF
    falls short of that by `slack`. The columns of `null` span ker H.
    """

    penalty: Floats
    root: Numbers
    log_determinant: float
    rank: int
    data_rank: int
    slack: float
    null: DoubleDouble | None = None
    doubtful = False
    """Whether a solve met a direction that neither the data nor its λ settles at this precision."""

    def solve(self, quadratic: Quadratic) -> tuple[Numbers, float]:
        """The minimiser and its deviance."""
        raise NotImplementedError

    def check(self) -> None:
        """Refuse a `doubtful` system."""
        if self.doubtful:
            raise Failure(
                "rank_failed", "λ is too small to settle a direction that is near singular"
            )

    @property
    def edf(self) -> float:
        return self.data_rank - self.slack

    def residual_df(self, rows: int) -> float:
        """n − EDF, without cancellation."""
        return rows - self.data_rank + self.slack

    @cached_property
    def shrinkage(self) -> Floats:
        return np.sqrt(self.penalty)[:, None] * to_double(self.root)

    @cached_property
    def shrunk(self) -> Floats:
        """A = √D·H⁻¹·√D. The EDF of coordinate i is 1 − Aᵢᵢ."""
        return self.shrinkage @ self.shrinkage.T

    @cached_property
    def sensitivity(self) -> Floats:
        """diag(H⁻¹)."""
        root = to_double(self.root)
        return np.asarray(np.einsum("ij,ij->i", root, root))

    @property
    def coordinate_edf(self) -> Floats:
        """The diagonal of F = H⁻¹G. A direction that terms share counts for one of them only."""
        return (self.sensitivity > 0) - self.shrunk.diagonal()

    @property
    def variance_trace(self) -> float:
        """tr F²."""
        shrinkage = self.shrinkage
        return float(((np.eye(shrinkage.shape[1]) - shrinkage.T @ shrinkage) ** 2).sum())

    @property
    def bias_root(self) -> AnyRoot:
        """A root of H⁻¹DH⁻¹."""
        return self.root @ self.shrinkage.T

    def root_of(self, whitened: Floats) -> AnyRoot:
        """A root of K·W·Kᵀ, for a positive semi-definite W."""
        return self.root @ square_roots(whitened)[0]


class Cholesky(System):
    """In doubles. `error` estimates that of H⁻¹, from H's condition, scaled by its roundings."""

    def __init__(self, quadratic: Quadratic, penalty: Floats) -> None:
        self.penalty, self.rank, self.data_rank = penalty, len(penalty), len(penalty)
        self.root = self._root = dense.inverse_factor(to_double(quadratic.gram), penalty)
        self.sensitivity = np.zeros(len(penalty))
        self.log_determinant, self.slack, condition = dense.measure(
            self._root.T, penalty, quadratic.magnitudes, self.sensitivity
        )
        self.error = EPSILON * condition

    @cached_property
    def shrunk(self) -> Floats:
        return dense.scaled_square(self._root, self.penalty)

    def solve(self, quadratic: Quadratic) -> tuple[Numbers, float]:
        q, theta = quadratic, np.zeros(self.rank)
        gram, score, origin = map(np.ascontiguousarray, map(to_double, (q.gram, q.score, q.origin)))
        change = dense.minimise(self._root.T, gram, self.penalty, score, origin, theta)
        return theta, max(q.deviance + change, 0.0)


class PreciseCholesky(System):
    """In double-double. `error` is a bound, sharp enough to tell whether it is within `limit`."""

    def __init__(self, quadratic: Quadratic, penalty: Floats, limit: float) -> None:
        assert quadratic.sums is not None
        gram, order = quadratic.sums.gram, None
        h = DoubleDouble(gram.hi.copy(), gram.lo.copy())
        high, low = h.hi.ravel()[:: len(penalty) + 1], h.lo.ravel()[:: len(penalty) + 1]
        high[:], rest = two_sum(high, penalty)
        low += rest
        if len(penalty) > 100:  # With the sparsest columns first, a factor or a `by` costs little.
            order = np.argsort(np.count_nonzero(h.hi, axis=0), kind="stable")
            h = h[np.ix_(order, order)]
        factor = cholesky(h)
        root = invert_upper(factor)
        if order is not None:
            root[order] = root.map(np.copy)
        self.penalty, self.rank, self.data_rank = penalty, len(penalty), len(penalty)
        self.root, self.log_determinant = root, 2 * float(np.log(factor.hi.diagonal()).sum())
        self.slack = float(penalty.dot(self.sensitivity))
        self.error = quadratic.sums.factorisation_error(root, quadratic.magnitudes + penalty, limit)

    def solve(self, quadratic: Quadratic) -> tuple[Numbers, float]:
        score = quadratic.precise_score
        if score is None or np.count_nonzero(to_double(quadratic.origin)):
            theta = self.root @ (quadratic.precise.target @ self.root)
            return theta, max(quadratic.precise.at(theta), 0.0)
        # From the origin, the objective falls by bᵀH⁻¹b.
        theta = self.root @ (whitened := score @ self.root)
        explained, rough = to_double_double(whitened @ whitened), to_double(theta) ** 2
        objective = float((quadratic.deviance - explained.hi) - explained.lo)
        return theta, max(objective - float(self.penalty.dot(rough)), 0.0)


class Revealing(System):
    """In double-double: G = UᵀΔU by pivoting, with U unit upper triangular.

    In the coordinates t = Uθ, G is the diagonal Δ, and the pivot order leaves the scaled H well
    conditioned. Doubles then suffice for the rest, whatever the range of the penalties. `error`
    is the relative rounding of the worst pivot. Unless a tiny λ alone settles a direction, that is
    `correctable`: see `whitening`.
    """

    def __init__(self, quadratic: Quadratic, penalty: Floats) -> None:
        gram, size = to_double_double(quadratic.gram).map(np.ascontiguousarray), len(penalty)
        self.penalty, self._size = penalty, size
        # The rounding of a chunk's sums grows with its rows where values repeat.
        self._resolution = 4 * DD_EPSILON * (size + min(quadratic.rows, 1 << 14))
        order, noise = np.arange(size), self._resolution * quadratic.magnitudes
        upper, pivots = (
            to_double_double(np.eye(size)),
            gram.map(lambda part: part.diagonal().copy()),
        )
        self.data_rank = rank = double_double_kernels.factorise(
            gram.hi, gram.lo, penalty, noise, order, upper.hi, upper.lo, pivots.hi, pivots.lo
        )
        free = penalty[order] == 0
        kept = ~free | (np.arange(size) < rank)
        if not kept.all():
            lead = int(free[:rank].sum())
            null = to_double_double(np.eye(size)[:, ~kept])
            solved = -solve_upper(upper[:lead, :lead], upper[:lead, ~kept])
            null.hi[:lead], null.lo[:lead] = solved.hi, solved.lo
            self.null = null[np.argsort(order)]
        self._whole = upper[kept][:, np.argsort(order)]
        self._order, self._upper, self._noise = order[kept], upper[kept][:, kept], noise[kept]
        self.rank = len(self._order)
        self._dropped = np.maximum(abs(pivots.hi[kept]), self._noise / 1000)[rank:]
        self._pivots = pivots[kept] * (np.arange(self.rank) < rank)
        self._weights = penalty[self._order]
        # A pivot that stands clear of its rounding may still have too few digits.
        rounding = self._noise[:rank] * (DD_EPSILON / self._resolution)
        self.error = float((rounding / (self._pivots.hi + self._weights)[:rank]).max(initial=0.0))
        self.correctable = not (self._dropped > 1e-7 * self._weights[rank:]).any()
        self.doubtful = self.error > (1e-4 if self.correctable else 1e-12)
        inverse = lapack.dtrtri(self._upper.hi, unitdiag=True)[0] if self.rank else self._upper.hi
        self._rough = np.sqrt(self._weights)[:, None] * inverse
        try:
            self._root = dense.inverse_factor(self._rough.T @ self._rough, self._pivots.hi)
        except np.linalg.LinAlgError:
            raise Failure("rank_failed", "the design is too ill-conditioned to resolve") from None
        self.log_determinant = -2 * float(np.log(self._root.diagonal()).sum())
        shrinkage = self._rough @ self._root
        self.shrinkage = self._scatter(shrinkage).hi
        self.slack = float((self._root[:rank] * (self._rough.T[:rank] @ shrinkage)).sum())

    def _scatter(self, values: Numbers) -> DoubleDouble:
        """Rows in pivot order, put back in their places, with zeros for those dropped."""
        values, full = (
            to_double_double(values),
            to_double_double(np.zeros((self._size, *values.shape[1:]))),
        )
        full.hi[self._order], full.lo[self._order] = values.hi, values.lo
        return full

    @cached_property
    def root(self) -> DoubleDouble:  # type: ignore[override]
        return self._scatter(solve_upper(self._upper, self._root))

    def _forward(self, b: Numbers, squared_norm: Floats | float) -> DoubleDouble:
        """U⁻ᵀb for columns b = Bᵀz with ‖z‖² given. What rounding alone explains is dropped."""
        y = solve_lower(self._upper.T, b[self._order])
        unseen = slice(self.data_rank, None)
        floor = np.sqrt(np.multiply.outer(self._noise[unseen] * self._resolution, squared_norm))
        real = abs(y.hi[unseen]) > floor
        y.hi[unseen] *= real
        y.lo[unseen] *= real
        self.doubtful |= bool((real.T & (self._dropped > 1e-7 * self._weights[unseen])).any())
        return y

    def apply_inverse(self, b: DoubleDouble, squared_norms: Floats) -> DoubleDouble:
        """H⁻¹b, for b as in `_forward`."""
        t = self._root @ (self._root.T @ self._forward(b, squared_norms).hi)
        return self._scatter(solve_upper(self._upper, t))

    def solve(self, quadratic: Quadratic) -> tuple[Numbers, float]:
        q, seen, unseen = quadratic, slice(self.data_rank), slice(self.data_rank, None)
        y, start = self._forward(q.score, q.squared_residual), self._whole @ q.origin
        target = (y + self._pivots * start).hi
        t = self._root @ (target @ self._root)
        theta = self._scatter(solve_upper(self._upper, t))
        # Near interpolation `at` would cancel, so the residuals' squares are summed instead.
        # The residual in t is a difference where the penalty rules, and else the penalty's pull.
        pivots, pull = self._pivots.hi[seen], (self._rough @ t @ self._rough)[seen]
        residual = np.where(pivots > self._weights[seen], pull, target[seen] - pivots * t[seen])
        deviance = float((residual / pivots * residual).sum())
        if q.spread is not None:  # Such a deviance is a sum of squares only very near the data.
            near = q.rows == self.data_rank and deviance < 1e-16 * pivots.min(initial=1.0)
            return theta, deviance if near else max(q.at(theta), 0.0)
        if q.rows > self.data_rank:
            deviance += max(q.deviance - float((y.hi[seen] / pivots * y.hi[seen]).sum()), 0.0)
        deviance -= 2 * float(y.hi[unseen] @ (t - start.hi)[unseen])
        return theta, max(deviance, 0.0)
