"""Linear inequalities, decided in rationals by projecting a point onto a cone."""

from flint import arb_mat, fmpq, fmpq_mat

from exactgam.reference.arithmetic.linalg import column, hstack, is_zero, pivots, take

_SMALL = 10_000
"""Up to this rows × columns², rationals finish before SciPy has loaded."""


def _least_squares(rows: fmpq_mat, chosen: list[int], target: fmpq_mat) -> list[fmpq]:
    part = take(rows, chosen)
    if part.nrows() == part.ncols():
        return list(part.transpose().solve(target).entries())
    return list((part * part.transpose()).solve(part * target).entries())


def _guess(rows: fmpq_mat, target: fmpq_mat) -> dict[int, fmpq]:
    """A start for `_beyond_cone` from the same projection in doubles. It saves time, no more."""
    import numpy as np
    from scipy.optimize import nnls

    both = np.array(arb_mat(hstack([rows.transpose(), target])).tolist(), float)
    try:
        chosen = np.flatnonzero(nnls(both[:, :-1], both[:, -1])[0]).tolist()
    except (ValueError, RuntimeError):
        return {}
    chosen = [chosen[k] for k in pivots(take(rows, chosen).transpose())]
    while min(amounts := _least_squares(rows, chosen, target), default=1) <= 0:
        chosen = [i for i, amount in zip(chosen, amounts, strict=True) if amount > 0]
    return dict(zip(chosen, amounts, strict=True))


def _beyond_cone(rows: fmpq_mat, target: fmpq_mat) -> fmpq_mat:
    """r = Aᵀu − target for the u ≥ 0 that makes it shortest. Then Ar ≥ 0 and rᵀtarget = −‖r‖².

    This is Lawson and Hanson's method, which in exact arithmetic ends after finitely many steps.
    """
    amounts = _guess(rows, target) if rows.nrows() * rows.ncols() ** 2 > _SMALL else {}
    while True:
        residual = take(rows, list(amounts)).transpose() * column(list(amounts.values())) - target
        slopes = (rows * residual).entries()
        if (steepest := min(slopes, default=0)) >= 0:
            return residual
        amounts[slopes.index(steepest)] = fmpq(0)
        while True:
            best = dict(zip(amounts, _least_squares(rows, list(amounts), target), strict=True))
            blocked = [amounts[i] / (amounts[i] - b) for i, b in best.items() if b <= 0]
            share = min(blocked, default=1)
            amounts = {i: new for i, a in amounts.items() if (new := a + share * (best[i] - a))}
            if not blocked:
                break


def semipositive(rows: fmpq_mat) -> fmpq_mat | None:
    """A v with Av ≥ 0 and Av ≠ 0. None means that Aᵀu = 0 for some u > 0, so no v exists."""
    residual = _beyond_cone(rows, -rows.transpose() * column([1] * rows.nrows()))
    return None if is_zero(residual) else residual


def positive(rows: fmpq_mat) -> fmpq_mat | None:
    """A v with Av > 0. None means that Aᵀu = 0 for some u ≥ 0 of sum 1, so no v exists."""
    size = rows.ncols()
    residual = _beyond_cone(hstack([rows, column([1] * rows.nrows())]), column([0] * size + [1]))
    return None if is_zero(residual) else take(residual, range(size))


def implied(rows: fmpq_mat, row: fmpq_mat) -> bool:
    """Whether Av ≥ 0 implies row·v ≥ 0: by Farkas's lemma, whether the row is uᵀA with u ≥ 0."""
    return is_zero(_beyond_cone(rows, row.transpose()))
