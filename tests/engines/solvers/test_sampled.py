"""A large fit searches on a sample. It takes few passes, and ends at the exact minimum."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from exactgam import GAM, Options, Problem
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import fit
from exactgam.engines.solvers.objective import Objective
from exactgam.engines.solvers.sample import draw
from exactgam.engines.solvers.selection.scale import unbounded
from exactgam.engines.solvers.separation import Separated
from tests.engines.awkward import pspline
from tests.engines.data.cuts import frame_in
from tests.engines.solvers.basins import rows_of, search_on

N = 30_000


def table():
    """Skewed covariates, a level of 12 rows, some zero weights, and responses of many kinds."""
    random = np.random.default_rng(0)
    x, z = np.minimum(np.exp(0.6 * random.normal(size=(2, N))), 8)
    mean = np.exp(np.sin(x) + np.cos(z) / 2 - 1)
    counts, shares = random.negative_binomial(3, 3 / (3 + mean)), mean / (1 + mean)
    responses = {
        "count": counts,
        "event": counts > 0,
        "rare": random.random(N) < mean / 60,
        "cost": random.gamma(4, mean / 4),
        "claim": random.gamma(random.poisson(mean**0.5), mean**0.5),
        "share": random.beta(9 * shares, 9 * (1 - shares)),
    }
    others = {"x": x, "z": z, "g": np.arange(N) % 2500 == 7, "w": random.integers(4, size=N)}
    return {name: 1.0 * column for name, column in (responses | others).items()}


DATA = table()


def posed(response, family, data=DATA, **more):
    terms = [pspline(size=12), pspline("z", size=12), *more.pop("terms", [])]
    return Problem.parse(
        {"data": data, "response": response, "family": family, "terms": terms} | more
    )


@pytest.fixture
def passes(monkeypatch):
    """Counts the passes over all the rows, by the name of their task."""
    counts, read = Counter(), Objective.sum

    def counted(objective, task, *arguments, **keys):
        counts[task.__name__] += type(objective) is Objective
        return read(objective, task, *arguments, **keys)

    monkeypatch.setattr(Objective, "sum", counted)
    return counts


@pytest.mark.parametrize(
    ("response", "family", "more", "criterion", "grams", "total"),
    [
        ("event", "binomial", {}, "reml", 4, 9),
        ("count", "poisson", {}, "reml", 4, 9),
        ("count", "poisson", {"terms": [{"basis": "factor", "x": "g"}]}, "ml", 4, 10),
        ("count", "poisson", {"weights": "w"}, "ubre", 4, 10),
        ("rare", "binomial", {}, "reml", 5, 12),
        ("event", "binomial", {"link": "probit"}, "reml", 5, 11),
        ("cost", "gamma", {"link": "log", "weights": "w"}, "reml", 5, 14),
        ("cost", "gamma", {"link": "log"}, "gcv_per_term", 8, 15),
        ("count", "nb", {}, "reml", 6, 18),
        ("claim", "tweedie", {}, "reml", 6, 20),
        ("share", "beta", {}, "reml", 6, 20),
    ],
)
def test_few_passes_reach_the_minimum_of_the_exact_criterion(
    response, family, more, criterion, grams, total, passes
):
    given = posed(response, family, **more)
    fitted = fit(given.model, rows_of(given), Options(select=criterion))
    assert passes["expansion"] <= grams
    assert passes.total() <= total
    search, x = search_on(given, criterion), np.log([float(lam) for lam in fitted.model.lambdas])
    if search.parameter:
        x = np.append(x, unbounded(search.parameter, fitted.objective.parameter))
    jet = search.evaluate(x).jet
    left = (jet.gradient**2 / (abs(jet.hessian.diagonal()) + abs(jet.gradient))).sum() / 2
    assert left < 1e-12 * N


def test_a_fit_at_given_lambdas_is_that_of_all_the_rows(passes, monkeypatch):
    given = posed("event", "binomial")
    quick = fit(given.model, rows_of(given))
    assert passes["expansion"] <= 4
    monkeypatch.setattr("exactgam.engines.solvers.selection.choice.draw", lambda _: None)
    plain = fit(given.model, rows_of(given))
    assert [quick.edf, quick.deviance] == pytest.approx([plain.edf, plain.deviance], rel=1e-13)
    assert np.concatenate(quick.coefficients) == pytest.approx(
        np.concatenate(plain.coefficients), abs=1e-12
    )


def test_the_sample_holds_every_row_of_a_rare_level_and_stands_for_all_rows():
    given = posed("count", "poisson", terms=[{"basis": "linear", "x": "g"}])
    sample = draw(Objective(given.model, rows_of(given)))
    columns = {key.name: column for key, column in sample.table.columns.items()}
    assert sample.size < N / 10
    assert columns["copies"][columns["g"] == 1].tolist() == [1] * 12
    assert columns["copies"].sum() == pytest.approx(N)


def test_the_device_makes_no_difference(device):
    given = posed("count", "poisson")
    columns = encode(given, given.data, given.inputs)
    first, second = (
        fit(given.model, TableRows(columns, name), Options(select="reml"))
        for name in ("cpu", device)
    )
    assert second.term_edf == pytest.approx(first.term_edf, rel=1e-10)


def test_partitions_make_no_difference():
    data, formula = pd.DataFrame(DATA), "event ~ s(x, bs='ps') + s(z, bs='ps')"
    whole, spread = (
        GAM(formula=formula, family="binomial").fit(rows)
        for rows in (data, frame_in(data, 7, 11_000, 0, N - 11_007))
    )
    assert spread.predict(data) == pytest.approx(whole.predict(data), rel=1e-12)


def test_separation_is_still_decided_on_all_the_rows():
    data = DATA | {"event": DATA["event"] * (1 - DATA["g"])}
    given = posed("event", "binomial", data, terms=[{"basis": "factor", "x": "g"}])
    with pytest.raises(Separated, match="separated by"):
        fit(given.model, rows_of(given), Options(select="reml"))


def test_slight_overdispersion_is_estimated_from_all_the_rows(monkeypatch):
    random = np.random.default_rng(1)
    counts = random.poisson(np.exp(np.sin(DATA["x"])) * random.gamma(60, 1 / 60, N))
    given = posed("count", "nb", DATA | {"count": 1.0 * counts})
    quick = fit(given.model, rows_of(given), Options(select="reml"))
    monkeypatch.setattr("exactgam.engines.solvers.selection.choice.draw", lambda _: None)
    plain = fit(given.model, rows_of(given), Options(select="reml"))
    assert quick.objective.parameter == pytest.approx(plain.objective.parameter, rel=1e-4)
    assert quick.objective.passes <= plain.objective.passes + 8
