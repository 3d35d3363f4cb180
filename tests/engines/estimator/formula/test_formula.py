import shutil
import subprocess
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import exactgam
from exactgam import ExactgamError, InputError, NotUniqueWarning, reference
from exactgam.engines.estimator.formula.reader import Formula
from tests.engines.estimator.samples import floats, frame

DATA = frame().assign(y=lambda d: d.gaussian)


def fit(formula, data=DATA, **parameters):
    return exactgam.fit(data, formula, **parameters)


@pytest.mark.parametrize(
    ("right", "terms"),
    [
        ("s(x) + g + z", {"s(x)": ("natural", 10), "g": ("factor", 3), "z": ("linear", 1)}),
        ("s(k)", {"s(k)": ("natural", 4)}),
        ("s(x, bs='cc', k=6)", {"s(x)": ("cyclic", 5)}),
        ('s(x, bs="ps", k=7, by=h)', {"s(x, by=h)": ("bspline", 14)}),
        ("te(x, z, k=c(4, 6), bs=c('bs', 'cr'))", {"te(x, z)": ("tensor", 24)}),
        ("s(k, bs='re') + s(x, g, bs='re')", {"s(k)": ("random", 4), "s(x, g)": ("random", 3)}),
        ("factor(k) + log(x + 1)", {"k": ("factor", 4), "log(x + 1)": ("linear", 1)}),
        ("x*z - z + x", {"x": ("linear", 1), "x:z": ("linear", 1)}),
        ("(x + z):g", {"x:g": ("linear", 3), "z:g": ("linear", 3)}),
        ("s(x, z) + s(u, bs='ts')", {"s(x, z)": ("thin_plate", 30), "s(u)": ("thin_plate", 10)}),
        ("s(x, k, bs='fs', xt='cr', k=4)", {"s(x, k)": ("natural", 16)}),
        ("s(x, bs='cp', k=6) + ns(z, 3)", {"s(x)": ("cyclic_bspline", 6), "ns(z)": ("natural", 4)}),
        ("1", {}),
    ],
)
def test_terms(right, terms):
    model = fit(f"y ~ {right}")
    found = zip(model._result.labels, model.model_.terms, strict=True)
    assert {label: (term.basis, term.size) for label, term in found} == terms


def test_lambdas_are_fixed_by_sp_fx_and_lam():
    model = fit("y ~ te(x, z, sp=c(2, -1)) + s(u, fx=TRUE, k=4) + s(k)", lam=[None, None, None, 7])
    assert model.lam_[[0, 2, 3]].tolist() == [2, 0, 7] and model.lam_[1] != 1
    assert model.term_edf_["s(u)"] == pytest.approx(3)


def test_a_df_is_the_terms_edf_beside_a_chosen_lambda():
    model = fit("y ~ s(x, 4) + s(z, df=2.5, bs='ps') + s(u)")
    assert [model.term_edf_["s(x)"], model.term_edf_["s(z)"]] == pytest.approx([4, 2.5], abs=1e-6)


def test_knots_for_the_whole_model_are_those_of_each_term():
    whole = fit("y ~ s(x, bs='cc') + te(z, u)", knots={"x": [0, 1], "u": np.linspace(0, 1, 3)})
    each = fit("y ~ s(x, bs='cc', knots=c(0, 1)) + te(z, u, knots=list(NULL, c(0, 0.5, 1)))")
    assert whole.model_ == each.model_
    with pytest.raises(InputError, match="'xx', which is in no smooth"):
        fit("y ~ s(x)", knots={"xx": [0, 1]})


@pytest.mark.parametrize(
    "right", ["s(x) + s(u)", "s(x, bs='cs') + s(u, bs='cs')", "s(x, bs='ts') + s(u, bs='ts')"]
)
def test_shrinkage_removes_a_term_that_does_nothing(right):
    model = fit(
        f"y ~ {right}",
        DATA.assign(u=np.random.default_rng(5).random(120)),
        shrink="bs" not in right,
    )
    assert model.term_edf_["s(u)"] < 0.3 and model.term_edf_["s(x)"] > 3


