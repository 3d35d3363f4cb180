"""How far given coefficients are from a minimiser, proven from their true residual."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from flint import arb_mat, fmpq, fmpq_mat

from exactgam.reference.arithmetic.algebraic import eigenvalues
from exactgam.reference.arithmetic.balls import certified, sqrt
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    Scalar,
    determinant_bits,
    inner,
    is_zero,
    null_space,
    projector,
    trace,
)
from exactgam.reference.declared import Declared
from exactgam.result import Value
from exactgam.values.numbers import to_fmpq

_EXACT_SPECTRUM_BITS = 50_000
_SQUARINGS = 48


@dataclass(frozen=True)
class Bounds:
    """The certificate of some θ, with q = Hθ − b and a proven 0 < γ ≤ λmin(H).

    ‖θ − θ̂‖ ≤ `coefficient_error` = ‖q‖/γ, and J(θ) − J(θ̂) ≤ `objective_gap` = ‖q‖²/γ. No
    fitted value is out by more than `fitted_error`, the longest row of B times ‖q‖/γ. Where H is
    singular, γ bounds its least positive eigenvalue and θ̂ is the minimiser nearest to θ.

    A part of θ that a constraint or an infinite λ forbids is an error in full: it is added to both
    errors, and makes the gap infinite.
    """

    gamma: Value
    residual: list[Value]
    residual_norm: Value
    coefficient_error: Value
    objective_gap: Value
    fitted_error: Value


def eigenvalue_bound(matrix: fmpq_mat) -> fmpq:
    """A rational in (0, λmin] for a positive definite matrix.

    It is λmin itself where that is rational and the matrix is small. Otherwise it comes from
    λmin ≥ tr(M⁻ᵏ)^(−1/k), which for k = 2⁴⁸ is within 10⁻¹³ of it.
    """
    small = matrix.nrows() * determinant_bits(matrix) <= _EXACT_SPECTRUM_BITS
    if small and isinstance(least := eigenvalues(matrix)[0], fmpq):
        return least

    def bound() -> Scalar:
        power = arb_mat(matrix).inv()
        for _ in range(_SQUARINGS):
            power = power * power
        return (-power.trace().log() / 2**_SQUARINGS).exp()

    return to_fmpq(certified(bound, 15, matrix.nrows()).low)


class Certifier:
    """Makes the certificate of any θ for one system."""

    def __init__(self, declared: Declared) -> None:
        self.declared = declared

    @cached_property
    def gamma(self) -> fmpq:
        """γ, over the directions in which the objective curves; 1 if there are none."""
        hessian = self.declared.confined[0]
        # No eigenvalue exceeds the trace, so giving it to the flat directions hides none.
        if not (top := trace(hessian)):
            return fmpq(1)
        return eigenvalue_bound(hessian + top * projector(null_space(hessian)))

    def bounds(self, theta: Matrix) -> Bounds:
        """The certificate of an admissible θ. An irrational bound is a ball."""
        residual = self.declared.residual(theta)
        square, gamma = inner(residual, residual), self.gamma
        return Bounds(
            gamma=gamma,
            residual=residual.entries(),
            residual_norm=sqrt(square),
            coefficient_error=sqrt(square) / gamma,
            objective_gap=square / gamma,
            fitted_error=sqrt(square * self.declared.longest_row) / gamma,
        )

    def bounds_of_any(self, theta: fmpq_mat) -> Bounds:
        """The certificate of any θ: that of its admissible part, widened by the forbidden rest."""
        declared = self.declared
        admissible = declared.admissible * theta
        forbidden = theta - admissible - projector(declared.idle) * theta
        bounds = self.bounds(admissible)
        if is_zero(forbidden):
            return bounds
        square = inner(residual := declared.residual(admissible), residual) / self.gamma**2
        moved = declared.data.design.times(
            declared.working(forbidden) - declared.working(0 * theta)
        )
        return replace(
            bounds,
            coefficient_error=sqrt(square + inner(forbidden, forbidden)),
            objective_gap=math.inf,
            fitted_error=bounds.fitted_error + max(map(abs, moved)),
        )
