"""One margin's penalties, and coordinates in which the first of them is diagonal."""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from exactgam.engines.arithmetic.arrays import DD_EPSILON, Floats
from exactgam.engines.arithmetic.double_double import (
    DoubleDouble,
    cholesky,
    concatenate,
    invert_upper,
    rounded,
    to_double,
    to_double_double,
)
from exactgam.engines.arithmetic.rational import product
from exactgam.engines.arithmetic.sparse import Sparse
from exactgam.engines.design import eigenbasis
from exactgam.engines.design.bases import Basis, Margin, check_range
from exactgam.engines.design.eigenbasis import Form, diagonal_of, identity
from exactgam.engines.design.roughness import is_ridge, roughness
from exactgam.errors import InputError, LimitError
from exactgam.penalties import Penalty
from exactgam.terms.thin_plate import monomial_exponents

Moments = dict[str, DoubleDouble]
"""What `data.moments` found for a margin: the `means` of its raw functions over the rows, their
`gram` of mean products with some monomials after them, and their values at its `nodes`."""


@dataclass(frozen=True, eq=False)
class Spectrum:
    """`vectors` V over the free coefficients, with VᵀΩV ≈ diag(`values`). None is the identity.

    A vector of value zero is an exact null vector of Ω, rounded. The Gram matrix of V and the rest
    of VᵀΩV are within a factor 1 ± `error` of their diagonals, as quadratic forms. `sizes` bounds
    the terms that were summed for V.
    """

    basis: Basis
    vectors: DoubleDouble | None
    values: Floats
    error: float = 0.0
    sizes: Floats | None = None

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def dense(self) -> DoubleDouble:
        return identity(self.size) if self.vectors is None else self.vectors

    @cached_property
    def to_raw(self) -> Sparse:
        """V over the raw coefficients."""
        if self.basis.to_raw is not None:
            return Sparse.of(rounded(self.basis.to_raw) @ self.dense)
        return Sparse.identity(self.size) if self.vectors is None else Sparse.of(self.vectors)

    @cached_property
    def reach(self) -> Sparse:
        """Bounds on the sums of the sizes of the terms that made `to_raw`."""
        if self.vectors is None and self.basis.to_raw is None:
            return self.to_raw
        sizes = abs(self.dense.hi) if self.sizes is None else self.sizes
        return Sparse.of(
            sizes if self.basis.to_raw is None else abs(_to_raw(self.basis).hi) @ sizes
        )

    @cached_property
    def constant(self) -> Floats:
        """The function 1 in these coordinates."""
        ones = constant_of(self.basis).hi
        if self.vectors is None:
            return ones
        if self.sizes is None and self.error < 1e-6:  # The vectors are orthonormal.
            return ones @ self.vectors.hi
        return to_double(np.linalg.lstsq(self.vectors.hi, ones, rcond=None)[0])


@lru_cache(maxsize=128)
def constant_of(basis: Basis) -> DoubleDouble:
    """The free coefficients of the function 1."""
    assert basis.constant is not None
    return rounded(basis.constant)


@lru_cache(maxsize=128)
def raw_constant(basis: Basis) -> Floats:
    """The raw coefficients of the function 1."""
    assert basis.constant is not None
    if basis.to_raw is None:
        return constant_of(basis).hi
    return rounded(product(basis.to_raw, basis.constant[:, None])[:, 0]).hi


def _to_raw(basis: Basis) -> DoubleDouble:
    return identity(basis.size) if basis.to_raw is None else rounded(basis.to_raw)


def on_free(basis: Basis, rows: DoubleDouble) -> DoubleDouble:
    """Linear functions of the raw coefficients, as functions of the free ones."""
    return rows if basis.to_raw is None else rows @ rounded(basis.to_raw)


@lru_cache(maxsize=128)
def spectrum(basis: Basis, form: Penalty | None) -> Spectrum:
    """The eigenvectors of a penalty, with x in units of the margin's length."""
    if form is None or is_ridge(basis, form):
        return Spectrum(basis, None, np.full(basis.size, float(form is not None)))
    own = roughness(basis, form)
    vectors, values, error = own.null, np.zeros(own.null.shape[1]), 0.0
    if len(values) < basis.size:
        rest = eigenbasis.eigenvectors(eigenbasis.complement(None, own.null), own.root)
        positive, error = diagonal_of(own.root, rest)
        if own.errors is not None:
            error += (
                3 * DD_EPSILON * float(np.linalg.norm(own.errors @ abs(rest.hi) / positive**0.5))
            )
        vectors, values = concatenate([vectors, rest], axis=1), np.append(values, positive)
    return Spectrum(
        basis, vectors, values, error + eigenbasis.distance_from_orthonormal(vectors.hi)
    )


def stretch(margin: Margin, form: Penalty) -> Fraction:
    """The factor that the units of x put on a penalty."""
    if form.derivative is None:
        return Fraction(1)
    factor = margin.length ** (len(margin.columns) - 2 * form.derivative)
    check_ratio(factor)
    return factor


