"""`bs="ss"` on the O(n) path, forced on small data and compared with the dense path."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import exactgam
from exactgam import GAM, InputError, LimitError
from exactgam.engines.estimator.formula import bases
from exactgam.engines.smoothing_spline import term_tests, tuning

SS = 's(x, bs="ss")'


def table(rows=70, seed=0, digits=None):
    random = np.random.default_rng(seed)
    x, z, v, noise = random.normal(size=(4, rows))
    x = np.exp(x / 2) if digits is None else np.exp(x / 2).round(digits)
    z, g = z + x / 2, random.choice(list("abcde"), rows)
    eta = np.sin(3 * x) + np.cos(2 * z) / 2 + (g < "c") / 2
    columns = {"x": x, "z": z, "v": v / 4, "g": g, "y": eta + noise / 4}
    columns["w"] = random.uniform(0.5, 2, rows) * (np.arange(rows) % 9 > 0)
    columns["count"] = random.negative_binomial(4, 4 / (4 + np.exp(1 + eta)))
    columns["size"] = random.gamma(8, np.exp(eta) / 8)
    return pd.DataFrame(columns)


DATA = table(digits=1)
NEW = pd.concat([table(6, 1), DATA[:3], table(2, 2).assign(x=[-1.0, 9.0])], ignore_index=True)


def both(monkeypatch, formula, data=DATA, **parameters):
    dense = exactgam.fit(data, formula, **parameters)
    with monkeypatch.context() as patch:
        patch.setattr(bases, "CROSS_OVER", 3)
        linear = exactgam.fit(data, formula, **parameters)
    assert linear._result.spline and not dense._result.spline
    return linear, dense


def same(a, b, digits):
    a, b = (np.array(own, dtype=float) for own in (a, b))
    np.testing.assert_allclose(a, b, rtol=10.0**-digits, atol=10.0**-digits * np.nanmax(abs(b)))


GIVEN = {
    "alone": (f"y ~ {SS}", {"lam": 0.02}),
    "rough": (f"y ~ {SS}", {"lam": 1e-9}),
    "smooth": (f"y ~ {SS} + v", {"lam": 1e7}),
    "weights": (f"y ~ {SS} + offset(v)", {"lam": 0.02, "weights": "w"}),
    "company": (f"y ~ s(z, k=6) + {SS} + g + v", {"lam": [0.3, 0.02], "weights": "w"}),
    "random": (f'y ~ {SS} + s(g, bs="re") + s(g, v, bs="re")', {"lam": [0.02, 2, 1]}),
    "poisson": (f"count ~ {SS} + s(z, k=6)", {"lam": [0.1, 2], "family": "poisson"}),
    "gamma": (f"size ~ {SS} + g", {"lam": 0.02, "family": "Gamma(link=log)"}),
    "two": (f'y ~ {SS} + s(I(1 * (z > 0) + (z > 1) + (z > 2) + (z > -1)), bs="ss")', {"lam": 0.1}),
}


@pytest.mark.parametrize("name", GIVEN)
def test_every_result_at_a_given_lambda_is_the_dense_path_s(name, monkeypatch):
    formula, parameters = GIVEN[name]
    linear, dense = both(monkeypatch, formula, **parameters)
    for key in ("edf_", "deviance_", "scale_", "aic_", "gcv_score_", "intercept_", "coef_"):
        same(getattr(linear, key), getattr(dense, key), 12)
    same(list(linear.term_edf_.values()), list(dense.term_edf_.values()), 12)
    for exclude in ((), "s(x)", 0):
        for own, other in zip(
            *(m.band(NEW, exclude=exclude) for m in (linear, dense)), strict=True
        ):
            same(own, other, 11)
    for term in linear.term_edf_:
        same(*(m.partial_effect(term, NEW) for m in (linear, dense)), 11)
        same(*(m.term_tests()[term][:2] for m in (linear, dense)), 7)
    for order in (1, 2):
        own, other = (m.derivative("s(x)", NEW, order=order) for m in (linear, dense))
        same(1 + own.estimate, 1 + other.estimate, 11)
        same(own.standard_error**2, other.standard_error**2, 10)
    same(*(m.coefficient_table().iloc[:, :2] for m in (linear, dense)), 11)
    same(linear.covariance(), dense.covariance(), 10)


CHOSEN = {
    "reml": (f"y ~ {SS}", {}),
    "gcv": (f"y ~ {SS} + offset(v)", {"select": "gcv", "weights": "w"}),
    "df": ('y ~ s(x, bs="ss", df=5)', {}),
    "company": (f"y ~ {SS} + s(z, k=6) + g", {}),
    "company-gcv": (f"y ~ {SS} + s(z, k=6)", {"select": "gcv", "gamma": 1.4}),
    "company-df": ('y ~ s(x, bs="ss", df=5) + s(z, k=6)', {}),
    "total-df": (f"y ~ {SS} + s(z, k=6)", {"df": 9}),
    "fixed": ('y ~ s(x, bs="ss", sp=0.02) + s(z, k=6)', {}),
    "poisson": (f"count ~ {SS} + s(z, k=6)", {"family": "poisson", "weights": "w"}),
    "gamma": (f"size ~ {SS}", {"family": "Gamma(link=log)"}),
    "nb": (f"count ~ {SS}", {"family": "nb"}),
}


@pytest.mark.parametrize("name", CHOSEN)
def test_lambda_is_chosen_and_allowed_for_as_on_the_dense_path(name, monkeypatch):
    monkeypatch.setattr(tuning, "_SKETCH_KNOTS", 8)  # Else the sketch would have every knot.
    formula, parameters = CHOSEN[name]
    linear, dense = both(monkeypatch, formula, **parameters)
    same(np.log(linear.lam_), np.log(dense.lam_), 4)
    same(linear.predict(NEW), dense.predict(NEW), 4)
    same(linear.aic_, dense.aic_, 5)
    assert (linear.corrected_aic_ is None) == (dense.corrected_aic_ is None)
    if dense.corrected_aic_:
        same(linear.corrected_aic_, dense.corrected_aic_, 5)
        same(*(m.band(NEW, corrected=True).standard_error for m in (linear, dense)), 4)
        same(*(m.partial_effect("s(x)", corrected=True) for m in (linear, dense)), 4)
        same(*(m.variance_components() for m in (linear, dense)), 3)


def test_what_needs_the_joint_posterior_or_the_whole_design_agrees(monkeypatch):
    linear, dense = both(monkeypatch, f"y ~ {SS} + s(z, k=6)", lam=[0.02, 0.3])
    same(*(m.band(NEW, simultaneous=True).high for m in (linear, dense)), 1.7)
    draws = linear.posterior_draws(NEW[:-2], count=20_000, random_state=0)
    design = dense.design_matrix(NEW[:-2])
    same(np.cov(draws.T), design @ dense.covariance() @ design.T, 1.5)
    same(linear.design_matrix(NEW[:-2]), design, 11)
    same(*(list(m.concurvity(DATA).values()) for m in (linear, dense)), 9)
    same(*(m.check_k()["s(x)"] for m in (linear, dense)), 9)
    same(linear.knots_[0], dense.knots_[0], 15)
    exact = exactgam.solve(linear.problem(DATA))
    same(linear.predict(DATA), exact.fitted, 12)
    same(linear.band(DATA).standard_error, exact.standard_errors, 12)


def test_a_saved_model_gives_the_same_answers(tmp_path):
    model = exactgam.fit(table(400), f"y ~ {SS} + g")
    model.save(tmp_path / "model.json")
    for again in (GAM.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert again.summary() == model.summary() and " ss " in again.summary()
        assert np.array_equal(again.band(NEW, corrected=True), model.band(NEW, corrected=True))
    text = (tmp_path / "model.json").read_text().replace('"term": 0', '"term": 1')
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(InputError, match="not those of a spline"):
        GAM.load(tmp_path / "model.json")


def test_a_signal_too_fine_for_the_sketch_is_found():
    data = table(3000)
    data["y"] = np.sin(150 * data.x) + np.cos(2 * data.z) / 5 + data.v
    model = exactgam.fit(data, f"y ~ {SS} + s(z, k=8)")
    assert model.term_edf_["s(x)"] > 100 and model.term_edf_["s(z)"] > 4


def test_memory_is_linear_in_the_knots():
    data = table(20_000)
    exactgam.fit(data[:400], f"y ~ {SS} + v", lam=1).summary()  # It loads the kernels.
    tracemalloc.start()
    model = exactgam.fit(data, f"y ~ {SS} + v", lam=1)
    model.summary(), model.band(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 200 * len(data)


@pytest.mark.parametrize(
    ("formula", "parameters", "reason"),
    [
        (f"y ~ {SS} - 1", {}, "no intercept"),
        (f"y ~ {SS}", {"select": "ml"}, "choosing λ by ml"),
        (f"y ~ {SS} + x", {"lam": 1}, "same straight line"),
        (f'y ~ {SS} + s(z, bs="ss")', {}, "a second"),
        ('y ~ s(x, bs="ss", by=v)', {}, "with by"),
    ],
)
def test_what_stays_dense_is_refused_past_its_limit(formula, parameters, reason):
    with pytest.raises(LimitError, match=reason):
        exactgam.fit(table(2100), formula, **parameters)


def test_the_two_ways_to_the_spline_s_own_test_agree(monkeypatch):
    exact, projected = (exactgam.fit(table(500), f"y ~ {SS} + v", lam=1e-3) for _ in range(2))
    expected = exact.term_tests()["s(x)"]
    monkeypatch.setattr(term_tests, "_MOST_WORK", 0)
    found = projected.term_tests()["s(x)"]
    assert found != expected and found[:2] == pytest.approx(expected[:2], rel=1e-5)


def test_a_factor_large_enough_to_be_eliminated_is_tested(monkeypatch):
    data = table(600, digits=1).assign(h=np.arange(600) % 260)
    linear, dense = both(monkeypatch, f'y ~ {SS} + s(h, bs="re")', data, lam=[0.02, 5])
    for term in dense.term_edf_:
        same(*(m.term_tests()[term][:2] for m in (linear, dense)), 7)
