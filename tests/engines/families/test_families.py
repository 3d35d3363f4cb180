from functools import partial

import mpmath
import numpy as np
import pandas as pd
import pytest

from exactgam import GAM, engines, reference
from exactgam.engines import devices
from exactgam.engines.data.passes import Response
from exactgam.engines.families.parametric import Tweedie
from exactgam.families import FAMILIES
from tests.engines.awkward import assert_matches_reference, natural, problem
from tests.engines.data.cuts import frame_in
from tests.engines.families.pairs import ESTIMATED, EVERY_PAIR


@pytest.mark.parametrize("name", EVERY_PAIR)
def test_every_family_and_link_has_twelve_digits(name, device):
    assert_matches_reference(EVERY_PAIR[name], engines.solve(EVERY_PAIR[name], device=device))


@pytest.mark.parametrize("name", ESTIMATED)
def test_an_estimated_parameter_is_the_reference_s(name, device):
    result, exact = engines.solve(ESTIMATED[name], device=device), reference.solve(ESTIMATED[name])
    assert result.family_parameter == pytest.approx(float(exact.family_parameter), rel=1e-12)
    assert result.fitted == pytest.approx(np.array(exact.fitted, dtype=float), rel=1e-12)
    assert result.aic == pytest.approx(float(exact.aic), rel=1e-12)


@pytest.mark.parametrize("power", [1.01, 1.1, 1.5, 1.9, 1.99])
@mpmath.workdps(40)
def test_the_tweedie_series_is_summed_right_however_many_terms_matter(power):
    shape = (2 - mpmath.mpf(power)) / (mpmath.mpf(power) - 1)
    tweedie = Tweedie(FAMILIES["tweedie"], "log", power, devices.get("cpu"))
    events = np.array([1e-9, 0.03, 0.55, 1.45, 5.9, 6.1, 14, 29, 31, 53, 59, 61, 150, 1e3, 2e4])
    found = tweedie.saturated(np.ones(len(events)), events * (2 - power), 1.0)
    for mean, value in zip(map(mpmath.mpf, events), found, strict=True):
        reach = int(12 * mean**0.5 + 60)
        terms = (
            mpmath.exp(
                j * (mpmath.log(mean) + shape * mpmath.log(mean * shape))
                - mean * (1 + shape)
                - mpmath.loggamma(j + 1)
                - mpmath.loggamma(j * shape)
            )
            for j in range(max(1, int(mean) - reach), int(mean) + reach)
        )
        assert value == pytest.approx(float(mpmath.log(mpmath.fsum(terms))), rel=1e-13, abs=1e-13)


@pytest.mark.parametrize(
    ("family", "link", "select"),
    [
        ("nb", "log", "reml"),
        ("tw", "log", "ml"),
        ("betar", "probit", "reml"),
        ("gamma", "identity", "loocv"),
    ],
)
def test_partitions_give_the_fit_that_memory_does(family, link, select):
    random = np.random.default_rng(1)
    data = pd.DataFrame({"x": random.random(200), "w": random.integers(0, 3, 200)})
    y = random.gamma(3, np.exp(np.sin(5 * data.x)))
    data["y"] = {"nb": np.floor(y), "tw": y * (y > 1), "betar": y / (3 + y)}.get(family, y)
    model = partial(
        GAM, formula="y ~ s(x, shape='concave')", family=family, link=link, select=select
    )
    whole, spread = (
        model().fit(rows, sample_weight="w") for rows in (data, frame_in(data, 70, 130))
    )
    assert spread.predict(data) == pytest.approx(whole.predict(data), rel=1e-11)
    assert spread.aic_ == pytest.approx(whole.aic_, rel=1e-11)


@pytest.mark.parametrize("name", [name for name in EVERY_PAIR if not name.startswith("quasi")])
def test_drawn_responses_have_the_score_and_information_of_the_formulas(name):
    given, count = EVERY_PAIR[name], 20_000
    likelihood = Response.of(given).likelihood(devices.get("cpu"))
    scale = 1.0 if given.distribution.known_scale else 0.05
    eta = likelihood.link.link(mean := np.full(count, 0.6))
    y = likelihood.draw(np.random.default_rng(0), mean, np.ones(count), scale)
    score, information = next(likelihood.derivatives(y, eta)), next(likelihood.fisher(eta))[0]
    assert abs(score.mean()) < 4 * (scale * information / count) ** 0.5
    assert score.var() == pytest.approx(scale * information, rel=0.06)


@pytest.mark.parametrize("lam", [1e-4, 1e-9])
@pytest.mark.parametrize(
    "name", ["gamma-inverse", "inverse_gaussian-log", "quasipoisson-sqrt", "beta-probit"]
)
def test_deviance_and_scale_keep_their_digits_near_interpolation(name, lam):
    keys = {key: getattr(EVERY_PAIR[name], key) for key in ("family", "link", "family_parameter")}
    data = {"x": [0, 1, 4, 6, 8], "y": [0.25, 0.5, 0.125, 0.75, 0.375]}
    given = problem(natural(lam=lam), data=data, rows=5, **keys)
    result, exact = engines.solve(given), reference.solve(given)
    assert result.rss == pytest.approx(float(exact.rss), rel=2e-11, abs=0)
    assert result.scale == pytest.approx(float(exact.scale), rel=1e-12, abs=0)