def check_ratio(value: Fraction, limit: int = 10**200) -> None:
    """Refuse a λ or a scale so far from 1 that doubles could not hold its products."""
    if max(value.numerator // value.denominator, value.denominator // value.numerator) > limit:
        raise LimitError("λ or the scale of x is beyond double precision")


def is_plain(form: Penalty) -> bool:
    """Whether `spectrum` takes the penalty as it stands."""
    return form.trend is None and not form.shrink


def form_of(margin: Margin, form: Penalty, moments: Moments) -> Form:
    """Any penalty on a margin's free coefficients, in the units of x."""
    if form.trend is not None:
        row = _trend(margin, form.trend, moments["gram"])[None]
        return Form(row, row)
    own = roughness(margin.basis, form)
    root = own.root * math.sqrt(stretch(margin, form))
    if not form.shrink:
        return Form(root, Form.of(own).equations)
    norm = declared_norm(margin, moments)
    null = eigenbasis.orthonormal(own.null, norm)
    projection = null.T if norm is None else (norm @ null).T @ norm
    check_ratio(form.shrink)
    return Form(concatenate([root, projection * math.sqrt(form.shrink)]), identity(root.shape[1]))


def _trend(margin: Margin, degree: int, gram: DoubleDouble) -> DoubleDouble:
    """The mean product of each free function with an orthonormal polynomial of the rows."""
    size = margin.raw_size
    own = slice(size, size + degree + 1)
    try:
        upper = cholesky(gram[own, own])
        if upper.hi[-1, -1] ** 2 < 1e-26 * gram.hi[own, own][-1, -1]:
            raise np.linalg.LinAlgError
    except np.linalg.LinAlgError:
        raise InputError(f"the rows have too few distinct values for the trend {degree}") from None
    return on_free(margin.basis, invert_upper(upper)[:, -1] @ gram[own, :size])


def declared_norm(margin: Margin, moments: Moments) -> DoubleDouble | None:
    """W, such that ‖Wθ‖ is the length of the declared coefficients. None is the identity."""
    basis = margin.basis
    if (part := basis.polynomial_part) is None:
        return None if basis.to_declared is None else rounded(basis.to_declared)
    size, count = basis.size, part.shape[0]
    gram = moments["gram"][: size + count, : size + count]
    radial = concatenate([identity(size), -part])[:, count:]
    root = to_double_double(np.zeros((size - count, size)))
    try:
        root[:, count:] = cholesky(radial.T @ gram @ radial)
    except np.linalg.LinAlgError:
        raise InputError("the rows have too few distinct values for k") from None
    # The monomials in x less its mean, and back.
    powers, variables = gram[size:, size:], len(margin.columns)
    means = powers[0, 1 : 1 + variables] if count > 1 else to_double_double(np.zeros(variables))
    centred = _shift(-means, count)
    squares = (centred.T @ powers @ centred).hi.diagonal()
    return concatenate([_shift(means, count) @ part * np.sqrt(squares)[:, None], root])


def _shift(offsets: DoubleDouble, count: int) -> DoubleDouble:
    """Column j holds the coefficients of monomial j of t + `offsets`, on the monomials of t."""
    exponents = monomial_exponents(offsets.shape[0], count)
    matrix = to_double_double(np.zeros((count, count)))
    for (i, low), (j, high) in itertools.product(enumerate(exponents), repeat=2):
        entry = to_double_double(float(math.prod(map(math.comb, high, low))))
        for axis, (a, b) in enumerate(zip(low, high, strict=True)):
            for _ in range(b - a):
                entry = entry * offsets[axis]
        matrix[i, j] = entry
    return matrix


def product_norm(margin: Margin, moments: Moments) -> DoubleDouble | None:
    """The norm that stands for the identity in a tensor's penalties."""
    if "nodes" in moments:
        return on_free(margin.basis, moments["nodes"])
    return declared_norm(margin, moments)


@lru_cache(maxsize=64)
def _in_declared_norm(own: Spectrum) -> Spectrum:
    assert own.basis.to_declared is not None
    norm, root = rounded(own.basis.to_declared), Form.diagonal(own.values)
    change, (values,), nullity, _ = eigenbasis.diagonalise(
        identity(own.size), [root], [1.0], norm @ own.dense
    )
    vectors = own.dense @ change
    lengths, error = diagonal_of(norm, vectors)
    error += own.error + float(abs(lengths - 1).max())
    error += diagonal_of(root.root, change[:, nullity:])[1] if nullity < own.size else 0.0
    sizes = abs(own.dense.hi) @ abs(change.hi)  # The product that made the vectors may cancel.
    error += 3 * (own.size + 2) * DD_EPSILON * float(np.linalg.norm(abs(norm.hi) @ sizes))
    return Spectrum(own.basis, vectors, values, error, sizes)


def margin_spectrum(
    margin: Margin, form: Penalty | None, sums_to_zero: bool, moments: Moments
) -> tuple[Spectrum, Fraction]:
    """A tensor margin's eigenvectors, orthonormal in its `product_norm`, and their `stretch`."""
    basis, plain = margin.basis, form is None or is_plain(form)
    factor = stretch(margin, form) if form and plain else Fraction(1)
    own = spectrum(basis, form if plain else None)
    if plain and not sums_to_zero and "nodes" not in moments and basis.polynomial_part is None:
        return own if basis.to_declared is None else _in_declared_norm(own), factor
    space, norm = identity(own.size), product_norm(margin, moments)
    if sums_to_zero:
        space = eigenbasis.solutions(space, on_free(basis, moments["means"][None]) @ own.dense)
    penalty = form_of(margin, form, moments) if form and not plain else Form.diagonal(own.values)
    try:
        change, (values,), *_ = eigenbasis.diagonalise(
            space, [penalty], [1.0], None if norm is None else norm @ own.dense
        )
    except np.linalg.LinAlgError:
        raise InputError("a margin has a function that is zero at all its `nodes`") from None
    check_range(values[values > 0])
    return Spectrum(basis, own.dense @ change, values, math.inf), factor
