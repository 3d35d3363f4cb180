"""Inference at fixed λ, on a fit of any family at its Fisher weights.

The arithmetic is exact or enclosed. The statistics are approximate in the usual way: they ignore
that λ was chosen, and take normal and F laws for ones that only resemble them.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Literal

from flint import arb, fmpq, fmpq_mat

from exactgam.errors import InputError
from exactgam.reference.arithmetic.balls import at_most, sqrt
from exactgam.reference.arithmetic.linalg import (
    Matrix,
    Scalar,
    generalised_inverse,
    identity,
    sparse,
    take,
    total,
    vstack,
)
from exactgam.reference.arithmetic.tails import ratio_tail
from exactgam.reference.fits.fit import Fit
from exactgam.reference.model.design import Design
from exactgam.reference.model.normal_equations import System
from exactgam.result import Value
from exactgam.values.numbers import to_fmpq

View = Literal["bayesian", "frequentist"]


@dataclass(frozen=True)
class Band:
    """estimate ± z·standard error at each row, on the scale of the linear predictor."""

    estimate: list[Value]
    standard_error: list[Value]
    low: list[Value]
    high: list[Value]


@dataclass(frozen=True)
class Inference:
    """What a fit says of its own uncertainty, in one view: scale·H⁻¹ or scale·H⁻¹GH⁻¹.

    `covariance` and `coefficient_errors` list the intercept, if any, and then the declared
    coefficients term by term. `components` are the terms' bands at the training rows. An entry
    that the problem does not determine is None, as is all that needs the scale when n = EDF.
    """

    covariance: list[list[Value]]
    coefficient_errors: list[Value]
    fitted: Band
    predicted: Band | None
    components: list[Band]
    leverages: list[Value]
    loocv: Value


@dataclass(frozen=True)
class FTest:
    """The fall in deviance per degree of freedom, over the larger model's scale.

    `df` is the rise in EDF. With a known scale `residual_df` is None, and `p_value` refers the
    fall in deviance to χ² on `df`.
    """

    statistic: Value
    df: Value
    residual_df: Value
    p_value: Value


@dataclass(frozen=True)
class Risk:
    """The errors of a Gaussian fit when y has the mean μ and the variances σ²/w.

    `bias` and `variance` are those of each fitted value. The rest are Σw(·)/n over the rows:
    `prediction_risk` = σ² + `squared_bias` + `mean_variance` is the expected squared error on new
    responses at the same rows, and `training_error` the expected rss/n.
    """

    bias: list[Value]
    variance: list[Value]
    squared_bias: Value
    mean_variance: Value
    prediction_risk: Value
    training_error: Value


def unscaled_covariance(fit: Fit, view: View) -> Matrix:
    """H⁻¹ or H⁻¹GH⁻¹, on all the working coefficients."""
    if view not in ("bayesian", "frequentist"):
        raise InputError(f"the view must be bayesian or frequentist, not {view!r:.40}")
    covariance = fit.inverse if view == "bayesian" else fit.influence * fit.inverse
    return fit.system.solvable.expand(covariance)


def declared_rows(system: System) -> fmpq_mat:
    """The map from working coefficients to the intercept, if any, and the declared ones."""
    data, size, terms = system.data, system.design.size, range(len(system.data.spaces))
    parts = [system.declared(j, identity(size)) for j in terms]
    if data.problem.intercept:
        parts.insert(0, sum(map(data.centring, terms), sparse(1, size, [(0, 0, 1)])))
    return vstack(parts)


def coefficient_covariance(fit: Fit, view: View) -> list[list[Scalar | None]]:
    """The covariance of the intercept, if any, and the declared coefficients."""
    read, system = declared_rows(fit.system), fit.system
    defined = [True] * system.design.intercept
    defined += [space.declares_coefficients for space in fit.data.spaces for _ in range(space.size)]
    moved = (declared_rows(system.rounded) * system.kernel).tolist()
    known = [
        fit.scale is not None and d and not any(r) for d, r in zip(defined, moved, strict=True)
    ]
    rows = (fit.kind(read) * unscaled_covariance(fit, view) * fit.kind(read.transpose())).tolist()
    return [
        [fit.scale * v if known[i] and known[j] else None for j, v in enumerate(row)]
        for i, row in enumerate(rows)
    ]


def band(fit: Fit, estimates: list[Scalar | None], variances: list[Scalar], z: arb) -> Band:
    """The band about estimates with these unscaled variances."""
    errors = fit.errors(estimates, variances)
    low, high = (
        [None if e is None else v + sign * z * e for v, e in zip(estimates, errors, strict=True)]
        for sign in (-1, 1)
    )
    return Band(estimates, errors, low, high)


def component_variances(fit: Fit, term: int, covariance: Matrix, at: Design) -> list[Scalar]:
    """The variance of (x − m)ᵀθ over a term's block, m being its centring."""
    block, kind = fit.data.design.blocks[term], fit.kind
    mean = kind(fit.data.centring(term))
    pull = covariance * mean.transpose()
    own = at.only(term).variances(take(covariance, block, block))
    shared = (mean * pull)[0, 0]
    return [v - 2 * c + shared for v, c in zip(own, at.term_times(term, pull), strict=True)]


