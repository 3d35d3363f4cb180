"""Small problems with a factor of uneven levels, and a fixture that has it eliminated."""

import numpy as np
import pytest

from exactgam import Problem
from exactgam.engines import term_tests
from exactgam.engines.design import grouping
from exactgam.engines.solvers import objective
from tests.engines.awkward import natural

_random = np.random.default_rng(4)
G = np.append(np.arange(96) % 24, (24 * _random.random(104) ** 3).astype(int))
X, V = _random.integers(1, 1024, (2, 200)) / 128
ETA = np.sin(X) + _random.normal(size=24)[G] / 2 + _random.normal(size=24)[G] * np.cos(V / 2) / 2
DATA = {
    "g": G,
    "h": np.arange(200) // 7 % 3,
    "x": X,
    "v": V,
    "w": np.tile([1.0, 0.5, 3.0, 0.25], 50),
    "y": ETA + _random.normal(size=200) / 2,
    "count": _random.poisson(np.exp(ETA + 2)),
    "size": _random.gamma(4, np.exp(ETA) / 4),
}
RANDOM = {"basis": "random", "x": "g", "lambda": 2}
FACTOR = {"basis": "factor", "x": "g"}
CROSSED = {"basis": "tensor", "margins": [RANDOM, {"basis": "random", "x": "h", "penalties": []}]}
CURVE = {"basis": "natural", "x": "v", "knots": [0, 3, 5, 8], "by": "g", "by_levels": [*range(24)]}
BY = CURVE | {"lambda": 3, "id": "shared"}
TRENDS = [{"derivative": 2, "lambda": 3}, {"trend": 0, "lambda": 1}, {"trend": 1, "lambda": 2}]


def posed(*terms, **more):
    new = {key: DATA[key][:30] for key in "ghxv"}
    return Problem.parse({"data": DATA, "predict": new, "response": "y", "terms": terms} | more)


PROBLEMS = {
    "random": posed(natural(), RANDOM, natural("v"), weights="w"),
    "factor": posed(FACTOR, natural()),
    "slopes": posed(natural(), RANDOM, RANDOM | {"by": "v", "lambda": 40}),
    "crossed": posed(CROSSED, natural(), RANDOM | {"x": "h"}),
    "alone": posed(RANDOM, intercept=False),
    "curves": posed(natural(), CURVE | {"by_random": True, "penalties": TRENDS}),
    "by": posed(FACTOR, BY, natural()),
    "contrasts": posed(
        natural("v"),
        RANDOM,
        CURVE | {"by_levels": [*range(1, 24)], "by_reference": [0], "lambda": [*range(1, 24)]},
    ),
    "counts": posed(natural(), RANDOM, response="count", family="poisson"),
    "gamma": posed(natural(), RANDOM, response="size", family="gamma", link="log"),
    "fisher": posed(natural(), RANDOM, response="size", link="log"),
}

SINGULAR = {
    "no weight": posed(FACTOR, weights="w", data=DATA | {"w": 1.0 * (G != 7)}),
    "no weight in the first": posed(
        FACTOR, natural(), weights="w", data=DATA | {"w": 1.0 * (G != 0)}
    ),
    "a level's covariate": posed(
        FACTOR, {"basis": "linear", "x": "x"}, data=DATA | {"x": G**2 / 8}
    ),
    "one x in a level": posed(FACTOR, BY, data=DATA | {"v": np.where(G > 20, 2.5, V)}),
    "a shared line": posed(natural("v"), BY),
}


@pytest.fixture
def eliminating(monkeypatch):
    """Lowers every size from which a factor counts as large."""
    monkeypatch.setattr(grouping, "LARGE", 20)
    monkeypatch.setattr(objective, "_REVEALED", 20)
    monkeypatch.setattr(term_tests, "_MANY", 20)
    monkeypatch.setattr(term_tests, "_TOO_MANY", 200)
    return monkeypatch
