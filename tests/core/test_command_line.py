"""What every command does with an awkward standard output."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

WORKED = Path(__file__).resolve().parents[2] / "examples" / "two-curves.toml"


def solve(stdout=subprocess.PIPE, **environment):
    plain = {
        k: v for k, v in os.environ.items() if k not in ("PYTHONUNBUFFERED", "PYTHONIOENCODING")
    }
    return subprocess.run(
        [sys.executable, "-m", "exactgam", "solve", WORKED],
        stdout=stdout,
        stderr=subprocess.PIPE,
        env=plain | environment,
    )


def test_a_pipe_gets_utf_8_whatever_the_locale():
    done = solve(LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert "29/15 ≈ 1.9".encode() in done.stdout


def test_a_named_encoding_is_kept_and_stops_nothing():
    assert rb"29/15 \u2248 1.9" in solve(PYTHONIOENCODING="cp1252").stdout


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert solve(pipe).stderr == b""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_gets_one_message():
    with open("/dev/full", "wb") as full:
        done = solve(full)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


def loaded_by(folder, *words):
    """The modules that a command has loaded when it ends."""
    program = (
        "import atexit, sys; atexit.register(lambda: print('\\nloaded', *sys.modules));"
        "from exactgam.cli import main; main()"
    )
    command = [sys.executable, "-c", program, *map(str, words)]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
    return set(done.stdout.rpartition("\nloaded")[2].split())


def test_a_small_fit_loads_only_what_it_needs(tmp_path):
    loaded = loaded_by(
        tmp_path, "fit", WORKED.with_name("seedlings.csv"), "height ~ s(light) + soil"
    )
    slow = {"pandas", "sklearn", "matplotlib", "sympy", "dask", "scipy.optimize", "scipy.stats"}
    assert "exactgam.engines" in loaded
    assert not loaded & {*slow, "bs4", "exactgam.reference", "exactgam.conformance"}


def test_checking_a_library_loads_nothing_of_the_engines(tmp_path):
    loaded = loaded_by(tmp_path, "check", "scipy", "--profile", "quick", "--checks", "invariance")
    assert "exactgam.conformance" in loaded
    compilers, estimators = {"numba", "llvmlite"}, {"sklearn", "threadpoolctl"}
    assert not loaded & {"exactgam.engines", "pandas", "pyarrow", *compilers, *estimators}


def test_running_out_of_memory_is_one_message():
    program = (
        "import exactgam.solving, numpy;"
        "exactgam.solving.pose_and_solve = lambda *_: numpy.empty(2**60, 'u1');"
        "from exactgam.cli import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", program, "solve", WORKED], capture_output=True)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"not enough memory" in done.stderr
