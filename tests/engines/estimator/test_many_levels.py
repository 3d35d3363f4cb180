"""All that a user does after a fit is the same with a large factor eliminated, and as linear."""

import pickle
import tracemalloc
import warnings

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from exactgam import GAM, fit
from exactgam.engines.arithmetic.blocked import pencil
from exactgam.engines.arithmetic.blocked.roots import Root
from exactgam.engines.estimator.outcomes import NoMinimiserError
from exactgam.errors import LimitError
from tests.engines.levels import DATA, G, eliminating  # noqa: F401

ROWS = pd.DataFrame(DATA).assign(
    g=[f"level {g:02}" for g in G], z=np.sqrt(G), few=DATA["count"] * (G % 5 > 0)
)
SMOOTH = 's(x, bs="cr", k=6, sp=0.5)'
MODELS = {
    "random": (f'y ~ s(g, bs="re", sp=2) + {SMOOTH} + s(factor(h), bs="re", sp=5)', {}),
    "factor": (f"y ~ g + {SMOOTH} + v", {}),
    "slopes": (f"y ~ g * v + {SMOOTH}", {}),
    "curves": (f'y ~ s(v, g, bs="fs", k=4, sp=c(1, 2, 3)) + {SMOOTH}', {}),
    "by": (f'y ~ g + s(v, by=g, bs="cr", k=4, sp=2) + {SMOOTH}', {}),
    "shrunk by": (f'y ~ s(g, bs="re", sp=2) + s(v, by=g, bs="cs", k=4, sp=2) + {SMOOTH}', {}),
    "a level's covariate": (f"y ~ z + g + {SMOOTH}", {}),
    "a shared line": ('y ~ s(v, bs="cr", k=5, sp=1) + s(v, by=g, bs="cr", k=4, sp=2)', {}),
    "levels of zeros": (f"few ~ g + {SMOOTH}", {"family": "poisson"}),
}


def readings(model):
    """Every number that a user can read, by name."""
    new, found = ROWS[::7], {"coef": model.coef_, "edf": list(model.term_edf_.values())}
    tests = [test for test in model.term_tests().values() if test]
    found |= {"tests": [test[:2] for test in tests], "p": [test.p_value for test in tests]}
    found |= {"band": model.band(new), "table": model.coefficient_table().to_numpy()[:, :2]}
    found["covariance"] = model.covariance()
    for j in range(len(model.model_.terms)):
        found[f"effect {j}"] = model.partial_effect(j, points=3).to_numpy()[:, -4:].astype(float)
        found[f"without {j}"] = model.band(new, exclude=j)
    found["level"] = model.partial_effect(list(model.term_edf_)[1], points=3).standard_error
    return found


