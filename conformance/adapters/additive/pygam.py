"""pyGAM: P-splines on uniform knots that it places itself."""

from __future__ import annotations

from ..script import Fields, Script, adapter, require, size, uniform_knots

# Under a link that is not canonical it converges only linearly, and needs a finer tolerance.
MODELS = {
    ("gaussian", "identity"): ("LinearGAM({})", 0),
    ("binomial", "logit"): ("LogisticGAM({}, tol={:g})", 1e-6),
    ("poisson", "log"): ("PoissonGAM({}, tol={:g})", 1e-6),
    ("gamma", "log"): ("GammaGAM({}, tol={:g})", 1e-9),
    ("inverse_gaussian", "log"): ("InvGaussGAM({}, tol={:g})", 1e-9),
    ("gaussian", "log"): ("GAM({}, distribution='normal', link='log', tol={:g})", 1e-9),
    ("gamma", "inverse"): ("GAM({}, distribution='gamma', link='inverse', tol={:g})", 1e-6),
}
_ROOT_BY_EIGENVALUES = """
from unittest import mock
def root(self, matrix, **_):
    values, vectors = np.linalg.eigh(matrix.toarray())
    return np.sqrt(values.clip(2**-26))[:, None] * vectors.T
with mock.patch("pygam.GAM._cholesky", root):
    model = {}
"""
SHAPES = {
    "increasing": "monotonic_inc",
    "decreasing": "monotonic_dec",
    "convex": "convex",
    "concave": "concave",
}


def _order(term: Fields) -> int:
    return int(term.get("penalty", {}).get("difference", 2))


def _term(j: int, term: Fields) -> str:
    if "knots" not in term:
        return f"pygam.{'l' if term['basis'] == 'linear' else 'f'}({j}, lam=0)"
    cyclic = term["basis"] == "cyclic_bspline"
    count = len(term["knots"]) - 1 if cyclic else size(term)
    require(count > term["degree"], "no more functions than the degree")
    arguments = f"n_splines={count}, spline_order={term['degree']}, lam={term['lambda']!r}"
    arguments += ", basis='cp'" * cyclic + ", penalties='l2'" * (_order(term) == 0)
    if "shape" in term:
        arguments += f", constraints={[SHAPES[shape] for shape in term['shape']]}"
    return f"pygam.s({j}, {arguments})"


def _used(script: Script, term: Fields) -> Fields:
    """The term with pyGAM's knots, which span the data whatever was asked for."""
    if "knots" not in term:
        return term
    x, cyclic = script.column(term), term["basis"] == "cyclic_bspline"
    count, degree = (len(term["knots"]) - 1, 0) if cyclic else (size(term), term["degree"])
    return term | {"knots": uniform_knots(min(x), max(x), count, degree), "constraint": "none"}


@adapter(
    "pygam",
    "pygam",
    {
        "bases": ["bspline", "linear", "factor", "cyclic_bspline"],
        "features": ["shape"],
        "penalties": {"difference": [2, 0]},
        "constraints": ["none"],
        "degrees": [3, 2, 1],
        "families": {f: [link for family, link in MODELS if family == f] for f, _ in MODELS},
        "knots": "uniform",
        "min_distinct": 2,
        "min_size": 3,
        "tightens": True,
    },
    {
        "gcv_gamma_1.4": "the docstring of `GAM._estimate_GCV_UBRE`, under `gamma`",
        "ubre_keeps_scale": "the same docstring, under `add_scale`",
        "likelihood_at_scale": "the docstring of `GAM.loglikelihood`: that of the fitted model",
    },
)
def fit(script: Script) -> None:
    """Fit at the given λ. A Poisson offset is passed as an exposure."""
    problem, family = script.problem, script.problem["family"]
    exposed = "offset" in problem
    require(family == "poisson" or not exposed, "an offset outside the Poisson family")
    script.run("import pygam")
    script.load()
    require(family != "binomial" or set(script.peek("y")) <= {0, 1}, "a response not 0 or 1")
    script.reply["terms"] = [_used(script, term) for term in script.terms]
    terms = " + ".join(_term(j, term) for j, term in enumerate(script.terms))
    terms += ", fit_intercept=False" * (not problem["intercept"])
    call, tolerance = MODELS[family, problem["link"]]
    model = "pygam." + call.format(terms, script.tolerance(tolerance))
    data = f"X, y{', exposure=np.exp(offset)' * exposed}{script.weights('weights')}"
    script.run(f"model = {model}.fit({data})")
    script.predictions(
        "model.predict(X{}, exposure=np.exp(offset{}))" if exposed else "model.predict_mu(X{})"
    )
    if script.peek("model._constraint_l2 > pygam.GAM()._constraint_l2"):
        script.without(
            "fallback_ridge",
            "the ridge that rescues its Cholesky step is 0.009 or more, and is not reported",
            _ROOT_BY_EIGENVALUES.format(f"{model}.fit({data})"),
        )
    if model.startswith("pygam.LinearGAM"):
        script.another_way("second_fit", f"{model}.fit(2 * X, y).fit({data}).predict(X)")
    if not any("shape" in term for term in script.terms):
        _statistics(script)


def _statistics(script: Script) -> None:
    family = script.problem["family"]
    w = script.peek("w") if "weights" in script.problem else [1]
    script.run("stats = model.statistics_")
    script.report(edf="stats['edof']")
    if family in ("binomial", "poisson"):
        script.report(ubre="stats['UBRE']")
        # Its likelihoods take other weights as exposure, or ignore them.
        if set(w) == {1} and "offset" not in script.problem:
            script.report(log_likelihood="stats['loglikelihood']", aic="stats['AIC']")
        return
    script.report(gcv="stats['GCV']")
    if script.problem["link"] == "identity" and min(w) > 0:
        script.report(log_likelihood="stats['loglikelihood']")
