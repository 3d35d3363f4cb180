"""pybaselines: the P-spline and the Whittaker smoother on which its baselines are built."""

from __future__ import annotations

from ..script import Script, adapter, require, size
from .one_variable import SPLINE, WHITTAKER, difference_order, load_sorted

P_SPLINE = SPLINE | {
    "bases": ["bspline"],
    "degrees": [3, 2, 1],
    "penalties": {"difference": [2, 1, 3]},
    "knots": "uniform",
    "ties": True,
    "zero_lambda": False,
    "predict": False,
    "reports": [],
}


@adapter("pybaselines", "pybaselines", P_SPLINE)
def fit(script: Script) -> None:
    """Fit a P-spline on uniform knots that it places itself."""
    script.run("from pybaselines.utils import pspline_smooth")
    script.load()
    term = script.terms[0]
    require("penalty" in term and term["lambda"] > 0, "no penalty")
    require(len(set(script.column(term))) > 1, "a constant x")
    degree, order = term["degree"], term["penalty"]["difference"]
    shape = f"num_knots={size(term) - degree + 1}, spline_degree={degree}, diff_order={order}"
    data = f"y[order], X[order, 0]{script.weights('weights', 'w[order]')}"
    script.run(
        "order = np.argsort(X[:, 0])",
        f"smoothed, (knots, _, _) = pspline_smooth({data}, lam={term['lambda']!r}, {shape})",
    )
    script.reply["terms"] = [term | {"knots": script.peek("knots"), "constraint": "none"}]
    script.report(fitted="smoothed[np.argsort(order)]")


@adapter("pybaselines", "pybaselines", WHITTAKER, variant="whittaker")
def fit_whittaker(script: Script) -> None:
    """Smooth y in the order of x."""
    script.run("from pybaselines.utils import whittaker_smooth")
    load_sorted(script)
    arguments = f"lam={script.terms[0]['lambda']!r}, diff_order={difference_order(script)}"
    smoothed = f"whittaker_smooth(y[order], {arguments}{script.weights('weights', 'w[order]')})"
    script.report(fitted=f"{smoothed}[np.argsort(order)]")
