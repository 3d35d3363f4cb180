"""With default settings the estimator fits the model that was meant, or says why it does not."""

import pickle
import warnings
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from typer.testing import CliRunner

import exactgam
from exactgam import GAM, InfiniteEffectWarning, InputError, OutOfRangeWarning
from exactgam.cli import app
from exactgam.engines.estimator.outcomes import NoMinimiserError
from tests.engines.estimator.samples import frame

DATA = frame()


def printed_row(path, formula, label):
    done = CliRunner().invoke(app, ["fit", str(path), formula], catch_exceptions=False)
    (row,) = (line for line in done.stdout.splitlines() if line.startswith(label + " "))
    return row.removeprefix(label).split()


def test_a_factor_beside_its_curves_has_mgcvs_contrast(shared):
    path, formula = shared("data/published/mpg.csv"), "city.mpg ~ drive + s(weight, by=drive)"
    estimate, error = map(float, printed_row(path, formula, "drive[fwd − 4wd]")[:2])
    assert (estimate, error) == pytest.approx((-1.28, 2.56), abs=0.005)
    model = exactgam.fit(path, formula)
    levels = [f"s(weight, by=drive)[{level}]" for level in ("4wd", "fwd", "rwd")]
    assert list(model.term_edf_) == list(model.term_tests()) == ["drive", *levels] and model.unique_
    whole = model.term_edf_["s(weight, by=drive)"]
    assert whole == pytest.approx(sum(model.term_edf_[label] for label in levels))


def test_curves_by_plant_leave_the_random_effect_its_edf(shared):
    formula = 'log(uptake) ~ s(log(conc), by=Plant_uo, k=5) + s(Plant_uo, bs="re")'
    basis, edf, *_ = printed_row(shared("data/published/CO2.csv"), formula, "s(Plant_uo)")
    assert basis == "re" and float(edf) == pytest.approx(10.95, abs=0.005)


def test_groups_that_differ_only_in_x_are_rarely_told_apart():
    random, g, rejected = np.random.default_rng(0), np.repeat(["a", "b"], 50), 0
    x = random.random(100) + 0.4 * (g == "b")
    for _ in range(100):
        rows = {"x": x, "g": g, "y": 3 * x + random.normal(0, 0.3, 100)}
        rejected += exactgam.fit(rows, "y ~ g + s(x, by=g, k=5)").term_tests()["g"].p_value < 0.05
    assert rejected <= 10


def test_a_ridge_on_b_splines_is_centred_before_it_is_penalised():
    x = np.linspace(0, 1, 30) ** 2
    model = exactgam.fit({"x": x, "y": np.sin(7 * x)}, 'y ~ s(x, bs="ps", m=c(2,0), k=8, sp=1)')
    assert model.predict({"x": [1.0]})[0] == pytest.approx(0.2452465, abs=1e-7)


def test_a_y_beside_a_formula_must_be_its_response():
    model = GAM(formula="log(gamma) ~ s(x)")
    wanted = model.fit(DATA).predict(DATA)
    assert_array_equal(model.fit(DATA, np.log(DATA.gamma)).predict(DATA), wanted)
    with pytest.raises(InputError, match="differs from the formula's response"):
        model.fit(DATA, DATA.gamma)
    with pytest.raises(InputError, match="differs from the formula's response"):
        GAM(formula="cbind(k, w) ~ s(x)", family="binomial").fit(DATA, DATA.k / 4)


def test_binary_data_and_sparse_counts_are_not_interpolated():
    random = np.random.default_rng(0)
    X = random.random((100, 3))
    model = GAM(family="binomial").fit(X, random.random(100) < expit(4 * X[:, 0] - 2))
    assert model.converged_ and 4 - 1e-6 < model.edf_ < 7 and model.deviance_ > 80
    counts = GAM(family="poisson").fit(X, random.poisson(0.15, 100))
    assert counts.converged_ and counts.predict(random.random((1000, 3))).max() < 3


def test_a_small_binary_fit_that_runs_to_separation_says_so():
    converged = 0
    for seed in range(12):
        random = np.random.default_rng(seed)
        x, z = random.random((2, 40))
        rows = {"x": x, "z": z, "y": random.random(40) < expit(6 * x - 3)}
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model = exactgam.fit(rows, "y ~ s(x) + s(z)", family="binomial")
        said = any(issubclass(warning.category, ConvergenceWarning) for warning in caught)
        assert said == (not model.converged_) == ("separation" in model.summary())
        assert said or model.deviance_ > 5
        converged += model.converged_
    assert converged >= 9


def test_few_rows_are_not_interpolated():
    for seed in range(10):
        random = np.random.default_rng(seed)
        X = random.random((20, 3))
        assert GAM().fit(X, np.sin(6 * X[:, 0]) + random.normal(0, 0.3, 20)).edf_ < 15