def quietly(formula, options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return fit(ROWS, formula, **options)


@pytest.mark.parametrize("name", MODELS)
def test_every_reading_is_that_of_the_dense_fit(name, eliminating, tmp_path):  # noqa: F811
    model = quietly(*MODELS[name])
    assert isinstance(model._fitted.details.root, Root)
    found = readings(model)
    model.save(tmp_path / "model.json")
    for again in (GAM.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(again.band(ROWS), model.band(ROWS))
        assert again.summary() == model.summary()
    eliminating.undo()
    dense = quietly(*MODELS[name])
    assert dense.unique_ == model.unique_
    for key, right in readings(dense).items():
        size = np.abs(np.nan_to_num(right, posinf=0, neginf=0)).max()
        tolerances = (1e-8, 0) if key == "p" else (1e-11, 1e-12 * size)
        np.testing.assert_allclose(found[key], right, *tolerances, err_msg=key)


@pytest.mark.parametrize("left_out", [(), 0])
def test_draws_and_simultaneous_bands_have_the_same_covariance(left_out, eliminating):  # noqa: F811
    model, new = fit(ROWS, "y ~ g + s(x, k=6)"), ROWS[:6]
    options = {"exclude": left_out, "corrected": True}
    draws = model.posterior_draws(new, count=8000, random_state=0, **options)
    band = model.band(new, simultaneous=True, **options)
    assert draws.std(axis=0) == pytest.approx(band.standard_error, rel=0.03)
    eliminating.undo()
    right = fit(ROWS, "y ~ g + s(x, k=6)").band(new, simultaneous=True, **options)
    assert band.standard_error == pytest.approx(right.standard_error, rel=1e-5)
    assert band.high - band.estimate == pytest.approx(right.high - right.estimate, rel=0.02)


def uneven(levels, rows, effect=0.5):
    random = np.random.default_rng(1)
    g = np.append(np.arange(levels), levels * random.random(rows - levels) ** 3).astype(int)
    x, v = random.normal(size=(2, rows))
    y = np.sin(x) + effect * random.normal(size=levels)[g] + random.normal(size=rows)
    return pd.DataFrame({"g": g, "x": x, "v": v, "y": y, "w": random.random(rows) + 0.5})


@pytest.mark.parametrize(("effect", "lam"), [(0, 1e12), (0, 30), (0.25, 3)])
def test_the_test_of_many_levels_needs_no_eigenvalues(effect, lam, monkeypatch):
    formula = f'y ~ s(g, bs="re", sp={lam}) + s(g, v, bs="re", sp=40) + s(x, bs="cr", k=5)'
    rows = uneven(550, 3000, effect).astype({"g": "category"})
    found = GAM(formula=formula).fit(rows, sample_weight="w").term_tests()
    assert pencil.KEPT + 20 < 550
    monkeypatch.setattr("exactgam.engines.term_tests._MANY", 600)
    for label, right in GAM(formula=formula).fit(rows, sample_weight="w").term_tests().items():
        assert found[label] == pytest.approx(right, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    "term", ['s(g, bs="re")', "factor(g)", 's(v, g, bs="fs", k=4)'], ids=["re", "factor", "fs"]
)
def test_memory_is_linear_in_the_levels(term, tmp_path):
    rows = uneven(3000 if "fs" in term else 12_000, 40_000)
    tracemalloc.start()
    model = fit(rows, f'y ~ {term} + s(x, bs="cr", k=5)', select="ml")
    assert "<1e-16" in model.summary().splitlines()[4]
    assert (model.band(rows, corrected=True).standard_error > 0).all()
    assert (model.partial_effect(0, points=2).standard_error > 0).all()
    model.save(tmp_path / "model.json")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6  # One p × p matrix would take 1,150 MB.
    assert (tmp_path / "model.json").stat().st_size < 3e6
    for job in (model.covariance, lambda: model.concurvity(rows)):
        with pytest.raises(LimitError, match="needs a dense matrix of 12,00"):
            job()


def test_a_device_that_sums_densely_refuses_at_once():
    with pytest.raises(LimitError, match="a fit on this device needs a dense matrix"):
        fit(uneven(12_000, 20_000), 'y ~ s(g, bs="re")', device="cuda-emulated")


def test_too_many_lambdas_are_refused_with_the_way_out():
    with pytest.raises(LimitError, match=r"3,000 λ on 9,001 coefficients.*by an `id`"):
        fit(uneven(3000, 30_000), 'y ~ s(x, by=factor(g), bs="cr", k=4)')


@pytest.mark.usefixtures("eliminating")
def test_partitions_give_the_same_fit():
    formula, options = MODELS["levels of zeros"]
    with pytest.warns(UserWarning, match="The response is 0 wherever"):
        model = fit(dd.from_pandas(ROWS, npartitions=3), formula, **options)
    np.testing.assert_allclose(model.band(ROWS), quietly(formula, options).band(ROWS), 1e-11)


@pytest.mark.usefixtures("eliminating")
def test_separation_within_a_level_is_found():
    rows = ROWS.assign(
        y=np.where(G == 3, ROWS.v > 4, np.arange(200) // 24 % 2),
        v=ROWS.v.where(G == 3, np.arange(200) // 48),
    )
    with pytest.raises(NoMinimiserError, match="separated by g and"):
        fit(rows, "y ~ g * v", family="binomial")
