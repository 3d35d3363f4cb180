"""More implementations that are wrong on purpose: our CPU engine, with one thing spoilt.

Each alters the request before the engine sees it, or the reply after. They join `wrong.WRONG`, so
that every check, and every term, family, link, criterion and output, has a fault that it catches.
"""

import json
import math
from functools import partial

import numpy as np

from exactgam.conformance.adapters.serving import encode
from exactgam.conformance.subjects import own_engines
from exactgam.families import FAMILIES
from tests.conformance.wrong import WRONG


class Request:
    """A request that may be altered before it is solved."""

    def __init__(self, problem, options):
        self.problem, self.options, self.data = problem, options, problem["data"]
        self.terms = problem["terms"]
        self.parts = [part for term in self.terms for part in (term, *term.get("margins", ()))]
        self.rows = len(self.data["y"])

    def certified(self):
        return json.loads(encode(own_engines.adapter("cpu")(self.problem, self.options)))

    def solve(self):
        return self.certified() | {"certificate": None}

    def scale_lambdas(self, factor):
        for part in self.parts:
            if isinstance(part.get("lambda"), float):
                part["lambda"] *= factor

    def at_lambdas_times(self, factor):
        """The fit at a multiple of the λ that were chosen, reported truthfully."""
        chosen = self.solve()
        if not chosen.get("lambdas"):
            return chosen
        lambdas = [min(float(lam), 1e200) * factor for lam in chosen["lambdas"]]
        model = own_engines.Problem.parse(self.problem).with_lambdas(lambdas)
        reply = json.loads(encode(own_engines.adapter("cpu")(model)))
        return reply | {"lambdas": lambdas, "certificate": None}


class Spoilt:
    """`fault` alters a request, or returns a reply of its own."""

    def __init__(self, fault, name, strict, capabilities):
        self.fault, self.__name__ = fault, name
        self.strict, self.capabilities = strict, capabilities

    def adapter(self):
        def fit(problem, options=None):
            request = Request(problem, options or {})
            return self.fault(request) or request.solve()

        can = own_engines.capabilities() | self.capabilities
        fit.description = {"name": self.__name__, "version": "1", "capabilities": can}
        fit.description["strict"] = self.strict
        return fit


def caught_by(check, diagnosis=None, name=None, strict=False, **capabilities):
    def register(fault):
        WRONG[Spoilt(fault, name or fault.__name__, strict, capabilities)] = check, diagnosis
        return fault

    return register


def shows_a_fault(outcome):
    """A crash does not count: it would be a fault in the spoiling, and not the one planted."""
    return outcome.failed and outcome.verdict in ("wrong", "refused")


def changed(request, key, change):
    """The reply with each number under one key changed."""

    def each(value):
        if isinstance(value, list):
            return list(map(each, value))
        return None if value is None else change(float(value))

    reply = request.solve()
    return reply | {key: each(reply.get(key))}


# Terms.


@caught_by("terms.constraint")
def centres_after_the_fit(request):
    for term in request.terms:
        term["constraint"] = "none"


@caught_by("terms.thin_plate")
def radial_function_without_its_constant(request):
    request.scale_lambdas(12)


@caught_by("terms.thin_plate")
def rank_leaves_out_the_polynomials(request):
    for term in request.terms:
        if "k" in term:
            term["k"] = min(term["k"] + 1, len(term["knots"]))
    return request.solve() | {"coefficients": None}


@caught_by("terms.cyclic_bspline")
def differences_do_not_wrap(request):
    (term,) = request.terms
    if order := term["penalty"].get("difference"):
        term["penalty"] = {"root": np.diff(np.eye(len(term["knots"]) - 1), order, axis=0).tolist()}


@caught_by("terms.margins")
def interaction_keeps_its_main_effects(request):
    for margin in request.terms[0]["margins"]:
        margin["constraint"] = "none"


@caught_by("terms.margins")
def nodes_are_ignored(request):
    for part in request.parts:
        part.pop("nodes", None)


