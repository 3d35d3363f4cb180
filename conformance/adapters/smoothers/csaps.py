"""csaps: the natural cubic smoothing spline of one variable, with p = 1/(1 + λ)."""

from __future__ import annotations

from fractions import Fraction

from ..script import Script, adapter
from .one_variable import SPLINE, load_sorted, report_slopes


@adapter(
    "csaps",
    "csaps",
    SPLINE | {"infinite_lambda": True},
    {"extrapolate_polynomial": "the docstring of `CubicSmoothingSpline.__call__`"},
)
def fit(script: Script) -> None:
    """Fit at the double nearest to p, and report the λ that this double stands for."""
    script.run("from csaps import csaps")
    load_sorted(script)
    term, weights = script.terms[0], script.weights("weights", "w[order]")
    p = 1 / (1 + float(term["lambda"]))
    script.reply["terms"] = [term | {"lambda": str(1 / Fraction(p) - 1) if p else "inf"}]
    script.run(f"spline = csaps(X[order, 0], y[order]{weights}, smooth={p!r})")
    script.predictions("spline(X{}[:, 0])")
    script.another_way("at_once", f"csaps(X[order, 0], y[order], X[:, 0]{weights}, smooth={p!r})")
    report_slopes(script, "spline({}, nu=1)")
