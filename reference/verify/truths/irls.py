"""Iteratively reweighted least squares from a stated start, as in textbooks: no step is halved.

A value stays rational for as long as the formulas allow, so that a fraction can be confirmed.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from flint import arb, arb_mat, fmpq, fmpq_mat

from exactgam.errors import InputError, LimitError
from exactgam.reference.arithmetic.balls import Imprecise
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    Scalar,
    block_diagonal,
    column,
    hstack,
    inner,
    scale_rows,
)
from exactgam.reference.declared import Declared
from exactgam.reference.families import ExponentialFamily, Formulas, formulas
from exactgam.reference.theory.inputs import vector
from exactgam.reference.verify.claims.judging import entries
from exactgam.values.numbers import to_fmpq

MOST_ITERATIONS = 50
"""Each value is worked out from the start again, so a long run would be slow."""

_MEANS: dict[str, Callable[[fmpq], fmpq]] = {
    "identity": lambda eta: eta,
    "inverse": lambda eta: 1 / eta,
    "sqrt": lambda eta: eta * eta,
}
"""μ as a function of η, for the links under which it is a rational one."""

_SLOPES: dict[str, Callable[[Scalar], Scalar]] = {
    "identity": lambda mu: fmpq(1),
    "log": lambda mu: mu,
    "logit": lambda mu: mu * (1 - mu),
    "inverse": lambda mu: -mu * mu,
    "inverse_square": lambda mu: -mu * mu * mu / 2,
}
"""dμ/dη as a function of μ, likewise."""


def _rational(value: Scalar) -> Scalar:
    """A ball of no width as a rational."""
    if not (isinstance(value, arb) and value.is_exact() and value.is_finite()):
        return value
    mantissa, exponent = value.man_exp()
    return mantissa * fmpq(2) ** int(exponent) if abs(exponent) < 10_000 else value


def _kind(*lists: Sequence[Scalar]) -> type[fmpq_mat] | type[arb_mat]:
    """The type of matrix that can hold these values."""
    balls = any(isinstance(value, arb) for values in lists for value in values)
    kind: type[fmpq_mat] | type[arb_mat] = arb_mat if balls else fmpq_mat
    return kind


class RowFormulas:
    """One row's formulas under the problem's family and link. `design` is X, with its 1s first."""

    def __init__(self, declared: Declared) -> None:
        self.declared, self.problem = declared, declared.data.problem
        problem, design = self.problem, declared.data.design
        if problem.estimates_parameter:
            raise InputError("IRLS needs the family's parameter: give `family_parameter`")
        self.y, self.offset = design.column(problem.response, 0), design.column(problem.offset, 0)
        self.prior = design.column(problem.weights, 1)
        ones = [column([1] * design.rows)] * problem.intercept
        self.design = hstack([*ones, *map(declared.uncentred, range(len(problem.terms)))])
        self.penalty = block_diagonal([fmpq_mat(len(ones), len(ones)), declared.P])

    @property
    def family(self) -> Formulas:
        """The formulas at the present precision."""
        parameter = self.problem.family_parameter
        return formulas(self.problem.family, self.problem.link, parameter and to_fmpq(parameter))

    def mean(self, eta: Scalar) -> Scalar:
        """μ = g⁻¹(η)."""
        if self.family.outside(eta):
            raise InputError("IRLS has stepped to an η that gives no mean in the family's range")
        if not self.family.inside(eta):
            raise Imprecise
        exact = _MEANS.get(self.problem.link)
        return exact(eta) if exact else _rational(self.family.mean(arb(eta)))

    def link(self, mu: Scalar) -> Scalar:
        """η = g(μ)."""
        if isinstance(mu, fmpq) and not self.family.is_mean(mu):
            raise InputError(f"{mu} is no mean of this family and link")
        if self.problem.link in ("identity", "inverse"):  # Each is its own inverse.
            return _MEANS[self.problem.link](mu)
        return _rational(self.family.link.predictor(arb(mu)))

    def slope(self, eta: Scalar, mu: Scalar) -> Scalar:
        """dμ/dη."""
        exact = _SLOPES.get(self.problem.link)
        return exact(mu) if exact else _rational(self.family.link.inverse(arb(eta))[1])

    def _variance(self, mu: Scalar) -> Scalar | None:
        if self.problem.distribution.trials:
            return mu * (1 - mu)
        if not isinstance(family := self.family, ExponentialFamily):
            return None
        # A family's parameter is a ball, and Tweedie's power of μ needs one too.
        return _rational(family.variance_function(mu if family.parameter is None else arb(mu))[0])

    def weight(self, prior: fmpq, eta: Scalar, mu: Scalar) -> Scalar:
        """w = prior·(dμ/dη)²/V(μ)."""
        if (variance := self._variance(mu)) is None:
            return prior * self.family.fisher(arb(eta))
        return prior * self.slope(eta, mu) * self.slope(eta, mu) / variance

    def step(self, y: fmpq, eta: Scalar, mu: Scalar) -> Scalar:
        """z − η = (y − μ)/(dμ/dη). Outside the exponential families it is the score over w."""
        if self._variance(mu) is None:
            return self.family.newton(y, arb(eta))[0] / self.family.fisher(arb(eta))
        return (y - mu) / self.slope(eta, mu)

    def predictor(self, beta: Sequence[Scalar]) -> list[Scalar]:
        """η = Xβ + offset."""
        kind = _kind(beta)
        values = (kind(self.design) * column(beta, kind)).entries()
        return [value + shift for value, shift in zip(values, self.offset, strict=True)]


class Start(NamedTuple):
    """Where IRLS starts. At most one of the three is given; by default it is the problem's own."""

    beta: object = None
    eta: object = None
    mu: object = None

    def at(self, rows: RowFormulas) -> tuple[list[Scalar], list[Scalar]]:
        """η and μ at each row. One number stands for all of its entries."""

        def numbers(name: str, given: object, size: int) -> list[fmpq]:
            listed = entries(given)
            return vector(name, listed * size if len(listed) == 1 else listed, size)

        if sum(given is not None for given in self) > 1:
            raise InputError("start from one of beta, eta and mu")
        options, size = rows.problem.options, len(rows.y)
        if self.mu is not None:
            means = numbers("mu", self.mu, size)
            return list(map(rows.link, means)), means
        if self.eta is not None:
            eta = numbers("eta", self.eta, size)
        elif self.beta is not None:
            eta = rows.predictor(numbers("beta", self.beta, rows.design.ncols()))
        elif options and options.start is not None:
            terms = rows.declared.B * column([to_fmpq(c) for own in options.start for c in own])
            eta = [a + b for a, b in zip(terms.entries(), rows.offset, strict=True)]
        else:
            eta = list(map(rows.family.start, rows.y))
        return eta, list(map(rows.mean, eta))


