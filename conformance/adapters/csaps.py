"""csaps: the natural cubic smoothing spline of one variable, with p = 1/(1 + λ)."""

from __future__ import annotations

from fractions import Fraction

from .script import Script, adapter
from .smoothing_spline import CAPABILITIES, load_sorted


@adapter("csaps", "csaps", CAPABILITIES, conventions=("extrapolate_polynomial",))
def fit(script: Script) -> None:
    """Fit at the double nearest to p, and report the λ that this double stands for."""
    script.run("from csaps import csaps")
    data, term = load_sorted(script, "weights"), script.terms[0]
    p = 1 / (1 + term["lambda"])
    script.reply["terms"] = [term | {"lambda": str(1 / Fraction(p) - 1)}]
    script.run(f"spline = csaps({data}, smooth={p!r})")
    script.predictions("spline(X{}[:, 0])")