def leverages(fit: Fit) -> list[Scalar]:
    """The diagonal of the smoother: wᵢxᵢᵀH⁻¹xᵢ, which sums to the EDF."""
    variances = fit.data.design.variances(unscaled_covariance(fit, "bayesian"))
    return [fmpq(0) if w == 0 else w * v for w, v in zip(fit.weights, variances, strict=True)]


def has_free_row(fit: Fit) -> bool:
    """Whether the unpenalised functions can move one row alone, which gives it a leverage of 1."""
    if not fit.system.spares_only_exact:
        return fit.system.saturated
    data, span = fit.data.rounded, fit.system.free.lift(fit.system.unpenalised)
    inverse = span * generalised_inverse(span.transpose() * data.gram * span) * span.transpose()
    weights = data.design.column(data.problem.weights, 1)
    return any(w * v == 1 for w, v in zip(weights, data.design.variances(inverse), strict=True))


def loocv(fit: Fit, hats: list[Scalar]) -> Scalar | None:
    """Σ rᵢ²/(1 − hᵢ)²/n for the Pearson residuals r; None if a row cannot be left out.

    For a Gaussian fit this equals refitting n times, with the same knots and λ. For another
    family it takes one step of Fisher scoring in place of each refit.
    """
    if not all(hat < 1 for hat in hats) and has_free_row(fit):
        return None
    terms = [r / ((1 - h) * (1 - h)) for r, h in zip(fit.pearson, hats, strict=True)]
    return total(terms, fit.kind) / fit.data.n


def infer(fit: Fit, view: View, level: Fraction) -> Inference:
    """Covariances, bands that each cover with probability `level`, and leave-one-out CV."""
    if not 0 < level < 1:
        raise InputError(f"the level must lie between 0 and 1, not {level}")
    data, new, covariance = fit.data, fit.data.new, unscaled_covariance(fit, view)
    banded = partial(band, fit, z=arb(2).sqrt() * arb(to_fmpq(level)).erfinv())
    coefficients, hats = coefficient_covariance(fit, view), leverages(fit)
    diagonal = (row[i] for i, row in enumerate(coefficients))
    return Inference(
        covariance=coefficients,
        coefficient_errors=[None if v is None else sqrt(v) for v in diagonal],
        fitted=banded(fit.predictor(data.design), data.design.variances(covariance)),
        predicted=banded(fit.predictor(new), new.variances(covariance)) if new else None,
        components=[
            banded(values, component_variances(fit, j, covariance, data.design))
            for j, values in enumerate(fit.components)
        ],
        leverages=hats,
        loocv=loocv(fit, hats),
    )


def compare(smaller: Fit, larger: Fit) -> FTest:
    """The approximate test of a model against a larger one, on the same response."""
    df, fall = larger.edf - smaller.edf, smaller.rss - larger.rss
    if at_most(df, 0):
        raise InputError("the second model must have the greater EDF")
    if larger.scale is None or larger.scale == 0:
        raise InputError("the larger model fits exactly, so it leaves no variance to test against")
    statistic = fall / df / larger.scale
    rest = None if larger.data.problem.distribution.known_scale else larger.residual_df
    p_value = fmpq(1) if statistic <= 0 else ratio_tail(fall / larger.scale, df, rest)
    return FTest(statistic, df, rest, p_value)


def assess(fit: Fit, variance: fmpq) -> Risk:
    """The risk of a Gaussian smoother, from its fit to the true mean."""
    data, fitted = fit.data, fit.fitted
    means = data.design.column(data.problem.response, 0)
    spreads = data.design.variances(unscaled_covariance(fit, "frequentist"))
    squared_bias, mean_variance = fit.rss / data.n, variance * fit.variance_trace / data.n
    risk = variance + squared_bias + mean_variance
    return Risk(
        bias=[None if f is None else f - mean for f, mean in zip(fitted, means, strict=True)],
        variance=[
            None if f is None else variance * v for f, v in zip(fitted, spreads, strict=True)
        ],
        squared_bias=squared_bias,
        mean_variance=mean_variance,
        prediction_risk=risk,
        training_error=risk - 2 * variance * fit.edf / data.n,
    )
