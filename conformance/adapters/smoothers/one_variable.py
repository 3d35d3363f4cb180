"""What the adapters of one-variable smoothers share."""

from __future__ import annotations

from ..script import Fields, Script, require

SPLINE: Fields = {
    "bases": ["natural"],
    "families": {"gaussian": ["identity"]},
    "constraints": ["none"],
    "knots": "data",
    "max_terms": 1,
    "ties": False,
    "offset": False,
    "min_rows": 2,
    "min_distinct": 2,
    "reports": ["derivatives"],
}
"""The capabilities of a cubic smoothing spline."""

WHITTAKER: Fields = SPLINE | {
    "bases": ["bspline"],
    "degrees": [1],
    "penalties": {"difference": [2, 1, 3, 4]},
    "zero_lambda": False,
    "predict": False,
    "reports": [],
}
"""A Whittaker smoother has one value for each row, which is a broken line with a knot at each x."""


def load_sorted(script: Script) -> None:
    """Load the data, and define `order`, which sorts the rows by x."""
    script.load()
    term = script.terms[0]
    require(sorted({*term["knots"]}) == sorted(script.column(term)), "ties, or knots off the x")
    script.run("order = np.argsort(X[:, 0])")


def report_slopes(script: Script, template: str) -> None:
    """Report `derivatives` if they were asked for, and the new x lie among the old."""
    if "derivatives" in script.options.get("report", ()) and "predict" in script.problem:
        x, new = (script.column(script.terms[0], table) for table in ("data", "predict"))
        if min(x) <= min(new) and max(new) <= max(x):
            script.report(derivatives=f"[{template.format('X_new[:, 0]')}]")


def difference_order(script: Script) -> int:
    """The order of a Whittaker smoother's differences, once the term is seen to be one."""
    term = script.terms[0]
    require(
        term["degree"] == 1 and len(term["knots"]) == len(script.column(term)) + 2, "this basis"
    )
    require("penalty" in term and term["lambda"] > 0, "no penalty")
    return int(term["penalty"]["difference"])
