"""A real cluster on loopback, with two worker processes."""

import os
import socket
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from typer.testing import CliRunner

from exactgam import GAM, SetupError
from exactgam.cli import app
from exactgam.conformance.reports import saved
from tests.conformance import lines
from tests.engines.data.cuts import array_in, assert_same_fit, frame_in
from tests.engines.estimator.samples import arrays, frame

DATA = frame(600)
FORMULA = "gaussian ~ s(x) + s(z, k=5) + g"
CUTS = [(600,), (0, 1, 0, 299, 300, 0), (*[50] * 6, 0, *[75] * 4)]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        memory_limit=0,
        local_directory=tmp_path_factory.mktemp("workers"),
    ) as started:
        yield started


@pytest.fixture
def client(cluster):
    with Client(cluster) as connected:
        connected.wait_for_workers(2, timeout=300)
        yield connected


def tasks_run(client):
    """How many tasks each worker has run."""
    return np.array([*client.run(lambda dask_worker: dask_worker.state.executed_count).values()])


def cli(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.mark.parametrize(
    "settings",
    [
        {"formula": FORMULA},
        {"formula": FORMULA, "select": "gcv"},
        {"formula": "poisson ~ s(x, k=6) + g", "family": "poisson", "lam": 0.01},
    ],
)
def test_any_partitioning_gives_the_fit_in_memory(client, settings):
    whole = GAM(**settings).fit(DATA, sample_weight="w")
    for cut in CUTS:
        spread = GAM(**settings).fit(frame_in(DATA, *cut), sample_weight="w")
        assert_same_fit(spread, whole, DATA)
    assert tasks_run(client).all()


def test_arrays_with_lambda_chosen_for_another_family(client):
    X, y = arrays(600, 2)
    y, lazy = 1.0 * (y > 0.3), array_in(X, 250, 0, 350)
    whole = GAM(6, select="reml", family="binomial").fit(X, y)
    spread = GAM(**whole.get_params()).fit(lazy, array_in(y, 100, 500))
    assert_same_fit(spread, whole, X)
    assert_array_equal(whole.predict(lazy).compute(), whole.predict(X))


def test_a_worker_dies_in_the_middle_of_a_pass(client, tmp_path):
    order, victim = tmp_path / "order", tmp_path / "victim"
    parts = [DATA.iloc[begin : begin + 100] for begin in range(0, 600, 100)]

    def read(i):
        if i == 3 and order.exists():
            order.rename(victim)
            victim.write_text(str(os.getpid()))
            psutil.Process().kill()
        return parts[i]

    def progress(message):
        if message.startswith("pass 1 "):
            order.touch()

    workers = client.run(os.getpid).values()
    spread = GAM(formula=FORMULA, progress=progress).fit(dd.from_map(read, range(6), meta=DATA[:0]))
    assert int(victim.read_text()) in workers
    assert_same_fit(spread, GAM(formula=FORMULA).fit(DATA), DATA)


def test_the_fit_command(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # The workers stay where they were.
    DATA.to_parquet("data", partition_cols=["h"])
    rows, before = DATA.sort_values("h", kind="stable"), tasks_run(client).sum()
    outputs = ("--save", "model.json", "--predictions", "out.csv")
    with dask.config.set(scheduler="sync"):  # Only the option can lead to the cluster.
        done = cli("fit", "data", FORMULA, "--scheduler", client.scheduler.address, *outputs)
    assert done.exit_code == 0 and tasks_run(client).sum() > before
    whole = GAM(formula=FORMULA).fit(DATA)
    assert_same_fit(GAM.load("model.json"), whole, DATA)
    written = np.loadtxt("out.csv", delimiter=",", skiprows=1).T
    assert_allclose(written, whole.band(rows), atol=1e-11)


def test_a_spread_check_has_the_cases_and_verdicts_of_a_local_one(client, tmp_path):
    subject, before = f"{Path(lines.__file__).resolve()}:wrong_edf", tasks_run(client).sum()
    runs = []
    for name, more in {"here": (), "there": ("--scheduler", client.scheduler.address)}.items():
        few = ("--profile", "quick", "--checks", "solve.ties,edf.total")
        assert cli("check", subject, *few, "--out", tmp_path / name, *more).exit_code == 1
        (run,) = saved.load(tmp_path / name).runs
        outcomes = [(o.case, o.check, o.verdict, o.finding) for o in run.outcomes]
        runs.append((outcomes, [finding.id for finding in run.findings]))
    assert runs[0] == runs[1] and all(runs[0]) and tasks_run(client).sum() > before


def test_an_address_where_no_scheduler_listens():
    with socket.socket() as held, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        held.bind(("127.0.0.1", 0))
        with pytest.raises(SetupError, match="no Dask scheduler answers"):
            cli("check", "--scheduler", f"tcp://127.0.0.1:{held.getsockname()[1]}")
