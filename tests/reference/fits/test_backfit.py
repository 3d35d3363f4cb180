from itertools import chain, pairwise

import mpmath
import pytest
import sympy as sp
from flint import fmpq, fmpq_mat
from sympy import Rational as R

from exactgam import InputError, Options, Problem
from exactgam.reference import backfit, certify, convergence_rate, solve
from exactgam.reference.arithmetic import algebraic
from exactgam.reference.arithmetic.algebraic import eigenvalues, spectral_radius
from exactgam.reference.arithmetic.to_sympy import to_sympy
from exactgam.reference.fits.certificates import eigenvalue_bound
from exactgam.result import Enclosure
from tests.reference import naive
from tests.reference.problems import WORKED, assert_agrees, generate, solved

TWO_TERMS = [seed for seed in range(40) if len(generate(seed)["terms"]) == 2]


def lines(y, **columns):
    terms = [{"basis": "linear", "x": name} for name in columns]
    return Problem.parse({"data": columns | {"y": y}, "response": "y", "terms": terms})


def upper(value):
    return value.high if isinstance(value, Enclosure) else value


def test_the_worked_example_sweep_by_sweep():
    run = backfit(Problem.parse(WORKED), Options(max_sweeps=2))
    assert run.status == "budget_exhausted"
    assert [sweep.coefficients for sweep in run.sweeps] == [[[1], [1]], [[R(3, 4)], [R(17, 16)]]]
    assert [sweep.objective for sweep in run.sweeps] == [18, R(1101, 64)]
    assert [step.decrease for step in run.sweeps[1].steps] == [R(3, 4), R(3, 64)]
    assert convergence_rate(Problem.parse(WORKED)) == R(1, 16)


def test_the_worked_certificate():
    bounds = certify(Problem.parse(WORKED), [[1], [1]])
    assert (bounds.gamma, bounds.residual) == (9, [3, 0])
    assert (bounds.coefficient_error, bounds.objective_gap) == (R(1, 3), 1)
    with pytest.raises(InputError, match="lengths"):
        certify(Problem.parse(WORKED), [[1, 1]])


@pytest.mark.parametrize(
    ("tolerance", "budget", "status", "sweeps"),
    [
        ("3/16", 2, "ok", 2),
        ("0.187499", 2, "budget_exhausted", 2),
        (3, 9, "ok", 1),
        (100, 0, "ok", 0),
        (0, 0, "budget_exhausted", 0),
        (0, 50, "budget_exhausted", 50),
    ],
)
def test_ok_means_that_the_true_residual_met_the_tolerance(tolerance, budget, status, sweeps):
    options = Options(method="backfit", tolerance=tolerance, max_sweeps=budget)
    result = solve(Problem.parse(WORKED), options)
    assert (result.status, len(result.objectives)) == (status, sweeps)


def test_under_concurvity_the_split_follows_the_order_and_the_start():
    problem = lines([-1, 0, 1], a=[0, 1, 2], b=[0, 1, 2])
    assert backfit(problem).coefficients == [[1], [0]]
    assert backfit(problem, Options(order=(1, 0))).coefficients == [[0], [1]]
    assert backfit(problem, Options(start=[[0], [5]])).coefficients == [[-4], [5]]
    assert convergence_rate(problem) == 0
    result = solve(problem, Options(method="backfit"))
    assert result.fitted == [-1, 0, 1] and result.coefficients == [[None], [None]]


@pytest.mark.parametrize("seed", TWO_TERMS)
def test_each_step_is_the_naive_block_minimum_and_falls_by_its_decrease(seed):
    fit, problem = solved(seed), Problem.parse(generate(seed))
    options = Options(max_sweeps=3, tolerance=0, order=(1, 0))
    run = backfit(problem, options)
    theta, objective = sp.zeros(fit.X.cols, 1), run.start_objective
    for sweep in run.sweeps:
        for step in sweep.steps:
            block = fit.blocks[step.term]
            moving = [0] * fit.has_intercept + list(range(block.start, block.stop))
            slope = (fit.allowed * fit.b - fit.H * theta).extract(moving, [0])
            change = naive.pseudo_inverse(fit.H.extract(moving, moving)) * slope
            for i, delta in zip(moving, change, strict=True):
                theta[i] += delta
            objective -= step.decrease
            residual = fit.z - fit.X * theta
            assert objective == (residual.T * fit.W * residual + theta.T * fit.P * theta)[0]
            assert not fit.result["unique"] or step.coefficients == list(theta[block, 0])
        assert sweep.objective == objective


@pytest.mark.parametrize("seed", TWO_TERMS)
def test_the_certificate_of_an_iterate_holds_against_the_exact_error(seed):
    truth, problem = solved(seed).result, Problem.parse(generate(seed))
    options = Options(method="backfit", max_sweeps=1)
    result, run = solve(problem, options), backfit(problem, options)
    assert 0 <= result.objective - truth["objective"] <= result.certificate.objective_gap
    for value, exact in zip(result.fitted, truth["fitted"], strict=True):
        assert exact is None or abs(value - exact) <= upper(result.certificate.fitted_error)
    if truth["unique"]:
        pairs = zip(chain(*run.coefficients), chain(*truth["coefficients"]), strict=True)
        assert sum((a - b) ** 2 for a, b in pairs) <= upper(run.certificate.coefficient_error) ** 2


