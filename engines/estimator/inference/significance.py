"""Approximate tests. All of them treat λ as given, though it was usually chosen from the data."""

import math
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.estimator.inference.identify import centred_gram
from exactgam.engines.fitting import Fit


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
    from scipy.special import chdtrc, fdtrc

    statistic = fall / df / scale
    size = max(statistic, 0.0)
    tail = chdtrc(df, size * df) if residual_df is None else fdtrc(df, residual_df, size)
    return FTest(statistic, df, residual_df, float(tail))


def wald(fit: Fit, term: int, root: Floats, edf: float) -> tuple[float, int]:
    """fᵀV⁻f at scale 1 for a term's values f on the rows, and the rank at which V is inverted.

    For a smooth, V is the Bayesian covariance, cut to the rank tr(2F − F²) rounded up. A term that
    is penalised in every direction has no null space for that to rest on: its V is the frequentist
    covariance at full rank, which makes the test that of the same columns without their penalty.
    """
    own, system = fit.objective.coordinates.columns[term], fit.system
    theta, spread = to_double(fit.solution.theta)[own], root[own]
    if not len(theta) or not (system.penalty[own].any() or edf > 0.5):
        return 0.0, 0
    if system.penalty[own].all():
        inverse = spread @ root.T
        spread = _square_root(inverse @ to_double(fit.objective.quadratic.gram) @ inverse.T).T
        rank = len(theta)
    else:
        shrunk = system.shrunk[own]
        rank = max(math.ceil(edf + shrunk[:, own].trace() - (shrunk**2).sum() - 0.05), 1)
    values = _square_root(centred_gram(fit, term))
    vectors, sizes, _ = np.linalg.svd(values @ spread, full_matrices=False)
    rank = min(rank, int((sizes > 1e-6 * sizes[0]).sum()))
    scores = (values @ theta) @ vectors[:, :rank] / sizes[:rank]
    return float(scores @ scores), rank


def _square_root(gram: Floats) -> Floats:
    """R with RᵀR = a semi-definite matrix."""
    values, vectors = np.linalg.eigh(gram)
    return np.asarray(np.sqrt(np.maximum(values, 0))[:, None] * vectors.T)
