"""The quick form of benchmarks/calibration.py."""

import pytest

from exactgam.conformance.checks import CHECKS
from exactgam.conformance.grading.diagnosis import Suspects
from exactgam.conformance.running.apply_checks import Examiner
from exactgam.conformance.running.batches import batches
from exactgam.conformance.running.campaign import check
from exactgam.conformance.specs import from_function
from exactgam.conformance.subjects.subject import FunctionSubject
from tests.conformance import precise
from tests.conformance.backfitter import Backfitter
from tests.conformance.dense import Dense
from tests.conformance.own_basis import OwnBasis
from tests.conformance.spoilt import WRONG, shows_a_fault


def test_every_check_has_an_implementation_that_fails_it():
    assert {name for name, _ in WRONG.values()} == set(CHECKS)


@pytest.mark.parametrize("implementation", WRONG, ids=lambda one: one.__name__)
def test_a_wrong_implementation_is_caught_by_the_default_cases_of_its_check(implementation):
    name, diagnosis = WRONG[implementation]
    suspects = Suspects(exhaustive=diagnosis is not None)
    examiner = Examiner(FunctionSubject(implementation.adapter()), 6, suspects)
    for batch in batches([CHECKS[name]], examiner.subject.describe().capabilities, 1.0, 0, 0):
        examined = batch(examiner).concerning([name])
        if any(map(shows_a_fault, examined.outcomes)):
            assert diagnosis is None or diagnosis in examined.diagnosed
            return
    pytest.fail("no case was wrong")


@pytest.mark.parametrize(
    ("fit", "checks"),
    [
        (Dense.adapter(), None),
        (precise.fit, ["basis", "penalty", "concurvity", "solve.combined", "solve.mixed_lambda"]),
        (Backfitter.adapter(), ["convergence", "uniqueness"]),
        (OwnBasis.adapter(), ["basis", "everyday.units", "prediction", "selection.optimum"]),
    ],
    ids=["dense", "precise", "backfit", "own basis"],
)
def test_a_correct_implementation_is_never_wrong(fit, checks):
    run = check(from_function(fit, isolate=False), profile="quick", seed=7, checks=checks)
    assert run.passed and not run.findings
    assert run.counts()["pass"] > 20
    if checks is None:
        undecided = {outcome.case for outcome in run.outcomes if outcome.verdict == "undecided"}
        assert len(undecided) < 0.05 * run.cases