@pytest.mark.parametrize("seed", TWO_TERMS[:6])
def test_iterates_in_balls_enclose_those_in_rationals(seed):
    problem = Problem.parse(generate(seed))
    options = Options(method="backfit", max_sweeps=4, tolerance="1e-9")
    exact, enclosed = solve(problem, options), solve(problem, options, arithmetic="balls")
    assert enclosed.status == exact.status
    for key in ("objectives", "fitted", "coefficients", "rss"):
        assert_agrees(getattr(enclosed, key), getattr(exact, key))


def test_a_long_run_on_doubles_moves_to_balls_and_converges_at_its_rate():
    a = [k**0.5 for k in range(8)]
    problem = lines([k % 3 for k in range(8)], a=a, b=[v + (k % 2) / 3 for k, v in enumerate(a)])
    run = backfit(problem)
    assert run.status == "ok" and isinstance(run.sweeps[0].objective, Enclosure)
    before, last = (float(sweep.residual[0]) for sweep in run.sweeps[-2:])
    assert last / before == pytest.approx(float(convergence_rate(problem)), rel=1e-12)
    assert all(a.objective.low > b.objective.high for a, b in pairwise(run.sweeps))


@pytest.mark.parametrize("seed", range(12))
def test_the_rate_of_three_or_more_terms_is_the_gauss_seidel_radius(seed):
    rows = sp.randMatrix(7, 3 + seed % 3, -4, 4, seed=seed)
    problem = lines([1] * 7, **{f"x{j}": list(rows[:, j]) for j in range(rows.cols)})
    centred = rows - sp.ones(7) * rows / 7
    gram = centred.T * centred
    sweep = -gram.lower_triangular().inv() * gram.upper_triangular(1)
    with mpmath.workdps(60):
        radius = max(map(abs, mpmath.eig(mpmath.matrix(sweep.evalf(60)), right=False)))
        assert abs(convergence_rate(problem).evalf(30) - radius) < 1e-28


@pytest.mark.parametrize(
    ("rows", "radius"),
    [
        ([[0, -2], [1, 0]], sp.sqrt(2)),
        ([[3, -4], [4, 3]], 5),
        ([[0, 2], [1, 0]], sp.sqrt(2)),
        ([[-1, 1], [1, 0]], (1 + sp.sqrt(5)) / 2),
        ([[0, -4, 0], [1, 0, 0], [0, 0, -2]], 2),
        ([[0, -1, 0], [1, 0, 0], [0, 0, fmpq(10**60 + 1, 10**60)]], 1 + R(1, 10**60)),
        ([[0, 1], [0, 0]], 0),
    ],
)
def test_spectral_radii_are_exact_through_ties_and_complex_pairs(rows, radius):
    assert sp.simplify(to_sympy(spectral_radius(fmpq_mat(rows))) - radius) == 0


def test_eigenvalues_come_sorted_and_repeated():
    matrix = fmpq_mat([[2, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    assert to_sympy(eigenvalues(matrix)) == [(3 - sp.sqrt(5)) / 2, 1, 1, (3 + sp.sqrt(5)) / 2]


@pytest.mark.parametrize("size", [2, 5, 9])
def test_gamma_is_below_an_irrational_least_eigenvalue_and_close_to_it(size):
    gamma = to_sympy(eigenvalue_bound(fmpq_mat.hilbert(size, size)))
    hilbert = sp.Matrix(size, size, lambda i, j: R(1, i + j + 1))
    assert (hilbert - gamma * sp.eye(size)).is_positive_definite
    assert not (hilbert - gamma * (1 + R(1, 10**12)) * sp.eye(size)).is_positive_definite


def test_a_complex_rate_of_high_degree_is_enclosed(monkeypatch):
    columns = {"a": [1, 0, 2, 1, 5], "b": [0, 1, 2, 1, 4], "c": [1, 1, 1, 2, 5]}
    problem = lines([1] * 5, **columns)
    rate = convergence_rate(problem)
    monkeypatch.setattr(algebraic, "MAX_MODULUS_WORK", 0)
    enclosed = convergence_rate(problem)
    assert isinstance(enclosed, Enclosure)
    assert_agrees(enclosed, rate)


def test_a_certificate_counts_what_an_infinite_lambda_forbids():
    term = {"basis": "natural", "x": "x", "lambda": "inf"}
    problem = Problem.parse(
        {"data": {"x": [0, 1, 2], "y": [0, 1, 2]}, "response": "y", "terms": [term]}
    )
    wrong, right = (certify(problem, [theta]) for theta in ([99, -200, 101], [4, 5, 6]))
    assert (wrong.fitted_error, float(wrong.objective_gap)) == (200, float("inf"))
    assert float(wrong.coefficient_error) == pytest.approx(100 * 6**0.5)
    assert (right.fitted_error, right.objective_gap) == (0, 0)
