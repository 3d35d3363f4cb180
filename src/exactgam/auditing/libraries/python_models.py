"""Fit files for the models of pyGAM, statsmodels, generalized-additive-models, gamrs and glum.

This file needs only NumPy and the model's own library, so it can be copied or used by an adapter.
The libraries ship no types, which is why their models are `Any`.
"""

from __future__ import annotations

import copy
import json
import sys
from typing import Any

import numpy as np

Content = dict[str, Any]

# The libraries' own names, where exactgam has others.
_FAMILIES = {
    "normal": "gaussian",
    "bernoulli": "binomial",
    "inv_gauss": "inverse_gaussian",
    "inversegaussian": "inverse_gaussian",
    "negativebinomial": "negative_binomial",
}
_LINKS = {"inv_squared": "inverse_square", "inversesquared": "inverse_square"}


class CannotAudit(ValueError):
    """The model is not one that a fit file can state."""


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise CannotAudit(reason)


def _same_rows(count: int, X: Any, y: Any) -> None:
    _require(len(X) == len(y) == count, f"the model was fitted to {count} rows: pass those rows")


def _dense(matrix: Any) -> Any:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, float)


def _term(label: str, first: int, size: int, *variables: str, **more: Any) -> Content:
    return {"label": label, "first": int(first), "size": int(size), "variables": variables, **more}


def _pygam(model: Any, X: Any, y: Any, weights: Any, offset: Any) -> Content:
    _require(model._is_fitted, "the model is not fitted")
    _require(not model.terms.hasconstraint, "it has a shape constraint, and the audit takes none")
    _require(not hasattr(model, "expectile"), "the audit takes no expectile model")
    _require(offset is None, "pyGAM has no offset: for an exposure, pass y/exposure and weights")
    X, distribution, statistics = np.asarray(X, float), model.distribution, model.statistics_
    _same_rows(statistics["n_samples"], X, y)
    trials = getattr(distribution, "levels", 1)
    _require(trials == 1, "the audit takes pyGAM's binomial model with one trial only")
    terms, penalties, first = [], [], 0
    for term in model.terms:
        single = not (term.isintercept or term.istensor)
        variables = [f"x{term.feature}"] if single else []
        label = "intercept" if term.isintercept else f"{term._minimal_name}({term.feature})"
        terms.append(_term(label, first, term.n_coefs, *variables))
        parts = [term.build_penalties] * (not term.isintercept)
        if term.istensor:
            parts = [lambda t=term, i=i: t._build_marginal_penalties(i) for i in range(len(term))]
        penalties += [{"first": first, "lambda": 1, "matrix": _dense(part())} for part in parts]
        if single and (definition := _pygam_definition(term)):
            terms[-1]["definition"] = definition
        first += term.n_coefs
    known = distribution._known_scale
    return {
        "family": _FAMILIES.get(distribution._name, distribution._name),
        "link": _LINKS.get(model.link._name, model.link._name),
        "scale": distribution.scale**2 if known else "estimated",
        "response": y,
        "weights": weights,
        "design": _dense(model._modelmat(X)),
        "data": {f"x{j}": column for j, column in enumerate(X.T)},
        "terms": terms,
        "penalties": penalties,
        "conventions": ["frequentist_covariance", "count_zero_weights"],
        "answers": {
            "coefficients": model.coef_,
            "fitted": model.predict_mu(X),
            "covariance": statistics["cov"],
            "edf": statistics["edof"],
            "scale": statistics["scale"] ** 2,
            "converged": bool(model.logs_["diffs"][-1] < model.tol)
            if model.logs_.get("diffs")
            else None,
        },
    }


def _pygam_definition(term: Any) -> Content | None:
    if term._name != "spline_term" or term.basis != "ps" or term.by is not None:
        return None
    if term.penalties != ["auto"] or term.dtype != "numerical":
        return None
    degree, (low, high) = term.spline_order, term.edge_knots_
    knots = low + (high - low) / (term.n_splines - degree) * np.arange(-degree, term.n_splines + 1)
    return _bspline(f"x{term.feature}", degree, knots, {"difference": 2}, term.lam[0])


def _bspline(x: str, degree: int, knots: Any, penalty: Content, lam: float) -> Content:
    shape = {"basis": "bspline", "x": x, "degree": int(degree), "knots": np.asarray(knots).tolist()}
    return shape | {"penalty": penalty, "lambda": float(lam)}


