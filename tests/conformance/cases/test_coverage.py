"""Levels, growing, and the pairs of features."""

from dataclasses import replace
from itertools import islice

import pytest

from exactgam.conformance.cases.generate import build, draw
from exactgam.conformance.cases.grow import more_ordinary
from exactgam.conformance.cases.levels import level
from exactgam.conformance.cases.pairs import uncovered
from exactgam.conformance.cases.regimes import regimes
from exactgam.conformance.cases.sketch import Sketch, TermSketch
from exactgam.conformance.checks import CHECKS, chosen
from exactgam.conformance.records.runs import Outcome
from exactgam.conformance.running.apply_checks import Examined, Examiner
from exactgam.conformance.running.batches import batches
from exactgam.conformance.subjects import own_engines
from exactgam.conformance.subjects.capabilities import Capabilities
from exactgam.conformance.subjects.subject import FunctionSubject
from tests.conformance.dense import Dense

EVERYTHING = Capabilities.parse(own_engines.capabilities())
SPLINE_ONLY = Capabilities.parse(
    {"bases": ["natural"], "knots": "data", "max_terms": 1, "ties": False, "select": ["gcv"]}
    | {"families": {"gaussian": ["identity"]}, "offset": False}
)
ANALYST = Sketch((TermSketch(size=8),), many=150, units="income", ties="some", seed=5)


def first_problem(batch, can):
    built = (build(sketch, can) for sketch in islice(draw(batch.menu, batch.key), 5))
    return next(filter(None, built), None)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "everyday"),
        ({"units": "population", "y_scale": 1e-5, "weights": "decimal"}, "everyday"),
        ({"units": "timestamp", "select": "reml", "offset": True}, "everyday"),
        ({"units": None, "many": 0}, "hard"),
        ({"zeros": "some"}, "hard"),
        ({"terms": (TermSketch(lam=1e6),)}, "hard"),
        ({"predict": "far"}, "hard"),
        ({"terms": (TermSketch(lam=1e30),)}, "extreme"),
        ({"y_shift": 1e9}, "extreme"),
        ({"units": None, "gap": 2.0**-30, "ties": None}, "extreme"),
    ],
)
def test_a_level_is_read_off_the_problem(changes, expected):
    assert level(build(replace(ANALYST, **changes), EVERYTHING)) == expected


@pytest.mark.parametrize("can", [EVERYTHING, Capabilities(), SPLINE_ONLY])
def test_the_everyday_checks_pose_everyday_cases(can):
    work = batches(chosen(["everyday", "selection.everyday"]), can, 1.0, 0, 0)
    problems = list(filter(None, (first_problem(batch, can) for batch in work)))
    assert len(problems) > 10
    assert {level(problem) for problem in problems} == {"everyday"}
    assert can is SPLINE_ONLY or max(problem.rows for problem in problems) > 4900


def test_a_run_of_one_level_poses_no_other():
    examiner, examined = Examiner(FunctionSubject(Dense.adapter()), 6), Examined([], [])
    can = examiner.subject.describe().capabilities
    for batch in batches(chosen(["coverage.named", "basis.span"]), can, 0.2, 0, 0, ["everyday"]):
        examined.extend(batch(examiner))
    assert {outcome.level for outcome in examined.outcomes} == {"everyday"}


def test_an_extreme_case_grows_into_everyday_ones_and_then_a_hard_one():
    extreme = Sketch((TermSketch(basis="linear"), TermSketch(lam=1e20)), x_shift=1e9, zeros="one")
    grown = [build(sketch, EVERYTHING) for sketch in more_ordinary(extreme, EVERYTHING)]
    assert [level(problem) for problem in grown] == ["everyday"] * 6 + ["hard"]
    assert all({"linear", "bspline"} <= set(regimes(problem)) for problem in grown)


@pytest.mark.parametrize(("can", "seed"), [(EVERYTHING, 1), (Capabilities(), 2), (SPLINE_ONLY, 3)])
def test_every_pair_of_features_is_posed_on_any_seed(can, seed):
    work = batches([CHECKS["coverage.pairs"]], can, 1.0, seed, 0)
    same = {"case": "", "check": "", "stage": "solve", "group": "agreement", "verdict": "pass"}
    outcomes = [Outcome(**same, regimes=regimes(first_problem(batch, can))) for batch in work]
    assert uncovered(can, outcomes) == []
    assert uncovered(can, outcomes[:-1]) != []


def test_a_pair_that_is_unsupported_is_reported_and_costs_no_other():
    dense = Dense.adapter()

    def fit(problem):
        if "offset" in problem and problem["family"] == "poisson":
            raise NotImplementedError
        return dense(problem)

    can = {
        "bases": ["natural", "linear"],
        "families": {"gaussian": ["identity"], "poisson": ["log"]},
    }
    examiner, examined = Examiner(FunctionSubject(fit, {"capabilities": can}), 6), Examined([], [])
    for batch in batches([CHECKS["coverage.pairs"]], Capabilities.parse(can), 1.0, 0, 0):
        examined.extend(batch(examiner))
    assert sorted(uncovered(Capabilities.parse(can), examined.outcomes)) == [
        "an offset with the log link",
        "an offset with the poisson family",
    ]