class _Step:
    """One weighted least-squares fit of z, at the present precision."""

    def __init__(self, rows: RowFormulas, eta: list[Scalar], mu: list[Scalar]) -> None:
        self.rows, self.eta, self.mu, self.system = rows, eta, mu, rows.declared.system
        self.w = list(map(rows.weight, rows.prior, eta, mu))
        steps = map(rows.step, rows.y, eta, mu)
        self.z = [e - shift + s for e, shift, s in zip(eta, rows.offset, steps, strict=True)]
        self.kind = _kind(self.w, self.z)

    def gram(self, design: fmpq_mat) -> Matrix:
        rows = _kind(self.w)(design)
        return rows.transpose() * scale_rows(self.w, rows)

    def moment(self, design: fmpq_mat) -> Matrix:
        weighted = [w * z for w, z in zip(self.w, self.z, strict=True)]
        return self.kind(design).transpose() * column(weighted, self.kind)

    @cached_property
    def theta(self) -> Matrix:
        """The fit in the reference's coordinates, which know the constraints and null spaces."""
        space, kind = self.system.solvable, self.kind
        design = self.system.design.matrix * space.basis
        hessian = kind(self.gram(design)) + kind(space.restrict(self.system.penalty))
        return space.lift(hessian.solve(self.moment(design)))

    @cached_property
    def new_eta(self) -> list[Scalar]:
        values = (self.kind(self.system.design.matrix) * self.theta).entries()
        return [value + shift for value, shift in zip(values, self.rows.offset, strict=True)]

    def if_unique(self, value: object) -> object:
        """A value that depends on how the terms share the fit, or None if that is left open."""
        return None if self.system.null_directions else value

    def coefficients(self) -> list[Matrix]:
        return [self.system.declared(j, self.theta) for j in range(len(self.rows.problem.terms))]

    def beta(self) -> list[Scalar]:
        terms = self.coefficients()
        means = (self.kind(self.rows.declared.centring(j)) * own for j, own in enumerate(terms))
        constant = self.system.data.intercept(self.theta) - sum(mean[0, 0] for mean in means)
        return [constant] * self.rows.problem.intercept + entries(terms)

    def deviance(self) -> Scalar:
        rows, family = self.rows, self.rows.family
        each = zip(rows.prior, rows.y, self.new_eta, map(rows.mean, self.new_eta), strict=True)
        return sum(w * family.deviance(y, arb(eta)) for w, y, eta, _ in each if w)

    def penalty(self) -> Scalar:
        return inner(self.theta, self.kind(self.system.penalty) * self.theta)


_VALUES: dict[str, Callable[[_Step], object]] = {
    "eta": lambda s: s.eta,
    "mu": lambda s: s.mu,
    "w": lambda s: s.w,
    "z": lambda s: s.z,
    "G": lambda s: s.gram(s.rows.design),
    "H": lambda s: (gram := s.gram(s.rows.design)) + type(gram)(s.rows.penalty),
    "b": lambda s: s.moment(s.rows.design).entries(),
    "beta": lambda s: s.if_unique(s.beta()),
    "intercept": lambda s: s.if_unique(s.system.data.intercept(s.theta)),
    "coefficients": lambda s: s.if_unique([own.entries() for own in s.coefficients()]),
    "fitted": lambda s: list(map(s.rows.mean, s.new_eta)),
    "deviance": _Step.deviance,
    "objective": lambda s: s.deviance() + s.penalty(),
}

SYNONYMS = {"weights": "w", "response": "z"}


def iteration(rows: RowFormulas, start: Start, number: int) -> dict[str, Callable[[], object]]:
    """What may be claimed of an iteration, counted from 1. Each value is worked out when called."""
    if number < 1:
        raise InputError("the iterations of IRLS are counted from 1")
    if number > MOST_ITERATIONS:
        raise LimitError(f"iteration {number} is past the limit of {MOST_ITERATIONS}")

    def value(key: str) -> object:
        step = _Step(rows, *start.at(rows))
        for _ in range(number - 1):
            step = _Step(rows, step.new_eta, list(map(rows.mean, step.new_eta)))
        return _VALUES[SYNONYMS.get(key, key)](step)

    return {key: partial(value, key) for key in (*_VALUES, *SYNONYMS)}
