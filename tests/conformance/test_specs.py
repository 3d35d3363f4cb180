import os
import pickle
import re
import shutil
import statistics
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from exactgam import InputError, Options, Problem, reference
from exactgam.conformance.specs import as_spec, expand, from_command, from_function, from_name
from exactgam.conformance.subjects.libraries import LIBRARIES
from exactgam.errors import SetupError

GUIDE = Path(__file__).parents[2] / "docs" / "validate-a-library.md"
PROBLEM = Problem.parse(
    {
        "data": {"x": [3, 0, 1, 2, 4, 6], "y": [1, 3, 2, 5, 4, 7]},
        "response": "y",
        "terms": [{"basis": "natural", "x": "x", "lambda": 2}],
    }
)
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")


def moody(problem, options=None):
    print("a stray line")
    if options is None:
        return {"fitted": np.array(problem["data"]["y"]), "edf": np.float32(os.getpid())}
    if options["select"] == "reml":
        raise NotImplementedError("no REML")
    return 1 / 0


@pytest.mark.parametrize("isolate", [True, False])
def test_a_function_is_a_subject(isolate):
    spec = from_function(moody, {"version": "2"}, isolate=isolate)
    with spec.open() as subject:
        assert (subject.describe().name, subject.describe().version) == ("moody", "2")
        reply = subject.fit(PROBLEM)
        assert (reply.status, reply.fitted) == ("ok", [1, 3, 2, 5, 4, 7])
        assert (reply.edf != os.getpid()) == isolate
        assert subject.fit(PROBLEM, Options(select="reml")).status == "unsupported"
        crash = subject.fit(PROBLEM, Options(select="gcv"))
        assert crash.status == "crashed"
        assert "ZeroDivisionError" in crash.message


def test_an_error_is_a_refusal_only_if_it_was_raised_on_purpose():
    def status(function):
        return from_function(function, isolate=False).open().fit(PROBLEM).status

    def raising(error):
        def fit(problem):
            raise error

        return fit

    assert status(raising(ValueError("too few rows"))) == "refused"
    assert status(lambda problem: statistics.mean([])) == "refused"
    assert status(lambda problem: np.linalg.inv([[0.0]])) == "refused"
    assert status(raising(RuntimeError("unreachable"))) == "crashed"
    assert status(lambda problem: int("x")) == "crashed"
    assert status(lambda problem: statistics.mean(None)) == "crashed"


@needs_r
def test_r_has_the_same_rule_and_passes_warnings_on(tmp_path):
    (tmp_path / "moody.R").write_text("""calls <- 0
        fit <- function(problem) switch(calls <<- calls + 1,
          stop("too few rows"), approx(1, 1, 2), solve(0), if (NA) 1, matrix(1)[2, ],
          unsupported("no"), {print(1); warning("hm"); list(fitted = problem$data$y / 3)})""")
    with from_name(str(tmp_path / "moody.R")).open() as subject:
        *failed, last = (subject.fit(PROBLEM) for _ in range(7))
    assert [reply.status for reply in failed] == ["refused"] * 3 + ["crashed"] * 2 + ["unsupported"]
    assert (last.status, last.warnings, last.fitted[0]) == ("ok", ("hm",), 1 / 3)


def test_a_closure_that_kills_its_process_travels_to_a_worker_and_costs_one_case():
    code = 7
    spec = pickle.loads(pickle.dumps(as_spec(lambda problem: os._exit(code))))
    with spec.open() as subject:
        assert "status 7" in subject.fit(PROBLEM).message


def test_a_function_that_cannot_be_copied_is_refused_with_the_way_out():
    lock = threading.Lock()
    with pytest.raises(InputError, match="isolate=False"):
        from_function(lambda problem: lock)


@pytest.mark.parametrize(
    ("file", "spec", "digits"),
    [
        ("adapter.py", from_name("adapter:fit"), 12),
        ("adapter.py", from_name("./adapter.py:fit", python=sys.executable), 12),
        pytest.param("adapter.R", from_name("adapter.R"), 12, marks=needs_r),
    ],
)
def test_the_guides_adapters_work(file, spec, digits, tmp_path, monkeypatch):
    source = re.search(rf'title="{file}"\n(.*?)```', GUIDE.read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / file).write_text(source)
    monkeypatch.chdir(tmp_path)
    with spec.open() as subject:
        assert subject.describe().capabilities.bases == ("natural",)
        fitted = subject.fit(PROBLEM).fitted
    exact = [float(value) for value in reference.solve(PROBLEM).fitted]
    assert fitted == pytest.approx(exact, rel=10**-digits)


def test_names_are_resolved():
    assert from_name("pyGAM == 0.10.1").label == "pygam==0.10.1"
    assert from_name("pygam==0.10.1").version == "==0.10.1"
    assert from_name("gam::gam").label == "gam"
    assert from_name("sklearn", "python3").arguments == ("sklearn", "--python", "python3")
    assert from_command("run 'my gam'").command == ("run", "my gam")
    assert expand(["cpu", "pygam", "all"]) == ["cpu", *LIBRARIES]


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: from_name("pygan"), "did you mean 'pygam'"),
        (lambda: from_name("pygam==1 --index x"), "unknown implementation"),
        (lambda: from_name("mgcv==1.9"), "installed version"),
        (lambda: from_name("pygam==0.10.1", sys.executable), "installed version"),
        (lambda: from_name("adapter.py"), "adapter.py:fit"),
        (lambda: from_name("line.toml"), "--replay line.toml"),
        (lambda: from_command("  "), "empty"),
        (lambda: from_command("run 'gam"), "cannot be read"),
    ],
)
def test_a_bad_name_gets_one_message(make, said):
    with pytest.raises(InputError, match=said):
        make()


@pytest.mark.parametrize(
    ("name", "python", "said"),
    [
        ("csaps", sys.executable, "-m pip install csaps"),
        ("csaps", "no-such-python", "cannot run 'no-such-python'"),
        ("mgcv", None, "conda-forge r-mgcv r-jsonlite"),
        ("json:absent", None, "no attribute 'absent'"),
        ("os:sep", None, "not a function"),
    ],
)
def test_what_is_missing_is_named(name, python, said, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with from_name(name, python).open() as subject, pytest.raises(SetupError, match=said) as error:
        subject.describe()
    assert "Traceback" not in str(error.value)


def test_our_engine_is_a_strict_subject_at_twelve_digits():
    with from_name("cpu").open() as subject:
        description, reply = subject.describe(), subject.fit(PROBLEM)
    assert (description.digits, description.strict) == (12, True)
    assert reply.edf == pytest.approx(float(reference.solve(PROBLEM).edf), abs=1e-12)


def test_the_emulated_device_says_that_it_is_one():
    with from_name("cuda-emulated").open() as subject:
        assert "emulat" in subject.describe().hardware
