import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import BSpline
from scipy.linalg import null_space, orth

import exactgam
from exactgam import GAM, InputError, reference
from tests.engines.estimator.samples import arrays, floats, frame

DATA = frame(70)
RIGHT = "s(x, k=5, sp=0.01) + te(z, u, k=3, sp=c(1, 2)) + g + s(h, bs='re', sp=3)"


@pytest.mark.parametrize("family", ["gaussian", "binomial", "gamma"])
def test_bands_and_f_tests_agree_with_the_reference(family):
    small, large = (
        exactgam.fit(DATA, f"{family} ~ {right}", family=family, weights="w")
        for right in ("x + g", RIGHT)
    )
    problems = [model.problem(DATA, sample_weight="w") for model in (small, large)]
    exact = reference.inference(problems[1], level="0.9", digits=15)
    bands = [large.band(DATA, linear=True, level=0.9)]
    bands += [large.partial_effect(j, DATA, level=0.9) for j in range(4)]
    for found, wanted in zip(bands, [exact.fitted, *exact.components], strict=True):
        for key in ("estimate", "standard_error", "low", "high"):
            assert_allclose(getattr(found, key), floats(getattr(wanted, key)), atol=1e-10)
    wanted = reference.f_test(*problems, digits=15)
    assert_allclose(floats(small.f_test(large)), floats(vars(wanted).values()), 1e-8)
    mean = large.band(DATA)
    assert_allclose(mean.estimate, large.predict(DATA))
    assert (mean.low < mean.estimate).all() and (mean.estimate < mean.high).all()
    with pytest.raises(InputError, match="greater EDF"):
        large.f_test(small)
    with pytest.raises(InputError, match="same family"):
        small.f_test(exactgam.fit(DATA[1:], f"{family} ~ {RIGHT}", family=family))


@pytest.mark.parametrize("term", ["g", "z", "s(z, fx=TRUE, k=5)"])
def test_the_test_of_an_unpenalised_term_is_the_classical_one(term):
    def fit(right):
        return exactgam.fit(DATA, f"gaussian ~ x + h{right}", weights="w")

    model = fit(f"+ {term}")
    found, wanted = list(model.term_tests().values())[-1], fit("").f_test(model)
    assert found.df == pytest.approx(wanted.df)
    assert found == pytest.approx(wanted)


def test_term_tests_and_bands_are_roughly_calibrated():
    p_values, covered = [], []
    for seed in range(200):
        X, y = arrays(seed=seed)
        model = GAM(10, select="reml").fit(X, y)
        p_values.append([test.p_value for test in model.term_tests().values()])
        band, truth = model.band(X), np.sin(6 * X[:, 0]) + 4 * (X[:, 2] - 0.5) ** 2
        covered.append(((band.low < truth) & (truth < band.high)).mean())
    strong, absent, weaker = (np.array(p_values) < 0.05).mean(axis=0)
    assert strong == weaker == 1 and 0.01 < absent < 0.1
    assert 0.93 < np.mean(covered) < 0.99


@pytest.mark.parametrize(
    ("family", "offset"), [("gaussian", "z"), ("binomial", None), ("poisson", "z"), ("gamma", None)]
)
def test_deviance_explained_is_against_the_model_with_no_terms(family, offset):
    extra = f" + offset({offset})" * bool(offset)
    null, model = (
        exactgam.fit(DATA, f"{family} ~ {right}{extra}", family=family, weights="w")
        for right in ("1", "s(x)")
    )
    assert f"explained {1 - model.deviance_ / null.deviance_:.1%}" in model.summary()


def test_the_summary_gives_least_squares_contrasts():
    design = np.column_stack([np.ones(70), DATA.x, DATA.g == "b", DATA.g == "c"])
    beta, (rss,), *_ = np.linalg.lstsq(design, DATA.gaussian, rcond=None)
    errors = np.sqrt(rss / 66 * np.linalg.inv(design.T @ design).diagonal())
    text = " ".join(exactgam.fit(DATA, "gaussian ~ x + g").summary().split())
    for name, value, error in zip(["x", "g[b − a]", "g[c − a]"], beta[1:], errors[1:], strict=True):
        assert f"{name} {value:.6g} {error:.4g}" in text


@pytest.mark.filterwarnings("ignore::exactgam.NotUniqueWarning")
def test_concurvity_by_its_definition_even_where_columns_repeat():
    data = DATA.assign(near=DATA.x + DATA.u / 2, twin=DATA.z)[["x", "near", "z", "twin", "g"]]
    data["flag"] = (DATA.x > 0.5) * 1.0
    model = GAM(6, lam=1).fit(data, DATA.gaussian, DATA.w)
    bases = [
        BSpline.design_matrix(data[name], knots, 3).toarray()
        for name, knots in zip(data.columns[:4], model.knots_, strict=False)
    ] + [1.0 * (data.g.to_numpy(str)[:, None] == ["a", "b", "c"])]
    blocks = [b @ null_space(b.sum(axis=0, keepdims=True)) for b in bases]
    blocks.append((data.flag - data.flag.mean()).to_numpy()[:, None])
    found = model.concurvity(data)
    for j, (label, block) in enumerate(zip(found, blocks, strict=True)):
        others = orth(np.hstack([np.ones((70, 1)), *blocks[:j], *blocks[j + 1 :]]), 1e-10)
        fitted = model.partial_effect(label, data).estimate.to_numpy()
        worst = np.linalg.norm(others.T @ orth(block), 2) ** 2
        shares = [((others.T @ b) ** 2).sum() / (b**2).sum() for b in (fitted, block)]
        assert_allclose(found[label], [worst, *shares], 1e-9)
    assert found["s(twin)"].estimate == pytest.approx(1) and found["g"].worst < 0.9


def test_plots(tmp_path):
    data = frame().replace({"g": {"a": r"$\bad{$", "b": "_b\x1b"}})
    formula = "gaussian ~ s(x, by=g) + g + te(z, u, by=h, k=3) + s(k, bs='re') + w"
    model = exactgam.fit(data, formula)
    figure = model.plot(tmp_path / "effects.png")
    titles = [axes.get_title().split(", EDF")[0] for axes in figure.axes if axes.get_title()]
    assert titles == ["s(x, by=g)", "g", *["te(z, u, by=h)"] * 4, "s(k)", "w"]
    drawn = np.concatenate([line.get_ydata() for line in figure.axes[0].lines])
    shown = ~np.isnan(drawn)
    assert_allclose(drawn[shown], model.partial_effect(0, points=200).estimate[shown])
    assert 0.8 < shown.mean() < 1
    assert "\x1b" not in model.summary()
    simple = exactgam.fit(data, "gaussian ~ g")
    for name in ("effects.png", "effects.svg", "effects.svg"):
        simple.plot(tmp_path / name)
    (tmp_path / "photo.png").write_bytes(b"mine")
    with pytest.raises(InputError, match="did not write it"):
        simple.plot(tmp_path / "photo.png")
