"""What the adapters of one-variable smoothing splines share."""

from __future__ import annotations

from .script import Json, Script, require

CAPABILITIES: Json = {
    "bases": ["natural"],
    "families": {"gaussian": ["identity"]},
    "knots": "data",
    "max_terms": 1,
    "ties": False,
    "offset": False,
    "min_rows": 2,
    "min_distinct": 2,
}


def load_sorted(script: Script, weights: str) -> str:
    """Load the data, and give the arguments that pass it in order of x."""
    script.load()
    term = script.terms[0]
    require(term["knots"] == sorted(script.column(term)), "ties, or knots other than the x")
    script.run("order = np.argsort(X[:, 0])")
    return "X[order, 0], y[order]" + script.weights(weights).replace("=w", "=w[order]")
