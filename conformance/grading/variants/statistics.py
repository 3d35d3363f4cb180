"""Variants with the right minimiser, from which something else is read off."""

from dataclasses import replace
from typing import Any

from flint import arb, fmpq

from exactgam.conformance.grading.exact import Variant
from exactgam.conformance.grading.reread import Formula, as_it_was, value_of
from exactgam.conformance.grading.scales import LEAST_RESIDUAL_DF
from exactgam.reference.arithmetic.linalg import Scalar, inner, take
from exactgam.reference.fits.fit import Fit
from exactgam.reference.fits.inference import unscaled_covariance
from exactgam.reference.selection.criteria import criteria_of

_GAMMA = fmpq(14, 10)
_ILL_CONDITIONED = ("large_lambda", "tiny_lambda", "near_ties", "near_concurvity", "shifted_y")


def _variant(name: str, summary: str, **formulas: Formula) -> Variant:
    """A variant that gives some result keys other formulas."""
    return Variant(
        name,
        summary,
        formulas=formulas,
        shows_in=_shown(set(formulas)),
        mimicked_in=_ILL_CONDITIONED,
    )


def _shown(keys: set[str]) -> tuple[str, ...]:
    follows = {"scale": "standard_errors", "log_likelihood": "aic"}
    return (*keys, *(follows[key] for key in keys & set(follows)))


def _over(value: Scalar, df: Scalar | None, power: int = 1) -> Scalar | None:
    return None if df is None or abs(df) < LEAST_RESIDUAL_DF else value / df**power


def _prior(fit: Fit) -> list[fmpq]:
    return fit.data.design.column(fit.data.problem.weights, 1)


def _squares(fit: Fit, values: list[Scalar | None]) -> Scalar:
    response = fit.data.design.column(fit.data.problem.response, 0)
    return sum((y - f) * (y - f) for y, f in zip(response, values, strict=True) if f is not None)


def _gcv_of(fit: Fit, values: list[Scalar | None]) -> Scalar | None:
    """With no weights in the sum, every row counts."""
    rows = fit.data.design.rows
    return _over(rows * _squares(fit, values), rows - fit.edf, 2)


def _gcv_of_predictor(fit: Fit) -> Scalar | None:
    """Under the identity link this would be `gcv_unweighted`, so there it changes nothing."""
    identity = fit.data.problem.link == "identity"
    return fit.gcv if identity else _gcv_of(fit, fit.predictor(fit.data.design))


def _observed_edf(fit: Fit) -> Scalar:
    return inner(criteria_of(as_it_was(fit)).inverse, fit.gram)


def _reml_without_constant(fit: Fit) -> Scalar | None:
    criteria, reml = criteria_of(as_it_was(fit)), value_of(fit, "reml")
    if reml is None:
        return None
    return reml + criteria.prior.nullity * (2 * arb.pi() * criteria.scale("reml")).log() / 2


def _dispersion(formula: Formula) -> Formula:
    """A formula for the scale, which leaves a known or undetermined one alone."""
    return lambda f: (
        f.scale if f.scale is None or f.data.problem.distribution.known_scale else formula(f)
    )


def _normal(power: int) -> Formula:
    """The Gaussian log-likelihood at the variances scale/wᵖᵒʷᵉʳ."""

    def formula(fit: Any) -> Any:
        if not fit.data.problem.least_squares or fit.scale is None or not fit.scale > 0:
            return fit.log_likelihood
        rows = [(w, r) for w, r in zip(_prior(fit), fit.pearson, strict=True) if w]
        logs = sum((2 * arb.pi() * fit.scale / w**power).log() for w, _ in rows)
        return -(logs + sum(r * w ** (power - 1) for w, r in rows) / fit.scale) / 2

    return formula


def _frequentist(fit: Fit) -> Any:
    variances = fit.data.design.variances(unscaled_covariance(fit, "frequentist"))
    return fit.errors(fit.fitted, variances)


def _own_smoothers(fit: Fit) -> Scalar:
    """1 + Σ(tr Sⱼ − 1), where Sⱼ fits term j and the intercept alone."""
    first = [0] * fit.data.design.intercept
    blocks = [first + share for share in fit.system.shares]
    traces = (inner(take(fit.hessian, k, k).inv(), take(fit.gram, k, k)) for k in blocks if k)
    return sum((trace - len(first) for trace in traces), len(first))


def _mean(values: list[Scalar | None], weights: list[fmpq]) -> Scalar:
    pairs = zip(values, weights, strict=True)
    return sum(w * v for v, w in pairs if v is not None) / sum(weights)


def _less(values: list[Scalar | None], shift: Scalar) -> list[Scalar | None]:
    return [None if value is None else value - shift for value in values]


def _weighted_shifts(fit: Fit) -> list[Scalar]:
    values = (fit.data.component(j, fit.theta) for j in fit.terms)
    return [_mean(v, _prior(fit)) * int(c) for v, c in zip(values, fit.data.centred, strict=True)]


