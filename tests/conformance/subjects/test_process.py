import json
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from exactgam import Problem
from exactgam.conformance.subjects.process import ProcessSubject
from exactgam.errors import SetupError

FAKE = str(Path(__file__).with_name("fake_process.py"))


def case(how, rows=2):
    data = {"x": list(range(rows)), how: [1] * rows}
    return Problem.parse({"data": data, "response": how, "terms": [{"basis": "linear", "x": "x"}]})


def fake(*arguments, timeout=30):
    return ProcessSubject([sys.executable, FAKE, *map(str, arguments)], timeout)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def all_gone(record):
    def gone(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return eventually(lambda: all(map(gone, record)))


@pytest.mark.parametrize(
    ("how", "status", "said"),
    [
        ("exit", "crashed", "status 1\nout of cheese"),
        ("killed", "crashed", "signal 9"),
        ("closes", "crashed", "closed its standard output"),
        ("floods lines", "crashed", "flooded"),
        ("floods one line", "crashed", "flooded"),
        ("garbage", "crashed", "malformed reply: not JSON"),
        ("truncated", "crashed", "malformed reply: not JSON"),
        ("answers twice", "crashed", "2 answers"),
        ("hang", "timeout", "no reply in 2 s"),
        ("floods errors", "timeout", "no reply in 2 s"),
    ],
)
def test_a_fault_costs_one_case_and_a_restart(how, status, said):
    with fake(timeout=2 if status == "timeout" else 30) as subject:
        before, reply, after = (subject.fit(case(name)) for name in ("y", how, "y"))
    assert reply.status == status
    assert said in reply.message
    assert len(reply.message) < 3000
    assert before.status == after.status == "ok"
    assert before.edf != after.edf
    assert all_gone([int(before.edf), int(after.edf)])


@pytest.mark.parametrize("how", ["prints first", "prints late", "loud errors", "exits after"])
def test_noise_around_a_reply_costs_nothing(how):
    with fake("banner") as subject:
        assert subject.describe().name == "fake"
        assert [subject.fit(case(name)).status for name in (how, "y", how, "y")] == ["ok"] * 4


def test_a_slow_start_is_not_a_hang():
    with fake("slow", timeout=0.8) as subject:
        assert subject.fit(case("y")).status == "ok"


def test_a_subject_that_stops_reading_cannot_block_a_large_request():
    deaf = 'print(\'{"name": "deaf", "version": "1"}\', flush=True); import time; time.sleep(600)'
    with ProcessSubject([sys.executable, "-c", deaf], 0.2) as subject:
        assert subject.fit(case("y", rows=20_000)).status == "timeout"


@pytest.mark.parametrize(
    ("how", "status", "timeout"),
    [
        ("hangs with descendants", "timeout", 1),
        ("has descendants", "ok", 30),
        ("crashes with a child", "crashed", 30),
    ],
)
def test_no_descendant_is_left_behind(how, status, timeout, tmp_path):
    with fake(tmp_path / "pids", timeout=timeout) as subject:
        assert subject.fit(case(how)).status == status
    assert all_gone(json.loads((tmp_path / "pids").read_text()))


def test_a_hung_subject_does_not_outlive_a_harness_that_is_killed(tmp_path):
    record = tmp_path / "pids"
    program = (
        "from tests.conformance.subjects.test_process import case, fake\n"
        f"fake({str(record)!r}).fit(case('hangs with descendants'))"
    )
    with subprocess.Popen([sys.executable, "-c", program], cwd=Path(FAKE).parents[3]) as harness:
        assert eventually(lambda: record.exists() and record.read_text())
        harness.kill()
    subject, child, detached = json.loads(record.read_text())
    psutil.Process(detached).kill()  # it left the group, so only a living harness could find it
    assert all_gone([subject, child])


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["no-such-program"], "cannot run 'no-such-program'.*\ninstall it"),
        ([sys.executable, "-c", "import absent"], "No module named 'absent'\ninstall it"),
        ([sys.executable, "-c", "print('usage: gam FILE')"], "after printing 'usage: gam FILE'"),
        ([sys.executable, "-c", """print('{"name": "x"}')"""], "version"),
    ],
)
def test_a_command_that_cannot_start_is_a_setup_error(command, said):
    with ProcessSubject(command, 30, remedy="install it") as subject:
        with pytest.raises(SetupError, match=said):
            subject.describe()
        assert subject.fit(case("y")).status == "crashed"
