"""det(A + tB)/det(A + B) as a polynomial in t, for semi-definite A and B with a definite sum.

It is Π(1 − sᵢ + t·sᵢ) over the eigenvalues sᵢ of (A + B)⁻¹B, which lie in [0, 1].
"""

from collections.abc import Callable, Sequence

from flint import arb, arb_mat, arb_poly, ctx, fmpq_mat, fmpq_poly, fmpz_mat, fmpz_poly

from exactgam.reference.arithmetic.balls import Imprecise
from exactgam.reference.arithmetic.linalg import Scalar, identity
from exactgam.reference.arithmetic.symmetric import norm, whitener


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


def enclosed_pencil(a: fmpq_mat, b: fmpq_mat, degrees: range) -> arb_poly:
    """The polynomial in balls, given the `degrees` of its terms that are not zero.

    A symmetric matrix of integers has eigenvalues within ε of the scaled sᵢ (Weyl, Ostrowski), and
    an exact characteristic polynomial. Each factor's two coefficients are then out by at most ε,
    and are at least −ε. So the product is out by at most the change between shifts of 2ε and 3ε.
    """
    size, unit, whole = a.nrows(), 2**ctx.prec, arb_mat(a + b)
    w = whitener(whole.mid())
    scaled = w.transpose() * arb_mat(b) * w * unit
    error = norm(w.transpose() * whole * w - arb_mat(identity(size))) * unit
    if not (error < unit and norm(scaled).is_finite()):
        raise Imprecise
    rounded = fmpz_mat(size, size)
    for i in range(size):
        for j in range(i + 1):
            rounded[i, j] = rounded[j, i] = scaled[i, j].mid().fmpq().floor()
    epsilon = int((error + norm(scaled - arb_mat(rounded))).upper().fmpq().ceil())
    charpoly = rounded.charpoly().coeffs()
    middle, near, far = (_product(charpoly, unit, k * epsilon, fmpz_poly) for k in (0, 2, 3))
    scale, either = arb(unit) ** size, arb(0, 1)
    terms = [(middle[k] + either * (far[k] - near[k])) / scale for k in degrees]
    return arb_poly([0] * degrees.start + terms)
