"""A penalty that was rounded, restored to an exact form of the rank that it had.

Rounding leaves Ω slightly asymmetric and indefinite, and its null space only approximate. Taken
literally it would have another rank, and REML, λ = ∞ and uniqueness would all jump.

A pivoted factorisation in doubles picks r columns I that span the rest, J. With W = Ω_II⁻¹Ω_IJ
rounded to 110 bits, the restored form is [I W]ᵀΩ_II[I W]. It is exactly semi-definite of rank r,
and is accepted only if it is within rounding of the given one. If equal coefficients are spared
to within rounding, they are then spared exactly, since an intercept may repeat that function.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from flint import arb_mat, ctx, fmpq, fmpq_mat, fmpz

from exactgam.errors import InputError
from exactgam.values.definite import is_semidefinite

_NOISE = 2.0**-46
"""A relative difference counts as rounding if it is below this times the number of coefficients."""

_MOST_CHANGE = 1e-6
"""How far, relative to its greatest entry, a stated rank may move a penalty."""

_NEARLY_DOUBLE = 13
_BITS = 110


def _digits(numerator: int, denominator: int) -> float:
    """The significant digits that a number uses, in binary or in decimal, whichever are fewer."""
    scaled, rest = divmod(abs(numerator) * 10 ** denominator.bit_length(), denominator)
    if rest:
        return math.inf
    bits = (abs(numerator) // (numerator & -numerator)).bit_length()
    binary = bits * math.log10(2) if denominator.bit_count() == 1 and bits <= 53 else math.inf
    decimal = len(fmpz(scaled).str().rstrip("0"))
    return min(binary, decimal if decimal <= 17 else math.inf)


def apparent_digits(rows: Sequence[Sequence[Fraction]]) -> float | None:
    """The digits to which a matrix seems to have been rounded, or None if it seems exact.

    It seems rounded if its entries are doubles or short decimals, and either one of them is nearly
    as long as a double, or most of them have about the same 6 digits or more.

    >>> apparent_digits([[Fraction("0.3333333")]]), apparent_digits([[Fraction(1, 3)]])
    (7, None)
    """
    entries = {(e.numerator, e.denominator) for row in rows for e in row if e}
    digits = sorted(_digits(*entry) for entry in entries) or [0]
    uniform = digits[-1] >= 6 and digits[len(digits) // 2] >= digits[-1] - 1
    whole = all(denominator == 1 for _, denominator in entries)
    rounded = digits[-1] >= _NEARLY_DOUBLE or (uniform and not whole)
    return digits[-1] if rounded and digits[-1] < math.inf else None


def _columns(matrix: fmpq_mat, columns: Sequence[int]) -> fmpq_mat:
    entries = [row[j] for row in matrix.tolist() for j in columns]
    return fmpq_mat(matrix.nrows(), len(columns), entries)


def _block(matrix: fmpq_mat, rows: Sequence[int], columns: Sequence[int]) -> fmpq_mat:
    return fmpq_mat(len(rows), len(columns), [matrix[i, j] for i in rows for j in columns])


def _greatest(matrix: fmpq_mat) -> fmpq:
    return max(map(abs, matrix.entries()))


def _spanning_columns(
    given: fmpq_mat, is_root: bool, rank: int | None, unit: float = _NOISE
) -> Iterator[list[int]]:
    """Candidates for I: with each column judged on its own scale, and then all on one scale."""
    import numpy as np
    from scipy.linalg import lapack, qr

    matrix = np.array(arb_mat(given / _greatest(given)).tolist(), float)
    sizes = np.linalg.norm(matrix, axis=0) if is_root else np.sqrt(abs(matrix.diagonal()))
    noise = unit * len(sizes) if rank is None else 0.0
    for scales in (np.where(sizes > 0, sizes, 1.0), np.ones(len(sizes))):
        if is_root:
            triangle, order = qr(matrix / scales, mode="r", pivoting=True)
            count = int((abs(triangle.diagonal()) > noise).sum())
        else:
            _, order, count, _ = lapack.dpstrf(matrix / np.outer(scales, scales), tol=noise)
            order = order - 1
        yield sorted(order[: count if rank is None else min(count, rank)].tolist())


def _expansion(omega: fmpq_mat, kept: list[int], spares_ones: bool) -> fmpq_mat | None:
    """[I W], in the columns' own order. None if the kept columns are dependent."""
    size = omega.ncols()
    rest = [j for j in range(size) if j not in kept]
    try:
        with ctx.workprec(4 * _BITS):
            core = arb_mat(_block(omega, kept, kept))
            shares = core.solve(arb_mat(_block(omega, kept, rest)), algorithm="approx")
    except ZeroDivisionError:
        return None
    expansion = fmpq_mat(len(kept), size)
    with ctx.workprec(_BITS):
        for i, (own, row) in enumerate(zip(kept, shares.tolist(), strict=True)):
            values = [(+share).mid().fmpq() for share in row]
            if spares_ones and values:
                values[-1] -= 1 + sum(values)
            for j, value in zip([own, *rest], [1, *values], strict=True):
                expansion[i, j] = value
    return expansion


