"""The fit file of an `exactgam.GAM`, in the engine's working coordinates."""

import math
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from exactgam.auditing.basis import MOST_REFERENCE_KNOTS
from exactgam.auditing.libraries.python_models import Content
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.design.coordinates import Coordinates
from exactgam.engines.design.layout import TermBasis
from exactgam.engines.estimator.analysis import Analysis
from exactgam.engines.estimator.inference import effects
from exactgam.engines.estimator.results import Data
from exactgam.errors import InputError
from exactgam.terms import BaseTerm

_CRITERIA = {"gcv": "gcv", "gcv_per_term": "gcv", "ubre": "ubre", "reml": "reml", "ml": "ml"}


def _definition(term: BaseTerm, basis: TermBasis) -> Content | None:
    """The term, if the reference can check it by itself on a sample of the rows."""
    knots = len(getattr(term, "knots", None) or ())
    if not (basis.absorbed and basis.penalties and 0 < knots <= MOST_REFERENCE_KNOTS) or term.by:
        return None
    return term.model_dump(by_alias=True, exclude_unset=True) | {"basis": dict(term)["basis"]}


def record(
    gam: object, X: object, y: ArrayLike | None, weights: ArrayLike | None, offset: ArrayLike | None
) -> Content:
    """The content of a fit file, for a `GAM` and the arguments that its `fit` was given."""
    if not isinstance(gam, Analysis):
        raise InputError(f"of exactgam's models the audit takes GAM, not {type(gam).__name__}")
    if X is None:
        raise InputError("pass the arguments that fit() was given")
    fitted = gam._result.densely("the audit")
    model = fitted.model
    if any(getattr(term, "shape", None) for term in model.terms):
        raise InputError("it has a shape constraint, and the audit takes none")
    table = gam._observed(cast(Data, X), y, weights, offset)
    if table.size != (count := fitted.statistics.rows or table.size):
        raise InputError(f"the model was fitted to {count} rows: pass those rows")
    layout, lambdas = fitted.predictor.layout, np.array(model.lambdas, float)
    coordinates, raw = Coordinates(model, layout), to_double(fitted.predictor.coefficients)
    # An infinite λ holds its coordinates at zero.
    free = ~coordinates.penalties[lambdas == math.inf].any(0)
    columns, theta = (
        [np.ones((table.size, 1))][: model.intercept],
        [[gam.intercept_]][: model.intercept],
    )
    terms: list[Content] = [{"label": "intercept", "first": 0, "size": 1}][: model.intercept]
    for j, (block, own) in enumerate(zip(coordinates.blocks, coordinates.columns, strict=True)):
        to_raw = (block.to_raw @ np.eye(block.size))[:, free[own]]
        if size := to_raw.shape[1]:
            place = {"label": fitted.labels[j], "first": int(free[: own.start].sum()), "size": size}
            variables = model.terms[j].numeric_inputs
            terms.append(
                place
                | {
                    "variables": variables,
                    "definition": _definition(model.terms[j], layout.bases[j]),
                }
            )
            columns.append(effects.term_design(fitted, j, table) @ to_raw)
            lengths = np.linalg.norm(to_raw, axis=0)
            scaled = np.linalg.lstsq(to_raw / lengths, raw[layout.columns[j]], rcond=None)[0]
            theta.append(scaled / lengths)
    choice = fitted.statistics.choice
    judged = choice and not (choice.df or choice.targets) and choice.criterion in _CRITERIA
    penalties = []
    for k, (diagonal, lam) in enumerate(zip(coordinates.penalties[:, free], lambdas, strict=True)):
        if lam < math.inf and len(weighted := np.flatnonzero(diagonal)):
            matrix = np.diag(diagonal[weighted[0] : weighted[-1] + 1])
            penalties.append({"first": int(weighted[0]), "matrix": matrix, "lambda": lam})
            if choice and k not in choice.fixed | coordinates.tied:
                penalties[-1]["chosen"] = "all" if choice.criterion == "gcv" else str(k)
    data = {name: np.asarray(table.exact(name, model), float) for name in model.numeric_inputs}
    band = effects.mean_band(gam._result, table, effects.Coverage(0.95, False, False))
    parameter = model.family_parameter
    return {
        "library": "exactgam",
        "description": gam._formula.text if gam._formula else "",
        "family": model.family,
        "link": model.link,
        "family_parameter": parameter and float(parameter),
        "response": data[model.response],
        "weights": data.get(model.weights or ""),
        "offset": data.get(model.offset or ""),
        "design": np.hstack(columns),
        "data": data,
        "terms": terms,
        "penalties": penalties,
        "criterion": _CRITERIA[choice.criterion] if choice and judged else None,
        "gamma": choice.gamma if choice else 1,
        "answers": {
            "coefficients": np.concatenate(theta),
            "fitted": band.estimate,
            "standard_errors": band.standard_error,
            "edf": fitted.statistics.edf,
            "scale": fitted.statistics.scale,
        },
    }
