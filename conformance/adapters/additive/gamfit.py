"""gamfit: natural cubic splines with its second penalty switched off, and λ by REML."""

from __future__ import annotations

import json

import numpy as np

from ..script import Script, adapter
from . import ports

# Its linear terms are penalised, and outside the Gaussian family it predicts a posterior mean.
CAPABILITIES = ports.CAPABILITIES | {"bases": ["natural"], "families": {"gaussian": ["identity"]}}


@adapter("gamfit", "gamfit", CAPABILITIES, compiled=True)
def fit(script: Script) -> None:
    """Fit, and report the knots and the raw λ that it chose."""
    script.run("import gamfit")
    script.load()
    smooths, weighted = ports.smooths(script), "weights" in script.problem
    terms = (
        f"s(x{j}, k={len(term['knots'])}, bs=cr, double_penalty=false)"
        for j, term in smooths.items()
    )
    script.run(
        "table = lambda X: {f'x{j}': column for j, column in enumerate(X.T)}",
        f"data = dict(table(X), y=y{', w=w' * weighted})",
        f"model = gamfit.fit(data, {'y ~ ' + ' + '.join(terms)!r}, family='gaussian'"
        f"{script.weights('weights', repr('w'))})",
    )
    saved = json.loads(script.peek("model.dumps()"))["model"]["resolved_termspec"]["smooth_terms"]
    for j, term in smooths.items():
        spec = saved[j]["basis"]["BSpline1D"]["spec"]
        term["knots"] = spec["knotspec"]["NaturalCubicRegression"]["knots"]["data"]
        # It divides the constrained penalty by its Frobenius norm.
        stored = spec["identifiability"]["FrozenTransform"]["transform"]
        constraint = np.reshape(stored["data"], stored["dim"])
        penalty = ports.curvature(term["knots"], script.column(term))[0]
        norm = np.linalg.norm(constraint.T @ penalty @ constraint)
        term["lambda"] = script.peek(f"model.smoothing_parameters()[{j}]") / norm
    script.reply["terms"] = script.terms
    script.predictions("model.predict(table(X{}))")
    script.report(
        edf="model.edf_total",
        term_edf="list(model.smooth_edf.values())",
        rss="model.deviance",
        scale="model.scale",
    )
