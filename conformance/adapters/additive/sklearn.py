"""scikit-learn's SplineTransformer under a linear model: B-splines with the penalty Σθ²."""

from __future__ import annotations

from ..script import Script, adapter, require, size

_NEWTON = "solver='newton-cholesky', tol=1e-12"
MODELS = {
    "gaussian": "Ridge(alpha={lam}",
    "binomial": "LogisticRegression(C=1 / {lam}, " + _NEWTON,
    # These two divide the deviance by the total weight.
    "poisson": "PoissonRegressor(alpha={lam} / {total}, " + _NEWTON,
    "gamma": "GammaRegressor(alpha={lam} / {total}, " + _NEWTON,
}


@adapter(
    "scikit-learn",
    "sklearn",
    {
        "bases": ["bspline", "cyclic_bspline"],
        "penalties": {"difference": [0]},
        "constraints": ["none"],
        "degrees": [3, 2, 1, 0],
        "families": {
            "gaussian": ["identity"],
            "binomial": ["logit"],
            "poisson": ["log"],
            "gamma": ["log"],
        },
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
    problem, first = script.problem, script.terms[0]
    degree, lam, family = first["degree"], first["lambda"], problem["family"]
    script.run(
        "from sklearn import linear_model", "from sklearn.preprocessing import SplineTransformer"
    )
    script.load()
    require(all(len(set(script.column(term))) > 1 for term in script.terms), "a constant x")
    require(family != "binomial" or set(script.peek("y")) == {0, 1}, "a response not 0 and 1")
    require(family == "gaussian" or lam > 0, "a λ of 0")
    cyclic = first["basis"] == "cyclic_bspline"
    count = len(first["knots"]) if cyclic else size(first) - degree + 1
    require(count > degree or not cyclic, "no more knots than the degree")
    # The tangent of a step function is constant.
    beyond = "periodic" if cyclic else "linear" if degree else "constant"
    basis = f"SplineTransformer(n_knots={count}, degree={degree}, extrapolation={beyond!r}"
    total = "w.sum()" if "weights" in problem else "len(y)"
    model = "linear_model." + MODELS[family].format(lam=lam, total=total)
    model += f", fit_intercept={problem['intercept']}"
    data = f"B, y{script.weights('sample_weight')}"
    script.run(f"basis = {basis}).fit(X)", "B = basis.transform(X)")
    script.run(f"model = {model}).fit({data})")
    used = {"basis": first["basis"], "degree": degree, "lambda": lam, "constraint": "none"}
    period = f"[{degree}:][:{count}]" * cyclic
    script.reply["terms"] = [
        term
        | used
        | {"penalty": {"difference": 0}, "knots": script.peek(f"basis.bsplines_[{j}].t{period}")}
        for j, term in enumerate(script.terms)
    ]
    call = "predict_proba({})[:, 1]" if family == "binomial" else "predict({})"
    script.predictions("model." + call.format("basis.transform(X{})"))
    if degree == 1 and len(script.terms) > 1:
        script.without(
            "degree_carried_over",
            "at degree 1 with linear extrapolation, each feature after the first has a wrong basis",
            "from sklearn.compose import make_column_transformer\n"
            f"parts = [({basis}), [j]) for j in range(X.shape[1])]\n"
            "B = (basis := make_column_transformer(*parts)).fit_transform(X)\n"
            f"model = {model}).fit({data})",
        )
    if family == "binomial":
        return
    script.another_way("sparse", f"model.predict({basis}, sparse_output=True).fit_transform(X))")
    script.another_way("second_fit", f"model.predict({basis}).fit(2 * X).fit_transform(X))")
    if family == "gaussian":
        script.another_way("svd", f"{model}, solver='svd').fit({data}).predict(B)")
