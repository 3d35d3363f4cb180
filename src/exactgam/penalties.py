"""The penalty of a term, as it is declared."""

from typing import Annotated, Self

from flint import fmpq_mat
from pydantic import model_validator

from exactgam.errors import InputError
from exactgam.limits import MAX_DEGREE
from exactgam.values.definite import is_semidefinite
from exactgam.values.numbers import to_fmpq
from exactgam.values.schema import Count, Number, Record, at_most

Order = Annotated[Count, at_most(MAX_DEGREE)]
Matrix = tuple[tuple[Number, ...], ...]


class Penalty(Record):
    """θᵀΩθ, given in exactly one way.

    `derivative` m is ∫(f⁽ᵐ⁾)² over the domain, `difference` m is the sum of squared m-th
    differences of the coefficients, `matrix` is Ω itself, and `root` is E with Ω = EᵀE.
    """

    derivative: Order | None = None
    difference: Order | None = None
    matrix: Matrix | None = None
    root: Matrix | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise InputError("give exactly one of derivative, difference, matrix and root")
        return self

    def check_fits(self, size: int) -> None:
        """Refuse a penalty that is not a positive semi-definite form on `size` coefficients."""
        if self.difference is not None and self.difference >= size:
            raise InputError(f"{size} coefficients have no differences of order {self.difference}")
        if self.root is not None and (not self.root or any(len(r) != size for r in self.root)):
            raise InputError(f"the penalty's root needs rows of {size} entries")
        if self.matrix is None:
            return
        if len(self.matrix) != size or any(len(row) != size for row in self.matrix):
            raise InputError(f"the penalty matrix must be {size} × {size}")
        omega = fmpq_mat([[to_fmpq(entry) for entry in row] for row in self.matrix])
        if omega != omega.transpose():
            raise InputError("the penalty matrix is not symmetric")
        if not is_semidefinite(omega):
            raise InputError(
                "the penalty matrix is not positive semi-definite. A rounded Ω is often slightly "
                'indefinite: give {"root": E} with Ω = EᵀE instead'
            )


CURVATURE = Penalty(derivative=2)
RIDGE = Penalty(difference=0)
