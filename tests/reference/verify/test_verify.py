import json
import subprocess
import sys
import tomllib
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest
import sympy as sp

import exactgam
from exactgam import InputError, LimitError, verify
from exactgam.reference.verify import EXAMPLES
from exactgam.reference.verify.claims.paths import flatten
from exactgam.reference.verify.truths.working import Effort, Working
from exactgam.values.json_text import jsonable
from tests.reference.problems import WORKED, generate

LOGIT = {
    "data": {"x": [0, 1, 2, 3], "y": [0, 1, 1, 0]},
    "response": "y",
    "family": "binomial",
    "terms": [{"basis": "natural", "x": "x", "lambda": 1}],
}
GOLDEN = {"matrices": {"H": [[2, 1], [1, 1]], "b": [1, 0]}}


def mark(problem, **claims):
    return verify(problem | {"claims": claims}).marks[-1]


def run(*arguments, cwd=None):
    command = [sys.executable, "-m", "exactgam", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd)


def test_all_18_vectors_hold(vectors):
    verification = verify(*sorted(vectors.glob("*.json")))
    assert len(verification.examples) == 18
    assert verification.ok, verification


def test_the_command_runs_the_built_in_examples():
    done = run("verify")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("\nCounterexample") == 7
    for number in ["11/15, 16/15", "29/15", "1/16", "3/4, 17/16", "1101/64", "86/5", "331/225"]:
        assert number in done.stdout


def spoilt(value):
    if isinstance(value, list):
        return [*value[:-1], spoilt(value[-1])]
    return not value if isinstance(value, bool) else f"({value}) + 1/1000"


