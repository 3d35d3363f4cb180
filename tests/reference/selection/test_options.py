"""ML, leave-one-out CV, γ, fixed λ and target EDFs."""

import math
import random
from fractions import Fraction

import mpmath as mp
import pytest

from exactgam.errors import InputError
from exactgam.problem import Options, Problem
from exactgam.reference import criteria, evaluate, gap, optimum
from tests.reference import naive_likelihoods as naive
from tests.reference.naive_families import assert_encloses

NAMES = ("gcv", "ubre", "reml", "ml", "loocv")
PAIRS = [("gaussian", "identity"), ("negative_binomial", "sqrt"), ("inverse_gaussian", "log")]


def curves(lambdas, rows=24, **more):
    rng = random.Random(1)
    x, z = list(range(rows)), rng.sample(range(rows), rows)
    y = [
        round(9 + 6 * math.sin(a / 3) + 3 * math.cos(b / 4) + rng.uniform(0, 4))
        for a, b in zip(x, z, strict=True)
    ]
    knots = [Fraction(k * (rows - 1), 5) for k in range(6)]
    terms = [
        {"basis": "natural", "x": name, "knots": knots, "lambda": lam}
        for name, lam in zip("xz", lambdas, strict=False)
    ]
    return Problem.parse({"data": {"x": x, "z": z, "y": y}, "response": "y", "terms": terms} | more)


def mid(value):
    return Fraction(value.mid)


@pytest.mark.parametrize("pair", PAIRS)
@mp.workdps(naive.DIGITS)
def test_gamma_enters_each_criterion_as_defined(pair):
    scores = criteria(Problem.parse(naive.problem(*pair, options={"gamma": "7/5"})))
    truth, gamma, n = naive.fitted(*pair), mp.mpf(7) / 5, naive.ROWS
    wanted = [
        n * truth.rss / (n - gamma * truth.edf) ** 2,
        (truth.rss + 2 * gamma * truth.edf) / n - 1,
        truth.reml(gamma),
        truth.ml(gamma),
    ]
    assert_encloses([getattr(scores, name).value for name in NAMES[:4]], wanted, noise=1e-34)


@pytest.mark.parametrize("pair", [*PAIRS, ("beta", "cloglog"), ("tweedie", "log")])
def test_gradients_are_the_limits_of_differences(pair):
    def at(factor):
        given = naive.problem(*pair, lambdas=(8 * factor, 5), options={"gamma": "6/5"})
        return criteria(Problem.parse(given), loocv=True, digits=40)

    h = Fraction(1, 10**12)
    scores, up, down = at(1), at(1 + h), at(1 / (1 + h))
    for name in NAMES:
        rise = mid(getattr(up, name).value) - mid(getattr(down, name).value)
        slope = mid(getattr(scores, name).gradient[0])
        assert abs(rise / (2 * h - h * h) / slope - 1) < 1e-20


def test_leaving_one_out_is_refitting_without_it():
    problem, total = curves([3, 7], rows=14), 0
    for i in range(14):
        data = dict(problem.data) | {"w": [int(k != i) for k in range(14)]}
        fitted = evaluate(problem.replace(data=data, weights="w"), keys=["fitted"]).fitted[i]
        total += (Fraction(str(fitted)) - problem.data["y"][i]) ** 2
    value = criteria(problem, loocv=True).loocv.value
    assert value.low <= total / 14 <= value.high


@pytest.mark.parametrize(
    ("name", "gamma"),
    [("gcv", 2), ("gcv", "41/10"), ("ubre", "7/5"), ("reml", 2), ("ml", 1), ("ml", 2)],
)
def test_a_global_optimum_is_stationary_and_beats_a_grid(name, gamma):
    problem = curves([1], options={"gamma": gamma})
    best = optimum(problem, name)
    assert best.scope == "global"
    there = getattr(criteria(problem.with_lambdas([mid(best.lambdas[0])])), name)
    assert abs(mid(there.gradient[0])) < 1e-25
    assert abs(mid(there.value) - mid(best.value)) < 1e-25
    for power in range(-4, 8):
        value = getattr(criteria(problem.with_lambdas([Fraction(10) ** power])), name).value
        assert value is None or value.low > best.value.high


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_the_search_finds_where_loocv_is_flat(family):
    problem = curves([1, 1], family=family)
    found = gap(problem, "loocv", digits=12)
    assert found.gap.low > 0
    there = criteria(problem.with_lambdas(found.optimum.lambdas), loocv=True, digits=12).loocv
    assert max(abs(mid(slope)) for slope in there.gradient) < 1e-10


def test_a_fixed_lambda_is_kept_and_the_other_is_chosen():
    problem = curves([1, "5/2"])
    lambdas = evaluate(problem, Options(select="reml", fixed=(1,))).lambdas
    assert str(lambdas[1]) == "5/2"
    slopes = criteria(problem.with_lambdas(map(Fraction, map(str, lambdas)))).reml.gradient
    assert abs(mid(slopes[0])) < 1e-11 < 0.1 < abs(mid(slopes[1]))


def targets(*edfs, **more):
    given = [{"term": j, "edf": edf} for j, edf in enumerate(edfs) if edf]
    return Options.parse({"target_edf": given} | more)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_target_edfs_are_met_to_every_digit(family):
    result = evaluate(curves([1, 1], family=family), targets(4, "5/2"))
    assert_encloses(result.term_edf, [4, 2.5], noise=0)
    assert "proven" in result.message


def test_a_target_stands_beside_a_chosen_lambda_and_an_estimated_parameter():
    result = evaluate(curves([1, 1]), targets(3, select="reml"))
    assert_encloses(result.term_edf[0], 3, noise=0)
    there = curves([mid(result.lambdas[0]), Fraction(str(result.lambdas[1]))])
    assert abs(mid(criteria(there).reml.gradient[1])) < 1e-9
    result = evaluate(curves([1, 1], family="nb"), targets(2), digits=12)
    assert float(result.term_edf[0]) == pytest.approx(2, abs=1e-10)


def test_a_target_at_a_limit_is_met_and_one_beyond_it_is_refused():
    assert evaluate(curves([1, 1]), targets(1, 5)).lambdas == [math.inf, 0]
    for edf, message in [("1/2", "at least 1"), (6, "at most 5")]:
        with pytest.raises(InputError, match=message):
            evaluate(curves([1, 1]), targets(edf))
