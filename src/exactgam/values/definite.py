"""An exact test that a symmetric rational matrix is positive semi-definite."""

from flint import fmpq_mat, fmpz_mat

_SMALL = 30
_ROUNDS = 6


def is_semidefinite(omega: fmpq_mat) -> bool:
    """Whether xᵀΩx ≥ 0 for every x. Floats only guide the search: the answer is exact.

    >>> is_semidefinite(fmpq_mat([[1, 1], [1, 1]])), is_semidefinite(fmpq_mat([[1, 2], [2, 1]]))
    (True, False)
    """
    matrix = omega.numer_denom()[0]
    if matrix.nrows() > _SMALL:
        # Ω is congruent to its block on independent columns, which is nonsingular, beside zeros.
        echelon, _, rank = matrix.rref()
        pivots = [next(j for j, v in enumerate(row) if v) for row in echelon.tolist()[:rank]]
        core = fmpz_mat([[matrix[i, j] for j in pivots] for i in pivots])
        if (verdict := _by_congruence(core)) is not None:
            return verdict
    # det(xI + Ω) has only real roots, so none is positive iff no coefficient is negative.
    return all(c >= 0 for c in (-matrix).charpoly().coeffs())


def _by_congruence(matrix: fmpz_mat) -> bool | None:
    """Whether a nonsingular matrix A is positive definite, or None if that stays unclear.

    A is replaced by VᵀAV, in integers, for rounded eigenvectors V. A negative diagonal entry then
    disproves it, and diagonal dominance proves it (and that V is nonsingular).
    """
    import numpy as np

    for attempt in range(_ROUNDS):
        rows = [[int(entry) for entry in row] for row in matrix.tolist()]
        diagonal = [row[i] for i, row in enumerate(rows)]
        if any(d <= 0 for d in diagonal):
            return False if attempt == 0 or min(diagonal) < 0 else None
        # Powers of two bring the whole diagonal to about 4**top.
        top = max(diagonal, default=0).bit_length() // 2
        shifts = [top - d.bit_length() // 2 for d in diagonal]
        rows = [
            [entry << (s + t) for entry, t in zip(row, shifts, strict=True)]
            for row, s in zip(rows, shifts, strict=True)
        ]
        if all(2 * row[i] > sum(map(abs, row)) for i, row in enumerate(rows)):
            return True
        unit = 4**top
        if any(max(map(abs, row)) > 2 * unit for row in rows):
            return False  # A 2 × 2 minor is negative.
        vectors = np.linalg.eigh([[entry / unit for entry in row] for row in rows])[1]
        change = fmpz_mat(np.ldexp(vectors, 52).astype(np.int64).tolist())
        matrix = change.transpose() * fmpz_mat(rows) * change
    return None
