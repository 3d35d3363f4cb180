"""gamrs, a port of mgcv to Rust."""

from __future__ import annotations

import json

from ..script import Script, adapter
from . import ports


@adapter("gamrs", "gamrs", ports.CAPABILITIES, ports.CONVENTIONS, compiled=True)
def fit(script: Script) -> None:
    """Fit, and report the knots and the raw λ that it chose."""
    script.run("import gamrs")
    script.load()
    smooths = ports.smooths(script)
    terms = ", ".join(
        f"gamrs.CrTerm({j}, k={len(term['knots'])})"
        if j in smooths
        else f"gamrs.ParametricTerm({j})"
        for j, term in enumerate(script.terms)
    )
    model = f"gamrs.Gam(terms=[{terms}], family={script.problem['family']!r})"
    data = f"X, y{script.weights('sample_weight')}"
    script.run(f"model = {model}.fit({data})")
    if not script.peek("model.converged_"):
        script.not_converged()
    saved = json.loads(script.peek("model.to_json()"))["predictor"]
    bases = saved["Additive"]["term_predictors"] if "Additive" in saved else [saved]
    for i, (j, term) in enumerate(smooths.items()):
        term["knots"] = bases[j]["Cr"]["knots"]["data"]
        scale = ports.curvature(term["knots"], script.column(term))[1]
        term["lambda"] = script.peek(f"model.lambda_[{i}]") / scale
    script.reply["terms"] = script.terms
    script.predictions("model.predict(X{})")
    script.report(edf="model.edf_total_", standard_errors=ports.STANDARD_ERRORS)
    if len(smooths) == len(script.terms):
        script.report(term_edf="model.edf_")
    if script.problem["family"] == "gaussian":
        script.report(scale="model.scale_")
