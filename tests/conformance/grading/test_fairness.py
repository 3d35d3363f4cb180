"""No verdict or diagnosis says more than the evidence shows."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from exactgam import Problem
from exactgam.conformance.checks import CHECKS
from exactgam.conformance.grading.diagnosis import Suspects, under
from exactgam.conformance.grading.variants import SIZED, VARIANTS
from exactgam.conformance.running.apply_checks import Examiner
from exactgam.conformance.running.batches import batches
from exactgam.conformance.subjects.subject import FunctionSubject
from exactgam.conformance.truth import Truth
from tests.conformance.dense import Dense

X = [0.0, 1, 2, 3, 4, 5, 6, 7]
Y = [1.0, 3, 2, 5, 4, 7, 9, 8]
SPLINE = {"basis": "natural", "x": "x", "knots": [0, 2, 5, 7], "lambda": 1}
LINE = {"basis": "linear", "x": "x"}


def problem(term=SPLINE, y=Y, **keys):
    return Problem.parse({"response": "y", "terms": [term], "data": {"x": X, "y": y}} | keys)


def examine(posed, reply, known=(), digits=6, **description):
    subject = FunctionSubject(reply if callable(reply) else lambda *_: reply, description)
    return Examiner(subject, digits, Suspects(set(known))).problem(posed)


def verdicts(*arguments, **description):
    return {o.check: o.verdict for o in examine(*arguments, **description).outcomes}


def test_a_variant_gives_the_same_values_in_any_order_of_reading():
    keys = ("scale", "edf", "gcv", "standard_errors", "aic")
    forwards, backwards = (
        under(Truth(problem()), [VARIANTS["edf_without_intercept"]]) for _ in range(2)
    )
    backwards._near.values("scale")
    expected = {key: forwards.values(key).tolist() for key in keys}
    assert {key: backwards.values(key).tolist() for key in keys[::-1]} == expected
    rss, edf = (forwards.values(key)[0] for key in ("rss", "edf"))
    assert expected["scale"] == pytest.approx([rss / (8 - edf)])


def test_a_declared_convention_hides_no_wrong_scale():
    reply = {"fitted": Truth(problem()).values("fitted"), "scale": 1000}
    found = verdicts(problem(), reply, conventions=["edf_without_intercept"])
    assert found["covariance.scale"] == "wrong"


@pytest.mark.parametrize(
    ("warning", "verdict"),
    [
        ("np.int is deprecated", "wrong"),
        ("converged in 25 iterations", "wrong"),
        ("the file is comma-separated", "wrong"),
        ("glm.fit: fitted probabilities numerically 0 or 1 occurred", "pass"),
        ("PerfectSeparationWarning: Perfect separation or prediction detected", "pass"),
        ("ConvergenceWarning: lbfgs failed to converge", "pass"),
        ("Iteration limit reached without full convergence", "pass"),
    ],
)
def test_only_a_warning_about_it_admits_that_there_is_no_minimiser(warning, verdict):
    separated = problem(LINE, [0, 0, 0, 0, 1, 1, 1, 1], family="binomial")
    assert verdicts(separated, {"warnings": [warning]}) == {"convergence.no_minimiser": verdict}


def test_a_wrong_fit_that_the_library_disowns_is_a_refusal():
    def grade(**keys):
        (evidence,) = examine(problem(), {"fitted": Y[::-1]} | keys).evidence
        named = evidence.grade.diagnosis
        return evidence.grade.verdict, named and named.name, evidence.outcome.failed

    assert grade(warnings=["Possible divergence detected"]) == ("refused", "warned", False)
    assert grade(outside_contract="spar > 1.5") == ("refused", "outside_contract", False)
    assert grade(warnings=["this argument is deprecated"]) == ("wrong", None, True)


@pytest.mark.parametrize(("left", "name"), [(1e-9, "jitter"), (0.01, None)])
def test_a_suspected_cause_is_named_only_if_the_error_goes_with_it(left, name):
    right = Truth(problem()).values("fitted")
    bump = np.eye(len(right))[3]
    without = {"jitter": {"summary": "it jitters", "fitted": right + left * bump}}
    reply = {"fitted": right + 0.1 * bump, "edf": 7, "without": without}
    (evidence,) = examine(problem(), reply).evidence
    named = evidence.grade.diagnosis
    assert (evidence.grade.verdict, named and named.name) == ("wrong", name)


def test_a_warning_about_convergence_excuses_no_wrong_formula():
    reply = {
        "fitted": Truth(problem()).values("fitted"),
        "gcv": 9,
        "warnings": ["did not converge"],
    }
    assert verdicts(problem(), reply)["criteria.gcv"] == "wrong"


def test_a_few_hundred_units_in_the_last_place_are_shown_as_such():
    shifted = problem(y=[y + 1e9 for y in Y])
    exact = Truth(shifted).values("fitted")

    def grade(places, **description):
        reply = {"fitted": exact + places * np.spacing(1e9) * np.sin(X)}
        return examine(shifted, reply, **description).evidence[0].grade

    assert (grade(193).verdict, grade(193).diagnosis.name) == ("undecided", "last_places")
    assert grade(193).message.endswith("185 units")
    assert grade(5000).verdict == grade(193, strict=True).verdict == "wrong"


def test_normal_equations_that_do_not_centre_y_lose_only_last_places():
    class Uncentred(Dense):
        def level(self):
            return 0.0

        def least_squares(self, w, z, d):
            (theta, spread), kept = super().least_squares(w, z, d), self.independent(d)
            x = self.X[:, kept]
            theta[kept] = np.linalg.solve(x.T * w @ x + np.diag(d[kept]), x.T @ (w * z))
            return theta, spread

    examiner = Examiner(FunctionSubject(Uncentred.adapter()), 6)
    can, grades = examiner.subject.describe().capabilities, []
    for batch in batches([CHECKS["invariance.y_shift"]], can, 4.0, 0, 0):
        grades += [e.grade for e in batch(examiner).evidence if e.grade.topic == "fitted"]
    assert {grade.diagnosis.name for grade in grades} == {"last_places"}


def test_a_fitted_ridge_is_named_only_if_it_predicts_fresh_answers():
    posed, ridge = problem(), SIZED[1].of(0.00993)
    mimic = under(Truth(posed), [ridge]).values("fitted")

    def real(sent):
        return {"fitted": under(Truth(Problem.parse(sent)), [ridge]).values("fitted")}

    def once(sent):
        exact = Truth(Problem.parse(sent)).values("fitted")
        return {"fitted": mimic if sent["data"]["y"] == Y else exact - 1e-3}

    assert "0.00993" in examine(posed, real).evidence[0].grade.diagnosis.summary
    assert examine(posed, once).evidence[0].grade.diagnosis is None


def test_a_known_fault_is_allowed_for_before_the_rest_is_measured():
    third = under(Truth(problem()), [VARIANTS["third_0.333_natural"]]).values("fitted")
    reply = {"fitted": third + 1e-7 * np.sin(X)}
    grade = examine(problem(), reply, ["third_0.333_natural"], digits=9).evidence[0].grade
    assert (grade.verdict, grade.diagnosis) == ("wrong", None)
    assert grade.comparison.digits > 7 and "`third_0.333_natural`" in grade.message


def test_the_right_values_beside_a_diagnosis_follow_the_declared_conventions():
    counts = problem(family="poisson")
    truth = Truth(counts)
    reply = {"fitted": truth.values("fitted"), "ubre": truth.values("ubre")[0] + 3}
    grade = examine(counts, reply, conventions=["ubre_keeps_scale"]).evidence[0].grade
    assert grade.diagnosis.name == "ubre_adds_scale"
    assert grade.comparison.exact == pytest.approx(truth.values("ubre") + 1)


def test_a_call_that_raises_costs_only_its_own_key():
    reply = {"fitted": Truth(problem()).values("fitted"), "errors": {"edf": "singular matrix"}}
    assert verdicts(problem(), reply) == {"solve.fitted": "pass", "solve.extra_calls": "refused"}


def test_a_wrong_fit_is_measured_in_standard_errors():
    truth = Truth(problem())
    fitted = truth.values("fitted") + 0.25 * truth.values("standard_errors") * np.sign(np.cos(X))
    shown = examine(problem(), {"fitted": fitted}).evidence[0].grade.comparison
    assert shown.standard_errors == pytest.approx(0.25)


def test_any_local_minimiser_of_an_objective_that_is_not_convex_is_right():
    """Under the log link, two distant Gaussian responses can each draw the line to themselves."""
    y = [40.0, 1, 1, 1, 1, 1, 1, 41]
    posed = problem(LINE, y, link="log", data={"x": X, "y": y})
    found = [
        Truth(posed).from_means(np.exp(np.linspace(*ends, 8))).values("fitted")
        for ends in ((3.7, -20), (-20, 3.7))
    ]
    assert np.abs(found[0] - found[1]).max() > 30
    can = {"families": {"gaussian": ["log"]}}
    for fitted in found:
        assert verdicts(posed, {"fitted": fitted}, capabilities=can) == {
            "families.gaussian": "pass"
        }
        assert "wrong" in verdicts(posed, {"fitted": fitted + 0.1}, capabilities=can).values()


def test_every_undecided_has_its_reason():
    terms = [SPLINE, SPLINE | {"x": "u"}]
    data = {"x": [x + 0.1 for x in X], "u": [3 * x for x in X], "y": Y}
    sensitive = Problem.parse({"response": "y", "terms": terms, "data": data})
    cases = [
        (sensitive, {"fitted": Truth(sensitive).values("fitted") + 1e-3}),
        (sensitive.replace(options={"select": "reml"}), {"fitted": Y}),
    ]
    for posed, reply in cases:
        (outcome,) = examine(posed, reply).outcomes
        assert outcome.verdict == "undecided" and len(outcome.message) > 30


def test_a_rounded_design_that_repeats_the_intercept_has_no_extra_function():
    thirds = np.column_stack([np.divide(X, 21), np.square(X) / 147, np.zeros(8)])
    thirds[:, 2] = 1 - thirds[:, 0] - thirds[:, 1]
    design = np.column_stack([np.ones(8), thirds])
    fitted = np.polyval(np.polyfit(X, Y, 2), X)
    record = {"design": design, "response": Y, "answers": {"fitted": fitted, "edf": 3}}
    new = [[float.hex(value) for value in design[3]]]
    reply = {"matrices": record, "predicted": fitted[3], "predicted_design": new}
    found = verdicts(problem(predict={"x": [3]}), reply, capabilities={"matrices": True})
    assert found["solve.fitted"] == found["edf.total"] == found["prediction.inside"] == "pass"


def test_matrices_for_other_data_are_the_adapters_fault():
    record = {"design": np.ones((8, 1)), "response": Y[::-1], "answers": {"coefficients": [4.875]}}
    (outcome,) = examine(problem(), {"matrices": record}, capabilities={"matrices": True}).outcomes
    assert outcome.verdict == "crashed" and "response" in outcome.message


def test_a_ridge_that_the_fit_does_not_have_explains_no_other_key():
    posed = problem(SPLINE | {"lambda": 0})
    truth = Truth(posed)
    ridged = under(truth, [VARIANTS["ridge"]])

    def diagnosis(fitted):
        reply = {"fitted": fitted.values("fitted"), "edf": ridged.values("edf")[0]}
        return examine(posed, reply, ["ridge"], digits=10).evidence[0].grade.diagnosis

    assert diagnosis(ridged).name == "ridge"
    assert diagnosis(truth) is None


def test_a_choice_that_counts_rows_of_zero_weight_is_named():
    data = {"x": np.arange(14) / 2, "w": [1, 0, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1, 1]}
    data["y"] = [0, 0, 3, 5, 0, 7, 6, 0, 8, 6, 0, 4, 1, 2]
    posed = problem(data=data, weights="w", options={"select": "gcv"})
    counted = under(Truth(posed), [VARIANTS["count_zero_weights"]])
    power = minimize_scalar(lambda p: counted.at([10.0**p]).values("gcv")[0], bounds=(-4, 2)).x
    grade = examine(posed, {"lambdas": [10.0**power]}).evidence[0].grade
    assert (grade.topic, grade.diagnosis.name) == ("choice", "count_zero_weights")