def _statsmodels(results: Any, X: Any, y: Any, weights: Any, offset: Any) -> Content:
    model: Any = getattr(results, "model", None)
    _require(hasattr(model, "smoother"), "pass the results of GLMGam(...).fit()")
    family, smoothers, first = model.family, model.smoother.smoothers, model.k_exog_linear
    name, link = (type(part).__name__.lower() for part in (family, family.link))
    if link.startswith("inverse") or link == "power":
        link = {1: "identity", 0.5: "sqrt", -1: "inverse", -2: "inverse_square"}.get(
            family.link.power, link
        )
    terms = [_term(label, j, 1) for j, label in enumerate(model.exog_names[:first])]
    penalties = []
    for smoother, alpha in zip(smoothers, model.alpha):  # noqa: B905
        terms.append(
            _term(f"s({smoother.variable_name})", first, smoother.dim_basis, smoother.variable_name)
        )
        # It penalises the log-likelihood, which is half the deviance.
        penalties.append({"first": first, "lambda": 2 * alpha, "matrix": smoother.cov_der2})
        if getattr(smoother, "degree", None) == 3 and len(set(smoother.knots[:4])) == 1:
            terms[-1]["definition"] = _bspline(
                smoother.variable_name, 3, smoother.knots, {"derivative": 2}, 2 * alpha
            )
        first += smoother.dim_basis
    parameter = getattr(family, "var_power", None) or 1 / getattr(family, "alpha", np.inf)
    return {
        "family": _FAMILIES.get(name, name),
        "link": link,
        "family_parameter": parameter or None,
        "scale": model.scaletype
        if isinstance(model.scaletype, float)
        else "estimated"
        if model.scaletype
        else None,
        "response": model.endog,
        "weights": model.iweights * model.n_trials * getattr(model, "data_weights", 1),
        "offset": np.broadcast_to(model._offset_exposure, len(model.endog)),
        "design": model.exog,
        "data": {smoother.variable_name: np.ravel(smoother.x) for smoother in smoothers},
        "terms": terms,
        "penalties": penalties,
        "conventions": [
            "observed_edf",
            "observed_information",
            "deviance_scale",
            "count_zero_weights",
        ],
        "answers": {
            "coefficients": results.params,
            "fitted": results.fittedvalues,
            "covariance": np.asarray(results.cov_params()),
            "edf": results.edf.sum(),
            "scale": results.scale,
            "converged": getattr(results, "converged", None),
        },
    }


def _generalized_additive_models(model: Any, X: Any, y: Any, weights: Any, offset: Any) -> Content:
    _require(hasattr(model, "coef_"), "the model is not fitted")
    _require(not hasattr(model, "expectile"), "the audit takes no expectile model")
    terms, penalties, data = [], [], {}
    for term in model.terms:
        parts = getattr(term, "splines", [term])
        _require(
            not any(getattr(part, "constraint", None) for part in parts),
            "it has a shape constraint, and the audit takes none",
        )
        features = [part.feature for part in parts if part.feature is not None]
        first, label = term.coef_idx_[0], f"{type(term).__name__}({', '.join(map(str, features))})"
        terms.append(_term(label, first, len(term.coef_idx_)))
        if type(term).__name__ == "Spline":
            column = (
                model.X_[term.feature]
                if isinstance(term.feature, str)
                else np.asarray(model.X_)[:, term.feature]
            )
            data[name := str(term.feature)] = column
            terms[-1]["variables"] = [name]
            if term.by is None and not term.l2_penalty and term.extrapolation != "periodic":
                knots = term.spline_transformer_.bsplines_[0].t
                terms[-1]["definition"] = _bspline(
                    name, term.degree, knots, {"difference": 2}, term.penalty
                )
        if np.any(root := term.penalty_matrix()):
            penalties.append({"first": int(first), "lambda": 1, "root": _dense(root)})
    name, results = type(model._distribution).__name__.lower(), model.results_
    trials = getattr(model._distribution, "trials", 1)
    link = type(model._link).__name__.lower()
    return {
        "family": _FAMILIES.get(name, name),
        "link": _LINKS.get(link, link),
        "response": model.y_ / trials,
        "weights": model.sample_weight_ * trials,
        "design": model.model_matrix_,
        "data": data,
        "terms": terms,
        "penalties": penalties,
        "conventions": ["observed_information", "fletcher_scale", "frequency_weights"],
        "answers": {
            "coefficients": model.coef_,
            "fitted": model.predict(model.X_) / trials,
            "covariance": results.covariance,
            "edf": results.edof,
            "scale": results.scale,
        },
    }


