"""Real fits by each Python library, made in this process."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest

from exactgam import InputError, audit
from exactgam.auditing.libraries import python_models

pytestmark = pytest.mark.filterwarnings("ignore")

_random = np.random.default_rng(3)
X = np.column_stack([_random.lognormal(0, 0.5, 400), _random.normal(50, 10, 400)])
ETA = np.sin(2 * X[:, 0]) / 2 + (X[:, 1] - 50) / 30
W = _random.integers(1, 4, 400).astype(float)
Y = {
    "gaussian": ETA + _random.normal(0, 0.3, 400),
    "binomial": (_random.random(400) < 1 / (1 + np.exp(-2 * ETA))).astype(float),
    "poisson": _random.poisson(np.exp(1 + ETA)).astype(float),
    "gamma": _random.gamma(5, np.exp(ETA) / 5),
}


def pygam_fit(family, weights):
    import pygam

    kinds = {"gaussian": "Linear", "binomial": "Logistic", "poisson": "Poisson", "gamma": "Gamma"}
    terms = pygam.s(0) + (pygam.te(0, 1, n_splines=5) if family == "gaussian" else pygam.l(1))
    return getattr(pygam, f"{kinds[family]}GAM")(terms, tol=1e-6).fit(X, Y[family], weights=weights)


def statsmodels_fit(family, weights):
    import statsmodels.api as sm
    from statsmodels.gam.api import BSplines, GLMGam

    families = sm.families
    distribution = {
        "gaussian": families.Gaussian(),
        "binomial": families.Binomial(families.links.Probit()),
        "poisson": families.Poisson(),
        "gamma": families.Gamma(families.links.Log()),
    }[family]
    smoother = BSplines(X, df=[8, 6], degree=[3, 3])
    return GLMGam(Y[family], np.ones(400), smoother, alpha=[0.1, 500], family=distribution).fit()


def generalized_additive_models_fit(family, weights):
    from generalized_additive_models import GAM, Linear, Spline

    name = {"gaussian": "normal", "binomial": "bernoulli"}.get(family, family)
    link = {"gaussian": "identity", "binomial": "logit"}.get(family, "log")
    model = GAM(Spline(0, num_splines=10) + Linear(1), distribution=name, link=link, tol=1e-9)
    return model.fit(X, Y[family], sample_weight=weights)


def gamrs_fit(family, weights):
    import gamrs

    return gamrs.Gam(family=family).fit(X, Y[family], sample_weight=weights)


def glum_fit(family, weights):
    from glum import GeneralizedLinearRegressor

    model = GeneralizedLinearRegressor(
        family=family, alpha=0.01, P2=np.array([[2.0, -1], [-1, 2]]), gradient_tol=1e-9
    )
    return model.fit(X, Y[family], sample_weight=weights)


FITS = [pygam_fit, statsmodels_fit, generalized_additive_models_fit, gamrs_fit, glum_fit]


@pytest.mark.parametrize("weights", [None, W], ids=["plain", "weighted"])
@pytest.mark.parametrize("family", Y)
@pytest.mark.parametrize("fit", FITS)
def test_a_right_fit_raises_no_alarm(fit, family, weights):
    found = audit(fit(family, weights), X, Y[family], sample_weight=weights)
    assert found.passed, found
    assert found.grades["fitted"].digits > 5
    assert all(digits > 6 for digits in found.bases.values())


def test_pygam_on_the_wage_data_has_its_covariance_recognised(shared):
    from pygam import LinearGAM, f, s

    wage = pd.read_csv(shared("data/Wage.csv"))
    table = np.column_stack([wage.year, wage.age, wage.education.astype("category").cat.codes])
    found = audit(LinearGAM(s(0) + s(1) + f(2)).fit(table, wage.wage), table, wage.wage)
    assert found.passed, found
    assert [convention.name for convention in found.conventions] == ["frequentist_covariance"]
    assert set(found.bases) == {"s(0)", "s(1)"}
    assert not found.confounded


def test_the_ridge_that_pygam_adds_at_a_large_lambda_is_named():
    from pygam import LinearGAM, s

    x = np.arange(30.0)[:, None]
    y = 100 * x[:, 0] + np.cos(x[:, 0])
    found = audit(LinearGAM(s(0, n_splines=8, lam=1e10)).fit(x, y), x, y)
    assert (found.verdict, found.causes[0].name) == ("wrong", "ridge")


def test_statsmodels_ignores_var_weights():
    from statsmodels.gam.api import BSplines, GLMGam

    smoother = BSplines(X, df=[8, 6], degree=[3, 3])
    results = GLMGam(Y["gaussian"], np.ones(400), smoother, alpha=[1, 1], var_weights=W).fit()
    assert audit(results).causes[0].name == "weights_ignored"


def test_the_record_can_be_written_as_json(tmp_path):
    record = python_models.fit_record(pygam_fit("poisson", None), X, Y["poisson"])
    (tmp_path / "fit.json").write_text(json.dumps(python_models.plain(record)))
    assert audit(tmp_path / "fit.json").passed


def test_what_cannot_be_audited_is_refused_with_the_reason():
    from glum import GeneralizedLinearRegressor
    from pygam import LinearGAM, s

    y = Y["gaussian"]
    with warnings.catch_warnings(action="ignore"):
        shaped = LinearGAM(s(0, constraints="monotonic_inc")).fit(X, y)
    for model, data, reason in [
        (shaped, (X, y), "shape constraint"),
        (LinearGAM(), (X, y), "not fitted"),
        (LinearGAM().fit(X, y), (), "pass the X and y"),
        (LinearGAM().fit(X, y), (X[:50], y[:50]), "fitted to 400 rows"),
        (GeneralizedLinearRegressor(alpha=1, l1_ratio=1).fit(X, y), (X, y), "L1"),
        (object(), (), "write a fit file"),
    ]:
        with pytest.raises(InputError, match=reason):
            audit(model, *data)
