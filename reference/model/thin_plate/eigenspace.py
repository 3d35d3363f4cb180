"""The span of the k eigenvectors of a symmetric matrix E whose eigenvalues are greatest in size.

Floats propose nearly orthonormal eigenvectors V, and balls prove all that follows.

1. S = VᵀEV is nearly diagonal. Without its leading k × k block it has a norm of at most |Sₖ₊₁,ₖ₊₁|
   plus that of its other off-diagonal entries. That, over 1 − ‖VᵀV − I‖, is a bound β on E's
   (k+1)-th singular value.
2. The first k columns of V are refined to U, with a k × k matrix Λ, until R = EU − UΛ is tiny.
3. Let Π project on the other n − k eigenvectors, and let α ≤ σmin(Λ). From ΠUΛ = EΠU − ΠR follows
   ‖ΠU‖ ≤ ‖R‖/(α − β) if α > β. This is Davis and Kahan's sin θ theorem. So U, give or take that
   bound, lies in the wanted span.

Equal eigenvalues among the first k do no harm. A tie between the k-th and the next leaves the span
undefined.
"""

from collections.abc import Callable

from flint import arb, arb_mat, ctx

from exactgam.errors import InputError, LimitError
from exactgam.reference.arithmetic.balls import Imprecise
from exactgam.reference.arithmetic.linalg import hstack, identity, inner, scale_rows, take

_TIE = 1e-10
"""Eigenvalues this close, relative to their size, are tied: rounding the knots could swap them."""

_LEVEL = 1e-8
"""Doubles find the eigenvectors well down to this share of the greatest eigenvalue."""

_MOST_LEVELS = 8
_PROOF_BITS = 96


class Tie(InputError):
    """The k-th eigenvalue is tied. `below` and `above` are the nearest k at which it is not."""

    def __init__(self, below: int, above: int) -> None:
        super().__init__("two eigenvalues are tied")
        self.below, self.above = below, above


def _norm(matrix: arb_mat) -> arb:
    """An upper bound on the Frobenius norm, and so on the spectral norm."""
    return inner(matrix, matrix).abs_upper().sqrt().upper()


def _eigenvectors(matrix: arb_mat) -> arb_mat:
    """The eigenvectors in doubles, those of the greatest eigenvalues in size first."""
    import numpy as np

    # A power of two brings the entries within the range of doubles.
    mantissa, exponent = _norm(matrix).man_exp()
    unit = arb(2) ** (int(exponent) + mantissa.bit_length())
    values, vectors = np.linalg.eigh(np.array((matrix / unit).tolist(), float))
    return arb_mat(vectors[:, np.argsort(-abs(values))].tolist())


def _polished(matrix: arb_mat, vectors: arb_mat) -> arb_mat:
    """Eigenvectors after one step that makes them more orthonormal and S more diagonal.

    This is the first-order step of Ogita and Aishima. Close eigenvalues' vectors are not rotated.
    """
    size, transposed = vectors.ncols(), vectors.transpose()
    form, excess = (transposed * matrix * vectors).mid(), transposed * vectors - identity(size)
    step = identity(size) - excess / 2
    for i in range(size):
        for j in range(i):
            coupling = form[i, j] - excess[i, j] * (form[i, i] + form[j, j]) / 2
            if abs(coupling) < abs(gap := form[j, j] - form[i, i]) / 1000:
                step[i, j] += coupling / gap
                step[j, i] -= coupling / gap
    return (vectors * step.mid()).mid()


class Eigenspace:
    """The dominant eigenspace of the matrix that `entries()` encloses at the current precision.

    `guide` is a fixed, exact matrix whose k columns are nearly an orthonormal basis of it.
    """

    def __init__(self, entries: Callable[[], arb_mat], k: int) -> None:
        self.entries, self.k, self._bits = entries, k, _PROOF_BITS
        matrix = entries()
        vectors, size = _eigenvectors(matrix), matrix.nrows()
        for level in range(1, _MOST_LEVELS + 1):
            if self._separates(matrix, vectors):
                self.guide, self._rest = (
                    take(vectors, None, c) for c in (range(k), range(k, size))
                )
                return
            # The small eigenvalues drown in the rounding of the great ones, as an outlier among
            # the knots makes them. Their vectors are found again, from their own block of S.
            floor = abs(self._values[0]) * _LEVEL**level
            start = next(
                (i for i, value in enumerate(self._values) if abs(value) < floor), size - 1
            )
            vectors, self._bits = _polished(matrix, vectors), ctx.prec
            small = take(vectors, None, range(start, size))
            small *= _eigenvectors(small.transpose() * matrix * small)
            vectors = _polished(matrix, hstack([take(vectors, None, range(start)), small]).mid())
        raise LimitError(f"eigenvalue {k} is too small beside the first to be told from the next")

    def _separates(self, matrix: arb_mat, vectors: arb_mat) -> bool:
        """Whether the vectors are accurate enough to show the gap. It sets β."""
        size, k, transposed = matrix.nrows(), self.k, vectors.transpose()
        with ctx.workprec(self._bits):
            form = transposed * matrix * vectors
            shortest = 1 - _norm(transposed * vectors - identity(size))
        self._values = [form[i, i].mid() for i in range(size)]
        sizes = list(map(abs, self._values))
        for i in range(size):
            for j in range(k) if i < k else [i]:
                form[i, j] = 0 if i < k else form[i, i] - self._values[i]
        error = _norm(form)
        self._beta = ((max(value.abs_upper() for value in sizes[k:]) + error) / shortest).upper()

        def tied(j: int) -> bool:
            return 0 < j < size and bool(abs(sizes[j - 1] - sizes[j]) < _TIE * sizes[j - 1])

        if tied(k) and error < sizes[k] / 10**7:
            below = next(j for j in range(k, -1, -1) if not tied(j))
            raise Tie(below, next(j for j in range(k, size + 1) if not tied(j)))
        return bool(shortest > 0 and not tied(k) and min(sizes[:k]) - self._beta > 100 * error)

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
        # With D the diagonal of Λ, σmin(Λ) ≥ min|D|·(1 − ‖D⁻¹Λ − I‖).
        diagonal = [small[i, i] for i in range(k)]
        relative = _norm(scale_rows([1 / entry for entry in diagonal], small) - identity(k))
        gap = min(entry.abs_lower() for entry in diagonal) * (1 - relative) - self._beta
        if not gap > 0:
            raise Imprecise
        slack = arb(0, (size / gap).upper())
        return arb_mat(basis.nrows(), k, [entry + slack for entry in basis.entries()])
