"""Each kind of false or repeated finding, on a correct fitter with a fault of that kind put in."""

import numpy as np

from exactgam.conformance.running.campaign import check
from exactgam.conformance.running.merging import kind
from exactgam.conformance.specs import from_function
from tests.conformance import lines
from tests.conformance.dense import Dense


class Plain(Dense):
    capabilities = {  # noqa: RUF012
        "bases": ["bspline", "natural", "linear", "random"],
        "families": {"gaussian": ["identity"]},
        "intercept": [True],
        "offset": False,
        "max_terms": 2,
    }


def findings_of(fitter, *checks, **settings):
    subject = from_function(fitter.adapter(), isolate=False)
    return check(subject, checks=checks, **{"profile": "quick"} | settings).findings


def line_findings(fit, *checks, **description):
    can = lines.DESCRIPTION["capabilities"] | description
    subject = from_function(fit, lines.DESCRIPTION | {"capabilities": can}, isolate=False)
    return check(subject, checks=checks, profile="quick").findings


def test_many_rows_are_not_blamed_for_the_units_that_came_with_them():
    def fit(problem):
        x, y = problem["data"]["x"], problem["data"]["y"]
        return {"fitted": y[::-1]} if np.ptp(x) > 1e8 else lines.right(problem)

    (finding,) = line_findings(fit, "everyday.units")
    assert finding.blamed == ("scaled_x",) and len(finding.problem["data"]["y"]) < 10
    assert finding.grown.level == "everyday"


def test_a_crash_that_needs_as_many_rows_as_coefficients_is_not_blamed_on_lambda():
    class NoResiduals(Plain):
        def reply(self):
            assert self.n > np.linalg.matrix_rank(self.X) or self.diagonal().any()
            return super().reply()

    found = findings_of(NoResiduals, "coverage.named", "solve.small_lambda")
    assert [finding.blamed for finding in found] == [("saturated",)]


def test_the_symptoms_of_a_rank_deficient_design_are_one_finding():
    class BlindToRank(Plain):
        def spare_constants(self):
            return sum(term["basis"] in ("bspline", "natural") for term in self.problem["terms"])

        def reply(self):
            reply = super().reply()
            free = self.diagonal() == 0
            if np.linalg.matrix_rank(self.X[:, free]) >= free.sum() - self.spare_constants():
                return reply
            if "predict" in self.problem:
                raise ArithmeticError("singular")
            return reply | {"edf": reply["edf"] + 1}

    (finding,) = findings_of(BlindToRank, "concurvity.exact", "edf.total", profile="default")
    assert {finding.verdict, *(other.verdict for other in finding.also)} == {"wrong", "crashed"}
    assert not {"random", "ties", "natural", "zero_lambda"} & set(finding.blamed)


def test_an_example_with_another_trigger_is_not_shown_for_the_fault():
    def fit(problem):
        y = problem["data"]["y"]
        return {"fitted": y[::-1]} if min(y) > 3e7 or len(y) >= 50 else lines.right(problem)

    found = {f.blamed: f for f in line_findings(fit, "invariance.y_shift", "everyday.units")}
    assert set(found) == {("shifted_y",), ("many_rows",)}
    assert (found["shifted_y",].grown or found["shifted_y",]).level == "extreme"


def test_a_malformed_reply_is_the_adapters_fault_and_a_refusal_of_odd_data_is_no_fault():
    def fit(problem):
        return {"fitted": [1.0]} if min(problem["data"]["y"]) > 1e5 else lines.picky(problem)

    found = line_findings(fit, "invariance.y_shift", "solve.ties", max_rows=40)
    assert sorted(map(kind, found)) == ["adapter", "refusal"]
    assert not any("Crashes" in finding.title for finding in found)


def test_an_error_that_goes_with_tighter_tolerances_is_put_down_to_them():
    def stopping_at(error):
        def fit(problem, options=None):
            off = 0 if options and options.get("tighten") else error
            return {"fitted": np.array(lines.right(problem)["fitted"]) + off}

        return line_findings(fit, "solve.fitted", tightens=True)

    (small,), (large,) = stopping_at(1e-4), stopping_at(3.0)
    assert (small.id, small.failed, kind(small)) == ("undecided:stopping_rule", False, "rounding")
    assert kind(large) == "fault" and "tolerances are tightened" in large.message


def test_a_named_fault_absorbs_an_error_that_follows_from_it():
    class CountsTwice(Plain):
        def count(self):
            return len(self.w)

        def standard_errors(self):
            return super().standard_errors() * self.n / np.count_nonzero(self.w)

    (finding,) = findings_of(CountsTwice, "covariance.scale", "covariance.standard_errors")
    assert finding.id == "wrong:count_zero_weights"
    assert [other.topic for other in finding.also] == ["standard_errors"]


def test_a_wrong_choice_of_lambda_is_sized_by_its_fit():
    class Straight(Plain):
        capabilities = Plain.capabilities | {"select": ["gcv"], "max_terms": 1, "max_rows": 30}

        def select(self):
            return 1e4

    shown = findings_of(Straight, "selection.optimum")[0].comparisons[0]
    assert shown.edf[0] < 2.2 < shown.edf[1] and shown.standard_errors > 0.5
    assert shown.lambdas[0] == (1e4,)
