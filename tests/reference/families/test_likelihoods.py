import json
from fractions import Fraction
from pathlib import Path

import mpmath as mp
import pytest
from flint import arb, ctx, fmpq

from exactgam.errors import InputError
from exactgam.families import FAMILIES
from exactgam.problem import Options, Problem
from exactgam.reference import criteria, evaluate
from exactgam.reference.arithmetic.jets import Jet
from exactgam.reference.families import formulas
from tests.reference import naive_likelihoods as naive
from tests.reference.naive_families import assert_encloses

BUILT_IN = """gaussian binomial poisson gamma inverse_gaussian negative_binomial tweedie beta
quasipoisson quasibinomial""".split()  # noqa: SIM905
PAIRS = [(name, link) for name in BUILT_IN for link in FAMILIES[name].links]
KEYS = """fitted rss penalty edf term_edf scale standard_errors predicted_errors
log_likelihood""".split()  # noqa: SIM905
LINE = {"basis": "linear", "x": "x"}
MGCV = json.loads((Path(__file__).parent / "samples" / "mgcv.json").read_text())


def pose(family, link, y, terms=(LINE,), columns=None, **more):
    data = {"x": list(range(len(y))), "y": y} | (columns or {})
    model = {"response": "y", "family": family, "link": link, "terms": terms}
    return Problem.parse(model | {"data": data} | more)


@pytest.mark.parametrize(("family", "link"), PAIRS)
@mp.workdps(naive.DIGITS)
def test_every_value_encloses_that_of_the_density(family, link):
    problem, truth = Problem.parse(naive.problem(family, link)), naive.fitted(family, link)
    result = evaluate(problem, Options(report=("predicted_errors", "loocv", "reml", "ml")))
    for key in KEYS:
        assert_encloses(_plain(getattr(result, key)), getattr(truth, key), noise=1e-36)
    assert ("local" in (result.message or "")) == (link not in FAMILIES[family].convex)
    if result.loocv is not None:
        assert_encloses(result.loocv, truth.loocv, noise=1e-33)
    if family != "tweedie" or link == "log":  # The naive series is slow, and is free of the link.
        assert_encloses([result.reml, result.ml], [truth.reml(), truth.ml()], noise=1e-35)


def _plain(value):
    if isinstance(value, list):
        return list(map(_plain, value))
    return naive.real(value) if isinstance(value, fmpq) else value


@pytest.mark.parametrize(("family", "link"), PAIRS)
def test_the_weights_slopes_are_their_derivatives(family, link):
    y, h = fmpq(1, 3), fmpq(1, 10**20)
    with ctx.workprec(300):
        own = formulas(family, link, fmpq(3, 2))
        eta = own.start(fmpq(3, 5))
        for slope, weight in [
            (own.slope(y, eta), lambda e: own.newton(y, e)[1]),
            (own.fisher_slope(eta), own.fisher),
        ]:
            assert abs(slope - (weight(eta + h) - weight(eta - h)) / (2 * h)) < 1e-33


@pytest.mark.parametrize(
    ("y", "scale", "p"),
    [(1, 1, "3/2"), (40, "1/50", "11/10"), ("1/999", 30, "19/10"), (3, "1/9", "99/50")],
)
@mp.workdps(70)
def test_the_tweedie_series_holds_the_density_and_its_derivatives(y, scale, p):
    def truth(t):
        size = naive.real(y)
        return naive.tweedie(size, size, naive.real(scale) + 2 * t, naive.real(p) + t)

    with ctx.workprec(180):
        own = formulas("tweedie", "log", Jet(arb(fmpq(p)), arb(1)))
        found = own.saturated(fmpq(y), fmpq(1), Jet(arb(fmpq(scale)), arb(2)))
    low, middle, high = map(truth, (-(h := mp.mpf("1e-21")), 0, h))
    wanted = middle, (high - low) / (2 * h), (high - 2 * middle + low) / h**2
    for ball, value in zip((found.value, found.first, found.second), wanted, strict=True):
        assert ball.rad() < 1e-28
        assert abs(mp.mpf(ball.mid().str(60, radius=False)) - value) < 1e-22 * (1 + abs(value))


@pytest.mark.parametrize(
    ("family", "link"), [("negative_binomial", "log"), ("tweedie", "log"), ("beta", "probit")]
)
@mp.workdps(naive.DIGITS)
def test_an_estimated_parameter_minimises_the_naive_reml(family, link):
    given = naive.problem(family, link, family_parameter=None)
    result = evaluate(Problem.parse(given))
    assert "proven local optimum" in result.message
    estimate = mp.mpf(str(result.family_parameter.mid))
    low, high = (naive.Fit(given, estimate * (1 + sign * mp.mpf("1e-14"))) for sign in (-1, 1))
    # An error of 1e-22 in the estimate would tilt these by about 1e-36.
    assert abs(low.reml() - high.reml()) < 1e-37
    assert result.family_parameter.rad < result.family_parameter.mid / 10**30
    assert low.edf < float(result.edf) < high.edf or high.edf < float(result.edf) < low.edf
    extra = float(result.aic) / 2 + float(result.log_likelihood) - float(result.edf)
    assert extra == pytest.approx(2 if family == "tweedie" else 1)


def test_a_likelihood_that_is_out_of_reach_leaves_the_fit():
    weights = {"w": [10**15, 1, 1, 1]}
    given = {"columns": weights, "weights": "w", "family_parameter": "3/2"}
    result = evaluate(pose("tweedie", "log", [1, 2, 1, 3], **given))
    assert (result.status, result.aic, float(result.fitted[0])) == ("ok", None, pytest.approx(1))


