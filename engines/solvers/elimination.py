"""Factorise H with a large factor's blocks eliminated first. No p × p matrix is formed.

With the blocks B = RᵀR, the corner A and the rest C of the border's columns, let Z = R⁻ᵀC. The
Schur complement A − ZᵀZ has the inverse root J, and K = [[R⁻¹, −R⁻¹ZJ], [0, J]] is a root of H⁻¹.
A coordinate whose pivot vanishes is dropped: its row and column of K are zero.
"""

import math
from functools import cached_property
from typing import cast

import numpy as np

from exactgam.engines.arithmetic import dense
from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Flags, Floats, Numbers
from exactgam.engines.arithmetic.blocked.groups import Array, put, tall_inner, tall_times
from exactgam.engines.arithmetic.blocked.roots import AnyRoot, Root
from exactgam.engines.arithmetic.blocked.structured import BlockMap, LowRank, bordered, parts, units
from exactgam.engines.arithmetic.blocked.traces import row_squares
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.arithmetic.double_double_kernels import reciprocal, square_root
from exactgam.engines.arithmetic.simd import add_product, kernel
from exactgam.engines.solvers.factorisations import PreciseCholesky, Quadratic, System, square_roots

_DEPENDENT = 1e-25
"""In sums of double-double rows, a pivot below this share of its column's size is rounding."""


@kernel
def _invert_roots(ah: Floats, al: Floats, xh: Floats, xl: Floats, pivots: Floats) -> None:
    """For each matrix RᵀR of a stack, which is overwritten, write R⁻ᵀ into a stack of zeros.

    `pivots` enters with a floor for each. One that is not above its floor becomes zero.
    """
    size = ah.shape[1]
    for g in range(len(ah)):
        for k in range(size):
            pivots[g, k] = ah[g, k, k] if ah[g, k, k] > pivots[g, k] else 0.0
            sh = sl = 0.0
            if pivots[g, k]:
                sh, sl = square_root(ah[g, k, k], al[g, k, k])
                sh, sl = reciprocal(sh, sl)
            xh[g, k, k] = 1.0
            for j in range(k + 1):
                xh[g, k, j], xl[g, k, j] = add_product(0.0, 0.0, xh[g, k, j], xl[g, k, j], sh, sl)
            for j in range(k + 1, size):
                ah[g, k, j], al[g, k, j] = add_product(0.0, 0.0, ah[g, k, j], al[g, k, j], sh, sl)
            for i in range(k + 1, size):
                _subtract(ah[g], al[g], i, k, i, size, ah[g, k, i], al[g, k, i])
                _subtract(xh[g], xl[g], i, k, 0, k + 1, ah[g, k, i], al[g, k, i])


@kernel
def _subtract(
    hi: Floats, lo: Floats, i: int, k: int, first: int, stop: int, a: float, a_lo: float
) -> None:
    """Take a times row k from row i, between two columns."""
    yh, yl, xh, xl = hi[i, first:stop], lo[i, first:stop], hi[k, first:stop], lo[k, first:stop]
    for j in range(len(yh) if a else 0):
        yh[j], yl[j] = add_product(yh[j], yl[j], -a, -a_lo, xh[j], xl[j])


def _inverse_roots(stack: DoubleDouble, floors: Floats) -> tuple[DoubleDouble, Floats]:
    """R⁻ᵀ and the pivots of each matrix."""
    stack, inverse = stack.map(np.ascontiguousarray), to_double_double(np.zeros(stack.shape))
    _invert_roots(stack.hi, stack.lo, inverse.hi, inverse.lo, pivots := floors.copy())
    return inverse, pivots


def _corner_root(corner: Array, floors: Floats) -> tuple[Array, Floats]:
    """R⁻¹ and the pivots of one matrix, in its precision."""
    if isinstance(corner, DoubleDouble):
        inverse, pivots = _inverse_roots(corner[None], floors[None])
        return inverse[0].T, pivots[0]
    root, kept = np.zeros(corner.shape), np.ix_(*[floors < math.inf] * 2)
    if count := kept[0].size:
        root[kept] = dense.inverse_factor(corner[kept], np.zeros(count))
    return root, np.where(floors < math.inf, root.diagonal(), math.inf) ** -2


