"""Seeded data for the estimator's tests."""

import numpy as np
import pandas as pd


def arrays(rows=200, features=3, seed=0):
    random = np.random.default_rng(seed)
    X = random.random((rows, features))
    return X, np.sin(6 * X[:, 0]) + 4 * (X[:, -1] - 0.5) ** 2 + 0.3 * random.normal(size=rows)


def frame(rows=120, seed=0):
    """Predictors x, z, u, g, h and k, weights w, and a response for each family."""
    random = np.random.default_rng(seed)
    x, z, u = random.random((3, rows))
    g, h = random.choice(list("abc"), rows), random.choice(list("pq"), rows)
    eta = np.sin(5 * x) + x * z + 0.5 * (g == "b")
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "u": u,
            "g": g,
            "h": h,
            "k": random.integers(0, 4, rows),
            "w": random.integers(1, 4, rows),
            "gaussian": eta + 0.3 * random.normal(size=rows),
            "binomial": random.random(rows) < 1 / (1 + np.exp(-eta)),
            "poisson": random.poisson(np.exp(eta)),
            "gamma": random.gamma(5, np.exp(eta) / 5),
        }
    )


def floats(values):
    return np.array([np.nan if value is None else float(value) for value in values])
