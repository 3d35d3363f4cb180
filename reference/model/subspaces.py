"""The subspace in which a solve runs, and the directions that the problem leaves undetermined.

All of this is rational, and depends on λ only through which are 0 and which are ∞.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from flint import ctx, fmpq_mat

from exactgam.errors import LimitError
from exactgam.limits import MAX_RATIONAL_WORK
from exactgam.reference.arithmetic.balls import Undecided
from exactgam.reference.arithmetic.linalg import (
    Subspace,
    block_diagonal,
    determinant_bits,
    hstack,
    identity,
    null_space,
    nullity_bound,
    pivots,
    take,
)
from exactgam.reference.model.precision import LEAST_BITS

if TYPE_CHECKING:
    from exactgam.reference.model.normal_equations import Data


class Subspaces:
    """The subspaces of one `pattern` of λ, each being 0, 1 for any positive value, or ∞.

    `held[j]` is a matrix A that constrains term j to Aθⱼ = 0. `penalty` and `idle`
    replace those that the pattern gives.
    """

    def __init__(
        self,
        data: "Data",
        pattern: Sequence[float],
        held: dict[int, fmpq_mat] | None = None,
        penalty: fmpq_mat | None = None,
        idle: list[fmpq_mat] | None = None,
    ) -> None:
        self.data, self.pattern, self.held = data, tuple(pattern), held or {}
        self._given_penalty, self._given_idle = penalty, idle
        self.terms = range(len(data.spaces))

    def holding(self, rows: dict[int, fmpq_mat]) -> "Subspaces":
        """The subspaces with other `held` rows."""
        return Subspaces(self.data, self.pattern, rows, self._given_penalty, self._given_idle)

    @cached_property
    def penalty(self) -> fmpq_mat:
        """A rational matrix with the null space of P."""
        if self._given_penalty is not None:
            return self._given_penalty
        for term in self.terms:
            self._active(term, lambda lam: lam > 0)
        return self.data.rounded.weighted([int(lam == 1) for lam in self.pattern])

    def _active(self, term: int, counts: Callable[[float], bool]) -> list[list[int]]:
        """For each copy of a term, the indices of the penalties for which `counts(λ)` is true."""
        active = [
            [k for k, index in enumerate(indices) if counts(self.pattern[index])]
            for indices in self.data.lambda_indices[term]
        ]
        for penalties in {tuple(penalties) for penalties in active}:
            self.data.spaces[term].penalties.check_rational(penalties)
        return active

    def _spared(
        self, term: int, within: fmpq_mat | None, counts: Callable[[float], bool]
    ) -> fmpq_mat | None:
        """The part of the span `within` that is in the null space of every `_active` penalty.

        None, as `within` or as the result, stands for all of the term's coefficients.
        """
        space, active = self.data.spaces[term].rounded, self._active(term, counts)
        if not any(active) or (within is not None and not within.ncols()):
            return within
        zero = fmpq_mat(space.copy_size, space.copy_size)
        omega = block_diagonal(
            [sum((space.penalties.forms[k] for k in own), zero) for own in active]
        )
        return null_space(omega) if within is None else within * null_space(omega * within)

    def _idle(self, term: int, centred: bool) -> fmpq_mat:
        return self._spared(term, self.data.spaces[term].redundant(centred), lambda lam: lam > 0)

    @cached_property
    def binding(self) -> list[bool]:
        """For each term, whether its sum-to-zero constraint has to be imposed.

        It need not be where the model has an intercept and the term's constant is unpenalised. The
        constraint then changes no fit, and dropping the constant as an `idle` direction has the
        same effect. That keeps the equations sparse and their fractions short.
        """

        def binds(j: int) -> bool:
            term = self.data.spaces[j].term
            if any(part.sums_to_zero for part in term.marginals if part is not term):
                return True
            if not term.sums_to_zero or not self.data.centred[j]:
                return term.sums_to_zero
            return bool(self._idle(j, True).ncols() == self._idle(j, False).ncols())

        return list(map(binds, self.terms))

    @cached_property
    def idle(self) -> list[fmpq_mat]:
        """For each term, a basis of the directions that change neither function nor penalty."""
        if self._given_idle is not None:
            return self._given_idle
        return [self._idle(j, self.data.centred[j] and not self.binding[j]) for j in self.terms]

    @cached_property
    def _limits(self) -> list[fmpq_mat | None]:
        limits = []
        for j, space in enumerate(self.data.spaces):
            within = space.repeated(space.constrained) if self.binding[j] else None
            if (rows := self.held.get(j)) is not None:
                within = null_space(rows) if within is None else within * null_space(rows * within)
            limits.append(self._spared(j, within, lambda lam: lam == math.inf))
        return limits

    @cached_property
    def allowed(self) -> list[fmpq_mat]:
        """For each term, a basis of the directions that no constraint and no λ = ∞ forbids."""
        pairs = zip(self.data.spaces, self._limits, strict=True)
        return [identity(space.size) if limit is None else limit for space, limit in pairs]

    @cached_property
    def _free(self) -> tuple[Subspace, list[int | None]]:
        design = self.data.design
        start = int(design.intercept)
        kept = list(range(start))
        owners: list[int | None] = [None] * start
        for j, (idle, limit) in enumerate(zip(self.idle, self._limits, strict=True)):
            size = idle.nrows() if limit is None else limit.ncols()
            dropped = pivots((idle if limit is None else _coordinates(limit, idle)).transpose())
            kept += [start + i for i in range(size) if i not in dropped]
            owners += [j] * (size - len(dropped))
            start += size
        frame = None
        if any(limit is not None for limit in self._limits):
            frame = block_diagonal([identity(int(design.intercept)), *self.allowed])
        return Subspace(design.size, tuple(kept), frame), owners

    @property
    def free(self) -> Subspace:
        """The `allowed` directions without the `idle` ones.

        A redundant direction that is penalised stays in, so that the solve minimises over it.
        """
        return self._free[0]

    @cached_property
    def unpenalised(self) -> fmpq_mat:
        """A basis of ker P in the coordinates of `free`."""
        penalty, owners = self.free.restrict(self.penalty), self._free[1]
        groups = [[k for k, o in enumerate(owners) if o == j] for j in dict.fromkeys(owners)]
        return block_diagonal([null_space(take(penalty, group, group)) for group in groups])

    def _null_directions(self) -> fmpq_mat:
        gram = self.free.restrict(self.data.rounded.gram)
        if not (nullity := nullity_bound(gram + self.free.restrict(self.penalty))):
            return fmpq_mat(gram.nrows(), 0)
        spared = self.unpenalised
        if spared.ncols() < spared.nrows():
            gram = spared.transpose() * gram * spared
        work = nullity * gram.nrows() * (determinant_bits(gram) / 1000) ** 1.5 * 5e-6
        if work > MAX_RATIONAL_WORK:
            raise LimitError(
                f"the problem appears to leave {nullity} directions undetermined, and finding them "
                f"exactly is past the limit on work in rationals; a positive λ would fix most"
            )
        # Both factors are in the echelon form of `null_space`, so their product is too.
        # `Subspace.without` needs that form.
        return spared * null_space(gram)

    @cached_property
    def kernel_in_free(self) -> fmpq_mat:
        """`kernel` in the coordinates of `free`."""
        kernel = self._null_directions()
        if not self.data.exact and self.data.is_irrational(self.free.lift(self.unpenalised)):
            self._confirm(kernel)
        return kernel

    def _confirm(self, kernel: fmpq_mat) -> None:
        """Prove that the rounded twin's kernel is the true one.

        It lies in the true one if it has only rational functions, and is all of it if balls show
        that H is nonsingular on a complement.
        """
        if not self.data.is_irrational(self.free.lift(kernel)):
            rest = self.free.without(kernel)
            for bits in (LEAST_BITS, 4 * LEAST_BITS):
                with ctx.workprec(bits):
                    penalty = self.data.weighted([int(lam == 1) for lam in self.pattern])
                    if not rest.restrict(self.data.gram + penalty).det().contains(0):
                        return
        raise Undecided(
            "the unpenalised functions seem dependent at the rows, which cannot be proven of "
            "irrational ones; a positive λ would decide it"
        )

    @cached_property
    def kernel(self) -> fmpq_mat:
        """A basis of ker H = ker W½X ∩ ker P within `free`. Any positive weights give the same."""
        return self.free.lift(self.kernel_in_free)

    @cached_property
    def solvable(self) -> Subspace:
        """A complement of `kernel` in `free`. H is positive definite on it."""
        return self.free.without(self.kernel_in_free)

    @cached_property
    def shares(self) -> list[list[int]]:
        """For each term, its coordinates in `solvable`."""
        owner = dict(zip(self.free.kept, self._free[1], strict=True))
        owners = [owner[i] for i in self.solvable.kept]
        return [[k for k, o in enumerate(owners) if o == j] for j in self.terms]


def _coordinates(basis: fmpq_mat, vectors: fmpq_mat) -> fmpq_mat:
    """C with basis·C = vectors."""
    size = basis.ncols()
    if not vectors.ncols():
        return fmpq_mat(size, 0)
    reduced = hstack([basis, vectors]).rref()[0]
    return take(reduced, range(size), range(size, reduced.ncols()))
