"""No answer may jump because a penalty was rounded."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy.interpolate import BSpline

import exactgam
from exactgam import InputError, Problem
from exactgam.penalties import Penalty

X = np.random.default_rng(0).uniform(2.4, 57.6, 40)
DATA = {"x": X, "y": 50 * np.sin(X / 6)}
BREAKS = np.linspace(2.4, 57.6, 8)
KNOTS = np.r_[[2.4] * 3, BREAKS, [57.6] * 3]


def quadrature_root():
    """The root of ∫f″² by Gauss and Legendre's rule: 14 rows of rank 8, in doubles."""
    half = np.diff(BREAKS)[:, None] / 2
    at = (BREAKS[:-1, None] + half * (1 + np.array([-1, 1]) / np.sqrt(3))).ravel()
    return BSpline(KNOTS, np.eye(10), 3)(at, 2) * np.sqrt(np.repeat(half, 2))[:, None]


ROOT = quadrature_root()
OMEGA = ROOT.T @ ROOT
NOISE = 1 + 2e-16 * np.random.default_rng(1).integers(-2, 3, OMEGA.shape)
ROUNDED = {
    "root": {"root": ROOT.tolist()},
    "matrix": {"matrix": OMEGA.tolist()},
    "asymmetric": {"matrix": (OMEGA * NOISE).tolist()},
    "definite": {"matrix": (OMEGA + 2e-17 * np.diag(np.arange(10))).tolist()},
    "decimals": {"matrix": [[f"{v:.15g}" for v in row] for row in OMEGA]},
}


def answers(penalty, lam=1000, engine="reference", **keys):
    term = {"basis": "bspline", "x": "x", "degree": 3, "knots": KNOTS.tolist(), "lambda": lam}
    problem = {"data": DATA, "response": "y", "terms": [term | keys | {"penalty": penalty}]}
    result = exactgam.solve(problem, engine, digits=15, report=["reml"])
    return [float(v) for v in (result.edf, result.reml, *result.fitted, *result.coefficients[0])]


@pytest.mark.parametrize("constraint", ["sum_to_zero", "none"])
@pytest.mark.parametrize("lam", [1000, "inf"])
@pytest.mark.parametrize("form", ROUNDED)
def test_a_rounded_penalty_gives_the_answers_of_the_exact_one(form, lam, constraint):
    exact = answers({"derivative": 2}, lam, constraint=constraint)
    assert answers(ROUNDED[form], lam, constraint=constraint) == pytest.approx(exact, abs=1e-8)


def test_few_digits_need_a_stated_rank():
    few = [[f"{v:.7g}" for v in row] for row in OMEGA]
    with pytest.raises(InputError, match="give its `rank`"):
        answers({"matrix": few})
    exact = answers({"derivative": 2})
    assert answers({"matrix": few, "rank": 8}) == pytest.approx(exact, abs=1e-2)
    with pytest.raises(InputError, match="not within rounding of a semi-definite one of rank 7"):
        answers({"matrix": few, "rank": 7})


@pytest.mark.parametrize(
    "keys",
    [
        {"matrix": [[1, -1], [-1, 1 + Fraction(1, 10**20)]]},
        {"matrix": [[0.1, 0], [0, 1e-30]]},
        {"root": [[0.1, 0.1], [0.1, 0.1 + 1e-10]]},
        {"matrix": [[0.1, 0.1], [0.1, np.nextafter(0.1, 1)]], "rounded": False},
    ],
)
def test_a_small_eigenvalue_that_is_meant_is_kept(keys):
    penalty = Penalty.parse(keys)
    assert penalty.exact is penalty and penalty.exact_matrix().rank() == 2


def test_the_result_says_what_was_restored_and_the_problem_keeps_what_was_given():
    term = {"basis": "bspline", "x": "x", "degree": 3, "knots": KNOTS.tolist()}
    term["penalties"] = [ROUNDED["root"] | {"lambda": 1}]
    problem = Problem.parse({"data": DATA, "response": "y", "terms": [term]})
    assert "restored to rank 8" in exactgam.solve(problem, digits=5).message
    assert pickle.loads(pickle.dumps(problem.terms)) == problem.terms
    assert problem.terms[0].model_dump()["penalties"][0]["root"][0][0] == str(Fraction(ROOT[0, 0]))
