import json
import subprocess
import sys

import numpy as np
import pytest

from exactgam import InputError, LimitError, audit
from exactgam.auditing.libraries.python_models import plain
from tests.auditing.fits import answers, fitted, problem

FAMILIES = ["gaussian", "poisson", "binomial"]


def causes(fit):
    found = audit(fit)
    assert found.verdict == "wrong", found
    return [cause.name for cause in found.causes], found


def with_lambdas(given, lambdas):
    pairs = zip(given["penalties"], lambdas, strict=True)
    return given | {"penalties": [penalty | {"lambda": lam} for penalty, lam in pairs]}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_right_fit_passes_to_many_digits(family):
    found = audit(fitted(problem(family)), digits=9)
    assert found.passed, found
    assert not (found.causes or found.conventions or found.confounded)
    assert {"fitted", "coefficients", "standard_errors", "edf"} <= set(found.grades)
    assert "taken on trust" in str(found)


def test_digits_asks_for_more():
    fit = fitted(problem())
    fit["answers"]["fitted"] = fit["answers"]["fitted"].astype(np.float32)
    assert audit(fit, digits=6).passed
    assert audit(fit, digits=9).verdict == "wrong"


@pytest.mark.parametrize(("share", "verdict"), [(0.9e-3, "right"), (1.1e-3, "wrong")])
def test_the_threshold_is_a_thousandth(share, verdict):
    fit = fitted(problem())
    right = audit(fit).right
    for changed in (
        {"fitted": right.fitted + share * np.array(right.standard_errors)},
        {"standard_errors": (1 + share) * np.array(right.standard_errors)},
        {"edf": (1 - share) * right.edf},
    ):
        assert audit(fit | {"answers": fit["answers"] | changed}).verdict == verdict


@pytest.mark.parametrize("family", FAMILIES)
def test_an_alteration_of_one_per_cent_is_caught_and_named(family):
    given = problem(family)
    fit = fitted(given)
    names, found = causes(with_lambdas(fit, [3.0 * 1.01, 20.0]))
    assert names == ["other_lambda"]
    assert "0.9901 times the stated one on s(a)" in found.causes[0].text
    assert causes(with_lambdas(fit, [3.03, 20.2]))[0] == ["other_lambda"]
    for key, name in [
        ("coefficients", "altered_coefficients"),
        ("covariance", "scaled_covariance"),
    ]:
        names, found = causes(fit | {"answers": fit["answers"] | {key: 1.01 * fit["answers"][key]}})
        assert names == [name]
        assert "1.01 times" in found.causes[0].text


