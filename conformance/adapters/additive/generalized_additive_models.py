"""generalized-additive-models: P-splines on uniform knots that it places itself."""

from __future__ import annotations

from ..script import Fields, Script, adapter, require, size

DISTRIBUTIONS = {"gaussian": "normal", "binomial": "bernoulli"}

_NO_DROPPED_VARIANCE = """
import copy
model = copy.deepcopy(model)
dropped = np.flatnonzero(model.coef_ == 0)
model.results_.covariance[dropped, dropped] = 0
"""
_UPPER_TRIANGLE = "lambda *a, **k: np.triu(gram(*a, **k))"
_PATCHED = """
from unittest import mock
from generalized_additive_models.optimizers import X_T_W_X_plus_D_T_D as gram
with mock.patch("generalized_additive_models.{}", {}):
    model = {}
"""


def _term(j: int, term: Fields) -> str:
    if term["basis"] != "bspline":
        return f"{'Linear' if term['basis'] == 'linear' else 'Categorical'}({j}, penalty=0)"
    shape = f"num_splines={size(term)}, degree={term['degree']}"
    return f"Spline({j}, {shape}, penalty={term['lambda']!r})"


@adapter(
    "generalized-additive-models",
    "generalized_additive_models",
    {
        "bases": ["bspline", "linear", "factor"],
        "penalties": {"difference": [2]},
        "constraints": ["none"],
        "degrees": [3, 2],
        "families": {
            "gaussian": ["identity"],
            "binomial": ["logit"],
            "poisson": ["log"],
            "gamma": ["log"],
        },
        "knots": "uniform",
        "offset": False,
        "intercept": [True],
        "min_distinct": 2,
        "min_size": 3,
        "tightens": True,
    },
    {"frequency_weights": "the docstring of `GAM.fit`, under `sample_weight`"},
)
def fit(script: Script) -> None:
    """Fit at the given λ by penalised IRLS."""
    problem, family = script.problem, script.problem["family"]
    script.run("from generalized_additive_models import GAM, Categorical, Linear, Spline")
    script.load()
    require(family != "binomial" or set(script.peek("y")) <= {0, 1}, "a response not 0 or 1")
    smooths = {j: term for j, term in enumerate(script.terms) if term["basis"] == "bspline"}
    require(all(len(set(script.column(t))) > 1 for t in smooths.values()), "a constant x")
    terms = " + ".join(_term(j, term) for j, term in enumerate(script.terms))
    if family != "gaussian":
        terms += f", distribution={DISTRIBUTIONS.get(family, family)!r}"
        terms += f", link={problem['link']!r}, tol={script.tolerance(1e-12):g}"
    data = f"X, y{script.weights('sample_weight')}"
    call = f"GAM({terms}).fit({data})"
    script.run(f"model = {call}")
    for j, term in smooths.items():
        term["knots"] = script.peek(f"model.terms[{j}].spline_transformer_.bsplines_[0].t")
        term["constraint"] = "none"
    script.reply["terms"] = script.terms
    script.predictions("model.predict(X{})")
    if "weights" in problem and script.peek("w.min() == 0"):
        script.without(
            "doubled_entries",
            "with a zero weight, the solver for a singular system doubles its off-diagonal entries",
            _PATCHED.format("optimizers.X_T_W_X_plus_D_T_D", _UPPER_TRIANGLE, call),
        )
    script.without(
        "absolute_rank",
        "a column is silently dropped if its pivot is below 2⁻²⁶, whatever its units",
        _PATCHED.format("utils.EPSILON", 1e-12, call),
    )
    if family == "gaussian":
        script.another_way("second_fit", f"GAM({terms}).fit(2 * X, y).fit({data}).predict(X)")
    if family == "gamma":  # its EDF takes the observed information, and its scale is Fletcher's
        return
    script.report(
        edf="model.results_.edof",
        gcv="model.results_.generalized_cross_validation_score",
        scale="model.results_.scale",
        standard_errors="np.sqrt((model.model_matrix_ @ model.results_.covariance"
        " * model.model_matrix_).sum(axis=1))",
    )
    if len(smooths) == len(script.terms):  # any other term may take the intercept's share
        script.report(term_edf=f"[term.edof_.sum() for term in model.terms[:{len(smooths)}]]")
    script.without(
        "dropped_variance",
        "a coefficient that is fixed at 0 is given the variance 2⁻²⁶",
        _NO_DROPPED_VARIANCE,
    )
    script.without(
        "statistics_ridge",
        "the EDF and the covariance, but not the fit, have a ridge of 2⁻²⁶",
        _PATCHED.format("optimizers.EPSILON", 0, call),
    )
