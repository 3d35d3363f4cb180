"""SciPy's make_smoothing_spline: the natural cubic smoothing spline of one variable."""

from __future__ import annotations

from .script import Script, adapter
from .smoothing_spline import CAPABILITIES, load_sorted


@adapter(
    "scipy",
    "scipy",
    CAPABILITIES | {"zero_weights": False, "min_rows": 5, "min_distinct": 5, "select": ["gcv"]},
    conventions=("extrapolate_polynomial",),
)
def fit(script: Script) -> None:
    """Fit at the given λ, or at one that it chooses by GCV and does not tell."""
    script.run("from scipy.interpolate import make_smoothing_spline")
    data = load_sorted(script, "w")
    lam = None if "select" in script.options else script.terms[0]["lambda"]
    script.run(f"spline = make_smoothing_spline({data}, lam={lam})")
    script.predictions("spline(X{}[:, 0])")