def spoil(table):
    if isinstance(table, list) and isinstance(table[0], dict):
        return list(map(spoil, table))
    if isinstance(table, dict):
        return {key: value if key == "given" else spoil(value) for key, value in table.items()}
    return spoilt(table)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_every_built_in_claim_can_fail(path):
    content = tomllib.loads(path.read_text("utf-8"))
    marks = verify(content | {"claims": spoil(content["claims"])}).marks
    assert len(marks) == len(flatten(content["claims"]))
    assert {mark.verdict for mark in marks} - {"follows"} == {"wrong"}


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        *[
            (c, "holds")
            for c in ["29/15", "58/30", "1.9", "1.93", "1.9333", "2e0", "193e-2", 1.933]
        ],
        *[
            (c, "holds")
            for c in [Decimal("1.93"), Fraction(29, 15), sp.Rational(29, 15), "1+14/15"]
        ],
        ("1.9" + "3" * 3000, "holds"),
        ({"mid": "1.93", "rad": "0.01"}, "holds"),
        *[(c, "wrong") for c in [2, "2", "2.0", "1.930", "1.94", "193/100", 1.9334, True, None]],
        *[(c, "wrong") for c in [Decimal("1.90"), [], ["29/15", "29/15"], "inf", "lambda"]],
        ("1.9" + "3" * 3000 + "4", "wrong"),
        ({"mid": "1.93", "rad": "0.001"}, "wrong"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_fractions_are_equal_and_decimals_are_rounded(claim, verdict):
    assert mark(WORKED, edf=claim).verdict == verdict


def test_a_tie_rounds_either_way():
    claims = ["18.8437", "18.8438", "18.8436", "18.8439"]
    assert [mark(WORKED, gcv=c).verdict for c in claims] == ["holds", "holds", "wrong", "wrong"]


@pytest.mark.parametrize("suffix", ["json", "toml"])
def test_a_bare_decimal_in_a_file_keeps_its_trailing_zeros(tmp_path, suffix):
    template = {
        "json": '{"matrices": {"H": [[3]], "b": [46]}, "claims": {"theta": %s}}',
        "toml": "matrices = {H = [[3]], b = [46]}\nclaims = {theta = %s}",
    }[suffix]
    verdicts = {}
    for text in ["15.3", "15.30", "1.5e1", "15"]:
        (path := tmp_path / f"claim.{suffix}").write_text(template % text)
        verdicts[text] = verify(path).ok
    assert verdicts == {"15.3": True, "15.30": False, "1.5e1": True, "15": False}


def test_a_truth_value_is_not_a_number():
    assert mark(WORKED, unique=1).verdict == mark(WORKED, intercept=False).verdict == "wrong"


def test_nothing_holds_under_a_value_that_is_absent():
    assert mark(WORKED, predicted={"anything": None}).verdict == "wrong"


def test_entries_must_be_grouped_as_the_value_is():
    f1, f2 = ["11/15", "-22/15", "11/15"], ["-16/15", "-16/15", "32/15"]
    assert mark(WORKED, components=f1 + f2).verdict == "holds"
    assert mark(WORKED, components=[f1[:2], f1[2:] + f2]).verdict == "wrong"
    assert mark(WORKED, components={"1": f2}).verdict == "holds"


def test_the_precision_rises_until_a_claim_is_decided():
    edf = exactgam.solve(LOGIT, digits=900).edf
    for places in (100, 800):
        right = round(Fraction(edf.mid), places) * 10**places
        assert mark(LOGIT, edf=f"{right}e-{places}").verdict == "holds"
        assert mark(LOGIT, edf=f"{right + 1}e-{places}").verdict == "wrong"


def test_a_fraction_inside_an_enclosure_is_undecided_and_not_a_pass():
    flat = LOGIT | {"terms": [{"basis": "linear", "x": "x"}], "family": "poisson"}
    verification = verify(flat | {"claims": {"fitted": ["1/2"] * 4}})
    assert [mark.verdict for mark in verification.marks] == ["undecided"]
    assert not verification
    assert mark(flat, fitted=["0.5"] * 4).verdict == "holds"
    assert mark(flat, fitted=[f"1/2 + 1/10^{200}"] * 4).verdict == "wrong"


def test_a_fraction_is_confirmed_on_a_problem_that_is_solved_in_balls():
    x = [k**0.5 for k in range(56)]
    term = {"basis": "natural", "x": "x", "lambda": 1}
    problem = {"data": {"x": x, "y": list(range(56))}, "response": "y", "terms": [term]}
    assert hasattr(exactgam.solve(problem).intercept, "rad")
    assert mark(problem, intercept="55/2").verdict == "holds"


def test_a_chosen_lambda_is_never_judged_after_rounding():
    # GCV is least where the mean of 2, 4 and 9 is shrunk by 13/75, at λ = 39/62.
    table = {"B": [[1], [1], [1]], "y": [2, 4, 9], "Omega": [[1]]}
    problem = {"matrices": table, "options": {"select": "gcv"}}
    assert mark(problem, lambdas="39/62").verdict != "wrong"
    assert mark(problem, lambdas="0.629032258064516129032258").verdict == "holds"


@pytest.mark.parametrize("seed", range(27))
def test_whatever_solve_reports_holds_and_a_change_to_it_does_not(seed):
    problem = generate(seed)
    if seed % 3 == 0:
        problem["options"] = {"method": "backfit", "max_sweeps": 2}
    claims = json.loads(json.dumps(exactgam.solve(problem).to_json()))
    verification = verify(problem | {"claims": claims})
    assert verification.ok, verification
    keys = ["edf", "objective", "gcv", "intercept", "coefficients", "components", "variance_trace"]
    marks = verify(problem | {"claims": dict.fromkeys(keys, "-12345/67")}).marks
    assert {(mark.verdict, mark.slips) for mark in marks} == {("wrong", ())}


@pytest.mark.parametrize("seed", range(12))
def test_the_matrices_alone_give_what_sympy_does(seed):
    root = sp.randMatrix(4, 3, -4, 4, seed=seed)
    G, P = root.T * root, sp.diag(sp.Matrix([[2, 1], [1, 1]]), seed + 1)
    H, b = G + P, root.T * sp.randMatrix(4, 1, -9, 9, seed=seed + 99)
    lower = sp.Matrix(3, 3, lambda i, j: 0 if i < 2 <= j else H[i, j])
    M, theta = -lower.inv() * (H - lower), H.inv() * b
    second = (M + sp.eye(3)) * lower.inv() * b
    q, least = H * second - b, min(sp.Poly(H.charpoly().as_expr()).real_roots())
    claims = {
        "theta": theta,
        "edf": (H.inv() * G).trace(),
        "objective": 999 - b.dot(theta),
        "iteration": M,
        "rate": abs(M.trace()),
        "gamma": str(least.evalf(40)),
        "sweep": {2: {"theta": second, "q": q, "gap": q.dot(H.inv() * q)}},
    }
    table = {"G": G, "P": P, "b": b, "blocks": [2, 1], "square": 999}
    verification = verify({"matrices": table, "claims": claims})
    assert verification.ok, verification


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        *[(c, "holds") for c in ["(3 - sqrt(5))/2", "2/(3+√5)", "((√5 − 1)/2)^2", "0.382"]],
        ("3/2 - sqrt(10) sqrt(2)/4", "holds"),
        ("(sqrt(6 - 2 sqrt(5))/2)**2", "holds"),
        *[(c, "wrong") for c in ["(3 + sqrt(5))/2", "(3 - sqrt(5))/2 + 10^-900", "0.381"]],
    ],
)
def test_square_roots_are_compared_exactly(claim, verdict):
    assert mark(GOLDEN, lambda_min=claim).verdict == verdict


def test_a_wrong_root_is_shown_beside_the_right_one():
    assert mark(GOLDEN, lambda_min=1).right == "(3 - sqrt(5))/2 ≈ 0.3819660113"


