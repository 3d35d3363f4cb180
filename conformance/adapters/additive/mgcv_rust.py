"""mgcv-rust, a port of mgcv to Rust."""

from __future__ import annotations

import numpy as np

from ..script import Script, adapter, require
from . import ports


@adapter(
    "mgcv-rust",
    "mgcv_rust",
    ports.CAPABILITIES | {"zero_weights": False},
    ports.CONVENTIONS,
    compiled=True,
)
def fit(script: Script) -> None:
    """Fit, and report the raw λ that it chose. It does not tell its knots, which are mgcv's."""
    script.run("import mgcv_rust")
    script.load()
    smooths = ports.smooths(script)
    sizes = {f"x{j}": len(term["knots"]) for j, term in smooths.items()}
    lines = {f"x{j}": "linear" for j in range(len(script.terms)) if j not in smooths}
    arguments = f"term_k_mapping={sizes}" + f", predictor_basis_map={lines}" * bool(lines)
    model = f"mgcv_rust.Gam({arguments}, family={script.problem['family']!r})"
    script.run(f"model = {model}.fit(X, y{script.weights('sample_weight')})")
    require(not script.peek("model.dropped_predictors_"), "a constant column, which it drops")
    if not script.peek("model.converged_"):
        script.not_converged()
    for j, term in smooths.items():
        x, count = script.column(term), script.peek(f"model.k_[{j}]")
        term["knots"] = np.quantile(np.unique(x), np.linspace(0, 1, count)).tolist()
        # It rescales a penalty as mgcv does, unless that penalty is tiny.
        rescaled = script.peek(f"model._native.get_penalty_scale_factors()[{j}]") != 1
        scale = ports.curvature(term["knots"], x)[1] if rescaled else 1
        term["lambda"] = script.peek(f"model.lambda_[{j}]") / scale
    script.reply["terms"] = script.terms
    script.predictions("model.predict(X{})")
    script.report(standard_errors=ports.STANDARD_ERRORS)
    if not lines:
        script.report(term_edf="model.edf_")
