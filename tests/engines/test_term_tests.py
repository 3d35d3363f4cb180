import mpmath
import pytest

from exactgam.engines.tails import chi_squared_tail, mixture_tail


@pytest.mark.parametrize("count", [1, 2, 9, 50, 400])
@pytest.mark.parametrize("residual_df", [None, 1, 5, 1000])
def test_equal_weights_give_the_tail_of_a_chi_squared_or_an_f(count, residual_df):
    for ratio in (1e-9, 0.1, 0.9, 1, 1.5, 3):
        wanted = chi_squared_tail(ratio * count, count, residual_df)
        found = mixture_tail(7 * ratio * count, [7.0] * count, residual_df)
        assert found == pytest.approx(wanted, rel=1e-9, abs=0)


@pytest.mark.parametrize("x", [0.01, 2, 30, 900])
def test_pairs_of_weights_give_a_sum_of_exponentials_far_into_the_tail(x):
    weights = [1, 0.5, 1e-6]
    wanted = sum(
        mpmath.exp(-x / (2 * a)) * mpmath.fprod(a / (a - b) for b in weights if b != a)
        for a in weights
    )
    assert mixture_tail(x, weights * 2, None) == pytest.approx(float(wanted), rel=1e-11, abs=0)
