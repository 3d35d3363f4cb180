import json
import math
import pickle
from decimal import Decimal, localcontext
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from exactgam import (
    GAM,
    FitError,
    InputError,
    Options,
    SmoothingSpline,
    engines,
    reference,
)
from tests.engines.awkward import DATA, NEW, X, Y, flat, natural, problem

W = DATA["w"]


def reinsch(x, y, lam):
    """Fitted values and EDF from the pentadiagonal equations, with 120 digits to lose."""
    with localcontext(prec=120):
        x, y, lam = [*map(Decimal, x)], [*map(Decimal, y)], Decimal(lam)
        h = [b - a for a, b in pairwise(x)] + [Decimal(1)] * 2
        m = len(x) - 2
        q = [(1 / h[i], -1 / h[i] - 1 / h[i + 1], 1 / h[i + 1]) for i in range(m)] + [(0,) * 3] * 2
        d, u, v, z = ([0] * (m + 2) for _ in range(4))
        for i in range(m):
            d[i] = (h[i] + h[i + 1]) / 3 + lam * sum(c * c for c in q[i])
            d[i] -= u[i - 1] ** 2 * d[i - 1] + v[i - 2] ** 2 * d[i - 2]
            off = h[i + 1] / 6 + lam * (q[i][1] * q[i + 1][0] + q[i][2] * q[i + 1][1])
            u[i] = (off - u[i - 1] * v[i - 1] * d[i - 1]) / d[i] * (i < m - 1)
            v[i] = lam * q[i][2] * q[i + 2][0] / d[i]
            z[i] = sum(q[i][k] * y[i + k] for k in range(3))
            z[i] -= u[i - 1] * z[i - 1] + v[i - 2] * z[i - 2]
        edf, next_diagonal, next_off, last_diagonal = 2, 0, 0, 0
        for i in reversed(range(m)):
            z[i] = z[i] / d[i] - u[i] * z[i + 1] - v[i] * z[i + 2]
            for k in range(3):
                y[i + k] -= lam * q[i][k] * z[i]
            off = -u[i] * next_diagonal - v[i] * next_off
            far = -u[i] * next_off - v[i] * last_diagonal
            diagonal = 1 / d[i] - u[i] * off - v[i] * far
            edf += (diagonal * (h[i] + h[i + 1]) + off * h[i + 1]) / 3
            next_diagonal, next_off, last_diagonal = diagonal, off, next_diagonal
        return np.array(y, dtype=float), float(edf)


@pytest.mark.parametrize("lam", [1e-20, 1e-8, 10.0, 1e30])
@pytest.mark.parametrize("spacing", ["even", "clustered"])
def test_many_knots_keep_their_digits(spacing, lam):
    random = np.random.default_rng(1)
    gaps = np.ones(5000) if spacing == "even" else 10 ** random.uniform(-11, 0, 5000)
    x = np.cumsum(gaps) / gaps.sum()
    y = np.sin(9 * x) + random.normal(size=len(x))
    fitted, edf = reinsch(x, y, lam)
    model = SmoothingSpline(lam).fit(x, y)
    np.testing.assert_allclose(model.predict(x), fitted, 0, 1e-14 * abs(y).max())
    assert model.edf_ == pytest.approx(edf, rel=1e-14)


@pytest.mark.parametrize("lam", [1e-12, 0.3, 1e30, math.inf])
def test_a_weighted_fit_matches_the_reference(lam):
    x = np.round(X * 2) / 2
    exact = reference.solve(problem(natural(knots=None, lam=lam), data={"x": x}, weights="w"))
    model = SmoothingSpline(lam).fit(x, Y, W)
    found = {
        "predicted": model.predict(NEW["x"]),
        "fitted": model.predict(x),
        "edf": model.edf_,
        "gcv": model.gcv_score_,
        "rss": model.deviance_,
        "standard_errors": model.band(x).standard_error,
    }
    for key, value in found.items():
        np.testing.assert_allclose(value, flat(getattr(exact, key)), 1e-12, 1e-13, err_msg=key)


