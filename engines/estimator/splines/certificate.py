"""The certificate of an estimator's O(n) smoothing spline, for the very values that it gives."""

from typing import cast

import numpy as np

from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.certificate import Bounds
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.inference import effects
from exactgam.engines.smoothing_spline import fitting
from exactgam.engines.smoothing_spline.certificate.proof import Reported
from exactgam.engines.smoothing_spline.fitting import SplineFit, SplinePredictor


def certificate(solved: SplineFit, fitted: Fitted, table: Table) -> Bounds | str:
    """With no offset, a prediction is the curve plus a constant, which is bounded too."""

    def reported() -> Reported:
        # The rows are read in the order of x, which is quicker and changes no bit.
        order = np.argsort(solved.sweeps.splines[0].knots.index)
        columns = {name: own[order] for name, own in table.on("cpu", 0).columns.items()}
        band = effects.linear_band(fitted, Table(columns, table.size), effects.Coverage())
        values, errors = np.empty((2, table.size))
        values[order], errors[order] = band.estimate, band.standard_error
        predictor = cast(SplinePredictor, fitted.predictor)
        # A lone spline keeps its own straight line. Any dense part would be outside the bound.
        more = fitted.model.offset or to_double(predictor.coefficients).any()
        curve = None if more else (predictor.curves[0], predictor.response.y_origin)
        objective = solved.deviance + solved.outcome.penalty
        return Reported(values, objective, solved.edf, errors, None, curve)

    return fitting.certificate(solved.model, solved.sweeps.rows, solved.sweeps.splines, reported)
