"""What is claimed of a finding, on a line fitter whose faults are known to the digit."""

from exactgam.conformance.running.campaign import check
from exactgam.conformance.specs import from_function
from tests.conformance import lines


def findings_of(is_faulty, **settings):
    def fit(problem):
        reply = lines.right(problem)
        x, y = problem["data"]["x"], problem["data"]["y"]
        return {"fitted": y[::-1]} if is_faulty(x, y) else reply

    run = check(from_function(fit, lines.DESCRIPTION, isolate=False), **settings)
    return run.findings


def test_a_threshold_is_found_and_only_the_needed_feature_is_blamed():
    (finding,) = findings_of(lambda x, y: min(y) > 3e7, checks=["invariance.y_shift"])
    assert finding.id == "wrong:fitted:shifted_y"
    assert finding.threshold == "once about 1e8 is added to y"
    assert finding.level == "extreme"


def test_a_fault_that_is_found_at_the_limits_is_grown_to_everyday_data():
    (finding,) = findings_of(lambda x, y: max(x) - min(x) > 1e8, checks=["invariance.x_units"])
    assert (finding.id, finding.grown.level) == ("wrong:fitted:scaled_x", "everyday")
    assert len(finding.problem["data"]["y"]) < 10 < 50 <= len(finding.grown.problem["data"]["y"])
    assert finding.grown.comparisons[0].standard_errors > 1


def test_a_fault_of_large_data_alone_is_found_at_the_everyday_level():
    settings = {"level": "everyday", "profile": "quick"}
    (finding,) = findings_of(lambda x, y: len(y) >= 50, **settings)
    assert finding.id == "wrong:fitted:many_rows"
    assert not findings_of(lambda x, y: len(y) < 50, **settings)
