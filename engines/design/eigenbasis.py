"""Coordinates in which penalties are diagonal, and exactly zero on their null spaces.

A subspace is a matrix whose columns span it. Every operation here combines columns in
double-double, so a vector that satisfies a linear equation keeps doing so to about 30 digits.
Angles and lengths need only the precision of doubles.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from exactgam.engines.arithmetic import double_double_kernels, memory
from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats
from exactgam.engines.arithmetic.double_double import DoubleDouble, concatenate, to_double_double
from exactgam.engines.design.bases import Roughness, check_range
from exactgam.errors import LimitError

_NEGLIGIBLE = 1e-20
"""An equation that a unit vector meets this closely is met exactly, but for rounding."""


class Form(NamedTuple):
    """The penalty ‖root·θ‖². It is zero just where `equations`·θ = 0.

    The equations are well conditioned even if the penalty's eigenvalues are far apart.
    """

    root: DoubleDouble
    equations: DoubleDouble

    @classmethod
    def of(cls, roughness: Roughness) -> "Form":
        everything = identity(roughness.null.shape[0])
        return cls(roughness.root, solutions(everything, roughness.null.T).T)

    @classmethod
    def diagonal(cls, values: Floats) -> "Form":
        rows = identity(len(values))[values > 0]
        return cls(rows * np.sqrt(values), rows)

    def on(self, space: DoubleDouble) -> "Form":
        """The same penalty, on the coefficients of a subspace's columns."""
        return Form(self.root @ space, self.equations @ space)


def identity(size: int) -> DoubleDouble:
    """The whole space."""
    memory.require_dense(size, "this result")
    return to_double_double(np.eye(size))


def _unit_columns(matrix: DoubleDouble) -> DoubleDouble:
    sizes = abs(matrix.hi).max(axis=0, initial=0.0)
    scales: Floats = np.ldexp(1.0, -np.frexp(sizes)[1])
    return matrix * scales


def solutions(
    space: DoubleDouble, equations: DoubleDouble, independent: bool = False
) -> DoubleDouble:
    """The part of a subspace that solves some equations, which may be known to be `independent`."""
    space, count = _unit_columns(space), equations.shape[0]
    both = concatenate([_unit_columns(equations.T).T @ space, space])
    rows, kept = both.T.map(lambda part: part.copy()), np.ones(space.shape[1], dtype=bool)
    least = 0.0 if independent else _NEGLIGIBLE
    double_double_kernels.eliminate(rows.hi, rows.lo, count, count, least, kept)
    return rows[kept, count:].T


def orthonormal(space: DoubleDouble, norm: DoubleDouble | None = None) -> DoubleDouble:
    """Gram–Schmidt under the norm ‖`norm`·θ‖, by default the Euclidean one."""
    for _ in range(4 if space.shape[1] else 0):
        image = (space if norm is None else norm @ space).hi
        upper = np.asarray(np.linalg.qr(image, mode="r"))
        if len(upper) < space.shape[1] or not upper.diagonal().all():
            break
        # The sign keeps each column's direction, and the constant positive.
        inverse = lapack.dtrtri(upper * np.sign(upper.diagonal())[:, None])[0]
        space = space @ inverse
        if (abs(image) @ abs(inverse)).max() < 8:  # Otherwise cancellation took some digits.
            return space
    if space.shape[1]:
        raise np.linalg.LinAlgError("the norm is zero on a part of the space")
    return space


def eigenvectors(space: DoubleDouble, root: DoubleDouble) -> DoubleDouble:
    """A rotation of a subspace that makes a penalty diagonal, if it is positive definite there."""
    space = space @ np.linalg.svd((root @ space).hi, full_matrices=False).Vh.T
    length = root.shape[0]
    rows = concatenate([root @ space, space]).T.map(np.ascontiguousarray)
    double_double_kernels.orthogonalise(rows.hi, rows.lo, length)
    return rows[:, length:].T


def complement(space: DoubleDouble | None, part: DoubleDouble) -> DoubleDouble:
    """The orthogonal complement of `part` within a subspace, or within the whole space."""
    seen = part.hi if space is None else space.hi.T @ part.hi
    rest = np.linalg.qr(seen, mode="complete").Q[:, part.shape[1] :]
    return to_double_double(rest) if space is None else space @ rest