@pytest.mark.parametrize("choice", [{"select": "gcv"}, {"df": 11}, {"shrink": True}, {}])
def test_no_choice_of_lambda_depends_on_units(choice):
    formula = "gaussian ~ s(x) + s(z, bs='bs') + s(u, by=w, k=5)"
    other = DATA.assign(x=DATA.x * 1000 + 5, z=DATA.z / 50, w=DATA.w * 300)
    first, second = (exactgam.fit(rows, formula, **choice) for rows in (DATA, other))
    assert_allclose(first.predict(DATA), second.predict(other), atol=1e-5)


def test_gcv_gives_mgcvs_edf_for_each_term(shared):
    formula = "city.mpg ~ s(weight) + s(length) + s(price)"
    model = exactgam.fit(shared("data/published/mpg.csv"), formula, select="gcv", missing="drop")
    assert list(model.term_edf_.values()) == pytest.approx([6.75, 2.25, 3.01], abs=0.005)


@pytest.mark.parametrize("others", [[999], [-1e9, 1e6], [-9999] * 40, [1e12, 9.97e36]], ids=str)
def test_default_knots_survive_outliers(others):
    random = np.random.default_rng(0)
    x = np.append(random.random(500), others)
    truth = np.sin(6 * x)
    model = GAM().fit(x[:, None], truth + 0.27 * random.normal(size=len(x)))
    assert np.mean((model.predict(x[:, None]) - truth)[:500] ** 2) < 0.004


def test_default_knots_follow_a_long_tail_in_any_order_and_units():
    random = np.random.default_rng(0)
    z = random.normal(size=(50_000, 1))
    X, y = np.exp(2 * z), np.sin(2 * z[:, 0]) + 0.27 * random.normal(size=len(z))
    model = GAM().fit(X, y)
    rows = {"x": X[:, 0], "y": y}
    assert model.score(X, y) > max(0.8, exactgam.fit(rows, "y ~ s(x)").score(rows, y))
    assert_array_equal(GAM(lam=1).fit(X[::-1], y[::-1]).knots_[0], model.knots_[0])
    small = [GAM().fit(X[:300] * unit, y[:300]).edf_ for unit in (1, 1e6)]
    assert small[0] == pytest.approx(small[1], abs=1e-5)


def test_a_fit_with_an_offset_needs_one_to_predict_or_score():
    X, y = DATA[["x"]], DATA.poisson
    model = GAM(family="poisson").fit(X, y, offset=DATA.u + 5)
    for call in (model.predict, model.band, model.posterior_draws, lambda X: model.score(X, y)):
        with pytest.raises(InputError, match="offset"):
            call(X)
    assert model.predict(X, DATA.u + 5).mean() == pytest.approx(y.mean())
    assert model.score(X, y, offset=DATA.u + 5) > 0


@pytest.mark.parametrize("names", [["a", 2020], [0, 1]])
def test_columns_whose_names_are_not_text_are_found_by_name(names):
    X = DATA[["x", "z"]].set_axis(names, axis=1)
    model = GAM().fit(X, DATA.gaussian)
    assert_array_equal(model.predict(X[names[::-1]]), model.predict(X))


def test_concurvity_takes_the_training_rows_and_no_others():
    model = exactgam.fit(DATA, "gaussian ~ s(x) + s(z) + g")
    found, wanted = model.concurvity(DATA[::-1]), model.concurvity(DATA)
    assert_allclose(list(found.values()), list(wanted.values()))
    moved = DATA.assign(x=DATA.x.where(DATA.index != 7, 0.5))
    for other in (frame(seed=1), DATA[1:], pd.concat([DATA, DATA]), moved):
        with pytest.raises(InputError, match="the rows that the model was fitted to"):
            model.concurvity(other)
    gaps = DATA.assign(gaussian=DATA.gaussian.where(DATA.index != 3))
    assert len(exactgam.fit(gaps, "gaussian ~ x + z", missing="drop").concurvity(gaps)) == 2


B, C, Q, YEAR = DATA.g == "b", DATA.g == "c", DATA.h == "q", 2000 + 9 * DATA.z
ONE = np.ones(len(DATA))


@pytest.mark.parametrize(
    ("right", "columns"),
    [
        ("x*year", {"intercept": ONE, "x": DATA.x, "year": YEAR, "x:year": DATA.x * YEAR}),
        (
            "g*h",
            {"intercept": ONE, "g[b − a]": B, "g[c − a]": C, "h[q − p]": Q}
            | {"g:h[b − a, q − p]": B & Q, "g:h[c − a, q − p]": C & Q},
        ),
        ("h*x", {"intercept": ONE, "h[q − p]": Q, "x": DATA.x, "h:x[q − p]": Q * DATA.x}),
        ("h + x:h", {"intercept": ONE, "h[q − p]": Q, "x:h[p]": ~Q * DATA.x, "x:h[q]": Q * DATA.x}),
        ("0 + h + g", {"h[p]": ~Q, "h[q]": Q, "g[b − a]": B, "g[c − a]": C}),
    ],
)
def test_the_coefficient_table_is_that_of_least_squares_with_treatment_contrasts(right, columns):
    model = exactgam.fit(DATA.assign(year=YEAR), f"gaussian ~ {right}")
    design = np.column_stack(list(columns.values())).astype(float)
    beta, (rss,), *_ = np.linalg.lstsq(design, DATA.gaussian, rcond=None)
    errors = np.sqrt(rss / (len(DATA) - len(beta))) * np.linalg.norm(np.linalg.pinv(design), axis=1)
    table = model.coefficient_table()
    assert list(table.index) == list(columns) and model.unique_
    assert_allclose(table[["estimate", "standard_error"]].T, [beta, errors], 1e-8)
    assert all(name in model.summary() for name in columns)


