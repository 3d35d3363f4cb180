"""An O(n) smoothing spline in a saved model."""

import math

import numpy as np

from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.storage import SavedSpline, pack, unpack
from exactgam.engines.predictor import Predictor
from exactgam.engines.smoothing_spline.fitting import SplinePredictor
from exactgam.engines.smoothing_spline.posterior import Posterior
from exactgam.engines.smoothing_spline.smoother import Curve, difference
from exactgam.errors import InputError
from exactgam.terms import Natural


def record(fitted: Fitted) -> dict[str, object]:
    """The keys of a `SavedSpline`."""
    spline, predictor, correction = fitted.spline, fitted.predictor, fitted.details.correction
    assert spline and spline.term is not None and isinstance(predictor, SplinePredictor)
    curve, moves = predictor.curves[spline.term], correction and correction.spline
    return {
        "term": spline.term,
        "mean": predictor.means[spline.term],
        "x": pack(spline.x),
        "curve": pack(np.array([spline.weights, spline.counts, curve.values, curve.slopes])),
        "columns": pack(spline.columns),
        "moves": pack(np.zeros(0) if moves is None else moves),
    }


def restore(own: SavedSpline, dense: Predictor, columns: int) -> tuple[Posterior, Predictor]:
    """The spline, whose covariance's root has so many `columns`, and the whole predictor."""
    x, term = unpack(own.x, -1), dense.model.terms[own.term]
    weights, counts, values, slopes = to_double(unpack(own.curve, 4, x.shape[0]))
    sound = (difference(x[1:], x[:-1]) > 0).all() and (weights >= 0).all() and (counts > 0).all()
    plain = isinstance(term, Natural) and own.term >= 0 and 0 < term.lambdas[0] <= math.inf
    if not (sound and plain and np.count_nonzero(weights) > 2):
        raise InputError("its knots, weights or λ are not those of a spline")
    smoothed = to_double(unpack(own.columns, 1 + columns, len(weights)))
    spline = Posterior(own.term, x, weights, counts, float(term.lambdas[0]), smoothed)
    curves, means = {own.term: Curve(x, values, slopes)}, {own.term: own.mean}
    return spline, SplinePredictor(**vars(dense), curves=curves, means=means)
