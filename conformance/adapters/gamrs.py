"""gamrs: natural cubic regression splines, with knots and λ (by REML) always its own."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from .script import Json, Script, adapter, require


def _penalty_scale(knots: list[float], x: list[float]) -> float:
    """‖Ω‖₁/‖B‖∞², by which the library divides a penalty, as mgcv does. It does not report it."""
    t, h = np.array(knots), np.diff(knots)
    slopes = np.diff(np.eye(len(t)), axis=0) / h[:, None]
    jumps = np.diff(slopes, axis=0)
    gram = np.diag(h[:-1] + h[1:]) / 3 + (np.diag(h[1:-1], 1) + np.diag(h[1:-1], -1)) / 6
    inner = np.linalg.solve(gram, jumps)
    curvature = np.pad(inner, ((1, 1), (0, 0)))  # f″ at the knots, from f at the knots
    span = np.clip(np.searchsorted(t, x) - 1, 0, len(h) - 1)
    u: Any = ((x - t[span]) / h[span])[:, None]
    bend = ((1 - u) ** 3 - (1 - u)) * curvature[span] + (u**3 - u) * curvature[span + 1]
    line = (1 - u) * np.eye(len(t))[span] + u * np.eye(len(t))[span + 1]
    basis = line + h[span, None] ** 2 / 6 * bend
    return float(np.linalg.norm(jumps.T @ inner, 1) / np.linalg.norm(basis, np.inf) ** 2)


def _term(j: int, term: Json) -> str:
    if term["basis"] == "linear":
        return f"gamrs.ParametricTerm({j})"
    return f"gamrs.CrTerm({j}, k={len(term['knots'])})"


@adapter(
    "gamrs",
    "gamrs",
    {
        "bases": ["natural", "linear"],
        "families": {
            "gaussian": ["identity"],
            "binomial": ["logit"],
            "poisson": ["log"],
        },
        "knots": "own",
        "lambdas": "own",
        "select": ["reml"],
        "offset": False,
        "intercept": [True],
        "wide": False,
        "min_rows": 5,
        "min_distinct": 4,
        "min_size": 3,
    },
    conventions=("count_zero_weights", "local_optimum"),
)
def fit(script: Script) -> None:
    """Fit, and report the knots and the raw λ that it chose."""
    script.run("import gamrs")
    script.load()
    smooths = {j: term for j, term in enumerate(script.terms) if term["basis"] == "natural"}
    require(smooths, "a model with no smooth")
    for term in smooths.values():
        require(3 <= len(term["knots"]) <= len(set(script.column(term))), "this number of knots")
    terms = ", ".join(_term(j, term) for j, term in enumerate(script.terms))
    model = f"gamrs.Gam(terms=[{terms}], family={script.problem['family']!r})"
    script.run(f"model = {model}.fit(X, y{script.weights('sample_weight')})")
    if not script.peek("model.converged_"):
        script.not_converged()
    saved = json.loads(script.peek("model.to_json()"))["predictor"]
    bases = saved["Additive"]["term_predictors"] if "Additive" in saved else [saved]
    for i, (j, term) in enumerate(smooths.items()):
        term["knots"] = bases[j]["Cr"]["knots"]["data"]
        scale = _penalty_scale(term["knots"], script.column(term))
        term["lambda"] = script.peek(f"model.lambda_[{i}]") / scale
    script.reply["terms"] = script.terms
    script.predictions("model.predict(X{})")
    script.report(
        edf="model.edf_total_",
        standard_errors="np.sqrt(((B := model.evaluate_lpmatrix(X)) @ model.vcov_ * B).sum(1))",
    )
    if script.problem["family"] == "gaussian":
        script.report(scale="model.scale_")
