"""SciPy's make_smoothing_spline: the natural cubic smoothing spline of one variable."""

from __future__ import annotations

from ..script import Script, adapter
from .one_variable import SPLINE, load_sorted, report_slopes


@adapter(
    "scipy",
    "scipy",
    SPLINE | {"zero_weights": False, "min_rows": 5, "min_distinct": 5, "select": ["gcv"]},
    {"extrapolate_polynomial": "the docstring of `BSpline`, under `extrapolate`"},
)
def fit(script: Script) -> None:
    """Fit at the given λ, or at one that it chooses by GCV and does not tell."""
    script.run("from scipy.interpolate import make_smoothing_spline")
    load_sorted(script)
    lam = None if "select" in script.options else script.terms[0]["lambda"]
    data = f"X[order, 0], y[order]{script.weights('w', 'w[order]')}"
    script.run(f"spline = make_smoothing_spline({data}, lam={lam})")
    script.predictions("spline(X{}[:, 0])")
    report_slopes(script, "spline({}, nu=1)")
