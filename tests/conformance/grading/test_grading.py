import math

import numpy as np
import pytest

from exactgam.conformance.grading import sensitivity
from exactgam.conformance.grading.diagnosis import Suspects, under
from exactgam.conformance.grading.variants import SIZED, VARIANTS
from exactgam.conformance.running.campaign import replay
from exactgam.conformance.specs import from_function
from exactgam.conformance.truth import Truth
from exactgam.problem import Problem
from exactgam.reference.selection.referee import optimum

X = [0.0, 1, 2, 3, 4, 5, 6, 7]
Y = [1.0, 3, 2, 5, 4, 7, 9, 8]
SPLINE = {"basis": "natural", "x": "x", "knots": [0, 2, 5, 7], "lambda": 1}


def problem(terms=(SPLINE,), data=(), **keys):
    return Problem.parse(
        {"response": "y", "terms": terms, "data": {"x": X, "y": Y, **dict(data)}} | keys
    )


def verdict(truth, got, digits=6, quantity="fitted"):
    return truth.compare(quantity, list(got), digits)[0]


def outcomes(posed, reply, **description):
    subject = from_function(
        reply if callable(reply) else lambda *_: reply,
        {"name": "t", "version": "1"} | description,
        isolate=False,
    )
    run = replay(subject, posed)
    return {outcome.check: outcome for outcome in run.outcomes}, run


def test_the_allowed_error_is_digits_times_the_spread_of_y():
    truth = Truth(problem())
    exact, s = truth.values("fitted"), 4.125
    assert verdict(truth, exact + 0.99e-6 * s) == "pass"
    assert verdict(truth, exact + 1.01e-6 * s) == "wrong"
    assert truth.compare("fitted", list(exact + 1e-9 * s), 6)[1].digits == 9


def test_a_shift_of_y_hides_nothing_but_its_own_rounding():
    truth = Truth(problem(data={"y": [y + 1e9 for y in Y]}))
    assert verdict(truth, truth.values("fitted") + 2e-7, digits=12) == "pass"
    assert verdict(truth, truth.values("fitted") + 1e-4) == "wrong"


def test_a_huge_lambda_excuses_nothing():
    truth = Truth(problem([SPLINE | {"lambda": 1e17}]))
    assert truth.condition > 16
    assert verdict(truth, truth.values("fitted") + 1e-10, digits=12) == "wrong"


def test_an_exact_duplicate_is_not_broken_by_the_perturbations():
    x = [v + 0.1 for v in X]
    truth = Truth(problem([SPLINE, SPLINE | {"x": "u"}], {"x": x, "u": [3 * v for v in X], "v": x}))
    twin = Truth(problem([SPLINE, SPLINE | {"x": "u"}], {"x": x, "u": x}))
    affine = Truth(problem([SPLINE, {"basis": "linear", "x": "u"}], {"u": [3 * v + 1 for v in X]}))
    assert not twin.system.unique and not affine.system.unique
    for each in (twin, affine):
        assert 0 < each.sensitivity("fitted") < 1e-14
        assert each.blur("fitted") < 1e-13
    assert truth.sensitivity("fitted") > 1e-3  # a duplicate only to rounding is ill posed
    assert verdict(truth, truth.values("fitted")) == "pass"
    off = truth.compare("fitted", list(truth.values("fitted") + 1e-3), 6)
    assert (off.verdict, "one rounding of the inputs" in off.reason) == ("undecided", True)


def test_perturbations_keep_ties_knots_and_zeros():
    posed = problem(data={"x": [0, 1.5, 1.5, 2, 4, 5, 6, 7], "w": [0] + [1] * 7}, weights="w")
    moved = sensitivity.perturbed(posed, 0)
    x = moved.data["x"]
    assert x[1] == x[2] != 1.5
    assert (x[0], x[3], x[7], moved.data["w"][0]) == (0, 2, 7, 0)
    assert moved.terms[0].knots == posed.terms[0].knots
    assert all(
        abs(a / b - 1) == 2**-53 for a, b in zip(moved.data["y"], posed.data["y"], strict=True)
    )


@pytest.mark.parametrize("bad", [math.nan, math.inf, None])
def test_a_value_that_is_not_a_number_fails(bad):
    fitted = [bad, *Truth(problem()).values("fitted")[1:]]
    assert outcomes(problem(), {"fitted": fitted})[0]["solve.fitted"].verdict == "wrong"


def test_what_the_problem_leaves_open_is_not_graded():
    posed = problem([SPLINE, SPLINE])
    reply = {"fitted": Truth(posed).values("fitted"), "components": [[99.0] * 8] * 2}
    assert set(outcomes(posed, reply)[0]) == {"solve.fitted"}


def test_a_subject_is_graded_at_the_terms_that_it_reports():
    own = SPLINE | {"knots": [0, 3, 7], "lambda": 5}
    fitted = Truth(problem([own])).values("fitted")
    assert outcomes(problem(), {"fitted": fitted, "terms": [own]})[1].passed
    assert not outcomes(problem(), {"fitted": fitted})[1].passed


