"""The improper normal prior of precision P that REML and ML integrate over."""

from functools import cached_property

from flint import fmpq, fmpq_mat

from exactgam.reference.arithmetic.linalg import (
    block_diagonal,
    hstack,
    identity,
    null_space,
    pivots,
    take,
)
from exactgam.reference.model.normal_equations import System


class Prior:
    """What REML and ML need of P. It depends on λ only through which are 0 and which are ∞."""

    def __init__(self, system: System) -> None:
        self.system = system

    @cached_property
    def omegas(self) -> list[fmpq_mat]:
        """Each Ω on `system.solvable`."""
        data, units = self.system.data, identity(len(self.system.lambdas)).tolist()
        return [self.system.solvable.restrict(data.weighted(unit)) for unit in units]

    @cached_property
    def _penalty(self) -> fmpq_mat:
        return self.system.solvable.restrict(self.system.penalty)

    @cached_property
    def proper(self) -> list[int]:
        """Coordinates that span a complement of ker P."""
        return pivots(self._penalty)

    @property
    def nullity(self) -> int:
        """Mp, the number of unpenalised directions that the data determine."""
        return len(self.system.solvable.kept) - len(self.proper)

    @cached_property
    def _declared(self) -> tuple[fmpq_mat, fmpq_mat]:
        """The map from `system.solvable` to coordinates with lengths, and their void directions.

        Lengths are those of the declared coefficients and the centred intercept. Where a term's
        constant is idle, its coefficients are the ones whose function sums to zero over the rows.
        A void direction changes neither the fit nor the penalty, and is to be divided out.
        """
        system, data = self.system, self.system.data
        first = int(system.design.intercept)
        idle = block_diagonal([fmpq_mat(first, 0), *system.idle])
        lengths = identity(system.design.size)
        for j, block in enumerate(system.design.blocks):
            centring = data.centring(j)
            if constants := pivots(centring * idle):
                one = take(idle, None, constants)
                lengths -= one * centring / (centring * one)[0, 0]
            for k in block if first else ():
                lengths[0, k] = centring[0, k]
        # An idle direction must leave the centred intercept as it is.
        for k in range(idle.ncols() if first else 0):
            idle[0, k] = -(take(lengths, [0]) * take(idle, None, [k]))[0, 0]
        converts = [
            identity(s.size) if s.to_declared is None else s.to_declared for s in data.spaces
        ]
        lengths = block_diagonal([identity(first), *converts]) * lengths
        void = lengths * hstack([idle, system.kernel])
        return lengths * system.solvable.basis, take(void, None, pivots(void))

    @cached_property
    def volume(self) -> fmpq:
        """The squared volume of the basis of ker P that has unit entries outside `proper`."""
        lengths, void = self._declared
        both = hstack([void, lengths * null_space(self._penalty)])
        return (both.transpose() * both).det() / (void.transpose() * void).det()

    @cached_property
    def penalised(self) -> fmpq_mat:
        """A basis of the directions at right angles to ker P, which ML integrates over."""
        lengths, void = self._declared
        flat = lengths * null_space(self._penalty)
        flat -= void * (void.transpose() * void).solve(void.transpose() * flat)
        return null_space(flat.transpose() * lengths)
