import shutil

import pytest

from exactgam import Problem
from exactgam.conformance.confirm import confirm
from exactgam.conformance.reports.programs import program
from exactgam.conformance.running.campaign import replay

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
HOSTILE = "x'); stop('injected'); raise SystemExit #\n"


def first_finding(library, lam, **columns):
    data = {HOSTILE: [0, 1, 2, 3, 4], "y": [1, 3, 2, 5, 4], **columns}
    terms = [{"basis": "natural", "x": HOSTILE, "lambda": lam}]
    weights = {"weights": "w"} if columns else {}
    problem = Problem.parse({"data": data, "response": "y", "terms": terms, **weights})
    run = replay(library, problem, timeout=120)
    return run, run.findings[0]


def with_setup(finding, old, new):
    assert old in finding.snippet.setup
    snippet = finding.snippet.replace(setup=finding.snippet.setup.replace(old, new))
    return finding.model_copy(update={"snippet": snippet})


def test_a_wrong_value_is_confirmed_only_by_a_program_that_prints_it():
    run, finding = first_finding("csaps", 1, w=[1, 1, 0, 1, 1])
    source = program(finding).source
    assert "the right value is 1.3617" in source
    assert "exactgam" not in source and "injected" not in source
    assert confirm(run, finding).confirmed
    assert not confirm(run, with_setup(finding, "1.0, 0.0, 1.0", "1.0, 1.0, 1.0")).confirmed


@needs_r
def test_an_r_program_must_print_the_same_wrong_value():
    run, finding = first_finding("smooth.spline", 1)
    assert "injected" not in program(finding).source
    assert confirm(run, finding).confirmed
    assert not confirm(run, with_setup(finding, "lambda = ", "lambda = 2 * ")).confirmed


@needs_r
def test_a_refusal_is_confirmed_only_by_the_same_error():
    run, finding = first_finding("smooth.spline", 1e30)
    assert finding.verdict == "refused"
    assert confirm(run, finding).confirmed
    assert not confirm(run, with_setup(finding, "smooth.spline", "misspelt")).confirmed
