"""statgpu's GAM on the CPU: P-splines on clamped quantile knots, with one λ for all terms."""

from __future__ import annotations

from ..script import Script, adapter, require, size


@adapter(
    "statgpu",
    "statgpu",
    {
        "bases": ["bspline"],
        "penalties": {"difference": [2, 1, 3]},
        "constraints": ["none"],
        "degrees": [3, 2, 1],
        "families": {"gaussian": ["identity"]},
        "knots": "own",
        "lambdas": "shared",
        "same_terms": True,
        "weights": False,
        "extrapolate": False,  # the docstring of `predict` calls it unreliable
        "offset": False,
        "intercept": [True],
        "min_distinct": 2,
        "min_size": 5,
        "select": ["gcv"],
    },
    {
        "lambda_grid": "the docstring of `select_lambda_gcv`",
        "trace_ridge": "the docstrings of `GAM`, under Notes, and of `penalized_ls`",
    },
)
def fit(script: Script) -> None:
    """Fit every term with the first one's size, degree, penalty and λ."""
    script.run("from statgpu.semiparametric import GAM")
    script.load()
    first = script.terms[0]
    degree, order = first["degree"], first.get("penalty", {}).get("difference", 1)
    require(size(first) > degree + 1, "a basis with no interior knot")
    lam = None if "select" in script.options else first["lambda"]
    shape = f"n_splines={size(first)}, degree={degree}, penalty_order={order}"
    model = f"GAM({shape}, lam={lam}, device='cpu')"
    script.run(f"model = {model}.fit(X, y)")
    for j, term in enumerate(script.terms):
        x, inner = script.column(term), script.peek(f"model.knots_[{j}].tolist()")
        term["knots"] = [min(x)] * (degree + 1) + inner + [max(x)] * (degree + 1)
        term["lambda"] = float(script.peek("model.lam_"))
        term.update(degree=degree, penalty={"difference": order}, constraint="none")
    script.reply["terms"] = script.terms
    script.predictions("model.predict(X{})")
    script.report(intercept="model.intercept_", edf="model.edf_")
    script.another_way("second_fit", f"{model}.fit(2 * X, y).fit(X, y).predict(X)")
    if lam is None:
        script.report(gcv="model.gcv_score_")
