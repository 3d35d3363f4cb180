"""Concurvity as a measure: how much of one term's space the other terms can imitate."""

from dataclasses import dataclass
from functools import cached_property, partial

from flint import arb_mat, fmpq, fmpq_mat

from exactgam.errors import InputError
from exactgam.problem import Problem
from exactgam.reference.api import fixed_system
from exactgam.reference.arithmetic.balls import Undecided, certified
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    Scalar,
    block_diagonal,
    identity,
    inner,
    kind_of,
    nonzeros,
    null_space,
    pivots,
    projector,
    sparse,
    take,
)
from exactgam.reference.declared import Declared
from exactgam.reference.fits.fit import Fit
from exactgam.reference.model.cost import affords_spectrum, require_rational
from exactgam.reference.model.normal_equations import Data, System
from exactgam.reference.model.precision import refined
from exactgam.reference.solver import fitter
from exactgam.reference.theory.reals import ball, spectrum, square_root
from exactgam.result import Value


@dataclass(frozen=True)
class Concurvity:
    """mgcv's three indices for each term, from 0 (no overlap) to 1.

    Each is an R², unweighted and unpenalised, of the term's centred values on the intercept and
    all other terms: the `worst` over its functions, that of the function `observed` in the fit,
    and an `estimate` pooled over its basis. An index is None where that function is zero or
    undetermined.
    """

    worst: list[Value]
    observed: list[Value]
    estimate: list[Value]


@dataclass(frozen=True)
class Angles:
    """The principal angles between two terms' centred spaces, the least first.

    `shared` counts the angles of zero. `rate` is the c² of the least angle that is not zero: the
    rate of backfitting on these two terms with no penalty.
    """

    squared_cosines: list[Value]
    cosines: list[Value]
    radians: list[Value]
    shared: int
    rate: Value


class _Columns:
    """Every term's columns as they are reported: under its constraint, and centred."""

    def __init__(self, data: Data) -> None:
        self.data, self.exact = data, data.exact

    @cached_property
    def rounded(self) -> "_Columns":
        return self if self.exact else _Columns(self.data.rounded)

    @refined
    def gram(self) -> Matrix:
        """Their unweighted products, and the intercept's."""
        data, design = self.data, self.data.design
        parts = [identity(int(design.intercept))]
        for space in data.spaces:
            if space.constrained is None:
                parts.append(identity(space.size))
            else:
                within = space.repeated(projector(space.constrained))
                parts.append(within if space.centring is None else space.centring)
        columns, first = block_diagonal(parts), sparse(design.size, 1, [(0, 0, 1)])
        columns -= sum(
            (first * data.centring(j) * columns for j in range(len(data.spaces))), 0 * columns
        )
        moments, kept = design.moments(None, data.problem.response, None), range(design.size)
        return columns.transpose() * take(moments, kept, kept) * columns

    def independent(self, among: list[int]) -> list[int]:
        """Columns that span the same functions as those given."""
        gram = take(self.rounded.gram, among, among)
        if not self.exact:
            size = self.data.design.size
            if self.data.is_irrational(take(identity(size), None, among) * null_space(gram)):
                raise Undecided("irrational functions seem dependent, which cannot be proven")
        return [among[k] for k in pivots(gram)]


