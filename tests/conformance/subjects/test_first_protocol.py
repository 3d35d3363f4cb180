"""An adapter that was written for the first version of the protocol keeps working."""

import hashlib
import json
from itertools import islice
from pathlib import Path

import pytest

from exactgam import Problem, engines
from exactgam.conformance.cases.generate import build, case_id, draw
from exactgam.conformance.cases.sketch import menu
from exactgam.conformance.checks import CHECKS
from exactgam.conformance.running.apply_checks import Examiner
from exactgam.conformance.running.batches import batches
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.conformance.subjects.subject import FunctionSubject
from exactgam.conformance.truth import Truth

OLD = {
    "bases": [*Capabilities().bases, "random", "tensor"],
    "by": True,
    "infinite_lambda": True,
    "options": ["method", "start", "order", "tolerance", "max_sweeps"],
    "select": ["gcv", "gcv_per_term", "ubre", "reml"],
}
PROBLEM_KEYS = {"response", "weights", "offset", "family", "link", "intercept", "terms"}
TERM_KEYS = {"basis", "x", "by", "lambda", "penalty", "degree", "knots", "levels", "by_levels"}
TERM_KEYS |= {"functions", "domain", "columns", "margins"}

RIDGE = {"basis": "bspline", "x": "x", "degree": 1, "knots": [0, 0, 2, 5, 5], "lambda": 1}
RIDGE |= {"penalty": {"difference": 0}}
DATA = {"x": [0, 0.5, 1, 2, 3, 5], "y": [1, 3, 2, 5, 4, 7]}


def problem(term=RIDGE, **keys):
    return Problem.parse({"response": "y", "terms": [term], "data": DATA} | keys)


def subject(fit, **capabilities):
    return FunctionSubject(fit, {"capabilities": capabilities})


def test_the_older_checks_pose_the_cases_that_older_baselines_name():
    """The digests are of the first two cases of each recipe, as version 0.1.0 named them."""
    digests = json.loads((Path(__file__).parents[1] / "samples" / "case-names-1.json").read_text())
    can = Capabilities.parse(OLD)
    for name, digest in digests.items():
        names, so_far = [], []
        for k, recipe in enumerate(CHECKS[name].recipes):
            choices = menu(recipe, can)
            for sketch in islice(draw(choices, f"0 {name} {k} 0"), 2) if choices else ():
                names.append(case_id(built) if (built := build(sketch, can)) else "-")
            so_far.append(hashlib.sha256(" ".join(names).encode()).hexdigest()[:8])
        assert digest in so_far, name  # A check may have gained recipes after its old ones.


def test_nothing_new_is_sent_unless_it_is_declared():
    requests = []

    def fit(problem, options=None):
        requests.append((problem, options or {}))
        return {"status": "crashed"}

    old = subject(fit, **OLD)
    can = old.describe().capabilities
    for batch in batches(list(CHECKS.values()), can, 0.2, 0, 0):
        if max(batch.menu["many"]) < 1000 and (sent := build(next(draw(batch.menu, "a")), can)):
            old.fit(sent)
    assert len(requests) > 150
    for sent, options in requests:
        assert set(sent) <= PROBLEM_KEYS | {"data", "predict"}
        assert sent["link"] in can.families[sent["family"]]
        assert set(options) <= {*OLD["options"], "select"}
        for part in (part for term in sent["terms"] for part in (term, *term.get("margins", ()))):
            assert set(part) <= TERM_KEYS and part["basis"] in OLD["bases"]
            assert len(part.get("penalty", "1")) == 1


@pytest.mark.parametrize(
    "new",
    [
        problem(family="tweedie", family_parameter=1.5),
        problem(link="log"),
        problem({"basis": "thin_plate", "x": "x", "lambda": 1}),
        problem(RIDGE | {"shape": "increasing"}),
        problem(options={"select": "ml"}),
        problem(options={"report": ["loocv"]}),
    ],
)
def test_a_new_problem_that_is_replayed_is_unsupported_without_being_sent(new):
    reply = subject(lambda *_: 1 / 0, **OLD).fit(new)
    assert reply.status == "unsupported" and "does not declare" in reply.message


@pytest.mark.parametrize("constraint", ["none", "sum_to_zero"])
def test_either_constraint_is_right_until_one_is_declared(constraint):
    fitted = Truth(problem(RIDGE | {"constraint": constraint})).values("fitted")

    def verdict(**capabilities):
        examiner = Examiner(subject(lambda _: {"fitted": fitted}, **capabilities), 6)
        return examiner.problem(problem(RIDGE | {"constraint": "none"})).outcomes[0].verdict

    assert verdict() == "pass"
    assert verdict(constraints=["none"]) == ("pass" if constraint == "none" else "wrong")


def test_an_adapter_that_takes_the_default_constraint_is_right_about_a_curve_for_each_level():
    """The fit is then the same under both, and only its split and its uniqueness differ."""
    curves = RIDGE | {"penalty": {"difference": 1}, "by": "g", "constraint": "none"}
    terms = [curves, {"basis": "factor", "x": "g", "constraint": "none"}]
    posed = problem(terms=terms, data=DATA | {"g": list("abbaba")})
    outcomes = Examiner(subject(lambda sent: engines.solve(Problem.parse(sent))), 6).problem(posed)
    assert {outcome.verdict for outcome in outcomes.outcomes} == {"pass"}


def test_a_constraint_that_changes_nothing_is_restated_for_a_subject_without_it():
    def echo(problem):
        return {"status": "refused", "message": problem["terms"][0]["constraint"]}

    free = subject(echo, constraints=["none"])
    assert free.fit(problem(RIDGE | {"penalty": {"difference": 1}})).message == "none"
    assert free.fit(problem()).status == "unsupported"


def test_its_own_use_of_a_name_that_is_now_a_key_is_still_ignored():
    own = {"errors": [0.1, 0.2], "derivatives": "none", "loocv": {"folds": 6}}
    assert subject(lambda _: own).fit(problem()).status == "ok"