@pytest.mark.parametrize("select", ["reml", "ubre"])
def test_the_search_finds_the_dense_path_s_optimum(select):
    given = problem(natural(knots=None), data={"y": 4 * Y}, weights="w")
    dense = engines.solve(given, Options(select=select))
    model = SmoothingSpline(select=select).fit(X, 4 * Y, W)
    assert model.lam_ == pytest.approx(dense.lambdas[0], rel=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_no_lambda_has_a_better_gcv_than_the_chosen_one(seed):
    random = np.random.default_rng(seed)
    x = random.random(30)
    y = np.sin(6 * x) + np.sin(60 * x) * (seed % 3) / 4 + random.normal(0, 0.3, 30)
    best = min(SmoothingSpline(lam).fit(x, y).gcv_score_ for lam in np.logspace(-20, 6, 150))
    assert SmoothingSpline().fit(x, y).gcv_score_ <= best * (1 + 1e-12)


@pytest.mark.parametrize("select", ["gcv", "reml"])
@pytest.mark.parametrize("unit", [2.0**-30, 1e-7, 2.0**30])
def test_the_search_does_not_depend_on_units(select, unit):
    y = np.round(Y * 64)
    plain = SmoothingSpline(select=select).fit(X, y)
    moved = SmoothingSpline(select=select).fit(X * unit, (y + 1e9) * 2.0**70, np.full(24, unit))
    assert moved.edf_ == pytest.approx(plain.edf_, rel=1e-8)
    assert moved.lam_ == pytest.approx(plain.lam_ * unit**4, rel=1e-7)


@pytest.mark.parametrize("select", ["gcv", "reml"])
def test_an_optimum_at_either_end_is_reached(select):
    x = np.arange(40.0)
    for y in (x * 0, 0.1 * x - 7, x + (-1) ** x):
        assert SmoothingSpline(select=select).fit(x, y).lam_ == math.inf
    assert SmoothingSpline(select=select).fit(x, np.sin(x / 3)).edf_ == pytest.approx(40, abs=1e-9)


@pytest.mark.parametrize("df", [2, 2 + 1e-9, 5.5, 24 - 1e-9, 24])
def test_a_target_df_is_met(df):
    assert SmoothingSpline(df=df).fit(np.exp(np.arange(24)), Y).edf_ == pytest.approx(df, rel=1e-12)


def test_a_formula_s_smoothing_spline_is_the_same_function():
    frame, formula = pd.DataFrame({"x": X, "y": Y}), 'y ~ s(x, bs="ss", sp=0.5)'
    expected = SmoothingSpline(0.5).fit(X, Y).predict(X)
    np.testing.assert_allclose(GAM(formula=formula).fit(frame).predict(frame), expected, 0, 1e-12)


def test_reml_follows_data_that_have_no_noise():
    x = np.exp(0.7 * np.random.default_rng(0).normal(size=3000))
    assert abs(SmoothingSpline(select="reml").fit(x, np.sin(x)).predict(x) - np.sin(x)).max() < 1e-9


def test_it_takes_columns_and_frames_and_works_in_a_search():
    expected = SmoothingSpline().fit(X, Y).predict(X)
    for x in (X[:, None], X.tolist(), pd.Series(X), pd.DataFrame({"age": X})):
        np.testing.assert_array_equal(clone(SmoothingSpline()).fit(x, Y).predict(x), expected)
    search = GridSearchCV(SmoothingSpline(), {"lam": [1.0, 1e9]}, cv=3).fit(X[:, None], Y)
    assert search.best_params_ == {"lam": 1.0}


@pytest.mark.parametrize(
    ("parameters", "arguments", "message"),
    [
        ({}, (np.column_stack([X, X]), Y), "one column"),
        ({}, (X, Y[1:]), "23 rows"),
        ({}, (X, np.where(X[3] == X, np.nan, Y)), "row 4"),
        ({}, (list("ab" * 12), Y), "labels"),
        ({}, (X * 0, Y), "distinct"),
        ({}, (X, Y, -W), "negative"),
        ({}, ([], []), "no rows"),
        ({"lam": -1}, (X, Y), "0 or more"),
        ({"df": 25}, (X, Y), "from 2 to"),
        ({"df": 3, "lam": 1}, (X, Y), "df needs"),
        ({"select": "aic"}, (X, Y), "select"),
    ],
)
def test_bad_input_is_refused(parameters, arguments, message):
    with pytest.raises(InputError, match=message):
        SmoothingSpline(**parameters).fit(*arguments)


@pytest.mark.parametrize("lam", [None, 1.0])
def test_overflow_is_an_error(lam):
    with pytest.raises(FitError):
        SmoothingSpline(lam).fit(X, Y * 1e200)


@pytest.mark.parametrize("lam", [None, math.inf])
def test_a_saved_spline_predicts_the_same(lam, tmp_path):
    model, path = SmoothingSpline(lam).fit(X, Y, W), tmp_path / "spline.json"
    model.save(path)
    for copy in (SmoothingSpline.load(path), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.band(NEW["x"]), model.band(NEW["x"]))
        assert (copy.lam_, copy.gcv_score_) == (model.lam_, model.gcv_score_)
        assert copy.fit(X, Y, W).edf_ == model.edf_


@pytest.mark.parametrize(
    "damage", [{"format": "exactgam-spline/3"}, {"curve": [""]}, {"parameters": {"k": 1}}]
)
def test_a_damaged_file_is_refused(damage, tmp_path):
    SmoothingSpline().fit(X, Y).save(path := tmp_path / "spline.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    with pytest.raises(InputError, match=r"spline\.json"):
        SmoothingSpline.load(path)


def test_a_spline_of_format_1_opens(tmp_path):
    (model := SmoothingSpline().fit(X, Y)).save(path := tmp_path / "spline.json")
    content = json.loads(path.read_text()) | {"format": "exactgam-spline/1"}
    del content["certificate"], content["parameters"]["certify"]
    path.write_text(json.dumps(content))
    np.testing.assert_array_equal(SmoothingSpline.load(path).band(X), model.band(X))
