"""A problem's normal equations Hθ = b, on the working coefficients.

`declared.Declared` gives the same system as the problem's author would write it.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from flint import arb, arb_mat, fmpq_mat

from exactgam.errors import LimitError
from exactgam.limits import MAX_REFERENCE_COEFFICIENTS
from exactgam.problem import Problem
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    Scalar,
    Subspace,
    block_diagonal,
    hstack,
    identity,
    nonzeros,
    null_space,
    pivots,
    sparse,
    take,
)
from exactgam.reference.model.design import Design, design_at
from exactgam.reference.model.precision import midpoints, refined
from exactgam.reference.model.subspaces import Subspaces
from exactgam.reference.model.term_spaces import Space
from exactgam.terms import Lambda
from exactgam.values.columns import is_array
from exactgam.values.numbers import exact, to_fmpq


class Omega(NamedTuple):
    """The sum of the penalties that one λ multiplies, and the first coefficient that it acts on."""

    start: int
    matrix: Matrix


class Data:
    """All that does not depend on λ: the spaces, the designs and the sums over the rows.

    `design` and `new` are the designs at the training rows and at `predict`, and `n` counts the
    rows of positive weight. Each can be given, for a problem that is derived from another. Unless
    the data are `exact`, the matrices are balls at the current precision.
    """

    def __init__(
        self,
        problem: Problem,
        design: Design | None = None,
        new: Design | None = None,
        n: int | None = None,
    ) -> None:
        self.problem = problem = problem.explicit()
        if (size := sum(term.size for term in problem.terms)) > MAX_REFERENCE_COEFFICIENTS:
            raise LimitError(
                f"{size} coefficients are past the reference's limit of "
                f"{MAX_REFERENCE_COEFFICIENTS}; the CPU engine takes more"
            )
        self.spaces = design.spaces if design else [Space(t, problem.data) for t in problem.terms]
        self.design = design or design_at(self.spaces, problem.intercept, problem.data)
        if new is None and problem.predict:
            new = design_at(self.spaces, problem.intercept, problem.predict)
        self.new, self.exact = new, self.design.exact
        self.centred = [problem.intercept and term.recentred for term in problem.terms]
        self.shaped = any("shape" in term.features for term in problem.terms)
        self.n = _positive_weights(problem) if n is None else n

    def with_design(self, design: Design, new: Design | None = None) -> "Data":
        """The same problem with other values of its functions, and by default the same `new`."""
        return Data(self.problem, design, new or self.new, self.n)

    def with_n(self, n: int) -> "Data":
        """The same problem with another count of rows in its statistics."""
        return Data(self.problem, self.design, self.new, n)

    @cached_property
    def rounded(self) -> "Data":
        """The same data in rationals: see `precision`."""
        if self.exact:
            return self
        return self.with_design(self.design.rounded, self.new and self.new.rounded)

    def is_irrational(self, directions: fmpq_mat) -> bool:
        """Whether some columns of working coefficients involve an irrational function."""
        return self.design.is_irrational(directions)

    @refined
    def moments(self) -> Matrix:
        """[X z]ᵀW[X z], for the prior weights and z = response − offset."""
        problem = self.problem
        return self.design.moments(problem.weights, problem.response, problem.offset)

    @refined
    def gram(self) -> Matrix:
        """G = XᵀWX."""
        return take(self.moments, range(self.design.size), range(self.design.size))

    @refined
    def moment(self) -> Matrix:
        """b = XᵀWz."""
        return take(self.moments, range(self.design.size), [self.design.size])

    @property
    def square(self) -> Scalar:
        """zᵀWz."""
        return self.moments[self.design.size, self.design.size]

    @cached_property
    def lambda_indices(self) -> list[list[list[int]]]:
        """For each term, copy and penalty, the place of its λ in `Model.lambdas`."""
        indices: list[list[list[int]]] = [[[] for _ in range(t.copies)] for t in self.problem.terms]
        for penalty in self.problem.penalties:
            indices[penalty.term][penalty.copy].append(penalty.lambda_index)
        return indices

    @refined
    def _penalty_entries(self) -> list[list[tuple[int, int, Scalar]]]:
        entries: list[list[tuple[int, int, Scalar]]] = [[] for _ in self.problem.lambdas]
        for space, block, copies in zip(
            self.spaces, self.design.blocks, self.lambda_indices, strict=True
        ):
            for start, indices in zip(block[:: space.copy_size], copies, strict=True):
                for index, form in zip(indices, space.penalties.forms, strict=True):
                    entries[index] += nonzeros(form, start, start)
        return entries

    @refined
    def omegas(self) -> list[Omega]:
        """For each of `Model.lambdas`, the sum of the penalties that it weights."""
        spans: dict[int, list[int]] = {}
        for penalty in self.problem.penalties:
            size = self.spaces[penalty.term].copy_size
            start = self.design.blocks[penalty.term].start + penalty.copy * size
            spans.setdefault(penalty.lambda_index, [start, 0])[1] = start + size
        kind, omegas = fmpq_mat if self.exact else arb_mat, []
        for (start, stop), entries in zip(spans.values(), self._penalty_entries, strict=True):
            moved = ((i - start, j - start, value) for i, j, value in entries)
            omegas.append(Omega(start, sparse(stop - start, stop - start, moved, kind)))
        return omegas

    def weighted(self, factors: Iterable[Scalar]) -> Matrix:
        """Σ factorₖ·Ωₖ on all the coefficients, with one factor for each of `Model.lambdas`."""
        factors, size = list(factors), self.design.size
        rational = self.exact and not any(isinstance(factor, arb) for factor in factors)
        entries = (
            (i, j, factor * value)
            for factor, own in zip(factors, self._penalty_entries, strict=True)
            if factor
            for i, j, value in own
        )
        return sparse(size, size, entries, fmpq_mat if rational else arb_mat)

    def centring(self, term: int) -> Matrix:
        """The row m on all the coefficients: mθ moves from the term into the intercept."""
        space, block = self.spaces[term], self.design.blocks[term] if self.centred[term] else ()
        if space.exact or not block:
            means = self.design.rounded.means if block else fmpq_mat(1, 0)
        elif space.term.sums_to_zero:
            means = hstack([fmpq_mat(1, block[0]), space.means])
        else:
            means = self.design.means
        return sparse(1, self.design.size, ((0, j, means[0, j]) for j in block), type(means))

    def centre(self, term: int, coefficients: Matrix) -> Scalar:
        """The constant that centring takes from a term."""
        rational = isinstance(coefficients, fmpq_mat) and not self.is_irrational(coefficients)
        return ((self.rounded if rational else self).centring(term) * coefficients)[0, 0]

    def intercept(self, coefficients: Matrix) -> Scalar:
        """The intercept that goes with the centred terms."""
        shifts = (self.centre(j, coefficients) for j in range(len(self.spaces)))
        return sum(shifts, coefficients[0, 0])

    def component(self, term: int, coefficients: Matrix, at: Design | None = None) -> list[Scalar]:
        """A term's centred values, at the training rows by default."""
        shift = self.centre(term, coefficients)
        return [value - shift for value in (at or self.design).term_times(term, coefficients)]


