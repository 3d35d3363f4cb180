"""A cheap part of benchmarks/published.py: published calls on real data, beside mgcv."""

import runpy
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

SCRIPT = Path(__file__).parents[3] / "benchmarks" / "published.py"


@pytest.fixture
def script(shared):
    shared("data/published/calls.tsv")
    if not shutil.which("Rscript"):
        pytest.skip("needs R with mgcv")
    return SimpleNamespace(**runpy.run_path(str(SCRIPT)))


@pytest.mark.parametrize(
    ("number", "outcome"), [(3, "agrees"), (30, "agrees"), (41, "agrees"), (44, "refused")]
)
def test_a_published_call(number, outcome, script, tmp_path):
    assert script.compare(number, script.calls()[number - 1], tmp_path)[0] == outcome


def test_fs_is_mgcvs_but_for_the_basis_of_its_null_space(script, tmp_path):
    call = script.calls()[37]
    data = pd.read_csv(script.table_path(call.table, tmp_path))
    turned = replace(call, formula=call.formula.replace('"fs"', '"trends"'))
    ours = script.our_fit(call, data).predict(data)
    assert script.gap(ours, script.peer_fit(0, turned, tmp_path)) < 0.01
