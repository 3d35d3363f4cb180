"""What is read off a fit, each against its definition or the reference."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import xlogy

import exactgam
from exactgam import GAM, InputError, LimitError
from tests.engines.estimator.samples import floats, frame

DATA, NEW = frame(), frame(15, seed=1)
RIGHT = "g + s(x, by=g, k=4) + te(z, u, k=3) + s(k, bs='re') + w"


@pytest.fixture(scope="module")
def counts():
    return exactgam.fit(DATA, f"poisson ~ {RIGHT}", family="poisson")


@pytest.mark.parametrize(
    "right",
    [
        RIGHT,
        "s(x, z, k=8) + ti(z, u, k=3) + g*h",
        "0 + h + s(x, bs='cs', k=5) + s(z, g, bs='fs', k=4)",
        "s(x, bs='ps', sp=Inf) + x + s(u, bs='cc', by=z, k=5)",
    ],
)
def test_the_design_matrix_and_covariance_give_the_band(right):
    fitted = exactgam.fit(DATA, f"gaussian ~ {right}")
    for model in (fitted, pickle.loads(pickle.dumps(fitted))):
        design = model.design_matrix(NEW)
        assert_allclose(design @ model.coef_, model.predict(NEW), atol=1e-11)
        for corrected in (False, True):
            variances = (design @ model.covariance(corrected=corrected) * design).sum(axis=1)
            assert_allclose(
                variances**0.5, model.band(NEW, corrected=corrected).standard_error, 1e-8
            )


def test_excluded_terms_count_as_zero_and_need_no_columns(counts):
    exclude, rows = ["s(k)", "te(z, u)"], NEW[["x", "g", "w"]]
    parts = sum(counts.partial_effect(label, NEW).estimate for label in exclude)
    band = counts.band(rows, exclude=exclude, linear=True)
    assert_allclose(band.estimate, counts.predict(NEW, linear=True) - parts, atol=1e-12)
    assert_allclose(counts.predict(rows, exclude=exclude), np.exp(band.estimate))
    design = counts.design_matrix(NEW)
    design[:, 16:29] = 0
    assert_allclose(band.standard_error**2, (design @ counts.covariance() * design).sum(axis=1))
    plain = GAM(6).fit(DATA[["x", "z"]], DATA.gaussian)
    assert_allclose(plain.predict(NEW[["x", "z"]], exclude=[0, 1]), plain.intercept_)
    with pytest.raises(InputError, match=r"did you mean 's\(k\)'"):
        counts.predict(NEW, exclude="s(kk)")


def test_the_levels_of_a_smooth_add_up_to_it(counts):
    levels = [counts.partial_effect(f"s(x, by=g)[{level}]", NEW) for level in "abc"]
    assert_allclose(sum(levels), counts.partial_effect("s(x, by=g)", NEW), atol=1e-12)
    assert set(counts.partial_effect("s(x, by=g)[b]").g) == {"b"}


@pytest.mark.parametrize(
    ("right", "label", "variable"),
    [("s(x)", "s(x)", None), ("s(x, z, k=9)", "s(x, z)", "x"), ("te(z, x, by=u)", 0, "x")],
)
def test_a_derivative_is_the_limit_of_differences(right, label, variable):
    model, step = exactgam.fit(DATA, f"gaussian ~ {right}"), 1e-5
    ahead, behind = (model.design_matrix(NEW.assign(x=NEW.x + s)) for s in (step, -step))
    design, found = (ahead - behind) / (2 * step), model.derivative(label, NEW, variable=variable)
    assert_allclose(found.estimate, design @ model.coef_, atol=1e-6)
    assert_allclose(
        found.standard_error**2, (design @ model.covariance() * design).sum(axis=1), 1e-5
    )


@pytest.mark.parametrize("family", ["gaussian", "poisson", "gamma"])
def test_corrections_and_tests_agree_with_the_reference(family):
    rows = DATA[:60]
    model = exactgam.fit(rows, f"{family} ~ s(x, k=6) + s(g, bs='re') + z", family=family)
    keys = ["corrected_errors", "corrected_aic", "term_p_values", "variance_components"]
    exact = exactgam.solve(model.problem(rows), digits=12, report=keys)
    assert_allclose(
        model.band(rows, corrected=True).standard_error, floats(exact.corrected_errors), 1e-5
    )
    assert model.corrected_aic_ == pytest.approx(float(exact.corrected_aic), abs=1e-4)
    p_values = [test.p_value for test in model.term_tests().values()]
    assert_allclose(p_values, floats(exact.term_p_values), 1e-7)
    components = model.variance_components()
    assert_allclose(components.variance[:2], floats(exact.variance_components), 1e-10)
    assert components.low["s(x)"] < components.sd["s(x)"] < components.high["s(x)"]


def test_the_correction_needs_a_marginal_likelihood_and_not_the_rows():
    assert GAM().fit(DATA[["x"]], DATA.gaussian).corrected_aic_ is None
    with pytest.raises(InputError, match="REML or ML"):
        GAM().fit(DATA[["x"]], DATA.gaussian).covariance(corrected=True)
    large = exactgam.fit(frame(6000), "poisson ~ s(x) + s(z)", family="poisson")
    assert large.aic_ < large.corrected_aic_ < large.aic_ + 4


def test_draws_follow_the_posterior_and_a_simultaneous_band_holds_them():
    model, grid = exactgam.fit(DATA, "gaussian ~ s(x)"), {"x": np.linspace(0, 1, 60)}
    draws = model.posterior_draws(grid, count=4000, random_state=1)
    each, whole = model.band(grid), model.band(grid, simultaneous=True)
    assert (abs(draws.mean(axis=0) - each.estimate) < 0.07 * each.standard_error).all()
    assert_allclose(draws.std(axis=0), each.standard_error, 0.05)
    inside = [((b.low < draws) & (draws < b.high)).all(axis=1).mean() for b in (each, whole)]
    assert inside[0] < 0.8 and inside[1] == pytest.approx(0.95, abs=0.012)
    assert_array_equal(*(model.posterior_draws(grid, count=2, random_state=5) for _ in range(2)))
    with pytest.raises(LimitError, match="fewer rows"):
        model.posterior_draws(grid, count=10**8)


def test_residuals_by_their_definitions():
    data = DATA.assign(x=DATA.x.where(DATA.index != 4))
    model = exactgam.fit(data, "poisson ~ s(x)", family="poisson", weights="w", missing="drop")
    y, mean, w = data.poisson, model.predict(data), data.w
    wanted = {
        "response": y - mean,
        "working": y / mean - 1,
        "pearson": (y - mean) * np.sqrt(w / mean),
        "deviance": np.sign(y - mean) * np.sqrt(2 * w * (xlogy(y, y / mean) - y + mean)),
    }
    saved = pickle.loads(pickle.dumps(model))
    for kind, values in wanted.items():
        assert_allclose(model.residuals(kind=kind), values, atol=1e-11)
        assert_allclose(saved.residuals(data, sample_weight="w", kind=kind), values, atol=1e-11)
    with pytest.raises(InputError, match="keeps none of its rows"):
        saved.residuals()
    with pytest.raises(InputError, match="only a sample"):
        exactgam.fit(frame(5001), "gaussian ~ x").residuals()


def test_the_check_of_k_finds_a_basis_that_is_too_small():
    data = frame(300).assign(y=lambda d: np.sin(25 * d.x) + d.gaussian)
    small, large = (
        exactgam.fit(data, f"y ~ s(x, k={k}) + te(z, u) + g").check_k() for k in (5, 25)
    )
    assert list(small) == ["s(x)", "te(z, u)"] and [own.k for own in small.values()] == [4, 24]
    assert small["s(x)"].k_index < 0.5 and small["s(x)"].p_value < 0.01
    assert min(small["te(z, u)"].p_value, large["s(x)"].p_value) > 0.05


@pytest.mark.parametrize(("family", "fits"), [("poisson", False), ("nb", True)])
def test_the_qq_plot_shows_overdispersion(family, fits, tmp_path):
    data = DATA.assign(y=np.random.default_rng(0).negative_binomial(1, 0.1, len(DATA)))
    axes = exactgam.fit(data, "y ~ x", family=family).qq_plot(tmp_path / "qq.png").axes[0]
    expected, observed = axes.collections[-1].get_offsets().T
    assert (abs(observed - expected).mean() < 0.2) == fits and "simulated" in axes.get_xlabel()


def test_a_plot_shows_the_rows_and_is_blank_far_from_them(tmp_path):
    data, path = DATA[abs(DATA.z - DATA.u) < 0.3], tmp_path / "plot.svg"
    model = exactgam.fit(data, "gaussian ~ s(x) + te(z, u, k=3)")
    curve, surface, _, slices = model.plot(path, residuals=True).axes
    _, rug, points = curve.collections
    assert [segment[0, 0] for segment in rug.get_segments()] == sorted(data.x)
    partial = model.partial_effect(0, data).estimate + model.residuals()
    assert_allclose(points.get_offsets(), np.column_stack([data.x, partial]), atol=1e-12)
    painted = np.vstack([own.vertices for own in surface.collections[0].get_paths()])
    assert 0.3 < abs(painted[:, 0] - painted[:, 1]).max() < 0.45
    assert np.isnan(slices.lines[0].get_ydata()).any() and slices.get_legend()
    saved = pickle.loads(pickle.dumps(model))
    assert not saved.plot(path).axes[0].collections[1].get_segments()
    assert len(saved.plot(path, data).axes[0].collections[1].get_segments()) == len(data)
