"""Each real adapter against the reference, on problems where its library is known to be sound."""

import math
import random
import shutil

import numpy as np
import pytest

from exactgam import Problem, reference
from exactgam.conformance.specs import from_name
from exactgam.conformance.subjects.libraries import LIBRARIES, RLibrary

ROWS = range(20)
DRAW = random.Random(1)
X = [0.0, 8.0, *(i / 8 for i in DRAW.sample(range(1, 64), len(ROWS) - 2))]
DATA = {
    "x": X,
    "g": ["bca"[i % 3] for i in ROWS],
    "u": [DRAW.randrange(32) / 8 for _ in ROWS],
    "w": [DRAW.choice([0.5, 1, 3]) for _ in ROWS],
    "y": [math.sin(x) + DRAW.gauss(0, 0.3) for x in X],
}
SMOOTHS = {
    "natural": {"knots": [0, 1, 3, 6, 8]},
    "bspline": {"degree": 3, "knots": [0, 0, 0, 0, 1, 3, 6, 8, 8, 8, 8]},
}

# These two take 0.333 for 1/3 in the penalty.
DIGITS = {"smooth.spline": 3, "gam": 3}
# The keys that differ by a declared convention, or by a fault, on the problem below.
OTHERWISE = {
    "pygam": {"gcv", "log_likelihood"},
    "statsmodels": {"gcv"},
    "generalized-additive-models": {"gcv", "scale", "standard_errors"},
}


def easy_problem(name, can):
    """One smooth, with as many of a factor, a line and weights as the library takes."""
    smooth = {"basis": can.bases[0], "x": "x", "lambda": 0.5} | SMOOTHS[can.bases[0]]
    if can.bases[0] == "bspline":
        smooth["penalty"] = {kind: orders[0] for kind, orders in can.penalties.items()}
    if can.knots == "data":
        del smooth["knots"]
    others = [{"basis": "factor", "x": "g"}, {"basis": "linear", "x": "u"}]
    return Problem.parse(
        {
            "data": DATA,
            "response": "y",
            "weights": "w" if can.weights and name != "statsmodels" else None,
            "terms": [*(term for term in others if term["basis"] in can.bases), smooth],
            "predict": {"x": [0.25, 7.5], "g": ["c", "a"], "u": [1, 2]},
        }
    )


@pytest.fixture(scope="module", params=LIBRARIES)
def library(request):
    if isinstance(LIBRARIES[request.param], RLibrary) and not shutil.which("Rscript"):
        pytest.skip("needs R")
    with from_name(request.param).open(timeout=120) as subject:
        yield request.param, subject


def test_an_adapter_agrees_with_the_reference(library):
    name, subject = library
    assert subject.describe().name == name
    problem = easy_problem(name, subject.describe().capabilities)
    reply = subject.fit(problem)
    assert reply.status == "ok", reply.message
    exact = reference.solve(reply.solved(problem))
    keys = set(reply.snippet.values) - OTHERWISE.get(name, set()) - {"reml", "concurvity"}
    assert {"fitted", "predicted"} <= keys
    for key in keys:
        right = np.array(getattr(exact, key), dtype=float)
        allowed = 10 ** -DIGITS.get(name, 6) * np.abs(right).max()
        assert getattr(reply, key) == pytest.approx(right, abs=allowed), key


@pytest.mark.parametrize(
    "term",
    [
        {"basis": "functions", "x": "x", "functions": ["t"], "domain": [0, 8], "lambda": 1},
        {"basis": "natural", "x": "x", "lambda": 1, "by": "u"},
        {"basis": "natural", "x": "x", "lambda": "inf"},
    ],
)
def test_an_adapter_does_not_ignore_what_its_library_lacks(library, term):
    problem = Problem.parse({"data": DATA, "response": "y", "terms": [term]})
    assert library[1].fit(problem).status == "unsupported"
