"""Real fits by mgcv and scam."""

import shutil
import subprocess
from pathlib import Path

import pytest

from exactgam import InputError, audit
from exactgam.auditing.libraries import R_WRITER

pytestmark = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")

REAL_FITS = Path(__file__).parents[2] / "benchmarks" / "audited_fits.R"

MODELS = """
library(mgcv)
set.seed(1)
d <- data.frame(pop = runif(500, 1e5, 1.4e9), z = runif(500), u = runif(500))
d$y <- d$pop / 1e9 + 3 * sin(6 * d$z) + d$u^2 + rnorm(500)
saveRDS(gam(y ~ pop + s(z), data = d), "lost.rds")
saveRDS(gam(list(y ~ s(z), ~ 1), data = d, family = gaulss()), "several.rds")
saveRDS(lm(y ~ z, d), "lm.rds")
model <- gam(y ~ s(z) + s(u, bs = "cr"), data = d, method = "REML")
saveRDS(model, "right.rds")
saveRDS(within.list(model, { sp <- sp * 1.01; full.sp <- full.sp * 1.01 }), "lambda.rds")
saveRDS(within.list(model, Vp <- Vp * 1.01), "covariance.rds")
saveRDS(within.list(model, smooth[[2]]$xp[3] <- smooth[[2]]$xp[3] + 0.05), "knots.rds")
"""


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    subprocess.run(["Rscript", "-"], input=MODELS, text=True, cwd=folder, check=True)
    return folder


def test_no_real_fit_raises_a_false_alarm(shared, tmp_path):
    subprocess.run(["Rscript", REAL_FITS, R_WRITER, shared("data"), tmp_path], check=True)
    audits = {path.stem: audit(path) for path in tmp_path.glob("*.json")}
    assert len(audits) == REAL_FITS.read_text().count("am(") >= 58
    for name, found in audits.items():
        assert found.passed, (name, found)
        assert all(grade.verdict != "wrong" for grade in found.grades.values()), (name, found)
        assert all(digits > 4 for digits in found.bases.values()), (name, found.bases)
    for name, conventions in {
        "chicago_nb": ["observed_information", "binning"],
        "chicago_quasi": ["fletcher_scale"],
        "mcycle": [],
    }.items():
        assert [convention.name for convention in audits[name].conventions] == conventions
    assert set(audits["trees_surface"].bases) == {"s(Height,Girth)"}
    assert not audits["topo_soap"].bases


def test_the_columns_that_gam_loses_beside_a_population_are_named(models):
    found = audit(models / "lost.rds")
    assert (found.verdict, found.causes[0].name) == ("wrong", "dropped_columns")
    assert "The column of pop is" in found.causes[0].text
    assert found.grades["edf"].found == pytest.approx(1)


def test_altered_models(models):
    assert audit(models / "right.rds").passed
    assert audit(models / "lambda.rds").causes[0].name == "other_lambda"
    assert audit(models / "covariance.rds").causes[0].name == "scaled_covariance"
    assert audit(models / "knots.rds").bases["s(u)"] < 4


def test_other_files_are_refused_with_the_cause(models):
    (models / "cut.rds").write_bytes((models / "right.rds").read_bytes()[:2000])
    for name, message in [
        ("several", "several linear"),
        ("lm", "holds a lm"),
        ("cut", "cut short"),
    ]:
        with pytest.raises(InputError, match=message):
            audit(models / f"{name}.rds")
