"""Twenty exercises in the styles of three textbooks, each worked by a student with one slip.

A student is a function that works in SymPy from the book's formulas, apart from the package. It
makes its slip if `slip` is true, and goes on rightly from its own figures.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy import Matrix, Rational, diag, eye


class Exercise(NamedTuple):
    """`work(slip)` gives the file. The slip is at the claim `at`, and its name holds `words`."""

    work: Callable[[bool], dict]
    at: str
    words: str | None


EXERCISES: dict[str, Exercise] = {}


def exercise(at, words):
    def register(work):
        EXERCISES[work.__name__] = Exercise(work, at, words)
        return work

    return register


def decimals(values, places):
    return [f"{float(value):.{places}f}" for value in values]


# In the style of Green and Silverman.


def spline(x, y, lam, claims, **data):
    terms = [{"basis": "natural", "x": "x", "lambda": lam}]
    problem = {"data": {"x": x, "y": y, **data}, "response": "y", "terms": terms, "claims": claims}
    return problem | ({"weights": "w"} if data else {})


def bands(x, beside=6):
    h, n = [Rational(b - a) for a, b in pairwise(x)], len(x)
    Q, R = sp.zeros(n, n - 2), sp.zeros(n - 2, n - 2)
    for j in range(n - 2):
        Q[j : j + 3, j] = Matrix([1 / h[j], -1 / h[j] - 1 / h[j + 1], 1 / h[j + 1]])
        R[j, j] = (h[j] + h[j + 1]) / 3
        if j:
            R[j, j - 1] = R[j - 1, j] = h[j] / beside
    return Q, R


@exercise("reinsch.R", "h/3 for h/6")
def reinsch_algorithm(slip):
    x, y = [0, 1, 3, 4], [1, 3, 2, 5]
    Q, R = bands(x, 3 if slip else 6)
    gamma = (R + Q.T * Q / 2).solve(Q.T * Matrix(y))
    g = Matrix(y) - Q * gamma / 2
    steps = {"h": [1, 2, 1], "Q": Q, "R": R, "gamma": gamma, "g": g}
    return spline(x, y, "1/2", {"reinsch": steps, "rss": (Matrix(y) - g).norm() ** 2})


@exercise("reinsch.gamma", "h/3 for h/6 beside the diagonal of R (in reinsch.R)")
def second_derivatives_without_the_matrices(slip):
    x, y = [0, 2, 3, 5, 6], [2, 1, 4, 3, 7]
    Q, R = bands(x, 3 if slip else 6)
    gamma = (R + Q.T * Q).solve(Q.T * Matrix(y))
    claims = {"reinsch": {"gamma": decimals([0, *gamma, 0], 4)}}
    return spline(x, y, 1, claims | {"fitted": decimals(Matrix(y) - Q * gamma, 4)})


@exercise("reinsch.Q", "transposed")
def the_penalty_matrix(slip):
    Q, R = bands(x := [0, 1, 2, 4])
    steps = {"Q": Q.T if slip else Q, "R": R, "K": Q * R.inv() * Q.T}
    return spline(x, [0, 1, 0, 2], 1, {"reinsch": steps})


@exercise("reinsch.g", "a sign: λQγ was added")
def values_from_second_derivatives(slip):
    x, y = [1, 2, 3], Matrix([2, 5, 3])
    Q, R = bands(x)
    gamma = (R + 2 * Q.T * Q).solve(Q.T * y)
    g = y + (2 if slip else -2) * Q * gamma
    return spline(x, list(y), 2, {"reinsch": {"gamma": gamma, "g": g}, "residuals": y - g})


@exercise("reinsch.M", "weights were left out")
def a_weighted_spline(slip):
    x, y, w = [0, 1, 2, 3], Matrix([1, 4, 2, 6]), [1, 2, 2, 1]
    Q, R = bands(x)
    M = R + Q.T * (eye(4) if slip else diag(*w).inv()) * Q
    gamma = M.solve(Q.T * y)
    steps = {"Qty": Q.T * y, "M": M, "gamma": gamma, "g": y - diag(*w).inv() * Q * gamma}
    return spline(x, list(y), 1, {"reinsch": steps | {"roughness": gamma.dot(R * gamma)}}, w=w)


@exercise("loocv", "not squared")
def cross_validation(slip):
    x, y = [0, 1, 2, 3], Matrix([0, 2, 1, 4])
    Q, R = bands(x)
    S = (eye(4) + Q * R.inv() * Q.T).inv()
    r, h = y - S * y, list(S.diagonal())
    cv = sum(r[i] ** 2 / (1 - h[i]) ** (1 if slip else 2) for i in range(4)) / 4
    return spline(x, list(y), 1, {"S": S, "leverages": h, "residuals": r, "loocv": cv})


@exercise("reinsch.K", "half an integral")
def roughness_and_shrinkage(slip):
    Q, R = bands(x := [0, 1, 2, 3])
    K = Q * R.inv() * Q.T / (2 if slip else 1)
    d = [value for value, times in K.eigenvals().items() for _ in range(times)]
    shrinkage = [1 / (1 + value) for value in d]
    steps = {"K": K, "eigenvalues": d, "shrinkage": shrinkage, "edf": sum(shrinkage)}
    return spline(x, [0, 1, 0, 3], 1, {"reinsch": steps})


# In the style of Eilers and Marx.


def difference(size, order):
    D = eye(size)
    for _ in range(order):
        D = D[1:, :] - D[:-1, :]
    return D


def whittaker(y, order, lam, claims, **keys):
    return {
        "matrices": {"y": list(y), "differences": order, "lambda": lam, **keys},
        "claims": claims,
    }


@exercise("D", "differences of order 1")
def a_whittaker_smoother(slip):
    y, D = Matrix([1, 4, 2, 6, 5]), difference(5, 1 if slip else 2)
    H = eye(5) + 3 * D.T * D
    return whittaker(y, 2, 3, {"D": D, "H": H, "fitted": H.solve(y), "edf": H.inv().trace()})


@exercise("fitted", "differences of order 2 were taken (in D)")
def a_gap_in_a_series(slip):
    y, W, D = Matrix([2, 3, 0, 7, 6]), diag(1, 1, 0, 1, 1), difference(5, 2 if slip else 1)
    fitted = (W + D.T * D).solve(W * y)
    return whittaker(y, 1, 1, {"fitted": decimals(fitted, 3)}, weights=[1, 1, 0, 1, 1])


@exercise("gcv", "not squared")
def generalised_cross_validation(slip):
    y, D = Matrix([3, 1, 4, 1]), difference(4, 1)
    S = (eye(4) + 2 * D.T * D).inv()
    rss, edf = (y - S * y).norm() ** 2, S.trace()
    gcv = rss / 4 / (1 - edf / 4) ** (1 if slip else 2)
    return whittaker(y, 1, 2, {"rss": rss, "edf": edf, "gcv": gcv})


HATS = Matrix([[2, 0, 0], [1, 1, 0], [0, 2, 0], [0, 1, 1], [0, 0, 2]]) / 2


def p_spline(y, claims, **keys):
    term = {"basis": "bspline", "x": "x", "degree": 1, "knots": [-2, 0, 2, 4, 6]}
    terms = [term | {"penalty": {"difference": 1}, "lambda": 2}]
    given = {"data": {"x": [0, 1, 2, 3, 4], "y": list(y)}, "response": "y", "intercept": False}
    return given | {"terms": terms, "claims": claims, **keys}


@exercise("H", "subtracted")
def a_p_spline(slip):
    y, D = Matrix([1, 2, 4, 3, 6]), difference(3, 1)
    H = HATS.T * HATS + (-2 if slip else 2) * D.T * D
    theta = H.solve(HATS.T * y)
    return p_spline(y, {"B": HATS, "D": -D, "H": H, "theta": theta, "fitted": HATS * theta})


@exercise("b", None)
def an_error_of_arithmetic(slip):
    y, D = Matrix([2, 2, 5, 4, 9]), difference(3, 1)
    H, b = HATS.T * HATS + 2 * D.T * D, HATS.T * y + Matrix([0, int(slip), 0])
    theta = H.solve(b)
    rounded = Matrix([Rational(text) for text in decimals(theta, 1)])
    claims = {"H": H, "b": b, "theta": decimals(theta, 1), "fitted": decimals(HATS * rounded, 2)}
    return p_spline(y, claims)


@exercise("irls(mu = 3).1.H", "penalty was left out")
def smoothing_a_histogram(slip):
    y, D = Matrix([1, 3, 6, 4, 1]), difference(3, 1)
    z = sp.ones(5, 1) * sp.log(3) + y / 3 - sp.ones(5, 1)
    H = 3 * HATS.T * HATS + (0 if slip else 2) * D.T * D
    beta = H.solve(3 * HATS.T * z)
    steps = {"w": [3] * 5, "z": decimals(z, 4), "H": H, "beta": decimals(beta, 4)}
    return p_spline(y, {"irls": {"given": {"mu": 3}, 1: steps}}, family="poisson")


# In the style of Hastie, Tibshirani and Friedman.


def line(family, y, claims):
    terms, data = [{"basis": "linear", "x": "x"}], {"x": list(range(len(y))), "y": y}
    return {"data": data, "response": "y", "family": family, "terms": terms, "claims": claims}


X = Matrix([[1, 0], [1, 1], [1, 2], [1, 3]])


@exercise("irls(beta = 0).1.z", "not divided by dμ/dη")
def logistic_regression(slip):
    y = Matrix([0, 1, 0, 1])
    z = (y - sp.ones(4, 1) / 2) * (1 if slip else 4)
    beta = (X.T * X).solve(X.T * z)
    mu = [1 / (1 + sp.exp(-eta)) for eta in X * beta]
    second = {"mu": decimals(mu, 4), "w": decimals([m * (1 - m) for m in mu], 4)}
    steps = {1: {"w": ["1/4"] * 4, "z": z, "beta": beta}, 2: second}
    return line("binomial", list(y), {"irls": {"given": {"beta": 0}, **steps}})


@exercise("irls(beta = [0, 0]).1.z", "a sign: z has μ − y")
def poisson_regression(slip):
    y = Matrix([1, 0, 2, 3])
    z = (y - sp.ones(4, 1)) * (-1 if slip else 1)
    steps = {"z": z, "G": X.T * X, "b": X.T * z, "beta": (X.T * X).solve(X.T * z)}
    return line("poisson", list(y), {"irls": {"given": {"beta": [0, 0]}, 1: steps}})


def with_smoothers(jacobi=False, centre=True):
    y, C = Matrix([1, 5, 2, 8]), eye(4) - sp.ones(4) / 4
    third, half = Rational(1, 3), Rational(1, 2)
    S1 = Matrix([[half, half, 0, 0], [third] * 3 + [0], [0] + [third] * 3, [0, 0, half, half]])
    S2 = S1[[1, 3, 0, 2], [1, 3, 0, 2]]
    f, iterates, after = [0 * y, 0 * y], [], C if centre else eye(4)
    for _ in range(3):
        first = after * S1 * (C * y - f[1])
        f = [first, after * S2 * (C * y - (f[0] if jacobi else first))]
        iterates.append([list(own) for own in f])
    return {"matrices": {"smoothers": [S1, S2], "y": list(y)}}, iterates


@exercise("sweep.1.components", "Jacobi")
def backfitting_running_means(slip):
    problem, iterates = with_smoothers(jacobi=slip)
    return problem | {"claims": {"sweep": {k + 1: {"components": iterates[k]} for k in range(3)}}}


@exercise("iterates", "not centred")
def backfitting_in_a_table(slip):
    problem, iterates = with_smoothers(centre=not slip)
    return problem | {"claims": {"intercept": 4, "iterates": iterates}}


@exercise("Omega", "half an integral")
def a_truncated_power_basis(slip):
    t, x, y = sp.Symbol("t"), [0, 1, 2, 3], Matrix([1, 0, 2, 5])
    B = Matrix([[1, v, v**2, max(v - 1, 0) ** 3] for v in x])
    curvatures = [0, 0, 2, 6 * (t - 1)]
    omega = Matrix(
        4, 4, lambda i, j: sp.integrate(curvatures[i] * curvatures[j], (t, int(3 in (i, j)), 3))
    )
    omega /= 2 if slip else 1
    H = B.T * B + omega / 4
    term = {"basis": "functions", "x": "x", "functions": ["1", "t", "t^2", "(t-1)_+^3"]}
    claims = {"B": B, "Omega": omega, "theta": H.solve(B.T * y), "edf": H.solve(B.T * B).trace()}
    given = {"data": {"x": x, "y": list(y)}, "response": "y", "intercept": False, "claims": claims}
    return given | {"terms": [term | {"domain": [0, 3], "lambda": "1/4"}]}


@exercise("b", "By was formed")
def ridge_regression(slip):
    B, y = Matrix([[1, 2, 0], [0, 1, 1], [1, 0, 3]]), Matrix([2, 1, 4])
    b = (B if slip else B.T) * y
    theta = (B.T * B + 2 * eye(3)).solve(b)
    claims = {"b": b, "theta": theta, "penalty": 2 * theta.dot(theta)}
    return {"matrices": {"B": B, "y": list(y), "Omega": eye(3), "lambda": 2}, "claims": claims}


@exercise("leverages", None)
def leave_one_out_residuals(slip):
    y = Matrix([1, 3, 2, 7])
    S = X * (X.T * X).inv() * X.T
    h = list(S.diagonal() + Matrix([[0, Rational(int(slip), 10), 0, 0]]))
    left_out = [r / (1 - hat) for r, hat in zip(y - S * y, h, strict=True)]
    claims = {"leverages": h, "loo_residuals": left_out, "loocv": sum(r**2 for r in left_out) / 4}
    return line("gaussian", list(y), claims)