class Eliminated(System):
    """In the precision of a bordered `gram`.

    The coordinates that are `absent` are held at zero. Any other whose pivot is under a positive
    floor is `dropped` with them.
    """

    error: float

    def __init__(
        self, gram: Numbers, penalty: Floats, absent: Flags, floors: Floats | float = 0.0
    ) -> None:
        self.gram, self.penalty, floors = gram, penalty, np.where(absent, math.inf, floors)
        groups, blocks, columns = parts(gram)
        border, self.groups = groups.border, groups
        own = groups.stack(to_double_double(blocks) + groups.with_diagonal(penalty))
        inverse, found = _inverse_roots(own, groups.stack(floors))
        self._lower, pivots = groups.unstack(inverse), groups.unstack(found)
        lower = self._lower if isinstance(columns, DoubleDouble) else self._lower.hi
        z = groups.times(lower, columns)
        corner = columns[border] + np.diag(penalty[border]) - tall_inner(z, z)
        corner, pivots[border] = _corner_root(corner, floors[border])
        self.dropped: Flags = pivots == 0
        if (self.dropped & (floors == 0)).any():
            raise np.linalg.LinAlgError("the matrix is not positive definite")
        upper = groups.transposed(lower)
        z = groups.times(upper, tall_times(z, -corner, out=z))
        put(z, border, corner)
        self.root = bordered(groups, upper, z, across=False)
        self.rank = self.data_rank = int((~self.dropped).sum())
        self.log_determinant = float(np.log(pivots[~self.dropped]).sum())
        self._shared = row_squares(to_double(z))
        self.sensitivity = row_squares(to_double(upper)) + self._shared
        self.slack = float(penalty @ self.sensitivity)

    def solve(self, quadratic: Quadratic) -> tuple[Numbers, float]:
        q, root = quadratic, to_double(self.root)
        gram, score, origin = map(to_double, (q.gram, q.score, q.origin))
        # Solving for θ and not for the step keeps a coordinate small when its λ has just grown.
        theta = root @ (to_double(q.target) @ root)
        theta += root @ ((score + gram @ (origin - theta) - self.penalty * theta) @ root)
        delta = theta - origin
        return theta, max(q.deviance + float(delta @ (gram @ delta - 2 * score)), 0.0)

    @cached_property
    def shrinkage(self) -> Floats:
        (groups, blocks, columns), roots = parts(to_double(self.root)), np.sqrt(self.penalty)
        return bordered(groups, roots[:, None] * blocks, roots[:, None] * columns, across=False)

    @cached_property
    def shrunk(self) -> Floats:
        groups, blocks, columns = parts(self.shrinkage)
        own = groups.times(blocks, groups.transposed(blocks))
        return cast(Floats, LowRank(groups, own, [(columns, columns)]))

    @cached_property
    def coordinate_edf(self) -> Floats:
        # Many levels that are all but shrunk away would each leave a rounding of 1.
        upper = self.groups.transposed(self._lower)
        own = (upper * upper) @ np.ones((upper.shape[1], 1))
        return (1.0 * ~self.dropped - own[:, 0] * self.penalty).hi - self.penalty * self._shared

    @property
    def edf(self) -> float:
        return float(self.coordinate_edf.sum())

    @cached_property
    def variance_trace(self) -> float:
        a = cast(LowRank, self.shrunk)
        blocks = self.groups.with_diagonal((~self.dropped).astype(np.float64)) - a.blocks
        ((columns, _),), kept = a.pairs, self.groups.border[~self.dropped[self.groups.border]]
        inside = (blocks * (blocks - 2 * a.low_blocks)).sum()
        return float(
            inside + ((columns.T @ columns) ** 2).sum() + (1 - 2 * a.diagonal()[kept]).sum()
        )

    @property
    def bias_root(self) -> AnyRoot:
        groups, blocks, columns = parts(self.shrinkage)
        return self._times(groups.transposed(blocks), columns)

    def root_of(self, whitened: Floats) -> AnyRoot:
        groups, blocks, columns = parts(whitened)
        root, inverse = square_roots(groups.stack(blocks))
        v = groups.times(groups.unstack(inverse), columns)
        v[groups.border] = square_roots(columns[groups.border] - v.T @ v)[0]
        return self._times(groups.unstack(root), v)

    def _times(self, blocks: Floats, v: Floats) -> Root:
        """K·F, where F has these blocks, and the transpose of v in the rows of its border."""
        groups, upper, u = parts(to_double(self.root))
        values, vectors = np.linalg.eigh(v.T @ v)
        kept = values > 1e-15 * values.max(initial=0.0)
        sizes, vectors = np.sqrt(values[kept]), vectors[:, kept]
        private, taken = groups.times(upper, blocks), v @ (vectors / sizes)
        shared = u @ (vectors * sizes) + groups.times(private, taken)
        return Root(shared, private, groups.level, groups.stack(taken))

    @cached_property
    def ruled(self) -> int:
        """How many of the columns of `null` reach into the border. They come first."""
        return int(self.dropped[self.groups.border].sum())

    @cached_property
    def null(self) -> DoubleDouble | None:  # type: ignore[override]
        """The null vectors that lie within single levels are summed, in general position."""
        if not self.dropped.any():
            return None
        inside, size = self.groups.level >= 0, len(self.penalty)
        lost = units(size, self.dropped & ~inside)
        if (local := self.dropped & inside).any():
            sizes = np.sqrt(np.where(self.gram.diagonal() > 0, self.gram.diagonal(), 1.0))
            shares = np.random.default_rng(0).uniform(0.5, 1.0, size) * local / sizes
            lost = np.column_stack([lost, shares])
        null = to_double_double(lost)
        for _ in range(2):
            pulled = self.gram @ null + null * self.penalty[:, None]
            null = null - self.root @ (self.root.T @ pulled)
        return null

    def less(self, excess: Numbers) -> "Eliminated | None":
        """H − `excess`, or None if that is not positive definite."""
        precise = isinstance(self.gram, DoubleDouble)
        gram = self.gram - (excess if precise else to_double(excess))
        try:
            found = Eliminated(gram, self.penalty, self.dropped)
        except np.linalg.LinAlgError:
            return None
        return found if (found.sensitivity <= 1e14 * self.sensitivity).all() else None


