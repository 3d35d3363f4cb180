"""What the ports of mgcv share: natural cubic splines, with knots and λ always their own."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..script import Fields, Script, require

CAPABILITIES: Fields = {
    "bases": ["natural", "linear"],
    "families": {"gaussian": ["identity"], "binomial": ["logit"], "poisson": ["log"]},
    "constraints": ["sum_to_zero"],
    "knots": "own",
    "lambdas": "own",
    "select": ["reml"],
    "offset": False,
    "intercept": [True],
    "wide": False,
    "min_rows": 5,
    "min_distinct": 4,
    "min_size": 3,
}

CONVENTIONS = {"local_optimum": "its README, which defers to mgcv, and mgcv's ?gam.selection"}

STANDARD_ERRORS = "np.sqrt(((B := model.evaluate_lpmatrix(X)) @ model.vcov_ * B).sum(1))"


def smooths(script: Script) -> dict[int, Fields]:
    """The smooth terms, by their place among all the terms."""
    found = {j: term for j, term in enumerate(script.terms) if term["basis"] == "natural"}
    require(found, "a model with no smooth")
    for term in found.values():
        require(3 <= len(term["knots"]) <= len(set(script.column(term))), "this number of knots")
        term["constraint"] = "sum_to_zero"
    return found


def natural_spline(
    knots: list[float], x: list[float]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The design at x and the penalty ∫f″², for coefficients that are the values at the knots."""
    t, h = np.array(knots), np.diff(knots)
    slopes = np.diff(np.eye(len(t)), axis=0) / h[:, None]
    jumps = np.diff(slopes, axis=0)
    gram = np.diag(h[:-1] + h[1:]) / 3 + (np.diag(h[1:-1], 1) + np.diag(h[1:-1], -1)) / 6
    inner = np.linalg.solve(gram, jumps)
    curvature = np.pad(inner, ((1, 1), (0, 0)))  # f″ at the knots, from f at the knots
    span = np.clip(np.searchsorted(t, x) - 1, 0, len(h) - 1)
    u = ((np.array(x) - t[span]) / h[span])[:, None]
    bend = ((1 - u) ** 3 - (1 - u)) * curvature[span] + (u**3 - u) * curvature[span + 1]
    line = (1 - u) * np.eye(len(t))[span] + u * np.eye(len(t))[span + 1]
    return line + h[span, None] ** 2 / 6 * bend, jumps.T @ inner


def penalty_scale(knots: list[float], x: list[float]) -> float:
    """‖Ω‖₁/‖B‖∞², by which mgcv divides a penalty. The ports do too, and do not report it."""
    design, penalty = natural_spline(knots, x)
    return float(np.linalg.norm(penalty, 1) / np.linalg.norm(design, np.inf) ** 2)
