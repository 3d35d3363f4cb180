"""mgcv-rust, a port of mgcv to Rust."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from ..script import Fields, Script, adapter, require
from . import ports

RIDGE = 1e-12
"""Its ridge, as a share of the greatest diagonal entry: G's in the fit, H's in the statistics."""

_MEANS = {
    "gaussian": lambda eta: (eta, np.ones_like(eta)),
    "poisson": lambda eta: (np.exp(eta), np.exp(eta)),
    "binomial": lambda eta: (mean := 1 / (1 + np.exp(-eta)), mean * (1 - mean)),
}
"""The mean and its slope, which under these links is also the variance."""


def _refitted(script: Script, ridge: float) -> Fields:
    """The fit on the library's own design and penalties, by Newton's method from its answer."""
    design, beta, y = map(script.peek, ("model.evaluate_lpmatrix(X)", "model.coef_", "y"))
    w = script.peek("w") if "weights" in script.problem else 1
    native, family = script.peek("model._native"), script.problem["family"]
    blocks = [slice(first, last + 1) for _, first, last in native.get_term_indices()]
    penalty, identity = np.zeros((len(beta), len(beta))), np.eye(len(beta))
    for block, matrix, lam in zip(blocks, native.get_smooth_penalties(), native.get_all_lambdas()):  # noqa: B905
        penalty[block, block] = lam * matrix
    for _ in range(5):
        mean, slope = _MEANS[family](design @ beta)
        gram = design.T * (w * slope) @ design
        held = penalty + ridge * max(1, gram.diagonal().max()) * identity
        beta = beta + np.linalg.solve(gram + held, design.T @ (w * (y - mean)) - held @ beta)
    hessian = gram + penalty
    inverse = np.linalg.inv(hessian + ridge * max(1, hessian.diagonal().max()) * identity)
    edf = (inverse * gram).sum(1)
    scale = np.sum(w * (y - mean) ** 2) / (len(y) - edf.sum()) if family == "gaussian" else 1
    keys = {
        "fitted": mean,
        "term_edf": np.array([edf[block].sum() for block in blocks]),
        "standard_errors": np.sqrt(scale * (design @ inverse * design).sum(1)),
    }
    if "predicted" in script.reply:
        keys["predicted"] = _MEANS[family](script.peek("model.evaluate_lpmatrix(X_new)") @ beta)[0]
    return keys


def _report_without_ridge(script: Script) -> None:
    """Compiled code cannot be patched. So this gives each key that a fit with its ridge repeats."""
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        ridged, plain = _refitted(script, RIDGE), _refitted(script, 0)
        without: Fields = {
            key: plain[key]
            for key in ridged.keys() & script.reply.keys()
            if 10 * np.abs(ridged[key] - script.reply[key]).max()
            < np.abs(plain[key] - script.reply[key]).max()
        }
        without["summary"] = (
            "a ridge of 10⁻¹² times the greatest diagonal entry is put on every coefficient"
        )
        script.reply.setdefault("without", {})["diagonal_ridge"] = without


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
    rows = len(script.column(script.terms[0]))
    sizes = {f"x{j}": len(term["knots"]) for j, term in smooths.items()}
    lines = {f"x{j}": "linear" for j in range(len(script.terms)) if j not in smooths}
    require(rows > 1 + sum(sizes.values()) + len(lines), "no more rows than basis functions")
    arguments = f"term_k_mapping={sizes}" + f", predictor_basis_map={lines}" * bool(lines)
    model = f"mgcv_rust.Gam({arguments}, family={script.problem['family']!r})"
    script.run(f"model = {model}.fit(X, y{script.weights('sample_weight')})")
    require(not script.peek("model.dropped_predictors_"), "a constant column, which it drops")
    if not script.peek("model.converged_"):
        script.not_converged()
    factors, unscaled = {}, False
    for j, term in smooths.items():
        x, count = script.column(term), script.peek(f"model.k_[{j}]")
        term["knots"] = np.quantile(np.unique(x), np.linspace(0, 1, count)).tolist()
        # It rescales a penalty as mgcv does, unless that penalty is tiny.
        rescaled = script.peek(f"model._native.get_penalty_scale_factors()[{j}]") != 1
        factors[j], unscaled = float(ports.curvature(term["knots"], x)[1]), unscaled or not rescaled
        term["lambda"] = script.peek(f"model.lambda_[{j}]") / (factors[j] if rescaled else 1)
    if unscaled:
        script.without(
            "tiny_penalty",
            "with x in large units the penalty is not rescaled, and the search for λ fails",
            f"model = {model}.fit(X / np.ptp(X, axis=0), y{script.weights('sample_weight')})",
            lambdas=f"model.lambda_[{list(factors)}] / {list(factors.values())}",
        )
    script.reply["terms"] = script.terms
    script.predictions("model.predict(X{})")
    script.report(standard_errors=ports.STANDARD_ERRORS)
    if not lines:
        script.report(term_edf="model.edf_")
    _report_without_ridge(script)
    if "weights" in script.problem and script.problem["family"] == "gaussian":
        script.without(
            "unweighted_scale",
            "the covariance takes its scale from the unweighted residuals",
            "squares = (y - model.predict(X)) ** 2",
            standard_errors=f"{ports.STANDARD_ERRORS} * np.sqrt(w @ squares / squares.sum())",
        )
