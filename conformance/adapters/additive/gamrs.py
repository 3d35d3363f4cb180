"""gamrs, a port of mgcv to Rust."""

from __future__ import annotations

import json

from ..script import Script, adapter
from . import ports

# The new fit has other λ. So the old fit's scale is given the relative error of the new one's.
_AT_UNIT_VARIANCE = """
pearson = lambda: np.sum({2} * (y - model.predict(X)) ** 2) / (len(y) - model.edf_total_)
given = pearson()
y = y / np.sqrt(given)
model = {0}.fit({1})
"""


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
    factors = []
    for i, (j, term) in enumerate(smooths.items()):
        term["knots"] = bases[j]["Cr"]["knots"]["data"]
        factors.append(float(ports.curvature(term["knots"], script.column(term))[1]))
        term["lambda"] = script.peek(f"model.lambda_[{i}]") / factors[i]
    script.reply["terms"] = script.terms
    script.predictions("model.predict(X{})")
    script.report(edf="model.edf_total_", standard_errors=ports.STANDARD_ERRORS)
    if len(smooths) == len(script.terms):
        script.report(term_edf="model.edf_")
    if script.problem["family"] == "gaussian":
        script.report(scale="model.scale_")
        if 0 < script.reply.get("scale", 1) < 1e-6:
            script.without(
                "small_variance",
                "with a variance below about 10⁻⁸, as for y in small units, λ and the scale fail",
                _AT_UNIT_VARIANCE.format(model, data, "w" if "weights" in script.problem else 1),
                lambdas=f"model.lambda_[:{len(factors)}] / {factors}",
                scale="given * model.scale_ / pearson()",
            )
