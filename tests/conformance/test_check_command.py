"""`exactgam check` from end to end, on subjects that are small enough to be graded in a moment."""

import json
import shlex
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

import exactgam
from exactgam import InputError, SetupError
from exactgam.cli import app
from exactgam.conformance.reports import saved
from exactgam.conformance.specs import from_function
from tests.conformance import lines

FILES = {"report.html", "report.json", "report.md", "junit.xml"}
FEW = "--profile quick --checks solve.ties,edf.total"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    shutil.copy(lines.__file__, tmp_path)
    monkeypatch.chdir(tmp_path)


def cli(words):
    return CliRunner().invoke(app, shlex.split(words), catch_exceptions=False)


def quick(function, **options):
    return exactgam.check(from_function(function, isolate=False), profile="quick", **options)


def test_a_right_subject_exits_0_and_writes_the_four_files():
    done = cli(f"check lines:right {FEW} --digits 12 --seed 3")
    assert done.exit_code == 0
    assert "line 1.0 passed" in done.stdout
    assert "lines:right: checking" in done.stderr
    assert {path.name for path in Path("exactgam-report").iterdir()} == FILES
    (run,) = saved.load("exactgam-report").runs
    assert (run.seed, run.digits) == (3, 12)


def test_the_commands_in_a_report_replay_its_finding_and_repeat_its_run():
    assert cli(f"check lines:wrong_edf {FEW} --out 'a b'").exit_code == 1
    commands = [
        line for line in Path("a b/report.md").read_text().split("\n") if line[:9] == "exactgam "
    ]
    repeat, replay, solve, grown, _ = (line.removeprefix("exactgam ") for line in commands)
    assert "2.5" in cli(replay).stdout
    assert "everyday  fails in 1 of 1 case" in cli(grown).stdout
    assert (cli(replay).exit_code, cli(replay.replace("wrong_edf", "right")).exit_code) == (1, 0)
    assert json.loads(cli(f"{solve} --json").stdout)["edf"] == "2"
    assert not Path("exactgam-report").exists()
    cli(repeat)
    assert saved.load("exactgam-report").runs[0].outcomes == saved.load("a b").runs[0].outcomes


def test_no_path_of_this_machine_is_reported(tmp_path):
    cli(f"check {tmp_path}/lines.py:crashing {FEW} --out {tmp_path}/out")
    texts = [path.read_text() for path in Path("out").rglob("*.*")]
    assert "no ties in lines.py" in "".join(texts)
    assert not any(str(tmp_path) in text or sys.prefix in text for text in texts)


def test_a_subject_that_answers_nothing_exits_1():
    done = cli(f"check lines:idle {FEW}")
    assert (done.exit_code, "nothing graded" in done.stdout) == (1, True)


def test_a_subject_that_cannot_start_costs_the_others_nothing():
    with pytest.raises(SetupError, match="absent:fit did not run"):
        cli(f"check absent:fit lines:right {FEW}")
    report = saved.load("exactgam-report")
    assert (report.runs[0].passed, list(report.not_run), report.passed) == (
        True,
        ["absent:fit"],
        False,
    )
    assert ElementTree.parse("exactgam-report/junit.xml").getroot().get("errors") == "1"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"out": "."}, "report.md exists"),
        ({"write_baseline": "report.md"}, "report.md exists"),
        ({"write_baseline": "new.toml", "checks": "edf"}, "every check"),
        ({"baseline": "absent.toml"}, "absent.toml"),
        ({"against": "saved", "out": "saved"}, "would change the input"),
        ({"write_baseline": "saved/report.md", "out": "saved"}, "overlap"),
        ({"against": "saved", "seed": 1}, "seed 0"),
        ({"checks": ["edf.totl"]}, "did you mean 'edf.total'"),
        ({"replay": "absent.json"}, "absent.json"),
        ({"replay": "a.json", "checks": "edf"}, "one problem"),
        ({"python": sys.executable}, "interpreter"),
    ],
)
def test_bad_input_is_refused_before_any_fit(options, message):
    Path("report.md").write_text("my notes")
    Path("saved").mkdir()
    shutil.copy(Path(__file__).with_name("samples") / "report-1.json", "saved/report.json")
    fits = []
    with pytest.raises(InputError, match=message):
        quick(lambda problem: fits.append(problem), **options)
    assert (fits, Path("report.md").read_text()) == ([], "my notes")


def test_a_written_baseline_passes_its_run_and_fails_a_fix_or_a_refusal():
    assert quick(lines.wrong_edf, write_baseline="known.toml")
    assert quick(lines.wrong_edf, baseline="known.toml", checks="edf")
    found = {r.kind for r in quick(lines.picky, baseline="known.toml").runs[0].regressions}
    assert found == {"stale", "no longer answered"}


def test_digits_lost_fail_only_against_a_saved_report():
    assert quick(lines.right, checks="edf", out="before")
    assert quick(lines.right, checks="edf", against="before")
    assert quick(lines.blunt, checks="edf")
    (regression,) = quick(lines.blunt, checks="edf", against="before").runs[0].regressions
    assert (regression.kind, regression.check) == ("digits lost", "edf.total")


def test_a_plain_function_and_an_executor_give_the_same_verdicts():
    alone = exactgam.check(lines.wrong_edf, profile="quick", checks="edf").runs[0]
    with ThreadPoolExecutor(2) as executor:
        shared = quick(lines.wrong_edf, checks="edf", executor=executor).runs[0]
    assert alone.outcomes == shared.outcomes
    assert not Path("exactgam-report").exists()