@pytest.mark.parametrize(("shape", "order", "sign"), [("decreasing", 1, -1), ("convex", 2, 1)])
def test_a_shape_holds_and_is_the_references_fit(shape, order, sign):
    by_formula = fit(f"y ~ s(x, k=6, shape='{shape}') + z")
    by_features = exactgam.GAM(7, shape=[shape, None]).fit(DATA[["x", "z"]], DATA.y)
    for model, rows in ((by_formula, [DATA]), (by_features, [DATA[["x", "z"]], DATA.y])):
        assert (sign * model.derivative("s(x)", order=order).estimate).min() > -1e-9
        exact = reference.solve(model.problem(*rows), keys=["fitted"])
        assert_allclose(model.predict(rows[0]), floats(exact.fitted), atol=1e-11)
        assert shape in model.summary()


def test_a_term_that_its_shape_holds_flat_has_no_test():
    model = fit("y ~ s(x) + s(z, shape='decreasing')", DATA.assign(y=DATA.y + 3 * DATA.z))
    assert model.term_tests()["s(z)"] is None and "A shape binds" in model.summary()


def test_an_ordered_categorical_gives_differences_from_its_first_level():
    ranked = DATA.assign(g=pd.Categorical(DATA.g, ["c", "a", "b"], ordered=True))
    model = fit("y ~ g + s(x) + s(x, by=g, k=5)", ranked)
    assert list(model.term_edf_)[2:] == ["s(x, by=g)[a]", "s(x, by=g)[b]"] and model.unique_
    assert not model.partial_effect(2, ranked[ranked.g == "c"]).estimate.any()


def test_expressions_names_and_offsets():
    data = DATA.rename(columns={"x": "dose (mg)", "z": "class", "u": "größe.cm"})
    formula = "y ~ 0 + I(-`dose (mg)`^2 / 2) + class + I(g != 'a') + offset(2 * größe.cm)"
    design = np.column_stack([-(DATA.x**2) / 2, DATA.z, DATA.g != "a"])
    beta = np.linalg.lstsq(design, DATA.y - 2 * DATA.u, rcond=None)[0]
    model = fit(formula, data)
    assert_allclose(model.coef_, [0, *beta])
    assert_allclose(model.predict(data.drop(columns="y")), design @ beta + 2 * DATA.u)


def test_three_ways_to_write_a_binomial_response():
    counts = DATA.assign(yes=DATA.binomial * DATA.w, no=~DATA.binomial * DATA.w)
    counts["word"] = np.where(DATA.binomial, "sick", "healthy")
    wanted = fit("binomial ~ s(x)", family="binomial", weights="w").predict(DATA)
    for left, weights in (("cbind(yes, no)", None), ("word", DATA.w), ("I(yes > 0)", "w")):
        model = fit(f"{left} ~ s(x)", counts, family="binomial", weights=weights)
        assert_allclose(model.predict(DATA), wanted, 1e-9)


def test_levels_are_the_same_from_a_file_and_from_a_frame(tmp_path):
    data = DATA.assign(dose=DATA.k / 10, id=DATA.w + 2**60)
    data.to_csv(tmp_path / "t.csv")
    formula = "y ~ dose + s(dose, bs='re', sp=1) + factor(id)"
    model = fit(formula, tmp_path / "t.csv")
    assert_allclose(model.predict(data), fit(formula, data).predict(data))
    assert len(model.partial_effect("dose", points=7)) == 7
    assert model.partial_effect("s(dose)").dose.tolist() == ["0.0", "0.1", "0.2", "0.3"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "right",
    ["s(x, k=5) + te(x, z, k=3)", "s(x) + s(x, by=g, k=4)", "x + s(x, k=5)"],
)
def test_a_shared_effect_is_reported_and_leaves_the_fit_exact(right):
    model = fit(f"y ~ {right}", lam=0.01)
    assert model.unique_ is False
    assert "predictions and the total EDF are determined" in " ".join(model.summary().split())
    exact = reference.solve(model.problem(DATA), keys=["fitted", "edf", "standard_errors"])
    band = model.band(DATA)
    assert_allclose(band.estimate, floats(exact.fitted), atol=1e-12)
    assert_allclose(band.standard_error, floats(exact.standard_errors), atol=1e-12)
    parts = sum(model.partial_effect(label, DATA).estimate for label in model.term_edf_)
    assert_allclose(model.intercept_ + parts, band.estimate, atol=1e-12)
    total = sum(model.term_edf_.values()) + model.model_.intercept
    assert total == pytest.approx(float(exact.edf))


