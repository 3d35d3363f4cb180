"""Long splines, whose equations are solved as banded ones."""

import random
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

from exactgam import LimitError, Problem
from exactgam.reference import evaluate, solve
from exactgam.reference.banded import fit
from tests.reference.problems import assert_agrees

KEYS = ["intercept", "coefficients", "components", "fitted", "predicted", "rss", "penalty", "edf"]
KEYS += ["objective", "term_edf", "variance_trace", "gcv", "ubre", "scale", "unique", "witness"]


def generate(seed):
    rng = random.Random(seed)
    rows, degree = rng.randint(14, 24), seed % 4
    data = {"x": [Fraction(rng.randint(-4, 84), 4) for _ in range(rows)]}
    data |= {name: [rng.randint(-9, 9) for _ in range(rows)] for name in "yo"}
    data["w"] = rng.choices([0, 1, 2, 3, "1/3"], k=rows)
    knots = (
        [0] * degree
        + [0, *sorted(rng.sample(range(1, 20), rng.randint(3, 12))), 20]
        + [20] * degree
    )
    intercept = seed % 3 > 0
    penalties = [
        {"difference": rng.randint(intercept, 3)},
        *[{"derivative": degree}] * (degree > 0),
    ]
    spline = {
        "basis": "bspline",
        "degree": degree,
        "knots": knots,
        "penalty": rng.choice(penalties),
    }
    term = ({"basis": "natural"} if seed % 5 == 0 else spline) | {"x": "x", "lambda": "2/7"}
    keys = {"data": data, "response": "y", "weights": "w", "offset": "o", "intercept": intercept}
    return Problem.parse(keys | {"terms": [term], "predict": {"x": [-3, "7/3"], "o": [1, 2]}})


@pytest.mark.parametrize("seed", range(20))
def test_enclosures_hold_the_rational_answers_tightly(seed, monkeypatch):
    problem = generate(seed)
    exact = solve(problem, arithmetic="rational", digits=60)
    monkeypatch.setattr(fit, "_FEW_COEFFICIENTS", 0)
    result = solve(problem)
    assert result.certificate is None
    for key in KEYS:
        assert_agrees(getattr(result, key), getattr(exact, key))
    pairs = zip(
        [result.aic, *result.standard_errors], [exact.aic, *exact.standard_errors], strict=True
    )
    for ours, finer in pairs:
        assert_agrees(ours, finer if isinstance(finer, sp.Rational) else sp.Rational(finer.low))


def whittaker(y, lam):
    term = {"basis": "bspline", "x": "x", "degree": 0, "knots": list(range(len(y) + 1))}
    terms = [term | {"penalty": {"difference": 1}, "lambda": lam}]
    return Problem.parse(
        {"data": {"x": np.arange(len(y)), "y": y}, "response": "y", "terms": terms}
    )


def test_a_long_whittaker_smoother_has_the_edf_of_its_cosine_spectrum():
    size, lam = 3000, 10**8
    result = evaluate(whittaker(np.sin(np.arange(size)), lam), keys=["edf", "variance_trace"])
    shrinkage = 1 / (1 + lam * 4 * np.sin(np.pi * np.arange(size) / (2 * size)) ** 2)
    assert float(result.edf) == pytest.approx(shrinkage.sum(), rel=1e-13)
    assert float(result.variance_trace) == pytest.approx((shrinkage**2).sum(), rel=1e-13)


def test_what_is_not_banded_keeps_the_dense_limit():
    with pytest.raises(LimitError, match="1200"):
        evaluate(whittaker(np.sin(np.arange(1300)), 0))