@pytest.mark.parametrize("family", FAMILIES)
def test_each_fault_is_named(family):
    given = problem(family)
    assert causes(fitted(given, ridge=0.05))[0] == ["ridge"]
    assert causes(fitted(given, dropped=[3]))[0] == ["dropped_columns"]
    assert causes(fitted(given, given | {"weights": 1}))[0] == ["weights_ignored"]
    assert causes(fitted(given, given | {"offset": 0}))[0] == ["offset_ignored"]
    binned = given["design"][np.arange(200) // 4 * 4]
    assert causes(
        fitted(given | {"offset": np.zeros(200)}, given | {"design": binned, "offset": 0})
    )[0] == ["binning"]


def test_early_stopping_is_named():
    names, found = causes(fitted(problem("poisson"), steps=3))
    assert (names, "step 3" in found.causes[0].text) == (["early_stopping"], True)


def test_an_error_with_no_known_cause_gets_none():
    fit = fitted(problem())
    theta = fit["answers"]["coefficients"] + np.random.default_rng(1).normal(0, 0.01, 15)
    fit["answers"] |= {"coefficients": theta, "fitted": fit["design"] @ theta + fit["offset"]}
    assert causes(fit)[0] == []


def test_a_convention_excuses_only_a_library_that_declares_it():
    fit = fitted(problem())
    x, own = fit["design"], fit["answers"]
    own["covariance"] = (
        own["covariance"] @ (x.T * fit["weights"]) @ x @ own["covariance"] / own["scale"]
    )
    assert causes(fit)[0] == ["frequentist_covariance"]
    found = audit(fit | {"conventions": ["frequentist_covariance", "fletcher_scale"]})
    assert (found.verdict, found.grades["standard_errors"].verdict) == ("right", "convention")
    assert [convention.name for convention in found.conventions] == ["frequentist_covariance"]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("criterion", ["reml", "ml", "gcv", "ubre"])
def test_poor_lambdas_are_reported_and_fail_nothing(family, criterion):
    given = problem(family, lambdas=(1e4, 1e-2)) | {"criterion": criterion}
    found = audit(fitted(given))
    assert found.passed
    assert found.choice.gap > 0
    assert found.choice.moves > 1
    again = audit(fitted(with_lambdas(given, found.choice.lambdas)))
    assert again.choice.value == pytest.approx(found.choice.value - found.choice.gap, rel=1e-8)
    assert again.choice.gap < found.choice.gap / 5


def test_confounded_terms_are_named():
    given = problem()
    given["design"] = np.column_stack([given["design"], 3 * given["data"]["a"] + 1])
    given["terms"].append({"label": "a", "first": 15, "size": 1})
    found = audit(fitted(given))
    assert found.passed, found
    assert found.confounded == [["s(a)", "a"]]


def test_a_rounded_penalty_spares_its_null_space_at_any_lambda():
    given = problem(lambdas=(1e18, 1e18))
    random = np.random.default_rng(0)
    for penalty in given["penalties"]:
        penalty["matrix"] = penalty["matrix"] * (1 + 1e-16 * random.normal(size=(7, 7))) / 3
    lines = np.column_stack([np.ones(200), *given["data"].values()])
    straight = answers(given | {"design": lines, "penalties": []})
    found = audit(given | {"answers": {key: straight[key] for key in ("fitted", "edf", "scale")}})
    assert found.passed, found


@pytest.mark.parametrize("family", ["poisson", "binomial"])
@pytest.mark.parametrize("steps", [4, 25])
def test_separation_names_the_term(family, steps):
    given = problem(family)
    level = (given["response"] == 0) & (np.arange(200) % 7 == 0)
    given["design"] = np.column_stack([given["design"], level])
    given["terms"].append({"label": "site", "first": 15, "size": 1})
    found = audit(fitted(given, steps=steps))
    assert found.verdict == "no_minimiser"
    assert f"by site. The fit goes on improving as {level.sum()} of" in found.causes[0].text


def test_a_remote_row_is_not_separation():
    design = np.column_stack([np.ones(7), [0, 1, 2, 3, 4, 5, 1e9]])
    fit = {"family": "binomial", "design": design, "response": [0, 1, 0, 1, 0, 1, 1]}
    found = audit(fit | {"answers": {"coefficients": [0, 0]}})
    assert found.right.coefficients[1] == pytest.approx(0.36132, abs=1e-5)


def test_rows_of_zero_weight_and_perfect_fits():
    design = np.column_stack([np.ones(4), np.arange(4)])
    fit = {"design": design, "response": [1, 3, 5, 0], "weights": [1, 1, 1, 0]}
    assert audit(fit | {"answers": {"fitted": [1, 3, 5, 99], "scale": 1e-30}}).passed
    assert not audit(fit | {"answers": {"fitted": [1, 3, 5.001, 7]}}).passed


@pytest.mark.parametrize("key", ["fitted", "coefficients", "covariance", "edf", "scale"])
def test_an_answer_that_is_not_a_number_is_wrong(key):
    fit = fitted(problem())
    fit["answers"][key] = fit["answers"][key] * np.nan
    found = audit(fit)
    assert found.verdict == "wrong"
    assert json.dumps(found.to_json(), allow_nan=False)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"response": [1, 2]}, r"response has the shape \(2,\), but the design is 200 × 15"),
        ({"weights": np.full(200, np.nan)}, "weights, row 1: the value is missing"),
        ({"design": np.full((200, 15), np.nan)}, "the design has an entry that is missing"),
        ({"design": "design.npy"}, "only a fit file on disk"),
        ({"design": {"shape": [2e9, 1], "rows": 0, "columns": 0, "values": 1}}, "in keeping"),
        ({"family": "gaulss"}, "location-scale"),
        ({"family": "nb"}, "give the fit's theta"),
        ({"answers": {}}, "nothing can be audited"),
        ({"penalties": [{"first": 14, "matrix": np.eye(2), "lambda": 1}]}, "runs past"),
        ({"penalties": [{"first": 1, "matrix": [[1, 2], [2, 1]], "lambda": 1}]}, "indefinite"),
        ({"penalties": [{"first": 1, "matrix": [[2, 1], [0, 2]], "lambda": 1}]}, "not symmetric"),
        ({"penalties": [{"first": 1, "matrix": [[2, 1], [1, 2]], "lambda": 1, "rank": 1}]}, "is 2"),
        ({"format": "exactgam-fit/9"}, "format"),
    ],
)
def test_bad_input_is_refused_with_the_cause(change, message):
    with pytest.raises(InputError, match=message):
        audit(fitted(problem()) | change)


def test_a_large_dense_problem_is_refused_at_once():
    with pytest.raises(LimitError, match="sparse"):
        audit({"design": np.ones((2, 5000)), "response": [1, 2], "answers": {"fitted": [1, 2]}})


def command(*words):
    run = [sys.executable, "-m", "exactgam", "audit", *map(str, words)]
    return subprocess.run(run, capture_output=True, text=True, encoding="utf-8")


def test_the_command(tmp_path):
    fit, path, page = fitted(problem(), ridge=1.0), tmp_path / "fit.json", tmp_path / "audit.html"
    fit["terms"][1]["label"] = "<script>$a^$"
    np.save(tmp_path / "design.npy", fit["design"])
    path.write_text(json.dumps(plain(fit | {"design": "design.npy"})))
    done = command(path, "--json", "--out", page)
    assert (done.returncode, json.loads(done.stdout)["causes"][0]["name"]) == (1, "ridge")
    assert page.read_text("utf-8").count("<img") == 2
    assert "<script>" not in page.read_text("utf-8")
    assert command(path, "--out", path).returncode == 2


def test_a_truncated_or_foreign_file_gets_one_message(tmp_path):
    fit, path, array = fitted(problem()), tmp_path / "fit.json", tmp_path / "design.npy"
    text = json.dumps(plain(fit | {"design": array.name}))
    np.save(array, fit["design"])
    array.write_bytes(array.read_bytes()[:-8])
    for content, message in [
        (text.encode()[:900], "cut short"),
        (b"\x80\x04\x95 a pickle", "not JSON"),
        (b'{"response": "y", "terms": []}', "not a fit file"),
        (text.encode(), "design.npy is cut short"),
    ]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            audit(path)
