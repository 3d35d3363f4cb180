"""Whether the iteration x ← Mx + c converges, how fast and to what, decided exactly."""

from functools import cached_property

from flint import fmpq, fmpq_mat, fmpq_poly

from exactgam.reference.api import radius
from exactgam.reference.arithmetic.linalg import hstack, identity, pivots, take
from exactgam.reference.theory.reals import compare
from exactgam.result import Enclosure, Value


def is_stable(polynomial: fmpq_poly) -> bool:
    """Whether every root lies strictly inside the unit circle, by the test of Schur and Cohn.

    >>> is_stable(fmpq_poly([1, 2])), is_stable(fmpq_poly([1, 0, 1]))
    (True, False)
    """
    c = polynomial.coeffs()
    while len(c) > 1:
        if abs(reflection := c[0] / c[-1]) >= 1:
            return False
        c = [a - reflection * b for a, b in zip(c[1:], c[-2::-1], strict=True)]
    return True


class Steps:
    """The steps of an iteration, which lie in a `span` that M maps into itself.

    A step is the change in x, and each is M times the one before. So the iteration converges
    exactly when M's spectral radius on that span is below 1.
    """

    def __init__(self, matrix: fmpq_mat, span: fmpq_mat, digits: int = 30) -> None:
        self.basis, self.digits = take(span, None, pivots(span)), digits
        self._rows = pivots(self.basis.transpose())
        self.restricted = self._coordinates(matrix * self.basis)

    @classmethod
    def following(cls, matrix: fmpq_mat, first: fmpq_mat) -> "Steps":
        """The span of `first`, M·first, M²·first and so on: the steps of one run."""
        steps = [first]
        for _ in range(matrix.nrows() - 1):
            steps.append(matrix * steps[-1])
        return cls(matrix, hstack(steps))

    def _coordinates(self, vectors: fmpq_mat) -> fmpq_mat:
        return take(self.basis, self._rows).solve(take(vectors, self._rows))

    @cached_property
    def _polynomial(self) -> fmpq_poly:
        return self.restricted.charpoly()

    @cached_property
    def rate(self) -> Value:
        """The spectral radius of M on the span."""
        return radius(self._polynomial, self.digits)

    @cached_property
    def converges(self) -> bool:
        """Whether the rate is below 1."""
        if not isinstance(rate := self.rate, Enclosure):
            return compare(rate, fmpq(1)) < 0
        return is_stable(self._polynomial) if rate.low <= 1 <= rate.high else rate.high < 1

    def total(self, first: fmpq_mat) -> fmpq_mat:
        """The sum of the step `first` and all after it, where they converge."""
        gap = identity(self.restricted.nrows()) - self.restricted
        return self.basis * gap.solve(self._coordinates(first))
