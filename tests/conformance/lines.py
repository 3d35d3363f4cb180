"""Tiny subjects that fit a straight line: one exactly, and the others each with a flaw."""

from fractions import Fraction

DESCRIPTION = {
    "name": "line",
    "version": "1.0",
    "capabilities": {
        "bases": ["linear"],
        "families": {"gaussian": ["identity"]},
        "intercept": [True],
        "max_terms": 1,
        "weights": False,
        "offset": False,
    },
}


def right(problem):
    x, y = (list(map(Fraction, problem["data"][name])) for name in ("x", "y"))
    centre, mean = sum(x) / len(x), sum(y) / len(y)
    x = [value - centre for value in x]
    slope = sum(a * b for a, b in zip(x, y, strict=True)) / (sum(a * a for a in x) or 1)
    return {"fitted": [float(mean + slope * a) for a in x], "edf": 1 + any(x)}


def wrong_edf(problem):
    return right(problem) | {"edf": 2.5}


def blunt(problem):
    return right(problem) | {"edf": right(problem)["edf"] + 1e-8}


def picky(problem):
    if len(set(problem["data"]["x"])) < len(problem["data"]["x"]):
        return {"status": "refused", "message": "ties"}
    return right(problem)


def crashing(problem):
    if len(set(problem["data"]["x"])) < len(problem["data"]["x"]):
        raise RuntimeError(f"no ties in {__file__}")
    return right(problem)


def idle(problem):
    return {"status": "unsupported"}


for function in (right, wrong_edf, blunt, picky, crashing, idle):
    function.description = DESCRIPTION