def _recentred(fit: Fit) -> Any:
    if not (new := fit.data.new):
        return None
    parts = (fit.data.component(j, fit.theta, new) for j in fit.terms if fit.data.centred[j])
    shift = sum(_mean(values, [fmpq(1)] * new.rows) for values in parts)
    return [None if eta is None else fit.mean(eta) for eta in _less(fit.predictor(new), shift)]


def _by_first_column(fit: Fit) -> Any:
    x = next(iter(fit.data.problem.data.values()))
    return [fit.fitted[row] for row in sorted(range(len(x)), key=x.__getitem__)]


VARIANTS = (
    _variant(
        "sorted_rows",
        "the fitted values are listed in order of x, which the adapter should undo",
        fitted=_by_first_column,
    ),
    _variant(
        "linear_predictor",
        "the linear predictor is returned for the mean, which the adapter should undo",
        fitted=lambda f: f.predictor(f.data.design),
        predicted=lambda f: f.data.new and f.predictor(f.data.new),
    ),
    _variant(
        "recentred_prediction",
        "terms are centred again on the rows of each prediction",
        predicted=_recentred,
    ),
    _variant(
        "weighted_centring",
        "terms are centred by their weighted mean",
        components=lambda f: list(map(_less, f.components, _weighted_shifts(f))),
        intercept=lambda f: None if f.intercept is None else f.intercept + sum(_weighted_shifts(f)),
    ),
    replace(
        _variant(
            "edf_without_intercept", "the EDF leaves out the intercept", edf=lambda f: f.edf - 1
        ),
        # A solver that drops a straight line in an x far from 0 also loses exactly 1.
        mimicked_in=(*_ILL_CONDITIONED, "shifted_x", "scaled_x"),
    ),
    _variant("edf_of_variance", "the EDF is tr(S²)", edf=lambda f: f.variance_trace),
    _variant("edf_upper", "the EDF is tr(2S − S²)", edf=lambda f: 2 * f.edf - f.variance_trace),
    _variant(
        "edf_sum_of_smoothers", "the EDF adds up each term's own smoother", edf=_own_smoothers
    ),
    _variant(
        "edf_observed_hessian",
        "the EDF is tr(H⁻¹G) with the observed weights in H, and the Fisher weights in G",
        edf=_observed_edf,
    ),
    _variant(
        "reml_without_constant",
        "REML leaves out the term −(Mp/2)·log 2πφ",
        reml=_reml_without_constant,
    ),
    _variant(
        "gcv_gamma_1.4",
        "GCV and UBRE count the EDF 1.4 times",
        gcv=lambda f: _over(f.data.n * f.rss, f.data.n - _GAMMA * f.edf, 2),
        ubre=lambda f: (f.rss + 2 * _GAMMA * f.edf) / f.data.n - 1,
    ),
    _variant(
        "gcv_cubed",
        "GCV is scale/(1 − EDF/n)², so that n − EDF comes in cubed",
        gcv=lambda f: _over(f.data.n**2 * f.rss, f.residual_df, 3),
    ),
    _variant(
        "gcv_unweighted",
        "GCV takes the unweighted squared residuals for the deviance",
        gcv=lambda f: _gcv_of(f, f.fitted),
    ),
    _variant(
        "gcv_linear_predictor",
        "GCV compares y with the linear predictor",
        gcv=_gcv_of_predictor,
    ),
    _variant("ubre_keeps_scale", "UBRE does not take away the scale", ubre=lambda f: f.ubre + 1),
    replace(
        _variant(
            "ubre_adds_scale",
            "UBRE adds twice the scale for taking it away",
            ubre=lambda f: f.ubre + 3,
        ),
        replaces="ubre_keeps_scale",
    ),
    _variant(
        "frequency_weights",
        "the scale counts Σw rows",
        scale=_dispersion(lambda f: _over(f.scale * f.residual_df, sum(_prior(f)) - f.edf)),
    ),
    _variant(
        "scale_over_n",
        "the scale divides by n, not by n − EDF",
        scale=_dispersion(lambda f: f.scale * f.residual_df / f.data.n),
    ),
    _variant(
        "scale_rooted",
        "the scale is a standard deviation, not a variance",
        scale=_dispersion(lambda f: arb(f.scale).nonnegative_part().sqrt()),
    ),
    _variant(
        "frequentist_covariance",
        "the covariance is scale·H⁻¹GH⁻¹",
        standard_errors=_frequentist,
    ),
    _variant(
        "likelihood_at_scale",
        "the log-likelihood takes the variance rss/(n − EDF), not rss/n",
        log_likelihood=_normal(1),
    ),
    replace(
        _variant(
            "likelihood_sd_over_weight",
            "the log-likelihood divides the standard deviation, not the variance, by the weight",
            log_likelihood=_normal(2),
        ),
        replaces="likelihood_at_scale",
    ),
    _variant(
        "aic_without_scale",
        "AIC does not count the scale as a parameter",
        aic=lambda f: None if f.aic is None else 2 * (f.edf - f.log_likelihood),
    ),
)