def test_a_shared_effect_goes_to_the_simpler_term():
    model = fit("y ~ s(x) + x")
    curve = model.partial_effect("s(x)", DATA).estimate
    assert np.polyfit(DATA.x, curve, 1) == pytest.approx([0, 0], abs=1e-10)
    assert model.term_edf_["x"] == pytest.approx(1)


def test_a_constant_column_leaves_predictions_open():
    with pytest.warns(NotUniqueWarning, match="do not determine c"):
        fit("y ~ x + c", DATA.assign(c=2.0))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y", "'~'"),
        ("y ~ s(x", "its end"),
        ("y ~ body mass", "backticks"),
        ("y ~ s(xx)", "did you mean 'x'"),
        ("y ~ s(x, z, bs='cr')", "takes one variable"),
        ("y ~ t2(x, z)", "another kind of tensor product"),
        ("y ~ lo(x)", "loess"),
        ("y ~ s(x, bs='ad')", "adaptive smooth, which is not supported$"),
        ("y ~ s(x, z, bs='so')", "soap film smooth, which is not supported$"),
        ("list(y ~ s(x), ~ s(z))", "location-scale"),
        ("Surv(y, k) ~ x", "survival"),
        ("y ~ s(x, bs='mpi')", 'shape="increasing"'),
        ("y ~ s(x, bs='cc', shape='convex')", "shape needs one of the bases"),
        ("y ~ s(x, kk=1)", "did you mean 'k'"),
        ("y ~ s(x, id=1) + s(z, id=1, k=5)", "whose k differs"),
        ("y ~ s(x, id=1, sp=1) + s(z, id=1, sp=2)", "two values"),
        ("y ~ s(x, 4, sp=1)", "takes no sp"),
        ("y ~ s(x, df=0.5)", r"no λ gives s\(x\) 0.5"),
        ("y ~ ns(k, 8)", "too many ties"),
        ("y ~ s(g)", "is a factor"),
        ("y ~ s(k, k=9)", "only 4 distinct"),
        ("y ~ s(x, bs='cc', knots=c(0.5, 1))", "past the knots"),
        ("y ~ te(x, z, k=1000)", "limit"),
        ("y ~ x^2", r"I\(\)"),
        ("y ~ x*z*u", "two variables"),
        ("y ~ .", "name each column"),
        ("y ~ s(y)", "both the response"),
        ("y ~ log(x - 2)", "row 1"),
        ("g ~ x", "labels"),
        ("cbind(k, w) ~ x", "binomial"),
        ("y ~ " + "(" * 99 + "x" + ")" * 99, "limit"),
        ("y ~ I(x" + "+x" * 3000 + ")", "limit"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_supported_is_named(formula, message):
    with pytest.raises(InputError, match=message):
        fit(formula)


@pytest.mark.parametrize(
    "template", ["y ~ {}", "y ~ I({})", "y ~ s(x, k={})", "{} ~ x", "y ~ `{}`"]
)
def test_a_formula_never_runs(template, tmp_path):
    with pytest.raises(InputError):
        fit(template.format(f"open('{tmp_path}/ran', 'w')"))
    assert not list(tmp_path.iterdir())


def test_a_long_sum():
    assert len(Formula("y ~ " + " + ".join(f"v{i}" for i in range(2000))).terms) == 2000


NAMES = st.sampled_from(["x", "z", "g", "k", "w", "binomial", "log(x)", "factor(k)", "I(x > z)"])
WORDS = """0 1 2 3 4 -1 .5 1e999 TRUE NA Inf c() c(1,2) c(3,4) c(0,.5,1) list(1,c(2,1)) c(NA,3)
    're' 'fs' 'tp' 'ts' 'cs' 'cp' 'convex' 'cc' 'ps' 'bs' c('ps','cc') x g factor(k)"""
VALUES = st.sampled_from(WORDS.split())
OPTIONS = st.dictionaries(
    st.sampled_from(["k", "bs", "m", "by", "sp", "fx", "knots", "id", "df", "shape", "d"]),
    VALUES,
    max_size=3,
)
SMOOTHS = st.builds(
    lambda head, names, given: (
        f"{head}({','.join(names + [f'{k}={v}' for k, v in given.items()])})"
    ),
    st.sampled_from(["s", "s", "s", "te", "ti", "ns"]),
    st.lists(NAMES, min_size=1, max_size=2),
    OPTIONS,
)
SIDES = st.recursive(
    NAMES | SMOOTHS | st.sampled_from(["0", "1", "offset(z)"]),
    lambda inner: st.builds(
        str.format, st.sampled_from(["{}+{}"] * 4 + ["{}-{}", "{}*{}", "({}):{}"]), inner, inner
    ),
    max_leaves=4,
)
PIECES = st.sampled_from([*"~+-*/:^(),=`'\"\\.<xyg01 \n\0é٣", "s(", "te(", "I(", "k=", "c(", "=="])


def attempt(formula):
    with suppress(ExactgamError), warnings.catch_warnings():
        warnings.simplefilter("ignore", NotUniqueWarning)
        model = fit(formula)
        assert np.isfinite(model.predict(DATA)).all() and "EDF" in model.summary()


@settings(max_examples=150)
@given(SIDES)
def test_a_likely_formula_fits_or_gets_a_message(right):
    attempt(f"y ~ {right}")


@settings(max_examples=200)
@given(st.sampled_from(["", "y~", "y~s(x,"]), st.lists(PIECES, max_size=10))
def test_any_text_fits_or_gets_a_message(start, pieces):
    attempt(start + "".join(pieces))


MGCV = [
    (
        "Wage",
        'wage ~ s(age, bs="cr", by=jobclass) + jobclass + s(race, bs="re") + year*health',
        "gaussian",
    ),
    ("SAheart", 'chd ~ s(sbp, bs="bs") + s(age, bs="ps", m=c(1, 1)) + famhist', "binomial"),
    ("SAheart", 'typea ~ te(age, obesity) + s(ldl, bs="cc", k=6) + offset(log(sbp))', "poisson"),
    ("mcycle", 'accel ~ s(times, bs="cr", k=20)', "gaussian"),
]


@pytest.mark.parametrize(("name", "formula", "family"), MGCV, ids=[case[1][:5] for case in MGCV])
def test_mgcv_reads_the_same_model(name, formula, family, shared, tmp_path):
    path = shared(f"data/{name}.csv")
    script = f"""
        if (!requireNamespace("mgcv")) quit(status = 77)
        data <- read.csv("{path}", stringsAsFactors = TRUE)
        control <- list(newton = list(conv.tol = 1e-9), epsilon = 1e-10)
        fit <- mgcv::gam({formula}, {family}, data, method = "REML", control = control)
        write.csv(predict(fit, se.fit = TRUE), "{tmp_path}/out.csv")"""
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", script]).returncode == 77:
        pytest.skip("needs R with mgcv")
    theirs = pd.read_csv(tmp_path / "out.csv")
    ours = exactgam.fit(path, formula, family=family).band(pd.read_csv(path), linear=True)
    assert_allclose(ours.estimate, theirs.fit, atol=1e-5 * theirs.fit.std())
    assert_allclose(ours.standard_error, theirs["se.fit"], 1e-4)