def test_a_standard_error_may_be_claimed_as_a_root():
    mean = {"data": {"y": [1, 2, 6]}, "response": "y", "terms": []}
    assert mark(mean, standard_errors=["sqrt(7/3)"] * 3).verdict == "holds"


@pytest.mark.parametrize(
    "text",
    [
        "open('{}', 'w')",
        "exec",
        "sqrt(-1)",
        "1/0",
        "1/(2-2)",
        "2^(1/2)",
        "1 2",
        "1/2 sqrt(2)",
        "()",
        "",
    ],
)
def test_text_that_is_no_formula_is_refused_and_never_run(text, tmp_path):
    with pytest.raises(InputError, match=r"claims\.edf"):
        mark(WORKED, edf=text.format(tmp_path / "ran"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("text", ["9^9^9^9", "(1+lambda)^999", "1+" * 9000 + "1"], ids=len)
def test_a_huge_formula_is_refused(text):
    with pytest.raises(LimitError):
        mark(WORKED, edf=text)


def test_gamma_may_be_any_positive_lower_bound():
    assert (mark(WORKED, gamma=9).verdict, mark(WORKED, gamma=9).note) == ("holds", None)
    assert mark(WORKED, gamma=8).verdict == "holds"
    assert "not sharp: λmin is 9" in mark(WORKED, gamma=8).note
    for claim in (10, 0, -1, "9.001"):
        assert (mark(WORKED, gamma=claim).verdict, mark(WORKED, gamma=claim).slips) == ("wrong", ())
    assert mark(WORKED, lambda_min=8).verdict == "wrong"
    assert "rounded up" in mark(GOLDEN, gamma="0.382").note


def test_bounds_follow_a_claimed_gamma_only_if_it_is_valid():
    def verdict(gamma, bound):
        return mark(WORKED, gamma=gamma, sweep={"1": {"gap_bound": bound}}).verdict

    assert verdict(6, "3/2") == verdict(6, 1) == "holds"
    assert (verdict(9, "3/2"), verdict(18, "1/2")) == ("wrong", "follows")


def test_eigenvalues_may_come_in_any_order():
    assert mark(WORKED, eigenvalues=["0.333", 1, "3/5"]).verdict == "holds"
    assert mark(WORKED, eigenvalues=["1/3", "1/3", 1]).verdict == "wrong"


def test_a_witness_may_be_any_null_direction_but_zero():
    twice = WORKED | {"terms": [{"basis": "linear", "x": "x1"}] * 2}
    assert mark(twice, witness=[[7, 0, -7], [-7, 0, 7]]).verdict == "holds"
    assert mark(twice, witness=[[7, 0, -7], [7, 0, -7]]).verdict == "wrong"
    assert mark(twice, witness=[[0, 0, 0], [0, 0, 0]]).verdict == "wrong"
    assert mark(twice, theta=[3, 0]).right == "[undetermined, undetermined]"


RAW = WORKED | {
    "data": WORKED["data"] | {"y": [0, -3, 6]},
    "terms": [
        t | {"functions": [f]}
        for t, f in zip(WORKED["terms"], ["3(t-1)^2", "-3(t-1)^2"], strict=True)
    ],
}


@pytest.mark.parametrize(
    ("problem", "claims", "words"),
    [
        (WORKED, {"theta": [1, "5/4"]}, ["separately"]),
        (WORKED, {"fitted": ["-0.25", "-3.25", "3.5"]}, ["separately"]),
        (WORKED, {"sweep": {"1": {"theta": [1, "5/4"]}}}, ["separately", "old values"]),
        (WORKED, {"sweep": {"2": {"theta": ["11/16", 1]}}}, ["old values"]),
        (WORKED, {"iterates": [[1, "5/4"], ["11/16", 1]]}, ["old values"]),
        (WORKED, {"sweep": {"1": {"theta": ["11/16", "5/4"]}}}, ["opposite order"]),
        (RAW, {"H": [[24, -9], [-9, 24]]}, ["not centred"]),
        (RAW, {"b": [18, 9]}, ["not centred"]),
        (RAW, {"b": [12, 15], "theta": ["47/55", "52/55"]}, ["not centred"]),
        (RAW, {"intercept": "5/3"}, ["not centred"]),
        (WORKED, {"edf": 2}, ["added up"]),
        (WORKED, {"edf": "14/15"}, ["intercept was left out"]),
        (WORKED, {"variance_trace": "106/225"}, ["intercept was left out"]),
        (WORKED, {"eigenvalues": ["3/5", "1/3"]}, ["intercept was left out"]),
        (WORKED, {"H": [[6, 3], [3, 6]]}, ["penalty was left out"]),
        (WORKED, {"H": [[78, 3], [3, 78]]}, ["not multiplied"]),
        (WORKED, {"objective": "536/75"}, ["left out of the objective"]),
        (WORKED, {"sweep": {"1": {"q": [-3, 0]}}}, ["b − Hθ"]),
        (GOLDEN, {"theta": ["1/2", 0]}, ["separately"]),
        (WORKED, {"theta": [1, "6/5"]}, []),
        (WORKED, {"edf": "7/3"}, []),
    ],
)
def test_a_slip_is_named_only_where_it_gives_the_claim(problem, claims, words):
    marked = mark(problem, **claims)
    assert marked.verdict == "wrong"
    assert len(marked.slips) == len(words), marked.slips
    assert all(word in slip for word, slip in zip(words, marked.slips, strict=True))


def test_a_slip_is_found_in_another_family():
    edf = exactgam.solve(LOGIT).edf.mid
    assert "intercept was left out" in mark(LOGIT, edf=round(edf - 1, 6)).slips[0]


def test_inference_and_the_referee_can_be_claimed():
    problem = exactgam.load(WORKED)
    reference = exactgam.reference
    claims = {
        "inference": jsonable(reference.inference(problem)),
        "criteria": jsonable(reference.criteria(problem)),
        "f_test": {"given": {"terms": []}}
        | jsonable(reference.f_test(problem.replace(terms=[]), problem)),
    }
    verification = verify(problem.replace(claims=claims))
    assert verification.ok, verification
    assert len(verification.marks) > 20


def test_smoother_matrices_can_be_claimed_about():
    local = {"x": [0, 1, 2], "bandwidth": 1, "kernel": "uniform"}
    table = {"smoothers": [local, [[1, 0, 0], [0, 0, 0], [0, 0, 0]]], "y": [1, 2, 6]}
    first = ["-7/6", "1/3", "4/3"]
    first = [Fraction(value) - Fraction(1, 6) for value in first]
    claims = {"intercept": 3, "sweep": {1: {"components": {0: first}}}, "converges": True}
    assert verify({"matrices": table, "claims": claims}).ok


@pytest.mark.parametrize(
    ("problem", "claims", "message"),
    [
        (WORKED, {"edff": 1}, "did you mean 'edf'"),
        (WORKED, {"sweep": {"1": {"objectiv": 1}}}, "did you mean 'objective'"),
        (WORKED, {"sweep": {"one": 1}}, "whole number"),
        (WORKED, {"sweep": {"1": {}}}, "claims nothing"),
        (WORKED, {"sweep": {"1": 3}}, "table of claims"),
        (WORKED, {"sweep": 3}, "table of claims"),
        (WORKED, {"risk": {"bias": 0}}, "given"),
        (WORKED, {"edf": {"given": {"x": 1}, "0": 1}}, "unknown given"),
        (WORKED, {"when": {"given": {"lamda": 1}, "edf": 1}}, "lamda"),
        (WORKED, {"fitted": {"3": 0}}, "no entry 3"),
        (WORKED, {"fitted": [1, {"a": 1}, 2]}, "not a number"),
        (LOGIT, {"H": 1}, "gaussian"),
        (GOLDEN, {"edf": 1}, "needs G and P"),
        (GOLDEN, {"sweep": {"1": {"objective": 1}}}, "needs `square`"),
        ({"matrices": {"H": [[1, 2], [2, 1]], "b": [1, 1]}}, {"theta": 1}, "semi-definite"),
        ({"matrices": {"H": [[1, 1], [1, 1]], "b": [1, 0]}}, {"theta": 1}, "range of H"),
        ({"matrices": {"H": [[1]]}}, {"theta": 1}, "give B and y"),
    ],
)
def test_bad_claims_are_refused_with_the_reason(problem, claims, message):
    with pytest.raises(InputError, match=message):
        mark(problem, **claims)


def test_the_manual_lists_every_key():
    page = (Path(__file__).parents[3] / "docs" / "worked-examples.md").read_text("utf-8")
    keys = Working(exactgam.load(WORKED), Effort(30), frozenset()).quantities()
    assert [key for key in keys if f"`{key}`" not in page] == []


def test_exit_statuses(tmp_path):
    files = {"right": {"edf": "29/15"}, "wrong": {"edf": 2}, "empty": {}, "typo": {"edff": 2}}
    done = {}
    for name, claims in files.items():
        (tmp_path / name).write_text(json.dumps(WORKED | {"claims": claims}))
        done[name] = run("verify", "right", name, cwd=tmp_path)
    assert [d.returncode for d in done.values()] == [0, 1, 1, 2]
    assert "right: 29/15 ≈ 1.933" in done["wrong"].stdout
    assert "no claims" in done["empty"].stdout
    assert done["typo"].stderr.startswith("error: typo: claims.edff: unknown key")
    report = json.loads(run("verify", "--json", "wrong", cwd=tmp_path).stdout)
    assert (report["ok"], report["examples"][0]["marks"][0]["verdict"]) == (False, "wrong")