def scaled_curvature(knots: Any, x: Any) -> tuple[Any, float]:
    """Ω of ∫f″² for a natural cubic spline's values at its knots, and ‖Ω‖₁/‖B‖∞².

    gamrs divides its penalty by the second, as mgcv does, and reports neither.
    """
    t, h = np.array(knots), np.diff(knots)
    jumps = np.diff(np.diff(np.eye(len(t)), axis=0) / h[:, None], axis=0)
    gram = np.diag(h[:-1] + h[1:]) / 3 + (np.diag(h[1:-1], 1) + np.diag(h[1:-1], -1)) / 6
    inner = np.linalg.solve(gram, jumps)
    curvature = np.pad(inner, ((1, 1), (0, 0)))  # f″ at the knots, from f at the knots
    span = np.clip(np.searchsorted(t, x) - 1, 0, len(h) - 1)
    u = ((x - t[span]) / h[span])[:, None]
    bend = ((1 - u) ** 3 - (1 - u)) * curvature[span] + (u**3 - u) * curvature[span + 1]
    basis = (
        (1 - u) * np.eye(len(t))[span]
        + u * np.eye(len(t))[span + 1]
        + h[span, None] ** 2 / 6 * bend
    )
    omega = jumps.T @ inner
    return omega, float(np.linalg.norm(omega, 1) / np.linalg.norm(basis, np.inf) ** 2)


def _gamrs(model: Any, X: Any, y: Any, weights: Any, offset: Any) -> Content:
    _require(model._fitted is not None, "the model is not fitted")
    _require(offset is None, "gamrs has no offset")
    saved, table = json.loads(model.to_json()), model._coerce_predict_X(X)
    _same_rows(saved["n"], table, y)
    design, predictor = model.evaluate_lpmatrix(X), saved["predictor"]
    whole = {
        "term_predictors": [predictor],
        "cols_used": [[0]],
        "term_col_ranges": [[1, design.shape[1]]],
    }
    additive, lambdas = predictor.get("Additive", whole), list(saved["lambda"]["data"])
    terms, penalties, data = [_term("intercept", 0, 1)], [], {}
    for basis, (j, *_), (first, end) in zip(*(additive[key] for key in whole)):  # noqa: B905
        ((kind, stored),) = basis.items()
        _require(kind in ("Cr", "Parametric"), f"gamrs does not give the penalty of a {kind} term")
        data[name := f"x{j}"] = table[:, j]
        terms.append(_term(f"s({name})" if kind == "Cr" else name, first, end - first, name))
        if kind == "Cr":
            _require(lambdas and not stored.get("mgcv"), "gamrs does not give this term's penalty")
            knots, centring = stored["knots"]["data"], stored["centring"]
            z = np.reshape(centring["data"], centring["dim"])
            omega, scale = scaled_curvature(knots, table[:, j])
            lam = lambdas.pop(0) / scale
            penalties.append(
                {
                    "first": first,
                    "lambda": lam,
                    "matrix": z.T @ omega @ z,
                    "rank": len(knots) - 2,
                    "chosen": name,
                }
            )
            terms[-1]["definition"] = {"basis": "natural", "x": name, "knots": knots, "lambda": lam}
    _require(not lambdas, "gamrs does not give the penalties of select=True")
    family = _FAMILIES.get(model.family, model.family)
    shaped = (
        model.tweedie_p or np.ravel(model.theta_)[0]
        if family in ("nb", "negbin", "tw", "tweedie")
        else None
    )
    return {
        "family": family,
        "link": saved["link_kind"].lower(),
        "family_parameter": shaped,
        "response": y,
        "weights": weights,
        "design": design,
        "data": data,
        "terms": terms,
        "penalties": penalties,
        "criterion": "reml",
        "conventions": ["fletcher_scale", "reml_scale", "count_zero_weights"],
        "answers": {
            "coefficients": saved["beta"]["data"],
            "fitted": model.predict(X),
            "covariance": model.vcov_,
            "edf": model.edf_total_,
            "scale": model.scale_,
            "converged": model.converged_,
        },
    }


