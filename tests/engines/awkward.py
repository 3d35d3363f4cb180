"""Small problems that each stress one part of an engine, and a comparison with the reference."""

import numpy as np

from benchmarks.certificate_fuzz import errors_and_bounds
from exactgam import Problem, reference

_random = np.random.default_rng(7)
X, Z, V = _random.integers(0, 1024, (3, 24)) / 128
Y = np.round(np.sin(X) + Z / 4 + _random.normal(0, 0.3, 24), 2)
DATA = {
    "x": X,
    "z": Z,
    "v": V,
    "y": Y,
    "g": list("abc" * 8),
    "w": np.tile([1.0, 0.0, 2.5, 0.125], 6),
    "count": np.floor(np.exp(Y)),
    "share": np.tile([0.0, 1.0, 0.5, 1.0, 0.0, 0.25], 4),
    "positive": np.exp(Y / 2),
}
NEW = {"x": [-2.0, 3.3, 11.0], "z": [9.0, 0.5, -1.0], "v": [1.0, 2.0, 3.0], "g": ["c", "a", "a"]}


def pspline(x="x", lam=1, size=7, **more):
    knots = [8 * (i - 3) / (size - 3) for i in range(size + 4)]
    penalty = {"difference": 2}
    return {
        "basis": "bspline",
        "x": x,
        "degree": 3,
        "knots": knots,
        "penalty": penalty,
        "lambda": lam,
    } | more


def natural(x="x", lam=1, knots=(0, 1.5, 4, 5, 8), **more):
    return {"basis": "natural", "x": x, "knots": knots, "lambda": lam} | more


def problem(*terms, data=None, rows=24, **more):
    columns = {name: column[:rows] for name, column in (DATA | (data or {})).items()}
    given = {"data": columns, "response": "y", "terms": terms, "predict": NEW} | more
    return Problem.parse(given)


CYCLIC = {"basis": "cyclic", "x": "z", "knots": [1, 2, 4.5, 6], "lambda": 0.25}
LINE = {"basis": "linear", "x": "v"}
FACTOR = {"basis": "factor", "x": "g"}
RIDGE = {"matrix": np.diag([1, 2, 0, 1, 3]).tolist()}

GAUSSIAN = {
    "additive": problem(pspline(), natural("z"), LINE, FACTOR, weights="w", offset="v"),
    "no-intercept": problem(pspline(), LINE, intercept=False),
    "intercept-only": problem(predict=None),
    "mixed-lambdas": problem(pspline(lam=1e30), natural("z", 1e-12), pspline("v", 0)),
    "infinite-lambda": problem(pspline(lam="inf"), CYCLIC),
    "fewer-rows": problem(pspline(lam=1e-12, size=11), natural("z", 1e-9), rows=6),
    "ties-tiny-lambda": problem(pspline(lam=1e-12, size=11), data={"x": np.round(X / 3) * 3}),
    "shifted-y": problem(natural(), data={"y": np.round(Y * 64) / 64 + 1e9}),
    "shifted-x": problem(
        natural(knots=[1e9, 1e9 + 3, 1e9 + 8]),
        {
            "basis": "functions",
            "x": "z",
            "functions": ["t", "t^2"],
            "domain": [1e9, 1e9 + 8],
            "lambda": 1,
        },
        LINE,
        data={"x": X + 1e9, "z": Z + 1e9, "v": V + 1e9},
        predict=None,
    ),
    "scaled-x": problem(
        natural(knots=[k * 2.0**30 for k in (0, 2, 5, 8)]),
        natural("z", knots=[k * 2.0**-30 for k in (0, 2, 5, 8)]),
        data={"x": X * 2**30, "z": Z / 2**30},
        predict=None,
    ),
    "decimals": problem(natural(knots=["0.1", "1/3", "7.7"]), data={"x": [f"{x:.1f}" for x in X]}),
    "smoothing-spline": problem(natural(knots=None), data={"x": np.append(X[1:], X[1] + 2.0**-20)}),
    "exact-concurvity": problem(pspline(), natural("z"), data={"z": X}),
    "near-concurvity": problem(pspline(), natural("z"), data={"z": X + (Z > 4) * 2.0**-30}),
    "unseen-level": problem(FACTOR, data={"w": np.tile([1.0, 1.0, 0.0], 8)}, weights="w"),
    "redundant-functions": problem(
        {
            "basis": "functions",
            "x": "x",
            "functions": ["1", "t", "2t+1", "(t-3)_+^2"],
            "domain": [0, 7],
            "lambda": 2,
        }
    ),
    "bspline-off-its-domain": problem(pspline(knots=[0, 0, 0, 0, 0, 4, 8, 8, 8, 8])),
    "penalised-constant": problem(pspline(size=5, penalty=RIDGE)),
    "steps": problem(pspline(degree=0, knots=[0, 2, X[0], 8], penalty={"difference": 1})),
    "quintic": problem(pspline(degree=5, knots=[0] * 6 + [3] + [8] * 6, penalty={"derivative": 3})),
    "matrix": problem(
        {
            "basis": "matrix",
            "columns": ["x", "z", "v", "w", "count"],
            "penalty": RIDGE,
            "lambda": 3,
        },
        predict=None,
    ),
    "random-effect": problem(natural(), {"basis": "random", "x": "g", "lambda": 2}),
    "numeric-by": problem(natural(by="v"), CYCLIC),
    "factor-by": problem(natural(lam=[1, 1e20, 1e-3], knots=[0, 4, 8], by="g")),
    "tensor": problem({"basis": "tensor", "margins": [natural(lam=1e12, knots=[0, 3, 8]), CYCLIC]}),
    "tensor-by": problem(
        {"basis": "tensor", "by": "v", "margins": [pspline(size=4), natural("z", 1e-3, [0, 5, 8])]}
    ),
}

FAMILIES = {
    f"{family}-{link}": problem(
        natural(), CYCLIC, response=y, family=family, link=link, weights="w"
    )
    for family, link, y in [
        ("binomial", "logit", "share"),
        ("binomial", "probit", "share"),
        ("poisson", "log", "count"),
        ("gamma", "log", "positive"),
        ("gamma", "inverse", "positive"),
    ]
}

KEYS = [
    "fitted",
    "predicted",
    "components",
    "coefficients",
    "intercept",
    "rss",
    "penalty",
    "objective",
    "edf",
    "variance_trace",
    "gcv",
    "scale",
    "standard_errors",
    "log_likelihood",
    "aic",
]


def flat(value):
    if isinstance(value, list):
        return [number for entry in value for number in flat(entry)]
    return [np.nan if value is None else float(value)]


def assert_matches_reference(given, result, keys=KEYS):
    """To 12 digits of each result's own size, and undetermined exactly where the reference is."""
    exact = reference.solve(given)
    assert (result.status, result.unique) == ("ok", exact.unique)
    for key in keys:
        right, found = flat(getattr(exact, key)), flat(getattr(result, key))
        size = max((abs(value) for value in right if not np.isnan(value)), default=0)
        if key != "coefficients" or exact.unique:
            np.testing.assert_allclose(found, right, 0, 1e-12 * max(size, 1e-2), err_msg=key)
    return exact


def assert_certificate_holds(result, exact):
    assert result.certificate, result.message
    for name, (error, bound) in errors_and_bounds(result, exact).items():
        assert error <= bound, (name, float(error), bound)
