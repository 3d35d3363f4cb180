"""Symmetric matrices in balls: definiteness, square roots, eigenvalues and projections."""

from itertools import combinations

from flint import arb, arb_mat, ctx

from exactgam.reference.arithmetic.balls import Imprecise
from exactgam.reference.arithmetic.linalg import hstack, identity, inner, take, trace, vstack


def norm(matrix: arb_mat) -> arb:
    """An upper bound on Frobenius' norm, and so on the spectral norm."""
    return inner(matrix, matrix).abs_upper().sqrt()


def whitener(matrix: arb_mat) -> arb_mat:
    """A matrix W of exact entries with WᵀMW near I: the inverse of Cholesky's factor, by blocks."""
    size = matrix.nrows()
    if size == 1:
        if not matrix[0, 0].mid() > 0:
            raise Imprecise
        return arb_mat(1, 1, [matrix[0, 0].mid().rsqrt().mid()])
    head, tail = range(size // 2), range(size // 2, size)
    first = whitener(take(matrix, head, head))
    cross = (first.transpose() * take(matrix, head, tail)).mid()
    second = whitener((take(matrix, tail, tail) - cross.transpose() * cross).mid())
    top = hstack([first, -(first * cross * second).mid()])
    return vstack([top, hstack([arb_mat(len(tail), len(head)), second])])


def positive_definite(matrix: arb_mat) -> bool:
    """Whether every symmetric matrix in the balls is proven positive definite: ‖WᵀMW − I‖ < 1."""
    if not matrix.nrows():
        return True
    try:
        w = whitener(matrix.mid())
    except Imprecise:
        return False
    return bool(norm(w.transpose() * matrix * w - arb_mat(identity(matrix.nrows()))) < 1)


def root(matrix: arb_mat) -> arb_mat:
    """Balls that hold an L with LLᵀ = M, for a positive definite M.

    If WᵀMW = I + E with ‖E‖ < 1, then L = W⁻ᵀ(I + E)^½, and ‖(I + E)^½ − I‖ ≤ ‖E‖.
    """
    size, w = matrix.nrows(), whitener(matrix.mid())
    ones = arb_mat(identity(size))
    if not (error := norm(w.transpose() * matrix * w - ones)) < 1:
        raise Imprecise
    return w.transpose().solve(ones + _blur(size, error))


def leading_projector(matrix: arb_mat, count: int) -> arb_mat:
    """The projection onto the eigenvectors of the `count` greatest eigenvalues of M ⪰ 0.

    It is (I + sign X)/2 for X = (M − c)(M + c)⁻¹, with c between those eigenvalues and the rest.
    Newton's iteration X ← (X + X⁻¹)/2 keeps the sign of X, and ‖X − sign X‖ ≤ ‖X − X⁻¹‖. The trace
    proves that c was well chosen. Only a tie across c is `Imprecise`.
    """
    import numpy as np

    size = matrix.nrows()
    ones = arb_mat(identity(size))
    if count in (0, size):
        return ones * bool(count)
    matrix = matrix / trace(matrix).mid()
    values = np.linalg.eigvalsh(np.array(matrix.tolist(), float))[::-1]
    cut = ones * arb(float(values[count - 1] + values[count]) / 2)
    sign = (matrix + cut).solve(matrix - cut)
    for _ in range(ctx.prec):
        inverse = sign.inv()
        change = sign - inverse
        if all(entry.contains(0) for entry in change.entries()):
            projector = (ones + sign + _blur(size, norm(change))) / 2
            if abs(trace(projector) - count) < 0.5 and cut[0, 0] > 0:
                return projector
            break
        # Any positive multiple has the same sign, and a balanced one converges in a few steps.
        balance = (norm(inverse) / norm(sign)).sqrt().mid()
        sign = (sign * balance + inverse / balance) / 2
    raise Imprecise


def eigenvalues(matrix: arb_mat) -> list[arb]:
    """Balls that hold the eigenvalues, each as often as it occurs. Ties do no harm.

    Jacobi's rotations refine NumPy's eigenvectors Q. The eigenvalues are then the diagonal of QᵀMQ,
    give or take the norm of the rest (Weyl) and ‖QᵀQ − I‖·‖M‖ (Ostrowski).
    """
    import numpy as np

    size, whole = matrix.nrows(), norm(matrix).upper()
    if not 0 < whole < arb.pos_inf():
        raise Imprecise
    ones = arb_mat(identity(size))
    vectors = arb_mat(np.linalg.eigh(np.array((matrix / whole).tolist(), float))[1].tolist())
    for _ in range(ctx.prec.bit_length() - 4):
        vectors = (vectors * (3 * ones - vectors.transpose() * vectors) / 2).mid()
    small = whole * arb(2) ** -(ctx.prec * 7 // 8)
    for _ in range(ctx.prec):
        rest = vectors.transpose() * matrix * vectors
        if (turned := _sweep(rest, vectors, small + max(e.rad() for e in rest.entries()))) is None:
            break
        vectors = turned
    diagonal = [rest[i, i] for i in range(size)]
    rest = vectors.transpose() * matrix * vectors
    for i, value in enumerate(diagonal):
        rest[i, i] -= value.mid()
    error = norm(rest) + norm(vectors.transpose() * vectors - ones) * whole
    return [value.mid() + arb(0, error.upper()) for value in diagonal]


def _sweep(matrix: arb_mat, vectors: arb_mat, small: arb) -> arb_mat | None:
    """The vectors after a rotation for each entry of QᵀMQ that is not small; None if all are."""
    a, q, moved = matrix.mid().tolist(), vectors.tolist(), False
    for i, j in combinations(range(len(a)), 2):
        if abs(a[i][j].mid()) > small:
            ratio = (a[j][j].mid() - a[i][i].mid()) / (2 * a[i][j].mid())
            t = ((-1 if ratio < 0 else 1) / (abs(ratio) + (1 + ratio * ratio).sqrt())).mid()
            s, moved = t * (c := (1 + t * t).rsqrt()), True
            for row in (*a, *q):
                row[i], row[j] = c * row[i] - s * row[j], s * row[i] + c * row[j]
            pairs = list(zip(a[i], a[j], strict=True))
            a[i], a[j] = [c * u - s * v for u, v in pairs], [s * u + c * v for u, v in pairs]
    return arb_mat(q).mid() if moved else None


def _blur(size: int, radius: arb) -> arb_mat:
    return arb_mat(size, size, [arb(0, radius.upper())] * size**2)
