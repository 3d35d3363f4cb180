"""Each declared penalty, and each shape, as rows that act on a basis's free coefficients."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from flint import fmpq

from exactgam.engines.arithmetic import rational
from exactgam.engines.arithmetic.rational import Exact, product
from exactgam.engines.design.bases import Basis, Roughness, sum_of_squares
from exactgam.errors import InputError
from exactgam.penalties import Penalty
from exactgam.terms import Shape

_ON_COEFFICIENTS = ("difference", "matrix", "root")


def _differences(order: int, size: int, periodic: bool) -> tuple[Exact, Exact]:
    """The difference matrix, and rows that span its null space."""
    root = rational.zeros(size if periodic else size - order, size)
    for i in range(len(root)):
        for j in range(order + 1):
            root[i, (i + j) % size] += (-1) ** j * math.comb(order, j)
    count = min(order, 1) if periodic else order
    powers = [[fmpq(i) ** j for i in range(size)] for j in range(count)]
    return root, np.array(powers, dtype=object).reshape(count, size)


def _on_coefficients(
    form: Penalty, size: int, periodic: bool = False
) -> tuple[Exact, Exact, Exact | None]:
    """F and ω with Ω = Fᵀ diag(ω) F, and the null space if it is known beforehand."""
    if form.difference is not None:
        root, null = _differences(form.difference, size, periodic)
        return root, rational.zeros(len(root)) + 1, null
    if (rows := form.exact.root) is not None:
        return rational.from_fractions(rows), rational.zeros(len(rows)) + 1, None
    return *rational.squares(rational.from_fractions(form.exact.matrix or ())), None


@lru_cache(maxsize=128)
def roughness(basis: Basis, form: Penalty) -> Roughness:
    """A penalty on a derivative or on the declared coefficients, without its `shrink`."""
    if form.derivative is not None:
        if basis.integral is None:
            raise InputError("this basis does not define a penalty on a derivative")
        return basis.integral(form.derivative)
    declared = basis.size if basis.to_declared is None else len(basis.to_declared)
    root, weights, null = _on_coefficients(form, declared, basis.periodic)
    if basis.to_declared is not None:
        root, null = product(root, basis.to_declared), None
    null = rational.null_space(root) if null is None else null
    return sum_of_squares(root, weights, null, basis.constant)


def is_ridge(basis: Basis, form: Penalty) -> bool:
    """Whether the penalty is the sum of the squares of the free coefficients."""
    return form.difference == 0 and basis.to_declared is None


def spares_constant(basis: Basis, form: Penalty) -> bool:
    """Whether the basis holds the constants, and the penalty is zero on them."""
    if basis.constant is None or form.null_space or form.shrink or form.difference == 0:
        return False
    return form.trend > 0 if form.trend is not None else roughness(basis, form).spares_constant


def least_penalty_maps(to_declared: Exact, from_declared: Exact, forms: Sequence[Penalty]) -> Exact:
    """Where declared functions are dependent, give each function its coefficients of least penalty.

    `to_declared` gives those of least norm. If several penalties compete for the redundant
    directions, the best coefficients depend on λ, so these directions are added as further columns.
    """
    size, free = to_declared.shape
    parts = [_on_coefficients(form, size) for form in forms if form.kind in _ON_COEFFICIENTS]
    if size == free or not parts:
        return to_declared
    root, weights = np.vstack([part[0] for part in parts]), np.hstack([part[1] for part in parts])
    idle = rational.null_space(np.vstack([from_declared, root]))
    redundant = np.vstack([idle, rational.null_space(from_declared)])
    penalised = rational.orthogonal(redundant)[len(idle) :]
    omega = product(product(penalised, root.T) * weights, root)
    amounts = product(rational.inverse(product(omega, penalised.T)), product(omega, to_declared))
    least = to_declared - product(penalised.T, amounts)
    compete = len(parts) > 1 or any(form.shrink or form.null_space for form in forms)
    return np.hstack([least, penalised.T]) if compete else least


def shape_rows(basis: Basis, shapes: Sequence[Shape]) -> Exact:
    """A with Aθ ≥ 0 for the free coefficients θ whose control polygon has all of `shapes`."""
    assert basis.abscissae is not None
    rises = np.diff(rational.identity(basis.size) if basis.to_raw is None else basis.to_raw, axis=0)
    rows = []
    for shape in shapes:
        bends = shape in ("convex", "concave")
        own = np.diff(rises / np.diff(basis.abscissae)[:, None], axis=0) if bends else rises
        rows.append(-own if shape in ("decreasing", "concave") else own)
    return np.vstack(rows)