class PreciseEliminated(Eliminated):
    """In double-double. If the rows were read so too, it finds the coordinates that depend on
    those before them, and `error` is an estimate. Otherwise it is a bound."""

    def __init__(
        self, quadratic: Quadratic, penalty: Floats, absent: Flags, limit: float, precise: bool
    ) -> None:
        assert quadratic.sums is not None
        floors = _DEPENDENT * precise * quadratic.magnitudes * (penalty == 0)
        super().__init__(quadratic.sums.gram, penalty, absent, floors)
        sizes = quadratic.magnitudes + penalty
        if precise:
            noise = 4 * DD_EPSILON * math.sqrt(quadratic.rows + len(penalty))
            self.error = noise * float(np.linalg.norm(sizes * self.sensitivity))
        else:
            self.error = quadratic.sums.factorisation_error(self.root, sizes, limit)

    def solve(self, quadratic: Quadratic) -> tuple[Numbers, float]:
        return PreciseCholesky.solve(cast(PreciseCholesky, self), quadratic)


def rough(quadratic: Quadratic, penalty: Floats, absent: Flags) -> Eliminated:
    """In doubles, with an `error` that is estimated as `Cholesky`'s is."""
    system = Eliminated(to_double(quadratic.gram), penalty, absent)
    scaled = (quadratic.magnitudes + penalty) * system.sensitivity
    system.error = EPSILON * float(np.linalg.norm(scaled))
    return system


def onto_null_space(quadratic: Quadratic, step: Floats, free: Flags) -> DoubleDouble:
    """The null vector of G on the `free` coordinates that agrees with a step on all those of them
    that depend on the others. G is of rows in double-double."""
    system = Eliminated(
        quadratic.gram, np.zeros(len(free)), ~free, _DEPENDENT * quadratic.magnitudes + 1e-300
    )
    start = to_double_double(step * (system.dropped & free))
    return start - system.root @ ((quadratic.gram @ start) @ system.root)


class Restriction:
    """The subspace θ = Pφ, where φ is zero on the `free` coordinates, and P keeps the others."""

    def __init__(self, change: BlockMap, free: Flags) -> None:
        self._change, self._free = change, free
        self._latest: tuple[Numbers, Numbers] | None = None

    def __call__(self, system: Eliminated) -> Eliminated:
        """H on that subspace."""
        change = self._change
        if self._latest is None or self._latest[0] is not system.gram:
            self._latest = system.gram, change.congruent(system.gram)
        found = Eliminated(self._latest[1], system.penalty, self._free)
        groups, blocks, columns = parts(found.root)
        found.root = bordered(groups, change.levels @ blocks, change @ columns, across=False)
        return found
