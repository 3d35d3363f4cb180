import math
import subprocess
import sys
from collections import Counter

import pytest
import sympy as sp

from exactgam import InputError, Problem
from exactgam.reference import evaluate, solve
from exactgam.reference.model import design
from exactgam.result import Enclosure
from tests.reference.problems import FIRST_RICHER, WORKED, assert_agrees, generate, solved

SEEDS = [*range(54), *range(FIRST_RICHER, FIRST_RICHER + 36)]


def assert_matches_naive(seed, **settings):
    fit, result = solved(seed), solve(Problem.parse(generate(seed)), **settings)
    assert result.status == "ok"
    for key, truth in fit.result.items():
        assert_agrees(getattr(result, key), truth)
    if (scale := fit.result["scale"]) is not None:
        errors = [v if v is None else sp.sqrt(scale * v) for v in fit.variances(fit.X, fit.V)]
        assert_agrees(result.standard_errors, errors)
    return result


@pytest.mark.parametrize("seed", SEEDS)
def test_rationals_equal_the_naive_derivation(seed):
    assert isinstance(assert_matches_naive(seed).edf, sp.Rational)


@pytest.mark.parametrize("seed", SEEDS)
def test_balls_enclose_the_naive_derivation_tightly(seed):
    assert isinstance(assert_matches_naive(seed, arithmetic="balls").edf, Enclosure)


@pytest.mark.parametrize("seed", SEEDS)
def test_sums_by_cells_equal_the_naive_derivation(seed, monkeypatch):
    monkeypatch.setattr(design, "_FEW_ENTRIES", 0)
    assert_matches_naive(seed, arithmetic=["rational", "balls"][seed % 2])


def test_the_generated_problems_reach_every_regime():
    reached = Counter()
    for seed in SEEDS:
        problem, result = Problem.parse(generate(seed)), solved(seed).result
        reached["unique" if result["unique"] else "singular"] += 1
        reached["saturated"] += result["gcv"] is None
        reached["infinite λ"] += math.inf in problem.lambdas
        reached["zero λ"] += 0 in problem.lambdas
        reached["undetermined row"] += None in result["fitted"] + (result["predicted"] or [])
        reached["factor by"] += any(term.by_levels for term in problem.terms)
    assert min(reached.values()) >= 3, reached


def test_a_witness_moves_the_components_and_leaves_the_fit():
    seen = 0
    for seed in SEEDS:
        fit, witness = solved(seed), solve(Problem.parse(generate(seed)), keys=["witness"]).witness
        assert (witness is None) == fit.result["unique"]
        if witness is not None:
            moves = sp.Matrix.vstack(*(fit.part(block) for block in fit.blocks)) * fit.kernel
            values = sp.Matrix([value for term in witness for value in term])
            assert moves.row_join(values).rank() == moves.rank()
            assert max(map(abs, values)) == (0 if moves.is_zero_matrix else 1)
            seen += not moves.is_zero_matrix
    assert seen >= 3


def test_functions_that_agree_only_on_the_sample_are_both_kept():
    term = {"basis": "functions", "x": "x", "functions": ["t", "t^3"], "domain": [-1, 1]}
    problem = {"data": {"x": [-1, 0, 1], "y": [-2, 0, 2]}, "response": "y"}
    penalised = solve(Problem.parse(problem | {"terms": [term | {"lambda": 1}]}))
    assert penalised.unique and penalised.coefficients == [[2, 0]]
    assert not solve(Problem.parse(problem | {"terms": [term | {"lambda": 0}]})).unique


def test_truncated_powers_give_the_fit_of_the_b_splines_that_they_span():
    data = {"x": [0, 1, 2, 3, 4, 5], "y": [1, 0, 4, 2, 7, 3]}
    problem = {"data": data, "response": "y", "predict": {"x": [-2, "5/2", 9]}}
    powers = {"basis": "functions", "functions": ["t", "t^2", "(t-2)_+^2"], "domain": [0, 5]}
    splines = {"basis": "bspline", "degree": 2, "knots": [0, 0, 0, 2, 5, 5, 5]}
    first, second = (
        solve(Problem.parse(problem | {"terms": [term | {"x": "x", "lambda": 2}]}))
        for term in (powers, splines | {"penalty": {"derivative": 2}})
    )
    assert (first.fitted, first.predicted) == (second.fitted, second.predicted)


@pytest.mark.parametrize("arithmetic", ["rational", "balls"])
def test_models_with_nothing_to_smooth(arithmetic):
    problem = {"data": {"y": [1, 2, 6], "g": list("aab")}, "response": "y"}
    mean = solve(Problem.parse(problem | {"terms": []}), arithmetic=arithmetic)
    assert_agrees([mean.fitted, mean.edf, mean.rss], [[3, 3, 3], 1, 14])
    terms = [{"basis": "random", "x": "g", "lambda": "inf"}]
    zero = solve(
        Problem.parse(problem | {"terms": terms, "intercept": False}), arithmetic=arithmetic
    )
    assert_agrees([zero.fitted, zero.edf, zero.rss], [[0, 0, 0], 0, 41])


def test_only_the_asked_keys_are_worked_out():
    result = solve(Problem.parse(WORKED), keys=["edf"])
    assert result.edf == sp.Rational(29, 15) and result.fitted is None
    with pytest.raises(InputError, match="did you mean 'fitted'"):
        evaluate(Problem.parse(WORKED), keys=["fited"])


def test_a_small_evaluation_imports_neither_sympy_nor_numpy():
    code = (
        "import sys; from exactgam import Problem; from exactgam.reference import evaluate;"
        f"print(evaluate(Problem.parse({WORKED})).edf, {{'sympy', 'numpy'}} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "29/15 set()"


def test_a_ridge_acts_on_the_centred_function():
    x = [(i / 29) ** 2 for i in range(30)]
    step = (1.001 - -0.001) / 5
    term = {"basis": "bspline", "x": "x", "degree": 3, "penalty": {"difference": 0}, "lambda": 1}
    term["knots"] = [-0.001 + step * i for i in range(-3, 9)]
    data = {"x": x, "y": [math.sin(7 * v) for v in x]}
    result = solve(Problem.parse({"data": data, "response": "y", "terms": [term]}))
    assert float(result.fitted[-1]) == pytest.approx(0.2452465, abs=5e-8)


@pytest.mark.parametrize("few", [0, 10**6])
def test_a_random_effect_is_zero_at_a_new_level(few, monkeypatch):
    monkeypatch.setattr(design, "_FEW_ENTRIES", few)
    data = {
        "x": [1, 2, 3, 4] * 3,
        "g": sorted("abc" * 4),
        "y": [1, 3, 2, 5, 4, 4, 7, 8, 0, 2, 1, 3],
    }
    terms = [{"basis": "linear", "x": "x"}, {"basis": "random", "x": "g", "lambda": 2}]
    keys = {"data": data, "response": "y", "terms": terms, "predict": {"x": [2], "g": ["d"]}}
    assert solve(Problem.parse(keys)).predicted == [sp.Rational(83, 30)]