@caught_by("terms.margins")
def random_margin_is_not_penalised(request):
    for part in request.parts:
        if part["basis"] == "random":
            part["lambda"] *= 1e-6


@caught_by("terms.by_levels")
def ordered_by_takes_its_last_level_for_reference(request):
    if request.terms[0].get("by_reference"):
        request.terms[0] |= {"by_reference": ["c"], "by_levels": ["a", "b"]}


@caught_by("terms.by_levels")
def random_curves_have_free_trends(request):
    for penalty in request.terms[0].get("penalties", ()):
        penalty["lambda"] *= 1e-6 if "trend" in penalty else 1


@caught_by("terms.penalties")
def only_the_first_penalty_counts(request):
    for term in request.terms:
        for penalty in term.get("penalties", ())[1:]:
            penalty["lambda"] = 0


@caught_by("terms.penalties")
def shrinkage_is_ignored(request):
    for penalty in request.terms[0].get("penalties", ()):
        penalty.pop("shrink", None)


@caught_by("terms.shape", shape_programme="own")
def shape_is_ignored(request):
    for term in request.terms:
        term.pop("shape", None)


@caught_by("terms.shape")
def shape_is_had_by_a_straight_line(request):
    """The fit has its shape, but is not the best that has."""
    request.scale_lambdas(1e9)


# Families and links.


def _misweighted(request):
    """The deviance is halved, as where a log-likelihood stands for it."""
    request.scale_lambdas(2)


for _name in FAMILIES:
    caught_by(f"families.{_name}", name=f"{_name}_halves_its_deviance")(_misweighted)


def _other_link(request):
    request.problem["link"] = FAMILIES[request.problem["family"]].links[0]


for _name, _link in [
    ("binomial", "cloglog"),
    ("poisson", "sqrt"),
    ("gamma", "identity"),
    ("gaussian", "log"),
    ("inverse_gaussian", "inverse"),
]:
    _only = {"families": {_name: [_link]}}
    caught_by(f"families.{_name}", name=f"{_name}_ignores_{_link}", **_only)(_other_link)


@caught_by("families.negative_binomial")
def theta_is_taken_for_its_reciprocal(request):
    if request.problem["family"] == "negative_binomial" and "family_parameter" in request.problem:
        request.problem["family_parameter"] **= -1


@caught_by("selection.parameter")
def parameter_stays_at_its_start(request):
    request.problem["family_parameter"] = 1.5
    return request.solve() | {"family_parameter": 1.5, "aic": None}


# The choice of λ.


def _criterion_for(asked, used):
    def fault(request):
        if request.options.get("select") == asked:
            request.options["select"] = used

    return fault


caught_by("selection.criteria", name="reml_for_ml")(_criterion_for("ml", "reml"))
caught_by("selection.criteria", name="gcv_for_loocv")(_criterion_for("loocv", "gcv"))
caught_by("selection.families", name="ml_for_reml")(_criterion_for("reml", "ml"))


@caught_by("selection.criteria")
def gamma_is_ignored(request):
    request.options.pop("gamma", None)


@caught_by("selection.criteria")
def fixed_lambda_is_chosen_too(request):
    request.options.pop("fixed", None)


@caught_by("selection.target_edf")
def target_counts_the_intercept(request):
    for target in request.options.get("target_edf", ()):
        target["edf"] -= 1


@caught_by("selection.flat")
def lambda_is_kept_small(request):
    return request.at_lambdas_times(1e-30)


@caught_by("selection.links", families={"gamma": ["inverse", "log"]})
def oversmooths_gamma_under_the_log_link(request):
    return request.at_lambdas_times(5 if request.problem["link"] == "log" else 1)


@caught_by("selection.everyday")
def oversmooths_past_24_rows(request):
    return request.at_lambdas_times(5 if request.rows > 24 else 1)


# Faults that need ordinary data, or two features at once.


@caught_by("everyday.units")
def absolute_ridge_on_small_units(request):
    if max(request.data.get("x", [1])) < 1e-3:
        request.scale_lambdas(1.1)


