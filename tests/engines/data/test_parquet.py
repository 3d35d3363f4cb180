"""`exactgam fit` on Parquet data that it reads in pieces."""

import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

import exactgam
from exactgam import GAM, InputError, SetupError
from exactgam.cli import app
from exactgam.io import parquet_parts
from tests.engines.data.cuts import assert_same_fit
from tests.engines.estimator.samples import frame

DATA = frame(240).sort_values("h", ignore_index=True)
FORMULA = "gaussian ~ s(x, k=6) + g + h + factor(k) + binomial"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DATA.to_parquet("data.parquet", row_group_size=25)


@pytest.fixture
def large(monkeypatch):
    """The file counts as large, and a piece is a few of its row groups."""
    monkeypatch.setattr(parquet_parts, "MAX_WHOLE_CELLS", 100)
    monkeypatch.setattr(parquet_parts, "PIECE_CELLS", 350)


def cli(table, *options):
    words = ["fit", table, FORMULA, "--weights", "w", *options]
    return CliRunner().invoke(app, words, catch_exceptions=False)


def test_a_large_file_and_folders_give_what_a_small_file_does(request):
    outputs = ["--save", "model.json", "--predictions", "out.csv", "--concurvity"]
    printed = cli("data.parquet", *outputs).stdout
    whole, band = GAM.load("model.json"), np.loadtxt("out.csv", delimiter=",", skiprows=1)
    Path("parts").mkdir()
    Path("parts/_SUCCESS").touch()
    for i in range(13):  # The last is empty.
        DATA[20 * i : 20 * i + 20].to_parquet(f"parts/part.{i}.parquet")
    DATA.to_parquet("by-h", partition_cols=["h"])
    request.getfixturevalue("large")
    assert [piece.rows for piece in parquet_parts.pieces("data.parquet", 7)] == [50] * 4 + [40]
    for table in ("data.parquet", "parts", "by-h"):
        assert cli(table, *outputs).stdout == printed
        assert_same_fit(GAM.load("model.json"), whole, DATA)
        assert_allclose(np.loadtxt("out.csv", delimiter=",", skiprows=1), band, atol=1e-11)
    assert_same_fit(exactgam.fit("parts", FORMULA, weights="w"), whole, DATA)


def test_a_fault_names_its_row_in_the_file_and_loses_no_output(large):
    DATA.assign(x=DATA.x.mask(DATA.index == 180)).to_parquet("bad.parquet", row_group_size=25)
    with pytest.raises(InputError, match=r"bad\.parquet: column 'x', row 181: the value is miss"):
        cli("bad.parquet")
    cli("data.parquet", "--predictions", "out.csv")
    before = Path("out.csv").read_bytes()
    with pytest.raises(InputError, match=r"bad\.parquet: column 'x', row 181: "):
        cli("data.parquet", "--predictions", "out.csv", "--new", "bad.parquet")
    assert Path("out.csv").read_bytes() == before


def test_refusals(large):
    with pytest.raises(InputError, match="--problem needs every row in memory"):
        cli("data.parquet", "--problem", "problem.json")
    Path("nothing").mkdir()
    with pytest.raises(InputError, match="nothing: there are no rows"):
        cli("nothing")
    Path("nothing/notes.txt").write_text("Not a table.")
    with pytest.raises(InputError, match=r"notes\.txt"):
        cli("nothing")
    DATA.to_csv("data.csv")
    with pytest.raises(InputError, match="--scheduler is for Parquet"):
        cli("data.csv", "--scheduler", "unused://")


def test_only_a_large_file_needs_dask(monkeypatch, request):
    monkeypatch.setitem(sys.modules, "dask", None)
    monkeypatch.setitem(sys.modules, "dask.array", None)
    assert cli("data.parquet", "--predictions", "out.csv").exit_code == 0
    request.getfixturevalue("large")
    with pytest.raises(SetupError, match=r"pip install 'exactgam\[dask\]'"):
        cli("data.parquet")
