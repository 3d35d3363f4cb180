"""The same formula means the same model in mgcv. One R process fits them all."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import exactgam
from tests.engines.estimator.samples import frame

DATA = frame(200).assign(site=lambda d: np.random.default_rng(1).choice(list("rstuvwxy"), len(d)))
DATA["y"] = DATA.gaussian + DATA.x * DATA.u * (DATA.h == "p") + np.sin(6 * DATA.z + 3 * DATA.x) / 2
DATA["y"] += np.sin(DATA.site.map(ord) * (1 + (DATA.h == "p"))) * (0.3 + DATA.u / 2)
DATA["y"] += np.sin(3.0 * DATA.site.map(ord)) / 2
DATA["count"] = np.random.default_rng(2).negative_binomial(3, 3 / (3 + 4 * DATA.gamma))
DATA["share"] = DATA.gamma / (2 + DATA.gamma)

CALLS = [
    ('y ~ g + s(x, by=g, bs="cr", k=6) + u*h', "gaussian"),
    ('y ~ g + s(x, bs="tp") + s(z, by=ordered(g), bs="cr", k=5)', "gaussian"),
    ('y ~ s(x, z) + s(u, bs="tp", m=3, k=7)', "gaussian"),
    ("y ~ s(x, z, u, k=25)", "gaussian"),
    ('y ~ s(x, bs="cr") + s(z, bs="cr") + ti(x, z, bs=c("cr", "tp"))', "gaussian"),
    ('y ~ te(x, z, bs=c("ps", "tp"), k=c(6, 5))', "gaussian"),
    ('y ~ te(x, z, bs="ps", k=6, np=FALSE)', "gaussian"),
    ("y ~ te(x, z, u, d=c(2, 1), k=c(12, 3))", "gaussian"),
    ('y ~ te(site, x, bs=c("re", "cr")) + ti(z, h, bs=c("cr", "re"))', "gaussian"),
    ('y ~ s(x, bs="cr", id=1) + s(z, bs="cr", id=1)', "gaussian"),
    (
        'y ~ s(x, bs="cp") + s(site, bs="re") + s(site, h, bs="re") + s(site, u, bs="re")',
        "gaussian",
    ),
    ('y ~ 0 + g + ns(x, 4) + s(z, by=u, bs="bs", k=6)', "gaussian"),
    ('count ~ s(x, bs="tp") + g', "nb()"),
    ('share ~ s(x, bs="cr") + z', "betar()"),
    ('poisson ~ s(x, bs="cr") + z', "quasipoisson(link=sqrt)"),
    ('binomial ~ s(x, bs="cr") + z', "binomial(link=cloglog)"),
]

MANUAL = Path(__file__).parents[4] / "docs" / "formulas.md"
CONVERSION = MANUAL.read_text(encoding="utf-8").split("```r")[1].split("```")[0]

SCRIPT = """
suppressMessages(library(mgcv)); ns <- splines::ns
data <- read.csv("data.csv", stringsAsFactors = TRUE)
data$binomial <- data$binomial == "True"
data$og <- ordered(data$g)
control <- list(newton = list(conv.tol = 1e-9), epsilon = 1e-10)
answers <- apply(jsonlite::read_json("calls.json", TRUE), 1, function(call) {
  formula <- as.formula(sub("ordered(g)", "og", call[1], fixed = TRUE))
  family <- eval(parse(text = call[2]), envir = asNamespace("mgcv"))
  fit <- gam(formula, family, data, method = "REML", control = control)
  band <- predict(fit, se.fit = TRUE)
  list(estimate = c(band$fit), error = c(band$se.fit), tests = summary(fit)$s.table,
       scale = fit$sig2,
       sp = I(unname(fit$sp / unlist(lapply(fit$smooth, penalty_units))[seq_along(fit$sp)])))
})
jsonlite::write_json(answers, "answers.json", digits = NA, auto_unbox = TRUE)
"""


@pytest.fixture(scope="module")
def mgcv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mgcv")
    check = ["Rscript", "-e", "loadNamespace('mgcv'); loadNamespace('jsonlite')"]
    if not shutil.which("Rscript") or subprocess.run(check, capture_output=True).returncode:
        pytest.skip("needs R with mgcv and jsonlite")
    DATA.to_csv(folder / "data.csv", index=False)
    (folder / "calls.json").write_text(json.dumps(CALLS))
    (folder / "fit.R").write_text(CONVERSION + SCRIPT)
    subprocess.run(["Rscript", "fit.R"], cwd=folder, check=True)
    return dict(zip(CALLS, json.loads((folder / "answers.json").read_text()), strict=True))


@pytest.mark.parametrize(("formula", "family"), CALLS)
def test_predictions_and_term_tests_are_mgcvs(formula, family, mgcv):
    theirs, model = mgcv[formula, family], exactgam.fit(DATA, formula, family=family)
    band = model.band(DATA, linear=True)
    assert (abs(band.estimate - theirs["estimate"]) < 0.002 * band.standard_error).all()
    # mgcv adjusts Pearson's estimate of the scale, as Fletcher (2012) does.
    ratio = np.sqrt(theirs["scale"] / model.scale_)
    assert_allclose(band.standard_error * ratio, theirs["error"], 2e-3)
    labels = [label for label in model.term_edf_ if label.startswith(("s(", "te(", "ti("))]
    for label, (edf, df, _, p_value) in zip(labels, theirs["tests"], strict=True):
        test = model.term_tests()[label]
        assert (model.term_edf_[label], test.df) == pytest.approx((edf, df), abs=0.005)
        # mgcv's tail probabilities are good to about 2e-5.
        assert test.p_value == pytest.approx(p_value, rel=0.01 + 20 * abs(ratio - 1), abs=3e-5)


@pytest.mark.parametrize("call", [CALLS[k] for k in (0, 2, 4, 5, 6, 7)], ids=lambda call: call[0])
def test_the_manuals_conversion_of_sp_gives_mgcvs_fit(call, mgcv):
    model = exactgam.fit(DATA, call[0], lam=mgcv[call]["sp"])
    assert_allclose(model.predict(DATA), mgcv[call]["estimate"], atol=1e-7)