@caught_by("everyday.parametric")
def numbered_levels_are_taken_for_a_range(request):
    for term in request.terms:
        for table in (request.data, request.problem.get("predict", {})):
            if term["basis"] == "factor" and isinstance(table.get(term["x"], [""])[0], float):
                table[term["x"]] = [min(code, 2.0) for code in table[term["x"]]]
    return request.solve() | {"coefficients": None}


@caught_by("everyday.correlated")
def drops_a_term_that_follows_another(request):
    columns = [request.data[term["x"]] for term in request.terms]
    if len(columns) == 2 and abs(np.corrcoef(*columns)[0, 1]) > 0.9:
        request.terms.pop()
    return {"fitted": request.solve()["fitted"]}


@caught_by("everyday.families", "offset_ignored")
def offset_is_lost_on_many_rows(request):
    if request.rows >= 50:
        request.problem.pop("offset", None)


@caught_by("everyday.large")
def fits_the_first_2000_rows(request):
    weights = request.data.get("w", [1.0] * request.rows)
    request.data["w"] = [weight * (row < 2000) for row, weight in enumerate(weights)]
    request.problem["weights"] = "w"


_NARROW = {
    "bases": ["natural", "factor"],
    "features": [],
    "families": {"gaussian": ["identity"], "poisson": ["log"]},
    "select": ["reml"],
    "options": [],
}


@caught_by("coverage.pairs", **_NARROW)
def chooses_wrongly_with_an_offset(request):
    return request.at_lambdas_times(20 if "offset" in request.problem else 1)


@caught_by("coverage.named")
def high_degrees_lose_their_ridge(request):
    if request.terms[0].get("degree", 0) > 5:
        request.scale_lambdas(0.5)


# Invariances, and the checks that the dense implementations leave.


@caught_by("penalty.null_space")
def penalty_touches_lines(request):
    for term in request.terms:
        if term.get("penalty") == {"difference": 2}:
            term["penalty"] = {"difference": 2, "shrink": 1e-3}


@caught_by("solve.fitted", "offset_ignored")
def offset_is_ignored(request):
    request.problem.pop("offset", None)


@caught_by("solve.interactions")
def margins_swap_their_lambdas(request):
    for term in request.terms:
        if margins := term.get("margins"):
            margins[0]["lambda"], margins[1]["lambda"] = margins[1]["lambda"], margins[0]["lambda"]


@caught_by("solve.near_ties")
def x_is_rounded_to_two_decimals(request):
    request.data["x"] = [round(x, 2) for x in request.data.get("x", ())]


@caught_by("solve.mixed_lambda")
def small_lambda_is_swamped(request):
    largest = max(term["lambda"] for term in request.terms)
    for term in request.terms:
        term["lambda"] += 1e-16 * largest


@caught_by("solve.combined")
def shifted_y_is_rounded_when_lambda_is_large(request):
    if any(part.get("lambda", 0) > 1e4 for part in request.parts):
        request.data["y"] = [float(np.float32(y)) for y in request.data["y"]]


@caught_by("concurvity.exact")
def a_duplicate_term_is_switched_off(request):
    for term in request.terms[1:]:
        if "lambda" in term:
            term["lambda"] = "inf"


@caught_by("invariance.x_units")
def lambda_has_an_absolute_cap(request):
    for part in request.parts:
        if "lambda" in part:
            part["lambda"] = min(part["lambda"], 1e6)


@caught_by("invariance.y_units")
def tiny_y_is_taken_for_zero(request):
    request.data["y"] = [y if abs(y) > 1e-8 else 0.0 for y in request.data["y"]]


@caught_by("invariance.row_order")
def rows_in_falling_order_come_back_reversed(request):
    reply, x = request.solve(), request.data.get("x", [0, 1])
    return reply | {"fitted": reply["fitted"][::-1] if x[0] > x[-1] else reply["fitted"]}