def test_a_lambda_that_is_not_reported_is_recovered_from_the_fit():
    fitted = Truth(problem([SPLINE | {"lambda": 0.0371}])).values("fitted")
    found, _ = outcomes(problem(options={"select": "gcv"}), {"fitted": fitted})
    assert found["solve.fitted"].digits > 12
    assert found["solve.fitted"].lam == pytest.approx(0.0371)
    assert found["selection.optimum"].verdict == "wrong"


def test_a_grid_of_lambda_is_a_convention_only_near_the_optimum():
    posed = problem(data={"y": [0, 3, 4, 7, 6, 7, 3, 1]}, options={"select": "gcv"})
    best = float(optimum(posed, "gcv").lambdas[0])

    def choice(factor, *conventions):
        reply = {"lambdas": [best * factor]}
        return outcomes(posed, reply, conventions=conventions)[0]["selection.optimum"].verdict

    assert (choice(1), choice(1.8)) == ("pass", "wrong")
    assert (choice(1.8, "lambda_grid"), choice(9, "lambda_grid")) == ("convention", "wrong")


def test_the_slope_of_gcv_down_to_interpolation_is_no_rival():
    data = {"x": [0, 0.01, 1, 2, 3, 4, 5, 6, 7], "y": [0, 0.1, 2, 1, 4, 2, 6, 5, 7]}
    posed = problem([{"basis": "natural", "x": "x", "lambda": 1}], data, options={"select": "gcv"})
    truth = Truth(posed.explicit())
    assert truth.at([1e-12]).values("gcv") < truth.at([math.inf]).values("gcv") / 2
    assert outcomes(posed, {"lambdas": ["inf"]})[0]["selection.optimum"].verdict == "pass"


def test_several_lambdas_that_are_not_reported_leave_the_case_undecided():
    terms = [SPLINE | {"lambda": 0.01}, SPLINE | {"x": "u", "lambda": 100}]
    posed = problem(terms, {"u": [3, 1, 4, 0, 5, 7, 2, 6]}, options={"select": "reml"})
    found, _ = outcomes(posed, {"fitted": Truth(posed).values("fitted"), "edf": 4.0})
    assert [outcome.verdict for outcome in found.values()] == ["undecided"]


def test_a_convention_passes_only_if_it_is_declared():
    reply = {"fitted": Truth(problem([SPLINE | {"lambda": 2}])).values("fitted")}
    _, silent = outcomes(problem(), reply)
    found, declared = outcomes(problem(), reply, conventions=["lambda_times_2"])
    assert (silent.passed, silent.findings[0].id) == (False, "wrong:lambda_times_2")
    assert silent.findings[0].diagnosis.digits > 15
    assert declared.passed and found["solve.fitted"].verdict == "convention"


def test_a_dropped_column_is_not_taken_for_float32():
    posed = problem([{"basis": "linear", "x": "x"}], {"x": [x + 1e9 for x in X]})
    (finding,) = outcomes(posed, {"fitted": [np.mean(Y)] * 8})[1].findings
    assert (finding.verdict, finding.diagnosis) == ("wrong", None)


def test_a_second_fault_is_named_beside_one_that_is_known():
    truth = Truth(problem(data={"x": [x * 1.0001234567 for x in X]}))
    both = {"third_0.333_natural", "x_six_digits"}
    got = under(truth, [VARIANTS[name] for name in both]).values("fitted").tolist()
    found = Suspects({"third_0.333_natural"}).explain(truth, "fitted", got, 9)
    assert {variant.name for variant in found.variants} == both


@pytest.mark.parametrize("status", ["refused", "rank_failed"])
def test_a_refusal_fails_only_a_strict_subject(status):
    lenient, strict = (outcomes(problem(), {"status": status}, strict=s)[0] for s in (False, True))
    assert (lenient["solve.fitted"].verdict, lenient["solve.fitted"].failed) == ("refused", False)
    assert (strict["solve.fitted"].verdict, strict["solve.fitted"].failed) == ("refused", True)


def test_later_stages_are_not_blamed_for_an_earlier_fault():
    found, run = outcomes(problem(), {"fitted": Y[::-1], "edf": 9.0, "gcv": 1.0})
    assert set(found) == {"solve.fitted"}
    assert run.first_failing_stage == "solve"


def test_a_false_witness_and_a_false_verdict_on_uniqueness_are_wrong():
    posed, line = problem([SPLINE, SPLINE]), np.array(X) - 3.5
    true = {"unique": False, "witness": [line, -line]}
    assert outcomes(posed, true)[1].passed
    false = true | {"witness": [line**3, -(line**3)]}
    assert outcomes(posed, false)[0]["uniqueness.witness"].verdict == "wrong"
    assert outcomes(posed, {"unique": True})[0]["uniqueness.verdict"].verdict == "wrong"


