"""The certificate of an estimator's O(n) smoothing spline, for the very values that it gives."""

from typing import cast

from exactgam.engines.certificate import Bounds
from exactgam.engines.certificate.spline import Reported
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.inference import effects
from exactgam.engines.smoothing_spline import fitting
from exactgam.engines.smoothing_spline.fitting import SplineFit, SplinePredictor


def certificate(solved: SplineFit, fitted: Fitted, table: Table) -> Bounds | str:
    """With no offset, a prediction is the curve plus a constant, which is bounded too."""

    def reported() -> Reported:
        rows = Table(table.on("cpu", 0).columns, table.size)  # It has no dropped rows to pad.
        band = effects.linear_band(fitted, rows, effects.Coverage())
        predictor = cast(SplinePredictor, fitted.predictor)
        curve = None if fitted.model.offset else (predictor.curves[0], predictor.response.y_origin)
        objective = solved.deviance + solved.outcome.penalty
        return Reported(band.estimate, objective, solved.edf, band.standard_error, None, curve)

    return fitting.certificate(solved.model, solved.sweeps.rows, solved.sweeps.splines, reported)