@caught_by("invariance.term_order")
def lambdas_are_assigned_in_order_of_name(request):
    named = sorted((t for t in request.terms if "x" in t and "lambda" in t), key=lambda t: t["x"])
    lambdas = [term["lambda"] for term in request.terms if term in named]
    for term, lam in zip(named, lambdas, strict=True):
        term["lambda"] = lam


@caught_by("invariance.repeated_rows")
def repeated_rows_count_once(request):
    if "weights" not in request.problem:
        rows = list(zip(*request.data.values(), strict=True))
        request.data["w"] = [1 / rows.count(row) for row in rows]
        request.problem["weights"] = "w"


@caught_by("invariance.zero_weight_rows")
def zero_weights_are_floored(request):
    if "w" in request.data:
        request.data["w"] = [max(weight, 1e-3) for weight in request.data["w"]]


@caught_by("uniqueness.any_start")
def backfitting_stops_after_one_sweep(request):
    request.options |= {"max_sweeps": 1}
    return request.solve() | {"status": "ok"}


def _overclaiming(name, request):
    """One bound is a millionth of what was proven."""
    reply = request.certified()
    if bound := (reply.get("certificate") or {}).get(name):
        reply["certificate"][name] = bound / 1e6
    return reply


for _name in ("edf_error", "se_error", "predicted_error"):
    caught_by("certificates.sound", name=f"overclaims_{_name}")(partial(_overclaiming, _name))


def _leaving_out(word, request):
    """For problems of one kind, the fit has an error that its certificate does not count."""
    reply = request.certified()
    if f'"{word}"' in json.dumps(request.problem, default=str) and reply.get("certificate"):
        reply["edf"] += 2 * (reply["certificate"].get("edf_error") or 0)
    return reply


for _word in ("thin_plate", "tensor", "trend", "shrink", "null_space", "shape", "beta"):
    caught_by("certificates.sound", name=f"certifies_{_word}_falsely")(partial(_leaving_out, _word))


@caught_by("certificates.descent")
def objectives_leave_out_the_penalty(request):
    return changed(request, "objectives", lambda value: value / 2)


@caught_by("uniqueness.witness")
def witness_is_squared(request):
    return changed(request, "witness", lambda value: value**2)


@caught_by("uniqueness.nulls", strict=True)
def undetermined_components_are_zero(request):
    reply = request.solve()
    if parts := reply.get("components"):
        reply["components"] = [[v or 0.0 for v in part or [0.0] * request.rows] for part in parts]
    return reply


# Outputs.


@caught_by("solve.extra_calls", strict=True)
def edf_raises(request):
    return request.solve() | {"edf": None, "errors": {"edf": "singular matrix"}}


@caught_by("solve.other_ways")
def second_fit_keeps_the_first_ones_lambda(request):
    reply = request.solve()
    request.scale_lambdas(3)
    return reply | {"other_ways": {"second fit": request.solve()["fitted"]}}


def _output(check, key, change):
    caught_by(check, name=f"wrong_{key}")(lambda request: changed(request, key, change))


for _check, _keys in {
    "solve.coefficients": ["coefficients"],
    "edf.terms": ["term_edf"],
    "edf.variance": ["variance_trace"],
    "prediction.terms": ["predicted_components", "derivatives"],
    "covariance.bands": [
        "predicted_errors",
        "component_errors",
        "predicted_component_errors",
        "derivative_errors",
    ],
    "covariance.corrected": ["corrected_errors", "corrected_edf", "corrected_aic"],
    "covariance.term_tests": ["term_test_df", "term_statistics", "term_p_values"],
    "covariance.components": ["variance_components"],
    "criteria.marginal": ["ml", "loocv"],
    "criteria.likelihood": ["aic"],
}.items():
    for _key in _keys:
        _output(_check, _key, lambda value: value * 1.01 + math.copysign(1e-3, value))


@caught_by("concurvity.index")
def concurvity_is_always_small(request):
    return request.solve() | {"concurvity": [0.01] * len(request.terms)}
