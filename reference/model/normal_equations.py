"""A problem's exact normal equations, in working coordinates.

The coordinates are the intercept, if any, and then each term's coefficients in its uncentred
working basis. Centring only moves constants into the intercept, so it is applied when results are
read. `declared.Declared` gives the same system as the problem's author would write it.
"""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from flint import fmpq, fmpq_mat

from exactgam.errors import LimitError
from exactgam.limits import MAX_RATIONAL_WORK, MAX_REFERENCE_COEFFICIENTS
from exactgam.problem import Problem
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    Scalar,
    Subspace,
    block_diagonal,
    determinant_bits,
    hstack,
    identity,
    nonzeros,
    null_space,
    nullity_bound,
    pivots,
    sparse,
    take,
)
from exactgam.reference.model.design import Design, design_at
from exactgam.reference.model.term_spaces import Omega, Space
from exactgam.terms import Lambda, require_features
from exactgam.values.columns import is_array
from exactgam.values.numbers import exact, to_fmpq


class Data:
    """All that does not depend on λ: the spaces, the designs and the sums over the rows."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem = problem.explicit()
        require_features(problem.terms, (), "the reference")
        if (size := sum(term.size for term in problem.terms)) > MAX_REFERENCE_COEFFICIENTS:
            raise LimitError(
                f"{size} coefficients are past the reference's limit of "
                f"{MAX_REFERENCE_COEFFICIENTS}; the CPU engine takes more"
            )
        self.spaces = [Space(term) for term in problem.terms]
        self.centred = [problem.intercept and term.centred for term in problem.terms]
        self.design = design_at(self.spaces, problem.intercept, problem.data)
        new = problem.predict
        self.new = design_at(self.spaces, problem.intercept, new) if new else None

    @cached_property
    def n(self) -> int:
        """The number of rows of positive weight."""
        if not self.problem.weights:
            return self.design.rows
        weights = self.problem.data[self.problem.weights]
        return int((weights != 0).sum() if is_array(weights) else sum(map(bool, weights)))

    @cached_property
    def moments(self) -> fmpq_mat:
        """[X z]ᵀW[X z], for the prior weights and z = response − offset."""
        problem = self.problem
        return self.design.moments(problem.weights, problem.response, problem.offset)

    @cached_property
    def gram(self) -> fmpq_mat:
        """G = XᵀWX."""
        return take(self.moments, range(self.design.size), range(self.design.size))

    @cached_property
    def moment(self) -> fmpq_mat:
        """b = XᵀWz."""
        return take(self.moments, range(self.design.size), [self.design.size])

    @property
    def square(self) -> fmpq:
        """zᵀWz."""
        return self.moments[self.design.size, self.design.size]

    @cached_property
    def omegas(self) -> list[Omega]:
        """Every penalty, in the order of `Model.lambdas`, placed among all the coefficients."""
        return [
            Omega(block.start + omega.start, omega.matrix)
            for space, block in zip(self.spaces, self.design.blocks, strict=True)
            for omega in space.omegas
        ]

    def weighted(self, factors: Iterable[Any]) -> fmpq_mat:
        """Σ factorₖ·Ωₖ on all the coefficients."""
        entries = (
            (i, j, factor * value)
            for factor, omega in zip(factors, self.omegas, strict=True)
            if factor
            for i, j, value in nonzeros(omega.matrix, omega.start, omega.start)
        )
        return sparse(self.design.size, self.design.size, entries)

    def centring(self, term: int) -> fmpq_mat:
        """The row m on all the coefficients: mθ moves from the term into the intercept."""
        block = self.design.blocks[term] if self.centred[term] else ()
        return sparse(1, self.design.size, ((0, j, self.design.means[0, j]) for j in block))

    def centre(self, term: int, coefficients: Matrix) -> Scalar:
        """The constant that centring takes from a term."""
        return (type(coefficients)(self.centring(term)) * coefficients)[0, 0]

    def intercept(self, coefficients: Matrix) -> Scalar:
        """The intercept that goes with the centred terms."""
        shifts = (self.centre(j, coefficients) for j in range(len(self.spaces)))
        return sum(shifts, coefficients[0, 0])

    def component(self, term: int, coefficients: Matrix, at: Design | None = None) -> list[Scalar]:
        """A term's centred values, at the training rows by default."""
        shift = self.centre(term, coefficients)
        return [value - shift for value in (at or self.design).term_times(term, coefficients)]


