"""Exact arithmetic on real algebraic numbers, and eigenvalues: exact if small, else enclosed.

If any operand is a ball, so is the result.
"""

import operator
from collections.abc import Callable
from itertools import count
from typing import Any

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat, fmpq_poly

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_ALGEBRAIC_DEGREE, MAX_SPECTRUM_ORDER
from exactgam.reference.arithmetic.algebraic import Algebraic, ExactReal, eigenvalues, real_roots
from exactgam.reference.arithmetic.balls import sqrt
from exactgam.reference.arithmetic.linalg import Matrix, determinant_bits, identity, kron, sparse
from exactgam.reference.fits.spectrum import enclosed_eigenvalues
from exactgam.result import Enclosure
from exactgam.values.numbers import to_fmpq

_SMALL_ORDER = 30
_SMALL_BITS = 300_000


def ball(value: Any) -> arb:
    """A rational, an algebraic number or an enclosure as a ball at the current precision."""
    if isinstance(value, Enclosure):
        return arb(to_fmpq(value.low)).union(arb(to_fmpq(value.high)))
    return value.ball() if isinstance(value, Algebraic) else arb(value)


def _once(decide: Callable[[], Any]) -> Any:
    """The first answer other than None that `decide` gives as the precision rises."""
    for k in count():
        with ctx.workprec(64 << k):
            if (answer := decide()) is not None:
                return answer
    raise AssertionError


def compare(a: ExactReal, b: ExactReal) -> int:
    """The sign of a − b, exactly.

    >>> compare(square_root(fmpq(2)), fmpq(141, 100))
    1
    """
    if not isinstance(a, Algebraic) and not isinstance(b, Algebraic):
        return int(a > b) - int(a < b)
    if isinstance(a, Algebraic) and a == b:
        return 0
    return int(_once(lambda: int(ball(a) > ball(b)) - int(ball(a) < ball(b)) or None))


def _companion(value: ExactReal) -> fmpq_mat:
    """A rational matrix whose eigenvalues are the number and its conjugates."""
    if not isinstance(value, Algebraic):
        return fmpq_mat([[value]])
    *rest, leading = value.coefficients
    size = len(rest)
    last = [(i, size - 1, fmpq(-c, leading)) for i, c in enumerate(rest)]
    return sparse(size, size, [*last, *((i + 1, i, 1) for i in range(size - 1))])


def _root_in(polynomial: fmpq_poly, enclose: Callable[[], arb]) -> ExactReal:
    """The real root of the polynomial that `enclose` encloses, ever more tightly with precision."""
    roots = list(dict.fromkeys(real_roots(polynomial)))

    def isolate() -> ExactReal:
        target = enclose()
        near = [root for root in roots if ball(root).overlaps(target)]
        return near[0] if len(near) == 1 else None

    return _once(isolate)


def _check_degree(degree: int) -> None:
    if degree > MAX_ALGEBRAIC_DEGREE:
        raise LimitError(f"an algebraic number is past the limit of degree {MAX_ALGEBRAIC_DEGREE}")


def _combine(a: ExactReal, b: ExactReal, op: Callable[[Any, Any], Any]) -> ExactReal:
    if not isinstance(a, Algebraic) and not isinstance(b, Algebraic):
        return op(a, b)
    if isinstance(a, arb) or isinstance(b, arb):
        return op(ball(a), ball(b))
    left, right = _companion(a), _companion(b)
    _check_degree(left.nrows() * right.nrows())
    # These two commute, so the eigenvalues of their sum or product are the sums or products.
    both = op(kron(left, identity(right.nrows())), kron(identity(left.nrows()), right))
    return _root_in(both.charpoly(), lambda: op(ball(a), ball(b)))


def add(a: ExactReal, b: ExactReal) -> ExactReal:
    """a + b."""
    return _combine(a, b, operator.add)


def multiply(a: ExactReal, b: ExactReal) -> ExactReal:
    """a·b."""
    return _combine(a, b, operator.mul)


def reciprocal(value: ExactReal) -> ExactReal:
    """1/value."""
    if not isinstance(value, Algebraic):
        return 1 / value
    return _root_in(fmpq_poly(list(value.coefficients[::-1])), lambda: 1 / ball(value))


def square_root(value: ExactReal) -> ExactReal:
    """The root that is not negative; of a ball, a ball."""
    if isinstance(value, arb):
        return sqrt(value)
    if compare(value, fmpq(0)) < 0:
        raise InputError("a negative number has no real square root")
    polynomial = _companion(value).charpoly()
    _check_degree(2 * polynomial.degree())
    return _root_in(polynomial(fmpq_poly([0, 0, 1])), lambda: ball(value).sqrt())


def _is_small(matrix: Matrix) -> bool:
    """Whether a matrix is rational, with a characteristic polynomial that is quick to factor."""
    if not isinstance(matrix, fmpq_mat) or matrix.nrows() > _SMALL_ORDER:
        return False
    return bool(matrix.nrows() * determinant_bits(matrix) <= _SMALL_BITS)


def require_spectrum(order: int) -> None:
    """Refuse a matrix too large for all its eigenvalues to be enclosed."""
    if order > MAX_SPECTRUM_ORDER:
        raise LimitError(f"{order} eigenvalues are past the limit of {MAX_SPECTRUM_ORDER}")


def spectrum(top: Matrix, bottom: fmpq_mat, rank: int) -> list[Any]:
    """The eigenvalues of bottom⁻¹·top, the greatest first, for top ⪰ 0 of that rank and bottom ≻ 0.

    They are algebraic numbers for small rational matrices, and otherwise balls or exact zeros.
    """
    if _is_small(top) and _is_small(bottom) and _is_small(ratio := bottom.solve(top)):
        return eigenvalues(ratio)[::-1]
    require_spectrum(top.nrows())
    inverse = arb_mat(bottom).inv()
    values = enclosed_eigenvalues(inverse, inverse * arb_mat(top))[:rank] if rank else []
    return [*values, *[fmpq(0)] * (top.nrows() - rank)]
