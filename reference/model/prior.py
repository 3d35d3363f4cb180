"""The improper normal prior of precision P, which REML and ML integrate over."""

from functools import cached_property

from flint import fmpq_mat

from exactgam.reference.arithmetic.linalg import (
    Matrix,
    Scalar,
    block_diagonal,
    hstack,
    identity,
    null_space,
    pivots,
    take,
    vstack,
)
from exactgam.reference.model.normal_equations import System
from exactgam.reference.model.precision import refined


class Prior:
    """The prior's null space and constants. They depend only on which λ are 0 and which are ∞."""

    def __init__(self, system: System) -> None:
        self.system, self.exact = system, system.exact

    @refined
    def omegas(self) -> list[Matrix]:
        """Each λ's Ω on `system.solvable`."""
        data, units = self.system.data, identity(len(self.system.lambdas)).tolist()
        return [self.system.solvable.restrict(data.weighted(unit)) for unit in units]

    @cached_property
    def _penalty(self) -> fmpq_mat:
        return self.system.solvable.restrict(self.system.subspaces.penalty)

    @cached_property
    def proper(self) -> list[int]:
        """Coordinates of `system.solvable` that span a complement of ker P."""
        return pivots(self._penalty)

    @cached_property
    def null(self) -> fmpq_mat:
        """The basis of ker P, on `system.solvable`, that has unit entries outside `proper`."""
        return null_space(self._penalty)

    @property
    def nullity(self) -> int:
        """Mp, the number of unpenalised directions that the data determine."""
        return len(self.system.solvable.kept) - len(self.proper)

    @refined
    def metric(self) -> Matrix:
        """The inner product on `system.solvable` in which volumes and complements are taken.

        It is that of the declared coefficients and the centred intercept. Where a term's constant
        is idle, its coefficients are the ones whose function sums to zero over the rows.
        Directions that change nothing are divided out.
        """
        system, data = self.system, self.system.data
        first, size = int(system.design.intercept), system.design.size
        idle = block_diagonal([fmpq_mat(first, 0), *system.idle])
        intercept, centre, is_constant = take(identity(size), range(first)), identity(size), set()
        for j in range(len(data.spaces)):
            means = data.rounded.centring(j) * idle
            if constants := pivots(means):
                centre -= take(idle, None, constants) / means[0, constants[0]] * data.centring(j)
                is_constant.update(constants)
            if first:
                intercept += data.centring(j)
        lengths = vstack([intercept, take(centre, range(first, size))])
        # An idle direction must leave the centred intercept as it is.
        for k in range(idle.ncols() if first else 0):
            idle[0, k] = -data.intercept(take(idle, None, [k]))
        others = [k for k in range(idle.ncols()) if k not in is_constant]
        void = lengths * hstack([take(idle, None, others), system.kernel])
        metric = block_diagonal(
            [identity(first), *(s.repeated(s.penalties.metric) for s in data.spaces)]
        )
        basis = lengths * system.solvable.basis
        if void.ncols():
            paired = void.transpose() * metric
            basis -= void * (paired * void).solve(paired * basis)
        return basis.transpose() * metric * basis

    @refined
    def volume(self) -> Scalar:
        """The squared volume of `null`."""
        return (self.null.transpose() * self.metric * self.null).det()

    @refined
    def penalised(self) -> Matrix:
        """A basis of the directions at right angles to ker P, which ML integrates over."""
        paired = self.null.transpose() * self.metric
        basis = take(identity(self.null.nrows()), None, self.proper)
        return basis - self.null * ((paired * self.null).inv() * (paired * basis))