class System:
    """Hθ = b at given λ, with H = G + P.

    `free` is the subspace that the solve runs in. It lies in ker Ω wherever λ = ∞, and leaves out
    the `idle` directions, which change neither a term's function nor its penalty. A redundant
    direction that is penalised stays in, so that the solve minimises the penalty over it.
    """

    def __init__(self, data: Data | Problem, lambdas: Iterable[Lambda] | None = None) -> None:
        self.data = data if isinstance(data, Data) else Data(data)
        self.design = self.data.design
        self.lambdas = self.data.problem.lambdas if lambdas is None else tuple(lambdas)

    @cached_property
    def penalty(self) -> fmpq_mat:
        """P = Σ λΩ over the finite λ."""
        finite = (0 if lam == math.inf else to_fmpq(exact(lam)) for lam in self.lambdas)
        return self.data.weighted(finite)

    def _spared(self, term: int, within: fmpq_mat | None, infinite: bool = False) -> fmpq_mat:
        """The part of `within` (None is the whole term) that no positive λ, or no ∞, acts on."""
        space, first = self.data.spaces[term], sum(len(s.omegas) for s in self.data.spaces[:term])
        entries = [
            entry
            for lam, omega in zip(self.lambdas[first:], space.omegas, strict=False)
            if (lam == math.inf if infinite else lam > 0)
            for entry in nonzeros(omega.matrix, omega.start, omega.start)
        ]
        if not entries:
            return identity(space.size) if within is None else within
        omega = sparse(space.size, space.size, entries)
        return null_space(omega) if within is None else within * null_space(omega * within)

    @cached_property
    def idle(self) -> list[fmpq_mat]:
        """For each term, a basis of the directions that are redundant and unpenalised."""
        spans = map(Space.redundant, self.data.spaces, self.data.centred)
        return [self._spared(j, span) if span.ncols() else span for j, span in enumerate(spans)]

    @cached_property
    def allowed(self) -> list[fmpq_mat]:
        """For each term, a basis of the directions that no infinite λ forbids."""
        return [self._spared(j, None, infinite=True) for j in range(len(self.idle))]

    @cached_property
    def _free(self) -> tuple[Subspace, list[int | None]]:
        limited = math.inf in self.lambdas
        start = int(self.design.intercept)
        kept = list(range(start))
        owners: list[int | None] = [None] * start
        for j, idle in enumerate(self.idle):
            size = idle.nrows()
            if limited:
                size, idle = self.allowed[j].ncols(), _coordinates(self.allowed[j], idle)
            dropped = pivots(idle.transpose())
            kept += [start + i for i in range(size) if i not in dropped]
            owners += [j] * (size - len(dropped))
            start += size
        ones = identity(int(self.design.intercept))
        frame = block_diagonal([ones, *self.allowed]) if limited else None
        return Subspace(self.design.size, tuple(kept), frame), owners

    @property
    def free(self) -> Subspace:
        return self._free[0]

    @cached_property
    def unpenalised(self) -> fmpq_mat:
        """A basis of ker P in the coordinates of `free`."""
        penalty, owners = self.free.restrict(self.penalty), self._free[1]
        groups = [[k for k, o in enumerate(owners) if o == j] for j in dict.fromkeys(owners)]
        return block_diagonal([null_space(take(penalty, group, group)) for group in groups])

    @cached_property
    def _kernel(self) -> fmpq_mat:
        gram = self.free.restrict(self.data.gram)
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
        # A product of staircases is one, as `solvable` needs.
        return spared * null_space(gram)

    @cached_property
    def kernel(self) -> fmpq_mat:
        """A basis of ker H = ker W½X ∩ ker P within `free`. Any positive weights give the same."""
        return self.free.lift(self._kernel)

    @property
    def unique(self) -> bool:
        """Whether the minimiser is unique as a list of functions."""
        return not self._kernel.ncols()

    @cached_property
    def solvable(self) -> Subspace:
        """A complement of `kernel` in `free`. H is positive definite on it."""
        return self.free.without(self._kernel)

    @cached_property
    def shares(self) -> list[list[int]]:
        """For each term, its coordinates in `solvable`."""
        owner = dict(zip(self.free.kept, self._free[1], strict=True))
        owners = [owner[i] for i in self.solvable.kept]
        return [[k for k, o in enumerate(owners) if o == j] for j in range(len(self.idle))]

    @cached_property
    def null_directions(self) -> list[fmpq_mat]:
        """The columns of `kernel`."""
        return [take(self.kernel, None, [k]) for k in range(self.kernel.ncols())]

    @property
    def spared_rank(self) -> int:
        """The dimension of the responses that the unpenalised functions alone can fit."""
        return int(self.unpenalised.ncols() - self._kernel.ncols())

    @property
    def saturated(self) -> bool:
        """Whether EDF = n: the unpenalised functions alone can fit any response."""
        return self.data.n <= len(self.solvable.kept) and self.spared_rank == self.data.n

    @cached_property
    def interpolates(self) -> bool:
        """Whether the Gaussian minimum is zero: the unpenalised functions fit this response."""
        if self.saturated:
            return True
        span = block_diagonal([self.free.lift(self.unpenalised), identity(1)])
        return bool((span.transpose() * self.data.moments * span).rank() == self.spared_rank)

    def declared(self, term: int, coefficients: Matrix) -> Matrix:
        """A term's declared coefficients, of least norm over its idle directions."""
        kind, idle = type(coefficients), self.idle[term]
        theta = take(coefficients, self.design.blocks[term])
        if (convert := self.data.spaces[term].to_declared) is not None:
            theta, idle = kind(convert) * theta, convert * idle
        if not idle.ncols():
            return theta
        return theta - kind(idle) * (
            kind((idle.transpose() * idle).solve(idle.transpose())) * theta
        )


def _coordinates(basis: fmpq_mat, vectors: fmpq_mat) -> fmpq_mat:
    """C with basis·C = vectors."""
    size = basis.ncols()
    reduced = hstack([basis, vectors]).rref()[0]
    return take(reduced, range(size), range(size, reduced.ncols()))
