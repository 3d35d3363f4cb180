"""scikit-learn's SplineTransformer with Ridge: B-splines under the penalty Σθ²."""

from __future__ import annotations

from .script import Script, adapter, require, size


@adapter(
    "scikit-learn",
    "sklearn",
    {
        "bases": ["bspline"],
        "penalties": {"difference": [0]},
        "degrees": [3, 2, 1, 0],
        "families": {"gaussian": ["identity"]},
        "knots": "uniform",
        "lambdas": "shared",
        "same_terms": True,
        "zero_lambda": False,
        "offset": False,
        "min_rows": 2,
        "min_distinct": 2,
    },
)
def fit(script: Script) -> None:
    """Fit every term with the first one's size, degree and λ."""
    script.run(
        "from sklearn.linear_model import Ridge",
        "from sklearn.preprocessing import SplineTransformer",
    )
    script.load()
    first = script.terms[0]
    degree, lam = first["degree"], first["lambda"]
    require(all(len(set(script.column(term))) > 1 for term in script.terms), "a constant x")
    beyond = "linear" if degree else "constant"  # a step function's tangent is constant
    shape = f"n_knots={size(first) - degree + 1}, degree={degree}, extrapolation={beyond!r}"
    ridge = f"Ridge(alpha={lam!r}, fit_intercept={script.problem['intercept']})"
    script.run(
        f"basis = SplineTransformer({shape}).fit(X)",
        f"model = {ridge}.fit(basis.transform(X), y{script.weights('sample_weight')})",
    )
    used = {"degree": degree, "lambda": lam, "penalty": {"difference": 0}}
    script.reply["terms"] = [
        term | used | {"knots": script.peek(f"basis.bsplines_[{j}].t")}
        for j, term in enumerate(script.terms)
    ]
    script.predictions("model.predict(basis.transform(X{}))")