def test_an_empty_cell_leaves_a_coefficient_out_of_the_table():
    with pytest.warns(exactgam.NotUniqueWarning):
        model = exactgam.fit(DATA[~(C & Q)], "gaussian ~ g*h")
    assert model.coefficient_table().estimate.isna().tolist() == [False] * 5 + [True]


def test_no_mean_or_band_leaves_the_familys_range(shared):
    model = exactgam.fit(shared("data/published/trees.csv"), "Volume ~ s(Girth)", family="gamma")
    new = {"Girth": [10, 24, 30]}
    with pytest.warns(OutOfRangeWarning, match="at 1 of the rows"):
        band = model.band(new)
    with pytest.warns(OutOfRangeWarning):
        assert_array_equal(model.predict(new), band.estimate)
    assert np.isnan([band.estimate[2], band.low[2], band.high[2]]).all()
    assert (band.low[:2] > 0).all() and band.estimate[1] < band.high[1] == np.inf
    rows = {"x": [0, 1, 2, 3], "y": [1, 1, 4, 6]}
    line = exactgam.fit(rows, "y ~ x", family="poisson", link="identity")
    assert line.band({"x": [0]}).low[0] == 0


@pytest.mark.filterwarnings("error::exactgam.NotUniqueWarning")
@pytest.mark.parametrize(
    ("family", "level", "value"), [("poisson", "a", 0), ("binomial", "c", 1), ("nb", "b", 0)]
)
def test_a_level_at_the_end_of_the_range_gets_the_limiting_fit(family, level, value):
    extreme, formula = DATA.g == level, "y ~ s(x, knots=c(0, 0.3, 0.6, 1)) + g"
    data = DATA.assign(y=np.where(extreme, value, DATA.get(family, DATA.poisson**2)))
    with pytest.warns(InfiniteEffectWarning, match=f"is {value} wherever g is {level}"):
        model = exactgam.fit(data, formula, family=family)
    rest = exactgam.fit(data[~extreme], formula, family=family)
    for own in (model, pickle.loads(pickle.dumps(model))):
        assert (own.predict(data)[extreme] == value).all() and own.unique_
        assert_allclose(own.band(data[~extreme]), rest.band(data[~extreme]), 1e-5)
        assert own.term_edf_["g"] == pytest.approx(2) and f"g is {level}" in own.summary()
    assert (model.edf_, model.deviance_) == pytest.approx((rest.edf_ + 1, rest.deviance_), 1e-5)
    assert np.isinf(model.coefficient_table().estimate).tolist() == [False, False, True]
    assert not model.residuals()[extreme].any()


@pytest.mark.filterwarnings("error::exactgam.NotUniqueWarning")
@pytest.mark.parametrize(("usual", "rare"), [(0, 1), (True, False), (7.5, 2.0)])
def test_a_level_that_is_coded_as_a_number_gets_its_limit_too(usual, rare):
    extreme = (DATA.k == 0) & ~DATA.binomial
    X = DATA[["x"]].assign(flag=np.where(extreme, rare, usual), other=Q * 1)
    with pytest.warns(InfiniteEffectWarning, match=f"is 0 wherever flag is {rare:g}"):
        model = GAM(family="binomial", lam=np.inf).fit(X, DATA.binomial)
    rest = GAM(family="binomial", lam=np.inf).fit(X[~extreme], DATA.binomial[~extreme])
    assert_allclose(model.predict(X), np.where(extreme, 0, rest.predict(X)), 1e-10)
    assert model.predict(X[:1].assign(flag=2 * usual - rare))[0] == 1 and model.unique_


def test_any_other_separation_names_its_term():
    with pytest.raises(NoMinimiserError, match=r"separated by s\(x\):"):
        exactgam.fit(DATA, "I(x > 0.5) ~ s(x)", family="binomial")
    with pytest.raises(NoMinimiserError, match="separated by h:"):
        exactgam.fit(DATA, "I(h == 'p') ~ s(x) + h", family="binomial")


def test_a_new_level_of_a_random_effect_is_predicted_for_the_population():
    y = [1, 3, 2, 5, 4, 4, 7, 8, 0, 2, 1, 3]
    rows = pd.DataFrame({"x": [1, 2, 3, 4] * 3, "g": np.repeat(list("abc"), 4), "y": y})
    model = exactgam.fit(rows, 'y ~ x + s(g, bs="re", sp=2)')
    assert model.predict({"x": [2], "g": ["new"]})[0] == pytest.approx(Fraction(83, 30), 1e-13)
    assert np.isfinite(cross_val_score(model, rows, rows.y, cv=3)).all()
