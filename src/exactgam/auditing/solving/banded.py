"""The right answer to a long banded least squares problem, such as a Whittaker smoother, in O(n).

Balls would widen with every row of a banded factorisation, so this works in 130 decimal digits and
bounds the error beforehand. docs/audit.md gives the argument.
"""

from decimal import Context, Decimal, localcontext
from itertools import combinations_with_replacement

import numpy as np
import scipy.sparse
from flint import arb
from numpy.typing import NDArray

from exactgam.auditing.arrays import Floats, Indices, dense
from exactgam.auditing.fit_file import FitFile
from exactgam.auditing.solving.observations import Observations
from exactgam.auditing.solving.proof import Enclosed, Truth
from exactgam.auditing.solving.rounding import TINY, UNIT
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_AUDIT_BAND, MAX_AUDIT_COEFFICIENTS

Decimals = NDArray[np.object_]
Band = list[list[Decimal]]
"""A symmetric or triangular matrix: entry [i][k] stands k places from the diagonal in column i."""

_DIGITS = Context(prec=130)
_SHIFT = Decimal("1e-40")
"""H, scaled to a unit diagonal, must be proven to have no eigenvalue below this."""

_ERROR = 1e-30
"""The bound that these two give on the relative error of H⁻¹, for up to 10⁹ rows."""


def _decimals(values: Floats) -> Decimals:
    return np.array([Decimal(value) for value in values.ravel().tolist()]).reshape(values.shape)


def _packed(matrix: scipy.sparse.csr_array) -> tuple[Indices, Floats]:
    """Each row's first column, and its entries from there on."""
    entries = matrix.tocoo()
    entries.sum_duplicates()
    entries.eliminate_zeros()
    if not np.isfinite(entries.data).all():
        raise InputError("the design or a penalty has an entry that is missing or infinite")
    first = np.full(matrix.shape[0], matrix.shape[1] - 1)
    np.minimum.at(first, entries.row, entries.col)
    places = entries.col - first[entries.row]
    if (width := places.max(initial=0) + 1) > MAX_AUDIT_BAND:
        raise _too_large(f"a row's entries must lie within {MAX_AUDIT_BAND} neighbouring columns")
    values = np.zeros((matrix.shape[0], width))
    values[entries.row, places] = entries.data
    return first, values


def _too_large(reason: str) -> LimitError:
    limit = f"past {MAX_AUDIT_COEFFICIENTS:,} coefficients the audit takes only a banded problem"
    return LimitError(f"{limit}: {reason}")


def _factor(band: Band, shift: Decimal) -> Band | None:
    """LDLᵀ of H − shift·diag H, with D on the diagonal. None unless D is positive."""
    band = [[column[0] * (1 - shift), *column[1:]] for column in band]
    steps = range(1, len(band[0]))
    for i, column in enumerate(band[: len(band) - len(steps)]):
        if not (pivot := column[0]) > 0:
            return None
        for k in steps:
            ratio, below = column[k] / pivot, band[i + k]
            for m, entry in enumerate(column[k:]):
                below[m] -= ratio * entry
            column[k] = ratio
    return band


def _solve(factor: Band, right: list[Decimal]) -> tuple[Decimals, Decimals]:
    """H⁻¹·right, and the band of H⁻¹ by the recurrence of Takahashi, Fagan and Chen (1973)."""
    steps = range(1, width := len(factor[0]))
    count, inverse = len(factor) - len(steps), [[Decimal(0)] * width for _ in factor]
    for i in range(count):
        for k in steps:
            right[i + k] -= factor[i][k] * right[i]
    for i in reversed(range(count)):
        column, own = factor[i], inverse[i]
        right[i] = right[i] / column[0] - sum(column[k] * right[i + k] for k in steps)
        for m in (*steps, 0):
            own[m] = (m == 0) / column[0] - sum(
                column[k] * inverse[i + min(k, m)][abs(k - m)] for k in steps
            )
    return np.array(right), np.array(inverse)


def prove(fit: FitFile, rows: Observations) -> Truth | None:
    """The right answer, or None if H is singular or too near it."""
    if not (fit.distribution.quadratic and fit.link_name == "identity"):
        raise _too_large("it must be Gaussian, with the identity link")
    if not scipy.sparse.issparse(fit.design):
        raise _too_large("give the design as a sparse matrix")
    parts = [(*_packed(fit.design[rows.rows]), rows.w)]
    for penalty in fit.penalties:
        if penalty.root is None:
            raise _too_large("give each penalty as a sparse `root`")
        root = penalty.root if scipy.sparse.issparse(penalty.root) else dense(penalty.root)
        first, values = _packed(scipy.sparse.csr_array(root))
        parts.append((first + penalty.first, values, np.full(len(first), penalty.lam)))
    size, width = fit.design.shape[1], max(values.shape[1] for _, values, _ in parts)
    with localcontext(_DIGITS):
        # Zeros past the last coefficient spare the loops a test for the end.
        band = np.full((size + width - 1, width), Decimal(0))
        for first, values, weights in parts:
            x, w = _decimals(values), _decimals(weights)
            for k, m in combinations_with_replacement(range(x.shape[1]), 2):
                np.add.at(band[:, m - k], first + k, w * x[:, k] * x[:, m])
        if not (_factor(band.tolist(), _SHIFT) and (factor := _factor(band.tolist(), Decimal(0)))):
            return None
        first, x, w = parts[0][0], _decimals(parts[0][1]), _decimals(rows.w)
        offset, columns = _decimals(rows.offset), range(x.shape[1])
        y, right = _decimals(rows.y) - offset, np.full(len(band), Decimal(0))
        for k in columns:
            np.add.at(right, first + k, w * y * x[:, k])
        theta, inverse = _solve(factor, right.tolist())
        fitted = np.sum([x[:, k] * theta[first + k] for k in columns], axis=0)
        variances = np.sum(
            [
                x[:, k] * x[:, m] * inverse[first + min(k, m), abs(k - m)]
                for k in columns
                for m in columns
            ],
            axis=0,
        )
        edf, pearson, total = (float(w @ v) for v in (variances, (y - fitted) ** 2, y * y))
        fitted = fitted + offset

    def enclosed(values: Decimals, spread: Floats) -> Enclosed:
        mid = values.astype(float)
        return Enclosed(mid, 2 * UNIT * abs(mid) + _ERROR * spread + TINY**2)

    own, variance = inverse[:size, 0].astype(float), variances.astype(float)
    return Truth(
        enclosed(theta[:size], np.sqrt(total + TINY**2) * np.sqrt(own + TINY**2)),
        enclosed(fitted, np.sqrt(total + TINY**2) * np.sqrt(variance + TINY**2)),
        enclosed(variances, variance),
        own,
        arb(edf, 2 * UNIT * edf + TINY**2),
        arb(pearson, 2 * UNIT * pearson + 3 * _ERROR * total + TINY**2),
    )
