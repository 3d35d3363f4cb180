"""The lines that check a finding's right value, run in each language against the reference."""

import shutil
import subprocess

import pytest

from exactgam import Problem, reference
from exactgam.conformance.records.runs import Comparison
from exactgam.conformance.reports.programs import independent, program
from exactgam.conformance.subjects.wire import wire_problem
from exactgam.conformance.truth import Truth
from tests.conformance.made_up import entry, wrong

DATA = {
    "x": [0, 0.5, 1, 2, 3, 3.5, 4, 5, 6, 7, 7.5, 8],
    "u": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8],
    "g": [1, 2, 9] * 4,
    "w": [1, 2, 0, 0.5] * 3,
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6, 2, 3, 1],
}
NATURAL = {"basis": "natural", "x": "x", "knots": [0, 1, 3, 6, 8], "lambda": 0.5}
BSPLINE = NATURAL | {"basis": "bspline", "degree": 3, "knots": list(range(-6, 16, 2))}
CYCLIC = NATURAL | {"basis": "cyclic_bspline", "degree": 3, "knots": [0, 1, 3, 4, 6, 9]}
LINE, FACTOR = {"basis": "linear", "x": "u"}, {"basis": "factor", "x": "g"}
CASES = [
    ("fitted", "gaussian", [NATURAL | {"lambda": 1e17}, LINE]),
    ("edf", "gaussian", [NATURAL | {"basis": "cyclic"}, FACTOR]),
    ("predicted", "poisson", [BSPLINE | {"penalty": {"difference": 2}}]),
    ("standard_errors", "gaussian", [BSPLINE | {"penalty": {"derivative": 2}}]),
    ("gcv", "gaussian", [LINE, FACTOR | {"basis": "random", "lambda": 2}]),
    ("log_likelihood", "gaussian", [NATURAL]),
    ("term_edf", "gamma", [NATURAL, LINE]),
    ("ubre", "poisson", [CYCLIC | {"penalty": {"difference": 2}}]),
    ("scale", "gaussian", [CYCLIC | {"degree": 4, "penalty": {"derivative": 1}}]),
    ("standard_errors", "gaussian", [FACTOR | {"basis": "random", "lambda": 0}]),
    ("predicted", "gaussian", [NATURAL | {"knots": [1, 3, 6]}]),
    ("fitted", "gaussian", [NATURAL | {"by": "u"}]),
]


def finding_of(terms, language, family="gaussian", data=DATA, **keys):
    new = {name: column[1:3] for name, column in data.items() if name in "xug"}
    file = {"data": data, "response": "y", "weights": "w", "predict": new}
    problem = Problem.parse(file | {"family": family, "terms": terms})
    setup = {"python": "X = np.column_stack([])\nfit()", "r": "d <- data.frame(\n)\nfit()"}
    snippet = {"language": language, "setup": setup[language], "values": {}}
    keys = {"problem": wire_problem(problem), "snippet": snippet, "comparisons": []} | keys
    return entry(wrong("a"), finding=keys).findings[0]


def wrong_value(key, family, terms, language, shift=0.0):
    right = getattr(reference.solve(finding_of(terms, language, family).graded()), key)
    right = float(right[0] if isinstance(right, list) else right) + shift
    shown = Comparison(quantity=key, exact=(right,), got=(right + 1,), allowed=(1e-6,))
    return finding_of(terms, language, family, comparisons=[shown])


def wrong_choice(name, language, better=4.0):
    def value(lam):
        problem = finding_of([NATURAL | {"lambda": lam}], language).graded()
        return float(Truth(problem).values(name)[0])

    lambdas, values = ((1e3,), (better,)), {"exact": (value(4.0),), "got": (value(1e3),)}
    shown = Comparison(quantity=f"least_{name}", **values, allowed=(0,), lambdas=lambdas)
    return finding_of([NATURAL], language, comparisons=[shown], topic="choice")


def no_minimiser(language, y=(0,) * 6 + (1,) * 6):
    data = DATA | {"y": list(y), "w": [1] * 12}
    return finding_of([NATURAL], language, "binomial", data, topic="minimiser")


@pytest.mark.parametrize(("key", "family", "terms"), CASES)
def test_lines_are_offered_only_if_they_give_the_right_value(key, family, terms):
    assert independent.check(wrong_value(key, family, terms, "python"))
    assert not independent.check(wrong_value(key, family, terms, "python", shift=0.1))


@pytest.mark.parametrize("name", ["gcv", "reml"])
def test_a_better_lambda_is_borne_out_only_by_the_gap_that_is_claimed(name):
    assert independent.check(wrong_choice(name, "python"))
    assert not independent.check(wrong_choice(name, "python", better=900.0))


def test_a_missing_minimiser_is_borne_out_only_if_the_data_are_separated():
    assert independent.check(no_minimiser("python"))
    assert not independent.check(no_minimiser("python", y=(0, 1) * 6))


def test_a_refused_problem_is_solved_after_its_data_and_before_the_call_that_fails():
    source = program(finding_of([NATURAL], "python", verdict="refused")).source
    assert source.index("X = ") < source.index("the model has a fit") < source.index("fit()")


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_lines_in_r_bear_the_same_findings_out():
    findings = [wrong_value(*case, "r") for case in CASES]
    findings += [wrong_choice("gcv", "r"), wrong_choice("reml", "r"), no_minimiser("r")]
    source, checks = [], list(map(independent.check, findings))
    for finding, check in zip(findings, checks, strict=True):
        data, terms = finding.problem["data"], finding.problem["terms"]
        columns = {f"x{j}": term["x"] for j, term in enumerate(terms, 1)} | {"y": "y", "w": "w"}
        kind = {"g": "factor"}
        listed = (f"{k} = {kind.get(v, 'c')}(c{tuple(data[v])})" for k, v in columns.items())
        source += [f"d <- data.frame({', '.join(listed)}); new <- d[2:3, ]"]
        source += [check.source("r"), "cat('|')"]
    done = subprocess.run(["Rscript", "-"], input="\n".join(source), text=True, capture_output=True)
    assert not done.returncode, done.stderr
    for check, printed in zip(checks, done.stdout.split("|"), strict=False):
        assert check.holds(list(map(float, printed.split()))), check.source("r")
