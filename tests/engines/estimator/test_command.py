import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from typer.testing import CliRunner

from exactgam import GAM, InputError
from exactgam.cli import app
from tests.engines.estimator.samples import floats, frame


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame(40).to_csv("data.csv", index=False)
    return lambda *words: CliRunner().invoke(app, list(words), catch_exceptions=False)


def predictions():
    return np.loadtxt("out.csv", delimiter=",", skiprows=1).T


def test_every_output(run):
    outputs = "--plot p.svg --save m.json --problem p.json --predictions out.csv"
    options = f"--weights w --certify --concurvity {outputs}".split()
    for _ in range(2):
        done = run("fit", "data.csv", "gaussian ~ s(x, k=5) + g", *options)
    assert done.exit_code == 0
    assert all(word in done.stdout for word in ("REML", "s(x)", "Proven", "worst"))
    assert_array_equal(predictions(), GAM.load("m.json").band(frame(40)))
    exact = json.loads(run("solve", "p.json", "--engine", "cpu", "--json").stdout)
    assert_allclose(predictions()[0], floats(exact["fitted"]), atol=1e-13)


def test_mgcvs_options_and_the_checks(run):
    options = "--family nb(2) --select ML --gamma 1.4 --shrink --knots x=0,1 --check-k"
    outputs = "--plot p.svg --residuals --qq-plot q.svg --save m.json"
    done = run("fit", "data.csv", "poisson ~ s(x, bs='cc') + s(z)", *f"{options} {outputs}".split())
    assert all(word in done.stdout for word in ("theta = 2", "ML with γ = 1.4", "check of k"))
    model = GAM.load("m.json")
    assert model.knots_[0][[0, -1]].tolist() == [0, 1] and len(model.lam_) == 3


def test_new_rows(run):
    pd.DataFrame({"x": [0.5, 2.0], "u": [0, np.log(2)]}).to_parquet("new.parquet")
    options = ["--family", "poisson", "--new", "new.parquet", "--predictions", "out.csv"]
    run("fit", "data.csv", "poisson ~ offset(u)", *options)
    rate = frame(40).poisson.sum() / np.exp(frame(40).u).sum()
    assert_allclose(predictions()[0], [rate, 2 * rate])


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_fit_that_falls_short_exits_with_1(run):
    done = run("fit", "data.csv", "I(x > 0.5) ~ x", "--family", "binomial")
    assert done.exit_code == 1 and "separated" in done.output
    done = run("fit", "data.csv", "gaussian ~ x + z", "--method", "backfit", "--max-sweeps", "1")
    assert done.exit_code == 1 and "NOT CONVERGED" in done.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--save m.json --predictions data.csv", "would change the input"),
        ("--save m.json --plot p.gif", ".png or .svg"),
        ("--save m.json --problem ./m.json", "path of its own"),
        ("--new data.csv", "--predictions"),
        ("--knots x", "hour=0,24"),
        ("--level 95", "between 0 and 1"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(run, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        run("fit", "data.csv", "gaussian ~ x", *options.split())
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


def test_a_bad_formula_is_one_line(run):
    command = [sys.executable, "-m", "exactgam", "fit", "data.csv", "gaussian ~ s(x"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "formula" in done.stderr


def test_no_output_replaces_an_input_or_what_a_person_wrote(run, tmp_path):
    def fit(*options):
        return run("fit", "data.csv", "gaussian ~ x", *options)

    fit("--predictions", "out.csv", "--problem", "p.json")
    (tmp_path / "link.csv").symlink_to("out.csv")
    with pytest.raises(InputError, match="would change the input"):
        run("fit", "out.csv", "predicted ~ band_low", "--predictions", "link.csv")
    problem, lines = (tmp_path / "p.json").read_text(), (tmp_path / "out.csv").read_text()
    by_hand = {key: value for key, value in json.loads(problem).items() if key != "checksum"}
    for option, text in [
        ("--problem", json.dumps(by_hand)),
        ("--problem", problem.replace('"intercept": true', '"intercept": false')),
        ("--predictions", lines + "checked on Monday\n"),
        ("--predictions", "x,gaussian," + lines),
    ]:
        (tmp_path / "mine").write_text(text)
        with pytest.raises(InputError, match="move it, or choose another path"):
            fit(option, "mine")
        assert (tmp_path / "mine").read_text() == text


def test_dropped_rows_are_reported_and_keep_their_place_in_the_predictions(run):
    frame(40).assign(
        x=lambda d: d.x.mask(d.index == 2), gaussian=lambda d: d.gaussian.mask(d.index == 5)
    ).to_csv("gaps.csv")
    options = [
        "--missing",
        "drop",
        "--predictions",
        "out.csv",
        "--problem",
        "p.json",
        "--concurvity",
    ]
    assert "2 rows (3, 6)" in run("fit", "gaps.csv", "gaussian ~ s(x) + z", *options).stdout
    assert np.flatnonzero(np.isnan(predictions()[0])).tolist() == [2]
