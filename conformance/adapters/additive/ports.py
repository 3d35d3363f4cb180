"""What the ports of mgcv share: natural cubic splines, with knots and λ always their own."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..script import Fields, Script, require
from ..serving import fit_writer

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


def curvature(knots: list[float], x: list[float]) -> tuple[NDArray[np.float64], float]:
    """The penalty ∫f″² on the values at the knots, and the factor by which mgcv divides it."""
    penalty, factor = fit_writer().scaled_curvature(knots, x)
    return penalty, factor
