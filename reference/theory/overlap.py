"""Concurvity as a measure: how much of one term's space the other terms can imitate."""

from dataclasses import dataclass
from functools import cached_property, partial

from flint import arb_mat, fmpq, fmpq_mat

from exactgam.errors import InputError
from exactgam.problem import Problem
from exactgam.reference.api import fixed_system
from exactgam.reference.arithmetic.balls import certified
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    Scalar,
    identity,
    inner,
    is_zero,
    pivots,
    projector,
    sparse,
    take,
)
from exactgam.reference.declared import Declared
from exactgam.reference.fits.fit import Fit
from exactgam.reference.model.cost import affords_spectrum, require_rational
from exactgam.reference.model.normal_equations import System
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


class _Overlap:
    """V = BᵀB for a term's centred columns B, and U = BᵀQB for the projection Q on the rest."""

    def __init__(self, system: System, gram: fmpq_mat, term: int) -> None:
        self.system, self.term = system, term
        data, size = system.data, system.design.size
        self.block = system.design.blocks[term]
        centring = sparse(size, 1, [(0, 0, 1)]) * data.centring(term)
        columns = take(identity(size) - centring, None, self.block)
        self.own = columns.transpose() * gram * columns
        rest = [k for k in range(size) if k not in self.block]
        rest = [rest[k] for k in pivots(take(gram, rest, rest))]
        self.rest, self.cross = take(gram, rest, rest), take(gram, rest) * columns
        self.kind = fmpq_mat if affords_spectrum(system) else arb_mat

    def shared(self) -> Matrix:
        cross = self.kind(self.cross)
        return cross.transpose() * self.kind(self.rest).solve(cross)

    @cached_property
    def _independent(self) -> list[int]:
        return pivots(self.own)

    def worst(self) -> Scalar | None:
        """The greatest eigenvalue of V⁻¹U."""
        if not (kept := self._independent) or is_zero(self.cross):
            return fmpq(0) if kept else None
        return spectrum(take(self.shared(), kept, kept), take(self.own, kept, kept), len(kept))[0]

    def _share(self, directions: Matrix) -> Scalar | None:
        """tr(DᵀUD)/tr(DᵀVD)."""
        kind = arb_mat if arb_mat in (self.kind, type(directions)) else fmpq_mat
        size = inner(directions, type(directions)(self.own) * directions)
        if size == 0:
            return None
        return inner(kind(directions), kind(self.shared()) * kind(directions)) / size

    def observed(self, fit: Fit) -> Scalar | None:
        if not self._independent or None in fit.components[self.term]:
            return None
        return self._share(take(fit.theta, self.block))

    def estimate(self) -> Scalar | None:
        """Pooled over the declared basis; where it holds the constant, over an orthonormal basis
        of the coefficients whose function has mean zero, as in mgcv."""
        space = self.system.data.spaces[self.term]
        frame = identity(space.size)
        if space.redundant(self.system.data.centred[self.term]) != space.redundant(False):
            frame -= projector(Declared(self.system).centring(self.term).transpose())
        return self._share(frame if space.to_declared is None else space.to_declared.solve(frame))


def _overlaps(system: System) -> list[_Overlap]:
    design, columns = system.design, range(system.design.size)
    gram = take(design.moments(None, system.data.problem.response, None), columns, columns)
    return [_Overlap(system, gram, term) for term in range(len(design.blocks))]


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
