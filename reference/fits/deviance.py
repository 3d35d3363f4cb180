"""The deviance of a non-Gaussian problem as a function of θ, and whether it has a minimiser."""

from collections.abc import Sequence
from functools import cached_property

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from exactgam.errors import ExactgamError, LimitError
from exactgam.limits import MAX_BALL_ENTRIES
from exactgam.reference.arithmetic.inequalities import positive, semipositive
from exactgam.reference.arithmetic.linalg import (
    Subspace,
    column,
    hstack,
    null_space,
    row_products,
    scale_rows,
    take,
    vstack,
)
from exactgam.reference.fits.families import FAMILIES
from exactgam.reference.model.normal_equations import System


class NoMinimiser(ExactgamError):
    """The objective has no finite minimiser, and the message says why."""


class Deviance:
    """Σ wᵢ·d(yᵢ, xᵢᵀθ + oᵢ) over the rows of positive weight, with θ on `space`.

    That is `system.solvable` by default. λ matters only through which are 0 and which are ∞.
    `near` is the latest minimiser found: the next search, at any precision or λ, starts there.
    """

    def __init__(self, system: System, space: Subspace | None = None) -> None:
        problem, design = system.data.problem, system.data.design
        if design.rows * design.size > MAX_BALL_ENTRIES:
            raise LimitError(
                f"a {problem.family} design of {design.rows:,} × {design.size} is past the "
                f"reference's limit of {MAX_BALL_ENTRIES:,} entries; the CPU engine takes more"
            )
        if (problem.family, problem.link) not in FAMILIES:
            raise LimitError(f"the reference has no {problem.family} with a {problem.link} link")
        self.system, self.family = system, FAMILIES[problem.family, problem.link]
        self.space = space or system.solvable
        self.rows = [i for i, w in enumerate(design.column(problem.weights, 1)) if w]
        self.y = self._column(problem.response, 0)
        self.w = self._column(problem.weights, 1)
        self.offset = self._column(problem.offset, 0)
        self.near: arb_mat | None = None
        self._rounded: dict[int, tuple[arb_mat, arb_mat, arb_mat]] = {}

    def _column(self, name: str | None, default: int) -> list[fmpq]:
        values = self.system.data.design.column(name, default)
        return [values[i] for i in self.rows]

    @cached_property
    def _whole(self) -> fmpq_mat:
        matrix = self.system.data.design.matrix
        return matrix if len(self.rows) == matrix.nrows() else take(matrix, self.rows)

    @cached_property
    def matrix(self) -> fmpq_mat:
        """X."""
        return self.space.reduce(self._whole.transpose()).transpose()

    @cached_property
    def _unpenalised(self) -> fmpq_mat:
        return self.system.free.lift(self.system.unpenalised)

    @cached_property
    def recession(self) -> fmpq_mat | None:
        """Working coefficients along which the objective falls for ever, if there are any.

        The penalty must not see them. They move no row but those whose response is at an end of its
        range, and each of those only towards that end. A convex function that has no such direction
        attains its infimum.
        """
        signs = list(map(self.family.escape, self.y))
        if not any(signs):
            return None
        rows = self._whole * self._unpenalised
        held = take(rows, [i for i, sign in enumerate(signs) if not sign])
        loose = null_space(held)
        direction = semipositive(scale_rows(signs, rows * loose)) if loose.ncols() else None
        return None if direction is None else self._unpenalised * loose * direction

    @cached_property
    def inside(self) -> fmpq_mat | None:
        """A θ that gives η > 0 at every row, if there is one."""
        size = self.matrix.ncols()
        if self.system.design.intercept and 0 in self.space.kept:
            level = sum(self.w) / sum(w * y for w, y in zip(self.w, self.y, strict=True))
            return column([level - min(self.offset)] + [0] * (size - 1))
        last = fmpq_mat(1, size + 1, [0] * size + [1])
        ray = positive(vstack([hstack([self.matrix, column(self.offset)]), last]))
        return None if ray is None else take(ray, range(size)) / ray[size, 0]

    @property
    def obstacle(self) -> str | None:
        """Why there is no minimiser, or None if there is one. No rounding enters the verdict."""
        if self.family.positive and self.inside is None:
            return "no coefficients give a positive mean at every row"
        if self.recession is not None:
            return "the data are separated: the deviance falls for ever in an unpenalised direction"
        return None

    @cached_property
    def interpolates(self) -> bool:
        """Whether the unpenalised functions fit the response exactly."""
        if any(map(self.family.escape, self.y)):
            return False
        rows = self._whole * self._unpenalised
        targets = fmpq_mat(self.family.linked(self.y, self.offset)).transpose()
        return bool(hstack([rows, targets]).rank() == rows.rank())

    def _balls(self) -> tuple[arb_mat, arb_mat, arb_mat]:
        if ctx.prec not in self._rounded:
            matrix = arb_mat(self.matrix)
            self._rounded = {ctx.prec: (matrix, matrix.transpose(), column(self.offset, arb_mat))}
        return self._rounded[ctx.prec]

    def times(self, theta: arb_mat) -> arb_mat:
        """Xθ."""
        return self._balls()[0] * theta

    def predictor(self, theta: arb_mat) -> list[arb]:
        """η = Xθ + o."""
        return list((self.times(theta) + self._balls()[2]).entries())

    def weighted(self, values: Sequence[arb]) -> list[arb]:
        """Each row's value times its prior weight."""
        if not self.system.data.problem.weights:
            return list(values)
        return [w * value for w, value in zip(self.w, values, strict=True)]

    def pull(self, values: Sequence[arb]) -> arb_mat:
        """XᵀW·values, for the prior weights W."""
        return self._balls()[1] * column(self.weighted(values), arb_mat)

    def gram(self, values: Sequence[arb]) -> arb_mat:
        """XᵀW·diag(values)·X."""
        matrix, transposed, _ = self._balls()
        return transposed * scale_rows(self.weighted(values), matrix)

    def variances(self, covariance: arb_mat) -> list[arb]:
        """The diagonal of XVXᵀ."""
        return row_products(self.times(covariance), self._balls()[0])

    def loss(self, eta: Sequence[arb]) -> arb:
        """Half the deviance, less a constant. It is not finite outside the link's domain."""
        return sum(self.weighted(list(map(self.family.loss, self.y, eta))), arb(0))

    def value(self, eta: Sequence[arb]) -> arb:
        """The deviance."""
        return 2 * (self.loss(eta) - sum(self.weighted(list(map(self.family.least_loss, self.y)))))

    def saturated(self, scale: arb) -> arb:
        """The log-likelihood at μ = y."""
        pairs = zip(self.y, self.w, strict=True)
        return sum((self.family.saturated(y, w, scale) for y, w in pairs), arb(0))