def _sparing_ones(given: fmpq_mat, is_root: bool) -> fmpq_mat | None:
    """The matrix with rows that sum to exactly 0, so that equal coefficients are unpenalised.

    One entry of each row is adjusted. None if some row's sum is more than rounding.
    """
    rows, noise = given.tolist(), fmpq(*(_NOISE * given.ncols()).as_integer_ratio())
    if any(abs(sum(row)) > noise * max(map(abs, row)) for row in rows):
        return None
    for i, row in enumerate(rows):
        row[row.index(max(row, key=abs)) if is_root else i] -= sum(row)
    return fmpq_mat(rows)


def seems_rounded(given: fmpq_mat, is_root: bool, digits: float | None) -> bool:
    """Whether a semi-definite form of so many `apparent_digits` is to be restored.

    With few digits, rounding cannot be told from a small eigenvalue. If it matters, the form is
    refused until its rank is stated.
    """
    if digits is None or digits >= _NEARLY_DOUBLE:
        return digits is not None
    if len(next(_spanning_columns(given, is_root, None, 10 ** (1 - digits)))) < given.rank():
        raise InputError(
            f"the penalty seems rounded to {digits:.0f} digits, which leave its rank in doubt: "
            "give its `rank`, or `rounded = false` if it is exact"
        )
    return False


def restored(given: fmpq_mat, is_root: bool, rank: int | None) -> fmpq_mat:
    """Ω, or its root, with the stated rank or else the evident one.

    >>> third = fmpq(*(1 / 3).as_integer_ratio())
    >>> omega = fmpq_mat([[3, 1], [1, third]])
    >>> omega.det() < 0, restored(omega, False, None).rank()
    (True, 1)
    """
    if not (top := _greatest(given)):
        if rank:
            raise InputError(f"the penalty is zero, so its rank is not {rank}")
        return given
    allowed = _MOST_CHANGE if rank is not None else 100 * _NOISE * given.ncols()
    limit = top * fmpq(*allowed.as_integer_ratio())
    if not is_root:
        if _greatest(given - given.transpose()) > limit:
            raise InputError("the penalty matrix is not symmetric")
        given = (given + given.transpose()) / 2
    spared = _sparing_ones(given, is_root)
    given = given if spared is None else spared
    omega = given.transpose() * given if is_root else given
    exact_rank = omega.rank() if is_root or is_semidefinite(omega) else None
    if rank is not None and rank == exact_rank:
        return given
    for kept in _spanning_columns(given, is_root, rank):
        if rank is None and len(kept) == exact_rank:
            return given
        if rank not in (None, len(kept)) or not kept:
            continue
        if (expansion := _expansion(omega, kept, spared is not None)) is None:
            continue
        core = _columns(given, kept) if is_root else _block(omega, kept, kept)
        form = core * expansion if is_root else expansion.transpose() * core * expansion
        if _greatest(form - given) <= limit and (is_root or is_semidefinite(core)):
            return form
    if rank is not None:
        raise InputError(
            f"the penalty is not within rounding of a semi-definite one of rank {rank}"
        )
    if exact_rank is not None:
        return given
    raise InputError(
        "the penalty matrix is not positive semi-definite. If it was rounded to few digits, "
        "give its `rank`"
    )


def relative_change(given: fmpq_mat, form: fmpq_mat) -> float:
    """The greatest change of an entry, as a share of the greatest entry."""
    return float(_greatest(form - given) / _greatest(given))
