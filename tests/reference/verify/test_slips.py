"""Students who work in doubles, and write down fewer digits than they carry."""

import numpy as np
import pytest
from numpy.linalg import solve

from exactgam import verify

B = (
    np.array([[2, 0, 0, 0], [1, 1, 0, 0], [0, 2, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1], [0, 0, 0, 2]])
    / 2
)
Y, D = np.array([1, 2, 4, 3, 4, 7]), np.diff(np.eye(4), 2, axis=0)
P_SPLINE = {"matrices": {"B": B.tolist(), "y": Y.tolist(), "differences": 2, "lambda": 3}}


def written(values, places=3):
    return np.char.mod(f"%.{places}f", values).tolist()


def lost(sheet, **claims):
    """The claims that cost a mark, with the slips that are named."""
    marks = verify(sheet | {"claims": claims}).marks
    return {m.key: " ".join(m.slips) for m in marks if m.verdict not in ("holds", "follows")}


def chain(theta):
    residuals = Y - B @ theta
    steps = {"theta": theta, "fitted": B @ theta, "residuals": residuals, "rss": sum(residuals**2)}
    return {key: written(value) for key, value in steps.items()}


@pytest.mark.parametrize("seed", range(8))
def test_an_error_of_arithmetic_costs_one_mark_and_is_given_no_name(seed):
    random = np.random.default_rng(seed)
    theta = solve(B.T @ B + 3 * D.T @ D, B.T @ Y) + random.normal(0, 0.3, 4)
    claims = chain(theta)
    assert lost(P_SPLINE, **claims) == {"theta": ""}
    # Half of the last place of θ moves no fitted value by two places.
    claims["fitted"][seed % 6] = written((B @ theta)[seed % 6] + 0.003)
    assert {"theta", "fitted"} <= set(lost(P_SPLINE, **claims))


@pytest.mark.parametrize(
    ("penalty", "words"),
    [
        (9 * D.T @ D, "squared"),
        (D.T @ D / 3, "divided by λ"),
        (18 * D.T @ D, "nλ"),
        (3 * np.sign(D).T @ np.sign(D), "binomial coefficients"),
    ],
)
def test_a_wrong_penalty_is_named_from_the_solution(penalty, words):
    ((key, slips),) = lost(P_SPLINE, **chain(solve(B.T @ B + penalty, B.T @ Y))).items()
    assert key == "theta" and words in slips


def test_a_short_decimal_names_no_other_lambda():
    edf = np.trace(solve(B.T @ B + 9 * D.T @ D, B.T @ B))
    assert "squared" in lost(P_SPLINE, edf=written(edf))["edf"]
    assert "squared" not in lost(P_SPLINE, edf=written(edf, 2))["edf"]


@pytest.mark.parametrize(
    ("gaps", "on_r", "on_q", "words"),
    [([1, 1, 1, 1], 1, 2, "1 apart"), ([1, 2, 1, 2], 2, 1, "λ multiplies R")],
)
def test_slips_in_the_reinsch_algorithm(gaps, on_r, on_q, words):
    h, y = np.array(gaps), np.array([1, 2, 2, 5, 3])
    Q = np.diff(np.diff(np.eye(5), axis=0) / h[:, None], axis=0).T
    R = np.diag(h[1:] + h[:-1]) / 3 + (np.diag(h[1:-1], 1) + np.diag(h[1:-1], -1)) / 6
    gamma = solve(on_r * R + on_q * Q.T @ Q, Q.T @ y)
    terms = [{"basis": "natural", "x": "x", "lambda": 2}]
    sheet = {"response": "y", "data": {"x": [0, 1, 3, 4, 6], "y": y.tolist()}, "terms": terms}
    marks = lost(sheet, reinsch={"gamma": written(gamma), "g": written(y - 2 * Q @ gamma)})
    assert list(marks) == ["reinsch.gamma"] and words in marks["reinsch.gamma"]


def test_an_unweighted_step_of_irls_is_named_and_followed():
    X, y = np.vander(range(4), 2, increasing=True), [1, 3, 4, 9]
    beta = solve(X.T @ X, X.T @ np.log(y))
    terms, data = [{"basis": "linear", "x": "x"}], {"x": [0, 1, 2, 3], "y": y}
    sheet = {"response": "y", "family": "poisson", "data": data, "terms": terms}
    first = {"z": written(np.log(y)), "beta": written(beta)}
    steps = {"given": {"mu": y}, 1: first, 2: {"mu": written(np.exp(X @ beta))}}
    ((key, slips),) = lost(sheet, irls=steps).items()
    assert key.endswith("1.beta") and "weights were left out" in slips


@pytest.mark.parametrize(("share", "words"), [(0, "Jacobi"), (-1, "added to y")])
def test_smoothers_may_be_typed_as_decimals_and_fractions(share, words):
    pairs, threes = np.kron(np.eye(2), np.ones((2, 2)) / 2), [["1/3"] * 3 + [0]] * 3
    y, second = np.array([1, 3, 4, 8]), np.array([[1 / 3] * 3 + [0]] * 3 + [[0, 0, 0, 1]])
    sheet = {"matrices": {"smoothers": [pairs.tolist(), [*threes, [0, 0, 0, 1]]], "y": y.tolist()}}
    f = pairs @ y - y.mean()
    g = second @ (y - share * f)
    marks = lost(sheet, sweep={1: {"components": written([f, g - g.mean()])}})
    assert words in marks["sweep.1.components"]