def test_counts_with_no_extra_spread_take_the_greatest_theta():
    result = evaluate(pose("nb", "log", [4, 5, 4, 5, 5, 4, 5, 5]))
    assert (result.family_parameter, "end of its range" in result.message) == (10**8, True)


@pytest.mark.parametrize("case", MGCV["cases"], ids=lambda case: f"{case['family']}-{case['link']}")
def test_the_fit_at_mgcvs_lambda_is_mgcvs(case):
    """samples/mgcv.R wrote these, with mgcv 1.9-4."""
    terms = [{"basis": "natural", "x": "x", "knots": MGCV["knots"], "lambda": 1}]
    terms += [{"basis": "random", "x": name, "lambda": 1} for name in "gh"]
    data = MGCV["data"] | {"y": MGCV["responses"][case["response"]]}
    options = {"gamma": case["gamma"], "select": case["method"], "fixed": [0, 1, 2]}
    problem = pose(case["family"], case["link"], data["y"], terms, data, options=options)
    problem = problem.with_lambdas(case["sp"])
    keys = ["rss", "edf", "family_parameter", "term_test_df", "term_p_values"]
    result = evaluate(problem, digits=10, keys=keys)
    assert [float(result.rss), float(result.edf)] == pytest.approx(case["fit"], rel=1e-6)
    assert list(map(float, result.term_test_df)) == pytest.approx(case["ref_df"], rel=1e-6)
    if case["family"] != "tw":  # There mgcv takes REML's scale, and not Pearson's.
        assert list(map(float, result.term_p_values)) == pytest.approx(case["p"], abs=2e-5)
    if result.family_parameter:
        assert float(result.family_parameter) == pytest.approx(case["parameter"], rel=1e-6)
        problem = problem.replace(family_parameter=case["parameter"])
    score = getattr(criteria(problem, digits=10), case["method"]).value
    assert float(score) == pytest.approx(case["score"], abs=1e-7)


def test_a_minimiser_near_the_edge_is_found_and_one_on_it_is_not_claimed():
    inside = evaluate(pose("poisson", "identity", [0, 1, 0, 0, 0, 0, 0, 0, 0, 9, 0, 0, 0, 0]))
    assert inside.status == "ok"
    assert abs(sum(Fraction(mu.mid) for mu in inside.fitted) - 10) < 1e-28
    edge = evaluate(pose("poisson", "identity", [0, 0, 0, 1, 5, 9]))
    assert edge.status == "undecided"
    assert "edge of the range" in edge.message


def test_no_mean_lies_outside_the_familys_range():
    result = evaluate(pose("gamma", "inverse", [1, 2, 3, 9], predict={"x": [1, 30]}))
    assert [mean is None for mean in result.predicted] == [False, True]


def test_separation_names_the_term_and_the_level():
    terms = [LINE, {"basis": "factor", "x": "g"}]
    problem = pose("poisson", "log", [2, 0, 1, 3, 0, 5], terms, {"g": list("abcabc")})
    assert evaluate(problem).message.endswith(f"along {problem.terms[1].label}, where g is 'b'")
    problem = pose("binomial", "cloglog", [0, 0, 0, 1, 1, 1], terms, {"g": list("abcabc")})
    assert evaluate(problem).message.endswith(f"along {problem.terms[0].label}")


def test_a_far_row_does_not_pass_for_separation():
    problem = pose("binomial", "logit", [0, 1, 0, 1, 0, 1, 1], columns={"x": [*range(6), 1e14]})
    result = evaluate(problem, keys=["coefficients"])
    assert float(result.coefficients[0][0]) == pytest.approx(0.36132, abs=1e-5)


@pytest.mark.parametrize("place", range(5))
def test_a_huge_outlier_gives_an_answer_or_a_status(place):
    y = [10**17 if i == place else i + 1 for i in range(5)]
    near = evaluate(pose("gamma", "log", y))
    far = evaluate(pose("gamma", "log", y, predict={"x": [10**18 * (1 if place < 2 else -1)]}))
    assert near.status == "ok"
    if far.status == "ok":
        assert far.predicted[0].high < Fraction(1, 10**1000)
    else:
        assert "too large to write" in far.message


@pytest.mark.parametrize(
    ("family", "link", "y"),
    [
        ("quasibinomial", "probit", ["1/5", "1/2", "4/5"]),
        ("quasibinomial", "cloglog", ["1/3"] * 3),
        ("quasipoisson", "sqrt", [2, 8, 18]),
        ("inverse_gaussian", "inverse_square", [1, "1/5", "1/7"]),
        ("gaussian", "log", [2, 6, 18]),
    ],
)
def test_a_perfect_fit_is_proven_and_so_is_a_near_miss(family, link, y):
    assert evaluate(pose(family, link, y), keys=["scale"]).scale == 0
    moved = [Fraction(y[0]) + Fraction(1, 10**70), *y[1:]]
    assert 0 < evaluate(pose(family, link, moved), keys=["scale"]).scale.low < 1e-130


def test_families_are_declared_with_their_ranges_and_other_names():
    assert pose("betar", "logit", ["1/2", "1/3"]).family == "beta"
    assert pose("inverse.gaussian", "1/mu^2", [1, 2]).link == "inverse_square"
    for family, y, more, message in [
        ("beta", [0, "1/2"], {"link": "logit"}, "strictly between 0 and 1"),
        ("tw", [0, 1], {"family_parameter": 2}, "p of the tweedie family must be"),
        ("poisson", [0, 1], {"family_parameter": 2}, "no parameter"),
        ("gaulss", [0, 1], {}, "location-scale"),
        ("nb", [0, 1], {"options": {"select": "ubre"}}, "cannot estimate"),
    ]:
        with pytest.raises(InputError, match=message):
            pose(family, y=y, **{"link": "log"} | more)
