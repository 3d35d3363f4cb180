"""The records state the very models that mgcv fits. The data are MASS's `topo` and `mcycle`."""

import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import exactgam
from exactgam.reference import theory

pytestmark = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with mgcv")

X, Y = [0.2, 2, 4, 6.3], [0, 2, 4, 6.2]
ZERO = {"constraint": "sum_to_zero"}
G = {"basis": "factor", "x": "g", "reference": ["a"]}


def plate(x, k, **keys):
    return {"basis": "thin_plate", "x": list(x), "k": k, "lambda": 1} | keys


def natural(x, **keys):
    return {"basis": "natural", "x": x, "knots": {"x": X, "y": Y}[x], "lambda": 1} | keys


def shrunk(term):
    penalties = [{"derivative": 2, "lambda": 1}, {"null_space": True, "lambda": 1}]
    return term | {"lambda": 0, "penalties": penalties}


def tensor(*margins, **keys):
    return {"basis": "tensor", "margins": margins} | keys


def plates(count, **keys):
    ends = {"x": X, "y": Y}
    return [plate(x, 4, nodes=np.linspace(*ends[x][::3], count).tolist(), **keys) for x in "xy"]


RING = {"basis": "cyclic_bspline", "x": "x", "degree": 3, "penalty": {"difference": 2}, "lambda": 1}
CROSSED = [
    {"basis": "random", "x": "g", "lambda": 1},
    {"basis": "random", "x": "h", "penalties": []},
]

MODELS = {
    "s(x, y, k=20)": [plate("xy", 20)],
    "s(x, y, k=52)": [plate("xy", None)],
    "s(x, k=8, m=3)": [plate("x", 8, m=3)],
    "s(x, y, w, k=14)": [plate("xyw", 14)],
    "g + s(x, by=g, k=6)": [G, plate("x", 6, by="g")],
    "s(x, y, k=12), select=TRUE": [shrunk(plate("xy", 12))],
    "s(x, by=y, k=6), select=TRUE": [shrunk(plate("x", 6, by="y"))],
    "s(x, bs='cr', k=4), select=TRUE, knots=at": [shrunk(natural("x"))],
    "s(x, by=ordered(g), bs='cr', k=4), knots=at": [natural("x", by="g", by_reference=["a"])],
    "s(x, bs='cp', k=6)": [RING | {"knots": np.linspace(0.2, 6.3, 7).tolist()}],
    "s(g, h, bs='re')": [tensor(*CROSSED)],
    "ti(x, y, k=4), knots=at": [tensor(natural("x", **ZERO), natural("y", **ZERO))],
    "te(x, y, k=4, bs='tp')": [tensor(*plates(4))],
    "ti(x, y, k=4, bs='tp')": [tensor(*plates(3, **ZERO))],
    "g + te(x, y, k=4, bs='tp', by=g)": [G, tensor(*plates(4), by="g")],
}


def r(script):
    script = f"""suppressMessages(library(mgcv)); options(digits=17)
        d <- transform(MASS::topo, g=gl(2, 1, 52, c("a", "b")), h=gl(4, 13), w=(1:52 * 7) %% 11)
        {script}"""
    done = subprocess.run(
        ["Rscript", "-"], input=script, capture_output=True, text=True, check=True
    )
    return done.stdout


@pytest.fixture(scope="module")
def theirs():
    """The data, and for each model mgcv's REML, EDF and fitted values at its own optimum."""
    calls = "\n".join(
        f"""b <- gam(z ~ {call}, data=d, method="REML")
        cat(b$gcv.ubre, sum(b$edf), fitted(b), "\\n")"""
        for call in MODELS
    )
    script = f"at <- list(x=c{tuple(X)}, y=c{tuple(Y)})\n{calls}\nwrite.csv(d, row.names=FALSE)"
    *fits, data = r(script).split("\n", len(MODELS))
    rows = (np.array(line.split(), float) for line in fits)
    return pd.read_csv(io.StringIO(data)), dict(zip(MODELS, rows, strict=True))


@pytest.mark.parametrize("call", MODELS)
def test_the_reml_fit_is_mgcvs(call, theirs):
    data, (reml, edf, *fitted) = theirs[0], theirs[1][call]
    problem = {"data": data, "response": "z", "terms": MODELS[call]}
    ours = exactgam.solve(problem, digits=10, select="reml", report=["reml"])
    # mgcv stops short of a λ of ∞, so its criterion may be a little worse.
    assert -2e-3 < float(ours.reml) - reml < 1e-7
    assert float(ours.edf) == pytest.approx(edf, abs=0.01)
    assert list(map(float, ours.fitted)) == pytest.approx(fitted, abs=0.05)


def test_a_root_in_doubles_gives_the_edf_of_the_integral():
    from tests.core.terms.test_rounded_penalties import KNOTS, ROOT

    data = pd.read_csv(io.StringIO(r("write.csv(MASS::mcycle, row.names=FALSE)")))
    term = {"basis": "bspline", "x": "times", "degree": 3, "knots": KNOTS.tolist(), "lambda": 1000}
    terms = [term | {"penalty": {"root": ROOT.tolist()}}]
    edf = exactgam.solve({"data": data, "response": "accel", "terms": terms}).edf
    assert float(edf) == pytest.approx(5.0078, abs=5e-5)


@pytest.mark.parametrize(
    ("call", "terms"),
    [
        ("s(x, k=6, sp=1) + s(y, w, k=8, sp=1)", [plate("x", 6), plate("yw", 8)]),
        (
            "s(x, bs='cr', k=4) + ti(x, y, k=4), knots=at",
            [natural("x"), tensor(natural("x", **ZERO), natural("y", **ZERO))],
        ),
    ],
)
def test_concurvity_is_of_the_constrained_functions(call, terms, theirs):
    script = (
        f"at <- list(x=c{tuple(X)}, y=c{tuple(Y)}); cat(concurvity(gam(z ~ {call}, data=d))[1, -1])"
    )
    problem = exactgam.Problem.parse({"data": theirs[0], "response": "z", "terms": terms})
    worst = list(map(float, theory.concurvity(problem, digits=10).worst))
    assert worst == pytest.approx(list(map(float, r(script).split())), abs=1e-8)
