"""Eliminating the diagonal block of a large factor changes nothing but the cost."""

import numpy as np
import pytest

from exactgam import Options, Problem, engines
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.rows import TableRows
from exactgam.engines.design import layout
from exactgam.engines.fitting import fit
from exactgam.engines.solvers.factorisations import BorderedCholesky
from tests.engines.awkward import KEYS, assert_matches_reference, flat, natural

_random = np.random.default_rng(4)
G = np.append(np.arange(80) % 40, (40 * _random.random(120) ** 3).astype(int))
X, V = _random.integers(1, 1024, (2, 200)) / 128
ETA = np.sin(X) + _random.normal(size=40)[G] / 2
DATA = {
    "g": G,
    "h": np.arange(200) % 3,
    "x": X,
    "v": V,
    "w": np.tile([1.0, 0.5, 3.0, 0.25], 50),
    "y": ETA + _random.normal(size=200) / 2,
    "count": _random.poisson(np.exp(ETA + 2)),
}
RANDOM = {"basis": "random", "x": "g", "lambda": 2}
CROSSED = {"basis": "tensor", "margins": [RANDOM, {"basis": "random", "x": "h", "penalties": []}]}


def posed(*terms, **more):
    return Problem.parse({"data": DATA, "response": "y", "terms": terms} | more)


PROBLEMS = {
    "random": posed(natural(), RANDOM, natural("v"), weights="w"),
    "factor": posed({"basis": "factor", "x": "g"}, natural()),
    "slopes": posed(natural(), RANDOM | {"by": "v"}),
    "crossed": posed(CROSSED, natural()),
    "alone": posed(RANDOM, intercept=False),
    "counts": posed(natural(), RANDOM, response="count", family="poisson"),
}


@pytest.fixture
def eliminating(monkeypatch):
    monkeypatch.setattr(layout, "_LARGE", 30)
    return monkeypatch


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_fit_has_twelve_digits(name, device, eliminating):
    given = PROBLEMS[name]
    rows = TableRows(encode(given, given.data, given.inputs), device)
    assert isinstance(fit(given.model, rows).system, BorderedCholesky)
    assert_matches_reference(given, engines.solve(given, device=device), [*KEYS, "term_edf"])


@pytest.mark.parametrize("name", ["random", "counts"])
@pytest.mark.parametrize("select", ["reml", "ml", "gcv_per_term", "loocv"])
def test_the_same_lambda_is_chosen(name, select, eliminating):
    options = Options(select=select)
    eliminated = engines.solve(PROBLEMS[name], options)
    eliminating.undo()
    dense = engines.solve(PROBLEMS[name], options)
    assert flat(eliminated.fitted) == pytest.approx(flat(dense.fitted), rel=1e-5, abs=1e-6)


def test_a_level_with_no_weight_is_still_found_undetermined(eliminating):
    given = posed({"basis": "factor", "x": "g"}, weights="w", data=DATA | {"w": 1.0 * (G != 7)})
    assert assert_matches_reference(given, engines.solve(given)).unique is False
