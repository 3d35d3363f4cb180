import math
import random
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from flint import ctx, fmpq_mat

from exactgam.problem import Problem
from exactgam.reference import criteria, optimum
from exactgam.reference.selection import choosing, determinants
from exactgam.reference.selection.local_search import Search
from tests.reference.problems import generate
from tests.reference.selection.test_options import curves

CRITERIA = ("reml", "gcv_per_term", "ml", "ubre")


def value_at(problem, lambdas, criterion):
    scores = criteria(problem.with_lambdas(lambdas), digits=15)
    return getattr(scores, criterion.removesuffix("_per_term")).value


@pytest.mark.parametrize("seed", range(4))
def test_a_determinants_coefficients_and_its_zeros_are_sympys(seed):
    rng, (s, t) = random.Random(seed), sp.symbols("s t")
    halves = [sp.Matrix(4, rank, lambda *_: rng.randint(-9, 9)) for rank in (1 + seed, 2, 3)]
    base, *omegas = parts = [half * half.T for half in halves]
    truth = sp.Poly((base + s * omegas[0] + t * omegas[1]).det(method="berkowitz"), s, t)
    base, *omegas = (fmpq_mat([list(map(int, row)) for row in m.tolist()]) for m in parts)
    with ctx.workprec(200):
        found = determinants.coefficients(base, omegas, determinants.support(base, omegas, (3, 4)))
    for i, j in np.ndindex(3, 4):
        wanted = truth.coeff_monomial(s**i * t**j) / truth(1, 1)
        error = abs(sp.Rational(*found[i, j].as_integer_ratio()) - wanted)
        assert error <= wanted * determinants.RELATIVE_ERROR


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_proof_finds_the_optimum_that_a_bad_search_misses(criterion, monkeypatch):
    problem = curves([1, 1], options={"gamma": "6/5"})
    best = optimum(problem, criterion, digits=15)
    monkeypatch.setattr(Search, "explore", lambda *_: (math.inf, math.inf))
    rescued = optimum(problem, criterion, digits=15)
    assert (best.scope, rescued.scope) == ("global", "global")
    assert float(rescued.value) == pytest.approx(float(best.value), abs=1e-9)
    assert 0 <= best.value.high - best.lower_bound.low < 1e-6


def test_three_lambdas_with_a_random_effect():
    problem = curves([1, 1])
    terms = [*problem.terms, {"basis": "random", "x": "g", "lambda": 1}]
    problem = problem.replace(terms=terms, data=problem.data | {"g": list("abc" * 8)})
    assert [optimum(problem, name, digits=12).scope for name in CRITERIA[:2]] == ["global"] * 2


def test_past_its_budget_the_proof_gives_the_bound_so_far(monkeypatch):
    proven = optimum(curves([1, 1]), "reml", digits=12)
    monkeypatch.setattr(choosing, "MAX_SUBDIVISION_WORK", 2e5)
    rough = optimum(curves([1, 1]), "reml", digits=12)
    assert rough.scope == "local"
    assert "proven to be within" in rough.message
    assert rough.lower_bound.high < proven.lower_bound.low


def test_no_lambda_goes_below_the_bound_on_awkward_problems(monkeypatch):
    monkeypatch.setattr(choosing, "MAX_SUBDIVISION_WORK", 3e6)
    proven, rng = 0, random.Random(0)
    problems = (Problem.parse(generate(seed)) for seed in range(30))
    for k, problem in enumerate(p for p in problems if 2 <= len(p.lambdas) <= 3):
        best = optimum(problem, criterion := CRITERIA[k % 4], digits=12)
        if not hasattr(best.lower_bound, "low"):
            continue
        proven += best.scope == "global"
        for _ in range(8):
            lambdas = [Fraction(2) ** rng.randint(-30, 30) for _ in problem.lambdas]
            value = value_at(problem, lambdas, criterion)
            assert value is None or value.high >= best.lower_bound.low
    assert proven >= 4
