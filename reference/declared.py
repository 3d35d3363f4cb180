"""The system as a problem's author writes it: declared bases, centred, the intercept eliminated."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise

from flint import fmpq, fmpq_mat

from exactgam.errors import InputError
from exactgam.problem import Problem
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    Scalar,
    block_diagonal,
    column,
    hstack,
    identity,
    inner,
    nonzeros,
    pivots,
    projector,
    sparse,
    take,
    vstack,
)
from exactgam.reference.model.design import Design
from exactgam.reference.model.normal_equations import System
from exactgam.values.numbers import to_fmpq


class Declared:
    """Exact matrices on θ, the terms' declared coefficients end to end.

    The intercept is eliminated by weighted centring, so that J(θ) = `square` − 2bᵀθ + θᵀHθ. A term
    that sums to zero has the centred functions for its basis, and Ω penalises the centred function.
    An infinite λ is not in P: it confines θ to the range of `admissible`. H keeps every declared
    coordinate, so it is singular on `idle` even where the minimiser is unique.
    """

    def __init__(self, system: System | Problem) -> None:
        self.system = system if isinstance(system, System) else System(system)
        self.data = self.system.data
        if not self.data.exact:
            raise InputError("a basis with irrational values has no exact declared matrices")
        if self.data.shaped:
            raise InputError("under a `shape` the fit solves no fixed linear equations")
        edges = list(accumulate((space.size for space in self.data.spaces), initial=0))
        self.blocks = [range(a, b) for a, b in pairwise(edges)]
        self.size = edges[-1]
        self._terms = range(self.data.design.size - self.size, self.data.design.size)

    @cached_property
    def _to_declared(self) -> list[fmpq_mat]:
        spaces = self.data.spaces
        return [identity(s.size) if s.to_declared is None else s.to_declared for s in spaces]

    @cached_property
    def _from_declared(self) -> list[fmpq_mat]:
        return [matrix.inv() for matrix in self._to_declared]

    @cached_property
    def _to_working(self) -> list[fmpq_mat]:
        """For each term, the map to working coefficients that meet its constraint."""
        rows = zip(
            self.data.spaces, self.system.subspaces.binding, self._from_declared, strict=True
        )
        return [s.centring * c if binds and s.centring is not None else c for s, binds, c in rows]

    @cached_property
    def _convert(self) -> fmpq_mat:
        return block_diagonal(self._to_working)

    def uncentred(self, term: int, at: Design | None = None) -> fmpq_mat:
        """A term's declared functions at the training rows, or at those of `data.new`."""
        return (at or self.data.design).parts[term] * self._from_declared[term]

    def centring(self, term: int) -> fmpq_mat:
        """The row that centring takes from each of a term's rows: its means, or zeros."""
        means = take(self.data.centring(term), None, self.data.design.blocks[term])
        return means * self._from_declared[term]

    def centred(self, term: int, at: Design | None = None) -> fmpq_mat:
        """Bⱼ: `uncentred` less `centring`, or each level's and margin's own centred functions."""
        rows = (at or self.data.design).parts[term]
        means = take(self.data.centring(term), None, self.data.design.blocks[term])
        return (rows - column([1] * rows.nrows()) * means) * self._to_working[term]

    @cached_property
    def B(self) -> fmpq_mat:
        """[B₁ … B_d] at the training rows."""
        parts = map(self.centred, range(len(self.blocks)))
        return hstack([fmpq_mat(self.data.design.rows, 0), *parts])

    def omegas(self, term: int) -> list[fmpq_mat]:
        """A term's Ω on all its coefficients, one for each penalty of each copy."""
        space, convert = self.data.spaces[term], self._to_working[term]
        starts = range(0, space.size, space.copy_size)
        entries = (
            nonzeros(form, start, start) for start in starts for form in space.penalties.forms
        )
        return [convert.transpose() * sparse(space.size, space.size, e) * convert for e in entries]

    @cached_property
    def _moments(self) -> fmpq_mat:
        moments = self.data.moments
        if self.data.problem.intercept:
            sums = take(moments, [0])
            moments = moments - sums.transpose() * sums / moments[0, 0]
        kept = [*self._terms, self._terms.stop]
        convert = block_diagonal([self._convert, identity(1)])
        return convert.transpose() * take(moments, kept, kept) * convert

    @cached_property
    def G(self) -> fmpq_mat:
        """BᵀWB, after weighted centring."""
        return take(self._moments, range(self.size), range(self.size))

    @cached_property
    def b(self) -> fmpq_mat:
        """BᵀW(y − offset), after weighted centring."""
        return take(self._moments, range(self.size), [self.size])

    @property
    def square(self) -> fmpq:
        """J(0): the weighted sum of squares of y − offset, about its mean with an intercept."""
        return self._moments[self.size, self.size]

    @cached_property
    def P(self) -> fmpq_mat:
        """Σ λΩ over the finite λ."""
        penalty = take(self.system.penalty, self._terms, self._terms)
        return self._convert.transpose() * penalty * self._convert

    @cached_property
    def H(self) -> fmpq_mat:
        """G + P."""
        return self.G + self.P

    @cached_property
    def longest_row(self) -> fmpq:
        """The greatest squared norm of a row of B, after weighted centring."""
        rows, moments = self._convert, self.data.moments
        if self.data.problem.intercept:
            rows = vstack([take(moments, [0], self._terms) * rows / -moments[0, 0], rows])
        return max(self.data.design.variances(rows * rows.transpose()))

    def _declare(self, spans: Sequence[fmpq_mat]) -> fmpq_mat:
        return block_diagonal([c * span for c, span in zip(self._to_declared, spans, strict=True)])

    @cached_property
    def idle(self) -> fmpq_mat:
        """A basis of the directions that change neither a term's function nor its penalty."""
        return self._declare([self.system.void(j) for j in range(len(self.blocks))])

    @cached_property
    def admissible(self) -> fmpq_mat:
        """The orthogonal projection onto the θ that nothing forbids, less `idle`."""
        both = hstack([self._declare(self.system.allowed), self.idle])
        return projector(take(both, None, pivots(both))) - projector(self.idle)

    @cached_property
    def confined(self) -> tuple[fmpq_mat, fmpq_mat]:
        """ΠHΠ and Πb for Π = `admissible`. They are H and b unless some θ is forbidden."""
        if self.system.free.frame is None:
            return self.H, self.b
        return self.admissible * self.H * self.admissible, self.admissible * self.b

    def admit(self, coefficients: Iterable[Iterable[Fraction]]) -> fmpq_mat:
        """The admissible θ nearest to coefficients that are given term by term."""
        return self.admissible * column([to_fmpq(c) for block in coefficients for c in block])

    def objective(self, theta: Matrix) -> Scalar:
        """J(θ), at the best intercept."""
        kind = type(theta)
        return self.square + inner(theta, kind(self.H) * theta - 2 * kind(self.b))

    def residual(self, theta: Matrix) -> Matrix:
        """q = Hθ − b for an admissible θ, without the part that an infinite λ holds back."""
        hessian, b = map(type(theta), self.confined)
        return hessian * theta - b

    def split(self, theta: Matrix) -> list[list[Scalar]]:
        """θ as one list for each term."""
        return [take(theta, block).entries() for block in self.blocks]

    def working(self, theta: Matrix) -> Matrix:
        """θ in the coordinates of `System`, with its best intercept."""
        kind, moments = type(theta), self.data.moments
        terms = kind(self._convert) * theta
        if not self.data.problem.intercept:
            return terms
        rest = moments[0, self._terms.stop] - inner(kind(take(moments, [0], self._terms)), terms)
        return column([rest / moments[0, 0], *terms.entries()], kind)
