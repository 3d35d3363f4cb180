"""The span of the k eigenvectors of a symmetric matrix E whose eigenvalues are greatest in size.

Floats propose a decomposition E ≈ VDVᵀ, and balls prove all that follows.

1. No matrix of rank k is nearer to E than σₖ₊₁, its (k+1)-th singular value. So
   σₖ₊₁ ≤ β = |dₖ₊₁|·‖V‖² + ‖E − VDVᵀ‖, where ‖V‖² ≤ 1 + ‖VᵀV − I‖.
2. The first k columns of V are refined to U, with a k × k matrix Λ, until R = EU − UΛ is tiny.
3. Let Π project on the other n − k eigenvectors, and let α ≤ σmin(Λ). From ΠUΛ = EΠU − ΠR follows
   ‖ΠU‖ ≤ ‖R‖/(α − β) if α > β. This is Davis and Kahan's sin θ theorem. So U, give or take that
   bound, lies in the wanted span.

Equal eigenvalues among the first k do no harm. A tie between the k-th and the next leaves the span
undefined.
"""

from collections.abc import Callable

from flint import arb, arb_mat, ctx

from exactgam.errors import InputError
from exactgam.reference.arithmetic.balls import Imprecise, Undecided
from exactgam.reference.arithmetic.linalg import identity, inner, scale_rows, take

_TIE = 1e-10
"""Eigenvalues this close, relative to their size, are tied: rounding the knots could swap them."""

_MOST_FOR_MPMATH = 120
_PROOF_BITS = 96


class Tie(InputError):
    """The k-th eigenvalue is tied. `below` and `above` are the nearest k at which it is not."""

    def __init__(self, below: int, above: int) -> None:
        super().__init__("two eigenvalues are tied")
        self.below, self.above = below, above


def _norm(matrix: arb_mat) -> arb:
    """An upper bound on the Frobenius norm, and so on the spectral norm."""
    return inner(matrix, matrix).abs_upper().sqrt().upper()


def _in_doubles(matrix: arb_mat) -> tuple[list[arb], arb_mat]:
    import numpy as np

    # A power of two brings the entries within the range of doubles.
    mantissa, exponent = _norm(matrix).man_exp()
    unit = arb(2) ** (int(exponent) + mantissa.bit_length())
    values, vectors = np.linalg.eigh(np.array((matrix / unit).tolist(), float))
    return [unit * value for value in values.tolist()], arb_mat(vectors.tolist())


def _in_mpmath(matrix: arb_mat) -> tuple[list[arb], arb_mat]:
    import mpmath  # type: ignore[import-untyped, unused-ignore]

    def ball(number: mpmath.mpf) -> arb:
        return arb((int(mpmath.sign(number)) * abs(int(number.man)), int(number.exp)))

    with mpmath.workprec(ctx.prec):
        rows = [[tuple(map(int, entry.mid().man_exp())) for entry in r] for r in matrix.tolist()]
        values, vectors = mpmath.eigsy(mpmath.matrix([list(map(mpmath.mpf, r)) for r in rows]))
        return list(map(ball, values)), arb_mat([list(map(ball, r)) for r in vectors.tolist()])


class Eigenspace:
    """The dominant eigenspace of the matrix that `entries()` encloses at the current precision.

    `guide` is a fixed, exact matrix whose k columns are nearly an orthonormal basis of it.
    """

    def __init__(self, entries: Callable[[], arb_mat], k: int) -> None:
        self.entries, self.k = entries, k
        matrix = entries()
        if not self._separated(matrix, _in_doubles, _PROOF_BITS) and not (
            matrix.nrows() <= _MOST_FOR_MPMATH and self._separated(matrix, _in_mpmath, ctx.prec)
        ):
            raise Undecided(
                f"eigenvalue {k} is too small beside the first to be told from the next"
            )
        self.guide = take(self._vectors, None, range(k))
        self._rest = take(self._vectors, None, range(k, matrix.nrows()))

    def _separated(
        self, matrix: arb_mat, decompose: Callable[[arb_mat], tuple[list[arb], arb_mat]], bits: int
    ) -> bool:
        """Whether a decomposition is accurate enough to show the gap. If so, it sets β."""
        values, vectors = decompose(matrix)
        order = sorted(range(len(values)), key=lambda i: abs(values[i]).mid(), reverse=True)
        self._values, self._vectors = [values[i] for i in order], take(vectors, None, order)
        with ctx.workprec(bits):
            transposed = self._vectors.transpose()
            error = _norm(matrix - self._vectors * scale_rows(self._values, transposed))
            square = 1 + _norm(transposed * self._vectors - identity(len(values)))
        sizes, k = list(map(abs, self._values)), self.k
        self._bits, self._beta = bits, (sizes[k] * square + error).upper()

        def tied(j: int) -> bool:
            return 0 < j < len(sizes) and bool(sizes[j - 1] - sizes[j] < _TIE * sizes[j - 1])

        if tied(k) and error < sizes[k] / 10**4:
            below = next(j for j in range(k, -1, -1) if not tied(j))
            raise Tie(below, next(j for j in range(k, len(sizes) + 1) if not tied(j)))
        return bool(sizes[k - 1] - self._beta > 16 * error)

    def _corrections(self, residual: arb_mat) -> tuple[arb_mat, arb_mat]:
        """Newton's steps for U and Λ, with the approximate decomposition as the Jacobian."""
        with ctx.workprec(self._bits):
            outside = self._rest.transpose() * residual
            for i, other in enumerate(self._values[self.k :]):
                for j, value in enumerate(self._values[: self.k]):
                    outside[i, j] /= value - other
            return (self._rest * outside.mid()).mid(), (self.guide.transpose() * residual).mid()

    def enclose(self) -> arb_mat:
        """Balls that hold k vectors of the span. Which vectors may vary with the precision."""
        matrix, k = self.entries(), self.k
        basis, small = self.guide, scale_rows(self._values[:k], arb_mat(identity(k))).mid()
        residual = matrix * basis - basis * small
        size = _norm(residual)
        while not all(entry.contains(0) for entry in residual.entries()):
            step, change = self._corrections(residual.mid())
            basis, small = (basis + step).mid(), (small + change).mid()
            residual = matrix * basis - basis * small
            before, size = size, _norm(residual)
            if not size < before / 2:
                break
        diagonal = [small[i, i] for i in range(k)]
        least = min(entry.abs_lower() for entry in diagonal)
        gap = least - _norm(small - scale_rows(diagonal, arb_mat(identity(k)))) - self._beta
        if not gap > 0:
            raise Imprecise
        slack = arb(0, (size / gap).upper())
        return arb_mat(basis.nrows(), k, [entry + slack for entry in basis.entries()])
