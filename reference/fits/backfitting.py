"""Backfitting: block Gauss–Seidel on Hθ = b in the declared bases, one term at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from flint import arb_mat, fmpq, fmpq_mat, fmpq_poly

from exactgam.errors import LimitError
from exactgam.limits import MAX_ITERATE_ENTRIES
from exactgam.problem import Options
from exactgam.reference.arithmetic.algebraic import ExactReal, greatest_modulus
from exactgam.reference.arithmetic.balls import at_most
from exactgam.reference.arithmetic.linalg import (
    Kind,
    Matrix,
    Subspace,
    column,
    generalised_inverse,
    identity,
    inner,
)
from exactgam.reference.declared import Declared
from exactgam.reference.fits.certificates import Bounds, Certifier
from exactgam.reference.model.cost import (
    Arithmetic,
    require_rational,
    require_spectrum,
    stays_rational,
)
from exactgam.reference.model.normal_equations import System
from exactgam.result import Status, Value
from exactgam.values.numbers import to_fmpq

DEFAULT_SWEEPS = 1000
DEFAULT_TOLERANCE = fmpq(1, 10**12)
"""Without a tolerance, the run stops at ‖q‖ ≤ this × ‖b‖."""

_RATIONAL_BITS = {"auto": 20_000, "rational": 500_000}


@dataclass(frozen=True)
class Step:
    """One term's update: its new coefficients, and the fall ΔᵀAΔ of the objective."""

    term: int
    coefficients: list[Value]
    decrease: Value


@dataclass(frozen=True)
class Sweep:
    """One visit to every term, and the iterate, objective and true residual q after it."""

    steps: list[Step]
    coefficients: list[list[Value]]
    objective: Value
    residual: list[Value]


@dataclass(frozen=True)
class Run:
    """The sweeps from `start` to the last iterate, `coefficients`, with its certificate."""

    status: Status
    start: list[list[Value]]
    start_objective: Value
    sweeps: list[Sweep]
    coefficients: list[list[Value]]
    certificate: Bounds


class _TooLong(Exception):
    """The iterates' fractions have outgrown what rationals can afford."""


class Backfitting:
    """The iteration that `options` describe.

    A start is first projected onto the admissible coefficients. Where a term's own block A is
    singular, the step taken is the shortest one that minimises.
    """

    def __init__(self, system: System, options: Options | None = None) -> None:
        self.options = options or Options()
        self.options.check_fits(system.data.problem.terms)
        require_rational(system, "setting up backfitting")
        self.system, self.declared = system, Declared(system)
        self.certifier = Certifier(self.declared)
        self.order = self.options.order or range(len(self.declared.blocks))
        self.blocks = [Subspace(self.declared.size, tuple(b)) for b in self.declared.blocks]

    @cached_property
    def _updates(self) -> list[tuple[fmpq_mat, fmpq_mat, fmpq_mat]]:
        """For each term its block A, and the c and R of its step Δ = c − Rθ."""
        (hessian, b), updates = self.declared.confined, []
        for block in self.blocks:
            own = block.restrict(hessian)
            inverse = generalised_inverse(own)
            updates.append((own, inverse * block.reduce(b), inverse * block.reduce(hessian)))
        return updates

    @cached_property
    def iteration(self) -> fmpq_mat:
        """M, by which one sweep multiplies the error."""
        matrix = identity(self.declared.size)
        for j in self.order:
            matrix -= self.blocks[j].lift(self._updates[j][2] * matrix)
        return matrix

    @cached_property
    def contraction(self) -> fmpq_poly:
        """M's characteristic polynomial, without the eigenvalue 1 that belongs to ker H."""
        require_spectrum(self.system, "the exact rate")
        polynomial = self.iteration.charpoly()
        while polynomial(1) == 0:
            polynomial //= fmpq_poly([-1, 1])
        return polynomial

    @cached_property
    def rate(self) -> ExactReal:
        """The spectral radius of M outside ker H."""
        return greatest_modulus(self.contraction)

    def run(self, kind: Kind = fmpq_mat, most_bits: int | None = None) -> Run:
        """Sweep in the numbers of `kind` until ‖q‖ meets the tolerance or the budget is spent."""
        declared, options = self.declared, self.options
        start = declared.admit(options.start or [[Fraction(0)] * declared.size])
        limit = inner(declared.confined[1], declared.confined[1]) * DEFAULT_TOLERANCE**2
        if options.tolerance is not None:
            limit = to_fmpq(options.tolerance) ** 2
        budget = DEFAULT_SWEEPS if options.max_sweeps is None else options.max_sweeps
        updates = [tuple(map(kind, update)) for update in self._updates]
        hessian, b = map(kind, declared.confined)
        theta, residual = kind(start), declared.residual(start)
        sweeps: list[Sweep] = []
        while not (done := at_most(inner(residual, residual), limit)) and len(sweeps) < budget:
            if most_bits and max(entry.height_bits() for entry in theta.entries()) > most_bits:
                raise _TooLong
            if len(sweeps) * declared.size > MAX_ITERATE_ENTRIES:
                raise LimitError(
                    f"{len(sweeps)} sweeps are past the limit of {MAX_ITERATE_ENTRIES} stored "
                    "coefficients: lower max_sweeps, or solve directly"
                )
            theta, steps = self._sweep(theta, updates)
            residual = hessian * theta - b
            objective = declared.square + inner(theta, residual - b)
            sweeps.append(Sweep(steps, declared.split(theta), objective, residual.entries()))
        return Run(
            "ok" if done else "budget_exhausted",
            declared.split(start),
            declared.objective(start),
            sweeps,
            declared.split(theta),
            self.certifier.bounds(theta),
        )

    def _sweep(
        self, theta: Matrix, updates: Sequence[Sequence[Matrix]]
    ) -> tuple[Matrix, list[Step]]:
        steps = []
        for j in self.order:
            own, constant, rows = updates[j]
            change = constant - rows * theta
            theta = theta + self.blocks[j].lift(change)
            new = self.blocks[j].reduce(theta).entries()
            steps.append(Step(j, new, inner(change, own * change)))
        return theta, steps

    def runner(self, arithmetic: Arithmetic) -> tuple[Kind, Callable[[], Run]]:
        """The kind of number that the run can afford, and a function for `certified` to call."""
        if stays_rational(self.system, arithmetic):
            try:
                exact = self.run(fmpq_mat, _RATIONAL_BITS[arithmetic])
            except _TooLong:
                if arithmetic == "rational":
                    raise LimitError(
                        f"the iterates are past the limit of {_RATIONAL_BITS[arithmetic]} bits "
                        "for rationals: take fewer sweeps, or let them move to balls"
                    ) from None
            else:
                theta = column([value for block in exact.coefficients for value in block])
                return fmpq_mat, lambda: replace(exact, certificate=self.certifier.bounds(theta))
        return arb_mat, lambda: self.run(arb_mat)
