"""A cheap part of benchmarks/published.py: published calls on real data, beside mgcv."""

import runpy
import shutil
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[3] / "benchmarks" / "published.py"


@pytest.mark.parametrize(
    ("number", "outcome"), [(3, "agrees"), (30, "agrees"), (41, "agrees"), (44, "refused")]
)
def test_a_published_call(number, outcome, shared, tmp_path):
    shared("data/published/calls.tsv")
    if not shutil.which("Rscript"):
        pytest.skip("needs R with mgcv")
    script = runpy.run_path(str(SCRIPT))
    assert script["compare"](number, script["calls"]()[number - 1], tmp_path)[0] == outcome