def test_a_strict_subject_must_leave_undetermined_values_null():
    posed = problem([SPLINE, SPLINE])
    truth = Truth(posed)
    reply = {key: truth.values(key)[0] for key in ("objective", "edf")}
    reply |= {"unique": False, "fitted": truth.values("fitted")}
    for value, expected in ((None, "pass"), (0.0, "wrong")):
        found, _ = outcomes(posed, reply | {"components": [[value] * 8] * 2}, strict=True)
        assert found["uniqueness.nulls"].verdict == expected


def test_an_objective_that_rises_is_wrong():
    least = Truth(problem()).values("objective")[0]
    for objectives, expected in (([2, 1, 0], "pass"), ([2, 3, 0], "wrong"), ([1, -1e-3], "wrong")):
        found, _ = outcomes(problem(), {"objectives": [least + gap for gap in objectives]})
        assert found["certificates.descent"].verdict == expected


def test_the_third_is_the_one_that_r_uses():
    data = {"x": [0, 1, 2, 3], "y": [0, 1, 0, 3]}
    truth = Truth(problem([{"basis": "natural", "x": "x", "lambda": 1}], data).explicit())
    fitted = under(truth, [VARIANTS["third_0.333"]]).values("fitted")
    np.testing.assert_allclose(fitted, [-0.0672126, 0.4958386, 1.2099605, 2.3614134], atol=1e-7)


HARD = {
    "x": [1000.1234567 + v for v in (3, 1.3, 0, 2, 4.7, 5, 6, 7, 8.1, 9)],
    "u": [3.0, 1, 4, 1.5, 5, 9, 2, 6, 5.5, 3.5],
    "y": [1e5 + v for v in (1.1, 3.3, 2.7, 5.1, 4.9, 7.3, 9.1, 8.3, 2.2, 6.1)],
    "w": [1.1, 0, 2.3, 0.7, 1.9, 3.1, 1, 1, 2.2, 0.6],
    "o": [0.0, 1, 0, 2, 0, 1, 0, 0, 1, 0],
}
TERMS = [
    {"basis": "bspline", "x": "x", "degree": 3, "penalty": {"derivative": 2}, "lambda": 3}
    | {"knots": [1000] * 4 + [1004] + [1010] * 4},
    SPLINE | {"x": "u", "knots": [1, 4, 9]},
]
SHOWN_IN = ("fitted", "predicted", "components", "edf", "scale", "standard_errors", "gcv", "ubre")
SHOWN_IN += ("log_likelihood", "aic", "reml")


@pytest.mark.parametrize(
    "variant", [*VARIANTS.values(), *(family.of(0.37) for family in SIZED)], ids=lambda v: v.name
)
def test_each_variant_is_told_from_the_others(variant):
    data, keys = HARD, {}
    if variant.formulas:
        data = HARD | {"y": [y - 1e5 for y in HARD["y"]]}
    if variant.name == "float32_weights":  # which shows only where λ is all that holds a weight
        data = HARD | {"w": [2.0**24 + 1, 0, *HARD["w"][2:]]}
    if "linear_predictor" in variant.name:
        data, keys = HARD | {"y": [round(y - 1e5) for y in HARD["y"]]}, {"family": "poisson"}
    if variant.name == "ridge":
        data = HARD | {"y": [y * 1e3 for y in HARD["y"]]}
    if variant.name == "edf_observed_hessian":
        keys = {"family": "gamma", "link": "log"}
    if variant.name == "penalty_over_all_knots":
        keys = {"terms": [TERMS[0] | {"knots": list(range(985, 1026, 5))}]}
    if variant.name == "simpson_rule":
        keys = {"terms": [TERMS[0] | {"degree": 2, "knots": TERMS[0]["knots"][1:-1]}]}
    if variant.name in ("third_0.333", "edf_without_intercept"):
        keys = {"terms": TERMS[1:]}
    predict = {"x": [1012.0, 1003], "u": [2.0, 3], "o": [0.0, 1]}
    posed = problem(
        keys.pop("terms", TERMS), data, weights="w", offset="o", predict=predict, **keys
    )

    def fit(sent):
        other = under(Truth(Problem.parse(sent)), [variant])
        reply = {key: other.values(key).tolist() for key in SHOWN_IN}
        reply = {key: v[0] if len(v) == 1 else v for key, v in reply.items() if v}
        return reply | {"components": np.reshape(reply["components"], (len(posed.terms), -1))}

    _, run = outcomes(posed, fit, digits=9)
    assert run.findings[0].id == f"wrong:{variant.name}"


def test_the_penalty_over_all_knots_continues_the_end_polynomials():
    """f = x² has f″² = 4, and these knots run from −1.5 to 2.5 around the domain [0, 1]."""
    x = [i / 8 for i in range(9)]
    term = TERMS[0] | {"knots": [k / 2 for k in range(-3, 6)], "lambda": 1e-20}
    truth = Truth(problem([term], {"x": x, "y": [v * v for v in x]}))
    other = under(truth, [VARIANTS["penalty_over_all_knots"]])
    assert [1e20 * t.values("penalty")[0] for t in (truth, other)] == pytest.approx([4, 16])