def distance_from_orthonormal(columns: Floats) -> float:
    """A bound on ‖XᵀX − I‖₂, if under 1, for every X within three roundings of `columns`.

    The products of the parts that are multiples of 2⁻²⁵ are summed exactly, as they stay below 8.
    """
    (rows, count), high = columns.shape, np.rint(columns * 2.0**25) * 2.0**-25
    low, size = columns - high, float(np.linalg.norm(columns))
    excess = (high.T @ high - np.eye(count)) + (high.T @ low + low.T @ columns)
    found = float(np.linalg.norm(excess))
    rounding = (2 * rows + 8) * float(np.linalg.norm(low)) + 6 * math.sqrt(1 + found)
    return float(found + 1.001 * EPSILON * (rounding * size + 2 * found))


def diagonal_of(root: DoubleDouble, vectors: DoubleDouble) -> tuple[Floats, float]:
    """A penalty's diagonal on some vectors, and ε such that it is within 1 ± ε of that diagonal."""
    image = (root @ vectors).hi
    norms = np.linalg.norm(image, axis=0)
    check_range(norms**2)
    lost = (root.shape[1] + 4) * DD_EPSILON * np.linalg.norm(abs(root.hi) @ abs(vectors.hi) / norms)
    if not lost < 1e-7:  # The penalty errs by about the square of this.
        raise LimitError(
            "the penalty's eigenvalues are too far apart for double-double, as when one knot is "
            "very far from the rest"
        )
    # The last term is the rounding of the root's weights and of the squared norms.
    return norms**2, distance_from_orthonormal(image / norms) + 3 * float(lost) + 8 * EPSILON


class Diagonalised(NamedTuple):
    """Vectors on which each penalty is the diagonal matrix in its row of `values`.

    The first `nullity` vectors span the null space that all the penalties share. The penalties in
    `tied` are diagonal only as a sum, at the λ that were given.
    """

    vectors: DoubleDouble
    values: Floats
    nullity: int
    tied: tuple[int, ...] = ()


def _free_of(space: DoubleDouble, forms: Sequence[Form]) -> DoubleDouble:
    return solutions(space, concatenate([form.equations for form in forms])) if forms else space


def diagonalise(
    space: DoubleDouble,
    forms: Sequence[Form],
    lambdas: Sequence[float],
    norm: DoubleDouble | None = None,
) -> Diagonalised:
    """Diagonalise several penalties at once. For a single one, the vectors are orthonormal.

    A part of the space on which only one penalty acts is split off, again and again. On what is
    left, two penalties are a generalised eigenproblem. Three or more have no common eigenvectors.
    """
    null = _free_of(space, forms)
    nullity = null.shape[1]
    both = orthonormal(concatenate([null, complement(space, null)], axis=1), norm)
    parts, rest = [(both[:, :nullity], np.zeros((len(forms), nullity)))], both[:, nullity:]
    tied: tuple[int, ...] = ()

    def add(vectors: DoubleDouble, acting: Sequence[int]) -> None:
        values = np.zeros((len(forms), vectors.shape[1]))
        for k in acting:
            values[k] = diagonal_of(forms[k].root, vectors)[0]
        parts.append((vectors, values))

    while size := rest.shape[1]:
        active = [k for k, form in enumerate(forms) if _free_of(rest, [form]).shape[1] < size]
        alone = ((k, _free_of(rest, [forms[j] for j in active if j != k])) for k in active)
        k, own = next(((k, own) for k, own in alone if own.shape[1]), (None, rest))
        if k is not None:
            own = eigenvectors(orthonormal(own, norm), forms[k].root)
            add(own, [k])
            if own.shape[1] == size:
                break
            rest = solutions(rest, (forms[k].root @ own).T @ forms[k].root, independent=True)
            continue
        if len(active) == 2:
            first, second = (forms[k].root for k in active)
            add(_unit_columns(eigenvectors(orthonormal(rest, second), first)), active)
        else:
            parts.append(_at_given_lambdas(rest, forms, lambdas, active))
            tied = tuple(active)
        break
    vectors = concatenate([vectors for vectors, _ in parts], axis=1)
    return Diagonalised(vectors, np.hstack([values for _, values in parts]), nullity, tied)


def _at_given_lambdas(
    space: DoubleDouble, forms: Sequence[Form], lambdas: Sequence[float], active: Sequence[int]
) -> tuple[DoubleDouble, Floats]:
    """Diagonalise the weighted sum of the `active` penalties, and book it to the first of them."""
    space = _free_of(space, [forms[k] for k in active if lambdas[k] == math.inf])
    finite = [k for k in active if 0 < lambdas[k] < math.inf]
    values = np.zeros((len(forms), space.shape[1]))
    if not finite:
        return space, values
    roots = [forms[k].root * math.sqrt(lambdas[k] / lambdas[finite[0]]) for k in finite]
    total = Form(concatenate(roots), concatenate([forms[k].equations for k in finite]))
    vectors, (values[finite[0]],), *_ = diagonalise(space, [total], [1.0])
    return vectors, values