class _Overlap:
    """V = BᵀB for a term's centred columns B, and U = BᵀQB for the projection Q on the rest."""

    def __init__(self, system: System, columns: _Columns, term: int) -> None:
        self.system, self.columns, self.term = system, columns, term
        self.block = list(system.design.blocks[term])
        self.rest = columns.independent(
            [k for k in range(system.design.size) if k not in self.block]
        )
        self.kind = fmpq_mat if affords_spectrum(system) else arb_mat

    @property
    def own(self) -> Matrix:
        return take(self.columns.gram, self.block, self.block)

    @property
    def cross(self) -> Matrix:
        return take(self.columns.gram, self.rest, self.block)

    def shared(self) -> Matrix:
        cross, rest = (
            self.kind(self.cross),
            self.kind(take(self.columns.gram, self.rest, self.rest)),
        )
        return cross.transpose() * rest.solve(cross)

    @cached_property
    def _independent(self) -> list[int]:
        return [k - self.block[0] for k in self.columns.independent(self.block)]

    @property
    def _apart(self) -> bool:
        """Whether the term is orthogonal to the rest, as a centred one is to an intercept."""
        data = self.system.data
        return (self.rest == [0] and data.centred[self.term]) or not nonzeros(self.cross)

    def worst(self) -> Scalar | None:
        """The greatest eigenvalue of V⁻¹U."""
        if not (kept := self._independent) or self._apart:
            return fmpq(0) if kept else None
        return spectrum(take(self.shared(), kept, kept), take(self.own, kept, kept), len(kept))[0]

    def _share(self, directions: Matrix) -> Scalar | None:
        """tr(DᵀUD)/tr(DᵀVD)."""
        kind = arb_mat if arb_mat in (self.kind, type(directions)) else fmpq_mat
        size = inner(self.own * directions, kind_of(self.own, directions)(directions))
        if size == 0:
            return None
        return inner(kind(directions), kind(self.shared()) * kind(directions)) / size

    def observed(self, fit: Fit) -> Scalar | None:
        if not self._independent or None in fit.components[self.term]:
            return None
        return self._share(take(fit.theta, self.block))

    def estimate(self) -> Scalar | None:
        """Pooled over the declared basis, so None for a thin plate spline, which has none.

        Where the term is centred, that is an orthonormal basis of the coefficients whose function
        has mean zero, as in mgcv.
        """
        data = self.system.data
        if not (space := data.spaces[self.term]).declares_coefficients:
            return None
        convert = identity(space.size) if space.to_declared is None else space.to_declared
        within = identity(space.size)
        if space.constrained is not None:
            within = space.repeated(space.constrained)
        elif space.redundant(data.centred[self.term]) != space.redundant(False):
            within = null_space(take(data.rounded.centring(self.term), None, self.block))
        return self._share(convert.solve(projector(convert * within)))


def _overlaps(system: System) -> list[_Overlap]:
    columns = _Columns(system.data)
    return [_Overlap(system, columns, term) for term in range(len(system.design.blocks))]


def worst_concurvity(problem: Problem, *, digits: int = 30) -> list[Value]:
    """The `worst` index alone, which needs no fit."""
    system = System(problem)
    return [certified(term.worst, digits, system.design.size) for term in _overlaps(system)]


def concurvity(problem: Problem, *, digits: int = 30) -> Concurvity:
    """The worst, observed and estimated concurvity of each term.

    >>> data = {"u": [0, 1, 2], "v": [0, 2, 1], "y": [1, 0, 2]}
    >>> terms = [{"basis": "linear", "x": "u"}, {"basis": "linear", "x": "v"}]
    >>> lines = Problem.parse({"data": data, "response": "y", "terms": terms})
    >>> concurvity(lines).worst
    [1/4, 1/4]
    """
    system = fixed_system(problem)
    terms, make = _overlaps(system), fitter(system)
    settled = partial(certified, digits=digits, size=system.design.size)

    def observed() -> list[Scalar | None]:
        fit = make()
        return [term.observed(fit) for term in terms]

    return Concurvity(
        worst=[settled(term.worst) for term in terms],
        observed=settled(observed),
        estimate=[settled(term.estimate) for term in terms],
    )


def angles(problem: Problem, first: int = 0, second: int = 1, *, digits: int = 30) -> Angles:
    """The angles between two terms, in the inner product of the weights.

    >>> data = {"u": [0, 1, 2], "v": [0, 2, 1], "y": [1, 0, 2]}
    >>> terms = [{"basis": "linear", "x": "u"}, {"basis": "linear", "x": "v"}]
    >>> lines = Problem.parse({"data": data, "response": "y", "terms": terms})
    >>> angles(lines).cosines
    [1/2]
    """
    system, count = System(problem), len(problem.terms)
    if first == second or not all(type(j) is int and 0 <= j < count for j in (first, second)):
        raise InputError(f"angles need two different terms of the {count}, counted from 0")
    require_rational(system, "finding the angles")
    declared = Declared(system)
    gram, blocks = declared.G, (declared.blocks[j] for j in (first, second))
    small, large = sorted(([b[k] for k in pivots(take(gram, b, b))] for b in blocks), key=len)
    cross = take(gram, large, small)
    own, imitated = (
        take(gram, small, small),
        cross.transpose() * take(gram, large, large).solve(cross),
    )
    shared = len(small) - (own - imitated).rank()

    def measure() -> Angles:
        apart = spectrum(imitated, own, cross.rank())[shared:]
        squares = [*[fmpq(1)] * shared, *apart]
        return Angles(
            squared_cosines=squares,
            cosines=list(map(square_root, squares)),
            radians=[*[fmpq(0)] * shared, *(ball(c).sqrt().acos() for c in apart)],
            shared=shared,
            rate=apart[0] if apart else fmpq(0),
        )

    measured: Angles = certified(measure, digits, len(small))
    return measured
