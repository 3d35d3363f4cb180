"""statsmodels' GLMGam: B-splines or cyclic cubics under ∫f″², with α = λ/2."""

from __future__ import annotations

from .script import Json, Script, adapter, require, size

FAMILIES = {
    ("gaussian", "identity"): "Gaussian()",
    ("binomial", "logit"): "Binomial()",
    ("binomial", "probit"): "Binomial(sm.families.links.Probit())",
    ("poisson", "log"): "Poisson()",
    ("gamma", "inverse"): "Gamma()",
    ("gamma", "log"): "Gamma(sm.families.links.Log())",
}


def _knot_options(term: Json, x: list[float]) -> Json:
    """Clamped knots are passed as they are. The library's unclamped ones are equally spaced."""
    knots, order = term["knots"], term["degree"] + 1
    low, high = knots[0], knots[-1]
    if (knots[order - 1], knots[-order]) == (low, high):
        require(low <= min(x) and max(x) <= high, "data outside the knots")
        require(len(set(knots[order - 1 : 1 - order])) == len(knots) - 2 * order + 2, "equal knots")
        return {"knots": knots[order:-order], "lower_bound": low, "upper_bound": high}
    require(min(x) < max(x), "a constant x")
    return {"spacing": "equal"}


def _bsplines(script: Script, smooths: dict[int, Json]) -> None:
    terms = smooths.values()
    require(all(term["degree"] >= 2 for term in terms), "a degree below 2")
    options = [_knot_options(term, script.column(term)) for term in terms]
    shape = f"df={[size(term) for term in terms]}, degree={[term['degree'] for term in terms]}"
    script.run(f"smoother = BSplines(X[:, {list(smooths)}], {shape}, knot_kwds={options})")
    for term, smoother in zip(terms, script.peek("smoother.smoothers")):  # noqa: B905
        term["knots"] = smoother.knots.tolist()


def _cyclic(script: Script, smooths: dict[int, Json]) -> None:
    sizes = [len(term["knots"]) - 1 for term in smooths.values()]
    require(min(sizes) >= 3, "a cyclic basis of two functions")
    for j, term in smooths.items():
        require(len(set(script.column(term))) > 1, "a constant x")
        quantiles = f"np.linspace(0, 100, {len(term['knots'])})"
        term["knots"] = script.peek(f"np.percentile(np.unique(X[:, {j}]), {quantiles}).tolist()")
    script.run(f"smoother = CyclicCubicSplines(X[:, {list(smooths)}], {sizes}, 'center')")


def _exog(script: Script, suffix: str) -> str:
    """The intercept, the linear terms, and each factor's indicators without the first."""
    columns = [f"np.ones(len(X{suffix}))"]
    for j, term in enumerate(script.terms):
        if term["basis"] == "linear":
            columns.append(f"X{suffix}[:, {j}]")
        elif term["basis"] == "factor":
            columns += [f"X{suffix}[:, {j}] == {k + 1}" for k in range(max(script.column(term)))]
    return f"exog{suffix} = np.column_stack([{', '.join(columns)}])"


@adapter(
    "statsmodels",
    "statsmodels",
    {
        "bases": ["bspline", "cyclic", "linear", "factor"],
        "penalties": {"derivative": [2]},
        "degrees": [3, 2, 4],
        "families": {
            "gaussian": ["identity"],
            "binomial": ["logit", "probit"],
            "poisson": ["log"],
            "gamma": ["inverse", "log"],
        },
        "intercept": [True],
        "extrapolate": False,
        "min_distinct": 2,
        "min_size": 3,
    },
    conventions=("gcv_cubed",),
)
def fit(script: Script) -> None:
    """Fit at the given λ by penalised IRLS."""
    problem = script.problem
    script.run(
        "import statsmodels.api as sm",
        "from statsmodels.gam.api import BSplines, CyclicCubicSplines, GLMGam",
    )
    script.load()
    smooths = {j: term for j, term in enumerate(script.terms) if "knots" in term}
    kinds = {term["basis"] for term in smooths.values()}
    require(len(kinds) == 1, "a model without smooths of exactly one kind")
    (_bsplines if kinds == {"bspline"} else _cyclic)(script, smooths)
    script.reply["terms"] = script.terms
    alpha = [term["lambda"] / 2 for term in smooths.values()]
    family = FAMILIES[problem["family"], problem["link"]]
    offset = ", offset=offset{}" if "offset" in problem else ""
    arguments = f"family=sm.families.{family}{offset.format('')}{script.weights('var_weights')}"
    script.run(
        _exog(script, ""),
        f"model = GLMGam(y, exog, smoother, alpha={alpha}, {arguments}).fit(tol=1e-12)",
    )
    if not script.peek("model.converged"):
        script.not_converged()
    script.report(fitted="model.fittedvalues")
    if "predict" in problem and _within_knots(script, smooths):
        script.run(_exog(script, "_new"))
        new = f"exog_new, X_new[:, {list(smooths)}]{offset.format('_new')}"
        script.report(predicted=f"model.predict({new})")
    if "weights" not in problem:  # its documentation vouches for no statistic under weights
        _statistics(script, family)


def _statistics(script: Script, family: str) -> None:
    script.report(rss="model.deviance")
    # Its EDF takes the observed information, which is Fisher's only under a canonical link.
    if family.endswith("()"):
        script.report(
            edf="model.edf.sum()",
            scale="model.scale",
            standard_errors="np.sqrt((model.model.exog @ model.cov_params() * model.model.exog)"
            ".sum(axis=1))",
        )
    if family == "Gaussian()":
        script.report(gcv="model.gcv", log_likelihood="model.llf")
    elif family in ("Binomial()", "Poisson()"):
        script.report(log_likelihood="model.llf", aic="model.aic")


def _within_knots(script: Script, smooths: dict[int, Json]) -> bool:
    """Its B-splines do not extrapolate, and its own knots may span less than those asked for."""
    return all(
        term["knots"][term["degree"]] <= x <= term["knots"][-term["degree"] - 1]
        for term in smooths.values()
        if term["basis"] == "bspline"
        for x in script.column(term, "predict")
    )
