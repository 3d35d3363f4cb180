"""glum: a penalised GLM, given P-splines that SciPy builds, as its users would."""

from __future__ import annotations

from ..script import Fields, Script, adapter, require, size

FAMILIES = {
    "gaussian": "'normal'",
    "binomial": "'binomial'",
    "poisson": "'poisson'",
    "gamma": "'gamma'",
    "inverse_gaussian": "'inverse.gaussian'",
    "tweedie": "glum.TweedieDistribution({!r})",
    "negative_binomial": "glum.NegativeBinomialDistribution(1 / {!r})",
}


def _columns(script: Script, j: int, suffix: str) -> str:
    """A term's columns. The intercept stands in for the first B-spline."""
    term = script.terms[j]
    if term["basis"] == "linear":
        return f"X{suffix}[:, [{j}]]"
    knots, degree = term["knots"], term["degree"]
    x = script.column(term, "predict" if suffix else "data")
    require(knots[degree] <= min(x) and max(x) <= knots[-degree - 1], "x outside the knots")
    return f"BSpline.design_matrix(X{suffix}[:, {j}], {knots}, {degree}).toarray()[:, 1:]"


def _penalty(term: Fields) -> str:
    if term["basis"] == "linear":
        return "0"
    order = term.get("penalty", {}).get("difference", 2)
    require(order < size(term), "so few functions")
    root = f"np.diff(np.eye({size(term)}), {order}, axis=0)[:, 1:]"
    return f"{term['lambda']!r} * ((D := {root}).T @ D)"


@adapter(
    "glum",
    "glum",
    {
        "bases": ["bspline", "linear"],
        "penalties": {"difference": [2, 1, 3]},
        "constraints": ["sum_to_zero"],
        "degrees": [3, 2, 1],
        "families": dict.fromkeys(FAMILIES, ("log",))
        | {"gaussian": ("identity", "log"), "binomial": ("logit", "cloglog")},
        "knots": "clamped",
        "intercept": [True],
        "extrapolate": False,
        "min_rows": 2,
        "min_distinct": 2,
        "tightens": True,
    },
)
def fit(script: Script) -> None:
    """Fit at the given λ. `alpha` undoes its division of the deviance by the total weight."""
    problem, terms = script.problem, range(len(script.terms))
    script.run(
        "import glum",
        "from scipy.interpolate import BSpline",
        "from scipy.linalg import block_diag",
    )
    script.load()
    for suffix in ("", "_new") if "predict" in problem else ("",):
        script.run(
            f"B{suffix} = np.hstack([{', '.join(_columns(script, j, suffix) for j in terms)}])"
        )
    family = FAMILIES[problem["family"]].format(problem.get("family_parameter"))
    total = "w.sum()" if "weights" in problem else "len(y)"
    offset = ", offset=offset{}" * ("offset" in problem)
    model = (
        f"glum.GeneralizedLinearRegressor(family={family}, link={problem['link']!r}, "
        f"alpha=1 / {total}, P2=P.copy(), gradient_tol={script.tolerance(1e-12):g})"
    )
    data = f"y{script.weights('sample_weight')}{offset.format('')}"
    script.run(
        f"P = block_diag({', '.join(map(_penalty, script.terms))}).astype(float)",
        f"model = {model}.fit(B, {data})",
    )
    script.predictions(f"model.predict(B{{}}{offset})")
    script.another_way("second_fit", f"model.fit(B, {data}).predict(B{offset.format('')})")
