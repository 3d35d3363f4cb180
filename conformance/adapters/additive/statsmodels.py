"""statsmodels' GLMGam: B-splines or cyclic cubics under ∫f″², with α = λ/2."""

from __future__ import annotations

from ..script import Fields, Script, adapter, require, size

FAMILIES = {
    "gaussian": ("Gaussian", ["identity", "log"]),
    "binomial": ("Binomial", ["logit", "probit", "cloglog"]),
    "poisson": ("Poisson", ["log", "sqrt"]),
    "gamma": ("Gamma", ["inverse", "log"]),
    "inverse_gaussian": ("InverseGaussian", ["inverse_square", "log"]),
    "negative_binomial": ("NegativeBinomial", ["log"]),
    "tweedie": ("Tweedie", ["log"]),
}
PARAMETERS = {"negative_binomial": ", alpha=1 / {!r}", "tweedie": ", var_power={!r}"}
LINKS = {"cloglog": "CLogLog", "inverse": "InversePower", "inverse_square": "InverseSquared"}


def _family(problem: Fields) -> str:
    family, link = problem["family"], problem["link"]
    parameter = PARAMETERS.get(family, "").format(problem.get("family_parameter"))
    link = LINKS.get(link, link.capitalize())
    return f"sm.families.{FAMILIES[family][0]}(sm.families.links.{link}(){parameter})"


def _knot_options(term: Fields, x: list[float]) -> Fields:
    """Knots clamped outside the data are passed as they are. Any others give way to its own."""
    knots, order = term["knots"], term["degree"] + 1
    low, high = knots[0], knots[-1]
    require(min(x) < max(x), "a constant x")
    if (knots[order - 1], knots[-order]) != (low, high):
        return {"spacing": "equal"} if order == 4 else {}
    require(low <= min(x) and max(x) <= high, "data outside the knots")
    if (low, high) == (min(x), max(x)):
        return {}
    return {"knots": knots[order:-order], "lower_bound": low, "upper_bound": high}


def _bsplines(script: Script, smooths: dict[int, Fields]) -> None:
    terms = smooths.values()
    require(all(term["degree"] >= 2 for term in terms), "a degree below 2")
    options = [_knot_options(term, script.column(term)) for term in terms]
    shape = f"df={[size(term) for term in terms]}, degree={[term['degree'] for term in terms]}"
    shape += f", knot_kwds={options}" * any(options)
    script.run(f"smoother = BSplines(X[:, {list(smooths)}], {shape})")
    for term, smoother in zip(terms, script.peek("smoother.smoothers")):  # noqa: B905
        term["knots"] = knots = smoother.knots.tolist()
        breaks = knots[term["degree"] : -term["degree"]]
        require(len(set(breaks)) == len(breaks), "equal knots")


def _cyclic(script: Script, smooths: dict[int, Fields]) -> None:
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
            levels = sorted(set(script.column(term)))
            columns += [f"X{suffix}[:, {j}] == {level!r}" for level in levels[1:]]
    return f"exog{suffix} = np.column_stack([{', '.join(columns)}])"


@adapter(
    "statsmodels",
    "statsmodels",
    {
        "bases": ["bspline", "cyclic", "linear", "factor"],
        "penalties": {"derivative": [2]},
        "constraints": ["sum_to_zero"],
        "degrees": [3, 2, 4],
        "families": {family: links for family, (_, links) in FAMILIES.items()},
        "intercept": [True],
        "extrapolate": False,
        "min_distinct": 2,
        "min_size": 3,
        "tightens": True,
    },
    {
        "gcv_cubed": "the docstring of `GLMGamResults`, under `gcv`",
        "simpson_rule": "the docstring of `get_covder2`",
    },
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
    for term in smooths.values():  # it drops a B-spline instead, which gives the same fit
        term["constraint"] = "sum_to_zero"
    alpha = [term["lambda"] / 2 for term in smooths.values()]
    offset = ", offset=offset{}" * ("offset" in problem)
    model = f"GLMGam(y, exog, smoother, alpha={alpha}, family={_family(problem)}"
    # Its documentation warns against `var_weights`, so weights go to `fit`.
    fitting = f".fit(tol={script.tolerance(1e-12):g}{script.weights('weights')})"
    script.run(_exog(script, ""), f"model = {model}{offset.format('')}){fitting}")
    if not script.peek("model.converged"):
        script.not_converged()
    script.report(fitted="model.fittedvalues")
    if "predict" in problem and _within_knots(script, smooths):
        script.run(_exog(script, "_new"))
        new = f"exog_new, X_new[:, {list(smooths)}]{offset.format('_new')}"
        script.report(predicted=f"model.predict({new})")
    if offset and problem["link"] == "log":
        script.another_way("exposure", f"{model}, exposure=np.exp(offset)){fitting}.fittedvalues")
    script.another_way("second_fit", f"model.model{fitting}.fittedvalues")
    if "weights" not in problem:  # its documentation vouches for no statistic under weights
        _statistics(script, smooths)


def _statistics(script: Script, smooths: dict[int, Fields]) -> None:
    family, link = script.problem["family"], script.problem["link"]
    script.report(rss="model.deviance")
    # Its EDF takes the observed information, which is Fisher's only under a canonical link.
    if link == FAMILIES[family][1][0] and family not in PARAMETERS:
        script.report(
            edf="model.edf.sum()",
            scale="model.scale",
            standard_errors="np.sqrt((model.model.exog @ model.cov_params() * model.model.exog)"
            ".sum(axis=1))",
        )
        if len(smooths) == len(script.terms):
            script.report(
                term_edf="[np.asarray(model.edf)[1:][mask].sum() for mask in smoother.mask]"
            )
    if (family, link) == ("gaussian", "identity"):
        script.report(gcv="model.gcv", log_likelihood="model.llf")
    elif (family, link) in (("binomial", "logit"), ("poisson", "log")):
        script.report(log_likelihood="model.llf", aic="model.aic")


def _within_knots(script: Script, smooths: dict[int, Fields]) -> bool:
    """Its B-splines do not extrapolate, and its own knots may span less than those asked for."""
    return all(
        term["knots"][term["degree"]] <= x <= term["knots"][-term["degree"] - 1]
        for term in smooths.values()
        if term["basis"] == "bspline"
        for x in script.column(term, "predict")
    )
