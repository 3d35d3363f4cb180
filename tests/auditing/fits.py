"""A plain penalised IRLS in NumPy, which writes fit files and can be made to go wrong."""

import numpy as np
from scipy.interpolate import BSpline

MEANS = {"gaussian": lambda eta: eta, "poisson": np.exp, "binomial": lambda e: 1 / (1 + np.exp(-e))}
VARIANCES = {"gaussian": np.ones_like, "poisson": lambda mu: mu, "binomial": lambda m: m * (1 - m)}
STARTS = {
    "gaussian": lambda y: y,
    "poisson": lambda y: np.log(y + 0.1),
    "binomial": lambda y: np.log((y + 0.5) / (1.5 - y)),
}


def splines(x, size):
    """Cubic B-splines but the first, and the matrix of their second differences."""
    knots = x.min() + np.ptp(x) / (size - 3) * np.arange(-3, size + 1)
    root = np.diff(np.eye(size), 2, axis=0)[:, 1:]
    return BSpline.design_matrix(x, knots, 3, extrapolate=True).toarray()[:, 1:], root.T @ root


def problem(family="gaussian", rows=200, seed=0, lambdas=(3.0, 20.0), size=8):
    """An intercept and two P-splines of correlated, skewed covariates."""
    random = np.random.default_rng(seed)
    a = random.normal(size=rows)
    b = np.exp(0.3 * a + 0.4 * random.normal(size=rows))
    mean = MEANS[family](np.sin(2 * a) + np.log(b))
    draw = {"gaussian": random.normal, "poisson": random.poisson}.get(family)
    blocks = [splines(x, size) for x in (a, b)]
    firsts = (1, size)
    return {
        "family": family,
        "response": (draw(mean) if draw else random.random(rows) < mean).astype(float),
        "weights": random.uniform(0.5, 2, rows),
        "offset": random.uniform(0, 0.3, rows),
        "design": np.column_stack([np.ones(rows), *(block for block, _ in blocks)]),
        "data": {"a": a, "b": b},
        "terms": [
            {"label": "intercept", "first": 0, "size": 1},
            *(
                {"label": f"s({name})", "first": first, "size": size - 1, "variables": [name]}
                for name, first in zip("ab", firsts, strict=True)
            ),
        ],
        "penalties": [
            {"first": first, "matrix": matrix, "lambda": lam, "chosen": str(first)}
            for first, (_, matrix), lam in zip(firsts, blocks, lambdas, strict=True)
        ],
    }


def answers(given, steps=25, ridge=0.0, dropped=()):
    x, y, family = given["design"].copy(), given["response"], given["family"]
    w, offset = given.get("weights", 1), given.get("offset", 0)
    x[:, list(dropped)] = 0
    penalty = ridge * np.eye(x.shape[1])
    for each in given["penalties"]:
        block = slice(each["first"], each["first"] + len(each["matrix"]))
        penalty[block, block] += each["lambda"] * each["matrix"]
    penalty[list(dropped)] = penalty[:, list(dropped)] = 0
    eta = STARTS[family](y)
    for _ in range(steps):
        mean = MEANS[family](eta)
        variance = VARIANCES[family](mean)
        gram = x.T @ (x * (w * variance)[:, None])
        inverse = np.linalg.pinv(gram + penalty, rcond=1e-13)
        theta = inverse @ x.T @ (w * (variance * (eta - offset) + y - mean))
        eta = x @ theta + offset
    mean, edf = MEANS[family](eta), np.trace(inverse @ gram)
    scale = np.sum(w * (y - mean) ** 2) / (len(y) - edf) if family == "gaussian" else 1.0
    statistics = {"covariance": scale * inverse, "edf": edf, "scale": scale}
    return {"coefficients": theta, "fitted": mean, **statistics}


def fitted(given, solved=None, **faults):
    """The fit file of `given`, with the answers to `solved`, which is `given` by default."""
    return given | {"answers": answers(solved or given, **faults)}