def _positive_weights(problem: Problem) -> int:
    if not problem.weights:
        return problem.rows
    weights = problem.data[problem.weights]
    return int((weights != 0).sum() if is_array(weights) else sum(map(bool, weights)))


def pattern_of(lambdas: Iterable[Lambda | arb]) -> tuple[float, ...]:
    """Each λ as 0, ∞, or 1 for any other value. A ball stands for a positive number."""
    return tuple(1 if isinstance(v, arb) or 0 < v < math.inf else float(v) for v in lambdas)


def finite_part(lam: Lambda | arb) -> Scalar:
    """λ as it enters P, in which an infinite one has no part."""
    if isinstance(lam, arb):
        return lam
    return 0 if lam == math.inf else to_fmpq(exact(lam))


class System:
    """Hθ = b at given λ, with H = G + P. The attributes of its `subspaces` are also its own.

    `lambdas` default to the problem's, and may be balls. `penalty` replaces P.
    """

    def __init__(
        self,
        data: Data | Problem,
        lambdas: Iterable[Lambda | arb] | None = None,
        subspaces: Subspaces | None = None,
        penalty: Matrix | None = None,
    ) -> None:
        self.data = data if isinstance(data, Data) else Data(data)
        self.design, self.exact = self.data.design, self.data.exact
        self.lambdas = self.data.problem.lambdas if lambdas is None else tuple(lambdas)
        self.subspaces = subspaces or Subspaces(self.data, pattern_of(self.lambdas))
        self._given_penalty = penalty

    def at(self, lambdas: Sequence[Lambda | arb]) -> "System":
        """The system at other λ. It shares its subspaces if the same λ are 0 and ∞."""
        if (pattern := pattern_of(lambdas)) == self.subspaces.pattern:
            return System(self.data, lambdas, self.subspaces)
        return System(self.data, lambdas, Subspaces(self.data, pattern, self.subspaces.held))

    def with_data(self, data: Data) -> "System":
        """The system of slightly different data, to be solved in the same subspace."""
        return System(data, self.lambdas, self.subspaces, self._given_penalty)

    def with_penalty(self, penalty: Matrix, idle: list[fmpq_mat] | None = None) -> "System":
        """The system with another P, and by default the same idle directions."""
        old = self.subspaces
        # The rounded twin's P has the true one's null space, which its midpoints need not have.
        null = penalty if self.exact else self.rounded.penalty + midpoints(penalty - self.penalty)
        subspaces = Subspaces(self.data, old.pattern, old.held, null, idle or self.idle)
        return System(self.data, self.lambdas, subspaces, penalty)

    def holding(self, rows: dict[int, fmpq_mat]) -> "System":
        """The same system under the constraints `rows[j]`·θⱼ = 0, for each listed term j."""
        subspaces = self.subspaces.holding(rows)
        return System(self.data, self.lambdas, subspaces, self._given_penalty)

    @cached_property
    def rounded(self) -> "System":
        """The same system in rationals: see `precision`."""
        if self.exact:
            return self
        given = self._given_penalty
        return System(
            self.data.rounded,
            self.lambdas,
            self.subspaces,
            given if given is None else midpoints(given),
        )

    @refined
    def penalty(self) -> Matrix:
        """P = Σ λΩ over the finite λ."""
        if self._given_penalty is not None:
            return self._given_penalty
        return self.data.weighted(map(finite_part, self.lambdas))

    @property
    def idle(self) -> list[fmpq_mat]:
        return self.subspaces.idle

    @property
    def allowed(self) -> list[fmpq_mat]:
        return self.subspaces.allowed

    @property
    def free(self) -> Subspace:
        return self.subspaces.free

    @property
    def unpenalised(self) -> fmpq_mat:
        return self.subspaces.unpenalised

    @property
    def kernel(self) -> fmpq_mat:
        return self.subspaces.kernel

    @property
    def solvable(self) -> Subspace:
        return self.subspaces.solvable

    @property
    def shares(self) -> list[list[int]]:
        return self.subspaces.shares

    @property
    def unique(self) -> bool:
        """Whether the minimiser is unique as a list of functions."""
        return not self.kernel.ncols()

    @cached_property
    def null_directions(self) -> list[fmpq_mat]:
        """The columns of `kernel`."""
        return [take(self.kernel, None, [k]) for k in range(self.kernel.ncols())]

    @property
    def spares_only_exact(self) -> bool:
        """Whether every unpenalised function is rational, and so equal to its rounded twin."""
        return self.exact or not self.data.is_irrational(self.free.lift(self.unpenalised))

    @property
    def spared_rank(self) -> int:
        """The dimension of the responses that the unpenalised functions alone can fit."""
        return int(self.unpenalised.ncols() - self.kernel.ncols())

    @property
    def saturated(self) -> bool:
        """Whether EDF = n: the unpenalised functions alone can fit any response."""
        return self.data.n <= len(self.solvable.kept) and self.spared_rank == self.data.n

    @cached_property
    def interpolates(self) -> bool:
        """Whether the least-squares minimum is zero: unpenalised functions fit this response.

        Irrational functions count only if they can fit any response.
        """
        if self.saturated:
            return True
        span = self.free.lift(self.unpenalised)
        if not self.exact:
            span *= null_space(take(span, self.design.irrational))
        both = block_diagonal([span, identity(1)])
        moments = both.transpose() * self.data.rounded.moments * both
        return span.ncols() not in pivots(moments)

    def void(self, term: int) -> fmpq_mat:
        """A basis of a term's directions that change nothing once its constraint has centred it."""
        centring = self.data.spaces[term].centring if self.subspaces.binding[term] else None
        if centring is None:
            return self.idle[term]
        return hstack([self.idle[term], null_space(centring)])

    def declared(self, term: int, coefficients: Matrix) -> Matrix:
        """A term's declared coefficients, of least norm over its `void` directions."""
        space, void = self.data.spaces[term], self.void(term)
        theta = take(coefficients, self.design.blocks[term])
        if (convert := space.to_declared) is not None:
            theta, void = convert * theta, convert * void
        if not void.ncols():
            return theta
        return theta - void * ((void.transpose() * void).solve(void.transpose()) * theta)
