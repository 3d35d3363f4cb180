"""Each real adapter against the reference, on problems where its library is known to be sound."""

import math
import random
import re
import shutil
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from exactgam import Problem
from exactgam.conformance import own_data
from exactgam.conformance.running.apply_checks import Examiner
from exactgam.conformance.specs import from_command, from_name
from exactgam.conformance.subjects.libraries import LAUNCHER, LIBRARIES, RLibrary, newest_release
from exactgam.conformance.subjects.wire import in_doubles

ROWS = range(36)
DRAW = random.Random(1)
X = [0.0, 8.0, *(i / 8 for i in DRAW.sample(range(1, 64), len(ROWS) - 2))]
U = [DRAW.randrange(32) / 8 for _ in ROWS]
Y = [math.sin(x) + math.cos(u) + DRAW.gauss(0, 0.3) for x, u in zip(X, U, strict=True)]
DATA = {
    "x": X,
    "u": U,
    "y": Y,
    "g": ["bca"[i % 3] for i in ROWS],
    "h": ["pq"[i % 4 // 2] for i in ROWS],
    "w": [DRAW.choice([0.5, 1, 3]) for _ in ROWS],
    "count": [int(math.exp(y + 1) * DRAW.expovariate(1)) for y in Y],
    "size": [math.exp(y / 2) for y in Y],
    "share": [1 / (1 + math.exp(-y)) for y in Y],
}
NEW = {"x": [0.25, 7.5], "g": ["c", "a"], "h": ["p", "p"], "u": [1, 2]}
CR = {"basis": "natural", "x": "x", "knots": [0, 1, 3, 6, 8], "lambda": 0.5}
CR_U = {"basis": "natural", "x": "u", "knots": [0, 1, 2, 4], "lambda": 2}
PS = {"basis": "bspline", "x": "x", "degree": 3, "knots": list(range(-6, 16, 2)), "lambda": 0.5}
CP = PS | {"basis": "cyclic_bspline", "knots": [0, 2, 4, 6, 7, 8], "penalty": {"difference": 2}}
TP = {"basis": "thin_plate", "x": ["x"], "k": 6, "lambda": 0.5}
FACTOR, RANDOM = {"basis": "factor", "x": "g"}, {"basis": "random", "x": "g", "lambda": 2}

KNOWN_FAULTS = {
    # These take 0.333 for 1/3 in the penalty, which the harness must then name.
    "smooth.spline": {"third_0.333"},
    "gam": {"third_0.333"},
    "pygam": {"likelihood_sd_over_weight", "way:second_fit"},
    "generalized-additive-models": {"gcv_unweighted"},
    "mgcv-rust": {"unweighted_scale"},
    "gamlss": {"predicted"},
    "gamfit": {"choice"},  # its search stops at a gradient of about 0.1
    **{name: {"concurvity"} for name in ("mgcv", "mgcv-reml", "mgcv-own-knots")},
}


@pytest.fixture(scope="module")
def opened():
    with ExitStack() as stack:

        @cache
        def subject(name):
            if isinstance(LIBRARIES[name], RLibrary) and not shutil.which("Rscript"):
                pytest.skip("needs R")
            return stack.enter_context(from_name(name).open(timeout=120))

        yield subject


def assert_right(subject, terms, keys=(), **file):
    """The fit and the named checks pass, and nothing fails but the library's known faults."""
    can, file = subject.describe().capabilities, {"response": "y", **file}
    if can.lambdas == "own":
        file["options"] = {"select": can.select[0]}
    if can.constraints == ("none",):
        terms = [term | {"constraint": "none"} for term in terms]
    problem = Problem.parse(
        {"data": DATA, "terms": terms, **file} | {"predict": NEW if can.predict else None}
    )
    examined = Examiner(subject, 6).problem(problem)
    known = KNOWN_FAULTS.get(subject.describe().name, set())
    for item in examined.evidence:
        named = item.grade.diagnosis
        if item.grade.verdict != "convention":
            assert (named.name if named else item.grade.topic) in known, item.grade
    first, *_ = examined.outcomes
    assert first.verdict == "pass" or "third_0.333" in known, first
    assert {*keys} <= {o.check for o in examined.outcomes if o.verdict == "pass"}


def plain_smooth(can):
    if can.bases[0] == "thin_plate":
        return TP
    if can.bases[0] == "natural":
        return CR | {"knots": None if can.knots == "data" else CR["knots"]}
    penalty = {"penalty": {kind: orders[0] for kind, orders in can.penalties.items()}}
    if can.knots == "data":
        return PS | penalty | {"degree": 1, "knots": [0, *sorted(X), 8]}
    return PS | penalty | ({} if can.knots == "uniform" else {"knots": [0] * 4 + [3, 6] + [8] * 4})


@pytest.mark.parametrize("name", LIBRARIES)
def test_an_adapter_agrees_with_the_reference(opened, name):
    said = opened(name).describe()
    can = said.capabilities
    assert said.name == name and set(said.sources) == set(said.conventions)
    others = [
        term for term in (FACTOR, {"basis": "linear", "x": "u"}) if term["basis"] in can.bases
    ]
    assert_right(opened(name), [*others, plain_smooth(can)], weights="w" if can.weights else None)
    functions = {"basis": "functions", "x": "x", "functions": ["t"], "domain": [0, 8], "lambda": 1}
    for term in (functions, *[plain_smooth(can) | {"by": "u"}] * (not can.by)):
        problem = Problem.parse({"data": DATA, "response": "y", "terms": [term]})
        assert opened(name).fit(problem).status == "unsupported"


def centred(margin):
    return margin | {"constraint": "sum_to_zero"}


def listed(term, *penalties):
    return {key: value for key, value in term.items() if key != "lambda"} | {"penalties": penalties}


CURVATURE = {"derivative": 2, "lambda": 0.5}
MGCV_TERMS = {
    "tp": [TP],
    "tp in two variables": [TP | {"x": ["x", "u"], "k": 10}],
    "cp": [CP],
    "te": [{"basis": "tensor", "margins": [CR, CR_U]}],
    "te of ps": [{"basis": "tensor", "margins": [PS | {"penalty": {"difference": 2}}, CR_U]}],
    "ti": [CR, {"basis": "tensor", "margins": [centred(CR), centred(CR_U)]}],
    "id": [CR | {"id": "a"}, CR_U | {"lambda": 0.5, "id": "a"}],
    "select": [listed(CR, CURVATURE, {"null_space": True, "lambda": 3})],
    "by factor": [FACTOR, CR | {"by": "g", "lambda": [0.5, 2, 4]}],
    "by number": [CR | {"by": "u"}],
    "by ordered": [CR, CR | {"by": "g", "by_reference": ["a"]}],
    "crossed": [
        RANDOM,
        {"basis": "tensor", "margins": [RANDOM, listed({"basis": "random", "x": "h"})]},
    ],
    "fs": [
        listed(CR, CURVATURE, {"trend": 0, "lambda": 2}, {"trend": 1, "lambda": 2})
        | {"by": "g", "by_random": True}
    ],
}


@pytest.mark.parametrize("name", MGCV_TERMS)
def test_mgcv_is_given_each_kind_of_term(opened, name):
    assert_right(opened("mgcv-reml"), MGCV_TERMS[name], ["edf.total"])


@pytest.mark.parametrize("name", ["ti", "id", "select", "by factor"])
def test_mgcvs_chosen_lambdas_are_converted(opened, name):
    problem = {"data": DATA, "response": "y", "terms": MGCV_TERMS[name]}
    chosen = opened("mgcv-reml").fit(Problem.parse(problem | {"options": {"select": "reml"}}))
    again = opened("mgcv-reml").fit(Problem.parse(problem).with_lambdas(chosen.lambdas))
    assert again.fitted == pytest.approx(chosen.fitted, abs=1e-7)


@pytest.mark.parametrize(
    ("name", "family", "link", "parameter", "response"),
    [
        ("mgcv-reml", "negative_binomial", "log", 2, "count"),
        ("mgcv-reml", "tweedie", "log", 1.5, "count"),
        ("mgcv-reml", "beta", "logit", 10, "share"),
        ("mgcv", "negative_binomial", "sqrt", 2, "count"),
        ("mgcv", "quasipoisson", "log", None, "count"),
        ("mgcv", "inverse_gaussian", "inverse_square", None, "size"),
        ("mgcv", "gaussian", "log", None, "size"),
        ("statsmodels", "negative_binomial", "log", 2, "count"),
        ("statsmodels", "inverse_gaussian", "log", None, "size"),
        ("glum", "tweedie", "log", 1.5, "count"),
        ("glum", "negative_binomial", "log", 2, "count"),
        ("scikit-learn", "poisson", "log", None, "count"),
        ("scam", "poisson", "log", None, "count"),
        ("gamlss", "poisson", "log", None, "count"),
    ],
)
def test_a_family_is_passed_on(opened, name, family, link, parameter, response):
    smooth = plain_smooth(opened(name).describe().capabilities)
    keys = {"family": family, "link": link, "family_parameter": parameter, "response": response}
    assert_right(opened(name), [smooth], **keys)


@pytest.mark.parametrize(
    ("name", "term"),
    [
        ("scikit-learn", CP | {"penalty": {"difference": 0}}),
        ("fields-tps", TP | {"x": ["x", "u"], "k": None}),
        ("mgcv-own-knots", CR),
        ("mgcv-own-knots", TP | {"knots": list(range(9))}),
        ("mgcv-own-knots", PS | {"penalty": {"difference": 2}}),
        ("csaps", CR | {"knots": None, "lambda": "inf"}),
    ],
)
def test_other_terms_are_passed_on(opened, name, term):
    assert_right(opened(name), [term])


@pytest.mark.parametrize("name", ["pygam", "statsmodels", "scipy", "gamrs", "mgcv"])
def test_a_plain_smooth_of_a_users_table_is_posed_as_the_library_fits_it(opened, name):
    fitted = own_data.fitted_problem(DATA, "y ~ s(x, k=7)", "gaussian", None, None)
    first, *_ = own_data.posed(fitted, opened(name).describe().capabilities)
    assert Examiner(opened(name), 6).problem(in_doubles(first)).outcomes[0].verdict == "pass"


@pytest.mark.parametrize("file", ["own.R", "own.py"])
def test_the_guides_adapters_bring_their_own_matrices(file, tmp_path):
    guide = Path(__file__).parents[3] / "docs" / "validate-a-library.md"
    source = re.search(rf'title="{file}"\n(.*?)```', guide.read_text("utf-8"), re.DOTALL)[1]
    (path := tmp_path / file).write_text(source)
    if file == "own.py":
        spec = from_command([*LIBRARIES["gamrs"].interpreter(), LAUNCHER, f"{path}:fit"])
    elif shutil.which("Rscript"):
        spec = from_name(str(path))
    else:
        pytest.skip("needs R")
    problem = Problem.parse({"data": DATA, "response": "y", "terms": [CR]})
    with spec.open(timeout=120) as subject:
        outcomes = Examiner(subject, 5).problem(problem).outcomes
    passed = {outcome.check for outcome in outcomes if outcome.verdict == "pass"}
    assert {"solve.fitted", "basis.own_matrices", "edf.total"} <= passed, outcomes


def test_a_basis_that_repeats_the_intercept_is_graded_on_its_own_matrices(tmp_path):
    (path := tmp_path / "own.py").write_text(
        "def fit(problem):\n"
        "    import numpy, pygam\n"
        "    X, y = numpy.array([problem['data']['x']]).T, numpy.array(problem['data']['y'])\n"
        "    return {'model': (pygam.LinearGAM().fit(X, y), X, y)}\n"
        "fit.description = {'capabilities': {'matrices': True}}\n"
    )
    problem = Problem.parse({"data": DATA, "response": "y", "terms": [CR]})
    with from_command([*LIBRARIES["pygam"].interpreter(), LAUNCHER, f"{path}:fit"]).open(120) as it:
        outcomes = Examiner(it, 6).problem(problem).outcomes
    assert {"solve.fitted", "edf.total"} <= {o.check for o in outcomes if o.verdict == "pass"}


LINE_U = {"basis": "linear", "x": "u"}
P_SPLINE = PS | {"penalty": {"difference": 2}, "constraint": "none"}
RIDGED = P_SPLINE | {"degree": 1, "knots": list(range(-2, 12, 2)), "penalty": {"difference": 0}}


@pytest.mark.parametrize(
    ("name", "cause", "terms", "columns"),
    [
        ("pygam", "fallback_ridge", [P_SPLINE | {"lambda": 1e9}], {}),
        ("generalized-additive-models", "dropped_variance", [P_SPLINE], {"y": 1e-5}),
        ("generalized-additive-models", "statistics_ridge", [LINE_U], {"u": 1e-5}),
        ("mgcv-rust", "diagonal_ridge", [LINE_U, CR], {"u": 1e-4}),
        ("mgcv-rust", "tiny_penalty", [CR], {"x": 1e6}),
        ("scipy", "search_up_to_n", [CR | {"knots": None, "constraint": "none"}], {"x": 1e3}),
        ("mgcv", "rank_lost", [LINE_U, CR], {"u": 1e9}),
        ("mgcv", "concurvity_full_rank", [CR, CR, CR_U], {}),
        ("gam", "x_six_digits", [CR | {"knots": None}], {"x": [1e4 + x / 3 for x in X]}),
        ("generalized-additive-models", "absolute_rank", [LINE_U], {"u": 1e-10}),
        ("gamrs", "small_variance", [CR], {"y": 1e-5}),
        ("scikit-learn", "degree_carried_over", [RIDGED, RIDGED | {"x": "u"}], {}),
        ("scipy", "penalised_line", [CR | {"knots": None, "lambda": 1e10}], {}),
        ("mgcv", "rank_lost", [CR | {"lambda": 1e18}], {"y": [3.0] * len(X)}),
        ("gamlss", "pivot_ignored", [P_SPLINE], {"x": [*range(len(X) - 2), 150, 400]}),
    ],
)
def test_an_error_is_traced_to_what_the_adapter_takes_away(opened, name, cause, terms, columns):
    """A column is given whole, or as a factor for the usual one."""
    data = DATA | {
        key: given if isinstance(given, list) else [given * value for value in DATA[key]]
        for key, given in columns.items()
    }
    options = {"select": "reml"} if name in ("mgcv-rust", "gamrs") else None
    options = {"select": "gcv"} if cause == "search_up_to_n" else options
    problem = Problem.parse({"data": data, "response": "y", "terms": terms, "options": options})
    evidence = Examiner(opened(name), 6).problem(problem).evidence
    assert cause in {item.grade.diagnosis.name for item in evidence if item.grade.diagnosis}


def test_the_newest_release_is_run_or_named(opened):
    said = opened("scipy").describe()
    assert said.newest == newest_release("scipy").version
    assert ("newest release" in said.runtime) == (said.version != said.newest)
    older = said.replace(version="1.0")
    assert older.runtime.endswith(f"the newest release is {said.newest}")


def test_level_codes_reach_the_library_as_they_are(opened):
    data = {"g": [1, 2, 9] * 4, "y": [0, 5, 1] * 4}
    problem = Problem.parse(
        {"data": data, "response": "y", "terms": [FACTOR | {"constraint": "none"}]}
    )
    assert opened("pygam").fit(problem).fitted[:3] == pytest.approx([2.5, 2.5, 1])
