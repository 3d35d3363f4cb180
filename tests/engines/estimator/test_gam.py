import gc
import pickle
import tracemalloc
import weakref
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import BSpline
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import exactgam
from exactgam import GAM, InputError, NotUniqueWarning, reference
from exactgam.display.progress import ticker
from exactgam.engines.data.inputs import Key
from exactgam.engines.data.rows import TableRows
from exactgam.engines.estimator import outcomes
from exactgam.engines.estimator.data import survey
from exactgam.engines.estimator.formula import knots
from tests.engines.estimator.samples import arrays, floats, frame

X, Y = arrays()


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_accepts_it():
    estimator_checks.check_estimator(GAM())
    estimator_checks.check_dataframe_column_names_consistency("GAM", GAM())


def test_pipelines_and_searches():
    scaled = make_pipeline(StandardScaler(), GAM()).fit(X, Y)
    assert_allclose(scaled.predict(X), GAM().fit(X, Y).predict(X), atol=1e-9)
    search = GridSearchCV(GAM(), {"lam": [1e-9, 10, 1e9]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"lam": 10}
    data = frame()
    assert cross_val_score(GAM(formula="~ s(x) + z + g"), data, data.gaussian, cv=3).min() > 0.6


def test_the_attributes_rebuild_the_fit():
    model = GAM(n_splines=[8, 12, 20], degree=[2, 3, 3]).fit(X, Y)
    assert model.coef_.shape == (41,) and model.coef_[0] == model.intercept_
    assert model.n_features_ == 3 and isinstance(model.lam_, float)
    parts = zip(model.knots_, np.split(model.coef_[1:], [8, 20]), [2, 3, 3], X.T, strict=True)
    total = model.intercept_ + sum(BSpline(t, c, k)(x) for t, c, k, x in parts)
    assert_allclose(model.predict(X), total, atol=1e-13)
    assert model.intercept_ == pytest.approx(Y.mean(), abs=1e-13)
    assert model.gcv_score_ == pytest.approx(
        200 * ((Y - total) ** 2).sum() / (200 - model.edf_) ** 2
    )
    assert model.edf_ == pytest.approx(1 + sum(model.term_edf_.values()))
    with pytest.raises(NotFittedError):
        GAM().summary()


def test_the_default_beats_the_whole_grid_of_gcv():
    grid = [GAM(lam=lam).fit(X, Y).gcv_score_ for lam in np.logspace(-10, 10, 100)]
    assert GAM().fit(X, Y).gcv_score_ < min(grid)


@pytest.mark.parametrize("select", ["gcv", "gcv_per_term", "ubre", "reml"])
def test_the_chosen_lambda_gives_the_same_fit_back(select):
    data = frame()[["x", "g", "z"]].assign(constant=1.0)
    chosen = GAM(select=select).fit(data, frame().gaussian)
    assert np.shape(chosen.lam_) == (() if select == "gcv" else (4,))
    again = GAM(lam=chosen.lam_).fit(data, frame().gaussian)
    assert_allclose(again.predict(data), chosen.predict(data), atol=1e-12)


def test_a_target_df_and_some_fixed_lambdas():
    assert GAM(df=9.5).fit(X, Y).edf_ == pytest.approx(9.5, abs=1e-9)
    lam = GAM(lam=[3, None, np.inf], select="reml").fit(X, Y).lam_
    assert lam[0] == 3 and lam[1] != 1 and lam[2] == np.inf


@pytest.mark.parametrize(
    ("family", "link", "method"),
    [
        ("gaussian", None, "direct"),
        ("gaussian", None, "backfit"),
        ("binomial", "probit", "direct"),
        ("poisson", None, "backfit"),
        ("gamma", "log", "direct"),
    ],
)
def test_the_exported_problem_has_the_same_exact_answer(family, link, method, device):
    data = frame(60)
    given = (data[["x", "z", "g"]], data[family], data.w, data.u / 4)
    model = GAM(6, lam=[0.5, 20, None], family=family, link=link, method=method, device=device)
    exact = reference.solve(model.fit(*given).problem(*given), digits=20)
    assert_allclose(model.predict(given[0], given[3]), floats(exact.fitted), 1e-11, 1e-11)
    found = [model.intercept_, model.edf_, model.aic_, model.scale_, *model.term_edf_.values()]
    wanted = [exact.intercept, exact.edf, exact.aic, exact.scale, *exact.term_edf]
    assert_allclose(found, floats(wanted), 1e-10)
    with pytest.raises(InputError, match="same arguments"):
        model.problem(*given[:2])


def test_the_certificate_bounds_the_true_error():
    model = GAM(8, certify=True).fit(X[:50], Y[:50] + 1000)
    exact = reference.solve(model.problem(X[:50], Y[:50] + 1000), keys=["fitted"], digits=40)
    truths = [Fraction(str(getattr(value, "mid", value))) for value in exact.fitted]
    error = max(abs(Fraction(a) - b) for a, b in zip(model.predict(X[:50]), truths, strict=True))
    assert 0 < error <= model.certificate_.fitted_error < 1e-10
    assert "Proven" in model.summary() and GAM().fit(X, Y).certificate_ is None
    assert GAM(family="binomial", certify=True).fit(X, Y > 0).certificate_.se_error < 1e-9


@given(st.floats(-1e15, 1e15), st.floats(1e-12, 1e15), st.integers(1, 60), st.integers(0, 5))
def test_default_knots_are_exactly_even_doubles_that_cover_the_data(low, width, spans, degree):
    high = max(low + width, np.nextafter(low, np.inf) + 1e-12)
    found = knots.uniform(low, high, spans, degree)
    assert len({b - a for a, b in pairwise(found)}) == 1 and found[0] < found[1]
    assert found[degree] <= low and high <= found[-degree - 1]
    assert all(float(knot) == knot for knot in found)


@pytest.mark.parametrize("shift", [0, 1e9])
def test_a_straight_line_is_not_penalised(shift):
    x = np.random.default_rng(1).lognormal(size=(40, 1)) + shift
    line = x[:, 0] - shift
    model = GAM(lam=1e20).fit(x, line)
    assert reference.solve(model.problem(x, line), arithmetic="rational").objective == 0
    assert_allclose(model.predict(x), line, atol=1e-13)


def test_columns_get_the_terms_that_their_values_call_for():
    data = frame().assign(flag=lambda d: d.u > 0.5, one=1, k=lambda d: d.k.astype("category"))
    y, data = data.gaussian, data[["x", "one", "g", "flag", "k"]]
    model = GAM().fit(data, y)
    assert [term.basis for term in model.model_.terms] == ["bspline", "factor", "linear", "factor"]
    assert model.unique_ and [len(own) for own in model.knots_] == [24, 0, 0, 0, 0]
    import polars as pl  # Here, so that the device tests of this file do not need it.

    other = pl.from_pandas(data.assign(k=data.k.astype(str))).cast({"k": pl.Categorical})
    assert_array_equal(GAM().fit(other, pl.Series(y)).predict(other), model.predict(data))
    with pytest.raises(InputError, match="unseen level 'new'"):
        model.predict(data.assign(g="new"))


def test_a_survey_does_not_depend_on_the_order_or_division_of_the_rows(monkeypatch):
    monkeypatch.setattr(survey, "SORTED_ROWS", 50_000)
    random = np.random.default_rng(0)
    columns = {"many": random.normal(size=60_000), "two": np.repeat([-0.0, 0.0, 5.0], 20_000)}
    columns["three"] = np.repeat([1.0, 2.0, 3.0], 20_000)
    found = []
    for threads, order in ((1, slice(None)), (3, slice(None)), (5, random.permutation(60_000))):
        rows = TableRows({Key(name): x[order] for name, x in columns.items()}, threads=threads)
        values = [own.tolist() for own in survey.distinct(rows, list(columns))]
        found.append((survey.extents(rows, columns), values))
    assert found[0] == found[1] == found[2]
    extents, (many, two, three) = found[0]
    assert [extent.between for extent in extents.values()] == [True, False, True]
    assert (two, three) == ([0, 5], [1, 2, 3])
    assert len(many) == survey.SAMPLE and set(many) <= set(columns["many"])
    assert_allclose(np.quantile(many, [0.16, 0.5, 0.84]), [-1, 0, 1], atol=0.05)


def test_a_fit_neither_copies_nor_keeps_its_rows():
    big, y = arrays(500_000, 10)
    GAM().fit(big[:50_000], y[:50_000])
    tracemalloc.start()
    model = GAM(device="cpu").fit(big, y)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < big.nbytes and kept < y.nbytes
    alive = [weakref.ref(big), weakref.ref(y)]
    del big, y
    gc.collect()
    assert [ref() for ref in alive] == [None, None]
    assert "s(x9)" in model.summary()


def test_a_fit_that_is_not_unique_names_its_terms():
    twice = X[:, [0, 1, 0]]
    with pytest.warns(NotUniqueWarning, match=r"determine s\(x0\), s\(x2\)\."):
        model = GAM().fit(twice, Y)
    assert model.unique_ is False and "not unique" in model.summary()
    assert np.isfinite(model.band(twice).low).all()
    new = np.vstack([twice[:2], X[:3]])
    assert np.isnan(model.band(new).standard_error).tolist() == [False] * 2 + [True] * 3
    with pytest.warns(NotUniqueWarning, match="3 of the predictions"):
        pickle.loads(pickle.dumps(model)).predict(new)


def test_a_fit_that_falls_short_is_never_silent():
    with pytest.warns(ConvergenceWarning):
        model = GAM(method="backfit", max_sweeps=1).fit(X, Y)
    assert not model.converged_ and "NOT CONVERGED" in model.summary()
    with pytest.raises(outcomes.NonFiniteError):
        model.fit(X, Y * 1e200)
    assert model.predict(X).max() < 3  # The earlier fit is still there.
    with pytest.raises(outcomes.NoMinimiserError):
        GAM(family="binomial").fit(X, X[:, 0] > 0.5)


def test_progress(capsys):
    messages = []
    GAM(progress=messages.append).fit(X, Y)
    GAM(progress=True, lam=1).fit(X, Y)
    assert "200 rows" in messages[0]
    ticker("fitting", 3600)("early")
    ticker("fitting", 0)("late")
    printed = capsys.readouterr().err
    assert "late" in printed and "early" not in printed


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"n_splines": 3}, "at least 4 functions"),
        ({"n_splines": 10**9}, "limit"),
        ({"degree": 1.5}, "whole number"),
        ({"lam": -1}, "0 or more"),
        ({"lam": [1, 2]}, "3 features"),
        ({"select": "rem"}, "did you mean 'reml'"),
        ({"select": True}, "shrink=True"),
        ({"method": "REML"}, 'write select="REML"'),
        ({"sp": 1}, "write lam"),
        ({"n_spline": 5}, "did you mean 'n_splines'"),
        ({"rho": 0.6}, r"\(AR\) errors are not supported$"),
        ({"family": "gaulss"}, "location-scale model$"),
        ({"family": "cox.ph()"}, "survival model$"),
        ({"family": "nb(size=2)"}, "no argument size"),
        ({"family": "gaussian(link=log)", "link": "sqrt"}, "given twice"),
        ({"family_parameter": 2}, "no parameter to give"),
        ({"gamma": 0}, "positive"),
        ({"knots": {"x0": [0, 1]}}, "formula"),
        ({"df": 2}, "the least is 4"),
        ({"df": 5, "lam": 1}, "none that is free"),
        ({"family": "poisson"}, "0 or more"),
        ({"link": "logit"}, "identity"),
        ({"device": "tpu"}, "unknown device"),
    ],
)
def test_bad_parameters(given, message):
    with pytest.raises(InputError, match=message):
        GAM(**given).fit(X, Y)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([1.0] * 199 + [np.inf], "'v', row 200"),
        (pd.array([1, None] * 100, dtype="Int64"), "'v', row 2"),
        (["a", "b", None, "c"] * 50, "'v', row 3: the value is missing"),
        (["1.5"] * 199 + ["n/a"], "'v', row 200: the value is missing"),
        (X[:, 0] * 1e308, "too large"),
    ],
)
def test_bad_columns(column, message):
    with pytest.raises(exactgam.InputError, match=message):
        GAM().fit(pd.DataFrame({"x": X[:, 1], "v": column}), Y)


def test_bad_rows_in_a_long_prediction_are_named():
    new = np.tile(X, (300, 1))
    new[45_678, 1] = np.nan
    with pytest.raises(InputError, match="'x1', row 45679"):
        GAM().fit(X, Y).predict(new)
