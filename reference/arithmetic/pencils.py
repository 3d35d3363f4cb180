"""det(A + tB)/det(A + B) as a polynomial in t, for semi-definite A and B with a definite sum.

It is Π(1 − sᵢ + t·sᵢ) over the eigenvalues sᵢ of (A + B)⁻¹B, which lie in [0, 1].
"""

from collections.abc import Callable, Sequence

from flint import arb, arb_mat, arb_poly, ctx, fmpq_mat, fmpq_poly, fmpz_mat, fmpz_poly

from exactgam.reference.arithmetic.balls import Imprecise
from exactgam.reference.arithmetic.linalg import Scalar, hstack, identity, inner, take, vstack


def _product(
    charpoly: Sequence[Scalar], unit: int, shift: int, kind: Callable[..., Scalar]
) -> Scalar:
    """Π(unit − sᵢ + shift + t·(sᵢ + shift)), for the monic polynomial whose roots are the sᵢ."""
    common, apart, power, total = kind([unit + shift, shift]), kind([1, -1]), kind([1]), kind([])
    for coefficient in reversed(charpoly):
        total, power = total * common + power * coefficient, power * apart
    return total


def exact_pencil(a: fmpq_mat, b: fmpq_mat) -> fmpq_poly:
    """The polynomial in rationals."""
    return _product((a + b).solve(b).charpoly().coeffs(), 1, 0, fmpq_poly)


def _whitener(matrix: arb_mat) -> arb_mat:
    """A matrix W of exact entries with WᵀMW near I: the inverse of Cholesky's factor, by blocks."""
    size = matrix.nrows()
    if size == 1:
        if not matrix[0, 0].mid() > 0:
            raise Imprecise
        return arb_mat(1, 1, [matrix[0, 0].mid().rsqrt().mid()])
    head, tail = range(size // 2), range(size // 2, size)
    first = _whitener(take(matrix, head, head))
    cross = (first.transpose() * take(matrix, head, tail)).mid()
    second = _whitener((take(matrix, tail, tail) - cross.transpose() * cross).mid())
    top = hstack([first, -(first * cross * second).mid()])
    return vstack([top, hstack([arb_mat(len(tail), len(head)), second])])


def _norm(matrix: arb_mat) -> arb:
    return inner(matrix, matrix).abs_upper().sqrt()


def enclosed_pencil(a: fmpq_mat, b: fmpq_mat, degrees: range) -> arb_poly:
    """The polynomial in balls, given the `degrees` of its terms that are not zero.

    A symmetric matrix of integers has eigenvalues within ε of the scaled sᵢ (Weyl, Ostrowski), and
    an exact characteristic polynomial. Each factor's two coefficients are then out by at most ε,
    and are at least −ε. So the product is out by at most the change between shifts of 2ε and 3ε.
    """
    size, unit, whole = a.nrows(), 2**ctx.prec, arb_mat(a + b)
    whitener = _whitener(whole.mid())
    scaled = whitener.transpose() * arb_mat(b) * whitener * unit
    error = _norm(whitener.transpose() * whole * whitener - arb_mat(identity(size))) * unit
    if not (error < unit and _norm(scaled).is_finite()):
        raise Imprecise
    rounded = fmpz_mat(size, size)
    for i in range(size):
        for j in range(i + 1):
            rounded[i, j] = rounded[j, i] = scaled[i, j].mid().fmpq().floor()
    epsilon = int((error + _norm(scaled - arb_mat(rounded))).upper().fmpq().ceil())
    charpoly = rounded.charpoly().coeffs()
    middle, near, far = (_product(charpoly, unit, k * epsilon, fmpz_poly) for k in (0, 2, 3))
    scale, either = arb(unit) ** size, arb(0, 1)
    terms = [(middle[k] + either * (far[k] - near[k])) / scale for k in degrees]
    return arb_poly([0] * degrees.start + terms)
