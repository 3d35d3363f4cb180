import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# The tests start many Pythons. Without bytecode, each would compile SciPy and pandas again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# A shell's background job starts with Ctrl-C ignored, and some tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture
def shared():
    """Outside data lives in `shared`, beside the checkout. A test skips without its file."""

    def find(name):
        if not (SHARED / name).exists():
            pytest.skip(f"needs ../shared/{name}")
        return SHARED / name

    return find


@pytest.fixture
def vectors():
    """The folder of 18 problem files whose claims come from an independent solver."""
    return Path(__file__).with_name("vectors")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI has everything but a GPU, so there any other skip means that a test has gone quiet."""
    report = yield
    if os.environ.get("CI") and report.skipped and not item.get_closest_marker("gpu"):
        report.outcome, report.longrepr = "failed", f"CI may not skip this test: {report.longrepr}"
    return report
