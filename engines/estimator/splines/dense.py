"""A fit with an O(n) smoothing spline, restated with every knot in its layout."""

from dataclasses import replace

import numpy as np

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.blocked.roots import dense
from exactgam.engines.arithmetic.double_double import concatenate, to_double
from exactgam.engines.design.blocks import Block
from exactgam.engines.design.layout import Layout
from exactgam.engines.estimator.data.table import table_of
from exactgam.engines.estimator.fitted import Fitted
from exactgam.engines.estimator.inference import effects
from exactgam.engines.estimator.splines.bands import Spread
from exactgam.engines.estimator.splines.routing import with_knots
from exactgam.engines.predictor import Predictor
from exactgam.engines.smoothing_spline.fitting import whole


def densely(fitted: Fitted, purpose: str) -> Fitted:
    """The same function and coefficients, with no covariance. Too many knots are refused."""
    spline = fitted.spline
    assert spline and spline.term is not None
    j = spline.term
    old, model = fitted.predictor, with_knots(fitted.model, j, spline.x, purpose)
    stored = {key: own for key, own in old.layout.stored.items() if key.split(".")[0] != str(j)}
    layout, own = Layout(model, old.layout.origins, stored), old.layout.columns[j]
    table, block = table_of({model.terms[j].inputs[0]: to_double(spline.x)}), Block(layout.bases[j])
    bare = Predictor(model, layout, old.response, np.zeros(layout.size), np.zeros(layout.size))
    rows = effects.term_design(replace(fitted, predictor=bare), j, table)
    means = whole(rows.rows).products(rows.reader, spline.shares, None, False)[0].hi
    raw = to_double(block.to_raw @ (block.from_declared @ fitted.details.coefficients[j]))
    coefficients, centres = (
        to_double(concatenate([rest[: own.start], new, rest[own.stop :]]))
        for rest, new in ((old.coefficients, raw), (old.centres, means))
    )
    restated = replace(bare, coefficients=coefficients, centres=centres)
    coefficients[0] += old.intercept - restated.intercept
    return replace(fitted, predictor=restated, spline=None)


def with_spline(fitted: Fitted, parts: list[Floats], corrected: bool) -> list[Floats]:
    """The root of the covariance of `coef_`, from its `parts` with the straight line alone."""
    spline = fitted.spline
    assert spline and spline.term is not None
    j = spline.term
    with_knots(fitted.model, j, spline.x, "covariance")  # It refuses too many.
    x, own = to_double(spline.x), fitted.predictor.layout.columns[j]
    design = effects.term_design(fitted, j, table_of({fitted.model.terms[j].inputs[0]: x}))
    root = dense(effects.covariance_root(fitted, corrected)[own])
    values = Spread(fitted, design, root, corrected).loadings()
    parts = [np.pad(part, ((0, 0), (0, values.shape[1] - part.shape[1]))) for part in parts]
    # The line is centred already, so this mean is the curvature's, and goes to the intercept.
    mean = spline.shares @ values
    return [parts[0] + mean, *parts[1 : j + 1], values - mean, *parts[j + 2 :]]