def test_reports_are_merged():
    quick(lines.right, checks="edf", out="a")
    quick(lines.wrong_edf, checks="edf", out="b")
    assert cli("report a b/report.json --out both").exit_code == 0
    assert [run.passed for run in saved.load("both").runs] == [True, False]
    assert len(list(Path("both/problems").glob("line-*"))) == 1


def test_an_incomplete_report_goes_beside_a_full_one():
    quick(lines.wrong_edf, checks="edf", out="out")
    before = Path("out/report.json").read_text()
    (problem,) = Path("out/problems").glob("line-*")
    for words in (f"lines:idle {FEW}", f"lines:right --replay {problem}"):
        assert "left as it is" in cli(f"check {words} --out out").stdout
    assert quick(lambda problem: problem["x"], out="out").folder == Path("out/partial")
    assert (Path("out/report.json").read_text(), problem.exists()) == (before, True)
    assert saved.load("out/partial").runs[0].broken


def test_saved_runs_do_not_replace_another_report():
    quick(lines.wrong_edf, checks="edf", out="exactgam-report")
    quick(lines.right, checks="solve.ties", out="other")
    for words in ("report other", "report other --out exactgam-report"):
        with pytest.raises(InputError, match="would be lost"):
            cli(words)
    assert cli("report exactgam-report other").exit_code == 0
    assert len(saved.load("exactgam-report").runs) == 2


def test_a_baseline_written_elsewhere_keeps_the_reasons_of_both_files():
    for name in "ab":
        line = f'[[known]]\nsubject = "{name}"\ncheck = "edf.total"\nreason = "from {name}"'
        Path(f"{name}.toml").write_text(f'format = "exactgam-baseline/1"\n{line}')
    assert quick(lines.right, baseline="a.toml", write_baseline="b.toml")
    assert all(f"from {name}" in Path("b.toml").read_text() for name in "ab")


def test_each_interpreter_gets_a_run_and_no_other_option_may_be_repeated():
    pythons = [sys.executable, str(Path(sys.executable).parent) + "/./" + Path(sys.executable).name]
    done = cli(f"check lines:right {FEW} --python {pythons[0]} --python {pythons[1]}")
    assert [run.arguments[2] for run in saved.load("exactgam-report").runs] == pythons
    assert f"line 1.0 in {pythons[1]}" in done.stdout
    with pytest.raises(InputError, match="--replay is given 2 times"):
        cli("check --replay a.json --replay b.json")


def test_a_subject_is_graded_on_a_users_table():
    Path("d.csv").write_text("dose,height\n0.1,1\n0.2,3\n0.4,2\n0.7,5\n")

    def renamed(fit):
        def adapter(problem):
            return fit({"data": {"x": problem["data"]["dose"], "y": problem["data"]["height"]}})

        return from_function(adapter, lines.DESCRIPTION, isolate=False)

    table = {"data": "d.csv", "formula": "height ~ dose"}
    right, wrong = exactgam.check(renamed(lines.right), renamed(lines.wrong_edf), **table).runs
    assert right.passed and [finding.id for finding in wrong.findings] == ["wrong:edf"]
    assert right.settings == ("--data", "d.csv", "--formula", "height ~ dose")
    with pytest.raises(InputError, match="come together"):
        cli("check --data d.csv")


def test_the_list_names_libraries_and_checks():
    assert {"pygam,", "cpu,", "solve.wide"} <= set(cli("check --list").stdout.split())


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_a_cancelled_run_keeps_a_partial_report():
    command = [
        sys.executable,
        "-m",
        "exactgam",
        "check",
        "lines:right",
        "lines:blunt",
        "--budget=600",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        next(line for line in process.stderr if b"checking" in line)
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=120) == 130
    report = saved.load("exactgam-report")
    assert (report.runs[0].interrupted, report.runs[0].graded) == (True, True)
    assert list(report.not_run) == ["lines:blunt"]


def test_the_pytest_helper_gives_an_item_for_each_check():
    Path("known.toml").write_text('[[known]]\ncheck = "edf.total"\nreason = "on my list"')
    Path("test_mine.py").write_text(
        "import exactgam, lines\n"
        "few = dict(profile='quick', checks=['solve.ties', 'edf.total', 'edf.terms'])\n"
        "test_wrong = exactgam.conformance_tests(lines.wrong_edf, **few)\n"
        "test_known = exactgam.conformance_tests('lines:wrong_edf', baseline='known.toml', **few)\n"
        "test_idle = exactgam.conformance_tests(lines.idle, **few)\n"
        "test_absent = exactgam.conformance_tests('absent:fit', **few)\n"
    )
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=out.xml"], capture_output=True)
    cases = {case.get("name"): case for case in ElementTree.parse("out.xml").iter("testcase")}
    assert len(cases) == 16
    assert {name for name, case in cases.items() if not len(case)} == {
        *("test_wrong[run]", "test_wrong[solve.ties]", "test_known[run]", "test_known[solve.ties]")
    }
    failed = {name: case[0].text for name, case in cases.items() if case.findall("failure")}
    assert set(failed) == {"test_wrong[edf.total]", "test_idle[run]", "test_absent[run]"}
    assert "on my list" in cases["test_known[edf.total]"][0].get("message")
    message = failed["test_wrong[edf.total]"]
    problem, _ = json.JSONDecoder().raw_decode(message[message.index("{") :])
    assert exactgam.load(problem).rows <= 5


def test_the_pytest_helper_gives_no_item_for_a_key_that_is_never_returned():
    (mark,) = exactgam.conformance_tests(lines.right).pytestmark
    names = set(mark.args[1])
    assert {"run", "solve.ties", "edf.total"} <= names
    assert not {"edf.terms", "covariance.scale", "certificates.sound", "uniqueness.verdict"} & names
