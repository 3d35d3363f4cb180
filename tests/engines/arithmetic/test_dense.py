"""The dense routines against NumPy, on both sides of the size at which LAPACK takes over."""

import numpy as np
import pytest

from exactgam.engines.arithmetic import dense

SIZES = [0, 1, 2, 5, 31, 32, 33, 64, 128, 129]


@pytest.mark.parametrize("size", SIZES)
def test_a_factor_gives_the_inverse_the_determinant_and_the_minimiser(size):
    random = np.random.default_rng(size)
    rows = random.standard_normal((size + 9, size))
    gram, added = rows.T @ rows, random.random(size) * (np.arange(size) % 3 > 0)
    hessian = gram + np.diag(added)
    inverse, root = np.linalg.inv(hessian), dense.inverse_factor(gram, added)
    assert not np.tril(root, -1).any()
    assert root @ root.T == pytest.approx(inverse, abs=1e-13)
    scaled = inverse * np.sqrt(np.outer(added, added))
    assert dense.scaled_square(root, added) == pytest.approx(scaled, abs=1e-13)
    diagonal, theta = np.zeros((2, size))
    scaled = np.linalg.norm(hessian.diagonal() * inverse.diagonal())
    wanted = (np.linalg.slogdet(hessian)[1], added @ inverse.diagonal(), scaled)
    found = dense.measure(root.T, added, gram.diagonal().copy(), diagonal)
    assert found == pytest.approx(wanted, 1e-12)
    assert diagonal == pytest.approx(inverse.diagonal(), 1e-12)
    score, origin = random.standard_normal((2, size))
    value = dense.minimise(root.T, gram, added, score, origin, theta)
    assert theta == pytest.approx(inverse @ (score + gram @ origin), abs=1e-12)
    assert value == pytest.approx((theta - origin) @ (gram @ (theta - origin) - 2 * score), 1e-11)


@pytest.mark.parametrize("size", [3, 40, 129])
def test_an_indefinite_matrix_has_no_factor(size):
    with pytest.raises(np.linalg.LinAlgError):
        dense.inverse_factor(np.eye(size), np.append(np.zeros(size - 1), -1.5))


@pytest.mark.parametrize("size", SIZES[1:])
@pytest.mark.parametrize(
    "kind", ["plain", "graded", "repeated", "diagonal", "zero", "huge", "tiny"]
)
def test_eigenvectors_are_orthonormal_and_diagonalise(size, kind):
    random = np.random.default_rng(size)
    half, grades = random.standard_normal((size, size)), 10.0 ** random.uniform(-100, 0, size)
    plain = half + half.T
    matrix = {
        "plain": plain,
        "graded": plain * np.outer(grades, grades),
        "repeated": np.eye(size) + np.outer(half[0], half[0]),
        "diagonal": np.diag(half[0]),
        "zero": 0 * plain,
        "huge": 1e250 * plain,
        "tiny": 1e-250 * plain,
    }[kind]
    values, vectors = dense.eigen(matrix)
    assert abs(vectors @ vectors.T - np.eye(size)).max() < 1e-13
    assert abs(vectors @ matrix @ vectors.T - np.diag(values)).max() <= 1e-13 * abs(values).max()
