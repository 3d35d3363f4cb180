"""Approximate tests. All of them treat λ as given, though it was usually chosen from the data."""

import math
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from exactgam.engines.tails import chi_squared_tail
from exactgam.errors import InputError

if TYPE_CHECKING:
    from exactgam.engines.estimator.fitted import Fitted


class FTest(NamedTuple):
    """An F statistic on `df` and `residual_df` degrees of freedom.

    Where the family fixes the scale, `residual_df` is None and `df` times the statistic is χ².
    """

    statistic: float
    df: float
    residual_df: float | None
    p_value: float


def f_test(fall: float, df: float, scale: float, residual_df: float | None) -> FTest:
    """The test of a fall in deviance, or of a Wald statistic at scale 1."""
    return FTest(
        fall / df / scale, df, residual_df, chi_squared_tail(fall / scale, df, residual_df)
    )


def compare(small: "Fitted", large: "Fitted") -> FTest:
    """The test of a model against a larger one that contains it."""
    a, b = small.statistics, large.statistics
    laws = {(fitted.model.family, fitted.model.link) for fitted in (small, large)}
    same = math.isclose(a.mean, b.mean, abs_tol=1e-9 * math.sqrt(b.scale or 0))
    if len(laws) > 1 or a.n != b.n or not same:
        raise InputError("the two models must have the same family, link, response and weights")
    if small.model.family_parameter != large.model.family_parameter:
        raise InputError(
            "deviances compare only at one value of the family's parameter: "
            "fit the smaller model with the family_parameter_ of the larger"
        )
    if b.edf <= a.edf + 1e-9:
        found = f"it has {b.edf:.6g} against {a.edf:.6g}"
        raise InputError(f"the second model must have the greater EDF; {found}")
    if not b.scale:
        raise InputError("the larger model fits exactly, so there is no variance to test with")
    return f_test(a.deviance - b.deviance, b.edf - a.edf, b.scale, large.test_df)


class Variance(NamedTuple):
    """A variance component, its square root, and an interval for that."""

    name: str
    variance: float
    sd: float
    low: float
    high: float


def _lambda_names(fitted: "Fitted") -> list[str]:
    """Each λ is named after its terms, with its level and its place among their penalties."""
    from exactgam.engines.estimator.inference.details import Place

    owners: dict[int, dict[int, str]] = {}
    penalties = fitted.model.penalties
    for j, term in enumerate(fitted.model.terms):
        count, own = len(term.term_penalties), [p for p in penalties if p.term == j]
        apart = len({placed.lambda_index for placed in own}) > count
        for k, placed in enumerate(own):
            label = fitted.label(Place(j, placed.copy if apart else None))
            name = label + f" {k % count + 1}" * (count > 1)
            owners.setdefault(placed.lambda_index, {}).setdefault(j, name)
    return [" and ".join(names.values()) for names in owners.values()]


def variance_components(fitted: "Fitted", level: float) -> list[Variance]:
    """scale/λ for each λ, and then the scale. The intervals are normal in the logarithm."""
    model, correction = fitted.model, fitted.details.correction
    scale = fitted.statistics.scale
    names, lambdas = [*_lambda_names(fitted), "scale"], [*map(float, model.lambdas), 1.0]
    errors = correction.variance_errors if correction else [None] * len(names)
    with np.errstate(all="ignore"):
        variances = np.float64(math.nan if scale is None else scale) / np.array(lambdas)
        reach = np.exp(NormalDist().inv_cdf((1 + level) / 2) * np.array(errors, np.float64) / 2)
        sds = np.sqrt(variances)
        found = list(map(Variance, names, variances, sds, sds / reach, sds * reach))
    return found[:-1] if model.distribution.known_scale else found
