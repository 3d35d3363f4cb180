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
