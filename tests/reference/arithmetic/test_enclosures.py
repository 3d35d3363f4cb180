import random

import mpmath as mp
import pytest
from flint import arb, arb_mat, ctx, fmpq

from exactgam.reference.arithmetic.balls import Imprecise
from exactgam.reference.arithmetic.linalg import identity, scale_rows
from exactgam.reference.arithmetic.minimum import local_minimum
from exactgam.reference.arithmetic.symmetric import (
    eigenvalues,
    leading_projector,
    positive_definite,
    root,
)
from exactgam.reference.arithmetic.tails import mixture_tail, ratio_tail


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(200):
        yield


@pytest.mark.parametrize("count", [1, 2, 7, 60])
@pytest.mark.parametrize("t", [fmpq(1, 10**6), 3, 5000])
@pytest.mark.parametrize("df", [None, 1, 900])
def test_equal_weights_give_the_chi_square_and_f_tails(count, t, df):
    found = mixture_tail([arb(2)] * count, 2 * arb(t), df and arb(df))
    assert found.overlaps(ratio_tail(arb(t), count, df and arb(df)))
    assert found.rel_accuracy_bits() > 110


@pytest.mark.parametrize("small", [fmpq(1, 3), fmpq(1, 10**12)])
def test_paired_weights_give_a_sum_of_exponentials(small):
    t, weights = arb(7), [arb(1), arb(1), arb(small), arb(small)]
    truth = ((-t / 2).exp() - small * (-t / (2 * small)).exp()) / (1 - small)
    found = mixture_tail(weights, t)
    assert found.overlaps(truth)
    assert found.rel_accuracy_bits() > 110


@mp.workdps(90)
def test_roots_and_projectors_hold_mpmaths():
    rng = random.Random(0)
    half = mp.matrix([[rng.randint(-9, 9) * 10**j for j in range(5)] for _ in range(5)])
    given = half * half.T
    matrix, vectors = arb_mat([[int(v) for v in row] for row in given.tolist()]), mp.eigsy(given)[1]
    assert (root(matrix) * root(matrix).transpose()).contains(matrix)
    for count in range(1, 5):
        truth = vectors[:, 5 - count :] * vectors[:, 5 - count :].T
        for ball, value in zip(leading_projector(matrix, count).entries(), truth, strict=True):
            assert ball.overlaps(arb(str(value), "1e-70"))
            assert ball.rad() < 1e-30


def test_a_tie_matters_only_at_the_cut():
    matrix = arb_mat([[2, 1, 0], [1, 2, 0], [0, 0, 3]])
    assert leading_projector(matrix, 2)[0, 1].contains(fmpq(1, 2))
    with pytest.raises((Imprecise, ZeroDivisionError)):
        leading_projector(matrix, 1)


@pytest.mark.parametrize("size", [1, 4, 30])
def test_eigenvalues_are_enclosed_with_their_ties(size):
    rng = random.Random(size)
    values = sorted(fmpq(1, 3) ** rng.choice([0, 0, 1, 2, 70]) for _ in range(size))
    axis = arb_mat([[rng.randint(1, 9)] for _ in values])
    mirror = arb_mat(identity(size)) - axis * axis.transpose() * (
        2 / (axis.transpose() * axis)[0, 0]
    )
    found = sorted(eigenvalues(mirror * scale_rows(values, mirror)), key=arb.mid)
    assert all(
        ball.contains(v) and ball.rad() < 1e-48 for ball, v in zip(found, values, strict=True)
    )


def test_definiteness_is_claimed_only_of_every_matrix_in_the_balls():
    def claim(corner):
        return positive_definite(arb_mat([[1, 1], [1, corner]]))

    assert claim(1 + arb(2) ** -80)
    assert not any(map(claim, [arb(1), arb("0.9"), arb("1.1", "0.2")]))


def test_a_minimum_is_enclosed_and_a_maximum_is_passed_by():
    found = local_minimum(lambda x: x * x * x * x - 4 * x * x, arb("0.01"))
    assert found.contains(arb(2).sqrt()) or found.overlaps(arb(2).sqrt())
    assert found.rad() < 1e-55
    ends = arb(-3), arb(1)
    assert local_minimum(lambda x: (-x).exp(), arb(0), ends) is ends[1]