def _glum(model: Any, X: Any, y: Any, weights: Any, offset: Any) -> Content:
    _require(hasattr(model, "coef_"), "the model is not fitted")
    alpha = getattr(model, "alpha_", model.alpha) or 0
    _require(
        np.ndim(alpha) == 0 and not model.alpha_search, "the audit takes one alpha, not a path"
    )
    _require(
        not alpha or getattr(model, "l1_ratio_", model.l1_ratio) == 0,
        "the audit takes no L1 penalty",
    )
    bounds = ("lower_bounds", "upper_bounds", "A_ineq", "monotonic_constraints")
    _require(
        all(getattr(model, key, None) is None for key in bounds),
        "it has constraints, and the audit takes none",
    )
    _require(
        not model.scale_predictors, "with scale_predictors its penalty is on other coefficients"
    )
    _same_rows(model._num_obs, y, y)
    # Its design is not public, but each column is the prediction of one coefficient alone.
    size, probe, first = len(model.coef_), copy.copy(model), int(model.fit_intercept)
    columns, probe.intercept_ = [np.ones(len(y))] * first, 0.0
    for probe.coef_ in np.eye(size):
        columns.append(probe.linear_predictor(X))
    given = np.ones(size) if isinstance(model.P2, str) else _dense(model.P2)
    _require(len(given) == size, "give P2 with an entry for each coefficient")
    total = len(y) if weights is None else np.sum(weights)
    family, link = model.family_instance, model.link_instance
    power, theta = getattr(family, "power", None), getattr(family, "theta", None)
    name = type(family).__name__.lower().removesuffix("distribution")
    if name == "tweedie":
        name = {0: "gaussian", 1: "poisson", 2: "gamma", 3: "inverse_gaussian"}.get(
            family.power, name
        )
    labels = ["intercept"] * first + list(model.feature_names_)
    return {
        "family": _FAMILIES.get(name, name),
        "link": type(link).__name__.lower().removesuffix("link"),
        "family_parameter": 1 / theta if theta else power if name == "tweedie" else None,
        "response": y,
        "weights": weights,
        "offset": offset,
        "design": np.column_stack(columns),
        "terms": [_term("intercept", 0, 1)] * first
        + [_term(labels[first] if size == 1 else "X", first, size)],
        "penalties": [
            {
                "first": first,
                "lambda": alpha * total,
                "matrix": given if given.ndim == 2 else np.diag(given),
            }
        ],
        "answers": {
            "coefficients": np.append([model.intercept_] * first, model.coef_),
            "fitted": model.predict(X, offset=offset),
        },
    }


_WRITERS = {
    "pygam": _pygam,
    "statsmodels": _statsmodels,
    "generalized_additive_models": _generalized_additive_models,
    "gamrs": _gamrs,
    "glum": _glum,
}
_KEEP_THEIR_DATA = ("statsmodels", "generalized_additive_models")


def fit_record(
    model: Any, X: Any = None, y: Any = None, weights: Any = None, offset: Any = None
) -> Content:
    """The content of a fit file, with NumPy arrays, for a model and its training data."""
    packages = [kind.__module__.partition(".")[0] for kind in type(model).__mro__]
    package = next((name for name in packages if name in _WRITERS), "")
    _require(
        package,
        f"a {type(model).__name__} is no model of {', '.join(_WRITERS)} or exactgam: "
        "write a fit file for it",
    )
    if package not in _KEEP_THEIR_DATA:
        _require(
            X is not None and y is not None, f"{package} keeps no data: pass the X and y of the fit"
        )
    record = _WRITERS[package](model, X, None if y is None else np.ravel(y), weights, offset)
    library = f"{package} {getattr(sys.modules[package], '__version__', '')}".strip()
    return {"format": "exactgam-fit/1", "library": library} | {
        k: v for k, v in record.items() if v is not None
    }


def plain(record: Any) -> Any:
    """The same content with lists for arrays, ready for `json.dump`."""
    if isinstance(record, dict):
        return {key: plain(value) for key, value in record.items()}
    if isinstance(record, (list, tuple)):
        return [plain(value) for value in record]
    return record.tolist() if hasattr(record, "tolist") else record
