"""pyGAM: P-splines on uniform knots that it places itself."""

from __future__ import annotations

from .script import Json, Script, adapter, require, size, uniform_knots

MODELS = {
    "gaussian": "LinearGAM({})",
    "binomial": "LogisticGAM({}, tol=1e-6)",
    "poisson": "PoissonGAM({}, tol=1e-6)",
    "gamma": "GammaGAM({}, tol=1e-6)",
}
PENALTIES = {0: ", penalties='l2'", 2: ""}


def _term(j: int, term: Json) -> str:
    if term["basis"] != "bspline":
        return f"pygam.{'l' if term['basis'] == 'linear' else 'f'}({j}, lam=0)"
    penalty = PENALTIES[term.get("penalty", {}).get("difference", 2)]
    shape = f"n_splines={size(term)}, spline_order={term['degree']}"
    return f"pygam.s({j}, {shape}, lam={term['lambda']!r}{penalty})"


def _used(script: Script, term: Json) -> Json:
    if term["basis"] != "bspline":
        return term
    x = script.column(term)
    return term | {"knots": uniform_knots(min(x), max(x), size(term), term["degree"])}


@adapter(
    "pygam",
    "pygam",
    {
        "bases": ["bspline", "linear", "factor"],
        "penalties": {"difference": [2, 0]},
        "degrees": [3, 2, 1],
        "families": {
            "gaussian": ["identity"],
            "binomial": ["logit"],
            "poisson": ["log"],
            "gamma": ["log"],
        },
        "knots": "uniform",
        "offset": False,
        "min_distinct": 2,
        "min_size": 3,
    },
    conventions=("gcv_gamma_1.4", "count_zero_weights"),
)
def fit(script: Script) -> None:
    """Fit at the given λ."""
    problem, family = script.problem, script.problem["family"]
    script.run("import pygam")
    script.load()
    y = script.peek("y")
    require(family != "binomial" or set(y) <= {0, 1}, "a response that is not 0 or 1")
    script.reply["terms"] = [_used(script, term) for term in script.terms]
    terms = " + ".join(_term(j, term) for j, term in enumerate(script.terms))
    model = MODELS[family].format(terms + ("" if problem["intercept"] else ", fit_intercept=False"))
    script.run(f"model = pygam.{model}.fit(X, y{script.weights('weights')})")
    if "did not converge" in script.printed.getvalue():
        script.not_converged()
    script.predictions("model.predict_mu(X{})")
    _statistics(script)


def _statistics(script: Script) -> None:
    family, n = script.problem["family"], script.peek("len(y)")
    w = script.peek("w") if "weights" in script.problem else [1]
    script.run("stats = model.statistics_")
    script.report(edf="stats['edof']")
    if family in ("binomial", "poisson"):
        script.report(ubre="stats['UBRE']")
        if set(w) == {1}:  # its likelihoods take other weights as exposure or ignore them
            script.report(log_likelihood="stats['loglikelihood']", aic="stats['AIC']")
        return
    script.report(gcv="stats['GCV']")
    if family == "gaussian" and min(w) > 0 and script.reply["edf"] < n:
        # Its likelihood is at the variance RSS/(n − EDF). This moves it to RSS/n, exactly.
        move = f"- {n}/2 * np.log(1 - stats['edof']/{n}) - stats['edof']/2"
        script.report(log_likelihood=f"stats['loglikelihood'] {move}")
