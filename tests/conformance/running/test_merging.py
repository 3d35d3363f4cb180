"""The rules by which symptoms are one cause, on findings that are written down."""

from pathlib import Path

import pytest

from exactgam.conformance.records.entries import Report
from exactgam.conformance.reports.layout import Layout
from exactgam.conformance.running.merging import by_cause, merged, merged_again
from tests.conformance.made_up import FITTED, PROBLEM, entry, wrong


def finding(topic, *blamed, digits=1.0, verdict="wrong", named=None, **fields):
    name = ":".join(filter(None, [verdict, named or topic, "" if named else "+".join(blamed)]))
    keys = {"topic": topic, "blamed": blamed, "regimes": blamed, "verdict": verdict, "title": name}
    keys["comparisons"] = [FITTED.replace(digits=digits)] * (verdict == "wrong")
    keys["diagnosis"] = named and {"name": named, "summary": named, "digits": 12}
    return entry(wrong("a", finding=name), finding=keys | fields).findings[0]


ONE_CAUSE = {
    "keys": (finding("fitted", "near_concurvity"), finding("edf", "natural", "singular")),
    "verdicts": (
        finding("fitted", "large_lambda"),
        finding("x", "large_lambda", verdict="crashed"),
    ),
    "families": (finding("edf", "binomial"), finding("edf", "poisson")),
    "named": (finding("edf", named="ridge"), finding("scale", "weights", follows=("ridge",))),
    "a fitted constant": (
        finding("edf", "near_ties", named="other_lambda"),
        finding("fitted", "near_ties"),
    ),
    "the scale": (
        finding("choice", "scaled_y"),
        finding("scale", "scaled_weights", regimes=["selection"]),
    ),
    "one formula": (
        finding("gcv", named="gcv_unweighted"),
        finding("gcv", named="gcv_linear_predictor"),
    ),
    "rounding": (finding("fitted", "large_lambda"), finding("fitted", "shifted_y", digits=5)),
    "small": (finding("edf", "weights", digits=5), finding("scale", "offset", digits=4.5)),
    "unsettled": (
        finding("fitted", "near_concurvity"),
        finding("edf", settled=False, regimes=("exact_concurvity", "offset")),
    ),
}
TWO_CAUSES = {
    "strains": (finding("fitted", "large_lambda"), finding("fitted", "shifted_y")),
    "formulas": (finding("gcv", "weights"), finding("standard_errors", "weights")),
    "design": (finding("fitted", "near_concurvity"), finding("concurvity", "exact_concurvity")),
    "a formula": (
        finding("scale", "zero_weights", named="count_zero_weights"),
        finding("fitted", "zero_weights"),
    ),
    "harm": (
        finding("fitted", "large_lambda", named="ridge", digits=3),
        finding("fitted", "large_lambda", "linear", level="everyday"),
    ),
    "a claim": (
        finding("fitted", "zero_weights"),
        finding("minimiser", settled=False, regimes=("zero_weights",), comparisons=[]),
    ),
    "names": (finding("edf", named="ridge"), finding("edf", named="edf_upper")),
    "sizes": (finding("edf", "weights", digits=5), finding("scale", "offset")),
}


@pytest.mark.parametrize("pair", ONE_CAUSE.values(), ids=ONE_CAUSE)
def test_symptoms_of_one_cause_are_merged_in_either_order(pair):
    assert len(by_cause(pair)) == len(by_cause(pair[::-1])) == 1


@pytest.mark.parametrize("pair", TWO_CAUSES.values(), ids=TWO_CAUSES)
def test_two_causes_stay_apart(pair):
    assert len(by_cause(pair)) == 2


def test_a_cause_is_shown_once_for_the_variants_of_a_library():
    def run(name, found):
        keys = {"subject": name, "name": name, "library": "mine"}
        return entry(wrong("a", finding=found.id), **keys).replace(findings=[found])

    fitted, crash = ONE_CAUSE["verdicts"]
    first, second = Layout(Report((run("a", crash), run("b", fitted))), Path()).sections
    (shown,) = second.faults
    assert not first.faults and shown.versions == "b 1.2"
    assert [sentence.split(";")[0] for sentence in shown.other_symptoms] == [
        f"With a: {crash.title}"
    ]


def test_a_saved_run_is_merged_again_with_each_outcome_under_its_own_finding():
    one, other = TWO_CAUSES["strains"]
    whole = one.replace(cases=("a", "b"), also=[other.replace(cases=("b",))])
    run = entry(wrong("a", finding=one.id), wrong("b", finding=one.id)).replace(findings=[whole])
    again = merged_again(run)
    assert [outcome.finding for outcome in again.outcomes] == [one.id, other.id]
    assert [(f.cases, f.also) for f in again.findings] == [(("a",), ()), (("b",), ())]


def test_a_title_says_which_units_were_seen():
    tiny = PROBLEM | {"data": {"x": [0, 1, 2], "y": [1e-9, 3e-9, 2e-9]}}
    small = finding("edf", "scaled_y", problem=tiny, title="Off with y in large or small units")
    assert [f.title for f, _ in merged([small])] == ["Off with y in small numbers"]
