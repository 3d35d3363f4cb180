import json
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from exactgam.conformance.records.runs import Run
from exactgam.conformance.running.campaign import check, replay
from exactgam.conformance.running.workers import Workers
from exactgam.conformance.specs import from_function
from exactgam.errors import InputError
from exactgam.io import problem_files
from tests.conformance import lines, wrong
from tests.conformance.dense import Dense


def here(fit):
    return from_function(fit, isolate=False)


def timeless(run):
    return run.model_copy(update={"seconds": 0})


@pytest.fixture(scope="module")
def truncated():
    return check(here(wrong.TruncatedSVD.adapter()), checks=["solve.wide"], profile="quick")


def test_failures_with_one_cause_are_one_finding_on_a_handful_of_rows(truncated):
    (finding,) = truncated.findings
    assert finding.id == "wrong:fitted:wide"
    assert len(finding.problem["data"]["y"]) <= 4
    failed = [outcome for outcome in truncated.outcomes if outcome.failed]
    assert len(failed) > 1 and {outcome.finding for outcome in failed} == {finding.id}
    assert truncated.regimes["wide"] >= len(failed) and truncated.regimes["poisson"] == 0


def test_a_finding_replays_from_its_file(truncated, tmp_path):
    (finding,) = Run.parse(json.loads(truncated.model_dump_json())).findings
    (tmp_path / "case.json").write_text(json.dumps(finding.problem))
    problem = problem_files.load(tmp_path / "case.json")
    again = replay(here(wrong.TruncatedSVD.adapter()), problem)
    assert again.findings[0].comparisons == finding.comparisons
    assert replay(here(Dense.adapter()), problem).passed


def test_two_faults_are_two_findings():
    class Both(wrong.ForgottenOffset, wrong.OpenSeam):
        pass

    run = check(here(Both.adapter()), checks=["prediction.inside", "penalty.strength"])
    assert {finding.id for finding in run.findings} == {
        "wrong:predicted:offset",
        "wrong:fitted:cyclic",
    }
    assert run.first_failing_stage == "penalty"


def test_a_run_does_not_depend_on_where_its_units_are_done():
    class Pickling(ThreadPoolExecutor):
        def submit(self, unit):
            return super().submit(pickle.loads(pickle.dumps(unit)))

    subject = from_function(wrong.HalfDeviance.adapter())
    settings = {"checks": ["penalty.strength"], "profile": "quick", "seed": 3}
    alone = check(subject, **settings)
    with Pickling(2) as executor:
        assert timeless(check(subject, executor=executor, **settings)) == timeless(alone)
    assert timeless(check(subject, jobs=2, **settings)) == timeless(alone)


def test_workers_end_when_the_run_is_killed_outright():
    script = (
        "import os, time\n"
        "from exactgam.conformance.running.workers import Workers\n"
        "with Workers(2) as workers:\n"
        "    print(next(workers.results([os.getpid])), flush=True)\n"
        "    time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert int(parent.stdout.readline()) != parent.pid
        parent.kill()
        parent.communicate(timeout=120)  # the pipe closes only once the worker has gone too


def test_a_unit_that_kills_its_worker_costs_no_other():
    units = [partial(abs, -1), partial(os._exit, 1), partial(abs, -3)]
    with Workers(2) as workers:
        assert list(workers.results(units)) == [1, None, 3]


def test_the_cases_of_a_dead_worker_are_undecided_with_that_reason():
    class KilledWorker(Exception):
        pass

    class Losing(ThreadPoolExecutor):
        def submit(self, unit):
            def lose():
                raise KilledWorker

            return super().submit(lose if getattr(unit.task, "check", "") == "solve.ties" else unit)

    with Losing(1) as executor:
        names = ["solve.ties", "solve.fitted"]
        run = check(here(lines.right), checks=names, profile="quick", executor=executor)
    assert run.counts("solve.fitted")["pass"] and set(run.counts("solve.ties")) == {"undecided"}
    assert ["died" in reason for reason in run.undecided] == [True]


def test_an_adapter_that_supports_nothing_does_not_pass():
    run = check(here(lambda problem: {"status": "unsupported"}), checks=["basis"], profile="quick")
    assert set(run.counts()) == {"unsupported"}
    assert not run.passed and not run.broken


@pytest.mark.parametrize(
    ("fit", "why"),
    [
        (lambda problem: problem["x"], "KeyError"),
        (lambda problem: {"fitted": [1.0]}, "`fitted` has 1 entries"),
        (lambda problem: {"fit": [1.0]}, "nothing to grade"),
    ],
)
def test_the_smoke_test_blames_the_adapter(fit, why):
    run = check(here(fit))
    assert why in run.broken
    assert not run.passed and run.cases < 15


def test_the_smoke_test_does_not_blame_the_adapter_for_a_wrong_library():
    run = check(
        here(lambda p: {"fitted": p["data"]["y"]}), checks=["basis.degree"], profile="quick"
    )
    assert run.broken is None and run.findings[0].verdict == "wrong"


def test_crashes_with_one_message_are_one_finding():
    def fit(problem):
        if "weights" in problem:
            raise RuntimeError(f"cannot weigh {len(problem['data']['y'])} rows")
        return Dense.adapter()(problem)

    run = check(here(fit), checks=["solve.fitted"], profile="quick")
    assert [finding.id for finding in run.findings] == ["crashed:runtimeerror_cannot_weigh_rows"]
    assert run.counts()["pass"] and run.counts()["crashed"] > 1


def test_an_interrupted_run_keeps_what_it_found():
    def interrupt(progress):
        if progress.failures:
            raise KeyboardInterrupt

    run = check(here(wrong.HalfDeviance.adapter()), checks=["penalty"], progress=interrupt)
    assert run.interrupted and not run.passed
    assert all(outcome.finding for outcome in run.outcomes if outcome.failed)
    assert run.findings[0].diagnosis.name == "lambda_times_2"


def test_a_thorough_run_adds_to_the_default_cases_until_its_time_is_spent():
    def interrupt(progress):
        if progress.done >= 36:
            raise KeyboardInterrupt

    subject, names = here(Dense.adapter()), ["invariance.row_order"]
    default = check(subject, checks=names)
    longer = check(subject, checks=names, profile="thorough", progress=interrupt)
    assert longer.outcomes[: len(default.outcomes)] == default.outcomes
    assert longer.cases > 2 * default.cases
    spent = check(subject, checks=names, profile="thorough", budget=1e-9)
    assert spent.passed and spent.outcomes == default.outcomes


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"checks": ["solve.wid"]}, "did you mean 'solve.wide'"),
        ({"profile": "fast"}, "no profile"),
        ({"budget": 5}, "thorough"),
        ({"jobs": 0}, "positive"),
        ({"digits": 40}, "from 1 to 15"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        check(here(Dense.adapter()), **settings)


def test_our_engine_passes_at_twelve_digits():
    run = check("cpu", profile="quick", seed=7)
    assert run.digits == 12 and run.passed, [finding.id for finding in run.findings]
    for group in ("agreement", "uniqueness", "certificates", "concurvity", "invariance", "honesty"):
        assert run.counts(group=group)["pass"]


def test_a_ctrl_c_that_lands_in_a_finaliser_still_ends_the_run():
    class Interrupted:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert check(here(lines.right), progress=lambda _: Interrupted()).interrupted
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, usual)
    assert check(here(lines.right), checks=["solve.ties"], profile="quick").passed
